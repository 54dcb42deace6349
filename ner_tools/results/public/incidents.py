"""Read one point for each report, from an output of ours or from any layer of points."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from ...core import fields as own
from ...core.errors import InputError
from ...gis.projection import Point
from ...gis.tables import Table
from ..record import StoredRow, added_among
from ..schema import DEFAULT_ADDRESS_FIELDS, StoredTable, recognise
from ..schema.edits import GEOCODED, with_points
from ..schema.layout import following_the_time
from ..schema.names import stored_names
from ..schema.pins import cell_number
from ..schema.stored import text_of
from ..stamp import OF_CORRECTIONS, RETIMED, STALE, plain, text_hash

_LONGITUDES = (own.LONGITUDE.name, "Lon", "Lng", "Long", "X")
_LATITUDES = (own.LATITUDE.name, "Lat", "Y")
_KNOWN_IN_ANY_LAYER = (own.MATCH_ADDRESS, own.ADDRESS_TYPE, own.IS_PRIMARY)
_TIMES = frozenset(each.name for each in own.TIME_FIELDS)
#: These follow corrected entities, at the next update.
_DERIVED = _TIMES | {own.CATEGORY.name}
# A copy of a text that a format has cut short still starts like it.
_OPENING_CHARACTERS = 80


class Incident(NamedTuple):
    """A report as the input has it. Nothing here is public yet.

    Attributes:
        cells: The values of the listed fields.
        point: Its longitude and latitude, if it has any.
        address: Where the report says that it happened.
        matched: The locator's name for the point.
        level: How exact the point is, if the input says.
        text_columns: The positions of the cells that repeat its text.
        precision: Its Event_precision.
        is_stale: It was corrected, and its point or a listed field is still the old one's.
    """

    cells: list[Any]
    point: Point | None
    address: str = ""
    matched: str = ""
    level: str = ""
    text_columns: Sequence[int] = ()
    precision: str | None = None
    is_stale: bool = False


#: A report, and all the cells of its row, listed or not.
_WithRow = tuple[Incident, Collection[Any]]


class Incidents:
    """An input's reports.

    Attributes:
        fields: Its fields. Ours have their full names, whatever the format made of them.
        own: The names of the fields that one of our tools filled.
        labels: The names of the fields that hold whatever words a model marked.
        address_fields: The names of the fields that say where a row's point is.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self._stored = recognise(table)
        if self._stored and not self._stored.is_located:
            raise InputError(
                f"{table.name} has no points. Run Geocode Entities (ner-tools geocode) first."
            )
        self.labels = set(self._stored.labels.values() if self._stored else ())
        if self._stored:
            self.fields, self.own = self._stored.fields, self._stored.own
            self.address_fields = self._stored.address_fields
        else:
            self.fields, self.own = list(table.fields), frozenset[str]()
            names = [own.MATCH_ADDRESS.name, own.ADDRESS.name]
            self.address_fields = list(stored_names(names, table.field_names).values())

    def read(self, columns: Sequence[int]) -> Iterator[_WithRow]:
        """Yield each report with the cells of some columns, and its whole row."""
        if not self._stored:
            return self._rows(columns)
        stored, names = self._stored, [self.fields[column].name for column in columns]
        return (_incident(stored, rows, names) for rows in stored.documents())

    def _rows(self, columns: Sequence[int]) -> Iterator[_WithRow]:
        """Read a plain layer. It may be ours too, without the fields by which we know it."""
        table = self.table
        found = stored_names([each.name for each in _KNOWN_IN_ANY_LAYER], table.field_names)
        known = {name: table.field_names.index(stored) for name, stored in found.items()}
        x, y, text = map(table.find, (_LONGITUDES, _LATITUDES, [own.TEXT.name]))
        address, any_address = table.find([own.ADDRESS.name]), table.find(DEFAULT_ADDRESS_FIELDS)
        for row, point in with_points(table):
            values: dict[int | None, Any] = dict(enumerate(row.values))
            if plain(values.get(known.get(own.IS_PRIMARY.name))).casefold() in ("0", "false"):
                continue
            if not row.geometry:
                point = _typed_point(values.get(x), values.get(y))
            if point and not (abs(point[0]) <= 180 and abs(point[1]) <= 90):
                raise InputError(
                    f"{table.name}, row {row.number}, has a point that is not in degrees. Give a "
                    "layer that states its coordinate system."
                )
            cells = [row.values[column] for column in columns]
            incident = Incident(
                cells,
                point,
                plain(values.get(address)),
                plain(values.get(known.get(own.MATCH_ADDRESS.name)) or values.get(any_address)),
                plain(values.get(known.get(own.ADDRESS_TYPE.name))),
                _text_columns(cells, plain(values.get(text)), 0),
            )
            yield incident, row.values


