"""Scores, kept as counts so that they add up."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .documents import Entity

_Z = 1.96


@dataclass(frozen=True, slots=True)
class Counts:
    """How many entities were found exactly, found wrongly, and not found."""

    hits: int = 0
    false_alarms: int = 0
    misses: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.hits + other.hits,
            self.false_alarms + other.false_alarms,
            self.misses + other.misses,
        )

    @property
    def support(self) -> int:
        """The number of true entities."""
        return self.hits + self.misses

    @property
    def precision(self) -> float:
        """The share of predicted entities that are right."""
        return self.hits / max(self.hits + self.false_alarms, 1)

    @property
    def recall(self) -> float:
        """The share of true entities that were found."""
        return self.hits / max(self.support, 1)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.hits / max(2 * self.hits + self.false_alarms + self.misses, 1)

    @property
    def precision_interval(self) -> tuple[float, float]:
        """The 95% interval of the precision."""
        return _wilson(self.hits, self.hits + self.false_alarms)

    @property
    def recall_interval(self) -> tuple[float, float]:
        """The 95% interval of the recall."""
        return _wilson(self.hits, self.support)

    @property
    def f1_interval(self) -> tuple[float, float]:
        """The 95% interval of F1, which follows from the hits' share of all three counts."""
        low, high = _wilson(self.hits, self.support + self.false_alarms)
        return 2 * low / (1 + low), 2 * high / (1 + high)


def _wilson(n_right: int, n_all: int) -> tuple[float, float]:
    """Wilson's interval stays wide for a few cases that were all right."""
    middle = n_right + _Z**2 / 2
    reach = _Z * math.sqrt(n_right * (n_all - n_right) / max(n_all, 1) + _Z**2 / 4)
    return max(middle - reach, 0.0) / (n_all + _Z**2), min((middle + reach) / (n_all + _Z**2), 1.0)


@dataclass(frozen=True, slots=True)
class Scores:
    """Counts for each label."""

    by_label: dict[str, Counts]

    @property
    def overall(self) -> Counts:
        """The counts of all labels together (the micro average)."""
        return sum(self.by_label.values(), Counts())


def score(truth: Iterable[Sequence[Entity]], predicted: Iterable[Sequence[Entity]]) -> Scores:
    """Compare the entities of the same texts. A hit has the right start, end and label."""
    hits: Counter[str] = Counter()
    false_alarms: Counter[str] = Counter()
    misses: Counter[str] = Counter()
    for true_entities, predicted_entities in zip(truth, predicted, strict=True):
        wanted = {(entity.start, entity.end, entity.label) for entity in true_entities}
        found = {(entity.start, entity.end, entity.label) for entity in predicted_entities}
        hits.update(label for _, _, label in wanted & found)
        false_alarms.update(label for _, _, label in found - wanted)
        misses.update(label for _, _, label in wanted - found)
    labels = sorted({*hits, *false_alarms, *misses})
    return Scores(
        {label: Counts(hits[label], false_alarms[label], misses[label]) for label in labels}
    )
