"""The ranges of house numbers along centrelines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..store import Segment
from .geometry import Path, Spot
from .numbers import NUMBERS_IN_BLOCK, HouseNumber, read_house_number

#: How far a house reaches from its point.
HOUSE_METRES = 25
_SIDE_OFFSET_METRES = 10


class Side(NamedTuple):
    """The numbers on one side of a line, which run over the shares `start` to `end` of it.

    Attributes:
        side: 1 for left, -1 for right, or 0 where the data does not say.
    """

    path: Path
    side: int
    prefix: str
    first: int
    last: int
    start: float = 0.0
    end: float = 1.0

    def share(self, value: float) -> float:
        """Return how far along the line a number lies."""
        part = 0.5 if self.first == self.last else (value - self.first) / (self.last - self.first)
        return self.start + part * (self.end - self.start)

    def nearest(self, value: int) -> int:
        """Return the number of its range that is nearest to a number."""
        low, high = (self.first, self.last) if self.first < self.last else (self.last, self.first)
        return low if value < low else high if value > high else value

    def house(self, value: int) -> Spot:
        """Place a number. Few ranges are used evenly, so the radius reaches the further end."""
        share = self.share(value)
        reach = self.path.metres * max(abs(share - self.start), abs(self.end - share))
        return self.path.along(share, self.side * _SIDE_OFFSET_METRES, HOUSE_METRES + reach)


def sides_of(paths: Sequence[Path], segments: Sequence[Segment]) -> list[Side]:
    """Read the ranges of one street's lines."""
    return [
        side
        for path, segment in zip(paths, segments, strict=True)
        for side in _sides(path, segment)
    ]


def oriented(side: Side, sides: Sequence[Side]) -> Side:
    """Turn a rising range round if the street's adjoining ranges show that it falls.

    Many cities store the low and the high number, whichever way the line was drawn.
    """
    if side.first >= side.last:
        return side
    start, end = side.path.ends
    is_falling = set()
    for other in sides:
        is_next = 0 <= min(other.first, other.last) - side.last < NUMBERS_IN_BLOCK
        is_previous = 0 <= side.first - max(other.first, other.last) < NUMBERS_IN_BLOCK
        if (is_next or is_previous) and other.prefix == side.prefix:
            if start in other.path.ends:
                is_falling.add(is_next)
            if end in other.path.ends:
                is_falling.add(is_previous)
    return side._replace(first=side.last, last=side.first) if is_falling == {True} else side


def _sides(path: Path, segment: Segment) -> Iterator[Side]:
    left, right = segment.ranges[:2], segment.ranges[2:]
    for side, written in [(0, left)] if left == right else [(1, left), (-1, right)]:
        ends = [number for each in written if each and (number := read_house_number(each))]
        # Zero at both ends stands for no houses, and at one end of a high range for "unknown".
        if len(ends) == 2 and not (ends[0].prefix or ends[1].prefix) and min(ends).value == 0:
            highest = NUMBERS_IN_BLOCK * (1 if ends[0].value else 10)
            ends = [max(ends)] if max(ends).value >= highest else ends
        if not any(end.value or end.prefix for end in ends):
            continue
        first, last = ends[0], ends[-1]
        if first.prefix == last.prefix:
            yield Side(path, side, first.prefix, first.value, last.value)
        elif first.first_of_pair is not None and last.first_of_pair is not None:
            yield from _compound_sides(path, side, first, last)
        else:
            for prefix in (first.prefix, last.prefix):
                yield Side(path, side, prefix, first.value, last.value)


def _compound_sides(path: Path, side: int, first: HouseNumber, last: HouseNumber) -> Iterator[Side]:
    """Share a line among the blocks of a range such as 34-01 to 36-99."""
    one, other = first.first_of_pair or 0, last.first_of_pair or 0
    step = 1 if one <= other else -1
    blocks = range(one, other + step, step)[:50]
    lowest, highest = (first, last)[::step]
    ends = (lowest.value % 2, max(98 + highest.value % 2, first.value, last.value))[::step]
    for i, block in enumerate(blocks):
        values = first.value if block == one else ends[0], last.value if block == other else ends[1]
        yield Side(path, side, f"{block}-", *values, i / len(blocks), (i + 1) / len(blocks))
