"""Use every core: work that holds Python's lock runs in processes once it proves long enough."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import AbstractContextManager, ExitStack, contextmanager

from ..core.errors import NerToolsError
from .finder import Answer, Finder, Findings, Query

#: Opens the same finder in another process. It must pickle.
Opener = Callable[[], AbstractContextManager[Finder]]

# About what it costs to start the processes.
_SECONDS_BEFORE_WORKERS = 0.7
_BATCHES_AHEAD = 2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_opened = ExitStack()
_finder: Finder | None = None


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    """A chunk is thousands of live objects without cycles. Searching them took a fifth of a run."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def spread(
    finder: Finder, opener: Opener | None, n_processes: int, batches: Iterator[list[Query]]
) -> Generator[list[Answer], None, None]:
    """Answer batches in order: here at first, then in worker processes if there is an opener."""
    spent = 0.0
    for batch in batches:
        started = time.monotonic()
        answers = [(each, each.encode()) for each in finder(batch)]
        spent += time.monotonic() - started
        yield answers
        if opener and n_processes > 1 and spent > _SECONDS_BEFORE_WORKERS:
            yield from _in_processes(opener, n_processes, batches)


def _in_processes(
    opener: Opener, n_processes: int, batches: Iterator[list[Query]]
) -> Iterator[list[Answer]]:
    # Unlike multiprocessing on Windows, loky does not run the user's script again in each worker.
    import loky

    pool = loky.ProcessPoolExecutor(
        n_processes, initializer=_watch_parent, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    running: deque[tuple[list[Query], Future[list[str]]]] = deque()

    def oldest() -> list[Answer]:
        batch, future = running[0]
        answers = zip(future.result(), batch, strict=True)
        running.popleft()
        return [(Findings.decode(content, query.text), content) for content, query in answers]

    try:
        for batch in batches:
            running.append((batch, pool.submit(_answer, opener, batch)))
            while len(running) >= n_processes * _BATCHES_AHEAD or (
                running and running[0][1].done()
            ):
                yield oldest()
        while running:
            yield oldest()
    except BrokenExecutor as error:
        raise NerToolsError(
            "A worker process died, most likely for lack of memory. Run the tool again, which "
            "continues where it stopped, with a lower parallel processing factor."
        ) from error
    finally:
        pool.shutdown(kill_workers=bool(running))


def _watch_parent(parent: int) -> None:
    """Leave Ctrl+C to the parent, and end when it ends, even if it is killed."""
    import psutil

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _answer(opener: Opener, batch: list[Query]) -> list[str]:
    """Return encoded findings, which cross between processes faster than objects."""
    global _finder
    if not _finder:
        _opened.enter_context(rare_garbage_collection())
        _finder = _opened.enter_context(opener())
    return [each.encode() for each in _finder(batch)]
