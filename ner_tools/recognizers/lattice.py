"""The legal sequences of tags, and sums and searches over them.

Every function takes the words of many texts as one array [words, tags] with the texts' bounds,
and steps through all the texts together.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.tags import OUTSIDE, parse_tag

#: Shape [words, tags].
Logits = NDArray[np.float32]
Indices = NDArray[np.intp]
Floats = NDArray[np.float64]

_ILLEGAL = -1e9
_LEAST_LOG_WEIGHT = -200.0


@dataclass(frozen=True)
class Sums:
    """The forward and backward sums over all legal sequences.

    Attributes:
        marginals: The chance of each tag at each word.
        ahead: The weight of each tag at each word together with all that can follow it.
        log_total: The log of the summed weight of the sequences, added up over the texts.
    """

    marginals: Floats
    ahead: Floats
    log_total: float


class Lattice:
    """The rules of a tag set.

    Args:
        tags: The tags, in any scheme.
        opens_inside: Whether an I tag may open an entity although the label has a B tag (IOB1).
    """

    def __init__(self, tags: Sequence[str], *, opens_inside: bool = False) -> None:
        roles, labels = (np.array(each) for each in zip(*map(parse_tag, tags), strict=True))
        has_begin = np.isin(labels, labels[roles == "B"])
        has_last = np.isin(labels, labels[roles == "L"])
        unfinished, continuing = np.isin(roles, ["B", "I"]), np.isin(roles, ["I", "L"])

        self.labels: list[str] = labels.tolist()
        self.inside = roles != OUTSIDE
        #: Whether one tag (row) and the next (column) belong to one entity.
        self.joins = np.outer(unfinished, continuing) & (labels[:, None] == labels)
        self.may_start = ~(continuing & has_begin) | opens_inside
        self.may_end = ~(unfinished & has_last)
        self.legal = self.joins | np.outer(self.may_end, self.may_start)

    def best_path(self, scores: Logits, bounds: Indices) -> Indices:
        """Return the tags of each text's best legal sequence (Viterbi)."""
        starts, n_running = _in_step(bounds)
        transitions = np.where(self.legal, 0.0, _ILLEGAL).T
        best = scores[starts] + np.where(self.may_start, 0.0, _ILLEGAL)
        came_from = np.zeros(scores.shape, dtype=np.int16)
        for step, n in enumerate(n_running[1:], start=1):
            rows, options = starts[:n] + step, best[:n, None, :] + transitions
            came_from[rows] = options.argmax(axis=2)
            best[:n] = options.max(axis=2) + scores[rows]
        tags = (best + np.where(self.may_end, 0.0, _ILLEGAL)).argmax(axis=1)
        path = np.empty(len(scores), dtype=np.intp)
        for step in reversed(range(len(n_running))):
            n = n_running[step]
            rows = starts[:n] + step
            path[rows] = tags[:n]
            tags[:n] = came_from[rows, tags[:n]]
        return path

    def sums(
        self, scores: Logits, bounds: Indices, may_start: NDArray[np.bool_] | None = None
    ) -> Sums:
        """Run the forward-backward algorithm. `may_start` overrides each text's first tags."""
        starts, n_running = _in_step(bounds)
        peaks = scores.max(axis=1, keepdims=True).astype(float)
        weights = np.exp(np.maximum(scores - peaks, _LEAST_LOG_WEIGHT))
        weights[bounds[:-1]] *= self.may_start if may_start is None else may_start
        weights[bounds[1:] - 1] *= self.may_end
        legal = self.legal.astype(float)

        behind, ahead, scales = weights.copy(), weights.copy(), np.empty_like(peaks)
        for step, n in enumerate(n_running):
            rows = starts[:n] + step
            here = (behind[rows - 1] @ legal) * weights[rows] if step else weights[rows]
            scales[rows] = scale = here.sum(axis=1, keepdims=True)
            behind[rows] = here / scale
        for step in reversed(range(1, len(n_running))):
            rows = starts[: n_running[step]] + step
            following = ahead[rows] @ legal.T
            following /= following.max(axis=1, keepdims=True)
            ahead[rows - 1] *= following
            behind[rows - 1] *= following
        marginals = behind / behind.sum(axis=1, keepdims=True)
        return Sums(marginals, ahead, float(np.log(scales).sum() + peaks.sum()))


def _in_step(bounds: Indices) -> tuple[Indices, list[int]]:
    """Return the texts' starts, longest text first, and how many still run at each step."""
    lengths = np.diff(bounds)
    order = np.argsort(-lengths)
    return bounds[order], np.searchsorted(-lengths[order], -np.arange(lengths.max())).tolist()
