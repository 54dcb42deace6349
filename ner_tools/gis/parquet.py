"""Parquet and GeoParquet tables: a file, or the folder of parts that Spark writes."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from ..core.errors import InputError, first_line
from ..core.fields import Field, FieldType
from .cells import as_cell, common_type, value_type
from .formats import unique_names
from .tables import Row, Table

_ROWS_IN_A_BATCH = 1024
_BINARY_KINDS = (types.is_binary, types.is_large_binary, types.is_fixed_size_binary)
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_UNNAMED_INDEX = "__index_level_"


def open_parquet(path: Path, *, geometry: bool) -> Table:
    """Open a table. Nested records get fields like `user.name`."""
    parts = sorted(path.rglob("[!._]*.parquet")) if path.is_dir() else [path]
    if not parts:
        raise InputError(f"{path} holds no Parquet files. Check the path.")
    count, schema = 0, None
    for part in parts:
        with _opened(part) as opened:
            count += opened.metadata.num_rows
            if schema is not None and opened.schema_arrow.names != schema.names:
                raise InputError(f"{part} has other fields than {parts[0]}. Give one of them.")
            schema = opened.schema_arrow
    assert schema is not None
    shapes, crs = _geometry_column(schema)
    # By position, as a field named user.name may stand beside a record with that member.
    columns = {
        position: _field(field, _values(parts, top.name, member))
        for position, (top, member, field) in enumerate(
            (top, member, field) for top in schema for member, field in enumerate(_flat([top]))
        )
        if field.name != shapes and not _is_row_number(field)
    }
    partitions = list(_partition_values(parts[0], path))

    def rows() -> Iterator[Row]:
        number = 0
        for part in parts:
            shared = [_partition_values(part, path).get(name) for name in partitions]
            with _opened(part) as opened:
                for batch in opened.iter_batches(_ROWS_IN_A_BATCH, use_threads=False):
                    flat = _flat_table(batch)
                    cells = [_cells(flat[at], field.type) for at, field in columns.items()]
                    for shape, *values in zip(
                        _shapes(batch, shapes if geometry else None), *cells, strict=True
                    ):
                        number += 1
                        yield Row(number, [*values, *shared], shape)

    fields = [*columns.values(), *map(Field, partitions)]
    names = unique_names(field.name for field in fields)
    fields = [replace(field, name=name) for field, name in zip(fields, names, strict=True)]
    return Table(str(path), fields, rows, lambda: count, crs)


@contextmanager
def _opened(file: Path) -> Iterator[Any]:
    try:
        with pq.ParquetFile(file) as opened:
            yield opened
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {file}: {first_line(error)}. Export it again.") from error


def _is_row_number(field: Any) -> bool:
    """Tell pandas' unnamed index of integers. An index of other values, such as ids, is a field."""
    return bool(field.name.startswith(_UNNAMED_INDEX) and types.is_integer(field.type))


def _flat(fields: Any) -> Iterator[Any]:
    for field in fields:
        yield from _flat(field.flatten()) if types.is_struct(field.type) else [field]


def _flat_table(batch: Any) -> Any:
    table = pa.Table.from_batches([batch])
    while any(map(types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _values(parts: Sequence[Path], name: str, member: int) -> Iterator[Any]:
    """Yield the values of a column, or of one of its members if it holds records."""
    for part in parts:
        with _opened(part) as opened:
            for batch in opened.iter_batches(_ROWS_IN_A_BATCH, columns=[name], use_threads=False):
                yield from _flat_table(batch.select([name]))[member].drop_null().to_pylist()


def _partition_values(part: Path, root: Path) -> dict[str, str | None]:
    """Read the fields that Spark keeps in folder names, as in `year=2024`."""
    pairs = (folder.partition("=") for folder in part.relative_to(root).parts[:-1])
    return {
        name: None if value == _NO_PARTITION else unquote(value)
        for name, equals, value in pairs
        if equals
    }


def _field(field: Any, values: Iterator[Any]) -> Field:
    kind = field.type.value_type if types.is_dictionary(field.type) else field.type
    is_binary = any(is_kind(kind) for is_kind in _BINARY_KINDS)
    return Field(field.name, _field_type(kind, values), is_binary=is_binary)


def _field_type(kind: Any, values: Iterator[Any]) -> FieldType:
    """Choose a column's type. Its values are read only if its Arrow type does not settle that."""
    if types.is_uint64(kind) or types.is_decimal(kind):
        return common_type(set(map(value_type, values)) or {"real"})
    if types.is_integer(kind) or types.is_boolean(kind):
        return "integer"
    if types.is_floating(kind):
        return "real"
    if types.is_timestamp(kind):
        return "datetime"
    return "date" if types.is_date(kind) else "text"


def _cells(column: Any, field_type: FieldType) -> list[Any]:
    if types.is_timestamp(column.type):
        # Python's own times hold no nanoseconds.
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return [as_cell(value, field_type) for value in column.to_pylist()]


def _geometry_column(schema: Any) -> tuple[str | None, str | None]:
    """Return GeoParquet's column of shapes and its coordinate system, which defaults to WGS 84."""
    geo = json.loads((schema.metadata or {}).get(b"geo", "{}"))
    name = geo.get("primary_column")
    if not name or geo["columns"][name].get("encoding") != "WKB":
        return None, None
    crs = geo["columns"][name].get("crs", "EPSG:4326")
    return name, json.dumps(crs) if isinstance(crs, dict) else crs


def _shapes(batch: Any, name: str | None) -> list[Any]:
    if name is None:
        return [None] * batch.num_rows
    import shapely

    shapes = shapely.from_wkb(batch[name].to_pylist())
    return [each.__geo_interface__ if each else None for each in shapes]
