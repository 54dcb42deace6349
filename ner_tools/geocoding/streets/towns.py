"""Hold an address to the town that it names."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Literal

import numpy as np
import shapely
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..places.keys import folded, place_key
from ..store import Line, Store
from .geometry import Spot, in_metres
from .known_towns import Centre, keys_around, region_keys, towns_around, towns_named
from .layout import areas_of
from .numbers import is_postcode
from .word_lists import country_codes, states_of

_DISTRICT_METRES, _FURTHEST_METRES = 4000, 15_000
_BORDER_METRES, _UNMARKED_METRES = 300, 500
# Data that covers a town has streets on all sides of its centre within the first reach, but for
# the second, which allows for a centre on a waterfront.
_SURROUNDING_METRES, _WATERFRONT_METRES = 2000, 150
# A town of a city's own county may be a district of it, if the city is this many times larger.
_DISTRICTS_IN_CITY = 5
_NEIGHBOURING_DEGREES = 1.0
_LARGE_TOWN = 50_000
_SHORTEST_MISSPELT = 5
# A name that this many towns share is a district's too, unless one is well known or close.
_COMMON_NAME_TOWNS, _WELL_KNOWN_TOWN, _CLOSE_DEGREES = 4, 150_000, 0.4
# So is that of towns on other continents, unless one is this large.
_WORLD_CITY, _CONTINENT_DEGREES = 250_000, 45


#: Which towns count: the locator's own, also those at its edge, also those within a degree, also
#: large ones, also those of its state, or any on earth.
Scope = Literal["own", "near", "neighbouring", "likely", "regional", "any"]


class Towns:
    """A locator's towns: those that its rows name, and those that it has as places."""

    def __init__(self, store: Store, vertices_near: Callable[[Spot, float], Line]) -> None:
        self._store, self._vertices_near = store, vertices_near
        self._is_covered = cache(self._find_is_covered)
        self._own_centres = lru_cache(10_000)(self._find_own_centres)
        self._is_next_door = cache(self._find_is_next_door)
        self._names = [key for key in store.towns if not is_postcode(key)]
        #: Whether the rows name their towns, so that any other town is not theirs.
        self.are_known = bool(self._names)

    def is_town(self, name: str, scope: Scope = "own") -> bool:
        """Tell whether a phrase is the name of a town."""
        key = place_key(name)
        if key in self._store.towns or self._own_centres(key):
            return True
        return scope != "own" and any(
            scope == "any"
            or (scope in ("likely", "regional") and centre.population >= _LARGE_TOWN)
            or (scope == "regional" and centre.region in self._regions)
            or self._is_within(centre, 0.1 if scope == "near" else _NEIGHBOURING_DEGREES)
            for centre in towns_named(key)
        )

    def may_be_district(self, name: str) -> bool:
        """Tell whether a reader would take "in Georgetown" for a part of the locator's city."""
        namesakes = towns_named(place_key(name))
        if not namesakes or self.is_town(name):
            return False
        if len(namesakes) < _COMMON_NAME_TOWNS:
            return not any(
                town.population >= _WORLD_CITY or self._is_within(town, _CONTINENT_DEGREES)
                for town in namesakes
            )
        return not any(
            town.region in self._regions
            or self._is_within(town, _CLOSE_DEGREES)
            or (town.population >= _WELL_KNOWN_TOWN and town.country in self.countries)
            for town in namesakes
        )

    def is_misspelt(self, name: str) -> bool:
        """Tell whether a phrase is one letter from a town that the rows name, or a near one."""
        key = place_key(name)
        if len(key) < _SHORTEST_MISSPELT or is_postcode(key):
            return False
        names = self._names + (self._near_names if " " in name else [])
        found = process.extractOne(key, names, scorer=OSA.distance, score_cutoff=1)
        return bool(found and (found[1] or key in self._store.towns))

    @cached_property
    def _near_names(self) -> list[str]:
        return keys_around(self._store.extent, _NEIGHBOURING_DEGREES)

    def is_region(self, name: str) -> bool:
        """Tell whether a name is that of a state or province."""
        return bool(name) and place_key(name) in region_keys()

    def is_another_region(self, name: str) -> bool:
        """Tell whether a name is that of a state or province with no town around the locator."""
        around = {town.region for town in self._around(_NEIGHBOURING_DEGREES)}
        return self.is_region(name) and place_key(name) not in around

    def other_state(self, word: str) -> str:
        """Return the state that a code or a name means in this country, unless it is nearby."""
        for country in sorted(self.countries):
            name = states_of(country).get(word, "")
            if self.is_region(name) and place_key(name) not in self._regions:
                return name.title()
        return ""

    def other_state_of_dateline(self, written: str) -> str:
        """Do the same for a newspaper's "Wash.", "Fla.", "N.Y." or "England"."""
        word = folded(written).replace(".", "").strip(", ")
        names = {name for country in self.countries for name in states_of(country).values()}
        # It keeps the start of the name, or its first and last letters.
        short = re.compile(f"{re.escape(word)}|{'.*'.join(map(re.escape, word))}$")
        meant = sorted(filter(short.match, names)) if len(word) > 2 else []
        if not meant and len(word) > 2 and word in country_codes():
            return word if self.is_another_country(country_codes()[word]) else ""
        states = list(map(self.other_state, meant or [word.replace(" ", "")]))
        return states[0] if all(states) else ""

    def is_another_county(self, name: str) -> bool:
        """Tell whether "Elm County" is not that of any town at the locator, in the US."""
        counties = {town.county for town in self._around(0.05, 0.3, _NEIGHBOURING_DEGREES)}
        return self.countries == {"US"} and place_key(name) not in counties

    def is_county_nearby(self, name: str) -> bool:
        """Tell whether "Elm County" is that of a town within a degree."""
        return any(town.county == place_key(name) for town in self._around(_NEIGHBOURING_DEGREES))

    def is_another_country(self, code: str) -> bool:
        """Tell whether a country has no town at the locator, though another has."""
        near = {town.country for town in self._around(0.1, _NEIGHBOURING_DEGREES)}
        return bool(near) and code not in near

    @cached_property
    def countries(self) -> set[str]:
        """The codes of the countries that have towns in the locator's extent, or else around it."""
        return {town.country for town in self._around(0.0, 0.2, _NEIGHBOURING_DEGREES)}

    @cached_property
    def _regions(self) -> set[str]:
        return {town.region for town in self._around(0.1, _NEIGHBOURING_DEGREES)} - {""}

    def _around(self, *margins: float) -> list[Centre]:
        """List the towns within the first of some margins, in degrees, that has any."""
        return next(filter(None, (towns_around(self._store.extent, m) for m in margins)), [])

    def select(self, spots: Sequence[Spot], names: Sequence[str]) -> set[Spot]:
        """Return the points that lie in any of some towns."""
        return {spot for name in names for spot in self._select(spots, place_key(name))}

    def _select(self, spots: Sequence[Spot], key: str) -> list[Spot]:
        if tagged := [spot for spot in spots if key in spot.areas]:
            return tagged
        is_tag = key in self._store.towns
        if is_tag:
            spots = [spot for spot in spots if all(is_postcode(area) for area in spot.areas)]
        own = self._own_centres(key)
        if is_tag or own:
            return [
                spot
                for spot in spots
                if self._is_nearest(spot, key, own, among_tags=is_tag)
                or any(centre.surely_holds(spot) for centre in own)
            ]
        # The data says nothing of this town, so only its place on earth can.
        centres = [each for each in towns_named(key) if not self._is_next_door(each)]
        if close := [spot for spot in spots if any(c.surely_holds(spot) for c in centres)]:
            return close
        inside = [centre for centre in centres if self._is_within(centre, 0.02)]
        return [spot for spot in spots if any(self._may_hold(centre, spot) for centre in inside)]

    def _may_hold(self, centre: Centre, spot: Spot) -> bool:
        """Tell whether a town's name may reach a point beyond it: in the country, not in a city."""
        metres = spot.metres_to(centre.spot)
        if metres < max(1.5 * centre.reach, _DISTRICT_METRES):
            return True
        cities = (town for town in self._around(0.01) if town.population > centre.population)
        return metres < _FURTHEST_METRES and not any(city.surely_holds(spot) for city in cities)

    def _find_is_next_door(self, centre: Centre) -> bool:
        """Tell whether the data stops short of a town, and is that of another."""
        if not self._is_within(centre, _NEIGHBOURING_DEGREES):
            return False

        def is_separate(town: Centre) -> bool:
            is_in_other_county = town.county and centre.county not in ("", town.county)
            is_large = _DISTRICTS_IN_CITY * town.population > centre.population
            return town != centre and bool(
                is_large or is_in_other_county or town.region != centre.region
            )

        named = (town for key in self._names for town in towns_named(key))
        is_of_another = any(
            self._is_within(town, 0.2) for town in filter(is_separate, named)
        ) or any(map(self._is_covered, filter(is_separate, self._around(0.01))))
        return is_of_another and not self._is_covered(centre)

    def _find_is_covered(self, centre: Centre) -> bool:
        points = in_metres(self._vertices_near(centre.spot, _SURROUNDING_METRES), centre.spot)
        outline = shapely.convex_hull(shapely.multipoints(points)) if len(points) else None
        return bool(shapely.dwithin(outline, shapely.Point(0, 0), _WATERFRONT_METRES))

    def _is_nearest(self, spot: Spot, key: str, own: Sequence[Centre], *, among_tags: bool) -> bool:
        """Tell whether no other town is clearly nearer to a point."""
        points, towns, is_tag = self._landmarks
        metres = np.hypot(*in_metres(points, spot).T)
        ours = [*metres[towns == key].tolist(), *(spot.metres_to(centre.spot) for centre in own)]
        nearest = metres[among_tags | ~is_tag].min(initial=_FURTHEST_METRES)
        # An extract of roads may have a handful of tags, which say nothing of most of the town.
        is_unmarked = among_tags and not own and nearest > _UNMARKED_METRES
        if is_unmarked and any(centre.surely_holds(spot) for centre in towns_named(key)):
            return True
        return bool(min(ours, default=math.inf) <= nearest + _BORDER_METRES)

    @cached_property
    def _landmarks(self) -> tuple[Line, "np.ndarray", "np.ndarray"]:
        """Points whose town is known: their coordinates, their town, and if a row says so."""
        rows = [
            (longitude, latitude, key, True)
            for cell, longitude, latitude in self._store.tagged_points()
            for key in areas_of(cell)
            if not is_postcode(key)
        ]
        west, south, east, north = self._store.extent
        box = west - 0.2, south - 0.2, east + 0.2, north + 0.2
        rows += [
            (place.longitude, place.latitude, place_key(place.name), False)
            for place in self._store.places.within(box, 1_000_000)
            if place.level == "town"
        ]
        points = np.array([row[:2] for row in rows], float).reshape(-1, 2)
        return points, np.array([row[2] for row in rows], str), np.array([r[3] for r in rows], bool)

    def _find_own_centres(self, key: str) -> list[Centre]:
        centres = (
            Centre(place.longitude, place.latitude, place.population)
            for place, _ in (self._store.places.named(key) if key else ())
            if place.level == "town"
        )
        return [centre for centre in centres if self._is_within(centre, 0.2)]

    def _is_within(self, centre: Centre, margin: float) -> bool:
        """Tell whether a town lies within some degrees of the locator's extent."""
        west, south, east, north = self._store.extent
        x, y = centre.longitude, centre.latitude
        return max(west - x, x - east, south - y, y - north) <= margin
