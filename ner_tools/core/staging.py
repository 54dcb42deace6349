"""Write beside a destination, then move into place, so that it appears whole or not at all.

Desktops import this module, so filelock is imported only where it is used.
"""

import errno
import os
import platform
import shutil
import tempfile
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from .errors import OutputError
from .paths import TablePath

RESCUE_PREFIX = "ner-results-"
_STAGING_PREFIX = ".ner-tools-"
# Not .lock, which inside a geodatabase means that ArcGIS has it open.
_LOCK_SUFFIX = "-lock"
_SECONDS_TO_WAIT_FOR_LOCK = 600
_SECONDS_BETWEEN_RENAMES = (0.05, 0.15, 0.4, 0.9, 1.5)
_SECONDS_UNTIL_ABANDONED = 30 * 24 * 3600

#: Finished work that could not even be renamed, and so stays in its staging folder.
_stranded: set[Path] = set()

#: Takes an output's place, and the staged path that is about to go there. It may refuse.
Observer = Callable[[TablePath, TablePath], None]
_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)


def nearest_folder(destination: Path) -> Path:
    """Return the deepest existing folder above a destination."""
    return next(parent for parent in destination.absolute().parents if parent.exists())


def followed(file: Path) -> Path:
    """Return the file that a link stands for. A rename would replace only the link."""
    target = Path(os.path.realpath(file))
    return target if os.path.islink(file) and target.suffix == file.suffix else file


def make_private_folder(folder: Path) -> None:
    """Make a folder for this user alone, unless it exists. On Windows it is like its parent."""
    # Windows would let files keep stricter permissions once they are moved out.
    folder.mkdir(mode=0o777 if os.name == "nt" else 0o700, exist_ok=True)


@contextmanager
def locked(path: Path, timeout: float = _SECONDS_TO_WAIT_FOR_LOCK) -> Iterator[None]:
    """Hold a lock that is named after a path. The system releases it if the process is killed.

    Raises:
        TimeoutError: Another run held it for all of `timeout` seconds.
    """
    from filelock import BaseFileLock, FileLock, SoftFileLock

    file = path.with_name(path.name + _LOCK_SUFFIX)
    lock: BaseFileLock = FileLock(file, timeout, mode=0o666)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP):
            raise
        # A share without locks can still create a file exclusively.
        file.unlink(missing_ok=True)
        lock = SoftFileLock(file.with_suffix(".soft"), timeout)
        lock.acquire()
    try:
        yield
    finally:
        # Removed while held: a waiter then sees that it locked a deleted file, and tries again.
        with suppress(OSError):
            file.unlink()
        lock.release()


def exclusive(destination: Path) -> AbstractContextManager[None]:
    """Make other runs wait to write a destination. Its folder must exist."""
    file = destination.resolve()
    # Without the suffix, as the parts of a shapefile are one destination.
    return locked(file.with_name(f"{_STAGING_PREFIX}to-{_short_hash(file.stem.casefold())}"))


@contextmanager
def staging_folder(destination: Path) -> Iterator[Path]:
    """Yield a private folder on the destination's disk. Making it proves that we may write."""
    name = f"{os.getpid()}-{uuid.uuid4().hex[:8]}-{_short_hash(platform.node())}"
    with ExitStack() as stack:
        with writing(destination):
            if not (parent := nearest_folder(destination)).is_dir():
                raise OutputError(
                    f"Cannot write {destination}: {parent} is a file. Choose another folder."
                )
            remove_abandoned(destination)
            folder = parent / f"{_STAGING_PREFIX}{name}"
            stack.enter_context(_removing(folder))
            make_private_folder(folder)
        yield folder


@contextmanager
def _removing(folder: Path, timeout: float = _SECONDS_TO_WAIT_FOR_LOCK) -> Iterator[None]:
    """Lock a staging folder, and remove it afterwards unless it holds stranded work."""

    def is_left_over() -> bool:
        return folder.exists() and not any(work.is_relative_to(folder) for work in _stranded)

    try:
        with locked(folder, timeout):
            try:
                yield
            finally:
                if is_left_over():
                    shutil.rmtree(folder, ignore_errors=True)
    finally:
        # Ctrl+C or a virus scanner may stop the removal. The lock file makes a later run finish it.
        with suppress(OSError):
            if is_left_over():
                folder.with_name(folder.name + _LOCK_SUFFIX).touch()


def remove_abandoned(destination: Path) -> None:
    """Remove the staging folders that killed runs left in any folder above a destination."""
    for lock in _above(destination, f"{_STAGING_PREFIX}[0-9]*{_LOCK_SUFFIX}"):
        folder = lock.with_name(lock.name.removesuffix(_LOCK_SUFFIX))
        with suppress(OSError):
            # A synced folder, such as OneDrive's, does not carry another machine's locks.
            is_local = folder.name.endswith(_short_hash(platform.node()))
            if is_local or time.time() - lock.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                with _removing(folder, timeout=0):
                    pass


