"""A neural recognizer: words, windows, a network's scores, and the decoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..core.documents import Entity
from ..core.words import Words, split_texts
from .decoding import decode
from .lattice import Lattice, Logits
from .spaced_tokens import join_split_entities, without_links
from .windows import Encoder, Window


class Runner(Protocol):
    """A network on some device."""

    def __call__(self, windows: Sequence[Window], /) -> list[Logits]:
        """Return the scores of each window's words."""


@dataclass(frozen=True)
class Tagger:
    """Finds entities by tagging each word."""

    encoder: Encoder
    runner: Runner
    lattice: Lattice
    learnt_spaced_tokens: bool = False

    def predict(self, texts: Sequence[str]) -> list[list[Entity]]:
        """Return each text's entities, in order."""
        if self.learnt_spaced_tokens:
            texts = without_links(texts, self.lattice.labels)
        words = split_texts(texts)
        found = decode(self.lattice, words, score_words(self.encoder, self.runner, words))
        return list(map(join_split_entities, texts, found)) if self.learnt_spaced_tokens else found


def score_words(encoder: Encoder, runner: Runner, texts: Sequence[Words]) -> list[Logits]:
    """Run a network over whole texts. Texts without a word are left out of the result."""
    windows = encoder.windows(texts)
    return stitch(windows, runner([window for each in windows for window in each]))


def stitch(windows: Sequence[Sequence[Window]], logits: Sequence[Logits]) -> list[Logits]:
    """Join the kept parts of each text's windows."""
    remaining = iter(logits)
    return [
        np.concatenate([next(remaining)[window.kept] for window in text_windows])
        for text_windows in windows
        if text_windows
    ]
