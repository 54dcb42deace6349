"""The outputs that arcpy must write. The engine writes an exchange file in the place of each."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import arcpy

from ...core.errors import OutputError, first_line
from ...core.exchange import ExchangeRow, Header
from ...core.staging import refuse_existing
from ...parameters.declaration import UPDATE_OUTPUT, Kind, Tool
from ..changes import compare
from ..jobs import Job
from . import paths, reading, writing

# In an enterprise geodatabase, the database and the owner may come first.
_TABLE_NAME = re.compile(r"(.+\.)?[^\W\d_]\w*")


class _Destination(NamedTuple):
    table: str
    file: Path
    is_updated: bool


class Destinations:
    """Checks each place before the run, and fills it afterwards.

    Attributes:
        system: The coordinate system for the engine to write points in, if it is not the default.
    """

    def __init__(self, tool: Tool, values: dict[str, Any], job: Job) -> None:
        self._job = job
        self._by_parameter: dict[str, _Destination] = {}
        self.system = arcpy.env.outputCoordinateSystem or None
        is_updating = bool(values.get(UPDATE_OUTPUT))
        for output in tool.parameters:
            table = values[output.name]
            if output.kind is not Kind.OUT_TABLE or not table or not paths.needs_arcpy(table):
                continue
            existing = next(filter(arcpy.Exists, (table, paths.outside_dataset(table))), None)
            if existing and is_updating and output in tool.updated_outputs:
                file = job.hand_over_to_update(*_read_whole(existing))
                self._by_parameter[output.name] = _Destination(existing, file, is_updated=True)
            else:
                _check(table, existing)
                file = job.exchange_file(table)
                self._by_parameter[output.name] = _Destination(table, file, is_updated=False)
            if output is tool.main_table:
                self.system = _dataset_system(table) or self.system

    def files(self) -> dict[str, str]:
        """Return the file that stands for each output parameter."""
        return {name: str(each.file) for name, each in self._by_parameter.items()}

    def store(self) -> dict[str, str]:
        """Write what the engine wrote, and return the path of each table.

        Raises:
            OutputError: ArcGIS refused. The message says where the results are kept.
        """
        written = {name: each for name, each in self._by_parameter.items() if each.file.exists()}
        stored = {name: each.table for name, each in written.items() if each.is_updated}
        system = self.system or arcpy.SpatialReference(reading.WGS84_CODE)
        try:
            for name, each in written.items():
                if not each.is_updated:
                    stored[name] = writing.write_table(each.file, each.table, system)
            self._update([each for each in written.values() if each.is_updated])
        # Cursors raise many types, and none of them may cost the run.
        except Exception as error:
            lost = {n: d for n, d in written.items() if d.is_updated or n not in stored}
            tables = [each.table for each in lost.values()]
            folder = os.path.dirname(paths.workspace_of(tables[0]))
            kept = self._job.keep_results(
                {name: each.file for name, each in lost.items()},
                Path(folder) if os.path.isdir(folder) else None,
            )
            # ArcGIS quotes the value that does not fit, which may be a narrative.
            cause = first_line(error).partition("Value:")[0].rstrip(". ")
            raise OutputError(f"Cannot write {' and '.join(tables)}: {cause}. {kept}") from None
        return stored

    def _update(self, destinations: list[_Destination]) -> None:
        before = {each.table: self._snapshot(each.table) for each in destinations}
        changes = {
            each.table: self._job.changes(each.file, before[each.table]) for each in destinations
        }
        try:
            writing.update_tables(changes)
        except Exception:
            # No edit session rolls memory back.
            for table in filter(paths.is_in_memory, before):
                writing.edit_rows(table, compare(self._snapshot(table), before[table]))
            raise

    def _snapshot(self, table: str) -> Path:
        return self._job.hand_over(*_read_whole(table))


def _read_whole(table: str) -> tuple[Header, Iterator[ExchangeRow]]:
    shapes = reading.shape_type(table)
    header, rows = reading.read_table(table, table, geometry=True)
    if shapes and (shapes != "Point" or not header.crs):
        raise OutputError(
            f"{table} cannot be updated: it does not hold points in a known coordinate system."
        )
    return header, rows


def _check(table: str, existing: str | None) -> None:
    overwrite = bool(arcpy.env.overwriteOutput)
    refuse_existing(existing or table, exists=bool(existing), overwrite=overwrite)
    container, name = paths.split(table)
    if not existing and not _TABLE_NAME.fullmatch(name):
        raise OutputError(
            f"ArcGIS cannot name a table {name!r}. Start with a letter, and use only letters, "
            "digits and underscores."
        )
    if paths.is_in_memory(table):
        return
    if not arcpy.Exists(container):
        raise OutputError(f"{container} does not exist. Create it, or name another place.")
    if existing and not arcpy.TestSchemaLock(existing):
        raise OutputError(f"{existing} is locked. Close whatever is editing it, or name another.")


def _dataset_system(table: str) -> Any:
    """Return the coordinate system that a feature dataset forces on a class in it, if any."""
    container, _ = paths.split(table)
    if container == paths.workspace_of(table):
        return None
    system = arcpy.Describe(container).spatialReference
    if not reading.system_name(system):
        raise OutputError(
            f"{container} has no coordinate system. Define one, or name another place."
        )
    return system
