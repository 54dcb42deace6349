"""Fit a network to a corpus."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch

from ...core.errors import ModelError
from ...core.evaluation import judgeable
from ...core.history import Epoch, History
from ...core.scores import Scores, score
from ..decoding import decode
from ..lattice import Lattice, Logits
from ..networks import Network, TorchRunner
from ..tagger import stitch
from .blending import blend
from .epochs import keep_best_epoch
from .examples import Corpus, Example
from .job import TrainingJob
from .loss import tagging_loss
from .optimiser import Optimiser

_MIN_BATCHES = 16
_ENTITIES_TO_STOP_BY = 50


@dataclass(frozen=True)
class Trainer:
    """One training run."""

    network: Network
    lattice: Lattice
    training: Corpus
    validation: Corpus
    job: TrainingJob

    def fit(self) -> History:
        """Train, and leave the network with the weights of its best epoch."""
        settings, reporter = self.job.settings, self.job.reporter
        batch_size = settings.batch_size or self._default_batch_size()
        n_batches = math.ceil(len(self.training.examples) / batch_size)
        min_epochs, max_epochs = self.network.epoch_limits
        n_epochs = settings.max_epochs or min(
            max(round(self.network.default_steps / n_batches), min_epochs), max_epochs
        )
        history = History(settings.learning_rate or self.network.default_rate, batch_size)
        optimiser = Optimiser(
            self.network, self._loss, self.job.device, history.learning_rate, n_epochs * n_batches
        )
        reporter.message(
            f"Up to {n_epochs} epochs, batch size {batch_size}, learning rate "
            f"{history.learning_rate:.2g}."
        )
        earlier_weights = optimiser.snapshot() if self.job.earlier else []
        keep_best_epoch(
            self._epochs(optimiser, history, n_epochs, n_batches),
            n_epochs,
            history,
            optimiser.snapshot,
            optimiser.restore,
            typical_epochs=max_epochs,
            stop_early=settings.stop_early
            and (bool(settings.max_epochs) or self._can_stop_early()),
            reporter=reporter,
        )
        if earlier_weights:
            self._blend(optimiser, earlier_weights, batch_size)
        return history

    def _blend(
        self, optimiser: Optimiser[Example], earlier: Sequence[torch.Tensor], batch_size: int
    ) -> None:
        def fit_of(weights: Sequence[torch.Tensor]) -> dict[str, float]:
            optimiser.restore(weights)
            scores = self._scores(self.training, self._logits(optimiser, self.training, batch_size))
            return {label: each.f1 for label, each in scores.by_label.items() if each.support}

        weights, share = blend(self.job, earlier, optimiser.snapshot(), fit_of)
        optimiser.restore(weights)
        if share < 1:
            self.job.reporter.message(
                f"Keeping {1 - share:.0%} of the earlier weights, for what the new texts lack."
            )

    def _can_stop_early(self) -> bool:
        """Tell whether there are enough validation entities to justify stopping early."""
        return sum(len(each.entities) for each in self.validation.documents) >= _ENTITIES_TO_STOP_BY

    def _loss(self, batch: Sequence[Example]) -> torch.Tensor:
        logits = self.network.word_logits([example.window for example in batch])
        return tagging_loss(self.network, self.lattice, logits, batch)

    def _default_batch_size(self) -> int:
        examples = self.training.examples
        length = fmean(len(each.window.ids) for each in examples)
        by_length = round(self.network.tokens_per_batch / length)
        return max(min(by_length, len(examples) // _MIN_BATCHES), 1)

    def _epochs(
        self, optimiser: Optimiser[Example], history: History, n_epochs: int, n_batches: int
    ) -> Iterator[Epoch]:
        advance = self.job.reporter.steps("Training", n_epochs * n_batches)
        rng = random.Random(self.job.settings.seed)
        for number in range(1, n_epochs + 1):
            losses = []
            for batch in self.training.batches(history.batch_size, rng):
                losses.append(optimiser.step(batch))
                if not math.isfinite(losses[-1]):
                    raise ModelError("Training diverged. Lower learning_rate, or leave it empty.")
                advance(1)
            if number == n_epochs:
                optimiser.take_average()
            yield self._validated(optimiser, number, fmean(losses), history.batch_size)

    def _validated(
        self, optimiser: Optimiser[Example], number: int, training_loss: float, batch_size: int
    ) -> Epoch:
        corpus = self.validation
        if not corpus.examples:
            return Epoch(number, training_loss)
        logits = self._logits(optimiser, corpus, batch_size)
        joined = torch.from_numpy(np.concatenate(logits)).to(self.job.device)
        loss = tagging_loss(self.network, self.lattice, joined, corpus.examples).item()
        return Epoch(number, training_loss, loss, self._scores(corpus, logits))

    def _logits(
        self, optimiser: Optimiser[Example], corpus: Corpus, batch_size: int
    ) -> list[Logits]:
        with optimiser.autocast():
            return TorchRunner(self.network, batch_size)([e.window for e in corpus.examples])

    def _scores(self, corpus: Corpus, logits: list[Logits]) -> Scores:
        lattice = self.network.scored(self.lattice)
        found = decode(lattice, corpus.words, stitch(corpus.windows, logits))
        found = judgeable(corpus.documents, found)
        return score((document.entities for document in corpus.documents), found)
