"""Restore a Source_ID that a spreadsheet took for a number or a month, from its copy in the stamp.

Excel saves 202500012345 as 2.025E+11, 1.10 as 1.1 and 2025-3 as Mar-25.
"""

import re
from typing import Any

from ..stamp import ID_MARK, canonical, plain

_AT_RISK = re.compile(r"[0-9]{12,40}|[0-9]{1,20}[-./Ee][0-9]{1,20}")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_AS_MONTH = re.compile(rf"{_MONTH}-\d+|\d+-{_MONTH}", re.IGNORECASE)
_ROUNDED = re.compile(r"\d([.,]\d+)?[Ee]\+\d+")


def is_rounded(identifier: str) -> bool:
    """Tell whether an id is a spreadsheet's short form of a long number."""
    return bool(_ROUNDED.fullmatch(identifier))


def noted_id(identifier: Any) -> str:
    """Return what a stamp adds for an id: nothing, unless a spreadsheet might respell it."""
    text = plain(identifier)
    return ID_MARK + text if _AT_RISK.fullmatch(text) else ""


def restored_id(cell: Any, stamp_cell: Any) -> str | None:
    """Return the id that a run wrote, if the cell is a spreadsheet's respelling of it."""
    if not (isinstance(stamp_cell, str) and ID_MARK in stamp_cell):
        return None
    written, text = stamp_cell.partition(" ")[0].partition(ID_MARK)[2], plain(cell)
    is_respelt = (
        is_rounded(text) or _AS_MONTH.fullmatch(text) or canonical(text) == canonical(written)
    )
    return written if written and text != written and is_respelt else None
