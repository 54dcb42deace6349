"""Train Entity Recognition Model. The first fourteen parameters are Esri's, in Esri's order."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..core.errors import ParameterError
from .declaration import Kind, Parameter, Suggestions, Tool, Values
from .paths import package_in
from .shared import (
    ADVANCED,
    ENCODING,
    MODEL_ARGUMENTS,
    TEXT_FIELD,
    may_be_table,
    model_argument_problems,
)

DEFAULT_BACKBONE = "distilroberta-base"
_MODEL = "Model Parameters"


def _check(values: Values) -> Iterator[ParameterError]:
    yield from model_argument_problems(values)
    if (backbone := str(values["model_backbone"]).lower()) in ("mistral", "spacy"):
        yield ParameterError(
            "model_backbone",
            f"{backbone} is not available. Choose a text encoder such as {DEFAULT_BACKBONE}.",
        )


TRAIN = Tool(
    "TrainEntityRecognitionModel",
    "Train Entity Recognition Model",
    "train_entity_recognition_model",
    "train",
    "Trains a model to find entities, such as addresses and weapons, from labelled texts.",
    (
        Parameter(
            "in_folder",
            "Input Folder or Table",
            Kind.SOURCE,
            "The labelled texts: JSON or JSON Lines, tokens.csv with tags.csv, CoNLL column files, "
            "or a table with a text field and a field for each label.",
            required=True,
        ),
        Parameter(
            "out_model",
            "Output Model",
            Kind.OUT_FOLDER,
            "The folder X that gets X.dlpk, X.emd and model_metrics.html.",
            required=True,
        ),
        Parameter(
            "pretrained_model_file",
            "Pretrained Model File",
            Kind.MODEL,
            "A model to train further. It keeps its backbone.",
            suffixes=("dlpk", "emd"),
        ),
        Parameter(
            "address_entity",
            "Address Entity",
            Kind.TEXT,
            "The label whose values Extract geocodes. When empty, a label named Address.",
            suggestions=Suggestions("data_labels", ("in_folder", "text_field")),
        ),
        Parameter(
            "max_epochs",
            "Max Epochs",
            Kind.INTEGER,
            "The most passes over the data. When empty, 4 to 20: the less data, the more passes.",
            limits=(1, 10_000),
        ),
        Parameter(
            "model_backbone",
            "Model Backbone",
            Kind.TEXT,
            "The pretrained text encoder: one of the list, any Hugging Face id, or a folder. When "
            f"empty, {DEFAULT_BACKBONE}.",
            category=_MODEL,
            choices=(
                DEFAULT_BACKBONE,
                "bert-base-cased",
                "roberta-base",
                "albert-base-v1",
                "xlnet-base-cased",
                "xlm-roberta-base",
                "distilbert-base-cased",
                "answerdotai/ModernBERT-base",
            ),
            open_choices=True,
            applies=lambda values: not values["pretrained_model_file"],
        ),
        Parameter(
            "batch_size",
            "Batch Size",
            Kind.INTEGER,
            "The number of texts in each training step. When empty, it follows from their length.",
            category=_MODEL,
            limits=(1, 4096),
            arcgis_type="GPDouble",
        ),
        replace(MODEL_ARGUMENTS, category=_MODEL),
        Parameter(
            "learning_rate",
            "Learning Rate",
            Kind.NUMBER,
            "The peak learning rate. When empty, a short range test chooses it.",
            category=ADVANCED,
            limits=(1e-12, 1),
        ),
        Parameter(
            "validation_percentage",
            "Validation Percentage",
            Kind.NUMBER,
            "The share of the texts that is kept back to score the model.",
            default=10,
            category=ADVANCED,
            limits=(0, 90),
        ),
        Parameter(
            "stop_training",
            "Stop when model stops improving",
            Kind.BOOLEAN,
            "End training early once the validation texts show no more gain.",
            default=True,
            category=ADVANCED,
            keywords=("STOP_TRAINING", "CONTINUE_TRAINING"),
        ),
        Parameter(
            "make_trainable",
            "Make model backbone trainable",
            Kind.BOOLEAN,
            "Train the backbone too. When off, only the last layer trains: much quicker, and less "
            "accurate.",
            default=True,
            category=ADVANCED,
            keywords=("TRAIN_MODEL_BACKBONE", "FREEZE_MODEL_BACKBONE"),
        ),
        TEXT_FIELD,
        Parameter(
            "prompt",
            "Prompt",
            Kind.TEXT,
            "An instruction for a language model backbone. Text encoders take none, and ignore it.",
            category=_MODEL,
            applies=lambda values: values["model_backbone"] == "mistral",
        ),
        Parameter(
            "label_fields",
            "Label Fields",
            Kind.FIELDS,
            "The fields of a table that are labels. When empty, those whose values occur in the "
            "text, except ids.",
            fields_of="in_folder",
            applies=may_be_table,
        ),
        Parameter(
            "seed",
            "Seed",
            Kind.INTEGER,
            "The same seed, data and machine give the same model.",
            default=42,
            category=ADVANCED,
            limits=(0, 2**31 - 1),
        ),
        ENCODING,
    ),
    derived=(
        Parameter(
            "out_model_file",
            "Output Model Package",
            Kind.OUT_FILE,
            "The .dlpk, for the next tool in a chain.",
            suffixes=("dlpk",),
            derive=lambda values: (
                values["out_model"] and str(package_in(Path(values["out_model"])))
            ),
        ),
    ),
    check=_check,
)
