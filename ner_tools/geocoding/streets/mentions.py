"""Find the runs of words that name streets."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, product
from typing import NamedTuple

from .names import ROUTE, Candidates, StreetIndex, core_of, route_of
from .words import Tokens, Word

_MARKS_OF_A_STREET = frozenset({"joined_type", "sure_type", "block"})
_LONGEST_NAME = 9
_LONGEST_ROUTE = 5
_LONGEST_UNKNOWN_NAME = 4


class Mention(NamedTuple):
    """The words `start:stop` name a street. Without candidates, the locator lacks it."""

    start: int
    stop: int
    candidates: Candidates

    @property
    def loss(self) -> int:
        """The points that the best candidate loses."""
        return min(self.candidates.values(), default=100)


def name_in(tokens: Tokens, start: int, stop: int) -> tuple[Word, ...]:
    """Return the words of a name, without its hyphens and commas."""
    return tuple([word for word in tokens.words[start:stop] if word.core])


def known_mentions(tokens: Tokens, index: StreetIndex) -> list[Mention]:
    """List every run of words that is spelt as one of the locator's streets. They may overlap."""
    spans: set[tuple[int, int]] = set()
    openings = list(map(index.opening, tokens.words))
    for start in compress(count(), openings):
        word, following = tokens.words[start], tokens.at(start + 1)
        if (word.route or "region" in word.roles) and _may_continue_route(following):
            for stop in _route_stops(tokens, start):
                spans.update(_with_affixes(tokens, start, stop))
        # Most words that begin a core are not followed by the rest of it.
        if _may_continue(word, following, index):
            for stop in _core_stops(tokens, start, index):
                spans.update(_with_affixes(tokens, start, stop))
        elif openings[start] == "whole":
            spans.update(_with_affixes(tokens, start, start + 1))
    mentions = []
    for start, stop in sorted(spans):
        if not _has_whole_ends(tokens, start, stop):
            continue
        last = tokens.words[stop - 1]
        candidates = index.exact(name_in(tokens, start, stop))
        # The letter of I-35E makes another route, and is no direction of travel.
        if last.direction and tokens.is_attached(stop - 1) and tokens.at(stop - 2).kind == "digits":
            names = ((each, index.streets[each].name) for each in candidates)
            candidates = {
                each: candidates[each]
                for each, name in names
                if name.after or name.core[-1].isalpha()
            }
        # "Elm St on" is not Elm St On Ramp without its type.
        if candidates and not ("beside" in last.roles and min(candidates.values())):
            mentions.append(Mention(start, stop, candidates))
            # Hwy 12/18 is one road with two numbers.
            while _lists_route(tokens, stop, index) and route_of(name_in(tokens, start, stop)[:2]):
                stop += 2
                mentions.append(Mention(start, stop, candidates))
    return mentions


def _may_continue_route(word: Word) -> bool:
    return bool(len(word.text) < 3 or word.kind == "digits" or word.route or "road" in word.types)


def _may_continue(word: Word, following: Word, index: StreetIndex) -> bool:
    if not following.core:
        return "dash" in following.roles
    if word.direction or "numeral" in word.roles or word.kind == following.kind == "digits":
        return True
    is_respelt = following.direction or "particle" in following.roles
    return bool(is_respelt) or index.begins_core(word.core + following.core)


def _has_whole_ends(tokens: Tokens, start: int, stop: int) -> bool:
    last, following = tokens.words[stop - 1], tokens.at(stop)
    # Anna-Falk-Straße is not Falkstraße.
    is_hyphenated = tokens.is_attached(start) and tokens.is_attached(start - 1)
    is_joined = tokens.at(start - 2).is_plain or "of" in tokens.at(start - 2).roles
    if is_hyphenated and tokens.at(start - 1).text == "-" and is_joined:
        return False
    # Trois-Rivières is not 3e Avenue.
    if stop - start == 1 and "numeral" in last.roles and following.text == "-":
        return not (tokens.is_attached(stop) and tokens.at(stop + 1).is_plain)
    if last.kind == "digits":
        # Calle 26 A is not Calle 26.
        is_suffix = following.kind == "letter" and not (
            following.direction or "crossing" in following.roles
        )
        is_suffix = is_suffix and (tokens.is_attached(stop) or not tokens.at(stop + 1).is_plain)
        if is_suffix or stop - start == 1:
            return False
    if stop - start == 2 and "sure_type" in last.roles:
        return "article" in tokens.words[start].roles or not _is_particle(tokens.words[start])
    return not (_is_particle(tokens.words[start]) or _is_particle(last))


