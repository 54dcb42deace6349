"""From texts and their address entities to their placements."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress

from ..geocoding.coordinates import find_coordinates
from ..geocoding.geocoder import Geocoder
from ..geocoding.matches import Match
from ..geocoding.places.mentions.cues import Cue, cue_of
from ..geocoding.streets.context import (
    is_one_sentence,
    is_street_address,
    lone_block,
    venue_at,
)
from ..geocoding.streets.locator import StreetLocator
from ..geocoding.streets.roles import Role, roles_in
from ..geocoding.streets.windows import Span
from .locations import address_key
from .positions import spans_with_positions, with_written_positions
from .primary import Placement, primary_of, scene_of, with_primary

_RUN_ON = re.compile(r"\.+\s+[A-Z]|(?<=['\u2019]s) ")
_STREET_LEVELS = ("address", "intersection", "block", "street")


def find_addresses(geocoder: Geocoder, text: str) -> list[Span]:
    """Find a text's addresses by the locator's street names. There are none without streets."""
    return geocoder.streets.finder.find(text) if geocoder.streets else []


def place_texts(
    geocoder: Geocoder,
    texts: Sequence[str],
    address_spans: Sequence[Sequence[Span]],
    *,
    are_complete: bool = False,
) -> list[list[Placement]]:
    """Geocode each text's distinct addresses. A text's result never depends on the others.

    Args:
        are_complete: The spans come from `find_addresses`, so the text need not be read again.
    """
    if not are_complete:
        address_spans = [
            _completed(geocoder, text, spans)
            for text, spans in zip(texts, address_spans, strict=True)
        ]
    written = [find_coordinates(text) for text in texts]
    mentions = [
        _distinct(text, spans_with_positions(spans, points))
        for text, spans, points in zip(texts, address_spans, written, strict=True)
    ]
    located = geocoder.locate(
        [
            [text[slice(*spans[0])] for spans in each]
            for text, each in zip(texts, mentions, strict=True)
        ]
    )
    placed = []
    for text, points, each, matches in zip(texts, written, mentions, located, strict=True):
        held = [_in_town(geocoder, text, s[0], m) for s, m in zip(each, matches, strict=True)]
        placements = _placements(text, each, held)
        if geocoder.streets:
            placements = _around_the_scene(geocoder, text, [spans[0] for spans in each], placements)
        placed.append(with_primary(with_written_positions(text, points, placements, geocoder.area)))
    return placed


def locate_in_texts(
    geocoder: Geocoder, texts: Sequence[str], addresses: Sequence[Sequence[str]]
) -> list[list[Match]]:
    """Place each document's known addresses, as its text gives their town or their axes."""
    located = []
    for text, each, matches in zip(texts, addresses, geocoder.locate(addresses), strict=True):
        held = {
            address: _in_town(geocoder, text, at, match) if (at := _span(text, address)) else match
            for address, match in zip(each, matches, strict=True)
        }
        if any(match.level in (None, "coordinates") for match in matches):
            points = [p for p in find_coordinates(text) if text[p.start : p.end] in held]
            # As in the extraction, a bare pair goes by the other places.
            bare = {text[p.start : p.end] for p in points if p.is_bare}
            others = [Placement(*pair) for pair in held.items() if pair[0] not in bare]
            placed = with_written_positions(text, points, others, geocoder.area)
            held |= {placement.address or "": placement.match for placement in placed}
        located.append([held[address] for address in each])
    return located


def primary_among(text: str, known: Sequence[tuple[str | None, Match]]) -> int:
    """Return the position of the primary one of some addresses, by what their text says."""
    # An address that the text lacks was corrected or joined, so it is likely to be the scene.
    placements = [
        Placement(
            address, match, role=Role.CALLED if address and _is_street(address, match) else None
        )
        for address, match in known
    ]
    written = {i: [span] for i, (address, _) in enumerate(known) if (span := _span(text, address))}
    read = _placements(text, list(written.values()), [known[i][1] for i in written])
    for i, placement in zip(written, read, strict=True):
        placements[i] = placement
    return primary_of(placements) or 0


def _span(text: str, address: str | None) -> Span | None:
    start = text.find(address) if address else -1
    return (start, start + len(address)) if address and start >= 0 else None


def _in_town(geocoder: Geocoder, text: str, span: Span, match: Match) -> Match:
    """Hold a street address to the town of a dateline, of "In Dover, …" or of "in that city"."""
    streets = geocoder.streets
    town = streets and match.level in _STREET_LEVELS and streets.finder.town_of(text, *span, match)
    return geocoder.locate([[f"{text[slice(*span)]}, {town}"]])[0][0] if town else match


def _placements(
    text: str, mentions: Sequence[Sequence[Span]], matches: Sequence[Match]
) -> list[Placement]:
    """Give each address, with the spans that mention it, what the text says of it."""
    addresses = [text[slice(*spans[0])] for spans in mentions]
    are_streets = list(map(_is_street, addresses, matches))
    on_streets = sorted(span for spans in compress(mentions, are_streets) for span in spans)
    roles = dict(zip(on_streets, roles_in(text, on_streets), strict=True))
    placements = []
    for address, spans, match in zip(addresses, mentions, matches, strict=True):
        role, venue, cue = None, None, Cue.NONE
        if spans[0] in roles:
            best = min(roles[span] for span in spans)
            role = best if best <= Role.CALLED else roles[spans[0]]
            if match.status == "M" and match.level != "street":
                venue = venue_at(text, *spans[0])
        elif match.is_by_name:
            cue = cue_of(text, spans[0])
        placements.append(Placement(address, match, False, len(spans), role, venue, False, cue))
    return placements


