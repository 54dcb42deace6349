"""Where the numbers of one street lie."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..places.keys import place_key
from ..store import Houses, Line, Segment
from .geometry import Areas, Path, Spot, centre, linestrings, middle
from .numbers import (
    MARKERS,
    NUMBERS_IN_BLOCK,
    HouseNumber,
    Number,
    read_house_numbers,
)
from .ranges import HOUSE_METRES, Side, oriented, sides_of

_NEIGHBOUR_METRES = 75
_NEIGHBOUR_NUMBERS = 10
#: The reach that is assumed for a street of which the data has a single point.
_STREET_POINT_METRES = 200
# A block without address points is placed between those of the next blocks, up to this far apart.
_WIDEST_GAP_NUMBERS, _WIDEST_GAP_METRES = 400, 600
_WIDEST_RANGE = 30
# Records systems and registers write 0 for a number that is not known.
_UNKNOWN_HOUSE = HouseNumber("", 0)
#: French suffixes, and the letters that forms have for them.
_SAME_SUFFIX = {"b": "bis", "t": "ter", "q": "quater", "bis": "b", "ter": "t", "quater": "q"}


class Site(NamedTuple):
    """Where a number may lie on one street.

    Attributes:
        label: What goes before the street's name: `212`, `near 212`, `200 block of`.
        is_scattered: The points are houses, so the street runs between them.
    """

    level: str
    label: str
    spots: list[Spot]
    is_scattered: bool = False


@cache
def areas_of(cell: str) -> Areas:
    """Return the keys of the towns and postcodes in a stored cell."""
    return frozenset(filter(None, map(place_key, cell.split(";"))))


class Layout:
    """One street's lines, ranges and address points."""

    def __init__(self, segments: Sequence[Segment], houses: Houses, number_follows: bool) -> None:
        self.paths = [Path(segment.line, areas_of(segment.areas)) for segment in segments]
        self.sides = sides_of(self.paths, segments)
        self._rows, self._number_follows = houses, number_follows
        #: For each prefix and value, the suffixes with their rows of the address points.
        self._houses: dict[str, dict[int, list[tuple[str, int]]]] = {}
        self._add_houses(
            (number, row)
            for row, cell in enumerate(houses.numbers)
            for number in read_house_numbers(cell)
            if number != _UNKNOWN_HOUSE
        )
        pairs = [
            (HouseNumber(prefix, value), row)
            for prefix, values in self._houses.items()
            if prefix.endswith(("-", "/"))
            for value, doors in values.items()
            for _, row in doors
        ]
        n_compound = sum(pair.prefix[-1] == "-" and not pair.spanned() for pair, _ in pairs)
        #: Whether 34-12 is one number here, as in Queens, Hawaii or Bogotá.
        self.is_compound = 3 * n_compound > sum(map(bool, houses.numbers)) or any(
            side.prefix.endswith("-") for side in self.sides
        )
        if not self.is_compound:
            self._add_houses(
                (HouseNumber("", v), row)
                for pair, row in pairs
                for v in pair.houses(number_follows)
            )
        self._blocks: dict[tuple[str, int, int], Site | None] = {}

    def point(self, row: int, radius: float = HOUSE_METRES) -> Spot:
        """Return one of the address points."""
        _, areas, longitudes, latitudes = self._rows
        return Spot(longitudes[row], latitudes[row], areas_of(areas[row]), radius)

    @cached_property
    def coordinates(self) -> Line:
        """A row of longitude and latitude for each address point."""
        return np.column_stack([self._rows.longitudes, self._rows.latitudes])

    @property
    def has_numbers(self) -> bool:
        """Whether the data gives any house number on the street."""
        return bool(self.sides or self._houses)

    @cached_property
    def lines(self) -> Any:
        """The lines in degrees, as an array of shapely's."""
        return linestrings([path.line for path in self.paths])

    @cached_property
    def tree(self) -> Any:
        """A spatial index of `lines`."""
        return shapely.STRtree(self.lines)

    @cached_property
    def whole(self) -> list[Spot]:
        """Points from end to end of the street."""
        if self.paths:
            return [spot for path in self.paths for spot in path.samples(every=200)]
        if len(self.coordinates) == 1:
            return [self.point(0, _STREET_POINT_METRES)]
        return list(map(self.point, range(len(self.coordinates))))

    def sites(self, number: Number) -> list[Site]:
        """Return each place that a number can mean here. Several are rivals."""
        house, first = number.house, number.house.first_of_pair
        if number.last is not None:
            return self._range(house.prefix, house.value, number.last, number.is_block)
        if first is not None and not self.is_compound:
            return self._pair(number, first)
        if number.is_block:
            return self._hundred(self.as_numbered_here(house)[0])
        forms = self.as_numbered_here(house)
        return [site for form in forms if (site := self._house(form))]

    def neighbours(self, house: HouseNumber) -> Site | None:
        """Place a number that the data lacks, beside the nearest numbers of its block."""
        if house.prefix in MARKERS or house[:2] == _UNKNOWN_HOUSE[:2]:
            return None
        houses = self._houses.get(house.prefix, {})
        block = house.value // NUMBERS_IN_BLOCK
        # Where few of the numbers are used, they measure distance, so a hundred stay close by.
        is_sparse = len(houses) > 3 and max(houses) - min(houses) > 4 * len(houses)
        found = [
            (abs(value - house.value), self.point(row))
            for value, doors in houses.items()
            if abs(value - house.value) <= _NEIGHBOUR_NUMBERS
            or (is_sparse and value // NUMBERS_IN_BLOCK == block)
            for _, row in doors
        ]
        for side in self.sides:
            nearest = side.nearest(house.value)
            is_close = nearest // NUMBERS_IN_BLOCK == block
            if side.prefix == house.prefix and (
                is_close or abs(nearest - house.value) <= _NEIGHBOUR_NUMBERS
            ):
                found.append((abs(nearest - house.value), self._along(side, nearest)))
        if not found:
            return None
        found.sort(key=lambda pair: pair[0])
        least, nearest_spot = found[0]
        # A close number in another town is no evidence against a slightly further one.
        spots = [
            spot._replace(radius=_NEIGHBOUR_METRES + 2 * min(gap, 50))
            for gap, spot in found
            if gap <= least + 1 or (spot.metres_to(nearest_spot) > 1000 and gap <= least + 10)
        ]
        return Site("block", f"near {house}", spots)

    def block(self, prefix: str, low: int, high: int, label: str) -> Site | None:
        """Return points along the part of the street that has some numbers."""
        if (prefix, low, high) not in self._blocks:
            self._blocks[prefix, low, high] = self._find_block(prefix, low, high)
        site = self._blocks[prefix, low, high]
        return site and site._replace(label=label)

    def numbers_in(self, prefix: str, low: int, high: int) -> int:
        """Count the house numbers that the data allows between two."""
        ranged = {
            value
            for least, most, side in self._spans
            if side.prefix == prefix
            for value in range(max(least, low + (least - low) % 2), min(most, high) + 1, 2)
        }
        houses = sum(low <= value <= high for value in self._houses.get(prefix, ()))
        return max(len(ranged), houses)

    def has_door(self, house: HouseNumber) -> bool:
        """Tell whether an address point has a number, with its suffix."""
        doors = self._houses.get(house.prefix, {}).get(house.value, ())
        return any(suffix == house.suffix for suffix, _ in doors)

    def closest_number(self, house: HouseNumber) -> HouseNumber | None:
        """Return the number of the street that differs least from one."""
        values = [side.nearest(house.value) for side in self.sides if side.prefix == house.prefix]
        values += self._houses.get(house.prefix, ())
        closest = min(values, key=lambda value: abs(value - house.value), default=None)
        return None if closest is None else HouseNumber(house.prefix, closest)

    def number_at(self, point: Spot) -> tuple[float, HouseNumber] | None:
        """Return the number that lies nearest a point, after its distance in metres."""
        found = [
            (point.metres_to(self.point(row)), HouseNumber(prefix, value))
            for prefix, houses in self._houses.items()
            for value, doors in houses.items()
            for _, row in doors
        ]
        target = shapely.Point(point.longitude, point.latitude)
        for side in self.sides:
            share = shapely.LineString(side.path.line).project(target, normalized=True)
            part = min(max((share - side.start) / (side.end - side.start), 0), 1)
            value = round(side.first + part * (side.last - side.first))
            gap = point.metres_to(side.path.along(side.share(value), side.side))
            found.append((gap, HouseNumber(side.prefix, value)))
        return min((pair for pair in found if pair[1].prefix not in MARKERS), default=None)

    def as_numbered_here(self, house: HouseNumber) -> list[HouseNumber]:
        """Put back what people leave out: the hyphen of 34-12, or the N of N1234."""
        if house.prefix:
            return [house]
        prefixes = {*self._houses, *(side.prefix for side in self.sides)}.difference(MARKERS)
        if self.is_compound:
            splits = (divmod(house.value, size) for size in (100, 1000))
            forms = [HouseNumber(f"{first}-", rest, house.suffix) for first, rest in splits]
            return [form for form in forms if form.prefix in prefixes] or [house]
        if len(prefixes) == 1 and (only := min(prefixes)).isalpha():
            return [house._replace(prefix=only)]
        return [house]

    def _add_houses(self, numbered: Iterable[tuple[HouseNumber, int]]) -> None:
        for (prefix, value, suffix), row in numbered:
            self._houses.setdefault(prefix, {}).setdefault(value, []).append((suffix, row))

    def _points_numbered(self, prefix: str, value: int) -> list[Spot]:
        return [self.point(row) for _, row in self._houses[prefix][value]]

    def _along(self, side: Side, value: int) -> Spot:
        return side.path.along(oriented(side, self.sides).share(value))

    def _sides_over(self, low: int, high: int) -> list[Side]:
        """Return the sides that have any number between two."""
        return [side for least, most, side in self._spans if least <= high and low <= most]

    @cached_property
    def _spans(self) -> list[tuple[int, int, Side]]:
        return [(min(s.first, s.last), max(s.first, s.last), s) for s in self.sides]

    def _house(self, house: HouseNumber) -> Site | None:
        """Place a house: at its address point, or along the side whose range has its parity."""
        if house == _UNKNOWN_HOUSE:
            return None
        if doors := self._houses.get(house.prefix, {}).get(house.value):
            for suffix in (house.suffix, _SAME_SUFFIX.get(house.suffix)):
                if spots := [self.point(row) for own, row in doors if own == suffix]:
                    return Site("address", str(house._replace(suffix=suffix or "")), spots)
            if house.suffix.startswith("."):
                return self._between_markers(house)
            spots = [self.point(row, 2 * HOUSE_METRES) for _, row in doors]
            return Site("address", str(house._replace(suffix="")), spots)
        spots = [
            oriented(side, self.sides).house(house.value)
            for side in self._sides_over(house.value, house.value)
            if side.prefix == house.prefix and house.value % 2 in (side.first % 2, side.last % 2)
        ]
        return Site("address", str(house), spots) if spots else None

    def _between_markers(self, marker: HouseNumber) -> Site | None:
        if marker.value + 1 not in self._houses[marker.prefix]:
            return None
        one, other = (
            middle(self._points_numbered(marker.prefix, marker.value + i)) for i in (0, 1)
        )
        line = np.array([one[:2], other[:2]])
        path = Path(line, one.areas)
        return Site("block", str(marker), [path.along(float(marker.suffix), 0, path.metres / 4)])

    def _pair(self, number: Number, first: int) -> list[Site]:
        """Read two numbers on a street where they are not one: a range, or a house and a unit."""
        house, second = number.house, number.house.value
        if not number.is_block and (literal := self._house(house)):
            return [literal]
        if house.prefix.endswith("/"):
            if self._number_follows or first >= 100 > second:
                return self._houses_among([first], house.suffix)
            # Australia writes the unit first, but 150/550 may also be two houses.
            found = self._houses_among([second], house.suffix)
            if first >= 100 and first != second and abs(first - second) <= _WIDEST_RANGE:
                return found and self._range("", min(first, second), max(first, second), False)
            return found and found + self._houses_among([first] * (first >= 100), "")
        # 1200-99 is short for 1200-1299.
        last = first - first % 100 + second if first >= 100 > second >= 10 else second
        is_blocks = first % 100 < 2 and (last % 100 > 97 or last % 100 == 0 < first // 100)
        if first <= last and (number.is_block or is_blocks):
            return self._range("", first, last, True)
        if first < last <= first + _WIDEST_RANGE and (last - first) % 2 == 0:
            return self._range("", first, last, False)
        if number.is_block:
            return []
        if self._number_follows or (first >= 100 and second < 10):
            return self._houses_among([first], "")
        if second >= 100 or first < 10:
            # Canada writes the unit first. A long one may be the house instead.
            found = self._houses_among([second], house.suffix)
            return found and found + self._houses_among([first] * (first >= 100), "")
        # The data may hold 34-12 as 3412.
        found = self._houses_among([first * 100 + second], house.suffix)
        return found and found + self._houses_among([first] * (first >= 100), "")

    def _houses_among(self, values: Sequence[int], suffix: str) -> list[Site]:
        return [site for value in values if (site := self._house(HouseNumber("", value, suffix)))]

    def _range(self, prefix: str, low: int, high: int, is_block: bool) -> list[Site]:
        if is_block and high % NUMBERS_IN_BLOCK == 0:
            high += NUMBERS_IN_BLOCK - 1
        if (
            not is_block
            and high - low <= _WIDEST_RANGE
            and (sites := self._houses_among([low, high], ""))
        ):
            spots = [spot for site in sites for spot in site.spots]
            return [Site("address", f"{low}-{high}", spots)]
        is_hundred = low % NUMBERS_IN_BLOCK < 2 and 96 < high - low < NUMBERS_IN_BLOCK
        label = f"{low - low % 2} block of" if is_hundred else f"{low}-{high} block of"
        site = self.block(prefix, low, high, label)
        if not site and low // NUMBERS_IN_BLOCK == high // NUMBERS_IN_BLOCK:
            return self._hundred(HouseNumber(prefix, low))
        return [site] if site else []

    def _hundred(self, house: HouseNumber) -> list[Site]:
        """Find a hundred block. The 20 block is 20 to 29 if the data has those."""
        prefix, value, _ = house
        if (
            0 < value < NUMBERS_IN_BLOCK
            and not prefix
            and (site := self.block(prefix, value, value + 9, f"{value} block of"))
        ):
            return [site]
        low = value - value % NUMBERS_IN_BLOCK
        label = f"{HouseNumber(prefix, low)} block of"
        site = self.block(prefix, low, low + NUMBERS_IN_BLOCK - 1, label)
        return [site] if site else []

    def _find_block(self, prefix: str, low: int, high: int) -> Site | None:
        spots = []
        for side in self._sides_over(low, high):
            lowest, highest = side.nearest(low), side.nearest(high)
            if side.prefix == prefix and low <= lowest and highest <= high:
                if abs(side.last - side.first) > highest - lowest:
                    side = oriented(side, self.sides)
                is_whole = side.first == side.last
                start, end = (
                    (side.start, side.end) if is_whole else map(side.share, (lowest, highest))
                )
                # A range that only touches the block, as 100-200 does the 200s, is not part of it.
                if is_whole or highest - lowest > 1 or abs(side.last - side.first) < 10:
                    spots += side.path.samples(start, end, every=50)
        if spots:
            return Site("block", "", spots)
        spots = [
            # A block runs on past its last houses, to the corners.
            self.point(row, 2 * HOUSE_METRES)
            for value, doors in self._houses.get(prefix, {}).items()
            if low <= value <= high
            for _, row in doors
        ]
        if not spots and high - low >= NUMBERS_IN_BLOCK - 1:
            spots = self._across_gap(prefix, (low + high) // 2)
        return Site("block", "", spots, is_scattered=True) if spots else None

    def _across_gap(self, prefix: str, value: int) -> list[Spot]:
        """Place a block without numbers on the ground that lies between the next ones."""
        ends = [(side.nearest(value), side) for side in self.sides if side.prefix == prefix]
        values = [*self._houses.get(prefix, ()), *(end for end, _ in ends)]
        below = max((each for each in values if each < value), default=None)
        above = min((each for each in values if each > value), default=None)
        if below is None or above is None or above - below > _WIDEST_GAP_NUMBERS:
            return []
        lower, upper = (
            [self._along(side, end) for end, side in ends if end == each]
            or self._points_numbered(prefix, each)
            for each in (below, above)
        )
        one, other = centre(lower), centre(upper)
        path = Path(np.array([one[:2], other[:2]]), lower[0].areas)
        # Where the two touch, the numbers skip the block.
        is_skipped = path.metres < _NEIGHBOUR_METRES
        if is_skipped or path.metres + one.radius + other.radius > _WIDEST_GAP_METRES:
            return []
        share = (value - below) / (above - below)
        return [path.along(share, 0, path.metres * max(share, 1 - share))]
