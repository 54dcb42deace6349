"""Rows for the places that a model overlooked, and that a whole run bears out."""

from collections.abc import Sequence

from ..geocoding.matches import Match
from ..geocoding.places.mentions.cues import Cue, cue_of
from ..geocoding.places.survey import Survey
from .primary import Placement

_UNDECIDED = Match("U", is_by_name=True)


def with_overlooked(survey: Survey, text: str, placements: Sequence[Placement]) -> list[Placement]:
    """Add a text's overlooked names to its placements. `Survey.revise` gives them their points."""
    # A text that was not read for addresses has no placement, not even one that says so.
    addresses = [each.address for each in placements if each.address]
    spans = survey.overlooked(text, addresses) if placements else []
    added = (Placement(text[slice(*span)], _UNDECIDED, cue=cue_of(text, span)) for span in spans)
    # Once a text has its scene, a further name is as often a person's, unless it follows "in".
    has_scene = any(
        each.match.status == "M" and (each.match.level == "town" or each.cue == Cue.SCENE)
        for each in placements
    )
    return [*placements, *(each for each in added if each.cue == Cue.SCENE or not has_scene)]
