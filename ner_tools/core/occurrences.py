"""Find values in a text as whole words, in time proportional to the text and the values."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from .words import Words, split_texts

_VALUES_ENDING_HERE = None
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014", "''\"\"----")
# These scripts join "at", "in" and "with" to the start or the end of a name.
_PREFIXING_SCRIPTS, _SUFFIXING_SCRIPTS = ("ARABIC", "HEBREW"), ("HANGUL",)


def find_values(words: Words, values: Sequence[str]) -> list[list[tuple[int, int]]]:
    """Return each value's spans, whatever its spacing.

    A value is sought as written, or else in any letter case and style of quotes and dashes, or else
    with a particle joined to it.
    """
    found: list[list[tuple[int, int]]] = [[] for _ in values]
    starts, ends = words.starts.tolist(), words.ends.tolist()
    strings, phrases = words.strings(), [each.strings() for each in split_texts(values)]
    for spelling in (str, _folded):
        wanted = {
            number: list(map(spelling, phrase))
            for number, phrase in enumerate(phrases)
            if phrase and not found[number]
        }
        for number, first, last in _matches(list(map(spelling, strings)), wanted) if wanted else ():
            found[number].append((starts[first], ends[last]))
    return [
        spans or _beside_particles(words.text, value)
        for spans, value in zip(found, values, strict=True)
    ]


def _folded(word: str) -> str:
    return word.casefold().translate(_PLAIN_MARKS)


def _beside_particles(text: str, value: str) -> list[tuple[int, int]]:
    if not (parts := value.split()):
        return []
    phrase = r"\s+".join(map(re.escape, parts))
    if unicodedata.name(parts[0][0], "").startswith(_PREFIXING_SCRIPTS):
        return [each.span(1) for each in re.finditer(rf"\b\w{{1,3}}?({phrase})(?!\w)", text)]
    if unicodedata.name(parts[-1][-1], "").startswith(_SUFFIXING_SCRIPTS):
        return [each.span() for each in re.finditer(rf"(?<!\w){phrase}", text)]
    return []


def _matches(words: list[str], phrases: dict[int, list[str]]) -> Iterator[tuple[int, int, int]]:
    """Yield a phrase's number, and the positions of its first and its last word."""
    trie: dict[str | None, Any] = {}
    for number, phrase in phrases.items():
        node = trie
        for word in phrase:
            node = node.setdefault(word, {})
        node.setdefault(_VALUES_ENDING_HERE, []).append(number)
    for first in (position for position, word in enumerate(words) if word in trie):
        node, last = trie, first
        while last < len(words) and words[last] in node:
            node = node[words[last]]
            yield from ((number, first, last) for number in node.get(_VALUES_ENDING_HERE, ()))
            last += 1
