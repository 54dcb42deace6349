"""Places from a GeoNames dump: a .txt of nineteen columns, or the zip that it comes in."""

import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from ...core.errors import InputError
from ..places.place import Kind, Place, level_of, town_radius
from ..places.shores import radius_to_shore
from ..places.spellings import without_kind
from ..places.tables import PlaceWriter, Standing
from ..places.world_data.towns import (
    CAPITAL_PROMINENCE,
    NEIGHBOURHOOD_PROMINENCE,
    add_town,
    written_aliases,
)
from ..store import StoreWriter

_N_COLUMNS = 19
# A dump gives no sizes. These are each feature code's kind, and the radius in km of a usual one.
_FEATURES_BY_CODES: dict[str, tuple[Kind, float]] = {
    "STM STMI STMA STMB STMD STMX STMS CNL WAD WADS": ("river", 20),
    "LK LKS LKI LKN LKC RSV LGN": ("lake", 3),
    "ISL ISLX ATOL": ("island", 3),
    "ISLS": ("island", 25),
    "ISLET": ("island", 0.5),
    "MT VLC": ("mountain", 3),
    "PK HLL": ("mountain", 1),
    "MTS HLLS RDGE PLAT": ("mountain", 25),
    "RD RR TRL RGN RGNE RGNL AREA DSRT PLN DLTA PEN CST GULF CHN STRT": ("spot", 30),
    "PRK RES RESN RESF RESW FRST VAL BAY SD SWMP MRSH OILF TRB": ("spot", 5),
    "LCTY AIRP PRT CMPRF EST": ("spot", 2.5),
    "OCN SEA CONT": ("expanse", 0),
}
_FEATURES = {code: each for codes, each in _FEATURES_BY_CODES.items() for code in codes.split()}
_SPOT_KILOMETRES = 0.4
_ISLANDERS_PER_SQUARE_KM = 100
_MOST_ESTIMATED_KILOMETRES = 600
#: Abandoned, destroyed and former towns are seldom meant.
_PROMINENCE = dict.fromkeys(("PPLQ", "PPLW", "PPLH", "PPLCH"), 0.1)
_PROMINENCE |= {"PPLC": CAPITAL_PROMINENCE, "PPLX": NEIGHBOURHOOD_PROMINENCE}
_SEAT_POPULATION = 5000


class _Row(NamedTuple):
    """The columns of a dump, as far as they are used."""

    id: str
    name: str
    ascii_name: str
    aliases: str
    latitude: str
    longitude: str
    feature_class: str
    feature_code: str
    country: str
    other_countries: str
    admin1: str
    admin2: str
    admin3: str
    admin4: str
    population: str


def add_geonames(writer: StoreWriter, file: Path) -> None:
    """Add each row as a town, an area or a feature."""
    with _opened(file) as stream:
        for number, line in enumerate(io.TextIOWrapper(stream, "utf-8-sig", "replace"), start=1):
            if not line.strip():
                continue
            try:
                _add_row(writer.places, _Row(*line.rstrip("\n").split("\t")[: len(_Row._fields)]))
            except (ValueError, TypeError) as error:
                raise InputError(
                    f"{file}, line {number}, is not a GeoNames row of {_N_COLUMNS} columns. Use a "
                    "dump as it was downloaded; save other tables as .csv."
                ) from error


def _add_row(writer: PlaceWriter, row: _Row) -> None:
    aliases = [row.ascii_name, *row.aliases.split(",")]
    # 00 marks a feature that belongs to no one region.
    codes = [row.country, row.admin1, row.admin2, row.admin3, row.admin4]
    depth = next((i for i, code in enumerate(codes) if code in ("", "00")), len(codes))
    place = Place(
        row.name,
        "town",
        float(row.longitude),
        float(row.latitude),
        area=".".join(codes[:depth]).replace(" ", ""),
        population=max(int(row.population or 0), 0),
        kind="town",
        source="geonames",
        id=row.id,
    )
    if row.feature_class == "P":
        is_seat = row.feature_code.startswith("PPLA")
        population = place.population or _SEAT_POPULATION * is_seat
        place = place._replace(
            radius=town_radius(population),
            population=population,
            prominence=_PROMINENCE.get(row.feature_code, 1.0),
        )
        add_town(writer, place, aliases)
        return
    place = _as_area(place, row) if row.feature_class == "A" else _as_feature(place, row, aliases)
    word = "area" if row.feature_class == "A" else place.kind
    # "Buzi" may be the Rio Buzi, but a town of that name comes first.
    standing = Standing.ALIAS if word in ("river", "lake") else Standing.NAME
    writer.add(
        place._replace(level=level_of(place.kind, place.radius)),
        row.name,
        written_aliases(aliases),
        others=[(without_kind(row.name, word), standing)],
    )


def _as_area(place: Place, row: _Row) -> Place:
    """Its size is left until all its settlements are known."""
    code = row.feature_code
    if code.startswith("PCL") and code != "PCLH":
        return place._replace(kind="country", area=row.country)
    if code == "ADM1" and place.area.count(".") == 1:
        return place._replace(kind="region")
    has_own_code = code[:3] == "ADM" and code[3:] == str(place.area.count("."))
    area = (
        place.area if has_own_code else f"{place.area}.{'' if '.' in place.area else '.'}{row.id}"
    )
    return place._replace(kind="district", area=area, prominence=0.1 if code.endswith("H") else 1)


def _as_feature(place: Place, row: _Row, aliases: list[str]) -> Place:
    kind, kilometres = _FEATURES.get(row.feature_code, ("spot", _SPOT_KILOMETRES))
    # The larger a river or an island, the more languages have a name for it.
    renown = max(len(set(aliases)) / 4, 1)
    if kilometres >= 3 and row.feature_code not in ("MT", "VLC"):
        inhabited = math.sqrt(place.population / _ISLANDERS_PER_SQUARE_KM / math.pi)
        kilometres = min(max(kilometres * renown, inhabited), _MOST_ESTIMATED_KILOMETRES)
    area = "" if kind == "expanse" else place.area
    radius = round(1000 * kilometres, -2)
    if row.feature_code in ("ISL", "LK"):
        radius = radius_to_shore(place.longitude, place.latitude, is_water=kind == "lake") or radius
    return place._replace(kind=kind, radius=radius, area=area, prominence=renown**2)


@contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    if file.suffix.lower() != ".zip":
        with file.open("rb") as stream:
            yield stream
        return
    try:
        with zipfile.ZipFile(file) as archive:
            dumps = [n for n in archive.namelist() if n.endswith(".txt") and n != "readme.txt"]
            if len(dumps) != 1:
                raise InputError(f"{file} holds neither a shapefile nor a GeoNames dump. Unzip it.")
            with archive.open(dumps[0]) as stream:
                yield stream
    except zipfile.BadZipFile as error:
        raise InputError(f"{file} is damaged ({error}). Download it again.") from error
