"""The user's cache of unpacked and converted models, the gazetteer and service answers."""

import hashlib
import os
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .staging import rename, staging_folder, writing


def cache_folder(section: str) -> Path:
    """Return a folder of the cache, which only this user can read."""
    # A model exported to Esri's tool imports this module, where platformdirs may be missing.
    import platformdirs

    root = os.environ.get("NER_TOOLS_CACHE") or platformdirs.user_cache_dir("ner-tools", False)
    folder = Path(root).absolute() / section
    with writing(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def cached(section: str, key: str, fill: Callable[[Path], None]) -> Path:
    """Return the folder for a key, calling `fill` on an empty one the first time."""
    entry = cache_folder(section) / key
    if not entry.exists():
        with staging_folder(entry) as folder, writing(entry):
            fill(folder)
            try:
                rename(folder, entry)
            except OSError:
                # Another process may have made the same entry meanwhile.
                if not entry.exists():
                    raise
    return entry


def state_of(path: Path) -> str:
    """Hash the names, sizes and times of a file or a folder's files, to tell when they change."""
    digest = hashlib.sha256()
    files = [path] if path.is_file() else []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        files += [Path(folder, name) for name in sorted(names) if not name.endswith(".lock")]
    for file in files:
        with suppress(OSError):
            status = file.stat()
            digest.update(ascii((file.name, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


def checksum_of(file: Path) -> int:
    """Return the CRC-32 of a file's bytes."""
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def keep_recent(entry: Path, n_entries: int) -> None:
    """Mark an entry as used, and drop those of its section that were used longest ago."""
    os.utime(entry)
    entries = [each for each in entry.parent.iterdir() if not each.name.startswith(".")]
    for stale in sorted(entries, key=os.path.getmtime)[:-n_entries]:
        try:
            # Renaming first fails on Windows while the entry is in use, and never leaves half.
            shutil.rmtree(stale.rename(stale.with_name(f".{stale.name}")), ignore_errors=True)
        except OSError:
            continue
