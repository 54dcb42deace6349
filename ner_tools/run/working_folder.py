"""The private folder beside an output. An interrupted run leaves it, for the next to go on from."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..core.cache import cache_folder
from ..core.errors import OutputError
from ..core.exchange import EXCHANGE_SUFFIX
from ..core.paths import TablePath
from ..core.staging import make_private_folder, nearest_folder, writing
from ..gis.destinations import table_state
from .checkpoint import Checkpoint

_CHECKPOINT_FILE, _PUBLISHED_FILE = "checkpoint.db", "published.txt"


class WorkingFolder:
    """Holds the checkpoint, and a list of the outputs that an unfinished run has published."""

    def __init__(self, output: TablePath, source: str) -> None:
        self._output = output
        # A desktop hands tables over in a new folder each time, which it then discards.
        is_handed_over = output.suffix == EXCHANGE_SUFFIX
        named = "" if source.endswith(EXCHANGE_SUFFIX) else source
        # Another user's interrupted run is theirs, and cannot be read.
        key = f"{Path.home()} {named if is_handed_over else output}"
        name = f".ner-tools-resume-{hashlib.sha256(os.fsencode(key)).hexdigest()[:12]}"
        # The interrupted run may since have made the output's own folder.
        earlier = (each / name for each in output.file.parents if os.path.isdir(each / name))
        parent = cache_folder("interrupted") if is_handed_over else nearest_folder(output.file)
        self.path = next(earlier, parent / name)
        self._published: list[str] = []
        with suppress(OSError, ValueError):
            self._published = (self.path / _PUBLISHED_FILE).read_text("ascii").splitlines()

    def has_published(self, output: TablePath) -> bool:
        """Tell whether an interrupted run wrote an output, and nobody has changed it since."""
        return bool(self._published) and _receipt(output, output) in self._published

    def note_published(self, output: TablePath, staged: TablePath) -> None:
        """Note what is about to become an output, so that a rerun may replace it."""
        # Without the note, a rerun merely asks for leave to overwrite.
        with suppress(OSError), (self.path / _PUBLISHED_FILE).open("a", encoding="ascii") as notes:
            print(_receipt(output, staged), file=notes)

    @contextmanager
    def locked(self, finder_identity: str) -> Iterator[Checkpoint]:
        """Yield the checkpoint. The folder outlives any failure, if it holds finished work."""
        with writing(self._output):
            make_private_folder(self.path)
            checkpoint = self._open_checkpoint(finder_identity)
        is_needed = True
        try:
            with closing(checkpoint):
                yield checkpoint
            is_needed = False
        finally:
            has_published = (self.path / _PUBLISHED_FILE).exists()
            if not is_needed or (checkpoint.is_empty and not has_published):
                shutil.rmtree(self.path, ignore_errors=True)

    def _open_checkpoint(self, identity: str) -> Checkpoint:
        file = self.path / _CHECKPOINT_FILE
        try:
            try:
                return Checkpoint(file, identity)
            except sqlite3.DatabaseError as error:
                if isinstance(error, sqlite3.OperationalError):
                    raise
                # What a power cut left unreadable is only lost time.
                for damaged in self.path.glob(f"{file.name}*"):
                    damaged.unlink()
                return Checkpoint(file, identity)
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise OutputError(
                    f"Another run is writing {self._output}. Wait for it, or name another output."
                ) from error
            raise OutputError(
                f"Cannot write working files beside {self._output}: {error}. Check the free space."
            ) from error


def _receipt(output: TablePath, contents: TablePath) -> str:
    return hashlib.sha256(os.fsencode(f"{output} {table_state(contents)}")).hexdigest()
