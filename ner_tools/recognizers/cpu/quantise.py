"""Rewrite a float32 graph's large matrix products in int8.

Weights get a scale for each output channel, and activations a scale for each token. ONNX
Runtime's own quantiser has one activation scale for a whole batch, so an outlier in one token
coarsens all the others: that triples the error, and makes a text depend on its neighbours.

A few channels of each normalised layer are far larger than the rest. Part of their size is moved
into the weights first (SmoothQuant; Xiao and others, 2023).
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import save

from ...packages.layout import FLOAT_GRAPH_FILE, INT8_GRAPH_FILE, INT8_WEIGHTS_FILE
from ..windows import Window
from .rounding import Floats, round_weights
from .runtime import GRAPH_INPUT, open_session
from .stored_weights import weight_references

_SMALLEST_MATRIX_SIDE = 64
_RUNTIME_DOMAIN = "com.microsoft"
_OPSET_WITH_BLOCK_SCALES = 21
_CONSTANTS = {
    "int8.last_axis": np.array([-1]),
    "signed.min_peak": np.array(1e-12, dtype=np.float32),
    "signed.step": np.array(1 / 127, dtype=np.float32),
    "signed.zero": np.array(128, dtype=np.uint8),
    # GELU never goes below -0.171, which 16 steps reach if the peak counts as at least 2.56.
    "gelu.min_peak": np.array(2.56, dtype=np.float32),
    "gelu.step": np.array(1 / 239, dtype=np.float32),
    "gelu.zero": np.array(16, dtype=np.uint8),
}


def quantise_graph(folder: Path, samples: Sequence[Window]) -> None:
    """Write the int8 graph and its weights beside the float32 ones."""
    model = onnx.load(folder / FLOAT_GRAPH_FILE, load_external_data=False)
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    matrices = {
        node.output[0]: stored[node.input[0]]
        for node in graph.node
        if node.op_type == "Transpose"
        and node.input[0] in stored
        and min(stored[node.input[0]].dims) >= _SMALLEST_MATRIX_SIDE
    }
    products = [n for n in graph.node if n.op_type == "MatMul" and n.input[1] in matrices]
    made_by = {node.output[0]: node.op_type for node in graph.node}
    inputs = list(dict.fromkeys(node.input[0] for node in products))

    weights: dict[str, NDArray[Any]] = {}
    replacements: dict[str, list[NodeProto]] = {}
    for name, sample in _sampled_values(model, folder, inputs, samples):
        users = {
            n.output[0]: _load(matrices[n.input[1]], folder) for n in products if n.input[0] == name
        }
        together = np.hstack(list(users.values()))
        smoothing = np.ones(len(together), dtype=np.float32)
        nodes, source = [], name
        if made_by[name] == "LayerNormalization":
            sizes = _root_mean_square(sample)
            smoothing = np.sqrt((sizes + 0.01) / (_root_mean_square(together.T) + 1e-6))
            weights[f"{name}.smoothing"], source = 1 / smoothing, f"{name}.smooth"
            nodes.append(helper.make_node("Mul", [name, f"{name}.smoothing"], [source]))
        kind = "gelu" if made_by[name] == "Gelu" else "signed"
        nodes += _quantise_tokens(source, len(together), kind)
        values, scales = round_weights(together * smoothing[:, None], sample / smoothing)
        stop = 0
        for product, matrix in users.items():
            start, stop = stop, stop + matrix.shape[1]
            weights[f"{product}.int8"] = np.ascontiguousarray(values[:, start:stop])
            weights[f"{product}.scales"] = scales[start:stop]
            replacements[product], nodes = [*nodes, _multiply(source, product, kind)], []
    # Unlike save_file, this tells of a full disk by an OSError.
    (folder / INT8_WEIGHTS_FILE).write_bytes(save(weights))

    nodes = [new for node in graph.node for new in replacements.get(node.output[0], [node])]
    needed = {name for node in nodes for name in node.input}
    nodes = [node for node in nodes if node.output[0] in needed or node.output[0] not in matrices]
    _save(model, nodes, folder)


def _load(tensor: TensorProto, folder: Path) -> Floats:
    """Read a linear layer's weights as [inputs, outputs], leaving the graph's reference."""
    return numpy_helper.to_array(TensorProto.FromString(tensor.SerializeToString()), str(folder)).T


def _root_mean_square(rows: Floats) -> Floats:
    means: Floats = np.square(rows).mean(axis=0)
    return np.sqrt(means)


def _sampled_values(
    model: ModelProto, folder: Path, names: list[str], samples: Sequence[Window]
) -> Iterator[tuple[str, Floats]]:
    """Run the float32 graph on sample text, and yield the named values as [tokens, channels]."""
    if not names:
        return
    probed, file = ModelProto.FromString(model.SerializeToString()), folder / "probed.onnx"
    probed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    file.write_bytes(probed.SerializeToString())
    session = open_session(file)
    file.unlink()
    runs = [session.run(names, {GRAPH_INPUT: window.ids[None]}) for window in samples]
    del session
    for name, *values in zip(names, *runs, strict=True):
        yield name, np.vstack([each.reshape(-1, each.shape[-1]) for each in values])


def _quantise_tokens(name: str, width: int, kind: str) -> list[NodeProto]:
    """Make `name.steps`, each token's scale, and `name.uint8`."""
    node = helper.make_node
    # Taking GELU's values as their sizes spares a pass over the widest values of the graph.
    sizes = name if kind == "gelu" else f"{name}.sizes"
    return [
        *([] if kind == "gelu" else [node("Abs", [name], [sizes])]),
        node("ReduceMax", [sizes, "int8.last_axis"], [f"{name}.largest"]),
        node("Max", [f"{name}.largest", f"{kind}.min_peak"], [f"{name}.peak"]),
        node("Mul", [f"{name}.peak", f"{kind}.step"], [f"{name}.steps"]),
        node("Shape", [f"{name}.peak"], [f"{name}.shape"]),
        node("Expand", [f"{kind}.zero", f"{name}.shape"], [f"{name}.zeros"]),
        node(
            "QuantizeLinear",
            [name, f"{name}.steps", f"{name}.zeros"],
            [f"{name}.uint8"],
            axis=-1,
            block_size=width,
        ),
    ]


def _multiply(activations: str, product: str, kind: str) -> NodeProto:
    inputs = [
        f"{activations}.uint8",
        f"{product}.int8",
        f"{activations}.steps",
        f"{product}.scales",
        f"{kind}.zero",
    ]
    return helper.make_node("MatMulIntegerToFloat", inputs, [product], domain=_RUNTIME_DOMAIN)


def _save(model: ModelProto, nodes: list[NodeProto], folder: Path) -> None:
    graph = model.graph
    needed = {name for node in nodes for name in node.input}
    initializers = [
        *graph.initializer,
        *weight_references(folder / INT8_WEIGHTS_FILE).values(),
        *(numpy_helper.from_array(value, name) for name, value in _CONSTANTS.items()),
    ]
    used = [tensor for tensor in initializers if tensor.name in needed]
    versions = [("", _OPSET_WITH_BLOCK_SCALES), (_RUNTIME_DOMAIN, 1)]
    quantised = helper.make_model(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, used),
        opset_imports=[helper.make_opsetid(*version) for version in versions],
        ir_version=10,
    )
    (folder / INT8_GRAPH_FILE).write_bytes(quantised.SerializeToString())
