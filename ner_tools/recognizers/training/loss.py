"""The loss: that of a conditional random field whose transitions are the legal ones.

Training on whole sequences, as they are decoded, gives fewer broken entities than a loss on each
word by itself.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..lattice import Lattice
from .examples import Example


def sequence_loss(lattice: Lattice, logits: Tensor, examples: Sequence[Example]) -> Tensor:
    """Return, for each word, the negative log chance of the sequences that the labels allow."""
    allowed = torch.cat([example.allowed for example in examples]).numpy()
    scores = logits.detach().cpu().numpy()
    bounds = np.cumsum([0, *(len(example.allowed) for example in examples)])
    # A window may open in the middle of an entity.
    may_start = lattice.may_start | allowed[bounds[:-1]]
    free = lattice.sums(scores, bounds, may_start)
    labelled = lattice.sums(np.where(allowed, scores, np.float32("-inf")), bounds, may_start)
    # The gradient is the gap between the two marginals, so autograd need not trace the sums.
    slope = (logits * torch.from_numpy(free.marginals - labelled.marginals).to(logits)).sum()
    return (slope - slope.detach() + (free.log_total - labelled.log_total)) / len(scores)
