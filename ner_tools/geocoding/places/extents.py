"""An area's point and size, from the settlements in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..matches import METRES_PER_DEGREE

#: A row of longitude and latitude for each point.
Points = NDArray[np.float64]

_STRAY_METRES = 300_000
_CELLS_FROM_THE_MIDDLE = 10
_LEAST_SECTOR_METRES = 20_000.0


class Extent(NamedTuple):
    """A point, and the metres from it within which an area lies."""

    longitude: float
    latitude: float
    radius: float


def on_sphere(points: Points) -> NDArray[np.float64]:
    """Turn longitudes and latitudes into unit vectors."""
    longitude, latitude = np.radians(points).T
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=1)


def metres_apart(ones: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the distance from each unit vector (rows) to each of the others (columns)."""
    return np.degrees(np.arccos(np.clip(ones @ others.T, -1, 1))) * METRES_PER_DEGREE


def metres_from(centre: ArrayLike, points: Points) -> NDArray[np.float64]:
    """Return the distance from one longitude and latitude to each of some points."""
    return metres_apart(on_sphere(points), on_sphere(np.reshape(centre, (1, 2))))[:, 0]


def extent_of(points: Points, *, with_strays: bool = False) -> Extent:
    """Place an area at the settlement nearest the middle of them all, which is never out at sea."""
    vectors = on_sphere(points)
    # Each cell of a grid counts once, or a crowded corner would draw the middle to itself.
    spread = np.quantile(np.abs(vectors - np.median(vectors, axis=0)).max(axis=1), 0.98)
    cells = np.round(vectors * (_CELLS_FROM_THE_MIDDLE / max(spread, 1e-6)))
    _, firsts = np.unique(cells, axis=0, return_index=True)
    middle = int((vectors @ np.median(vectors[firsts], axis=0)).argmax())
    longitude, latitude = points[middle].tolist()
    metres = metres_apart(vectors, vectors[[middle]])
    radius = metres.max() if with_strays else _reach(metres)
    return Extent(longitude, latitude, float(round(radius, -2)))


def sector_of(points: Points, bearing: float | None) -> Extent:
    """Return the extent of the part of an area towards a bearing, or of its middle for None.

    The point is in the outer third, and the radius takes in the whole of that half.
    """
    whole = extent_of(points)
    east = ((points[:, 0] - whole.longitude + 180) % 360 - 180) * np.cos(np.radians(whole.latitude))
    north = points[:, 1] - whole.latitude
    if bearing is None:
        along = -np.hypot(east, north)
    else:
        along = east * np.sin(np.radians(bearing)) + north * np.cos(np.radians(bearing))
    # Far islands must not decide where the north is, nor must a crowded south.
    least, most = np.quantile(along, [0.02, 0.98], method="nearest")
    spot = extent_of(points[along >= most - (most - least) / 3])
    half = points[along >= (least + most) / 2]
    radius = _reach(metres_from((spot.longitude, spot.latitude), half))
    return spot._replace(radius=max(round(radius, -2), spot.radius, _LEAST_SECTOR_METRES))


def _reach(metres: NDArray[np.float64]) -> float:
    """Return the greatest distance, leaving out a lone far island or a misfiled town."""
    return float(metres[metres <= 3 * np.quantile(metres, 0.9) + _STRAY_METRES].max())
