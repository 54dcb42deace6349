"""Rules for calendar dates."""

import re

from .clock_terms import clock_of
from .cursor import INVALID, NO_TIME, VAGUE, Cursor, Found
from .when import CalendarDate
from .words import Token

#: Four digits in this range may be a year.
YEARS = range(1500, 2100)


def read_numeric_date(cursor: Cursor) -> Found | None:
    """Read 3/14/24, 2024-03-14, 14.03., 3/14, 3/2024, 20240314 and 03142024."""
    token = cursor.next()
    day_first = cursor.language.day_first or "." in token.value
    numbers = [int(digits) for digits in re.findall(r"\d{1,9}", token.value)]
    if token.role == "numeric_date":
        # The year of the placeholder 01/01/0001 is not 2001.
        if re.search(r"00\d\d", token.value):
            return INVALID
        if token.value[:4].isdigit():
            return Found({"date": CalendarDate(numbers[0], numbers[1], numbers[2])})
        first, second, year = numbers
        return Found({"date": CalendarDate(year, first, second, True, day_first)})
    if token.role == "dotted":
        is_clock = cursor.roles[cursor.i - 2] == "at" or numbers[1] not in range(1, 13)
        if is_clock or not ((cursor.touches_last() and cursor.take("stop")) or _dates_day(cursor)):
            return None
        date = CalendarDate(None, numbers[0], numbers[1], True, True)
        return Found({"date": date}, is_plain=cursor.language.day_first)
    if len(token.value) == 8 and numbers[0] // 10_000 in YEARS:
        date = CalendarDate(numbers[0] // 10_000, numbers[0] // 100 % 100, numbers[0] % 100)
        return Found({"date": date}, is_plain=False)
    if len(token.value) == 8 and token.value[4:6] == "20":
        first, second = divmod(numbers[0] // 10_000, 100)
        date = CalendarDate(numbers[0] % 10_000, first, second, True, day_first)
        return Found({"date": date}, is_plain=False)
    is_introduced = cursor.roles[cursor.i - 2] in ("filler", "of", "to", "dash", "weekday")
    is_introduced |= cursor.roles[: cursor.i - 1][-2:] == ["weekday", "comma"]
    if len(token.value) > 2 or not cursor.take("slash") or cursor.starts_clock():
        return None
    other = cursor.take("number")
    if not other or cursor.roles[cursor.i] in ("month", "slash"):
        return None
    if len(other.value) == 4 and int(other.value) in YEARS:
        return Found({"date": CalendarDate(int(other.value), numbers[0])}, is_introduced)
    date = CalendarDate(None, numbers[0], int(other.value[:3]), True, day_first)
    return Found({"date": date}, is_introduced or cursor.roles[cursor.i] in ("at", "clock"))


def _dates_day(cursor: Cursor) -> bool:
    """Whether the number just read is that of "Montag, 10.03", which lacks its last full stop."""
    earlier = [role for role in cursor.roles[: cursor.i - 1] if role not in ("comma", "filler")]
    is_claimed = cursor.roles[cursor.i] in ("half", "oclock", "unit", "zone", "dash", "to", "and")
    return cursor.language.day_first and earlier[-1:] in (["weekday"], ["day"]) and not is_claimed


def read_date_time_group(cursor: Cursor) -> Found | None:
    """Read the military 141930Z MAR 24, and the forecaster's 14/1930Z."""
    digits = cursor.next().value
    if len(digits) == 2 and cursor.take("slash"):
        digits += cursor.next().value
    zone, month = cursor.take("zone", "oclock"), cursor.take("month")
    clock = len(digits) == 6 and digits.isdecimal() and clock_of(digits[2:], "24")
    if not (clock and zone and (month or zone.value)):
        return None
    date = CalendarDate(day=int(digits[:2]))
    if month:
        date = with_year(cursor, date._replace(month=int(month.value)), may_be_short=True)
    return Found({"date": date, "clock": clock, **({"zone": zone.value} if zone.value else {})})


def read_day_then_month(cursor: Cursor) -> Found | None:
    """Read 12 March, 12. März, 12th of March, 05-Aug-15, 2024 Mar 12 and "the 12th"."""
    earlier = cursor.tokens[max(cursor.i - 3, 0) : cursor.i]
    day = cursor.number()
    if not day:
        return None
    if len(day.value) == 4 and int(day.value) in YEARS and cursor.is_marked(day):
        cursor.take("dash", "comma", "slash")
        month = cursor.take("month")
        cursor.take("dash", "slash")
        last = cursor.take("number")
        if not (month and last and len(last.value) <= 2):
            return None
        cursor.take("ordinal")
        return Found({"date": CalendarDate(int(day.value), int(month.value), int(last.value))})
    if len(day.value) > 2:
        return None
    previous = cursor.roles[cursor.i - 2]
    has_stop = cursor.touches_last() and (
        cursor.language.day_first
        or (cursor.is_marked(day) and cursor.roles[cursor.i + 1] == "month")
    )
    is_ordinal = cursor.take("ordinal") or (has_stop and cursor.take("stop"))
    after_day = cursor.i
    if cursor.roles[cursor.i : cursor.i + 2] == ["unit", "of"] and is_ordinal:
        cursor.i += 1
    cursor.take("of", "dash", "slash")
    if month := cursor.take("month"):
        words = [token.value for token in earlier if token.role != "of"]
        if words[-1:] == ["street"] and not cursor.is_marked(day):
            with_year(cursor, CalendarDate())
            return NO_TIME
        following = cursor.tokens[cursor.i]
        is_day = following.role == "number" and len(following.value) <= 2
        if is_day and cursor.is_marked(following) and not cursor.is_marked(day):
            if int(day.value) > 31:
                return None
            # "Route 9 March 12", or "robbed 9 March 12".
            if previous == "unknown":
                return VAGUE
        date = CalendarDate(None, int(month.value), int(day.value))
        return Found({"date": with_year(cursor, date, may_be_short=True)})
    cursor.i = after_day
    # The end of "March 11-13, 2021".
    if previous in ("dash", "to", "and") and "month" in cursor.roles[: cursor.i]:
        date = with_year(cursor, CalendarDate(day=int(day.value)))
        if date.year:
            return Found({"date": date})
    if not cursor.is_spelt(day) and _is_lone_day(cursor, earlier, bool(is_ordinal)):
        return Found({"date": CalendarDate(day=int(day.value))})
    if is_ordinal and cursor.roles[cursor.i] not in ("weekday", "part", "unit"):
        # "5th" outside the mention is more often a street.
        is_plain = cursor.roles[cursor.i] in ("at", "comma", "of", "to", "dash", "slash")
        return Found({"date": CalendarDate(day=int(day.value))}, is_plain)
    return None


def _is_lone_day(cursor: Cursor, earlier: list[Token], is_ordinal: bool) -> bool:
    """Whether a number is the day of "Tuesday 4th", "terça-feira (4)", "martes 4" or "dia 4"."""
    if not earlier:
        return False
    roles, following = [token.role for token in earlier], cursor.roles[cursor.i : cursor.i + 2]
    if earlier[-1].value == "(" and cursor.tokens[cursor.i].value == ")":
        return "weekday" in roles or "day" in roles
    if is_ordinal:
        follows_weekday = roles[-1] == "weekday" or roles[-2:] == ["weekday", "filler"]
        is_claimed = cursor.precedes_name() or following[0] in ("weekday", "part", "unit", "and")
        return follows_weekday and not is_claimed
    is_free = following[0] in ("comma", "stop", "filler", "at", "end")
    is_free |= following == ["link", "at"]
    is_introduced = earlier[-1][:2] == ("filler", "day") or roles[-1] == "weekday"
    return is_free and is_introduced and cursor.language.day_first


def read_month_then_day(cursor: Cursor) -> Found | None:
    """Read March 12, March the 12th, Aug-05-15, March 2023 and "last March"."""
    month = int(cursor.next().value)
    after_month = cursor.i
    is_joined = cursor.touches_last() and cursor.take("dash", "slash")
    cursor.take("comma", "filler")
    has_year = cursor.roles[cursor.i + 1 : cursor.i + 4] == ["number", "comma", "number"]
    if has_year or cursor.is_marked(cursor.tokens[cursor.i + 1]):
        cursor.take("stop")
    if not cursor.starts_clock() and (day := cursor.number()) and len(day.value) <= 2:
        cursor.take("ordinal")
        date = CalendarDate(None, month, int(day.value))
        return Found({"date": with_year(cursor, date, may_be_short=bool(is_joined))})
    cursor.i = after_month
    date = with_year(cursor, CalendarDate(None, month))._replace(year_doubt="")
    # "The first Monday in May".
    earlier = cursor.roles[max(after_month - 3, 0) : after_month - 1]
    is_of_weekday = earlier in (["weekday", "of"], ["weekday", "filler"])
    return Found({"date": date}, bool(date.year) or (is_of_weekday and not cursor.precedes_name()))


def is_likely_year(token: Token) -> bool:
    """Tell "in 2019" from "in 2000 block"."""
    return bool(re.fullmatch(r"(?:19[5-9]\d|20[0-4]\d)(?<!00)", token.value))


def with_year(cursor: Cursor, date: CalendarDate, *, may_be_short: bool = False) -> CalendarDate:
    """Take the year that follows a date, unless something else claims that number."""
    before = cursor.i
    is_joined = cursor.touches_last() and cursor.roles[before] in ("dash", "slash", "number")
    is_named = cursor.roles[before] == "of"
    if cursor.roles[before] == "filler" and is_likely_year(cursor.tokens[before + 1]):
        is_named = bool(cursor.take("filler"))
    cursor.take("comma", "of", "dash", "slash")
    if is_named and cursor.tokens[cursor.i][:2] == ("unit", "year"):
        cursor.i += 1
    is_shortened = cursor.take("apostrophe")
    token = cursor.tokens[cursor.i]
    if token.role == "number" and not cursor.starts_clock() and not cursor.is_spelt(token):
        cursor.i += 1
        is_sure = is_joined or cursor.is_marked(token)
        if len(token.value) == 4 and int(token.value) in YEARS:
            doubt = ""
            if not is_sure and not is_named and cursor.roles[cursor.i] == "unknown":
                doubt = "count"
            elif not is_joined and not is_named and clock_of(token.value):
                doubt = "clock"
            return date._replace(year=int(token.value), year_doubt=doubt)
        is_free = cursor.roles[cursor.i + (cursor.roles[cursor.i] in ("of", "stop"))] != "month"
        if len(token.value) == 2 and (is_shortened or (may_be_short and is_sure and is_free)):
            return date._replace(year=int(token.value))
    cursor.i = before
    return date
