"""Run a tool from ArcGIS."""

from typing import Any

import arcpy

from ...core.paths import TablePath
from ...core.progress import Event
from ...parameters.declaration import INPUT_DATA, Kind, Parameter, Tool
from ..client import Host
from ..engine import find_engine
from ..jobs import Job, new_job
from . import outputs, paths, reading
from .destinations import Destinations
from .dialog import RESULT_POINTS, RESULT_TABLE
from .geocoding import Locators
from .values import reviewed, sources

_OPENED_BY_ARCGIS = (".gdb", ".gpkg", ".shp", ".dbf", ".csv")


def execute(tool: Tool, boxes: dict[str, Any]) -> None:
    """Run the engine, and set the outputs."""
    values, problems = reviewed(tool, boxes)
    if problems:
        raise problems[0]
    # Left on, Cancel would end this script at once and orphan the engine.
    auto_cancelling, arcpy.env.autoCancelling = arcpy.env.autoCancelling, False
    arcpy.SetProgressor("step", tool.label, 0, 100, 1)
    try:
        with new_job(tool, find_engine()) as job:
            destinations = Destinations(tool, values, job)
            given = values | destinations.files()
            for each in tool.parameters:
                if tool.main_table and _is_updated(each, boxes, values[tool.main_table.name]):
                    # Through a definition query, a report would lose the rows that it hides.
                    given[each.name] = given[tool.main_table.name]
                elif each.kind in INPUT_DATA and values[each.name]:
                    given[each.name] = _reachable(each, boxes[each.name], values[each.name], job)
            host = Host(_show, lambda: bool(arcpy.env.isCancelled), Locators().geocode)
            results = job.run(given, _settings(destinations.system), host)
            results |= destinations.store()
    finally:
        arcpy.env.autoCancelling = auto_cancelling
        arcpy.ResetProgressor()
    if tool.main_table:
        results |= _typed_result(results[tool.main_table.name])
    # Taken for a file, `memory/name` would get the workspace's folder before it.
    with arcpy.EnvManager(workspace=None):
        for index, (name, box) in enumerate(boxes.items()):
            if name in results:
                box.value = results[name]
                arcpy.SetParameterAsText(index, results[name])


def _settings(system: Any) -> dict[str, Any]:
    env = arcpy.env
    return {
        "processor_type": env.processorType,
        "gpu_id": env.gpuId,
        "parallel_processing_factor": env.parallelProcessingFactor,
        "overwrite_output": bool(env.overwriteOutput),
        "output_coordinate_system": reading.system_name(system),
    }


def _show(event: Event) -> None:
    if event.kind == "progress":
        arcpy.SetProgressorLabel(event.text)
        arcpy.SetProgressorPosition(round(100 * event.fraction))
    elif event.kind == "warning":
        arcpy.AddWarning(event.text)
    else:
        arcpy.AddMessage(event.text)


def _is_updated(declared: Parameter, boxes: dict[str, Any], output: str) -> bool:
    """Tell whether an input table is the very one that the run updates."""
    if declared.kind is not Kind.TABLE or not outputs.is_updating(boxes):
        return False
    return any(
        arcpy.Exists(source) and paths.is_same(arcpy.Describe(source).catalogPath, output)
        for _, source in sources(declared, boxes[declared.name])
    )


def _reachable(declared: Parameter, box: Any, resolved: Any, job: Job) -> Any:
    """Return an input's path, after handing over the rows of any table that only arcpy reaches."""
    several = declared.kind is Kind.TABLES
    found = []
    for (name, source), path in zip(
        sources(declared, box), resolved if several else [resolved], strict=True
    ):
        if reading.is_layer(source) or (paths.needs_arcpy(name) and arcpy.Exists(source)):
            # Of a single table, only points matter: they may have been placed by hand.
            geometry = several or (
                declared.kind is Kind.TABLE and reading.shape_type(source) == "Point"
            )
            if rasters := [each.name for each in arcpy.ListFields(source) if each.type == "Raster"]:
                arcpy.AddWarning(f"Raster fields of {name} are not copied: {', '.join(rasters)}.")
            path = str(job.hand_over(*reading.read_table(source, name, geometry=geometry)))
        found.append(path)
    return found if several else found[0]


def _typed_result(table: str) -> dict[str, str]:
    is_opened = TablePath.parse(table).suffix in _OPENED_BY_ARCGIS or paths.needs_arcpy(table)
    if not is_opened or not arcpy.Exists(table):
        return {}
    return {RESULT_POINTS if reading.shape_type(table) else RESULT_TABLE: table}
