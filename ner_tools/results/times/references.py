"""Read a report's own date, as databases, spreadsheets and social media write it."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache, partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from .days import day_of, full_year, in_order
from .mentions import read_mention
from .when import CalendarDate, UnreadableError
from .zones import converted, written_zone

Reference = str | float | date | None

UNREADABLE_REFERENCE = "with a reference_date that cannot be read"
_LONGEST_VALUE = 100
_NO_DATE = re.compile(
    r"[-0/.: T]*|1/0/1900.*|-1|9+|9999.*|(?i:<?null>?|none|na[nt]?|#?n/a|unknown)"
)
#: What Excel, Access, SQL Server, Unix and Windows store for no date.
_PLACEHOLDERS = frozenset(
    date.fromisoformat(day).toordinal()
    for day in """1899-12-30 1899-12-31 1900-01-01 1904-01-01 1753-01-01 1601-01-01 1970-01-01
    1969-12-31 2079-06-06""".split()
)
_REAL_YEARS = range(1500, 2099)
_EXCEL_EPOCH = datetime(1899, 12, 30)
#: 1927 to 2098. A smaller number is more likely a year or a count.
_EXCEL_SERIALS = range(10_000, 72_686)
_DEFAULTS = datetime(2004, 1, 1), datetime(2008, 3, 3)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CLOCK = re.compile(
    r"(\d\d?)(?<!\d\d\d)(?::|\.(?=\d\d\.\d\d[. ]))(\d\d)"
    r"(?:[:.]\d\d(?:[.,:]\d+)?)?(?!\d)\s*(?:([AP])\.? ?M\b\.?)?"
    r"\s*(?:(?:(?:UTC|GMT)?([-+]\d\d?)(?::?(\d\d))?\b(?! ?[A-Z]{3} )"
    r"|([A-Z]+/[A-Z_/]+|Z|UTC|GMT|[A-Z]{1,3}[SDE]T)\b)"
    # The zone may be named again: "+0200 CEST", "+0000 (UTC)", "EST (Eastern Standard Time)".
    r"(?: \(?(?!SAT)[A-Z]{1,3}[TC]\)?$| \([^()\d]+ [^()\d]+\))?)?[\s,\u00b7\u2013-]*",
    re.IGNORECASE,
)
#: What .NET, Access, Java, XML and cameras put around or in a value, each with the usual spelling.
_DIALECTS = (
    (re.compile(r"^#(.+)#$"), r"\1"),
    (re.compile(r"^\\?/Date\((\d+)(?:[-+]\d{4})?\)\\?/$"), r"\1"),
    (re.compile(r"(Z|[-+]\d\d:\d\d)\[[\w/]+\]$"), r"\1"),
    (re.compile(r"^(\d{4}-\d\d-\d\d)(?:Z|[-+](?:0\d|1[0-4]):[03]0)$"), r"\1"),
    (re.compile(r"^(\d{4}-\d\d-\d\d)[_ ](\d\d)-(\d\d)-(\d\d)$"), r"\1 \2:\3:\4"),
    (re.compile(r"^(\d{4}):(\d\d):(\d\d) "), r"\1-\2-\3 "),
)
#: The marks after the day and after the hour, which spare most values those patterns.
_ODD_SEPARATORS = ("Z", "+:", "-:", "_-", " -")
_BEFORE_CLOCK = " -\u2013\u00b7,:@"
#: The commonest form, which is spared the slow library.
_SLASHED_DAY = re.compile(r"(\d\d?)/(\d\d?)/([12]\d{3})")
_NUMERIC_DAY = re.compile(r"\d\d?[-/.] ?\d\d?[-/.]")


class ReferenceTime(NamedTuple):
    """A report's own date in local wall time, and whether it was moved there from another zone."""

    time: datetime
    has_time: bool = False
    was_converted: bool = False


def read_reference(
    value: Reference,
    day_first: bool | None,
    zone: ZoneInfo,
    *,
    utc_midnight_is_day: bool = True,
    trusts_offset: bool = False,
) -> ReferenceTime | None:
    """Read a reference date. None if it is missing or a placeholder.

    Args:
        value: The field's or the label's value.
        day_first: The order of 03/04, or None if nothing tells it.
        zone: The run's zone.
        utc_midnight_is_day: Whether 00:00 with an offset is how an export writes a whole day.
        trusts_offset: Whether an offset other than UTC's is better evidence than `zone`.
    """
    text = str(value).strip()
    try:
        written = _written(text, day_first, zone)
        if written is None or written.toordinal() in _PLACEHOLDERS:
            return None
        if written.year not in _REAL_YEARS:
            # Each system has its own first or last day.
            if (written.month, written.day) in ((1, 1), (12, 31)):
                return None
            raise ValueError(text)
    except (ValueError, OverflowError, UnreadableError):
        raise UnreadableError(UNREADABLE_REFERENCE, text[:_LONGEST_VALUE]) from None
    has_time = bool(written.hour or written.minute or written.second)
    is_moved = False
    if written.tzinfo and not (trusts_offset and written.utcoffset()):
        is_moved = has_time or not utc_midnight_is_day
        written = written.astimezone(zone) if is_moved else written
        has_time = bool(written.hour or written.minute or written.second)
    if written.second or written.microsecond or written.tzinfo:
        written = written.replace(second=0, microsecond=0, tzinfo=None)
    return ReferenceTime(written, has_time, is_moved)


