"""Read a row of ours, and tell from its stamp and its point what the user has changed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, cast

from ...core import fields as own
from ...core.chunks import batched
from ...core.fields import Field
from ...core.paths import TablePath
from ...geocoding.matches import STATUS_WORDS, Match, Status
from ...gis.projection import ROWS_PROJECTED_AT_ONCE, WGS84, Point, only_point, project_points
from ...gis.tables import Row, Table
from .. import stamp as stamps
from ..record import LocatedBy, Location, StoredRow
from ..stamp import ADDED_BY_HAND, NO_TEXT, Stamp, canonical, plain, text_hash
from .changed_cells import changed_cells, fills_a_shapefile, kept_edits
from .identifiers import restored_id
from .layout import REPORT_CHANGED, watched
from .pins import (
    COORDINATES,
    POINT_REMOVED,
    PinReader,
    cell_number,
    has_a_runs_decimals,
    says_hand,
)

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
_FILLED_BY_ANY_RUN = (own.STATUS, own.MATCH_ADDRESS, own.MESSAGE)
_NO_CELLS = frozenset[str]()
_POINT_QUALITY = (own.SCORE.name, own.ADDRESS_TYPE.name, own.MATCH_RADIUS.name)


class RowReader:
    """Reads the rows of one table.

    Args:
        table: Its name, for messages.
        present: The names of those `fields` that the table has.
        date_fields: Those that hold days. A copy into a shapefile cuts times to these.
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
        date_fields: Collection[str],
        is_located: bool,
        has_shapes: bool,
    ) -> None:
        self._is_located, self._has_shapes = is_located, has_shapes
        self._label_fields, self._address_fields = label_fields, address_fields
        self._entity_fields = set(label_fields).difference(address_fields)
        self._date_fields = date_fields
        keys = watched(fields, is_located=is_located)
        self._keys = {name: key for name, key in keys.items() if name in present}
        self._pins = PinReader(table, has_shapes, all(name in present for name in COORDINATES))
        self._point_fields = ABOUT_THE_POINT.union(address_fields) - {own.IS_PRIMARY.name}
        self._cuts_text = TablePath.parse(table).suffix in (".shp", ".dbf", ".zip")

    def read(self, row: int, values: dict[str, Any], point: Point | None) -> StoredRow:
        """Return a row with its edits. `point` is its geometry's longitude and latitude."""
        restored, is_flagged = _restore_id(values), _remove_flag(values)
        if written := Stamp.decode(values.get(own.STAMP.name)):
            edited = changed_cells(
                values, written, self._keys, self._date_fields, cuts_text=self._cuts_text
            )
        else:
            edited = self._not_in_text(values)
        address, is_primary = self._address(values), _is_primary(values, written)
        stamp = written or self._first_stamp(values, edited, is_primary=is_primary)
        message, note = str(values.get(own.MESSAGE.name) or ""), ""
        if not message:
            edited.discard(own.MESSAGE.name)
        elif stamp.note_start and own.MESSAGE.name not in edited:
            message, note = message[: stamp.note_start - 1].strip(), message[stamp.note_start - 1 :]
        copied = kept = _NO_CELLS
        if edited:
            copied = kept_edits(edited, values, stamp, self._keys, is_copy=True)
            kept = copied | kept_edits(edited, values, stamp, self._keys, is_copy=False)
            if written and not (edited - kept).isdisjoint(self._entity_fields):
                stamp = stamp._replace(flags=stamp.flags | stamps.STALE)
        if not self._is_located:
            return StoredRow(
                row,
                values,
                stamp,
                address,
                self._match(values, None, message),
                is_primary=True,
                edited=frozenset(edited),
                is_flagged=is_flagged,
                restored=restored,
                note=note,
                copied=copied,
                kept=kept,
            )
        pinned = self._pinned(row, values, point, stamp, edited)
        match = pinned or self._match(values, point, message)
        was_primary = stamp.flags & (stamps.PRIMARY | stamps.CHOSEN) == stamps.PRIMARY
        is_chosen_anew = own.IS_PRIMARY.name in edited
        is_placed_anew = (
            not edited.isdisjoint(self._point_fields)
            or bool(pinned) != bool(stamp.flags & stamps.PINNED)
            or (match.status == "M") != bool(stamp.flags & stamps.HAS_POINT)
        )
        if is_edited_anew := is_placed_anew or is_chosen_anew:
            owned = stamps.COPIED_PLACE * is_placed_anew | stamps.COPIED_CHOICE * is_chosen_anew
            stamp = stamp._replace(flags=stamp.flags & ~owned)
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
            is_edited_anew=is_edited_anew,
            is_flagged=is_flagged,
            point=point,
            restored=restored,
            likely_typed=None if pinned or stamp.source else self._likely_typed(match),
            note=note,
            copied=copied,
            kept=kept,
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
        is_cleared = values.get(own.MATCH_ADDRESS.name) and not self._address(values)
        is_corrected = is_cleared or not edited.isdisjoint(self._address_fields)
        text = values.get(own.TEXT.name)
        return Stamp(
            text=text_hash(text) if text else 0,
            address=0 if is_corrected else text_hash(self._address(values)),
            flags=stamps.PRIMARY * is_primary
            | stamps.HAS_POINT * (status == "M")
            | stamps.PINNED * (says_hand(values) and values.get(own.SCORE.name) is None),
        )

    def _not_in_text(self, values: Mapping[str, Any]) -> set[str]:
        """Without a stamp, a value is surely a correction only if its text lacks it."""
        text = plain(values.get(own.TEXT.name))
        if not text or fills_a_shapefile(text):
            return set()
        return {
            name
            for name in self._label_fields
            if any(part.strip() not in text for part in plain(values.get(name)).split(";"))
        }

    def _match(self, values: Mapping[str, Any], point: Point | None, message: str) -> Match:
        status = plain(values.get(own.STATUS.name)).upper()
        x, y = (cell_number(values.get(name)) for name in COORDINATES)
        if point and (x is None or y is None):
            x, y = point
        if status not in STATUS_WORDS or (status == "M" and (x is None or y is None)):
            status = "U" if self._is_located else "N"
        return Match(
            cast(Status, status),
            message,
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
        if placed := self._pins.placed(row, values, point, stamp, edited):
            match = Match("M", "", *placed, level="coordinates")
            if self._has_shapes and placed is point:
                edited.update(COORDINATES)
        elif edited.isdisjoint(self._address_fields) and self._pins.is_removed(
            row, values, point, stamp
        ):
            match = POINT_REMOVED
        else:
            return None
        if stamp.flags & stamps.PINNED:
            # A run leaves these empty on a pinned row, or says "coordinates".
            edited.update(n for n in _POINT_QUALITY if values.get(n) not in (None, match.level))
        return match

    def _likely_typed(self, match: Match) -> Point | None:
        if self._has_shapes or match.longitude is None or match.latitude is None:
            return None
        point = match.longitude, match.latitude
        return None if has_a_runs_decimals(point) else point


def _restore_id(values: dict[str, Any]) -> Sequence[str]:
    """Undo a spreadsheet's respelling of Source_ID and of its source field. Return their names."""
    cell = values.get(own.SOURCE_ID.name)
    if not (identifier := restored_id(cell, values.get(own.STAMP.name))):
        return ()
    names = [name for name, value in values.items() if value == cell]
    values |= dict.fromkeys(names, identifier)
    return names


def _is_primary(values: Mapping[str, Any], written: Stamp | None) -> bool:
    if cell := canonical(values.get(own.IS_PRIMARY.name)):
        return cell == "1"
    return bool(written.flags & stamps.PRIMARY) if written else own.IS_PRIMARY.name not in values


def _remove_flag(values: dict[str, Any]) -> bool:
    """Take the words that flag a changed report out of Message. Return whether it had them."""
    message = str(values.get(own.MESSAGE.name) or "")
    if is_flagged := message.startswith(REPORT_CHANGED):
        values[own.MESSAGE.name] = message.removeprefix(REPORT_CHANGED).strip() or None
    return is_flagged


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
