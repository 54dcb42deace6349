"""One weight update at a time, on any device."""

from collections.abc import Sequence

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from torch import Tensor

from ..devices import CPU
from ..lattice import Lattice
from ..networks import Network
from .examples import Example
from .loss import sequence_loss


class Optimiser:
    """AdamW through accelerate, with mixed precision on a GPU."""

    def __init__(self, network: Network, lattice: Lattice, device: str) -> None:
        self._lattice = lattice
        precision = "no"
        if device != CPU:
            torch.cuda.set_device(device)
            precision = "bf16" if torch.cuda.is_bf16_supported(False) else "fp16"
        # accelerate keeps one state a process, and an earlier run may have used another device.
        AcceleratorState._reset_state(reset_partial_state=True)
        self._accelerator = Accelerator(
            cpu=device == CPU, mixed_precision=precision, device_placement=False
        )
        self._network = network.to(device)
        groups = network.rate_groups()
        self._weights = [weight for weights, _ in groups for weight in weights]
        self._adam = self._accelerator.prepare_optimizer(
            torch.optim.AdamW(
                [{"params": weights, "multiple": multiple} for weights, multiple in groups],
                fused=True,
            )
        )

    def step(self, batch: Sequence[Example], rate: float) -> float:
        """Learn from one batch, and return its loss before the update."""
        self._network.train()
        for group in self._adam.param_groups:
            group["lr"] = rate * group["multiple"]
        with self._accelerator.autocast():
            logits = self._network.word_logits([example.window for example in batch])
        loss = sequence_loss(self._lattice, logits, batch)
        self._accelerator.backward(loss)
        self._accelerator.clip_grad_norm_(self._weights, 1.0)
        self._adam.step()
        self._adam.zero_grad()
        return loss.item()

    def snapshot(self) -> list[Tensor]:
        """Copy the weights that train."""
        return [weight.detach().to(CPU, copy=True) for weight in self._weights]

    def restore(self, snapshot: Sequence[Tensor]) -> None:
        """Return to a snapshot, and forget the momentum gathered since."""
        with torch.no_grad():
            for weight, saved in zip(self._weights, snapshot, strict=True):
                weight.copy_(saved)
        self._adam.state.clear()
