"""Join a document's new result with the work done by hand in its earlier rows."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations, islice
from typing import Any

from ..geocoding.matches import Match
from ..gis.formats import storable
from .locations import NOWHERE, address_key
from .record import NEW_ROW, Location, Result, SourceDocument, StoredRow, deleted_from
from .rematching import choose_primary
from .schema import Layout
from .schema.copies import with_copies, without_copies
from .schema.edits import GEOCODED, location_of
from .schema.layout import found_address
from .schema.stored import primary_row
from .stamp import Stamp, address_sum, text_hash
from .unstamped import KnownValues, OldReading

# A report may name hundreds of addresses, whose subsets cannot all be tried.
_MOST_CHOICES = 5000


@dataclass(frozen=True)
class Merger:
    """Keeps edits.

    Attributes:
        retained: The fields that the run does not fill, which keep their values.
        locate: Geocodes an address that the new result lacks, given its report's text.
        primary_only: An address without a row need not have been deleted.
    """

    layout: Layout
    retained: Collection[str]
    locate: Callable[[str, str], Match]
    primary_only: bool

    def merged(
        self, result: Result, rows: Sequence[StoredRow], known: KnownValues | None
    ) -> Result:
        """Put each edit on the new row for its address. An edited row never goes.

        Args:
            known: What the model of the rows without stamps found, if it is not this run's.
        """
        document, stamp, deleted = result.document, rows[0].stamp, deleted_from(rows)
        fresh = _without_deleted(result.locations, rows, deleted)
        has_changed = has_other_text(document, stamp) or (
            document.source_hash != stamp.source and _is_refiled(fresh, rows)
        )
        if document.stored:
            rows = without_copies(rows, document.stored)
        elif not stamp.source:
            old = OldReading(rows, result, self.layout, known, has_changed)
            rows = list(map(old.with_likely_edits, rows))
            gone = [] if self.primary_only else list(filter(old.has_lost, fresh))
            deleted = address_sum(map(found_address, gone), deleted)
            fresh = [each for each in fresh if each not in gone] or [NOWHERE]
        old_primary = primary_row(rows)
        pairs = _paired(fresh, rows, has_changed=has_changed)
        kept = partial(self._kept, text=document.text, has_changed=has_changed)
        merged = [
            (row, kept(each, row))
            if (row := pairs.get(index))
            else (None, self._inheriting(each, old_primary))
            for index, each in enumerate(fresh)
        ]
        merged += [
            (row, kept(Location(None, row.match, False), row))
            for row in rows
            if row.has_edits and not any(row is each for each in pairs.values())
        ]
        ranked = _with_one_primary(merged, old_primary, document.text)
        # A report that keeps an edited row needs none to say that it has no address.
        locations = [
            each
            for each, (row, _) in zip(ranked, merged, strict=True)
            if each.address or each.is_primary or row
        ]
        if deleted and has_changed and not any(row.has_edits for row in rows):
            locations = [_flagged(each) if each.is_primary else each for each in locations]
        return replace(
            result, document=self._refiled(document, rows), locations=locations, deleted=deleted
        )

    def _refiled(self, document: SourceDocument, rows: Sequence[StoredRow]) -> SourceDocument:
        """Show a correction of the record's own address in all of its rows."""
        filed = self.layout.filed_field
        row = next((row for row in rows if row.is_from_field and filed in row.edited), None)
        if document.stored or not row:
            return document
        cells = dict(zip(self.layout.carried, document.carried, strict=True))
        return replace(document, carried=list((cells | {filed: row.values[filed]}).values()))

    def _kept(
        self, location: Location, row: StoredRow, *, text: str, has_changed: bool
    ) -> Location:
        names, given = {*row.edited, *self.retained}, location.earlier
        is_lost = row.address and not (location.address or (given and given.has_edits))
        if row.is_corrected or (row.has_edits and is_lost):
            names.update(self.layout.address_fields)
            match = self.locate(row.address or "", text) if not row.is_pinned else row.match
            located_by = location_of(row).located_by
            location = location._replace(address=row.address, match=match, located_by=located_by)
        if row.is_pinned:
            location = location._replace(match=row.match, located_by="hand")
        row = row._replace(values={name: row.values[name] for name in names if name in row.values})
        if given:
            row = with_copies(row, given)
        is_flagged = row.is_flagged or (has_changed and row.has_edits)
        return location._replace(earlier=row._replace(is_flagged=is_flagged))

    def _inheriting(self, location: Location, primary: StoredRow) -> Location:
        """Give a further row the corrections to the document's values, and its former fields."""
        corrected = primary.edited.difference(GEOCODED, self.layout.address_fields, self.retained)
        # A field that the user added counts as edited, and is about its own row.
        former = set(self.retained) - primary.edited
        values = {name: primary.values[name] for name in corrected | former}
        return as_new_row(location, values, edited=corrected)


def has_other_text(document: SourceDocument, stamp: Stamp) -> bool:
    """Tell whether a document's text is known to differ from the one that a stamp was made of."""
    # One of our outputs may lack the text that it was made from.
    is_known = bool(document.text or not document.stored)
    was_known = bool(stamp.text or (stamp.source and not document.stored))
    now = text_hash(storable(document.text)) if document.text else 0
    return is_known and was_known and now != stamp.text


