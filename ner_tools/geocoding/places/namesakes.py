"""The places that one name may mean, and the chance that it means none of them.

A place's weight is how often it is named, in units of the people of an ordinary town. "None of
these" has a weight too, so a village does not win only because the gazetteer lacks what is meant.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.fuzz import partial_ratio, ratio

from ..offsets import COMPASS
from .countries import country_code
from .keys import folded, place_key
from .place import AREA_KINDS, Place
from .spellings import Core, cores, everyday_count, variants, without_kind, words_of_hashtag
from .tables import Naming, PlaceReader, Standing, squashed
from .words import KINDS, listed, meanings

#: A name whose likeliest place weighs this much is known far from that place.
WELL_KNOWN_WEIGHT = 500_000

_LONGEST_NAME = 120
_MOST_NAMESAKES = 200
_ALIAS_SHARE, _CODE_SHARE, _FOREIGN_CODE_SHARE = 0.03, 0.02, 0.0005
_SHORT_ALIAS = 5
#: What is left of a town's former name, once other places bear it.
_TAKEN_ALIAS_SHARE = 0.1
_CITY_POPULATION = 150_000
_VILLAGE_ALIAS_SHARE = 0.2
_DISTRICT_METRES = 35_000
_WRONG_KIND_LOSS = 0.02
#: A user who adds places means them, even where their population is not known.
_LEAST_WEIGHT = {"world": 300, "geonames": 3000, "own": 100_000}
_LEAST_AREA_WEIGHT = 3000
_FAMOUS_POPULATION = 100_000
_FAME_EXPONENT = 0.3
_PER_HEAD = {"town": 1.0, "district": 0.3, "region": 0.5, "group": 0.5}
_COUNTRY_OF_A_MILLION = 1.5e7
_EXPANSE_WEIGHT = 1e8
# The weight of "none of these", by a name's letters: short names recur by chance.
_MISSING_BY_LENGTH = (30_000, 30_000, 30_000, 20_000, 6000, 2500, 1000, 500, 250)
_MISSING_WORD, _MISSING_PHRASE, _MISSING_FAMOUS = 60_000, 2000, 1e7
# A country's dump lacks few of its villages.
_MISSING_FROM_A_DUMP = 0.1
_LEAST_WEIGHT_WITH_PARTS = 50_000

_SELDOM_PLACES = frozenset(map(place_key, listed("seldom_places")))
_UNIQUE_NAMES = frozenset(map(place_key, listed("unique_names")))
_FACILITY_WORDS = frozenset({*KINDS, *listed("harmless"), *listed("streets")})
_BARE_WORDS = frozenset({*KINDS, *meanings("compass"), *listed("middle", "offsets")})
_DIRECTION = re.compile(r"(?:north|south|east|west|no|so|[nsew]|[ns][ew])\b|north|south")
_COMPASS_OR_NUMBER = re.compile(rf"(?=\w{{4}}){COMPASS}|\d+")
_WORD = re.compile(r"[^\W_]+")


class Namesakes(NamedTuple):
    """The places of a name, the likeliest first.

    Attributes:
        missing: The weight of "none of these".
        core: The words that were looked up, and what the others said.
    """

    places: tuple[Place, ...] = ()
    weights: tuple[float, ...] = ()
    missing: float = 1.0
    core: Core = Core("")

    @property
    def known_share(self) -> float:
        """The probability that one of the places is meant."""
        total = sum(self.weights)
        return total / (total + self.missing)

    def reweighted(self, weights: Iterator[float], missing: float) -> "Namesakes":
        """Take new weights, and leave out the places that have none."""
        pairs = (pair for pair in zip(weights, self.places, strict=True) if pair[0] > 0)
        ranked = sorted(pairs, key=lambda pair: -pair[0])
        places, kept = tuple(place for _, place in ranked), tuple(weight for weight, _ in ranked)
        return self._replace(places=places, weights=kept, missing=missing)


class Names:
    """Looks up one name at a time, with no other evidence."""

    def __init__(self, places: PlaceReader, *, with_venues: bool) -> None:
        self.places, self._with_venues = places, with_venues
        self._cached = lru_cache(50_000)(self._find)

    def find(self, name: str, *, is_qualifier: bool = False) -> Namesakes:
        """Return a name's places. Words such as "northern" and "province" may stand around it.

        Args:
            is_qualifier: It follows another name, where a code such as `Me` is no word.
        """
        return self._cached(name.strip(" \t\r\n#\"'\u201c\u201d:!?-"), is_qualifier, False)

    def exactly(self, name: str) -> Namesakes:
        """Return the places that are called just so."""
        return self._cached(name, False, True)

    def is_abbreviation(self, name: str, *, or_code: bool) -> bool:
        """Tell whether a few letters are a usual name of an area, as NZ is, or a code, as TX is."""
        return any(
            (
                standing == Standing.NAME
                or (or_code and standing == Standing.CODE and place.kind == "region")
            )
            and place.kind in ("country", "region")
            and (spelling.isupper() or folded(place.name) == folded(name))
            and (name.isupper() or len(name) > 2 or place.kind == "country")
            for place, standing, spelling in self._namings(name)
        )

    def as_part_of_area(self, name: str) -> Namesakes:
        """Read "North Wales" as the north of Wales, whatever village has the whole name."""
        parts = (core for core in cores(name, 1) if core.bearing is not None)
        return next((self._weighed(core, False) for core in parts), Namesakes())

    def _find(self, name: str, is_qualifier: bool, is_exact: bool) -> Namesakes:
        if len(name) > _LONGEST_NAME:
            return Namesakes()
        readings = [Core(name)] if is_exact else _readings(name)
        weighed = (self._weighed(core, is_qualifier) for core in readings)
        options = (found for found in weighed if found.places)
        found = next(options, Namesakes())
        if (found.core.kind == "area" or "." in name) and found.known_share < 0.5:
            # A village stands in for its district only if no other spelling finds the area. And
            # keys have no stops, so an abbreviation may run into its name and give another's key.
            found = next((other for other in options if other.known_share > 0.5), found)
        # The Coastal Bend is not the coast of a town called Bend.
        is_trimmed = found.places and found.core.name != name and not found.core.kind
        if (
            is_trimmed
            and found.places[0].kind == "town"
            and everyday_count(folded(found.core.name))
        ):
            return found._replace(missing=_MISSING_FAMOUS)
        return found

    def _weighed(self, core: Core, is_qualifier: bool) -> Namesakes:
        namings = self._with_seats(core.name)
        taken_in = {
            place.country_code
            for place, standing, _ in namings
            if standing == Standing.NAME and place.kind == "town"
        }
        weights = {
            _as_called(naming.place, core): weight
            * (_TAKEN_ALIAS_SHARE if _is_former(naming, core.name, taken_in) else 1)
            for naming in namings
            if (weight := _weight(naming, core, is_qualifier))
        }
        places = sorted(weights, key=lambda place: -weights[place])[:_MOST_NAMESAKES]
        if not places:
            return Namesakes()
        missing = _missing(
            core, places, is_code=is_qualifier and core.name.isupper() and len(core.name) <= 3
        )
        return Namesakes(tuple(places), tuple(map(weights.__getitem__, places)), missing, core)

    def _with_seats(self, name: str) -> list[Naming]:
        """A region's name in another script is that of the town that it is named after, too."""
        namings = list(self._namings(name))
        regions = [] if _is_latin(name) else [n.place for n in namings if n.place.kind == "region"]
        return namings + [
            Naming(town, Standing.ALIAS, name)
            for region in regions
            for town, standing, _ in self.places.namings(place_key(without_kind(region.name)))
            if town.kind == "town" and standing == Standing.NAME and region.holds(town)
        ]

    def _namings(self, name: str) -> Iterator[Naming]:
        return (
            naming
            for naming in self.places.namings(place_key(name))
            if (self._with_venues or naming.place.kind != "venue")
            and _has_same_direction(name, naming.spelling)
        )


