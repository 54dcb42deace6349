"""What each output format can hold, and names and types that fit it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..core.exchange import EXCHANGE_SUFFIX
from ..core.fields import Field

_SQL_WORDS = frozenset(
    "add alter and between by column create delete drop exists for from group in insert into is "
    "like not null or order select set table update values where".split()
)
_ESRI_FIELDS = frozenset({"objectid", "shape", "shape_length", "shape_area", "fid"})
# ArcGIS gives text 255 characters, which leaves room to correct an address.
_LEAST_WIDTH = 254


@dataclass(frozen=True)
class Format:
    """The limits of a format.

    Attributes:
        driver: GDAL's name for it, or empty if we write it ourselves.
        longest_name: In bytes of UTF-8.
        plain_names: Whether names are only letters, digits and underscores.
        reserved: Field names, in lower case, that it keeps for itself.
        widest_text: In bytes of UTF-8.
    """

    driver: str
    longest_name: int = 255
    plain_names: bool = False
    reserved: frozenset[str] = frozenset()
    widest_text: int = 2**31 - 1
    holds_times: bool = True
    most_fields: int = 1990


_SHAPEFILE = Format("ESRI Shapefile", 10, True, _ESRI_FIELDS, 254, False, 255)
_GEODATABASE = Format("OpenFileGDB", 64, True, _ESRI_FIELDS | _SQL_WORDS)
FORMATS = {
    ".gdb": _GEODATABASE,
    ".gpkg": Format("GPKG", reserved=frozenset({"fid", "geom"})),
    ".shp": _SHAPEFILE,
    ".dbf": _SHAPEFILE,
    ".geojson": Format("GeoJSON"),
    ".csv": Format(""),
    # A desktop stores these rows in a geodatabase of some kind.
    EXCHANGE_SUFFIX: replace(_GEODATABASE, driver=""),
}


def legal_name(name: str, form: Format) -> str:
    """Change a field's or a layer's name as little as the format needs."""
    if form.plain_names:
        name = re.sub(r"\W", "_", name)
        name = name if name[:1].isalpha() else f"F{name}"
    return f"{name}_" if name.casefold() in form.reserved else name


def unique_names(names: Iterable[str], longest: int = 255) -> list[str]:
    """Shorten names, and number those that would repeat in any letter case."""
    taken: dict[str, str] = {}
    for name in names:
        candidate, number = cut_to_bytes(name, longest), 0
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{cut_to_bytes(name, longest - len(str(number)) - 1)}_{number}"
        taken[candidate.casefold()] = candidate
    return list(taken.values())


def cut_to_bytes(text: str, n_bytes: int) -> str:
    """Cut between characters."""
    return text.encode()[:n_bytes].decode(errors="ignore")


def fit_fields(fields: Sequence[Field], form: Format, first_served: Iterable[Field]) -> list[Field]:
    """Give fields names, types and widths that the format holds.

    Args:
        fields: The fields, with the widths of their data.
        form: The format.
        first_served: Fields that keep their name when another would get the same one.
    """
    favoured = {field.name for field in first_served}
    order = sorted(range(len(fields)), key=lambda column: fields[column].name not in favoured)
    names = unique_names((legal_name(fields[i].name, form) for i in order), form.longest_name)
    fitted = []
    for (_, name), field in zip(sorted(zip(order, names, strict=True)), fields, strict=True):
        as_text = field.type == "datetime" and not form.holds_times
        width = min(max(field.width, _LEAST_WIDTH), form.widest_text)
        fitted.append(Field(name, "text" if as_text else field.type, width))
    return fitted
