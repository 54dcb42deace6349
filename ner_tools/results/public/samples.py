"""What a sample of a field's values shows it to hold."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ...geocoding.matches import METRES_PER_DEGREE
from ..schema.pins import cell_number
from ..stamp import plain
from .incidents import Incident
from .numbers import is_timestamp

#: A value of this many words is a sentence rather than a category.
SENTENCE_WORDS = 6
#: With fewer, the spread of a field's values shows nothing.
FEWEST_REPORTS = 20
_FEWEST_ONE_OFF_PHRASES, _MOST_ONE_OFF_PHRASES = 3, 100
#: A projected coordinate grows by about 1 for each metre, or by 3.3 in feet.
_UNITS_PER_METRE = 0.6, 4.5
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_]+")
_LONGEST_TIME = 60
_LETTERS_AND_NUMBER = re.compile(r"[^\W\d]+[-.]?(\d{2,})")
_BARE_CLOCK = re.compile(r"\d\d?(?:[.,h ]?\d\d){0,2}")
_CLOCK = re.compile(r"(?<![\d:])(\d\d?):(\d\d)")
_CLOCK_DIGITS = re.compile(r"([01]?\d|2[0-3])([0-5]\d)(?:[0-5]\d)?")
_YEAR = re.compile(r"\b20(\d\d)[-/.]\d\d?[-/.]\d|\b\d\d?[-/.]\d\d?[-/.](?:20)?(\d\d)\b")


class Sample(NamedTuple):
    """A value of a field, with its report, that report's public place and its `short_cells`."""

    value: Any
    incident: Incident
    block: str
    times: str


def short_cells(row: Iterable[Any]) -> str:
    """Join the cells that may hold a report's dates and clock times."""
    return " | ".join(cell for cell in row if isinstance(cell, str) and len(cell) <= _LONGEST_TIME)


def share(samples: Sequence[Sample], test: Callable[[Sample], object]) -> float:
    """Return the share of the samples that pass a test, or 0 if there are none."""
    return sum(bool(test(each)) for each in samples) / max(len(samples), 1)


def count_words(text: str) -> int:
    """Count words. In a script without spaces, two characters count as one."""
    return len(_WORD.findall(text))


def follows_the_points(samples: Sequence[Sample]) -> bool:
    """Tell whether numbers change as the points do, as an X or a Y does in any projection."""
    placed = [
        (number, each.incident.point)
        for each in samples
        if (number := cell_number(each.value)) and abs(number) > 1000 and each.incident.point
    ]
    low, high = _UNITS_PER_METRE
    for axis in (0, 1):
        ratios = []
        for (one, (x1, y1)), (other, (x2, y2)) in pairwise(placed):
            step = (x2 - x1) * math.cos(math.radians(y1)), y2 - y1
            metres = step[axis] * METRES_PER_DEGREE
            if abs(metres) > 50 and 2 * abs(step[axis]) > abs(step[1 - axis]):
                ratios.append((other - one) / metres)
        if len(ratios) > 1 and sum(low < ratio < high for ratio in ratios) > 0.7 * len(ratios):
            return True
    return False


def is_house_number(samples: Sequence[Sample]) -> bool:
    """Tell whether the values are the house numbers of their own reports."""

    def is_own(sample: Sample) -> bool:
        value, incident = plain(sample.value).casefold(), sample.incident
        words = re.findall(r"\w+", f"{incident.address} {incident.matched}".casefold())
        # A site's code may be a few letters and the number, as ELM217.
        number = code[1] if (code := _LETTERS_AND_NUMBER.fullmatch(value)) else value
        is_in_block = number.isdecimal() and f" {number[:-2]}00 " in f" {sample.block}"
        return number[:1].isdecimal() and (number in words or is_in_block)

    # Hundred blocks are public, and a small count may equal a house number by chance.
    telling = [each for each in samples if not plain(each.value).endswith("00")]
    is_chance = len(telling) < 4 and all(len(plain(each.value)) < 2 for each in telling)
    return not is_chance and share(telling, is_own) >= 0.4


def _clocks(sample: Sample) -> list[tuple[int, str]]:
    """Return the hours, up to 11, and the minutes of the report's times that are not round."""
    found = _CLOCK.findall(sample.times)
    return [(int(hour) % 12, minute) for hour, minute in found if minute != "00"]


