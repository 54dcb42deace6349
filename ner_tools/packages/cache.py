"""Keep unpacked and converted models in the cache, and remake an entry that is damaged."""

import json
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..core.cache import cache_folder, cached, checksum_of, keep_recent
from ..core.errors import ModelError, first_line

_MANIFEST = "manifest.txt"
_ENTRIES_KEPT = 12


def cached_model(section: str, key: str, fill: Callable[[Path], None]) -> Path:
    """Return the folder for a key. `fill` is called on an empty one if it is missing or damaged."""

    def fill_and_record(folder: Path) -> None:
        fill(folder)
        files = {file.name: [_stamp(file), checksum_of(file)] for file in folder.iterdir()}
        (folder / _MANIFEST).write_text(json.dumps(files), encoding="ascii")

    entry = cache_folder(section) / key
    if entry.exists() and not _is_intact(entry):
        with suppress(OSError):
            # Renaming first never leaves half an entry.
            shutil.rmtree(entry.rename(entry.with_name(f".{uuid.uuid4().hex}")))
    keep_recent(cached(section, key, fill_and_record), _ENTRIES_KEPT)
    return entry


def unreadable(file: Path, error: Exception) -> ModelError:
    """Return the error for a model's file that cannot be parsed."""
    return ModelError(
        f"Cannot read {file}: {first_line(error)}. If that folder is in the cache, delete it; "
        "otherwise copy the model again."
    )


def _is_intact(entry: Path) -> bool:
    """Only a file whose size or time has changed is read again."""
    try:
        return all(
            _stamp(entry / name) == stamp or checksum_of(entry / name) == checksum
            for name, (stamp, checksum) in json.loads((entry / _MANIFEST).read_bytes()).items()
        )
    except (OSError, ValueError):
        return False


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]
