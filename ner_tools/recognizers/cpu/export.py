"""Trace a torch network into a float32 graph."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import nn

from ...core.errors import ModelError, first_line
from ...packages.layout import WEIGHTS_FILE
from .runtime import GRAPH_INPUT, GRAPH_OUTPUT
from .stored_weights import weight_references

_OPSET = 20


def export_graph(network: nn.Module, example: NDArray[Any], graph: Path, prefix: str = "") -> None:
    """Write the graph of a network whose weights are already saved beside it.

    Args:
        example: The input for one text.
        prefix: What the saved weights' names have before the network's own names for them.
    """
    traced = io.BytesIO()
    try:
        with warnings.catch_warnings(action="ignore"):
            # The tracing exporter is three times quicker than its successor, and keeps the
            # weights' names. A trace can fix a shape by mistake, so the caller tests the graph.
            torch.onnx.export(
                network.eval(),
                (torch.from_numpy(np.stack([example] * 2)),),
                traced,  # type: ignore[arg-type]
                dynamo=False,
                export_params=False,
                do_constant_folding=False,
                opset_version=_OPSET,
                input_names=[GRAPH_INPUT],
                output_names=[GRAPH_OUTPUT],
                dynamic_axes={
                    name: {0: "texts", 1: "tokens"} for name in (GRAPH_INPUT, GRAPH_OUTPUT)
                },
            )
    except RuntimeError as error:
        raise ModelError(
            f"This architecture cannot be converted for the CPU ({first_line(error)}). Choose "
            "another, such as distilroberta-base."
        ) from error
    model = onnx.load_from_string(traced.getvalue())
    stored = weight_references(graph.with_name(WEIGHTS_FILE))
    for weight in model.graph.input[1:]:
        tensor = stored[prefix + weight.name.removeprefix("model.")]
        tensor.name = weight.name
        model.graph.initializer.append(tensor)
    del model.graph.input[1:]
    for node in model.graph.node:
        # These hold stack traces, with the paths of the machine that trained the model.
        node.ClearField("doc_string")
    graph.write_bytes(model.SerializeToString())
