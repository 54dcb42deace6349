"""Group tokens into terms: a date, a clock time, a weekday, a duration."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from .clock_terms import read_clock, read_zone, read_zone_word
from .cues import cue
from .cursor import END, NO_TIME, VAGUE, Cursor, Found
from .date_terms import (
    is_likely_year,
    read_date_time_group,
    read_day_then_month,
    read_month_then_day,
    read_numeric_date,
)
from .relative_terms import NAMED_NIGHTS, read_duration, read_relative, read_word
from .words import OTHER_WORD, Language, Token, tokenise

_IN_NAMES = frozenset({"part", "noon", "midnight", "holiday"})
#: What stands before the number of a road: A-7, A7, AP-7, "la A 7".
_ROAD_LETTER = re.compile(rf"(?:(?<![\w.])[A-Z]-?|{OTHER_WORD}-|[a-z][ '\u2019][A-Z] )$")
_ROUTE_LETTER = re.compile(r"(?<![\w.])[A-Z]-$")


class Term(NamedTuple):
    """Tokens that belong together.

    Attributes:
        role: "time" if it has `fields`, "invalid", "vague", or else the role of its one token.
        fields: What it says, as fields of `When`.
        is_plain: Whether it is about time even if the model left it out of the mention.
    """

    role: str
    fields: dict[str, Any]
    is_plain: bool
    start: int
    end: int


def terms_of(text: str, mention: tuple[int, int], language: Language) -> list[Term]:
    """Return the terms of a text, in which the model marked `mention`. They cover every token."""
    cursor = Cursor(text, tokenise(text, language), mention, language)
    terms = []
    while (token := cursor.tokens[first := cursor.i]) is not END:
        for rule in _RULES.get(token.role, ()):
            if found := rule(cursor):
                if not cursor.is_marked(token) and _is_in_name(cursor, token, found):
                    found = NO_TIME
                end = cursor.tokens[cursor.i - 1].end
                terms.append(Term(found.role, found.fields, found.is_plain, token.start, end))
                break
            cursor.i = first
        else:
            terms.append(Term(token.role, {}, token.role == "vague", token.start, token.end))
            cursor.i += 1
    return terms


def _is_in_name(cursor: Cursor, token: Token, found: Found) -> bool:
    """Whether what was just read is the word of Sunset Park, or the number of the A-7."""
    if token.role == "number":
        before, date = cursor.text[: token.start][-20:], found.fields.get("date")
        # "Highway 12/18 at Elm Road".
        if date and date.is_numeric and not date.year:
            road = cue("route", r"\.? $").search(before) or _ROUTE_LETTER.search(before)
            return bool(road and road[0][0].isupper())
        return not found.is_plain and bool(_ROAD_LETTER.search(before))
    is_word = token.role in _IN_NAMES and cursor.text[token.start : token.end].istitle()
    return is_word and cursor.precedes_name()


def _read_number(cursor: Cursor) -> Found | None:
    """Keep a number that nothing has claimed yet."""
    is_introduced = cursor.roles[cursor.i - 1] == "filler"
    token = cursor.number()
    # "In 2019, on March 4".
    if token and is_introduced and is_likely_year(token) and not cursor.is_marked(token):
        return VAGUE
    return Found({"number": token.value}, is_plain=False) if token else None


_Rule = Callable[[Cursor], Found | None]
#: The rules to try, in order, by the role of a term's first token.
_RULES: dict[str, tuple[_Rule, ...]] = {
    "number": (
        read_duration,
        read_date_time_group,
        read_numeric_date,
        read_day_then_month,
        read_clock,
        _read_number,
    ),
    "zone_word": (read_zone_word,),
    "numeric_date": (read_numeric_date,),
    "dotted": (read_numeric_date, read_clock),
    "month": (read_month_then_day,),
    "unit": (read_relative, read_duration),
    **dict.fromkeys(("clock", "minutes", "noon", "midnight"), (read_clock,)),
    **dict.fromkeys(("article", "some", "before", "ago_first"), (read_duration,)),
    **dict.fromkeys(("which", "another", "weekday", "part", "half"), (read_relative,)),
    **dict.fromkeys(("day", "days_after", "holiday", "early", "late", *NAMED_NIGHTS), (read_word,)),
    **dict.fromkeys(("zone", "dash", "plus"), (read_zone,)),
}
