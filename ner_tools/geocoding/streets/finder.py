"""Find addresses in running text, by a locator's street names and in any letter case."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from ..offsets import find_offsets
from .evidence import Evidence
from .mentions import Mention
from .named_towns import NamedTowns
from .network import Network
from .numbers import POSTCODE
from .prose import Prose, has_cased_names, mentions_in
from .readings import readings_of
from .towns import Scope, Towns
from .venues import correction_key
from .windows import Span, Windows, widened
from .word_lists import in_any_language
from .words import Tokens, Word

_LONGEST_TOWN, _LONGEST_CODE = 4, 3
_AROUND_CHARACTERS = 70
_LONGEST_OFFSET_CHARACTERS = 60
# Mentions further apart than this many words are never of one address.
_WIDEST_GAP = 14


class Finder:
    """Keeps the readings that a reader would take for addresses, with the words that move them."""

    def __init__(
        self, network: Network, towns: Towns, corrected: Collection[tuple[str, ...]]
    ) -> None:
        self._evidence, self._towns, self._index = Evidence(network), towns, network.index
        self._corrected = corrected
        self._corrected_starts = {key[:n] for key in corrected for n in range(1, len(key) + 1)}
        self.town_of = NamedTowns(self._index, towns).town_of
        self._windows = Windows(self._index, corrected)
        self._in_window = lru_cache(50_000)(self._find)

    def find(self, text: str, around: Sequence[Span] | None = None) -> list[Span]:
        """Return the spans of a text's addresses in order, or only of those around some spans."""
        is_cased = has_cased_names(text)
        parts = [(0, len(text))] if around is None else widened(text, around, _AROUND_CHARACTERS)
        windows = _overlapping(
            [
                (first + start, first + end)
                for first, last in parts
                for start, end in self._windows.of(text[first:last], is_cased=is_cased)
            ],
            around,
        )
        found = [
            (first + start, first + end)
            for first, last in windows
            for start, end in self._in_window(text[first:last], is_cased)
        ]
        return _overlapping(found, around)

    def _find(self, text: str, is_cased: bool) -> list[Span]:
        tokens = self._index.vocabulary.tokens(text, is_prose=True)
        prose = Prose(tokens, is_cased)
        taken: set[int] = set()
        found = []
        for group in _groups(mentions_in(prose, self._index)):
            for reading in readings_of(tokens, group, self._index.vocabulary.number_follows):
                positions = range(reading.start, reading.stop)
                if taken.isdisjoint(positions) and self._evidence.is_address(prose, reading):
                    taken.update(positions)
                    found.append((reading.start, reading.stop))
        spans = [self._widened(prose, start, stop, taken) for start, stop in sorted(found)]
        return _merged(text, sorted([*spans, *self._corrected_names(tokens, taken)]))

    def _widened(self, prose: Prose, start: int, stop: int, taken: set[int]) -> Span:
        """Take in the words around an address that could change it, for the parser to judge."""
        tokens = prose.tokens
        # "Avenue J-4"
        if (
            tokens.at(stop - 1).kind == "letter"
            and tokens.is_attached(stop)
            and tokens.at(stop).text == "-"
        ):
            stop += 2 * (tokens.is_attached(stop + 1) and tokens.at(stop + 1).kind == "digits")
        while stop not in taken and _extends_name(prose, stop):
            stop += 1
        stop = self._town_stop(prose, stop, taken)
        begin, before = tokens.starts[start], tokens.at(start - 1)
        if before.roles & {"of", "from"} or before.text == "the":
            window = max(begin - _LONGEST_OFFSET_CHARACTERS, 0)
            offsets = find_offsets(tokens.text[window:begin] + "X")
            if offsets and tokens.text[window + offsets[-1].end : begin].casefold() in ("", "the "):
                begin = window + offsets[-1].start
            elif tokens.at(start - 2).direction and before.text == "of":
                begin = tokens.starts[start - 2]
        elif "between" in before.roles:
            begin = tokens.starts[start - 1]
        return begin, tokens.ends[stop - 1]

    def _town_stop(self, prose: Prose, stop: int, taken: set[int]) -> int:
        """Return where an address ends, with any "in Dover" or ", Dover," that follows it."""
        tokens = prose.tokens
        has_comma = tokens.at(stop).text == ","
        link = tokens.at(stop + has_comma)
        has_in = "in" in link.roles or ("town_at" in link.roles and prose.is_cased)
        start = stop + has_comma + (has_in or link.text == "(")
        if start == stop and not (link.is_plain and link.is_capitalised and prose.is_cased):
            return stop
        # "212 Elm St, DE 19901"
        if _is_region(link) and POSTCODE.fullmatch(tokens.at(start + 1).text):
            return start + 2
        for end in _name_stops(prose, start, taken):
            after, name = tokens.at(end), tokens.written(start, end)
            state = end + (after.text == ",")
            has_state = _is_region(tokens.at(state))
            has_code = has_state and len(tokens.at(state).text) <= _LONGEST_CODE
            is_cut = after.is_plain and after.is_capitalised and prose.is_cased and not has_code
            is_set_off = has_in or has_code or (start > stop and after.roles & {"break", "region"})
            # ", Clifford, 34, said"
            age = tokens.at(state)
            is_person = not has_in and state > end and age.kind == "digits" and len(age.text) < 3
            if is_cut or is_person or not is_set_off:
                continue
            # In capitals, the PLAIN of "IN PLAIN VIEW" is a village somewhere in the state.
            scope: Scope = "any" if has_state else "regional" if prose.is_cased else "likely"
            is_like_town = has_code or name.endswith(in_any_language("town_endings"))
            if has_in and not has_state and self._towns.may_be_district(name):
                return stop
            if self._towns.is_town(name, scope) or (is_like_town and prose.is_cased):
                is_elsewhere = has_state and self._towns.other_state(tokens.at(state).text)
                return state + 1 if is_elsewhere else end + (link.text + after.text == "()")
        return stop

    def _corrected_names(self, tokens: Tokens, taken: set[int]) -> Iterator[Span]:
        """Yield the names that the user gave a place, such as a school's."""
        for start, word in enumerate(tokens.words if self._corrected else ()):
            if start in taken or correction_key([word]) not in self._corrected_starts:
                continue
            end = 0
            for stop in range(start + 1, len(tokens.words) + 1):
                key = correction_key(tokens.words[start:stop])
                if key not in self._corrected_starts:
                    break
                end = stop if key in self._corrected and tokens.words[stop - 1].core else end
            if end:
                yield tokens.starts[start], tokens.ends[end - 1]


