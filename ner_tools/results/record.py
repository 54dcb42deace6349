"""A document as it was read, and everything that a run found out about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from ..core.documents import Entity
from ..geocoding.matches import Match
from .stamp import ADDED_BY_HAND, DENIES, FROM_FIELD, NO_TEXT, Stamp, address_sum, source_hash
from .times import EventTime

LocatedBy = Literal["text", "field", "hand"]
NO_TIME = EventTime()
#: The id of a row that is not stored yet. A desktop's unsaved rows have small negative ones.
NEW_ROW = -(2**62)


class StoredRow(NamedTuple):
    """A row read back from one of our outputs, with what the user has changed in it.

    Attributes:
        id: Its row id in that table.
        values: Its cells, by field name.
        match: Its point is the user's own if the row `is_pinned`.
        edited: The fields that the user has filled, corrected or cleared.
        is_pinned: The user moved or placed its point.
        is_chosen: The user made it the primary row.
        is_corrected: The user rewrote its address.
        is_edited_anew: Its address, point or primary flag has changed since a run wrote it.
        is_flagged: Its Message says that the report changed after it was edited.
        point: The longitude and latitude of its geometry.
        restored: The fields whose `values` differ from their cells, as a respelt id's do.
        likely_typed: In a spreadsheet of version 0.1, coordinates that do not look like a run's.
        note: What its Message says, after the match's own message, of how its file was read.
        copied: The `edited` fields whose edits were made in the input of Geocode Entities.
        kept: The `edited` fields that have not changed since a run wrote the row.
    """

    id: int
    values: Mapping[str, Any]
    stamp: Stamp
    address: str | None
    match: Match
    is_primary: bool
    edited: frozenset[str] = frozenset()
    is_pinned: bool = False
    is_chosen: bool = False
    is_corrected: bool = False
    is_edited_anew: bool = False
    is_flagged: bool = False
    point: tuple[float, float] | None = None
    restored: Sequence[str] = ()
    likely_typed: tuple[float, float] | None = None
    note: str = ""
    copied: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()

    @property
    def is_added(self) -> bool:
        """Whether the user added it, and no report has taken it in yet."""
        return self.stamp.text == ADDED_BY_HAND and not self.stamp.source

    @property
    def is_from_field(self) -> bool:
        """Whether its address came from a field of the input, rather than from the text."""
        return bool(self.stamp.flags & FROM_FIELD)

    @property
    def has_edits(self) -> bool:
        """Whether it holds any work done by hand."""
        return bool(self.edited) or self.is_pinned or self.is_chosen or self.is_corrected


def deleted_from(rows: Sequence[StoredRow]) -> int:
    """Return the `address_sum` of the rows that the user has deleted from a report."""
    written = max((row.stamp.addresses for row in rows), default=0)
    return written and address_sum((), written - address_sum(row.stamp.address for row in rows))


def added_among(rows: Sequence[StoredRow | None]) -> set[int]:
    """Return the positions of a report's rows that the user added, or copied from another."""
    stored = [(i, row) for i, row in enumerate(rows) if row]
    stored.sort(key=lambda pair: (not pair[1].is_primary, pair[1].has_edits))
    seen, added = {0}, set()
    for position, row in stored:
        # Version 0.1, and an output without points, have no hash for each address.
        is_hashed = row.stamp.source and row.stamp.address != NO_TEXT
        if is_hashed and row.stamp.address in seen and row.has_edits:
            added.add(position)
        seen.add(row.stamp.address)
    return added


@dataclass(frozen=True, slots=True)
class SourceDocument:
    """One document of the input.

    Attributes:
        id: Its Source_ID: a file's relative path, the value of `id_field`, or the row's own id.
        carried: The values of its row's other fields.
        failure: Why it has no text, if it could not be read.
        note: What its rows' Message should say about how it was read.
        addresses: The addresses that its fields state.
        stored: Its rows, if the input is one of our outputs.
        content_hash: For a file, a hash of its bytes, so that an update need not parse it.
    """

    id: Any
    filename: str
    text: str
    carried: Sequence[Any] = ()
    failure: str = ""
    note: str = ""
    addresses: Sequence[str] = ()
    stored: Sequence[StoredRow] = ()
    content_hash: int = 0

    def __reduce__(self) -> tuple[type["SourceDocument"], tuple[Any, ...]]:
        # A frozen dataclass's own way to pickle is five times as slow.
        return SourceDocument, _document_values(self)

    @property
    def source_hash(self) -> int:
        """A hash of all that the input says of it."""
        return self.content_hash or source_hash(self.text, self.carried)


_document_values = attrgetter(*(each.name for each in fields(SourceDocument)))


class Location(NamedTuple):
    """One address of a document with its match, and so one row of the output.

    Attributes:
        address: None on the one row of a document without any.
        venue: A place's name that the text pairs with the address.
        earlier: The row that this one replaces. Its `values` overrule the document's own.
    """

    address: str | None
    match: Match
    is_primary: bool = True
    located_by: LocatedBy = "text"
    venue: str | None = None
    earlier: StoredRow | None = None


@dataclass(frozen=True, slots=True)
class Result:
    """What a run found out about one document.

    Attributes:
        entities: Those that reach `min_confidence`, in order. One that is read back from a table
            and is not in the text has an empty span.
        locations: Never empty, and exactly one is primary.
        failure: Why the document could not be read or recognised.
        all_entities: The model's whole answer, whatever its confidence.
        deleted: The `address_sum` of the rows that the user has deleted from an earlier output.
        denied: The categories that it lacks because its text denies them.
    """

    document: SourceDocument
    entities: Sequence[Entity]
    locations: Sequence[Location]
    time: EventTime = NO_TIME
    categories: Sequence[str] = ()
    failure: str = ""
    all_entities: Sequence[Entity] = ()
    deleted: int = 0
    denied: Sequence[str] = ()

    @property
    def has_denial(self) -> bool:
        """Whether its text denies a category, or did when its stored rows were made."""
        return bool(self.denied) or any(row.stamp.flags & DENIES for row in self.document.stored)

    @property
    def primary(self) -> Location:
        """The best guess at where the event happened."""
        return next(each for each in self.locations if each.is_primary)

    @property
    def is_final(self) -> bool:
        """Whether another try would give the same. After a failure or an outage it may not."""
        return all(each.match.status != "E" for each in self.locations)
