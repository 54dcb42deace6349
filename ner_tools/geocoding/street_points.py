"""Geometry on streets: the points of a house number, a block, a crossing or a whole street."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from .matches import METRES_PER_DEGREE, metres_between
from .store import Line, Segment, Store

_SIDE_OFFSET_METRES = 10
# Centrelines that meet on the ground sometimes stop short of each other.
_WIDEST_GAP_METRES = 20
_NUMBERS_IN_BLOCK = 100
_NEIGHBOUR_NUMBERS = 10


class Spot(NamedTuple):
    """A point, and the key of its town if the data gave one."""

    longitude: float
    latitude: float
    town: str

    def metres_to(self, other: "Spot") -> float:
        """Return the distance to another point."""
        return metres_between(self.longitude, self.latitude, other.longitude, other.latitude)


def house_spots(store: Store, street: int, number: int, letter: str) -> list[Spot]:
    """Place a house: at its address point, or along the side whose range has its parity."""
    if houses := store.houses(street, number, number):
        houses = [house for house in houses if house.letter == letter] or houses
        return [Spot(house.longitude, house.latitude, house.town) for house in houses]
    return [
        _along(segment, _share(number, first, last), side * _SIDE_OFFSET_METRES)
        for segment, side, first, last in _sides(store, street)
        if min(first, last) <= number <= max(first, last) and number % 2 in (first % 2, last % 2)
    ]


def neighbour_spots(store: Store, street: int, number: int) -> list[Spot]:
    """Place a number that the data lacks, beside the nearest numbers of its block."""
    found = [
        (abs(house.number - number), Spot(house.longitude, house.latitude, house.town))
        for house in store.houses(street, number - _NEIGHBOUR_NUMBERS, number + _NEIGHBOUR_NUMBERS)
    ]
    for segment, _, first, last in _sides(store, street):
        nearest = min(max(number, min(first, last)), max(first, last))
        if nearest // _NUMBERS_IN_BLOCK == number // _NUMBERS_IN_BLOCK:
            found.append((abs(nearest - number), _along(segment, _share(nearest, first, last))))
    least = min((gap for gap, _ in found), default=0)
    return [spot for gap, spot in found if gap <= least + 1]


def block_spots(store: Store, street: int, number: int) -> list[Spot]:
    """Return points along a hundred block. The 20 block is 20 to 29 if the data has those."""
    start = number - number % _NUMBERS_IN_BLOCK
    ranges = [(number, number + 9)] if 0 < number < _NUMBERS_IN_BLOCK else []
    for low, high in (*ranges, (start, start + _NUMBERS_IN_BLOCK - 1)):
        spots = [Spot(h.longitude, h.latitude, h.town) for h in store.houses(street, low, high)]
        for segment, _, first, last in _sides(store, street):
            lowest, highest = max(min(first, last), low), min(max(first, last), high)
            if lowest <= highest:
                spots.append(_along(segment, _share((lowest + highest) / 2, first, last)))
        if spots:
            return spots
    return []


def crossing_spots(store: Store, street: int, other: int) -> list[Spot]:
    """Return every point at which two streets meet."""
    ours, theirs = store.segments(street), store.segments(other)
    if not ours or not theirs or street == other:
        return []
    our_lines, their_lines = _shapes(ours), _shapes(theirs)
    tree = shapely.STRtree(their_lines)
    pairs = tree.query(our_lines, "intersects")
    meetings = shapely.intersection(our_lines[pairs[0]], their_lines[pairs[1]])
    if not pairs.size:
        pairs = tree.query(our_lines, "dwithin", _WIDEST_GAP_METRES / METRES_PER_DEGREE)
        meetings = shapely.shortest_line(our_lines[pairs[0]], their_lines[pairs[1]])
    points, owners = shapely.get_coordinates(meetings, return_index=True)
    towns = (ours[index].town for index in pairs[0][owners])
    return [Spot(x, y, town) for (x, y), town in zip(points.tolist(), towns, strict=True)]


def street_spots(store: Store, street: int) -> list[Spot]:
    """Return points from end to end of a street."""
    segments = store.segments(street)
    spots = [_along(segment, share) for segment in segments for share in (0, 0.5, 1)]
    return spots or [Spot(h.longitude, h.latitude, h.town) for h in store.houses(street)]


def middle(spots: Sequence[Spot]) -> tuple[Spot, float]:
    """Return the spot nearest the centre of some, and how many metres they reach from it."""
    if len(spots) == 1:
        return spots[0], 0.0
    xs, ys, _ = zip(*spots, strict=True)
    centre = Spot((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, "")
    central = min(spots, key=centre.metres_to)
    return central, max(map(central.metres_to, spots))


def _sides(store: Store, street: int) -> Iterator[tuple[Segment, int, int, int]]:
    """Yield each numbered side: 1 for left or -1 for right, or 0 where the data does not say."""
    for segment in store.segments(street):
        left, right = segment.ranges[:2], segment.ranges[2:]
        for side, (first, last) in [(0, left)] if left == right else [(1, left), (-1, right)]:
            if first is not None and last is not None:
                yield segment, side, first, last


def _share(number: float, first: int, last: int) -> float:
    return 0.5 if first == last else (number - first) / (last - first)


def _shapes(segments: Sequence[Segment]) -> "np.ndarray[tuple[int], np.dtype[np.object_]]":
    lines: list[Line] = [segment.line for segment in segments]
    owners = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    return np.asarray(shapely.linestrings(np.concatenate(lines), indices=owners))


def _along(segment: Segment, share: float, metres_left: float = 0.0) -> Spot:
    """Walk a share of a line's length, then step aside."""
    vertices = segment.line.tolist()
    squeeze = math.cos(math.radians(vertices[0][1]))
    steps = [((x2 - x1) * squeeze, y2 - y1) for (x1, y1), (x2, y2) in pairwise(vertices)]
    lengths = [math.hypot(*step) for step in steps]
    remaining = share * sum(lengths)
    for (x, y), (east, north), length in zip(vertices, steps, lengths, strict=False):
        if length and remaining <= length * (1 + 1e-9):
            forward, left = remaining / length, metres_left / METRES_PER_DEGREE / length
            x += (east * forward - north * left) / squeeze
            return Spot(x, y + north * forward + east * left, segment.town)
        remaining -= length
    return Spot(vertices[-1][0], vertices[-1][1], segment.town)
