"""Give each address in a stored row a row of its own."""

from collections.abc import Sequence

from ...core import fields as own
from ...geocoding.matches import Match
from ..record import NEW_ROW, StoredRow
from ..stamp import text_hash
from .edits import GEOCODED
from .stored import split_values


def with_one_address(
    rows: Sequence[StoredRow], address_fields: Sequence[str], *, has_lists: bool
) -> list[StoredRow]:
    """Give a row of its own to each further address that the user typed in a row.

    Args:
        has_lists: The fields are those of labels, so a corrected one may list several values.
    """
    split = []
    for row in rows:
        is_list = has_lists and row.is_corrected and not row.is_pinned
        parts = _addresses_in(row, address_fields, is_list=is_list)
        if len(parts) < 2:
            split.append(row)
            continue
        found = [part for part in parts if text_hash(part[1]) == row.stamp.address]
        own_part = (found or parts)[0]
        parts.remove(own_part)
        kept = row._replace(is_corrected=not found, is_edited_anew=True)
        split.append(holding(kept, address_fields, *own_part))
        split += [holding(further_row(row), address_fields, *part) for part in parts]
    return split


def row_for_each_address(row: StoredRow, address_fields: Sequence[str]) -> list[StoredRow]:
    """Split the row of an output without points, which lists all of a document's addresses."""
    parts = _addresses_in(row, address_fields, is_list=True)
    is_edited = not row.edited.isdisjoint(address_fields)
    text = str(row.values.get(own.TEXT.name) or "")
    return [
        holding(row, address_fields, name, address)._replace(
            is_primary=len(parts) == 1,
            is_corrected=is_edited and (len(parts) == 1 or address not in text),
        )
        for name, address in parts
    ] or [row]


def _addresses_in(
    row: StoredRow, address_fields: Sequence[str], *, is_list: bool
) -> list[tuple[str, str]]:
    """List a row's addresses, each after its field's name."""
    cells = [(name, own.cell_text(row.values.get(name))) for name in address_fields]
    return [
        (name, part)
        for name, cell in cells
        for part in (split_values(cell) if is_list else [cell.strip()])
        if part
    ]


def further_row(row: StoredRow) -> StoredRow:
    """Return a new row of the same report, for an address that the user typed."""
    return StoredRow(
        NEW_ROW,
        {name: value for name, value in row.values.items() if name not in GEOCODED},
        row.stamp._replace(address=0, flags=0),
        None,
        Match("U"),
        False,
        row.edited - GEOCODED,
        is_corrected=True,
        is_edited_anew=True,
    )


def holding(
    row: StoredRow, address_fields: Sequence[str], name: str, address: str | None
) -> StoredRow:
    """Put an address in one of a row's address fields, and empty the others."""
    values = {**row.values, **dict.fromkeys(address_fields), name: address}
    return row._replace(values=values, address=address)