def _around_the_scene(
    geocoder: Geocoder, text: str, spans: Sequence[Span], placements: list[Placement]
) -> list[Placement]:
    """Find what else can place a scene that is only a street, or that has no point."""
    scene = scene_of(placements)
    if not (geocoder.streets and scene and scene.address):
        return placements
    if scene.match.status == "M" and scene.match.level != "street":
        return placements
    position, streets = placements.index(scene), geocoder.streets
    around = [
        each._replace(is_by_scene=True)
        if each.role is not None
        and each.match.status == "M"
        and each.match.level != "street"
        and streets.passes(scene.address, each.match)
        else each
        for each in placements
    ]
    if scene.match.level == "street":
        for address in _scattered_addresses(text, spans, placements, position):
            ((match,),) = geocoder.locate([[address]])
            if match.status == "M":
                joined = Placement(address, match, role=Role.NONE, is_by_scene=True)
                around.insert(position + 1, joined)
                break
    return around


def _scattered_addresses(
    text: str, spans: Sequence[Span], placements: Sequence[Placement], position: int
) -> Iterator[str]:
    """Join the street at a position to a block or a cross street that is named apart."""
    street, end = placements[position].address, spans[position][1]
    later = compress(spans[position + 1 :], (each.role for each in placements[position + 1 :]))
    following, _ = next(later, (len(text), 0))
    # "A fight on Elm St. It began in the 500 block."
    block = lone_block(text, end)
    if (
        block
        and block[0] < following
        and next(roles_in(text, [(block[0], block[0])])) < Role.PASSING
    ):
        yield f"{block[1]} block of {street}"
    # "Driving on Elm St as it turned into Oak Ave"
    for first in (position, position - 1):
        pair = placements[max(first, 0) : first + 2]
        if len(pair) == 2 and all(_is_passed_street(each) for each in pair):
            (start, end), (following, _) = spans[first : first + 2]
            # Had "Elm St and Oak Ave" been a crossing there, it would have been read as one.
            is_listed = text[end:following].strip(" .").casefold() == "and"
            if not is_listed and is_one_sentence(text[start:following]):
                yield f"{pair[0].address} & {pair[1].address}"


def _is_passed_street(placement: Placement) -> bool:
    return placement.match.level == "street" and (placement.role or Role.NONE) <= Role.PASSING


def _is_street(address: str, match: Match) -> bool:
    if match.is_by_name or match.level == "coordinates":
        return False
    return match.level in _STREET_LEVELS or is_street_address(address)


def _completed(geocoder: Geocoder, text: str, entities: Sequence[Span]) -> list[Span]:
    """Complete the entities by the locator's reading. It stands in if none pins the scene."""
    spans = geocoder.address_spans(text, entities)
    if not geocoder.streets:
        return spans
    streets = geocoder.streets
    clusters = list(_clusters(spans, streets.finder.find(text, spans) if spans else []))
    completed = [_united(streets, text, own, read) for own, read in clusters]
    on_streets = list(chain.from_iterable(compress(completed, (read for _, read in clusters))))
    if not any(
        role < Role.PASSING and not _is_whole_street(streets.match(text[start:end]))
        for (start, end), role in zip(on_streets, roles_in(text, on_streets), strict=True)
    ):
        clusters = list(_clusters(spans, streets.finder.find(text)))
        completed = [_united(streets, text, own, read) for own, read in clusters]
    return list(chain.from_iterable(completed))


def _is_whole_street(match: Match | None) -> bool:
    return bool(match and match.level == "street")


def _united(streets: StreetLocator, text: str, own: list[Span], read: list[Span]) -> list[Span]:
    """Return what to geocode where the model's spans and the locator's overlap."""
    if not len(own) == len(read) == 1:
        return read or own
    # The model's other words stay, as one of them may change the place.
    start, end = min(own[0][0], read[0][0]), max(own[0][1], read[0][1])
    # But the reading has taken in all that matters before it, and nothing does after its sentence.
    is_run_on = bool(_RUN_ON.match(text, read[0][1], end))
    if start < read[0][0] or is_run_on:
        match = streets.match(text[start:end])
        if not match or match.status != "M":
            start, end = read[0][0], read[0][1] if is_run_on else end
    return [(start, end)]


def _clusters(
    entities: Sequence[Span], found: Sequence[Span]
) -> Iterator[tuple[list[Span], list[Span]]]:
    """Yield each run of spans that overlap, as the model's and the locator's."""
    cluster: tuple[list[Span], list[Span]] = ([], [])
    end = 0
    for span, source in sorted([*((each, 0) for each in entities), *((each, 1) for each in found)]):
        if end and span[0] >= end:
            yield cluster
            cluster = ([], [])
        cluster[source].append(span)
        end = max(end, span[1])
    yield cluster


def _distinct(text: str, spans: Iterable[Span]) -> list[list[Span]]:
    """Group a text's mentions of each address, in order."""
    groups: dict[str, list[Span]] = {}
    for start, end in spans:
        groups.setdefault(address_key(text[start:end]), []).append((start, end))
    return list(groups.values())
