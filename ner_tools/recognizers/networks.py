"""What the training loop, the GPU path and the graph export need from a torch network."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from .lattice import Logits
from .windows import Window


class Network(nn.Module):
    """Maps ids [texts, tokens] and an optional mask of that shape to [texts, tokens, tags]."""

    padding_id = 0
    #: The learning rate, and the number of steps, that suit this network on a small data set.
    usual_rate = 1e-3
    usual_steps = 240

    def rate_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        """Group the weights that train, each group with its multiple of the learning rate."""
        return [(list(self.parameters()), 1.0)]

    def word_logits(self, windows: Sequence[Window]) -> Tensor:
        """Score the words of a batch, as [words, tags]."""
        device = next(self.parameters()).device
        ids = nn.utils.rnn.pad_sequence(
            [torch.from_numpy(window.ids) for window in windows],
            batch_first=True,
            padding_value=self.padding_id,
        )
        lengths = torch.tensor([len(window.ids) for window in windows])
        width = ids.shape[1]
        mask = (torch.arange(width) < lengths[:, None]).long().to(device)
        rows = np.concatenate([each.word_rows + width * i for i, each in enumerate(windows)])
        logits: Tensor = self(ids.to(device), mask)
        return logits.flatten(0, 1)[torch.from_numpy(rows).to(device)].float()


@dataclass(frozen=True)
class TorchRunner:
    """Runs a network on its own device, in batches sorted by length to keep padding small."""

    network: Network
    batch_size: int

    def __call__(self, windows: Sequence[Window]) -> list[Logits]:
        """Return the scores of each window's words."""
        self.network.eval()
        ordered = sorted(windows, key=lambda window: -len(window.ids))
        logits: dict[Window, Logits] = {}
        with torch.no_grad():
            for start in range(0, len(ordered), self.batch_size):
                batch = ordered[start : start + self.batch_size]
                scores = self.network.word_logits(batch).cpu()
                parts = scores.split([len(window.word_rows) for window in batch])
                logits.update(zip(batch, (part.numpy() for part in parts), strict=True))
        return [logits[window] for window in windows]


@contextmanager
def torch_threads(n_threads: int) -> Iterator[None]:
    """Limit torch's threads within the block."""
    before = torch.get_num_threads()
    torch.set_num_threads(n_threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
