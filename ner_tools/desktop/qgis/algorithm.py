"""A declared tool as a Processing algorithm."""

import html
from dataclasses import replace
from typing import Any

from qgis import core

from ...core.errors import NerToolsError, ParameterError
from ...core.progress import Event, Listener
from ...parameters.declaration import INPUT_DATA, UPDATE_OUTPUT, Kind, Parameter, Tool
from ...parameters.environment import ENVIRONMENT_PARAMETERS
from ...parameters.resolution import resolve
from ...parameters.shared import ADVANCED
from ..client import CancelledError, Host
from ..engine import EngineError, find_engine
from ..jobs import Job, new_job
from . import layers
from .dialog import BUILT_IN_SUFFIX, FILE_SUFFIX, LAYER_SUFFIX, make_parameters
from .settings import engine_setting
from .threads import on_main_thread
from .updating import Update

# QGIS gives whole paths, so it has no use for a workspace.
_SETTINGS = [
    replace(each, category=ADVANCED) for each in ENVIRONMENT_PARAMETERS if each.name != "workspace"
]


class Algorithm(core.QgsProcessingAlgorithm):
    """Translates values and messages. The engine does the work."""

    def __init__(self, tool: Tool) -> None:
        super().__init__()
        self._tool = tool

    def createInstance(self) -> "Algorithm":
        """Return a fresh copy."""
        return Algorithm(self._tool)

    def name(self) -> str:
        """Return the id after `ner:`."""
        return self._tool.command.replace("-", "_")

    def displayName(self) -> str:
        """Return the title."""
        return self._tool.label

    def shortHelpString(self) -> str:
        """Return the text beside the dialog."""
        main = (
            each for each in self._tool.parameters if each.required or each.kind is Kind.LOCATOR
        )
        lines = (f"<b>{each.label}</b>: {html.escape(each.help)}" for each in main)
        text = "\n".join([self._tool.summary, *lines, "Point at any other box for its help."])
        try:
            find_engine(engine_setting())
        except EngineError as error:
            return f"<b>{html.escape(str(error))}</b>\n{text}"
        return text

    def initAlgorithm(self, _configuration: Any = None) -> None:
        """Add the parameters, with each field under its table."""
        for declared in (*self._tool.in_dialog_order, *_SETTINGS):
            for box in make_parameters(self._tool, declared):
                self.addParameter(box)
        for derived in self._tool.derived:
            self.addOutput(core.QgsProcessingOutputFile(derived.name, derived.label))

    def processAlgorithm(
        self, parameters: dict[str, Any], context: Any, feedback: Any
    ) -> dict[str, str]:
        """Run the engine, and return the outputs."""
        try:
            with new_job(self._tool, find_engine(engine_setting())) as job:
                return self._run(parameters, context, feedback, job)
        except CancelledError:
            return {}
        except NerToolsError as error:
            raise core.QgsProcessingException(str(error)) from None

    def _run(
        self, parameters: dict[str, Any], context: Any, feedback: Any, job: Job
    ) -> dict[str, str]:
        tool = self._tool
        given = {
            each.name: self._value(each, parameters, context)
            for each in (*tool.parameters, *_SETTINGS)
            if each.kind not in INPUT_DATA
        }
        asked = {
            each.name: given[each.name]
            for each in tool.parameters
            if each.kind is Kind.OUT_TABLE and given[each.name]
        }
        given |= {name: layers.engine_output(path) for name, path in asked.items()}
        update = self._update(given, parameters, context, job)
        if update:
            given |= {**update.tables, UPDATE_OUTPUT: True}
        for each in tool.parameters:
            if each.kind in INPUT_DATA:
                given[each.name] = self._input(each, given, parameters, context, job, update)
        settings = {each.name: given[each.name] for each in _SETTINGS}
        host = Host(_listener(feedback), feedback.isCanceled)
        results = job.run(resolve(tool, given, None), settings, host)
        results |= {name: layers.layer_source(results[name]) for name in asked}
        if update:
            results |= on_main_thread(update.finish)
        for name, path in asked.items():
            is_shown = update and update.shown.get(name)
            layers.load_on_completion(path, None if is_shown else results[name], context)
        return results

    def _update(
        self, given: dict[str, Any], parameters: dict[str, Any], context: Any, job: Job
    ) -> Update | None:
        main, updated = self._tool.main_table, self._tool.updated_outputs
        if not main or not updated:
            return None
        name = main.name + LAYER_SUFFIX
        layer = self.parameterAsVectorLayer(parameters, name, context)
        _check_opened(name, parameters, n_opened=layer is not None)
        if layer is None and not given[UPDATE_OUTPUT]:
            return None
        tables = {each.name: given[each.name] for each in updated if given[each.name]}
        return on_main_thread(lambda: Update(tables, main.name, layer, context.project(), job))

    def _value(self, declared: Parameter, parameters: dict[str, Any], context: Any) -> Any:
        name, kind = declared.name, declared.kind
        if not _is_set(parameters.get(name)):
            return None
        # QGIS would read these as empty text.
        if kind is not Kind.FIELDS and isinstance(parameters[name], list | tuple | dict):
            return parameters[name]
        read: Any = {
            Kind.INTEGER: self.parameterAsInt,
            Kind.NUMBER: self.parameterAsDouble,
            Kind.BOOLEAN: self.parameterAsBoolean,
            # QGIS 3.32 renamed this.
            Kind.FIELDS: getattr(self, "parameterAsStrings", None) or self.parameterAsFields,
            Kind.OUT_FOLDER: self.parameterAsFileOutput,
            Kind.OUT_FILE: self.parameterAsFileOutput,
            Kind.OUT_TABLE: self.parameterAsOutputLayer,
        }.get(kind, self.parameterAsString)
        return read(parameters, name, context)

    def _input(
        self,
        declared: Parameter,
        given: dict[str, Any],
        parameters: dict[str, Any],
        context: Any,
        job: Job,
        update: Update | None,
    ) -> Any:
        name = declared.name
        if declared.kind is Kind.TABLES:
            listed = self.parameterAsLayerList(parameters, name, context)
            _check_opened(name, parameters, n_opened=len(listed))
            paths = [layers.engine_input(layer, layer, job, geometry=True) for layer in listed]
            paths.append(self.parameterAsFile(parameters, name + FILE_SUFFIX, context))
            if declared.choices:
                paths.append(self.parameterAsString(parameters, name + BUILT_IN_SUFFIX, context))
            return list(filter(None, paths))
        path = None
        if declared.kind is Kind.SOURCE:
            path, name = self.parameterAsFile(parameters, name, context), name + LAYER_SUFFIX
        source = self.parameterAsSource(parameters, name, context)
        _check_opened(name, parameters, n_opened=source is not None)
        if source is None:
            return path
        if path:
            raise NerToolsError(f"{declared.label}: give either a folder or a layer, not both.")
        chosen = parameters.get(name)
        # QGIS gives no layer for "Selected features only".
        if isinstance(chosen, core.QgsProcessingFeatureSourceDefinition):
            chosen = chosen.source
        layer = self.parameterAsVectorLayer({name: chosen}, name, context)
        if update and declared.kind is Kind.TABLE and (table := update.table_behind(layer)):
            # Through a filter, a report that is updated in place would lose the rows that it hides.
            return table
        _check_is_no_output(layer, self._tool, given)
        picked = _picked_fields(self._tool, given)
        geometry = declared.kind is Kind.TABLE and layers.has_points(source)
        return layers.engine_input(source, layer, job, geometry=geometry, picked=picked)


