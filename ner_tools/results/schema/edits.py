"""Read a row of ours, and tell from its stamp and its point what the user has changed."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, cast

from ...core import fields as own
from ...core.chunks import batched
from ...core.errors import InputError
from ...core.fields import Field
from ...core.paths import TablePath
from ...geocoding.matches import STATUS_WORDS, Match, Status, metres_between
from ...gis.projection import ROWS_PROJECTED_AT_ONCE, WGS84, Point, only_point, project_points
from ...gis.tables import Row, Table
from .. import stamp as stamps
from ..record import LocatedBy, Location, StoredRow
from ..stamp import (
    NO_TEXT,
    Stamp,
    as_iso_times,
    canonical,
    cell_checksum,
    checksum,
    field_keys,
    plain,
    tag_of,
    text_hash,
    untagged,
)
from .layout import REPORT_CHANGED, watched

#: The fields that geocoding fills.
GEOCODED = frozenset(
    field.name for field in (*own.OUTCOME_FIELDS, *own.LOCATION_FIELDS, *own.AREA_FIELDS)
)
# On a pinned row, the user may describe the point in the others.
ABOUT_THE_POINT = frozenset(
    field.name
    for field in (own.LONGITUDE, own.LATITUDE, own.IS_PRIMARY, own.LOCATED_BY, own.STATUS)
)
_REMATCHED = GEOCODED - {own.MESSAGE.name}
# Copying a layer to another datum can shift every point by a metre or two.
_MOVED_METRES = 3.0
_SHAPEFILE_CUT_BYTES = 250
_COORDINATES = {own.LONGITUDE.name, own.LATITUDE.name}
POINT_REMOVED = Match("U", "The point was removed by hand.")
_FILLED_BY_ANY_RUN = (own.STATUS, own.MATCH_ADDRESS, own.MESSAGE)
_POINT_QUALITY = (own.SCORE.name, own.ADDRESS_TYPE.name, own.MATCH_RADIUS.name)

#: The id of a row that is not stored yet. A desktop's unsaved rows have small negative ones.
NEW_ROW = -(2**62)
#: Stands for the text's hash in the stamp of a row that the user added.
ADDED_BY_HAND = NO_TEXT
NOT_GEOCODED = Match("U")


class RowReader:
    """Reads the rows of one table.

    Args:
        table: Its name, for messages.
        present: The names of those `fields` that the table has.
        filed_field: The carried field that Extract tried before the text, if there is one.
        has_shapes: Whether the table has a geometry. In a spreadsheet, two cells are the point.
    """

    def __init__(
        self,
        table: str,
        fields: Sequence[Field],
        *,
        present: Collection[str],
        label_fields: Sequence[str],
        address_fields: Sequence[str],
        filed_field: str,
        is_located: bool,
        has_shapes: bool,
    ) -> None:
        self._table, self._is_located, self._has_shapes = table, is_located, has_shapes
        self._label_fields, self._address_fields = label_fields, address_fields
        self._filed_field = filed_field
        keys = watched(fields, is_located=is_located)
        self._keys = {name: key for name, key in keys.items() if name in present}
        self._has_coordinates = _COORDINATES.issubset(present)
        self._cuts_text = TablePath.parse(table).suffix in (".shp", ".dbf", ".zip")

    def read(self, row: int, values: dict[str, Any], point: Point | None) -> StoredRow:
        """Return a row with its edits. `point` is its geometry's longitude and latitude."""
        written = Stamp.decode(values.get(own.STAMP.name))
        edited = self._edited(values, written) if written else self._not_in_text(values)
        is_primary = own.IS_PRIMARY.name not in values
        is_primary = bool(written.flags & stamps.PRIMARY) if written else is_primary
        if plain(values.get(own.IS_PRIMARY.name)):
            is_primary = canonical(values[own.IS_PRIMARY.name]) == "1"
        if written and self._filed_field in edited:
            self._follow_filed_address(values, edited, written)
        address = self._address(values)
        stamp = written or self._first_stamp(values, edited, is_primary=is_primary)
        message = str(values.get(own.MESSAGE.name) or "")
        if is_flagged := message.startswith(REPORT_CHANGED):
            values[own.MESSAGE.name] = message.removeprefix(REPORT_CHANGED).strip() or None
        if not values.get(own.MESSAGE.name):
            edited.discard(own.MESSAGE.name)
        if not self._is_located:
            match = self._match(values, None)
            return StoredRow(
                row, values, stamp, address, match, True, frozenset(edited), is_flagged=is_flagged
            )
        pinned = self._pinned(row, values, point, stamp, edited)
        if pinned and stamp.flags & stamps.PINNED:
            # A run leaves these empty on a pinned row, or says "coordinates".
            edited.update(
                name for name in _POINT_QUALITY if values.get(name) not in (None, pinned.level)
            )
        match = pinned or self._match(values, point)
        was_primary = stamp.flags & (stamps.PRIMARY | stamps.CHOSEN) == stamps.PRIMARY
        return StoredRow(
            row,
            values,
            stamp,
            address,
            match,
            is_primary,
            # What geocoding fills is replaced with each new match, except the user's own message.
            frozenset(edited - (ABOUT_THE_POINT if pinned else _REMATCHED)),
            is_pinned=bool(pinned),
            is_chosen=is_primary and not was_primary,
            is_corrected=text_hash(address) != stamp.address,
            is_edited_anew=not edited.isdisjoint([*self._address_fields, *ABOUT_THE_POINT])
            or bool(pinned) != bool(stamp.flags & stamps.PINNED)
            or (match.status == "M") != bool(stamp.flags & stamps.HAS_POINT),
            is_flagged=is_flagged,
            point=point,
        )

    def _address(self, values: Mapping[str, Any]) -> str | None:
        cells = (str(values[name]).strip() for name in self._address_fields if values[name])
        return next(filter(None, cells), None)

    def _first_stamp(
        self, values: Mapping[str, Any], edited: set[str], *, is_primary: bool
    ) -> Stamp:
        """Stand in for the stamp of a row that version 0.1 wrote, or that the user added."""
        status, *outcome = (values.get(each.name) for each in _FILLED_BY_ANY_RUN)
        if not values.get(own.FILENAME.name) and not (status and any(outcome)):
            edited.update(n for n in (*self._keys, own.TEXT.name) if plain(values.get(n)))
            return Stamp(text=ADDED_BY_HAND, address=0 if self._address(values) else NO_TEXT)
        is_corrected = not edited.isdisjoint(self._address_fields)
        text = values.get(own.TEXT.name)
        return Stamp(
            text=text_hash(text) if text else 0,
            address=0 if is_corrected else text_hash(self._address(values)),
            flags=stamps.PRIMARY * is_primary
            | stamps.HAS_POINT * (status == "M")
            | stamps.PINNED * (_says_hand(values) and values.get(own.SCORE.name) is None),
        )

    def _follow_filed_address(self, values: dict[str, Any], edited: set[str], stamp: Stamp) -> None:
        """Once the record's own address is corrected, keep it and the row's address the same."""
        filed, address = self._filed_field, self._address(values)
        if not stamp.flags & (stamps.FROM_FIELD | stamps.PRIMARY) or not plain(values[filed]):
            return
        if not edited.isdisjoint(self._address_fields):
            values[filed] = address
        elif plain(values[filed]) != plain(address):
            values |= dict.fromkeys(self._address_fields) | {self._address_fields[0]: values[filed]}
            edited.update(self._address_fields)

    def _edited(self, values: Mapping[str, Any], stamp: Stamp) -> set[str]:
        keys = self._keys
        found = dict(
            zip(keys, map(cell_checksum, keys.values(), map(values.get, keys)), strict=True)
        )
        written = {0, *stamp.checksums}
        edited, unclaimed = set(), written.difference(found.values(), [0])
        for name in () if written.issuperset(found.values()) else keys:
            if found[name] in written:
                continue
            fitting = self._fitting(name, values[name], written)
            if not fitting and not self._is_cut(values[name]):
                edited.add(name)
            unclaimed -= fitting or set(_replaced(name, keys[name], unclaimed)[:1])
        for name in keys if unclaimed else ():
            if not found[name] and _replaced(name, keys[name], unclaimed):
                edited.add(name)
        text = values.get(own.TEXT.name)
        if text and stamp.text and text_hash(text) != stamp.text and not _fills_a_shapefile(text):
            edited.add(own.TEXT.name)
        return edited

    def _fitting(self, name: str, value: Any, written: set[int]) -> set[int]:
        """Find a value's checksum although a spreadsheet respelt it, or a copy cut its name."""
        key = self._keys[name]
        spellings = [canonical(value), *as_iso_times(value)]
        wanted = {untagged(checksum(key, spelling)) for spelling in spellings}
        alike = {each for each in self._keys.values() if untagged(each) == untagged(key)} - {key}
        others = set(map(tag_of, alike))
        return {each for each in written if untagged(each) in wanted and tag_of(each) not in others}

    def _not_in_text(self, values: Mapping[str, Any]) -> set[str]:
        """Without a stamp, a value is surely a correction only if its text lacks it."""
        text = plain(values.get(own.TEXT.name))
        if not text or _fills_a_shapefile(text):
            return set()
        return {
            name
            for name in self._label_fields
            if any(part.strip() not in text for part in plain(values.get(name)).split(";"))
        }

    def _is_cut(self, value: Any) -> bool:
        return _fills_a_shapefile(value) and (self._cuts_text or str(value).endswith("..."))

    def _match(self, values: Mapping[str, Any], point: Point | None) -> Match:
        status = plain(values.get(own.STATUS.name)).upper()
        x, y = (
            cell_number(values.get(own.LONGITUDE.name)),
            cell_number(values.get(own.LATITUDE.name)),
        )
        if point and (x is None or y is None):
            x, y = point
        if status not in STATUS_WORDS or (status == "M" and (x is None or y is None)):
            status = "U" if self._is_located else "N"
        return Match(
            cast(Status, status),
            str(values.get(own.MESSAGE.name) or ""),
            *((x, y) if status == "M" else (None, None)),
            cell_number(values.get(own.SCORE.name)),
            values.get(own.MATCH_ADDRESS.name),
            values.get(own.ADDRESS_TYPE.name),
            cell_number(values.get(own.MATCH_RADIUS.name)) or 0.0,
            values.get(own.MATCH_COUNTRY.name),
            values.get(own.MATCH_REGION.name),
            values.get(own.MATCH_ID.name),
        )

    def _pinned(
        self,
        row: int,
        values: Mapping[str, Any],
        point: Point | None,
        stamp: Stamp,
        edited: set[str],
    ) -> Match | None:
        """Return the match that the user gave a row, by placing its point or by removing it."""
        if placed := self._placed_point(row, values, point, stamp, edited):
            if point and self._has_shapes and placed is point:
                edited.update(_COORDINATES)
            return Match("M", "", *placed, level="coordinates")
        if not edited.isdisjoint(self._address_fields):
            return None
        has_none = (
            not point
            if self._has_shapes
            else self._has_coordinates and not self._typed_point(row, values)
        )
        has_none |= plain(values.get(own.STATUS.name)).upper() == "U"
        is_held = stamp.flags & stamps.PINNED and _says_hand(values)
        return POINT_REMOVED if has_none and (is_held or stamp.flags & stamps.HAS_POINT) else None

    def _placed_point(
        self,
        row: int,
        values: Mapping[str, Any],
        point: Point | None,
        stamp: Stamp,
        edited: set[str],
    ) -> Point | None:
        """Return the point that the user moved, placed or typed, if there is one."""
        typed = self._typed_point(row, values)
        if point and not (abs(point[0]) <= 180 and abs(point[1]) <= 90):
            raise InputError(
                f"{self._table}, row {row}, has a point that is not on the earth. "
                "Check the layer's coordinate system."
            )
        is_elsewhere = (
            point
            and point != typed
            and (not typed or metres_between(*point, *typed) > _MOVED_METRES)
        )
        if point and is_elsewhere and not _is_as_written(point, stamp):
            return point
        if stamp.checksums:
            is_typed = not edited.isdisjoint((own.LONGITUDE.name, own.LATITUDE.name))
        else:
            is_typed = plain(values.get(own.STATUS.name)) != "M"
        # Clearing Located_by gives the row back to the locator, and typing "hand" pins it.
        is_held = _says_hand(values) and (
            stamp.flags & stamps.PINNED or own.LOCATED_BY.name in edited
        )
        if is_typed and typed:
            return typed
        return (typed or point) if is_held and (point or not self._has_shapes) else None

    def _typed_point(self, row: int, values: Mapping[str, Any]) -> Point | None:
        cells = values.get(own.LONGITUDE.name), values.get(own.LATITUDE.name)
        x, y = map(cell_number, cells)
        # A copy into a shapefile turns an empty number into 0.
        if (
            not self._has_coordinates
            or x == y == 0
            or (x is y is None and not any(map(plain, cells)))
        ):
            return None
        if x is None or y is None or abs(x) > 180 or abs(y) > 90:
            raise InputError(
                f"{self._table}, row {row}, has no valid Longitude and Latitude. Give "
                "both in decimal degrees, or clear both."
            )
        return x, y


