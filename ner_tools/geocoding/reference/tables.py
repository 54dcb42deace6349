"""Centrelines, address points, markers and named places from a table."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry import shape

from ...core.errors import InputError
from ...core.progress import Reporter, counted, first_few
from ...gis.projection import WGS84, project
from ...gis.tables import Row, Table
from ..places.extents import metres_from
from ..store import NO_RANGES, House, Ranges, Segment, StoreWriter
from ..streets.numbers import read_house_number, read_house_numbers
from .columns import MARKER_ROLES, RANGE_PAIRS, Roles, areas_cell, is_filled, text_of
from .named_places import NamedPlaces
from .roles import unclear
from .strays import FAR_METRES, are_strays
from .street_fields import joined_name
from .whole_addresses import NUMBER, address_column, split_address

_ROWS_AT_ONCE = 5000
# With more, a table without numbers is likelier to hold houses than a point for each street.
_MOST_POINTS_OF_A_STREET = 2
_CODED_ROLES = ("country", "region", "id")
# What became of a row that was not taken whole.
_NO_SHAPE = "left out {} without a shape or coordinates"
_AT_ZERO = "left out {} at longitude and latitude 0"
_STRAY = (
    f"left out {{}} over {FAR_METRES // 1000:,} km from the rest: check for swapped, zero or "
    "mistyped coordinates, and give any that are right in a table of their own"
)
_NO_NAME = "left out {} without a name"
_NO_NUMBER = "{} with no digits, or a date, for a house number can only show where a street is"
_NO_RANGE = "{} with no digits, or a date, in a range can only give streets and crossings"


class _Shaped(NamedTuple):
    """A row with its shape in degrees, and a point on it. No shape has the dimension -1."""

    row: Row
    geometry: Any
    dimension: int
    x: float
    y: float


def add_table(writer: StoreWriter, table: Table, roles: Roles, reporter: Reporter) -> None:
    """Add each row as what its shape and its fields make it."""
    described = (
        f"{role} {table.field_names[c]}" for role, columns in roles.items() for c in columns
    )
    reporter.message(f"{table.name}: {'; '.join(described)}")
    advance = reporter.steps("Reading reference data", table.count())
    has_ranges = any(first in roles for first, _ in RANGE_PAIRS)
    left_out: dict[str, list[str]] = defaultdict(list)
    n_lines = n_unnumbered = 0
    unnumbered_streets: set[str] = set()
    places = NamedPlaces(writer, table, roles)
    holds_addresses = roles.get("name") == [address_column(table)]
    strays = left_out[_STRAY]
    for row, geometry, dimension, x, y in _without_strays(_batches(table, roles, advance), strays):
        cells = {role: _cell(row, role, columns) for role, columns in roles.items()}
        if dimension < 0 or not (x or y):
            fault = _NO_SHAPE if dimension < 0 else _AT_ZERO
        elif dimension == 1 and not places.takes_lines:
            n_lines += 1
            fault = _add_line(writer, cells, geometry)
        else:
            if "number" not in roles or (holds_addresses and "street" not in roles):
                _split_address(cells, is_named_address=holds_addresses)
            if (
                cells.get("street")
                and "number" not in cells
                and MARKER_ROLES.keys().isdisjoint(cells)
            ):
                n_unnumbered += 1
                unnumbered_streets.add(cells["street"])
            fault = _add_point(writer, places, cells, geometry, x, y)
        if fault:
            left_out[fault].append(str(row.number))
    n_left_out = sum(len(left_out.get(fault, ())) for fault in (_NO_SHAPE, _AT_ZERO, _NO_NAME))
    if n_left_out and n_left_out == table.count():
        raise unclear(table, "the rows' names and places", "name NAME;longitude X;latitude Y")
    for fault, numbers in left_out.items():
        if numbers:
            said = fault.format(counted(len(numbers), "row"))
            reporter.warning(f"{table.name}: {said} (ids {first_few(numbers)}).")
    if n_unnumbered > _MOST_POINTS_OF_A_STREET * len(unnumbered_streets):
        reporter.warning(
            f"{table.name}: no house number field was recognised, so its points give only streets "
            "and crossings. If it has one, name it as number in field_map."
        )
    if n_lines and not has_ranges:
        reporter.warning(
            f"{table.name}: no house number ranges were recognised, so its lines give only streets "
            "and crossings. If it has ranges, name left_from, left_to, right_from and right_to in "
            "field_map."
        )


def _batches(
    table: Table, roles: Roles, advance: Callable[[int], object]
) -> Iterator[list[_Shaped]]:
    rows = table.rows()
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        shapes = _in_degrees(table, batch, [_shape(table, row, roles) for row in batch])
        points = shapely.point_on_surface(shapes)
        xs, ys = shapely.get_x(points).tolist(), shapely.get_y(points).tolist()
        yield list(map(_Shaped, batch, shapes, shapely.get_dimensions(shapes).tolist(), xs, ys))
        advance(len(batch))


def _without_strays(batches: Iterable[list[_Shaped]], strays: list[str]) -> Iterator[_Shaped]:
    """Hold far rows back until the table's area is known, and list the strays' numbers."""
    held: list[_Shaped] = []
    kept, centre, is_wide = [], None, False
    for batch in batches:
        points = np.array([(each.x, each.y) for each in batch])
        has_point = np.isfinite(points).all(axis=1) & points.any(axis=1)
        if is_wide or not has_point.any():
            yield from batch
            continue
        centre = np.median(points[has_point], axis=0) if centre is None else centre
        is_far = has_point & (metres_from(centre, points) > FAR_METRES)
        kept.append(points[has_point & ~is_far])
        held += compress(batch, is_far.tolist())
        yield from compress(batch, (~is_far).tolist())
        is_wide = len(held) > _ROWS_AT_ONCE
    verdicts = [False] * len(held)
    if held and not is_wide:
        verdicts = are_strays(np.array([(each.x, each.y) for each in held]), np.concatenate(kept))
    for each, is_stray in zip(held, verdicts, strict=True):
        if is_stray:
            strays.append(str(each.row.number))
        else:
            yield each


def _cell(row: Row, role: str, columns: Sequence[int]) -> str:
    if len(columns) == 1:
        text = text_of(row.values[columns[0]])
        # NA is Namibia's code, and that of Naples.
        return text if is_filled(text) or (text == "NA" and role in _CODED_ROLES) else ""
    texts = [text for column in columns if is_filled(text := text_of(row.values[column]))]
    if role in ("alias", "town", "postcode"):
        return ";".join(dict.fromkeys(texts))
    return joined_name(tuple(texts)) if role == "street" else " ".join(texts)


def _shape(table: Table, row: Row, roles: Roles) -> Any:
    try:
        if row.geometry:
            geometry = shape(row.geometry)
        elif "geometry" in roles:
            geometry = shapely.from_wkt(row.values[roles["geometry"][0]])
        elif "longitude" in roles and "latitude" in roles:
            cells = [_cell(row, role, roles[role]) for role in ("longitude", "latitude")]
            geometry = all(cells) and shapely.points([float(c.replace(",", ".")) for c in cells])
        else:
            return None
    except (shapely.errors.ShapelyError, ValueError, TypeError) as error:
        raise InputError(
            f"{table.name}, row {row.number}, has a shape or coordinates that cannot be read. "
            "Mend or delete that row."
        ) from error
    return geometry or None


def _in_degrees(table: Table, rows: Sequence[Row], shapes: list[Any]) -> Any:
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    points = np.column_stack(project(table.crs or WGS84, WGS84, *points.T.tolist()))
    outside = ~(np.abs(points) <= (180, 90)).all(axis=1)
    if outside.any():
        raise InputError(
            f"{table.name}, row {rows[owners[outside][0]].id}, is not at a valid longitude and "
            "latitude. Save the data with its coordinate system (a shapefile's .prj), "
            "or in degrees."
        )
    return shapely.set_coordinates(shapely.force_2d(np.array(shapes, dtype=object)), points)


def _aliases(cells: dict[str, str]) -> Iterator[str]:
    return filter(is_filled, map(str.strip, re.split("[;|]", cells.get("alias", ""))))


def _add_line(writer: StoreWriter, cells: dict[str, str], geometry: Any) -> str:
    """Add a centreline. Return what was wrong with it, if anything."""
    names = list(filter(None, [cells.get("street") or cells.get("name"), *_aliases(cells)]))
    if not names:
        return _NO_NAME
    left, right, both = (_range(cells.get(a, ""), cells.get(b, "")) for a, b in RANGE_PAIRS)
    ranges: Ranges = (*both, *both) if any(both) else (*left, *right)
    is_unread = any(end and not read_house_number(end) for end in ranges)
    is_whole = geometry.geom_type == "LineString"
    parts = (
        [geometry] if is_whole else shapely.get_parts(shapely.line_merge(geometry, directed=True))
    )
    # The numbers cannot be shared out among parts that do not join, so the longest takes them.
    for part in sorted(parts, key=lambda part: -part.length):
        writer.add_segment(
            names,
            Segment(
                areas_cell(cells.get("town", ""), cells.get("postcode", "")),
                ranges,
                shapely.get_coordinates(part),
            ),
        )
        ranges = NO_RANGES
    return _NO_RANGE if is_unread else ""


def _range(first: str, last: str) -> tuple[str | None, str | None]:
    """Return a side's range. Zero at both ends, or a negative number, stands for no houses."""
    ends = [end for end in (first, last) if end and not end.startswith("-")]
    return (ends[0], ends[-1]) if set(ends) - {"0"} else (None, None)


