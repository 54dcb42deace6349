"""Write KML, for Google Earth and its like, and read such a file back.

Viewers run the HTML in a placemark's name, description and data. So the balloon shows only a
table that we escape, and the data, which stays exact for a GIS, is never shown in it.
"""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.exchange import ExchangeRow
from ..core.fields import EVENT_END, EVENT_TIME, MATCH_ADDRESS, SOURCE_ID, STAMP, Field, FieldType
from .formats import xml_text
from .projection import WGS84
from .tables import Row, Table

_TYPES: dict[FieldType, str] = {"integer": "int", "real": "double"}
_OWN_SCHEMA = b'<Schema name="fields" id="fields">'
_WITHOUT_MARKUP = str.maketrans("<>", "\u2039\u203a")
_START = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>{name}</name>
<Style id="row"><BalloonStyle><text>$[description]</text></BalloonStyle></Style>
<Schema name="fields" id="fields">{fields}</Schema>
"""


def write_kml(file: Path, fields: Sequence[Field], rows: Iterable[ExchangeRow]) -> None:
    """Write a placemark for each row. Points are in WGS 84, and a row may lack one."""
    names = [field.name for field in fields]
    declared = "".join(
        f'<SimpleField name="{_xml(field.name)}" type="{_TYPES.get(field.type, "string")}"/>'
        for field in fields
    )
    with file.open("w", encoding="utf-8", newline="") as out:
        out.write(_START.format(name=_title(file.stem), fields=declared))
        for _, values, geometry in rows:
            cells = zip(names, values, strict=True)
            out.write(
                _placemark({name: each for name, each in cells if each is not None}, geometry)
            )
        out.write("</Document></kml>\n")


def is_own_kml(file: Path) -> bool:
    """Tell whether `write_kml` wrote a file. KML from other programs has no fixed fields."""
    if file.suffix.lower() != ".kml" or not file.is_file():
        return False
    with file.open("rb") as stream:
        return _OWN_SCHEMA in stream.read(4096)


def open_kml(file: Path) -> Table:
    """Open a file that `write_kml` wrote."""
    kinds = {name: kind for kind, name in _TYPES.items()}
    declared = next(_elements(file, "Schema"))
    fields = [Field(each.get("name"), kinds.get(each.get("type"), "text")) for each in declared]

    def rows() -> Iterator[Row]:
        for number, placemark in enumerate(_elements(file, "Placemark"), 1):
            cells = {each.get("name"): each.text for each in placemark.iter("{*}SimpleData")}
            values = [_typed(cells.get(field.name), field.type) for field in fields]
            place = placemark.findtext(".//{*}coordinates")
            point = place and {"type": "Point", "coordinates": [*map(float, place.split(","))]}
            yield Row(number, values, point)

    return Table(str(file), fields, rows, lambda: sum(1 for _ in rows()), WGS84)


def _elements(file: Path, name: str) -> Iterator[Any]:
    from lxml import etree  # type: ignore[import-untyped]

    with file.open("rb") as stream:
        try:
            for _, element in etree.iterparse(
                stream, tag=f"{{*}}{name}", huge_tree=True, resolve_entities=False
            ):
                yield element
                element.clear()
        except etree.XMLSyntaxError as error:
            raise InputError(f"{file} is damaged at line {error.lineno}. Make it again.") from None


def _typed(text: str | None, kind: FieldType) -> Any:
    if text and kind in _TYPES:
        with suppress(ValueError):
            return int(text) if kind == "integer" else float(text)
    return text


def _placemark(row: Mapping[str, Any], geometry: Any) -> str:
    title = row.get(MATCH_ADDRESS.name) or row.get(SOURCE_ID.name, "")
    shown = [name for name in row if name != STAMP.name]
    table = "".join(f"<tr><th>{_html(name)}</th><td>{_html(row[name])}</td></tr>" for name in shown)
    data = "".join(
        f'<SimpleData name="{_xml(name)}">{_xml(row[name])}</SimpleData>' for name in row
    )
    when, end = row.get(EVENT_TIME.name), row.get(EVENT_END.name)
    time = f"<TimeStamp><when>{_xml(when)}</when></TimeStamp>" if when else ""
    if when and end:
        time = f"<TimeSpan><begin>{_xml(when)}</begin><end>{_xml(end)}</end></TimeSpan>"
    point = ""
    if geometry:
        longitude, latitude = geometry["coordinates"]
        point = f"<Point><coordinates>{longitude:.8f},{latitude:.8f}</coordinates></Point>"
    return (
        f'<Placemark><name>{_title(title)}</name><Snippet maxLines="0"/>'
        f"<description>{_xml(f'<table>{table}</table>')}</description>{time}"
        f'<styleUrl>#row</styleUrl><ExtendedData><SchemaData schemaUrl="#fields">{data}'
        f"</SchemaData></ExtendedData>{point}</Placemark>\n"
    )


def _xml(value: Any) -> str:
    # A parser would read a bare carriage return as a line feed.
    return html.escape(xml_text(str(value))).replace("\r", "&#13;")


def _html(value: Any) -> str:
    # A viewer would fill in $[name].
    return html.escape(str(value)).replace("$[", "&#36;[").replace("\n", "<br>")


def _title(value: Any) -> str:
    return _xml(str(value).translate(_WITHOUT_MARKUP))
