"""Load the weights that Esri's tool saves: a state dict, without configuration or tokenizer."""

import pickle
from pathlib import Path
from typing import Any

import torch
import transformers

from ...core.errors import ModelError
from ...core.progress import first_few
from ...packages.references import EsriModel
from .hub import fetch_config, fetch_tokenizer
from .network import TRACEABLE, TransformerNetwork

_KEY_PREFIX = "_transformer."
# Older releases of transformers saved these, and a token classifier never uses them.
_UNUSED_PARTS = {"position_ids", "pooler"}


def load_esri_network(model: EsriModel, scratch: Path) -> TransformerNetwork:
    """Build the backbone's architecture, and fill it with the package's weights: all and only."""
    definition = model.definition
    with model.weights_file(scratch) as file:
        weights = _read_weights(file, model.source)
    config = fetch_config(definition.backbone)
    config.id2label = dict(enumerate(definition.tags))
    config.label2id = {tag: row for row, tag in enumerate(definition.tags)}
    network = transformers.AutoModelForTokenClassification.from_config(config, **TRACEABLE)
    own = network.state_dict()
    weights = {
        name: weight
        for name, weight in weights.items()
        if name in own or _UNUSED_PARTS.isdisjoint(name.split("."))
    }
    problems = [
        *(f"{name} is missing" for name in own if name not in weights),
        *(f"{name} is unknown" for name in weights if name not in own),
        *(
            f"{name} has another size"
            for name, weight in weights.items()
            if name in own and weight.shape != own[name].shape
        ),
    ]
    if problems:
        raise ModelError(
            f"The weights of {model.source} do not match {definition.backbone} with "
            f"{len(definition.tags)} labels: {first_few(problems)}. Get a complete copy, or train "
            "a model from its labels."
        )
    network.load_state_dict(weights)
    return TransformerNetwork(network.eval(), fetch_tokenizer(definition.backbone))


def _read_weights(file: Path, source: str) -> dict[str, torch.Tensor]:
    refusal = ModelError(
        f"The .pth file of {source} is damaged, or holds more than weights. Code in a package is "
        "never run. Copy it again, or train a model from its labels."
    )
    try:
        saved: Any = torch.load(file, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, LookupError) as error:
        raise refusal from error
    if isinstance(saved, dict) and "opt" in saved:
        saved = saved.get("model")
    if not isinstance(saved, dict) or not all(map(torch.is_tensor, saved.values())):
        raise refusal
    return {str(name).removeprefix(_KEY_PREFIX): weight for name, weight in saved.items()}
