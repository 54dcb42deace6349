"""Where two streets meet: by their lines, or else by the run of their address points."""

import math
from collections.abc import Callable

import numpy as np
import shapely

from ..store import Line
from .geometry import Spot, coordinates_of, from_metres, in_degrees, in_metres, middle
from .layout import Layout

_CROSSING_METRES = 25
# Centrelines that meet on the ground sometimes stop short of each other.
_WIDEST_GAP_METRES = 40
# At an interchange the ramps lie between them.
_WIDEST_GAP_AT_HIGHWAY_METRES = 100
# A street's course is taken from its points within this reach, and carried on for at most as far.
_COURSE_METRES = 250
_LEAST_ANGLE = math.radians(30)
# Houses on two streets that are this close stand on a corner, unless the streets run side by side.
_CORNER_METRES = 90
# Further apart, a street may well end short of the other.
_WIDEST_POINT_GAP_METRES = 220
_MOST_POINTS = 1500
# A street breaks off where its points are further apart.
_WIDEST_STEP_METRES = 200
# Nearer than this, a meeting belongs to the same junction, as a divided road's other half does.
_SHORTEST_BLOCK_METRES = 60
# Reports give a winding or slanting street the direction that it has on the whole.
_WIDEST_TURN = math.radians(75)


def crossing_spots(one: Layout, other: Layout, *, has_highway: bool) -> list[Spot]:
    """Return every point at which two streets meet."""
    if one is other:
        return []
    if not one.paths or not other.paths:
        return _from_points(one, other)
    if len(one.paths) > len(other.paths):
        one, other = other, one
    pairs = other.tree.query(one.lines, "intersects")
    if pairs.size:
        meetings = shapely.intersection(one.lines[pairs[0]], other.lines[pairs[1]])
    else:
        gap = _WIDEST_GAP_AT_HIGHWAY_METRES if has_highway else _WIDEST_GAP_METRES
        pairs = other.tree.query(one.lines, "dwithin", in_degrees(gap, one.paths[0].line[0, 1]))
        meetings = shapely.shortest_line(one.lines[pairs[0]], other.lines[pairs[1]])
    points, owners = shapely.get_coordinates(meetings, return_index=True)
    spots = (
        Spot(x, y, one.paths[ours].areas | other.paths[theirs].areas, _CROSSING_METRES)
        for (x, y), (ours, theirs) in zip(points.tolist(), pairs.T[owners].tolist(), strict=True)
    )
    return list(dict.fromkeys(spots))


def stretch_between(street: Layout, one: Spot, other: Spot) -> Spot:
    """Return the middle of the part of a street between two of its points."""
    ends = in_metres(coordinates_of([one, other]), one)
    point, radius = ends.mean(axis=0), one.metres_to(other) / 2
    if street.paths:
        lines = shapely.multilinestrings(
            [shapely.LineString(in_metres(path.line, one)) for path in street.paths]
        )
        targets = shapely.points(ends)
        for run in shapely.get_parts(shapely.line_merge(lines)):
            if shapely.distance(run, targets).max() < _WIDEST_GAP_METRES:
                first, last = shapely.line_locate_point(run, targets)
                on_line, radius = run.interpolate((first + last) / 2), abs(last - first) / 2
                break
        else:
            on_line = shapely.shortest_line(lines, shapely.Point(point))
        point = shapely.get_coordinates(on_line)[0]
    spot = from_metres(point, one)
    return spot._replace(radius=max(radius, spot.metres_to(one), spot.metres_to(other)))


def on_side(points: Line, crossing: Spot, bearing: float) -> Line:
    """Return the points that lie one way from a crossing, beyond its junction, nearest first."""
    offsets = in_metres(points, crossing)
    metres = np.hypot(*offsets.T)
    ahead = offsets @ (math.sin(math.radians(bearing)), math.cos(math.radians(bearing)))
    is_on_side = (ahead > metres * math.cos(_WIDEST_TURN)) & (metres > _SHORTEST_BLOCK_METRES)
    nearest_first: Line = points[is_on_side][metres[is_on_side].argsort()]
    return nearest_first