def _is_particle(word: Word) -> bool:
    return word.kind == "word" and "particle" in word.roles and "filler" in word.roles


def bare_numbers(tokens: Tokens, index: StreetIndex) -> list[Mention]:
    """List the numbers that may stand for a route or a street in a crossing: `012 & Elm St`."""
    return [
        Mention(position, position + 1, streets)
        for position, word in enumerate(tokens.words)
        if word.kind == "digits"
        and "crossing" in tokens.at(position - 1).roles | tokens.at(position + 1).roles
        and (streets := index.numbered(ROUTE + word.core) | index.numbered(word.core))
    ]


def with_route_letters(
    tokens: Tokens, mentions: Sequence[Mention], index: StreetIndex
) -> list[Mention]:
    """List the streets of a crossing that follow their county road's letters: `BB Elm St & …`."""
    if not any("crossing" in word.roles for word in tokens.words):
        return []
    return [
        mention._replace(start=mention.start - 1)
        for mention in mentions
        for word in [tokens.at(mention.start - 1)]
        if word.text.isalpha()
        and not word.direction
        and tokens.at(mention.start - 2).kind == "mark"
        and index.has_core(ROUTE + word.text)
    ]


def unknown_mentions(tokens: Tokens, index: StreetIndex, *, needs_type: bool) -> list[Mention]:
    """List the runs of words that look like a street's name, but are misspelt or not known."""
    spans: set[tuple[int, int]] = set()
    for position, word in enumerate(tokens.words):
        # Utah's "N 700 E"
        if word.direction and _is_grid_street(tokens, position):
            spans.add((position, position + 3))
        if needs_type and word.roles.isdisjoint(_MARKS_OF_A_STREET) and not word.route:
            continue
        if "block" in word.roles and "of" in tokens.at(position + 1).roles:
            start = position + 2 + bool(tokens.at(position + 2).direction)
            spans.update((start, last + 1) for last in _run(tokens, start - 1, 1))
        if "joined_type" in word.roles:
            spans.update((start, position + 1) for start in (position, *_run(tokens, position, -1)))
        elif "sure_type" in word.roles and "also_word" not in word.roles:
            if "trails" in word.roles:
                spans.update((start, position + 1) for start in _run(tokens, position, -1))
            if "leads" in word.roles:
                spans.update((position, last + 1) for last in _run(tokens, position, 1))
        elif word.is_plain and not needs_type:
            spans.update((position, last + 1) for last in _run(tokens, position - 1, 1))
        if word.route:
            spans.update((position, stop) for stop in _route_stops(tokens, position))
    # "Old" is no part of a name in "a 9 year old Elm St boy", but it is after a house number.
    spans |= {
        (start - 1, stop)
        for start, stop in spans
        if "modifier" in tokens.at(start - 1).roles
        and (tokens.at(start - 2).kind == "digits" or not needs_type)
    }
    whole = {span for start, stop in spans for span in _with_directions(tokens, start, stop)}
    names = ((start, stop, name_in(tokens, start, stop)) for start, stop in sorted(whole))
    return [
        Mention(start, stop, index.misspelt(name))
        for start, stop, name in names
        if not index.exact(name)
    ]


def _is_grid_street(tokens: Tokens, start: int) -> bool:
    number = tokens.at(start + 1)
    if not (number.text.endswith("0") and number.kind == tokens.at(start - 1).kind == "digits"):
        return False
    winds = {tokens.words[start].direction, tokens.at(start + 2).direction}
    return bool(winds & {"n", "s"} and winds & {"e", "w"})


