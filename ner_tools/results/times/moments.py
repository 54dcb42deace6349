"""Work out the moment that words name, given the report's own date."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from .days import day_of
from .references import ReferenceTime
from .when import (
    AMBIGUOUS,
    IMPOSSIBLE,
    NEEDS_REFERENCE,
    NEEDS_REFERENCE_TIME,
    NO_DAY,
    PAST_OR_AHEAD,
    RELATIVE_NIGHTS,
    Clock,
    Phrase,
    UnreadableError,
    When,
)

HALF_DAY, DAY = 12 * 60, 24 * 60
_DAWN_HOUR, _EVENING_HOUR = 6, 18
#: A time of today may be this far after the reference time, which is often that of the first call.
_LATEST_AFTER_REFERENCE = timedelta(hours=2)
ROUNDING = timedelta(minutes=10)


class _Part(NamedTuple):
    """The hour that stands for a part of the day, and the hours that a clock may show in it."""

    hour: int
    earliest: int
    latest: int


_PARTS = {
    "small_hours": _Part(3, 0, 9),
    "morning": _Part(8, 0, 12),
    "midday": _Part(12, 10, 15),
    "afternoon": _Part(15, 12, 21),
    "evening": _Part(19, 15, 25),
    "night": _Part(22, 17, 31),
}


class Moment(NamedTuple):
    """A local wall time, and how exact it is."""

    time: datetime
    precision: str
    has_clock: bool = False


def sure_hour(phrase: Phrase) -> int | None:
    """Return the hour of a clock time whose day is unknown."""
    when, zone = phrase.start, phrase.start.zone or (phrase.end and phrase.end.zone)
    if not when.clock or zone not in (None, "local") or phrase.is_pair:
        return None
    try:
        return clock_minutes(when, when.clock) // 60 % 24
    except UnreadableError:
        return None


def moment_of(when: When, reference: ReferenceTime | None) -> Moment:
    """Return the moment of a phrase that is no range, or of one end of a range."""
    if when.minutes_ago:
        return _time_ago(when, reference)
    if not when.has_day:
        return latest_clock(when, reference)
    if when.night in RELATIVE_NIGHTS:
        when = _with_night_day(when, reference)
    day, precision = day_of(when, reference.time.date() if reference else None)
    midnight = datetime.combine(day, time())
    if not (when.clock or when.part):
        return Moment(midnight, precision)
    if precision != "day":
        raise UnreadableError(NO_DAY)
    if when.clock and when.clock.style == "either" and _is_morning(when, midnight, reference):
        return timed(midnight + timedelta(minutes=when.clock.minutes), when)
    minutes = time_of_day(when)
    if when.night == "eve":
        minutes -= DAY
    elif minutes > DAY and not when.night and when.weekday is None and when.days is None:
        # "March 12 at 2 at night" is written of the 12th and of the 13th.
        raise UnreadableError(AMBIGUOUS)
    moment = midnight + timedelta(minutes=minutes)
    if reference and reference.has_time and _must_be_past(when, reference):
        # "Tuesday night", written on Tuesday morning, is either planned or a week old.
        earliest = moment if when.clock else moment.replace(hour=_PARTS[str(when.part)].earliest)
        if earliest > reference.time + _LATEST_AFTER_REFERENCE:
            raise UnreadableError(PAST_OR_AHEAD)
    return timed(moment, when)


def timed(moment: datetime, when: When) -> Moment:
    """Give a moment the precision of its clock time, or else of its part of the day."""
    return Moment(moment, when.clock.precision if when.clock else "part of day", bool(when.clock))


def _is_morning(when: When, midnight: datetime, reference: ReferenceTime | None) -> bool:
    """Whether "today at 7:30" was written after 07:30, and well before 19:30."""
    if not (when.clock and reference and reference.has_time) or when.part or when.shade:
        return False
    since = reference.time - midnight - timedelta(minutes=when.clock.minutes)
    is_past = -ROUNDING <= since < timedelta(hours=12) - _LATEST_AFTER_REFERENCE
    return is_past and when.clock.precision == "minute" and when.clock.minutes < HALF_DAY


def _must_be_past(when: When, reference: ReferenceTime) -> bool:
    """Whether only the reference time says which day is meant."""
    # To the night shift, "today at 11 pm" and "this evening" may be the day that has just ended.
    is_shifts_day = when.days == 0 and reference.time.hour < _DAWN_HOUR
    return not (when.date or when.which) and (when.days is None or is_shifts_day)


def _with_night_day(when: When, reference: ReferenceTime | None) -> When:
    """Find the day on which "tonight" or "overnight" began."""
    if when.date or when.weekday is not None or when.days is not None or when.weekend:
        return when
    hour = reference.time.hour if reference and reference.has_time else None
    if when.night == "tonight":
        is_past = hour is not None and hour < _DAWN_HOUR
    else:
        is_past = when.night == "overnight" or hour is None or hour < _EVENING_HOUR
    return when._replace(days=-1 if is_past else 0)


def time_of_day(when: When) -> int:
    """Return the minutes since the named day's start. A night runs on into the next day."""
    if when.clock:
        return clock_minutes(when, when.clock)
    is_small_hours = when.part == "morning" and when.shade == "early"
    return 60 * _PARTS["small_hours" if is_small_hours else str(when.part)].hour


