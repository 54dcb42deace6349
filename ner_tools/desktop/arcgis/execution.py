"""Run a tool from ArcGIS."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import arcpy

from ...core.errors import LocatorError, OutputError, ParameterError
from ...core.progress import Event
from ...core.staging import refuse_existing
from ...parameters.declaration import INPUT_DATA, Kind, Parameter, Tool
from ...parameters.values import convert
from ..client import Host, find_engine
from ..jobs import Job, new_job
from . import tables
from .validation import reviewed


def execute(tool: Tool, parameters: list[Any]) -> None:
    """Run the engine, and set the outputs."""
    values, problems = reviewed(tool, parameters)
    if problems:
        raise problems[0]
    by_name = {parameter.name: parameter for parameter in parameters}
    # Left on, Cancel would end this script at once and orphan the engine.
    auto_cancelling, arcpy.env.autoCancelling = arcpy.env.autoCancelling, False
    arcpy.SetProgressor("step", tool.label, 0, 100, 1)
    try:
        with new_job(tool, find_engine()) as job:
            own_outputs = _redirect_outputs(tool, values, by_name, job)
            for declared in tool.parameters:
                if declared.kind in INPUT_DATA and values[declared.name]:
                    values[declared.name] = _reachable(
                        declared, by_name[declared.name], values[declared.name], job
                    )
                elif declared.kind is Kind.LOCATOR and values[declared.name]:
                    values[declared.name] = _with_loc_suffix(values[declared.name])
            host = Host(_show, lambda: bool(arcpy.env.isCancelled), _Geocoding().geocode)
            results = job.run(values, _settings(), host)
            for name, destination in own_outputs.items():
                tables.write_table(Path(results[name]), destination)
                results[name] = destination
    finally:
        arcpy.env.autoCancelling = auto_cancelling
        arcpy.ResetProgressor()
    for index, parameter in enumerate(parameters):
        if parameter.name in results:
            parameter.value = results[parameter.name]
            arcpy.SetParameterAsText(index, results[parameter.name])


def _settings() -> dict[str, Any]:
    env = arcpy.env
    system = env.outputCoordinateSystem
    return {
        "processor_type": env.processorType,
        "gpu_id": env.gpuId,
        "parallel_processing_factor": env.parallelProcessingFactor,
        "overwrite_output": bool(env.overwriteOutput),
        "output_coordinate_system": system and (system.factoryCode or system.exportToString()),
    }


def _show(event: Event) -> None:
    if event.kind == "progress":
        arcpy.SetProgressorLabel(event.text)
        arcpy.SetProgressorPosition(round(100 * event.fraction))
    elif event.kind == "warning":
        arcpy.AddWarning(event.text)
    else:
        arcpy.AddMessage(event.text)


def _redirect_outputs(
    tool: Tool, values: dict[str, Any], by_name: dict[str, Any], job: Job
) -> dict[str, str]:
    """Point the engine at a file for each table that arcpy must write, and return those tables."""
    sources = [
        by_name[each.name].valueAsText for each in tool.parameters if each.kind in INPUT_DATA
    ]
    read = {
        _plain(arcpy.Describe(each).catalogPath) for each in sources if each and arcpy.Exists(each)
    }
    redirected = {}
    for declared in tool.parameters:
        table = values[declared.name]
        if declared.kind is not Kind.OUT_TABLE or not table:
            continue
        if _plain(table) in read:
            raise ParameterError(
                declared.name, "it is the input, which would be lost. Name another."
            )
        if tables.needs_arcpy(table):
            refuse_existing(table, exists=arcpy.Exists(table), overwrite=arcpy.env.overwriteOutput)
            if arcpy.Exists(table) and not arcpy.TestSchemaLock(table) and "memory" not in table:
                raise OutputError(
                    f"{table} is locked. Close whatever is editing it, or name another."
                )
            redirected[declared.name] = table
            values[declared.name] = str(job.exchange_file(table))
    return redirected


def _plain(path: str) -> str:
    return os.path.normpath(path.replace("\\", "/")).casefold()


def _reachable(declared: Parameter, parameter: Any, resolved: Any, job: Job) -> Any:
    """Return an input's path, after handing over the rows of any table that only arcpy reaches."""
    several = declared.kind is Kind.TABLES
    names = convert(declared, parameter.valueAsText) if several else [parameter.valueAsText]
    objects = parameter.values if several else [parameter.value]
    paths = []
    for name, given, path in zip(names, objects, resolved if several else [resolved], strict=True):
        # A script can pass a layer object that is in no map, and so has no name to look up.
        source = given if hasattr(given, "definitionQuery") else name
        if tables.is_layer(source) or tables.needs_arcpy(name) or "://" in name:
            path = job.hand_over(*tables.read_table(source, name, geometry=several))
        paths.append(path)
    return paths if several else paths[0]


def _with_loc_suffix(locator: str) -> str:
    """ArcGIS names a locator without its extension."""
    file = tables.in_workspace(f"{locator}.loc")
    return file if os.path.isfile(file) else locator


class _Geocoding:
    """Answers the engine's requests with ArcGIS's own locators."""

    def __init__(self) -> None:
        self._open = cache(lambda path: arcpy.geocoding.Locator(path))

    def geocode(self, path: str, queries: Sequence[str]) -> list[Any]:
        try:
            locator = self._open(path)
            # Writing points to a data set is storage, in the terms of Esri's service.
            return [
                self._best(locator, locator.geocode(query, True, maxResults=2)) for query in queries
            ]
        except (RuntimeError, OSError, ValueError, arcpy.ExecuteError) as error:
            raise LocatorError(f"ArcGIS could not use {path}: {error}") from error

    def _best(self, locator: Any, candidates: list[dict[str, Any]]) -> dict[str, Any] | None:
        if not candidates:
            return None
        best, last = candidates[0], candidates[-1]
        point = arcpy.PointGeometry(best["Shape"], locator.spatialReference)
        point = point.projectAs(arcpy.SpatialReference(tables.WGS84_CODE)).firstPoint
        is_tied = best.get("Score") == last.get("Score") and best.get("Match_addr") != last.get(
            "Match_addr"
        )
        details = {name: best.get(name) for name in ("Score", "Match_addr", "Addr_type")}
        return {**details, "X": point.X, "Y": point.Y, "Status": "T" if is_tied else "M"}
