"""Turn a service's answer into a match, with a level that means what ours do."""

import math
from collections.abc import Mapping
from typing import Any

from ..matches import Match

NOT_FOUND = Match("U", "The service found nothing.")

# The words of ArcGIS, Nominatim, Photon, Pelias, Google, Bing, HERE, Mapbox and OpenCage.
_LEVEL_WORDS = {
    "address": "pointaddress subaddress streetaddress streetaddressext house housenumber address "
    "street_address premise subpremise building",
    "intersection": "streetint intersection roadintersection",
    "block": "streetmidblock streetbetween distancemarker roadblock",
    "place": "poi venue point_of_interest establishment amenity",
    "street": "streetname street road route",
    "town": "locality postal postalext postalloc postcode postalcode postal_code city town village "
    "hamlet suburb district neighbourhood neighborhood borough municipality populatedplace",
    "region": "region state county province administrativearea administrative_area_level_1 "
    "administrative_area_level_2 admindivision1 admindivision2",
    "country": "country countryregion",
}
_LEVELS = {word: level for level, words in _LEVEL_WORDS.items() for word in words.split()}
_LEVEL_KEYS = (
    "Addr_type",
    "addresstype",
    "layer",
    "entityType",
    "resultType",
    "_type",
    "place_type",
    "types",
    "type",
)
#: Nominatim's place ranks, each with the level of those up to it.
_RANKS = ((4, "country"), (12, "region"), (25, "town"), (27, "street"))


def service_match(longitude: Any, latitude: Any, title: str, details: Mapping[str, Any]) -> Match:
    """Make a match from a point in WGS 84, and the service's own description of it."""
    try:
        x, y = float(longitude), float(latitude)
    except (TypeError, ValueError):
        return NOT_FOUND
    status = details.get("Status", "M")
    if status == "U" or not (math.isfinite(x) and abs(y) <= 90 and (x or y)):
        return NOT_FOUND
    score, level = details.get("Score"), _level(details)
    if status == "T":
        return Match("T", f"The service found several, such as {title}.", score=score, level=level)
    return Match("M", "", x, y, score, title, level)


def _level(details: Mapping[str, Any]) -> str:
    if "place_rank" in details:
        is_house = details.get("type") == "house" or "house_number" in details.get("address", ())
        finest = "address" if is_house or details.get("addresstype") == "building" else "place"
        return next((level for rank, level in _RANKS if int(details["place_rank"]) <= rank), finest)
    for source in (details, details.get("properties") or {}, details.get("components") or {}):
        for key in _LEVEL_KEYS:
            words = source.get(key) or []
            for word in words if isinstance(words, list) else [words]:
                if level := _LEVELS.get(str(word).lower()):
                    return level
    return "unknown"