def _written(text: str, day_first: bool | None, zone: ZoneInfo) -> datetime | None:
    if text.endswith(("/", "]", "#")) or text[4:5] == ":" or text[10:14:3] in _ODD_SEPARATORS:
        for pattern, usual in _DIALECTS:
            text = pattern.sub(usual, text)
    if len(text) >= 8 and (text[4] == "-" or text[8:9] == "T"):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if _NO_DATE.fullmatch(text):
        return None
    if len(text) > _LONGEST_VALUE:
        raise ValueError(text)
    if ":" not in text and _NUMBER.fullmatch(text):
        return _from_number(text.replace(",", "."))
    # The day and the clock are read apart, so that each is read once, and not for each row.
    split = text.rfind(" ", 0, text.find(":")) + 1 if ":" in text else 0
    try:
        clock, rest = _clock(text[split:], zone)
        day = _day(text[:split], rest, day_first)
        return day if clock is None else datetime.combine(day, clock)
    except ValueError:
        return _from_phrase(text, day_first, zone)


def _from_number(text: str) -> datetime:
    digits, number = text.partition(".")[0], float(text)
    if int(number) in _EXCEL_SERIALS:
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    if len(digits) in (8, 12, 14) and digits[:2] in ("18", "19", "20"):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    if len(digits) in (9, 10, 12, 13) and digits[0] in ("1" if len(digits) % 3 else "6789"):
        return datetime.fromtimestamp(number / (1000 if len(digits) > 10 else 1), UTC)
    if len(digits) in (16, 19) and digits[0] == "1":
        return datetime.fromtimestamp(int(digits[:10]), UTC)
    raise ValueError(text)


@lru_cache(50_000)
def _day(before: str, after: str, day_first: bool | None) -> datetime:
    """Read the words around a clock time."""
    text = f"{before.rstrip(_BEFORE_CLOCK)} {after}".strip()
    if plain := _SLASHED_DAY.fullmatch(text):
        written = CalendarDate(int(plain[3]), int(plain[1]), int(plain[2]))
        year, month, day = in_order(written, bool(day_first))[:3]
        return datetime(year or 0, month or 0, day or 0)
    from dateutil import parser

    is_numeric = bool(_NUMERIC_DAY.search(text)) and not text[:4].isdigit()
    is_day_first = is_numeric and ("." in text if day_first is None else day_first)
    # A part that the value lacks is taken from the default, and so differs.
    parse = partial(parser.parse, text, dayfirst=is_day_first, tzinfos=_refuse_zone)
    one: datetime = parse(default=_DEFAULTS[0])
    if one.year == _DEFAULTS[0].year or one.month == _DEFAULTS[0].month or one.day == 1:
        other = parse(default=_DEFAULTS[1])
        if one != other:
            raise ValueError(text)
    # The library would read 31/31/25 or 25/31/03 with the year in any place.
    if is_numeric and f"{one.year % 100:02}" not in re.split(r"[-/.]", text)[-1]:
        raise ValueError(text)
    # The library moves the year 1 to 2001, and 75 to 2075.
    if f"{one.year:04}" not in text:
        year = 1 if "0001" in text else full_year(one.year % 100, date.today().year)
        one = one.replace(year=year)
    # It ignores a weekday beside a date.
    words = re.findall("[A-Za-z]+", text)
    if words and set(map(parser.parserinfo().weekday, words)) - {None, one.weekday()}:
        raise ValueError(text)
    return one


def _refuse_zone(name: str | None, offset: int | None) -> None:
    """Keep the library from reading a zone: it takes GMT+2 for two hours west."""
    if name or offset is not None:
        raise ValueError(name)


@lru_cache(50_000)
def _clock(text: str, zone: ZoneInfo) -> tuple[time | None, str]:
    """Return a text's clock time, and the rest of it."""
    if not (found := _CLOCK.search(text)):
        return None, text
    hour, minute, half, offset_hours, offset_minutes, name = found.groups()
    source: tzinfo | None = None
    if offset_hours:
        minutes = abs(int(offset_hours)) * 60 + int(offset_minutes or 0)
        source = written_zone(f"{offset_hours[0]}{minutes}", zone)
    elif name:
        source = written_zone("UTC" if name.upper() in ("Z", "GMT") else name.upper(), zone)
    hours = int(hour)
    if half in ("A", "a") and hours > 12:
        raise ValueError(text)
    if half:
        hours = hours % 12 + 12 * (half.upper() == "P")
    rest = f"{text[: found.start()].rstrip(_BEFORE_CLOCK)} {text[found.end() :]}"
    return time(hours, int(minute), tzinfo=source), rest.strip()


def _from_phrase(text: str, day_first: bool | None, zone: ZoneInfo) -> datetime:
    """Read what the library cannot, such as "3 mars 2024 à 19h30", as a mention."""
    phrase = read_mention(text, 0, len(text)).phrase
    if not phrase or phrase.end or not (written := phrase.start.date):
        raise ValueError(text)
    when = phrase.start
    if written.is_numeric:
        written = in_order(written, written.suggests_day_first if day_first is None else day_first)
    day, precision = day_of(when._replace(date=written), None)
    if precision != "day" or when.bound or (when.clock and when.part):
        raise ValueError(text)
    moment = datetime.combine(day, time()) + timedelta(
        minutes=when.clock.minutes if when.clock else 0
    )
    source = written_zone(when.zone, zone) if when.zone else None
    return converted(moment, source, zone) if source else moment
