"""The locator file: an SQLite database in WGS 84. places/tables.py has its named places.

Names, house numbers and towns are stored as the reference data wrote them, and are keyed again
if the word lists change, so a locator gains from every such change.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.errors import LocatorError, OutputError
from .matches import Box, Match
from .places.keys import place_key
from .places.tables import PlaceReader, PlaceWriter
from .version_1 import street_title

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"NERL")
_SCHEMA = """
CREATE TABLE streets (id INTEGER PRIMARY KEY, title);
CREATE TABLE segments (street, town, left_from, left_to, right_from, right_to, line);
CREATE TABLE houses (street, number, town, longitude, latitude);
CREATE TABLE corrections (address PRIMARY KEY, longitude, latitude, title, level, radius);
CREATE TABLE towns (key PRIMARY KEY);
CREATE TABLE extent (west, south, east, north);
"""
_INDEXES = """
CREATE INDEX segments_of_street ON segments (street);
CREATE INDEX houses_of_street ON houses (street);
"""
_NOWHERE = (180.0, 90.0, -180.0, -90.0)

Line = NDArray[np.float64]
#: The house numbers at a line's start and end, on its left and then its right. None where absent.
Ranges = tuple[str | None, str | None, str | None, str | None]
NO_RANGES: Ranges = (None, None, None, None)


class Segment(NamedTuple):
    """A stretch of street.

    Attributes:
        areas: Its towns and postcodes, joined by semicolons.
        line: A row of longitude and latitude for each vertex.
    """

    areas: str
    ranges: Ranges
    line: Line


class StreetLine(NamedTuple):
    """A line to draw, with its street's name. An address point gives a line of one vertex."""

    name: str
    line: Line


class House(NamedTuple):
    """An address point. Without a number it only shows where its street is."""

    number: str
    areas: str
    longitude: float
    latitude: float


class Houses(NamedTuple):
    """Address points in columns, which load far faster than an object for each."""

    numbers: Sequence[str] = ()
    areas: Sequence[str] = ()
    longitudes: Sequence[float] = ()
    latitudes: Sequence[float] = ()


class StoreWriter:
    """Adds reference data to a new locator file."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._street_id = cache(self._add_street)
        self._note_areas = cache(self._add_areas)
        self._street_extent = self._place_extent = _NOWHERE
        self.counts = dict.fromkeys(("street segments", "address points", "named places"), 0)
        self.places = PlaceWriter(database, self._town_key, partial(self._count, "named places"))

    def add_segment(self, names: Iterable[str], segment: Segment) -> None:
        """Add a stretch of street under each of its names."""
        self._note_areas(segment.areas)
        row = (segment.areas, *segment.ranges, np.ascontiguousarray(segment.line, "<f8").tobytes())
        rows = [(self._street_id(name), *row) for name in dict.fromkeys(names)]
        self._database.executemany("INSERT INTO segments VALUES (?,?,?,?,?,?,?)", rows)
        self._count("street segments", *segment.line[0].tolist())
        self._street_extent = _widened(self._street_extent, *segment.line[-1].tolist())

    def add_house(self, names: Iterable[str], house: House) -> None:
        """Add an address point under each name of its street."""
        self._note_areas(house.areas)
        for name in dict.fromkeys(names):
            row = (self._street_id(name), *house)
            self._database.execute("INSERT INTO houses VALUES (?,?,?,?,?)", row)
        self._count("address points", house.longitude, house.latitude)

    def finish(self) -> None:
        """Index and commit."""
        self.places.finish()
        # A gazetteer that is joined to a city's streets must not widen the city.
        extent = self._place_extent if self._street_extent == _NOWHERE else self._street_extent
        self._database.execute("INSERT INTO extent VALUES (?,?,?,?)", extent)
        self._database.executescript(_INDEXES)

    def _count(self, kind: str, longitude: float, latitude: float) -> None:
        self.counts[kind] += 1
        if kind == "named places":
            self._place_extent = _widened(self._place_extent, longitude, latitude)
        else:
            self._street_extent = _widened(self._street_extent, longitude, latitude)

    def _add_street(self, title: str) -> int | None:
        return self._database.execute("INSERT INTO streets VALUES (NULL, ?)", [title]).lastrowid

    def _add_areas(self, areas: str) -> None:
        keys = ([key] for key in map(place_key, areas.split(";")) if key)
        self._database.executemany("INSERT OR IGNORE INTO towns VALUES (?)", keys)

    def _town_key(self, areas: str) -> str:
        self._note_areas(areas)
        return areas and ";".join(map(place_key, areas.split(";")))


def _widened(box: Box, longitude: float, latitude: float) -> Box:
    west, south, east, north = box
    if west <= longitude <= east and south <= latitude <= north:
        return box
    return min(west, longitude), min(south, latitude), max(east, longitude), max(north, latitude)


def add_corrections(file: Path, corrections: Iterable[tuple[str, Match]]) -> None:
    """Make some addresses mean these matches, in a finished locator at a staged path."""
    rows = [(a, m.longitude, m.latitude, m.address, m.level, m.radius) for a, m in corrections]
    with _writing(file) as database, database:
        database.executemany("INSERT OR REPLACE INTO corrections VALUES (?,?,?,?,?,?)", rows)


def add_street_keys(file: Path, fingerprint: str, keys: str) -> None:
    """Save the keys of the streets' names, in a finished locator at a staged path."""
    with _writing(file) as database, database:
        database.execute("CREATE TABLE street_keys (fingerprint, keys)")
        database.execute("INSERT INTO street_keys VALUES (?,?)", (fingerprint, keys))


