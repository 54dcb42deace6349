"""Sort an output's rows back into documents, however it was sorted, appended to or copied."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable, Sequence

from ...core import fields as own
from .. import stamp as stamps
from ..record import StoredRow
from ..stamp import ADDED_BY_HAND, Stamp, plain
from .edits import GEOCODED

_EXACT = ("address", "intersection", "block")


def split_documents(
    rows: Sequence[StoredRow], address_fields: Sequence[str]
) -> list[list[StoredRow]]:
    """Split the rows of one Source_ID into reports. A row added by hand joins the first."""
    if _is_in_order(rows):
        return [list(rows)]
    if len(rows) == 1:
        return [as_one_document(rows)]
    by_source: dict[int, list[StoredRow]] = defaultdict(list)
    for row in rows:
        if not row.is_added:
            by_source[row.stamp.source].append(row)
    documents = [each for same in by_source.values() for each in _by_head(same, address_fields)]
    added = [row for row in rows if row.is_added]
    if documents:
        documents[0] += added
    else:
        has_id = plain(rows[0].values[own.SOURCE_ID.name])
        documents = [added] if has_id else [[row] for row in added]
    return list(map(as_one_document, documents))


def as_one_document(rows: Sequence[StoredRow]) -> list[StoredRow]:
    """Give a report's rows one origin and one primary row, whichever were deleted or copied."""
    if len(rows) == 1 and rows[0].is_primary:
        return list(rows)
    origin = max((row.stamp for row in rows), key=origin_rank)

    def rank(row: StoredRow) -> tuple[bool, ...]:
        is_new_to_it = not row.stamp.flags & stamps.PRIMARY
        is_moved = row.is_pinned or row.is_corrected
        has_point = row.match.status == "M"
        return row.is_primary, is_new_to_it, has_point, not is_moved, not row.edited

    # Version 0.1 made the first exact point primary, so a later one is the user's choice.
    primary = max(rows if origin.source else reversed(rows), key=rank)
    first_exact = next((r for r in rows if r.match.level in _EXACT or r.is_primary), primary)
    primaries = [row for row in rows if row.is_primary]
    is_chosen = (
        (not primaries and (len(rows) > 1 or not primary.stamp.flags & stamps.PRIMARY))
        or (len(primaries) > 1 and any(row.has_edits for row in primaries))
        or (not origin.checksums and first_exact.id < primary.id)
    )
    return [
        row._replace(
            stamp=row.stamp._replace(job=origin.job, source=origin.source, text=origin.text),
            is_primary=row is primary,
            is_chosen=row is primary and (row.is_chosen or is_chosen),
        )
        for row in rows
    ]


def _is_in_order(rows: Sequence[StoredRow]) -> bool:
    """Tell whether rows are one report's, with the one primary row that a run gave it."""
    origins = {(row.stamp.job, row.stamp.source, row.stamp.text) for row in rows}
    primaries = [row for row in rows if row.is_primary or row.stamp.flags & stamps.PRIMARY]
    is_stamped = len(origins) == 1 and bool(rows[0].stamp.source)
    return is_stamped and len(primaries) == 1 and primaries[0].is_primary


def origin_rank(stamp: Stamp) -> tuple[bool, bool]:
    """Rank a stamp by how much it tells of its report."""
    return bool(stamp.source), stamp.text not in (0, ADDED_BY_HAND)


def _by_head(rows: Sequence[StoredRow], address_fields: Sequence[str]) -> list[list[StoredRow]]:
    """Give each row that was written as a primary one a document, and attach the others.

    Rows of one source belong to several reports only if these are exact copies, or have no stamps.
    """
    heads = [i for i, row in enumerate(rows) if row.stamp.flags & stamps.PRIMARY]
    texts = {row.stamp.text for row in rows} - {0}
    if rows[0].stamp.source:
        # The user may have copied a row to give the report a further address or offence.
        still = [i for i in heads if rows[i].is_primary]
        unmoved = [i for i in still if not (rows[i].is_pinned or rows[i].is_corrected)]
        heads = [i for i in unmoved if not rows[i].edited] or unmoved or heads[:1]
    elif len(texts) == 1 and len({row.address for row in rows}) == len(rows):
        # Two reports of one text would have the same addresses.
        heads = heads[:1]
    if len(heads) < 2 and len(texts) < 2:
        return [list(rows)]
    own_row = {*GEOCODED, *address_fields, own.STAMP.name}

    def likenesses(row: StoredRow) -> tuple[Hashable, ...]:
        shared = tuple(plain(value) for name, value in row.values.items() if name not in own_row)
        return shared, row.stamp.text

    documents = {head: [head] for head in heads}
    heads_like: dict[Hashable, list[int]] = defaultdict(list)
    for head in heads:
        for likeness in likenesses(rows[head]):
            heads_like[likeness].append(head)
    for index, row in enumerate(rows):
        if index in documents:
            continue
        shared, text = likenesses(row)
        candidates = heads_like[shared] or heads_like[text] or ([] if text else heads)
        if not candidates:
            documents[index], heads_like[text] = [index], [index]
            continue
        at = bisect(candidates, index)
        nearest = min(
            candidates[max(at - 1, 0) : at + 1],
            key=lambda head: (
                any(rows[other].address == row.address for other in documents[head]),
                min(abs(other - index) for other in documents[head]),
            ),
        )
        documents[nearest].append(index)
    return [[rows[i] for i in each] for each in sorted(map(sorted, documents.values()))]
