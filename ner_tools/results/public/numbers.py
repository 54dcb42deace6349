"""Account for the numbers of a value. One that has no harmless role is not published.

Nothing here looks for house numbers, minutes or positions: they are what is left over.
"""

import math
import re
import unicodedata
from functools import cache
from typing import NamedTuple

from ..times.words import fold, spellings_of
from .names import listed

#: Days since 1900, as Excel counts, from 1954 to 2064.
_SERIAL_DAYS = range(20_000, 60_000)
#: Seconds since 1970, from 1989 to 2039.
_EPOCH_SECONDS = range(600_000_000, 2_200_000_000)
_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:1[0-2]|0?[1-9])", r"(?:3[01]|[12]\d|0?[1-9])"
_HOUR, _MINUTE = r"(?:2[0-4]|[01]?\d)", r"[0-5]\d"
_HALF = r" ?[ap]\.? ?m(?![a-z])"
_OFFSET = r" ?(?:[-+](?:0\d|1[0-4]):?00|\+(?:0\d|1[0-4])(?::?(?:30|45))?|-0[239]:?30)(?![:\d])"
_SHORT_DAY = rf"(?:{_DAY}[-.]{_MONTH}|{_MONTH}[-.]{_DAY})[-.]"
_MONTH_AND_DAY = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_COMPACT_DAY = _YEAR + _MONTH_AND_DAY
_COMPACT = re.compile(rf"({_COMPACT_DAY}(?:[0-2]\d)?)(?:{_MINUTE}){{0,2}}")
_AMOUNT = (
    r"[$\u00a3\u20ac] ?\d+(?:[.,]\d+)*"
    r"|\b\d{1,3}(?:st|nd|rd|th|mm|gms?|kg|oz|lbs?|mph|[ -](?:calib[er]{2}|gauge|years?[ -]old))\b"
)
#: An e-mail address, an account, a link or a what3words address.
_LINK = r"(?<!\S)\S*(?:@\w*[^\W\d]|://|www\.|///)\S*"
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d_]+")


class _Patterns(NamedTuple):
    """Expressions over folded text that depend on the word lists."""

    number_word: re.Pattern[str]
    left_over: re.Pattern[str]
    masked: re.Pattern[str]


def _any_of(*roles: str) -> str:
    spellings = sorted(spellings_of(*roles), key=len, reverse=True)
    return "|".join("[ -]?".join(map(re.escape, words)) for words in spellings)


@cache
def _patterns() -> _Patterns:
    number = f"(?:{_any_of('number')}|sixty|seventy|eighty|ninety|hundred|thousand)"
    minutes = _any_of("minutes")
    # A lone "one" or "once" is an ordinary word.
    spelt = (
        rf"\b(?:{minutes}|{number}[ -](?:\w{{1,5}} )?(?:{number}|min\w*|past|noon|midnight)"
        rf"|(?:{_any_of('oclock')}|heures?) {number})\b"
    )
    masked = (
        rf"(?P<amount>{_AMOUNT})|{_LINK}|\b(?:{minutes}|{number})\b|(?<![a-z\d])[a-z]*\d[a-z\d+]*"
    )
    return _Patterns(
        re.compile(rf"\b{number}\b"), re.compile(rf"\d|{spelt}|{_LINK}"), re.compile(masked)
    )


