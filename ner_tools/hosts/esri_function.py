"""The inference function through which Esri's Extract Entities Using Deep Learning runs a model.

NER Toolbox (Apache License 2.0) copies this file into each package that it exports, with the
modules in `code`. Esri's dialog imports it at each change, so its top imports nothing heavy.
"""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

_BATCH_SIZE = 64
# Older pages of Esri's help say seq_len.
_ARGUMENTS = {"sequence_length", "seq_len", "min_confidence", "batch_size"}


def _import_exported(code: Path) -> Any:
    """Import by path, under a name of its own: another package may be open in the same ArcGIS."""
    name = f"_ner_toolbox_model_{abs(hash(code))}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, code / "__init__.py")
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return importlib.import_module(f"{name}.recognizers.exported")


class NERToolboxModel:
    """Esri chooses the methods' names. The dialog passes every key of the .emd; a run, none."""

    def __init__(self, **definition: Any) -> None:
        self.name = "NER Toolbox model"
        self.description = "Finds entities with a model from NER Toolbox, on the CPU."
        self._sequence_length = definition.get("SequenceLength", "")
        self._min_confidence = 0.0

    def getParameterInfo(self) -> list[dict[str, Any]]:  # noqa: N802
        """List the model arguments. The dialog calls this without `initialize`."""
        return [
            {
                "name": "sequence_length",
                "displayName": "Sequence Length",
                "description": "The tokens read at once. Longer texts are read in windows.",
                "dataType": "numeric",
                "value": self._sequence_length,
                "required": False,
            },
            {
                "name": "min_confidence",
                "displayName": "Minimum Confidence",
                "description": "Leave out entities of lower confidence, from 0 to 1.",
                "dataType": "numeric",
                "value": 0,
                "required": False,
            },
        ]

    def initialize(self, **settings: Any) -> None:
        """Load the model beside the .emd that `model` names."""
        self._folder = Path(settings["model"]).resolve().parent
        self._load("")

    def getConfiguration(self, **arguments: Any) -> dict[str, Any]:  # noqa: N802
        """Take the model arguments, which come as text. Only Esri's tool calls this."""
        if unknown := ", ".join(sorted(arguments.keys() - _ARGUMENTS)):
            raise ValueError(f"This model takes sequence_length and min_confidence, not {unknown}.")
        # A number may follow the user's locale.
        self._min_confidence = float(str(arguments.get("min_confidence") or 0).replace(",", "."))
        if not 0 <= self._min_confidence <= 1:
            raise ValueError("min_confidence must be from 0 to 1.")
        if length := arguments.get("seq_len") or arguments.get("sequence_length"):
            self._load(str(length))
        address = self._model.address_column
        batch_size = int(arguments.get("batch_size") or _BATCH_SIZE)
        return {"batch_size": batch_size, "address_tag": address}

    def predict(self, feature_set: Any, **settings: Any) -> Any:
        """Return a feature for each text, in order. For a folder, the text's field has no name."""
        features = importlib.import_module("arcgis.features")
        field = settings.get("input_field", "input_str")
        values = (feature.attributes[field] for feature in feature_set.features)
        texts = ["" if value is None else str(value) for value in values]
        return features.FeatureSet.from_dict(
            {
                "fields": [
                    {"name": name, "type": "esriFieldTypeString"} for name in self._model.columns
                ],
                "geometryType": "",
                "features": [
                    {"attributes": row} for row in self._model.rows(texts, self._min_confidence)
                ],
            }
        )

    def _load(self, sequence_length: str) -> None:
        exported = _import_exported(self._folder / "code")
        self._model = exported.ExportedModel(self._folder / "model", sequence_length)
