"""Boxes for labels, fields and built-in names: lists that follow the other boxes, or typed text.

To Processing these parameters stay strings and files, so scripts and models give them as text.
"""

from collections.abc import Callable
from typing import Any

from qgis import core, gui
from qgis.PyQt import QtWidgets, sip

from ...parameters.catalogue import TOOLS
from ...parameters.declaration import Kind, Parameter
from ...parameters.values import split_list
from ..suggestions import pick_list
from .dialog import LAYER_SUFFIX, PICK_LIST
from .settings import engine_setting


class _Combo(QtWidgets.QComboBox):
    """Fills its list as it opens, since asking the engine takes a moment."""

    def __init__(self, items: Callable[[], list[str]], *, several: bool) -> None:
        super().__init__()
        self._items, self._before = items, ""
        self.setEditable(True)
        self.setInsertPolicy(QtWidgets.QComboBox.InsertPolicy.NoInsert)
        if several:
            self.textActivated.connect(self._toggle)

    def showPopup(self) -> None:
        self._before = self.currentText()
        self.clear()
        self.addItems(["", *self._items()])
        self.setEditText(self._before)
        super().showPopup()

    def _toggle(self, picked: str) -> None:
        chosen = split_list(self._before)
        chosen = (
            [each for each in chosen if each != picked] if picked in chosen else [*chosen, picked]
        )
        self.setEditText(";".join(chosen) if picked else "")


# When QGIS hands a new wrapper on to its own Python code, sip gives it a second Python half, and
# cuts ours off from the C++ object. That still calls our methods, so ours is kept here, by address.
_wrappers: dict[int, "_Wrapper"] = {}


