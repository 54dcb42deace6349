"""Choose among the places that share a name, or choose none of them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core.errors import ParameterError
from ..matches import Box, Match, metres_between
from ..offsets import MOST_UNDIRECTED_METRES, moved
from .aside import set_aside
from .context import Name, probabilities
from .descriptions import Descriptions
from .extents import sector_of
from .keys import place_key
from .namesakes import Names, Namesakes
from .nesting import Reading, missing_inside
from .place import AREA_KINDS, Place
from .seats import are_one, representative
from .setting import Setting
from .spellings import MIDDLE
from .tables import PlaceReader
from .zones import Zone, read_zone

_NAMES_AT_ONCE = 40
#: A place gets a point only if it is likelier than all the other answers together.
_LEAST_PROBABILITY = 0.5
#: An area that only stands in for an unknown place must be surer still.
_LEAST_STAND_IN_PROBABILITY = 0.8
_LEAST_AMONG_EQUALS = 0.95
# With no area beside it, a name is more often one that `world` lacks than its weights suppose.
_UNBOUND_MISSING_GAIN = 3
_SCORE_ODDS = 0.8
# No reading is certain: the name may have been misread, or the gazetteer may be wrong.
_MOST_SCORE = 99.0
_ZONE_GAIN = 1000.0
_LIKELY_RATIO = 100
_SECTORS = (
    "northern north-eastern eastern south-eastern southern south-western western north-western"
)


class Answer(NamedTuple):
    """A name's match, with the place that was chosen, if any, and the name's reading."""

    match: Match
    place: Place | None
    reading: Reading


class Gazetteer:
    """Resolves the names of a locator's places.

    Args:
        home: Where a locator's streets are. Its places are favoured, and it keeps the venues.

    Raises:
        ParameterError: The zone names a place that the gazetteer lacks.
    """

    def __init__(self, places: PlaceReader, zone: str | None, home: Place | None = None) -> None:
        self.places = places
        names = Names(places, with_venues=places.is_gazetteer and home is None)
        self.descriptions = Descriptions(names)
        self._home = [Name(Namesakes((home,), (1.0,), 1e-6), "", is_bound=True)] if home else []
        self._zone: Zone | None = read_zone(places, zone) if zone else None
        if self._zone and self._zone.unknown and places.is_gazetteer:
            raise ParameterError(
                "location_zone",
                f"{self._zone.unknown[0]!r} is not in the gazetteer. Name towns, regions or "
                "countries, such as 'Dover, DE' or 'Kenya; Uganda'.",
            )
        self._reading = lru_cache(50_000)(self._read)
        self._answers = lru_cache(10_000)(self._answer)
        self._sector = lru_cache(1000)(self._find_sector)

    def resolve(self, names: Sequence[str], setting: Setting | None = None) -> list[Match]:
        """Place the names of one document."""
        return [answer.match for answer in self.answers(names, setting)]

    def answers(self, names: Sequence[str], setting: Setting | None = None) -> list[Answer]:
        """Place the names of one document, and tell which places they were taken for."""
        return [
            answer
            for start in range(0, len(names), _NAMES_AT_ONCE)
            for answer in self._answers(tuple(names[start : start + _NAMES_AT_ONCE]), setting)
        ]

    def with_areas(self, match: Match) -> Match:
        """Add a venue's country, region and id to the match that the streets made of it."""
        point = match.longitude, match.latitude
        for venue, _ in self.places.venues(place_key(match.address or "")):
            if (venue.longitude, venue.latitude) == point:
                return match._replace(
                    country=venue.country or None, region=venue.region or None, id=venue.id or None
                )
        return match

    def _answer(self, texts: tuple[str, ...], setting: Setting | None) -> list[Answer]:
        readings = [self._reading(text, setting) for text in texts]
        ends = {i: reading.other_end for i, reading in enumerate(readings) if reading.other_end}
        every = [*readings, *ends.values()]
        names = [Name(each.namesakes, key_of(each), each.is_bound) for each in every]
        weighed = probabilities([*names, *self._home], self.places.population_of)
        answers = list(map(self._decide, every, weighed))
        for index, other in zip(ends, answers[len(readings) :], strict=True):
            answers[index] = _between(answers[index], other)

        placed = {i: a.place for i, a in enumerate(answers[: len(texts)]) if a.place}
        for index, place in placed.items():
            match = answers[index].match
            if setting and not match.message and setting.is_far(place):
                match = match._replace(message="Far from the run's other places.")
                answers[index] = answers[index]._replace(match=match)
        aside = dict.fromkeys(placed, False)
        if len(placed) > 1:
            shares = [
                setting.share_agreeing(place) if setting else 0.0 for place in placed.values()
            ]
            are_bound = [readings[index].is_bound for index in placed]
            aside = dict(zip(placed, set_aside([*placed.values()], are_bound, shares), strict=True))
        return [
            answer._replace(
                match=answer.match._replace(is_by_name=True, is_aside=aside.get(index, False))
            )
            for index, answer in enumerate(answers[: len(texts)])
        ]

    def _read(self, text: str, setting: Setting | None) -> Reading:
        reading = self._confined(self.descriptions.read(text))
        if not setting:
            return reading
        found = setting.weigh(reading.namesakes, key_of(reading), is_bound=reading.is_bound)
        return reading._replace(namesakes=found, alone=reading.namesakes)

    def _confined(self, reading: Reading) -> Reading:
        zone, found = self._zone, reading.namesakes
        if not (zone and zone.areas and found.places):
            return reading
        weights = (
            weight * zone.holds(place) * (_ZONE_GAIN if place in zone.areas else 1)
            for place, weight in zip(found.places, found.weights, strict=True)
        )
        # Paris is not a hamlet in the zone only because the zone leaves out France.
        outside = sum(
            w
            for p, w in zip(found.places, found.weights, strict=True)
            if p.kind == "country" and not zone.holds(p)
        )
        share = max(missing_inside(Namesakes((area,))) for area in zone.areas)
        inside = found.reweighted(weights, (found.missing + outside / 100) * share)
        if not inside.places:
            return Reading(refusal=f"No place of this name lies in {zone.text}.")
        other_end = reading.other_end and self._confined(reading.other_end)
        return reading._replace(namesakes=inside, other_end=other_end)

    def _decide(self, reading: Reading, shares: Sequence[float]) -> Answer:
        found = reading.namesakes
        if not found.places:
            return Answer(Match("U", reading.refusal), None, reading)
        ranked = sorted(zip(shares, found.places, strict=True), key=lambda pair: -pair[0])
        best = ranked[0][1]
        # A town and the region that is named after it are one answer, and no rivals.
        same = [pair for pair in ranked if are_one(best, pair[1])]
        # A county's short name is seldom used, so it does not compete with its seat.
        alone = reading.alone or found
        priors = dict(zip(alone.places, alone.weights, strict=True))
        least_prior = max(priors[place] for _, place in same) / _LIKELY_RATIO
        likely = [place for _, place in same if priors[place] > least_prior]
        place = representative(likely, reading)
        is_unconfirmed = not (reading.is_bound or reading.note) and best.source == "world"
        missing = (1 - sum(shares)) * (_UNBOUND_MISSING_GAIN if is_unconfirmed else 1)
        own = sum(share for share, _ in same)
        probability = own / (sum(shares) + missing)
        score = _score(probability)
        rivals = [pair[1].title for pair in ranked if pair not in same]
        least = _LEAST_STAND_IN_PROBABILITY if reading.note else _LEAST_PROBABILITY
        if best.source != "world" and any(
            p.source == best.source
            and p.population == best.population
            and p.kind == best.kind
            and not are_one(best, p)
            for _, p in ranked
        ):
            # Nothing but the other places tells two equal rows apart.
            least = _LEAST_AMONG_EQUALS
        if probability >= least and place.kind == "expanse":
            match = Match(
                "U", reading.note or f"{place.name} is too large to have a sensible point."
            )
        elif probability >= least:
            match = self._match(place, reading, score)
        elif rivals and sum(shares) - own > missing:
            message = f"Could be {' or '.join([place.title, *rivals[:2]])}. Set location_zone."
            match = Match("T", message, score=score, level=place.level)
        else:
            match = Match(
                "U",
                f"Probably not {place.title}, but something that the locator lacks. Add the "
                "region or the country, or set location_zone.",
            )
        return Answer(match, place if match.status == "M" else None, reading)

    def _match(self, place: Place, reading: Reading, score: float) -> Match:
        core, further, note = reading.namesakes.core, reading.further_metres, reading.note
        title = place.title
        if further and not note and place.kind in ("region", "group", "country"):
            return Match(
                "U", f"It lies somewhere around {title}, which is too large to stand for it."
            )
        if core.bearing is not None and place.kind in AREA_KINDS:
            place, title = self._sector(place, core.bearing)
        elif core.is_beyond:
            further = MOST_UNDIRECTED_METRES
        match = Match(
            "M",
            note or ("Near this point." if further else ""),
            place.longitude,
            place.latitude,
            score,
            title,
            place.level,
            place.radius + further * (place.kind not in AREA_KINDS or not note),
            place.country or (place.name if place.kind == "country" else None),
            place.region or None,
            place.id or None,
        )
        return moved(match, reading.offset) if reading.offset else match

    def _find_sector(self, area: Place, bearing: float) -> tuple[Place, str]:
        """Narrow an area to its north, say, if it has towns enough to tell where that is."""
        has_own_code = area.kind != "district" or area.area.count(".") > 1
        towns = self.places.towns_in(area) if has_own_code else np.zeros((0, 2))
        if len(towns) < 10:
            return area, area.title
        spot = sector_of(towns, None if bearing == MIDDLE else bearing)
        word = "central" if bearing == MIDDLE else _SECTORS.split()[round(bearing / 45) % 8]
        part = area._replace(
            longitude=spot.longitude, latitude=spot.latitude, radius=spot.radius, level="region"
        )
        return part, f"{word} {area.title}"


