"""Labels that only a few of the texts were labelled for, as when a new one joins older files."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ...core.documents import Document, labels_used
from ..recognizer import Recognizer
from .further import with_found_labels

# The few texts that have the label are repeated, or the many others would drown it.
_MOST_REPEATS = 3


def new_labels(documents: Sequence[Document]) -> frozenset[str]:
    """Return the labels that some texts have, and that are unknown in most."""
    n_unknown = Counter(label for each in documents for label in each.unknown_labels)
    return frozenset(
        label for label in labels_used(documents) if n_unknown[label] > len(documents) / 2
    )


def with_new_labels(
    documents: Sequence[Document], first: Recognizer, labels: frozenset[str]
) -> list[Document]:
    """Add a first model's entities of those labels, in the texts where they are unknown.

    The loss lets such a word be the label or outside, and so hardens whichever leads. That is
    outside, unless the word is marked. The label stays unknown elsewhere in the text.
    """
    by_unknown: dict[frozenset[str], list[Document]] = defaultdict(list)
    for document in documents:
        by_unknown[document.unknown_labels & labels].append(document)
    labelled = by_unknown.pop(frozenset(), [])
    others = [
        document
        for unknown, group in by_unknown.items()
        for document in with_found_labels(group, first, unknown)
    ]
    n_repeats = min(max(len(others) // max(len(labelled), 1), 1), _MOST_REPEATS)
    return [*labelled * n_repeats, *others]
