"""Write beside a destination, then move into place, so that it appears whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import OutputError

_STAGING_PREFIX = ".ner-tools-"


def nearest_folder(destination: Path) -> Path:
    """Return the deepest existing folder above a destination."""
    return next(parent for parent in destination.absolute().parents if parent.exists())


def make_private_folder(folder: Path) -> None:
    """Make a folder for this user alone, unless it exists. On Windows it is like its parent."""
    # Windows would let files keep stricter permissions once they are moved out.
    folder.mkdir(mode=0o777 if os.name == "nt" else 0o700, exist_ok=True)


@contextmanager
def staging_folder(destination: Path) -> Iterator[Path]:
    """Yield a private folder on the destination's disk. Making it proves that we may write."""
    with writing(destination):
        folder = (
            nearest_folder(destination) / f"{_STAGING_PREFIX}{os.getpid()}-{uuid.uuid4().hex[:8]}"
        )
        make_private_folder(folder)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_staging(destination: Path, process_id: int) -> None:
    """Remove what a killed process had staged for a destination."""
    for parent in destination.absolute().parents:
        for folder in parent.glob(f"{_STAGING_PREFIX}{process_id}-*"):
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def writing(destination: object) -> Iterator[None]:
    """Turn the system's refusals within the block into an error that names the destination."""
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {destination}: {error.strerror or error}. Close any program that has "
            "it open, and check the folder's permissions and free space."
        ) from error


def move_into_place(staged: Path, destination: Path) -> None:
    """Put a finished file at its destination in one step, replacing what is there."""
    with writing(destination):
        destination.parent.mkdir(parents=True, exist_ok=True)
        if staged.is_file():
            with staged.open("r+b") as file:
                os.fsync(file.fileno())
        staged.replace(destination)


def check_file(destination: Path, *, overwrite: bool) -> None:
    """Prove, before the long work, that a file may be written."""
    refuse_existing(destination, exists=destination.exists(), overwrite=overwrite)
    with staging_folder(destination):
        pass


@contextmanager
def whole_file(destination: Path) -> Iterator[Path]:
    """Yield a private path to write, and move it to the destination if the block succeeds."""
    with staging_folder(destination) as folder, writing(destination):
        yield folder / destination.name
        move_into_place(folder / destination.name, destination)


def refuse_existing(destination: object, *, exists: bool, overwrite: bool) -> None:
    """Stop before an output is replaced without leave."""
    if exists and not overwrite:
        raise OutputError(
            f"{destination} already exists. Choose another name, or turn on overwriting "
            "(--overwrite-output, or overwrite_output in the environment settings)."
        )
