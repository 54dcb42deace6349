"""The .emd file. No other module knows its keys; they are Esri's where Esri has one."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from ..core.backbones import Family
from ..core.errors import ModelError, first_line
from ..core.scores import Counts, Scores
from ..core.tags import OUTSIDE, labels_of, tags_for

#: Version 2 adds the keys Descriptions and Tokenization, and more ModelParameters.
FORMAT_VERSION = 2
_VERSION_KEY = "NERToolsFormat"
_IMAGERY_TYPES = (
    "objectdetection",
    "imageclassification",
    "objectclassification",
    "instancedetection",
)


class Tokenization(StrEnum):
    """How a transformer's tokens and outputs relate to words."""

    #: Each word is tokenised by itself, as in version 1 packages.
    WORDS = "words"
    #: The whole text is tokenised. Words that lie in one token share its output.
    TEXT = "text"
    #: Each token also has a second output, for the words that start inside it.
    TEXT_WITH_INNER_HEAD = "text with inner head"


@dataclass(frozen=True)
class Int8Check:
    """How an int8 graph did beside float32 when it was made.

    Attributes:
        agreement: The F1 of its entities, taking float32's as the truth.
        n_entities: The number of entities that float32 found.
        probe: Its scores for a fixed sentence, which another CPU must reproduce. Empty if the
            graph was not kept.
    """

    agreement: float
    n_entities: int
    probe: list[list[float]] = field(default_factory=list)


@dataclass(frozen=True)
class Calibration:
    """A straight line from the log odds that a recognizer gives to those that proved true."""

    slope: float
    bias: float
    label_biases: dict[str, float]


class PromptExample(NamedTuple):
    """A text, and the values of each label in it."""

    text: str
    values: dict[str, list[str]]


@dataclass(frozen=True)
class Definition:
    """A model's labels and settings.

    Attributes:
        backbone: The name of what training began from.
        tags: The tag of each output. Empty in a definition that only points at a hub model.
        model_file: The file beside the .emd that holds the model.
        opens_inside: Whether the tags follow IOB1.
        spaced_tokens: Whether it was trained elsewhere, on tokens split at spaces.
        recases: Whether a transformer gives ordinary letter case to a text that has none.
        network: A compact network's sizes and parts.
        rule_labels: The labels of the terms and patterns that the package holds.
        descriptions: What each label means, for a language model's prompt.
        needs_server: Whether the language model ran on a server. Which server is never stored.
        is_esris: Whether Esri's tool wrote it.
    """

    backbone: str
    tags: list[str]
    family: Family = Family.TRANSFORMER
    address_entity: str | None = None
    sequence_length: int = 512
    longest_sequence: int = 512
    opens_inside: bool = False
    spaced_tokens: bool = False
    tokenization: Tokenization = Tokenization.WORDS
    recases: bool = False
    int8: Int8Check | None = None
    network: dict[str, Any] = field(default_factory=dict)
    calibration: Calibration | None = None
    rule_labels: list[str] = field(default_factory=list)
    spacy_pipeline: str | None = None
    prompt: str | None = None
    examples: list[PromptExample] = field(default_factory=list)
    descriptions: dict[str, str] = field(default_factory=dict)
    needs_server: bool = False
    learning_rate: float | None = None
    scores: Scores | None = None
    model_file: str = ""
    is_esris: bool = False

    @property
    def learnt_labels(self) -> list[str]:
        """The labels that the backbone finds."""
        return labels_of(self.tags)

    @property
    def labels(self) -> list[str]:
        """The labels that the model finds, by its backbone or its rules."""
        return list(dict.fromkeys([*self.learnt_labels, *self.rule_labels]))


def write_definition(definition: Definition, file: Path) -> None:
    """Save an .emd."""
    int8, calibration = definition.int8, definition.calibration
    content = {
        _VERSION_KEY: FORMAT_VERSION,
        "ModelType": definition.family.traits.model_type,
        "ModelName": definition.family.traits.model_name,
        "ModelFile": definition.model_file,
        "PretrainedModel": definition.backbone,
        "Labels": definition.tags,
        "Label2Id": {tag: row for row, tag in enumerate(definition.tags)},
        "AddressTag": definition.address_entity,
        "SequenceLength": definition.sequence_length,
        "LearningRate": definition.learning_rate and str(definition.learning_rate),
        "Metrics": definition.scores and _metrics(definition.scores),
        "Calibration": calibration
        and {
            "Slope": calibration.slope,
            "Bias": calibration.bias,
            "Labels": calibration.label_biases,
        },
    }
    if definition.rule_labels:
        content |= {
            "RuleLabels": definition.rule_labels,
            "SpacyPipeline": definition.spacy_pipeline,
        }
    if definition.family is Family.TRANSFORMER:
        content |= {
            "LongestSequence": definition.longest_sequence,
            "OpensInside": definition.opens_inside,
            "SpacedTokens": definition.spaced_tokens,
            "Recases": definition.recases,
            "Tokenization": definition.tokenization,
            "Int8": int8
            and {"Agreement": int8.agreement, "Entities": int8.n_entities, "Probe": int8.probe},
        }
    elif definition.family is Family.COMPACT:
        content["ModelParameters"] = definition.network
    elif definition.family is Family.LANGUAGE_MODEL:
        content |= {
            "Labels": definition.learnt_labels,
            "Label2Id": {},
            "prompt": definition.prompt,
            "examples": definition.examples,
            "Descriptions": definition.descriptions,
            "NeedsServer": definition.needs_server,
        }
    file.write_text(json.dumps(content, indent=4), encoding="ascii")


