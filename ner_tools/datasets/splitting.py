"""Divide documents so that copies of one text never land on both sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from ..core.documents import Document, fingerprint


def shuffled_groups(documents: Sequence[Document], seed: int) -> list[list[Document]]:
    """Group the copies of each text, in an order that depends only on the texts and the seed."""
    groups: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        groups[fingerprint(document.text)].append(document)
    ordered = [groups[key] for key in sorted(groups)]
    random.Random(seed).shuffle(ordered)
    return ordered


def split_validation(
    documents: Sequence[Document], percentage: float, seed: int
) -> tuple[list[Document], list[Document]]:
    """Return training and validation documents. A label's last example always stays to train."""
    wanted = max(round(len(documents) * percentage / 100), 1) if percentage else 0
    groups = shuffled_groups(documents, seed)
    labels = [{entity.label for each in group for entity in each.entities} for group in groups]
    left_to_train = Counter(label for group_labels in labels for label in group_labels)
    training: list[Document] = []
    validation: list[Document] = []
    for group, group_labels in zip(groups, labels, strict=True):
        if len(validation) < wanted and all(left_to_train[label] > 1 for label in group_labels):
            left_to_train.subtract(group_labels)
            validation += group
        else:
            training += group
    return training, validation