def remove_staging(destination: Path, process_id: int) -> None:
    """Remove what a killed process had staged for a destination."""
    for path in _above(destination, f"{_STAGING_PREFIX}{process_id}-*"):
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            path.unlink()


def _above(destination: Path, pattern: str) -> list[Path]:
    found: list[Path] = []
    for parent in destination.absolute().parents:
        with suppress(OSError):
            found += parent.glob(pattern)
    return found


def _short_hash(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"


@contextmanager
def writing(destination: object) -> Iterator[None]:
    """Turn the system's refusals within the block into an error that names the destination."""
    try:
        yield
    except OSError as error:
        remedy = (
            "Choose a shorter name."
            if error.errno == errno.ENAMETOOLONG
            else "Close any program that has it open, and check the folder's permissions and free "
            "space."
        )
        problem = str(error.strerror or error).rstrip(".")
        raise OutputError(f"Cannot write {destination}: {problem}. {remedy}") from error


def rename(source: Path, target: Path) -> None:
    """Rename over a target, trying for 3 s: virus scanners and OneDrive hold new files briefly."""
    for seconds in _SECONDS_BETWEEN_RENAMES:
        try:
            return os.replace(source, target)
        except OSError as error:
            if not isinstance(error, PermissionError) and error.errno != errno.EBUSY:
                raise
            time.sleep(seconds)
    return os.replace(source, target)


def finish(staged: Path, replaced: Path) -> None:
    """Flush a staged file to the disk, and give it the permissions of the file that it replaces."""
    with staged.open("r+b") as file:
        os.fsync(file.fileno())
    # Not every disk has permissions. The group goes first, as the mode may grant it access.
    if os.name != "nt" and replaced.is_file():
        with suppress(OSError):
            shutil.chown(staged, group=replaced.stat().st_gid)
        with suppress(OSError):
            written = staged.stat()
            shutil.copystat(replaced, staged)
            os.utime(staged, ns=(written.st_atime_ns, written.st_mtime_ns))


@contextmanager
def observing(observer: Observer) -> Iterator[None]:
    """Show an observer each table and file that the block publishes, just before it moves."""
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)


def announce(destination: TablePath, staged: TablePath) -> None:
    """Tell any observer that a finished output is about to move into place."""
    if observer := _observer.get():
        observer(destination, staged)


def move_into_place(staged: Path, destination: Path) -> None:
    """Put a finished file, or a new folder, at its destination in one step."""
    with writing(destination):
        destination.parent.mkdir(parents=True, exist_ok=True)
        for file in filter(Path.is_file, [staged, *staged.rglob("*")]):
            finish(file, destination / file.relative_to(staged))
        rename(staged, destination)


@contextmanager
def kept_on_failure(work: Path, destination: Path) -> Iterator[None]:
    """If the block cannot write, keep a staged file or folder, and say in the error where it is."""
    try:
        with writing(destination):
            yield
    except OutputError as error:
        if not work.exists():
            raise
        try:
            folder = Path(tempfile.mkdtemp(prefix=RESCUE_PREFIX, dir=nearest_folder(destination)))
            try:
                kept = work.rename(folder / work.name)
            except OSError:
                folder.rmdir()
                raise
        except OSError:
            _stranded.add(kept := work)
        raise OutputError(f"{error} The finished work is kept in {kept}.") from error


def check_file(destination: Path, *, overwrite: bool) -> None:
    """Prove, before the long work, that a file may be written."""
    destination = followed(destination)
    with staging_folder(destination) as folder, writing(destination):
        (folder / destination.name).touch()
        refuse_existing(destination, exists=destination.exists(), overwrite=overwrite)
        if destination.exists():
            destination.open("r+b").close()


def require_room(folder: Path, n_bytes: int) -> None:
    """Prove, before the long work, that a folder's disk has room for its result."""
    if (free := shutil.disk_usage(folder).free) < n_bytes:
        raise OutputError(
            f"The result needs about {n_bytes / 1e6:,.0f} MB, and the disk of {folder} has "
            f"{free / 1e6:,.0f} MB free. Free some space, or choose another output."
        )


@contextmanager
def whole_file(destination: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yield a private path to write, and move it to the destination if the block succeeds.

    Without `overwrite`, a file that has appeared there meanwhile stays, and ours is kept beside it.
    """
    destination = followed(destination)
    with staging_folder(destination) as folder, writing(destination):
        yield (staged := folder / destination.name)
        with kept_on_failure(staged, destination):
            destination.parent.mkdir(parents=True, exist_ok=True)
            with exclusive(destination):
                refuse_existing(destination, exists=destination.exists(), overwrite=overwrite)
                announce(TablePath(destination), TablePath(staged))
                move_into_place(staged, destination)


def refuse_existing(destination: object, *, exists: bool, overwrite: bool) -> None:
    """Stop before an output is replaced without leave."""
    if exists and not overwrite:
        raise OutputError(
            f"{destination} already exists. Choose another name, or turn on overwriting "
            "(--overwrite-output, or overwrite_output in the environment settings)."
        )
