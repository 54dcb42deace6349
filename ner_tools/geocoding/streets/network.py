"""A locator's streets, and the places on them that a reading's parts may mean."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
import shapely

from ..offsets import bearing_of
from ..store import Line, Store
from .choice import Option
from .crossings import crossing_spots, on_side, run_towards, stretch_between
from .geometry import Spot, coordinates_of, in_degrees, linestrings, middle
from .layout import Layout, Site
from .names import DOUBTFUL, ROUTE, Candidates, StreetIndex
from .numbers import HouseNumber, Number
from .stored_keys import load_keys

# One of two namesakes may meet the street twice, as a crescent does.
_SAME_CROSSING_METRES = 200
_MOST_CANDIDATES = 40
_LONGER_STRETCH = 5
# Where to look for the next cross street. One that meets a street more often runs along it.
_POINTS_TO_NEXT_STREET, _CROSS_STREET_METRES, _MOST_MEETINGS = 100, 100, 8


class Network:
    """Loads each street when it is first needed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.index = StreetIndex(load_keys(store))
        self.layout = lru_cache(5_000)(self._layout)
        self._meetings = lru_cache(50_000)(self._find_meetings)

    def title(self, street: int) -> str:
        """Return a street's name as the reference data first writes it."""
        return self.index.streets[street].title

    def likeliest_title(self, candidates: Candidates) -> str:
        """Return the name of the street that loses the fewest points."""
        return self.title(min(candidates, key=candidates.__getitem__))

    def numbered(self, candidates: Candidates, number: Number) -> list[Option]:
        """List the houses, blocks or markers that the data has for a number."""
        return self._options(candidates, number, lambda layout: layout.sites(number))

    def beside(self, candidates: Candidates, number: Number) -> list[Option]:
        """List the places next to a house number that the data lacks."""

        def sites(layout: Layout) -> list[Site]:
            is_house = not number.is_block and number.last is None
            return [site] if is_house and (site := layout.neighbours(number.house)) else []

        return self._options(candidates, number, sites)

    def nearest_numbers(self, candidates: Candidates, number: Number) -> list[Option]:
        """List the number of each street that differs least from one, however far off that is."""

        def sites(layout: Layout) -> list[Site]:
            closest = layout.closest_number(number.house)
            return layout.sites(Number(closest, number.is_block)) if closest else []

        return self._options(candidates, None, sites)

    def whole(self, candidates: Candidates) -> list[Option]:
        """List whole streets."""
        return self._options(
            candidates, None, lambda layout: [Site("street", "", layout.whole, not layout.paths)]
        )

    def crossings(self, ones: Candidates, others: Candidates) -> list[Option]:
        """List the crossings of every pair of streets."""
        return [
            Option(
                f"{self.title(one)} & {self.title(other)}",
                "intersection",
                spots,
                one_loss + other_loss,
                _tier(one_loss) + _tier(other_loss),
            )
            for one, one_loss in _likeliest(ones)
            for other, other_loss in _likeliest(others)
            if (spots := self._meetings(min(one, other), max(one, other)))
        ]

    def stretches(self, streets: Candidates, ones: Candidates, others: Candidates) -> list[Option]:
        """List the middles of a street's stretches between two others."""
        options = [
            Option(
                f"{self.title(street)} between {self.title(one)} and {self.title(other)}",
                "block",
                [stretch_between(self.layout(street), start, end)._replace(areas=start.areas)],
                loss + one_loss + other_loss,
                _tier(loss) + _tier(one_loss) + _tier(other_loss),
            )
            for street, loss in _likeliest(streets)
            for one, one_loss, start in self._ends(street, ones)
            for other, other_loss, end in self._ends(street, others)
            if one != other
        ]
        # A far longer one joins a crossing to its namesake in another town.
        longest = _LONGER_STRETCH * min((option.spots[0].radius for option in options), default=0)
        return [option for option in options if option.spots[0].radius <= max(longest, 500)]

    def sides(self, streets: Candidates, others: Candidates, wind: str) -> list[Option]:
        """List a street's stretches on one side of another, such as `nw`, to the next street."""
        return [
            Option(
                f"{self.title(street)} {wind.upper()} of {self.title(other)}",
                "block",
                [spot],
                loss + other_loss,
                _tier(loss) + _tier(other_loss),
            )
            for street, loss in _likeliest(streets)
            for other, other_loss, start in self._ends(street, others)
            if (spot := self._next_block(street, other, start, bearing_of(wind) or 0.0))
        ]

    def by_cross_street(self, candidates: Candidates, house: HouseNumber) -> list[Option]:
        """Place Colombia's `Calle 26 # 7-45`, which is 45 m from the corner of Carrera 7."""
        streets = self.index.streets
        return [
            option._replace(
                title=f"near {self.title(street)} # {house}",
                level="block",
                spots=[spot._replace(radius=spot.radius + house.value) for spot in option.spots],
            )
            for street, loss in candidates.items()
            if streets[street].name.core[0].isdecimal() and house.prefix.endswith("-")
            for other in self.index.numbered(house.prefix[:-1])
            if streets[other].name.type != streets[street].name.type and house.value < 200
            for option in self.crossings(
                {street: loss}, {other: int(bool(streets[other].name.after))}
            )
        ]

    def streets_near(self, spots: Sequence[Spot], metres: float) -> set[int]:
        """Return the streets that have a line or an address point near any of some points."""
        rows = self._tree[1][self._shapes_near(spots, metres)]
        return {street for row in set(rows.tolist()) for street in self._streets_of_row[row]}

    def vertices_near(self, spot: Spot, metres: float) -> Line:
        """Return the vertices of the lines and the address points that come near a point."""
        shapes = self._tree[0].geometries[self._shapes_near([spot], metres)]
        vertices: Line = shapely.get_coordinates(shapes)
        return vertices

    def nearest_point(self, candidates: Candidates, spot: Spot) -> Spot | None:
        """Return the point on some streets' lines that is nearest to a spot, if they have lines."""
        point = shapely.Point(spot.longitude, spot.latitude)
        lines = [line for street, _ in _likeliest(candidates) for line in self.layout(street).lines]
        ends = shapely.get_coordinates(shapely.shortest_line(lines, point))[::2] if lines else ()
        return min((Spot(float(x), float(y)) for x, y in ends), key=spot.metres_to, default=None)

    def has_route(self, number: str) -> bool:
        """Tell whether some route has this number."""
        return self.index.has_core(ROUTE + number)

    def address_on(self, street: int, label: str) -> str:
        """Write a number and a street in the order of the locator's language."""
        if not self.index.vocabulary.number_follows or label.endswith(" of"):
            return f"{label} {self.title(street)}".lstrip()
        near = "near " * label.startswith("near ")
        return f"{near}{self.title(street)} {label.removeprefix(near)}".rstrip()

    def _options(
        self, candidates: Candidates, number: Number | None, sites: Callable[[Layout], list[Site]]
    ) -> list[Option]:
        return [
            Option(
                self.address_on(street, site.label),
                site.level,
                site.spots,
                loss,
                _tier(loss),
                site.is_scattered,
            )
            for street, loss in _likeliest(candidates)
            if loss < DOUBTFUL and not (number and self._holds_direction(number, street, loss))
            for site in sites(self.layout(street))
        ]

    def _holds_direction(self, number: Number, street: int, loss: int) -> bool:
        """Tell whether the letter of "212N Elm St" is a direction that a street lacks."""
        letter = number.house.suffix
        if letter not in ("n", "s", "e", "w") or self.index.vocabulary.number_follows:
            return False
        if loss and self.index.streets[street].name.before:
            return True
        # Houses are lettered as far as E, but seldom further.
        return not (letter == "e" or number.is_block or self.layout(street).has_door(number.house))

    def _ends(self, street: int, others: Candidates) -> Iterator[tuple[int, int, Spot]]:
        for other, loss in _likeliest(others):
            if spots := self._meetings(min(street, other), max(street, other)):
                end = middle(spots)
                is_one = max(map(end.metres_to, spots)) <= _SAME_CROSSING_METRES
                yield from ((other, loss, spot) for spot in ([end] if is_one else spots[:8]))

    def _next_block(self, street: int, other: int, start: Spot, bearing: float) -> Spot | None:
        """Return the middle of a street's stretch from a crossing to the next, or to its end."""
        layout = self.layout(street)
        if not (run := run_towards(layout, start, bearing)):
            return None
        # Streets that share a line with either are its other names.
        shared = {*self.index.streets[street].ids, *self.index.streets[other].ids}
        ends = [run[-1]]
        for each in self.streets_near(run[:_POINTS_TO_NEXT_STREET], _CROSS_STREET_METRES):
            if shared.isdisjoint(self.index.streets[each].ids):
                meetings = self._meetings(min(street, each), max(street, each))
                ends += meetings if len(meetings) <= _MOST_MEETINGS else []
        end = Spot(*on_side(coordinates_of(ends), start, bearing)[0].tolist())
        spot = stretch_between(layout, start, end)
        return spot._replace(radius=spot.radius + start.radius)

    def _shapes_near(self, spots: Sequence[Spot], metres: float) -> "np.ndarray":
        points, reach = shapely.points(coordinates_of(spots)), in_degrees(metres, spots[0].latitude)
        return np.unique(self._tree[0].query(points, "dwithin", reach)[1])

    @cached_property
    def _tree(self) -> tuple[shapely.STRtree, "np.ndarray"]:
        """Index every line and address point, with the id of its street's row."""
        lines, points = self._store.all_lines(), self._store.all_points()
        shapes = linestrings([line for _, line in lines])
        owners = np.array([row for row, _ in lines] + points[:, 0].tolist(), int)
        return shapely.STRtree([*shapes, *shapely.points(points[:, 1:])]), owners

    @cached_property
    def _streets_of_row(self) -> dict[int, list[int]]:
        streets = defaultdict(list)
        for number, street in enumerate(self.index.streets):
            for row in street.ids:
                streets[row].append(number)
        return streets

    def _layout(self, street: int) -> Layout:
        ids = self.index.streets[street].ids
        follows = self.index.vocabulary.number_follows
        return Layout(self._store.segments(ids), self._store.houses(ids), follows)

    @cached_property
    def _highway_rows(self) -> set[int]:
        types = self.index.vocabulary.highway_types
        highways = (
            s for s in self.index.streets if s.name.core[0] == ROUTE or s.name.type in types
        )
        return {row for street in highways for row in street.ids}

    def _find_meetings(self, one: int, other: int) -> list[Spot]:
        if one == other:
            return []
        rows = self.index.streets[one].ids + self.index.streets[other].ids
        has_highway = not self._highway_rows.isdisjoint(rows)
        return crossing_spots(self.layout(one), self.layout(other), has_highway=has_highway)


def _likeliest(candidates: Candidates) -> list[tuple[int, int]]:
    """Return streets with their losses; none if there are too many to tell apart."""
    return list(candidates.items()) if len(candidates) <= _MOST_CANDIDATES else []


def _tier(loss: int) -> int:
    return 0 if loss == 0 else 1 if loss < DOUBTFUL else 3
