"""Named places and boundaries from a table."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import shapely

from ...core.errors import ParameterError
from ...gis.tables import Table, name_key
from ..places.extents import metres_from
from ..places.place import AREA_KINDS, Kind, Place, level_of, town_radius
from ..places.spellings import without_kind
from ..places.tables import Standing
from ..places.words import KINDS, listed, meanings, pairs
from ..store import StoreWriter
from .columns import Roles

_LEVELS: dict[str, Any] = {name_key(word): kind for word, kind in meanings("levels").items()}
#: In a field that is known to hold levels, such words as "Community" and "Site" are levels too.
_ALL_LEVELS: dict[str, Any] = {
    name_key(word): "district" if kind == "area" else kind
    for word, kind in (KINDS | dict.fromkeys(listed("venues"), "venue")).items()
} | _LEVELS
_POPULATION = re.compile(
    r"~?\s*(?:(?P<grouped>\d{1,3}(?:[,.'\s]\d{2,3})*[,.'\s]\d{3})(?:[.,]\d\d?)?"
    r"|(?P<number>\d{1,11}(?:[.,]\d+)?)\s*(?P<multiple>[a-z]*))"
)
_MULTIPLES = {"": 1} | {word: int(factor) for word, factor in meanings("population").items()}
_UNKNOWN_LEVEL = "{} of an unknown level took that of a venue, or of a district if large"
_UNREAD_POPULATION = "{} whose population is no number got none"
# ADM2_EN, admin2Name_fr and adm2_name in humanitarian boundaries; NAME_2 in GADM's.
_ADMIN_NAME = re.compile(
    r"adm(?:in)?(\d)(?:name\d?|ref\w*|alt\w*|(?:name)?[a-z]{2})|(?:var|nl)?name(\d)"
)
_ADMIN_ID = re.compile(r"adm(?:in)?(\d)pcode?|gid(\d)")
_ADMIN_LEVEL = re.compile(r"(?:adm|admin|level)?(\d)")
_ROWS_TO_SAMPLE = 200
# A polygon that reaches further than this is no venue.
_LARGEST_VENUE_METRES = 10_000
_POINT_RADIUS_METRES = {"district": 25_000.0, "river": 20_000.0, "region": 100_000.0}
_POINT_RADIUS_METRES |= {"country": 300_000.0, "island": 3000.0, "lake": 3000.0, "mountain": 3000.0}


def boundary_roles(table: Table, mapped: Mapping[str, list[int]]) -> Roles:
    """Return the columns of each role in a table of boundaries or places, by their usual names.

    Raises:
        ParameterError: The field that is mapped to `level` holds no known level.
    """
    usual: Roles = {}
    for role, field in pairs("place_fields"):
        if (column := table.find([field])) is not None:
            usual.setdefault(role, []).append(column)
    # A city's venues have a Type too, so it counts only beside a P-code or the like.
    if "id" in usual and (column := table.find(["type"])) is not None:
        usual.setdefault("level", []).append(column)
    levels = [c for c in mapped.get("level") or usual.pop("level", []) if _holds_levels(table, c)]
    if "level" in mapped and not levels:
        raise ParameterError(
            "field_map",
            f"{table.field_names[mapped['level'][0]]} in {table.name} holds no known level. Use "
            "village, town, district, region, country, island, river, lake, mountain or ADM1.",
        )
    roles = {role: columns[:1] for role, columns in usual.items()}
    name = [c for c in mapped.get("name") or usual.get("name", []) if c not in levels][:1]
    roles |= {"name": name, "level": levels[:1]} | _admin_roles(table, name)
    is_gazetteer = any(roles.get(r) or r in mapped for r in ("level", "country", "region", "id"))
    # Street data has fields such as REGION too.
    if not (roles["name"] and is_gazetteer) or "street" in mapped:
        return {}
    if "id" not in roles and (column := table.find(["id"])) is not None:
        roles["id"] = [column]
    taken = {column for columns in mapped.values() for column in columns} | set(roles["name"])
    return {
        role: columns
        for role, columns in roles.items()
        if columns and (role == "name" or not taken.intersection(columns))
    }


class NamedPlaces:
    """Adds one table's rows to a locator as named places."""

    def __init__(self, writer: StoreWriter, table: Table, roles: Mapping[str, list[int]]) -> None:
        self._writer = writer
        field = name_key(table.field_names[roles["name"][0]]) if "name" in roles else ""
        depth = _depth(_ADMIN_NAME, field)
        self._kind = _kind(field.removesuffix("name") if depth is None else str(depth))
        levels = (_sample(table, column) for column in roles.get("level", ()))
        kinds = {self._kind, *(_kind(level) for sample in levels for level in sample)}
        #: Whether the table's lines are rivers rather than streets.
        self.takes_lines = "street" not in roles and "river" in kinds

    def add(
        self,
        cells: Mapping[str, str],
        aliases: Iterable[str],
        geometry: Any,
        longitude: float,
        latitude: float,
    ) -> str:
        """Add a row, given the text of each role, and its shape and point in WGS 84.

        Returns:
            What was wrong with it, if anything, with `{}` for the number of such rows.
        """
        name, radius = cells["name"], place_radius(geometry, longitude, latitude)
        is_polygon = shapely.get_dimensions(geometry) == 2
        by_size: Kind = "district" if is_polygon and radius > _LARGEST_VENUE_METRES else "venue"
        level = _kind(cells.get("level", ""), _ALL_LEVELS)
        kind = level or self._kind or by_size
        stated = read_population(cells.get("population", ""))
        population = stated or 0
        if not radius:
            radius = (
                town_radius(population) if kind == "town" else _POINT_RADIUS_METRES.get(kind, 0)
            )
        place = Place(
            name,
            level_of(kind, radius),
            longitude,
            latitude,
            radius,
            cells.get("town", ""),
            population=population,
            kind=kind,
            id=re.sub(r"^(\d+)\.0$", r"\1", cells.get("id", "")),
            country=name if kind == "country" else cells.get("country", ""),
            region=name if kind == "region" else cells.get("region", ""),
        )
        short = without_kind(name, "area" if kind in AREA_KINDS else kind)
        # "Orla Camp" is called Orla, but a city's "Orla Village" shopping centre is not.
        is_settled = kind in AREA_KINDS or level == "venue"
        short = without_kind(short, "town") if is_settled else short
        self._writer.places.add(
            place,
            name,
            aliases,
            others=[(short, Standing.ALIAS if kind in ("river", "lake") else Standing.NAME)],
            outline=geometry if is_polygon and kind in AREA_KINDS else None,
        )
        if cells.get("level") and not (level or self._kind):
            return _UNKNOWN_LEVEL
        return _UNREAD_POPULATION if stated is None else ""


