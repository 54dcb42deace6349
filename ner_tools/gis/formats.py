"""What each output format can hold, and names and types that fit it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.exchange import EXCHANGE_SUFFIX
from ..core.fields import Field, FieldType
from ..core.progress import counted

_SQL_WORDS = frozenset(
    "add alter and between by column create delete drop exists for from group in insert into is "
    "like not null or order select set table update values where".split()
)
_ESRI_FIELDS = frozenset({"objectid", "shape", "shape_length", "shape_area", "fid"})
# ArcGIS gives text 255 characters, which leaves room to correct an address.
_LEAST_WIDTH = 254
_UNLIMITED = 2**31 - 1
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Format:
    """The limits of a format.

    Attributes:
        driver: GDAL's name for it, or empty if we write it ourselves.
        longest_name: In bytes of UTF-8.
        illegal: Matches the characters that names may not hold, if they must start with a letter.
        reserved: Field names, in lower case, that it keeps for itself.
        widest_text: In bytes of UTF-8.
        stand_ins: The types that it lacks, each with the one that takes its place.
        only_wgs84: Whether its standard forbids other coordinate systems.
        holds_binary: Whether it has a type for bytes.
    """

    driver: str = ""
    longest_name: int = 255
    illegal: str = ""
    reserved: frozenset[str] = frozenset()
    widest_text: int = _UNLIMITED
    stand_ins: tuple[tuple[FieldType, FieldType], ...] = ()
    most_fields: int = _UNLIMITED
    most_rows: int = _UNLIMITED
    only_wgs84: bool = False
    holds_binary: bool = False


_SHAPEFILE = Format(
    "ESRI Shapefile",
    longest_name=10,
    illegal=r"\W",
    reserved=_ESRI_FIELDS,
    widest_text=254,
    stand_ins=(("datetime", "text"),),
    most_fields=255,
)
_GEODATABASE = Format(
    longest_name=64, illegal=r"\W", reserved=_ESRI_FIELDS | _SQL_WORDS, most_fields=65_532
)
FORMATS = {
    # Its Date field holds a time too. Some versions of GDAL rename four more words themselves.
    # GDAL describes the whole table again for each field, so 2,500 take it over a minute.
    ".gdb": replace(
        _GEODATABASE,
        driver="OpenFileGDB",
        reserved=_GEODATABASE.reserved | {"as", "asc", "date", "desc"},
        stand_ins=(("date", "datetime"),),
        holds_binary=True,
        most_fields=2500,
    ),
    # The standard allows any name, but ArcGIS does not. SQLite allows 2,000 columns.
    ".gpkg": Format(
        "GPKG",
        illegal=r"(?=[\x00-\x7f])\W|\s",
        reserved=frozenset({"fid", "geom"}),
        most_fields=1990,
        holds_binary=True,
    ),
    ".shp": _SHAPEFILE,
    ".dbf": _SHAPEFILE,
    ".geojson": Format(only_wgs84=True),
    ".kml": Format(only_wgs84=True),
    ".csv": Format(),
    ".xlsx": Format(most_fields=16_384, most_rows=1_048_575),
    # A desktop stores these rows in a geodatabase of some kind.
    EXCHANGE_SUFFIX: replace(_GEODATABASE, holds_binary=True),
}


def legal_name(name: str, form: Format) -> str:
    """Change a field's or a layer's name as little as the format needs."""
    if form.illegal:
        name = re.sub(form.illegal, "_", name)
        name = name if name[:1].isalpha() else f"F{name}"
    return f"{name}_" if name.casefold() in form.reserved else name


def legal_layer_name(name: str, suffix: str) -> str:
    """Return the name under which a container of this type stores a new layer."""
    form = FORMATS[suffix]
    return legal_name(name, replace(form, reserved=frozenset()) if suffix == ".gpkg" else form)


def storable(value: Any) -> Any:
    """Clean text: GDAL cuts it at a NUL, and UTF-8 has no form for lone surrogates."""
    if isinstance(value, str) and not (value.isascii() and "\0" not in value):
        return value.replace("\0", " ").encode(errors="replace").decode()
    return value


def xml_text(text: str) -> str:
    """Put a space for each character that XML cannot hold, so that offsets stay right."""
    return _NOT_XML.sub(" ", text)


def unique_names(names: Iterable[str], longest: int = 255) -> list[str]:
    """Shorten names, and number those that would repeat in any letter case."""
    taken: dict[str, str] = {}
    last_number: dict[str, int] = {}
    for name in map(storable, names):
        candidate = cut_to_bytes(name, longest)
        key = candidate.casefold()
        while candidate.casefold() in taken:
            number = last_number[key] = last_number.get(key, 0) + 1
            candidate = f"{cut_to_bytes(name, longest - len(str(number)) - 1)}_{number}"
        taken[candidate.casefold()] = candidate
    return list(taken.values())


def cut_to_bytes(text: str, n_bytes: int) -> str:
    """Cut between characters."""
    return text.encode()[:n_bytes].decode(errors="ignore")


def cut_warning(n_values: int, field_names: Iterable[str], file: Path) -> str:
    """Word the warning about text that a format cannot hold whole."""
    return (
        f"{counted(n_values, 'value')} of {', '.join(field_names)} did not fit in {file.name}, "
        "and end in '...'. A .gpkg, .gdb or .csv holds them whole."
    )


def fit_fields(
    fields: Sequence[Field], form: Format, favoured_fields: Iterable[Field]
) -> list[Field]:
    """Give fields names, types and widths that the format holds.

    Args:
        fields: The fields, with the widths of their data.
        form: The format.
        favoured_fields: Fields that keep their name when another would get the same one.
    """
    favoured = {field.name for field in favoured_fields}
    order = sorted(range(len(fields)), key=lambda column: fields[column].name not in favoured)
    names = unique_names((legal_name(fields[i].name, form) for i in order), form.longest_name)
    fitted = []
    for (_, name), field in zip(sorted(zip(order, names, strict=True)), fields, strict=True):
        width = min(max(field.width, _LEAST_WIDTH), form.widest_text)
        kind = dict(form.stand_ins).get(field.type, field.type)
        fitted.append(Field(name, kind, width, field.is_binary and form.holds_binary))
    return fitted
