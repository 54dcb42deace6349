"""The .dlpk file: a zip that holds data only."""

import hashlib
import re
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
_DATA_SUFFIXES = (".emd", ".json", ".safetensors", ".onnx", ".msgpack")
_PACKAGES_KEPT_UNPACKED = 12
_LEAVES_FOLDER = re.compile(r"^[/\\]|:|(^|[/\\])\.\.([/\\]|$)")


def pack(folder: Path, package: Path) -> None:
    """Zip a folder's files. Weights hardly shrink, so nothing is compressed."""
    with zipfile.ZipFile(package, "w") as archive:
        for file in sorted(folder.iterdir()):
            entry = zipfile.ZipInfo(file.name)
            with file.open("rb") as source, archive.open(entry, "w", force_zip64=True) as member:
                shutil.copyfileobj(source, member, 1 << 20)


def read_packed_definition(package: Path) -> Definition:
    """Read a package's definition without unpacking it."""
    with _opened(package) as archive, archive.open(_only_member(archive, ".emd")) as member:
        return parse_definition(member.read(_MOST_DEFINITION_BYTES), package)


def copy_member(package: Path, suffix: str, destination: Path) -> None:
    """Copy out a package's one file of a type, to a name of our own. Nothing else is unpacked."""
    with _opened(package) as archive:
        refuse_oversized(archive)
        with archive.open(_only_member(archive, suffix)) as member, destination.open("wb") as out:
            shutil.copyfileobj(member, out, 1 << 20)


def refuse_oversized(archive: zipfile.ZipFile) -> None:
    """Stop before unpacking more than any model needs."""
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise ModelError(
            f"{archive.filename} unpacks to over {MOST_UNPACKED_BYTES >> 30} GB, the limit."
        )


def _only_member(archive: zipfile.ZipFile, suffix: str) -> str:
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
    if outside := [name for name in names if _LEAVES_FOLDER.search(name)]:
        raise ModelError(
            f"{archive.filename} holds {outside[0]}, which is not model data: it points outside "
            "the package. Nothing was unpacked. Use a package that Train wrote."
        )
    wanted = [name for name in names if name.lower().endswith(suffix)]
    if len(wanted) != 1:
        raise ModelError(
            f"{archive.filename} must hold one {suffix} file. Use a package that Train wrote."
        )
    return wanted[0]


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
        refuse_oversized(archive)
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
