"""The backbones that can be named, their families, and the traits of each family."""

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

DEFAULT_BACKBONE = "distilroberta-base"
MISTRAL = "mistral"
RULES = "rules"
#: The ready-made model that finds addresses by the street names of the locator in use.
STREET_ADDRESSES = "street-addresses"
COMPACT_BACKBONES = ("cnn", "bilstm")
ENCODERS = (
    DEFAULT_BACKBONE,
    "bert-base-cased",
    "roberta-base",
    "albert-base-v1",
    "xlnet-base-cased",
    "xlm-roberta-base",
    "distilbert-base-cased",
    "answerdotai/ModernBERT-base",
    "numind/NuNER-v2.0",
    "numind/NuNER-multilingual-v0.1",
)


@dataclass(frozen=True, kw_only=True)
class Traits:
    """How one family of models differs from the others.

    Attributes:
        noun: Its name in messages.
        model_type: Its `ModelType` in an .emd.
        model_name: Its `ModelName` there.
        holds_gil: Prediction holds Python's lock, so a long run uses worker processes. The other
            families release it, and are too large to load once for each core.
        is_slow: A long run is slow enough to advise Distill.
        is_prompted: It learns from examples in a prompt, and no weight changes. It is too slow
            to run over the training texts, or without its GPU.
        has_backbone: It learns more than a dictionary.
        trains_on_gpu: Training uses a GPU if there is one.
        validation_percentage: The default share of the labelled texts to validate on.
        min_validation_percentage: The least share that may be asked for.
        sample_words: The default number of unlabelled words for it to label.
    """

    noun: str
    model_type: str
    model_name: str
    holds_gil: bool = False
    is_slow: bool = False
    is_prompted: bool = False
    has_backbone: bool = True
    trains_on_gpu: bool = False
    validation_percentage: int = 10
    min_validation_percentage: int = 0
    sample_words: int = 400_000


class Family(Enum):
    """A kind of backbone. Each value names the package in `recognizers` that implements it."""

    TRANSFORMER = "transformer"
    COMPACT = "compact"
    SPACY = "spacy"
    LANGUAGE_MODEL = "language_model"
    RULES = "rules"

    @property
    def traits(self) -> Traits:
        """Its row in the table of traits."""
        return _TRAITS[self]


_TRAITS = {
    Family.TRANSFORMER: Traits(
        noun="text encoder",
        model_type="Transformer",
        model_name="TransformerEntityRecognizer",
        is_slow=True,
        trains_on_gpu=True,
    ),
    Family.COMPACT: Traits(
        noun="compact network",
        model_type="Compact",
        model_name="CompactEntityRecognizer",
        holds_gil=True,
        trains_on_gpu=True,
    ),
    Family.SPACY: Traits(
        noun="spaCy network",
        model_type="spacy",
        model_name="_SpacyEntityRecognizer",
        holds_gil=True,
    ),
    Family.LANGUAGE_MODEL: Traits(
        noun="language model",
        model_type="llm",
        model_name="_LlmEntityRecognizer",
        is_slow=True,
        is_prompted=True,
        # A prompt holds few examples, so the other texts can judge it.
        validation_percentage=50,
        min_validation_percentage=50,
        sample_words=50_000,
    ),
    Family.RULES: Traits(
        noun="rules model",
        model_type="Rules",
        model_name="RulesEntityRecognizer",
        holds_gil=True,
        has_backbone=False,
    ),
}
_NAMED = {
    **dict.fromkeys(COMPACT_BACKBONES, Family.COMPACT),
    "spacy": Family.SPACY,
    MISTRAL: Family.LANGUAGE_MODEL,
    RULES: Family.RULES,
}
BACKBONES = (*ENCODERS, *_NAMED)


def named_family(backbone: str | None, server: str | None = None) -> Family | None:
    """Return a backbone's family if its name tells it. Otherwise only its files can."""
    if backbone in ENCODERS:
        return Family.TRANSFORMER
    return _NAMED.get((backbone or "").lower(), Family.LANGUAGE_MODEL if server else None)


def public_name(backbone: str) -> str:
    """Name a backbone without the path to it, which may hold the user's name."""
    return Path(backbone).resolve().name if Path(backbone).is_dir() else backbone
