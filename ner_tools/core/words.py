"""Split text into the words that entities are made of.

A word is a run of letters and digits, a number such as 1,250.75, one punctuation mark, or one
character of a script that is written without spaces.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_UNSEEN, _SPACE, _SINGLE, _MARK, _LETTER, _DIGIT = range(6)
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATA", "THAI", "LAO", "KHMER")
_JOINERS = "\u00ad\u200c\u200d"

# Filled as characters are met: classifying all of Unicode would take a second at start-up.
_kinds = np.zeros(0x110000, dtype=np.uint8)


@dataclass(frozen=True, slots=True)
class Words:
    """The offsets of a text's words, end exclusive."""

    text: str
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.starts)

    def strings(self) -> list[str]:
        """Return each word's text."""
        text = self.text
        return [text[a:b] for a, b in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def part(self, span: slice) -> "Words":
        """Return some of the words, with their offsets in the whole text."""
        return Words(self.text, self.starts[span], self.ends[span])

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of the words that a character span touches, end exclusive."""
        return int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))


def split_texts(texts: Sequence[str]) -> list[Words]:
    """Find the words of many texts in one pass."""
    together = split_words(" ".join(texts))
    offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
    bounds = together.starts.searchsorted(offsets)
    shift = offsets[:-1].repeat(np.diff(bounds))
    starts, ends = together.starts - shift, together.ends - shift
    return [
        Words(text, starts[first:last], ends[first:last])
        for text, (first, last) in zip(texts, pairwise(bounds.tolist()), strict=True)
    ]


def split_words(text: str) -> Words:
    """Find the words of a text, in time proportional to its length."""
    codes = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    kinds = _kinds.take(codes)
    if not kinds.all():
        for code in set(codes[kinds == _UNSEEN].tolist()):
            _kinds[code] = _classify(chr(code))
        kinds = _kinds[codes]
    digit = kinds == _DIGIT
    separator = (codes[1:-1] == ord(".")) | (codes[1:-1] == ord(","))
    kinds[1:-1][separator & digit[:-2] & digit[2:]] = _DIGIT

    before, after = kinds[:-1], kinds[1:]
    joined = ((before >= _MARK) & (after >= _MARK)) | ((before == _SINGLE) & (after == _MARK))
    starts = ((after != _SPACE) & ~joined).nonzero()[0]
    ends = ((before != _SPACE) & ~joined).nonzero()[0]
    return Words(text, starts, ends)


def _classify(char: str) -> int:
    category = unicodedata.category(char)
    if category[0] == "M" or char in _JOINERS:
        return _SINGLE if is_unspaced(char) else _MARK
    if category[0] == "Z" or category in ("Cc", "Cf", "Cs"):
        return _SPACE
    if category == "Nd":
        return _DIGIT
    if category[0] in "LN" and not is_unspaced(char):
        return _LETTER
    return _SINGLE


def is_unspaced(char: str) -> bool:
    """Tell whether a character belongs to a script that is written without spaces."""
    return char > "\u0dff" and unicodedata.name(char, "").startswith(_UNSPACED_SCRIPTS)
