"""Tell a CSV row that only leaves out its last, empty cells from one whose values have moved.

Excel and many exporters write the first kind. The second is known by a value that is unlike the
rest of its column, so a row is compared with the file's first rows.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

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
        self, titles: Sequence[str], width: int, rows: Iterable[Sequence[str]], keys: set[str]
    ) -> None:
        """Learn each column from some rows.

        Args:
            titles: The header's cells.
            width: The number of cells in a full row.
            rows: The first rows below the header.
            keys: The `name_key` of each field that is asked for. Any words may stand there.
        """
        self._width = width
        self._columns = [_Column(title) for title in titles]
        self._quotes_line_breaks = self._starts_with_narratives = False
        counts: list[Counter[_Kind]] = [Counter() for _ in titles]
        for number, row in enumerate(rows):
            self._quotes_line_breaks |= any("\n" in cell for cell in row)
            self._starts_with_narratives |= bool(_NARRATIVE.fullmatch(row[0][:_HEAD]))
            for column, count, cell in zip(self._columns, counts, row, strict=False):
                if kind := _kind(cell):
                    count[kind] += 1
                    # The first row cannot be the rest of another.
                    if len(row) == width or (not number and column is self._columns[0]):
                        column.learn(cell, kind)
        for column, count in zip(self._columns, counts, strict=True):
            column.kinds.update(kind for kind, n in count.items() if 2 * n > count.total())
            if _Kind.NAME in column.kinds and name_key(column.title) in keys:
                column.kinds.add(_Kind.PHRASE)
        is_asked_for = [name_key(title) in keys for title in titles]
        self._starts_with_narratives &= is_asked_for[0] or not any(is_asked_for)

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
        separators = ";\t|" if self._columns[0].is_free_text else ",;\t|"
        n_cells = (len(re.split(rf"[{each}](?!\s)", row[0])) for each in separators)
        if len(row) == 1 and self._width in n_cells:
            return "seems to have another separator, or quotes around it. Save it like the others."
        return None

    def _broken_text(
        self, row: Sequence[str], above: Sequence[str], below: Sequence[str]
    ) -> str | None:
        if self._may_go_on(above, row) and self._is_rest(row, len(above) - 1, is_last=not below):
            return f"seems to be the rest of a text in the row above. {_QUOTE}"
        # A narrative alone on its line is a row without other values, or one paragraph of several.
        if len(row) > 1 or not below or self._quotes_line_breaks:
            return None
        stops_short = row[0][:1].isupper() and below[0][:1].islower()
        if self._starts_with_narratives or (stops_short and self._columns[0].is_free_text):
            return (
                f"its text may go on in the next row. {_QUOTE} If it is a whole row, end it with "
                "the separator."
            )
        return None

    def _may_go_on(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """Tell whether a row ends in a text, and leaves room for the cells of the next."""
        if not first or len(first) + len(second) - 1 > len(self._columns):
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
        as_read, as_rest = (
            sum(not column.admits(cell) for column, cell in zip(columns, row, strict=False))
            for columns in (self._columns, self._columns[n_before:])
        )
        return as_read > 1 and not as_rest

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
        n_missing = max(self._width - len(row), 0)
        for position, (column, cell) in enumerate(zip(self._columns, row, strict=False)):
            later = () if column.admits(cell) else self._columns[position + 1 :][:n_missing]
            # A total or a note below the table has only words in its first cell.
            if position or len(row) > 1:
                for home in (each for each in later if each.has_like(cell)):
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
