"""Carry a correction of the record's own address to its row, whichever row it was typed in."""

from collections.abc import Sequence

from ...core.errors import InputError
from ..locations import address_key
from ..record import StoredRow
from ..stamp import FROM_FIELD, NO_TEXT, plain, text_hash
from .splitting import further_row, holding
from .stored import as_spelt_in, text_of


def with_filed_address(
    rows: Sequence[StoredRow], address_fields: Sequence[str], filed: str, table: str
) -> Sequence[StoredRow]:
    """Keep the field `filed` and its row's address the same. The text's rows stay.

    Args:
        filed: The carried field that Extract tried before the text, or empty.
        table: Its name, for messages.

    Raises:
        InputError: Two rows have different corrections, of which one would be lost.
    """
    typed = [row for row in rows if filed in row.edited and not row.is_added]
    if not typed or filed in address_fields:
        return rows
    rows = list(rows)
    if elsewhere := [row for row in typed if not (row.is_from_field or filed in row.kept)]:
        source = elsewhere[0]
        for row in rows:
            if _contradicts(row, source.values[filed], address_fields, filed):
                first, second = sorted([row.id, source.id])
                raise InputError(
                    f"{table}, rows {first} and {second}, correct one report's {filed} "
                    "differently. Type the same address in both."
                )
        if not any(row.is_from_field for row in rows):
            rows = _with_row_for_field(rows, source, address_fields)
        at = next(i for i, row in enumerate(rows) if row.is_from_field)
        values = {**rows[at].values, filed: source.values[filed]}
        rows[at] = rows[at]._replace(values=values, edited=rows[at].edited | {filed})
    rows = [
        _in_step(row, address_fields, filed, text_of(rows))
        if row.is_from_field and filed in row.edited
        else row
        for row in rows
    ]
    cell = next((row for row in rows if row.is_from_field), typed[0]).values[filed]
    return [
        row
        if row.is_from_field or row.is_added
        else _showing(row, filed, cell)._replace(edited=row.edited - {filed})
        for row in rows
    ]


def _contradicts(row: StoredRow, cell: object, address_fields: Sequence[str], filed: str) -> bool:
    """Tell whether a row has another correction of the field since the last run."""
    if filed in row.edited - row.kept:
        return not row.is_added and address_key(row.values[filed]) != address_key(cell)
    is_retyped = row.is_from_field and not row.edited.isdisjoint(address_fields)
    return is_retyped and address_key(row.address) != address_key(cell)


def _with_row_for_field(
    rows: list[StoredRow], source: StoredRow, address_fields: Sequence[str]
) -> list[StoredRow]:
    """Give a report whose field was empty a row for it, or use that which has no address."""
    row = next((row for row in rows if not (row.address or row.is_corrected)), None)
    new = row or holding(further_row(source), address_fields, address_fields[0], None)
    stamp = new.stamp._replace(address=NO_TEXT, flags=new.stamp.flags | FROM_FIELD)
    return [new._replace(stamp=stamp), *(each for each in rows if each is not row)]


def _in_step(row: StoredRow, address_fields: Sequence[str], filed: str, text: str) -> StoredRow:
    if row.address and not row.edited.isdisjoint(address_fields):
        return _showing(row, filed, row.address)
    address = plain(row.values[filed]) or None
    # The row of a cleared field may be the text's too.
    if address == plain(row.address) or (not address and as_spelt_in(text, row.address or "")):
        return row
    is_corrected = text_hash(address) != row.stamp.address
    return holding(row, address_fields, address_fields[0], address)._replace(
        edited=row.edited.union(address_fields if is_corrected else ()),
        is_corrected=is_corrected,
        is_edited_anew=True,
    )


def _showing(row: StoredRow, filed: str, cell: object) -> StoredRow:
    if row.values[filed] == cell:
        return row
    return row._replace(values={**row.values, filed: cell}, restored=(*row.restored, filed))
