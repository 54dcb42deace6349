"""Tell the edits that an output has copied from its input from those made in it."""

from collections.abc import Sequence

from ..record import StoredRow
from ..stamp import COPIED_CHOICE, COPIED_PLACE, FOLLOWS_INPUT, OF_CORRECTIONS


def as_copy(row: StoredRow, *, is_updated: bool) -> StoredRow:
    """Mark a row's edits as the input's, on its way to another output.

    Args:
        is_updated: That output is kept up to date with the input.
    """
    if not row.has_edits:
        return row
    flags = row.stamp.flags & ~FOLLOWS_INPUT | COPIED_PLACE | FOLLOWS_INPUT * is_updated
    flags |= COPIED_CHOICE * row.is_chosen
    return row._replace(stamp=row.stamp._replace(flags=flags), copied=row.edited)


def without_copies(rows: Sequence[StoredRow], given: Sequence[StoredRow]) -> list[StoredRow]:
    """Drop a report's copied edits, as the `given` rows of the input have the latest.

    A one-off copy may have outlived its input, so there only an edited report overrules them.
    """
    is_edited = any(row.has_edits for row in given)
    return [_own(row) if is_edited or row.stamp.flags & FOLLOWS_INPUT else row for row in rows]


def _own(row: StoredRow) -> StoredRow:
    if row.stamp.flags & COPIED_PLACE:
        row = row._replace(is_pinned=False, is_corrected=False)
    if row.stamp.flags & COPIED_CHOICE:
        row = row._replace(is_chosen=False)
    edited = row.edited - row.copied
    dropped = COPIED_PLACE | COPIED_CHOICE | FOLLOWS_INPUT | OF_CORRECTIONS * (not edited)
    stamp = row.stamp._replace(flags=row.stamp.flags & ~dropped)
    return row._replace(stamp=stamp, edited=edited, copied=frozenset())


def with_copies(row: StoredRow, given: StoredRow) -> StoredRow:
    """Add the edits of the input's row, where the output's row has none."""
    if row.is_pinned or row.is_corrected:
        placed, flags = row, given.stamp.flags & (FOLLOWS_INPUT | OF_CORRECTIONS)
    else:
        placed = given._replace(id=row.id, is_flagged=row.is_flagged)
        flags = row.stamp.flags & OF_CORRECTIONS
    chosen = row if row.is_chosen else given
    flags |= placed.stamp.flags & ~COPIED_CHOICE | chosen.stamp.flags & COPIED_CHOICE
    return placed._replace(
        stamp=placed.stamp._replace(flags=flags),
        is_chosen=chosen.is_chosen,
        values={**given.values, **row.values},
        edited=row.edited | given.edited,
        copied=row.copied | (given.copied - row.edited),
    )
