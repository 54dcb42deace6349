"""Write rows into a new file, fitted to what its format can hold."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.chunks import batched
from ..core.errors import OutputError
from ..core.exchange import EXCHANGE_SUFFIX, ExchangeRow, Header, write_exchange
from ..core.fields import LATITUDE, LOCATION_FIELDS, LONGITUDE, OWN_FIELDS, Field, FieldType
from ..core.paths import TablePath
from ..core.progress import Reporter
from .formats import FORMATS, cut_to_bytes, cut_warning, fit_fields, storable
from .geojson import point_geometry, write_geojson
from .kml import write_kml
from .projection import ROWS_PROJECTED_AT_ONCE, WGS84, from_wgs84, is_wgs84
from .spreadsheets import as_spreadsheet_text

UTC_OFFSET = re.compile(r":\d\d(\.\d+)?[Z+-]")
_UNUSUAL_OFFSET = re.compile(r":\d\d(\.\d+)?[+-]\d\d:(?!(00|15|30|45)$)")

#: A type of each format, and a test for values that it cannot hold. A geodatabase's times have no
#: offset, GDAL counts offsets in quarters of an hour, and it cuts a dBASE number at 24 characters.
MISFITS: dict[str, tuple[FieldType, Callable[[Any], object]]] = {
    ".gdb": ("datetime", UTC_OFFSET.search),
    ".gpkg": ("datetime", _UNUSUAL_OFFSET.search),
    **dict.fromkeys((".shp", ".dbf"), ("real", lambda number: abs(number) >= 1e22)),
}


@dataclass(frozen=True)
class Contents:
    """A table to write. With a `crs`, its Longitude and Latitude also become points in that."""

    fields: Sequence[Field]
    rows: Callable[[], Iterator[Sequence[Any]]]
    crs: str | None = None


def check_size(path: TablePath, n_fields: int, n_rows: int) -> None:
    """Refuse a table that is too wide or too long for its format."""
    form = FORMATS[path.suffix]
    for count, most, noun in (
        (n_fields, form.most_fields, "fields"),
        (n_rows, form.most_rows, "rows"),
    ):
        if count > most:
            raise OutputError(
                f"{path} would have {count:,} {noun}, and a {path.suffix} holds at most {most:,}. "
                "Use a .csv."
            )


def create_table(path: TablePath, contents: Contents, reporter: Reporter) -> None:
    """Write a table at a staged path."""
    form = FORMATS[path.suffix]
    check_size(path, len(contents.fields), 0)
    contents = _with_misfits_as_text(contents, path, reporter)
    if form.only_wgs84 and contents.crs not in (None, WGS84):
        if not is_wgs84(contents.crs):
            reporter.warning(
                f"{path.file.name} is in WGS 84, as the {path.suffix} standard allows no other "
                "coordinate system. A .gpkg or .gdb takes the one that you chose."
            )
        contents = replace(contents, crs=WGS84)
    fields = fit_fields(contents.fields, form, OWN_FIELDS)
    pairs = list(zip(contents.fields, fields, strict=True))
    if renamed := [f"{old.name} is {new.name}" for old, new in pairs if old.name != new.name]:
        renames = storable(", ".join(renamed))
        reporter.message(f"Fields renamed to suit {path.file.name}: {renames}.")
    if as_text := [new.name for old, new in pairs if old.is_binary and not new.is_binary]:
        reporter.message(f"Binary data is saved as hexadecimal text: {', '.join(as_text)}.")
    rows = contents.rows()
    if narrow := [i for i, (old, new) in enumerate(pairs) if old.width > new.width]:
        rows = _cut(rows, {i: fields[i] for i in narrow}, path, reporter)
    if form.driver and (times := [i for i, new in enumerate(fields) if new.type == "datetime"]):
        rows = _with_stored_times(rows, times, path.suffix)

    if path.suffix == ".csv":
        write_csv(path.file, fields, rows)
    elif path.suffix == ".xlsx":
        from .workbooks import write_workbook

        write_workbook(path, fields, _within_limit(rows, path), reporter)
    elif path.suffix == ".geojson":
        write_geojson(path.file, fields, _shaped(rows, contents))
    elif path.suffix == ".kml":
        write_kml(path.file, fields, _shaped(rows, contents))
    elif path.suffix == EXCHANGE_SUFFIX:
        header = Header(path.file.stem, fields, contents.crs)
        write_exchange(path.file, header, _shaped(rows, contents))
    else:
        from .layers import create_layer

        create_layer(path, fields, _shaped(rows, contents), contents.crs)


def stored_time(value: str, suffix: str) -> str:
    """Cut an ISO 8601 date or time to what a GeoPackage or a geodatabase holds.

    GDAL would round 23:59:59.9999 up: to the next day, or to a 60th second that fiona cannot read.
    """
    if len(value) == len("2024-12-31"):
        return f"{value}T00:00:00"
    if "." not in value:
        return value
    return re.sub(r"(\.\d{1,3})\d*", "" if suffix == ".gdb" else r"\1", value)


def _with_stored_times(
    rows: Iterable[Sequence[Any]], columns: Sequence[int], suffix: str
) -> Iterator[Sequence[Any]]:
    for row in map(list, rows):
        for column in columns:
            row[column] = row[column] and stored_time(row[column], suffix)
        yield row


def _with_misfits_as_text(contents: Contents, path: TablePath, reporter: Reporter) -> Contents:
    """Make text of each field that has a value which the format's own type would change."""
    if path.suffix not in MISFITS:
        return contents
    kind, is_misfit = MISFITS[path.suffix]
    # A spare pass over the rows is slow, and the points and scores always fit.
    fitting = {field.name for field in LOCATION_FIELDS}
    suspects = [
        i
        for i, each in enumerate(contents.fields)
        if each.type == kind and each.name not in fitting
    ]
    cells = ((i, row[i]) for row in (contents.rows() if suspects else ()) for i in suspects)
    if not (columns := {i for i, value in cells if value and is_misfit(value)}):
        return contents
    fields = [replace(f, type="text") if i in columns else f for i, f in enumerate(contents.fields)]
    names = storable(", ".join(fields[i].name for i in sorted(columns)))
    reporter.message(f"Saved as text, as {path.file.name} would change their values: {names}.")

    def rows() -> Iterator[Sequence[Any]]:
        for row in contents.rows():
            yield [str(v) if i in columns and v is not None else v for i, v in enumerate(row)]

    return replace(contents, fields=fields, rows=rows)


