"""Tell a CSV row that only leaves out its last, empty cells from one whose values have moved.

Excel and many exporters write the first kind. The second is known by a value that is unlike the
rest of its column, so a row is compared with the file's first rows.
"""

import html
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice, pairwise

from ..core.progress import counted
from .tables import name_key

_LEAST_WORDS_OF_PROSE = 5
# This many characters are enough to tell a cell's kind.
_HEAD = 200
_PLACEHOLDER = re.compile(r"\W*(n/?a|nan|none|null|unk|unknown)?\W*", re.IGNORECASE)
_ROW_COUNT = re.compile(r"\(\d+ [^()]*\)")
# A sentence, or more words than an address has.
_NARRATIVE = re.compile(r".+ [a-z]+[.!?]\s*|(\S+\s+){9}.*", re.DOTALL)
_QUOTE = "Put text that holds the separator or a line break in double quotes."


class _Kind(Enum):
    FIGURES = auto()  # 12, 2024-03-05 21:14, K9
    NAME = auto()  # Dover
    PHRASE = auto()  # 12 Elm St
    PROSE = auto()


@dataclass
class _Column:
    """What the cells of a column are like."""

    title: str
    kinds: set[_Kind] = field(default_factory=set)
    forms: set[str] = field(default_factory=set)
    has_leading_space: bool = False
    least_length: float = math.inf
    most_length: int = 0

    def learn(self, cell: str, kind: _Kind) -> None:
        self.kinds.add(kind)
        self.forms.add(_form(cell))
        self.has_leading_space |= cell.startswith(" ")
        self.least_length = min(self.least_length, len(cell))
        self.most_length = max(self.most_length, len(cell))

    def may_start(self, cell: str) -> bool:
        """Tell whether a cell's leading space is only untidy typing."""
        return self.has_leading_space or (_kind(cell) is _Kind.PROSE and self.has_like(cell))

    def has_like(self, cell: str) -> bool:
        return _form(cell) in self.forms and 2 * len(cell) >= self.least_length

    @property
    def is_free_text(self) -> bool:
        return not self.kinds.isdisjoint((_Kind.PHRASE, _Kind.PROSE))

    def admits(self, cell: str) -> bool:
        kind = _kind(cell)
        if kind is None or not self.kinds or kind in self.kinds:
            return True
        return self.is_free_text and kind is not _Kind.FIGURES