def _date_forms(*, is_date: bool, is_time: bool) -> list[str]:
    month = rf"(?<![a-z])(?:{_any_of('month')})(?![a-z])\.?"
    year = rf"{_YEAR}(?!\d|{_HALF}|{_clock_word()})"
    # 09.12.13 is also a time of day.
    short_year = r"\d\d" if is_date and not is_time else r"\d\d(?=,? \d)"
    forms = [
        rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}",
        rf"{_DAY}/{_DAY}/(?:{_YEAR}|\d\d)",
        rf"{_SHORT_DAY}(?:{_YEAR}|{short_year})",
        # Among words, 9-12-13 is a date, unless it follows one.
        rf"(?<!\d[ _t-])(?!^[-\d]+$){_MONTH}-{_DAY}-\d\d",
        rf"{_COMPACT_DAY}(?:[t_ ]?[0-2]\d(?P<compact>(?:{_MINUTE}){{1,2}}(?:\.?\d{{3,}})?)?)?",
        # A military date-time group: 122147Z MAR 24.
        rf"[0-3]\d ?[0-2]\d(?P<military>{_MINUTE})[a-z] ?[a-z]{{3}} ?\d\d",
        rf"{_DAY}(?:st|nd|rd|th|er|o|\.)?[-/ ]?(?:of |de )?{month}"
        rf"(?:(?:[-/]|,? ?| de ){year}|[-/]?\d\d| \d\d$)?",
        rf"{month}(?: +{_DAY}(?:st|nd|rd|th)?(?![\d:]|\.\d)(?:,? {year})?|(?: de)? {year})",
        rf"(?:q[1-4]|fy) ?{year}|{_YEAR}[- ]?q[1-4]",
    ]
    if is_date or is_time:
        forms += [rf"{_DAY}/{_MONTH}|{_MONTH}/{_DAY}", rf"{_DAY}\.{_MONTH}\.(?=,? \D*\d)"]
    return [*forms, rf"^{_YEAR}-{_MONTH}$"]


def _clock_forms(*, is_expected: bool) -> list[str]:
    # Unless the field's name says so, 2147 and 21.47 need a date before, or a word like "hours".
    is_claimed = rf"(?=[\d.,;]{{3,6}}(?:{_HALF}|{_clock_word()})|\d\d?\.\d\d\.\d\d)"
    is_clock = "" if is_expected else rf"(?:(?<=\d[ t-])|{is_claimed})"
    marked = rf"{_HOUR}(?:: ?| ?h ?|[\u6642\u65f6\u70b9\uc2dc] ?| (?=\d\d{_HALF}))"
    first_hour = rf"{_MONTH}-|(?<=between ){_MONTH} and |(?<=from ){_MONTH} to "
    return [
        rf"(?:{marked}|{is_clock}{_HOUR}[.,;])"
        rf"(?P<minutes>{_MINUTE}(?:[:.]{_MINUTE}(?:[.,:]\d+)?)?)(?:{_OFFSET})?"
        # As in "Mon Mar 3 21:47:11 PST 2024".
        rf"(?: (?:[a-z]{{1,3}}t|utc) {_YEAR}$)?",
        rf"{is_clock}{_HOUR}(?P<joined>(?:{_MINUTE}){{1,2}})",
        rf"(?<![:.])(?:(?:{first_hour})?{_MONTH}(?={_HALF})|{_HOUR}(?={_clock_word()}))",
    ]


@cache
def _clock_word() -> str:
    return rf" ?(?:{_any_of('oclock', 'zone')}|h(?:ou|o|eu)?r[ae]?s?|hs)(?![a-z])"


@cache
def _harmless(*, is_date: bool, is_time: bool) -> re.Pattern[str]:
    """Match dates, times, amounts and "Zone 4". A named group holds what is finer than the hour."""
    forms = [
        *_date_forms(is_date=is_date, is_time=is_time),
        *_clock_forms(is_expected=is_time),
        _AMOUNT,
        rf"\b(?:{'|'.join(sorted(listed('numbered')))}) \d\d?(?![:.]\d|{_HALF})",
    ]
    return re.compile(rf"(?<!\d)(?:{'|'.join(forms)})(?!\d)")


def _folded(text: str) -> str:
    """Drop letter case and accents, and keep every offset."""
    return text.lower() if text.isascii() else "".join(fold(each)[:1] or each for each in text)


