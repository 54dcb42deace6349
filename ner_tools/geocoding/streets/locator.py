"""Place street addresses. It would rather say unmatched or tied than guess."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import pairwise

from ...core.progress import Reporter
from ..matches import Match
from ..offsets import DISTANCE_ERROR, find_offsets, moved
from ..store import Store
from .areas import Areas
from .blocks import Blocks
from .choice import Area, Option, decide
from .finder import Finder
from .geometry import Spot, spot_of
from .mentions import name_in
from .names import MISSING_PART, MISSPELLING, ROUTE, Candidates
from .network import Network
from .one_street import AGREEING_METRES, OneStreet
from .parser import MOST_WORDS, Parse, Parser
from .readings import Part, Reading, bracketed_after
from .remainder import Remainder, account
from .towns import Towns
from .venues import Venues, correction_key
from .words import COMMA, Tokens

_SIDE_OF = re.compile(r"\b([nsew])/o\b", re.IGNORECASE)
_FEET = re.compile(r"(?<=\d)['\u2019](?!['\u2019]|s\b(?! of|/o))", re.IGNORECASE)
# Utah's "900 S 700 E" is also where 900 S meets 700 E.
_GRID_CORNER = re.compile(r"\d+00 [nsew]\w*\.? (?=\d+0 [nsew]\w*\.?$)", re.IGNORECASE)
_NEAR_LOSS, _NEAR_METRES = 10, 100
_MOST_CANDIDATES = 3


class StreetLocator:
    """Houses, blocks, crossings, venues and streets, from a locator file."""

    def __init__(self, store: Store, zone: str | None, reporter: Reporter) -> None:
        self._store = store
        self._network = Network(store)
        self._vocabulary = self._network.index.vocabulary
        self._towns = Towns(store, self._network.vertices_near)
        self._parser = Parser(self._network.index, self._towns.is_town)
        self._venues = Venues(store, self._vocabulary)
        self._one_street = OneStreet(store, self._network, self._towns, self._venues)
        self._areas = Areas(self._towns, self._venues, zone)
        self._decide = partial(decide, towns=self._towns)
        if zone and self._towns.are_known and not self._areas.zone:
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
        return any(_is_on(spot_of(point)._replace(radius=0.0), each) for each in streets)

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
        if (has_unit or _FEET.search(address)) and (offset := self._along_street(parse.tokens)):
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
        if refusal := self._areas.refusal(remainder):
            return refusal
        for part in filter(self._is_route, reading.parts):
            # OH-12 is not the state route 12 of Indiana.
            first = tokens.words[part.mention.start]
            state = "" if first.route or first.direction else first.text
            if refusal := self._areas.refusal(Remainder(state=state)):
                return refusal
        for word in (bracketed_after(tokens, part) for part in reading.parts[:-1]):
            if word.is_plain and self.is_town(word.text):
                remainder = replace(remainder, towns=[word.text.title(), *remainder.towns])
        area = self._areas.area(remainder)
        if reading.relation == "alone":
            match = self._one_street.place(parse, reading.parts[0], area)
            if match.status == "U" and (corner := _GRID_CORNER.match(tokens.written(*reading[:2]))):
                cut = tokens.starts[reading.start] + corner.end()
                crossing = self._match(f"{tokens.text[:cut]}& {tokens.text[cut:]}")
                return crossing if crossing and crossing.level == "intersection" else match
        else:
            match = self._together(parse, reading, area)
        if match.status != "M":
            return match
        if any(part.mention.loss >= MISSPELLING for part in reading.parts):
            match = match._replace(message="The locator writes a street's name differently.")
        links = tokens.words[reading.parts[0].stop : reading.parts[-1].start]
        if reading.relation != "beside" or reading.has_number:
            return _near(match) if remainder.is_near else match
        for word, following in pairwise([*links, COMMA]):
            if "side_of" in word.roles or (word.direction and "of" in following.roles):
                return self._on_side(reading, word.direction or word.text[0], match, area)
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
        title = self._network.likeliest_title(candidates)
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
        is_route = self._is_route(reading.parts[0])
        if self._towns.is_town(name) or (parse.remainder.leftover and not is_route):
            return False
        has_direction = len(words) > 1 and bool(words[0].direction or words[-1].direction)
        is_weakly_typed = (
            len(words) > 1 and bool(words[-1].types) and mentions[0].loss < MISSING_PART
        )
        return not mentions[0].loss or has_direction or is_weakly_typed or is_route

    def _is_route(self, part: Part) -> bool:
        return self._network.index.streets[min(part.mention.candidates)].name.core[0] == ROUTE

    def _together(self, parse: Parse, reading: Reading, area: Area) -> Match:
        """Place a crossing or a stretch. A number in it is a route's, or else must agree."""
        streets = [self._streets_of(parse, part) for part in reading.parts]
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
            titles = [
                self._network.likeliest_title(each)
                if each
                else parse.tokens.written(part.start, part.stop + 3)
                for each, part in zip(streets, reading.parts, strict=True)
            ]
            lacking = f"{titles[0]} does not meet {'both ' * (len(titles) > 2)}"
            return crossing or Match("U", f"In the locator, {lacking}{' and '.join(titles[1:])}.")
        houses = [self._one_street.place(parse, part, area) for part in numbered]
        placed = [match for match in (*houses, crossing) if match and match.status == "M"]
        if len(placed) > 1 and _metres(placed[0], placed[-1]) > AGREEING_METRES:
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

    def _streets_of(self, parse: Parse, part: Part) -> Candidates:
        """Return a part's streets. "Elm St (W)" is not E Elm St."""
        candidates, streets = part.mention.candidates, self._network.index.streets
        if not (direction := bracketed_after(parse.tokens, part).direction):
            return candidates
        return {
            street: loss
            for street, loss in candidates.items()
            if streets[street].name.before + streets[street].name.after in ("", direction)
        }

    def _is_route_number(self, parse: Parse, part: Part) -> bool:
        is_one_word = part.mention.start - part.start == 1
        return is_one_word and self._network.has_route(parse.tokens.words[part.start].core)

    def _along_street(self, tokens: Tokens) -> Match | None:
        """Place a crash report's "Elm St 200 ft north of Oak Ave", or "Elm & Oak, 200 ft N"."""
        address = _with_route_set_off(tokens)
        address = _SIDE_OF.sub(r"\1 of", " ".join(_FEET.sub(" ft ", address).split()))
        for offset in find_offsets(address)[:1] or find_offsets(f"{address.rstrip(')')} of ")[:1]:
            streets = [address[: offset.start].rstrip(" ,("), address[offset.end :]]
            crossing = " & ".join(filter(None, streets))
            anchor = self._match(crossing) if streets[0] else None
            is_whole = streets[1] or offset.bearing is not None
            if anchor and anchor.level == "intersection" and is_whole:
                match = moved(anchor, offset)
                is_on_street = streets[1] and offset.bearing is not None and match.status == "M"
                reading = self._parser.parse(crossing).reading if is_on_street else None
                return self._onto_street(match, anchor, reading.parts[0]) if reading else match
        return None

    def _onto_street(self, match: Match, anchor: Match, part: Part) -> Match:
        """Move an offset's point onto the street that it was measured along, if that is surer."""
        point = spot_of(match)
        if not (nearest := self._network.nearest_point(part.mention.candidates, point)):
            return match
        error = DISTANCE_ERROR * point.metres_to(spot_of(anchor)) + point.metres_to(nearest)
        if (radius := float(round(anchor.radius + error))) >= match.radius:
            return match
        return match._replace(
            longitude=nearest.longitude, latitude=nearest.latitude, level="block", radius=radius
        )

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
                if corrected and not _is_on(spot_of(corrected), lines):
                    return None
                options = [option for option in options if _is_on(option.spots[0], lines)]
            else:
                follows = self._vocabulary.number_follows
                remainder = account(tokens, subject, self._towns.is_town, follows)
            if refusal := self._areas.refusal(remainder):
                return refusal
            match = corrected or self._decide(options, self._areas.area(remainder))
            return _near(match) if match and match.status == "M" and remainder.is_near else match
        return None


