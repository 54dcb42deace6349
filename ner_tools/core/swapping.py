"""Replace several files of a folder as one: a shapefile, a geodatabase's layer or a model.

No file system can, so the old files and a plan go into a journal first. A failure rolls the swap
back at once. After a kill, the next run that reads or writes there does.
"""

import json
import os
import shutil
import sqlite3
import uuid
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from .cache import checksum_of
from .errors import OutputError
from .paths import TablePath
from .staging import (
    finish,
    kept_on_failure,
    locked,
    move_into_place,
    refuse_existing,
    rename,
    writing,
)

_JOURNAL = ".ner-tools-journal"
_PLAN = ".plan"


class _Change(NamedTuple):
    """A file's name, and its fingerprints before and after the swap. None if it is absent."""

    name: str
    old: str | None
    new: str | None


def swap_files(
    staged: Path, folder: Path, names: Iterable[str], *, withdrawn: Sequence[str] = ()
) -> None:
    """Make the named files of a folder like those in `staged`, removing any that it lacks.

    Args:
        staged: The folder of new files. After a failure they are there again.
        folder: Where they go.
        names: The files, in the order in which they are replaced.
        withdrawn: Files without which the data does not open. They are moved out first and in
            last, so that other programs never read old and new files together.
    """
    journal = folder / _JOURNAL
    others = [name for name in names if name not in withdrawn]
    with writing(folder), locked(journal):
        _roll_back(folder)
        plan = [
            _Change(name, _fingerprint(folder / name), _fingerprint(staged / name))
            for name in (*others, *withdrawn)
        ]
        try:
            # Windows may not have let go of an earlier journal's old files.
            journal.mkdir(exist_ok=True)
            for name in (change.name for change in plan if change.new):
                finish(staged / name, folder / name)
            (journal / _PLAN).write_text(json.dumps(plan), encoding="ascii")
            finish(journal / _PLAN, journal)
            for change in reversed(plan):
                if change.old and change.new and change.name not in withdrawn:
                    _duplicate(folder / change.name, journal / change.name)
                elif change.old:
                    rename(folder / change.name, journal / change.name)
            for name in (change.name for change in plan if change.new):
                rename(staged / name, folder / name)
        finally:
            # A swap that is complete only loses its journal. What fails now waits for `repair`.
            with suppress(OSError):
                _roll_back(folder, staged)


def publish_folder(
    staged: Path, folder: Path, *, last: str, withdraw: bool = False, overwrite: bool = True
) -> None:
    """Move a finished model's files into a folder as one. The folder's other files stay.

    Args:
        staged: The finished files.
        folder: Where they go. It need not exist.
        last: The name of the file that holds the model itself.
        withdraw: Whether the old `last` must never be read together with the other new files.
        overwrite: Whether an existing `last` may be replaced.

    Raises:
        OutputError: They cannot be moved. They are kept, and the message says where.
    """
    with kept_on_failure(staged, folder):
        if not folder.exists():
            move_into_place(staged, folder)
            return
        refuse_existing(folder / last, exists=(folder / last).exists(), overwrite=overwrite)
        names = sorted(os.listdir(staged), key=lambda name: name == last)
        swap_files(staged, folder, names, withdrawn=[last] if withdraw else [])


def repair(path: str | Path) -> None:
    """Roll back what a killed run left half written at the path of a table or a model."""
    file = TablePath.parse(path).file
    for folder in (file, file.parent):
        if os.path.exists(folder / _JOURNAL):
            try:
                with locked(folder / _JOURNAL):
                    _roll_back(folder)
            except OSError as error:
                raise OutputError(
                    f"An interrupted run left {folder} half written, and it cannot be restored: "
                    f"{error.strerror or error}. Close any program that has its files open."
                ) from error
    # SQLite rolls back when it first reads, but only if it may write. GDAL opens read-only.
    if os.path.exists(f"{file}-journal") and file.is_file():
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as database:
            database.execute("SELECT 1 FROM sqlite_master")


def _roll_back(folder: Path, staged: Path | None = None) -> None:
    """Restore the old files unless the swap is complete. This too may be interrupted anywhere."""
    journal = folder / _JOURNAL
    if not journal.exists():
        return
    try:
        plan = [_Change(*each) for each in json.loads((journal / _PLAN).read_bytes())]
    except (FileNotFoundError, ValueError):
        plan = []  # Nothing moves before the plan is whole.
    now = {change.name: _fingerprint(folder / change.name) for change in plan}
    if any(now[change.name] not in (change.old, change.new, None) for change in plan):
        # Another program has written there since. Its work stays, and so do the old files.
        rename(journal, folder / f"ner-replaced-{uuid.uuid4().hex[:8]}")
        return
    if any(now[change.name] != change.new for change in plan):
        changed = [change for change in plan if now[change.name] != change.old]
        for change in reversed(changed):
            if staged and now[change.name]:
                with suppress(OSError):
                    _duplicate(folder / change.name, staged / change.name)
            if not change.old:
                (folder / change.name).unlink()
        for change in changed:
            if change.old:
                rename(journal / change.name, folder / change.name)
    (journal / _PLAN).unlink(missing_ok=True)
    shutil.rmtree(journal, ignore_errors=True)


def _fingerprint(file: Path) -> str | None:
    """Tell versions of a file apart without its time, which a copy of the folder would change."""
    return f"{file.stat().st_size} {checksum_of(file)}" if file.is_file() else None


def _duplicate(file: Path, copy: Path) -> None:
    try:
        os.link(file, copy)
    except OSError:
        shutil.copy2(file, copy)  # Not every disk has hard links.
        finish(copy, copy.parent)
