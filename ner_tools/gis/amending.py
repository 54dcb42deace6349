"""Read some fields of an existing output, and fit and apply changes to it."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import Any

from ..core.chunks import batched
from ..core.exchange import Header, write_exchange
from ..core.fields import LATITUDE, LONGITUDE, OWN_FIELDS, SOURCE_ID, Field
from ..core.paths import SPREADSHEETS, TablePath
from ..core.progress import Reporter
from .amendments import Amendment, ExistingRow, ExistingTable, Values, wrong_type
from .creating import MISFITS, stored_time, write_csv
from .formats import FORMATS, cut_to_bytes, cut_warning, fit_fields, storable
from .geojson import (
    Feature,
    feature,
    open_geojson,
    point_geometry,
    read_collection,
    write_collection,
)
from .projection import ROWS_PROJECTED_AT_ONCE, WGS84, Point, from_wgs84, only_point, project_points
from .reading import open_table
from .tables import Row, Table

#: The names of fields, or a function that picks them from all of a table's names.
Wanted = Collection[str] | Callable[[list[str]], Collection[str]]


def open_output(path: TablePath) -> Table:
    """Open an output with its points."""
    if path.suffix == ".geojson":
        return open_geojson(path.file)
    if not FORMATS[path.suffix].driver:
        table = open_table(str(path), expected=[SOURCE_ID.name], geometry=True)
        return replace(table, rows=lambda: starmap(_identified, enumerate(table.rows(), 1)))
    from .layers import open_layer

    return open_layer(path, None, geometry=True)


def _identified(position: int, row: Row) -> Row:
    """Give a negative id to a row that a desktop has yet to store."""
    return row._replace(id=-position) if row.id is None else row


def read_output(
    path: TablePath, wanted: Wanted, ids: Collection[int] | None, state: str
) -> ExistingTable:
    """Read the ids, the points and some fields. Wanted fields that it lacks are left out."""
    table = whole = open_output(path)
    keys = {n.casefold() for n in (wanted(table.field_names) if callable(wanted) else wanted)}
    names = [name for name in table.field_names if name.casefold() in keys]
    if FORMATS[path.suffix].driver:
        from .layers import open_layer

        table = open_layer(path, None, geometry=True, only=names, ids=ids)
    columns = {name: i for i, name in enumerate(table.field_names) if name.casefold() in keys}
    x, y = table.find([LONGITUDE.name]), table.find([LATITUDE.name])
    in_cells = (x, y) if path.suffix in SPREADSHEETS and x is not None and y is not None else ()

    def point_of(row: Row) -> Point | None:
        cells = [row.values[column] for column in in_cells]
        return _typed_point(*cells) if cells else only_point(row.geometry)

    def rows() -> Iterator[ExistingRow]:
        chosen = (row for row in table.rows() if ids is None or row.id in ids)
        for batch in batched(chosen, ROWS_PROJECTED_AT_ONCE):
            points = project_points(table.crs or WGS84, WGS84, list(map(point_of, batch)))
            for row, point in zip(batch, points, strict=True):
                values = {name: row.values[column] for name, column in columns.items()}
                is_finite = point and all(map(math.isfinite, point))
                yield ExistingRow(row.id, values, point if is_finite else None)

    return ExistingTable(whole.fields, names, rows(), bool(in_cells or table.crs), state)


def _typed_point(longitude: Any, latitude: Any) -> Point | None:
    try:
        return float(str(longitude).replace(",", ".")), float(str(latitude).replace(",", "."))
    except ValueError:
        return None


def fit_amendment(
    amendment: Amendment, table: Table, path: TablePath, reporter: Reporter
) -> Amendment:
    """Give an amendment the table's own field names and coordinate system, and its text widths."""
    form = FORMATS[path.suffix]
    amendment = _with_points(amendment, table, path)
    stored = {field.name.casefold(): field for field in table.fields}
    legal = fit_fields(amendment.fields, form, (*OWN_FIELDS, *table.fields))
    targets = {
        given.name: stored.get(given.name.casefold()) or stored.get(new.name.casefold()) or new
        for given, new in zip(amendment.fields, legal, strict=True)
    }
    if path.suffix == ".xlsx":
        # A sheet's fields are read as text, but each of its cells has a type of its own.
        targets = {
            each.name: replace(each, name=targets[each.name].name) for each in amendment.fields
        }
    for given in amendment.fields:
        if targets[given.name].is_binary and not given.is_binary:
            raise wrong_type(given.name)
    widths = {field.name: field.width for field in targets.values()}
    n_cut: Counter[str] = Counter()

    def fit(value: Any, field: Field) -> Any:
        if isinstance(value, float) and field.type == "integer" and value.is_integer():
            return int(value)
        if value is None or not form.driver:
            return storable(value)
        if field.type == "text":
            value = storable(str(value))
            if (width := len(value.encode())) > form.widest_text:
                n_cut[field.name] += 1
                value, width = cut_to_bytes(value, form.widest_text - 3) + "...", form.widest_text
            widths[field.name] = max(widths[field.name], width)
        elif _is_misfit(value, field, path):
            raise wrong_type(field.name)
        elif field.type == "datetime":
            return stored_time(str(value), path.suffix)
        return value

    def fitted(values: Values) -> Values:
        return {targets[name].name: fit(value, targets[name]) for name, value in values.items()}

    changed = {row_id: fitted(values) for row_id, values in amendment.changed.items()}
    appended = [(fitted(values), point) for values, point in amendment.appended]
    if n_cut:
        reporter.warning(cut_warning(n_cut.total(), n_cut, path.file))
    fields = [replace(field, width=widths[field.name]) for field in dict.fromkeys(targets.values())]
    removed = set(amendment.removed)
    return replace(amendment, fields=fields, removed=removed, changed=changed, appended=appended)


