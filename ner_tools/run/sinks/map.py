"""The HTML map: what it is told of each result."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ...core import fields as own
from ...core.documents import Entity, longest_first, without_overlaps
from ...core.fields import cell_text
from ...core.progress import Reporter
from ...core.staging import whole_file
from ...reports.backdrop import ReferenceData
from ...reports.map import MapPage, MapPlace, MapReport
from ...reports.map_fields import is_named_as_filter
from ...results.record import Result, SourceDocument
from ...results.schema import StoredTable
from ...results.times import EventTime
from ..spool import Spool

_ADDRESS_LABEL = "Address"
_MEGABYTES_THAT_ARE_SLOW = 300


class MapSink:
    """Every document, with its points or the reason why it has none.

    Args:
        carried: The names of a document's carried values, if the map is to show them.
        filter_fields_only: Show only those that are named as a date or as the report's kind.
        middle: A local locator's, whose time zone the dates in fields are shown in.
        categories: In the table's order.
        rematched: The output that is being geocoded again. It has the entities, the times and the
            categories, which the results then lack.
    """

    def __init__(
        self,
        *,
        file: Path,
        geocoder: ReferenceData | None,
        include_text: bool,
        primary_only: bool,
        carried: Sequence[str],
        categories: Sequence[str],
        spool: Spool[str],
        reporter: Reporter,
        rematched: StoredTable | None = None,
        filter_fields_only: bool = False,
        middle: tuple[float, float] | None = None,
    ) -> None:
        self._file, self._geocoder, self._spool, self._reporter = file, geocoder, spool, reporter
        self._include_text, self._primary_only = include_text, primary_only
        self._rematched = rematched
        self._shown_columns = {
            column: name
            for column, name in enumerate(carried)
            if not filter_fields_only or (include_text and is_named_as_filter(name))
        }
        self._page = MapPage(categories, middle)

    def add(self, results: Sequence[Result]) -> None:
        """Take the next results."""
        self._spool.add([self._page.encode(self._report(result)) for result in results])

    def publish(self, *, overwrite: bool = True) -> None:
        """Write the page."""
        with whole_file(self._file, overwrite=overwrite) as staged:
            self._page.write(staged, self._spool, self._geocoder)
        if (megabytes := self._file.stat().st_size / 1e6) > _MEGABYTES_THAT_ARE_SLOW:
            self._reporter.warning(
                f"{self._file} has {megabytes:,.0f} MB, which a browser may fail to open. Turn off "
                "include_text, or open the output table in your GIS."
            )

    def _report(self, result: Result) -> MapReport:
        document = result.document
        if self._rematched and document.stored:
            result = replace(self._rematched.result(document.stored), locations=result.locations)
        others = [each for each in result.locations if not (each.is_primary or self._primary_only)]
        start = _moment(result.time.start)
        return MapReport(
            name=cell_text(document.id),
            places=[MapPlace(each.address, each.match) for each in (result.primary, *others)],
            text=document.text if self._include_text else "",
            entities=_with_addresses(result) if self._include_text else result.entities,
            day=start.date().isoformat() if start else None,
            when=_time_in_words(result.time),
            categories=result.categories,
            fields=self._fields(document, result),
        )

    def _fields(self, document: SourceDocument, result: Result) -> list[tuple[str, str]]:
        """List the carried values, less those that the page shows in another way."""
        shown = {own.EVENT_TIME.name, own.EVENT_END.name} if result.time.start else set()
        if result.categories:
            shown.add(own.CATEGORY.name)
        return [
            (name, text)
            for column, value in enumerate(document.carried)
            if (name := self._shown_columns.get(column)) and name not in shown
            if (text := cell_text(value)).strip() and value != document.text
        ]


def _with_addresses(result: Result) -> Sequence[Entity]:
    """Mark the addresses in a text that no model has read."""
    if result.entities:
        return result.entities
    text = result.document.text
    found = [
        Entity(start, start + len(each.address), _ADDRESS_LABEL, each.address)
        for each in result.locations
        if each.address and (start := text.find(each.address)) >= 0
    ]
    return without_overlaps(longest_first(found), len(text))


def _moment(iso_text: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(iso_text))
    except ValueError:
        return None


def _time_in_words(time: EventTime) -> str | None:
    """Show no more of a time than the text gave."""
    start, end = _moment(time.start), _moment(time.end)
    if not start:
        # A spreadsheet may have respelt the time, and then only its reader can tell the day.
        return cell_text(time.start) or (None if time.hour is None else f"{time.hour:02}:00")
    if time.precision == "month":
        return f"{start:%B %Y}"
    has_clock = time.precision in ("hour", "minute")
    pattern = "%a %d %b %Y" + ", %H:%M" * has_clock
    words = "The week of " * (time.precision == "week" and not end) + start.strftime(pattern)
    if end and end.strftime(pattern) != words:
        words += f" to {end.strftime('%H:%M' if end.date() == start.date() else pattern)}"
    return words