def gazetteer_for(places: PlaceReader, zone: str | None, streets: Box | None) -> Gazetteer:
    """Open a locator's gazetteer. If it has streets, their extent takes the place of the zone."""
    if not streets:
        return Gazetteer(places, zone)
    west, south, east, north = streets
    radius = metres_between(west, south, east, north) / 2
    home = Place("", "town", (west + east) / 2, (south + north) / 2, radius, kind="town")
    return Gazetteer(places, None, home)


def key_of(reading: Reading) -> str:
    """Return what tells a reading from others of its name: `Mirpur, AJK` may vouch for `Mirpur`."""
    return place_key(reading.namesakes.core.name) + "," * reading.is_bound


def _score(probability: float) -> float:
    """Calibrate a probability. The witnesses are not independent, so the odds are too long.

    Four fifths of their square root fits the share of right matches in benchmarks/places.py.
    """
    right, wrong = _SCORE_ODDS * probability**0.5, max(1 - probability, 0) ** 0.5
    return float(round(min(100 * right / (right + wrong), _MOST_SCORE), 1))


def _between(one: Answer, other: Answer) -> Answer:
    """Answer with the middle of two places, if they are so close that it says something."""
    if not one.place:
        return one
    if not other.place:
        return other
    metres = one.place.metres_to(other.place)
    title = f"between {one.place.name} and {other.place.title}"
    if metres > 2 * MOST_UNDIRECTED_METRES or AREA_KINDS & {one.place.kind, other.place.kind}:
        match = Match("U", f"It lies somewhere {title}, which are {metres / 1000:,.0f} km apart.")
        return Answer(match, None, one.reading)
    east = (other.place.longitude - one.place.longitude + 180) % 360 - 180
    match = one.match._replace(
        longitude=(one.place.longitude + east / 2 + 180) % 360 - 180,
        latitude=(one.place.latitude + other.place.latitude) / 2,
        score=min(one.match.score or 0, other.match.score or 0),
        address=title,
        level="town",
        radius=metres / 2 + max(one.match.radius, other.match.radius),
        id=None,
    )
    return one._replace(match=match)
