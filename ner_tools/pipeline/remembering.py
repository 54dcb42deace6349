"""Answer each distinct text once: within a run, and across an interrupted one."""

import hashlib
import os
import sqlite3
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from .spool import working_on

_Item = TypeVar("_Item")


class Answer(NamedTuple):
    """What was found out about a text. One that is not final, such as an outage, is asked again."""

    content: str
    is_final: bool = True


#: Answers batches of texts in order. It may take several batches before it answers the first.
Answering = Callable[[Iterator[list[str]]], Generator[list[Answer], None, None]]


class Memory:
    """Answers by the hash of their text, in a file that survives a kill.

    Opening it locks it, so two runs never write the same output at once.

    Attributes:
        n_resumed: The number of answers that an interrupted run of the same job left.
        earlier_process: That run's process id.
    """

    def __init__(self, file: Path, job: str) -> None:
        self._file = file
        self._answers: Generator[list[Answer], None, None] | None = None
        self.earlier_process: int | None = None
        self._database = sqlite3.connect(file, timeout=0)
        try:
            self._open(job)
        except sqlite3.Error:
            self._database.close()
            raise

    def _open(self, job: str) -> None:
        database = self._database
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS run (job, process);"
            "CREATE TABLE IF NOT EXISTS answers (key UNIQUE, content, is_final);"
        )
        with database:
            earlier_job, self.earlier_process = database.execute(
                "SELECT * FROM run"
            ).fetchone() or (None, None)
            database.execute("DELETE FROM answers WHERE ? OR NOT is_final", [earlier_job != job])
            database.execute("DELETE FROM run")
            database.execute("INSERT INTO run VALUES (?, ?)", [job, os.getpid()])
        self.n_resumed: int = database.execute("SELECT count(*) FROM answers").fetchone()[0]

    def is_empty(self) -> bool:
        """Tell whether there is nothing to resume from."""
        return self._database.execute("SELECT 1 FROM answers WHERE is_final").fetchone() is None

    def answered(
        self, chunks: Iterable[list[_Item]], text_of: Callable[[_Item], str], answering: Answering
    ) -> Iterator[list[tuple[_Item, str]]]:
        """Yield each chunk's items with their answers' content."""
        waiting: deque[tuple[list[_Item], list[bytes], list[bytes]]] = deque()
        asked: set[bytes] = set()

        def questions() -> Iterator[list[str]]:
            for chunk in chunks:
                texts = list(map(text_of, chunk))
                keys = list(map(_key, texts))
                new = {
                    key: text
                    for key, text in zip(keys, texts, strict=True)
                    if key not in asked and self._recall(key) is None
                }
                asked.update(new)
                waiting.append((chunk, keys, list(new)))
                yield list(new.values())

        self._answers = answering(questions())
        for answers in self._answers:
            chunk, keys, new_keys = waiting.popleft()
            fresh = dict(zip(new_keys, answers, strict=True))
            with working_on(self._database, self._file):
                self._database.executemany(
                    "INSERT INTO answers VALUES (?, ?, ?)",
                    ((key, *each) for key, each in fresh.items()),
                )
            asked.difference_update(new_keys)
            yield [
                (item, fresh[key].content if key in fresh else str(self._recall(key)))
                for item, key in zip(chunk, keys, strict=True)
            ]

    def _recall(self, key: bytes) -> str | None:
        row = self._database.execute("SELECT content FROM answers WHERE key = ?", [key]).fetchone()
        return str(row[0]) if row else None

    def close(self) -> None:
        """Stop any work that is still running, and release the file."""
        if self._answers:
            self._answers.close()
        self._database.close()


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16]
