"""From declared parameters to arcpy's."""

from typing import Any

import arcpy

from ...parameters.declaration import LISTS, OUTPUTS, Kind, Parameter, Tool
from .datatypes import datatypes

#: An output table may be any kind of file, so these give the map and the next tool in a model
#: the same data under a definite type.
RESULT_POINTS, RESULT_TABLE = "result_points", "result_table"


def existing_name(output: Parameter) -> str:
    """Name the input that holds a table while it is to be updated. See `outputs`."""
    return f"existing_{output.name}"


def ready_made_name(declared: Parameter) -> str:
    """Name the list that fills a model's box, which as a composite type has no list of its own."""
    return f"ready_made_{declared.name}"


def make_parameters(tool: Tool) -> list[Any]:
    """Return a tool's parameters, followed by those that only ArcGIS needs."""
    parameters = [
        _make(each, "Required" if each.required else "Optional") for each in tool.parameters
    ]
    shown = [each.name for each in tool.in_dialog_order]
    for output in tool.updated_outputs:
        parameters.append(_existing(output))
        shown.insert(shown.index(output.name) + 1, existing_name(output))
    for model in tool.parameters:
        # A single name is in the box's label.
        if model.kind is Kind.MODEL and len(model.choices) > 1:
            parameters.append(_ready_made(model))
            shown.insert(shown.index(model.name) + 1, ready_made_name(model))
    parameters += [_make(each, "Derived") for each in tool.derived]
    if tool.main_table:
        parameters += [
            arcpy.Parameter(
                RESULT_POINTS, "Result as Points", "Output", "DEFeatureClass", "Derived"
            ),
            arcpy.Parameter(RESULT_TABLE, "Result as Table", "Output", "DETable", "Derived"),
        ]
    # Scripts need Esri's order, but in the dialog a field belongs under its table.
    shown += [each.name for each in parameters if each.name not in shown]
    for parameter in parameters:
        parameter.displayOrder = shown.index(parameter.name)
    return parameters


def _existing(output: Parameter) -> Any:
    return arcpy.Parameter(
        name=existing_name(output),
        displayName=f"{output.label} to Update",
        direction="Input",
        datatype="GPString",
        parameterType="Optional",
        enabled=False,
        category=output.category or None,
    )


def _ready_made(model: Parameter) -> Any:
    box = arcpy.Parameter(
        ready_made_name(model), "Or Pick a Ready-made Model", "Input", "GPString", "Optional"
    )
    set_filter(box.filter, "ValueList", model.choices)
    return box


def _make(declared: Parameter, necessity: str) -> Any:
    types = datatypes(declared)
    parameter = arcpy.Parameter(
        name=declared.name,
        displayName=declared.label_with_names,
        direction="Output" if declared.kind in OUTPUTS else "Input",
        datatype=types if len(types) > 1 else types[0],
        parameterType=necessity,
        category=declared.category or None,
        multiValue=declared.kind in LISTS,
    )
    if declared.fields_of:
        parameter.parameterDependencies = [declared.fields_of]
    # Esri's help allows filters on a composite type, but how is unconfirmed, so those have none.
    if declared.kind is Kind.PAIRS:
        parameter.columns = [["GPString", title] for title in declared.columns]
        if declared.choices:
            set_filter(parameter.filters[0], "ValueList", declared.choices)
    elif declared.keywords:
        set_filter(parameter.filter, "ValueList", declared.keywords)
    elif declared.limits:
        set_filter(parameter.filter, "Range", declared.limits)
    elif declared.kind is Kind.TEXT and declared.choices:
        set_filter(parameter.filter, "ValueList", declared.choices)
    elif declared.kind is Kind.FIELD and declared.name != "id_field":
        parameter.filter.list = ["Text"]
    elif declared.kind is Kind.OUT_FILE:
        parameter.filter.list = list(declared.suffixes)
    if declared.default is not None:
        parameter.value = declared.default
    return parameter


def set_filter(target: Any, kind: str, values: Any) -> None:
    """Limit a parameter, or a column of one, to a list of values or to a range."""
    target.type = kind
    target.list = list(values)