def run_towards(street: Layout, crossing: Spot, bearing: float) -> list[Spot]:
    """Return points along a street from a crossing, until it ends or breaks off."""
    run = [crossing]
    for longitude, latitude in on_side(_scatter(street)[0], crossing, bearing).tolist():
        spot = Spot(longitude, latitude)
        if crossing.metres_to(spot) - crossing.metres_to(run[-1]) > _WIDEST_STEP_METRES:
            break
        run.append(spot)
    return run[1:]


def _scatter(street: Layout) -> tuple[Line, Callable[[int], Spot]]:
    """Return points all along a street, and a function that gives one of them with its areas."""
    spots = [spot for path in street.paths for spot in path.samples(every=30)]
    points = coordinates_of(spots) if spots else street.coordinates
    step = len(points) // _MOST_POINTS + 1
    return points[::step], lambda i: spots[i * step] if spots else street.point(i * step)


def _from_points(street: Layout, cross_street: Layout) -> list[Spot]:
    """Carry each street's course on from its points nearest the other, to where the two meet."""
    (one, ours), (other, theirs) = _scatter(street), _scatter(cross_street)
    if not len(one) or not len(other):
        return []
    origin = ours(0)
    one, other = in_metres(one, origin), in_metres(other, origin)
    # As complex numbers, all the distances take one subtraction.
    gaps = np.abs(one.view(np.complex128) - other.view(np.complex128).T)
    found: list[Spot] = []
    while gaps.min() < _WIDEST_POINT_GAP_METRES and len(found) < 3:
        i, j = np.unravel_index(gaps.argmin(), gaps.shape)
        meeting = _meeting(one, one[i], other, other[j])
        if meeting is None:
            break
        reach = max(math.dist(meeting, one[i]), math.dist(meeting, other[j]))
        areas = ours(int(i)).areas | theirs(int(j)).areas
        radius = _CORNER_METRES / 2 + reach / 2
        found.append(from_metres(meeting, origin)._replace(areas=areas, radius=radius))
        # They may meet again: a crescent does, and so do namesakes in the next town.
        gaps[np.hypot(*(one - meeting).T) < 2 * _COURSE_METRES] = np.inf
        gaps[gaps > _CORNER_METRES] = np.inf
    return found if len(found) < 2 or middle(found).radius > _COURSE_METRES else found[:1]


def _meeting(one: Line, ours: Line, other: Line, theirs: Line) -> Line | None:
    """Find the meeting near two streets' closest points, `ours` and `theirs`."""
    first, second = _course(one, ours), _course(other, theirs)
    gap = math.dist(ours, theirs)
    if first is None or second is None:
        course, lone = (first, theirs) if second is None else (second, ours)
        if course is None:
            return (ours + theirs) / 2 if gap < _CORNER_METRES else None
        # A street with few houses is taken to join the other at a right angle.
        foot: Line = course[0] + course[1] * ((lone - course[0]) @ course[1])
        is_close = math.dist(foot, lone) < _CORNER_METRES and gap < 2 * _CORNER_METRES
        return foot if is_close else None
    (start, heading), (other_start, other_heading) = first, second
    sine = heading[0] * other_heading[1] - heading[1] * other_heading[0]
    if abs(sine) < math.sin(_LEAST_ANGLE):
        # A slanting street's houses mingle with the other's, as those back to back never do.
        is_slanting = abs(sine) > math.sin(_LEAST_ANGLE / 3) and gap < _CROSSING_METRES
        return (ours + theirs) / 2 if is_slanting else None
    east, north = other_start - start
    meeting: Line = start + heading * (east * other_heading[1] - north * other_heading[0]) / sine
    reaches = math.dist(meeting, ours), math.dist(meeting, theirs)
    return meeting if max(reaches) < _COURSE_METRES else None


def _course(points: Line, near: Line) -> tuple[Line, Line] | None:
    """Return a point on a street's axis and its unit heading. None if its points show none."""
    distances = np.hypot(*(points - near).T)
    for reach in (_COURSE_METRES, 3 * _COURSE_METRES):
        local = points[distances < reach]
        if len(local) > 1:
            mean = local.mean(axis=0)
            heading = np.linalg.eigh((local - mean).T @ (local - mean))[1][:, 1]
            length, width = np.ptp(local @ heading), np.ptp(local @ (heading[1], -heading[0]))
            # Two houses that face each other across the street are about 60 m apart.
            if length > max(90, 1.5 * width):
                return mean, heading
    return None
