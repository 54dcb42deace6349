"""The output table, and the table of mentions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...core.progress import Reporter, counted
from ...gis.amendments import Amendment
from ...gis.creating import Contents
from ...gis.destinations import Destination
from ...gis.formats import storable
from ...results.record import Result
from ...results.schema import Layout
from ...results.stamp import id_key
from ..spool import RowSpool


@dataclass(frozen=True)
class TableSink:
    """A row for each location, as a point in `crs` if there is one."""

    destination: Destination
    layout: Layout
    crs: str | None
    spool: RowSpool
    reporter: Reporter

    def add(self, results: Sequence[Result]) -> None:
        """Take the next results."""
        self.spool.add([row for result in results for row in self.layout.rows(result)])

    def publish(self) -> None:
        """Write the table."""
        contents = Contents(self.spool.fields(), self.spool.rows, self.crs)
        self.destination.write(contents, self.reporter)
        self.reporter.message(f"Wrote {counted(self.spool.n_items, 'row')}.")


@dataclass(frozen=True)
class MentionsSink:
    """A row for each entity: Source_ID, and then `MENTION_FIELDS`."""

    destination: Destination
    spool: RowSpool
    reporter: Reporter

    def add(self, results: Sequence[Result]) -> None:
        """Take the next results."""
        self.spool.add(
            [
                [
                    storable(result.document.id),
                    each.label,
                    storable(each.text),
                    each.start,
                    each.end,
                    round(each.confidence, 4),
                ]
                for result in results
                for each in result.entities
            ]
        )

    def publish(self) -> None:
        """Write the table."""
        self.destination.write(Contents(self.spool.fields(), self.spool.rows), self.reporter)

    def amend(self, keys: Collection[str]) -> None:
        """Replace the mentions of the reports with these Source_IDs in the existing table."""
        fields = self.spool.fields()
        names = [each.name for each in fields]
        table = self.destination.read(names[:1])
        removed = {row.id for row in table.rows if id_key(row.values[names[0]]) in keys}
        appended = [(dict(zip(names, row, strict=True)), None) for row in self.spool.rows()]
        if removed or appended:
            amendment = Amendment(table.state, fields, removed, appended=appended)
            self.destination.amend(amendment, self.reporter)
