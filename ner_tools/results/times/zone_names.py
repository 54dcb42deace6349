"""Find a zone by its shape, where no word list has it: "17:00 WAT", "5 pm Kyiv time"."""

import re
from functools import cache
from typing import NamedTuple

from .cues import any_of, first_words
from .words import languages_of, spellings_of
from .zones import OFFSETS, UNCONVERTED

_NAME = r"[A-Z\u00c0-\u00dd][^\W\d_]+"
_ONE = re.compile(r"(?<![\d:.])0?1 $")
_GAP = re.compile(r"(?<=\S)[\s,(]")


class ZoneName(NamedTuple):
    """The words at `start:end` of a text name the zone that `written_zone` knows as `name`."""

    name: str
    start: int
    end: int


@cache
def _pattern() -> re.Pattern[str]:
    topics = "zone_first", "zone_of", "zone_last", "no_zone", "seldom_zone"
    first, of, last, never, seldom = (f"(?i:{any_of(topic)})" for topic in topics)
    weekday = "|".join(words[0].title() for words in spellings_of("weekday"))
    listed = rf"(?!{seldom})(?:{'|'.join([*OFFSETS, *UNCONVERTED])})\b"
    # After a comma, before a name and in a text that is all in capitals, the shape tells nothing.
    shaped = rf"(?<!, )(?!{never})[A-Z]{{2}}T\b(?!\.? (?!(?:{weekday})\b)[\dA-Z])"
    # "Report Time: 18:00" is a form's next field.
    name_first = rf"(?!{never})(?P<before>(?:{_NAME} ){{1,3}}){last}(?!:| \d)"
    name_last = rf"{first} (?:{of} )?(?!{never})(?P<after>{_NAME}(?: {_NAME})?|[^\W\d]{{4,}})"
    return re.compile(
        rf"(?:,|[^\S\n])*\(?(?:(?P<short>{listed}|{shaped})|{name_first}|{name_last})\)?"
    )


def zone_at(text: str, position: int) -> ZoneName | None:
    """Return the zone that follows a time which ends at `position`."""
    found = _pattern().match(text, position)
    last_word = text.rfind(" ", 0, position) + 1
    if not found and text[last_word:position].lower() in first_words("zone_first"):
        # The clock time has taken the "hora" of "17:00 hora de Lima".
        found = _pattern().match(text, last_word)
        # That of "1 heure dans la rue" is its own.
        if found and found[0].islower() and _ONE.search(text, max(0, last_word - 3), last_word):
            return None
    if not found or found.end() <= position:
        return None
    name = (found["short"] or found["before"] or found["after"]).strip()
    # "At 5 p.m. This time he ran."
    if found["before"] and text[position - 1] == "." and languages_of(name):
        return None
    return ZoneName(name, *found.span())


def zone_within(text: str, start: int, end: int) -> ZoneName | None:
    """Return the first zone that follows a number in a mention."""
    for gap in _GAP.finditer(text, start, end):
        has_number = any(map(str.isdigit, text[start : gap.start()]))
        if zone := has_number and zone_at(text, gap.start()):
            return zone
    return None
