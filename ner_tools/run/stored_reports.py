"""The whole rows of those reports of an output that an update has to work on."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ..core.shelf import Shelf
from ..results.record import SourceDocument, StoredRow
from ..results.rematching import addresses_to_rematch
from ..results.schema.filed import with_filed_address
from ..results.schema.grouping import as_one_document, split_documents
from ..results.schema.splitting import with_one_address
from ..results.schema.stored import document_of
from ..results.stamp import ADDED_BY_HAND
from ..results.unstamped import KnownValues, values_in
from .earlier import EarlierOutput


class StoredReports:
    """Keeps them on disk, by Source_ID.

    Attributes:
        old_values: The labels' values in the loaded rows of version 0.1.
    """

    def __init__(self, earlier: EarlierOutput) -> None:
        self._earlier, self._layout = earlier, earlier.layout
        self._shelf = Shelf[StoredRow]()
        self.old_values: KnownValues = set()

    def load(self, keys: Collection[str]) -> None:
        """Read some reports from the output, in one pass."""

        def noted() -> Iterator[tuple[str, StoredRow]]:
            for key, row in self._earlier.rows(keys):
                if not (row.stamp.source or row.has_edits):
                    self.old_values |= values_in(row, self._layout)
                yield key, row

        self._shelf.add(noted())

    def rows(self, key: str) -> list[StoredRow]:
        """Return an id's rows as they are, with any that the user added last."""
        return sorted(self._shelf.get(key), key=lambda row: row.is_added)

    def one(self, key: str) -> list[StoredRow]:
        """Return the rows of the one report that an update knows by an id.

        Raises:
            InputError: They have different texts.
        """
        rows = self.rows(key)
        if len({row.stamp.text for row in rows} - {0, ADDED_BY_HAND}) > 1:
            raise self._earlier.ambiguity(key)
        if not (rows and self._layout.is_located):
            return rows
        return self._with_one_address(as_one_document(rows))

    def each(self, key: str) -> list[list[StoredRow]]:
        """Return the rows of each report under an id. Outputs may have been appended."""
        rows = self.rows(key)
        if not self._layout.is_located:
            return [[row] for row in rows]
        documents = split_documents(rows, self._earlier.address_fields)
        return list(map(self._with_one_address, documents))

    def to_rematch(self) -> Iterator[SourceDocument]:
        """Load every report, and yield it with the addresses that need a match."""
        self.load(self._earlier.reports)
        for key in self._earlier.reports:
            for rows in self.each(key):
                document = document_of(rows, self._layout.carried)
                yield replace(document, addresses=addresses_to_rematch(rows))

    def close(self) -> None:
        """Delete the temporary file."""
        self._shelf.close()

    def _with_one_address(self, rows: Sequence[StoredRow]) -> list[StoredRow]:
        names = self._earlier.address_fields
        rows = with_filed_address(rows, names, self._layout.filed_field, str(self._earlier.path))
        return with_one_address(rows, names, has_lists=bool(self._layout.labels))
