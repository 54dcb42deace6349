"""Make points vague. Every published point and place name comes from the locator."""

from functools import lru_cache

from ...geocoding.geocoder import Geocoder
from ...geocoding.matches import Match, metres_between
from ...geocoding.offsets import leading_offset
from ...gis.projection import Point
from ..primary import AREAS
from .incidents import Incident

_REMEMBERED = 200_000
# Gazetteers differ by this much about where a town's middle is.
_SAME_AREA_METRES = 25_000
_SAME_POINT_DEGREES = 5e-5


class VaguePoints:
    """Gives the block, crossing, street or area that stands for a point."""

    def __init__(self, geocoder: Geocoder) -> None:
        self._geocoder, self._streets = geocoder, geocoder.streets
        self.around = lru_cache(_REMEMBERED)(self._around)
        self.of_address = lru_cache(_REMEMBERED)(self._of_address)
        self._located = lru_cache(_REMEMBERED)(self._locate)

    def of_incident(self, incident: Incident) -> Match | None:
        """Return where a report is published, or None if it is left out."""
        return incident.point and self.around(incident.point, incident.matched, incident.level)

    def _around(self, point: Point, matched: str, level: str) -> Match | None:
        """Return None if nothing vague can be said.

        The input's level and name may have been edited, so they only say what to look for.
        """
        if level in AREAS:
            return self._area(point, matched)
        block = self._streets.generalise(*point, matched or None) if self._streets else None
        if block and level == "street":
            # To name a block would claim more than the report says.
            street = self._located(matched)
            if street and street.level == "street" and _metres(point, street) <= street.radius:
                radius = street.radius + block.radius
                return block._replace(address=street.address, level="street", radius=radius)
        return block

    def _of_address(self, address: str) -> Match | None:
        match = self._located(address)
        if not match or match.longitude is None or match.latitude is None:
            return None
        point = match.longitude, match.latitude
        return self.around(point, match.address or "", match.level or "")

    def _area(self, point: Point, matched: str) -> Match | None:
        # "5 km north of" a town may be one farm.
        if leading_offset(matched):
            return None
        area = self._located(matched)
        is_near = area and _metres(point, area) <= max(area.radius, _SAME_AREA_METRES)
        if area and is_near and area.level in AREAS:
            return area._replace(message="")
        (x, y), margin = point, _SAME_POINT_DEGREES
        for place in self._geocoder.places_in((x - margin, y - margin, x + margin, y + margin), 9):
            if place.level in AREAS:
                at = place.longitude, place.latitude
                return Match("M", "", *at, 100, place.title, place.level, place.radius)
        return None

    def _locate(self, address: str) -> Match | None:
        match = self._geocoder.locate([[address]])[0][0] if address else None
        return match if match and match.status == "M" else None


def _metres(point: Point, match: Match) -> float:
    return metres_between(*point, match.longitude or 0.0, match.latitude or 0.0)
