"""Let a graph read its weights straight from a safetensors file, so that they are stored once."""

import json
from pathlib import Path

from onnx import TensorProto

_TYPES = {"F32": TensorProto.FLOAT, "I8": TensorProto.INT8, "I64": TensorProto.INT64}


def weight_references(file: Path) -> dict[str, TensorProto]:
    """Return, for each tensor in the file, an initializer that points at its bytes."""
    with file.open("rb") as stream:
        header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
        data_start = stream.tell()
    header.pop("__metadata__", None)
    references = {}
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        tensor = TensorProto(name=name, dims=entry["shape"], data_type=_TYPES[entry["dtype"]])
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": file.name, "offset": data_start + start, "length": end - start}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        references[name] = tensor
    return references
