"""Streets, addresses, venues and towns from an OpenStreetMap extract."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
import osmium
import shapely

from ...core.errors import InputError, first_line
from ...core.progress import Reporter, counted, first_few
from ..places.tables import Place
from ..store import NO_RANGES, House, Line, Segment, StoreWriter
from ..streets.geometry import Path as StreetPath
from ..streets.numbers import read_house_number
from .columns import areas_cell
from .named_places import place_radius, read_population

_ALIAS_KEYS = (
    "alt_name",
    "old_name",
    "official_name",
    "short_name",
    "loc_name",
    "name:en",
    "name:sv",
)
_VENUE_KEYS = (
    "amenity",
    "shop",
    "tourism",
    "leisure",
    "building",
    "office",
    "historic",
    "railway",
    "aeroway",
    "place",
)
_TOWNS = ("city", "town", "village", "hamlet", "suburb", "borough", "municipality", "township")
#: Parts of a town, with the metres that one is taken to reach if it is mapped as a point.
_QUARTERS = {
    "quarter": 1000.0,
    "island": 1000.0,
    "neighbourhood": 500.0,
    "locality": 500.0,
    "city_block": 150.0,
}
#: Of the other values of `place`, only these are small enough to be venues.
_SMALL_PLACES = ("square", "farm", "isolated_dwelling", "islet", "house", "plot", "allotments")
_TOWN_KEYS = ("addr:city", "addr:town", "addr:village", "addr:hamlet", "addr:suburb")
_NOT_STREETS = ("platform", "bus_stop", "proposed", "construction")
_INTERPOLATION_STEPS = {"all": 1, "odd": 2, "even": 2}
_MOST_INTERPOLATED = 5000
# Why an element is left out.
_FAULTY_LINE = "interpolation without a street, a known rule or two numbered ends"
_NO_STREET = "a house number without a street"
_LARGE_PLACE = "a point for an area that may be larger than a town"

#: An element's type, n or w, and its id.
_Id = tuple[str, int]
#: The number, longitude and latitude of each junction's node.
_Exits = dict[int, tuple[str, float, float]]


def add_openstreetmap(writer: StoreWriter, file: Path, reporter: Reporter) -> None:
    """Add everything in a .pbf that has a name or a house number."""
    wanted = osmium.filter.KeyFilter(
        "name", "ref", "addr:housenumber", "addr:interpolation", "distance"
    )
    left_out: dict[str, list[str]] = defaultdict(list)
    try:
        streets = _associated_streets(file)
        ends: dict[int, tuple[str, House]] = {}
        exits: _Exits = {}
        interpolated = _interpolation_nodes(file)
        elements: Any = osmium.FileProcessor(file).with_areas().with_filter(wanted)
        for element in elements:
            if not len(line := _outline(element)):
                continue
            tags = dict(element.tags)
            if street := streets.get((element.type_str(), element.id)):
                tags.setdefault("addr:street", street)
            if element.is_node() and element.id in interpolated:
                ends[element.id] = tags.get("addr:street", ""), _house(tags, *line[0].tolist())
            if element.is_way() and "addr:interpolation" in tags:
                houses = _interpolated(element, tags, ends)
                if houses is None:
                    left_out[_FAULTY_LINE].append(_label(element))
                for street, house in houses or ():
                    writer.add_house([street], house)
            _add(writer, element, tags, line, exits, left_out)
    except RuntimeError as error:
        raise InputError(f"Cannot read {file}: {first_line(error)}. Download it again.") from error
    for reason, ids in left_out.items():
        reporter.warning(
            f"{file.name}: left out {counted(len(ids), 'element')}: {reason} ({first_few(ids)})."
        )


def _associated_streets(file: Path) -> dict[_Id, str]:
    """Return the streets of the houses that name theirs only through a relation."""
    is_street = osmium.filter.TagFilter(("type", "associatedStreet"), ("type", "street"))
    relations: Any = osmium.FileProcessor(file, osmium.osm.RELATION).with_filter(is_street)
    return {
        (member.type, member.ref): relation.tags["name"]
        for relation in relations
        if "name" in relation.tags
        for member in relation.members
        if member.role in ("house", "address")
    }


def _interpolation_nodes(file: Path) -> set[int]:
    has_key = osmium.filter.KeyFilter("addr:interpolation")
    ways: Any = osmium.FileProcessor(file, osmium.osm.WAY).with_filter(has_key)
    return {node.ref for way in ways for node in way.nodes}


def _interpolated(
    way: Any, tags: Mapping[str, str], ends: Mapping[int, tuple[str, House]]
) -> list[tuple[str, House]] | None:
    """List the houses between an interpolation line's numbered nodes. None if it is faulty."""
    nodes = [node for node in way.nodes if node.location.valid()]
    numbered = [i for i, node in enumerate(nodes) if node.ref in ends and ends[node.ref][1].number]
    houses = []
    for start, stop in pairwise(numbered):
        (street, first), (_, last) = ends[nodes[start].ref], ends[nodes[stop].ref]
        street = street or tags.get("addr:street", "")
        numbers = _numbers_along(first.number, last.number, tags["addr:interpolation"])
        if not (street and numbers):
            return None
        line = np.array([(node.lon, node.lat) for node in nodes[start : stop + 1]])
        path = StreetPath(line, frozenset())
        for i, number in enumerate(numbers[1:-1], start=1):
            spot = path.along(i / (len(numbers) - 1))
            houses.append((street, House(number, first.areas, spot.longitude, spot.latitude)))
    return houses if numbered[1:] else None