def _incident(stored: StoredTable, rows: Sequence[StoredRow], names: Sequence[str]) -> _WithRow:
    def rank(row: StoredRow) -> tuple[bool, ...]:
        is_placed = row.match.status == "M"
        return row.is_chosen, row.is_primary and is_placed, row.is_pinned, row.is_primary

    row = _with_corrections(stored, max(rows, key=rank), rows)
    match, values = row.match, dict(row.values)
    if own.EVENT_TIME.name in row.edited:
        values |= following_the_time(values, row.edited)
    cells = [values[name] for name in names]
    is_moved = not (row.edited - row.kept).isdisjoint(stored.address_fields) or any(
        stored.filed_field in each.edited - each.kept for each in rows
    )
    derived = _DERIVED.intersection(names, stored.own) - row.edited
    is_stale = (is_moved and not row.is_pinned) or (derived and row.stamp.flags & STALE)
    incident = Incident(
        cells,
        _typed_point(match.longitude, match.latitude),
        row.address or "",
        plain(match.address),
        plain(match.level),
        _text_columns(cells, plain(text_of(rows)), row.stamp.text),
        values.get(own.EVENT_PRECISION.name),
        bool(is_stale and row.stamp.checksums),
    )
    return incident, row.values.values()


def _with_corrections(stored: StoredTable, row: StoredRow, rows: Sequence[StoredRow]) -> StoredRow:
    """Give the published row the corrections to its report's values that other rows hold.

    A row that the user added or copied tells of something further, as does a filled empty field.
    """
    if not any(each.edited for each in rows):
        return row
    added, about_a_row = added_among(rows), GEOCODED.union(stored.address_fields)
    labels, derived = set(stored.labels.values()) - about_a_row, _DERIVED & stored.own

    def renewed(row: StoredRow) -> frozenset[str]:
        """Return the fields that follow a row's own corrections."""
        is_retimed = row.stamp.flags & RETIMED or own.EVENT_TIME.name in row.edited
        names = {own.CATEGORY.name} if row.edited & labels else set()
        return derived & (names | _TIMES if is_retimed else names)

    for at, other in enumerate(rows):
        if other.id == row.id or not (other.edited and other.address) or at in added:
            continue
        edited = {
            name
            for name in other.edited - row.edited - about_a_row
            if name in labels or name in derived or plain(row.values[name])
        }
        following = renewed(other) - row.edited - edited if edited else frozenset()
        taken, flags = edited | (following - renewed(row)), other.stamp.flags & OF_CORRECTIONS
        # Each row's value follows its own corrections, and neither follows them all.
        flags |= STALE * any(row.values[name] != other.values[name] for name in following - taken)
        row = row._replace(
            values={**row.values, **{name: other.values[name] for name in taken}},
            edited=row.edited | edited,
            stamp=row.stamp._replace(flags=row.stamp.flags | flags),
        )
    return row


def _text_columns(cells: Sequence[Any], text: str, hashed: int) -> list[int]:
    """Find the text by its opening, or by the stamp's hash if its own field has gone."""
    opening = text[:_OPENING_CHARACTERS].casefold()
    return [
        column
        for column, cell in enumerate(cells)
        if isinstance(cell, str)
        and " " in cell
        and ((opening and opening in plain(cell).casefold()) or text_hash(cell) == hashed)
    ]


def _typed_point(longitude: Any, latitude: Any) -> Point | None:
    x, y = cell_number(longitude), cell_number(latitude)
    return None if x is None or y is None or x == y == 0 else (x, y)
