"""Move a weight matrix equally in all the directions of its momentum (Muon; Jordan, 2024).

torch's own Muon takes no convolutions, and works in bfloat16, which most CPUs emulate slowly.
"""

import torch
from torch import Tensor

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_ITERATIONS = 5
# The usual size of one of AdamW's updates, so that the two can share a learning rate.
_UPDATE_SIZE = 0.2


@torch.no_grad()
def muon_step(weight: Tensor, momentum: Tensor, rate: float, decay: float) -> None:
    """Update a weight and its momentum, and clear its gradient so that AdamW passes over it."""
    gradient, weight.grad = weight.grad, None
    # In float16 a step may overflow, and is then skipped.
    if gradient is None or not gradient.sum().isfinite():
        return
    momentum.lerp_(gradient, 1 - _MOMENTUM)
    update = _orthogonalised(gradient.lerp(momentum, _MOMENTUM).flatten(1))
    size = _UPDATE_SIZE * max(update.shape) ** 0.5
    weight.mul_(1 - rate * decay).sub_(update.view_as(weight), alpha=rate * size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Bring all the singular values near to one."""
    (a, b, c), matrix = _NEWTON_SCHULZ, matrix / (torch.linalg.norm(matrix) + 1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix
