"""Split a text into tokens, and give each the role that a language's word list gives it.

Roles, with their values:
    number:N, ordinal, article: 12, twelve; the "th" of 12th; the "an" of "an hour ago".
    month:1 to 12, weekday:0 to 6, holiday:MONTH-DAY, day:N days from the reference date.
    part:NAME of the day, with early, late, tonight, overnight, nearest_night and eve (the night
        that ends on the day named).
    noon, midnight, half:am or pm, oclock, minutes:N (added to the hour), zone:NAME, and
        zone_word:NAME (a zone only after a.m. or p.m.).
    unit:NAME, which:last, this or next, ago, ago_first (before its duration).
    from, between, to, and, link ("at" or "to"), shortly, before, after, at, at:about, of,
        filler, filler:day (before a day of the month), days_after:N (from a range's start).
    filler:span and unknown:span: before a duration, such as "3h". filler:street: as unknown:street.
    another, shift, some, vague, or: they change the time, in a way that is not worked out.
    numeric_date, clock, dotted (19.30 or 19.03.), stop, comma, dash, slash, apostrophe: by shape.
    unknown: all else, with unknown:street (before a name such as 5 de Mayo) and unknown:name.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from .when import RELATIVE_NIGHTS

#: In the order that settles a tie.
_LANGUAGES = ("en", "es", "pt", "fr", "de")
_LETTERS = r"[^\W\d_ºª½]+(?:[\u0300-\u036f]+[^\W\d_]*)*"
WORD = re.compile(_LETTERS)
_SHAPES = re.compile(
    r"(?P<numeric_date>(?:\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?"
    r"|\d\d?(?P<b>[-/.])\d\d?(?P=b)(?:\d{4}|\d\d)|\d\d?\. \d\d?\. \d{4})(?![\d:]))"
    r"|(?P<clock>\d\d?(?:: ?\d\d|;\d\d(?= ?[apAP]\.?[mM]))(?::\d\d(?:[.,]\d{3,9})?)?(?!\d))"
    r"|(?P<dotted>\d\d?\.\d\d?(?!\d))"
    rf"|(?P<number>\d+)|(?P<word>(?<=\d{{6}})[ZL](?=[A-Z]{{3}}\d)|{_LETTERS})|(?P<mark>\S|\n)"
)
_MARKS = {
    **dict.fromkeys(".;!?\n", "stop"),
    **dict.fromkeys(',():"\u201c\u201d\u00b7', "comma"),
    "-": "dash",
    "/": "slash",
    "'": "apostrophe",
    "+": "plus",
}
_PLAIN_MARKS = str.maketrans("\u2010\u2011\u2013\u2014\u2212\u2018\u2019\u00b4`", "-----''''")
#: Letters that have a role only when they touch a number, as in 9:18a and 2024-03-14T10:00.
_SUFFIXES = {
    "a": ("half", "am"),
    "p": ("half", "pm"),
    "l": ("oclock", ""),
    "t": ("filler", ""),
    "z": ("zone", "UTC"),
}
#: These stand for a word that no language lists, and for such a word with a capital.
OTHER_WORD, OTHER_NAME = "\ufffd", "\ufffc"
_SHORTEST_MISSPELT = 10
_DAY_ROLES = frozenset({"month", "weekday", "holiday", "day", "which", "ago", *RELATIVE_NIGHTS})

Meaning = tuple[tuple[str, str], ...]


class Token(NamedTuple):
    """A word, number or mark. A phrase with several roles gives a token for each."""

    role: str
    value: str
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Language:
    """The words of a language. `languages/en.toml` explains the settings."""

    day_first: bool
    twelve_hour_clock: bool
    writes_24_hours: bool
    hours_are_clock: bool
    adjectives_follow: bool
    before_is_ago: bool
    #: By the first word: the words of each spelling and its meaning, longest first.
    spellings: dict[str, list[tuple[list[str], Meaning]]]
    words: frozenset[str]


@lru_cache(50_000)
def fold(word: str) -> str:
    """Drop letter case, accents and typographic marks."""
    letters = unicodedata.normalize("NFD", word.casefold().translate(_PLAIN_MARKS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def language_files() -> list[dict[str, Any]]:
    """Load the word lists."""
    folder = files(__package__) / "languages"
    return [tomllib.loads((folder / f"{code}.toml").read_text("utf-8")) for code in _LANGUAGES]


def listed_in(spellings: str) -> list[str]:
    """Split a list of a language's file."""
    return list(filter(None, map(str.strip, spellings.split(","))))


@cache
def languages() -> tuple[Language, ...]:
    """Return the languages, in the order that settles a tie."""
    return tuple(map(_language, language_files()))


