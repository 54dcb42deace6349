"""Rules for words that count from the reference date."""

from typing import Any

from .cursor import VAGUE, Cursor, Found
from .date_terms import with_year
from .when import RELATIVE_NIGHTS, CalendarDate, Offset

_WHICH = {"last": -1, "this": 0, "next": 1}
_CLOCKS = frozenset({"clock", "dotted", "number", "noon", "midnight"})
NAMED_NIGHTS = (*RELATIVE_NIGHTS, "eve")


def read_duration(cursor: Cursor) -> Found | None:
    """Read "two days ago" and "hace dos días". Refuse "two days before"."""
    is_ago = bool(cursor.take("ago_first"))
    if cursor.take("before"):
        is_ago = cursor.language.before_is_ago
        if not is_ago:
            return None
    while is_ago and cursor.take("at", "of"):
        pass
    count = cursor.number()
    article = None if count else cursor.take("article")
    some = cursor.take("some")
    if some:
        cursor.take("of")
    unit = cursor.take("unit")
    if not unit or (count and len(count.value) > 3):
        return None
    if cursor.take("ago") or is_ago:
        if some or not (count or article) or unit.value == "weekend":
            return VAGUE
        n = -int(count.value) if count else -1
        if unit.value in ("minute", "hour"):
            return Found({"minutes_ago": Offset(n, unit.value)})
        if unit.value == "night":
            return Found({"days": n, "part": "night"})
        return Found({"days": n} if unit.value == "day" else {"period": Offset(n, unit.value)})
    if count and len(count.value) > 2:
        return None
    # "Minutes before 9 pm" is shortly before it.
    bound, *ahead = cursor.roles[cursor.i : cursor.i + 4]
    is_by_clock = bound in ("before", "after") and not _CLOCKS.isdisjoint(ahead)
    if unit.value == "minute" and is_by_clock and not count:
        return Found({}, is_plain=False, role="shortly")
    # "The morning hours before dawn" has no count.
    is_counted = count or article or some or unit.value != "hour"
    return VAGUE if is_counted and cursor.take("before", "after", "shift", "another") else None


def read_relative(cursor: Cursor) -> Found | None:
    """Read a weekday, a part of the day or a period, with "last", "this" or "next"."""
    which = cursor.take("which", "another")
    noun = cursor.take("weekday", "part", "unit", "half")
    if not noun:
        # That of "last March 3" and "este 3 de marzo", but not that of "this may".
        ahead = cursor.roles[cursor.i : cursor.i + 5]
        is_day = ahead[0] == "number" and "month" in ahead
        if not which or not (which.value in ("last", "next") or (which.value == "this" and is_day)):
            return None
        return Found({"which": which.value}, is_plain=is_day or ahead[0] == "month")
    if noun.role == "half":
        part = "morning" if noun.value == "am" else "afternoon"
        today = {"days": 0} if which else {}
        is_known = not which or which.value == "this"
        return Found({"part": part, **today}, is_plain=False) if is_known else VAGUE
    if not which:
        following = cursor.tokens[cursor.i]
        is_free = cursor.roles[cursor.i + 1] not in ("weekday", "part", "unit")
        may_follow = cursor.language.adjectives_follow or cursor.is_marked(following)
        if is_free and may_follow and following.value != "this":
            which = cursor.take("which", "another")
    if which and which.role == "another":
        return VAGUE
    fields: dict[str, Any] = {"which": which.value} if which else {}
    if noun.role == "weekday":
        # "Tuesday week" is a week before or after one.
        if cursor.tokens[cursor.i][:2] == ("unit", "week") and cursor.roles[cursor.i + 1] != "of":
            return VAGUE
        written = cursor.text[noun.start : noun.end]
        # "sat" and "sun" are ordinary words too, and start names such as Sun Valley.
        is_plain = len(written) > 4 or (written[0].isupper() and not cursor.precedes_name())
        return Found({**fields, "weekday": int(noun.value)}, is_plain)
    if noun.role == "part":
        if which and which.value != "this":
            return VAGUE
        return Found({"part": noun.value, **({"days": 0} if which else {})})
    if noun.value == "weekend":
        return Found({**fields, "weekend": True})
    if which and noun.value in ("week", "month", "year"):
        return Found({"period": Offset(_WHICH[which.value], noun.value)})
    if noun.value == "week" and cursor.roles[cursor.i] == "of":
        return Found({"week_of": True})
    return VAGUE if which else None


def read_word(cursor: Cursor) -> Found | None:
    """Read a word that needs no other."""
    token = cursor.next()
    if token.role in ("day", "days_after"):
        return Found({"days" if token.role == "day" else token.role: int(token.value)})
    if token.role == "holiday":
        month, day = map(int, token.value.split("-"))
        return Found({"date": with_year(cursor, CalendarDate(None, month, day))})
    if token.role in NAMED_NIGHTS:
        return Found({"night": token.role})
    return Found({"shade": token.role}, is_plain=False)
