"""Runs an unzipped package in the order that Esri's tool does, and prints what it returns.

Only libraries that ArcGIS Pro's deep learning installer has can be imported, and not `ner_tools`.
"""

import json
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace

IN_PRO = {"numpy", "onnxruntime", "regex", "safetensors", "tokenizers", *sys.stdlib_module_names}


class OnlyProsLibraries:
    @staticmethod
    def find_spec(name, path, target=None):
        if path is None and name not in IN_PRO and not name.startswith("_"):
            raise ModuleNotFoundError(f"ArcGIS Pro may lack {name}.")


sys.meta_path.insert(0, OnlyProsLibraries)
sys.modules["arcgis.features"] = SimpleNamespace(FeatureSet=SimpleNamespace(from_dict=dict))

emd, texts = Path(sys.argv[1]), json.loads(sys.argv[2])
definition = json.loads(emd.read_text())
function = emd.with_name(definition["InferenceFunction"])
spec = spec_from_file_location(function.stem, function)
module = module_from_spec(spec)
spec.loader.exec_module(module)
rows = getattr(module, function.stem)(**definition).getParameterInfo()
assert "numpy" not in sys.modules

model = getattr(module, function.stem)()
model.initialize(model=emd, device="CPU")
configuration = model.getConfiguration(batch_size=4, **{r["name"]: str(r["value"]) for r in rows})
try:
    model.getConfiguration(batch_size=4, min_confidense="0.9")
except ValueError as error:
    assert "not min_confidense" in str(error)
else:
    raise AssertionError("A misspelt argument was taken.")
features = [SimpleNamespace(attributes={"": text}) for text in texts]
result = model.predict(SimpleNamespace(features=features), input_field="")
print(json.dumps([configuration, [feature["attributes"] for feature in result["features"]]]))
