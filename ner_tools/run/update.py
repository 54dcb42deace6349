"""Bring an existing output up to date: read only what is new, and keep the work done by hand."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..core import fields as own
from ..core.chunks import batched
from ..core.errors import InputError, ParameterError
from ..core.progress import Reporter, counted, first_few
from ..core.shelf import Shelf
from ..geocoding.matches import Match
from ..results.locations import NOWHERE, addresses_to_rematch, rematched
from ..results.merging import Merger, as_new_row
from ..results.record import Result, SourceDocument, StoredRow
from ..results.schema.edits import ADDED_BY_HAND, is_added, location_of
from ..results.schema.grouping import as_one_document, split_documents
from ..results.schema.splitting import with_one_address
from ..results.schema.stored import document_of, entities_in, split_values
from ..results.stamp import id_key, text_hash
from .earlier import EarlierOutput, Report
from .finder import Finder
from .row_changes import RowChanges
from .sources import Source
from .spool import Spool

_DOCUMENTS_AT_ONCE = 500


class Update:
    """Chooses the documents to read, and gathers their rows into one amendment.

    Attributes:
        n_documents: The number of documents in the input.
        read_keys: The Source_ID of each report whose rows are made again.
    """

    def __init__(
        self,
        earlier: EarlierOutput,
        source: Source,
        finder: Finder,
        reporter: Reporter,
        *,
        reads_all: bool,
    ) -> None:
        self._earlier, self._reporter, self._reads_all = earlier, reporter, reads_all
        self._source, self._finder, self._layout = source, finder, earlier.layout
        self._merger = Merger(self._layout, earlier.retained, self._locate)
        self._shelf = Shelf[StoredRow]()
        self.n_documents = 0
        self.read_keys: set[str] = set()
        self._n_stored = len(earlier.reports)
        # Marks the reports that this job has rematched, and would read if it had their text.
        self._rematching_job = self._layout.job ^ 1
        self._counts: Counter[str] = Counter()
        self._flagged: list[str] = []
        self._changes = RowChanges(earlier)

    def is_current(self, identifier: Any, content_hash: int) -> bool:
        """Tell whether the output has a document as this run would make it."""
        report = self._earlier.reports.get(id_key(identifier))
        if not report or self._reads_all or report.is_ambiguous:
            return False
        return report.stamp.source == content_hash and report.stamp.job == self._layout.job

    def select(self, documents: Iterable[SourceDocument], spool: Spool[SourceDocument]) -> int:
        """Spool the documents that must be read, and return their number."""
        reports = self._earlier.reports
        hashes: dict[str, int] = {}
        pending = self._pending(documents, hashes)
        n_pending = _fill(spool, pending)
        unread = [(key, report) for key, report in reports.items() if key not in self.read_keys]
        outdated = [key for key, report in unread if self._is_outdated(report)]
        edited = [key for key, report in unread if report.is_edited_anew]
        self._shelf.add(
            self._earlier.rows({*(self.read_keys & reports.keys()), *outdated, *edited})
        )
        n_pending += _fill(spool, filter(None, map(self._restored, outdated)))
        for key in dict.fromkeys([*outdated, *edited]):
            if key in self.read_keys:
                continue
            report = reports[key]
            is_one = self._layout.is_located and report.stamp.source and not report.is_ambiguous
            for rows in [self._report_under(key)] if is_one else self._documents_under(key):
                self._rematch(rows, is_outdated=self._is_outdated(report))
        return n_pending

    def select_stored(self, spool: Spool[SourceDocument]) -> int:
        """Spool the output's own documents, to rematch them in place. Return their rows' number."""
        if self._source.layout.primary_only:
            raise ParameterError(
                "primary_only",
                f"it would delete rows of {self._earlier.path}. Leave it out, or write a copy.",
            )
        reports = self._earlier.reports
        self._shelf.add(self._earlier.rows(reports))
        documents = (
            replace(document_of(rows, self._layout.carried), addresses=addresses_to_rematch(rows))
            for key in reports
            for rows in self._documents_under(key)
        )
        self.n_documents = self._n_stored = _fill(spool, documents)
        return sum(len(report.row_ids) for report in reports.values())

    def rematched(self, results: Sequence[Result]) -> Sequence[Result]:
        """Note the changes that the results of `select_stored` make."""
        for result in results:
            self._counts["changed"] += result.is_final and self._changes.replace(
                result, result.document.stored
            )
        return results

    def _documents_under(self, key: str) -> list[list[StoredRow]]:
        rows = self._shelf.get(key)
        if not self._layout.is_located:
            return [[row] for row in rows]
        documents = split_documents(rows, self._earlier.address_fields)
        return list(map(self._with_one_address, documents))

    def _report_under(self, key: str) -> list[StoredRow]:
        """Return the rows of the one report that an update knows by an id."""
        rows = self._shelf.get(key)
        if len({row.stamp.text for row in rows} - {0, ADDED_BY_HAND}) > 1:
            raise self._ambiguity(key)
        if not (rows and self._layout.is_located):
            return sorted(rows, key=is_added)
        return self._with_one_address(as_one_document(rows))

    def _with_one_address(self, rows: Sequence[StoredRow]) -> list[StoredRow]:
        has_lists = bool(self._layout.labels)
        return with_one_address(rows, self._earlier.address_fields, has_lists=has_lists)

    def _ambiguity(self, key: str) -> InputError:
        return InputError(
            f"{self._earlier.path} has several reports with the Source_ID {key}. Give each its own "
            "there, or name a new output."
        )

    def _pending(
        self, documents: Iterable[SourceDocument], hashes: dict[str, int]
    ) -> Iterator[SourceDocument]:
        for document in distinct(documents, hashes, self._reporter):
            self.n_documents += 1
            key = id_key(document.id)
            report = self._earlier.reports.get(key)
            if report and report.is_ambiguous:
                raise self._ambiguity(key)
            if document.stored or not (
                report and self._is_unchanged(report, document, hashes[key])
            ):
                self.read_keys.add(key)
                yield document

    def _is_unchanged(self, report: Report, document: SourceDocument, content_hash: int) -> bool:
        if report.stamp.source or not self._finder.labels:
            return self.is_current(document.id, content_hash)
        # Version 0.1 kept no stamps, so a correction there looks like the model's own value.
        return not self._reads_all and report.stamp.text in (0, text_hash(document.text))

    def _is_outdated(self, report: Report) -> bool:
        job, stamp = self._layout.job, report.stamp
        is_unreadable = self._finder.labels and stamp.source and not (stamp.job or stamp.text)
        is_known = bool(job) and not is_unreadable
        return is_known and (self._reads_all or stamp.job not in (job, self._rematching_job))

    def _restored(self, key: str) -> SourceDocument | None:
        """Make a report that the input lacks from its rows, to read it with the new settings."""
        report = self._earlier.reports[key]
        rows = sorted(self._shelf.get(key), key=is_added)
        document = document_of(rows, self._layout.carried)
        has_text = document.text and text_hash(document.text) == report.stamp.text
        if report.is_ambiguous or not report.stamp.source or (self._finder.labels and not has_text):
            self._counts["rematched"] += bool(self._finder.labels) and not is_added(rows[0])
            return None
        self.read_keys.add(key)
        document = replace(document, stored=(), content_hash=report.stamp.source)
        return self._source.addressed(document)

    def _rematch(self, rows: Sequence[StoredRow], *, is_outdated: bool) -> None:
        """Take up the edits of a report that is not read, and any new locator or categories."""
        if is_outdated:
            rows = [r._replace(stamp=r.stamp._replace(job=self._rematching_job)) for r in rows]
        document = document_of(rows, self._layout.carried)
        locations = [location_of(rows[0])._replace(earlier=rows[0])]
        if self._layout.is_located and self._finder.geocoder:
            # Without a stamp, a point that the user typed looks like the locator's.
            is_renewed = is_outdated and bool(rows[0].stamp.source)
            stale = [
                row
                for row in rows
                if row.is_edited_anew or is_renewed or (is_outdated and row.match.status != "M")
            ]
            addresses = addresses_to_rematch(stale)
            (matches,) = self._finder.geocoder.locate([addresses])
            if any(match.status == "E" for match in matches):
                self._counts["outage"] += 1
                return
            locations = rematched(rows, dict(zip(addresses, matches, strict=True)), document.text)
        result = self._recategorised(Result(document, (), locations), is_outdated=is_outdated)
        self._changes.replace(result, rows)

    def _recategorised(self, result: Result, *, is_outdated: bool = False) -> Result:
        """Let corrected entities decide the categories, unless these were corrected too."""
        categories, labels = self._source.resolver.categories, self._layout.labels
        if not categories:
            return result
        rows = [each.earlier for each in result.locations if each.earlier]
        edited = {name: row.values[name] for row in rows for name in row.edited & row.values.keys()}
        corrected = {label for label, name in labels.items() if name in edited}
        if not (corrected or is_outdated) or own.CATEGORY.name in edited:
            return result
        known = {**rows[0].values, **edited} if result.document.stored else edited
        values = {
            label: split_values(known[name]) for label, name in labels.items() if name in known
        }
        found = [each for each in result.entities if each.label not in corrected]
        names = categories.of(
            result.document.text, [*found, *entities_in(result.document.text, values)]
        )
        cell = {own.CATEGORY.name: own.VALUE_SEPARATOR.join(names) or None}
        locations = [
            each._replace(
                earlier=each.earlier
                and each.earlier._replace(values={**each.earlier.values, **cell})
            )
            for each in result.locations
        ]
        return replace(result, categories=names, locations=locations)

    def _locate(self, address: str) -> Match:
        geocoder = self._finder.geocoder
        return geocoder.locate([[address]])[0][0] if geocoder and address else NOWHERE.match

    def merged(self, results: Sequence[Result]) -> list[Result]:
        """Note the changes that some results make, and return them with the user's edits."""
        return list(map(self._merged, results))

    def _merged(self, result: Result) -> Result:
        document, key = result.document, id_key(result.document.id)
        shown = [
            e for e in result.locations if e.is_primary or not self._source.layout.primary_only
        ]
        result = replace(result, locations=list(map(as_new_row, shown)))
        if not (rows := self._report_under(key)):
            self._counts["added"] += 1
            self._changes.replace(result, ())
            return result
        stamp = self._earlier.reports[key].stamp
        # A file that is locked tonight, or an outage, must not take a report off the map.
        if not result.is_final and any(row.match.status != "E" for row in rows):
            self.read_keys.remove(key)
            return result
        result = self._recategorised(self._merger.merged(result, rows))
        if self._source.layout.primary_only:
            kept = [
                e for e in result.locations if e.is_primary or (e.earlier and e.earlier.has_edits)
            ]
            result = replace(result, locations=kept)
        is_different = self._changes.replace(result, rows)
        is_changed = is_different if document.stored else document.source_hash != stamp.source
        self._counts["changed" if is_changed else "read again"] += 1
        was_flagged = {row.id for row in rows if row.is_flagged}
        if any(
            e.earlier and e.earlier.is_flagged and e.earlier.id not in was_flagged
            for e in result.locations
        ):
            self._flagged.append(key)
        return result

    def publish(self) -> None:
        """Change the output, whole or not at all."""
        self._changes.apply(self._reporter)

    def report(self) -> None:
        """Count the reports by what became of them."""
        counts, reporter = self._counts, self._reporter
        n_kept = self._n_stored - counts["changed"]
        again = f" ({counts['read again']:,} of them read again)" * bool(counts["read again"])
        reporter.message(
            f"Reports: {counts['added']:,} added, {counts['changed']:,} changed, "
            f"{n_kept:,} kept{again}, {len(self._flagged):,} flagged."
        )
        if self._flagged:
            reporter.warning(
                f"{counted(len(self._flagged), 'report')} changed after being edited by hand. The "
                f"edits are kept, and Message flags their rows: {first_few(self._flagged)}"
            )
        if counts["rematched"]:
            reporter.warning(
                f"The entities of {counted(counts['rematched'], 'report')} stay as they were, as "
                "they are from version 0.1, or neither the input nor the output has the whole text."
            )
        if counts["outage"]:
            reporter.warning(
                f"The service failed for {counted(counts['outage'], 'kept report')}. The next "
                "update tries again."
            )

    def close(self) -> None:
        """Delete the temporary files."""
        self._shelf.close()


def distinct(
    documents: Iterable[SourceDocument], hashes: dict[str, int], reporter: Reporter
) -> Iterator[SourceDocument]:
    """Pass over exact copies, and note each document's hash under its id.

    Raises:
        InputError: A document has no id, or that of a different one.
    """
    number = 0
    for number, document in enumerate(documents, start=1):
        key, content_hash = id_key(document.id), document.source_hash
        if not key or hashes.get(key, content_hash) != content_hash:
            problem = f"repeats the id {key[:40]}" if key else "has no id"
            raise InputError(
                f"Report {number:,} of the input {problem}. An update knows a report by its id: "
                "give each its own, or choose another id_field."
            )
        if key not in hashes:
            hashes[key] = content_hash
            yield document
    if n_copies := number - len(hashes):
        reporter.message(f"Skipped {counted(n_copies, 'exact copy', 'exact copies')} of a report.")


def _fill(spool: Spool[SourceDocument], documents: Iterable[SourceDocument]) -> int:
    count = 0
    for batch in batched(documents, _DOCUMENTS_AT_ONCE):
        spool.add(batch)
        count += len(batch)
    return count