def parse_definition(data: bytes, source: Path) -> Definition:
    """Read an .emd's content, ours or Esri's. `source` is the file to name in an error."""
    try:
        content = json.loads(data)
        family, is_esris = _family(content, source), _VERSION_KEY not in content
        int8, calibration = content.get("Int8"), content.get("Calibration")
        return Definition(
            backbone=str(content["PretrainedModel"]),
            tags=_tags(content, family),
            family=family,
            address_entity=content.get("AddressTag"),
            sequence_length=int(content.get("SequenceLength") or 512),
            longest_sequence=int(content.get("LongestSequence", 512)),
            opens_inside=bool(content.get("OpensInside")),
            spaced_tokens=bool(content.get("SpacedTokens")),
            recases=bool(content.get("Recases")),
            tokenization=Tokenization(content.get("Tokenization", Tokenization.WORDS)),
            int8=int8 and Int8Check(int8["Agreement"], int8["Entities"], int8["Probe"]),
            network=dict(content["ModelParameters"]) if family is Family.COMPACT else {},
            calibration=calibration
            and Calibration(calibration["Slope"], calibration["Bias"], calibration["Labels"]),
            rule_labels=[str(label) for label in content.get("RuleLabels", [])],
            spacy_pipeline=content.get("SpacyPipeline"),
            prompt=content.get("prompt"),
            examples=[_example(*each) for each in content.get("examples") or ()],
            descriptions={k: str(v) for k, v in content.get("Descriptions", {}).items()},
            needs_server=bool(content.get("NeedsServer")),
            model_file=str(content.get("ModelFile") or ""),
            is_esris=is_esris,
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(
            f"{source} is not a valid model definition ({first_line(error)}). Use the .dlpk or "
            ".emd that Train wrote, unchanged."
        ) from error


def _tags(content: dict[str, Any], family: Family) -> list[str]:
    if family is Family.LANGUAGE_MODEL:
        shown = (label for _, values in content["examples"] for label in values)
        # Esri's list has the labels of the first example only.
        labels = dict.fromkeys(map(str, [*content["Labels"], *shown]))
        return tags_for(label for label in labels if label != OUTSIDE)
    if _VERSION_KEY in content:
        return [str(tag) for tag in content.get("Labels", [])]
    # Esri's Labels come from a set, so only Label2Id tells the order of the outputs.
    by_row = {int(row): str(tag) for tag, row in content["Label2Id"].items()}
    return [by_row[row] for row in range(len(content["Label2Id"]))]


def _example(text: Any, values: Any) -> PromptExample:
    listed = {label: [each] if isinstance(each, str) else each for label, each in values.items()}
    return PromptExample(str(text), {str(k): list(map(str, each)) for k, each in listed.items()})


def _family(content: dict[str, Any], source: Path) -> Family:
    """Return the model's family, or raise why it cannot be run."""
    model_type = str(content.get("ModelType") or "").lower()
    is_about_entities = "entityrecognizer" in str(content.get("ModelName", "")).lower()
    remedy = "Train a model from its labels, or run it in Esri's tool."
    if content.get(_VERSION_KEY, 0) > FORMAT_VERSION:
        raise ModelError(f"{source} was made by a newer NER Toolbox. Upgrade to open it.")
    if not is_about_entities and (model_type in _IMAGERY_TYPES or "ImageHeight" in content):
        raise ModelError(f"{source} is an imagery model. Choose a model that reads text.")
    if content.get("InferenceFunction"):
        raise ModelError(
            f"{source} needs its own inference function, and code in a package is never run. "
            f"{remedy}"
        )
    if _VERSION_KEY in content:
        return {family.traits.model_type.lower(): family for family in Family}[model_type]
    if model_type == "spacy" or content.get("ModelConfiguration") == "_ner":
        raise ModelError(
            f"{source} is a spaCy model from Esri's tool, which does not open here. {remedy}"
        )
    if not is_about_entities and ("ModelName" in content or "Labels" not in content):
        raise ModelError(f"{source} is not an entity recognition model. Choose one that is.")
    return Family.LANGUAGE_MODEL if model_type in ("llm", "mistral") else Family.TRANSFORMER


def _metrics(scores: Scores) -> str:
    def ratios(counts: Counts) -> dict[str, float]:
        return {
            "Precision_score": round(counts.precision, 4),
            "Recall_score": round(counts.recall, 4),
            "F1_score": round(counts.f1, 4),
            "Support": counts.support,
        }

    overall = {name.lower(): value for name, value in ratios(scores.overall).items()}
    by_label = {label: ratios(counts) for label, counts in scores.by_label.items()}
    return json.dumps({**overall, "metrics_per_label": by_label})