def _replaced(name: str, key: int, unclaimed: set[int]) -> list[int]:
    """List the checksums that may be a field's, whether or not another was then named like it."""
    tags = tag_of(key), _tag_alone(name)
    return sorted(each for each in unclaimed if tag_of(each) in tags)


@cache
def _tag_alone(name: str) -> int:
    return tag_of(field_keys([name])[name])


def is_added(row: StoredRow) -> bool:
    """Tell whether the user added a row that no report has taken in yet."""
    return row.stamp.text == ADDED_BY_HAND and not row.stamp.source


def _fills_a_shapefile(value: Any) -> bool:
    text = str(value)
    return len(text) <= 254 and len(text.encode(errors="replace")) >= _SHAPEFILE_CUT_BYTES


def _says_hand(values: Mapping[str, Any]) -> bool:
    return plain(values.get(own.LOCATED_BY.name)).casefold() == "hand"


def location_of(row: StoredRow) -> Location:
    """Return a row's address and match as they stand."""
    located_by: LocatedBy = "field" if row.is_from_field else "text"
    is_by_hand = row.is_pinned or row.is_corrected
    return Location(row.address, row.match, row.is_primary, "hand" if is_by_hand else located_by)


def without_geocoding(row: StoredRow) -> StoredRow:
    """Keep the cells that a new match does not replace."""
    values = dict(row.values)
    for name in GEOCODED - row.edited:
        values.pop(name, None)
    return row._replace(values=values)


def with_points(table: Table) -> Iterator[tuple[Row, Point | None]]:
    """Yield a table's rows, each with the longitude and latitude of its point."""
    for batch in batched(table.rows(), ROWS_PROJECTED_AT_ONCE):
        points = [only_point(row.geometry) for row in batch]
        yield from zip(batch, project_points(table.crs or WGS84, WGS84, points), strict=True)


def _is_as_written(point: Point, stamp: Stamp) -> bool:
    keys = field_keys([own.LONGITUDE.name, own.LATITUDE.name]).values()
    return all(
        untagged(checksum(key, plain(round(degrees, 7)))) in map(untagged, stamp.checksums)
        for key, degrees in zip(keys, point, strict=True)
    )


def cell_number(cell: Any) -> float | None:
    """Read a finite number, with a decimal point or comma."""
    if cell is None:
        return None
    try:
        number = float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None
