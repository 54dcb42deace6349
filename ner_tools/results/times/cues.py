"""Words of the sentence around a mention that are no part of the time, but bear on it."""

import re
from functools import cache

from .words import language_files


@cache
def cue(topic: str, following: str = "") -> re.Pattern[str]:
    """Match any word of a list under `[cues]`, in any language, and then `following`."""
    words = "|".join(map(re.escape, _listed(topic)))
    return re.compile(rf"(?<![\w-])(?:{words})(?!\w){following}", re.IGNORECASE)


@cache
def first_words(*topics: str) -> frozenset[str]:
    """Return the word that each cue starts with, to spare most texts the slower expressions."""
    return frozenset(each.lower().split()[0] for topic in topics for each in _listed(topic))


def _listed(topic: str) -> list[str]:
    return [each.strip() for data in language_files() for each in data["cues"][topic].split(",")]
