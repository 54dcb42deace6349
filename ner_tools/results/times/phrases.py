"""Join terms into a moment or a range, in which each must have a role."""

import re
from contextlib import suppress
from typing import Any

from .clock_terms import clock_of
from .days import in_order
from .terms import Term
from .when import (
    AMBIGUOUS,
    IMPOSSIBLE,
    LEFT_OVER,
    NO_DAY,
    CalendarDate,
    Phrase,
    UnreadableError,
    When,
)
from .words import Language

#: Roles that say nothing about the time.
FILLERS = frozenset(
    {"filler", "at", "of", "comma", "article", "shortly", "shift", "from", "between"}
)
CONNECTORS = frozenset({"to", "and", "link", "dash", "slash"})
_UNDERSTOOD = FILLERS | CONNECTORS | {"time", "stop", "before", "after"}


def phrase_of(text: str, lead: list[Term], terms: list[Term], language: Language) -> Phrase:
    """Make a phrase of `terms`, in which each must have a role. `lead` is the words before."""
    # Before a day, "after" mostly belongs to the sentence: "after Monday's storm".
    is_bounded = _starts_with_clock(terms) or any(term.role == "before" for term in lead)
    is_opened = any(term.role in ("between", "from") for term in lead + terms)
    terms = _with_other_zone(text, [term for term in lead if is_bounded or term.fields] + terms)
    for i, term in enumerate(terms):
        if term.role == "invalid":
            raise UnreadableError(IMPOSSIBLE)
        if term.role not in _UNDERSTOOD and not _is_hours_of_part(text, terms, i):
            raise UnreadableError(LEFT_OVER, text[term.start : term.end])
    roles = [term.role for term in terms]
    timed = [i for i, term in enumerate(terms) if term.fields.keys() - {"shade"}]
    if not timed:
        raise UnreadableError(NO_DAY)
    if "to" in roles[: timed[0]]:
        raise UnreadableError(AMBIGUOUS)
    splits = [i for i in range(timed[0], timed[-1]) if roles[i] in CONNECTORS]
    sure = [i for i in splits if roles[i] in ("to", "and")]
    has_short_number = any(_is_short(term.fields.get("number")) for term in terms)
    # A dash, or the French "à", may also stand between a day and its clock time.
    if not (sure or (splits and has_short_number)):
        try:
            return Phrase(_single(_merge(terms), language))
        except UnreadableError:
            if not splits:
                raise
    # "Ten to five" is a clock time.
    first = terms[timed[0]]
    is_spelt = "number" in first.fields and text[first.start].isalpha()
    if len(sure) > 1 or (is_spelt and roles[timed[0] + 1] == "to" and "from" not in roles):
        raise UnreadableError(AMBIGUOUS)
    ranges = set()
    for i in sure or splits:
        with suppress(UnreadableError):
            start, end = _merge(terms[:i]), _merge(terms[i + 1 :])
            # "From the night of the 10th until 6 am on the 11th" is a range.
            night = None if _starts_with_clock(terms[i:]) else _one_night(start, end, is_opened)
            ranges.add(Phrase(night) if night else _range(start, end))
    if len(ranges) != 1:
        raise UnreadableError(AMBIGUOUS)
    phrase = ranges.pop()
    return phrase._replace(is_pair=not is_opened and roles[(sure or splits)[0]] in ("and", "slash"))


def _starts_with_clock(terms: list[Term]) -> bool:
    return "clock" in next((term.fields for term in terms if term.fields), {})


def _with_other_zone(text: str, terms: list[Term]) -> list[Term]:
    """Make one term of the "(2200 UTC" that repeats an earlier clock time."""
    for i in range(1, len(terms) - 2):
        mark, clock, zone = terms[i : i + 3]
        is_repeat = text[mark.start] == "(" and any("clock" in each.fields for each in terms[:i])
        if is_repeat and clock.fields.keys() == {"clock"} and "zone" in zone.fields:
            fields = {"elsewhere": (clock.fields["clock"], zone.fields["zone"])}
            return [*terms[:i], clock._replace(fields=fields), *terms[i + 3 :]]
    return terms


def _is_short(number: str | None) -> bool:
    return number is not None and len(number) <= 2


def _is_hours_of_part(text: str, terms: list[Term], i: int) -> bool:
    """Whether a unit is the idle "hours" of "the morning hours"."""
    beside = terms[max(i - 1, 0) : i] + terms[i + 1 : i + 4]
    is_hours = terms[i].role == "unit" and text[terms[i].start] in "hH"
    return is_hours and any("part" in term.fields for term in beside)


