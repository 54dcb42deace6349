"""Edit a layer where it lies, so that its row ids, aliases, domains and other fields stay.

fiona can only append, so this calls the public C API of the GDAL that fiona has loaded.
"""

import ctypes
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import fiona
import fiona.ogrext

from ..core.fields import Field
from ..core.paths import TablePath
from .amendments import Amendment, Values, wrong_type
from .layers import refuse_cut_off, without_gdal_warnings
from .projection import Point

_OPEN_FOR_UPDATE = 0x01 | 0x04 | 0x40  # GDAL_OF_UPDATE, _VECTOR and _VERBOSE_ERROR
_ALTER_WIDTH = 0x04
_WKB_POINT = 1
_FIELD_TYPES = {"integer": 0, "real": 2, "text": 4, "date": 9, "datetime": 11}
_BINARY = 8
_C_TYPES: dict[str, Any] = {
    "p": c_void_p,
    "s": c_char_p,
    "i": c_int,
    "l": c_int64,
    "d": c_double,
    "v": None,
}
# The result's type, and then those of the arguments.
_SIGNATURES = {
    "CPLErrorReset": "v",
    "CPLGetLastErrorMsg": "s",
    "CPLGetLastErrorType": "i",
    "GDALClose": "ip",
    "GDALDatasetCommitTransaction": "ip",
    "GDALDatasetGetLayer": "ppi",
    "GDALDatasetGetLayerByName": "pps",
    "GDALDatasetRollbackTransaction": "ip",
    "GDALDatasetStartTransaction": "ipi",
    "GDALOpenEx": "psippp",
    "OGR_FD_GetFieldDefn": "ppi",
    "OGR_FD_GetFieldIndex": "ips",
    "OGR_F_Create": "pp",
    "OGR_F_Destroy": "vp",
    "OGR_F_IsFieldSetAndNotNull": "ipi",
    "OGR_F_SetFID": "ipl",
    "OGR_F_SetFieldBinary": "vpiis",
    "OGR_F_SetFieldNull": "vpi",
    "OGR_F_SetFieldString": "vpis",
    "OGR_F_SetGeometryDirectly": "ipp",
    "OGR_Fld_Create": "psi",
    "OGR_Fld_Destroy": "vp",
    "OGR_Fld_GetType": "ip",
    "OGR_Fld_GetWidth": "ip",
    "OGR_Fld_SetWidth": "vpi",
    "OGR_G_CreateGeometry": "pi",
    "OGR_G_ForceTo": "ppip",
    "OGR_G_SetPoint_2D": "vpidd",
    "OGR_L_AlterFieldDefn": "ipipi",
    "OGR_L_CreateFeature": "ipp",
    "OGR_L_CreateField": "ippi",
    "OGR_L_DeleteFeature": "ipl",
    "OGR_L_GetGeomType": "ip",
    "OGR_L_GetLayerDefn": "pp",
    "OGR_L_SyncToDisk": "ip",
    "OGR_L_UpdateFeature": "ippipipi",
}


@cache
def _gdal() -> SimpleNamespace:
    # Elsewhere, a library also gives the functions of those that it depends on.
    file = fiona.ogrext.__file__
    if os.name == "nt":
        wheel = Path(fiona.__file__).parents[1] / "fiona.libs"
        file = str(next(wheel.glob("gdal*.dll"), "gdal.dll"))
    library = ctypes.CDLL(file)
    functions = {name: library[name] for name in _SIGNATURES}
    for name, function in functions.items():
        function.restype, *function.argtypes = (_C_TYPES[code] for code in _SIGNATURES[name])
    return SimpleNamespace(**functions)


def edit_layer(path: TablePath, amendment: Amendment) -> None:
    """Apply an amendment whose names, widths and points already fit the layer.

    A GeoPackage changes in one transaction. Any other format must be a staged copy.

    Raises:
        OSError: GDAL failed.
        OutputError: A value does not fit its field's type.
    """
    gdal = _gdal()
    with fiona.Env(), without_gdal_warnings(), ExitStack() as stack:
        gdal.CPLErrorReset()
        dataset = gdal.GDALOpenEx(str(path.file).encode(), _OPEN_FOR_UPDATE, None, None, None)
        _check(not dataset)
        stack.callback(gdal.GDALClose, dataset)
        if path.suffix == ".gpkg":
            stack.enter_context(_transaction(dataset))
        layer = (
            gdal.GDALDatasetGetLayerByName(dataset, path.layer.encode())
            if path.layer
            else gdal.GDALDatasetGetLayer(dataset, 0)
        )
        _check(not layer)
        editor = _Editor(layer)
        for field in amendment.fields:
            editor.provide(field)
        for row_id in amendment.removed:
            _check(gdal.OGR_L_DeleteFeature(layer, row_id))
        for row_id in amendment.edited_ids():
            values, point = amendment.changed.get(row_id, {}), amendment.moved.get(row_id)
            editor.update(row_id, values, point, is_moved=row_id in amendment.moved)
        for values, point in amendment.appended:
            editor.append(values, point)
        _check(gdal.OGR_L_SyncToDisk(layer))
    if path.suffix != ".gpkg":
        refuse_cut_off(path.file)


