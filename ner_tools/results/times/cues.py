"""Words of the sentence around a mention that are no part of the time, but bear on it."""

import re
from functools import cache

from .words import language_files, listed_in

CLAUSE_CHARACTERS = 80
#: What may stand between the words of "until: about (5 pm".
_GAP = r"[^\w,.;!?]*"


@cache
def cue(topic: str, following: str = "") -> re.Pattern[str]:
    """Match any word of a list under `[cues]`, in any language, and then `following`."""
    return re.compile(rf"\b{any_of(topic)}{following}", re.IGNORECASE)


@cache
def just_before(topic: str) -> re.Pattern[str]:
    """Match "by about" and "hasta las" at the end of a text."""
    return cue(topic, rf"{_GAP}(?:{any_of('hedge')}\.?{_GAP}){{0,4}}$")


@cache
def sentence_end() -> re.Pattern[str]:
    """Match the end of a sentence, and not the full stop of "Sgt. Roe"."""
    # Starting with the mark lets the search skip all other characters.
    after_word = r"(?<!\b[A-Z].)(?<!\b[A-Z][a-z].)\s+(?=[A-Z])"
    return re.compile(rf"[.!?\n](?:(?<=\n)|{after_word}|\s+(?={any_of('opener')} [a-z]))")


def words_before(text: str, start: int) -> str:
    """Return as much text before an offset as may bear on a mention there."""
    return text[max(0, start - CLAUSE_CHARACTERS) : start]


def any_of(topic: str) -> str:
    """Return an expression for the words of a list, with any spaces and apostrophes."""
    words = "|".join(map(re.escape, _listed(topic)))
    words = words.replace("\\ ", r"[\s-]+").replace("'", "['\u2019]")
    # Looking at the first letter alone spares most positions the whole list.
    initials = "".join(sorted(set(re.findall(r"(?:^|\|)(.)", words))))
    return rf"(?=[{initials}])(?:{words})(?!\w)"


@cache
def first_words(*topics: str) -> frozenset[str]:
    """Return the word that each cue starts with."""
    return frozenset(
        re.split(r"\W", each.lower())[0] for topic in topics for each in _listed(topic)
    )


def _listed(topic: str) -> list[str]:
    return [each for data in language_files() for each in listed_in(data["cues"].get(topic, ""))]
