"""Choose among the places that fit an address, or refuse to."""

from collections.abc import Sequence
from typing import NamedTuple

from ..matches import Match
from .geometry import Spot, centre, is_in_pieces, middle
from .numbers import is_postcode
from .towns import Towns

#: Points of one street or name that reach further than this from their middle are different places.
_SAME_PLACE_METRES = {"address": 100, "intersection": 150, "place": 200}
#: The same for the middles of different streets, such as N and S Elm St.
_SAME_ON_TWO_STREETS_METRES = {"address": 15, "block": 15, "street": 150}
# A block or a street is in pieces if it has a gap this wide.
_GAP_METRES = {"block": 250, "street": 2000}
#: Within this reach, the pieces of one street in one town are one vague place.
_ONE_ROAD_METRES = {"address": 200, "block": 500}
_LEVEL_LOSS = {"address": 0, "intersection": 0, "block": 3, "place": 3, "street": 15}


class Option(NamedTuple):
    """One thing that an address may mean.

    Attributes:
        loss: The points that its names lose.
        tier: Only the options of the lowest tier compete. Leaving out less is no reason to win.
        is_scattered: The points are houses, so their centre is better than any one of them.
    """

    title: str
    level: str
    spots: list[Spot]
    loss: int = 0
    tier: int = 0
    is_scattered: bool = False


class Area(NamedTuple):
    """Where the address, or else the user, says that the place is.

    Attributes:
        towns: It is in one of these.
        postcodes: The keys of a postcode, the finest first.
        districts: It is in each of these too.
    """

    towns: Sequence[str] = ()
    postcodes: Sequence[str] = ()
    districts: Sequence[str] = ()


def decide(options: Sequence[Option], area: Area, towns: Towns) -> Match | None:
    """Match if the best options agree on one place. None if there are no options."""
    options = [option for option in options if option.spots]
    if not options:
        return None
    title = options[0].title.removeprefix("near ")
    spots = [spot for option in options for spot in option.spots]
    posted: set[Spot] = set()
    if area.postcodes:
        for key in area.postcodes:
            posted = posted or {spot for spot in spots if key in spot.areas}
        unknown = {spot for spot in spots if not any(map(is_postcode, spot.areas))}
        if not (options := _keeping(options, posted or unknown)):
            return Match("U", f"The locator has {title} only in another postcode.")
    # A postal town that the data does not name reaches as far as its postcode.
    is_postal = posted and not any(map(towns.is_town, area.towns))
    for names in filter(
        None, [() if is_postal else area.towns, *([each] for each in area.districts)]
    ):
        spots = [spot for option in options for spot in option.spots]
        if not (options := _keeping(options, towns.select(spots, names))):
            return Match("U", f"The locator has {title} only in another town than {names[0]}.")
    tier = min(option.tier for option in options)
    return _verdict(sorted((o for o in options if o.tier == tier), key=lambda option: option.loss))


def _keeping(options: Sequence[Option], spots: set[Spot]) -> list[Option]:
    narrowed = (o._replace(spots=[spot for spot in o.spots if spot in spots]) for o in options)
    return [option for option in narrowed if option.spots]


def _verdict(options: Sequence[Option]) -> Match:
    best, level, title = options[0], options[0].level, options[0].title
    spots = best.spots if len(options) == 1 else [s for option in options for s in option.spots]
    is_centred = len(spots) > 1 and (best.is_scattered or level in _SAME_PLACE_METRES)
    point = centre(spots) if is_centred else middle(spots)
    score = max(100 - best.loss - _LEVEL_LOSS[level], 1)
    if len(spots) > 1:
        reach = max(point.metres_to_each(spots))
        # Ranges overlap on a divided road, and a block may be cut by a park or an interchange.
        is_one_road = len(options) == 1 and len({spot.areas for spot in spots}) == 1
        is_short = is_one_road and reach <= _ONE_ROAD_METRES.get(level, 0)
        if is_short and level == "address" and reach > _SAME_PLACE_METRES[level]:
            level, score, title = "block", score - _LEVEL_LOSS["block"], f"near {title}"
        elif not is_short and _are_apart(options, spots, reach):
            return Match("T", _tie_message(options, spots), score=score, level=level)
    radius = float(round(point.radius))
    return Match("M", "", point.longitude, point.latitude, score, title, level, radius)


def _are_apart(options: Sequence[Option], spots: Sequence[Spot], reach: float) -> bool:
    level = options[0].level
    if len(options) > 1 and level in _SAME_ON_TWO_STREETS_METRES:
        middles = [centre(option.spots)._replace(radius=0.0) for option in options]
        if centre(middles).radius > _SAME_ON_TWO_STREETS_METRES[level]:
            return True
    if level in _SAME_PLACE_METRES:
        return reach > _SAME_PLACE_METRES[level]
    return reach > _GAP_METRES[level] / 2 and is_in_pieces(spots, _GAP_METRES[level])


def _tie_message(options: Sequence[Option], spots: Sequence[Spot]) -> str:
    titles = list(dict.fromkeys(option.title for option in options))
    if len(titles) > 1:
        return f"Could be {' or '.join(titles[:4])}."
    apart = max(map(max(spots, key=spots[0].metres_to).metres_to, spots))
    has_towns = len({spot.areas for spot in spots} - {frozenset()}) > 1
    remedy = " Add the town or the postcode." if has_towns else ""
    return f"The locator has {titles[0]} in several places, up to {apart:,.0f} m apart.{remedy}"
