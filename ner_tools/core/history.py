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
        range_test: The rate and the smoothed loss at each step of the range test, if one ran.
        best: The epoch whose weights were kept.
    """

    learning_rate: float
    batch_size: int
    range_test: list[tuple[float, float]] = field(default_factory=list)
    epochs: list[Epoch] = field(default_factory=list)
    best: Epoch | None = None
