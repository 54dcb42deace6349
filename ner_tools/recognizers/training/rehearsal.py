"""Keep a model from forgetting the labels that its further training data does not use."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...core.documents import Document
from ..recognizer import Recognizer


def with_old_labels(
    documents: Sequence[Document], earlier: Recognizer, labels: Collection[str]
) -> list[Document]:
    """Add the earlier model's own entities of those labels, where the user labelled nothing."""
    predictions = earlier.predict([document.text for document in documents])
    rehearsed = []
    for document, found in zip(documents, predictions, strict=True):
        added = [
            new
            for new in found
            if new.label in labels and not any(map(new.overlaps, document.entities))
        ]
        entities = sorted([*document.entities, *added], key=lambda entity: entity.start)
        rehearsed.append(replace(document, entities=tuple(entities)))
    return rehearsed
