"""From declared parameters to those of Processing."""

from typing import Any

from qgis import core

from ...parameters.declaration import Kind, Parameter, Tool

#: QGIS has no parameter for "a folder or a layer", so such an input gets a second box.
LAYER_SUFFIX, FILE_SUFFIX, BUILT_IN_SUFFIX = "_layer", "_file", "_built_in"
# The default filter, *.*, would refuse a folder or a name such as world.
_ALL_FILES = "All files (*)"
#: The name of the box in `pick_lists`.
PICK_LIST = "ner_pick_list"


class _Choice(core.QgsProcessingParameterEnum):
    """A list of words. The engine checks a script's value, as it takes any letter case."""

    def checkValueIsAcceptable(self, _value: Any, _context: Any = None) -> bool:
        return True


def make_parameters(tool: Tool, declared: Parameter) -> list[Any]:
    """Return the one or two boxes of a parameter."""
    boxes = _boxes(tool, declared)
    flags = core.QgsProcessingParameterDefinition.Flag
    for box in boxes:
        box.setHelp(declared.help)
        if not declared.required or len(boxes) > 1:
            box.setFlags(box.flags() | flags.FlagOptional)
        # Nearly every run wants points, so the locator stays in view.
        if declared.category and declared.kind is not Kind.LOCATOR and not box.isDestination():
            box.setFlags(box.flags() | flags.FlagAdvanced)
    if declared is tool.main_table and tool.updated_outputs:
        boxes.append(_layer_to_update(declared))
    return boxes


def _layer_to_update(output: Parameter) -> Any:
    any_table = [core.QgsProcessing.SourceType.TypeVector]
    box = core.QgsProcessingParameterVectorLayer(
        output.name + LAYER_SUFFIX, "Layer to Update", any_table, optional=True
    )
    box.setHelp(f"An earlier output, to update in the place of {output.label}.")
    box.setFlags(box.flags() | core.QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return box


def _boxes(tool: Tool, declared: Parameter) -> list[Any]:
    name, label, default = declared.name, declared.label, declared.default
    any_table = [core.QgsProcessing.SourceType.TypeVector]
    match declared.kind:
        case Kind.SOURCE:
            folder = core.QgsProcessingParameterFile.Behavior.Folder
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
                    name + FILE_SUFFIX,
                    f"{label}: and a file that is no layer",
                    fileFilter=_ALL_FILES,
                ),
                *(
                    _choice(name + BUILT_IN_SUFFIX, f"{label}: and a built-in one", declared)
                    for _ in declared.choices[:1]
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
            file = core.QgsProcessingParameterFile
            return [_open(file, tool, declared, fileFilter=_ALL_FILES)]
        case Kind.BOOLEAN:
            return [core.QgsProcessingParameterBoolean(name, label, default, optional=True)]
        case Kind.INTEGER | Kind.NUMBER:
            number = core.QgsProcessingParameterNumber
            kind = number.Type.Integer if declared.kind is Kind.INTEGER else number.Type.Double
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
        case Kind.TEXT if declared.choices and not declared.open_choices:
            return [_choice(name, label, declared)]
        case Kind.PAIRS if not (declared.suggestions and declared.suggestions.fields_of):
            shape = " ".join(declared.columns).lower()
            return [core.QgsProcessingParameterString(name, f"{label} ({shape}; ...)")]
    return [_open(core.QgsProcessingParameterString, tool, declared, defaultValue=default)]


def _open(box_class: Any, tool: Tool, declared: Parameter, **options: Any) -> Any:
    """Make a box that takes any text, with a pick-list if there is something to offer."""
    if not (declared.suggestions or declared.choices):
        return box_class(declared.name, declared.label, **options)
    if core.Qgis.QGIS_VERSION_INT < 34000:
        # These know no `widget_type`, and choose a box by the parameter's type alone.
        box_class = type(box_class.__name__, (box_class,), {"type": lambda _self: PICK_LIST})
    box = box_class(declared.name, declared.label_with_names, **options)
    box.setMetadata({"tool": tool.name, "widget_wrapper": {"widget_type": PICK_LIST}})
    return box


def _choice(name: str, label: str, declared: Parameter) -> Any:
    return _Choice(name, label, list(declared.choices), False, declared.default, True, True)
