"""Values held on disk until a run is complete."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from ..core.errors import OutputError
from ..core.fields import Field

_Item = TypeVar("_Item")

# Geodatabases and shapefiles would turn a larger whole number into an inexact real one.
_LARGEST_INTEGER = 2**31 - 1


class Spool(Generic[_Item]):
    """Batches in a temporary file. The system deletes it even after a kill, so no text is left."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._sizes: list[int] = []
        self._end = 0
        self.n_items = 0
        with self._writing():
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def add(self, batch: Sequence[_Item]) -> None:
        """Append a batch."""
        data = pickle.dumps(batch, pickle.HIGHEST_PROTOCOL)
        with self._writing():
            self._file.seek(self._end)
            self._file.write(data)
            self._file.flush()
        self._sizes.append(len(data))
        self._end += len(data)
        self.n_items += len(batch)

    def batches(self) -> Iterator[Sequence[_Item]]:
        """Yield the batches in order."""
        position = 0
        for size in self._sizes:
            self._file.seek(position)
            position += size
            yield pickle.loads(self._file.read(size))

    def __iter__(self) -> Iterator[_Item]:
        return (item for batch in self.batches() for item in batch)

    def close(self) -> None:
        """Delete the file."""
        # Closing tries once more to write what a full disk refused.
        with suppress(OSError):
            self._file.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(
                f"Cannot write working files in {self._folder}: {error.strerror}. Free some space "
                "and run the tool again: it continues where it stopped."
            ) from error


class RowSpool(Spool[list[Any]]):
    """A table's rows. It measures them, as some formats need each field's width in advance."""

    def __init__(self, folder: Path, fields: Sequence[Field]) -> None:
        super().__init__(folder)
        self._fields = fields
        self._widths = [0] * len(fields)
        self._too_large: set[int] = set()
        self._not_text: set[int] = set()

    def add(self, batch: Sequence[list[Any]]) -> None:
        """Append rows."""
        for column, cells in enumerate(zip(*batch, strict=True)):
            values = set(cells) - {None}
            kind = self._fields[column].type
            if kind == "integer" and any(abs(each) > _LARGEST_INTEGER for each in values):
                self._too_large.add(column)
            if kind == "text" and set(map(type, values)) - {str}:
                self._not_text.add(column)
            if kind != "real":
                sizes = (
                    len(text if text.isascii() else text.encode()) for text in map(str, values)
                )
                self._widths[column] = max(self._widths[column], max(sizes, default=0))
        super().add(batch)

    def fields(self) -> list[Field]:
        """Return the fields with the widths of their data. Large whole numbers become text."""
        return [
            replace(field, type="text" if column in self._too_large else field.type, width=width)
            for column, (field, width) in enumerate(zip(self._fields, self._widths, strict=True))
        ]

    def rows(self) -> Iterator[Sequence[Any]]:
        """Yield the rows in order, with the types that `fields` returns."""
        as_text = self._too_large | self._not_text
        for row in self:
            for column in as_text:
                row[column] = None if row[column] is None else str(row[column])
            yield row