def _flagged(location: Location) -> Location:
    row = location.earlier or StoredRow(NEW_ROW, {}, Stamp(), None, location.match, False)
    return location._replace(earlier=row._replace(is_flagged=True))


def as_new_row(
    location: Location, cells: Mapping[str, Any] | None = None, edited: frozenset[str] = frozenset()
) -> Location:
    """Mark a location as one for a new row, with some cells of which some are `edited`."""
    if not (location.earlier or cells):
        return location
    row = StoredRow(NEW_ROW, cells or {}, Stamp(), None, location.match, False, edited)
    return location._replace(
        earlier=with_copies(row, location.earlier) if location.earlier else row
    )


def _without_deleted(
    fresh: Sequence[Location], rows: Sequence[StoredRow], deleted: int
) -> Sequence[Location]:
    """Leave out the addresses whose hashes add up to those of the rows that the user deleted."""
    missing = set(map(found_address, fresh)) - {row.stamp.address for row in rows}
    sizes = range(1, len(missing) + 1) if deleted else ()
    choices = (some for size in sizes for some in combinations(sorted(missing), size))
    tried = chain([missing], islice(choices, _MOST_CHOICES)) if deleted else ()
    gone = next((some for some in tried if address_sum(some) == deleted), ())
    return [each for each in fresh if found_address(each) not in gone] or [NOWHERE]


def _paired(
    fresh: Sequence[Location], rows: Sequence[StoredRow], *, has_changed: bool
) -> dict[int, StoredRow]:
    """Pair by the address as it was found, as it is now or in part, and then the primary rows."""
    hashes = [(found_address(each), text_hash(each.address)) for each in fresh]
    pairs: dict[int, StoredRow] = {}
    # Of a row and its copy, the edited one stays in any case.
    left = sorted(rows, key=lambda row: (row.is_pinned or row.is_corrected, row.has_edits))
    for part in (slice(2), slice(1), slice(1, 2)):
        unpaired = {each[part]: index for index, each in enumerate(hashes) if index not in pairs}
        waiting, left = left, []
        for row in waiting:
            if (hashed := (row.stamp.address, text_hash(row.address))[part]) in unpaired:
                pairs[unpaired.pop(hashed)] = row
            else:
                left.append(row)
    for row in sorted(left, key=lambda row: not row.is_primary):
        free = [i for i in range(len(fresh) * (row.has_edits or row.is_primary)) if i not in pairs]
        if row.is_from_field and row.is_corrected:
            free = [i for i in free if fresh[i].located_by != "text"]
        like = [i for i in free if _overlap(fresh[i].address, row.address)]
        like += [i for i in free if row.is_from_field and fresh[i].located_by == "field"]
        # The user chose or placed this address, and not whichever the model now puts first.
        is_fixed = row.is_chosen or (row.is_pinned and not has_changed)
        like += [
            i
            for i in free
            if row.is_primary and fresh[i].is_primary
            if not (is_fixed and row.address and fresh[i].located_by == "text")
        ]
        if like:
            pairs[like[0]] = row
    return pairs


def _overlap(one: str | None, other: str | None) -> bool:
    """Tell whether one address is the other with more words, as another model may cut it."""
    shorter, longer = sorted((f" {address_key(each)} " for each in (one, other)), key=len)
    return bool(one and other) and shorter in longer


def _is_refiled(fresh: Sequence[Location], rows: Sequence[StoredRow]) -> bool:
    """Tell whether the record's own address has changed."""
    known = {each for row in rows for each in (row.stamp.address, text_hash(row.address))}
    return any(e.located_by == "field" and text_hash(e.address) not in known for e in fresh)


def _with_one_primary(
    merged: Sequence[tuple[StoredRow | None, Location]], old: StoredRow, text: str
) -> list[Location]:
    """Keep a primary row that the user chose or placed. A point by hand beats none."""
    # A correction to the model's own choice has already been weighed against the other rows.
    is_weighed = any(
        each.is_primary and each.located_by == "hand" and row and row.has_edits
        for row, each in merged
    )
    is_held = bool(old.address) and (old.is_corrected or is_weighed)
    if any(row and row.is_from_field and row.is_corrected for row, _ in merged):
        weighed = choose_primary([each for _, each in merged], text)
        merged = [(row, each) for (row, _), each in zip(merged, weighed, strict=True)]
        is_held = bool(old.address) and old.is_corrected and not old.is_from_field
    is_held |= old.is_chosen or old.is_pinned

    def rank(pair: tuple[StoredRow | None, Location]) -> tuple[bool, ...]:
        row, each = pair
        is_placed = each.match.status == "M" and (each.is_primary or each.located_by == "hand")
        is_cleared = bool(row and row.is_corrected and not row.address)
        return is_held and row is old, is_placed, not is_cleared, each.is_primary

    _, primary = max(merged, key=rank)
    return [each._replace(is_primary=each is primary) for _, each in merged]