def ends_in_own_time(samples: Sequence[Sample]) -> bool:
    """Tell whether numbers such as 2147, 21.47 or P214713 end as their reports' times do."""

    def is_own(sample: Sample) -> bool:
        numbers = re.findall(r"\d{3,}", plain(sample.value).replace(".", ""))
        ends = [end.zfill(4) for each in numbers for end in (each[-4:], each[-6:-2])]
        return any((int(end[:2]) % 12, end[2:]) in _clocks(sample) for end in ends)

    return share([each for each in samples if _clocks(each)], is_own) >= 0.4


def is_own_minute(samples: Sequence[Sample]) -> bool:
    """Tell whether the values are the minutes of their own reports' times."""

    def is_own(sample: Sample) -> bool:
        return any(cell_number(sample.value) == int(minute) for _, minute in _clocks(sample))

    timed = [each for each in samples if _clocks(each)]
    return len(timed) > 3 and share(timed, is_own) >= 0.7


def may_be_minutes(samples: Sequence[Sample]) -> bool:
    """Tell whether the values are numbers that spread from 0 to 59 and no further."""
    numbers = {cell_number(each.value) for each in samples}
    n_late = sum(each in range(40, 60) for each in numbers)
    is_in_range = all(each in range(60) for each in numbers)
    return is_in_range and len(numbers) >= 8 and n_late >= 0.2 * len(numbers)


def spreads_as_clocks(samples: Sequence[Sample]) -> bool:
    """Tell whether the digits of many values spread over the hours and minutes of a day."""
    numbers = _digits(samples)
    clocks = _as_clocks(numbers)
    return (
        len(clocks) >= max(FEWEST_REPORTS, 0.98 * len(numbers))
        and len({hour for hour, _ in clocks}) >= 8
        and _fills_the_hour(clocks)
    )


def may_be_clocks(samples: Sequence[Sample]) -> bool:
    """Tell whether nothing in the values, however few, shows that they are not times of day."""
    bare = _digits([each for each in samples if _BARE_CLOCK.fullmatch(plain(each.value))])
    clocks, numbers = _as_clocks(bare), sorted(map(int, bare))
    is_serial = len(numbers) > 1 and numbers[-1] - numbers[0] < 2 * len(numbers)
    return (
        any(hour and minute for hour, minute in clocks)
        and len(clocks) >= 0.8 * len(_digits(samples))
        and (len(clocks) < FEWEST_REPORTS or _fills_the_hour(clocks))
        and not is_serial
    )


def _digits(samples: Sequence[Sample]) -> set[str]:
    return {re.sub(r"\D", "", plain(each.value)) for each in samples} - {""}


def _as_clocks(numbers: set[str]) -> list[tuple[int, int]]:
    """Return the hour and the minute of each number that can be a time of day."""
    width = 6 if any(len(each) > 4 for each in numbers) else 4
    found = (_CLOCK_DIGITS.fullmatch(each.zfill(width)) for each in numbers)
    return [(int(each[1]), int(each[2])) for each in found if each]


def _fills_the_hour(clocks: Sequence[tuple[int, int]]) -> bool:
    """Beats and offence codes seldom reach the end of the hour."""
    return sum(minute >= 40 for _, minute in clocks) >= 0.15 * len(clocks)


def are_case_numbers(samples: Sequence[Sample]) -> bool:
    """Tell whether the values are serial numbers that start or end with their report's year."""

    def has_own_year(sample: Sample) -> bool:
        text = plain(sample.value)
        years = "|".join(map("".join, _YEAR.findall(sample.times)))
        pattern = rf"\D*(?:20)?(?:{years})\D{{0,3}}\d{{4,}}\D*|\D*\d{{4,}}[-/](?:20)?(?:{years})"
        return bool(years and re.fullmatch(pattern, text)) and not is_timestamp(text)

    n_distinct = len({plain(each.value) for each in samples})
    return n_distinct >= max(4, len(samples) / 2) and share(samples, has_own_year) >= 0.8


def is_free_text(counts: Counter[str]) -> bool:
    """Tell typed words from a list of categories, whose values are short or recur."""
    n_words = {text: count_words(text) for text in counts}
    one_offs = [n_words[text] for text, count in counts.items() if count == 1]
    n_phrases = sum(each > 1 for each in one_offs)
    return (
        max(n_words.values(), default=0) >= 2 * SENTENCE_WORDS
        or max(one_offs, default=0) >= SENTENCE_WORDS
        or n_phrases > min(max(counts.total() / 2, _FEWEST_ONE_OFF_PHRASES), _MOST_ONE_OFF_PHRASES)
    )
