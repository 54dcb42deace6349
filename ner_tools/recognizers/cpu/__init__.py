"""The CPU path: ONNX graphs, in int8 where that gives the same answers."""
