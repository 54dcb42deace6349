import os
import runpy
import sys
from functools import partial
from types import SimpleNamespace

from .data import Exists
from .management import Delete
from .stand_in import ExecuteError, env, session


class Dialog:
    """An open tool. Each call goes to a new instance, so nothing on `self` survives [worst case].

    The order of the calls is that of [Updating schema in a Python toolbox]. `updateParameters` may
    replace a value [LNAT], [WQ]. For an output's path, see `session.keeps_changed_outputs`.
    """

    def __init__(self, tool_class):
        self._tool_class = tool_class
        self.parameters = tool_class().getParameterInfo()
        for parameter in self.parameters:
            assert set(parameter.parameterDependencies) <= {each.name for each in self.parameters}
            vars(parameter)["_is_open"] = True
        self.edit()

    def __getitem__(self, name):
        return next(parameter for parameter in self.parameters if parameter.name == name)

    def shown(self, category=None):
        """List boxes, hiding disabled ones [Understanding validation in script tools]."""
        ordered = sorted(self.parameters, key=lambda each: each.displayOrder)
        return [
            each.name
            for each in ordered
            if each.enabled and each.parameterType != "Derived" and each.category == category
        ]

    def edit(self, derived=(), **values):
        for name, value in values.items():
            if value is not None and value not in ("", "#"):
                self[name].value = value
                vars(self[name]).update(altered=True, _is_derived=name in derived)
        outputs = {each: each.value for each in self.parameters if _is_named_output(each)}
        self._tool_class().updateParameters(self.parameters)
        if not session.keeps_changed_outputs:
            for output, value in outputs.items():
                vars(output)["value"] = value
        for parameter in self.parameters:
            parameter.setErrorMessage(_built_in_error(parameter))
        self._tool_class().updateMessages(self.parameters)
        marked = [each for each in self.parameters if each.hasError()]
        assert all(each.enabled for each in marked), "A hidden parameter blocks the run."
        return {each.name: each.message for each in marked}


def _is_named_output(parameter):
    return parameter.direction == "Output" and parameter.parameterType != "Derived"


def _built_in_error(parameter):
    """[Understanding validation in script tools], [Filter], [000725]."""
    value, rule = parameter.value, parameter.filter
    if value is None:
        return "ERROR 000735: Value is required" * (parameter.parameterType == "Required")
    if parameter.direction == "Output":
        # A file needs a folder on disk, which a feature dataset and `memory` are not [worst case].
        is_file = isinstance(parameter.datatype, list) and parameter.reading_type(value) == "DEFile"
        if is_file and not os.path.isdir(os.path.dirname(value) or "."):
            return "ERROR 000732: Does not exist"
        is_taken = _is_named_output(parameter) and Exists(value) and not env.overwriteOutput
        return "ERROR 000725: Dataset already exists" * is_taken
    if rule and rule.type == "Range":
        return "ERROR 000864: Not within the domain" * (not rule.list[0] <= value <= rule.list[1])
    if parameter.datatype == "GPString":
        unlisted = set(value if parameter.multiValue else [value]) - set(rule.list)
        return "ERROR 000800: Not a member of the list" * bool(rule.list and unlisted)
    if parameter.datatype == "GPValueTable":
        cells = [cell for row in value for cell in zip(row, parameter.filters, strict=True)]
        unlisted = any(text and rule.list and text not in rule.list for text, rule in cells)
        return "ERROR 000800: Not a member of the list" * unlisted
    # Even where a string would do [worst case].
    if isinstance(parameter.datatype, list) and not parameter.isInputValueDerived():
        return "ERROR 000732: Does not exist" * (
            not all(map(Exists, value if parameter.multiValue else [value]))
        )
    return ""


def _run(tool_class, *arguments, **keywords):
    dialog = Dialog(tool_class)
    names = [each.name for each in dialog.parameters if each.parameterType != "Derived"]
    if errors := dialog.edit(**dict(zip(names, arguments, strict=False)), **keywords):
        raise ExecuteError(str(errors))
    session.parameters = dialog.parameters
    # With overwriting on, existing outputs are deleted [000725], before the tool starts
    # [worst case].
    for each in filter(_is_named_output, dialog.parameters):
        if session.deletes_outputs and env.overwriteOutput and each.value and Exists(each.value):
            Delete(each.value)
    tool_class().execute(dialog.parameters, None)
    return [each.valueAsText for each in dialog.parameters if each.direction == "Output"]


def GetParameterInfo(tool_name):
    """[stubs]."""
    return session.tools[tool_name]().getParameterInfo()


def ImportToolbox(input_file):
    """[ImportToolbox]. Tools become `arcpy.<alias>.<Tool>` [assumption].

    The help's examples for a toolbox of one's own use `arcpy.<Tool>_<alias>`.
    """
    toolbox = runpy.run_path(str(input_file))["Toolbox"]()
    assert toolbox.alias.isalnum()
    assert all(tool().label and tool.__name__.isalnum() for tool in toolbox.tools)
    session.tools.update({f"{tool.__name__}_{toolbox.alias}": tool for tool in toolbox.tools})
    tools = {tool.__name__: partial(_run, tool) for tool in toolbox.tools}
    setattr(sys.modules["arcpy"], toolbox.alias, SimpleNamespace(**tools))
    return {tool.__name__: tool for tool in toolbox.tools}


def _add(severity, message):
    """[Script tool messages]."""
    assert isinstance(message, str)
    session.messages.append((severity, message))


AddMessage, AddWarning, AddError = (partial(_add, severity) for severity in range(3))


def SetParameterAsText(index, text):
    """[stubs]. That it works in a Python toolbox is an [assumption]."""
    session.parameters[index].value = text


def SetProgressor(type, message, min_range, max_range, step_value):
    """This and the three below: [Understanding the progressor in script tools]."""
    assert type in ("default", "step")


def SetProgressorLabel(label):
    assert isinstance(label, str)


def SetProgressorPosition(position):
    assert isinstance(position, int)
    assert 0 <= position <= 100
    session.positions.append(position)


def ResetProgressor():
    pass