@contextmanager
def _transaction(dataset: int) -> Iterator[None]:
    gdal = _gdal()
    _check(gdal.GDALDatasetStartTransaction(dataset, 0))
    try:
        yield
    except BaseException:
        gdal.GDALDatasetRollbackTransaction(dataset)
        raise
    _check(gdal.GDALDatasetCommitTransaction(dataset))


def _check(failed: int) -> None:
    if failed:
        message = _gdal().CPLGetLastErrorMsg().decode(errors="replace")
        raise OSError(message or f"GDAL gave the error {failed}")


class _Editor:
    """An open layer, and the positions of the fields that are written."""

    def __init__(self, layer: int) -> None:
        self._gdal, self._layer = _gdal(), layer
        self._columns: dict[str, int] = {}
        self._binaries: set[str] = set()

    def provide(self, field: Field) -> None:
        """Add a field if it is missing, or widen it if it is text that is too narrow."""
        gdal, name = self._gdal, field.name.encode()
        if field.is_binary:
            self._binaries.add(field.name)
        with ExitStack() as stack:
            wanted = gdal.OGR_Fld_Create(
                name, _BINARY if field.is_binary else _FIELD_TYPES[field.type]
            )
            stack.callback(gdal.OGR_Fld_Destroy, wanted)
            gdal.OGR_Fld_SetWidth(wanted, field.width if field.type == "text" else 0)
            if gdal.OGR_FD_GetFieldIndex(self._definition(), name) < 0:
                _check(gdal.OGR_L_CreateField(self._layer, wanted, 0))
            column = self._columns[field.name] = gdal.OGR_FD_GetFieldIndex(self._definition(), name)
            _check(column < 0)
            stored = gdal.OGR_FD_GetFieldDefn(self._definition(), column)
            is_text = gdal.OGR_Fld_GetType(stored) == _FIELD_TYPES["text"]
            # A width of 0 is no limit.
            if is_text and 0 < gdal.OGR_Fld_GetWidth(stored) < field.width:
                _check(gdal.OGR_L_AlterFieldDefn(self._layer, column, wanted, _ALTER_WIDTH))

    def update(self, row_id: int, values: Values, point: Point | None, *, is_moved: bool) -> None:
        """Set some values of a row, and its point if it `is_moved`."""
        columns = (c_int * len(values))(*(self._columns[name] for name in values))
        geometries = (c_int * 1)(0)
        with self._feature(values, point) as feature:
            self._gdal.OGR_F_SetFID(feature, row_id)
            changes = (len(values), columns, is_moved, geometries)
            _check(self._gdal.OGR_L_UpdateFeature(self._layer, feature, *changes, 0))

    def append(self, values: Values, point: Point | None) -> None:
        """Add a row."""
        with self._feature(values, point) as feature:
            _check(self._gdal.OGR_L_CreateFeature(self._layer, feature))

    def _definition(self) -> Any:
        return self._gdal.OGR_L_GetLayerDefn(self._layer)

    @contextmanager
    def _feature(self, values: Values, point: Point | None) -> Iterator[int]:
        gdal = self._gdal
        feature = gdal.OGR_F_Create(self._definition())
        try:
            gdal.CPLErrorReset()
            for name, value in values.items():
                column = self._columns[name]
                if value is None:
                    gdal.OGR_F_SetFieldNull(feature, column)
                    continue
                if name in self._binaries:
                    data = bytes.fromhex(value)
                    gdal.OGR_F_SetFieldBinary(feature, column, len(data), data)
                    continue
                # GDAL converts it. Of a bad number it only warns, and it ignores a bad date.
                gdal.OGR_F_SetFieldString(feature, column, str(value).encode())
                is_set = gdal.OGR_F_IsFieldSetAndNotNull(feature, column)
                if gdal.CPLGetLastErrorType() or not is_set:
                    raise wrong_type(name)
            if point:
                shape = gdal.OGR_G_CreateGeometry(_WKB_POINT)
                gdal.OGR_G_SetPoint_2D(shape, 0, *point)
                # A copy of the layer may have become multipoints, or gained heights.
                shape = gdal.OGR_G_ForceTo(shape, gdal.OGR_L_GetGeomType(self._layer), None)
                _check(gdal.OGR_F_SetGeometryDirectly(feature, shape))
            yield feature
        finally:
            gdal.OGR_F_Destroy(feature)