def _run(tokens: Tokens, beside: int, step: int) -> Iterator[int]:
    """Yield the positions of the words on one side that may be the far end of a name."""
    n_words, position = 0, beside + step
    while n_words < _LONGEST_UNKNOWN_NAME:
        word = tokens.at(position)
        is_number = word.kind == "ordinal" or (word.kind == "digits" and step > 0 and not n_words)
        if n_words and "possessive" in word.roles and step < 0:
            return
        if (
            (word.is_plain and "common" not in word.roles)
            or is_number
            or (word.kind == "letter" and not (n_words and "article" in word.roles))
        ):
            n_words += 1
            yield position
        elif word.direction and not n_words:
            yield position
        elif not (_is_inner_mark(tokens, position) or (step > 0 and "particle" in word.roles)):
            return
        position += step


def _is_inner_mark(tokens: Tokens, position: int) -> bool:
    """Tell whether a mark may stand within a name: a hyphen, or the comma before Jr."""
    if tokens.at(position).text == ",":
        return tokens.at(position + 1).core == "jr"
    return "dash" in tokens.at(position).roles and (
        tokens.is_attached(position) or tokens.is_attached(position + 1)
    )


def _lists_route(tokens: Tokens, position: int, index: StreetIndex) -> bool:
    number = tokens.at(position + 1)
    return (
        number.kind == "digits"
        and tokens.at(position).text in "/-"
        and tokens.is_attached(position)
        and index.has_core(ROUTE + number.core)
    )


def _route_stops(tokens: Tokens, start: int) -> Iterator[int]:
    for stop in range(start + 2, min(start + _LONGEST_ROUTE + 1, len(tokens.words)) + 1):
        last = tokens.words[stop - 1]
        if not last.core:
            if not _is_inner_mark(tokens, stop - 1):
                return
        elif route_of(name_in(tokens, start, stop)):
            yield stop
        elif not (last.route or last.types or "to" in last.roles or last.text == "market"):
            return


def _core_stops(tokens: Tokens, start: int, index: StreetIndex) -> Iterator[int]:
    """Yield the ends of the runs from here that are the core of some name."""
    name: list[Word] = []
    for stop in range(start + 1, min(start + _LONGEST_NAME, len(tokens.words)) + 1):
        last = tokens.words[stop - 1]
        if not last.core:
            if _is_inner_mark(tokens, stop - 1):
                continue
            return
        name.append(last)
        core = core_of(name)
        if index.has_core(core):
            yield stop
        elif not (
            index.begins_core(core) or last.direction or last.roles & {"numeral", "particle"}
        ):
            return


def _with_affixes(tokens: Tokens, start: int, stop: int) -> list[tuple[int, int]]:
    """List a core's span, and the spans with the titles, types and directions around it."""
    starts, stops = [start], [stop]
    for position in range(start - 1, max(start - 6, -1), -1):
        roles = tokens.words[position].roles
        # "The Crescent"
        is_article = "article" in roles and "sure_type" in tokens.words[start].roles
        if "leads" in roles or "title" in roles or is_article:
            starts.append(position)
        elif "particle" not in roles:
            break
    for position in range(stop, stop + 3):
        word = tokens.at(position)
        if word.types or "title" in word.roles:
            stops.append(position + 1)
        elif not _is_inner_mark(tokens, position):
            break
    return [
        span for first in starts for last in stops for span in _with_directions(tokens, first, last)
    ]


def _with_directions(tokens: Tokens, start: int, stop: int) -> list[tuple[int, int]]:
    following = tokens.at(stop)
    if not (following.direction or following.text == "," or tokens.at(start - 1).direction):
        return [(start, stop)]
    starts, stops = [start], [stop]
    while len(starts) < 3 and tokens.at(starts[-1] - 1).direction:
        starts.append(starts[-1] - 1)
    while len(stops) < 3 and tokens.at(stops[-1]).direction:
        stops.append(stops[-1] + 1)
    # Washington writes "Elm St, NW".
    if following.text == "," and len(tokens.at(stop + 1).direction) == 2:
        stops.append(stop + 2)
    return list(product(starts, stops))
