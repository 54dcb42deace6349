"""Fit a network to a corpus, and keep its best epoch."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from statistics import fmean

import numpy as np
import torch

from ...core.errors import ModelError
from ...core.history import Epoch, History
from ...core.progress import Reporter
from ...core.scores import score
from ..decoding import decode
from ..lattice import Lattice
from ..networks import Network, TorchRunner
from ..tagger import stitch
from .examples import Corpus
from .loss import sequence_loss
from .optimiser import Optimiser
from .range_test import choose_rate, run_range_test
from .settings import TrainingSettings

_TOKENS_PER_BATCH = 320
_FEWEST_BATCHES = 16
_FEWEST_EPOCHS, _MOST_EPOCHS = 4, 20
_WARM_UP = 0.1
_ENTITIES_IN_A_TIE = 2


@dataclass(frozen=True)
class Trainer:
    """One training run."""

    network: Network
    lattice: Lattice
    training: Corpus
    validation: Corpus
    settings: TrainingSettings
    device: str
    reporter: Reporter

    def fit(self) -> History:
        """Train, and leave the network with the weights of its best epoch."""
        settings = self.settings
        batch_size = settings.batch_size or self._suitable_batch_size()
        n_batches = math.ceil(len(self.training.examples) / batch_size)
        n_epochs = settings.max_epochs or min(
            max(round(self.network.usual_steps / n_batches), _FEWEST_EPOCHS), _MOST_EPOCHS
        )
        optimiser = Optimiser(self.network, self.lattice, self.device)
        history = History(settings.learning_rate or self.network.usual_rate, batch_size)
        if settings.learning_rate is None:
            chance = random.Random(settings.seed + 1)
            batches = chain.from_iterable(
                self.training.batches(batch_size, chance) for _ in count()
            )
            history.range_test = run_range_test(
                optimiser, batches, n_epochs * n_batches, history.learning_rate, self.reporter
            )
            history.learning_rate = choose_rate(history.range_test, history.learning_rate)
        self.reporter.message(
            f"Up to {n_epochs} epochs, batch size {batch_size}, learning rate "
            f"{history.learning_rate:.2g}{' (by range test)' * bool(history.range_test)}."
        )

        patience = min(max(n_epochs // 4, 2), 5)
        best_weights = None
        for epoch in self._epochs(optimiser, history, n_epochs, n_batches):
            history.epochs.append(epoch)
            self.reporter.message(_describe(epoch))
            if is_best(epoch, history.epochs):
                history.best = epoch
                best_weights = optimiser.snapshot() if epoch.number < n_epochs else None
            if (
                settings.stop_early
                and epoch.number < n_epochs
                and stalled(history.epochs, patience)
            ):
                self.reporter.message(f"Stopping early: no gain for {patience} epochs.")
                break
        if best_weights and history.best:
            optimiser.restore(best_weights)
            self.reporter.message(f"Keeping epoch {history.best.number}, the best.")
        return history

    def _suitable_batch_size(self) -> int:
        examples = self.training.examples
        by_length = round(_TOKENS_PER_BATCH / fmean(len(each.window.ids) for each in examples))
        return max(min(by_length, len(examples) // _FEWEST_BATCHES), 1)

    def _epochs(
        self, optimiser: Optimiser, history: History, n_epochs: int, n_batches: int
    ) -> Iterator[Epoch]:
        n_steps = n_epochs * n_batches
        n_warm = math.ceil(n_steps * _WARM_UP)
        shares = (min(i / n_warm, (n_steps - i + 1) / (n_steps - n_warm + 1)) for i in count(1))
        advance = self.reporter.steps("Training", n_steps)
        chance = random.Random(self.settings.seed)
        for number in range(1, n_epochs + 1):
            losses = []
            for batch in self.training.batches(history.batch_size, chance):
                losses.append(optimiser.step(batch, history.learning_rate * next(shares)))
                if not math.isfinite(losses[-1]):
                    raise ModelError("Training diverged. Lower learning_rate, or leave it empty.")
                advance(1)
            yield self._validated(number, fmean(losses), history.batch_size)

    def _validated(self, number: int, training_loss: float, batch_size: int) -> Epoch:
        corpus = self.validation
        if not corpus.examples:
            return Epoch(number, training_loss)
        logits = TorchRunner(self.network, batch_size)([each.window for each in corpus.examples])
        joined = torch.from_numpy(np.concatenate(logits))
        loss = sequence_loss(self.lattice, joined, corpus.examples).item()
        found = decode(self.lattice, corpus.words, stitch(corpus.windows, logits))
        scores = score((document.entities for document in corpus.documents), found)
        return Epoch(number, training_loss, loss, scores)


def _f1(epoch: Epoch) -> float:
    return epoch.scores.overall.f1 if epoch.scores else 0.0


def is_best(epoch: Epoch, epochs: list[Epoch]) -> bool:
    """Tell whether the latest epoch has the best validation F1.

    A gap of an entity or two is chance. It counts as a tie, and the epoch that learnt longer wins.
    """
    support = epoch.scores.overall.support if epoch.scores else 0
    return _f1(epoch) >= max(map(_f1, epochs)) - min(_ENTITIES_IN_A_TIE / max(support, 1), 0.03)


def stalled(epochs: list[Epoch], patience: int) -> bool:
    """Tell whether the last epochs have bettered neither the validation F1 nor its loss."""
    earlier, recent = epochs[:-patience], epochs[-patience:]
    if not earlier or recent[-1].scores is None:
        return False

    def least_loss(some: list[Epoch]) -> float:
        return min(epoch.validation_loss or 0.0 for epoch in some)

    better_f1 = max(map(_f1, recent)) > max(map(_f1, earlier))
    return not better_f1 and least_loss(recent) > least_loss(earlier) - 0.001


def _describe(epoch: Epoch) -> str:
    text = f"Epoch {epoch.number}: training loss {epoch.training_loss:.3f}"
    if epoch.scores:
        text += f", validation loss {epoch.validation_loss:.3f}, F1 {_f1(epoch):.3f}"
    return text
