"""The cells and points that differ between an output's rows and their new results."""

import dataclasses
from collections.abc import Sequence

from ..core.fields import MESSAGE
from ..core.progress import Reporter
from ..geocoding.matches import metres_between
from ..gis.amendments import Amendment
from ..gis.projection import Point
from ..results.record import NEW_ROW, Result, StoredRow
from ..results.schema.layout import DECIMALS, REPORT_CHANGED, Cells
from .earlier import EarlierOutput

# Longitude and Latitude are rounded to about a centimetre.
_SAME_POINT_METRES = 0.05


class RowChanges:
    """Gathers an update's changes into one amendment."""

    def __init__(self, earlier: EarlierOutput) -> None:
        self._earlier, self._layout = earlier, earlier.layout
        self._removed: set[int] = set()
        self._changed: dict[int, Cells] = {}
        self._moved: dict[int, Point | None] = {}
        self._appended: list[tuple[Cells, Point | None]] = []

    def replace(self, result: Result, rows: Sequence[StoredRow]) -> bool:
        """Replace some rows with a result's. Return whether that changes anything."""
        left = {row.id: row for row in rows if row.id != NEW_ROW}
        n_changes = len(self._changed) + len(self._appended)
        names = self._earlier.names
        for location, cells in self._layout.cells(result):
            match = location.match
            point = None
            if match.longitude is not None and match.latitude is not None:
                point = round(match.longitude, DECIMALS), round(match.latitude, DECIMALS)
            row = left.pop(location.earlier.id if location.earlier else NEW_ROW, None)
            old = self._as_stored(row) if row else {}
            values = {
                names.get(name, name): value
                for name in self._layout.names
                if (value := cells.get(name)) != old.get(name) and str(value) != old.get(name)
            }
            if not row:
                self._appended.append((values, point))
                continue
            if values:
                self._changed[row.id] = values
            if self._layout.is_located and not _is_same_point(point, row.point):
                self._moved[row.id] = point
        self._removed.update(left)
        return bool(left) or len(self._changed) + len(self._appended) > n_changes

    def _as_stored(self, row: StoredRow) -> Cells:
        """Undo what reading a row did to its cells, or mark them as unknown."""
        cells = {**row.values, **dict.fromkeys(row.restored, ...)}
        if row.is_edited_anew:
            cells |= dict.fromkeys((*self._layout.address_fields, self._layout.filed_field), ...)
        if row.is_flagged:
            cells[MESSAGE.name] = f"{REPORT_CHANGED} {cells[MESSAGE.name] or ''}".strip()
        return cells

    def apply(self, reporter: Reporter) -> None:
        """Change the output, whole or not at all."""
        names, state = self._earlier.names, self._earlier.state
        fields = [
            dataclasses.replace(each, name=names.get(each.name, each.name))
            for each in self._layout.fields
        ]
        if self._removed or self._changed or self._moved or self._appended:
            amendment = Amendment(
                state, fields, self._removed, self._changed, self._moved, self._appended
            )
            self._earlier.destination.amend(amendment, reporter)


def _is_same_point(one: Point | None, other: Point | None) -> bool:
    if one is None or other is None:
        return one == other
    return metres_between(*one, *other) < _SAME_POINT_METRES
