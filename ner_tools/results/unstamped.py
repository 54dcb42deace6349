"""Infer the edits in a row of version 0.1, which has no checksums, from a new reading of it."""

from ..core.fields import EVENT_TIME, TIME_FIELDS
from ..geocoding.matches import Match, metres_between
from .record import Result, StoredRow
from .schema import Layout
from .schema.stored import split_values
from .stamp import canonical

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


def with_likely_edits(
    row: StoredRow, result: Result, layout: Layout, *, has_changed: bool
) -> StoredRow:
    """Take for an edit whatever a row holds that the new result does not give.

    Args:
        has_changed: Its text has changed, which explains a value that the new text lacks.
    """
    document = result.document
    entities = {(each.label, each.text) for each in result.entities}

    def is_found(label: str, value: str) -> bool:
        # The locator may have completed an address.
        addresses = (each.address or "" for each in result.locations)
        is_address = label in layout.address_labels and any(value in each for each in addresses)
        return is_address or (label, value) in entities

    edited = {
        name
        for label, name in layout.labels.items()
        for value in split_values(row.values.get(name))
        if (value in document.text or not has_changed) and not is_found(label, value)
    }
    if layout.is_located and not edited.isdisjoint(layout.address_fields):
        row = row._replace(stamp=row.stamp._replace(address=0), is_corrected=True)
    time = canonical(row.values.get(EVENT_TIME.name))
    if not has_changed and time not in ("", canonical(result.time.start)):
        times = {each.name: row.values.get(each.name) for each in TIME_FIELDS}
        row = row._replace(values={**row.values, **times}, edited=row.edited.union(times))
    if not has_changed:
        given = zip(layout.carried, map(canonical, document.carried), strict=True)
        edited |= {
            name for name, cell in given if canonical(row.values.get(name)) not in ("", cell)
        }
    for each in result.locations:
        row = with_typed_point(row, each.match)
    return row._replace(edited=row.edited | edited)
