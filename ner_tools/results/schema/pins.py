"""Tell whether the user has moved, placed, typed or removed a row's point."""

import math
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from ...core import fields as own
from ...core.errors import InputError
from ...geocoding.matches import Match, metres_between
from ...gis.projection import Point
from .. import stamp as stamps
from ..stamp import Stamp, checksum, field_keys, plain, untagged
from .layout import DECIMALS

POINT_REMOVED = Match("U", "The point was removed by hand.")
COORDINATES = own.LONGITUDE.name, own.LATITUDE.name
# Copying a layer to another datum can shift every point by a metre or two.
_MOVED_METRES = 3.0
# What projecting a point there and back, or a geodatabase's grid, may add.
_NOISE_DEGREES = 1e-10


@dataclass(frozen=True)
class PinReader:
    """Reads the points of one table.

    Attributes:
        table: Its name, for messages.
        has_shapes: Whether it has a geometry. In a spreadsheet, two cells are the point.
        has_coordinates: Whether it has Longitude and Latitude.
    """

    table: str
    has_shapes: bool
    has_coordinates: bool

    def placed(
        self,
        row: int,
        values: Mapping[str, Any],
        point: Point | None,
        stamp: Stamp,
        edited: Set[str],
    ) -> Point | None:
        """Return the point that the user moved, placed or typed, if there is one."""
        typed = self._typed(row, values)
        if point and not (abs(point[0]) <= 180 and abs(point[1]) <= 90):
            raise InputError(
                f"{self.table}, row {row}, has a point that is not on the earth. "
                "Check the layer's coordinate system."
            )
        if point and typed and point != typed and metres_between(*point, *typed) > _MOVED_METRES:
            return typed if _is_typed_over(point, typed, stamp) else point
        if point and not typed and not _is_as_written(point, stamp):
            return point
        if stamp.checksums:
            is_typed = not edited.isdisjoint(COORDINATES)
        else:
            is_typed = plain(values.get(own.STATUS.name)) != "M"
        if is_typed and typed:
            return typed
        # Clearing Located_by gives the row back to the locator, and typing "hand" pins it.
        was_pinned = stamp.flags & stamps.PINNED
        is_held = (was_pinned or own.LOCATED_BY.name in edited) and says_hand(values)
        return (typed or point) if is_held and (point or not self.has_shapes) else None

    def is_removed(
        self, row: int, values: Mapping[str, Any], point: Point | None, stamp: Stamp
    ) -> bool:
        """Tell whether the user has taken a row's point away, now or before an earlier run."""
        is_held = stamp.flags & stamps.PINNED and says_hand(values)
        if not (is_held or stamp.flags & stamps.HAS_POINT):
            return False
        if plain(values.get(own.STATUS.name)).upper() == "U":
            return True
        if self.has_shapes:
            return not point
        return self.has_coordinates and not self._typed(row, values)

    def _typed(self, row: int, values: Mapping[str, Any]) -> Point | None:
        cells = list(map(values.get, COORDINATES))
        x, y = map(cell_number, cells)
        is_empty = x is y is None and not any(map(plain, cells))
        # A copy into a shapefile turns an empty number into 0.
        if not self.has_coordinates or is_empty or x == y == 0:
            return None
        if x is None or y is None or abs(x) > 180 or abs(y) > 90:
            raise InputError(
                f"{self.table}, row {row}, has no valid Longitude and Latitude. Give "
                "both in decimal degrees, or clear both."
            )
        return x, y


def _is_typed_over(point: Point, typed: Point, stamp: Stamp) -> bool:
    """Of a geometry and coordinates that disagree, tell whether the coordinates are the edit."""
    if stamp.checksums:
        return _is_as_written(point, stamp)
    # A run writes seven decimals, of which the last are seldom 0. A dragged point has more.
    return not _has_more_decimals(point, DECIMALS) and (
        _has_more_decimals(typed, DECIMALS)
        or (has_a_runs_decimals(point) > has_a_runs_decimals(typed))
    )


def has_a_runs_decimals(point: Point) -> bool:
    """Tell whether a point has exactly as many decimals as a run writes."""
    return _has_more_decimals(point, DECIMALS - 1) and not _has_more_decimals(point, DECIMALS)


def _has_more_decimals(point: Point, n_decimals: int) -> bool:
    return any(abs(round(degrees, n_decimals) - degrees) > _NOISE_DEGREES for degrees in point)


def _is_as_written(point: Point, stamp: Stamp) -> bool:
    written = set(map(untagged, stamp.checksums))
    return all(
        untagged(checksum(key, plain(round(degrees, DECIMALS)))) in written
        for key, degrees in zip(field_keys(COORDINATES).values(), point, strict=True)
    )


def says_hand(values: Mapping[str, Any]) -> bool:
    """Tell whether a row's Located_by is `hand`."""
    return plain(values.get(own.LOCATED_BY.name)).casefold() == "hand"


def cell_number(cell: Any) -> float | None:
    """Read a finite number, with a decimal point or comma."""
    if cell is None:
        return None
    try:
        number = float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) else None