def place_radius(geometry: Any, longitude: float, latitude: float) -> float:
    """Return how far a shape reaches from its point, in metres."""
    vertices = shapely.get_coordinates(geometry)
    if len(vertices) == 1:
        return 0.0
    return float(metres_from((longitude, latitude), vertices).max())


def read_population(text: str) -> int | None:
    """Read 1200, "1,200" or "1.2 million". None if it has digits that cannot be read."""
    found = _POPULATION.fullmatch(text.lower())
    if found and found["grouped"]:
        return int(re.sub(r"\D", "", found["grouped"]))
    if found and found["multiple"] in _MULTIPLES:
        return round(float(found["number"].replace(",", ".")) * _MULTIPLES[found["multiple"]])
    return None if re.search(r"\d", text) else 0


def _kind(level: str, words: Mapping[str, Kind] = _LEVELS) -> Kind | None:
    key = name_key(level).removesuffix(".0")
    if found := _ADMIN_LEVEL.fullmatch(key):
        return "country" if found[1] == "0" else "region" if found[1] == "1" else "district"
    return words.get(key)


def _holds_levels(table: Table, column: int) -> bool:
    """A field named Level may as well hold storeys, so bare numbers count only under "admin"."""
    takes_numbers = name_key(table.field_names[column]).startswith("adm")
    values = _sample(table, column)
    return any(_kind(value) and (takes_numbers or not value[0].isdecimal()) for value in values)


def _sample(table: Table, column: int) -> set[str]:
    return {str(row.values[column] or "") for row in islice(table.rows(), _ROWS_TO_SAMPLE)}


def _depth(pattern: re.Pattern[str], field: str) -> int | None:
    found = pattern.fullmatch(field)
    return int(found[1] or found[2]) if found else None


def _admin_roles(table: Table, name: list[int]) -> Roles:
    """Take the deepest level's fields as a boundary's own, and levels 0 and 1 as its areas."""
    fields = [name_key(field) for field in table.field_names]
    names: dict[int, list[int]] = {}
    ids = {_depth(_ADMIN_ID, field): column for column, field in enumerate(fields)}
    # English names go first, and reference and alternative spellings last.
    for column in sorted(range(len(fields)), key=lambda c: _spelling_order(fields[c])):
        if (depth := _depth(_ADMIN_NAME, fields[column])) is not None:
            names.setdefault(depth, []).append(column)
    roles = {role: names[d][:1] for role, d in (("country", 0), ("region", 1)) if d in names}
    depth = _depth(_ADMIN_NAME, fields[name[0]]) if name else max(names, default=None)
    if depth is not None:
        name = name or names[depth][:1]
        roles |= {"name": name, "alias": [c for c in names[depth] if c not in name]}
        roles |= {"id": [ids[depth]]} if depth in ids else {}
    return roles


def _spelling_order(field: str) -> tuple[bool, bool]:
    return bool(re.search("ref|alt|var|^nl", field)), not field.endswith(("en", "name"))
