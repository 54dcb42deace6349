"""The data and settings of a training run, for any family."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.documents import Document, labels_used
from ...core.progress import Reporter
from ...core.tags import tags_for
from ...packages.references import Package
from ...parameters.model_arguments import ModelArguments
from ..lattice import Logits

if TYPE_CHECKING:
    from ..compact.vectors import Pretrained


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """What the user chose. A value of None is chosen to suit the data and the backbone."""

    backbone: str
    arguments: ModelArguments = field(default_factory=ModelArguments)
    max_epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    stop_early: bool = True
    train_backbone: bool = True
    prompt: str | None = None
    seed: int = 42


@dataclass(frozen=True, kw_only=True)
class TrainingJob:
    """One training run.

    Attributes:
        folder: Where the model's files go.
        earlier: The model to train further.
        teacher_logits: A teacher's logits, for `tags`, of the words of some of the training texts.
        pretrained: A new compact network's table, read before any long work.
        descriptions: What each label means, for a language model.
    """

    training: Sequence[Document]
    validation: Sequence[Document]
    settings: TrainingSettings
    folder: Path
    device: str
    n_threads: int
    reporter: Reporter
    earlier: Package | None = None
    teacher_logits: Mapping[str, Logits] = field(default_factory=dict)
    teacher_labels: Sequence[str] = ()
    pretrained: "Pretrained | None" = None
    descriptions: Mapping[str, str] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        """The labels of the earlier model or the teacher, and then those that the data adds."""
        known = self.earlier.definition.learnt_labels if self.earlier else self.teacher_labels
        own = labels_used([*self.training, *self.validation])
        return list(dict.fromkeys([*known, *self.descriptions, *sorted(own)]))

    @property
    def tags(self) -> list[str]:
        """The tags that a network learns."""
        return tags_for(self.labels)
