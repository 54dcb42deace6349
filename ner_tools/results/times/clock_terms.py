"""Rules for clock times and their zones."""

import re

from .cursor import INVALID, NO_TIME, Cursor, Found
from .dial import EARLIEST_LIKELY
from .when import Clock
from .words import Token

_BESIDE_DURATION = frozenset(
    {"unknown", "filler", "article", "of", "from", "after", "comma", "stop", "apostrophe", "end"}
)
_STAMPED_DATE = re.compile(r"(\d+(?:/\d+|[-/.]\d+[-/.]\d+))[\s,Tt]+$")


def clock_of(digits: str, style: str = "either") -> Clock | None:
    """Read 9, 930, 0930, 9:30 or 9.30. `style` is "am", "pm", "24" or "either"."""
    hour_digits, *rest = re.split(r"[:;.] ?", digits)
    if not rest and len(digits) > 2:
        hour_digits, rest = digits[:-2], [digits[-2:]]
    if len(hour_digits) > 2 or (rest and len(rest[0]) != 2):
        return None
    hour, minute = int(hour_digits), int(rest[0]) if rest else 0
    if minute > 59 or hour * 60 + minute > 24 * 60:
        return None
    if style in ("am", "pm"):
        # "18:57 PM" says the same twice, and "18:57 AM" contradicts itself.
        if (hour > 12 and style == "am") or (hour in (0, 24) and style == "pm"):
            return None
        hour, style = hour % 12 + 12 * (style == "pm"), "12"
    elif hour > 12 or len(rest) > 1 or hour_digits[0] == "0":
        style = "24"
    is_military = len(digits) == 4 and digits[0] == "0" and digits.isdecimal()
    return Clock(hour * 60 + minute, style, "minute" if rest else "hour", is_military=is_military)


