"""Join the places of several sources, once all are in a new locator file."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from ...core.errors import InputError
from .countries import country_code, country_names
from .extents import extent_of
from .keys import place_key
from .place import AREA_KINDS, SOURCES, Kind, Place, level_of
from .spellings import without_kind
from .tables import Standing, towns_in

_COLUMNS = ", ".join(Place._fields)
_SAME_TOWN_METRES = 10_000
_GAP_METRES = 5000
_NEAREST_TOWN_DEGREES = 1.0
#: What an area's radius is at least, as its settlements do not reach its border.
LEAST_RADIUS_METRES = {"district": 10_000.0, "region": 25_000.0, "country": 25_000.0}


def link_sources(database: sqlite3.Connection, outlines: Mapping[int, Any]) -> None:
    """Put the user's places in their areas, size the areas, and keep one record of each place.

    Args:
        outlines: The shapely polygons of the user's areas, by row.
    """
    tables = _Tables(database)
    _merge_geonames_twins(tables)
    _size_geonames_areas(tables)
    _add_missing_countries(tables)
    _join_stretches(tables)
    # A street map's towns and venues alone have nothing to be linked to.
    has_areas = "area > '' OR country || region > '' OR kind = 'district'"
    if tables.query(f"SELECT 1 FROM places WHERE {has_areas} LIMIT 1"):
        own = _with_codes(tables, _inside_outlines(dict(tables.where("source = 'own'")), outlines))
        for row, place in own.items():
            tables.replace(row, place)
            if twin := tables.twin_of(row, place):
                tables.merge(row, twin)
        _add_named_areas(tables, list(own.values()))
    tables.finish()


def name_areas(database: sqlite3.Connection) -> None:
    """List the countries and regions by their codes, so that a place can name its own."""
    database.execute(
        "REPLACE INTO areas SELECT area, name, population FROM places "
        "WHERE kind IN ('country', 'region') AND area > '' ORDER BY source = 'own', row"
    )


class _Tables:
    """The places of a locator that is being written."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE INDEX names_of_place ON place_names (place)")

    def query(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        return self._database.execute(query, values).fetchall()

    def where(self, condition: str, *values: object) -> Iterator[tuple[int, Place]]:
        rows = self.query(f"SELECT row, {_COLUMNS} FROM places WHERE {condition}", values)
        return ((row, Place(*cells)) for row, *cells in rows)

    def named(self, name: str) -> list[Place]:
        keys = place_key(name), place_key(without_kind(name))
        condition = "row IN (SELECT place FROM place_names WHERE key IN (?, ?) AND standing < 3)"
        return [place for _, place in self.where(condition, *keys)]

    def replace(self, row: int | None, place: Place) -> int:
        marks = ",?" * len(place)
        added = self._database.execute(f"REPLACE INTO places VALUES (?{marks})", (row, *place))
        return added.lastrowid or 0

    def add(self, place: Place) -> None:
        row = self.replace(None, place)
        for name in (place.name, without_kind(place.name)):
            values = place_key(name), row, int(Standing.NAME), name
            self.query("INSERT OR IGNORE INTO place_names VALUES (?,?,?,?)", values)

    def twin_of(self, row: int, place: Place) -> int | None:
        """Find an earlier source's record of the same town or area."""
        if place.kind not in ("town", "district", "region", "country"):
            return None
        namesakes = self.where(
            "kind = ? AND row IN (SELECT other.place FROM place_names AS own JOIN place_names "
            "AS other USING (key) WHERE own.place = ? AND own.standing + other.standing < 3)",
            place.kind,
            row,
        )
        twins = {
            other_row: place.metres_to(other)
            for other_row, other in namesakes
            if SOURCES.index(other.source) < SOURCES.index(place.source) and _is_same(place, other)
        }
        return min(twins, key=twins.__getitem__, default=None)

    def merge(self, kept_row: int, twin_row: int) -> None:
        """Give a record the names and the figures that only its twin has, and drop the twin."""
        (_, kept), (_, twin) = *self.where("row = ?", kept_row), *self.where("row = ?", twin_row)
        merged = kept._replace(
            population=max(kept.population, twin.population),
            prominence=max(kept.prominence, twin.prominence),
        )
        if kept.kind == "town":
            merged = merged._replace(radius=max(kept.radius, twin.radius))
        elif not kept.radius:
            merged = merged._replace(radius=twin.radius + kept.metres_to(twin))
        if kept.source == "own" or kept.kind == "country":
            merged = merged._replace(area=twin.area, id=kept.id or twin.id)
        if kept.source == "geonames" and kept.kind == "country":
            merged = merged._replace(name=twin.name)
        self.replace(kept_row, merged)
        self.query(
            "INSERT INTO place_names SELECT key, ?, standing, spelling FROM place_names WHERE "
            "place = ? ON CONFLICT DO UPDATE SET standing = min(standing, excluded.standing)",
            (kept_row, twin_row),
        )
        self.query("DELETE FROM place_names WHERE place = ?", [twin_row])
        self.query("DELETE FROM places WHERE row = ?", [twin_row])

    def finish(self) -> None:
        self.query("DROP INDEX names_of_place")


def _is_same(place: Place, other: Place) -> bool:
    if place.kind == "town":
        return place.metres_to(other) <= _SAME_TOWN_METRES
    if place.country_code != other.country_code:
        return False
    reach = max(place.radius, other.radius) + LEAST_RADIUS_METRES["district"]
    return place.kind != "district" or place.metres_to(other) <= reach


def _merge_geonames_twins(tables: _Tables) -> None:
    """Towns and countries share their ids with `world`, and regions their codes."""
    for shared, kinds in (("id", "'town'"), ("area", "'region', 'country'")):
        # An overlap of two dumps counts too, so the earlier row is the twin whatever its source.
        groups = tables.query(
            f"SELECT group_concat(row) FROM places WHERE kind IN ({kinds}) AND source != 'own' "
            f"AND {shared} > '' GROUP BY {shared} HAVING count(*) > 1"
        )
        for (rows,) in groups:
            *twins, kept = sorted(map(int, rows.split(",")))
            for twin in twins:
                tables.merge(kept, twin)


def _size_geonames_areas(tables: _Tables) -> None:
    """A dump gives an area's point but not its size, which its settlements show."""
    condition = "source = 'geonames' AND kind IN ('district', 'region', 'country')"
    for row, area in tables.where(condition):
        towns = towns_in(tables.query, area.area)
        radius = max(area.radius, LEAST_RADIUS_METRES[area.kind])
        if len(towns):
            spot = extent_of(towns)
            area = area._replace(longitude=spot.longitude, latitude=spot.latitude)
            radius = max(spot.radius, LEAST_RADIUS_METRES[area.kind])
        area = area._replace(radius=radius)
        tables.replace(row, area)
        if area.kind == "district" and (twin := tables.twin_of(row, area)):
            tables.merge(row, twin)


def _add_missing_countries(tables: _Tables) -> None:
    """A dump of towns alone has no row for their countries."""
    missing = tables.query(
        "SELECT substr(area, 1, 2) FROM places WHERE source = 'geonames' AND kind = 'town' "
        "EXCEPT SELECT area FROM places WHERE kind = 'country'"
    )
    for (code,) in missing:
        if name := country_names().get(code):
            extent = extent_of(towns_in(tables.query, code))
            place = Place(name, "country", *extent, area=code, kind="country", source="geonames")
            tables.add(place._replace(radius=max(extent.radius, LEAST_RADIUS_METRES["country"])))


def _join_stretches(tables: _Tables) -> None:
    """A river's lines of one name are one river, as far as they reach one another."""
    by_name: dict[str, dict[int, Place]] = defaultdict(dict)
    for row, place in tables.where("source = 'own' AND kind = 'river'"):
        by_name[place_key(place.name)][row] = place
    for left in by_name.values():
        while left:
            joined = [left.popitem()]
            for _, one in joined:
                touching = [
                    r
                    for r, p in left.items()
                    if one.metres_to(p) <= one.radius + p.radius + _GAP_METRES
                ]
                joined += [(row, left.pop(row)) for row in touching]
            rows, stretches = zip(*joined, strict=True)
            middle = extent_of(np.array([(each.longitude, each.latitude) for each in stretches]))
            river = stretches[0]._replace(longitude=middle.longitude, latitude=middle.latitude)
            radius = max(river.metres_to(each) + each.radius for each in stretches)
            tables.replace(rows[0], river._replace(radius=radius, level=level_of("river", radius)))
            for row in rows[1:]:
                tables.merge(rows[0], row)


def _inside_outlines(own: dict[int, Place], outlines: Mapping[int, Any]) -> dict[int, Place]:
    """Name the region and the country of places that lie in the user's boundaries."""
    import shapely

    if not outlines:
        return own
    rows = list(own)
    points = shapely.STRtree(shapely.points([(p.longitude, p.latitude) for p in own.values()]))
    for row, outline in outlines.items():
        area = own[row]
        region = area.name if area.kind == "region" else area.region
        country = area.name if area.kind == "country" else area.country
        for inside in (rows[index] for index in points.query(outline, "contains")):
            place = own[inside]
            own[inside] = place._replace(
                region=place.region or (region if place.kind != "country" else ""),
                country=place.country or country,
            )
    return own


def _with_codes(tables: _Tables, own: dict[int, Place]) -> dict[int, Place]:
    """Give the user's places the codes of the areas that they name, or else of the nearest town."""
    import shapely

    towns = tables.query(
        "SELECT longitude, latitude, area FROM places WHERE kind = 'town' AND area > ''"
    )
    if not towns or not own:
        return own
    tree = shapely.STRtree(shapely.points([town[:2] for town in towns]))
    points = shapely.points([(place.longitude, place.latitude) for place in own.values()])
    found, nearest = tree.query_nearest(points, _NEAREST_TOWN_DEGREES, all_matches=False).tolist()
    beside = {index: towns[town][2] for index, town in zip(found, nearest, strict=True)}

    @cache
    def code_of(name: str, kind: Kind, country: str = "") -> str:
        areas = tables.named(name) if name else []
        codes = [p.area for p in areas if p.kind == kind and p.area and p.area.startswith(country)]
        return codes[0] if codes else country_code(name) if kind == "country" else ""

    @cache
    def countries_of(code: str) -> list[Place]:
        rows = tables.where("area = ? AND kind = 'country' AND source = 'world'", code)
        return [country for _, country in rows]

    coded = {}
    for index, (row, place) in enumerate(own.items()):
        neighbour = ".".join(beside.get(index, "").split(".")[:2])
        named_country = code_of(place.name if place.kind == "country" else place.country, "country")
        if named_country and named_country != neighbour[:2]:
            _require_inside(place, countries_of(named_country))
        country = named_country or neighbour[:2]
        region = country and code_of(
            place.name if place.kind == "region" else place.region, "region", country
        )
        if place.kind == "country":
            area = named_country
        elif place.kind == "region" and not region:
            # The gazetteer's towns do not carry its code, so they lie in it by distance alone.
            area, place = country, place._replace(kind="district", region=place.name)
        else:
            area = region or (neighbour if neighbour.startswith(country) else country)
        # A table may give its country as a code, or in its own language.
        coded[row] = place._replace(area=area, country="" if named_country else place.country)
    return coded


def _require_inside(place: Place, countries: Sequence[Place]) -> None:
    for country in countries:
        swapped = place._replace(longitude=place.latitude, latitude=place.longitude)
        # An overseas territory lies far from its country too, but not if swapping mends that.
        if country.metres_to(swapped) <= country.radius < country.metres_to(place) / 2:
            raise InputError(
                f"{place.name}, at longitude {place.longitude:.2f} and latitude "
                f"{place.latitude:.2f}, lies far from its country, {country.name}. Mend or delete "
                "that row; the two may be swapped."
            )


def _add_named_areas(tables: _Tables, own: Sequence[Place]) -> None:
    """Add the regions and countries that the user's places name and no source has."""
    members: dict[tuple[Kind, str, str], list[Place]] = defaultdict(list)
    for place in own:
        members["region", place.region, place.country_code or place.country].append(place)
        members["country", place.country, ""].append(place)
    for (kind, name, _), inside in members.items():
        first = inside[0]
        if not name or any(
            area.kind in AREA_KINDS and area.country_code == first.country_code
            for area in tables.named(name)
        ):
            continue
        extent = extent_of(np.array([(place.longitude, place.latitude) for place in inside]))
        radius = max(extent.radius + max(p.radius for p in inside), LEAST_RADIUS_METRES[kind])
        area = Place(name, level_of(kind, radius), extent.longitude, extent.latitude, radius)
        tables.add(
            area._replace(
                kind="district" if first.area else kind,
                area=first.country_code,
                country=first.country,
                region=name if kind == "region" else "",
            )
        )
