"""From declared parameters to those of Processing."""

from typing import Any

from qgis import core

from ...parameters.declaration import Kind, Parameter, Tool

#: QGIS has no parameter for "a folder or a layer", so such an input gets a second box.
LAYER_SUFFIX, FILE_SUFFIX = "_layer", "_file"


def make_parameters(tool: Tool, declared: Parameter) -> list[Any]:
    """Return the one or two boxes of a parameter."""
    boxes = _boxes(tool, declared)
    flags = core.QgsProcessingParameterDefinition
    for box in boxes:
        box.setHelp(declared.help)
        if not declared.required or len(boxes) > 1:
            box.setFlags(box.flags() | flags.FlagOptional)
        # Nearly every run wants points, so the locator stays in view.
        if declared.category and declared.kind is not Kind.LOCATOR and not box.isDestination():
            box.setFlags(box.flags() | flags.FlagAdvanced)
    return boxes


def _boxes(tool: Tool, declared: Parameter) -> list[Any]:
    name, label, default = declared.name, declared.label, declared.default
    any_table = [core.QgsProcessing.TypeVector]
    match declared.kind:
        case Kind.SOURCE:
            folder = core.QgsProcessingParameterFile.Folder
            label = label.removesuffix(" Folder or Table")
            return [
                core.QgsProcessingParameterFile(name, f"{label}: a folder or file", folder),
                core.QgsProcessingParameterFeatureSource(
                    name + LAYER_SUFFIX, f"{label}: or a layer", any_table
                ),
            ]
        case Kind.TABLE:
            return [core.QgsProcessingParameterFeatureSource(name, label, any_table)]
        case Kind.TABLES:
            return [
                core.QgsProcessingParameterMultipleLayers(name, label, any_table[0]),
                core.QgsProcessingParameterFile(
                    name + FILE_SUFFIX, f"{label}: and a file that is no layer"
                ),
            ]
        case Kind.FIELD | Kind.FIELDS:
            table = next(each for each in tool.parameters if each.name == declared.fields_of)
            parent = table.name + LAYER_SUFFIX * (table.kind is Kind.SOURCE)
            several = declared.kind is Kind.FIELDS
            return [
                core.QgsProcessingParameterField(name, label, None, parent, allowMultiple=several)
            ]
        case Kind.MODEL | Kind.LOCATOR:
            # The usual filter, *.*, would refuse a folder or a name such as world.
            hint = f" (a file, or {declared.choices[0]})" if declared.choices else ""
            return [core.QgsProcessingParameterFile(name, label + hint, fileFilter="All files (*)")]
        case Kind.BOOLEAN:
            return [core.QgsProcessingParameterBoolean(name, label, default, optional=True)]
        case Kind.INTEGER | Kind.NUMBER:
            number = core.QgsProcessingParameterNumber
            kind = number.Integer if declared.kind is Kind.INTEGER else number.Double
            return [number(name, label, kind, default, True, *(declared.limits or ()))]
        case Kind.OUT_FOLDER:
            return [core.QgsProcessingParameterFolderDestination(name, label)]
        case Kind.OUT_FILE:
            only = ";;".join(f"{each.upper()} files (*.{each})" for each in declared.suffixes)
            return [
                core.QgsProcessingParameterFileDestination(
                    name, label, only, createByDefault=declared.required
                )
            ]
        case Kind.OUT_TABLE:
            return [
                core.QgsProcessingParameterVectorDestination(
                    name, label, createByDefault=declared.required
                )
            ]
        case Kind.PAIRS:
            return [
                core.QgsProcessingParameterString(
                    name, f"{label} ({' '.join(declared.columns).lower()}; ...)"
                )
            ]
    box = core.QgsProcessingParameterString(name, label, default)
    if declared.choices and not declared.open_choices:
        box.setMetadata({"widget_wrapper": {"value_hints": list(declared.choices)}})
    return [box]
