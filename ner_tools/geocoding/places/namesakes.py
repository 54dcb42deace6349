"""The places that one name may mean, and the chance that it means none of them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .keys import folded, place_key
from .place import Place
from .spellings import Core, cores, everyday_count, variants, without_kind, words_of_hashtag
from .tables import Naming, PlaceReader, Standing, squashed
from .weights import MISSING_FAMOUS, is_latin, missing_weight, weights_of

_LONGEST_NAME = 120
_MOST_NAMESAKES = 200
_DISTRICT_METRES = 35_000

_DIRECTION = re.compile(r"(?:north|south|east|west|no|so|[nsew]|[ns][ew])\b|north|south")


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

    def share_of(self, *kinds: str) -> float:
        """Return the probability that a place of one of some kinds is meant."""
        pairs = zip(self.places, self.weights, strict=True)
        own = sum(weight for place, weight in pairs if place.kind in kinds)
        return own / (sum(self.weights) + self.missing)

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
            return found._replace(missing=MISSING_FAMOUS)
        return found

    def _weighed(self, core: Core, is_qualifier: bool) -> Namesakes:
        named = weights_of(self._with_seats(core.name), core, is_qualifier=is_qualifier)
        weights = {_as_called(place, core): weight for place, weight in named}
        places = sorted(weights, key=lambda place: -weights[place])[:_MOST_NAMESAKES]
        if not places:
            return Namesakes()
        missing = missing_weight(
            core, places, is_code=is_qualifier and core.name.isupper() and len(core.name) <= 3
        )
        return Namesakes(tuple(places), tuple(map(weights.__getitem__, places)), missing, core)

    def _with_seats(self, name: str) -> list[Naming]:
        """A region's name in another script is that of the town that it is named after, too."""
        namings = list(self._namings(name))
        regions = [] if is_latin(name) else [n.place for n in namings if n.place.kind == "region"]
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