def _within_limit(rows: Iterator[Sequence[Any]], path: TablePath) -> Iterator[Sequence[Any]]:
    most = FORMATS[path.suffix].most_rows
    yield from islice(rows, most)
    check_size(TablePath(Path(path.file.name)), 0, most + sum(1 for _ in rows))


def _cut(
    rows: Iterable[Sequence[Any]], narrow: dict[int, Field], path: TablePath, reporter: Reporter
) -> Iterator[Sequence[Any]]:
    n_cut = 0
    for row in map(list, rows):
        for column, field in narrow.items():
            if row[column] and len(row[column].encode()) > field.width:
                row[column] = cut_to_bytes(row[column], field.width - 3) + "..."
                n_cut += 1
        yield row
    reporter.warning(cut_warning(n_cut, [field.name for field in narrow.values()], path.file))


def write_csv(file: Path, fields: Sequence[Field], rows: Iterable[Sequence[Any]]) -> None:
    """Write a CSV file in which no text is a formula."""
    # The byte-order mark makes Excel read the file as UTF-8.
    with file.open("w", encoding="utf-8-sig", errors="replace", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(as_spreadsheet_text(field.name) for field in fields)
        writer.writerows(
            [as_spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]
            for row in rows
        )


def _shaped(rows: Iterator[Sequence[Any]], contents: Contents) -> Iterator[ExchangeRow]:
    """Add each row's point, in the output's coordinate system."""
    if not contents.crs:
        yield from ((None, row, None) for row in rows)
        return
    names = [field.name for field in contents.fields]
    x, y = names.index(LONGITUDE.name), names.index(LATITUDE.name)
    for batch in batched(rows, ROWS_PROJECTED_AT_ONCE):
        points = [None if row[x] is None else (row[x], row[y]) for row in batch]
        for row, point in zip(batch, from_wgs84(points, contents.crs), strict=True):
            yield None, row, point_geometry(point)
