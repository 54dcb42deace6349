"""Further training: the backbone stays, and labels that the new data lacks are not forgotten."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...core.backbones import public_name
from ...core.documents import Document, Entity
from ...core.errors import ParameterError
from ...core.progress import counted
from ...core.scores import score
from ...packages.references import Package
from ..recognizer import Recognizer


def with_found_labels(
    documents: Sequence[Document], model: Recognizer, labels: Collection[str]
) -> list[Document]:
    """Add a model's entities of those labels, where the user labelled nothing."""
    predictions = model.predict([document.text for document in documents])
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


def same_backbone(earlier: Package, asked: str | None) -> str:
    """Return the earlier model's backbone, unless the user asked for another."""
    own = earlier.definition.backbone
    # The hub knows many models both with and without their owner's name.
    if len({public_name(name).rpartition("/")[2].lower() for name in (own, asked or own)}) > 1:
        raise ParameterError(
            "model_backbone",
            f"the pretrained model has the backbone {own}, not {asked}. Leave model_backbone "
            "empty to train it further, or leave out the pretrained model.",
        )
    return own


def label_changes(
    validation: Sequence[Document],
    before: Sequence[Sequence[Entity]],
    after: Sequence[Sequence[Entity]],
    labels: Sequence[str],
) -> list[str]:
    """Compare each of the earlier model's labels before and after."""
    truth = [document.entities for document in validation]
    old, new, kept = (
        score(truth, before).by_label,
        score(truth, after).by_label,
        score(before, after).by_label,
    )
    changes = []
    for label in labels:
        if label in old and old[label].support:
            changes.append(f"{label}: F1 {old[label].f1:.3f} before, {new[label].f1:.3f} now.")
        elif label in kept:
            changes.append(
                f"{label}, which the new data lacks: {kept[label].hits} of the earlier model's "
                f"{counted(kept[label].support, 'entity', 'entities')} are still found."
            )
        else:
            changes.append(f"{label} is in no held-out text. Evaluate on older labels to check it.")
    return changes
