"""Recognise and geocode documents. A result depends only on its query, so it can be cached."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any, NamedTuple

from ..core.documents import Entity, Failed
from ..geocoding.geocoder import Geocoder
from ..geocoding.matches import Match
from ..recognizers.model import Model
from ..results.placing import find_addresses, locate_in_texts, place_texts
from ..results.primary import Placement
from ..results.record import SourceDocument


class Query(NamedTuple):
    """A text to recognise, and the addresses that its record states."""

    text: str
    addresses: tuple[str, ...]


class Findings(NamedTuple):
    """The answer to a query.

    Attributes:
        entities: Whatever their confidence.
        placements: The addresses in the text.
        matches: One for each of the query's addresses.
    """

    entities: Sequence[Entity]
    placements: Sequence[Placement]
    matches: Sequence[Match]
    failure: str = ""

    @property
    def is_final(self) -> bool:
        """Whether asking again would give the same. After an outage it may not."""
        matches = [*self.matches, *(each.match for each in self.placements)]
        return not self.failure and all(match.status != "E" for match in matches)

    def encode(self) -> str:
        """Return the JSON that a checkpoint keeps. It has offsets instead of the entities' text."""
        spans = [(each.start, each.end, each.label, each.confidence) for each in self.entities]
        return json.dumps([spans, *self[1:]])

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain tuples pickle several times as fast as dataclasses and named tuples.
        entities = [(e.start, e.end, e.label, e.text, e.confidence) for e in self.entities]
        placements = [(address, tuple(match), *rest) for address, match, *rest in self.placements]
        return _from_tuples, (entities, placements, list(map(tuple, self.matches)), self.failure)

    @classmethod
    def decode(cls, content: str, text: str) -> "Findings":
        """Undo `encode`."""
        spans, *rest = json.loads(content)
        return _from_tuples([(a, b, label, text[a:b], p) for a, b, label, p in spans], *rest)


#: Findings, with their encoded form.
Answer = tuple[Findings, str]


def _from_tuples(
    entities: list[Any], placements: list[Any], matches: list[Any], failure: str
) -> Findings:
    return Findings(
        list(starmap(Entity, entities)),
        [Placement(address, Match(*match), *rest) for address, match, *rest in placements],
        list(starmap(Match, matches)),
        failure,
    )


@dataclass(frozen=True)
class Finder:
    """Answers queries, in any process.

    Attributes:
        labels: The labels that it finds. Without any, it reads no text.
        model: None if the locator's street names find the addresses, or no text is read.
        address_labels: The labels that are geocoded, or that would be with a locator.
        identity: Equal for any finder that gives the same answers.
        check_locator: Raises if the locator is no longer the one that was opened.
    """

    geocoder: Geocoder | None
    identity: str
    model: Model | None = None
    labels: Sequence[str] = ()
    address_labels: Sequence[str] = ()
    min_confidence: float = 0.0
    check_locator: Callable[[], None] = lambda: None

    def query(self, document: SourceDocument) -> Query:
        """Return all of a document that its findings depend on."""
        # A stored row's text may give the town of its address, or the order of its coordinates.
        is_read = self.labels or document.stored
        return Query(document.text if is_read else "", tuple(document.addresses))

    def __call__(self, queries: Sequence[Query]) -> list[Findings]:
        """Answer each query."""
        texts = [query.text for query in queries]
        found = self._recognise(texts)
        matches: Sequence[Sequence[Match]] = [()] * len(queries)
        if self.geocoder and any(query.addresses for query in queries):
            matches = locate_in_texts(self.geocoder, texts, [query.addresses for query in queries])
        placements = self._place(texts, found)
        self.check_locator()
        return [
            Findings(entities, placed, own, entities.reason if isinstance(entities, Failed) else "")
            for entities, placed, own in zip(found, placements, matches, strict=True)
        ]

    def _recognise(self, texts: Sequence[str]) -> Sequence[Sequence[Entity]]:
        if self.model:
            return self.model.find(texts)
        if not (self.geocoder and self.labels):
            return [()] * len(texts)
        return [
            [
                Entity(start, end, self.labels[0], text[start:end], 1.0)
                for start, end in find_addresses(self.geocoder, text)
            ]
            for text in texts
        ]

    def _place(
        self, texts: Sequence[str], found: Sequence[Sequence[Entity]]
    ) -> Sequence[Sequence[Placement]]:
        if not (self.geocoder and self.labels):
            return [()] * len(texts)
        spans = [
            [
                (each.start, each.end)
                for each in entities
                if each.label in self.address_labels and each.confidence >= self.min_confidence
            ]
            for entities in found
        ]
        return place_texts(self.geocoder, texts, spans, are_complete=not self.model)
