"""Read layers and tables through arcpy."""

from collections.abc import Iterator
from typing import Any

import arcpy

from ...core.exchange import ExchangeRow, Header
from ...core.fields import Field, FieldType

WGS84_CODE = 4326

_OUR_TYPES: dict[str, FieldType] = {
    "SmallInteger": "integer",
    "Integer": "integer",
    "BigInteger": "integer",
    "Single": "real",
    "Double": "real",
    "Date": "datetime",
    "DateOnly": "date",
}
# Cursors cannot read a raster field.
_NOT_VALUES = ("OID", "Geometry", "Raster")
_LAYERS = ("FeatureLayer", "TableView", "Layer")
_TABLES = (*_LAYERS, "FeatureClass", "Table", "ShapeFile", "DbaseTable", "TextFile")
_LAST_EPSG_CODE = 32767


def is_layer(source: Any) -> bool:
    """Tell whether an input is a layer or a view, which may have a selection or a query."""
    return bool(arcpy.Exists(source)) and arcpy.Describe(source).dataType in _LAYERS


def is_table(source: Any) -> bool:
    """Tell whether something exists and has rows, unlike a folder or a feature dataset."""
    return bool(arcpy.Exists(source)) and arcpy.Describe(source).dataType in _TABLES


def field_names(source: Any) -> list[str]:
    """List a table's fields. Anything else has none."""
    if not is_table(source):
        return []
    try:
        return [field.name for field in arcpy.ListFields(source) if field.type not in _NOT_VALUES]
    except (OSError, RuntimeError):
        return []


def shape_type(source: Any) -> str | None:
    """Return `Point`, `Polyline` and so on, or None for a table without shapes."""
    return getattr(arcpy.Describe(source), "shapeType", None)


def system_name(system: Any) -> str | None:
    """Name a coordinate system for the engine, or return None if it is unknown."""
    if system is None or system.name == "Unknown":
        return None
    if 0 < (system.factoryCode or 0) <= _LAST_EPSG_CODE:
        return f"EPSG:{system.factoryCode}"
    # The resolution settings follow the WKT.
    return str(system.exportToString().partition(";")[0])


def read_table(source: Any, name: str, *, geometry: bool) -> tuple[Header, Iterator[ExchangeRow]]:
    """Read through a cursor, which honours a layer's selection and definition query.

    Shapes stay in the layer's own coordinate system. The engine does all projecting, so a point
    that it wrote comes back unchanged, whichever datum transformation ArcGIS would have chosen.
    """
    listed = arcpy.ListFields(source)
    fields = [
        Field(each.name, _OUR_TYPES.get(each.type, "text"), is_binary=each.type == "Blob")
        for each in listed
        if each.type not in _NOT_VALUES
    ]
    has_id = any(field.type == "OID" for field in listed)
    shapes = shape_type(source) if geometry else None
    columns = [*(field.name for field in fields), *["OID@"] * has_id]
    if shapes:
        columns.append("SHAPE@XY" if shapes == "Point" else "SHAPE@")

    def rows() -> Iterator[ExchangeRow]:
        with arcpy.da.SearchCursor(source, columns) as cursor:
            for number, row in enumerate(cursor, start=1):
                shape = _geojson(row[-1]) if shapes else None
                yield row[len(fields)] if has_id else number, row[: len(fields)], shape

    crs = system_name(arcpy.Describe(source).spatialReference) if shapes else None
    return Header(name, fields, crs), rows()


def _geojson(shape: Any) -> Any:
    if isinstance(shape, tuple):
        return None if None in shape else {"type": "Point", "coordinates": shape}
    return shape.__geo_interface__ if shape else None
