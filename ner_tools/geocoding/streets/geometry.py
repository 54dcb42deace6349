"""Points and distances on the scale of a town, where the earth is flat enough."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, product
from operator import add
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..matches import METRES_PER_DEGREE, Match
from ..store import Line

#: The keys of the towns and postcodes that the data gives for a point.
Areas = frozenset[str]


class Spot(NamedTuple):
    """A point, with the metres within which the place lies."""

    longitude: float
    latitude: float
    areas: Areas = frozenset()
    radius: float = 0.0

    def metres_to(self, other: "Spot") -> float:
        """Return the distance to another point."""
        return self.metres_to_each([other])[0]

    def metres_to_each(self, others: Sequence["Spot"]) -> list[float]:
        """Return the distances to some points."""
        x, y = self.longitude, self.latitude
        squeeze = math.cos(math.radians(y))
        return [
            math.hypot((longitude - x) * squeeze, latitude - y) * METRES_PER_DEGREE
            for longitude, latitude, _, _ in others
        ]


def spot_of(match: Match) -> Spot:
    """Return a match's point and radius."""
    return Spot(match.longitude or 0.0, match.latitude or 0.0, radius=match.radius)


def in_metres(points: Line, origin: Spot) -> Line:
    """Turn rows of longitude and latitude into metres east and north of a point."""
    return (points - (origin.longitude, origin.latitude)) * _scale(origin)


def from_metres(point: Line, origin: Spot) -> Spot:
    """Return the point that lies so many metres east and north of another."""
    east, north = (point / _scale(origin)).tolist()
    return origin._replace(longitude=origin.longitude + east, latitude=origin.latitude + north)


def in_degrees(metres: float, latitude: float) -> float:
    """Return the degrees that reach at least so far in every direction."""
    return metres / METRES_PER_DEGREE / math.cos(math.radians(latitude))


def _scale(origin: Spot) -> Line:
    return np.array(
        [math.cos(math.radians(origin.latitude)) * METRES_PER_DEGREE, METRES_PER_DEGREE]
    )


def coordinates_of(spots: Sequence[Spot]) -> Line:
    """Return a row of longitude and latitude for each point."""
    return np.array([(spot.longitude, spot.latitude) for spot in spots])


def linestrings(lines: Sequence[Line]) -> Any:
    """Return an array of shapely's lines. One call is far quicker than one for each."""
    if not lines:
        return np.array([], object)
    owners = np.repeat(np.arange(len(lines)), list(map(len, lines)))
    return shapely.linestrings(np.concatenate(lines), indices=owners)


def centre(spots: Sequence[Spot]) -> Spot:
    """Return the middle of the box around some points, with a radius that holds them all."""
    return _holding(_box_middle(spots), spots)


def middle(spots: Sequence[Spot]) -> Spot:
    """Return the one of some points that is nearest their centre, with a radius that holds all."""
    if len(spots) == 1:
        return spots[0]
    distances = _box_middle(spots).metres_to_each(spots)
    return _holding(spots[distances.index(min(distances))], spots)


def _box_middle(spots: Sequence[Spot]) -> Spot:
    xs, ys, *_ = zip(*spots, strict=True)
    return Spot((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2)


def _holding(point: Spot, spots: Sequence[Spot]) -> Spot:
    radii = (spot.radius for spot in spots)
    return point._replace(radius=max(map(add, point.metres_to_each(spots), radii)))


def is_in_pieces(spots: Sequence[Spot], gap: float) -> bool:
    """Tell whether some points fall into groups with gaps of one to two times some metres."""
    squares = np.floor(in_metres(coordinates_of(spots), spots[0]) / gap).astype(int).tolist()
    unreached = set(map(tuple, squares))
    edge = [unreached.pop()]
    while edge:
        x, y = edge.pop()
        touching = unreached.intersection(product((x - 1, x, x + 1), (y - 1, y, y + 1)))
        unreached -= touching
        edge += touching
    return bool(unreached)


class Path:
    """A line that can be walked along."""

    def __init__(self, line: Line, areas: Areas) -> None:
        self.line, self.areas = line, areas

    @cached_property
    def _steps(self) -> list[tuple[float, float, float, float, float]]:
        """Each step's start, its reach east and north, and its length, in degrees of latitude."""
        squeeze = self._squeeze
        return [
            (x1, y1, east, north, math.hypot(east, north))
            for (x1, y1), (x2, y2) in pairwise(self.line.tolist())
            for east, north in [((x2 - x1) * squeeze, y2 - y1)]
        ]

    @cached_property
    def ends(self) -> list[list[float]]:
        """The first and the last vertex."""
        return [self.line[0].tolist(), self.line[-1].tolist()]

    @cached_property
    def _squeeze(self) -> float:
        return math.cos(math.radians(self.line[0, 1]))

    @cached_property
    def metres(self) -> float:
        """The length."""
        return sum(length for *_, length in self._steps) * METRES_PER_DEGREE

    def along(self, share: float, metres_left: float = 0.0, radius: float = 0.0) -> Spot:
        """Walk a share of the length, then step aside."""
        remaining = share * self.metres / METRES_PER_DEGREE
        for x, y, east, north, length in self._steps:
            if length and remaining <= length * (1 + 1e-9):
                forward, left = remaining / length, metres_left / METRES_PER_DEGREE / length
                x += (east * forward - north * left) / self._squeeze
                return Spot(x, y + north * forward + east * left, self.areas, radius)
            remaining -= length
        longitude, latitude = self.line[-1].tolist()
        return Spot(longitude, latitude, self.areas, radius)

    def samples(self, first: float = 0.0, last: float = 1.0, every: float = 100.0) -> list[Spot]:
        """Return points from one share of the length to another, the middle one among them."""
        n_steps = 2 * math.ceil(abs(last - first) * self.metres / every / 2 + 1e-9)
        return [self.along(first + (last - first) * i / n_steps) for i in range(n_steps + 1)]
