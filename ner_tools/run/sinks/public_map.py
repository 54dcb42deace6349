"""The map of published incidents. It is given public rows only."""

from collections.abc import Sequence
from pathlib import Path

from ...core import fields as own
from ...core.progress import Reporter
from ...geocoding.geocoder import Geocoder
from ...geocoding.matches import Box
from ...geocoding.places.tables import Place
from ...geocoding.store import StreetLine
from ...results.primary import AREAS
from ...results.public import PublicRow
from ...results.record import Location, Result, SourceDocument
from ...results.schema.stored import split_values
from ...results.times import EventTime
from ..spool import Spool
from .map import MapSink

# About 100 m.
_ADDRESS_POINT_DECIMALS = 3


class _PublicBackdrop:
    """A locator without its named places and exact address points, which may be homes."""

    def __init__(self, geocoder: Geocoder) -> None:
        self._geocoder = geocoder
        self.area, self.has_gazetteer = geocoder.area, geocoder.has_gazetteer

    def places_in(self, box: Box | None, limit: int) -> list[Place]:
        return [each for each in self._geocoder.places_in(box, limit) if each.level in AREAS]

    def street_lines(self, box: Box, limit: int) -> list[StreetLine]:
        return [
            StreetLine(name, line if len(line) > 1 else line.round(_ADDRESS_POINT_DECIMALS))
            for name, line in self._geocoder.street_lines(box, limit)
        ]


class PublicMap:
    """Shows each row's fields, with filters for Category and Event_time if they are published."""

    def __init__(
        self,
        file: Path,
        field_names: Sequence[str],
        geocoder: Geocoder,
        spool: Spool[str],
        reporter: Reporter,
    ) -> None:
        self._names, self._count = field_names, 0
        self._sink = MapSink(
            file=file,
            geocoder=_PublicBackdrop(geocoder),
            include_text=False,
            primary_only=True,
            carried=field_names,
            categories=(),
            spool=spool,
            reporter=reporter,
        )

    def add(self, rows: Sequence[PublicRow]) -> None:
        """Take the next rows."""
        self._sink.add([self._result(row) for row in rows])

    def publish(self, *, overwrite: bool) -> None:
        """Write the page."""
        self._sink.publish(overwrite=overwrite)

    def _result(self, row: PublicRow) -> Result:
        self._count += 1
        cells = dict(zip(self._names, row.cells, strict=True))
        name = cells.get(own.SOURCE_ID.name, f"Report {self._count}")
        start, end = cells.get(own.EVENT_TIME.name), cells.get(own.EVENT_END.name)
        # The page shows the address as the report's heading.
        details = [None if cell == row.place.address else cell for cell in row.cells]
        return Result(
            SourceDocument(name, "", "", details),
            (),
            [Location(row.place.address, row.place)],
            EventTime(start, end, precision=row.precision),
            split_values(cells.get(own.CATEGORY.name)),
        )
