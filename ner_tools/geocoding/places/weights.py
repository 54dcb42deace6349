"""How often a name means each of its places, and how often none of them.

A place's weight is how often it is named, in units of the people of an ordinary town. "None of
these" has a weight too, so a village does not win only because the gazetteer lacks what is meant.
"""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.fuzz import partial_ratio, ratio

from ..offsets import COMPASS
from .countries import country_code
from .keys import folded, place_key
from .place import AREA_KINDS, Place
from .spellings import Core, everyday_count
from .tables import Naming, Standing, squashed
from .words import KINDS, WORD, listed, meanings

#: A name whose likeliest place weighs this much is known far from that place.
WELL_KNOWN_WEIGHT = 500_000
_ALIAS_SHARE, _CODE_SHARE, _FOREIGN_CODE_SHARE = 0.03, 0.02, 0.0005
_SHORT_ALIAS = 5
#: What is left of a town's former name, once other places bear it.
_TAKEN_ALIAS_SHARE = 0.1
_CITY_POPULATION = 150_000
_VILLAGE_ALIAS_SHARE = 0.2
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
_MISSING_WORD, _MISSING_PHRASE, MISSING_FAMOUS = 60_000, 2000, 1e7
# A country's dump lacks few of its villages.
_MISSING_FROM_A_DUMP = 0.1
_LEAST_WEIGHT_WITH_PARTS = 50_000
_SELDOM_PLACES = frozenset(map(place_key, listed("seldom_places")))
_UNIQUE_NAMES = frozenset(map(place_key, listed("unique_names")))
_FACILITY_WORDS = frozenset({*KINDS, *listed("harmless"), *listed("streets")})
_BARE_WORDS = frozenset({*KINDS, *meanings("compass"), *listed("middle", "offsets")})
_COMPASS_OR_NUMBER = re.compile(rf"(?=\w{{4}}){COMPASS}|\d+")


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


def weights_of(
    namings: Sequence[Naming], core: Core, *, is_qualifier: bool
) -> Iterator[tuple[Place, float]]:
    """Yield each place that a name may mean, with how often it does."""
    taken_in = {
        place.country_code
        for place, standing, _ in namings
        if standing == Standing.NAME and place.kind == "town"
    }
    for naming in namings:
        if weight := _weight(naming, core, is_qualifier):
            is_former = _is_former(naming, core.name, taken_in)
            yield naming.place, weight * (_TAKEN_ALIAS_SHARE if is_former else 1)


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
    is_usual = standing == Standing.NAME or not is_latin(name)
    is_called_so = core.kind == ("area" if place.kind in AREA_KINDS else place.kind) != "town"
    if is_usual or place.source == "own" or is_called_so:
        return 1.0
    # Casablanca is not what "White House" means, nor Iceland "Island". A small town's alias that
    # is unlike its name is mostly a former name.
    is_small = place.population < _FAMOUS_POPULATION and place.kind == "town"
    if all(map(everyday_count, WORD.findall(name))) or (is_small and not is_like(name, place.name)):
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
        and is_latin(name)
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


def missing_weight(core: Core, places: list[Place], *, is_code: bool) -> float:
    """Weigh the chance that a name means a thing, or a place that the gazetteer lacks."""
    name, key = folded(core.name), place_key(core.name)
    words = WORD.findall(name)
    if any(place.source == "own" for place in places) and name not in _BARE_WORDS:
        return _MISSING_BY_LENGTH[-1]
    is_bare = all(word in _BARE_WORDS or _COMPASS_OR_NUMBER.fullmatch(word) for word in words)
    if is_bare and len(words) == 1 and not core.kind and name not in KINDS:
        # "North" is the town in South Carolina only if the state is named with it.
        return MISSING_FAMOUS**2
    lacks_its_country = len(key) > 3 and country_code(name) and places[0].source != "world"
    is_well_known = places[0].kind == "region" or places[0].prominence > 1
    if (
        key in _SELDOM_PLACES
        or (words and _FACILITY_WORDS.issuperset(words) and not is_well_known)
        or (is_bare and places[0].kind != "group" and key not in _UNIQUE_NAMES)
        or (lacks_its_country and all(place.kind != "country" for place in places))
    ):
        return MISSING_FAMOUS
    # A Chinese character says as much as three letters.
    n_letters = sum(3 if letter >= "\u2e80" else 1 for letter in key)
    weight = _MISSING_BY_LENGTH[min(n_letters, len(_MISSING_BY_LENGTH) - 1)] * len(places) ** 0.5
    if any(place.source == "geonames" and place.kind != "spot" for place in places):
        weight *= _MISSING_FROM_A_DUMP
    if not (core.kind or is_code) and words and all(counts := list(map(everyday_count, words))):
        weight += min(counts[0], _MISSING_WORD) if len(words) == 1 else _MISSING_PHRASE
    return float(weight)


def is_latin(name: str) -> bool:
    """Tell whether a name has no letter of another script."""
    return all(letter < "\u0250" or not letter.isalpha() for letter in name)
