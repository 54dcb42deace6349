"""Choose the processor, without importing torch on a machine that has no GPU."""

import ctypes
import sys

from ..core.errors import ModelError
from ..parameters.environment import Environment

CPU = "cpu"


def choose_device(env: Environment) -> str:
    """Return `cpu` or `cuda:N`. With no processor type, a usable GPU is taken.

    Raises:
        ModelError: A GPU was asked for and cannot be used.
    """
    if env.processor_type == "CPU":
        return CPU
    gpu_id = env.gpu_id or 0
    obstacle = _gpu_obstacle(gpu_id)
    if obstacle is None:
        return f"cuda:{gpu_id}"
    if env.processor_type == "GPU":
        raise ModelError(
            f"A GPU was asked for, but {obstacle}. Set the processor type to CPU, or, on a machine "
            "with an NVIDIA GPU, run `python bootstrap.py --gpu` to install torch with CUDA."
        )
    return CPU


def describe_device(device: str, n_threads: int) -> str:
    """Name a device for a message."""
    if device == CPU:
        return f"the CPU ({n_threads} thread{'s' if n_threads > 1 else ''})"
    return f"GPU {device.partition(':')[2]}"


def _gpu_obstacle(gpu_id: int) -> str | None:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "no NVIDIA driver is installed"
    if driver.cuInit(0) != 0:
        return "the NVIDIA driver finds no GPU"
    import torch

    if not torch.cuda.is_available():
        return "the installed torch cannot use CUDA"
    if gpu_id >= torch.cuda.device_count():
        return f"there is no GPU {gpu_id} (the first is 0)"
    return None