def with_plain_digits(text: str) -> str:
    """Write the digits of any script or width, and the marks between them, in ASCII."""
    if text.isascii() or not any(map(str.isnumeric, text)):
        return text
    return _DIGIT.sub(lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text))


def has_number(text: str) -> bool:
    """Tell whether a text has a digit, a number in words, or a link."""
    folded, patterns = _folded(text), _patterns()
    return bool(patterns.left_over.search(folded) or patterns.number_word.search(folded))


class Accounted(NamedTuple):
    """A text with its times cut to the hour, and the `words` beside its dates and amounts."""

    text: str
    words: list[str]


def account_for(text: str, *, is_date: bool = False, is_time: bool = False) -> Accounted | None:
    """Cut a text's times to the hour. None if any number is left over.

    Args:
        text: With plain digits.
        is_date: The field's name says that it holds dates.
        is_time: It says that the field holds times of day.
    """
    folded, cut, rest, position = _folded(text), list(text), [], 0
    for found in _harmless(is_date=is_date, is_time=is_time).finditer(folded):
        rest.append(folded[position : found.start()])
        position = found.end()
        if group := found.lastgroup:
            start, end = found.span(group)
            cut[start:end] = _DIGIT.sub("0", text[start:end])
    words = "|".join([*rest, folded[position:]])
    if _patterns().left_over.search(words):
        return None
    return Accounted("".join(cut), _WORD.findall(words))


def mask_numbers(text: str) -> str:
    """Put one # for each number or link, which hides its length too. 2nd, 9mm and $500 stay."""
    pieces, position = [], 0
    for found in _patterns().masked.finditer(_folded(text)):
        if not found["amount"]:
            pieces.append(text[position : found.start()])
            position = found.end()
    return "#".join([*pieces, text[position:]])


def cut_timestamp(number: float, *, is_expected: bool) -> int | None:
    """Cut 20240312214713, or a time since 1970. None if the number is neither.

    Args:
        number: A cell's value.
        is_expected: The field's name says that it holds times. Ten digits need that.
    """
    whole = int(number)
    if compact := _COMPACT.fullmatch(str(whole)):
        return int(compact[1].ljust(len(compact[0]), "0"))
    for per_second in (1, 1000, 10**6, 10**9) if is_expected else (1000,):
        if whole // per_second in _EPOCH_SECONDS:
            return whole - whole % (3600 * per_second)
    return None


def cut_number(number: float, *, is_date: bool, is_time: bool) -> float | None:
    """Cut a number of a field of dates, times of day or both. None if it is no date or time."""
    whole = int(number)
    if timestamp := cut_timestamp(number, is_expected=True):
        return timestamp
    if (whole in _SERIAL_DAYS and (whole != number or is_date)) or 0 < number < 1:
        return whole + math.floor((number - whole) * 24 + 1e-6) / 24
    if is_date:
        return number if number in range(1900, 2100) and not is_time else None
    if whole != number:
        return whole if whole in range(24) else None
    per_hour = 100 if whole <= 2400 else 10_000
    is_clock = 0 <= whole < 240_000 and whole % 100 < 60 and whole % per_hour < 0.6 * per_hour
    return whole - whole % per_hour if is_clock else None


def ends_in_time(text: str) -> bool:
    """Tell whether an id ends as P2403122147 does. A day's serial number seldom reaches 0600."""
    clock = rf"(?:0[6-9]|1\d|2[0-3])(?:{_MINUTE}){{1,2}}"
    return bool(re.search(rf"\d\d{_MONTH_AND_DAY}\D?{clock}$", text))


def is_timestamp(text: str) -> bool:
    """Tell whether a value holds a day such as 20240312, with or without its time."""
    return bool(re.search(rf"(?<!\d){_COMPACT.pattern}(?!\d)", text))


def is_short_date(text: str) -> bool:
    """Tell whether a value can be a date such as 12.03.24, which may also be a time of day."""
    return bool(re.fullmatch(rf"{_SHORT_DAY}\d\d", text))
