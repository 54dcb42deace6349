"""The base class of torch networks, and helpers to run them on a device."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ..core.errors import ModelError
from ..core.tags import parse_tag
from .lattice import Lattice, Logits
from .windows import Window


class Network(nn.Module):
    """Maps ids [texts, tokens] and an optional mask of that shape to [texts, outputs, tags]."""

    padding_id = 0
    #: The learning rate, and the number of steps, that suit this network on a small data set.
    default_rate = 1e-3
    default_steps = 240
    #: The fewest and the most epochs that it gets when the user names no number.
    epoch_limits = (4, 20)
    tokens_per_batch = 320
    #: Whether training ends with the mean of its later weights.
    averages_weights = True
    #: Whether it learns whole sequences of tags (a CRF), or each word's tag by itself.
    has_crf_loss = True
    #: The first rate group's weight decay, and those of its weights that Muon trains, not AdamW.
    weight_decay = 0.01
    muon_weights: Sequence[Tensor] = ()

    @property
    def n_bytes(self) -> int:
        """The size of its weights and frozen tables."""
        return sum(weight.nbytes for weight in self.state_dict().values())

    def transition_scores(self) -> Tensor | None:
        """Return the learnt score of one tag (row) followed by another, if it learns one."""
        return None

    def scored(self, lattice: Lattice) -> Lattice:
        """Return the lattice with this network's transition scores."""
        scores = self.transition_scores()
        return (
            lattice if scores is None else lattice.with_transitions(scores.detach().cpu().numpy())
        )

    def rate_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        """Group the weights that train, each group with its multiple of the learning rate."""
        return [(list(self.parameters()), 1.0)]

    def word_logits(self, windows: Sequence[Window]) -> Tensor:
        """Score the words of a batch, as [words, tags]."""
        device = next(self.parameters()).device
        ids = nn.utils.rnn.pad_sequence(
            [torch.from_numpy(window.inputs()) for window in windows],
            batch_first=True,
            padding_value=self.padding_id,
        )
        lengths = torch.tensor([len(window.ids) for window in windows])
        mask = (torch.arange(ids.shape[1]) < lengths[:, None]).long().to(device)
        logits: Tensor = self(ids.to(device), mask)
        width = logits.shape[1]
        rows = np.concatenate([each.word_rows + width * i for i, each in enumerate(windows)])
        return logits.flatten(0, 1)[torch.from_numpy(rows).to(device)].float()


def head_for(
    tags: Sequence[str], frequencies: Tensor, old_head: nn.Linear, old_tags: Sequence[str]
) -> nn.Linear:
    """Make a last layer that keeps what it knew of the old tags, and guesses the frequencies."""
    head = nn.Linear(old_head.in_features, len(tags))
    with torch.no_grad():
        head.weight.normal_(std=0.02)
        head.bias.copy_(frequencies.log())
        for row, tag in enumerate(tags):
            # Esri's models have bare labels, which serve as both the B tag and the I tag.
            for known in {tag, parse_tag(tag)[1]}.intersection(old_tags):
                head.weight[row] = old_head.weight[old_tags.index(known)]
                head.bias[row] = old_head.bias[old_tags.index(known)]
    return head


@dataclass
class TorchRunner:
    """Runs a network on its own device, in batches sorted by length to keep padding small.

    When a GPU runs out of memory, the batches are halved from then on. When half precision
    overflows, the network runs in float32 from then on.
    """

    network: Network
    batch_size: int

    def __call__(self, windows: Sequence[Window]) -> list[Logits]:
        """Return the scores of each window's words."""
        self.network.eval()
        ordered = sorted(windows, key=lambda window: -len(window.ids))
        logits: dict[Window, Logits] = {}
        with torch.no_grad():
            start = 0
            while batch := ordered[start : start + self.batch_size]:
                try:
                    scores = self.network.word_logits(batch).cpu()
                except torch.OutOfMemoryError:
                    self.batch_size = halved(len(batch))
                    continue
                if not scores.isfinite().all():
                    self._widen()
                    continue
                start += len(batch)
                parts = scores.split([len(window.word_rows) for window in batch])
                logits.update(zip(batch, (part.numpy() for part in parts), strict=True))
        return [logits[window] for window in windows]

    def _widen(self) -> None:
        if next(self.network.parameters()).dtype == torch.float32:
            raise ModelError(
                "The model gives scores that are not numbers. If it is being trained, lower "
                "learning_rate; otherwise get another copy of it."
            )
        self.network.float()


def halved(batch_size: int) -> int:
    """Return the size to try after a batch did not fit in the GPU's memory."""
    if batch_size == 1:
        raise ModelError(
            "The GPU has too little memory for even one text. Lower sequence_length in the model "
            "arguments, close other programs that use it, or set the processor type to CPU."
        )
    return batch_size // 2


@contextmanager
def seeded_torch(seed: int, n_threads: int) -> Iterator[None]:
    """Make the block repeatable, and leave the caller's random state as it was."""
    with torch_threads(n_threads), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


@contextmanager
def torch_threads(n_threads: int) -> Iterator[None]:
    """Limit torch's threads within the block."""
    before = torch.get_num_threads()
    torch.set_num_threads(n_threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