def read_clock(cursor: Cursor) -> Found | None:
    """Read 9:30 pm, 930pm, 1930 hrs, at 1930, 19h30, 19.30 Uhr, half past 9 and noon."""
    is_introduced = cursor.i > 0 and cursor.roles[cursor.i - 1] == "at"
    hedges = cursor.tokens[max(cursor.i - 3, 0) : cursor.i]
    is_rough = any(each.value == "about" or each.role == "shortly" for each in hedges)
    first = cursor.i
    added = cursor.take("minutes")
    token = cursor.take("clock", "dotted", "noon", "midnight") or cursor.number()
    if not token:
        return None
    if token.role in ("noon", "midnight"):
        return _with_minutes(cursor, _named_clock(token.role), added, is_plain=True)
    digits, is_plain, style = token.value, token.role == "clock" or bool(added), "either"
    is_whole_hour = token.role == "number" and len(digits) <= 2
    if is_whole_hour:
        digits += _spoken_minutes(cursor, token, is_introduced)
    following = cursor.tokens[cursor.i]
    is_hours = following[:2] == ("unit", "hour")
    if is_hours and is_whole_hour and not cursor.language.hours_are_clock:
        is_hours = cursor.text[following.start : following.end] in ("h", "H")
    if is_hours or following.role == "oclock":
        cursor.i += 1
        digits += _minutes_after_hour(cursor) if is_whole_hour else ""
        is_plain = is_introduced or not is_hours or ":" in digits or not is_whole_hour
        style = "24" if is_hours else style
        if is_hours and is_whole_hour and _is_duration(cursor, first, digits):
            return NO_TIME
    is_claimed = is_plain or cursor.tokens[cursor.i - 1] is following
    if half := cursor.take("half"):
        style, is_plain, is_claimed = half.value, True, True
    elif style == "either" and not cursor.language.twelve_hour_clock and not added:
        style = "24"
    if cursor.roles[cursor.i] in ("noon", "midnight") and digits in ("12", "12:00", "1200"):
        return Found({"clock": _named_clock(cursor.next().role)})
    if cursor.roles[cursor.i] in ("zone", "minutes"):
        is_plain = is_claimed = True
    # "5 in the morning".
    ahead = [role for role in cursor.roles[cursor.i : cursor.i + 4] if role not in ("filler", "of")]
    if ahead[:1] == ["part"] and (is_introduced or cursor.roles[cursor.i] != "part"):
        is_claimed = is_introduced or "weekday" not in cursor.roles[: cursor.i]
        is_plain = is_introduced
    is_padded = len(digits) == 4 and digits[0] == "0"
    # "At 0412" and "at 1412," are no house numbers.
    if is_introduced and token.role == "number" and len(token.value) == 4:
        is_last = cursor.roles[cursor.i] in ("comma", "stop")
        is_plain |= is_last or (is_padded and not cursor.precedes_name())
    if not (is_claimed or is_introduced or is_padded or token.role == "dotted"):
        return None
    if token.role == "number" and len(token.value) == 4 and style == "either":
        style = "24"
    if token.role == "dotted" and not (is_claimed or is_introduced):
        return Found({"number": digits}, is_plain=False)
    clock = clock_of(digits, style)
    if clock and is_rough:
        clock = clock._replace(is_rough=True)
    if clock and clock.style == "either" and (not is_whole_hour or clock.minutes // 60 == 12):
        stamp = _stamped_date(cursor, first)
        if stamp[:4].isdigit() and cursor.roles[cursor.i] not in ("to", "dash", "and"):
            clock = clock._replace(style="24")
        elif stamp or (cursor.language.writes_24_hours and clock.minutes >= EARLIEST_LIKELY):
            clock = clock._replace(is_likely_24=True)
    return _with_minutes(cursor, clock, added, is_plain=is_plain)


def _is_duration(cursor: Cursor, first: int, digits: str) -> bool:
    """Whether the "3h" that starts at token `first` may be three hours, as in "durou 3h"."""
    earlier = [each for each in cursor.tokens[:first] if each.role not in ("at", "of")]
    if earlier and earlier[-1].value == "span":
        return True
    # A small number needs "at", a day or the other end of a range to be a clock time.
    is_alone = _BESIDE_DURATION.issuperset(cursor.roles[:first] + cursor.roles[cursor.i :])
    return is_alone and digits.isdecimal() and int(digits) <= 12 and digits[0] != "0"


def _stamped_date(cursor: Cursor, i: int) -> str:
    """Return the date just before token `i`, as in "3/14 7:30" and "2024-03-14T7:30"."""
    found = _STAMPED_DATE.search(cursor.text, 0, cursor.tokens[i].start)
    return found[1] if found else ""


def _spoken_minutes(cursor: Cursor, hour: Token, is_introduced: bool) -> str:
    """Take the minutes of "nine thirty" and of "a las 9 y 20"."""
    before = cursor.i
    may_join = is_introduced and cursor.language.hours_are_clock
    is_joined = may_join and "between" not in cursor.roles[:before] and cursor.take("and")
    minutes = cursor.number()
    if minutes and cursor.roles[cursor.i] not in ("unknown", "month"):
        is_spelt = cursor.is_spelt(hour) and cursor.is_spelt(minutes) and len(minutes.value) == 2
        if is_spelt or (is_joined and len(minutes.value) <= 2):
            return f":{minutes.value:0>2}"
    cursor.i = before
    return ""


def _minutes_after_hour(cursor: Cursor) -> str:
    token = cursor.tokens[cursor.i]
    is_free = cursor.roles[cursor.i + 1] not in ("month", "ordinal", "slash")
    is_near = cursor.touches_last() or cursor.is_marked(token) or cursor.language.hours_are_clock
    if token.role != "number" or len(token.value) != 2 or not (is_free and is_near):
        return ""
    cursor.i += 1 + (cursor.tokens[cursor.i + 1][:2] == ("unit", "minute"))
    return f":{token.value}"


def _with_minutes(
    cursor: Cursor, clock: Clock | None, added: Token | None, *, is_plain: bool
) -> Found:
    added = added or cursor.take("minutes")
    if not clock or (added and clock.minutes % 60):
        return INVALID._replace(is_plain=is_plain)
    if added:
        clock = clock._replace(minutes=clock.minutes + int(added.value), precision="minute")
    return Found({"clock": clock}, is_plain)


def read_zone(cursor: Cursor) -> Found | None:
    """Read EST, UTC, UTC+2, or the offset of 2024-03-14T10:00-05:00."""
    if cursor.roles[cursor.i] == "zone":
        name = cursor.next().value
        # The dash of "0200Z-0400Z" and of "1400 UTC - 1600" joins a range.
        has_offset = cursor.roles[cursor.i] == "plus" or (
            cursor.touches_last() and cursor.roles[cursor.i + 2] != "zone"
        )
        if name != "UTC" or not has_offset:
            return Found({"zone": name}, "clock" in cursor.roles or "number" in cursor.roles)
    elif not _follows_iso_clock(cursor):
        return None
    before = cursor.i
    sign, size = cursor.take("dash", "plus"), cursor.take("clock", "number")
    offset = size and clock_of(size.value)
    if sign and offset and offset.minutes <= 14 * 60:
        return Found({"zone": f"{sign.value}{offset.minutes}"})
    cursor.i = before
    return Found({"zone": "UTC"}) if cursor.roles[before - 1] == "zone" else None


def read_zone_word(cursor: Cursor) -> Found | None:
    """Read the "Eastern" of "5 pm Eastern", but not that of "5 pm Eastern Avenue"."""
    follows_half = cursor.roles[cursor.i - 1] == "half"
    token = cursor.next()
    is_in_name = cursor.precedes_name() or (
        cursor.roles[cursor.i] == "unknown" and cursor.text[: token.end].isupper()
    )
    if follows_half and cursor.text[token.start].isupper() and not is_in_name:
        return Found({"zone": token.value})
    return NO_TIME


def _follows_iso_clock(cursor: Cursor) -> bool:
    if cursor.roles[cursor.i - 1] != "clock":
        return False
    clock, following = cursor.tokens[cursor.i - 1], cursor.tokens[cursor.i + 1]
    # The ends of a range would both have seconds, or neither.
    has_own_seconds = clock.value.count(":") == 2 and following.value.count(":") < 2
    return (
        cursor.roles[cursor.i] == "plus"
        or cursor.text[clock.start - 1 : clock.start] in ("T", "t")
        or (has_own_seconds and cursor.touches_last())
    )


def _named_clock(name: str) -> Clock:
    return Clock(720, "12", "minute") if name == "noon" else Clock(1440, "midnight", "minute")
