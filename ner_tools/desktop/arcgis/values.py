"""Read a dialog's values, and check them as the engine will."""

import os
import re
from pathlib import Path
from typing import Any

import arcpy

from ...core.errors import ParameterError
from ...parameters.declaration import Kind, Parameter, Tool
from ...parameters.resolution import built_in_name, review
from ...parameters.values import convert, is_unset
from . import outputs, paths

_CONTAINER = re.compile(r"\.(gdb|gpkg|sde|geodatabase|ags)[\\/]", re.IGNORECASE)


def reviewed(tool: Tool, boxes: dict[str, Any]) -> tuple[dict[str, Any], list[ParameterError]]:
    """Return the values and their problems. A table that only arcpy reaches keeps its own name."""
    given = {each.name: _value(each, boxes) for each in tool.parameters}
    own = {
        each.name: paths.in_workspace(given[each.name])
        for each in tool.parameters
        if each.kind is Kind.OUT_TABLE and given[each.name] and paths.needs_arcpy(given[each.name])
    }
    values, problems = review(tool, given, arcpy.env.workspace)
    return values | own, [problem for problem in problems if problem.parameter not in own]


def table_path(text: str) -> str:
    """Return the table that an output's box means."""
    is_whole = Path(text).suffix or _CONTAINER.search(text)
    return text if is_whole else paths.as_typed(text)


def sources(declared: Parameter, box: Any) -> list[tuple[str, Any]]:
    """List each table of an input: its name, and what to give arcpy for it."""
    if not box.valueAsText:
        return []
    if declared.kind is Kind.TABLES:
        given = list(zip(convert(declared, box.valueAsText), box.values, strict=True))
    else:
        given = [(box.valueAsText, box.value)]
    # A script can pass a layer object that is in no map, and so has no name to look up.
    return [(name, each if hasattr(each, "definitionQuery") else name) for name, each in given]


def _value(declared: Parameter, boxes: dict[str, Any]) -> Any:
    box = boxes[declared.name]
    text = box.valueAsText
    if not text:
        return None
    match declared.kind:
        case Kind.INTEGER | Kind.NUMBER | Kind.BOOLEAN:
            # As text, a number would follow the user's locale.
            return box.value
        case Kind.PAIRS:
            rows = ([None if is_unset(cell) else str(cell) for cell in row] for row in box.values)
            return list(filter(any, rows))
        case Kind.OUT_TABLE:
            text = outputs.box_with_path(declared, boxes).valueAsText
            return text and table_path(text)
        case Kind.TABLES:
            names = convert(declared, text)
            return [built_in_name(declared, paths.as_typed(each)) or each for each in names]
        case Kind.MODEL | Kind.LOCATOR:
            return _reference(declared, text)
    return text


def _reference(declared: Parameter, text: str) -> str:
    if declared.kind is Kind.LOCATOR and not built_in_name(declared, text):
        # ArcGIS names a locator without its extension.
        file = paths.in_workspace(f"{text}.loc")
        if os.path.isfile(file):
            return file
    is_file = Path(text).suffix.lower()[1:] in declared.suffixes or ".ags" in text.lower()
    return text if is_file else paths.as_typed(text)
