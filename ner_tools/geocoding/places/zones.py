"""`location_zone`: the areas that a run is confined to."""

import re
from typing import NamedTuple

from ..matches import metres_between
from .descriptions import Descriptions
from .namesakes import Names
from .nesting import Reading
from .place import AREA_KINDS, Place
from .tables import PlaceReader
from .words import AND

_AROUND_A_TOWN_METRES = 75_000
_AND = re.compile(rf",\s*(?:{AND}\s)?|\s{AND}\s")


class Zone(NamedTuple):
    """One or more areas.

    Attributes:
        unknown: The names in it that the gazetteer lacks.
    """

    text: str
    areas: list[Place]
    unknown: list[str]

    def holds(self, place: Place) -> bool:
        """Tell whether a place lies in the zone, or is an area that holds part of it."""
        return any(
            (place.kind in AREA_KINDS and place.holds(area))
            or (area.holds(place) if area.kind in AREA_KINDS else _is_around(area, place))
            for area in self.areas
        )


def read_zone(places: PlaceReader, text: str) -> Zone:
    """Read "Dover, DE", "Mozambique; Malawi" or "Mozambique, Malawi and Zimbabwe"."""
    descriptions = Descriptions(Names(places, with_venues=False))
    areas: list[Place] = []
    unknown = []
    for item in filter(None, map(str.strip, re.split(r"[;|\n]", text))):
        bounds = [0, *(edge for found in _AND.finditer(item) for edge in found.span()), len(item)]
        starts, ends = bounds[::2], bounds[1::2]
        first = 0
        while first < len(starts):
            own = _meant(descriptions.read(item[starts[first] : ends[first]]))
            last = first
            # The longest run of names that lie in one another is one area.
            for end in range(len(ends) - 1, first, -1):
                found = _meant(descriptions.read(item[starts[first] : ends[end]]))
                following = _meant(descriptions.read(item[starts[first + 1] : ends[first + 1]]))
                if found and not _are_peers(own, following, found):
                    own, last = found, end
                    break
            areas += own
            if not own:
                unknown.append(item[starts[first] : ends[first]])
            first = last + 1
    return Zone(text, areas, unknown)


def covers(zone: Place, longitude: float, latitude: float) -> bool:
    """Tell whether a point lies within the reach of an area or a town."""
    reach = zone.radius + _AROUND_A_TOWN_METRES
    metres = metres_between(zone.longitude, zone.latitude, longitude, latitude)
    return zone.kind == "expanse" or metres <= reach


def _is_around(town: Place, place: Place) -> bool:
    return place.kind != "expanse" and covers(town, place.longitude, place.latitude)


def _meant(reading: Reading) -> list[Place]:
    """Return the likeliest place, those nearly as likely, and any area of the name around it."""
    found = reading.namesakes
    # A sea holds no countries, so it would leave out every place.
    if (
        reading.note
        or not found.places
        or (found.places[0].kind == "expanse" and not found.places[0].area)
    ):
        return []
    best = found.places[0]
    return [
        place
        for place, weight in zip(found.places, found.weights, strict=True)
        if weight > found.weights[0] / 3 or (place.kind in AREA_KINDS and place.holds(best))
    ]


def _are_peers(first: list[Place], second: list[Place], together: list[Place]) -> bool:
    """Tell "Texas, Louisiana", which is two states even if the one has a village of that name."""
    if not first or not second or first[0] in together:
        return False
    return first[0].kind == second[0].kind and first[0].kind in ("region", "country")
