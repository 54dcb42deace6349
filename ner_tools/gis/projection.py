"""Coordinate systems. Coordinates are always x then y: longitude before latitude."""

import math
from collections.abc import Sequence
from typing import Any

from ..core.errors import OutputError, ParameterError

WGS84 = "EPSG:4326"
ROWS_PROJECTED_AT_ONCE = 1000

Point = tuple[float, float]


def output_system(named: int | str | None) -> str:
    """Return the coordinate system that a user named, in a form that GDAL takes."""
    if not named:
        return WGS84
    import fiona
    from fiona.crs import CRS
    from fiona.errors import CRSError

    text = str(named)
    # ArcGIS numbers its own systems from 53000 up.
    if text.isdecimal():
        text = f"{'ESRI' if int(text) >= 53000 else 'EPSG'}:{text}"
    try:
        with fiona.Env():
            # ArcGIS adds its resolution settings after the WKT.
            system = CRS.from_user_input(text.partition("];")[0] + "]" * ("];" in text))
            wkt, is_for_maps = str(system.to_wkt()), system.is_geographic or system.is_projected
            # Where GDAL knows no way to a system, it hands the degrees back unchanged.
            is_reached = system.is_geographic or project(WGS84, wkt, [1], [2]) != ([1], [2])
    except (CRSError, ValueError) as error:
        raise ParameterError(
            "output_coordinate_system",
            f"{named!r} is not a coordinate system. Give an EPSG code such as 3857, or WKT.",
        ) from error
    if not (is_for_maps and is_reached):
        raise ParameterError(
            "output_coordinate_system",
            f"longitudes and latitudes cannot be converted to {named!r}. Give a geographic or a "
            "projected system of the Earth, such as 3857.",
        )
    return wkt


def is_wgs84(crs: str) -> bool:
    """Tell whether a system is WGS 84 in degrees, however it is written."""
    from fiona.crs import CRS

    return bool(CRS.from_user_input(crs).to_epsg() == 4326)


def project_points(source: str, target: str, points: Sequence[Point | None]) -> list[Point | None]:
    """Transform points, some of which may be missing."""
    placed = [point for point in points if point]
    xs, ys = project(source, target, [x for x, _ in placed], [y for _, y in placed])
    projected = zip(xs, ys, strict=True)
    return [point and next(projected) for point in points]


def from_wgs84(points: Sequence[Point | None], target: str) -> list[Point | None]:
    """Transform points for an output, and refuse any that its system cannot express."""
    projected = project_points(WGS84, target, points)
    for point, result in zip(points, projected, strict=True):
        if point and result and not all(map(math.isfinite, result)):
            longitude, latitude = point
            raise OutputError(
                f"The point {longitude}, {latitude} lies outside the output coordinate system. "
                "Choose one that covers all the data."
            )
    return projected


def project(
    source: str, target: str, xs: Sequence[float], ys: Sequence[float]
) -> tuple[Sequence[float], Sequence[float]]:
    """Transform coordinates. One that the target cannot express becomes infinite."""
    if source == target or not len(xs):
        return xs, ys
    import fiona
    from fiona._err import CPLE_BaseError
    from fiona.errors import FionaError
    from fiona.transform import transform

    try:
        with fiona.Env():
            new_xs, new_ys = transform(source, target, list(xs), list(ys))
    except (FionaError, CPLE_BaseError):
        return [math.inf] * len(xs), [math.inf] * len(ys)
    return new_xs, new_ys


def only_point(geometry: Any) -> Point | None:
    """Return the coordinates of a GeoJSON-like geometry, if it is a single real point."""
    if geometry is None:
        return None
    kind, coordinates = geometry["type"], geometry.get("coordinates")
    if kind == "MultiPoint" and len(coordinates) == 1:
        kind, (coordinates,) = "Point", coordinates
    if kind != "Point" or not coordinates:
        return None
    x, y, *_ = coordinates
    # Some programs copy a missing point as 0, 0.
    return (x, y) if (x or y) and math.isfinite(x + y) else None
