"""Find a zone by its shape, where no word list has it: "17:00 WAT", "5 pm Kyiv time"."""

import re
from functools import cache
from typing import NamedTuple

from .cues import any_of
from .words import languages_of
from .zones import OFFSETS

_NAME = r"[A-Z\u00c0-\u00dd][^\W\d_]+"
_GAP = re.compile(r"(?<=\S)[\s,(]")


class ZoneName(NamedTuple):
    """The words at `start:end` of a text name the zone that `written_zone` knows as `name`."""

    name: str
    start: int
    end: int


@cache
def _pattern() -> re.Pattern[str]:
    first, last, never, seldom = (
        f"(?i:{any_of(topic)})" for topic in ("zone_first", "zone_last", "no_zone", "seldom_zone")
    )
    listed = rf"(?!{seldom})(?:{'|'.join(OFFSETS)})\b"
    # After a comma, before a name and in a text that is all in capitals, the shape tells nothing.
    shaped = rf"(?<!, )(?!{never})[A-Z]{{2,4}}T\b(?!\.? (?:\d|[A-Z]\w*(?<!day)\b))"
    # "Report Time: 18:00" is a form's next field.
    name_first = rf"(?!{never})(?P<before>(?:{_NAME} ){{1,3}}){last}(?!:| \d)"
    name_last = rf"{first} (?:d\w{{1,2}} )?(?!{never})(?P<after>{_NAME}(?: {_NAME})?|[^\W\d]{{4,}})"
    return re.compile(
        rf"(?:,|[^\S\n])*\(?(?:(?P<short>{listed}|{shaped})|{name_first}|{name_last})\)?"
    )


def zone_at(text: str, position: int) -> ZoneName | None:
    """Return the zone that follows a time which ends at `position`."""
    found = _pattern().match(text, position)
    if not found and text[position - 1] in "aAeE":
        # The clock time has taken the "hora" of "17:00 hora de Lima".
        found = _pattern().match(text, text.rfind(" ", 0, position) + 1)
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
