"""Keep a dialog in step with its values, and show errors before the run."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import arcpy

from ...core.errors import ParameterError
from ...core.fields import LONGITUDE
from ...parameters.declaration import INPUT_DATA, Kind, Parameter, Tool, Values
from ...parameters.shared import OUT_MAP
from ..engine import EngineError, find_engine
from ..suggestions import ask_engine, pick_list
from . import outputs, paths, reading
from .datatypes import datatypes
from .dialog import RESULT_POINTS, RESULT_TABLE, ready_made_name, set_filter
from .values import reviewed, sources
from .writing import ESRI_TYPES

_ALREADY_EXISTS, _DOES_NOT_EXIST = "000725", "000732"
_READ = (*INPUT_DATA, Kind.MODEL, Kind.LOCATOR)


def update_parameters(tool: Tool, boxes: dict[str, Any]) -> None:
    """Show what applies, offer values, and describe the outputs to the next tool in a model."""
    for declared in tool.parameters:
        if (picker := boxes.get(ready_made_name(declared))) is not None and picker.valueAsText:
            boxes[declared.name].value, picker.value = picker.valueAsText, None
    values, problems = reviewed(tool, boxes)
    faulty = {problem.parameter for problem in problems}
    for declared in tool.parameters:
        box = boxes[declared.name]
        # Pro hides a disabled parameter, so one that could block the run stays in view.
        is_set = bool(box.valueAsText) and values[declared.name] != declared.default
        applies = declared.applies is None or declared.applies(values)
        box.enabled = applies or is_set or declared.name in faulty
        if declared.kind is Kind.OUT_TABLE:
            outputs.protect(declared, values[declared.name], boxes)
            _describe_output(tool, declared, boxes, values)
        elif box.enabled and (declared.suggestions or declared.open_choices):
            _offer(tool, declared, boxes, values)
    for derived in tool.derived:
        if path := derived.derive and derived.derive(values):
            boxes[derived.name].value = path


def update_messages(tool: Tool, boxes: dict[str, Any]) -> None:
    """Mark each parameter that would make the run fail."""
    values, problems = reviewed(tool, boxes)
    declared = {each.name: each for each in tool.parameters}
    for each in tool.parameters:
        _clear_needless_message(each, boxes)
    for problem in (*problems, *_missing_files(tool, boxes, values)):
        box = outputs.box_with_path(declared[problem.parameter], boxes)
        # ArcGIS has its own mark for a required parameter that is empty.
        if not box.hasError() and (box.valueAsText or box.parameterType != "Required"):
            box.setErrorMessage(_sentence(problem))
    # These replace the advice of "already exists", which is to turn overwriting on.
    for risk in outputs.risks(tool, boxes, values, _input_paths(tool, boxes, values)):
        boxes[risk.parameter].setErrorMessage(_sentence(risk))
    try:
        find_engine()
    except EngineError as error:
        boxes[tool.parameters[0].name].setErrorMessage(str(error))


def _sentence(problem: ParameterError) -> str:
    return problem.problem[0].upper() + problem.problem[1:]


def _clear_needless_message(declared: Parameter, boxes: dict[str, Any]) -> None:
    box = boxes[declared.name]
    message = box.message or ""
    is_rewritten = declared.name == OUT_MAP.name and outputs.is_updating(boxes)
    may_be_name = declared.kind in _READ and "GPString" in datatypes(declared)
    # Taken for a file, a table in a feature dataset or in memory has no folder. The run checks it.
    may_lack_folder = declared.kind is Kind.OUT_TABLE
    if (is_rewritten and _ALREADY_EXISTS in message) or (
        (may_be_name or may_lack_folder) and _DOES_NOT_EXIST in message
    ):
        box.clearMessage()


def _missing_files(tool: Tool, boxes: dict[str, Any], values: Values) -> Iterator[ParameterError]:
    for each in tool.parameters:
        value = values[each.name]
        if each.kind in (Kind.MODEL, Kind.LOCATOR) and value:
            is_file = Path(value).suffix.lower()[1:] in each.suffixes
            if is_file and not (Path(value).exists() or boxes[each.name].isInputValueDerived()):
                yield ParameterError(each.name, f"{value} does not exist.")


def _input_paths(tool: Tool, boxes: dict[str, Any], values: Values) -> list[str]:
    found: list[str] = []
    for each in tool.parameters:
        value = values[each.name]
        if value and (each.kind in _READ or each.name == "model_backbone"):
            found += value if isinstance(value, list) else [value]
        if each.kind in INPUT_DATA:
            layers = (source for _, source in sources(each, boxes[each.name]))
            found += [arcpy.Describe(one).catalogPath for one in layers if arcpy.Exists(one)]
    return found


def _offer(tool: Tool, declared: Parameter, boxes: dict[str, Any], values: Values) -> None:
    """Fill a pick-list. Listing what was typed keeps ArcGIS from refusing it."""

    def tables_in(name: str) -> list[Any]:
        table = next(each for each in tool.parameters if each.name == name)
        return [source for _, source in sources(table, boxes[name])]

    def field_names(name: str) -> list[str]:
        return [field for table in tables_in(name) for field in reading.field_names(table)]

    def is_layer(name: str) -> bool:
        return any(map(reading.is_layer, tables_in(name)))

    box = boxes[declared.name]
    if declared.kind is Kind.PAIRS and declared.suggestions and declared.suggestions.fields_of:
        target, offered = box.filters[1], []
        typed = [str(row[1]) for row in box.values or () if row[1]]
    elif declared.kind in (Kind.TEXT, Kind.LABELS):
        target, offered = box.filter, list(declared.choices)
        typed = [box.valueAsText] if declared.kind is Kind.TEXT else box.values or []
    else:
        return
    if declared.suggestions:
        offered += pick_list(declared.suggestions, values, field_names, is_layer)
    listed = [*offered, *map(str, filter(None, typed))] if offered else []
    set_filter(target, "ValueList", dict.fromkeys(listed))


def _describe_output(
    tool: Tool, declared: Parameter, boxes: dict[str, Any], values: Values
) -> None:
    if declared.output_fields is None:
        return
    fields = declared.output_fields(values, ask_engine(declared.suggestions, values))
    described = [boxes[declared.name]]
    if declared is tool.main_table:
        described.append(boxes[RESULT_POINTS if LONGITUDE in fields else RESULT_TABLE])
        boxes[RESULT_POINTS].value = boxes[RESULT_TABLE].value = None
        table = values[declared.name]
        # A table that is to be updated is in no output before the run, not even a derived one.
        if table and paths.is_in_geodatabase(table) and not outputs.is_updating(boxes):
            described[-1].value = table
    for schema in filter(None, (box.schema for box in described)):
        if schema.type == "Feature":
            schema.featureTypeRule, schema.featureType = "AsSpecified", "Simple"
            schema.geometryTypeRule, schema.geometryType = "AsSpecified", "Point"
        schema.fieldsRule = "None"
        schema.additionalFields = [_schema_field(each.name, each.type) for each in fields]


def _schema_field(name: str, kind: str) -> Any:
    field = arcpy.Field()
    field.name, field.type = re.sub(r"\W", "_", name), ESRI_TYPES[kind].described
    return field
