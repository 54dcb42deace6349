"""Infer the edits in a row of version 0.1, which has no checksums, from a new reading of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.documents import Entity
from ..core.fields import EVENT_PRECISION, EVENT_TIME, TIME_FIELDS
from ..geocoding.matches import Match, metres_between
from .record import Location, Result, StoredRow
from .schema import Layout
from .schema.layout import is_too_long_to_repeat
from .schema.stored import as_spelt_in, split_values, text_of
from .stamp import canonical

#: Pairs of a label and a value.
KnownValues = set[tuple[str, str]]
# Two locators may well put one address this far apart.
_LOCATORS_DIFFER_METRES = 50


def with_typed_point(row: StoredRow, match: Match) -> StoredRow:
    """Pin coordinates that look typed, if the locator puts their Match_addr somewhere else."""
    typed = row.likely_typed
    if not typed or match.longitude is None or match.latitude is None:
        return row
    metres = metres_between(*typed, match.longitude, match.latitude)
    if match.address != row.match.address or metres <= _LOCATORS_DIFFER_METRES:
        return row
    return row._replace(match=Match("M", "", *typed, level="coordinates"), is_pinned=True)


def values_in(row: StoredRow, layout: Layout) -> KnownValues:
    """Return the values in a row's fields for labels."""
    return {
        (label, value)
        for label, name in layout.labels.items()
        for value in split_values(row.values.get(name))
    }


@dataclass(frozen=True)
class OldReading:
    """A report's rows, beside its new result. What no model explains was done by hand.

    Attributes:
        known: The values in all the rows of version 0.1, if another model made these.
        has_changed: Its text has changed, which explains a value that one of the texts lacks.
    """

    rows: Sequence[StoredRow]
    result: Result
    layout: Layout
    known: KnownValues | None
    has_changed: bool

    def with_likely_edits(self, row: StoredRow) -> StoredRow:
        """Take for an edit what a row holds that the new result does not give, or has lost."""
        result, layout = self.result, self.layout
        edited = {
            layout.labels[label]
            for label, value in values_in(row, layout)
            if (value in result.document.text or not self.has_changed)
            and not self._is_found(label, value)
        }
        edited |= self._cleared(row)
        if layout.is_located and not edited.isdisjoint(layout.address_fields):
            row = row._replace(stamp=row.stamp._replace(address=0), is_corrected=True)
        times = {each.name: row.values.get(each.name) for each in TIME_FIELDS}
        time, precision = canonical(times[EVENT_TIME.name]), times[EVENT_PRECISION.name]
        is_other = not self.has_changed and time != canonical(result.time.start)
        if is_other if time else precision:
            row = row._replace(values={**row.values, **times}, edited=row.edited.union(times))
        if not self.has_changed:
            given = zip(layout.carried, map(canonical, result.document.carried), strict=True)
            edited |= {
                name for name, cell in given if canonical(row.values.get(name)) not in ("", cell)
            }
        for each in result.locations:
            row = with_typed_point(row, each.match)
        return row._replace(edited=row.edited | edited)

    def has_lost(self, location: Location) -> bool:
        """Tell whether an address of the new result was deleted or written over."""
        stored = [row.address for row in self.rows if row.address]
        # A row without an address says that the model found none.
        had_any = any(row.address or row.is_corrected for row in self.rows)
        return (
            location.located_by == "text"
            and had_any
            and any(
                each.label in self.layout.address_labels
                and each.text in (location.address or "")
                and not any(each.text in address or address in each.text for address in stored)
                and self._was_found(each)
                for each in self.result.entities
            )
        )

    def _cleared(self, row: StoredRow) -> set[str]:
        """Return the fields from which a value has gone."""
        layout, cleared = self.layout, set[str]()
        is_long = is_too_long_to_repeat(self.result.document.text, len(self.rows))
        if row.is_added or (is_long and not row.is_primary):
            return cleared
        for each in self.result.entities:
            name = layout.labels[each.label]
            if name not in row.values or each.label in layout.address_labels:
                continue
            values = split_values(row.values[name])
            is_held = any(each.text in value or value in each.text for value in values)
            if not is_held and self._was_found(each):
                cleared.add(name)
        return cleared

    def _is_found(self, label: str, value: str) -> bool:
        # The locator may have completed an address.
        addresses = (each.address or "" for each in self.result.locations)
        is_address = label in self.layout.address_labels and any(value in e for e in addresses)
        return is_address or any((e.label, e.text) == (label, value) for e in self.result.entities)

    def _was_found(self, entity: Entity) -> bool:
        """Tell whether the old text had an entity, and the old model would have marked it."""
        is_known = self.known is None or (entity.label, entity.text) in self.known
        text = text_of(self.rows) if self.has_changed else self.result.document.text
        return is_known and bool(as_spelt_in(text, entity.text))
