"""From a document and its findings to its result, with what the whole run shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.documents import Entity
from ..core.progress import Reporter
from ..geocoding.matches import Match
from ..geocoding.places.survey import Survey
from ..results.categories import Categories
from ..results.dating import Dating
from ..results.locations import field_first, in_text
from ..results.overlooked import with_overlooked
from ..results.primary import with_primary
from ..results.record import NO_TIME, Location, Result, SourceDocument
from ..results.rematching import rematched
from .finder import Findings


@dataclass(frozen=True, kw_only=True)
class Resolver:
    """Makes results. If it `needs_whole_run`, `note` every document before asking for any."""

    min_confidence: float = 0.0
    survey: Survey | None = None
    dating: Dating | None = None
    categories: Categories | None = None

    @property
    def needs_whole_run(self) -> bool:
        """Whether a result depends on the run's other documents."""
        return self.survey is not None or self.dating is not None

    def note(self, document: SourceDocument, findings: Findings) -> None:
        """Learn where the run is set, and how it writes dates."""
        if self.survey is not None:
            self.survey.note(*_addresses(document, findings))
        if self.dating:
            self.dating.times.note(*self.dating.evidence(document, self._confident(findings)))

    def result(self, document: SourceDocument, findings: Findings) -> Result:
        """Choose a document's rows, its time and its categories."""
        findings = self._revised(document, findings)
        matches = dict(zip(document.addresses, findings.matches, strict=True))
        if document.stored:
            return Result(document, (), rematched(document.stored, matches, document.text))
        if failure := document.failure or findings.failure:
            return Result(document, (), [Location(None, Match("E", failure))], failure=failure)
        locations = in_text(findings.placements)
        for address, match in matches.items():
            locations = field_first(address, match, locations)
        entities, dating = self._confident(findings), self.dating
        categories = self.categories.of(document.text, entities) if self.categories else ()
        return Result(
            document,
            entities,
            locations,
            dating.times.resolve(*dating.evidence(document, entities)) if dating else NO_TIME,
            categories,
            all_entities=findings.entities,
            denied=self.categories.denied(entities, categories) if self.categories else (),
        )

    def report(self, reporter: Reporter) -> None:
        """Say what could not be read, or fell in no category."""
        if self.dating:
            self.dating.times.report(reporter)
        if self.categories:
            self.categories.report(reporter)

    def _confident(self, findings: Findings) -> Sequence[Entity]:
        if not self.min_confidence:
            return findings.entities
        return [each for each in findings.entities if each.confidence >= self.min_confidence]

    def _revised(self, document: SourceDocument, findings: Findings) -> Findings:
        if self.survey is None:
            return findings
        placed = with_overlooked(self.survey, document.text, findings.placements)
        findings = findings._replace(placements=placed)
        addresses, matches = _addresses(document, findings)
        revised = self.survey.revise(addresses, matches)
        if revised == matches:
            return findings
        n_given = len(findings.matches)
        placements = [each for each in findings.placements if each.address]
        pairs = zip(placements, revised[n_given:], strict=True)
        return findings._replace(
            matches=revised[:n_given],
            placements=with_primary([each._replace(match=match) for each, match in pairs]),
        )


def _addresses(document: SourceDocument, findings: Findings) -> tuple[list[str], list[Match]]:
    """List the record's own addresses and then the text's, with their matches."""
    named = [(each.address, each.match) for each in findings.placements if each.address]
    return (
        [*document.addresses, *(address for address, _ in named)],
        [*findings.matches, *(match for _, match in named)],
    )
