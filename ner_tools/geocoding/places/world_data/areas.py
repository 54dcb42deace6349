"""The areas of `world`: districts, regions, countries, and groups of them."""

import math
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files

from countrystatecity_countries import get_countries

from ...offsets import COMPASS
from ..countries import countries, country_names
from ..place import Place
from ..spellings import cores, variants, without_kind
from ..tables import PlaceWriter, Standing
from ..words import any_of, folded_in_place, listed
from .municipalities import municipalities_of
from .subdivisions import Area, area_around, subdivisions_of
from .towns import Town
from .translations import iso_country_names, territory_names

_LISTS = tomllib.loads(files(__package__).joinpath("areas.toml").read_text("utf-8"))
#: Where a region's code stands for it even with no town before it.
_COUNTRIES_OF_KNOWN_CODES = ("US", "CA", "AU")
_PART_OF = re.compile(rf"(?:{COMPASS}|{any_of(listed('middle', 'offsets'))})[\s-]+(?=\w{{4}})")
_ARABIC_NAME = re.compile(r"[\u0621-\u064a ]+")
_WINDS = {0.0: "North", 90.0: "East", 180.0: "South", 270.0: "West"}
# CLDR's code for each world region, and the regions of the country data that make it up.
_WORLD_REGIONS = {
    "002": ["Africa"],
    "142": ["Asia"],
    "150": ["Europe"],
    "009": ["Oceania"],
    "019": ["Americas"],
    "003": ["Northern America", "Central America", "Caribbean"],
    "419": ["South America", "Central America", "Caribbean"],
    "202": ["Western Africa", "Eastern Africa", "Middle Africa", "Southern Africa"],
    "035": ["South-Eastern Asia"],
    "053": ["Australia and New Zealand"],
    "057": ["Micronesia"],
}


def write_areas(writer: PlaceWriter, towns: Sequence[Town]) -> None:
    """Add every area."""
    by_country, by_code = defaultdict(list), defaultdict(list)
    for town in towns:
        by_country[town.place.country_code].append(town)
        by_code[town.place.country_code].append(town.place)
        by_code[town.place.region_code].append(town.place)

    codes: dict[str, str] = {}
    transcriptions = _transcriptions(towns)
    for code, name in country_names().items():
        if not by_country[code]:
            _add(writer, Area(_expanse(name, [code]), [name], territory_names(code)))
            continue
        _add(writer, _country(code, name, by_code[code]))
        subdivisions = subdivisions_of(code, by_country[code])
        regions = [area for area in subdivisions if area.place.kind == "region"]
        codes |= {region.place.id: region.place.area for region in regions}
        for region in regions:
            region.translations += transcriptions.get(without_kind(region.place.name), [])
        others = municipalities_of(code, by_country[code], subdivisions)
        for area in (*subdivisions, *_split_lands(subdivisions, by_code), *others):
            _add(writer, area)

    for group in _LISTS["groups"]:
        members = [codes.get(member, member) for member in group["members"].split()]
        inside = [town for member in members if "." in member for town in by_code[member]]
        name = group["names"][0]
        place = area_around(inside, name, "group", " ".join(members)) if inside else None
        _add(writer, Area(place or _expanse(name, members), group["names"]))
    for area in _world_regions():
        _add(writer, area)
    for name in _LISTS["expanses"]:
        _add(writer, Area(_expanse(name, []), [name]))


def _transcriptions(towns: Sequence[Town]) -> dict[str, list[str]]:
    """Return each name in Arabic script. No package has it for regions outside the Arab world.

    A town called Texas is written as the state is.
    """
    found: dict[str, list[str]] = defaultdict(list)
    for town in towns:
        found[town.place.name] += [each for each in town.aliases if _ARABIC_NAME.fullmatch(each)]
    return found


def _country(code: str, name: str, towns: Sequence[Place]) -> Area:
    about = countries()[code]
    place = area_around(towns, name, "country", code)
    place = place._replace(
        population=about["population"],
        radius=max(place.radius, round(1000 * math.sqrt(about["areakm2"] / math.pi), -2)),
        id=str(about["geonameid"]),
    )
    translations = territory_names(code)
    return Area(place, [name, *translations[:1]], [*translations, *iso_country_names(code)])


