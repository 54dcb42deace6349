"""A document's rows: the addresses in its text, its own address field, or an earlier output's."""

import re
from collections.abc import Mapping, Sequence

from ..core.fields import OCR_NOTE
from ..geocoding.matches import Match, metres_between
from .placing import primary_among
from .primary import NO_ADDRESS, Placement
from .record import Location, StoredRow
from .schema.edits import location_of, without_geocoding
from .stamp import plain

NOWHERE = Location(None, NO_ADDRESS.match)
_DISAGREEMENT_METRES = 500
# What a run adds to a locator's message, and so would add twice.
_REMARKS = re.compile(f"(The text places the scene .*|{re.escape(OCR_NOTE)})$")


def address_key(address: object) -> str:
    """Spell an address so that letter case, spacing and a closing mark do not matter."""
    return plain(address).casefold().rstrip(".,")


def in_text(placements: Sequence[Placement]) -> list[Location]:
    """Return a row for each address in a text, or one that says there is none."""
    rows = [Location(p.address, p.match, p.is_primary, venue=p.venue) for p in placements]
    return rows or [NOWHERE]


def field_first(address: str, match: Match, others: Sequence[Location]) -> list[Location]:
    """Put the field's row first. It is primary, unless only the text gives a point."""
    key = address_key(address)
    twins = [each for each in others if address_key(each.address) == key]
    if match.status != "M" and any(each.match.status == "M" for each in twins):
        return list(others)
    kept = [each for each in others if each.address and each not in twins]
    venue = next((each.venue for each in twins if each.venue), None)
    return _preferring(Location(address, match, located_by="field", venue=venue), kept)


def _preferring(own: Location, others: Sequence[Location]) -> list[Location]:
    scene = next((each for each in others if each.is_primary and each.match.status == "M"), None)
    if scene and own.match.status != "M":
        return [own._replace(is_primary=False), *others]
    if scene:
        own = own._replace(match=_compared(own.match, scene))
    return [own._replace(is_primary=True), *(e._replace(is_primary=False) for e in others)]


def _compared(match: Match, scene: Location) -> Match:
    """Flag a field's match if the text places the scene elsewhere."""
    other = scene.match
    assert match.longitude is not None and match.latitude is not None
    assert other.longitude is not None and other.latitude is not None
    metres = metres_between(match.longitude, match.latitude, other.longitude, other.latitude)
    if metres <= max(_DISAGREEMENT_METRES, match.radius + other.radius):
        return match
    flag = f"The text places the scene {metres:,.0f} m away, at {other.address or scene.address}."
    return match._replace(message=f"{match.message} {flag}".strip())


def rematched(rows: Sequence[StoredRow], matches: Mapping[str, Match], text: str) -> list[Location]:
    """Give an output's rows their new matches. Points placed by hand stay, as do their values."""
    locations = [
        location_of(row)._replace(match=_new_match(row, matches), earlier=without_geocoding(row))
        for row in rows
    ]
    if len(rows) == 1:
        return [locations[0]._replace(is_primary=True)]
    is_unchanged = not any(row.is_edited_anew for row in rows) and all(
        (row.match.status, row.match.level if row.match.status == "M" else None)
        == (each.match.status, each.match.level if each.match.status == "M" else None)
        for row, each in zip(rows, locations, strict=True)
    )
    # The extraction saw more of the text than its rows hold, so its choice stands if it can.
    held = [row for row in rows if row.is_chosen]
    held = held or [row for row in rows if row.is_primary and (is_unchanged or row.is_pinned)]
    # Choosing also compares the record's own address with the text's.
    if not held or any(row.is_from_field for row in rows):
        locations = _choose_primary(locations, text)
    if not held:
        return locations
    return [
        each._replace(is_primary=row is held[0]) for row, each in zip(rows, locations, strict=True)
    ]


def addresses_to_rematch(rows: Sequence[StoredRow]) -> tuple[str, ...]:
    """List the distinct addresses of the rows that have no point by hand."""
    return tuple(dict.fromkeys(row.address for row in rows if row.address and not row.is_pinned))


def _new_match(row: StoredRow, matches: Mapping[str, Match]) -> Match:
    if row.address and row.address in matches and not row.is_pinned:
        return matches[row.address]
    # A row that never had an address keeps its reason, such as an unreadable file.
    if not (row.address or row.is_pinned or (row.match.status in ("E", "N") and row.match.message)):
        return NOWHERE.match
    return row.match._replace(message=_REMARKS.sub("", row.match.message).strip())


def _choose_primary(locations: Sequence[Location], text: str) -> list[Location]:
    own = [each for each in locations if each.earlier and each.earlier.is_from_field][:1]
    others = [each for each in locations if not own or each is not own[0]]
    chosen = primary_among(text, [(each.address, each.match) for each in others])
    others = [each._replace(is_primary=i == chosen) for i, each in enumerate(others)]
    if not own:
        return others
    first, *rest = _preferring(own[0], others)
    rest.insert(locations.index(own[0]), first)
    return rest
