"""Find the phrases that tell a scene from an arrest or a home. They are in `scene_words/`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import compress, count, groupby, product
from typing import Literal, NamedTuple, get_args

from ..places.keys import folded
from .memo import memoised

_WORD = re.compile(r"\d+(?:[.:/]\d+)+|\w+(?:['\u2019]s\b)?|[.,:!?\n]")
_LONGEST_WORD, _SHORTEST_STEM = 50, 4
PlainKind = Literal[
    "indefinite",
    "pronouns",
    "officers",
    "quoting",
    "culprits",
    "objects",
    "passive",
    "dwellings",
    "on_scene",
    "intervals",
    "bystanders",
    "persons",
    "telling",
    "locating",
    "premises",
    "same_place",
    "parting",
    "assisting",
    "asking",
    "moving",
    "hearing",
    "districts",
    "nowhere",
]
_PLAIN_LISTS = (*get_args(PlainKind), "links", "abbreviations", "openers")


class Cue(NamedTuple):
    """The words `start:stop` are a phrase of some kinds."""

    kinds: frozenset[str]
    start: int
    stop: int


class _Lexicon(NamedTuple):
    """The kinds of each phrase by its first word and its rest, and those of beginnings and ends."""

    phrases: dict[str, dict[tuple[str, ...], set[str]]]
    prefixes: dict[str, set[str]]
    suffixes: dict[str, set[str]]
    plain: dict[str, set[str]]


@cache
def _lexicon() -> _Lexicon:
    phrases: dict[str, dict[tuple[str, ...], set[str]]] = defaultdict(lambda: defaultdict(set))
    prefixes, suffixes, plain = defaultdict(set), defaultdict(set), defaultdict(set)
    for file in files(__package__).joinpath("scene_words").iterdir():
        for kind, listed in tomllib.loads(file.read_text("utf-8")).items():
            for phrase in filter(None, map(str.strip, listed.split("|"))):
                if kind in _PLAIN_LISTS:
                    plain[kind].add(phrase)
                elif phrase.endswith("*"):
                    prefixes[phrase[:-1]].add(kind)
                elif phrase.startswith("*"):
                    suffixes[phrase[1:]].add(kind)
                else:
                    for first, *rest in product(*(each.split("/") for each in phrase.split())):
                        phrases[first][tuple(rest)].add(kind)
    return _Lexicon(phrases, prefixes, suffixes, plain)


def split_words(text: str) -> list[str]:
    """Split a text into its words as written, and the marks that end a clause."""
    return _WORD.findall(text)


@memoised
def spelling(word: str) -> str:
    """Spell a word as the lists do."""
    if word[0].isdecimal():
        return "00" if len(word) == 2 else "0"
    return folded(word).replace("'", "").replace("\u2019", "")


def is_link(word: str) -> bool:
    """Tell whether a word only joins others, as "at" and "the" do."""
    return spelling(word) in _lexicon().plain["links"]


def has_any(kind: PlainKind, words: Iterable[str]) -> bool:
    """Tell whether one of some words is in a list of plain words."""
    return not _lexicon().plain[kind].isdisjoint(map(spelling, words))


def ends_sentence(before: str, mark: str, after: str) -> bool:
    """Tell whether a mark between two words ends a sentence, or a line that was not wrapped."""
    plain = _lexicon().plain
    if mark == "\n":
        return not (before in ",:" or is_link(before) or (after.islower() and before != "\n"))
    if mark != "." or after == "\n":
        return True
    is_short = len(before) < 3 and before.isalpha()
    if is_short or spelling(before) in plain["abbreviations"]:
        return spelling(after) in plain["openers"] and after.istitle() and len(after) > 1
    return True


def cues_in(words: Sequence[str]) -> list[Cue]:
    """List the cues among some words, in order. Of two that overlap, the first counts."""
    spelt = tuple(map(spelling, words))
    phrases = list(map(_phrases_from, spelt))
    cues, stop = [], 0
    for start in compress(count(), phrases):
        for length, kinds_of in phrases[start] if start >= stop else ():
            if kinds := kinds_of.get(spelt[start + 1 : start + length]):
                stop = start + length
                cues.append(Cue(kinds, start, stop))
                break
    return cues


@memoised
def _phrases_from(word: str) -> list[tuple[int, dict[tuple[str, ...], frozenset[str]]]]:
    """Group the phrases that start with a word by their length, the longest first."""
    lexicon, word = _lexicon(), word[:_LONGEST_WORD]
    phrases = dict(lexicon.phrases.get(word, {}))
    for length in range(_SHORTEST_STEM, len(word) + 1) if word.isalpha() else ():
        if kinds := lexicon.prefixes.get(word[:length]) or lexicon.suffixes.get(word[-length:]):
            phrases.setdefault((), kinds)
    return [
        (length + 1, {rest: frozenset(phrases[rest]) for rest in group})
        for length, group in groupby(sorted(phrases, key=len, reverse=True), len)
    ]
