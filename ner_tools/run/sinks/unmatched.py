"""The distinct addresses that got no point, for the user to correct and give to Build Locator."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from ...core.fields import (
    ADDRESS,
    CORRECTED_ADDRESS,
    LATITUDE,
    LONGITUDE,
    MESSAGE,
    STATUS,
    UNMATCHED_FIELDS,
    VALUE_SEPARATOR,
    Field,
)
from ...core.progress import Reporter, counted
from ...geocoding.geocoder import Geocoder
from ...geocoding.matches import Match
from ...geocoding.places.keys import folded
from ...geocoding.streets.context import is_street_address, venue_at
from ...geocoding.streets.venues import correction_key
from ...geocoding.streets.word_lists import in_any_language
from ...geocoding.streets.words import every_language
from ...gis.creating import Contents
from ...gis.destinations import Destination
from ...gis.formats import storable
from ...gis.reading import open_table
from ...results.record import Location, Result
from ...results.schema.names import stored_names
from ...results.schema.pins import POINT_REMOVED
from ...results.schema.stored import as_spelt_in
from ...results.stamp import plain
from ..spool import RowSpool

# Finding candidates is slow, and nobody corrects more addresses than this at a sitting.
_MOST_WITH_CANDIDATES = 2000
_CORRECTIONS = (CORRECTED_ADDRESS, LONGITUDE, LATITUDE)
_COUNT, _CANDIDATES = "Count", "Candidates"
_EXACT_LEVELS = ("address", "intersection", "block")
_BESIDE = re.compile(r"[(),]| - ")
_WORD = re.compile(r"[^\W\d_]{2,}")
_PAIR = re.compile(r"It is paired with (.+) in ([\d,]+) reports?\.$")

_Row = dict[str, Any]


class UnmatchedSink:
    """Counts the documents that name each address. Corrections in an earlier list are kept."""

    def __init__(
        self,
        destination: Destination,
        geocoder: Geocoder,
        new_spool: Callable[[Sequence[Field]], RowSpool],
        reporter: Reporter,
    ) -> None:
        self._destination, self._geocoder = destination, geocoder
        self._new_spool, self._reporter = new_spool, reporter
        self._counts: Counter[str] = Counter()
        self._first: dict[str, tuple[str, Match]] = {}
        self._addresses_of_venue: dict[str, Counter[str]] = defaultdict(Counter)
        self._scenes_of_filed: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, results: Sequence[Result]) -> None:
        """Take the next results."""
        for result in results:
            unmatched = set()
            for each in result.locations:
                if not each.address or each.match.message == POINT_REMOVED.message:
                    continue
                if each.match.status in ("U", "T"):
                    unmatched.add(key := _key(each.address))
                    self._first.setdefault(key, (plain(each.address), each.match))
                elif each.match.address and each.match.level in _EXACT_LEVELS:
                    for venue in set(map(_key, _venues(each, result))):
                        self._addresses_of_venue[venue][each.match.address] += 1
                    for filed in result.locations if each.is_primary else ():
                        if _is_filed_venue(filed, result.document.text):
                            self._scenes_of_filed[_key(filed.address)][each.match.address] += 1
            self._counts.update(unmatched)

    def publish(self) -> None:
        """Write the table, commonest first."""
        added, earlier = self._earlier_list()
        commonest = sorted(self._first, key=lambda key: -self._counts[key])
        rows = [
            self._described(key, self._counts[key], rank, earlier.pop(key, {}))
            for rank, key in enumerate(commonest)
        ]
        # The next locator is built from this list too, so what it has mended must stay in it.
        users = [each.name for each in (*_CORRECTIONS, *added)]
        rows += [
            {name: row.get(name) for name in (ADDRESS.name, *users)} | {_COUNT: 0}
            for row in earlier.values()
            if any(map(row.get, users))
        ]
        fields = [*UNMATCHED_FIELDS, *added]
        spool = self._new_spool(fields)
        spool.add([[storable(row.get(each.name)) for each in fields] for row in rows])
        self._destination.write(Contents(spool.fields(), spool.rows), self._reporter)

    def _described(self, key: str, count: int, rank: int, earlier: _Row) -> _Row:
        address, match = self._first[key]
        # In a layer without its text, only the earlier list still has the pairs.
        pair = _PAIR.search(str(earlier.get(MESSAGE.name)))
        given, n_reports = (pair[1], int(pair[2].replace(",", ""))) if pair else ("", 0)
        # A town or a chain of shops goes with many addresses, and a text may name any other place.
        scenes, named = self._scenes_of_filed[key], self._addresses_of_venue[key]
        for paired, total in ((scenes, count), (named, named.total())):
            for other, n_paired in paired.most_common(1):
                if 2 * n_paired >= total and not is_street_address(address):
                    given, n_reports = other, n_paired
        if _is_placeholder(address):
            given = ""
        pairing = f" It is paired with {given} in {counted(n_reports, 'report')}." * bool(given)
        streets = self._geocoder.streets if rank < _MOST_WITH_CANDIDATES else None
        candidates = filter(None, [given, *(streets.candidates(address) if streets else ())])
        return earlier | {
            ADDRESS.name: address,
            _COUNT: count,
            STATUS.name: match.status,
            MESSAGE.name: (match.message + pairing).strip(),
            _CANDIDATES: VALUE_SEPARATOR.join(dict.fromkeys(candidates)) or None,
        }

    def _earlier_list(self) -> tuple[list[Field], dict[str, _Row]]:
        """Return the fields that the user added to an earlier list, and its rows by address."""
        if not self._destination.exists():
            return [], {}
        ours = [each.name for each in UNMATCHED_FIELDS]
        table = open_table(str(self._destination.path), expected=ours)
        found = stored_names(ours, table.field_names)
        if not {ADDRESS.name, CORRECTED_ADDRESS.name} <= found.keys():
            return [], {}
        name_of = {stored: name for name, stored in found.items()}
        names = [name_of.get(name, name) for name in table.field_names]
        rows = (dict(zip(names, row.values, strict=True)) for row in table.rows())
        added = [each for each in table.fields if each.name not in name_of]
        by_address: dict[str, _Row] = defaultdict(dict)
        for row in rows:
            filled = {name: value for name, value in row.items() if value is not None}
            by_address[_key(row[ADDRESS.name])] |= filled
        return added, by_address


@lru_cache(10_000)
def _key(address: str | None) -> str:
    """Give one key to the spellings that one correction would mend."""
    text = plain(address)
    # The signs of coordinates are no words.
    if not any(map(str.isalpha, text)):
        return text
    return " ".join(correction_key(every_language().tokens(text).words)) or text


def _is_placeholder(address: str) -> bool:
    """Tell "Unknown", "N/A" and "0" from a name, which may have no word, as "7-11" has none."""
    name = folded(address)
    joined = "".join(filter(str.isalnum, name))
    words = _WORD.findall(name) or [joined] * (len(set(joined)) > 1)
    return set(words) <= set(in_any_language("no_place"))


def _is_filed_venue(location: Location, text: str) -> bool:
    """One word that the text lacks is more often a placeholder, whatever the language."""
    if location.located_by != "field" or location.match.status != "U":
        return False
    name = folded(location.address or "")
    return len(_WORD.findall(name)) > 1 or bool(as_spelt_in(folded(text), name))


def _venues(location: Location, result: Result) -> Iterator[str]:
    """Yield the names that a report gives to one of its addresses."""
    address, text = location.address or "", result.document.text
    if location.venue:
        yield location.venue
    elif result.document.stored and (start := text.find(address)) >= 0:
        yield venue_at(text, start, start + len(address)) or ""
    # "212 Elm St (Corner Bank)", as a field has it.
    if len(parts := _BESIDE.split(address)) > 1:
        yield from (part for part in parts if not part.strip().isdecimal())
