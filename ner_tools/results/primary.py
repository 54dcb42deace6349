"""An address of a document with its match, and which of them is where the event happened."""

from collections.abc import Sequence
from typing import NamedTuple

from ..core.match_levels import MATCH_LEVELS
from ..geocoding.matches import Match
from ..geocoding.places.mentions.cues import Cue
from ..geocoding.streets.roles import Role
from ..geocoding.streets.words import name_words

_EXACT_ENOUGH = MATCH_LEVELS.index("place")
AREAS = ("town", "region", "country")
# The first address is the scene, unless a later one has at least this good a claim.
_YIELDS_TO = {
    Role.CALLED: Role.STATED,
    Role.NONE: Role.EVENT,
    Role.ANOTHER: Role.EVENT,
    Role.PASSING: Role.NONE,
    Role.SEQUEL: Role.ANOTHER,
    Role.UNRELATED: Role.SEQUEL,
}
_STATUS_ORDER = "MTEUN"
NOT_THE_SCENE = "The text may name this as another place than the scene."


class Placement(NamedTuple):
    """A distinct address of a document. The checkpoint stores its fields as JSON.

    Attributes:
        address: As the text first writes it. None on the one row of a document without any.
        role: For a street address, the `Role` that its sentence gives. None for the name of a
            place, and for coordinates.
        venue: A name that the text gives this address, as in "Corner Bank, 212 Elm St".
        is_by_scene: It lies on the street of a scene that has no exact point of its own.
        cue: For a gazetteer's name, the `Cue` that its sentence gives.
    """

    address: str | None
    match: Match
    is_primary: bool = False
    n_mentions: int = 1
    role: int | None = None
    venue: str | None = None
    is_by_scene: bool = False
    cue: int = Cue.NONE


NO_ADDRESS = Placement(None, Match("N", "No address was found."), is_primary=True)
_NO_SCENE = Placement(None, Match("N", "The text gives addresses, but not the scene's."))


def with_primary(placements: Sequence[Placement]) -> list[Placement]:
    """Mark the best guess at where it happened.

    Among the placements that may be the scene, that is the first exact point. Failing one, it is
    the finest level of match, which keeps a region from winning over a place inside it.
    """
    if not placements:
        return [NO_ADDRESS]
    if (primary := primary_of(placements)) is None:
        primary, placements = 0, [_NO_SCENE, *placements]
    return [
        _flagged(each)._replace(is_primary=True)
        if i == primary
        else (each._replace(is_primary=False) if each.is_primary else each)
        for i, each in enumerate(placements)
    ]


def primary_of(placements: Sequence[Placement]) -> int | None:
    """Return the position of the primary one. None if each is known not to be the scene."""
    candidates = _of_the_scene(placements)
    if len(candidates) > 1:
        return placements.index(min(candidates, key=_rank))
    return placements.index(candidates[0]) if candidates else None


def _rank(placement: Placement) -> tuple[int, ...]:
    match = placement.match
    coarseness = max(match.coarseness, _EXACT_ENOUGH) if match.status == "M" else 0
    is_area = match.level in AREAS
    status = _STATUS_ORDER.index(match.status)
    # Aid comes from a country, and news from a dateline. People may well come from the scene.
    is_sender = placement.cue >= (Cue.ORIGIN if match.level == "country" else Cue.DATELINE)
    mentions = -placement.n_mentions * is_area
    # A scene that has no point does not give way to a sender.
    is_doubtful = is_sender or (match.status != "M" and placement.cue != Cue.SCENE)
    return is_doubtful, status, is_sender, match.is_aside, coarseness, placement.cue, mentions


def scene_of(placements: Sequence[Placement]) -> Placement | None:
    """Return the street address with the best claim to be the scene."""
    scene = None
    for each in placements:
        if each.role and (scene is None or _takes_over(each, scene)):
            scene = each
        # Once the story has moved on from a likely scene, what follows is another event.
        elif each.role and scene and each.role >= Role.SEQUEL and (scene.role or 0) < Role.PASSING:
            break
    return scene


def _takes_over(later: Placement, scene: Placement) -> bool:
    assert later.role and scene.role
    if later.role > _YIELDS_TO.get(Role(scene.role), 0):
        return False
    if (scene.role, later.role) == (Role.PASSING, Role.ANOTHER):
        return False
    if scene.role == Role.UNRELATED or _is_whole_street(scene) or not _is_whole_street(later):
        return True
    # "Arrested after a fight at 212 Elm St … the Elm St fight" is one place.
    is_better = scene.role >= Role.PASSING and later.role < Role.NONE
    return is_better and not _share_street(later, scene)


def _of_the_scene(placements: Sequence[Placement]) -> Sequence[Placement]:
    """Keep the scene's address and what may stand for it, even if none of them has a point.

    A named place stands for it only if it comes first.
    """
    scene = scene_of(placements)
    if not (scene and scene.role):
        return placements
    if scene.role == Role.UNRELATED:
        return [each for each in placements if not each.role]
    first = placements.index(scene)
    venues = [each for each in placements[:first] if not each.role]
    if scene.role == Role.SEQUEL and any(each.match.status == "M" for each in venues):
        return venues
    return [
        each
        for each in placements
        if each is scene
        or each in venues
        or each.match.level == "coordinates"
        or _stands_for(each, scene)
    ]


def _stands_for(other: Placement, scene: Placement) -> bool:
    """Tell whether another street address may place a scene that has no exact point."""
    if not (other.role and scene.role) or other.role >= Role.PASSING or _is_whole_street(other):
        return False
    is_on_street, is_called = (
        other.is_by_scene or _share_street(scene, other),
        other.role <= Role.CALLED,
    )
    if _is_whole_street(scene):
        # A street that is only mentioned gives way to an address that is called the scene.
        return is_on_street or (is_called and scene.role > Role.CALLED)
    # Another house of a long street may be kilometres from the one that the locator lacks.
    is_same_place = is_called or other.match.level == "intersection"
    return scene.match.status != "M" and is_on_street and is_same_place


def _share_street(one: Placement, other: Placement) -> bool:
    return not name_words(one.address or "").isdisjoint(name_words(other.address or ""))


def _is_whole_street(placement: Placement) -> bool:
    return placement.match.level == "street"


def _flagged(primary: Placement) -> Placement:
    match = primary.match
    is_doubtful = primary.role and primary.role >= Role.PASSING
    if not is_doubtful or match.status != "M" or NOT_THE_SCENE in match.message:
        return primary
    return primary._replace(
        match=match._replace(message=f"{NOT_THE_SCENE} {match.message}".strip())
    )