def _merge(terms: list[Term]) -> When:
    """Join terms into one moment. No two may say different things."""
    fields: dict[str, Any] = {}
    is_shortly = False
    for term in terms:
        is_shortly |= term.role == "shortly"
        said = term.fields
        if term.role in ("before", "after"):
            # "Before 5" could be any earlier time; "after 5" at least starts then.
            if term.role == "before" and not is_shortly:
                raise UnreadableError(AMBIGUOUS)
            said = {"bound": term.role}
        elif fields.get("part") == "night" and ("date" in said or "weekday" in said):
            fields.setdefault("night", "of")
        for name, value in said.items():
            if fields.setdefault(name, value) != value:
                parts = {value, fields[name]} if name == "part" else set()
                is_overnight = "overnight" in (fields.get("night"), said.get("night"))
                if "morning" in parts and (
                    "small_hours" in parts or (is_overnight and "night" in parts)
                ):
                    fields[name] = "small_hours"
                elif parts == {"evening", "night"}:
                    fields[name] = "night"
                else:
                    raise UnreadableError(IMPOSSIBLE)
    if "which" in fields and not fields.keys() & {"weekday", "weekend", "date"}:
        raise UnreadableError(NO_DAY)
    if "week_of" in fields and "date" not in fields:
        raise UnreadableError(NO_DAY)
    if "bound" in fields and not fields.keys() & {"clock", "number", "part"}:
        raise UnreadableError(AMBIGUOUS)
    return When(**fields)


def _single(when: When, language: Language) -> When:
    """Give a moment's lone number the one role that is free."""
    if when.days_after is not None:
        raise UnreadableError(NO_DAY)
    if when.number is None:
        return when
    if when.weekday is not None and not when.date and _is_short(when.number):
        return when._replace(number=None, date=CalendarDate(day=int(when.number)))
    if when.date and when.date.year is None and re.fullmatch(r"20\d\d", when.number):
        raise UnreadableError(AMBIGUOUS)
    has_whole_day = when.has_day and not (when.date and not when.date.day)
    if (has_whole_day and len(when.number) > 3) or (when.part and not when.date):
        return _number_as_clock(when, language.twelve_hour_clock)
    raise UnreadableError(LEFT_OVER, when.number)


def _number_as_clock(when: When, is_twelve_hour: bool = True) -> When:
    digits = when.number or ""
    is_either = is_twelve_hour and not (len(digits) == 4 and digits.isdigit())
    clock = clock_of(digits, "either" if is_either else "24")
    if not clock or when.clock:
        raise UnreadableError(LEFT_OVER, digits)
    return when._replace(number=None, clock=clock)


def _range(start: When, end: When) -> Phrase:
    """Explain each end's lone number by the other end."""
    if start.days_after is not None or (end.days_after is not None and not start.has_day):
        raise UnreadableError(NO_DAY)
    if end.elsewhere:
        raise UnreadableError(AMBIGUOUS)
    if start.number and end.number:
        are_clocks = len(start.number) >= 4 or start.part or end.part
        if not (are_clocks and (start.has_day or end.has_day)):
            raise UnreadableError(AMBIGUOUS)
        start, end = _number_as_clock(start), _number_as_clock(end)
    return Phrase(_explained(start, end), _explained(end, start))


def _one_night(start: When, end: When, is_opened: bool) -> When | None:
    """Return "the night of Saturday to Sunday" or "of 10-11 March at 2 am", which is no range."""
    if start.number and _is_short(start.number) and end.date and not start.date:
        night = start.night or ("of" if start.part == "night" else None)
        start = start._replace(number=None, date=CalendarDate(day=int(start.number)), night=night)
    is_night = start.night in ("of", "overnight") or (start.part == "small_hours" and not is_opened)
    is_weekdays = start.weekday is not None and end.weekday == (start.weekday + 1) % 7
    is_next_day = is_weekdays or _is_next_date(start.date, end.date)
    if not (is_night and is_next_day) or end.part or start.number or end.number:
        return None
    if start.clock and (end.clock or is_opened):
        return None
    timed = start if start.clock else end
    return end._replace(
        part=start.part,
        night="eve" if start.part == "night" else None,
        shade=start.shade,
        clock=timed.clock,
        bound=timed.bound,
        zone=timed.zone,
    )


def _is_next_date(one: CalendarDate | None, other: CalendarDate | None) -> bool:
    if not (one and other):
        return False
    # The order of 10/3 is still open, so either number may be the day.
    for day_first in (False, True):
        a, b = (in_order(each, day_first) if each.is_numeric else each for each in (one, other))
        is_same_month = not (a.month and b.month) or a.month == b.month
        is_turn = (a.day or 0) >= 28 and b.day == 1 and a.month != b.month
        if is_turn or (is_same_month and a.day and a.day + 1 == b.day):
            return True
    return False


def _explained(when: When, other: When) -> When:
    if when.number is None:
        return when
    is_day = len(when.number) <= 2 and not when.date and other.date and other.date.day
    if is_day and (when.clock or not other.clock or when.night == "of"):
        return when._replace(number=None, date=CalendarDate(day=int(when.number)))
    if other.clock:
        return _number_as_clock(when)
    raise UnreadableError(LEFT_OVER, when.number)
