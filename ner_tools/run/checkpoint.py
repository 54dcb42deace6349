"""Answer each distinct query once: within a run, and across an interrupted one."""

import hashlib
import sqlite3
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from ..core.errors import OutputError
from ..results.record import SourceDocument
from .finder import Answer, Findings, Query

#: Answers batches of queries in order. It may take several batches before it answers the first.
Answering = Callable[[Iterator[list[Query]]], Generator[list[Answer], None, None]]
Found = Sequence[tuple[SourceDocument, Findings]]


class Checkpoint:
    """Findings by the hash of their query, in a file that survives a kill.

    Opening it locks it, so two runs never write the same output at once.

    Attributes:
        n_resumed: The number of findings that an interrupted run with the same finder left.
    """

    def __init__(self, file: Path, finder_identity: str) -> None:
        self._file = file
        self._database = sqlite3.connect(file, timeout=0)
        try:
            self.n_resumed = self._open(finder_identity)
        except sqlite3.Error:
            self._database.close()
            raise

    def _open(self, identity: str) -> int:
        database = self._database
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS finder (identity);"
            "CREATE TABLE IF NOT EXISTS findings (key UNIQUE, content, is_final);"
        )
        with database:
            is_other = database.execute("SELECT * FROM finder").fetchall() != [(identity,)]
            database.execute("DELETE FROM findings WHERE ? OR NOT is_final", [is_other])
            database.execute("DELETE FROM finder")
            database.execute("INSERT INTO finder VALUES (?)", [identity])
        count: int = database.execute("SELECT count(*) FROM findings").fetchone()[0]
        self.is_empty = not count
        return count

    def found(
        self,
        chunks: Iterable[list[SourceDocument]],
        query_of: Callable[[SourceDocument], Query],
        answering: Answering,
    ) -> Generator[Found, None, None]:
        """Yield each chunk's documents with their findings."""
        waiting: deque[tuple[list[SourceDocument], list[bytes], list[bytes]]] = deque()
        asked: set[bytes] = set()

        def new_queries() -> Iterator[list[Query]]:
            for chunk in chunks:
                queries = list(map(query_of, chunk))
                keys = list(map(_key, queries))
                new = {
                    key: query
                    for key, query in zip(keys, queries, strict=True)
                    if key not in asked and self._stored(key) is None
                }
                asked.update(new)
                waiting.append((chunk, keys, list(new)))
                yield list(new.values())

        with closing(answering(new_queries())) as batches:
            for batch in batches:
                chunk, keys, new_keys = waiting.popleft()
                self._store(new_keys, batch)
                fresh = {key: each for key, (each, _) in zip(new_keys, batch, strict=True)}
                asked.difference_update(new_keys)
                yield [
                    (each, fresh.get(key) or Findings.decode(self._stored(key) or "", each.text))
                    for each, key in zip(chunk, keys, strict=True)
                ]

    def _store(self, keys: Sequence[bytes], answers: Sequence[Answer]) -> None:
        pairs = zip(keys, answers, strict=True)
        rows = ((key, content, findings.is_final) for key, (findings, content) in pairs)
        try:
            with self._database:
                self._database.executemany("INSERT INTO findings VALUES (?, ?, ?)", rows)
        except sqlite3.OperationalError as error:
            raise OutputError(
                f"Cannot write working files in {self._file.parent}: {error}. Free some space and "
                "run the tool again: it continues where it stopped."
            ) from error
        self.is_empty &= not answers

    def _stored(self, key: bytes) -> str | None:
        row = self._database.execute("SELECT content FROM findings WHERE key = ?", [key]).fetchone()
        return str(row[0]) if row else None

    def close(self) -> None:
        """Release the file."""
        self._database.close()


def _key(query: Query) -> bytes:
    content = f"{query.addresses!r}{query.text}"
    return hashlib.sha256(content.encode(errors="surrogatepass")).digest()[:16]