def _numbers_along(one: str, other: str, rule: str) -> list[str]:
    """List the house numbers from one end of a line to the other; none if the rule cannot."""
    first, last = read_house_number(one), read_house_number(other)
    if not (first and last) or first.prefix != last.prefix:
        return []
    if first > last:
        return _numbers_along(other, one, rule)[::-1]
    if rule == "alphabetic" and first.value == last.value:
        letters = (each for each in ascii_lowercase if first.suffix < each < last.suffix)
        between = [first._replace(suffix=letter) for letter in letters]
    else:
        step = int(rule) if rule.isdecimal() else _INTERPOLATION_STEPS.get(rule)
        if not step or last.value - first.value > step * _MOST_INTERPOLATED:
            return []
        values = range(first.value + step, last.value, step)
        between = [first._replace(value=value, suffix="") for value in values]
    return [one, *map(str, between), other]


def _house(tags: Mapping[str, str], longitude: float, latitude: float) -> House:
    towns = ";".join(tags[key] for key in _TOWN_KEYS if key in tags)
    number = tags.get("addr:housenumber", "")
    return House(number, areas_cell(towns, tags.get("addr:postcode", "")), longitude, latitude)


def _outline(element: Any) -> Line:
    """Return a node's point, a way's line, or the longest outer ring of a multipolygon."""
    if element.is_node():
        nodes = [element]
    elif element.is_way():
        nodes = element.nodes
    else:
        is_multipolygon = element.is_area() and not element.from_way()
        nodes = max(element.outer_rings(), key=len, default=[]) if is_multipolygon else []
    return np.array([(node.lon, node.lat) for node in nodes if node.location.valid()])


def _add(
    writer: StoreWriter,
    element: Any,
    tags: dict[str, str],
    line: Line,
    exits: _Exits,
    left_out: dict[str, list[str]],
) -> None:
    name, town = tags.get("name", ""), tags.get("addr:city", "")
    aliases = [alias for key in _ALIAS_KEYS for alias in tags.get(key, "").split(";") if alias]
    if element.is_way() and tags.get("highway", _NOT_STREETS[0]) not in _NOT_STREETS:
        if (names := list(filter(None, [name, *aliases, *_routes(tags)]))) and len(line) > 1:
            writer.add_segment(names, Segment("", NO_RANGES, line))
            # A junction's node has the exit's number, and only the road's way has the route.
            for exit_number, x, y in (
                exits[node.ref] for node in element.nodes if node.ref in exits
            ):
                if not tags["highway"].endswith("_link"):
                    writer.add_house(names, House(f"exit {exit_number}", "", x, y))
        return
    x, y = ((line.min(axis=0) + line.max(axis=0)) / 2).tolist()
    if tags.get("highway") == "motorway_junction" and "ref" in tags:
        exits[element.id] = tags["ref"], x, y
    if tags.get("highway") == "milestone" and (distance := tags.get("distance")):
        marker = "mile" if distance.endswith("mi") else "kilometre"
        if routes := _routes(tags):
            writer.add_house(routes, House(f"{marker} {distance.rstrip(' kmi')}", "", x, y))
    street = tags.get("addr:street") or tags.get("addr:place")
    if street and "addr:housenumber" in tags:
        writer.add_house([street], _house(tags, x, y))
    elif "addr:housenumber" in tags:
        left_out[_NO_STREET].append(_label(element))
    if name and tags.get("place") in _TOWNS:
        population = read_population(tags.get("population", "")) or 0
        writer.places.add(Place(name, "town", x, y, population=population), name, aliases)
    elif name and tags.keys() & _VENUE_KEYS:
        kind = tags.get("place", _SMALL_PLACES[0])
        # An outline gives its own reach. A bare point of another kind may be a whole province's.
        if kind in _SMALL_PLACES or kind in _QUARTERS or len(line) > 1:
            radius = place_radius(shapely.multipoints(line), x, y) or _QUARTERS.get(kind, 0.0)
            writer.places.add(Place(name, "place", x, y, radius, town), name, aliases)
        else:
            left_out[_LARGE_PLACE].append(_label(element))


def _label(element: Any) -> str:
    if element.is_area():
        return f"relation {element.orig_id()}"
    return f"{'node' if element.is_node() else 'way'} {element.id}"


def _routes(tags: Mapping[str, str]) -> list[str]:
    refs = filter(None, tags.get("ref", "").split(";"))
    return [f"route {ref}" if ref.isdecimal() else ref for ref in refs]