def _is_set(value: Any) -> bool:
    return value not in (None, "", core.NULL)


def _check_opened(name: str, parameters: dict[str, Any], *, n_opened: int) -> None:
    """QGIS leaves out a layer that it cannot open, and in a model it checks no value first."""
    given = parameters.get(name)
    named = list(filter(_is_set, given if isinstance(given, list) else [given]))
    if n_opened < len(named):
        paths = ", ".join(each for each in named if isinstance(each, str))
        raise ParameterError(name, f"QGIS cannot open a layer that is given here. {paths}".strip())


def _check_is_no_output(layer: Any, tool: Tool, given: dict[str, Any]) -> None:
    """Of a filter or a selection the engine gets only rows, so it cannot tell this itself."""
    for each in tool.parameters:
        path = given.get(each.name)
        if each.kind is Kind.OUT_TABLE and path and layers.shows(layer, path):
            raise ParameterError(each.name, "it is the input, which would be lost. Name another.")


def _picked_fields(tool: Tool, given: dict[str, Any]) -> list[str]:
    picked: list[str] = []
    for each in tool.parameters:
        if each.kind in (Kind.FIELD, Kind.FIELDS) and (value := given.get(each.name)):
            picked += [value] if each.kind is Kind.FIELD else value
    return picked


def _listener(feedback: Any) -> Listener:
    shown_step = -1

    def show(event: Event) -> None:
        nonlocal shown_step
        if event.kind != "progress":
            (feedback.pushWarning if event.kind == "warning" else feedback.pushInfo)(event.text)
            return
        feedback.setProgress(100 * event.fraction)
        # Each text also becomes a line of the log.
        if int(20 * event.fraction) != shown_step:
            shown_step = int(20 * event.fraction)
            feedback.setProgressText(event.text)

    return show
