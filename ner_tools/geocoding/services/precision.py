"""How exact a service's answer is, in our levels."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...core.match_levels import MATCH_LEVELS
from ..matches import metres_between
from .providers import Classes, Provider

#: A venue that reaches further, such as a national park or a river, ranks with an area.
_LARGEST = ((15_000, "region"), (2000, "town"))
#: Nominatim's place ranks, each with the level of those up to it.
_RANKS = ((4, "country"), (12, "region"), (25, "town"), (27, "street"), (30, "place"))
_STREET_RANK = 27
_OSM_VENUES = frozenset(
    "aeroway amenity craft emergency healthcare historic leisure man_made office railway shop "
    "tourism".split()
)
_OSM_PLACES = {
    "address": "house houses",
    "place": "square farm isolated_dwelling",
    "town": "city town village hamlet suburb quarter neighbourhood borough locality postcode",
    "region": "state province region county island",
    "country": "country continent ocean sea",
}


def precision_of(
    provider: Provider, answer: Mapping[str, Any], longitude: float, latitude: float
) -> tuple[str, float]:
    """Return an answer's level, which may be `unknown`, and its radius in metres, or 0."""
    radius = _radius(provider, value_at(answer, provider.extent), longitude, latitude)
    if provider.name == "nominatim":
        levels = _osm_levels(answer, radius)
    else:
        levels = list(_levels(provider.classes, answer))
    if not levels:
        return "unknown", radius
    levels += _levels(provider.limits, answer)
    level = max(levels, key=MATCH_LEVELS.index)
    # These two call a whole street an address, and then give no house number.
    if provider.name in ("mapbox", "maptiler") and level == "address" and "address" not in answer:
        level = "street"
    if provider.name == "photon" and level == "place" and not value_at(answer, "properties.name"):
        level = "address"
    if MATCH_LEVELS.index(level) <= MATCH_LEVELS.index("place"):
        level = next((coarser for metres, coarser in _LARGEST if radius > metres), level)
    return level, radius


def value_at(answer: Any, path: str) -> Any:
    """Return the value at a path such as `properties.type`, or None."""
    for key in path.split("."):
        answer = answer.get(key) if isinstance(answer, Mapping) else None
    return answer


def _levels(classes: Classes, answer: Mapping[str, Any]) -> Iterator[str]:
    for path, listed in classes.items():
        value = value_at(answer, path)
        words = {str(each).lower().replace(" ", "") for each in _as_list(value)}
        yield from (level for level, known in listed.items() if words.intersection(known.split()))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _osm_levels(answer: Mapping[str, Any], radius: float) -> list[str]:
    """Read Nominatim's tag, and its rank, which only newer versions send."""
    key, value = answer.get("class") or answer.get("category"), answer.get("type")
    rank = int(answer.get("place_rank") or 0)
    if (value == "house" or key == "building") and not 0 < rank <= _STREET_RANK:
        return ["address"]
    # A park has the rank of a city block, 24.
    if key in _OSM_VENUES and (radius or not rank or rank > 21):
        return ["place"]
    if key in ("waterway", "natural") and not radius:
        return []
    if rank:
        return [level for most, level in _RANKS if rank <= most][:1]
    if key == "highway":
        return ["place" if value == "bus_stop" else "street"]
    if key == "boundary" and radius:
        return ["region" if radius > 2 * _LARGEST[0][0] else "town"]
    return list(_levels({"type": _OSM_PLACES}, answer)) if key == "place" else []


def _radius(provider: Provider, extent: Any, longitude: float, latitude: float) -> float:
    """Return the distance to the furthest corner of a bounding box."""
    if isinstance(extent, Mapping):
        corners = [extent["southwest"], extent["northeast"]]
        xs, ys = ([corner[axis] for corner in corners] for axis in ("lng", "lat"))
    elif isinstance(extent, list) and len(extent) == 4:
        is_latitudes_first = provider.name == "nominatim"
        xs, ys = (extent[2:], extent[:2]) if is_latitudes_first else (extent[::2], extent[1::2])
    else:
        return 0.0
    return max(metres_between(longitude, latitude, float(x), float(y)) for x in xs for y in ys)
