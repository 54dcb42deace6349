"""What a path means in ArcGIS: the workspace, `memory`, and places that only arcpy can reach."""

import os
import re
from pathlib import Path

import arcpy

from ...core.paths import CONTAINERS, TablePath

_MEMORY = re.compile(r"(in_)?memory([\\/]|$)", re.IGNORECASE)
_DATABASE = re.compile(r"\.(sde|geodatabase)([\\/]|$)|^https?://", re.IGNORECASE)
_WORKSPACE = re.compile(r".*\.(gdb|sde|geodatabase)(?=[\\/])", re.IGNORECASE)


def is_in_memory(path: str) -> bool:
    """Tell whether a table lies in the `memory` workspace."""
    return bool(_MEMORY.match(path))


def is_in_geodatabase(path: str) -> bool:
    """Tell whether a table lies in a geodatabase of any kind, or in memory."""
    return is_in_memory(path) or bool(_WORKSPACE.match(path))


def in_workspace(path: str) -> str:
    """Resolve a relative table path against the workspace."""
    workspace = arcpy.env.workspace
    if not workspace or os.path.isabs(path) or is_in_memory(path) or "://" in path:
        return path
    is_file = bool(Path(path).suffix) or (len(Path(path).parts) > 1 and TablePath.parse(path).layer)
    if is_file and Path(workspace).suffix.lower() in CONTAINERS:
        workspace = os.path.dirname(workspace)
    return os.path.join(workspace, path)


def needs_arcpy(path: str) -> bool:
    """Tell whether a table lies where the engine cannot, or must not, go."""
    path = in_workspace(path)
    table = TablePath.parse(path)
    is_open = table.suffix == ".gdb" and any(table.file.glob("*.lock"))
    is_in_dataset = Path(path).parent != table.file
    is_layer = table.suffix == ".gdb" and bool(table.layer)
    return bool(
        (is_layer and (is_open or is_in_dataset)) or is_in_memory(path) or _DATABASE.search(path)
    )


def split(table: str) -> tuple[str, str]:
    """Return a table's container, which may be a feature dataset, and its name."""
    cut = max(table.rfind("/"), table.rfind("\\"))
    return table[:cut], table[cut + 1 :]


def workspace_of(table: str) -> str:
    """Return the geodatabase that holds a table, in a feature dataset or not."""
    found = _WORKSPACE.match(table)
    return found.group() if found else split(table)[0]


def outside_dataset(table: str) -> str:
    """Return where a table goes if it has no points, since a feature dataset cannot hold it."""
    container, name = split(table)
    return table if container == workspace_of(table) else os.path.join(workspace_of(table), name)


def as_typed(path: str) -> str:
    """Take the workspace's folder off a path that leads nowhere.

    A parameter that takes files may have put that folder before a name such as `world`.
    """
    workspace = Path(arcpy.env.workspace or "")
    if not workspace.is_absolute() or os.path.exists(path):
        return path
    for folder in (workspace, *[workspace.parent] * bool(workspace.suffix)):
        if Path(path).is_relative_to(folder):
            return Path(path).relative_to(folder).as_posix()
    return path


def with_layer(path: str) -> str:
    """Name the layer that the path of a GeoPackage alone stands for."""
    return os.path.join(path, Path(path).stem) if path.lower().endswith(".gpkg") else path


def is_same(first: str, second: str) -> bool:
    """Tell whether two paths are one, as Windows compares them and ArcGIS names layers."""
    plain = (with_layer(os.path.normpath(each.replace("\\", "/"))) for each in (first, second))
    return len({str(TablePath.parse(each)).casefold() for each in plain}) == 1
