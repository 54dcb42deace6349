"""What the user chose for a training run."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """A value of None is chosen to suit the data and the backbone."""

    backbone: str | None
    max_epochs: int | None
    batch_size: int | None
    learning_rate: float | None
    sequence_length: int | None
    stop_early: bool
    train_backbone: bool
    seed: int
