"""A document's rows: the addresses in its text, and that of its own address field."""

from collections.abc import Sequence

from ..geocoding.matches import Match, metres_between
from .primary import NO_ADDRESS, Placement
from .record import Location
from .stamp import plain

NOWHERE = Location(None, NO_ADDRESS.match)
#: Starts the remark that ends a match's message if the text disagrees with the field.
SCENE_IS_FAR = "The text places the scene"
_DISAGREEMENT_METRES = 500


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
    return preferring(Location(address, match, located_by="field", venue=venue), kept)


def preferring(own: Location, others: Sequence[Location]) -> list[Location]:
    """Put the record's own address first, and choose between it and the text's scene."""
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
    flag = f"{SCENE_IS_FAR} {metres:,.0f} m away, at {other.address or scene.address}."
    return match._replace(message=f"{match.message} {flag}".strip())
