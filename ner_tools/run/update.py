"""Bring an existing output up to date: read only what is new, and keep the work done by hand."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from ..core.chunks import batched
from ..core.errors import InputError
from ..core.progress import Reporter, counted
from ..geocoding.matches import Match
from ..results.derived import Deriver
from ..results.locations import NOWHERE
from ..results.merging import Merger, as_new_row, has_other_text
from ..results.placing import locate_in_texts
from ..results.record import NEW_ROW, Location, Result, SourceDocument
from ..results.rematching import addresses_to_rematch, rematched
from ..results.schema.edits import location_of
from ..results.schema.identifiers import is_rounded
from ..results.schema.stored import document_of
from ..results.stamp import Stamp, id_key, is_by_other_model, text_hash
from .earlier import EarlierOutput, Report
from .finder import Finder
from .row_changes import RowChanges
from .sources import Source
from .spool import Spool
from .stored_reports import StoredReports
from .update_counts import UpdateCounts

_DOCUMENTS_AT_ONCE = 500
_LONGEST_QUOTED_ID = 20
_MOST_WITNESSES = 2000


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
        self._merger = Merger(
            self._layout, earlier.retained, self._locate, source.layout.primary_only
        )
        self._deriver = Deriver(self._layout, source.resolver.categories, source.resolver.dating)
        self._stored = StoredReports(earlier)
        self._keys_to_rematch: list[str] = []
        # Marks the reports that this job has rematched, and would read if it had their text.
        self._rematching_job = self._layout.job ^ 1
        self.n_documents = 0
        self.read_keys: set[str] = set()
        self.counts = UpdateCounts(stored=len(earlier.reports))
        self.changes = RowChanges(earlier)
        self._reweighed = self._keys_to_reweigh()

    def is_current(self, identifier: Any, content_hash: int) -> bool:
        """Tell whether the output has a document as this run would make it."""
        report = self._earlier.reports.get(key := id_key(identifier))
        if not report or self._reads_all or report.is_ambiguous or key in self._reweighed:
            return False
        return report.stamp.source == content_hash and report.stamp.job == self._layout.job

    def select(self, documents: Iterable[SourceDocument], spool: Spool[SourceDocument]) -> int:
        """Spool the documents that must be read, and return their number."""
        reports = self._earlier.reports
        n_pending = fill(spool, self._pending(documents))
        unread = [(key, report) for key, report in reports.items() if key not in self.read_keys]
        outdated = [key for key, report in unread if self._is_outdated(report)]
        edited = [key for key, report in unread if report.is_edited_anew]
        survey = self._source.resolver.survey if n_pending else None
        kept = [key for key, report in unread if survey and not self._is_outdated(report)]
        witnesses = kept[-_MOST_WITNESSES:]
        needs_dates = self._source.resolver.dating and (n_pending or edited or outdated)
        dated = [key for key, _ in unread[-_MOST_WITNESSES:] if needs_dates]
        self._stored.load(
            {*(self.read_keys & reports.keys()), *outdated, *edited, *witnesses, *dated}
        )
        if survey and self._finder.geocoder:
            # A night's few texts cannot show where the run is set, but the earlier ones do.
            known = [addresses_to_rematch(self._stored.rows(key)) for key in witnesses]
            for addresses, matches in zip(known, self._finder.geocoder.locate(known), strict=True):
                survey.note(addresses, matches)
        wanted = dict.fromkeys([*outdated, *(key for key in edited if key in self._reweighed)])
        n_pending += fill(spool, filter(None, map(self._restored, wanted)))
        for key in dated:
            if key not in self.read_keys:
                self._deriver.note(self._stored.rows(key))
        self._keys_to_rematch = [
            key for key in dict.fromkeys([*outdated, *edited]) if key not in self.read_keys
        ]
        return n_pending

    def rematch_unread(self) -> None:
        """Renew the other reports that need it, once the read ones have shown their dates."""
        unread = chain.from_iterable(map(self._unread, self._keys_to_rematch))
        for batch in batched(unread, _DOCUMENTS_AT_ONCE):
            self._rematch(batch)

    def merged(self, result: Result) -> Result:
        """Note the changes that a result makes, and return it with the user's edits."""
        document, key = result.document, id_key(result.document.id)
        primary_only = self._source.layout.primary_only
        rows = self._stored.one(key)
        # A corrected field is weighed against the text's addresses again.
        is_refiled = not document.stored and any(r.is_from_field and r.is_corrected for r in rows)
        shown = [e for e in result.locations if e.is_primary or is_refiled or not primary_only]
        result = replace(result, locations=list(map(as_new_row, shown)))
        if not rows:
            self.counts.added += 1
            self.changes.replace(result, ())
            return result
        # A file that is locked tonight, or an outage, must not take a report off the map.
        if not result.is_final and any(row.match.status != "E" for row in rows):
            self.read_keys.remove(key)
            return result
        known = self._stored.old_values if self._has_new_model(self._earlier.reports[key]) else None
        result = self._merger.merged(result, rows, known)
        if primary_only:
            kept = [each for each in result.locations if each.is_primary or _has_own_edits(each)]
            result = replace(result, locations=kept)
        result = self._deriver.renewed(result)
        is_empty = not (document.text.strip() or document.stored)
        if is_empty and rows[0].stamp.text and has_other_text(document, rows[0].stamp):
            self.counts.emptied.append(key)
        is_rewritten = self.changes.replace(result, rows)
        if _is_changed(document, self._earlier.reports[key].stamp, is_rewritten=is_rewritten):
            self.counts.changed += 1
        else:
            self.counts.read_again += 1
        flagged = {e.earlier.id for e in result.locations if e.earlier and e.earlier.is_flagged}
        if flagged - {row.id for row in rows if row.is_flagged}:
            self.counts.flagged.append(key)
        return result

    def close(self) -> None:
        """Delete the temporary files."""
        self._stored.close()

    def _keys_to_reweigh(self) -> set[str]:
        """With `primary_only`, an edit may call for an address that only the text still has."""
        if not (self._source.layout.primary_only and self._finder.labels):
            return set()
        edited = [key for key, report in self._earlier.reports.items() if report.is_edited_anew]
        return {
            key
            for key, row in self._earlier.rows(edited)
            if row.is_edited_anew or self._layout.filed_field in row.edited - row.kept
        }

    def _pending(self, documents: Iterable[SourceDocument]) -> Iterator[SourceDocument]:
        for document in distinct(documents, self._reporter):
            self.n_documents += 1
            key = id_key(document.id)
            report = self._earlier.reports.get(key)
            if report and report.is_ambiguous:
                raise self._earlier.ambiguity(key)
            if document.stored or not (report and self._is_kept(report, document)):
                self.read_keys.add(key)
                yield document

    def _is_kept(self, report: Report, document: SourceDocument) -> bool:
        if report.stamp.source or not self._finder.labels:
            return self.is_current(document.id, document.source_hash)
        return not (self._reads_unstamped(report) or has_other_text(document, report.stamp))

    def _reads_unstamped(self, report: Report) -> bool:
        """The edits in a report of version 0.1 can only be inferred, so it is seldom read."""
        return self._reads_all or self._has_new_model(report)

    def _has_new_model(self, report: Report) -> bool:
        return self._earlier.lacks_labels or is_by_other_model(report.stamp.job, self._layout.job)

    def _is_outdated(self, report: Report) -> bool:
        job, stamp = self._layout.job, report.stamp
        is_unreadable = self._finder.labels and stamp.source and not (stamp.job or stamp.text)
        is_known = bool(job) and not is_unreadable
        return is_known and (self._reads_all or stamp.job not in (job, self._rematching_job))

    def _restored(self, key: str) -> SourceDocument | None:
        """Make a report that the input lacks from its rows, to read it with the new settings."""
        report, rows = self._earlier.reports[key], self._stored.rows(key)
        document = document_of(rows, self._layout.carried)
        is_readable = bool(report.stamp.source)
        if self._finder.labels:
            has_text = bool(document.text) and text_hash(document.text) == report.stamp.text
            is_readable = has_text and (is_readable or self._reads_unstamped(report))
        if report.is_ambiguous or not is_readable:
            is_missed = self._is_outdated(report) or self._layout.filed_field
            self.counts.not_read += bool(self._finder.labels and is_missed) and not rows[0].is_added
            return None
        self.read_keys.add(key)
        document = replace(document, stored=(), content_hash=report.stamp.source)
        return self._source.addressed(document)

    def _unread(self, key: str) -> Iterator[tuple[SourceDocument, bool]]:
        """Yield an id's reports with the addresses to match again, and whether each is outdated."""
        report = self._earlier.reports[key]
        is_outdated = self._is_outdated(report)
        is_one = self._layout.is_located and report.stamp.source and not report.is_ambiguous
        for rows in [self._stored.one(key)] if is_one else self._stored.each(key):
            if is_outdated:
                rows = [r._replace(stamp=r.stamp._replace(job=self._rematching_job)) for r in rows]
            # Without a stamp, a point that the user typed may look like the locator's.
            is_renewed = is_outdated and bool(rows[0].stamp.source)
            stale = [
                row
                for row in rows
                if row.is_edited_anew or is_renewed or (is_outdated and row.match.status != "M")
            ]
            document = document_of(rows, self._layout.carried)
            yield replace(document, addresses=addresses_to_rematch(stale)), is_outdated

    def _rematch(self, batch: Sequence[tuple[SourceDocument, bool]]) -> None:
        """Take up the edits of reports that are not read, and any new locator or categories."""
        geocoder = self._finder.geocoder if self._layout.is_located else None
        texts, addresses = [each.text for each, _ in batch], [each.addresses for each, _ in batch]
        located = locate_in_texts(geocoder, texts, addresses) if geocoder else [[]] * len(batch)
        for (document, is_outdated), matches in zip(batch, located, strict=True):
            if any(match.status == "E" for match in matches):
                self.counts.outages += 1
                continue
            rows = document.stored
            locations = [location_of(rows[0])._replace(earlier=rows[0])]
            if geocoder:
                by_address = dict(zip(document.addresses, matches, strict=True))
                locations = rematched(rows, by_address, document.text)
            result = self._deriver.renewed(Result(document, (), locations), is_outdated=is_outdated)
            self.changes.replace(result, rows)
            if is_outdated and self._deriver.categories and result.has_denial:
                self.counts.denying.append(id_key(document.id))

    def _locate(self, address: str, text: str) -> Match:
        if not (self._finder.geocoder and address):
            return NOWHERE.match
        return locate_in_texts(self._finder.geocoder, [text], [[address]])[0][0]


