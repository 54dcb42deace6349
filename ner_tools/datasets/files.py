"""The files of a folder or a zip, without the litter that systems leave."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from ..core.encodings import UNREADABLE, encoding_of
from ..core.errors import InputError, first_line
from ..core.limits import MOST_ARCHIVE_BYTES, refuse_oversized_archive
from ..gis.reading import require_existing

_LITTER = re.compile(r"(^|/)(\.|~\$|__MACOSX/|(thumbs\.db|ehthumbs\.db|desktop\.ini)$)", re.I)


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file, by its path within the input, with forward slashes."""

    name: str
    _read: Callable[[int], bytes]

    @classmethod
    def at(cls, path: Path) -> "InputFile":
        """Return a single file, by its own name."""
        return cls(path.name, partial(_read_file, path))

    @property
    def suffix(self) -> str:
        """The file's type, in lower case."""
        return PurePosixPath(self.name).suffix.lower()

    def read(self, most_bytes: int) -> bytes:
        """Return the content, if it is within a limit."""
        try:
            data = self._read(most_bytes + 1)
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            reason = getattr(error, "strerror", None) or first_line(error)
            raise InputError(f"{self.name} cannot be read: {reason}. Copy it again.") from error
        if len(data) > most_bytes:
            raise InputError(f"{self.name} is over the limit of {most_bytes >> 20} MB. Split it.")
        return data

    def text(self, most_bytes: int, encoding: str | None) -> str:
        """Return the content as text, with its line ends as they are."""
        data = self.read(most_bytes)
        try:
            text = data.decode(encoding_of(data, encoding) or "utf-8")
        except UnicodeError as error:
            raise InputError(f"{self.name} {UNREADABLE}.") from error
        if "\0" in text.rstrip("\0"):
            raise InputError(f"{self.name} is not text, or {UNREADABLE}.")
        return text


@contextmanager
def open_files(
    source: Path, excluded: Collection[Path] = ()
) -> Iterator[tuple[list[InputFile], int]]:
    """Yield the files of a folder, a zip or a single file in order, and the count of litter."""
    require_existing(source)
    if source.is_dir():
        yield _sifted(_walk(source, {path.resolve() for path in excluded}))
    elif source.suffix.lower() == ".zip":
        refuse_oversized_archive(source, MOST_ARCHIVE_BYTES)
        with zipfile.ZipFile(source) as archive:
            members = (member for member in archive.infolist() if not member.is_dir())
            yield _sifted(InputFile(m.filename, partial(_read_member, archive, m)) for m in members)
    else:
        yield [InputFile.at(source)], 0


def _walk(source: Path, excluded: set[Path]) -> Iterator[InputFile]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}. Check its permissions.")

    root = source.resolve()
    for folder, subfolders, names in os.walk(root, onerror=refuse):
        here = Path(folder)
        subfolders[:] = [n for n in subfolders if here / n not in excluded and n[0] != "."]
        for path in (here / name for name in names):
            if path not in excluded:
                yield InputFile(path.relative_to(root).as_posix(), partial(_read_file, path))


def _sifted(files: Iterator[InputFile]) -> tuple[list[InputFile], int]:
    everything = sorted(files, key=lambda file: file.name)
    wanted = [file for file in everything if not _LITTER.search(file.name.removeprefix("./"))]
    return wanted, len(everything) - len(wanted)


def _read_file(path: Path, n_bytes: int) -> bytes:
    with path.open("rb") as stream:
        return stream.read(min(n_bytes, os.fstat(stream.fileno()).st_size))


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, n_bytes: int) -> bytes:
    with archive.open(member) as stream:
        return stream.read(n_bytes)
