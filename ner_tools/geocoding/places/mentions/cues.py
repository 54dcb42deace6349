"""What a sentence says of a named place: that things happen there, or only come from there."""

import re
from enum import IntEnum

from ..words import AND, ARTICLES, any_of, folded_in_place, listed
from .text import Span

_LOOK_BACK = 80
# The earlier items of a list share its preposition: "from Spain and Qatar".
_ITEMS = rf"(?:(?:[A-Z][\w'-]*\s?){{1,3}}(?:,\s|,?\s?(?i:{AND})\s)){{0,4}}"
_BEFORE = re.compile(rf"\b(\w++)\s+(?:(?i:{any_of(ARTICLES)})\s)?{_ITEMS}#?$")
_DATELINE = re.compile(
    r"[A-Z][A-Z /.'-]{2,40}(?:,[^\n()]{1,30})?(?:\s?\([^\n()]{1,30}\))?\s[-\u2013\u2014]+\s"
)
_GIVES = re.compile(rf"\s+(?:(?:has|will|to)\s+)?{any_of(listed('givers'))}\b", re.IGNORECASE)
_ORIGINS = listed("origins")
_SCENE_WORDS = listed("cues") | listed("destinations")


class Cue(IntEnum):
    """From the best claim to be the scene to the worst."""

    SCENE = 0
    NONE = 1
    ORIGIN = 2
    DATELINE = 3


def cue_of(text: str, span: Span) -> Cue:
    """Tell "in Kunar" from "from Spain", "Qatar sends" and "KABUL (Reuters) -"."""
    start, end = span
    dateline = _DATELINE.match(text)
    if dateline and end <= dateline.end():
        return Cue.DATELINE
    before = _BEFORE.search(text, max(start - _LOOK_BACK, 0), start)
    word = folded_in_place(before[1]) if before else ""
    if word in _ORIGINS or _GIVES.match(text, end):
        return Cue.ORIGIN
    # An address that starts with a distance is an epicentre or a scene.
    return Cue.SCENE if word in _SCENE_WORDS or text[start].isdecimal() else Cue.NONE
