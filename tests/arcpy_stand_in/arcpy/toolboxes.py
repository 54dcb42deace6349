import runpy
import sys
from functools import partial
from types import SimpleNamespace

from .data import Exists
from .stand_in import ExecuteError, env, session


class Dialog:
    """An open tool. Each call goes to a new instance, as nothing on `self` is sure to survive."""

    def __init__(self, tool_class):
        self._tool_class = tool_class
        self.parameters = tool_class().getParameterInfo()
        for parameter in self.parameters:
            assert set(parameter.parameterDependencies) <= {each.name for each in self.parameters}
            vars(parameter)["_is_open"] = True
        self.edit()

    def __getitem__(self, name):
        return next(parameter for parameter in self.parameters if parameter.name == name)

    def edit(self, derived=(), **values):
        for name, value in values.items():
            if value is not None and value not in ("", "#"):
                self[name].value = value
                vars(self[name]).update(altered=True, _is_derived=name in derived)
        self._tool_class().updateParameters(self.parameters)
        for parameter in self.parameters:
            parameter.setErrorMessage(_built_in_error(parameter))
        self._tool_class().updateMessages(self.parameters)
        return {each.name: each.message for each in self.parameters if each.hasError()}


def _built_in_error(parameter):
    value, rule = parameter.value, parameter.filter
    if value is None:
        return "ERROR 000735: Value is required" * (parameter.parameterType == "Required")
    if parameter.direction == "Output":
        is_taken = (
            parameter.parameterType != "Derived" and Exists(value) and not env.overwriteOutput
        )
        return "ERROR 000725: Dataset already exists" * is_taken
    if rule and rule.type == "Range":
        return "ERROR 000864: Not within the domain" * (not rule.list[0] <= value <= rule.list[1])
    if parameter.datatype == "GPString":
        return "ERROR 000800: Not a member of the list" * bool(rule.list and value not in rule.list)
    is_data = isinstance(parameter.datatype, list) and "GPString" not in parameter.datatype
    if is_data and not parameter.isInputValueDerived():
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
    tool_class().execute(dialog.parameters, None)
    return [each.valueAsText for each in dialog.parameters if each.direction == "Output"]


def ImportToolbox(input_file):
    toolbox = runpy.run_path(str(input_file))["Toolbox"]()
    assert toolbox.alias.isalnum()
    assert all(
        tool().label and tool().isLicensed() and tool.__name__.isalnum() for tool in toolbox.tools
    )
    tools = {tool.__name__: partial(_run, tool) for tool in toolbox.tools}
    setattr(sys.modules["arcpy"], toolbox.alias, SimpleNamespace(**tools))
    return {tool.__name__: tool for tool in toolbox.tools}


def _add(severity, message):
    assert isinstance(message, str)
    session.messages.append((severity, message))


AddMessage, AddWarning, AddError = (partial(_add, severity) for severity in range(3))


def SetParameterAsText(index, text):
    session.parameters[index].value = text


def SetProgressor(type, message, min_range, max_range, step_value):
    assert type in ("default", "step")


def SetProgressorLabel(label):
    assert isinstance(label, str)


def SetProgressorPosition(position):
    assert isinstance(position, int)
    assert 0 <= position <= 100
    session.positions.append(position)


def ResetProgressor():
    pass
