"""From a stated position to a match, in the light of the locator's area and other places."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from ..matches import Box, Match, metres_between
from ..offsets import moved
from .finding import find_coordinates
from .points import Coordinates, Point

#: A stated position may lie this far outside the streets, and a bare pair much less.
_AREA_MARGIN_DEGREES, _BARE_MARGIN_DEGREES = 1.0, 0.1
#: A bare pair agrees with a place if it lies within this of the place's edge.
_NEAR_METRES = 100_000
#: So many pairs of numbers fall in a wider place that it confirms none.
_WIDEST_WITNESS_METRES = 600_000
_MOST_WITNESSES = 50
_SAME_SPOT_METRES = 100


def coordinate_match(
    address: str, area: Box | None, locate: Callable[[str], list[Match]] = lambda _: []
) -> Match | None:
    """Place an address that states a position. None if it states none.

    Args:
        area: The extent of a street locator, which tells if longitude was written first.
        locate: Places the address's other words, which do the same where there is no area.
    """
    points = find_coordinates(address)
    if not points:
        return None
    edges = [0, *(edge for point in points for edge in (point.start, point.end)), len(address)]
    others = (address[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    places = [] if area else witnesses(locate(", ".join(others)))
    matches = [match for point in points if (match := _placed(point, area, places))]
    for one, other in pairwise(matches):
        # One spot is often written in two notations.
        if not one.metres_to(other) <= one.radius + other.radius + _SAME_SPOT_METRES:
            return Match("T", "It states several positions. Keep one.", level="coordinates")
    return min(matches, key=lambda match: match.radius, default=None)


def _placed(point: Coordinates, area: Box | None, places: Sequence[Match]) -> Match | None:
    match = confirmed(point, area, places) if point.is_bare else reordered(point, places)
    if match or (point.is_bare and not point.is_ambiguous):
        return match
    if area:
        inside = [each for each in _readings(point) if _is_in(area, each, _AREA_MARGIN_DEGREES)]
        if not inside:
            return Match("U", "These coordinates lie far outside the locator's area.")
        if len(inside) == 1 or not point.is_ambiguous:
            return _match(point, inside[0])
    if point.is_ambiguous:
        return Match("U", "These coordinates fit two places. Write N or S, and E or W.")
    return _match(point, _readings(point)[0])


def confirmed(point: Coordinates, area: Box | None, places: Iterable[Match]) -> Match | None:
    """Place a bare pair by the one reading that the area or another place agrees with, if any."""
    agreed = _agreed(point, area, witnesses(places))
    return _match(point, agreed[0]) if len(agreed) == 1 else None


def witnesses(places: Iterable[Match]) -> list[Match]:
    """Return the first of a text's matches that are small enough to confirm a position."""
    found = []
    for place in places:
        is_known = place.radius or place.level not in ("region", "country")
        if place.status == "M" and is_known and place.radius <= _WIDEST_WITNESS_METRES:
            found.append(place)
            if len(found) == _MOST_WITNESSES:
                break
    return found


def reordered(point: Coordinates, places: Sequence[Match]) -> Match | None:
    """Swap a position's axes, or restore a minus sign, if only then it lies by a named place."""
    agreed = _agreed(point, None, [place for place in places if place.level != "coordinates"])
    return _match(point, agreed[0]) if agreed and agreed[0] != _readings(point)[0] else None


def _agreed(point: Coordinates, area: Box | None, places: Sequence[Match]) -> list[Point]:
    if area:
        return [each for each in _readings(point) if _is_in(area, each, _BARE_MARGIN_DEGREES)]
    return [each for each in _readings(point) if any(_is_near(place, each) for place in places)]


def _readings(point: Coordinates) -> list[Point]:
    return [(point.longitude, point.latitude), *point.alternatives]


def _is_in(area: Box, point: Point, margin: float) -> bool:
    (west, south, east, north), (longitude, latitude) = area, point
    return max(west - longitude, longitude - east, south - latitude, latitude - north) <= margin


def _is_near(place: Match, point: Point) -> bool:
    if place.longitude is None or place.latitude is None:
        return False
    return metres_between(place.longitude, place.latitude, *point) <= place.radius + _NEAR_METRES


def _match(point: Coordinates, reading: Point) -> Match:
    longitude, latitude = reading
    title = f"{latitude:.6f}, {longitude:.6f}"
    match = Match("M", "", longitude, latitude, 100, title, "coordinates", point.radius)
    return moved(match, point.offset) if point.offset else match
