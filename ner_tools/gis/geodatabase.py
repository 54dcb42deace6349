"""Move a staged layer into an existing file geodatabase.

The format has no transactions. Each table is a set of numbered files, and the first few tables
are the catalogue. So the layer is made in a copy, its files are moved in while nothing lists
them, and only the swap of the catalogue's few files is unsafe. Other layers' files never change.
"""

import os
import re
import shutil
from pathlib import Path

from ..core.errors import OutputError
from ..core.staging import move_into_place, writing

_CATALOGUE = re.compile(r"a0000000[1-8]\.")


def refuse_locked(container: Path) -> None:
    """Stop if ArcGIS has the geodatabase open."""
    if lock := next(container.glob("*.lock"), None):
        raise OutputError(
            f"{container} is open in another program. Close it there, or choose another output. "
            f"If no program has it open, delete the stale lock {lock.name} inside it."
        )


def stage_copy(container: Path, staged: Path) -> None:
    """Copy a geodatabase. Other layers are only read, so links stand in for their files."""
    with writing(container):
        staged.mkdir()
        for file in filter(Path.is_file, container.iterdir()):
            if _is_data(file.name):
                try:
                    os.link(file, staged / file.name)
                    continue
                except OSError:
                    pass  # Not every disk has links.
            shutil.copy2(file, staged)


def catalogue_state(container: Path) -> list[tuple[str, int]]:
    """Return a value that changes when another program changes the list of layers."""
    files = (file for file in container.iterdir() if _CATALOGUE.match(file.name))
    return sorted((file.name, file.stat().st_mtime_ns) for file in files)


def adopt(container: Path, staged: Path, state_when_copied: list[tuple[str, int]]) -> None:
    """Make the geodatabase equal to its changed copy."""
    refuse_locked(container)
    if catalogue_state(container) != state_when_copied:
        raise OutputError(f"{container} was changed by another program meanwhile. Run again.")
    before, after = (set(os.listdir(folder)) for folder in (container, staged))
    catalogue = sorted(filter(_CATALOGUE.match, after), reverse=True)
    # A run that was killed may have left unlisted files under the names that we now need.
    for name in filter(_is_data, after):
        if name not in before or not _unchanged(staged / name, container / name):
            move_into_place(staged / name, container / name)
    with writing(container):
        for name in before.intersection(catalogue):
            (container / name).open("r+b").close()
        for name in catalogue:
            (staged / name).replace(container / name)
        for name in filter(_is_data, before - after):
            (container / name).unlink()


def _is_data(name: str) -> bool:
    return bool(re.match(r"a[0-9a-f]{8}\.", name)) and not _CATALOGUE.match(name)


def _unchanged(copy: Path, original: Path) -> bool:
    one, other = copy.stat(), original.stat()
    return one.st_size == other.st_size and abs(one.st_mtime - other.st_mtime) < 1e-3