def clock_minutes(when: When, clock: Clock) -> int:
    """Return the minutes since the day's start, in the light of the words beside a clock time."""
    minutes = clock.minutes
    # "Just before midnight on Saturday" is still on Saturday.
    if clock.style == "midnight" and minutes == DAY and when.bound == "before":
        return -1 if when.part in ("morning", "small_hours") else DAY - 1
    if clock.style == "midnight" and when.part not in ("night", "evening"):
        # "Just after midnight on Saturday" is in Saturday's first hour.
        is_start = when.part or when.bound == "after" or when.shade == "early" or minutes > DAY
        return minutes - DAY if is_start else minutes
    if when.part:
        if when.part == "morning" and minutes // 60 == 12 and clock.style != "12":
            if clock.style == "24":
                return minutes
            # "Las 12 de la mañana" is mostly noon, but not everywhere.
            if clock.is_likely_24:
                raise UnreadableError(AMBIGUOUS)
        part = _PARTS[when.part]
        step = DAY if clock.style == "12" or clock.is_military or minutes >= 13 * 60 else HALF_DAY
        for candidate in (minutes, minutes + step, minutes - step, minutes + 2 * step):
            # At night and in the morning, 12:30 is just after midnight.
            is_noon = clock.style != "12" and candidate // 60 == 12 and part.earliest == 0
            if part.earliest * 60 <= candidate <= part.latest * 60 + 59 and not is_noon:
                return candidate
        raise UnreadableError(IMPOSSIBLE)
    if clock.style == "either" and not (when.shade == "early" and minutes < 10 * 60):
        raise UnreadableError(AMBIGUOUS)
    return minutes


def _time_ago(when: When, reference: ReferenceTime | None) -> Moment:
    assert when.minutes_ago
    if reference is None:
        raise UnreadableError(NEEDS_REFERENCE)
    if when._replace(minutes_ago=None, days=when.days or None) != When():
        raise UnreadableError(AMBIGUOUS)
    n, unit = when.minutes_ago
    shift = timedelta(minutes=n * 60 if unit == "hour" else n)
    if reference.has_time:
        return Moment(reference.time + shift, unit)
    if shift:
        raise UnreadableError(NEEDS_REFERENCE_TIME)
    return Moment(reference.time, "day")


def latest_clock(when: When, reference: ReferenceTime | None) -> Moment:
    """Give a lone clock time the latest such moment at or before the reference time."""
    if not when.clock:
        raise UnreadableError(NO_DAY)
    if reference is None or not reference.has_time:
        raise UnreadableError(NEEDS_REFERENCE_TIME if reference else NEEDS_REFERENCE)
    latest = reference.time
    # "Around 11:30" is how a report that is dated 11:27 rounds that time.
    if when.clock.is_rough and when.clock.minutes % 5 == 0:
        latest += ROUNDING
    if when.clock.style == "either" and not when.part and when.clock.precision == "minute":
        # 9:15 is sure only if 21:15 is longer ago.
        moment = nearest(when.clock.minutes, latest, -1)
        if latest - moment >= timedelta(hours=12):
            raise UnreadableError(AMBIGUOUS)
    else:
        moment = nearest(clock_minutes(when, when.clock), latest, -1)
    return timed(moment, when)


def nearest(minutes: int, anchor: datetime, direction: int) -> datetime:
    """Return the first time that the clock shows `minutes`, going one way from `anchor`."""
    gap = (direction * (minutes - anchor.hour * 60 - anchor.minute)) % DAY
    return anchor + timedelta(minutes=direction * gap)
