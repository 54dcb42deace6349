"""Cut a text of any length into overlapping windows that a network can read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..core.words import Words

_OVERLAP = 0.2


@dataclass(frozen=True, slots=True, eq=False)
class Window:
    """A run of words as network input.

    Attributes:
        ids: A number for each token.
        word_rows: For each word, the row of the network's output that stands for it.
        words: The words' place in the text.
        kept: The part of the window's words that it sees with more context than its neighbours.
        table: The rows that `ids` stand for, if the network does not look them up itself.
    """

    ids: NDArray[Any]
    word_rows: NDArray[np.intp]
    words: slice
    kept: slice
    table: NDArray[Any] | None = None

    def inputs(self) -> NDArray[Any]:
        """Return the network's input. Made on demand, as a long text's would fill the memory."""
        return self.ids if self.table is None else self.table.take(self.ids, axis=0)


class Encoder(Protocol):
    """The one path from words to network input, in training and in prediction."""

    def windows(self, texts: Sequence[Words]) -> list[list[Window]]:
        """Return each text's windows. Their kept parts cover every word once."""


def word_windows(words: Words, capacity: int) -> Iterator[tuple[slice, slice]]:
    """Plan the windows of a reader that counts each word as one token."""
    return plan_windows(np.arange(len(words) + 1), capacity)


def plan_windows(offsets: NDArray[np.intp], capacity: int) -> Iterator[tuple[slice, slice]]:
    """Yield each window's `words` and `kept`.

    Args:
        offsets: The number of tokens before each word, and then their total.
        capacity: The most tokens in a window. It is at least as long as any word.
    """
    n_words = len(offsets) - 1
    if n_words and offsets[-1] <= capacity:
        yield slice(0, n_words), slice(0, n_words)
        return
    overlap = int(capacity * _OVERLAP)
    spans: list[tuple[int, int]] = []
    start = stop = 0
    while stop < n_words:
        fitting = int(offsets.searchsorted(offsets[start] + capacity, "right")) - 1
        if fitting <= stop:
            start = stop
            continue
        stop = fitting
        spans.append((start, stop))
        start = max(int(offsets.searchsorted(offsets[stop] - overlap)), start + 1)
    seams = [0, *((end + begin) // 2 for (_, end), (begin, _) in pairwise(spans)), n_words]
    for (start, stop), (first, last) in zip(spans, pairwise(seams), strict=False):
        yield slice(start, stop), slice(first - start, last - start)