class UnevenRows:
    """Judges rows that have more or fewer cells than the file's full rows."""

    def __init__(
        self,
        titles: Sequence[str],
        width: int,
        rows: Sequence[Sequence[str]],
        keys: set[str],
        separator: str,
    ) -> None:
        """Learn each column from some rows.

        Args:
            titles: The header's cells.
            width: The number of cells in a full row.
            rows: The first rows below the header.
            keys: The `name_key` of each field that is asked for. Any words may stand there.
            separator: What stands between the cells.
        """
        self._width = width
        self._columns = [_Column(title) for title in titles]
        self._has_small_starts = False
        counts: list[Counter[_Kind]] = [Counter() for _ in titles]
        for above, row in pairwise([(), *rows]):
            is_new = not self._has_room(above, row)
            self._has_small_starts |= len(above) != 1 and row[0][:1].islower()
            for column, count, cell in zip(self._columns, counts, row, strict=False):
                if kind := _kind(cell):
                    count[kind] += 1
                    is_first = is_new and column is self._columns[0] and (len(row) > 1 or not above)
                    if len(row) == width or is_first:
                        column.learn(cell, kind)
        for column, count in zip(self._columns, counts, strict=True):
            column.kinds.update(kind for kind, n in count.items() if 2 * n > count.total())
            if _Kind.NAME in column.kinds and name_key(column.title) in keys:
                column.kinds.add(_Kind.PHRASE)
        cells = [cell for row in rows for cell in row]
        self._quotes_line_breaks = any("\n" in cell for cell in cells)
        self._keeps_empty_cells = any(len(row) == width and not row[-1] for row in rows)
        is_asked_for = [name_key(title) in keys for title in titles]
        self._may_hold_paragraphs = (
            (is_asked_for[0] or not any(is_asked_for))
            and any(_NARRATIVE.fullmatch(row[0][:_HEAD]) for row in rows)
            # A program that quotes the separator quotes a line break too.
            and not any(separator in cell for cell in cells)
            # A cut text ends in a full row, unless the program leaves out empty cells.
            and not any(1 < len(row) < width for row in rows)
            and not (len(rows[-1]) == 1 and _kind(rows[-1][0]) is _Kind.PROSE)
        )

    def fault(self, row: Sequence[str], above: Sequence[str], below: Sequence[str]) -> str | None:
        """Say why a row cannot be trusted, with the remedy, or return None if it can.

        Args:
            row: The uneven row.
            above: The row before it. Empty if this one is the first, or a note below the table.
            below: The row after it, if any.
        """
        cause = (
            self._other_separator(row)
            or self._broken_text(row, above, below)
            or self._split_text(row)
            or self._shift(row)
        )
        size = f"has {counted(len(row), 'cell')} where the header has {len(self._columns)}"
        return cause and f"{size}, and {cause}"

    def _other_separator(self, row: Sequence[str]) -> str | None:
        first, *others = self._columns
        for separator in (";\t|" if first.is_free_text else ",;\t|") if len(row) == 1 else "":
            _, *cells = re.split(rf"[{separator}](?!\s)", html.unescape(row[0]))
            # A text may hold that character by chance.
            if len(cells) + 1 == self._width and (
                not first.is_free_text or any(map(_Column.has_like, others, cells))
            ):
                return (
                    "seems to have another separator, or quotes around it. Save it like the others."
                )
        return None

    def _broken_text(
        self, row: Sequence[str], above: Sequence[str], below: Sequence[str]
    ) -> str | None:
        if self._may_go_on(above, row) and self._is_rest(row, len(above) - 1, is_last=not below):
            return f"seems to be the rest of a text in the row above. {_QUOTE}"
        # A narrative alone on its line is a row without other values, or one paragraph of several.
        if len(row) > 1 or not below or self._quotes_line_breaks:
            return None
        goes_on = below[0][:1].islower() and not self._has_small_starts
        stops_short = row[0][-1].isalnum() and (goes_on or self._keeps_empty_cells)
        if self._may_hold_paragraphs or (stops_short and self._columns[0].is_free_text):
            return (
                f"its text may go on in the next row. {_QUOTE} If it is a whole row, end it with "
                "the separator."
            )
        return None

    def _has_room(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """Tell whether two rows have few enough cells to be the pieces of one."""
        return bool(first) and len(first) + len(second) - 1 <= len(self._columns)

    def _may_go_on(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """Tell whether a row ends in a text, and leaves room for the cells of the next."""
        if not self._has_room(first, second):
            return False
        is_text = _kind(first[-1]) in (_Kind.PHRASE, _Kind.PROSE)
        return is_text or self._columns[len(first) - 1].is_free_text

    def _is_rest(self, row: Sequence[str], n_before: int, *, is_last: bool) -> bool:
        """Tell whether a row's cells fit better `n_before` columns further on."""
        if is_last and _ROW_COUNT.fullmatch(row[0]):
            return False
        first = self._columns[0]
        if not (first.is_free_text or first.admits(row[0])):
            return True
        fills_row = n_before + len(row) == self._width
        if fills_row and _kind(row[0]) is _Kind.PROSE and len(row[0]) > 3 * first.most_length > 0:
            return self._columns[n_before].most_length > 3 * first.most_length
        return self._n_misfits(row, 0) > 1 and not self._n_misfits(row, n_before)

    def _n_misfits(self, cells: Sequence[str], first_column: int) -> int:
        columns = self._columns[first_column:]
        return sum(not column.admits(cell) for column, cell in zip(columns, cells, strict=False))

    def _split_text(self, row: Sequence[str]) -> str | None:
        if any(column.has_leading_space for column in self._columns[:2]):
            return None
        for before, column, cell in zip(self._columns, self._columns[1:], row[1:], strict=False):
            is_spaced = cell.startswith(" ") and cell.strip() and not column.may_start(cell)
            is_pushed = len(row) > self._width and not column.admits(cell)
            if is_pushed or (is_spaced and (before.is_free_text or len(row) > self._width)):
                return f"the value of {before.title} seems to run on into {column.title}. {_QUOTE}"
        return None

    def _shift(self, row: Sequence[str]) -> str | None:
        # A total or a note below the table has only words in its first cell.
        if len(row) == 1:
            return None
        n_missing = max(self._width - len(row), 0)
        for position, (column, cell) in enumerate(zip(self._columns, row, strict=False)):
            if column.admits(cell):
                continue
            n_as_read = self._n_misfits(row[position:], position)
            for later, home in islice(
                enumerate(self._columns), position + 1, position + 1 + n_missing
            ):
                if home.has_like(cell) and self._n_misfits(row[position:], later) < n_as_read:
                    return (
                        f"the value under {column.title} seems to belong under {home.title}. "
                        "Keep the separator of each empty cell before it."
                    )
        return None


def _kind(cell: str) -> _Kind | None:
    head = cell[:_HEAD].strip()
    if _PLACEHOLDER.fullmatch(head):
        return None
    words = head.split()
    n_wordy = sum(not any(map(str.isdigit, word)) and len(word) > 2 for word in words)
    has_digit = any(map(str.isdigit, head))
    if len(words) >= _LEAST_WORDS_OF_PROSE:
        return _Kind.PROSE
    if has_digit:
        return _Kind.PHRASE if n_wordy else _Kind.FIGURES
    return _Kind.NAME


def _form(cell: str) -> str:
    """Reduce a cell to what values of one field share: a pattern of digits, or the very name."""
    kind, head = _kind(cell), cell[:_HEAD].strip().casefold()
    if kind is _Kind.FIGURES:
        return re.sub(r"\d+", "9", head)
    return head if kind is _Kind.NAME else "free text"
