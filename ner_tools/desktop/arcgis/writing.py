"""Store the engine's rows through arcpy: as a new table, or as changes to an existing one."""

import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import arcpy

from ...core.exchange import read_header
from ...core.fields import Field
from ..changes import Changes, NamedRow, named_rows
from . import paths
from .reading import shape_type


class EsriType(NamedTuple):
    """A field type as `AddField` spells it, and as a `Field` object does."""

    added: str
    described: str


ESRI_TYPES = {
    "text": EsriType("TEXT", "String"),
    "integer": EsriType("LONG", "Integer"),
    "real": EsriType("DOUBLE", "Double"),
    "date": EsriType("DATE", "Date"),
    "datetime": EsriType("DATE", "Date"),
}
_DEFAULT_TEXT_LENGTH = 255


def write_table(file: Path, destination: str, system: Any) -> str:
    """Store a new table, and return its path. An old one goes only once the new one is complete.

    Args:
        system: The coordinate system that the file's points are in.
    """
    has_points = bool(read_header(file).crs)
    destination = destination if has_points else paths.outside_dataset(destination)
    container, name = paths.split(destination)
    # Renaming may not work in memory.
    is_staged = not paths.is_in_memory(destination)
    staged_name = f"ner_new_{uuid.uuid4().hex[:8]}" if is_staged else name
    staged = os.path.join(container, staged_name)
    _delete(staged)
    try:
        if has_points:
            arcpy.management.CreateFeatureclass(
                container, staged_name, "POINT", spatial_reference=system, out_alias=name
            )
        else:
            arcpy.management.CreateTable(container, staged_name, out_alias=name)
        _fill(staged, file, has_points=has_points)
        if is_staged:
            _swap_in(staged, destination)
    except Exception:
        with suppress(arcpy.ExecuteError):
            _delete(staged)
        raise
    return destination


def _swap_in(staged: str, destination: str) -> None:
    """Put the old table aside rather than delete it, so that a refused rename can bring it back."""
    aside = f"{staged}_old"
    has_old = arcpy.Exists(destination)
    if has_old:
        arcpy.management.Rename(destination, aside)
    try:
        arcpy.management.Rename(staged, destination)
    except arcpy.ExecuteError:
        if has_old:
            arcpy.management.Rename(aside, destination)
        raise
    with suppress(arcpy.ExecuteError):
        _delete(aside)


def update_tables(changes: Mapping[str, Changes]) -> None:
    """Apply changes to tables: all of them or, in a workspace that has edit sessions, none."""
    with ExitStack() as stack:
        # ArcGIS may refuse to change fields within an edit session.
        for table, own in changes.items():
            stack.enter_context(_with_fields_for(table, own))
        versioned = {
            paths.workspace_of(table): bool(getattr(arcpy.Describe(table), "isVersioned", False))
            for table in changes
            if not paths.is_in_memory(table)
        }
        for workspace, is_versioned in versioned.items():
            stack.enter_context(arcpy.da.Editor(workspace, multiuser_mode=is_versioned))
        for table, own in changes.items():
            edit_rows(table, own)


def edit_rows(table: str, changes: Changes) -> None:
    """Append, edit, move and remove rows. Nothing else in them is written."""
    # An enterprise geodatabase may change the letter case of a field that was just added.
    spelled = {field.name.casefold(): field.name for field in changes.new_fields}
    fields = {
        spelled.get(field.name.casefold(), field.name): field
        for field in arcpy.ListFields(table)
        if field.editable
    }
    # A field that is left out gets the default value that the user gave it.
    filled = {name for row in changes.appended for name, v in row.values.items() if v is not None}
    if changes.appended:
        appended = {name: field for name, field in fields.items() if name in filled}
        _insert(table, appended, changes.appended, has_points=bool(shape_type(table)))
    names = [name for name in fields if any(name in each for each in changes.edited.values())]
    if names:
        with arcpy.da.UpdateCursor(table, ["OID@", *(fields[n].name for n in names)]) as cursor:
            for row_id, *old in cursor:
                if new := changes.edited.get(row_id):
                    row = [
                        _typed(new[name], fields[name]) if name in new else value
                        for name, value in zip(names, old, strict=True)
                    ]
                    cursor.updateRow([row_id, *row])
    if changes.moved:
        with arcpy.da.UpdateCursor(table, ["OID@", "SHAPE@XY"]) as cursor:
            for row_id, _ in cursor:
                if row_id in changes.moved:
                    cursor.updateRow([row_id, changes.moved[row_id]])
    if changes.removed:
        with arcpy.da.UpdateCursor(table, ["OID@"]) as cursor:
            for (row_id,) in cursor:
                if row_id in changes.removed:
                    cursor.deleteRow()


@contextmanager
def _with_fields_for(table: str, changes: Changes) -> Iterator[None]:
    """Add and lengthen fields, and remove the added ones if the block fails."""
    lengths, added = changes.longest_texts(), []
    try:
        for field in arcpy.ListFields(table):
            if field.type == "String" and lengths.get(field.name, 0) > field.length:
                # This needs the table to itself, so leave room for later updates.
                arcpy.management.AlterField(table, field.name, field_length=2 * lengths[field.name])
        for new in changes.new_fields:
            _add_field(table, new.name, new, lengths.get(new.name, 0))
            added.append(new.name)
        yield
    except Exception:
        if added:
            with suppress(arcpy.ExecuteError):
                arcpy.management.DeleteField(table, added)
        raise


def _delete(table: str) -> None:
    if arcpy.Exists(table):
        arcpy.management.Delete(table)


def _fill(table: str, file: Path, *, has_points: bool) -> None:
    legal_names = {}
    for field in read_header(file).fields:
        legal_names[field.name] = arcpy.ValidateFieldName(field.name, paths.workspace_of(table))
        _add_field(table, legal_names[field.name], field, field.width)
    # An enterprise geodatabase may change a name's letter case.
    made = {field.name.casefold(): field for field in arcpy.ListFields(table)}
    fields = {name: made[legal.casefold()] for name, legal in legal_names.items()}
    _insert(table, fields, (row for _, row in named_rows(file)), has_points=has_points)


def _add_field(table: str, name: str, field: Field, width: int) -> None:
    kind = "BLOB" if field.is_binary else ESRI_TYPES[field.type].added
    length = max(width, _DEFAULT_TEXT_LENGTH) if kind == "TEXT" else None
    arcpy.management.AddField(table, name, kind, field_length=length)


def _insert(
    table: str, fields: Mapping[str, Any], rows: Iterable[NamedRow], *, has_points: bool
) -> None:
    columns: Sequence[str] = [*(each.name for each in fields.values()), *["SHAPE@XY"] * has_points]
    with arcpy.da.InsertCursor(table, columns) as cursor:
        for row in rows:
            values = [_typed(row.values.get(name), field) for name, field in fields.items()]
            cursor.insertRow([*values, *[row.point] * has_points])


def _typed(value: Any, field: Any) -> Any:
    if isinstance(value, str) and field.type == "Blob":
        return bytes.fromhex(value)
    if not isinstance(value, str) or field.type not in ("Date", "DateOnly"):
        return value
    # A Date field holds a clock time, with no zone.
    moment = datetime.fromisoformat(value).replace(tzinfo=None) if value else None
    return moment.date() if moment and field.type == "DateOnly" else moment
