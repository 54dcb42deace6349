"""Layers on their way to the engine, and outputs on their way to the map."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from qgis import core
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QTime, QVariant

from ...core.exchange import ExchangeRow, Header
from ...core.fields import IS_PRIMARY, Field, FieldType
from ...core.paths import CONTAINERS, READABLE, TablePath
from ..jobs import Job

_OUR_TYPES: dict[Any, FieldType] = {
    QVariant.Int: "integer",
    QVariant.LongLong: "integer",
    QVariant.Bool: "integer",
    QVariant.Double: "real",
    QVariant.Date: "date",
    QVariant.DateTime: "datetime",
}
_ROW_NUMBERS = ("fid", "objectid", "ogc_fid")
QT_TYPES = {
    "text": QVariant.String,
    "integer": QVariant.Int,
    "real": QVariant.Double,
    "date": QVariant.Date,
    "datetime": QVariant.DateTime,
}


def stored_table(layer: Any) -> TablePath | None:
    """Return the file behind a layer, if the engine can open it."""
    return _table_behind(layer, ("ogr",))


def _table_behind(layer: Any, providers: Collection[str]) -> TablePath | None:
    if not isinstance(layer, core.QgsVectorLayer) or layer.providerType() not in providers:
        return None
    parts = core.QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    table = TablePath(Path(parts["path"]))
    if table.suffix not in READABLE or not table.file.exists():
        return None
    has_layers = table.suffix in (*CONTAINERS, ".xlsx")
    return TablePath(table.file, (parts.get("layerName") or None) if has_layers else None)


def engine_input(
    source: Any, layer: Any, job: Job, *, geometry: bool, picked: Collection[str] = ()
) -> str:
    """Return a layer's own path, or hand over its rows if QGIS shows other than the file holds.

    Args:
        picked: The fields that parameters name. QGIS shows a file's row numbers, `fid`, as a
            field, and the engine gets those only if they are picked. A key with a name of its own,
            such as `case_no`, is a field like any other.
    """
    unwanted = set()
    if table := stored_table(layer):
        provider = layer.dataProvider()
        keys = {provider.fields().at(index).name() for index in provider.pkAttributeIndexes()}
        unwanted = {key for key in keys if key.lower() in _ROW_NUMBERS and key not in picked}
        is_as_stored = (
            not (layer.subsetString() or layer.isModified())
            and source.featureCount() == layer.featureCount()
            # Joins and virtual fields add to these.
            and layer.fields().names() == provider.fields().names()
            and layer.crs() == provider.crs()
            # The engine does not see a container's key among its fields.
            and (keys == unwanted or table.suffix not in CONTAINERS)
        )
        if is_as_stored:
            return str(table)
    header, rows = read_source(
        source,
        source.sourceName(),
        source.sourceCrs(),
        geometry=geometry,
        without=unwanted,
    )
    return str(job.hand_over(header, rows))


def has_points(source: Any) -> bool:
    """Tell whether a source's shapes are points, which may have been placed by hand."""
    return bool(core.QgsWkbTypes.flatType(source.wkbType()) == core.QgsWkbTypes.Type.Point)


def read_source(
    source: Any, name: str, system: Any, *, geometry: bool, without: Collection[str] = ()
) -> tuple[Header, Iterator[ExchangeRow]]:
    """Read features, with their shapes in the layer's own coordinate system."""
    fields = {
        index: Field(
            field.name(),
            _OUR_TYPES.get(field.type(), "text"),
            is_binary=field.type() == QVariant.ByteArray,
        )
        for index, field in enumerate(source.fields())
        if field.name() not in without
    }
    # A faulty outline must not stop the run, or cost a report.
    unchecked = core.QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    flags = [unchecked] * isinstance(source, core.QgsProcessingFeatureSource)
    crs = None
    if geometry and system.isValid():
        crs = system.authid() if system.authid().startswith("EPSG:") else system.toWkt()

    def rows() -> Iterator[ExchangeRow]:
        for feature in source.getFeatures(core.QgsFeatureRequest(), *flags):
            shape = (
                feature.geometry().__geo_interface__ if geometry and feature.hasGeometry() else None
            )
            values = feature.attributes()
            yield feature.id(), [_plain(values[index]) for index in fields], shape

    return Header(name, list(fields.values()), crs), rows()


def shows(layer: Any, path: str) -> bool:
    """Tell whether a layer's data is a table on disk."""
    table, wanted = _table_behind(layer, ("ogr", "delimitedtext")), TablePath.parse(path)

    def name_of(table: TablePath) -> str:
        return (table.layer or table.file.stem).casefold()

    return bool(
        table
        and table.file.resolve() == wanted.file.resolve()
        and name_of(table) == name_of(wanted)
    )


def layers_showing(path: str, project: Any) -> list[Any]:
    """List a project's layers whose data is a table on disk."""
    return [
        layer for layer in (project.mapLayers().values() if project else ()) if shows(layer, path)
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, QByteArray):
        return value.data() or None
    if isinstance(value, QDate | QDateTime | QTime):
        return value.toString(Qt.DateFormat.ISODate) or None
    return None if value == core.NULL else value


def engine_output(destination: str) -> str:
    """Return the table that one of the ways to name an output layer means."""
    if destination.startswith("memory:"):
        # The engine cannot reach a memory layer.
        return str(core.QgsProcessingUtils.generateTempFilename("result.gpkg"))
    if destination.startswith("ogr:"):
        uri = core.QgsDataSourceUri(destination.removeprefix("ogr:"))
        return str(Path(uri.database(), uri.table()))
    file, _, layer = destination.partition("|layername=")
    return str(Path(file, layer))


def layer_source(path: str) -> str:
    """Return a table's path as QGIS opens it."""
    table = TablePath.parse(path)
    return f"{table.file}|layername={table.layer}" if table.layer else path


class _ShowPrimaryPoints(core.QgsProcessingLayerPostProcessorInterface):
    def postProcessLayer(self, layer: Any, _context: Any, _feedback: Any) -> None:
        if IS_PRIMARY.name in layer.fields().names():
            layer.setSubsetString(f'"{IS_PRIMARY.name}" = 1')


_post_processors: list[Any] = []


def load_on_completion(asked: str, written: str | None, context: Any) -> None:
    """If QGIS is to load an output, point it at the layer written, with one point a report.

    With None, nothing is loaded.
    """
    layers = context.layersToLoadOnCompletion()
    if asked in layers:
        details = layers.pop(asked)
        # QGIS does not keep the Python half of a post-processor alive.
        _post_processors.append(_ShowPrimaryPoints())
        details.setPostProcessor(_post_processors[-1])
        context.setLayersToLoadOnCompletion({**layers, written: details} if written else layers)
