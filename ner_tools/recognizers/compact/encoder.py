"""From words to a compact network's input. Each distinct word is described once."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.words import Words
from ..windows import Window, plan_windows

_MAX_CACHED_WORDS = 60_000


class WordEncoder:
    """Gives each word one row of input.

    Args:
        describe: Returns the rows of some words: features in training, vectors in prediction.
        marks_infixes: Whether a punctuation mark between two letters is a word of its own kind.
    """

    def __init__(
        self,
        describe: Callable[[list[str]], NDArray[Any]],
        sequence_length: int,
        marks_infixes: bool = False,
    ) -> None:
        self._strings = _with_infixes if marks_infixes else Words.strings
        self._describe, self._capacity = describe, sequence_length
        self._lock = threading.Lock()
        self._numbers: dict[str, int] = {}
        self._table: NDArray[Any] = np.empty((0, 0))
        self._n_described = 0
        self._clear()

    def windows(self, texts: Sequence[Words]) -> list[list[Window]]:
        """Return each text's windows."""
        with self._lock:
            rows = self._rows(chain.from_iterable(map(self._strings, texts)))
            table = self._table
        counting = np.arange(max(map(len, texts), default=0) + 1)
        windows, start = [], 0
        for words in texts:
            own = rows[start : start + len(words)]
            start += len(own)
            windows.append(
                [
                    Window(own[span], counting[: span.stop - span.start], span, kept, table)
                    for span, kept in plan_windows(counting[: len(own) + 1], self._capacity)
                ]
            )
        return windows

    def _rows(self, words: Iterable[str]) -> NDArray[np.intp]:
        """Return the words' rows in the table, adding those that it lacks."""
        # An interrupted call may have numbered words that it never described.
        if len(self._numbers) > _MAX_CACHED_WORDS or len(self._numbers) != self._n_described:
            self._clear()
        numbers = np.fromiter(map(self._numbers.__getitem__, words), np.intp)
        n_known, n_words = self._n_described, len(self._numbers)
        if n_words > n_known:
            new = self._describe(list(islice(reversed(self._numbers), n_words - n_known)))[::-1]
            if n_words > len(self._table):
                table = np.empty((max(n_words, _MAX_CACHED_WORDS), new.shape[1]), new.dtype)
                if n_known:
                    table[:n_known] = self._table[:n_known]
                self._table = table
            self._table[n_known:n_words], self._n_described = new, n_words
        return numbers

    def _clear(self) -> None:
        self._numbers, self._n_described = defaultdict(count().__next__), 0
        # Earlier windows still read the old table.
        self._table = np.empty((0, 0))


def _with_infixes(words: Words) -> list[str]:
    """Marks at a token's edge stay as they are: some data sets put spaces around those."""
    strings, touches = words.strings(), words.starts[1:] == words.ends[:-1]
    for before in (touches[:-1] & touches[1:]).nonzero()[0].tolist():
        left, mark, right = strings[before : before + 3]
        if not mark.isalnum() and left.isalnum() and right.isalnum():
            strings[before + 1] = f"{mark}{mark}_"
    return strings
