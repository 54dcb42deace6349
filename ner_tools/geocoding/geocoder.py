"""Open whichever locator the user named, and hold it to the rules that all of them share."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from ..core.choices import from_environment
from ..core.errors import ParameterError
from ..core.match_levels import MATCH_LEVELS
from ..core.progress import Reporter
from .coordinates import coordinate_match
from .local import LocalLocator
from .matches import Box, Locator, Match
from .offsets import leading_offset, moved, without_offsets
from .places.mentions import MentionReader, Span
from .places.place import Place
from .places.survey import Survey
from .places.world import is_world, open_world
from .store import Store, StreetLine
from .streets.locator import StreetLocator

#: Unless the user sets a level, these get a point only if they reach no further from it.
USUAL_RADIUS_METRES = {"block": 1000, "place": 500, "street": 450}
_LONGEST_USEFUL_STREET_METRES = 2000
_WIDEST_LOCAL_DEGREES = 10.0


class Geocoder:
    """A locator, with coordinates placed directly and coarse matches refused."""

    def __init__(self, locator: Locator, min_match_level: str | None) -> None:
        self._locator = locator
        self._level = min_match_level or locator.usual_level
        self._limits_size = not min_match_level and self._level == "street"
        self._store = locator.store if isinstance(locator, LocalLocator) else None
        #: Whether it needs no service, so that any number of processes may open their own.
        self.is_local = self._store is not None
        self._gazetteer, self._mentions = None, None
        if isinstance(locator, LocalLocator) and locator.store.places.is_gazetteer:
            self._gazetteer = locator.gazetteer
            # Among streets, "WASHINGTON & LINCOLN" is a crossing rather than two far places.
            if not locator.streets:
                self._mentions = MentionReader(self._gazetteer.descriptions)

    @property
    def has_gazetteer(self) -> bool:
        """Whether matches can carry a country, a region and an id."""
        return self._gazetteer is not None

    @property
    def area(self) -> Box | None:
        """The extent of a local locator's streets. None for a gazetteer alone, or a service."""
        has_streets = self._store and self._locator.usual_level == "street"
        return self._store.extent if self._store and has_streets else None

    @property
    def middle(self) -> tuple[float, float] | None:
        """The longitude and latitude of a local locator's middle. None if it spans countries."""
        if not self._store:
            return None
        west, south, east, north = self._store.extent
        if max(east - west, north - south) > _WIDEST_LOCAL_DEGREES:
            return None
        return (west + east) / 2, (south + north) / 2

    @property
    def streets(self) -> StreetLocator | None:
        """A local locator's streets, if it has any."""
        return (self._locator.streets or None) if isinstance(self._locator, LocalLocator) else None

    def new_survey(self) -> Survey | None:
        """Start a survey of one run. None if the run's other texts cannot change a match."""
        return Survey(self._gazetteer, self._finished, self._mentions) if self._gazetteer else None

    def address_spans(self, text: str, entity_spans: Sequence[Span]) -> list[Span]:
        """Return the spans to geocode, in order, given those of the address entities."""
        return self._mentions.spans(text, entity_spans) if self._mentions else sorted(entity_spans)

    def locate(self, documents: Sequence[Sequence[str]]) -> list[list[Match]]:
        """Place the addresses of each document."""
        written = [
            [coordinate_match(address, self.area, self._by_name) for address in each]
            for each in documents
        ]
        others = [
            [address for address, match in zip(each, matches, strict=True) if not match]
            for each, matches in zip(documents, written, strict=True)
        ]
        located = self._locator.locate([without_offsets(each) for each in others])
        finished = map(iter, map(self._finished, others, located))
        return [
            [match or next(found) for match in matches]
            for matches, found in zip(written, finished, strict=True)
        ]

    def places_in(self, box: Box | None, limit: int) -> list[Place]:
        """Return a local locator's named places in a box, the most populous first."""
        return self._store.places.within(box, limit) if self._store and box else []

    def street_lines(self, box: Box, limit: int) -> list[StreetLine]:
        """Return a local locator's streets in a box, to draw under a map's points."""
        return self._store.named_lines(box, limit) if self._store else []

    def _by_name(self, words: str) -> list[Match]:
        return self._gazetteer.resolve([words]) if self._gazetteer else []

    def _finished(self, addresses: Sequence[str], matches: Sequence[Match]) -> list[Match]:
        """Apply the addresses' offsets to the matches of their anchors, and refuse coarse ones."""
        finished = []
        for anchor, offset in zip(matches, map(leading_offset, addresses), strict=True):
            match = moved(anchor, offset) if offset else anchor
            # Without a direction, the place is anywhere in a circle around its anchor.
            is_circle = offset and offset.bearing is None
            if is_circle and match.level in ("address", "intersection", "block"):
                match = match._replace(level="place")
            finished.append(self._fine_enough(match, (match if is_circle else anchor).radius))
        return finished

    def _fine_enough(self, match: Match, size: float) -> Match:
        """Refuse a coarse match. `size` is the radius of the place itself, before any offset."""
        if match.status != "M":
            return match
        if match.level == "unknown":
            # It could be as coarse as a country's middle.
            return match if self._level == "country" else _of_unknown_precision(match)
        if match.coarseness > MATCH_LEVELS.index(self._level):
            reason = f"Only the {match.level} {match.address} was found."
        elif self._limits_size and size > USUAL_RADIUS_METRES.get(match.level or "", size):
            reason = f"{match.address} reaches {match.radius:,.0f} m from its middle."
        else:
            return match
        if match.level == "street" and match.radius > _LONGEST_USEFUL_STREET_METRES:
            remedy = "Give a house number or a cross street."
        else:
            remedy = f"Set min_match_level to {match.level} to accept that."
        return Match("U", f"{reason} {remedy}", level=match.level, is_by_name=match.is_by_name)


def _of_unknown_precision(match: Match) -> Match:
    reason = match.message or f"The service does not say how exact {match.address} is."
    return Match("U", f"{reason} Set min_match_level to country to accept that.")


@contextmanager
def open_geocoder(
    reference: str,
    *,
    zone: str | None,
    arguments: Sequence[tuple[str, str]] | None,
    min_match_level: str | None,
    reporter: Reporter,
) -> Iterator[Geocoder]:
    """Open a locator file, `world`, or a service."""
    path = Path(reference)
    if is_world(reference) or (path.suffix.lower() != ".loc" and os.path.isfile(path)):
        if arguments:
            raise ParameterError(
                "locator_arguments", f"{reference} is not a service, and takes none."
            )
        store = Store(path) if path.is_absolute() else open_world(reporter)
        with closing(store):
            yield Geocoder(LocalLocator(store, zone, reporter), min_match_level)
        return
    settings = {name: from_environment("locator_arguments", v) for name, v in arguments or ()}
    from .services.opening import open_service

    with closing(open_service(reference, zone, settings, reporter)) as locator:
        yield Geocoder(locator, min_match_level)
