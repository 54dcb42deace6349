"""The record of a training run, for its metrics page."""

from dataclasses import dataclass, field

from .scores import Scores


@dataclass(frozen=True, slots=True)
class Epoch:
    """One pass over the data. Without validation texts it has only a training loss."""

    number: int
    training_loss: float
    validation_loss: float | None = None
    scores: Scores | None = None


@dataclass
class History:
    """What a run did.

    Attributes:
        best: The epoch whose weights were kept.
    """

    learning_rate: float
    batch_size: int
    epochs: list[Epoch] = field(default_factory=list)
    best: Epoch | None = None
