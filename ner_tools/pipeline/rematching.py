"""Geocode Entities' work: give each row of a table a point, or a fresh one."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from ..core.chunks import in_chunks
from ..core.fields import (
    LOCATION_FIELDS,
    MESSAGE,
    OUTCOME_FIELDS,
    SOURCE_ID,
    STATUS,
    TEXT,
    VALUE_SEPARATOR,
)
from ..core.progress import Reporter
from ..geocoding.geocoder import Geocoder
from ..geocoding.matches import Match
from ..gis.tables import Table
from ..reports.highlights import segments
from .outputs import Outputs
from .placing import NO_ADDRESS, Placed, Tally, place_document
from .remembering import Answer, Answering
from .schema import carried_fields

_RESULTS = (*OUTCOME_FIELDS, *LOCATION_FIELDS)
# Geocoding costs about as much as recognising this much text.
_CHARACTERS_PER_ROW = 200

#: A document's id, then the values of one of its rows.
_Row = Sequence[Any]


def locate(geocoder: Geocoder, questions: Sequence[str]) -> list[Answer]:
    """Answer for each document's addresses. It runs in any process."""
    return [
        Answer(json.dumps(matches), all(match.status != "E" for match in matches))
        for matches in geocoder.locate(list(map(json.loads, questions)))
    ]


class Rematching:
    """One run of Geocode Entities.

    In an earlier output, the rows of one Source_ID are a document and the geocoding fields are
    replaced. In any other table each row is a document.
    """

    def __init__(
        self,
        table: Table,
        address_column: int,
        geocoder: Geocoder,
        outputs: Outputs,
        reporter: Reporter,
        *,
        primary_only: bool,
    ) -> None:
        self._table, self._address, self._geocoder = table, address_column, geocoder
        self._outputs, self._reporter, self._primary_only = outputs, reporter, primary_only
        self.tally = Tally()
        self._id, self._status, self._message, self._text = (
            table.find([field.name]) for field in (SOURCE_ID, STATUS, MESSAGE, TEXT)
        )
        self._is_ours = None not in (self._id, self._status, self._message)
        replaced = {table.find([field.name]) for field in _RESULTS} if self._is_ours else set()
        if self._is_ours and table.find([LOCATION_FIELDS[-1].name]) is None:
            replaced = {self._status, self._message}
        self._kept = [column for column in range(len(table.fields)) if column not in replaced]
        first = [] if self._is_ours else [replace(SOURCE_ID, type="integer")]
        kept = carried_fields([table.fields[c] for c in self._kept], [*first, *_RESULTS], reporter)
        self._rows = outputs.spool("rows", [*first, *kept, *_RESULTS])

    def run(self, answering: Answering) -> None:
        """Work through the table, publish the outputs, and give the closing summary."""
        advance = self._reporter.steps("Geocoding", self._table.count())
        chunks = in_chunks(self._documents(), lambda rows: len(rows) * _CHARACTERS_PER_ROW)
        for chunk in self._outputs.memory.answered(chunks, self._question, answering):
            self._rows.add(
                row
                for rows, content in chunk
                for row in self._document_rows(
                    self._pairs(rows), [Match(*each) for each in json.loads(content)]
                )
            )
            advance(sum(len(rows) for rows, _ in chunk))
        fields = self._rows.fields()
        self._outputs.publish_table(fields, lambda: self._rows.rows(fields))
        self._outputs.publish_map(self.tally, self._geocoder)
        self.tally.report(self._reporter)

    def _documents(self) -> Iterator[list[_Row]]:
        if self._id is None or not self._is_ours:
            return ([[row.id, *row.values]] for row in self._table.rows())
        # The user may have sorted the table since it was written.
        spool = self._outputs.spool("input", [SOURCE_ID, *self._table.fields])
        spool.add(
            [row.values[self._id] or f"row {row.id}", *row.values] for row in self._table.rows()
        )
        grouped = groupby(spool.rows_grouped_by_first_field(), lambda row: row[0])
        return (list(rows) for _, rows in grouped)

    def _pairs(self, rows: Sequence[_Row]) -> list[tuple[str, _Row]]:
        return [pair for row in rows for pair in self._split(row)]

    def _question(self, rows: Sequence[_Row]) -> str:
        return json.dumps([address for address, _ in self._pairs(rows) if address])

    def _split(self, row: _Row) -> list[tuple[str, _Row]]:
        """Pair each address with its row. An output without points has several in a cell."""
        cell = str(row[1 + self._address] or "").strip()
        parts = filter(str.strip, cell.split(VALUE_SEPARATOR)) if self._is_ours else [cell]
        return [(part.strip(), row) for part in parts] or [("", row)]

    def _document_rows(
        self, document: Sequence[tuple[str, _Row]], found: Sequence[Match]
    ) -> Iterator[list[Any]]:
        remaining = iter(found)
        addresses = [address for address, _ in document]
        matches = [
            next(remaining) if address else self._without_address(row) for address, row in document
        ]
        placed = place_document(addresses, matches, [1] * len(addresses))
        placed = [each._replace(address=each.address or None) for each in placed]
        self.tally.add(placed)
        shown: list[Placed] = []
        for each, (_, (identifier, *values)) in zip(placed, document, strict=True):
            if each.is_primary or not self._primary_only:
                shown.append(each)
                if self._is_ours:
                    values[self._address] = each.address
                first = [] if self._is_ours else [identifier]
                yield [*first, *(values[column] for column in self._kept), *each.cells()]
        row = document[0][1]
        self._outputs.add_to_map(row[0], partial(self._popup, row, addresses), shown)

    def _without_address(self, row: _Row) -> Match:
        """A document that could not be read stays failed."""
        if self._status is None or self._message is None or row[1 + self._status] != "E":
            return NO_ADDRESS
        return Match("E", row[1 + self._message] or "") if self._is_ours else NO_ADDRESS

    def _popup(self, row: _Row, addresses: Sequence[str]) -> list[tuple[str, str]]:
        text = "" if self._text is None else str(row[1 + self._text] or "")
        label, spans, position = self._table.field_names[self._address], [], 0
        for address in filter(None, addresses):
            if (start := text.find(address, position)) >= 0:
                position = start + len(address)
                spans.append((start, position, label))
        return segments(text, spans)
