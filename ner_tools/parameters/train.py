"""Train Entity Recognition Model. The first fourteen parameters are Esri's, in Esri's order."""

from collections.abc import Iterator
from dataclasses import replace

from ..core.backbones import BACKBONES, DEFAULT_BACKBONE, Family, named_family
from ..core.errors import ParameterError
from . import shared
from .declaration import Kind, Parameter, Suggestions, Tool, Values
from .model_arguments import MODEL_ARGUMENTS, argument_problems
from .shared import ADVANCED, MODEL_PARAMETERS


def validation_percentage_for(asked: float | None, family: Family) -> float:
    """Return the share of the texts to keep back."""
    traits = family.traits
    if asked is not None and asked < traits.min_validation_percentage:
        raise ParameterError(
            "validation_percentage",
            f"a {traits.noun} needs at least {traits.min_validation_percentage}. Raise it, or "
            "leave it empty.",
        )
    return traits.validation_percentage if asked is None else asked


def _family(values: Values) -> Family | None:
    return named_family(
        values["model_backbone"], dict(values["model_arguments"] or ()).get("server")
    )


def _may_take_prompt(values: Values) -> bool:
    is_named = values["model_backbone"] or values["pretrained_model_file"]
    family = _family(values)
    return bool(is_named) and (family is None or family.traits.is_prompted)


def _check(values: Values) -> Iterator[ParameterError]:
    yield from argument_problems(values)
    try:
        if family := _family(values):
            validation_percentage_for(values["validation_percentage"], family)
    except ParameterError as problem:
        yield problem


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
            "or a table with a text field and a field for each label. For the rules backbone, also "
            "a file of terms or patterns; for a chat model, a table of labels and descriptions.",
            required=True,
        ),
        shared.OUT_MODEL,
        Parameter(
            "pretrained_model_file",
            "Pretrained Model File",
            Kind.MODEL,
            "A model to train further. It keeps its backbone. With the rules backbone, it only "
            "gains the rules.",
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
            "The most passes over the data. When empty, it suits the backbone: the less data, the "
            "more passes.",
            limits=(1, 10_000),
        ),
        Parameter(
            "model_backbone",
            "Model Backbone",
            Kind.TEXT,
            "A pretrained text encoder (from the list, any Hugging Face id, or a folder); cnn, "
            "bilstm or spacy, which are fast and need no download; mistral or another chat model; "
            f"or rules. When empty, {DEFAULT_BACKBONE}, or the pretrained model's own.",
            category=MODEL_PARAMETERS,
            choices=BACKBONES,
            open_choices=True,
        ),
        Parameter(
            "batch_size",
            "Batch Size",
            Kind.INTEGER,
            "The number of texts in each training step. When empty, it follows from their length.",
            category=MODEL_PARAMETERS,
            limits=(1, 4096),
            arcgis_type="GPDouble",
        ),
        replace(MODEL_ARGUMENTS, category=MODEL_PARAMETERS),
        Parameter(
            "learning_rate",
            "Learning Rate",
            Kind.NUMBER,
            "The peak learning rate. When empty, it suits the backbone and its size.",
            category=ADVANCED,
            limits=(1e-12, 1),
        ),
        Parameter(
            "validation_percentage",
            "Validation Percentage",
            Kind.NUMBER,
            "The share of the texts that is kept back to score the model. When empty, 10; for a "
            "language model 50, which is also its least.",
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
        shared.TEXT_FIELD,
        Parameter(
            "prompt",
            "Prompt",
            Kind.TEXT,
            "An instruction for a language model backbone. The others take none, and ignore it.",
            category=MODEL_PARAMETERS,
            applies=_may_take_prompt,
        ),
        replace(shared.LABEL_FIELDS, category=ADVANCED),
        shared.SEED,
        shared.ENCODING,
        Parameter(
            "patterns",
            "Terms and Patterns",
            Kind.TABLES,
            "Tables of terms, or JSON Lines files of spaCy patterns and regular expressions, to "
            "run beside the model and travel in its package.",
            category=MODEL_PARAMETERS,
        ),
    ),
    derived=(shared.OUT_MODEL_FILE,),
    check=_check,
)
