"""Make a dictionary of the labelled values."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from ...core.documents import Document
from ...core.rule_sets import RuleSet
from .loading import Rules

_MIN_PRECISION = 0.5


def learn_dictionary(documents: Sequence[Document]) -> RuleSet:
    """Give each value its commonest label. One that is mostly left unlabelled is dropped."""
    counts = Counter((entity.text, entity.label) for each in documents for entity in each.entities)
    candidates = RuleSet()
    for (value, label), _ in counts.most_common():
        candidates.add_term(value, label)
    found = Rules(candidates, None).predict([document.text for document in documents])
    right: Counter[str] = Counter()
    matched: Counter[str] = Counter()
    for document, matches in zip(documents, found, strict=True):
        for match in matches:
            if match.label in document.unknown_labels:
                continue
            key = " ".join(match.text.casefold().split())
            matched[key] += 1
            # Entities are in order and never overlap, so the match's are one stretch of them.
            first = bisect_right(document.entities, match.start, key=attrgetter("end"))
            last = bisect_left(document.entities, match.end, key=attrgetter("start"))
            right[key] += any(each.label == match.label for each in document.entities[first:last])
    rules = RuleSet()
    for (value, label), _ in counts.most_common():
        key = " ".join(value.casefold().split())
        if right[key] >= _MIN_PRECISION * matched[key]:
            rules.add_term(value, label)
    return rules
