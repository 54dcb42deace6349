"""Settings that apply to every tool, as ArcGIS's environments do."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import ParameterError
from .declaration import Kind, Parameter
from .values import convert

ENVIRONMENT_PARAMETERS = (
    Parameter(
        "processor_type",
        "Processor Type",
        Kind.TEXT,
        "CPU or GPU. When empty, a usable GPU is used.",
        choices=("CPU", "GPU"),
    ),
    Parameter("gpu_id", "GPU ID", Kind.INTEGER, "The GPU to use; the first is 0.", limits=(0, 255)),
    Parameter(
        "parallel_processing_factor",
        "Parallel Processing Factor",
        Kind.TEXT,
        "The number of threads, or a share of the cores such as 50%. When empty, all cores.",
    ),
    Parameter(
        "overwrite_output",
        "Overwrite Output",
        Kind.BOOLEAN,
        "Replace an output that exists. Other layers in its container are never touched.",
        default=False,
    ),
    Parameter(
        "workspace",
        "Workspace",
        Kind.TEXT,
        "The folder, geodatabase or GeoPackage in which relative paths start.",
    ),
    Parameter(
        "output_coordinate_system",
        "Output Coordinate System",
        Kind.TEXT,
        "The coordinate system of output points, as an EPSG code or WKT. When empty, WGS 84.",
    ),
)


@dataclass(frozen=True)
class Environment:
    """Where and how a tool runs. docs/parameters.md describes each setting."""

    processor_type: str | None = None
    gpu_id: int | None = None
    parallel_processing_factor: int | str | None = None
    overwrite_output: bool = False
    workspace: str | Path | None = None
    output_coordinate_system: int | str | None = None

    def __post_init__(self) -> None:
        for setting in ENVIRONMENT_PARAMETERS:
            object.__setattr__(self, setting.name, convert(setting, getattr(self, setting.name)))
        _ = self.n_threads

    @property
    def n_threads(self) -> int:
        """The number of threads that a tool may keep busy."""
        affinity = getattr(os, "sched_getaffinity", None)
        n_cores = len(affinity(0)) if affinity else os.cpu_count() or 1
        factor = str(self.parallel_processing_factor or "100%")
        number = factor.removesuffix("%").strip()
        if not number.isdecimal():
            raise ParameterError(
                "parallel_processing_factor",
                f"{factor!r} is not valid. Give a number of threads, or a share such as 50%.",
            )
        wanted = int(number) * n_cores // 100 if factor.endswith("%") else int(number)
        return min(max(wanted, 1), n_cores)
