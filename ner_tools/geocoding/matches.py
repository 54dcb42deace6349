"""What every kind of locator returns."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from ..core.match_levels import MATCH_LEVELS

Status = Literal["M", "T", "U", "N", "E"]
#: West, south, east and north, in degrees.
Box = tuple[float, float, float, float]
METRES_PER_DEGREE = 111_195.0

STATUS_WORDS: dict[Status, str] = {
    "M": "matched",
    "T": "tied",
    "U": "unmatched",
    "N": "without an address",
    "E": "failed",
}


class Match(NamedTuple):
    """The answer for one address. Only the status M has a point.

    Attributes:
        level: How exact the point is: one of `MATCH_LEVELS`, or `unknown` from some services.
        radius: Metres from the point within which the place lies; 0 if that is unknown.
        country: With a gazetteer, the name of the country that holds the place.
        region: Likewise its first-level region.
        id: The place's id in the reference data, such as a GeoNames id or a P-code.
        is_aside: Another place of the document says better where it is set: this one lies apart
            from the rest, as a donor's capital does, or holds a smaller one.
        is_by_name: A gazetteer decided, so a survey of the run may decide otherwise.
    """

    status: Status
    message: str = ""
    longitude: float | None = None
    latitude: float | None = None
    score: float | None = None
    address: str | None = None
    level: str | None = None
    radius: float = 0.0
    country: str | None = None
    region: str | None = None
    id: str | None = None
    is_aside: bool = False
    is_by_name: bool = False

    @property
    def coarseness(self) -> int:
        """The level's place among `MATCH_LEVELS`. An unknown one ranks with a street."""
        return MATCH_LEVELS.index(self.level if self.level in MATCH_LEVELS else "street")

    def metres_to(self, other: "Match") -> float:
        """Return the distance between the two points. NaN if either has none."""
        points = self.longitude, self.latitude, other.longitude, other.latitude
        return metres_between(*(math.nan if degrees is None else degrees for degrees in points))


class Locator(Protocol):
    """Something that places addresses."""

    #: The coarsest level that gets a point unless the user says otherwise.
    usual_level: str

    def locate(self, documents: Sequence[Sequence[str]]) -> list[list[Match]]:
        """Place the addresses of each document. Those of one document may help each other."""

    def close(self) -> None:
        """Release its files."""


def metres_between(lon1: float, lat1: float, lon2: float, lat2: float) -> float:
    """Return the great-circle distance. geopy's `great_circle` takes ten times as long."""
    north, east = math.radians(lat2 - lat1), math.radians(lon2 - lon1)
    shrink = math.cos(math.radians(lat1)) * math.cos(math.radians(lat2))
    chord = math.sin(north / 2) ** 2 + shrink * math.sin(east / 2) ** 2
    return math.degrees(2 * math.asin(min(math.sqrt(chord), 1.0))) * METRES_PER_DEGREE
