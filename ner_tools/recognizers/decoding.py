"""From a score for each word and tag to entities. Every neural backbone shares this."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..core.documents import Entity
from ..core.tags import OUTSIDE, parse_tag
from ..core.words import Words

#: Shape [words, tags].
Logits = NDArray[np.float32]

_ILLEGAL = -1e9


class Decoder:
    """Finds each text's most likely sequence of legal tags (Viterbi), and reads its entities.

    Args:
        tags: The model's tags, in any scheme.
        opens_inside: Whether an I tag may open an entity although the label has a B tag (IOB1).
    """

    def __init__(self, tags: Sequence[str], *, opens_inside: bool = False) -> None:
        parsed = [parse_tag(tag) for tag in tags]
        self._labels = [label for _, label in parsed]
        roles = np.array([role for role, _ in parsed])
        labels = np.array(self._labels)
        has_begin = np.isin(labels, labels[roles == "B"])
        has_last = np.isin(labels, labels[roles == "L"])
        unfinished, continuing = np.isin(roles, ["B", "I"]), np.isin(roles, ["I", "L"])

        self._inside = roles != OUTSIDE
        self._joins = np.outer(unfinished, continuing) & (labels[:, None] == labels)
        self._may_start = ~(continuing & has_begin) | opens_inside
        self._may_end = ~(unfinished & has_last)
        self._legal = self._joins | np.outer(self._may_end, self._may_start)

    def decode(self, texts: Sequence[Words], logits: Sequence[Logits]) -> list[list[Entity]]:
        """Return each text's entities. Confidence is that of an entity's least certain word."""
        entities: list[list[Entity]] = [[] for _ in texts]
        bounds = np.cumsum([0, *map(len, texts)])
        if not bounds[-1]:
            return entities
        scores = np.concatenate(logits)
        first = np.zeros(len(scores) + 1, dtype=bool)
        first[bounds] = True
        path = self._best_path(scores, first)

        joined = np.zeros(len(path) + 1, dtype=bool)
        joined[1:-1] = self._joins[path[:-1], path[1:]]
        joined &= ~first
        inside = self._inside[path].nonzero()[0]
        if not len(inside):
            return entities
        opens = ~joined[inside]
        first_words, last_words = inside[opens], inside[~joined[inside + 1]]
        relative = scores[inside] - scores[inside, path[inside]][:, None]
        chances = 1 / np.exp(np.minimum(relative, 80)).sum(axis=1)
        for owner, start, end, tag, confidence in zip(
            (bounds.searchsorted(first_words, "right") - 1).tolist(),
            np.concatenate([words.starts for words in texts])[first_words].tolist(),
            np.concatenate([words.ends for words in texts])[last_words].tolist(),
            path[first_words].tolist(),
            np.minimum.reduceat(chances, opens.nonzero()[0]).tolist(),
            strict=True,
        ):
            value = texts[owner].text[start:end]
            entities[owner].append(Entity(start, end, self._labels[tag], value, confidence))
        return entities

    def _best_path(self, scores: Logits, first: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Take each word's best tag, and search only the texts in which that breaks a rule."""
        path: NDArray[np.intp] = scores.argmax(axis=1)
        legal = np.where(first[:-1], self._may_start[path], self._legal[np.roll(path, 1), path])
        legal &= ~first[1:] | self._may_end[path]
        bounds = first.nonzero()[0]
        broken = ~np.logical_and.reduceat(legal, bounds[:-1])
        if broken.any():
            self._viterbi(scores, bounds[:-1][broken], np.diff(bounds)[broken], path)
        return path

    def _viterbi(
        self,
        scores: Logits,
        starts: NDArray[np.intp],
        lengths: NDArray[np.intp],
        path: NDArray[np.intp],
    ) -> None:
        """Search many stretches of words in step, longest first, and write into `path`."""
        order = np.argsort(-lengths)
        starts, lengths = starts[order], lengths[order]
        n_running = np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()
        transitions = np.where(self._legal, 0.0, _ILLEGAL).T
        best = scores[starts] + np.where(self._may_start, 0.0, _ILLEGAL)
        came_from = []
        for step, n in enumerate(n_running[1:], start=1):
            options = best[:n, None, :] + transitions
            came_from.append(options.argmax(axis=2).astype(np.int16))
            best[:n] = options.max(axis=2) + scores[starts[:n] + step]
        tags = (best + np.where(self._may_end, 0.0, _ILLEGAL)).argmax(axis=1)
        for step, n in reversed(list(enumerate(n_running))):
            path[starts[:n] + step] = tags[:n]
            if step:
                tags[:n] = came_from[step - 1][np.arange(n), tags[:n]]


def mostly_opens_inside(tags: Sequence[str], logits: Sequence[Logits]) -> bool:
    """Tell from a model's answers whether it learnt IOB1, whose entities open with an I tag."""
    parsed = [parse_tag(tag) for tag in tags]
    openings = [
        role
        for scores in logits
        for (_, previous), (role, label) in pairwise(
            [(OUTSIDE, ""), *(parsed[tag] for tag in scores.argmax(axis=1))]
        )
        if label and label != previous
    ]
    return 2 * openings.count("I") >= len(openings)
