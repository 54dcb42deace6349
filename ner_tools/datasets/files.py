"""The files of a folder or a zip, without hidden and system files."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..core.changes import FileState, InputChangedError, file_state
from ..core.encodings import UNREADABLE, encoding_of
from ..core.errors import InputError, first_line
from ..core.limits import MOST_ARCHIVE_BYTES, refuse_oversized_archive
from ..gis.reading import require_existing

_SYSTEM_FILE = re.compile(
    r"(^|/)(\.|~\$|__MACOSX/|(thumbs\.db|ehthumbs\.db|desktop\.ini)$)", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file as it was when it was listed, by its path within the input, with forward slashes."""

    name: str
    _read: Callable[[int], bytes]
    _path: Path
    _state: FileState

    @classmethod
    def at(cls, path: Path, name: str = "") -> "InputFile":
        """Return a file on disk, by default under its own name."""
        return cls(name or path.name, partial(_read_file, path), path, file_state(path))

    @property
    def suffix(self) -> str:
        """The file's type, in lower case."""
        return PurePosixPath(self.name).suffix.lower()

    def read(self, most_bytes: int) -> bytes:
        """Return the content, if it is within a limit.

        Raises:
            InputChangedError: The file, or its zip, has changed since it was listed.
        """
        try:
            data = self._read(most_bytes + 1)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            self._require_unchanged()
            reason = getattr(error, "strerror", None) or first_line(error)
            raise InputError(f"{self.name} cannot be read: {reason}. Copy it again.") from error
        self._require_unchanged()
        if len(data) > most_bytes:
            raise InputError(f"{self.name} is over the limit of {most_bytes >> 20} MB. Split it.")
        return data

    def text(self, most_bytes: int, encoding: str | None) -> str:
        """Return the content as text, with its line ends as they are."""
        return decoded(self.name, self.read(most_bytes), encoding)

    def _require_unchanged(self) -> None:
        if file_state(self._path) != self._state:
            raise InputChangedError(self._path)


class Listing(NamedTuple):
    """An input's files in the order of their names, and how many others were skipped."""

    files: list[InputFile]
    n_system_files: int = 0


def decoded(name: str, data: bytes, encoding: str | None, code_page: str | None = None) -> str:
    """Return a file's bytes as text."""
    try:
        text = data.decode(encoding_of(data, encoding, code_page) or "utf-8")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{name} {UNREADABLE}.") from error
    if "\0" in text.rstrip("\0"):
        raise InputError(f"{name} is not text, or {UNREADABLE}.")
    return text


def distinct_names(names: Iterable[str]) -> Iterator[str]:
    """Number the repeats of a file's name, as in `report (2).pdf`."""
    last_numbers: dict[str, int] = {}
    for name in names:
        candidate, suffix = name, PurePosixPath(name).suffix
        while candidate in last_numbers:
            last_numbers[name] += 1
            candidate = f"{name.removesuffix(suffix)} ({last_numbers[name]}){suffix}"
        last_numbers[candidate] = 1
        yield candidate


@contextmanager
def open_files(source: Path, excluded: Collection[Path] = ()) -> Iterator[Listing]:
    """List the files of a folder, a zip or a single file."""
    require_existing(source)
    if source.is_dir():
        yield _listing(_walk(source, {path.resolve() for path in excluded}))
    elif source.suffix.lower() == ".zip":
        state = file_state(source)
        refuse_oversized_archive(source, MOST_ARCHIVE_BYTES)
        with zipfile.ZipFile(source) as archive:
            # Windows PowerShell writes backslashes.
            names = distinct_names(each.filename.replace("\\", "/") for each in archive.infolist())
            yield _listing(
                InputFile(name, partial(_read_member, archive, member), source, state)
                for name, member in zip(names, archive.infolist(), strict=True)
                if not member.filename.endswith(("/", "\\"))
            )
    else:
        yield Listing([InputFile.at(source)])


def _walk(source: Path, excluded: set[Path]) -> Iterator[InputFile]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")

    root = source.resolve()
    # A linked folder is read too, but once, and not if it leads back to the input.
    linked = [root]
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(folder)
        if here.is_symlink():
            target = here.resolve()
            if any(target.is_relative_to(each) or each.is_relative_to(target) for each in linked):
                subfolders.clear()
                continue
            linked.append(target)
        subfolders[:] = sorted(n for n in subfolders if here / n not in excluded and n[0] != ".")
        prefix = "".join(f"{part}/" for part in here.relative_to(root).parts)
        for name in names:
            if (path := here / name) not in excluded:
                yield InputFile.at(path, prefix + name)


def _listing(files: Iterable[InputFile]) -> Listing:
    everything = sorted(files, key=lambda file: file.name)
    wanted = [file for file in everything if not _SYSTEM_FILE.search(file.name.removeprefix("./"))]
    return Listing(wanted, len(everything) - len(wanted))


def _read_file(path: Path, n_bytes: int) -> bytes:
    with path.open("rb") as stream:
        return stream.read(min(n_bytes, os.fstat(stream.fileno()).st_size))


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, n_bytes: int) -> bytes:
    with archive.open(member) as stream:
        return stream.read(n_bytes)
