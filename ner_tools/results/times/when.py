"""What a mention says about a time, before the report's own date is applied."""

from typing import NamedTuple


class UnreadableError(Exception):
    """A mention gives no sure time.

    Attributes:
        cause: What the summary says of all such mentions.
        word: The word that is left over, if one is.
    """

    def __init__(self, cause: str, word: str = "") -> None:
        super().__init__(cause, word)
        self.cause = cause
        self.word = word


LEFT_OVER = "with a word or number that is not understood"
IMPOSSIBLE = "with an impossible date or time, or parts that disagree"
AMBIGUOUS = "with words that fit more than one time"
PAST_OR_AHEAD = "with a day that may be past or still to come"
BIRTH_DATE = "with what may be a date of birth"
NO_DAY = "with no day named"
OTHER_DAY = "with only a time of day, in a text that names another day"
NOT_THE_EVENT = "with a deadline, or a time that is still to come"
ONLY_THE_NEWS = "with a sure time for the news or a sequel, but none for the event"
NEEDS_YEAR = "with no year, and far from the reference date"
NEEDS_REFERENCE = "with a relative date and no reference_date"
NEEDS_REFERENCE_TIME = "with only a time of day, and a reference_date that has none"
#: These leave only the day in doubt.
DAY_UNKNOWN = (PAST_OR_AHEAD, OTHER_DAY, NEEDS_YEAR, NEEDS_REFERENCE, NEEDS_REFERENCE_TIME)
#: The nights that count from the reference date.
RELATIVE_NIGHTS = ("tonight", "overnight", "nearest_night")


class CalendarDate(NamedTuple):
    """A written date. Any part may be missing.

    Attributes:
        year: Below 100 if it was written with two digits.
        is_numeric: Whether `month` and `day` are just the first and second numbers of 03/04.
        suggests_day_first: Whether the language or the separator hints at the order.
        year_doubt: "clock" if the year might be a clock time, as in "March 12 1930", and "count"
            if it might belong to the next word, as in "March 12, 2000 people".
    """

    year: int | None = None
    month: int | None = None
    day: int | None = None
    is_numeric: bool = False
    suggests_day_first: bool = False
    year_doubt: str = ""


class Clock(NamedTuple):
    """A clock time.

    Attributes:
        minutes: Since midnight, as written. With `style` "either", 12 hours may be missing.
        style: "12" with a.m. or p.m., "24", "either", or "midnight" for that word.
        is_rough: Whether it follows a word such as "around".
        is_military: Whether it is written as 0300 is, which is never in the afternoon.
        is_likely_24: Whether its language, or its place in a timestamp, suggests the 24-hour clock.
    """

    minutes: int
    style: str
    precision: str
    is_rough: bool = False
    is_military: bool = False
    is_likely_24: bool = False


class Offset(NamedTuple):
    """A number of units from the reference date, negative for the past."""

    n: int
    unit: str


class When(NamedTuple):
    """One moment, or one end of a range.

    Attributes:
        which: "last", "this" or "next", of the weekday or the weekend.
        days: From the reference date.
        days_after: From the start of the range that this ends, as in "the next day".
        period: A week, month or year, as in "last month" or "two weeks ago".
        minutes_ago: For "20 minutes ago" and "2 hours ago".
        night: "tonight", "overnight", "nearest_night", "eve", or "of" for "the night of".
        shade: "early" or "late".
        bound: "before" or "after", as in "shortly before 4".
        number: A lone number, which the other end of a range must explain.
        week_of: For "the week of" its date.
        elsewhere: The same moment in another zone, as in "5 pm CDT (2200 UTC)".
    """

    date: CalendarDate | None = None
    weekday: int | None = None
    weekend: bool | None = None
    which: str | None = None
    days: int | None = None
    days_after: int | None = None
    period: Offset | None = None
    minutes_ago: Offset | None = None
    part: str | None = None
    night: str | None = None
    shade: str | None = None
    clock: Clock | None = None
    zone: str | None = None
    bound: str | None = None
    number: str | None = None
    week_of: bool | None = None
    elsewhere: tuple[Clock, str] | None = None

    @property
    def has_day(self) -> bool:
        """Whether it says anything about the day."""
        return bool(
            self.date
            or self.weekday is not None
            or self.days is not None
            or self.weekend
            or self.period
            or self.minutes_ago
            or self.night in RELATIVE_NIGHTS
        )


class Phrase(NamedTuple):
    """A moment, or a range if it has an `end`.

    Attributes:
        is_pair: The ends are joined by "and" or a slash, without "between", and may be two events.
    """

    start: When
    end: When | None = None
    is_pair: bool = False

    @property
    def has_day(self) -> bool:
        """Whether either end says anything about the day."""
        return self.start.has_day or bool(self.end and self.end.has_day)