@lru_cache(50_000)
def languages_of(word: str) -> tuple[Language, ...]:
    """Return the languages in which a word is part of a date or a time."""
    folded = fold(word)
    return tuple(each for each in languages() if _respelt(folded, each) in each.words)


@lru_cache(50_000)
def is_day_word(word: str) -> bool:
    """Whether a word may start the name of a day, in any language."""
    return any(
        role in _DAY_ROLES
        for language in languages_of(word)
        for _, meaning in language.spellings.get(fold(word), ())
        for role, _ in meaning
    )


def spellings_of(*roles: str) -> set[tuple[str, ...]]:
    """Return the folded words of every spelling, in any language, that has just one of `roles`."""
    return {
        tuple(words)
        for language in languages()
        for listed in language.spellings.values()
        for words, meaning in listed
        if len(meaning) == 1 and meaning[0][0] in roles
    }


def tokenise(text: str, language: Language) -> list[Token]:
    """Return the tokens of a text. The longest spelling wins."""
    shapes = list(_SHAPES.finditer(text))
    words = [_respelt(fold(shape[0]), language) for shape in shapes]
    tokens: list[Token] = []
    i = 0
    while i < len(shapes):
        word, (start, end), n_words = words[i], shapes[i].span(), 1
        meaning: Meaning
        is_suffix = word in _SUFFIXES and text[start - 1 : start].isdigit()
        # The "a" of 9a is one, and that of 9a.m. is not.
        if is_suffix and words[i + 1 : i + 3] != [".", "m"]:
            meaning = (_SUFFIXES[word],)
        else:
            for spelling, meaning in language.spellings.get(word, ()):  # noqa: B007
                if words[i : i + len(spelling)] == spelling:
                    n_words = len(spelling)
                    end = shapes[i + n_words - 1].end()
                    break
            else:
                shape = str(shapes[i].lastgroup)
                role = _MARKS.get(word, "unknown") if shape in ("word", "mark") else shape
                meaning = ((role, word),)
        for role, value in meaning:
            tokens.append(Token(role, value, start, end))
        i += n_words
    return tokens


@lru_cache(50_000)
def _respelt(word: str, language: Language) -> str:
    """Mend a slip in a long word such as "approximately", which no other word resembles."""
    if len(word) < _SHORTEST_MISSPELT or word in language.words or not word.isalpha():
        return word
    from rapidfuzz.distance import OSA

    for known, spellings in language.spellings.items():
        if spellings[-1][1] == (("at", "about"),) and OSA.distance(word, known) <= 2:
            return known
    return word


def _language(data: dict[str, Any]) -> Language:
    meanings: dict[tuple[str, ...], Meaning] = {}
    for meaning, listed in _entries(data):
        roles = tuple(
            (role, value) for role, _, value in (m.partition(":") for m in meaning.split())
        )
        for spelling in listed_in(listed):
            words = tuple(fold(shape[0]) for shape in _SHAPES.finditer(spelling))
            for form in (words, tuple(word for word in words if word != "-")):
                meanings[form] = meanings[form[:-1] if form[-1] == "." else form] = roles
    _add_compounds(meanings, data.get("compounds", ""))
    spellings: dict[str, list[tuple[list[str], Meaning]]] = {}
    for words in sorted(meanings, key=len, reverse=True):
        spellings.setdefault(words[0], []).append((list(words), meanings[words]))
    return Language(
        data["day_first"],
        data["twelve_hour_clock"],
        data.get("writes_24_hours", False),
        data["hours_are_clock"],
        data["adjectives_follow"],
        data.get("before_is_ago", False),
        spellings,
        frozenset(word for words in meanings for word in words),
    )


def _entries(data: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, meaning, first in (
        ("months", "month:{}", 1),
        ("weekdays", "weekday:{}", 0),
        ("numbers", "number:{}", 1),
        ("ordinals", "number:{} ordinal", 1),
    ):
        for value, listed in enumerate(data[key], first):
            yield meaning.format(value), listed
    yield from ((f"zone:{name}", name) for name in listed_in(data.get("zones", "")))
    yield from data["meanings"].items()


def _add_compounds(meanings: dict[tuple[str, ...], Meaning], listed: str) -> None:
    weekdays = {words[0]: roles for words, roles in meanings.items() if roles[0][0] == "weekday"}
    for part in map(fold, listed_in(listed)):
        # A part's adverb tells its meaning: "morgen" alone is tomorrow, and "morgens" is not.
        meaning = meanings.get((f"{part}s",)) or meanings[part,]
        for weekday, roles in weekdays.items():
            meanings[weekday + part,] = meanings[weekday, part] = roles + meaning
