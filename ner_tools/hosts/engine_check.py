"""The last step of set-up: load each native library, then train and run a tiny model.

It runs as a process of its own, as a library that cannot load may crash Python.
"""

import json
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from ..core.progress import Reporter
from ..parameters.environment import Environment

# In the engine's own order: `gis` needs Python's XML parser before fiona's, and ONNX Runtime is
# loaded with its telemetry off.
_NATIVE_LIBRARIES = (
    "ssl sqlite3 pyexpat numpy ner_tools.core.onnx_runtime onnx torch tokenizers safetensors fiona "
    "shapely rapidfuzz lxml.etree osmium pypdfium2 python_calamine spacy"
).split()
_STREETS = ("Elm St", "Main St", "Canal Blvd", "Oak Ave")


def check() -> None:
    """Raise unless the engine can train a model, run it and write a GeoPackage."""
    for name in _NATIVE_LIBRARIES:
        print(f"Loading {name}", flush=True)
        import_module(name)
    from ..gis.reading import open_table
    from ..recognizers.devices import choose_device, describe_device
    from ..tools.extract import extract_entities_using_deep_learning
    from ..tools.train import train_entity_recognition_model

    print("Training and running a tiny model", flush=True)
    env = Environment(processor_type="CPU", parallel_processing_factor=1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "labels.jsonl").write_text(_labelled_texts())
        (folder / "report.txt").write_text("Theft at 212 Elm St today.")
        model = train_entity_recognition_model(
            folder / "labels.jsonl",
            folder / "tiny",
            model_backbone="cnn",
            max_epochs=10,
            env=env,
            progress=lambda _event: None,
        )
        extract_entities_using_deep_learning(
            folder / "report.txt", folder / "out.gpkg", model, env=env, progress=lambda _event: None
        )
        found = [value for row in open_table(folder / "out.gpkg").rows() for value in row.values]
    if "212 Elm St" not in found:
        sys.exit("The tiny model ran, but did not find its address.")
    default = Environment()
    device = choose_device(default, Reporter(lambda event: print(event.text)))
    print(f"Models will run on {describe_device(device, default.n_threads)}.")


def _labelled_texts() -> str:
    addresses = (f"{100 + 7 * n} {_STREETS[n % len(_STREETS)]}" for n in range(120))
    return "".join(
        json.dumps({"text": f"Theft at {each} today.", "labels": [[9, 9 + len(each), "Address"]]})
        + "\n"
        for each in addresses
    )


if __name__ == "__main__":
    check()
