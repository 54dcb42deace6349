"""One run on this machine: the loop, with a checkpoint and the outputs that were asked for."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from ..core.chunks import batched
from ..core.errors import ParameterError
from ..core.fields import MENTION_FIELDS, Field
from ..core.progress import Reporter
from ..gis.formats import FORMATS
from ..gis.reading import open_table
from ..parameters.environment import Environment
from ..results.record import Result, SourceDocument
from ..results.schema import StoredTable, recognise
from ..results.stamp import id_key
from .checkpoint import Checkpoint
from .earlier import EarlierOutput
from .finder import Finder
from .loop import chunked, found_once, resolved, with_progress
from .options import ExtractOptions, RunOptions
from .outputs import Outputs, has_fields
from .row_changes import RowChanges
from .sinks import Sink
from .sinks.table import MentionsSink, TableSink
from .sources import Source
from .spool import RowSpool, Spool
from .stored_reports import StoredReports
from .summary import Summary
from .update import Update, distinct, fill
from .update_counts import UpdateCounts
from .workers import rare_garbage_collection

_DOCUMENTS_AT_ONCE = 500


class Job:
    """Reads a source once, and publishes every output at the end."""

    def __init__(
        self,
        source: Source,
        finder: Finder,
        outputs: Outputs,
        options: RunOptions,
        env: Environment,
        reporter: Reporter,
    ) -> None:
        self._source, self._finder, self._outputs = source, finder, outputs
        self._options, self._env, self._reporter = options, env, reporter
        self._extract = options if isinstance(options, ExtractOptions) else None
        self.layout = replace(source.layout, form=FORMATS[outputs.table.path.suffix])
        self.summary = Summary(self.layout.is_located)
        self.update: Update | None = None
        self._stack = ExitStack()

    def run(self) -> None:
        """Do the work, and write the outputs."""
        outputs = self._outputs
        outputs.table.check_fields(self.layout.fields, self._source.count)
        if self._options.update_output and not self._source.has_stable_ids:
            raise ParameterError(
                "id_field",
                "an update knows a table's reports by an id. Name the field that has it.",
            )
        with self._stack, rare_garbage_collection():
            checkpoint = self._stack.enter_context(
                outputs.working_folder.locked(self._finder.identity)
            )
            documents = map(self._source.addressed, self._source.documents)
            if not self._options.update_output:
                self._write_output(documents, checkpoint)
            elif not outputs.table.exists():
                self._write_output(distinct(documents, self._reporter), checkpoint)
            elif outputs.is_in_place:
                self._rematch_in_place(checkpoint)
            else:
                self._update_output(documents, checkpoint)

    def is_current(self, identifier: str, content_hash: int) -> bool:
        """Tell whether the output already has a file as this run would read it."""
        return bool(self.update and self.update.is_current(identifier, content_hash))

    def _write_output(self, documents: Iterable[SourceDocument], checkpoint: Checkpoint) -> None:
        outputs, spool = self._outputs, self._row_spool(self.layout.fields)
        table = TableSink(outputs.table, self.layout, outputs.crs, spool, self._reporter)
        sinks: list[Sink] = [
            table,
            *self._mentions(),
            *self._overviews(
                _shown(self.layout.carried, self.layout.fields), self._source.rematched
            ),
            *self._review(),
        ]
        for results in self._results(documents, self._source.count, checkpoint):
            self.summary.add(results)
            for sink in sinks:
                sink.add(results)
        with outputs.publishing():
            for sink in sinks:
                sink.publish()

    def _update_output(self, documents: Iterable[SourceDocument], checkpoint: Checkpoint) -> None:
        outputs, earlier = self._outputs, self._earlier_output()
        # A new table of mentions needs those of every report.
        reads_all = bool(outputs.mentions and not has_fields(outputs.mentions, MENTION_FIELDS))
        update = Update(earlier, self._source, self._finder, self._reporter, reads_all=reads_all)
        self.update = self._stack.enter_context(closing(update))
        pending, mentions, review = self._spool(), self._mentions(), self._review()
        count = update.select(documents, pending)
        for found in self._results(pending, count, checkpoint):
            results = list(map(update.merged, found))
            self.summary.add(results)
            for sink in (*mentions, *review):
                sink.add([each for each in results if id_key(each.document.id) in update.read_keys])
        update.rematch_unread()
        # The table goes after its mentions: until it changes, a rerun reads the same reports.
        with outputs.publishing():
            for each in mentions:
                each.publish() if reads_all else each.amend(update.read_keys)
            update.changes.apply(self._reporter)
            for sink in (*self._overviews_of_output(), *review):
                sink.publish()
        update.counts.report(self._reporter)

    def _rematch_in_place(self, checkpoint: Checkpoint) -> None:
        outputs, earlier = self._outputs, self._earlier_output()
        if self.layout.primary_only:
            raise ParameterError(
                "primary_only",
                f"it would delete rows of {earlier.path}. Leave it out, or write a copy.",
            )
        stored = self._stack.enter_context(closing(StoredReports(earlier)))
        pending, changes = self._spool(), RowChanges(earlier)
        counts = UpdateCounts(stored=fill(pending, stored.to_rematch()))
        for results in self._results(pending, self._source.count, checkpoint):
            self.summary.add(results)
            for each in results:
                counts.changed += each.is_final and changes.replace(each, each.document.stored)
        with outputs.publishing():
            changes.apply(self._reporter)
            for sink in self._overviews_of_output():
                sink.publish()
        counts.report(self._reporter)

    def _earlier_output(self) -> EarlierOutput:
        column = self._source.id_column
        id_field = None if column is None else self.layout.carried[column]
        return EarlierOutput(self._outputs.table, self.layout, id_field)

    def _overviews_of_output(self) -> list[Sink]:
        """Show the whole output, with the reports that this run did not read."""
        if not (self._outputs.map or self._outputs.unmatched):
            return []
        path = str(self._outputs.table.path)
        stored = recognise(open_table(path, expected=[self.layout.names[0]], geometry=True))
        assert stored
        sinks = self._overviews(_shown(stored.carried, stored.fields))
        for results in batched(map(stored.result, stored.documents()), _DOCUMENTS_AT_ONCE):
            for sink in sinks:
                sink.add(results)
        return sinks

    def _results(
        self, documents: Iterable[SourceDocument], count: int, checkpoint: Checkpoint
    ) -> Iterable[list[Result]]:
        finder, reporter = self._finder, self._reporter
        found = self._stack.enter_context(
            found_once(chunked(documents), finder, checkpoint, self._options, self._env, reporter)
        )
        return resolved(
            with_progress(found, finder, count, reporter), self._source.resolver, self._spool
        )

    def _mentions(self) -> list[MentionsSink]:
        if not self._outputs.mentions:
            return []
        spool = self._row_spool([self.layout.fields[0], *MENTION_FIELDS])
        return [MentionsSink(self._outputs.mentions, spool, self._reporter)]

    def _overviews(
        self, carried: Sequence[str], rematched: StoredTable | None = None
    ) -> list[Sink]:
        """Return the sinks that show every document of the output."""
        outputs, geocoder, categories = (
            self._outputs,
            self._finder.geocoder,
            self._source.resolver.categories,
        )
        sinks: list[Sink] = []
        if outputs.unmatched and geocoder:
            from .sinks.unmatched import UnmatchedSink

            sinks.append(
                UnmatchedSink(outputs.unmatched, geocoder, self._row_spool, self._reporter)
            )
        if outputs.map:
            from .sinks.map import MapSink

            sink = MapSink(
                file=outputs.map,
                geocoder=geocoder,
                include_text=not self._extract or self._extract.include_text,
                primary_only=self._options.primary_only,
                carried=carried,
                filter_fields_only=bool(self._extract),
                middle=geocoder.middle if geocoder else None,
                categories=categories.names if categories else (),
                spool=self._spool(),
                reporter=self._reporter,
                rematched=rematched,
            )
            sinks.append(sink)
        return sinks

    def _review(self) -> list[Sink]:
        if not (self._extract and self._outputs.review):
            return []
        from .sinks.review import ReviewSink

        model = self._finder.model
        seen = model.package.seen_texts() if model else set()
        count, labels = self._extract.review_count, self._finder.labels
        return [ReviewSink(self._outputs.review, count, labels, seen, self._reporter)]

    def _spool(self) -> Spool[Any]:
        return self._stack.enter_context(closing(Spool(self._outputs.working_folder.path)))

    def _row_spool(self, fields: Sequence[Field]) -> RowSpool:
        return self._stack.enter_context(
            closing(RowSpool(self._outputs.working_folder.path, fields))
        )


def _shown(carried: Sequence[str], fields: Sequence[Field]) -> list[str]:
    """Blank the names of binary fields, which the map then leaves out."""
    binary = {field.name for field in fields if field.is_binary}
    return ["" if name in binary else name for name in carried]
