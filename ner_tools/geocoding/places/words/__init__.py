"""The words that stand around place names, from one file for each language.

A text's language is not known, so the lists of all languages are joined. Every word is folded.
"""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files

from ..keys import folded, place_key

_LANGUAGES = [
    tomllib.loads(file.read_text("utf-8"))
    for file in sorted(files(__package__).iterdir(), key=lambda file: file.name)
    if file.name.endswith(".toml")
]


def listed(name: str, table: str | None = None) -> frozenset[str]:
    """Return a list's words."""
    sources = (language.get(table, {}) if table else language for language in _LANGUAGES)
    return frozenset(folded(word) for source in sources for word in source.get(name, ()))


def meanings(table: str) -> dict[str, str]:
    """Map each word of a table to the key that it is listed under."""
    return {word: key for key, word in pairs(table)}


def pairs(table: str) -> list[tuple[str, str]]:
    """Pair each key of a table with each of its words, in order."""
    return [
        (folded(key), folded(word))
        for language in _LANGUAGES
        for key, words in language.get(table, {}).items()
        for word in words
    ]


def any_of(words: Iterable[str]) -> str:
    """Make a pattern of words, the longest first. Their spaces match hyphens too."""
    ordered = sorted(words, key=lambda word: (-len(word), word))
    return "(?:" + "|".join(re.escape(word).replace(r"\ ", r"[\s-]+") for word in ordered) + ")"


class _FoldedInPlace(dict[int, str]):
    def __missing__(self, code: int) -> str:
        plain = folded(chr(code))
        self[code] = plain if len(plain) == 1 else chr(code)
        return self[code]


_IN_PLACE = _FoldedInPlace({0x2019: "'", 0x2010: "-", 0x2011: "-", 0x2013: "-"})


def folded_in_place(text: str) -> str:
    """Drop letter case and accents, but leave every character at its offset."""
    return text.lower() if text.isascii() else text.translate(_IN_PLACE)


WORD = re.compile(r"[^\W_]+")
ARTICLES = listed("articles")
OF = listed("of")
AND = any_of(listed("and"))
#: Finds "hurricane" at the end of the folded text before a name.
STORM_BEFORE = re.compile(rf"\b{any_of(listed('storms'))}\s*#?$")
#: The kind of place that each word such as "village" or "province" stands for.
KINDS = meanings("kinds")
ABBREVIATIONS: dict[str, str] = {
    place_key(short): name
    for language in _LANGUAGES
    for short, name in language.get("abbreviations", {}).items()
}