def _with_route_set_off(tokens: Tokens) -> str:
    """Put a comma into "CR 214 1/2 mile", whose distance is not 214½ miles."""
    for i, word in enumerate(tokens.words):
        is_route = tokens.at(i - 2).route or (tokens.at(i - 3).route and tokens.at(i - 2).types)
        has_unit = any("distance" in each.roles for each in tokens.words[i + 1 : i + 4])
        is_amount = word.kind == "fraction" or (word.is_plain and not word.variant)
        if is_route and tokens.at(i - 1).kind == "digits" and is_amount and has_unit:
            return f"{tokens.text[: tokens.ends[i - 1]]},{tokens.text[tokens.ends[i - 1] :]}"
    return tokens.text


def _near(match: Match) -> Match:
    score = (match.score or 100) - _NEAR_LOSS
    return match._replace(
        score=score, radius=match.radius + _NEAR_METRES, message="Near this point."
    )


def _metres(one: Match, other: Match) -> float:
    """Return the gap between two matches' circles."""
    return spot_of(one).metres_to(spot_of(other)) - max(one.radius, other.radius)


def _is_on(point: Spot, streets: Sequence[Option]) -> bool:
    reach = point.radius + AGREEING_METRES / 2
    return any(
        min(point.metres_to_each(street.spots)) <= reach for street in streets if street.spots
    )
