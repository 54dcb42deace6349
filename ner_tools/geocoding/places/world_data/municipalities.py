"""Municipalities and districts that no town of `world` is named after."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from countrystatecity_countries import get_cities_of_country

from ..extents import metres_apart, on_sphere
from ..keys import place_key
from ..place import Place
from ..spellings import without_kind
from .subdivisions import Area
from .towns import Town

# The list does not say which entries are towns and which are districts, so all get a district's.
_RADIUS_METRES, _LARGEST_RADIUS_METRES = 35_000, 100_000
# Districts are larger where towns are sparse: one reaches about as far as its nearest few.
_TOWNS_IN_REACH = 10
_SAME_PLACE_METRES = 100_000
_FURTHEST_FROM_A_TOWN_METRES = 200_000


def municipalities_of(country: str, towns: Sequence[Town], areas: Sequence[Area]) -> Iterator[Area]:
    """Yield the entries of the Countries States Cities Database that add a name."""
    known: dict[str, list[Place]] = defaultdict(list)
    for town in towns:
        known[place_key(town.place.name)].append(town.place)
    for area in areas:
        for key in area.keys:
            known[key].append(area.place)
    vectors = on_sphere(np.array([(town.place.longitude, town.place.latitude) for town in towns]))
    for city in get_cities_of_country(country):
        point = float(city.longitude or 0), float(city.latitude or 0)
        place = Place(city.name, "region", *point, _RADIUS_METRES, kind="district", source="world")
        key = place_key(city.name)
        if key not in known:
            key = place_key(without_kind(without_kind(city.name), "town"))
        if any(place.metres_to(other) <= _SAME_PLACE_METRES + other.radius for other in known[key]):
            continue
        spot = on_sphere(np.array([point]))
        cosines, n_closest = vectors @ spot[0], min(_TOWNS_IN_REACH, len(towns))
        closest, nearest = cosines.argpartition(-n_closest)[-n_closest:], towns[cosines.argmax()]
        is_alias = key in map(place_key, nearest.aliases)
        if not is_alias and place.metres_to(nearest.place) <= _FURTHEST_FROM_A_TOWN_METRES:
            known[key].append(place)
            reach = round(float(metres_apart(vectors[closest], spot).max()), -2)
            radius = min(max(reach, _RADIUS_METRES), _LARGEST_RADIUS_METRES)
            yield Area(place._replace(area=nearest.place.region_code, radius=radius), [city.name])
