"""Place street addresses. It would rather say unmatched or tied than guess."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from ...core.progress import Reporter
from ..matches import Match
from ..offsets import find_offsets, moved
from ..store import Store
from .blocks import Blocks
from .choice import Area, Option, decide
from .finder import Finder
from .geometry import Spot
from .mentions import name_in
from .names import DOUBTFUL, MISSING_PART, MISSPELLING, ROUTE
from .network import Network
from .numbers import MARKERS, Number
from .parser import MOST_WORDS, Parse, Parser
from .readings import Part, Reading
from .remainder import Remainder, account
from .towns import Towns
from .venues import Venues, correction_key
from .words import Word

_SIDE_OF = re.compile(r"\b([nsew])/o\b", re.IGNORECASE)
_FEET = re.compile(r"(?<=\d)['\u2019](?!['\u2019]|s\b(?! of|/o))", re.IGNORECASE)
# The countries where the number before each mark is always a flat's.
_FLAT_FIRST = {"-": {"CA"}, "/": {"AU", "NZ"}}
_NEAR_LOSS, _NEAR_METRES = 10, 100
#: Two things that one address names agree if they are this close.
_AGREEING_METRES = 400
_MOST_CANDIDATES = 3


class StreetLocator:
    """Houses, blocks, crossings, venues and streets, from a locator file."""

    def __init__(self, store: Store, zone: str | None, reporter: Reporter) -> None:
        self._store = store
        self._network = Network(store)
        self._vocabulary = self._network.index.vocabulary
        self._towns = Towns(store, self._network.streets_near)
        self._parser = Parser(self._network.index, self._towns.is_town)
        self._venues = Venues(store, self._vocabulary)
        self._zone_names = [part.strip() for part in (zone or "").replace(";", ",").split(",")]
        self._zone = [
            town
            for area in (zone or "").split(";")
            for town in [part.strip() for part in area.split(",") if self._towns.is_town(part)][:1]
        ]
        if zone and self._towns.are_known and not self._zone:
            reporter.warning(
                f"The zone {zone!r} is not used: the locator has no town of that name."
            )
        self.match = lru_cache(50_000)(self._match)

    def __bool__(self) -> bool:
        return bool(self._network.index.streets)

    @cached_property
    def finder(self) -> Finder:
        """Finds addresses in running text."""
        return Finder(self._network, self._towns, self._venues.corrections)

    def generalise(self, longitude: float, latitude: float, address: str | None) -> Match | None:
        """Move a point to the middle of its block, or to its crossing, and name that.

        Args:
            address: The point's matched address. It is ignored if the point is no longer there.

        Returns:
            None if the point is not on a block with enough house numbers to hide one.
        """
        reading = self._parser.parse(address).reading if address else None
        return self._blocks.around(Spot(longitude, latitude), reading)

    def is_town(self, name: str) -> bool:
        """Tell whether a name in a sentence is a town of the locator, a near one or a large one."""
        return self._towns.is_town(name, "likely")

    def passes(self, address: str, point: Match) -> bool:
        """Tell whether a street that an address names runs past a matched point."""
        reading = self._parser.parse(address).reading
        streets = (
            [self._network.whole(p.mention.candidates) for p in reading.parts] if reading else []
        )
        return any(_is_on(_spot(point)._replace(radius=0.0), each) for each in streets)

    def candidates(self, address: str) -> list[str]:
        """List up to three addresses that the locator can place and that are like this one."""
        tokens, reading, _ = self._parser.parse(address)
        if not reading:
            return []
        # Another type or direction is as likely a slip as another letter.
        choices = [
            dict.fromkeys([*part.mention.candidates, *self._network.index.similar(words, 8)], 0)
            for part in reading.parts
            for words in [name_in(tokens, part.mention.start, part.mention.stop)]
        ]
        options = self._network.crossings(*choices[:2]) if len(choices) > 1 else []
        for part, streets in zip(reading.parts, choices, strict=True):
            if part.number:
                options += self._network.numbered(streets, part.number)
                options += self._network.nearest_numbers(streets, part.number)
        options = options or self._network.whole(choices[0])
        return list(dict.fromkeys(option.title for option in options))[:_MOST_CANDIDATES]

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks(self._network)

    def _match(self, address: str) -> Match | None:
        """Return None if the address names no street or venue."""
        if self._venues.corrections:
            key = correction_key(self._vocabulary.tokens(address).words)
            if key in self._venues.corrections:
                return self._venues.corrections[key]
        parse = self._parser.parse(address)
        if len(parse.tokens.words) > MOST_WORDS:
            return Match("U", f"This is no address: it has over {MOST_WORDS} words and marks.")
        has_unit = any("distance" in word.roles for word in parse.tokens.words)
        if (has_unit or _FEET.search(address)) and (offset := self._along_street(address)):
            return offset
        reading, match = parse.reading, None
        if reading and reading.is_exact:
            match = self._placed(parse, reading)
            if match and match.status == "M":
                return match
        if (venue := self._venue(parse)) and (venue.status == "M" or not match):
            return venue
        if reading and not reading.is_exact:
            match = self._placed(parse, reading)
        return match

    def _placed(self, parse: Parse, reading: Reading) -> Match | None:
        tokens, _, remainder = parse
        if not self._names_a_street(parse, reading):
            return self._half_a_name(parse, reading)
        if lacking := [part.mention for part in reading.parts if not part.mention.candidates]:
            name = tokens.written(lacking[0].start, lacking[0].stop)
            similar = self._network.index.similar(name_in(tokens, *lacking[0][:2]), 1)
            hint = "".join(f" The most like it is {self._network.title(s)}." for s in similar)
            return Match("U", f'The locator has no street named "{name}".{hint}')
        if refusal := self._refusal(remainder):
            return refusal
        area = self._area(remainder)
        if reading.relation == "alone":
            match = self._alone(parse, reading.parts[0], area)
        else:
            match = self._together(parse, reading, area)
        if match.status != "M":
            return match
        if any(part.mention.loss >= MISSPELLING for part in reading.parts):
            match = match._replace(message="The locator writes a street's name differently.")
        links = tokens.words[reading.parts[0].stop : reading.parts[-1].start]
        if reading.relation != "beside" or reading.has_number:
            return _near(match) if remainder.is_near else match
        for word in links:
            if wind := word.text[0] if "side_of" in word.roles else word.direction:
                return self._on_side(reading, wind, match, area)
        is_near = remainder.is_near or any("near" in word.roles for word in links)
        return _near(match) if is_near else match

    def _on_side(self, reading: Reading, wind: str, crossing: Match, area: Area) -> Match:
        """Place "Elm St west of Oak Ave" on that side of the crossing."""
        street, other = (part.mention.candidates for part in reading.parts)
        match = self._decide(self._network.sides(street, other, wind), area)
        if match and match.status != "M":
            return match
        # A namesake of either street may run that way from a crossing of its own.
        if not match or _metres(match, crossing) > crossing.radius:
            return Match(
                "U", f"The first street does not run {wind.upper()} of {crossing.address}."
            )
        return match._replace(
            score=(match.score or 100) - _NEAR_LOSS,
            message="No distance is given, so this is the stretch as far as the next street.",
        )

    def _half_a_name(self, parse: Parse, reading: Reading) -> Match | None:
        """Explain why "Elm" alone gets no point, unless the gazetteer may know it."""
        candidates, name = reading.parts[0].mention.candidates, parse.tokens.text
        is_whole = reading.stop - reading.start == len(parse.tokens.words)
        if (
            not (candidates and is_whole)
            or self._store.places.is_gazetteer
            or self._towns.is_town(name)
        ):
            return None
        title = self._network.title(min(candidates, key=candidates.__getitem__))
        return Match("U", f"Alone, this may be a town or a venue. If it is {title}, write that.")

    def _names_a_street(self, parse: Parse, reading: Reading) -> bool:
        """Tell a street from a town, a person or a venue that is spelt like one."""
        mentions = [part.mention for part in reading.parts]
        words = [word for each in mentions for word in parse.tokens.words[each.start : each.stop]]
        is_typed = len(words) > 1 and any("sure_type" in word.roles for word in words)
        is_typed = is_typed or any("joined_type" in word.roles for word in words)
        if not any(mention.candidates for mention in mentions):
            return bool(self) and (reading.has_number or (is_typed and "trails" in words[-1].roles))
        if is_typed or reading.is_exact:
            return True
        name = parse.tokens.written(reading.start, reading.stop)
        is_route = self._network.index.streets[min(mentions[0].candidates)].name.core[0] == ROUTE
        if self._towns.is_town(name) or (parse.remainder.leftover and not is_route):
            return False
        has_direction = len(words) > 1 and bool(words[0].direction or words[-1].direction)
        is_weakly_typed = (
            len(words) > 1 and bool(words[-1].types) and mentions[0].loss < MISSING_PART
        )
        return not mentions[0].loss or has_direction or is_weakly_typed or is_route

    def _refusal(self, remainder: Remainder) -> Match | None:
        if remainder.leftover:
            return Match("U", f'"{remainder.leftover}" could change the place, and has no role.')
        if remainder.region and self._towns.is_another_region(remainder.region):
            return Match("U", f"The locator's streets are not in {remainder.region}.")
        if remainder.state and self._towns.is_another_state(remainder.state):
            return Match("U", f"The locator's streets are not in {remainder.state.title()}.")
        if remainder.unknown_place and self._towns.are_known and not remainder.towns:
            return Match("U", f'"{remainder.unknown_place}" is no town or venue of the locator.')
        for phrase in () if remainder.towns else remainder.others:
            if self._towns.is_misspelt(phrase):
                return Match("U", f'"{phrase}" may be a town that the locator spells differently.')
        return None

    def _area(self, remainder: Remainder) -> Area:
        # A neighbourhood may share its name with a far town, so the locator's own towns count.
        own = [town for town in remainder.towns if self._towns.is_town(town)]
        # The user's zone vouches for a town that the data does not name.
        vouched = set(map(str.casefold, self._zone_names))
        other = [town for town in remainder.towns[:1] if town.casefold() not in vouched]
        districts = [town for town in own[1:] if not self._towns.is_region(town)]
        return Area(own[:1] or other or self._zone, remainder.postcodes, districts)

    def _decide(self, options: Sequence[Option], area: Area) -> Match | None:
        return decide(options, area, self._towns)

    def _alone(self, parse: Parse, part: Part, area: Area) -> Match:
        network, candidates, number = self._network, part.mention.candidates, part.number
        title = network.title(min(candidates, key=candidates.__getitem__))
        if part.mention.loss >= DOUBTFUL:
            return Match("U", f"The locator has no street of just this name. It has {title}.")
        if number is None and _is_nameless(name_in(parse.tokens, *part.mention[:2])):
            return Match("U", f"{title} is what the locator calls a road that has no name.")
        if number is None:
            return self._decide(network.whole(candidates), area) or Match("U", "Too many streets.")
        if match := self._numbered(parse, part, number, area):
            return match
        # Many points without numbers are houses whose number field was missed.
        if (
            not self._store.has_numbers
            and all(len(network.layout(street).coordinates) < 2 for street in candidates)
            and number.house.prefix not in MARKERS
            and (street := self._decide(network.whole(candidates), area))
        ):
            return street._replace(message=street.message or "The locator has no numbers.")
        if not any(network.layout(street).has_numbers for street in candidates):
            return Match("U", f"The locator has {title}, but no numbers or markers on it.")
        noun = "" if number.house.prefix in MARKERS else "block " if number.is_block else "number "
        return Match("U", f"The locator has no {noun}{number.house} on {title}.")

    def _numbered(self, parse: Parse, part: Part, number: Number, area: Area) -> Match | None:
        network, candidates = self._network, part.mention.candidates
        match = self._decide(network.numbered(candidates, number), area)
        if match and match.status == "T" and self._has_flat_first(number):
            house = Number(number.house._replace(prefix=""))
            return self._decide(network.numbered(candidates, house), area) or match
        if match and match.status != "U":
            return match
        if number.house.prefix in MARKERS:
            return self._decide(self._named_markers(parse, part, number), area)
        options = network.beside(candidates, number)
        if not options and self._vocabulary.number_follows:
            options = network.by_cross_street(candidates, number.house)
        near = self._decide(options, area)
        return near if near and not (match and near.status == "U") else match

    def _has_flat_first(self, number: Number) -> bool:
        """Tell whether a number is Canada's 402-250 or Australia's 402/250, which is house 250."""
        first, mark = number.house.first_of_pair, number.house.prefix[-1:]
        if first is None or number.is_block or (mark == "-" and first <= number.house.value):
            return False
        return bool(self._towns.countries) and self._towns.countries <= _FLAT_FIRST[mark]

    def _named_markers(self, parse: Parse, part: Part, number: Number) -> list[Option]:
        """Find a marker among the named places, where it may be "I-90 MM 140" or "Exit 4 I-90"."""
        marker, value, suffix = number.house
        roads = {parse.tokens.written(part.mention.start, part.mention.stop)}
        roads.update(map(self._network.title, part.mention.candidates))
        spellings = self._vocabulary.spellings_of(marker)
        labels = [
            f"{w} {value}{suffix}" for w in (*spellings, *(f"{marker} {w}" for w in spellings))
        ]
        names = (
            name
            for road in sorted(roads)
            for label in labels
            for name in (f"{road}, {label}", f"{label}, {road}")
        )
        return next(filter(None, map(self._venues.named, names)), [])

    def _together(self, parse: Parse, reading: Reading, area: Area) -> Match:
        """Place a crossing or a stretch. A number in it is a route's, or else must agree."""
        streets = [part.mention.candidates for part in reading.parts]
        # In "17 Ave & 4 St SW" the quadrant is that of both.
        names = self._network.index.streets
        quadrants = {names[s].name.after for s, loss in streets[-1].items() if not loss} - {""}
        same = {s: loss for s, loss in streets[0].items() if names[s].name.after in quadrants}
        if same and min(streets[0].values()) and all(len(each) == 2 for each in quadrants):
            streets[0] = same if self._network.crossings(same, streets[-1]) else streets[0]
        if reading.relation == "between":
            options = self._network.stretches(*streets)
        else:
            options = self._network.crossings(*streets)
        crossing = self._decide(options, area)
        numbered = [part for part in reading.parts if part.number]
        if reading.relation == "crossing" and crossing:
            numbered = [part for part in numbered if not self._is_route_number(parse, part)]
        if not numbered:
            titles = [self._network.title(min(each, key=each.__getitem__)) for each in streets]
            lacking = f"{titles[0]} does not meet {'both ' * (len(titles) > 2)}"
            return crossing or Match("U", f"In the locator, {lacking}{' and '.join(titles[1:])}.")
        houses = [self._alone(parse, part, area) for part in numbered]
        placed = [match for match in (*houses, crossing) if match and match.status == "M"]
        if len(placed) > 1 and _metres(placed[0], placed[-1]) > _AGREEING_METRES:
            return Match("T", f"Could be {placed[0].address} or {placed[-1].address}.")
        if houses[0].status == "M" and (crossing or reading.relation != "crossing"):
            return houses[0] if len(houses) == 1 or houses[1].status == "M" else houses[1]
        if houses[0].status == "M":
            return Match("U", f"{houses[0].address} is not at a crossing with the other street.")
        # Only a number before the first name may be that of a route that the locator lacks.
        is_leading = all(part.start < part.mention.start for part in numbered)
        if is_leading and crossing and crossing.status == "M" and crossing.score:
            return crossing._replace(score=crossing.score - MISSING_PART, message=houses[0].message)
        return houses[0]

    def _is_route_number(self, parse: Parse, part: Part) -> bool:
        is_one_word = part.mention.start - part.start == 1
        return is_one_word and self._network.has_route(parse.tokens.words[part.start].core)

    def _along_street(self, address: str) -> Match | None:
        """Place a crash report's "Elm St 200 ft north of Oak Ave"."""
        address = _SIDE_OF.sub(r"\1 of", " ".join(_FEET.sub(" ft ", address).split()))
        for offset in find_offsets(address)[:1]:
            street = address[: offset.start].rstrip(" ,")
            anchor = self._match(f"{street} & {address[offset.end :]}") if street else None
            if anchor and anchor.level == "intersection":
                return moved(anchor, offset)
        return None

    def _venue(self, parse: Parse) -> Match | None:
        """Find a venue whose neighbouring words are harmless, or name the street that it is on."""
        tokens, reading, _ = parse
        for subject in self._venues.phrases(tokens, reading):
            name = tokens.written(subject.start, subject.stop)
            corrected = self._venues.corrections.get(
                correction_key(tokens.words[subject.start : subject.stop])
            )
            options = [] if corrected else self._venues.named(name)
            if not corrected and (not options or self._towns.is_town(name)):
                continue
            is_apart = reading and (reading.stop <= subject.start or subject.stop <= reading.start)
            if reading and is_apart and self._names_a_street(parse, reading):
                remainder = parse.remainder
                lines = self._network.whole(reading.parts[0].mention.candidates)
                if corrected and not _is_on(_spot(corrected), lines):
                    return None
                options = [option for option in options if _is_on(option.spots[0], lines)]
            else:
                follows = self._vocabulary.number_follows
                remainder = account(tokens, subject, self._towns.is_town, follows)
            if refusal := self._refusal(remainder):
                return refusal
            match = corrected or self._decide(options, self._area(remainder))
            return _near(match) if match and match.status == "M" and remainder.is_near else match
        return None


def _is_nameless(words: Sequence[Word]) -> bool:
    own = [word for word in words if "nameless" in word.roles or "sure_type" not in word.roles]
    return bool(own) and all("nameless" in word.roles for word in own)


def _near(match: Match) -> Match:
    score = (match.score or 100) - _NEAR_LOSS
    return match._replace(
        score=score, radius=match.radius + _NEAR_METRES, message="Near this point."
    )


def _spot(match: Match) -> Spot:
    return Spot(match.longitude or 0.0, match.latitude or 0.0, radius=match.radius)


def _metres(one: Match, other: Match) -> float:
    """Return the gap between two matches' circles."""
    return _spot(one).metres_to(_spot(other)) - max(one.radius, other.radius)


def _is_on(point: Spot, streets: Sequence[Option]) -> bool:
    reach = point.radius + _AGREEING_METRES / 2
    return any(
        min(point.metres_to_each(street.spots)) <= reach for street in streets if street.spots
    )
