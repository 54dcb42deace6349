"""Extract's work: read, recognise, geocode and spool, a chunk at a time."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..core.documents import Entity
from ..core.fields import (
    EVENT_TIME,
    MENTION_FIELDS,
    TIME_FIELDS,
    VALUE_SEPARATOR,
    document_fields,
    result_fields,
)
from ..core.progress import Reporter, counted, first_few
from ..datasets.texts import SourceText, TextSource
from ..geocoding.coordinates import find_coordinates
from ..geocoding.geocoder import Geocoder
from ..geocoding.matches import Match
from ..parameters.values import choose
from ..recognizers.model import Model
from ..reports.highlights import segments
from .chunks import in_chunks
from .event_times import EventTimes
from .outputs import Outputs
from .placing import Placed, Tally, distinct_addresses, place_document
from .schema import carried_fields, label_fields


@dataclass(frozen=True, kw_only=True)
class ExtractOptions:
    """The parameters that shape the rows."""

    address_entity: str | None
    include_text: bool
    primary_only: bool
    min_confidence: float
    date_entity: str | None
    reference_date: str | None
    date_order: str | None


class Extraction:
    """One run of Extract."""

    def __init__(
        self,
        source: TextSource,
        model: Model,
        geocoder: Geocoder | None,
        options: ExtractOptions,
        outputs: Outputs,
        reporter: Reporter,
    ) -> None:
        self._source, self._model, self._geocoder = source, model, geocoder
        self._options, self._outputs, self._reporter = options, outputs, reporter
        self.tally = Tally()
        self.failures: list[str] = []
        self._n_entities = 0
        self._times = EventTimes(options.date_order)
        self._field_names = [field.name for field in source.carried_fields]
        self._reference = options.reference_date and choose(
            "reference_date",
            options.reference_date,
            [*self._field_names, *model.labels],
            "a field or a label",
        )

        first = [source.id_field, *document_fields(include_text=options.include_text)[1:]]
        labels = label_fields(model.labels, reporter)
        results = result_fields(located=bool(geocoder), timed=bool(options.date_entity))
        own = [*first, *labels, *results]
        self._rows = outputs.spool(
            "rows", [*own, *carried_fields(source.carried_fields, own, reporter)]
        )
        self._time_column = len(own) - len(TIME_FIELDS)
        self._mentions = outputs.spool("mentions", [source.id_field, *MENTION_FIELDS])

    def run(self) -> None:
        """Work through the input, publish the outputs, and give the closing summary."""
        advance = self._reporter.steps("Extracting entities", self._source.count)
        for chunk in in_chunks(self._source.documents, lambda document: len(document.text)):
            self._add(chunk)
            advance(len(chunk))
        fields = self._rows.fields()
        if self._options.date_entity:
            fields[self._time_column] = EVENT_TIME
        self._outputs.publish_table(fields, lambda: self._with_times(self._rows.rows(fields)))
        self._outputs.publish_mentions(self._mentions)
        self._outputs.publish_map(self.tally, self._geocoder)

        found = counted(self._n_entities, "entity", "entities")
        self._reporter.message(f"Found {found} in {counted(self._source.count, 'document')}.")
        if self._source.n_litter:
            self._reporter.message(
                f"Skipped {counted(self._source.n_litter, 'system or hidden file')}."
            )
        if self._geocoder:
            self.tally.report(self._reporter)
        self._times.report(self._reporter)
        if self.failures:
            self._reporter.warning(
                f"{counted(len(self.failures), 'document')} failed (Status E): "
                f"{first_few(self.failures)}"
            )

    def _add(self, chunk: Sequence[SourceText]) -> None:
        texts = list(dict.fromkeys(document.text for document in chunk))
        least = self._options.min_confidence
        by_text = {
            text: [entity for entity in entities if entity.confidence >= least]
            for text, entities in zip(texts, self._model.predict(texts), strict=True)
        }
        placings = dict(zip(texts, self._place(by_text), strict=True))
        rows: list[list[Any]] = []
        for document in chunk:
            entities, placed = by_text[document.text], placings[document.text]
            self._n_entities += len(entities)
            if document.failure:
                self.failures.append(document.failure)
                placed = [Placed(None, Match("E", document.failure), True)]
            self.tally.add(placed)
            if self._options.primary_only:
                placed = [each for each in placed if each.is_primary]
            rows += self._document_rows(document, entities, placed)
            self._outputs.add_to_map(document.id, partial(self._popup, document, entities), placed)
        self._rows.add(rows)
        if self._outputs.mentions:
            self._mentions.add(
                (
                    document.id,
                    each.label,
                    each.text,
                    each.start,
                    each.end,
                    round(each.confidence, 4),
                )
                for document in chunk
                for each in by_text[document.text]
            )

    def _place(self, by_text: dict[str, list[Entity]]) -> list[list[Placed]]:
        if not self._geocoder:
            return [[] for _ in by_text]
        counts = [distinct_addresses(self._addresses(*pair)) for pair in by_text.items()]
        matches = self._geocoder.locate([list(each) for each in counts])
        return [
            place_document(list(each), found, list(each.values()))
            for each, found in zip(counts, matches, strict=True)
        ]

    def _addresses(self, text: str, entities: Sequence[Entity]) -> list[str]:
        """List the address entities, and the coordinates that the text states, in order."""
        written = [(point.start, point.end) for point in find_coordinates(text)]
        spans = [
            (entity.start, entity.end)
            for entity in entities
            if entity.label == self._options.address_entity
            and not any(start < entity.end and entity.start < end for start, end in written)
        ]
        return [text[start:end] for start, end in sorted(spans + written)]

    def _document_rows(
        self, document: SourceText, entities: Sequence[Entity], placed: Sequence[Placed]
    ) -> Iterator[list[Any]]:
        options = self._options
        values: dict[str, dict[str, None]] = {label: {} for label in self._model.labels}
        for entity in entities:
            values[entity.label][entity.text] = None
        cells = {label: VALUE_SEPARATOR.join(each) or None for label, each in values.items()}
        first = [document.id, document.filename, *[document.text or None] * options.include_text]
        last = [*self._unresolved_time(document, values), *document.carried]
        if not self._geocoder:
            outcome = ["E", document.failure] if document.failure else [None, None]
            yield [*first, *cells.values(), *outcome, *last]
            return
        for each in placed:
            cells[str(options.address_entity)] = each.address
            yield [*first, *cells.values(), *each.cells(), *last]

    def _unresolved_time(
        self, document: SourceText, values: dict[str, dict[str, None]]
    ) -> list[Any]:
        """Hold the words in the time fields, until the order of day and month is known."""
        if not self._options.date_entity:
            return []
        reference = None
        if self._reference in self._field_names:
            reference = document.carried[self._field_names.index(self._reference)]
        elif self._reference:
            reference = next(iter(values[self._reference]), None)
        mentions, reference = list(values[self._options.date_entity]), reference and str(reference)
        self._times.note([*mentions, reference or ""])
        return [json.dumps([mentions, reference]), None]

    def _with_times(self, rows: Iterator[Sequence[Any]]) -> Iterator[Sequence[Any]]:
        if not self._options.date_entity:
            return rows
        at = self._time_column
        return (
            [*row[:at], *self._times.resolve(*json.loads(row[at])), *row[at + 2 :]] for row in rows
        )

    def _popup(self, document: SourceText, entities: Sequence[Entity]) -> list[tuple[str, str]]:
        if self._options.include_text:
            return segments(
                document.text, ((each.start, each.end, each.label) for each in entities)
            )
        return [piece for each in entities for piece in ((each.text, each.label), (" ", ""))]
