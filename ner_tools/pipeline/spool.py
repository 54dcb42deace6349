"""Rows held on disk until the run is complete. Field widths and whole outputs follow from it."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.errors import OutputError
from ..core.fields import Field

# Geodatabases and shapefiles would turn a larger whole number into an inexact real one.
_LARGEST_INTEGER = 2**31 - 1


class Spool:
    """One table, in a file of its own within the run's private folder."""

    def __init__(self, file: Path, fields: Sequence[Field]) -> None:
        self._file, self._fields = file, fields
        self._columns = [f"c{number}" for number in range(len(fields))]
        self._inserting = f"INSERT INTO rows VALUES ({','.join('?' * len(fields))})"
        self._database = sqlite3.connect(file)
        with working_on(self._database, self._file):
            self._database.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                f"CREATE TABLE rows ({','.join(self._columns)})"
            )

    def add(self, rows: Iterable[Sequence[Any]]) -> None:
        """Append rows."""
        with working_on(self._database, self._file):
            self._database.executemany(self._inserting, (list(map(storable, row)) for row in rows))

    def fields(self) -> list[Field]:
        """Return the fields with the widths of their data. Wide whole numbers become text."""
        fitted = []
        sizes = (f"max(length(CAST({each} AS BLOB)))" for each in self._columns)
        widths = self._database.execute(f"SELECT {','.join(sizes)} FROM rows").fetchone()
        for field, column, width in zip(self._fields, self._columns, widths, strict=True):
            largest = 0
            if field.type == "integer" and (width or 0) >= len(str(_LARGEST_INTEGER)):
                (largest,) = self._database.execute(
                    f"SELECT max(abs({column} + 0.0)) FROM rows"
                ).fetchone()
            is_wide = largest > _LARGEST_INTEGER
            fitted.append(replace(field, type="text" if is_wide else field.type, width=width or 0))
        return fitted

    def rows(self, fields: Sequence[Field]) -> Iterator[Sequence[Any]]:
        """Yield the rows in order, with the types that `fields` returned."""
        columns = (
            f"CAST({column} AS TEXT)" if field.type == "text" else column
            for field, column in zip(fields, self._columns, strict=True)
        )
        return self._database.execute(f"SELECT {','.join(columns)} FROM rows")

    def rows_grouped_by_first_field(self) -> Iterator[Sequence[Any]]:
        """Yield the rows so that those with the same first value follow its first row."""
        with working_on(self._database, self._file):
            self._database.execute("CREATE INDEX by_first ON rows (c0)")
            firsts = self._database.execute(
                "SELECT c0 FROM rows AS row "
                "WHERE rowid = (SELECT min(rowid) FROM rows WHERE c0 IS row.c0) ORDER BY rowid"
            )
            for first in firsts:
                yield from self._database.execute("SELECT * FROM rows WHERE c0 IS ?", first)

    def close(self) -> None:
        """Release the file, so that its folder can be removed."""
        self._database.close()


@contextmanager
def working_on(database: sqlite3.Connection, file: Path) -> Iterator[None]:
    """Hold a transaction on one of a run's working files."""
    try:
        with database:
            yield
    except sqlite3.OperationalError as error:
        raise OutputError(
            f"Cannot write working files in {file.parent}: {error}. Check the free space."
        ) from error


def storable(value: Any) -> Any:
    """Mend text: GDAL cuts it at a NUL, and UTF-8 has no form for lone surrogates."""
    if isinstance(value, str) and not (value.isascii() and "\0" not in value):
        return value.replace("\0", " ").encode(errors="replace").decode()
    return value
