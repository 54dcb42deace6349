"""Which of a document's words and values give its time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.documents import Entity
from .record import SourceDocument
from .times import EventTimes


@dataclass(frozen=True)
class Dating:
    """Where a document's time comes from.

    Attributes:
        label: The label whose words state it.
        reference_column: The carried value that holds the report's own date, if one does.
        reference_label: The label that holds it otherwise, if one does.
    """

    times: EventTimes
    label: str
    reference_column: int | None = None
    reference_label: str | None = None

    def reference_field(self, carried: Sequence[str], labels: Mapping[str, str]) -> str:
        """Return the output's name for the field of the report's own date, if there is one."""
        if self.reference_column is not None:
            return carried[self.reference_column]
        return labels.get(self.reference_label or "", "")

    def evidence(
        self, document: SourceDocument, entities: Sequence[Entity]
    ) -> tuple[str, list[tuple[int, int]], Any]:
        """Return the text, the spans that state the time, and the reference date."""
        spans = [(each.start, each.end) for each in entities if each.label == self.label]
        if self.reference_column is not None:
            return document.text, spans, document.carried[self.reference_column]
        references = (each.text for each in entities if each.label == self.reference_label)
        return document.text, spans, next(references, None)
