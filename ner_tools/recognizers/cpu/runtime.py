"""Run a graph with ONNX Runtime. This path never imports torch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ...core.onnx_runtime import onnxruntime
from ...packages.cache import unreadable
from ..lattice import Logits
from ..windows import Window

GRAPH_INPUT, GRAPH_OUTPUT = "ids", "logits"

# Larger batches fall out of the processor's cache and get slower.
_BATCH_TOKENS = 256
_ONLY_FATAL_ERRORS = 4


def open_session(graph: Path) -> Any:
    """Load a graph, to run on the calling thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ONLY_FATAL_ERRORS
    options.enable_mem_pattern = False
    try:
        return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise unreadable(graph, error) from error


class OnnxRunner:
    """Batches only windows of equal length: without padding, none can change another's scores.

    Each thread runs whole batches, which scales better than splitting one batch's matrices.
    """

    def __init__(
        self,
        graph: Path,
        n_threads: int,
        batch_size: int | None = None,
        batch_tokens: int = _BATCH_TOKENS,
    ) -> None:
        self._session = open_session(graph)
        self._n_threads = n_threads
        self._batch_size = batch_size or batch_tokens
        self._batch_tokens = batch_tokens

    def __call__(self, windows: Sequence[Window]) -> list[Logits]:
        """Return the scores of each window's words."""
        logits: dict[Window, Logits] = {}
        with ThreadPoolExecutor(self._n_threads) as pool:
            spread = pool.map if self._n_threads > 1 else map
            for scored in spread(self._run, self._batches(windows)):
                logits.update(scored)
        return [logits[window] for window in windows]

    def _batches(self, windows: Sequence[Window]) -> Iterator[list[Window]]:
        by_length: dict[int, list[Window]] = defaultdict(list)
        for window in windows:
            by_length[len(window.ids)].append(window)
        for length, alike in sorted(by_length.items(), reverse=True):
            size = min(max(self._batch_tokens // length, 1), self._batch_size)
            for start in range(0, len(alike), size):
                yield alike[start : start + size]

    def _run(self, batch: list[Window]) -> dict[Window, Logits]:
        ids = np.array([window.inputs() for window in batch])
        (scores,) = self._session.run([GRAPH_OUTPUT], {GRAPH_INPUT: ids})
        return {
            window: each.take(window.word_rows, axis=0)
            for window, each in zip(batch, scores, strict=True)
        }
