"""Read our own layers from a GeoPackage with SQLite, several times as fast as through fiona."""

import sqlite3
import struct
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.fields import Field
from .geopackage import quoted
from .tables import Row

_HEADER_BYTES = 8
_ENVELOPE_BYTES = (0, 32, 48, 48, 64)
_WKB_POINT = struct.pack("<BI", 1, 1)
# SQLite lets any value into any column, and GDAL converts it to the column's type.
_SQL_TYPES = {"integer": "INTEGER", "real": "REAL"}


def is_stored_table(file: Path, layer: str) -> bool:
    """Tell a table from a view, whose rows have no ids."""
    with closing(sqlite3.connect(file)) as database:
        query = "SELECT 1 FROM sqlite_master WHERE name = ? AND type = 'table'"
        return bool(database.execute(query, [layer]).fetchone())


def stored_rows(
    file: Path, layer: str, fields: Sequence[Field], *, geometry: bool
) -> Generator[Row, None, None]:
    """Yield a table's rows in the order of their ids. No field may be binary."""
    cells = [f"CAST({quoted(e.name)} AS {_SQL_TYPES.get(e.type, 'TEXT')})" for e in fields]
    with closing(sqlite3.connect(file)) as database:
        shapes = []
        query = "SELECT column_name FROM gpkg_geometry_columns WHERE table_name = ? COLLATE NOCASE"
        if geometry:
            shapes = [quoted(name) for (name,) in database.execute(query, [layer])]
        columns = ", ".join(["_rowid_", *(shapes or ["NULL"]), *cells])
        query = f"SELECT {columns} FROM {quoted(layer)} ORDER BY _rowid_"
        n_read = 0
        try:
            for row_id, blob, *values in database.execute(query):
                yield Row(row_id, values, blob and _geometry(blob))
                n_read += 1
        except sqlite3.OperationalError as error:
            if "Could not decode" not in str(error):
                raise
            # SQLite's message quotes the cell, which may be a narrative.
            raise InputError(
                f"{file}/{layer}, row {n_read + 1}, has text that is not UTF-8. Type it again."
            ) from None


def _geometry(blob: bytes) -> Any:
    """Read a GeoPackage geometry: a header, an envelope if its flags say so, and then WKB."""
    wkb = blob[_HEADER_BYTES + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :]
    if wkb.startswith(_WKB_POINT):
        return {"type": "Point", "coordinates": struct.unpack_from("<dd", wkb, len(_WKB_POINT))}
    import shapely

    return shapely.from_wkb(wkb).__geo_interface__
