"""One run of Publish Incidents: read and judge, make vague, sort, and write."""

import json
import os
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from ..core import fields as own
from ..core.chunks import batched
from ..core.errors import InputError, OutputError, ParameterError
from ..core.fields import Field
from ..core.paths import TablePath
from ..core.progress import Reporter, counted, first_few
from ..core.staging import check_file
from ..geocoding.geocoder import Geocoder, open_geocoder
from ..geocoding.matches import Match
from ..gis.creating import Contents
from ..gis.destinations import Destination
from ..gis.leftovers import erase_deleted_rows, other_tables
from ..gis.projection import output_system
from ..gis.reading import open_table
from ..parameters.environment import Environment
from ..results.public import (
    CellCleaner,
    Incident,
    Incidents,
    PlaceDetector,
    PublicRow,
    Survey,
    VaguePoints,
)
from .spool import RowSpool, Spool

_AT_ONCE = 1000
_DECIMALS = 6
_POINT_FIELDS = (own.LONGITUDE, own.LATITUDE)
_NO_POINT = "without a point"
_TOO_EXACT = "that could not be made vague"


@dataclass(frozen=True, kw_only=True)
class PublishOptions:
    """Publish Incidents' checked parameters."""

    in_table: str
    out_table: str
    in_locator: str
    fields: Sequence[str] | None
    out_map: str | None
    encoding: str | None


class Publication:
    """Tests the outputs' places when it is made, and writes them in `run`.

    Attributes:
        fields: The output's fields.
        left_out: The number of reports for each reason.
    """

    def __init__(self, options: PublishOptions, env: Environment, reporter: Reporter) -> None:
        self._options, self._reporter = options, reporter
        self._crs = output_system(env.output_coordinate_system)
        self._overwrite = overwrite = env.overwrite_output
        self.destination = Destination(options.out_table, overwrite=overwrite, has_points=True)
        self.map_file = Path(options.out_map) if options.out_map else None
        if self.destination.is_same_as(TablePath.parse(options.in_table)):
            raise ParameterError("out_table", "it is the input, which would be lost. Name another.")
        self.destination.check()
        if self.map_file:
            check_file(self.map_file, overwrite=overwrite)
        self.fields: list[Field] = []
        self.n_published = 0
        self.left_out: Counter[str] = Counter()
        self._n_stale = 0
        self._stack = ExitStack()
        # Not beside the output, which may be in a web server's folder.
        self._folder = Path(tempfile.gettempdir())

    def run(self) -> None:
        """Write the outputs. Nothing is written until every field has been accepted."""
        options = self._options
        with self._stack:
            geocoder = self._open_locator()
            expected = [*(options.fields or ()), own.LONGITUDE.name]
            source = Incidents(
                open_table(
                    options.in_table, expected=expected, encoding=options.encoding, geometry=True
                )
            )
            columns = _listed_columns(source, options.fields or ())
            detector, points = PlaceDetector(geocoder), VaguePoints(geocoder)
            survey = Survey(source, columns, points, detector)
            self.destination.check_fields([*(source.fields[i] for i in columns), *_POINT_FIELDS])
            incidents, count = self._read(source, columns, survey)
            public_fields = survey.judge()
            self.fields = [
                *(replace(each.field, width=0) for each in public_fields),
                *_POINT_FIELDS,
            ]
            cleaner = CellCleaner(public_fields, points, detector)
            rows = self._public_rows(incidents, count, points, cleaner)
            self._write(_in_public_order(rows), geocoder)
        cleaner.report(self._reporter)
        self._report(has_streets=bool(geocoder.area))

    def _open_locator(self) -> Geocoder:
        reference = self._options.in_locator
        is_file = os.path.isfile(reference) and Path(reference).suffix.lower() != ".loc"
        if not is_file and reference.lower() != "world":
            raise ParameterError(
                "in_locator",
                "it is neither a file from Build Locator nor world. Check the path. A service or "
                "a .loc cannot tell a block's middle, so build a locator from the area's streets "
                "(ner-tools build-locator).",
            )
        return self._stack.enter_context(
            open_geocoder(
                reference,
                zone=None,
                arguments=None,
                min_match_level="country",
                reporter=self._reporter,
            )
        )

    def _read(
        self, source: Incidents, columns: Sequence[int], survey: Survey
    ) -> tuple[Spool[Incident], int]:
        """Survey every report, and return those that have a point, with their number."""
        spool: Spool[Incident] = self._stack.enter_context(closing(Spool(self._folder)))
        self._reporter.message(f"Reading {source.table.name}.")
        count = 0
        for batch in batched(source.read(columns), _AT_ONCE):
            for incident, row in batch:
                survey.note(incident, row)
            spool.add(placed := [each for each, _ in batch if each.point])
            count += len(placed)
            self.left_out[_NO_POINT] += len(batch) - len(placed)
        if self.left_out[_NO_POINT] and not count and not source.own:
            raise InputError(
                f"{source.table.name} has neither points nor a Longitude and a Latitude. Give its "
                "addresses to Geocode Entities (ner-tools geocode) first."
            )
        return spool, count

    def _public_rows(
        self, incidents: Spool[Incident], count: int, points: VaguePoints, cleaner: CellCleaner
    ) -> Iterator[PublicRow]:
        advance = self._reporter.steps("Making points vague", count)
        is_timed = own.EVENT_TIME.name in (each.name for each in self.fields)
        for batch in incidents.batches():
            for each in batch:
                if place := points.of_incident(each):
                    self.n_published += 1
                    self._n_stale += each.is_stale
                    precision = "hour" if each.precision == "minute" else each.precision
                    yield PublicRow(
                        cleaner.clean(each, place), place, precision if is_timed else None
                    )
                else:
                    self.left_out[_TOO_EXACT] += 1
            advance(len(batch))

    def _write(self, rows: Iterable[PublicRow], geocoder: Geocoder) -> None:
        table = self._stack.enter_context(closing(RowSpool(self._folder, self.fields)))
        page = None
        if self.map_file:
            from .sinks.public_map import PublicMap

            spool: Spool[str] = self._stack.enter_context(closing(Spool(self._folder)))
            names = [each.name for each in self.fields[: -len(_POINT_FIELDS)]]
            page = PublicMap(self.map_file, names, geocoder, spool, self._reporter)
        for batch in batched(rows, _AT_ONCE):
            table.add([[*row.cells, *_rounded(row.place)] for row in batch])
            if page:
                page.add(batch)
        self.destination.check_fields(self.fields, self.n_published)
        is_reused = self.destination.path.file.exists()
        self.destination.write(Contents(table.fields(), table.rows, self._crs), self._reporter)
        if is_reused:
            erase_deleted_rows(self.destination.path)
        if page:
            page.publish(overwrite=self._overwrite)

    def _report(self, *, has_streets: bool) -> None:
        reporter, path = self._reporter, self.destination.path
        if self._n_stale:
            reporter.warning(
                f"{counted(self._n_stale, 'report')} had corrections that no run has taken up, so "
                "the old point, Category or time was used. Make all of a report's corrections "
                "in its primary row, update the layer, and publish again."
            )
        if others := other_tables(path):
            reporter.warning(
                f"{path.file} also holds {first_few(others)}. Share only the layer, or publish to "
                "a file of its own."
            )
        reasons = [f"{count:,} {reason}" for reason, count in self.left_out.items() if count]
        summary = f"{counted(self.n_published, 'report')} published"
        summary += (
            f", {self.left_out.total():,} left out: {', '.join(reasons)}." if reasons else "."
        )
        if self.left_out[_TOO_EXACT]:
            summary += (
                " A point needs a block of the locator with several house numbers, or a crossing."
                if has_streets
                else " This locator has no streets, so it gives only towns, regions and countries."
            )
        is_alarming = self.left_out[_TOO_EXACT] or not self.n_published
        (reporter.warning if is_alarming else reporter.message)(summary)
        if len(self.fields) == len(_POINT_FIELDS):
            reporter.message("Only the points were published. List others in the parameter fields.")
        reporter.message(f"Saved {path}.")


