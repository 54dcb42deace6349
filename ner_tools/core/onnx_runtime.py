"""ONNX Runtime with its telemetry off. Import this before any library that loads it."""

import os

# The official wheels report usage unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

__all__ = ["onnxruntime"]

onnxruntime.disable_telemetry_events()