def weight_of(place: Place) -> float:
    """Return how often a place is named."""
    if place.kind == "expanse":
        return _EXPANSE_WEIGHT
    if place.kind == "country":
        return _COUNTRY_OF_A_MILLION * float(max(place.population / 1e6, 0.01) ** 0.5)
    least = _LEAST_WEIGHT[place.source] * (0.05 if place.kind == "spot" else 1)
    if place.kind in AREA_KINDS:
        least = max(least * 10, _LEAST_AREA_WEIGHT)
    fame = max(place.population / _FAMOUS_POPULATION, 1) ** _FAME_EXPONENT
    by_population = place.population * _PER_HEAD.get(place.kind, 0.5) * float(fame)
    return (by_population + least) * place.prominence


def _readings(name: str) -> Iterator[Core]:
    """Yield what to look up, from the name as it stands to the most altered."""
    spaced = name if " " in name else " ".join(words_of_hashtag(name))
    shorter = list(cores(name))
    yield from shorter
    if spaced != name:
        yield from cores(spaced)
    for core in shorter:
        yield from (core._replace(name=variant) for variant in variants(core.name))


def _has_same_direction(name: str, spelling: str) -> bool:
    """Keys shorten directions, so South India has the key of Sindia."""
    if not spelling or squashed(name) == squashed(spelling):
        return True
    return bool(_DIRECTION.match(folded(name))) == bool(_DIRECTION.match(folded(spelling)))


