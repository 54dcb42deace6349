"""Work out which day a mention names."""

from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from .when import (
    AMBIGUOUS,
    IMPOSSIBLE,
    NEEDS_REFERENCE,
    NEEDS_YEAR,
    NO_DAY,
    CalendarDate,
    UnreadableError,
    When,
)

#: A date with no year lies this many days around the reference date. The gap that is left
#: keeps a date three weeks ahead from being read as one in last year.
_DAYS_BACK, _DAYS_AHEAD = 330, 7
#: A lone day of the month, as in "the 25th".
_LONE_DAYS_BACK, _LONE_DAYS_AHEAD = 24, 1
#: Four digits that could be a clock time are a year only this close to the reference date.
_YEARS_BACK = 60
_MOST_DAYS_AGO = 366
_FRIDAY, _SATURDAY, SUNDAY = 4, 5, 6
#: The days from the reference date that "last Tuesday" and "last March" may mean.
_WEEKLY_DAYS = {"last": range(-14, 1), "this": range(-7, 8), "next": range(1, 15)}
_YEARLY_DAYS = {"last": range(-397, 1), "this": range(-31, 32), "next": range(1, 367)}
_THIS_NIGHT = ("tonight", "nearest_night")


class Day(NamedTuple):
    """A day, or the first day of a week or a month."""

    date: date
    precision: str = "day"


def full_year(year: int, reference_year: int) -> int:
    """Give a two-digit year the latest century that is not well into the future."""
    return year if year >= 100 else reference_year + 1 - (reference_year + 1 - year) % 100


def in_order(written: CalendarDate, day_first: bool) -> CalendarDate:
    """Settle which number of 03/04 is the month. A number above 12 settles it anyway."""
    first, second = written.month or 0, written.day or 0
    if first > 12 or (day_first and second <= 12):
        first, second = second, first
    return CalendarDate(written.year, first, second, False, *written[4:])


def day_of(when: When, today: date | None) -> Day:
    """Return the day that all of a moment's words agree on. `today` is the reference date."""
    if when.date:
        day = _written_day(when, when.date, today)
    elif today is None:
        raise UnreadableError(NEEDS_REFERENCE)
    else:
        day = _relative_day(when, today)
    if (when.weekday is not None or when.weekend or when.week_of) and day.precision != "day":
        raise UnreadableError(AMBIGUOUS)
    weekday = day.date.weekday()
    is_possible = when.weekday in (None, weekday) and not (when.weekend and weekday < _FRIDAY)
    if not is_possible or (today and not _fits_relative_words(when, day, today)):
        raise UnreadableError(IMPOSSIBLE)
    return Day(day.date, "week") if when.week_of else day


def _fits_relative_words(when: When, day: Day, today: date) -> bool:
    """Check each word that counts from the reference date, whichever of them gave the day."""
    days = (day.date - today).days
    if when.days not in (None, days) or (when.night in _THIS_NIGHT and abs(days) > 1):
        return False
    is_weekly = when.weekday is not None or when.weekend
    if when.which and days not in (_WEEKLY_DAYS if is_weekly else _YEARLY_DAYS)[when.which]:
        return False
    if not (when.period and when.date):
        return True
    years = day.date.year - today.year
    if when.period.unit == "week":
        # Weeks start on Sunday or Monday, and "two weeks ago" may also count 14 days.
        is_in_week = -1 <= days + today.weekday() - 7 * when.period.n <= 6
        return is_in_week or (when.period.n < 0 and days == 7 * when.period.n)
    months = 12 * years + day.date.month - today.month
    return when.period.n == (years if when.period.unit == "year" else months)


