"""Read and create GIS layers through GDAL."""

import datetime
import logging
import os
import re
import sqlite3
import zipfile
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import fiona
from fiona._err import CPLE_BaseError  # fiona raises it, and has no public name for it.
from fiona.errors import FionaError

from ..core.errors import InputError, NerToolsError, OutputError, first_line
from ..core.exchange import ExchangeRow
from ..core.fields import STAMP, Field, FieldType
from ..core.paths import CONTAINERS, TablePath
from ..core.swapping import repair
from .cells import as_cell
from .formats import FORMATS, legal_layer_name
from .geopackage_rows import is_stored_table, stored_rows
from .tables import Row, Table

_FIELD_TYPES: dict[str, FieldType] = {
    "int": "integer",
    "int16": "integer",
    "int32": "integer",
    "int64": "integer",
    "bool": "integer",
    "float": "real",
    "date": "date",
    "datetime": "datetime",
}
_TIME_TYPES = ("date", "datetime", "time")
_PAGE_BYTES = 4096
_SECTOR_BYTES = 512
_ESRI_DATE = ("datetime", ".gdb")
_GDAL_TYPES = {"integer": "int32", "real": "float", "date": "date", "datetime": "datetime"}


@contextmanager
def _translated(kind: type[NerToolsError], action: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (FionaError, CPLE_BaseError, UnicodeError, RuntimeError, sqlite3.Error) as error:
        # fiona's message ends with the whole row, text and all, so it is not chained either.
        problem, quotes_row, _ = first_line(error).partition("Failed to write record")
        problem = re.sub(r"^b(['\"])(.*)\1$", r"\2", problem)  # It may be the repr of bytes.
        cause = None if quotes_row else error
        raise kind(f"Cannot {action}: {problem.rstrip('. ')}. {remedy}") from cause


def _reading(path: TablePath) -> Any:
    remedy = "Check that it is complete, and that no other program has locked it."
    return _translated(InputError, f"read {path}", remedy)


def layer_names(container: TablePath) -> list[str]:
    """List the layers of a file or a geodatabase."""
    repair(container.file)
    with _reading(container):
        return list(fiona.listlayers(container.file))


def open_layer(
    path: TablePath,
    encoding: str | None,
    *,
    geometry: bool,
    only: Collection[str] | None = None,
    ids: Collection[int] | None = None,
) -> Table:
    """Open a layer, or `only` some of its fields and the rows of some `ids`.

    Without a layer's name, the container must hold just one.
    """
    source, layer = _zipped_shapefile(path) if path.suffix == ".zip" else (path.file, _layer(path))
    options: dict[str, Any] = {
        "layer": layer,
        "encoding": encoding,
        "allow_unsupported_drivers": True,
    }
    with _reading(path), fiona.open(source, **options) as opened:
        types = {name: kind.partition(":")[0] for name, kind in opened.schema["properties"].items()}
        count, crs = len(opened), opened.crs_wkt or None
        has_shapes = opened.schema["geometry"] != "None"
        has_guessed_types = opened.driver == "GeoJSON"
        is_ours = opened.driver == "GPKG" and STAMP.name in types
        is_ours = is_ours and is_stored_table(path.file, str(layer))
    if has_guessed_types:
        # GDAL would read the text "10:15 pm" as the time 10:15.
        options["DATE_AS_STRING"] = "YES"
        with _reading(path), fiona.open(source, **options) as opened:
            types |= dict.fromkeys(_misread_as_dates(opened, types), "str")
    names = list(types)
    if only is not None:
        names = [name for name in names if name in only]
        options["ignore_fields"] = [name for name in types if name not in only]
    times = [(i, types[name]) for i, name in enumerate(names) if types[name] in _TIME_TYPES]
    fields = [
        Field(name, _FIELD_TYPES.get(types[name], "text"), is_binary=types[name] == "bytes")
        for name in names
    ]

    is_plain = is_ours and ids is None and not any(each.is_binary for each in fields)
    clean = _as_iso if has_guessed_types or is_plain else partial(_as_stored, suffix=path.suffix)

    def through_fiona() -> Generator[Row, None, None]:
        with fiona.open(source, **options) as opened:
            for feature in opened if ids is None else map(opened.get, sorted(ids)):
                # fiona's mapping copies the whole row for each value that is looked up, and
                # its public ObjectEncoder makes reading a quarter slower.
                properties = feature.properties._data
                values = [_plain(properties[name]) for name in names]
                yield Row(int(feature.id), values, feature.geometry if geometry else None)

    def with_times(row: Row) -> Row:
        values = list(row.values)
        for i, kind in times:
            values[i] = values[i] and clean(values[i], kind)
        return Row(row.id, values, row.geometry)

    def rows() -> Iterator[Row]:
        n_read = 0
        read = through_fiona()
        if is_plain:
            read = stored_rows(path.file, str(layer), fields, geometry=geometry and has_shapes)
        with _reading(path), closing(read):
            for row in _with_real_dates(map(with_times, read) if times else read, path):
                n_read += 1
                yield row
        # A dBASE file's count includes its deleted rows.
        if n_read < count and ids is None and path.suffix not in (".shp", ".dbf", ".zip"):
            raise InputError(f"{path} is damaged after row {n_read} of {count}. Export it again.")

    return Table(str(path), fields, rows, lambda: count, crs)


def _with_real_dates(rows: Iterable[Row], path: TablePath) -> Iterator[Row]:
    row = None
    try:
        for row in rows:
            yield row
    except ValueError as error:
        if isinstance(error, FionaError | UnicodeError):
            raise
        place = f"the row after the one with the id {row.id}" if row else "its first row"
        raise InputError(
            f"{path} has a date or a time that does not exist ({error}) in {place}. Correct it."
        ) from error


def _misread_as_dates(features: Iterable[Any], types: Mapping[str, str]) -> set[str]:
    """Find the fields that GDAL took for dates, but that have some other text too."""
    dated = {name: kind for name, kind in types.items() if kind in ("date", "datetime")}
    misread = {name for name, kind in types.items() if kind == "time"}
    for feature in features if dated else ():
        for name, kind in dated.items():
            try:
                _as_iso(feature.properties._data[name] or "2024-12-31", kind)
            except ValueError:
                misread.add(name)
    return misread


def _as_iso(text: str, kind: str) -> str:
    parse = datetime.date.fromisoformat if kind == "date" else datetime.datetime.fromisoformat
    return parse(text.replace("/", "-")).isoformat()


def _as_stored(text: str, kind: str, suffix: str) -> str:
    """GDAL's seconds are 32-bit, so .997 comes as .997002, and it takes Esri's times for UTC."""
    if (kind, suffix) == _ESRI_DATE:
        text = text.removesuffix("+00:00")
    return re.sub(r"\.\d{6}", lambda found: f"{min(float(found[0]), 0.999):.3f}000"[1:], text)


def _plain(value: Any) -> Any:
    return as_cell(value, "text") if type(value) in (list, dict, bytes) else value


def _layer(path: TablePath) -> str | None:
    names = layer_names(path)
    matching = [name for name in names if name.casefold() == (path.layer or name).casefold()]
    if path.layer and not matching and path.suffix in CONTAINERS:
        stored = legal_layer_name(path.layer, path.suffix)
        matching = [name for name in names if name.casefold() == stored.casefold()]
    if len(matching) != 1:
        problem = f"has no layer {path.layer}" if path.layer else "needs the name of a layer"
        raise InputError(
            f"{path.file} {problem}. Write {path.file / 'name'}, with one of: {', '.join(names)}."
        )
    return matching[0]


def _zipped_shapefile(path: TablePath) -> tuple[str, None]:
    with zipfile.ZipFile(path.file) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
    shapefiles = [name for name in names if name.lower().endswith(".shp")]
    if len(shapefiles) != 1:
        raise InputError(f"{path} holds several shapefiles. Unzip it, and name one.")
    return f"/vsizip/{path.file.as_posix()}/{shapefiles[0]}", None


class _TypedProperties:
    """Names a row's values, in a plain dictionary, which fiona writes twice as fast as its own.

    fiona chooses a setter once for each Python type, by the first field that gets one. So an int
    in a real field, or an ISO date before any text, would spoil every later value of its type.
    """

    def __init__(self, fields: Sequence[Field]) -> None:
        self._names = [field.name for field in fields]
        self._reals = [field.name for field in fields if field.type == "real"]
        self._binaries = [field.name for field in fields if field.is_binary]
        self._texts = [f.name for f in fields if f.type == "text" and not f.is_binary]
        kinds = {"date": type("Date", (str,), {}), "datetime": type("DateTime", (str,), {})}
        #: Until fiona has seen a text, dates are of types of their own.
        self._dates = {field.name: kinds[field.type] for field in fields if field.type in kinds}

    def __call__(self, values: Sequence[Any]) -> dict[str, Any]:
        properties = dict(zip(self._names, values, strict=True))
        for name in self._reals:
            if properties[name] is not None:
                properties[name] = float(properties[name])
        for name in self._binaries:
            if properties[name] is not None:
                properties[name] = bytes.fromhex(properties[name])
        if not self._dates:
            return properties
        if first := next((name for name in self._texts if properties[name] is not None), None):
            self._dates = {}
            return {first: properties[first], **properties}
        dates = {
            name: kind(properties[name]) for name, kind in self._dates.items() if properties[name]
        }
        return properties | dates


def create_layer(
    path: TablePath, fields: Sequence[Field], rows: Iterable[ExchangeRow], crs: str | None
) -> None:
    """Write a layer of points, or a table if there is no `crs`.

    GDAL silently replaces a container that it cannot open, so this is only for staged copies.
    """
    form = FORMATS[path.suffix]
    names = [field.name for field in fields]
    types = [
        "bytes" if field.is_binary else _GDAL_TYPES.get(field.type, f"str:{field.width}")
        for field in fields
    ]
    schema = {
        "geometry": "Point" if crs else "None",
        "properties": dict(zip(names, types, strict=True)),
    }
    n_rows, typed = 0, _TypedProperties(fields)

    def features() -> Iterator[fiona.Feature]:
        nonlocal n_rows
        for _, values, point in rows:
            n_rows += 1
            yield fiona.Feature(point and fiona.Geometry(**point), properties=typed(values))

    remedy = "Check the free disk space, or choose a shorter or plainer path."
    with _translated(OutputError, f"write {path.file.name}", remedy):
        with without_gdal_warnings():
            options = {"layer": path.layer, "crs": crs, "encoding": "utf-8"}
            if path.suffix == ".gdb":
                options["TIME_IN_UTC"] = "NO"
            with fiona.open(path.file, "w", form.driver, schema, **options) as layer:
                # fiona's close leaves the file open if its flush raises. GDAL flushes anyway.
                flush, layer.flush = layer.flush, lambda: None
                layer.writerecords(features())
                try:
                    flush()
                except CPLE_BaseError as error:
                    # To index a geodatabase in transverse Mercator, GDAL tries points far away.
                    if "projection domain" not in str(error):
                        raise
        refuse_cut_off(path.file)
        with fiona.open(path.file, layer=path.layer) as written:
            if len(written) != n_rows:
                raise RuntimeError(f"only {len(written):,} of {n_rows:,} rows were stored")


def refuse_cut_off(staged: Path) -> None:
    """Stop if the disk filled while GDAL closed a staged table, which it does not report.

    Raises:
        OSError: The table's largest file has no room to grow, or a spatial index is not whole.
    """
    files = [file for file in staged.parent.rglob("*") if file.is_file()]
    with max(files, key=os.path.getsize).open("ab", buffering=0) as largest:
        size = largest.tell()
        n_written = largest.write(bytes(_PAGE_BYTES))
        os.fsync(largest.fileno())
        largest.truncate(size)
    # A whole index ends in a short trailer, and one that was cut off ends with a disk's sector.
    indexes = (file.stat().st_size for file in files if file.suffix == ".spx")
    if n_written < _PAGE_BYTES or any(n_bytes % _SECTOR_BYTES == 0 for n_bytes in indexes):
        raise OSError("the disk is full")


def remove_layer(path: TablePath) -> None:
    """Delete a layer from a staged container."""
    with _translated(OutputError, f"replace {path.layer}", "Choose another name."):
        fiona.remove(str(path.file), layer=path.layer)


@contextmanager
def without_gdal_warnings() -> Iterator[None]:
    """Names and widths are settled before writing, so what GDAL says about them is noise."""
    logger = logging.getLogger("fiona")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