def _is_misfit(value: Any, field: Field, path: TablePath) -> bool:
    """Tell whether GDAL would silently change a time or a number."""
    kind, is_misfit = MISFITS.get(path.suffix, (None, bool))
    if field.type == kind == "datetime":
        # A geodatabase gives its own times back as UTC.
        return bool(is_misfit(str(value).removesuffix("+00:00").rstrip("Z")))
    return field.type == kind and isinstance(value, float) and bool(is_misfit(value))


def _with_points(amendment: Amendment, table: Table, path: TablePath) -> Amendment:
    """Project the points. In a spreadsheet they become values, and a plain table has none."""
    rows = [values for values, _ in amendment.appended]
    moved, points = amendment.moved, [point for _, point in amendment.appended]
    if table.crs:
        moved = dict(zip(moved, from_wgs84(list(moved.values()), table.crs), strict=True))
        appended = list(zip(rows, from_wgs84(points, table.crs), strict=True))
        return replace(amendment, moved=moved, appended=appended)
    fields, changed = list(amendment.fields), dict(amendment.changed)
    if path.suffix in SPREADSHEETS and (moved or any(points)):
        names = (LONGITUDE.name, LATITUDE.name)
        given = {field.name for field in fields}
        fields += [field for field in (LONGITUDE, LATITUDE) if field.name not in given]

        def placed(values: Values, point: Point | None) -> Values:
            return {**values, **dict(zip(names, point or (None, None), strict=True))}

        changed |= {each: placed(changed.get(each, {}), point) for each, point in moved.items()}
        rows = [placed(values, point) if point else values for values, point in amendment.appended]
    appended = [(values, None) for values in rows]
    return replace(amendment, fields=fields, changed=changed, moved={}, appended=appended)


def added_fields(amendment: Amendment, table: Table) -> list[Field]:
    """List the fields of a fitted amendment that the table lacks."""
    present = set(table.field_names)
    return [field for field in amendment.fields if field.name not in present]


def rewrite(path: TablePath, table: Table, amendment: Amendment, staged: Path) -> None:
    """Write an amended copy of a text file: GeoJSON, CSV or a desktop's rows."""
    fields = [*table.fields, *added_fields(amendment, table)]
    names, old_names = [field.name for field in fields], table.field_names
    if path.suffix == ".geojson":
        members, features = read_collection(path.file)
        members.pop("bbox", None)
        write_collection(staged, members, _amended(enumerate(features, 1), amendment, names))
        return
    numbered = (
        (
            row.id,
            {
                "id": row.id if row.id >= 0 else None,
                "properties": dict(zip(old_names, row.values, strict=True)),
                "geometry": row.geometry,
            },
        )
        for row in table.rows()
    )
    rows = (
        (each.get("id"), list(each["properties"].values()), each["geometry"])
        for each in _amended(numbered, amendment, names)
    )
    if path.suffix == ".csv":
        write_csv(staged, fields, (values for _, values, _ in rows))
    else:
        write_exchange(staged, Header(table.name, fields, table.crs), rows)


def _amended(
    numbered: Iterable[tuple[int, Feature]], amendment: Amendment, names: Sequence[str]
) -> Iterator[Feature]:
    empty = dict.fromkeys(names)
    for row_id, old in numbered:
        if row_id not in amendment.removed:
            values = {**empty, **(old.get("properties") or {}), **amendment.changed.get(row_id, {})}
            geometry = old.get("geometry")
            if row_id in amendment.moved:
                geometry = point_geometry(amendment.moved[row_id])
                old.pop("bbox", None)
            yield old | feature(values, geometry)
    for new_values, point in amendment.appended:
        yield feature({**empty, **new_values}, point_geometry(point))