def _weight(naming: Naming, core: Core, is_qualifier: bool) -> float:
    weight = weight_of(naming.place) * _share_of(naming, core, is_qualifier)
    # South Kensington is a place of its own, and not the south of some small Kensington.
    is_small = naming.place.kind in ("town", "venue", "spot") and weight < _LEAST_WEIGHT_WITH_PARTS
    if core.bearing is not None and not core.is_beyond and is_small:
        return 0.0
    return weight * _fit(naming.place, core.kind)


def _share_of(naming: Naming, core: Core, is_qualifier: bool) -> float:
    """Return the share of a place's mentions that are written so."""
    place, standing, spelling = naming
    name = folded(core.name)
    is_written_as_code = core.name.isupper() or "." in name
    if standing >= Standing.CODE or (not spelling and len(name) <= 2 and name.isascii()):
        # Keys shorten street types, so "Court" has the key of CT.
        if spelling and squashed(name) != squashed(spelling):
            return 0.0
        if standing == Standing.QUALIFIER or (place.kind == "country" and is_qualifier):
            return _FOREIGN_CODE_SHARE * is_qualifier
        return 1.0 if is_qualifier else _CODE_SHARE * is_written_as_code
    if spelling.isupper() and everyday_count(name) and not (is_written_as_code or is_qualifier):
        # "Car" is not the Central African Republic.
        return 0.0
    # In another script, every name is an alias.
    is_usual = standing == Standing.NAME or not _is_latin(name)
    is_called_so = core.kind == ("area" if place.kind in AREA_KINDS else place.kind) != "town"
    if is_usual or place.source == "own" or is_called_so:
        return 1.0
    # Casablanca is not what "White House" means, nor Iceland "Island". A small town's alias that
    # is unlike its name is mostly a former name.
    is_small = place.population < _FAMOUS_POPULATION and place.kind == "town"
    if all(map(everyday_count, _WORD.findall(name))) or (
        is_small and not is_like(name, place.name)
    ):
        return _ALIAS_SHARE**2
    if (
        place.kind == "town"
        and len(name) <= _SHORT_ALIAS
        and place.prominence <= 1
        and not is_small
        and not is_like(name, place.name, 75)
    ):
        # Among a city's dozens of spellings, a short one is mostly some other place's name.
        return _ALIAS_SHARE / 10
    # A village has no one settled spelling.
    return _VILLAGE_ALIAS_SHARE if is_small and place.source == "geonames" else _ALIAS_SHARE


