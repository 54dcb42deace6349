"""A run's closing summary, which accounts for every document."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.fields import OCR_NOTE
from ..core.progress import Reporter, counted, first_few
from ..geocoding.matches import STATUS_WORDS, Match, Status
from ..geocoding.streets.words import name_words
from ..results.primary import AREAS
from ..results.record import Result

_FAILURES_KEPT = 4
_SUSPECT_PILE = 10
_MOST_POINTS_WATCHED = 50_000

_Point = tuple[float | None, float | None]


@dataclass
class Summary:
    """Counts results.

    Attributes:
        statuses: The documents by the status of their primary row. Without a locator, only those
            that failed have one.
    """

    is_located: bool
    n_documents: int = 0
    n_entities: int = 0
    statuses: Counter[Status] = field(default_factory=Counter)
    _addresses: Counter[Status] = field(default_factory=Counter)
    _n_failures: int = 0
    _first_failures: list[str] = field(default_factory=list)
    _n_partly_read: int = 0
    _first_partly_read: list[str] = field(default_factory=list)
    _spellings_at: dict[_Point, set[str]] = field(default_factory=lambda: defaultdict(set))

    def add(self, results: Sequence[Result]) -> None:
        """Count the next results."""
        self.n_documents += len(results)
        for result in results:
            self.n_entities += len(result.entities)
            if left_out := result.document.note.removesuffix(OCR_NOTE).strip():
                self._n_partly_read += 1
                named = f"{result.document.id}: {left_out}"
                self._first_partly_read = [*self._first_partly_read, named][:_FAILURES_KEPT]
            if result.failure:
                self._n_failures += 1
                named = result.document.failure or f"{result.document.id}: {result.failure}"
                self._first_failures = [*self._first_failures, named][:_FAILURES_KEPT]
            elif not self.is_located:
                continue
            for each in result.locations:
                match = each.match
                if each.is_primary:
                    self.statuses[match.status] += 1
                if each.address:
                    self._addresses[match.status] += 1
                    if match.status == "M" and match.level not in (*AREAS, "coordinates"):
                        self._watch(each.address, match)

    def _watch(self, address: str, match: Match) -> None:
        """Note the different house numbers and names that land on one point."""
        number = address.partition(" ")[0]
        # The same house number already relates the two, which spares most rows the work below.
        if number.isdecimal() and (match.address or "").startswith(f"{number} "):
            return
        point = match.longitude, match.latitude
        if point in self._spellings_at or len(self._spellings_at) < _MOST_POINTS_WATCHED:
            spellings = self._spellings_at[point]
            # Many spellings of what the locator calls one address are no cause for alarm.
            # "North St" has no word that tells it from another street, so it cannot be judged.
            title = name_words(match.address or "")
            is_unrelated = title.isdisjoint(name_words(address)) if title else not match.address
            if len(spellings) < _SUSPECT_PILE and is_unrelated:
                spellings.add(address.casefold())

    def report(self, reporter: Reporter) -> None:
        """Give the match rates, and warn of failures and false hot spots."""
        counts = (self.statuses, "document", ""), (self._addresses, "address", "addresses")
        for count, noun, plural in counts if self.is_located else ():
            parts = (f"{count[s]:,} {words}" for s, words in STATUS_WORDS.items() if count[s])
            if total := count.total():
                reporter.message(f"{counted(total, noun, plural)}: {', '.join(parts)}.")
        if n_failed := self._addresses["E"]:
            reporter.warning(f"The service failed for {counted(n_failed, 'address', 'addresses')}.")
        for (x, y), spellings in self._spellings_at.items():
            if len(spellings) >= _SUSPECT_PILE:
                reporter.warning(
                    f"{len(spellings)} or more unrelated addresses share the point {y}, "
                    f"{x}. It may be the locator's default, and would make a false hot spot."
                )
        if self._n_partly_read:
            reporter.warning(
                f"Part of {counted(self._n_partly_read, 'document')} is left out, as Message "
                f"says: {first_few(self._first_partly_read)}"
            )
        if self._n_failures:
            reporter.warning(
                f"{counted(self._n_failures, 'document')} failed (Status E): "
                f"{first_few(self._first_failures)}"
            )
