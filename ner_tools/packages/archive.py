"""The .dlpk file: a zip that holds data only."""

import hashlib
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.cache import cached, keep_recent
from ..core.errors import ModelError, first_line
from .definition import Definition, parse_definition

MOST_UNPACKED_BYTES = 16 << 30
_MOST_DEFINITION_BYTES = 16 << 20
_DATA_SUFFIXES = (".emd", ".json", ".safetensors", ".onnx")
_PACKAGES_KEPT_UNPACKED = 12


def pack(folder: Path, package: Path) -> None:
    """Zip a folder's files. Weights hardly shrink, so nothing is compressed."""
    with zipfile.ZipFile(package, "w") as archive:
        for file in sorted(folder.iterdir()):
            entry = zipfile.ZipInfo(file.name)
            with file.open("rb") as source, archive.open(entry, "w", force_zip64=True) as member:
                shutil.copyfileobj(source, member, 1 << 20)


def read_packed_definition(package: Path) -> Definition:
    """Read a package's definition without unpacking it."""
    with _opened(package) as archive:
        names = [name for name in archive.namelist() if name.lower().endswith(".emd")]
        if len(names) != 1:
            raise ModelError(f"{package} must hold one .emd file. Use a package that Train wrote.")
        with archive.open(names[0]) as member:
            return parse_definition(member.read(_MOST_DEFINITION_BYTES), package)


def unpack(package: Path) -> Path:
    """Return the cached folder of a package's files, unpacking it the first time."""
    with _opened(package) as archive:
        members = archive.infolist()
        for name in archive.namelist():
            if any(char in name for char in "/\\:") or not name.lower().endswith(_DATA_SUFFIXES):
                raise ModelError(
                    f"{package} holds {name}, which is not model data at the top of the archive. "
                    "Nothing was unpacked. Use a package that Train wrote."
                )
        if sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
            raise ModelError(
                f"{package} unpacks to over {MOST_UNPACKED_BYTES >> 30} GB, the limit."
            )
        contents = repr([(member.filename, member.file_size, member.CRC) for member in members])
        key = hashlib.sha256(contents.encode()).hexdigest()[:24]
        folder = cached("packages", key, archive.extractall)
    keep_recent(folder, _PACKAGES_KEPT_UNPACKED)
    return folder


@contextmanager
def _opened(package: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(package) as archive:
            yield archive
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(
            f"{package} is damaged or is not a model package ({first_line(error)}). Copy it again."
        ) from error