def _is_former(naming: Naming, name: str, taken_in: set[str]) -> bool:
    """Tell whether a lesser town's alias is unlike its name, and names a town in its country."""
    place = naming.place
    return (
        naming.standing == Standing.ALIAS
        and place.country_code in taken_in
        and (place.kind, place.source) == ("town", "world")
        and place.population < _CITY_POPULATION
        and _is_latin(name)
        and ratio(squashed(name), squashed(place.name)) < 85
    )


def is_like(alias: str, name: str, least_percent: int = 60) -> bool:
    """Tell whether an alias is a spelling of a name, rather than another name."""
    return partial_ratio(squashed(alias), squashed(name)) >= least_percent


def _fit(place: Place, called: str | None) -> float:
    """Return how well a place suits a word such as "village" or "river" beside its name."""
    is_area = place.kind in AREA_KINDS
    match called:
        case None:
            return 1.0
        case "town":
            return 1.0 if place.kind in ("town", "venue") else _WRONG_KIND_LOSS
        case "area" if place.kind in ("country", "expanse"):
            # "State of Georgia" and "Red Sea State" are regions.
            return _WRONG_KIND_LOSS / (1 if place.kind == "country" else 1000)
        case "area":
            return 1.0 if is_area else _WRONG_KIND_LOSS * (place.kind in ("town", "island"))
        case "island":
            return float(is_area or place.kind == "island")
        case _:
            return float(place.kind == called)


def _as_called(place: Place, core: Core) -> Place:
    """Let a town stand in for the district of its name, where the gazetteer lacks that."""
    return as_district(place) if core.kind == "area" else place


def as_district(place: Place) -> Place:
    """Widen a town to the district that is named after it. A large city has a large one."""
    if place.kind != "town":
        return place
    radius = _DISTRICT_METRES + 4 * place.radius
    return place._replace(
        kind="district", level="region", radius=radius, area=place.region_code, id=""
    )


def _missing(core: Core, places: list[Place], *, is_code: bool) -> float:
    """Weigh the chance that a name means a thing, or a place that the gazetteer lacks."""
    name, key = folded(core.name), place_key(core.name)
    words = _WORD.findall(name)
    if any(place.source == "own" for place in places) and name not in _BARE_WORDS:
        return _MISSING_BY_LENGTH[-1]
    is_bare = all(word in _BARE_WORDS or _COMPASS_OR_NUMBER.fullmatch(word) for word in words)
    if is_bare and len(words) == 1 and not core.kind and name not in KINDS:
        # "North" is the town in South Carolina only if the state is named with it.
        return _MISSING_FAMOUS**2
    lacks_its_country = len(key) > 3 and country_code(name) and places[0].source != "world"
    if (
        key in _SELDOM_PLACES
        or (words and _FACILITY_WORDS.issuperset(words) and places[0].kind != "region")
        or (is_bare and places[0].kind != "group" and key not in _UNIQUE_NAMES)
        or (lacks_its_country and all(place.kind != "country" for place in places))
    ):
        return _MISSING_FAMOUS
    # A Chinese character says as much as three letters.
    n_letters = sum(3 if letter >= "\u2e80" else 1 for letter in key)
    weight = _MISSING_BY_LENGTH[min(n_letters, len(_MISSING_BY_LENGTH) - 1)] * len(places) ** 0.5
    if any(place.source == "geonames" and place.kind != "spot" for place in places):
        weight *= _MISSING_FROM_A_DUMP
    if not (core.kind or is_code) and words and all(counts := list(map(everyday_count, words))):
        weight += min(counts[0], _MISSING_WORD) if len(words) == 1 else _MISSING_PHRASE
    return float(weight)


def _is_latin(name: str) -> bool:
    return all(letter < "\u0250" or not letter.isalpha() for letter in name)
