"""Turn a phrase into a moment or a range, in local time."""

from calendar import monthrange
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from .days import SUNDAY
from .moments import (
    DAY,
    HALF_DAY,
    ROUNDING,
    Moment,
    clock_minutes,
    latest_clock,
    moment_of,
    nearest,
    time_of_day,
    timed,
)
from .references import ReferenceTime
from .when import AMBIGUOUS, IMPOSSIBLE, NO_DAY, CalendarDate, Phrase, UnreadableError, When
from .zones import converted, written_zone

#: "28 to 3 March" starts in February, and "14 to 12 March" is a slip.
_FEWEST_DAYS_ACROSS_MONTHS = 15


class Period(NamedTuple):
    """A moment, or a range if it has an `end`."""

    start: Moment
    end: Moment | None = None


def period_of(phrase: Phrase, reference: ReferenceTime | None, zone: ZoneInfo) -> Period:
    """Return the local time of a phrase whose dates are already in order."""
    start, end = phrase.start, phrase.end
    if start.zone or start.minutes_ago or (end and end.zone):
        period = _zoned_period(phrase, reference, zone)
    else:
        period = _period(phrase, reference)
    first, last = period
    if last and last.time < first.time:
        raise UnreadableError(IMPOSSIBLE)
    # "Monday and Tuesday" is a range, and "Monday and Thursday" is two days.
    if phrase.is_pair and last and (first.has_clock or last.time - first.time >= timedelta(2)):
        raise UnreadableError(AMBIGUOUS)
    if start.elsewhere:
        clock, name = start.elsewhere
        there = converted(first.time, zone, written_zone(name, zone) or zone)
        if last or there.hour * 60 + there.minute != clock.minutes % DAY:
            raise UnreadableError(IMPOSSIBLE)
    return period


def _zoned_period(phrase: Phrase, reference: ReferenceTime | None, zone: ZoneInfo) -> Period:
    """Work each end out in its own zone, or else in that of the other, and convert it."""
    start, end = phrase.start, phrase.end or phrase.start
    names = start.zone or end.zone, end.zone or start.zone
    zones: list[tzinfo] = [(name and written_zone(name, zone)) or zone for name in names]
    # Time that has passed is counted in UTC, as the clocks may have changed since.
    if start.minutes_ago and end.minutes_ago and reference and reference.has_time:
        zones = [UTC, UTC]
    elif not (start.clock or end.clock) and zones != [zone, zone]:
        raise UnreadableError(AMBIGUOUS)
    if reference and reference.has_time:
        reference = reference._replace(time=converted(reference.time, zone, zones[0]))

    def local(moment: Moment, source: tzinfo) -> Moment:
        # A day, or a part of one, is no instant.
        is_instant = moment.precision in ("hour", "minute")
        return moment._replace(time=converted(moment.time, source, zone)) if is_instant else moment

    first, last = _period(phrase, reference)
    first, last = local(first, zones[0]), last and local(last, zones[1])
    if last and zones[0] != zones[1] and not (start.has_day and end.has_day):
        span = (last.time - first.time) % timedelta(1)
        if start.has_day:
            return Period(first, last._replace(time=first.time + span))
        return Period(first._replace(time=last.time - span), last)
    return Period(first, last)


def _period(phrase: Phrase, reference: ReferenceTime | None) -> Period:
    when = phrase.start
    if phrase.end:
        first, last = _range(when, phrase.end, reference)
        return Period(first, last and _last_day(last, phrase.end))
    start = moment_of(when, reference)
    if not when.weekend or when.weekday is not None or when.days is not None:
        return Period(start)
    if when.clock or when.part:
        raise UnreadableError(AMBIGUOUS)
    # "The weekend of" a Sunday began the day before.
    first = start._replace(time=start.time - timedelta(start.time.weekday() == SUNDAY))
    return Period(first, _last_day(start, when))


def _last_day(moment: Moment, when: When) -> Moment:
    """Return the last day of the month, week or weekend that ends a range."""
    time = moment.time
    if moment.precision == "month":
        time = time.replace(day=monthrange(time.year, time.month)[1])
    elif moment.precision == "week" or (when.weekend and when.weekday is None):
        time += timedelta((SUNDAY - time.weekday()) or 6 * bool(when.week_of))
    return moment._replace(time=time)


