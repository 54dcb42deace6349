"""What a whole run says about where its places are."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from ..matches import Match
from ..offsets import without_offsets
from .closeness import agree
from .gazetteer import Gazetteer, key_of
from .mentions import MentionReader, Span
from .place import Place
from .setting import VOTES_A_DOCUMENT, Setting

# A name that no model marked must be as likely, in this run, as a great city is anywhere.
_LEAST_UNMARKED_WEIGHT = 1e6
_LEAST_UNMARKED_SHARE = 0.25


class Survey:
    """Notes every document of a run, in any order, and then revises each in that light.

    It keeps counts of the gazetteer's own names and places, so its memory does not grow with the
    run.

    Args:
        finish: Applies the geocoder's rules to the gazetteer's matches for some addresses.
        mentions: Reads running text. None where the locator has streets.
    """

    def __init__(
        self,
        gazetteer: Gazetteer,
        finish: Callable[[Sequence[str], Sequence[Match]], list[Match]],
        mentions: MentionReader | None,
    ) -> None:
        self._gazetteer, self._finish, self._mentions = gazetteer, finish, mentions
        self._votes: Counter[tuple[str, Place]] = Counter()
        self._denials: Counter[str] = Counter()
        self._confirmations: Counter[Place] = Counter()

    def note(self, addresses: Sequence[str], matches: Sequence[Match]) -> None:
        """Count a document's distinct addresses, as `Geocoder.locate` answered them."""
        answers = self._gazetteer.answers(without_offsets(_names(addresses, matches)))
        placed = [answer.place for answer in answers if answer.place]
        for match, place, reading in answers:
            if place:
                votes = int(VOTES_A_DOCUMENT * (match.score or 0) / 100)
                # A name that its own document bears out may vouch for the same name elsewhere.
                is_backed = any(other != place and agree(place, other) for other in placed)
                self._votes["" if is_backed else key_of(reading), place] += votes // len(placed)
                self._confirmations[place] += (is_backed or reading.is_bound) * votes
            if reading.denied and self._gazetteer.places.namings(reading.denied):
                self._denials[reading.denied] += VOTES_A_DOCUMENT

    def revise(self, addresses: Sequence[str], matches: Sequence[Match]) -> list[Match]:
        """Return a match for each of a document's addresses, once all documents are noted."""
        names = _names(addresses, matches)
        if not (names and self._votes):
            return list(matches)
        found = self._gazetteer.resolve(without_offsets(names), self._setting)
        revised = iter(self._finish(names, found))
        return [next(revised) if match.is_by_name else match for match in matches]

    def overlooked(self, text: str, addresses: Sequence[str]) -> list[Span]:
        """Return a text's further names that are places where the run is set."""
        if not (self._mentions and self._votes):
            return []
        spans = self._mentions.doubtful_spans(text, addresses)
        return [span for span in spans if self._is_local(text[slice(*span)])]

    def _is_local(self, name: str) -> bool:
        ((_, place, reading),) = self._gazetteer.answers(without_offsets([name]), self._setting)
        return bool(
            place
            and place.kind != "country"
            and reading.namesakes.weights[0] >= _LEAST_UNMARKED_WEIGHT
            and self._setting.share_agreeing(place) >= _LEAST_UNMARKED_SHARE
        )

    @cached_property
    def _setting(self) -> Setting:
        return Setting(
            self._votes, self._denials, self._confirmations, self._gazetteer.places.population_of
        )


def _names(addresses: Sequence[str], matches: Sequence[Match]) -> list[str]:
    return [address for address, match in zip(addresses, matches, strict=True) if match.is_by_name]
