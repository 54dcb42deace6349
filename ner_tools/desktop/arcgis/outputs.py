"""Keep ArcGIS from deleting what a run must not lose.

An output parameter whose data exists is refused (error 000725), or, with overwriting on, ArcGIS
may delete that data before the tool starts. Esri's tools that change a table take it as an input.
So a table that is to be updated moves, during validation, to an input of its own.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import arcpy

from ...core.errors import ParameterError
from ...core.paths import package_in
from ...core.progress import first_few
from ...parameters.declaration import OUTPUTS, UPDATE_OUTPUT, Kind, Parameter, Tool, Values
from . import paths, reading
from .dialog import existing_name

_PLACEHOLDER = "updated_in_place"
# What Train and Pretrain write besides the package, and what the system adds to any folder.
_OWN_FILES = frozenset(
    "model_metrics.html config.json model.safetensors tokenizer.json tokenizer_config.json "
    "special_tokens_map.json desktop.ini thumbs.db .ds_store".split()
)


def is_updating(boxes: dict[str, Any]) -> bool:
    """Tell whether the run is to update its output."""
    return UPDATE_OUTPUT in boxes and bool(boxes[UPDATE_OUTPUT].value)


def box_with_path(output: Parameter, boxes: dict[str, Any]) -> Any:
    """Return the box that holds an output's path, wherever `protect` or the user has put it."""
    box = boxes[output.name]
    return boxes.get(existing_name(output), box) if _has_placeholder(box) else box


def protect(output: Parameter, path: str | None, boxes: dict[str, Any]) -> None:
    """Take data that must survive out of an output table's box. `path` is that table, resolved.

    Should ArcGIS not keep a change to an output, `risks` tells the user to make it.
    """
    box, existing = boxes[output.name], boxes.get(existing_name(output))
    if existing is not None:
        if not is_updating(boxes):
            if _has_placeholder(box):
                box.value, existing.value = existing.valueAsText, None
        elif not _has_placeholder(box) and _may_move(path, existing.valueAsText):
            existing.value = existing.valueAsText or path
            box.value = os.path.join(tempfile.gettempdir(), f"{_PLACEHOLDER}_{output.name}")
        is_wanted = is_updating(boxes) and box.enabled
        existing.enabled = is_wanted or bool(existing.valueAsText) or _has_placeholder(box)
    if path and _is_geopackage(path) and not _has_placeholder(box):
        # The whole file would go, with its other layers.
        box.value = paths.with_layer(path)


def _has_placeholder(box: Any) -> bool:
    return paths.split(box.valueAsText or "")[1].startswith(_PLACEHOLDER)


def _may_move(output: str | None, to_update: str | None) -> bool:
    if output and to_update:
        return paths.is_same(output, paths.in_workspace(to_update))
    return bool(to_update or (output and exists(output)))


def exists(path: str) -> bool:
    """Tell whether a table or file is there. ArcGIS lists only the file types that it knows."""
    return os.path.exists(path) or bool(arcpy.Exists(path))


def risks(
    tool: Tool, boxes: dict[str, Any], values: Values, inputs: list[str]
) -> Iterator[ParameterError]:
    """Yield a problem for each output whose deletion by ArcGIS would lose other data."""
    named = [each for each in tool.parameters if each.kind in OUTPUTS and values[each.name]]
    for output in tool.parameters:
        text = boxes[output.name].valueAsText
        existing = boxes.get(existing_name(output))
        if output.kind not in OUTPUTS or not text or box_with_path(output, boxes) is existing:
            continue
        path = paths.in_workspace(text) if output.kind is Kind.OUT_TABLE else _in_folder(text)
        # ArcGIS deletes the box's path. The run writes another if that was a bare name.
        written = values[output.name] or path
        if existing is not None and is_updating(boxes) and (exists(path) or exists(written)):
            problem = (
                f"ArcGIS may delete this table before it is updated. Give it as "
                f"{existing.displayName}, and enter {_PLACEHOLDER} here."
            )
        elif existing is not None and existing.valueAsText:
            problem = (
                f"{existing.displayName} names a table too. Clear that, or enter {_PLACEHOLDER} "
                "here and turn updating on."
            )
        elif any(paths.is_same(one, each) for one in (path, written) for each in inputs):
            problem = "it is the input, which would be lost. Name another."
        elif twins := [each for each in named if _is_same_output(each, output, values)]:
            problem = f"it is also {twins[0].label}. Name another."
        elif any(Path(each).is_relative_to(path) for each in inputs):
            problem = "it holds an input, and ArcGIS may empty it first. Name another."
        elif others := _other_files(Path(path)):
            problem = (
                f"the folder holds other files ({first_few(others)}), and ArcGIS may empty it "
                "first. Name a new folder."
            )
        elif output.kind is Kind.OUT_TABLE and _is_container(written):
            problem = "it is not a table, and all that it holds would be lost. Name a table in it."
        elif _is_geopackage(path):
            problem = f"ArcGIS may delete this file. Name a layer in it, as in {path}/incidents."
        else:
            continue
        yield ParameterError(output.name, problem)


def _is_same_output(other: Parameter, output: Parameter, values: Values) -> bool:
    """Of tables that arcpy writes, the engine sees only exchange files, so it cannot tell this."""
    path = values[output.name]
    return other is not output and bool(path) and paths.is_same(values[other.name], path)


def _in_folder(text: str) -> str:
    return os.path.abspath(os.path.join(os.path.dirname(paths.in_workspace("any.file")), text))


def _is_geopackage(path: str) -> bool:
    return path.lower().endswith(".gpkg") and os.path.isfile(path)


def _is_container(path: str) -> bool:
    is_database = paths.is_in_geodatabase(path) or paths.needs_arcpy(path)
    is_there = exists(path) or path.casefold() in ("memory", "in_memory")
    return is_database and is_there and not reading.is_table(path)


def _other_files(folder: Path) -> list[str]:
    if not folder.is_dir():
        return []
    package = package_in(folder)
    own = {*_OWN_FILES, package.name.lower(), package.with_suffix(".emd").name.lower()}
    return sorted(
        name
        for name in os.listdir(folder)
        if name.lower() not in own and not name.startswith(".ner-tools-")
    )
