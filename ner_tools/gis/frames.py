"""pandas DataFrames as inputs, and tables as DataFrames. Nothing else loads pandas."""

import datetime
import os
import sys
import weakref
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ..core.cache import cache_folder
from ..core.exchange import EXCHANGE_SUFFIX, Header, write_exchange
from ..core.fields import Field
from ..core.staging import staging_folder, writing
from .cells import as_cell, common_type, value_type
from .formats import unique_names
from .tables import Table

if TYPE_CHECKING:
    import pandas as pd

_NAME = "DataFrame"
_NANOSECOND_YEARS = range(1678, 2262)


class Frame(Protocol):
    """A DataFrame, a GeoDataFrame or a Series, for annotations that must not load pandas."""

    @property
    def iloc(self) -> Any:
        """Its rows by position."""


def input_copies() -> AbstractContextManager[Path]:
    """Make a private folder for copies of an input, which do not outlive the run."""
    return staging_folder(cache_folder("inputs") / "copy")


class FrameFiles:
    """Gives DataFrames a path, in the format in which a desktop hands over its tables.

    The tools then need no second kind of input, and see one state of a frame. The files are in a
    private folder of the cache, which goes with this object, or with the next run after a kill.
    """

    def __init__(self) -> None:
        self._folders = ExitStack()
        weakref.finalize(self, self._folders.close)

    def as_path(self, value: Any) -> Any:
        """Replace a DataFrame or a Series, also in a list. Any other value is returned as it is."""
        if isinstance(value, list | tuple):
            return [self.as_path(each) for each in value]
        # Whoever has a frame has imported pandas.
        pandas = sys.modules.get("pandas")
        if pandas is None or not isinstance(value, pandas.DataFrame | pandas.Series):
            return value
        file = self._folders.enter_context(input_copies()) / f"{_NAME}{EXCHANGE_SUFFIX}"
        with writing(file):
            _write_frame(value.to_frame() if value.ndim == 1 else value, file)
        return os.fspath(file)


def _write_frame(frame: Any, file: Path) -> None:
    """Write a frame. An index of distinct integers gives the rows' ids, and any other a field."""
    index = frame.index
    is_numbered = index.dtype.kind in "iu"
    has_ids = is_numbered and index.is_unique and not index.hasnans
    ids = index.tolist() if has_ids else range(1, len(frame) + 1)
    shapes, crs = [None] * len(frame), None
    if active := getattr(frame, "active_geometry_name", None):
        shapes = [each.__geo_interface__ if each else None for each in frame[active]]
        crs = frame.crs and frame.crs.to_wkt()
    columns = [(name, column) for name, column in frame.items() if name != active]
    columns += [
        (name or "index", index.get_level_values(level))
        for level, name in enumerate(index.names)
        if (name or not is_numbered) and name not in frame.columns
    ]
    cells = [_values(column) for _, column in columns]
    kinds = [common_type(set(map(value_type, values))) for values in cells]
    names = unique_names([_field_name(name) for name, _ in columns])
    fields = [
        Field(name, kind, is_binary=bytes in map(type, values))
        for name, kind, values in zip(names, kinds, cells, strict=True)
    ]
    rows = (
        (row_id, list(map(as_cell, values, kinds)), shape)
        for row_id, shape, *values in zip(ids, shapes, *cells, strict=True)
    )
    write_exchange(file, Header(_NAME, fields, crs), rows)


def _field_name(name: Any) -> str:
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def _values(column: Any) -> list[Any]:
    import numpy as np

    values = (each.item() if isinstance(each, np.number | np.bool_) else each for each in column)
    pairs = zip(values, column.isna().tolist(), strict=True)
    cells = [None if is_missing else value for value, is_missing in pairs]
    if bytes in map(type, cells):
        return [each if isinstance(each, bytes | None) else str(each).encode() for each in cells]
    return cells


def to_dataframe(table: Table, known_fields: Sequence[Field] = ()) -> "pd.DataFrame":
    """Read a whole table.

    Args:
        known_fields: Its fields as they were written, in order. A CSV file keeps no types.
    """
    import pandas as pd

    frame = pd.DataFrame(
        [list(row.values) for row in table.rows()], columns=table.field_names, dtype=object
    )
    for name, field in zip(table.field_names, known_fields or table.fields, strict=False):
        frame[name] = _typed(frame[name], field)
    return frame


def _typed(column: Any, field: Field) -> Any:
    import pandas as pd

    if field.is_binary:
        # A value that a shapefile or a workbook had to cut is no longer the data.
        return [bytes.fromhex(each) if each and each[-1] != "." else each for each in column]
    kind = field.type
    if kind == "integer":
        numbers = [None if each is None else int(each) for each in column]
        return pd.array(numbers, dtype="Int64" if None in numbers else "int64")
    if kind == "real":
        return column.astype(float)
    if kind == "text":
        return column
    times = [datetime.datetime.fromisoformat(str(each)) if each else None for each in column]
    has_offsets = {each.tzinfo is not None for each in times if each}
    if len(has_offsets) > 1:
        return pd.Series(times, dtype=object)
    # pandas' usual nanoseconds do not reach a placeholder such as 9999-12-31.
    unit = "ns" if all(each.year in _NANOSECOND_YEARS for each in times if each) else "us"
    # A column holds one time zone, so times with offsets become UTC.
    zone = ", UTC" if any(has_offsets) else ""
    return pd.array(times, dtype=f"datetime64[{unit}{zone}]")
