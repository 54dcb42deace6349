"""A town and the areas that are named after it are one answer, and one of them stands for it."""

from collections.abc import Sequence

from .nesting import Reading
from .place import AREA_KINDS, Place
from .weights import is_like

# A town stands for the name that it shares with its region if it has this share of the people.
_TOWN_SHARE, _CITY_SUFFIX_SHARE = 0.04, 0.25
_CITY_POPULATION = 100_000
_SEAT_METRES = 150_000


def are_one(one: Place, other: Place) -> bool:
    """Tell whether two namesakes are a place and its area, and so no rivals."""
    if one is other or one.holds(other) or other.holds(one):
        return True
    if {one.kind, other.kind} == {"town", "district"} and one.title == other.title:
        return one.metres_to(other) <= _SEAT_METRES
    # A capital is often a region of its own, in the middle of the region of its name.
    is_ringed = one.metres_to(other) <= max(one.radius, other.radius) / 2
    return (
        is_ringed and one.country_code == other.country_code and "region" in (one.kind, other.kind)
    )


def representative(same: Sequence[Place], reading: Reading) -> Place:
    """Choose among a town and the areas of its name, which come likeliest first."""
    best, core = same[0], reading.namesakes.core
    town = next((place for place in same if place.kind == "town"), None)
    area = next((place for place in same if place.kind in AREA_KINDS), None)
    if country := next((place for place in same if place.kind == "country"), None):
        return town if town and core.kind == "town" else country
    own = next((place for place in same if place.source == "own"), None)
    # The user's district gives its P-code, but a city is not the countryside around it.
    is_city = town and town.population >= _CITY_POPULATION and not reading.prefers_area
    if own and not (own.kind in AREA_KINDS and is_city):
        return best if best.source == "own" or core.kind else own
    if not (town and area):
        return best
    if core.kind == "town":
        return town
    if core.kind == "area" or reading.prefers_area:
        return area
    is_areas_name = is_like(core.name, area.name, 100) and not is_like(core.name, town.name, 85)
    if is_areas_name and town.prominence <= 1:
        # Hatay is the province, though Antakya has that name too. Kiev, a capital, is Kyiv.
        return area
    if core.bearing is not None:
        return town if core.is_beyond else best
    # Oklahoma is the state, but New York and Kherson are the cities.
    region = next((place for place in same if place.kind in ("region", "group")), None)
    least = _CITY_SUFFIX_SHARE if town.name.endswith(" City") else _TOWN_SHARE
    return region if region and town.population < least * region.population else town
