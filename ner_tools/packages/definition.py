"""The .emd file. No other module knows its keys; they are Esri's where Esri has one."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.errors import ModelError, first_line
from ..core.scores import Counts, Scores
from ..core.tags import labels_of

FORMAT_VERSION = 1
_VERSION_KEY = "NERToolsFormat"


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
class Definition:
    """What a model is.

    Attributes:
        backbone: The hub id or the folder name of the encoder that training began from.
        tags: The tag of each output. Empty in a definition that only points at a hub model.
        model_file: The package beside the .emd, if the weights are in one.
        opens_inside: Whether the tags follow IOB1.
    """

    backbone: str
    tags: list[str]
    address_entity: str | None = None
    sequence_length: int = 512
    longest_sequence: int = 512
    opens_inside: bool = False
    int8: Int8Check | None = None
    learning_rate: float | None = None
    scores: Scores | None = None
    model_file: str = ""

    @property
    def labels(self) -> list[str]:
        """The labels that the model finds."""
        return labels_of(self.tags)


def write_definition(definition: Definition, file: Path) -> None:
    """Save an .emd."""
    int8 = definition.int8
    content = {
        _VERSION_KEY: FORMAT_VERSION,
        "ModelType": "Transformer",
        "ModelName": "TransformerEntityRecognizer",
        "ModelFile": definition.model_file,
        "PretrainedModel": definition.backbone,
        "Labels": definition.tags,
        "Label2Id": {tag: row for row, tag in enumerate(definition.tags)},
        "AddressTag": definition.address_entity,
        "SequenceLength": definition.sequence_length,
        "LongestSequence": definition.longest_sequence,
        "OpensInside": definition.opens_inside,
        "LearningRate": definition.learning_rate and str(definition.learning_rate),
        "Metrics": definition.scores and _metrics(definition.scores),
        "Int8": int8
        and {"Agreement": int8.agreement, "Entities": int8.n_entities, "Probe": int8.probe},
    }
    file.write_text(json.dumps(content, indent=4), encoding="ascii")


def parse_definition(data: bytes, source: Path) -> Definition:
    """Read an .emd's content. `source` is the file to name in an error."""
    try:
        content = json.loads(data)
        _check_format(content, source)
        int8 = content.get("Int8")
        return Definition(
            backbone=str(content["PretrainedModel"]),
            tags=[str(tag) for tag in content.get("Labels", [])],
            address_entity=content.get("AddressTag"),
            sequence_length=int(content.get("SequenceLength", 512)),
            longest_sequence=int(content.get("LongestSequence", 512)),
            opens_inside=bool(content.get("OpensInside")),
            int8=int8 and Int8Check(int8["Agreement"], int8["Entities"], int8["Probe"]),
            model_file=str(content.get("ModelFile", "")),
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(
            f"{source} is not a valid model definition ({first_line(error)}). Use the .dlpk or "
            ".emd that Train wrote, unchanged."
        ) from error


def _check_format(content: dict[str, Any], source: Path) -> None:
    if content.get("InferenceFunction"):
        raise ModelError(f"{source} needs its own Python code, which is never run. Train a model.")
    if _VERSION_KEY not in content:
        raise ModelError(f"{source} was not made by NER Toolbox. Train a model from its labels.")
    if content[_VERSION_KEY] > FORMAT_VERSION:
        raise ModelError(f"{source} was made by a newer NER Toolbox. Upgrade to open it.")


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
