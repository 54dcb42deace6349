"""Test answers against `location_zone`, which a service takes only as a hint."""

import numpy as np

from ..matches import METRES_PER_DEGREE, metres_between
from ..places.extents import Points, metres_from
from ..places.place import AREA_KINDS, Place
from ..places.tables import PlaceReader
from ..places.zones import covers

# A town's radius comes from its population, so one that sprawls is wider.
_TOWN_RADII, _AROUND_A_TOWN_METRES = 2, 8000
_BORDER_METRES = 3000
_NEIGHBOUR_DEGREES = 1.5
_MOST_NEIGHBOURS = 200_000


class Area:
    """A town or a larger area.

    No borders are at hand, so a point is in a larger area if the nearest of its towns is about as
    near as the nearest of all towns.
    """

    def __init__(self, place: Place, places: PlaceReader) -> None:
        self._place = place
        self._own: Points = places.towns_in(place) if place.kind in AREA_KINDS else np.empty((0, 2))
        self._all = self._own
        if len(self._own):
            west, south = self._own.min(axis=0) - _NEIGHBOUR_DEGREES
            east, north = self._own.max(axis=0) + _NEIGHBOUR_DEGREES
            around = places.within((west, south, east, north), _MOST_NEIGHBOURS)
            towns = [(each.longitude, each.latitude) for each in around if each.level == "town"]
            self._all = np.array([*towns, *self._own])

    def holds(self, longitude: float, latitude: float) -> bool:
        """Tell whether a point lies in it."""
        place = self._place
        if place.kind == "town":
            metres = metres_between(place.longitude, place.latitude, longitude, latitude)
            return metres <= _TOWN_RADII * place.radius + _AROUND_A_TOWN_METRES
        if not len(self._own):
            return covers(place, longitude, latitude)
        to_own, to_any = (
            float(metres_from((longitude, latitude), towns).min())
            for towns in (self._own, self._all)
        )
        # Far from every town, only the area's own size can tell.
        is_remote = to_own > _NEIGHBOUR_DEGREES * METRES_PER_DEGREE / 3
        if is_remote and not covers(place, longitude, latitude):
            return False
        return to_own <= 2 * to_any + _BORDER_METRES
