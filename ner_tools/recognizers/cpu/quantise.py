"""Rewrite a float32 graph's large matrix products in int8.

Weights get a scale for each output channel, and activations a scale for each token. ONNX
Runtime's own quantiser has one activation scale for a whole batch, so an outlier in one token
coarsens all the others: that triples the error, and makes a text depend on its neighbours.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper
from safetensors.numpy import save_file

from ...packages.layout import FLOAT_GRAPH_FILE, INT8_GRAPH_FILE, INT8_WEIGHTS_FILE
from .stored_weights import weight_references

# Without VNNI a CPU adds two products in 16 bits. 2 * 255 * 64 fits; 2 * 255 * 127 saturates.
_WEIGHT_RANGE = 64
_SMALLEST_MATRIX_SIDE = 64
_RUNTIME_DOMAIN = "com.microsoft"
_CONSTANTS = {
    "int8.last_axis": np.array([-1]),
    "int8.least_peak": np.array(1e-12, dtype=np.float32),
    "int8.step": np.array(1 / 127, dtype=np.float32),
    "int8.zero": np.array(128, dtype=np.uint8),
}


def quantise_graph(folder: Path) -> None:
    """Write the int8 graph and its weights beside the float32 ones."""
    model = onnx.load(folder / FLOAT_GRAPH_FILE, load_external_data=False)
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    transposed = {
        node.output[0]: stored[node.input[0]]
        for node in graph.node
        if node.op_type == "Transpose"
        and node.input[0] in stored
        and min(stored[node.input[0]].dims) >= _SMALLEST_MATRIX_SIDE
    }
    nodes: list[NodeProto] = []
    weights: dict[str, NDArray[Any]] = {}
    quantised_inputs = set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in transposed:
            nodes.append(node)
            continue
        activations, matrix = node.input[0], transposed[node.input[1]]
        if activations not in quantised_inputs:
            quantised_inputs.add(activations)
            nodes += _quantise_tokens(activations)
        if f"{matrix.name}.int8" not in weights:
            loaded = onnx.TensorProto.FromString(matrix.SerializeToString())
            values, scales = _quantise_matrix(numpy_helper.to_array(loaded, str(folder)).T)
            weights |= {f"{matrix.name}.int8": values, f"{matrix.name}.scales": scales}
        nodes += _multiply(activations, matrix.name, node.output[0])
    save_file(weights, folder / INT8_WEIGHTS_FILE)

    needed = {name for node in nodes for name in node.input}
    nodes = [node for node in nodes if node.output[0] in needed or node.output[0] not in transposed]
    needed = {name for node in nodes for name in node.input}
    initializers = [
        *graph.initializer,
        *weight_references(folder / INT8_WEIGHTS_FILE).values(),
        *(numpy_helper.from_array(value, name) for name, value in _CONSTANTS.items()),
    ]
    used = [tensor for tensor in initializers if tensor.name in needed]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, used))
    model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))
    (folder / INT8_GRAPH_FILE).write_bytes(model.SerializeToString())


def _quantise_matrix(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / np.float32(_WEIGHT_RANGE)
    return np.ascontiguousarray(np.rint(matrix / scales), dtype=np.int8), scales


def _quantise_tokens(name: str) -> list[NodeProto]:
    """Make `name.peak`, each token's largest magnitude, and `name.uint8`."""
    node = helper.make_node
    return [
        node("Abs", [name], [f"{name}.sizes"]),
        node("ReduceMax", [f"{name}.sizes", "int8.last_axis"], [f"{name}.largest"]),
        node("Max", [f"{name}.largest", "int8.least_peak"], [f"{name}.peak"]),
        node("Div", [name, f"{name}.peak"], [f"{name}.unit"]),
        node("QuantizeLinear", [f"{name}.unit", "int8.step", "int8.zero"], [f"{name}.uint8"]),
    ]


def _multiply(activations: str, matrix: str, product: str) -> list[NodeProto]:
    inputs = [
        f"{activations}.uint8",
        f"{matrix}.int8",
        "int8.step",
        f"{matrix}.scales",
        "int8.zero",
    ]
    return [
        helper.make_node(
            "MatMulIntegerToFloat", inputs, [f"{product}.raw"], domain=_RUNTIME_DOMAIN
        ),
        helper.make_node("Mul", [f"{product}.raw", f"{activations}.peak"], [product]),
    ]
