"""Tell a list of codes by its values: each recurs across reports in different places."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from ...gis.projection import Point
from ..stamp import plain
from .roles import Form
from .samples import FEWEST_REPORTS, Sample, may_be_minutes

_MOST_VALUES_COUNTED = 20_000
_LONGEST_CODE = 100
#: In a long table every minute of the day recurs too, even if rounded to five: 288 values.
_MOST_CODES = 250
_LEAST_SHARE_RECURRING = 0.7
#: About 100 m.
_DECIMALS = 3
_DIGIT = re.compile(r"\d")


class Recurrence:
    """Counts a field's values, and notes those that occur in more than one place."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, Point] = {}
        self._recurring: set[str] = set()

    def note(self, text: str, point: Point) -> None:
        """Take in a report's value."""
        has_room = text in self._counts or len(self._counts) < _MOST_VALUES_COUNTED
        if has_room and len(text) <= _LONGEST_CODE:
            self._counts[text] += 1
            place = round(point[0], _DECIMALS), round(point[1], _DECIMALS)
            if self._first_places.setdefault(text, place) != place:
                self._recurring.add(text)

    def is_list(self, samples: Sequence[Sample]) -> bool:
        """Tell whether the values alone show a short list of codes."""
        n_reports = self._counts.total()
        n_recurring = sum(self._counts[text] for text in self._recurring)
        return (
            n_reports >= FEWEST_REPORTS
            and 1 < len(self._recurring) <= _MOST_CODES
            and n_recurring >= _LEAST_SHARE_RECURRING * n_reports
            and not may_be_minutes(samples)
        )

    def codes(self) -> frozenset[str]:
        """Return the values that recur, and those that differ from one only in their digits."""
        shapes = {_DIGIT.sub("9", text) for text in self._recurring}
        alike = (text for text in self._counts if _DIGIT.sub("9", text) in shapes)
        return frozenset(filter(Form.RECURRING.fits, alike))


def names_areas(samples: Sequence[Sample]) -> bool:
    """Tell whether a block's reports share their value, as with a beat and not an apartment."""
    by_block = defaultdict(list)
    for each in samples:
        by_block[each.block].append(plain(each.value))
    shared = [values for block, values in by_block.items() if block and len(values) > 1]
    uniform = [values[0] for values in shared if len(set(values)) == 1]
    return len(shared) > 2 and len(uniform) >= 0.8 * len(shared) and len(set(uniform)) > 1
