"""The user's corrections: a list of unmatched addresses, with what each of them means."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ...core.errors import InputError
from ...core.fields import ADDRESS, CORRECTED_ADDRESS, LATITUDE, LONGITUDE
from ...core.progress import SILENT, Reporter, counted, first_few
from ...gis.tables import Row, Table
from ..geocoder import Geocoder
from ..local import LocalLocator
from ..matches import Match
from ..store import Store, add_corrections
from ..streets.venues import correction_key
from ..streets.words import every_language
from .columns import find_column, text_of

_FIELDS = (ADDRESS, CORRECTED_ADDRESS, LONGITUDE, LATITUDE)
_POINT_METRES = 50.0
_MARGIN_DEGREES = 1.0
_MOST_FAULTS_SHOWN = 10


class _Correction(NamedTuple):
    row: Row
    address: str
    match: Match
    leads_to: str = ""


def is_corrections(table: Table) -> bool:
    """Tell a list of unmatched addresses from other reference data."""
    return find_column(table, [CORRECTED_ADDRESS.name]) is not None


def apply_corrections(file: Path, tables: Sequence[Table], reporter: Reporter) -> int:
    """Place each corrected row with a new locator, and add it to that locator. Count them."""
    corrections: list[tuple[str, Match]] = []
    with closing(Store(file)) as store:
        geocoder = Geocoder(LocalLocator(store, None, SILENT), None)
        listed = [list(_corrections(table, geocoder)) for table in tables]
    by_address = {_key(each.address): each for rows in listed for each in rows}
    for table, rows in zip(tables, listed, strict=True):
        faults = []
        for each in rows:
            if match := _followed(each, by_address):
                corrections.append((each.address, match))
            else:
                faults.append(f"row {each.row.number}: {each.match.message.rstrip('.')}")
        if faults:
            reporter.warning(
                f"{table.name}: left out {counted(len(faults), 'correction')} without a point "
                f"({first_few(faults, _MOST_FAULTS_SHOWN)})."
            )
    add_corrections(file, corrections)
    return len(corrections)


def _key(address: str) -> tuple[str, ...]:
    return correction_key(every_language().tokens(address).words)


def _followed(first: _Correction, by_address: dict[tuple[str, ...], _Correction]) -> Match | None:
    """Return a correction's point, or that of the corrected name that it leads to."""
    each: _Correction | None = first
    seen: set[tuple[str, ...]] = {()}
    while each and each.match.status != "M":
        key = _key(each.leads_to)
        each = None if key in seen else by_address.get(key)
        seen.add(key)
    return each.match if each else None


def _corrections(table: Table, geocoder: Geocoder) -> Iterator[_Correction]:
    """Yield the rows that the user filled in, each with its address and its match."""
    columns = [find_column(table, [field.name]) for field in _FIELDS]
    if columns[0] is None:
        raise InputError(
            f"{table.name} has corrections, but no field named {ADDRESS.name}. Add it."
        )
    for row in table.rows():
        address, corrected, *point = ("" if c is None else text_of(row.values[c]) for c in columns)
        if not (corrected or any(point)):
            continue
        if not address:
            yield _Correction(row, address, Match("U", f"it has no {ADDRESS.name}"))
        elif any(point):
            yield _Correction(row, address, _at_point(corrected or address, point, geocoder))
        else:
            yield _Correction(row, address, geocoder.locate([[corrected]])[0][0], corrected)


def _at_point(title: str, cells: Sequence[str], geocoder: Geocoder) -> Match:
    try:
        longitude, latitude = (float(cell.replace(",", ".")) for cell in cells)
    except ValueError:
        return Match("U", f"give both {LONGITUDE.name} and {LATITUDE.name}, in decimal degrees")
    west, south, east, north = geocoder.area or (-179, -89, 179, 89)
    outside = max(west - longitude, longitude - east, south - latitude, latitude - north)
    if outside > _MARGIN_DEGREES or not math.isfinite(longitude + latitude):
        return Match("U", "the point lies far outside the locator's area; are the two swapped?")
    return Match("M", "", longitude, latitude, 100, title, "place", _POINT_METRES)