def _overlapping(spans: list[Span], others: Sequence[Span] | None) -> list[Span]:
    """Keep the spans that overlap one of some others, which are in order. None keeps all."""
    if others is None:
        return spans
    # Spans may nest, so each end is the furthest so far.
    ends = list(accumulate((end for _, end in others), max))
    positions = ((span, bisect_right(ends, span[0])) for span in spans)
    return [span for span, i in positions if i < len(others) and others[i][0] < span[1]]


def _name_stops(prose: Prose, start: int, taken: set[int]) -> list[int]:
    """List where a town's name may end, the furthest first."""
    tokens, stops = prose.tokens, list[int]()
    for position in range(start, len(tokens.words)):
        word, is_joined = tokens.words[position], tokens.is_attached(position)
        if word.text == "-" and is_joined and tokens.is_attached(position + 1):
            continue
        is_name = not word.roles & {"common", "filler"} and (
            word.is_capitalised or not prose.is_cased
        )
        # Aix-en-Provence
        if position in taken or word.kind != "word" or not (is_name or (is_joined and stops)):
            break
        stops.insert(0, position + 1)
        if len(stops) == _LONGEST_TOWN:
            break
    return stops


def _is_region(word: Word) -> bool:
    return (
        "region" in word.roles
        and word.is_capitalised
        and not word.roles & {"common", "filler", "beside"}
    )


def _groups(mentions: list[Mention]) -> Iterator[list[Mention]]:
    group: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: each.start):
        if group and mention.start - group[-1].stop > _WIDEST_GAP:
            yield group
            group = []
        group.append(mention)
    yield group


def _extends_name(prose: Prose, position: int) -> bool:
    """Tell whether a word makes another street of the one before it, as "Frontage Rd" does."""
    tokens = prose.tokens
    word = tokens.at(position)
    if not (word.types or "modifier" in word.roles):
        return False
    if tokens.at(position - 1).kind == "digits":
        # "US 12 Bypass", but not the word after a house number.
        is_route = tokens.at(position - 2).route or tokens.at(position - 3).route
        return bool(
            is_route
            and word.roles & {"modifier", "branch"}
            and (word.is_capitalised or not prose.is_cased)
        )
    if "." in tokens.text[tokens.ends[position - 1] : tokens.starts[position]] and word.types:
        return "modifier" in tokens.at(position - 1).roles
    if "modifier" in word.roles:
        return "sure_type" in tokens.at(position + 1).roles
    last = tokens.at(position - 1)
    is_closed = last.types or (last.direction and tokens.at(position - 2).kind == "digits")
    is_named = word.is_capitalised if prose.is_cased else not is_closed
    return is_named or "modifier" in last.roles or "branch" in word.roles


def _merged(text: str, spans: Sequence[Span]) -> list[Span]:
    """Join spans that overlap, and a street with the offset that follows it."""
    merged: list[Span] = []
    for start, end in spans:
        is_touching = merged and not text[merged[-1][1] : start].strip(" ,.")
        if merged and (
            start < merged[-1][1] or (is_touching and _opens_with_offset(text[start:end]))
        ):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _opens_with_offset(address: str) -> bool:
    return any(offset.start == 0 for offset in find_offsets(address))
