"""Rewrite a float32 graph's large matrix products in int8.

Weights get a scale for each output channel, and activations a scale for each token. ONNX
Runtime's own quantiser has one activation scale for a whole batch, so an outlier in one token
coarsens all the others: that triples the error, and makes a text depend on its neighbours.

A few channels of each normalised layer are far larger than the rest. Part of their size is moved
into the weights first (SmoothQuant; Xiao and others, 2023).
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import save_file

from ...packages.layout import FLOAT_GRAPH_FILE, INT8_GRAPH_FILE, INT8_WEIGHTS_FILE
from ..windows import Window
from .runtime import GRAPH_INPUT, open_session
from .stored_weights import weight_references

# Without VNNI a CPU adds two products in 16 bits. 2 * 255 * 64 fits; 2 * 255 * 127 saturates.
_WEIGHT_RANGE = 64
_SMALLEST_MATRIX_SIDE = 64
_RUNTIME_DOMAIN = "com.microsoft"
_OPSET_WITH_BLOCK_SCALES = 21
_CONSTANTS = {
    "int8.last_axis": np.array([-1]),
    "int8.least_peak": np.array(1e-12, dtype=np.float32),
    "int8.gelu_floor": np.array(0.171, dtype=np.float32),
    "int8.step": np.array(1 / 127, dtype=np.float32),
    "int8.zero": np.array(128, dtype=np.uint8),
}

Floats = NDArray[np.float32]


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
    inputs = dict.fromkeys(node.input[0] for node in products)
    normalised = [name for name in inputs if made_by[name] == "LayerNormalization"]
    sizes = _channel_sizes(model, folder, normalised, samples)

    weights: dict[str, NDArray[Any]] = {}
    replacements: dict[str, list[NodeProto]] = {}
    for name in inputs:
        users = {
            n.output[0]: _load(matrices[n.input[1]], folder) for n in products if n.input[0] == name
        }
        together = np.hstack(list(users.values()))
        smoothing = np.ones(len(together), dtype=np.float32)
        nodes, source = [], name
        if name in sizes:
            smoothing = np.sqrt((sizes[name] + 0.01) / (_root_mean_square(together.T) + 1e-6))
            weights[f"{name}.smoothing"], source = 1 / smoothing, f"{name}.smooth"
            nodes.append(helper.make_node("Mul", [name, f"{name}.smoothing"], [source]))
        nodes += _quantise_tokens(source, len(together), is_gelu=made_by[name] == "Gelu")
        for product, matrix in users.items():
            values, scales = _quantise_matrix(matrix * smoothing[:, None])
            weights |= {f"{product}.int8": values, f"{product}.scales": scales}
            replacements[product], nodes = [*nodes, *_multiply(source, product)], []
    save_file(weights, folder / INT8_WEIGHTS_FILE)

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


def _channel_sizes(
    model: ModelProto, folder: Path, names: list[str], samples: Sequence[Window]
) -> dict[str, Floats]:
    """Run the float32 graph on sample text, and measure each channel of the named values."""
    if not names:
        return {}
    probed, file = ModelProto.FromString(model.SerializeToString()), folder / "probed.onnx"
    probed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    file.write_bytes(probed.SerializeToString())
    session = open_session(file)
    file.unlink()
    runs = [session.run(names, {GRAPH_INPUT: window.ids[None]}) for window in samples]
    return {
        name: _root_mean_square(np.vstack([each.reshape(-1, each.shape[-1]) for each in values]))
        for name, *values in zip(names, *runs, strict=True)
    }


def _quantise_matrix(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / np.float32(_WEIGHT_RANGE)
    return np.ascontiguousarray(np.rint(matrix / scales), dtype=np.int8), scales


def _quantise_tokens(name: str, width: int, *, is_gelu: bool) -> list[NodeProto]:
    """Make `name.peak`, each token's largest magnitude, and `name.uint8`."""
    node = helper.make_node
    # GELU never goes below -0.171, which spares a pass over the widest values of the graph.
    sizes, floor = (name, "int8.gelu_floor") if is_gelu else (f"{name}.sizes", "int8.least_peak")
    return [
        *([] if is_gelu else [node("Abs", [name], [sizes])]),
        node("ReduceMax", [sizes, "int8.last_axis"], [f"{name}.largest"]),
        node("Max", [f"{name}.largest", floor], [f"{name}.peak"]),
        node("Mul", [f"{name}.peak", "int8.step"], [f"{name}.steps"]),
        node("Shape", [f"{name}.peak"], [f"{name}.shape"]),
        node("Expand", ["int8.zero", f"{name}.shape"], [f"{name}.zeros"]),
        node(
            "QuantizeLinear",
            [name, f"{name}.steps", f"{name}.zeros"],
            [f"{name}.uint8"],
            axis=-1,
            block_size=width,
        ),
    ]


def _multiply(activations: str, product: str) -> list[NodeProto]:
    inputs = [
        f"{activations}.uint8",
        f"{product}.int8",
        f"{activations}.steps",
        f"{product}.scales",
        "int8.zero",
    ]
    return [helper.make_node("MatMulIntegerToFloat", inputs, [product], domain=_RUNTIME_DOMAIN)]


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