def _split_address(cells: dict[str, str], *, is_named_address: bool) -> None:
    """Share out a cell that holds a whole address among the roles."""
    role = "street" if cells.get("street") and not is_named_address else "name"
    if whole := split_address(cells.get(role, ""), number_may_follow=is_named_address):
        cells |= {role: "", "number": whole.number, "street": whole.street}
        cells["town"] = cells.get("town") or whole.town
        cells["postcode"] = cells.get("postcode") or whole.postcode


def _add_point(
    writer: StoreWriter,
    places: NamedPlaces,
    cells: dict[str, str],
    geometry: Any,
    x: float,
    y: float,
) -> str:
    """Add a house, a marker or a named place. Return what was wrong with it, if anything."""
    name, street, number = (cells.get(role, "") for role in ("name", "street", "number"))
    # Britain's register files 14A and 12-18 as the building's name.
    if not number and "number" in cells and re.fullmatch(NUMBER, name, re.IGNORECASE):
        name, number = "", name
    for role, marker in MARKER_ROLES.items():
        if cells.get(role):
            number = f"{marker} {cells[role]}"
    if street and (number or "number" in cells or name in ("", street)):
        names = [street, *(() if name else _aliases(cells))]
        writer.add_house(
            names, House(number, areas_cell(cells.get("town", ""), cells.get("postcode", "")), x, y)
        )
    if name and not (number and (name.startswith(number) or name.endswith(f" {number}"))):
        if fault := places.add(cells, _aliases(cells), geometry, x, y):
            return fault
    elif not street:
        return _NO_NAME
    is_unread = street and not name and "number" in cells and not read_house_numbers(number)
    return _NO_NUMBER if is_unread else ""