def _relative_day(when: When, today: date) -> Day:
    if when.period:
        return _in_period(when, when.period.n, when.period.unit, today)
    if when.days is not None:
        if -when.days > _MOST_DAYS_AGO:
            raise UnreadableError(NEEDS_YEAR)
        return Day(today + timedelta(when.days))
    weekday = _SATURDAY if when.weekday is None else when.weekday
    back = (today.weekday() - weekday) % 7
    # A report that says Tuesday on a Tuesday means that day; "last Tuesday" means a week ago.
    if when.which == "last" and (back == 0 or (when.weekend and today.weekday() == SUNDAY)):
        back += 7
    elif when.which == "next":
        back -= 7
    elif when.which == "this" and back > 3:
        raise UnreadableError(AMBIGUOUS)
    return Day(today - timedelta(back))


def _in_period(when: When, n: int, unit: str, today: date) -> Day:
    if abs(n) > {"week": 52, "month": 12, "year": 1}[unit]:
        raise UnreadableError(NEEDS_YEAR)
    if unit == "week" and not when.weekend:
        monday = today + timedelta(7 * n - today.weekday())
        if when.weekday is None:
            return Day(monday, "week")
        # Countries differ on the week that a Sunday is in.
        if SUNDAY in (when.weekday, today.weekday()):
            raise UnreadableError(AMBIGUOUS)
        return Day(monday + timedelta(when.weekday))
    if unit == "month" and not when.weekend:
        return Day(_month_start(today, n), "month")
    raise UnreadableError(NO_DAY)


def _month_start(day: date, n_months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + n_months, 12)
    return date(year, month + 1, 1)


def _written_day(when: When, written: CalendarDate, today: date | None) -> Day:
    year, month = written.year, written.month
    if year is not None:
        year = full_year(year, (today or date.today()).year)
        _check_year(year, written.year_doubt if not when.clock else "", today)
    if when.period and year is None:
        if today is None:
            raise UnreadableError(NEEDS_REFERENCE)
        if when.period.unit == "year":
            year = today.year + when.period.n
        elif when.period.unit == "month":
            start = _month_start(today, when.period.n)
            year, month = start.year, month or start.month
    precision, day = ("month", 1) if written.day is None else ("day", written.day)
    if year is not None and month is not None:
        try:
            return Day(date(year, month, day), precision)
        except ValueError:
            raise UnreadableError(IMPOSSIBLE) from None
    if year is not None:
        raise UnreadableError(NO_DAY)
    if today is None:
        raise UnreadableError(NEEDS_REFERENCE)
    if when.which == "last" and when.weekday is None:
        before = _month_start(today, 0) if precision == "month" else today
        return Day(_near(month, day, before - timedelta(1), is_past=True), precision)
    return Day(_near(month, day, today), precision)


def _check_year(year: int, doubt: str, today: date | None) -> None:
    years_ago = (today or date.today()).year - year
    # A year that is well ahead is a slip or some other number, unless nothing tells the date.
    is_wrong = years_ago < -1 and (today is not None or bool(doubt))
    if doubt == "clock":
        is_wrong |= years_ago > _YEARS_BACK and (today is not None or year < 1900)
    elif doubt == "count":
        is_wrong |= years_ago > 1
    if is_wrong:
        raise UnreadableError(AMBIGUOUS)


def _near(month: int | None, day: int, today: date, *, is_past: bool = False) -> date:
    """Complete a date that has no year, and perhaps no month."""
    if month is None:
        months = [_month_start(today, n).timetuple()[:2] for n in (1, 0, -1)]
        back, ahead = _LONE_DAYS_BACK, _LONE_DAYS_AHEAD
    else:
        months = [(today.year + n, month) for n in (1, 0, -1)]
        back, ahead = _DAYS_BACK, _DAYS_AHEAD
    if is_past:
        back, ahead = _MOST_DAYS_AGO, 0
    cause = IMPOSSIBLE
    for year, number in months:
        with suppress(ValueError):
            candidate = date(year, number, day)
            if -ahead <= (today - candidate).days <= back:
                return candidate
            cause = NEEDS_YEAR
    raise UnreadableError(cause)
