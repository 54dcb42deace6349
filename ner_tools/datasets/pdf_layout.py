"""Put a PDF page's words together by where they stand. A PDF does not say what is a table."""

import ctypes
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from .markup import CELL_SEPARATOR, ROW_SEPARATOR

# In heights of a line.
_NO_GAP, _WIDE_GAP, _PARAGRAPH_GAP, _TALLEST_CELL = 0.1, 0.8, 3, 8
# Two typed spaces are wide too, but not beside the line's others.
_WIDER_THAN_A_SPACE = 2.2
_LEAST_WORDS_OF_PROSE = 4
_MOST_CAPTION_WORDS = 5
_LEAST_HEIGHT = 3
# PDFium marks a hyphen that ends a line with U+FFFE, and leaves out the line break.
_WORD = re.compile(r"(\s*)(?=\S)([^\s\ufffe]*\ufffe?)")


class _Piece(NamedTuple):
    """Words that stand together on a line, with the space before them. In points, upwards."""

    space: str
    text: str
    left: float
    right: float
    bottom: float
    height: float
    follows_typed_spaces: bool = False

    def is_level_with(self, other: "_Piece") -> bool:
        return abs(self.bottom - other.bottom) < self.height / 2


def laid_out(page: Any) -> str:
    """Return the text of a PDFium text page, with cells parted and a form's values by captions."""
    from pypdfium2 import raw

    text: str = page.get_text_range()
    if raw.FPDFText_GetCharAngle(page, page.count_chars() // 2) > 0.1:
        return text
    words = list(_words(page, text))
    # A font that is drawn as pictures may not state its size.
    if not words or median(word.height for word in words) < _LEAST_HEIGHT:
        return text
    lines = _lines(words)
    margins = {(round(line[0].left), round(line[-1].right)) for line in lines if _is_prose(line)}
    pieces = [piece for line in lines for piece in _pieces(line, margins)]
    return "".join(_with_separators(_by_captions(pieces)))


def _words(page: Any, text: str) -> Iterator[_Piece]:
    from pypdfium2 import raw

    box, handle, n_units = raw.FS_RECTF(), page.raw, 0

    def index(position: int) -> int:
        return int(raw.FPDFText_GetCharIndexFromTextIndex(handle, position))

    def edges(position: int) -> tuple[float, float, float, float]:
        raw.FPDFText_GetLooseCharBox(handle, index(position), ctypes.byref(box))
        return box.left, box.right, box.bottom, box.top

    def is_typed(space: int) -> bool:
        """Tell padding within a string from a jump to the next cell, which starts another."""
        strings = (raw.FPDFText_GetTextObject(handle, index(at)) for at in (space - 1, space + 1))
        before, after = (ctypes.cast(each, ctypes.c_void_p).value for each in strings)
        return before == after and not raw.FPDFText_IsGenerated(handle, index(space))

    right = 0.0
    for space, word in _WORD.findall(text):
        start = n_units + len(space)
        n_units = start + len(word.encode("utf-16-le")) // 2
        left, _, bottom, top = edges(start)
        is_padded = left - right > _WIDE_GAP * (top - bottom) and space == " "
        right = edges(n_units - 1)[1]
        yield _Piece(
            space, word, left, right, bottom, top - bottom, is_padded and is_typed(start - 1)
        )


def _lines(words: Sequence[_Piece]) -> list[list[_Piece]]:
    lines: list[list[_Piece]] = []
    for word in words:
        if not (lines and word.is_level_with(last := lines[-1][-1])):
            lines.append([word])
        elif word.space != " " and abs(word.left - last.right) < _NO_GAP * word.height:
            # PDFium may break the line within a word whose letters are drawn one by one.
            lines[-1][-1] = last._replace(text=last.text + word.text, right=word.right)
        else:
            lines[-1].append(word)
    return lines


def _gaps(line: Sequence[_Piece]) -> list[float]:
    return [after.left - before.right for before, after in pairwise(line)]


def _is_prose(line: Sequence[_Piece]) -> bool:
    gaps = _gaps(line)
    return len(line) >= _LEAST_WORDS_OF_PROSE and max(gaps) - min(gaps) < _NO_GAP * line[0].height


def _pieces(line: Sequence[_Piece], margins: Collection[tuple[int, int]]) -> Iterator[_Piece]:
    """Cut a line at the gaps between its cells. Between the margins of prose, it is justified."""
    gaps, widest_space = _gaps(line), _WIDE_GAP * line[0].height
    narrowest = min(gaps, default=0)
    if narrowest < widest_space or any(
        abs(left - line[0].left) < 2 and abs(right - line[-1].right) < 2 for left, right in margins
    ):
        widest_space = max(widest_space, _WIDER_THAN_A_SPACE * narrowest)
    wide = (at for at, gap in enumerate(gaps, 1) if gap > widest_space)
    cuts = [at for at in wide if not line[at].follows_typed_spaces]
    for start, end in pairwise([0, *cuts, len(line)]):
        words = line[start:end]
        text = " ".join(word.text for word in words)
        yield words[0]._replace(text=text, right=words[-1].right)


def _by_captions(pieces: Sequence[_Piece]) -> Sequence[_Piece]:
    """Move each value to its caption, if the form was drawn first and filled in afterwards."""
    captions = [
        (at, piece)
        for at, (piece, after) in enumerate(pairwise(pieces))
        if piece.text.endswith(":") and piece.text.count(" ") < _MOST_CAPTION_WORDS
        if after.text.endswith(":") or not piece.is_level_with(after)
    ]
    # One short line with a colon may stand in a column of prose.
    if len(captions) < 2:
        return pieces
    places = list(range(len(pieces)))
    for at, (before, piece) in enumerate(pairwise(pieces), 1):
        beside = [
            (caption.right, place)
            for place, caption in captions
            if place < at and caption.is_level_with(piece) and caption.right <= piece.left
        ]
        is_next_line = 0 < before.bottom - piece.bottom < 1.5 * piece.height
        if beside and not piece.text.endswith(":"):
            places[at] = max(beside)[1]
        elif places[at - 1] != at - 1 and is_next_line and abs(before.left - piece.left) < 1:
            places[at] = places[at - 1]
    return [pieces[at] for at in sorted(range(len(pieces)), key=places.__getitem__)]


def _with_separators(pieces: Sequence[_Piece]) -> Iterator[str]:
    yield from (piece.text for piece in pieces[:1])
    # Where the cell before this one ends, within a table's row.
    edge: float | None = None
    for before, piece in pairwise(pieces):
        rise = (piece.bottom - before.bottom) / (piece.height or 1)
        if piece.left > before.right and -0.5 < rise < _TALLEST_CELL:
            # A caption and a bullet belong to what follows.
            if before.text.endswith(":") or not any(map(str.isalnum, before.text)):
                yield " "
            else:
                yield CELL_SEPARATOR
                edge = before.right
        elif edge is not None and piece.left < edge:
            yield ROW_SEPARATOR
            edge = None
        elif rise < -_PARAGRAPH_GAP:
            yield "\n\n"
        else:
            yield "" if before.text.endswith("\ufffe") else "\n"
        yield piece.text
