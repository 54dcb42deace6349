"""What a sample of a field's values shows it to hold."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ...geocoding.matches import METRES_PER_DEGREE
from ..stamp import plain
from .incidents import Incident, number_in

#: A value of this many words is a sentence rather than a category.
SENTENCE_WORDS = 6
_FEWEST_ONE_OFF_PHRASES, _MOST_ONE_OFF_PHRASES = 3, 100
#: A projected coordinate grows by about 1 for each metre, or by 3.3 in feet.
_UNITS_PER_METRE = 0.6, 4.5
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|[^\W\d_]+")


class Sample(NamedTuple):
    """A value of a field, with the report that has it and the name of its public place."""

    value: Any
    incident: Incident
    block: str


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
        if (number := number_in(each.value)) and abs(number) > 1000 and each.incident.point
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
        is_in_block = value.isdecimal() and f" {value[:-2]}00 " in f" {sample.block}"
        return value[:1].isdecimal() and (value in words or is_in_block)

    # Hundred blocks are public, and a small count may equal a house number by chance.
    telling = [each for each in samples if not plain(each.value).endswith("00")]
    is_chance = len(telling) < 4 and all(len(plain(each.value)) < 2 for each in telling)
    return not is_chance and share(telling, is_own) >= 0.4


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