def _range(start: When, end: When, reference: ReferenceTime | None) -> Period:
    if end.days_after is not None:
        first = moment_of(start, reference)
        # The small hours of "Monday night" still belong to Monday.
        named = first.time - timedelta(minutes=HALF_DAY * (start.part == "night"))
        day = named + timedelta(end.days_after)
        if end.has_day or first.precision in ("week", "month"):
            raise UnreadableError(AMBIGUOUS)
        dated = end._replace(date=CalendarDate(day.year, day.month, day.day))
        return Period(first, moment_of(dated, reference))
    if start.has_day and end.has_day:
        return _range_of_days(start, end, reference)
    start, end = _with_half(start, end, -1), _with_half(end, start, 1)
    if not start.has_day and not end.has_day:
        if end.night == "eve" or start.night == "eve":
            raise UnreadableError(NO_DAY)
        last = latest_clock(end, reference)
        first = _beside(start, last, -1)
        # A reference time at the range's start is the event's own time.
        if reference and timedelta() <= reference.time - first.time - timedelta(1) <= ROUNDING:
            first, last = (each._replace(time=each.time + timedelta(1)) for each in (first, last))
        return Period(first, last)
    if start.has_day:
        # "Tuesday from midnight to 6 am" is on Tuesday.
        first = moment_of(start._replace(bound="after"), reference)
        return Period(first, _beside(end, first, 1))
    last = moment_of(end, reference)
    return Period(_beside(start, last, -1), last)


def _with_half(when: When, other: When, direction: int) -> When:
    """Give the 9 of "9 to 11 pm" the half of the day that makes the range shortest."""
    clock = when.clock
    if not clock or clock.style != "either" or not other.clock:
        return when
    if other.clock.style == "24" and not other.part:
        return when._replace(clock=clock._replace(style="24"))
    if when.part or (other.clock.style == "either" and not other.part):
        return when
    known = clock_minutes(other, other.clock)
    gap = (direction * (clock.minutes - known)) % HALF_DAY or HALF_DAY
    minutes = (known + direction * gap) % DAY
    return when._replace(clock=clock._replace(minutes=minutes, style="12"))


def _beside(when: When, other: Moment, direction: int) -> Moment:
    """Place the end of a range that names no day next to the other end."""
    if not (when.clock or when.part) or not (other.has_clock or other.precision == "part of day"):
        raise UnreadableError(AMBIGUOUS)
    moment = nearest(time_of_day(when), other.time, direction)
    if moment == other.time:
        raise UnreadableError(AMBIGUOUS)
    return timed(moment, when)


def _range_of_days(start: When, end: When, reference: ReferenceTime | None) -> Period:
    if start.period and start.date and end.date and not (end.date.year or end.period):
        in_month = end.date._replace(month=end.date.month or start.date.month)
        end = end._replace(date=in_month, period=start.period)
    if start.date and end.date and not start.period:
        if end.date.month is None and end.date.year is not None:
            end = end._replace(date=end.date._replace(month=start.date.month))
        assert end.date
        lacks_year = end.date.year is None and start.date.year is not None
        if start.date.month is not None and (end.date.month is None or lacks_year):
            first = moment_of(start, reference)
            completed = _completed(end.date, first.time, 1)
            return Period(first, moment_of(end._replace(date=completed), reference))
        if start.date.year is None:
            last = moment_of(end, reference)
            completed = _completed(start.date, last.time, -1)
            return Period(moment_of(start._replace(date=completed), reference), last)
    last = moment_of(end, reference)
    if _is_lone_weekday(start):
        first = moment_of(start._replace(which="last"), ReferenceTime(last.time + timedelta(1)))
        is_same_day = first.time.date() == last.time.date()
        if first.time > last.time or (is_same_day and first == last):
            first = first._replace(time=first.time - timedelta(7))
        return Period(first, last)
    first = moment_of(start, reference)
    if _is_lone_weekday(end) and last.time - first.time > timedelta(7):
        # "Monday, February 5 to Wednesday" ends on the 7th. "February 5 to Wednesday" may not.
        if start.weekday is None:
            raise UnreadableError(AMBIGUOUS)
        last = last._replace(time=first.time + (last.time - first.time) % timedelta(7))
    return Period(first, last)


def _is_lone_weekday(when: When) -> bool:
    return when.weekday is not None and not (when.date or when.period or when.which or when.days)


def _completed(written: CalendarDate, other: datetime, direction: int) -> CalendarDate:
    """Fill in a date's month and year from the other end, as in "30 December to 2 January"."""
    day = written.day or other.day
    if written.month is None:
        is_beyond = direction * (day - other.day) < 0
        if is_beyond and abs(day - other.day) < _FEWEST_DAYS_ACROSS_MONTHS:
            raise UnreadableError(IMPOSSIBLE)
        year, month = divmod(other.year * 12 + other.month - 1 + direction * is_beyond, 12)
        return CalendarDate(year, month + 1, day)
    months_apart = direction * (written.month - other.month)
    # "March 14 to March 12" is a slip, not a year.
    return written._replace(year=other.year + direction * (months_apart < -5))
