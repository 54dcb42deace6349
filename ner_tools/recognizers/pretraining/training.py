"""The second stage: a text encoder and a concept encoder learn together."""

import copy
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn

from ...core.documents import Document
from ...core.errors import ModelError
from ...core.tags import WordSpan
from ...core.words import split_texts
from ..devices import CPU
from ..networks import Network, seeded_torch
from ..recognizer import RunSettings
from ..training.optimiser import Optimiser
from ..training.room import reserved_room
from ..transformer.network import TransformerNetwork, load_network
from ..transformer.subwords import SubwordEncoder
from ..windows import Window

_SEQUENCE_LENGTH = 128
_TOKENS_PER_BATCH = 640
_CONCEPT_TOKENS = 24
_SHARPNESS = 12.0
_REPORTS = 10


@dataclass(frozen=True)
class _Example:
    window: Window
    spans: Sequence[WordSpan]


class _TwoEncoders(Network):
    """Scores each word against the concepts of its batch. Only the upper layers train."""

    averages_weights = False

    def __init__(self, text: TransformerNetwork) -> None:
        super().__init__()
        text.model.classifier, text.inner_head = nn.Identity(), None
        text.freeze_lower_layers(0.5)
        self.text, self.concepts = text, copy.deepcopy(text)
        self._names = SubwordEncoder(text.tokenizer, _CONCEPT_TOKENS)
        # Few words belong to any one concept, so scores start low.
        self.bias = nn.Parameter(torch.tensor(-4.0))
        self.default_rate = text.default_rate

    def rate_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        """Return the upper layers of both encoders."""
        return [([weight for weight in self.parameters() if weight.requires_grad], 1.0)]

    def loss(self, batch: Sequence[_Example]) -> Tensor:
        """Return the cross-entropy for each word, summed over the concepts."""
        concepts = list(dict.fromkeys(label for each in batch for _, _, label in each.spans))
        words = self.text.word_logits([each.window for each in batch])
        if not concepts:
            return 0 * words.sum()
        names = [
            each[0] for each in self._names.windows(split_texts([_as_phrase(c) for c in concepts]))
        ]
        parts = self.concepts.word_logits(names).split([len(each.word_rows) for each in names])
        weights = torch.stack([part.mean(dim=0) for part in parts])
        # Encodings share a large common part, which would swamp the products.
        common = words.mean(dim=0)
        own, named = (nn.functional.normalize(each - common) for each in (words, weights))
        logits = _SHARPNESS * own @ named.T + self.bias
        wanted, start = torch.zeros(logits.shape), 0
        for each in batch:
            for first, last, label in each.spans:
                wanted[start + first : start + last, concepts.index(label)] = 1.0
            start += len(each.window.word_rows)
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, wanted.to(logits), reduction="sum"
        )
        return loss / len(words)


def pretrain(
    data_sets: Sequence[Sequence[Document]],
    backbone: str,
    n_epochs: int,
    seed: int,
    folder: Path,
    settings: RunSettings,
) -> list[float]:
    """Save the text encoder in `folder`, and return the mean loss of each tenth of the run."""
    with seeded_torch(seed, settings.n_threads):
        network = _TwoEncoders(load_network(backbone, settings.reporter, trained=False))
        length = min(_SEQUENCE_LENGTH, network.text.longest_sequence)
        encoder = SubwordEncoder(network.text.tokenizer, length)
        examples = [_examples(documents, encoder) for documents in data_sets]
        rng = random.Random(seed)
        batches = [batch for _ in range(n_epochs) for batch in _batches(examples, rng)]
        optimiser = Optimiser(
            network, network.loss, settings.device, network.default_rate, len(batches)
        )
        advance = settings.reporter.steps("Pre-training", len(batches))
        by_part: dict[int, list[float]] = defaultdict(list)
        with reserved_room(folder, network.text.n_bytes):
            for step, batch in enumerate(batches):
                loss = optimiser.step(batch)
                if not math.isfinite(loss):
                    raise ModelError("Pre-training diverged. Choose another backbone.")
                by_part[step * _REPORTS // len(batches)].append(loss)
                advance(1)
        network.text.to(CPU).save(folder, head=False)
    return [fmean(losses) for losses in by_part.values()]


def _as_phrase(label: str) -> str:
    return label.replace("_", " ").replace("-", " ").strip().lower() or "thing"


def _examples(documents: Sequence[Document], encoder: SubwordEncoder) -> list[_Example]:
    texts = split_texts([document.text for document in documents])
    examples = []
    for document, words, windows in zip(documents, texts, encoder.windows(texts), strict=True):
        spans = [(*words.covering(e.start, e.end), e.label) for e in document.entities]
        for window in windows:
            start, stop = window.words.start, window.words.stop
            own = [
                (max(a, start) - start, min(b, stop) - start, label)
                for a, b, label in spans
                if a < stop and start < b
            ]
            examples.append(_Example(window, own))
    return examples


def _batches(data_sets: Sequence[Sequence[_Example]], rng: random.Random) -> list[list[_Example]]:
    """Keep a batch within one data set: another set may have other names for the same concept."""
    batches = []
    for examples in data_sets:
        batch: list[_Example] = []
        for each in sorted(examples, key=lambda e: len(e.window.ids) * rng.uniform(0.9, 1.1)):
            batch.append(each)
            if len(batch) * len(each.window.ids) >= _TOKENS_PER_BATCH:
                batches.append(batch)
                batch = []
        batches += [batch] if batch else []
    rng.shuffle(batches)
    return batches
