"""Change one layer of an existing file geodatabase.

The format has no transactions. Each table is a set of numbered files, and the first few tables
are the catalogue. GDAL works on a copy of the catalogue and of that one layer, whose files are
then swapped in. It never sees the other layers' files.
"""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.cache import state_of
from ..core.errors import InputError, OutputError
from ..core.paths import TablePath
from ..core.staging import exclusive, finish
from ..core.swapping import swap_files

_CATALOGUE = re.compile(r"a0000000[1-8]\.")
_TABLE_FILE = re.compile(r"a[0-9a-f]{8}\.")
_LIST_OF_TABLES = "a00000001.gdbtable"


def check_writable(container: Path, layer: str | None) -> None:
    """Stop if ArcGIS has the geodatabase open, or if it or the layer is read-only."""
    if lock := next(container.glob("*.lock"), None):
        raise OutputError(
            f"{container} is open in another program. Close it there, or choose another output. "
            f"If no program has it open, delete the stale lock {lock.name} inside it."
        )
    for file in (*_catalogue(container), *layer_files(container, layer)):
        file.open("r+b").close()
    with exclusive(container / _LIST_OF_TABLES):
        pass  # Its lock file proves that the folder takes new files.


def table_numbers(container: Path) -> dict[str, int]:
    """Map the name of each table to the number that its files bear."""
    from .layers import open_layer

    try:
        tables = open_layer(TablePath(container / _LIST_OF_TABLES), None, geometry=False)
        column = tables.field_names.index("Name")
        return {row.values[column]: row.id for row in tables.rows()}
    except InputError as error:
        raise OutputError(
            f"{container} is not a file geodatabase, or is damaged. It is unchanged. Choose "
            "another output."
        ) from error


def layer_files(container: Path, layer: str | None) -> list[Path]:
    """List the files of a layer, given its name as it is stored."""
    number = table_numbers(container).get(layer or "")
    return sorted(container.glob(f"a{number:08x}.*")) if number else []


@contextmanager
def changed_copy(container: Path, layer: str | None, staged: Path) -> Iterator[None]:
    """Copy the catalogue and a layer to `staged`, and swap in what the block makes of them."""
    old_files = layer_files(container, layer)
    copied = [*_catalogue(container), *old_files]
    state = [state_of(file) for file in copied]
    staged.mkdir()
    for file in copied:
        shutil.copyfile(file, staged / file.name)
    yield
    check_writable(container, layer)
    if state != [state_of(file) for file in (*_catalogue(container), *old_files)]:
        raise OutputError(f"{container} was changed by another program meanwhile. Run again.")
    made = {name for name in os.listdir(staged) if _TABLE_FILE.match(name)}
    # A new layer is as private as the one that it replaces, or else as the catalogue.
    like = next((file for file in old_files if file.suffix == ".gdbtable"), None)
    for name in made:
        finish(staged / name, like or container / _LIST_OF_TABLES)
    # Files that no catalogue lists may already bear the new layer's number.
    numbers = {name.partition(".")[0] for name in (*made, *(file.name for file in copied))}
    names = made | {name for name in os.listdir(container) if name.partition(".")[0] in numbers}
    catalogue = [name for name in names if _CATALOGUE.match(name)]
    same, _, _ = filecmp.cmpfiles(staged, container, catalogue, shallow=False)
    # Each .gdbtablx goes before its .gdbtable, and the list of tables last. Other layers then
    # open at every step, while this one opens only as the old layer or the new.
    changed = sorted(names.difference(same), reverse=True)
    layer_parts = [name for name in changed if not _CATALOGUE.match(name)]
    withdrawn = sorted(layer_parts, key=lambda name: name.endswith(".gdbtable"))
    swap_files(staged, container, changed, withdrawn=withdrawn)


def _catalogue(container: Path) -> list[Path]:
    return sorted(file for file in container.iterdir() if _CATALOGUE.match(file.name))
