"""One weight update at a time, on any device."""

import math
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from torch import Tensor, nn
from torch.optim.lr_scheduler import LinearLR, LRScheduler, SequentialLR

from ..devices import CPU
from ..networks import Network, halved
from .muon import muon_step

_Example = TypeVar("_Example")

_WARM_UP = 0.1
_AVERAGED_AT = (0.45, 0.53, 0.61, 0.69, 0.77, 0.85, 0.93)
# In narrower layers, converting to bfloat16 costs a CPU more than the products save.
_MIN_BFLOAT16_WIDTH = 384


def _precision(network: Network, device: str) -> str:
    """Name accelerate's quickest precision."""
    if device != CPU:
        return "bf16" if torch.cuda.is_bf16_supported(False) else "fp16"
    layers = (each for each in network.modules() if isinstance(each, nn.Linear))
    is_wide = any(min(layer.weight.shape) >= _MIN_BFLOAT16_WIDTH for layer in layers)
    # Other CPUs only emulate bfloat16, slowly.
    return "bf16" if is_wide and torch.cpu.get_capabilities().get("avx512_bf16") else "no"


class Optimiser(Generic[_Example]):
    """AdamW through accelerate, in mixed precision where the processor has it.

    The learning rate warms up linearly to its peak, and then decays linearly to zero.
    """

    def __init__(
        self,
        network: Network,
        loss: Callable[[Sequence[_Example]], Tensor],
        device: str,
        peak_rate: float,
        n_steps: int,
    ) -> None:
        self._loss = loss
        if device != CPU:
            torch.cuda.set_device(device)
        # accelerate keeps one state a process, and an earlier run may have used another device.
        # It has no public way to reset that.
        AcceleratorState._reset_state(reset_partial_state=True)
        self._accelerator = Accelerator(
            cpu=device == CPU, mixed_precision=_precision(network, device), device_placement=False
        )
        self.autocast = self._accelerator.autocast
        self._network = network.to(device)
        self._max_batch_size: int | None = None
        groups = network.rate_groups()
        self._weights = [weight for weights, _ in groups for weight in weights]
        adam = torch.optim.AdamW(
            [{"params": weights, "lr": peak_rate * multiple} for weights, multiple in groups],
            fused=True,
        )
        adam.param_groups[0]["weight_decay"] = network.weight_decay
        self._adam = self._accelerator.prepare_optimizer(adam)
        self._momenta = {weight: torch.zeros_like(weight) for weight in network.muon_weights}
        n_warm = math.ceil(n_steps * _WARM_UP)
        phases: list[LRScheduler] = [
            LinearLR(adam, 1 / (n_warm + 1), 1.0, n_warm),
            LinearLR(adam, 1.0, 0.0, max(n_steps - n_warm, 1)),
        ]
        self._scheduler = SequentialLR(adam, phases, [n_warm])
        shares = _AVERAGED_AT if network.averages_weights else ()
        self._steps_to_average = {math.ceil(share * n_steps) for share in shares}
        self._average: list[Tensor] = []

    def step(self, batch: Sequence[_Example]) -> float:
        """Learn from one batch, and return its loss before the update.

        A batch that does not fit in a GPU's memory is taken in parts, whose gradients add up.
        """
        self._network.train()
        loss = None
        while loss is None:
            size = min(self._max_batch_size or len(batch), len(batch))
            self._adam.zero_grad()
            try:
                loss = sum(
                    self._add_gradient(batch[start : start + size], len(batch))
                    for start in range(0, len(batch), size)
                )
            except torch.OutOfMemoryError:
                self._max_batch_size = halved(size)
        self._accelerator.clip_grad_norm_(self._weights, 1.0)
        for weight, momentum in self._momenta.items():
            muon_step(
                weight, momentum, self._adam.param_groups[0]["lr"], self._network.weight_decay
            )
        self._adam.step()
        self._scheduler.step()
        if (step := self._scheduler.last_epoch) in self._steps_to_average:
            self._add_to_average(sum(each <= step for each in self._steps_to_average))
        return loss

    def _add_gradient(self, part: Sequence[_Example], batch_size: int) -> float:
        with self.autocast():
            loss = self._loss(part) * (len(part) / batch_size)
        self._accelerator.backward(loss)
        return loss.item()

    def _add_to_average(self, n_snapshots: int) -> None:
        self._average = self._average or self.snapshot()
        for mean, weight in zip(self._average, self._weights, strict=True):
            mean.lerp_(weight.detach().to(CPU), 1 / n_snapshots)

    def take_average(self) -> None:
        """End a schedule with the mean of its later weights, which depends less on chance."""
        if self._average:
            self.restore(self._average)

    def snapshot(self) -> list[Tensor]:
        """Copy the weights that train."""
        return [weight.detach().to(CPU, copy=True) for weight in self._weights]

    def restore(self, snapshot: Sequence[Tensor]) -> None:
        """Return to a snapshot."""
        with torch.no_grad():
            for weight, saved in zip(self._weights, snapshot, strict=True):
                weight.copy_(saved)