class _Wrapper(gui.QgsAbstractProcessingParameterWidgetWrapper):
    """A line of text, which is the value whatever it holds, with a list or a menu that edits it."""

    def __init__(self, parameter: Any, dialog_type: Any) -> None:
        super().__init__(parameter, dialog_type)
        tool = next(each for each in TOOLS if each.name == parameter.metadata()["tool"])
        self._declared: Parameter = next(p for p in tool.parameters if p.name == parameter.name())
        self._others: dict[str, Any] = {}
        address = self._address = sip.unwrapinstance(self)
        _wrappers[address] = self
        self.destroyed.connect(lambda: _wrappers.pop(address, None))

    def createWidget(self) -> Any:
        kind = self._declared.kind
        # QGIS drops the Python half of the widget that it is given, so that is only a panel.
        panel = QtWidgets.QWidget()
        row = QtWidgets.QHBoxLayout(panel)
        row.setContentsMargins(0, 0, 0, 0)
        if kind is Kind.PAIRS:
            self._box = self._line = QtWidgets.QLineEdit()
        else:
            is_text = kind in (Kind.TEXT, Kind.LABELS)
            several = kind is Kind.LABELS
            self._box = _Combo(self._items, several=several) if is_text else gui.QgsFileWidget()
            self._line = self._box.lineEdit()
        row.addWidget(self._box, 1)
        if not isinstance(self._box, _Combo):
            row.addWidget(self._menu_button())
        self._line.textChanged.connect(lambda _text: self._announce_change())
        return panel

    def postInitialize(self, wrappers: list[Any]) -> None:
        self._others = {each.parameterDefinition().name(): each for each in wrappers}

    def setWidgetValue(self, value: Any, _context: Any) -> None:
        self._line.setText(";".join(value) if isinstance(value, list) else str(value or ""))

    def widgetValue(self) -> str | None:
        return self._line.text().strip() or None

    def _in_qgis(self) -> Any:
        """Return the Python half through which the base class's methods work."""
        return sip.wrapinstance(self._address, gui.QgsAbstractProcessingParameterWidgetWrapper)

    def _announce_change(self) -> None:
        if _wrappers.get(self._address) is self:
            wrapper = self._in_qgis()
            wrapper.widgetValueHasChanged.emit(wrapper)

    def _menu_button(self) -> Any:
        button = QtWidgets.QToolButton()
        button.setText("Pick")
        button.setPopupMode(QtWidgets.QToolButton.ToolButtonPopupMode.InstantPopup)
        self._menu = QtWidgets.QMenu(button)
        # PyQt would drop a slot that is a method of a cut-off wrapper.
        self._menu.aboutToShow.connect(lambda: self._fill_menu())
        self._menu.triggered.connect(lambda action: self._pick(action.data()))
        button.setMenu(self._menu)
        return button

    def _fill_menu(self) -> None:
        """List the built-in names; or, for a value table, its names with the fields under each."""
        self._menu.clear()
        if self._declared.kind is not Kind.PAIRS:
            for name in self._declared.choices:
                self._menu.addAction(name).setData(name)
            return
        fields = self._items()
        for name in self._declared.choices:
            submenu = self._menu.addMenu(name)
            for field in fields:
                submenu.addAction(field.replace("&", "&&")).setData(f'{name} "{field}"')

    def _pick(self, text: str) -> None:
        """Replace the text; or in a value table, only the row of the same name."""
        rows = split_list(self._line.text()) if self._declared.kind is Kind.PAIRS else []
        others = (row for row in rows if row.split()[0].casefold() != text.split()[0])
        self._line.setText(";".join([*others, text]))

    def _items(self) -> list[str]:
        suggestions = self._declared.suggestions
        if not suggestions:
            return list(self._declared.choices)
        values = {name: self._given(name) or None for name in suggestions.about}
        return pick_list(
            suggestions,
            values,
            lambda name: [field for each in self._layers(name) for field in each.fields().names()],
            lambda name: bool(self._given(name + LAYER_SUFFIX)),
            engine_setting(),
        )

    def _given(self, name: str) -> Any:
        value = self._others[name].parameterValue() if name in self._others else self._in_step(name)
        if isinstance(value, core.QgsProcessingFeatureSourceDefinition):
            return value.source.staticValue()
        # An expression has no value before the run.
        return None if isinstance(value, core.QgsProperty) else value

    def _in_step(self, name: str) -> Any:
        """Return the value of another box in the Modeler, or the default of its model input."""
        parent = self._box
        boxes: list[Any] = []
        while (parent := parent.parentWidget()) and not boxes:
            found = parent.findChildren(gui.QgsProcessingModelerParameterWidget)
            boxes = [each for each in found if each.parameterDefinition().name() == name]
        if not boxes:
            return None
        value, model = boxes[0].value(), self._in_qgis().widgetContext().model()

        def known(source: Any) -> Any:
            given = model.parameterDefinition(source.parameterName()) if model else None
            return given.defaultValue() if given else source.staticValue()

        return list(map(known, value)) if isinstance(value, list) else known(value)

    def _layers(self, name: str) -> list[Any]:
        given = self._given(name + LAYER_SUFFIX) or self._given(name) or []
        # It owns the layers that it opens from files.
        self._context = core.QgsProcessingContext()
        self._context.setProject(core.QgsProject.instance())
        layers = (
            core.QgsProcessingUtils.mapLayerFromString(each, self._context)
            if isinstance(each, str)
            else each
            for each in (given if isinstance(given, list) else [given])
        )
        return [each for each in layers if isinstance(each, core.QgsVectorLayer)]


class PickLists(gui.QgsProcessingParameterWidgetFactoryInterface):
    """Makes these boxes for a tool's dialog, for a batch and for the Modeler."""

    def parameterType(self) -> str:
        """Return the name by which a parameter asks for this box."""
        return PICK_LIST

    def createWidgetWrapper(self, parameter: Any, dialog_type: Any) -> Any:
        """Return a parameter's box."""
        return _Wrapper(parameter, dialog_type)

    def compatibleParameterTypes(self) -> list[str]:
        """List the kinds of model input that may fill the box."""
        return ["string", "file", "field", "enum"]

    def compatibleOutputTypes(self) -> list[str]:
        """List the kinds of an earlier step's output that may fill the box."""
        return ["outputString", "outputFile", "outputFolder"]
