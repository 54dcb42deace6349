"""Make a point vague: the middle of its block, or its crossing."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
import shapely

from ..matches import Match
from ..store import Line
from .geometry import Spot, centre, coordinates_of, from_metres, in_metres, middle
from .names import ROUTE
from .network import Network
from .numbers import NUMBERS_IN_BLOCK, HouseNumber
from .readings import Reading

#: A block with fewer house numbers than this would point at a house.
FEWEST_NUMBERS = 4
# A point further than this from a street is not on it.
_REACH_METRES = 150
_AT_CROSSING_METRES = 60
# Further off, a block of the same name and number is another town's.
_SAME_BLOCK_METRES = 1500
# A shorter line is the front of one building, whatever its range.
_SHORTEST_BLOCK_METRES = 30
_CLEAR_METRES = 15
#: Metres east and north, the shortest first.
_STEPS = np.array(
    [
        (metres * np.cos(angle), metres * np.sin(angle))
        for metres in (0, 8, 16, 24, 32)
        for angle in np.arange(12) * np.pi / 6
    ]
)


class _Block(NamedTuple):
    """The points of a block, and its middle unless it has too few houses."""

    spots: Sequence[Spot]
    match: Match | None


class Blocks:
    """Every point of one block gets the same answer, so the answer tells nothing more."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._blocks_numbered = cache(self._find_blocks)

    def around(self, point: Spot, reading: Reading | None) -> Match | None:
        """Use the streets of the point's address if it is still there, and else the nearest."""
        parts = reading.parts if reading else ()
        if len(parts) == 2:
            for option in self._network.crossings(*(part.mention.candidates for part in parts)):
                spots = [s for s in option.spots if s.metres_to(point) < _SAME_BLOCK_METRES / 4]
                if spots and _is_at(spots, point):
                    return _match(middle(spots), option.title, "intersection")
        if len(parts) == 1 and (number := parts[0].number):
            candidates = parts[0].mention.candidates
            for street in sorted(candidates, key=candidates.__getitem__):
                layout = self._network.layout(street)
                sites = layout.sites(number)
                # A number that the data lacks lies beside its neighbours, often at a corner.
                if not sites and (beside := layout.neighbours(number.house)):
                    sites = [beside]
                is_there = any(_is_at(site.spots, point) for site in sites)
                if is_there and (layout.is_compound or not number.house.prefix):
                    return self._block(street, layout.as_numbered_here(number.house)[0], point)
        found = [
            (*nearest, street)
            for street in self._network.streets_near([point], 2 * _REACH_METRES)
            if (nearest := self._network.layout(street).number_at(point))
        ]
        if not found:
            return None
        streets = self._network.index.streets
        gap, house, street = min(
            found,
            key=lambda each: (round(each[0]), streets[each[2]].name.core[0] == ROUTE, each[2]),
        )
        return self._block(street, house, point) if gap <= _REACH_METRES else None

    def _block(self, street: int, house: HouseNumber, point: Spot) -> Match | None:
        low = house.value - house.value % NUMBERS_IN_BLOCK
        blocks = self._blocks_numbered(street, HouseNumber(house.prefix, low))
        if len(blocks) < 2:
            return blocks[0].match if blocks else None
        return min(blocks, key=lambda block: min(map(point.metres_to, block.spots))).match

    def _find_blocks(self, street: int, first: HouseNumber) -> list[_Block]:
        """List a street's blocks of one number. Each town may have one."""
        layout = self._network.layout(street)
        numbers = first.prefix, first.value, first.value + NUMBERS_IN_BLOCK - 1
        site = layout.block(*numbers, f"{first} block of")
        if not site or layout.numbers_in(*numbers) < FEWEST_NUMBERS:
            return []
        title, blocks = self._network.address_on(street, site.label), []
        for spots in _clusters(site.spots):
            if site.is_scattered:
                is_enough = len({spot[:2] for spot in spots}) >= FEWEST_NUMBERS
                vague = self._between_houses(centre(spots), layout.coordinates)
            else:
                vague = middle(spots)
                is_enough = 2 * vague.radius >= _SHORTEST_BLOCK_METRES
            blocks.append(_Block(spots, _match(vague, title, "block") if is_enough else None))
        return blocks

    def _between_houses(self, spot: Spot, houses: Line) -> Spot:
        """Step clear of the address points: the centre of a row of houses is the middle house."""
        points = np.concatenate([houses, self._network.vertices_near(spot, 2 * _REACH_METRES)])
        gaps = np.linalg.norm(in_metres(points, spot) - _STEPS[:, None], axis=2).min(axis=1)
        step = _STEPS[gaps.clip(max=_CLEAR_METRES).argmax()]
        return from_metres(step, spot)._replace(radius=spot.radius + float(np.hypot(*step)))


def _is_at(spots: Sequence[Spot], point: Spot) -> bool:
    """A divided road's crossing is placed between its points, and so may a house be."""
    return min(map(point.metres_to, (*spots, centre(spots)))) <= _AT_CROSSING_METRES


def _clusters(spots: Sequence[Spot]) -> list[Sequence[Spot]]:
    """Group points that are linked by short steps, so that a long rural block stays whole."""
    if 2 * centre(spots).radius <= _SAME_BLOCK_METRES:
        return [spots]
    points = shapely.points(in_metres(coordinates_of(spots), spots[0]))
    areas = shapely.get_parts(shapely.buffer(shapely.multipoints(points), _SAME_BLOCK_METRES / 2))
    return [list(compress(spots, shapely.contains(area, points))) for area in areas]


def _match(spot: Spot, title: str, level: str) -> Match:
    return Match("M", "", spot.longitude, spot.latitude, 100, title, level, round(spot.radius))