@contextmanager
def create_store(file: Path) -> Iterator[StoreWriter]:
    """Write a locator at a staged path."""
    with _writing(file) as database:
        database.executescript(
            f"PRAGMA journal_mode = OFF; PRAGMA application_id = {_APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; PRAGMA cache_size = -65536; {_SCHEMA}"
        )
        writer = StoreWriter(database)
        yield writer
        writer.finish()


@contextmanager
def _writing(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(file)) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise OutputError(f"Cannot write {file.name}: {error}. Check the free space.") from error


class Store:
    """Reads a locator file. Only street names are held in memory; the rest is fetched as needed."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._database = sqlite3.connect(file)
        # One long read spares each query the cost of locking the file.
        self._database.executescript("PRAGMA query_only = ON; BEGIN")
        try:
            self._check_format()
            self.towns = {key for (key,) in self._rows("SELECT key FROM towns")}
            self.extent: tuple[float, float, float, float] = self._rows("SELECT * FROM extent")[0]
            streets = self._rows("SELECT * FROM streets")
        except LocatorError:
            self.close()
            raise
        #: The streets' names by id, as the reference data wrote them.
        self.titles: dict[int, str] = (
            {row[0]: street_title(*row[1:]) for row in streets}
            if self._version == 1
            else dict(streets)
        )
        self.places = PlaceReader(self._rows)

    @cached_property
    def has_numbers(self) -> bool:
        """Whether any street has a house number or a range of them."""
        query = (
            "SELECT 1 FROM segments WHERE coalesce(left_from, right_from) IS NOT NULL "
            "UNION ALL SELECT 1 FROM houses WHERE number != '' LIMIT 1"
        )
        return bool(self._rows(query))

    @cached_property
    def is_sparsely_numbered(self) -> bool:
        """Whether most streets have no numbers, so that the lack of one is no evidence."""
        query = (
            "SELECT count(*) FROM ("
            "SELECT street FROM segments WHERE coalesce(left_from, right_from) IS NOT NULL "
            "UNION SELECT street FROM houses WHERE number != '')"
        )
        return bool(2 * self._rows(query)[0][0] < len(self.titles))

    def street_keys(self, fingerprint: str) -> str | None:
        """Return the saved keys of the streets' names, if they have this fingerprint."""
        if not self._rows("SELECT 1 FROM sqlite_master WHERE name = 'street_keys'"):
            return None
        rows = self._rows("SELECT keys FROM street_keys WHERE fingerprint = ?", [fingerprint])
        return rows[0][0] if rows else None

    def segments(self, streets: Sequence[int]) -> list[Segment]:
        """Return the lines of some streets."""
        ranges = ", ".join(
            f"CAST({side}_{end} AS TEXT)" for side in ("left", "right") for end in ("from", "to")
        )
        query = f"SELECT town, line, {ranges} FROM segments WHERE street = ?"
        rows = dict.fromkeys(row for street in streets for row in self._rows(query, [street]))
        return [Segment(row[0], row[2:], _line(row[1])) for row in rows]

    def houses(self, streets: Sequence[int]) -> Houses:
        """Return the address points of some streets."""
        number = "number || letter" if self._version == 1 else "number"
        query = f"SELECT {number}, town, longitude, latitude FROM houses WHERE street = ?"
        rows = [row for street in streets for row in self._rows(query, [street])]
        return Houses(*zip(*rows, strict=True))

    def corrections(self) -> list[tuple[str, Match]]:
        """Return the addresses that the user gave a place, with their matches."""
        rows = self._rows("SELECT * FROM corrections ORDER BY rowid") if self._version > 1 else []
        return [
            (address, Match("M", "", longitude, latitude, 100, title, level, radius))
            for address, longitude, latitude, title, level, radius in rows
        ]

    def tagged_points(self) -> list[tuple[str, float, float]]:
        """Return a sample of the points whose towns the data gives: towns, longitude, latitude."""
        houses = self._rows(
            "SELECT town, longitude, latitude FROM houses WHERE town != '' "
            "GROUP BY town, round(longitude * 500), round(latitude * 500)"
        )
        lines = self._rows("SELECT town, substr(line, 1, 16) FROM segments WHERE town != ''")
        return houses + [(town, *_line(data)[0].tolist()) for town, data in lines]

    def all_lines(self) -> list[tuple[int, Line]]:
        """Return every line, with its street."""
        return [(row[0], _line(row[1])) for row in self._rows("SELECT street, line FROM segments")]

    def all_points(self) -> Line:
        """Return a row of street, longitude and latitude for a sample of the address points."""
        rows = self._rows(
            "SELECT street, longitude, latitude FROM houses "
            "GROUP BY street, round(longitude * 2000), round(latitude * 2000)"
        )
        return np.array(rows, float).reshape(-1, 3)

    def named_lines(self, box: Box, limit: int) -> list[StreetLine]:
        """Return the lines that touch a box. Past the limit, the longest streets are kept."""
        west, south, east, north = box
        by_street: dict[int, list[Line]] = defaultdict(list)
        for street, data in self._rows("SELECT min(street), line FROM segments GROUP BY line"):
            line = _line(data)
            (left, bottom), (right, top) = line.min(axis=0), line.max(axis=0)
            if left <= east and right >= west and bottom <= north and top >= south:
                by_street[street].append(line)
        if not by_street:
            # One point a street in each square of about 200 m is enough to sketch it.
            query = (
                "SELECT street, avg(longitude), avg(latitude) FROM houses "
                "WHERE longitude BETWEEN ? AND ? AND latitude BETWEEN ? AND ? "
                "GROUP BY street, round(longitude * 500), round(latitude * 500)"
            )
            for street, *point in self._rows(query, (west, east, south, north)):
                by_street[street].append(np.array([point]))
        streets = list(by_street)
        if sum(map(len, by_street.values())) > limit:
            streets.sort(key=lambda each: -np.ptp(np.concatenate(by_street[each]), axis=0).sum())
        lines = (
            StreetLine(self.titles[each], line) for each in streets for line in by_street[each]
        )
        return list(islice(lines, limit))

    def close(self) -> None:
        """Release the file."""
        self._database.close()

    def _check_format(self) -> None:
        if self._rows("PRAGMA application_id")[0][0] != _APPLICATION_ID:
            raise LocatorError(f"{self._file} is not a locator. Make one with Build Locator.")
        self._version: int = self._rows("PRAGMA user_version")[0][0]
        if self._version > FORMAT_VERSION:
            raise LocatorError(f"{self._file} was made by a newer NER Toolbox. Upgrade to open it.")

    def _rows(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise LocatorError(
                f"{self._file} is damaged or is not a locator ({error}). Make one with "
                "Build Locator."
            ) from error


def _line(data: bytes) -> Line:
    return np.frombuffer(data, "<f8").reshape(-1, 2)
