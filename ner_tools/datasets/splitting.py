"""Divide documents so that copies of one text never land on both sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from ..core.documents import Document, fingerprint, labels_used

# So few texts cannot score a label, and it needs every one to be learnt.
_SCARCE_TEXTS = 10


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
    """Return training and validation documents.

    The scarcer a text's labels, the later it is taken, and a label's last text always stays.
    """
    wanted = max(round(len(documents) * percentage / 100), 1) if percentage else 0
    groups = shuffled_groups(documents, seed)
    labels = list(map(labels_used, groups))
    left_to_train = Counter(label for group_labels in labels for label in group_labels)
    held_out: set[int] = set()
    for n_to_keep in range(_SCARCE_TEXTS, 0, -1):
        for index, group in enumerate(groups):
            is_spare = all(left_to_train[label] > n_to_keep for label in labels[index])
            if wanted > 0 and is_spare and index not in held_out:
                left_to_train.subtract(labels[index])
                held_out.add(index)
                wanted -= len(group)
    training: list[Document] = []
    validation: list[Document] = []
    for index, group in enumerate(groups):
        (validation if index in held_out else training).extend(group)
    return training, validation
