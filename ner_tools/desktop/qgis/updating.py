"""Update tables that the project shows, or that only QGIS can reach. For the main thread only."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from qgis import core
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QVariant

from ...core.errors import OutputError
from ...core.exchange import ExchangeRow, Header
from ..changes import Changes, Point, compare
from ..jobs import Job
from .layers import QT_TYPES, has_points, layers_showing, read_source, stored_table


class Update:
    """The engine changes a file itself. A scratch or database layer goes through an exchange file.

    Attributes:
        tables: The path for the engine of each output parameter that is updated.
        shown: The project's layers that show each.
    """

    def __init__(
        self, tables: Mapping[str, str], main: str, layer: Any, project: Any, job: Job
    ) -> None:
        """Take the tables. A `layer`, if the user picked one, stands for the `main` output."""
        self.tables, self._main, self._job = dict(tables), main, job
        stored = stored_table(layer)
        self._handed_over = None if stored else layer
        if layer is not None:
            self.tables[main] = str(stored or job.hand_over_to_update(*_read_whole(layer)))
        self.shown = {name: layers_showing(path, project) for name, path in self.tables.items()}
        if self._handed_over is not None:
            self.shown[main] = [layer]
        for each in chain.from_iterable(self.shown.values()):
            if each.isModified():
                raise OutputError(f"{each.name()} has unsaved edits. Save or discard them first.")

    def table_behind(self, layer: Any) -> str | None:
        """Return the main output's path, if a layer shows that very table."""
        path = self.tables.get(self._main)
        is_shown = layer in self.shown.get(self._main, ()) or str(stored_table(layer)) == path
        return path if is_shown else None

    def finish(self) -> dict[str, str]:
        """Store and show what the engine changed. Return the outputs that are not files."""
        try:
            if self._handed_over is None:
                return {}
            _store(self._handed_over, Path(self.tables[self._main]), self._job)
            return {self._main: self._handed_over.id()}
        finally:
            for layer in chain.from_iterable(self.shown.values()):
                layer.reload()
                layer.updateFields()
                layer.triggerRepaint()


def _read_whole(layer: Any) -> tuple[Header, list[ExchangeRow]]:
    """Read a layer's stored rows, whatever its filter, and without joined or virtual fields."""
    if layer.isEditable():
        raise OutputError(f"{layer.name()} is being edited. Save the edits and stop editing first.")
    if layer.isSpatial() and not (has_points(layer) and layer.crs().isValid()):
        raise OutputError(
            f"{layer.name()} cannot be updated: it does not hold points in a known coordinate "
            "system."
        )
    with _unfiltered(layer):
        header, rows = read_source(layer.dataProvider(), layer.name(), layer.crs(), geometry=True)
        return header, list(rows)


def _store(layer: Any, file: Path, job: Job) -> None:
    """Apply what the engine changed in an exchange file, whole or not at all."""
    try:
        before = job.hand_over(*_read_whole(layer))
        changes, n_fields = job.changes(file, before), layer.dataProvider().fields().count()
        with _unfiltered(layer):
            try:
                with _transaction(layer):
                    _apply(layer.dataProvider(), changes)
            except OutputError:
                # Without transactions, the rows that did change are changed back.
                provider = layer.dataProvider()
                provider.deleteAttributes(list(range(n_fields, provider.fields().count())))
                _apply(provider, compare(job.hand_over(*_read_whole(layer)), before))
                raise
    except OutputError as error:
        raise OutputError(f"{error} {job.keep_results({'results': file}, None)}") from None


@contextmanager
def _unfiltered(layer: Any) -> Iterator[None]:
    subset = layer.subsetString()
    if subset:
        layer.setSubsetString("")
    try:
        yield
    finally:
        if subset:
            layer.setSubsetString(subset)


@contextmanager
def _transaction(layer: Any) -> Iterator[None]:
    transaction = None
    if core.QgsTransaction.supportsTransaction(layer) and not layer.dataProvider().transaction():
        transaction = core.QgsTransaction.create({layer})
    if not transaction or not transaction.begin()[0]:
        yield
        return
    try:
        yield
        if not transaction.commit()[0]:
            raise OutputError(f"{layer.name()} did not save the update.")
    except BaseException:
        transaction.rollback()
        raise
    finally:
        # The layer leaves the transaction when that is destroyed.
        del transaction


def _apply(provider: Any, changes: Changes) -> None:
    def require(has_worked: bool, action: str) -> None:
        # The provider's own words may quote a narrative.
        if not has_worked:
            raise OutputError(
                f"The layer refused to {action}, and is unchanged. Check its constraints, the "
                "lengths of its fields, and your right to edit it."
            )

    if changes.new_fields:
        added = [
            core.QgsField(each.name, QVariant.ByteArray if each.is_binary else QT_TYPES[each.type])
            for each in changes.new_fields
        ]
        require(provider.addAttributes(added), "add fields")
    fields = provider.fields()
    if changes.appended:
        features = []
        for row in changes.appended:
            features.append(core.QgsFeature(fields))
            features[-1].setGeometry(_geometry(row.point))
            for index, value in _by_index(row.values, fields).items():
                features[-1].setAttribute(index, value)
        require(provider.addFeatures(features)[0], "add rows")
    if changes.edited:
        edited = {row_id: _by_index(values, fields) for row_id, values in changes.edited.items()}
        require(provider.changeAttributeValues(edited), "change rows")
    if changes.moved:
        moved = {row_id: _geometry(point) for row_id, point in changes.moved.items()}
        require(provider.changeGeometryValues(moved), "move points")
    if changes.removed:
        require(provider.deleteFeatures(list(changes.removed)), "remove rows")


def _by_index(values: Mapping[str, Any], fields: Any) -> dict[int, Any]:
    indexed = {fields.lookupField(name): value for name, value in values.items()}
    return {index: _typed(value, fields[index].type()) for index, value in indexed.items()}


def _typed(value: Any, kind: Any) -> Any:
    if value and kind == QVariant.ByteArray:
        return QByteArray(bytes.fromhex(value))
    parser = {QVariant.Date: QDate, QVariant.DateTime: QDateTime}.get(kind)
    return parser.fromString(value, Qt.DateFormat.ISODate) if parser and value else value


def _geometry(point: Point) -> Any:
    return core.QgsGeometry.fromPointXY(core.QgsPointXY(*point)) if point else core.QgsGeometry()
