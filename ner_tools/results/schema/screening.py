"""Pass over the many rows of a layer that nobody has touched."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...core import fields as own
from ...gis.projection import Point
from .. import stamp as stamps
from ..stamp import Stamp, cell_checksum, tag_of
from .edits import ABOUT_THE_POINT
from .layout import Layout
from .pins import cell_number


class Screen:
    """Tells from a few cells that a row has no edit which a run has yet to take up.

    Attributes:
        names: The fields to read.
    """

    def __init__(self, layout: Layout, address_fields: Sequence[str]) -> None:
        wanted = (
            {*ABOUT_THE_POINT, *address_fields, layout.filed_field} if layout.is_located else set()
        )
        wanted |= {own.EVENT_TIME.name, layout.reference_field}
        # Categories and times follow corrected entities.
        is_derived = layout.is_categorised or own.EVENT_PRECISION.name in layout.names
        wanted.update(layout.labels.values() if is_derived else ())
        # A cleared cell shows as a checksum that is left over, so all fields of its tag are read.
        self._tags = {tag_of(key) for name, key in layout.keys.items() if name in wanted}
        self._keys = {name: key for name, key in layout.keys.items() if tag_of(key) in self._tags}
        self.names = [*self._keys, *[own.STATUS.name] * layout.is_located]

    def may_be_edited(self, stamp: Stamp, cells: Mapping[str, Any], point: Point | None) -> bool:
        """If this is False, so is `RowReader`'s `is_edited_anew`."""
        x, y = cell_number(cells.get(own.LONGITUDE.name)), cell_number(cells.get(own.LATITUDE.name))
        if point and (x is None or y is None or abs(point[0] - x) + abs(point[1] - y) > 1e-6):
            return True
        is_matched = cells.get(own.STATUS.name) == "M"
        if not (point and is_matched) if stamp.flags & stamps.HAS_POINT else is_matched:
            return True
        found = {0, *map(cell_checksum, self._keys.values(), map(cells.get, self._keys))}
        return found != {0, *(each for each in stamp.checksums if tag_of(each) in self._tags)}