def _listed_columns(source: Incidents, names: Sequence[str]) -> list[int]:
    """Find fields by their stored or their full names. The point's own are always written."""
    full = replace(source.table, fields=source.fields)
    columns = [
        (full if source.table.find([name]) is None else source.table).column("fields", name)
        for name in names
    ]
    taken = {each.name.casefold() for each in _POINT_FIELDS}
    return [i for i in dict.fromkeys(columns) if source.fields[i].name.casefold() not in taken]


def _rounded(place: Match) -> tuple[float, float]:
    return round(place.longitude or 0.0, _DECIMALS), round(place.latitude or 0.0, _DECIMALS)


def _in_public_order(rows: Iterable[PublicRow]) -> Iterator[PublicRow]:
    """Sort on disk by the public values, as the input's order may follow minutes or houses."""
    keyed = ((row.cells[0] if row.cells else None, json.dumps(row)) for row in rows)
    try:
        with closing(sqlite3.connect("")) as database:
            database.executescript("PRAGMA journal_mode = OFF; CREATE TABLE rows (first, row)")
            database.executemany("INSERT INTO rows VALUES (?, ?)", keyed)
            for (text,) in database.execute("SELECT row FROM rows ORDER BY first, row"):
                cells, place, precision = json.loads(text)
                yield PublicRow(cells, Match(*place), precision)
    except sqlite3.OperationalError as error:
        raise OutputError(
            f"Cannot write to the temporary folder: {error}. Check its free space."
        ) from error
