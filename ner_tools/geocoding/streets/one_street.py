"""Place what an address asks for on one street: a house, a block, a marker, or all of it."""

from collections.abc import Iterator, Sequence
from functools import partial

from ..matches import Match
from ..store import Store
from .choice import Area, Option, decide
from .geometry import spot_of
from .mentions import name_in
from .names import DOUBTFUL, is_nameless
from .network import Network
from .numbers import MARKERS, NUMBERS_IN_BLOCK, HouseNumber, Number
from .parser import Parse
from .readings import Part
from .towns import Towns
from .venues import Venues

#: Two things that one address names agree if they are this close.
AGREEING_METRES = 400
_NEXT_VILLAGE_METRES = 2000
# The countries where the number before each mark is always a flat's.
_FLAT_FIRST = {"-": {"CA"}, "/": {"AU", "NZ"}}


class OneStreet:
    """Places one part of a reading, or says why not."""

    def __init__(self, store: Store, network: Network, towns: Towns, venues: Venues) -> None:
        self._store, self._network, self._towns, self._venues = store, network, towns, venues
        self._vocabulary = network.index.vocabulary
        self._decide = partial(decide, towns=towns)

    def place(self, parse: Parse, part: Part, area: Area) -> Match:
        """Place a street that the locator has, with its number if any."""
        network, candidates, number = self._network, part.mention.candidates, part.number
        title = network.likeliest_title(candidates)
        if part.mention.loss >= DOUBTFUL:
            return Match("U", f"The locator has no street of just this name. It has {title}.")
        if number is None and is_nameless(name_in(parse.tokens, *part.mention[:2])):
            return Match("U", f"{title} is what the locator calls a road that has no name.")
        if number is None:
            return self._decide(network.whole(candidates), area) or Match("U", "Too many streets.")
        if match := self._numbered(parse, part, number, area):
            for rival in self._rivals(parse, part, number, match) if match.status == "M" else ():
                if (other := self._decide([rival], area)) and other.status != "U":
                    return Match("T", f"Could be {match.address} or {rival.title}.")
            if match.status == "M" and self._may_lack_street(parse, part, number.house):
                letter = number.house.suffix.upper()
                return Match("U", f'"{letter}" may begin the name of another street than {title}.')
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
        if not options and self._has_flat_first(number):
            options = network.beside(candidates, Number(number.house._replace(prefix="")))
        if not options and self._vocabulary.number_follows:
            options = network.by_cross_street(candidates, number.house)
        near = self._decide(options, area)
        return near if near and not (match and near.status == "U") else match

    def _rivals(self, parse: Parse, part: Part, number: Number, match: Match) -> Iterator[Option]:
        """Yield the other places that a matched number may mean."""
        network, candidates, house = self._network, part.mention.candidates, number.house
        # "402, 250 Elm St" may list two houses.
        for flat in parse.remainder.flats:
            if flat >= NUMBERS_IN_BLOCK and self._towns.countries != _FLAT_FIRST["-"]:
                houses = network.numbered(candidates, Number(HouseNumber("", flat)))
                yield from _beyond(match, AGREEING_METRES, houses)
        # The B of "150 B 116 St" may stand for Beach.
        if _has_loose_letter(parse, part, house):
            longer = network.index.with_initial(house.suffix, min(candidates))
            yield from network.numbered(longer, Number(house._replace(suffix="")))
        # Such data may simply lack the house on a namesake, or in the next village.
        if self._store.is_sparsely_numbered and house.prefix not in MARKERS:
            alike = {s: loss for s, loss in candidates.items() if loss <= part.mention.loss}
            bare = {s: loss for s, loss in alike.items() if not network.layout(s).has_numbers}
            yield from network.whole(bare) if part.mention.loss else ()
            for option in _beyond(match, _NEXT_VILLAGE_METRES, network.beside(alike, number)):
                yield option._replace(title=f"a place far from it, {option.title}")

    def _may_lack_street(self, parse: Parse, part: Part, house: HouseNumber) -> bool:
        """Tell whether "150 B 116 St" may be on a Beach 116 St that the data lacks."""
        index, candidates = self._network.index, part.mention.candidates
        return (
            _has_loose_letter(parse, part, house)
            and index.streets[min(candidates)].name.core.isdecimal()
            and index.numbers_streets_after(house.suffix)
            and not any(self._network.layout(street).has_door(house) for street in candidates)
        )

    def _has_flat_first(self, number: Number) -> bool:
        """Tell whether a number is Canada's 402-250 or Australia's 402/250, which is house 250."""
        first, mark = number.house.first_of_pair, number.house.prefix[-1:]
        if first is None or number.is_block:
            return False
        # 150-550 may be one side of a stretch.
        if mark == "-" and number.house.value in range(first, number.house.value + 1, 2):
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


def _has_loose_letter(parse: Parse, part: Part, house: HouseNumber) -> bool:
    """Tell whether a house's letter stands apart from its number, right before the street."""
    position = part.mention.start - 1
    letter = parse.tokens.at(position)
    is_apart = letter.kind == "letter" and not parse.tokens.is_attached(position)
    return is_apart and letter.text == house.suffix


def _beyond(match: Match, metres: float, options: Sequence[Option]) -> Iterator[Option]:
    """Keep only the points that lie some way outside a match's radius."""
    here, reach = spot_of(match), match.radius + metres
    for option in options:
        yield option._replace(spots=[spot for spot in option.spots if here.metres_to(spot) > reach])
