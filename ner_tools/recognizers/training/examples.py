"""Labelled documents as batches of windows."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ...core.documents import Document
from ...core.tags import OUTSIDE, parse_tag, spans_to_tags
from ...core.words import split_words
from ..windows import Encoder, Window


@dataclass(frozen=True, slots=True)
class Example:
    """A window, and which tags are right for each of its words, as Booleans [words, tags]."""

    window: Window
    allowed: Tensor


class Corpus:
    """Documents prepared for a network. Every word of each is in some example."""

    def __init__(
        self, documents: Sequence[Document], encoder: Encoder, tags: Sequence[str]
    ) -> None:
        self.documents = documents
        self.words = [split_words(document.text) for document in documents]
        self.windows = encoder.windows(self.words)
        self.examples: list[Example] = []
        rows = {tag: row for row, tag in enumerate(tags)}
        for document, words, windows in zip(documents, self.words, self.windows, strict=True):
            spans = [(*words.covering(e.start, e.end), e.label) for e in document.entities]
            # Any word outside the known entities may belong to a label of unknown position.
            choices = torch.eye(len(tags), dtype=torch.bool)
            choices[rows[OUTSIDE]] |= torch.tensor(
                [parse_tag(tag)[1] in document.unknown_labels for tag in tags]
            )
            allowed = choices[[rows[tag] for tag in spans_to_tags(spans, len(words))]]
            self.examples += [Example(window, allowed[window.words]) for window in windows]

    def tag_frequencies(self) -> Tensor:
        """Return each tag's share of the words, none of them zero."""
        counts = torch.cat([example.allowed for example in self.examples]).sum(dim=0) + 1
        return counts / counts.sum()

    def batches(self, batch_size: int, chance: random.Random) -> list[list[Example]]:
        """Make one epoch's batches: of similar lengths to save padding, in a random order."""
        ordered = sorted(
            self.examples, key=lambda e: len(e.window.ids) * chance.uniform(0.95, 1.05)
        )
        batches = [ordered[i : i + batch_size] for i in range(0, len(ordered), batch_size)]
        chance.shuffle(batches)
        return batches