def _has_own_edits(location: Location) -> bool:
    """Tell whether a row holds more work by hand than a new one takes from its report."""
    row = location.earlier
    return bool(row and row.has_edits and (row.id != NEW_ROW or row.is_corrected or row.copied))


def _is_changed(document: SourceDocument, stamp: Stamp, *, is_rewritten: bool) -> bool:
    """Tell whether the input says something new of a report, whatever else renewed its rows."""
    if document.stored:
        given, has_edits = document.stored[0].stamp, any(row.has_edits for row in document.stored)
        is_other = (given.source, given.text) != (stamp.source, stamp.text)
        return is_other or (is_rewritten and has_edits)
    if stamp.source or not stamp.text:
        return document.source_hash != stamp.source
    return has_other_text(document, stamp)


def distinct(documents: Iterable[SourceDocument], reporter: Reporter) -> Iterator[SourceDocument]:
    """Pass over exact copies.

    Raises:
        InputError: A document has no id, a rounded one, or that of a different document.
    """
    hashes: dict[str, int] = {}
    number = 0
    for number, document in enumerate(documents, start=1):
        key, content_hash = id_key(document.id), document.source_hash
        if is_rounded(key):
            raise InputError(
                f"Report {number:,} of the input has the id {key}, which a spreadsheet has "
                "rounded. Export the reports again, and do not save the file in a spreadsheet."
            )
        if not key or hashes.get(key, content_hash) != content_hash:
            # A longer id may be the narrative itself.
            shown = f"the id {key}" if len(key) <= _LONGEST_QUOTED_ID else "an earlier one's id"
            problem = f"repeats {shown}" if key else "has no id"
            raise InputError(
                f"Report {number:,} of the input {problem}. An update knows a report by its id: "
                "give each its own, or choose another id_field."
            )
        if key not in hashes:
            hashes[key] = content_hash
            yield document
    if n_copies := number - len(hashes):
        reporter.message(f"Skipped {counted(n_copies, 'exact copy', 'exact copies')} of a report.")


def fill(spool: Spool[SourceDocument], documents: Iterable[SourceDocument]) -> int:
    """Spool documents, and return their number."""
    count = 0
    for batch in batched(documents, _DOCUMENTS_AT_ONCE):
        spool.add(batch)
        count += len(batch)
    return count