def _split_lands(areas: Sequence[Area], towns: dict[str, list[Place]]) -> Iterator[Area]:
    """Make Darfur of North Darfur, South Darfur and the rest."""
    regions = [area for area in areas if area.place.kind == "region"]
    parts = defaultdict(set)
    for region in regions:
        for rest in _rests(region.names):
            parts[rest].add(region.place.area)
    taken = {
        name
        for area in areas
        if area.place.kind != "district"
        for name in map(without_kind, area.names)
    }
    taken |= {*country_names().values(), *(n for g in _LISTS["groups"] for n in g["names"])}
    taken |= {name for area in areas for name in _LISTS["other_names"].get(area.place.id, [])}
    for name, codes in parts.items():
        if len(codes) > 1 and name not in taken:
            inside = [town for code in sorted(codes) for town in towns[code]]
            members = [region for region in regions if region.place.area in codes]
            shared = Counter(rest for each in members for rest in set(_rests(each.translations)))
            place = area_around(inside, name, "group", " ".join(sorted(codes)))
            yield Area(place, [name], sorted(rest for rest, n in shared.items() if n > 1))


def _rests(names: Iterable[str]) -> Iterator[str]:
    """Yield what follows the compass word, in those names that start with one."""
    for name in map(without_kind, filter(None, names)):
        if found := _PART_OF.match(folded_in_place(name)):
            yield name[found.end() :]


def _in_english(name: str) -> list[str]:
    """Make North Kivu of Nord-Kivu, and North Darfur of Northern Darfur."""
    parts = (core for core in cores(without_kind(name), 1) if core.bearing in _WINDS)
    return [f"{_WINDS[core.bearing or 0]} {core.name}" for core in parts if not core.is_beyond]


def _world_regions() -> Iterator[Area]:
    members = defaultdict(list)
    for country in get_countries():
        for name in (country.region, country.subregion):
            members[name].append(country.iso2)
    listed_names = {group["names"][0] for group in _LISTS["groups"]}
    for code in (f"{number:03}" for number in range(2, 1000)):
        if (names := territory_names(code)) and names[0] not in listed_names:
            codes = [c for part in _WORLD_REGIONS.get(code, names[:1]) for c in members[part]]
            others = _LISTS["other_names_of_world_regions"].get(code, [])
            yield Area(_expanse(names[0], codes), [*names, *others])


def _expanse(name: str, members: Sequence[str]) -> Place:
    area = " ".join(members)
    return Place(name, "country", 0.0, 0.0, area=area, kind="expanse", source="world")


def _add(writer: PlaceWriter, area: Area) -> None:
    place = area.place
    names = list(filter(None, area.names))
    translations = area.translations
    spellings = [(name, Standing.NAME) for name in names]
    if place.kind in ("region", "district"):
        # "Dane" is seldom Dane County, but "Sofala" is the usual name of Sofala Province.
        is_usual = place.kind == "region" or place.country_code != "US"
        standing = Standing.NAME if is_usual else Standing.ALIAS
        spellings += [(without_kind(name), standing) for name in names]
        # East Cape is seldom the Eastern Cape, but North Kivu is the usual name of Nord-Kivu.
        spellings += [
            (each, Standing.ALIAS if "ern " in name else standing)
            for name in names
            for each in _in_english(name)
        ]
        translations = [*translations, *map(without_kind, translations)]
        # Chinese writes "province" as part of the name.
        chinese = [name for name in translations if name >= "\u2e80"]
        translations += [short for name in chinese for short in variants(name)]
    iso_code = place.area if place.kind == "country" else place.id
    listed_names = _LISTS["other_names"].get(iso_code or place.area * (place.kind == "region"), [])
    spellings += [(name, Standing.NAME) for name in listed_names]
    if place.kind == "group":
        place = place._replace(name=next(iter(listed_names), place.name))
    elif place.kind == "country":
        spellings += [(iso_code, Standing.QUALIFIER)]
        spellings += [(countries()[iso_code]["iso3"], Standing.CODE)]
    elif (letters := iso_code[3:]).isalpha() and len(letters) > 1:
        is_known = place.country_code in _COUNTRIES_OF_KNOWN_CODES
        spellings += [(letters, Standing.CODE if is_known else Standing.QUALIFIER)]
    writer.add(place, place.name, translations, others=spellings)
