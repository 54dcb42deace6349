"""Whether a run writes 03/04 with the day or the month first."""

import re
from contextlib import suppress
from functools import cache, lru_cache

from .days import day_of, in_order
from .references import ReferenceTime
from .tally import Tally
from .when import CalendarDate, UnreadableError, When

_NUMERIC_DATE = re.compile(
    r"(?<![\d/.:-])(?!24/7(?!/))(\d\d?)(?:([-/.])(\d\d?)\2(?:\d{4}|\d\d)|/(\d\d?))(?![\d/]|[.:-]\d)"
)
#: If one order of 03/04 puts it in these days before the reference date, that order is meant.
_RECENT_DAYS = range(-1, 22)
FAR_AHEAD = range(-1000, -7)


def has_open_order(text: str) -> bool:
    """Tell whether a text has a date that differs with the order, as 03/04 does."""
    return any(one != other and max(one, other) <= 12 for one, other in _pairs(text))


def _pairs(text: str) -> list[tuple[int, int]]:
    found = _NUMERIC_DATE.findall(text)
    return [(int(first), int(second or yearless)) for first, _, second, yearless in found]


@lru_cache(50_000)
def _votes(word: str) -> list[bool]:
    """Tell of each date that only one order allows whether its day is first."""
    pairs = _pairs(word)
    return [one > 12 for one, other in pairs if 0 < min(one, other) <= 12 < max(one, other) <= 31]


class DateOrder(Tally):
    """Counts the numeric dates that only one order allows."""

    def __init__(self) -> None:
        super().__init__(_votes)

    @property
    def day_first(self) -> bool | None:
        """The order, or None if the dates do not show it or show both."""
        return self.verdict


@cache
def writes_day_first(zone: str) -> bool:
    """Whether the country of an IANA zone puts the day before the month."""
    from babel import localedata
    from babel.core import Locale, UnknownLocaleError, get_global

    zone = get_global("zone_aliases").get(zone, zone)
    country = get_global("zone_territories").get(zone, "US")
    # Many a country's own language starts with the year, which tells less.
    for language in ("en", "es", "fr", "und"):
        name = f"{language}_{country}"
        if language == "und" or localedata.exists(name):
            with suppress(UnknownLocaleError):
                pattern: str = Locale.parse(name).date_formats["medium"].pattern
                return pattern.find("d") < pattern.find("M")
    return True


def may_start_with_year(written: CalendarDate, anchor: ReferenceTime) -> bool:
    """Whether 24/03/12 is a recent day of March 2024, and otherwise years away."""
    today, last = anchor.time, written.year or 0
    year = today.year % 100
    is_recent = (written.month, written.day) == (year, today.month) and last <= today.day
    return is_recent and written.year is not None and not 0 <= year - last <= 1


def ordered(when: When, day_first: bool) -> When:
    """Settle the day and the month of a numeric date."""
    if when.date and when.date.is_numeric:
        return When(in_order(when.date, day_first), *when[1:])
    return when


def fits(when: When, anchor: ReferenceTime | None, days_ago: range = _RECENT_DAYS) -> bool:
    """Whether a date has the weekday that is written beside it, or else is so many days ago."""
    with suppress(UnreadableError):
        today = anchor.time.date() if anchor else None
        day = day_of(when, today).date
        return when.weekday is not None or bool(today and (today - day).days in days_ago)
    return False
