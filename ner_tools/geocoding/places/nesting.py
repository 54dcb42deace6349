"""How the parts of a description lie in one another.

Each later part must hold the place. Where the first part is unknown, the next answers for it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..offsets import Offset
from .keys import folded, place_key
from .namesakes import Namesakes, as_district
from .place import AREA_KINDS, Place
from .weights import WELL_KNOWN_WEIGHT
from .words import KINDS, WORD, listed

_NEAR_METRES = 10_000
#: What is left of the weight of "none of these" inside an area of each kind.
_MISSING_INSIDE = {"expanse": 0.5, "country": 0.2, "group": 0.05, "region": 0.03}
_MISSING_INSIDE_A_DISTRICT = 0.003
_MOST_MISSING_INSIDE = 10_000
# An unknown part may be what tells this namesake from the one that is meant.
_UNKNOWN_PART_DOUBT = 15
_UNBOUND_DOUBT, _LEAST_UNBOUND_MISSING = 10, 30_000
_NEAR, _STREETS = listed("near"), listed("streets")


class Reading(NamedTuple):
    """What a description may mean, before any other name is taken into account.

    Attributes:
        refusal: Why it can have no point.
        note: What to say beside its point.
        is_bound: The description itself says what area the place is in.
        further_metres: How far outside the place the spot may be.
        other_end: In "between Gao and Kidal", the reading of Kidal.
        denied: The key of a name that the description shows to be none of its namesakes, as
            "Hurricane Florence" and "Mati, Greece" do.
        prefers_area: Of a town and the area that is named after it, the area is meant.
        alone: The namesakes as they were before a run was taken into account.
    """

    namesakes: Namesakes = Namesakes()
    refusal: str = "The locator has no street or place of this name."
    note: str = ""
    is_bound: bool = False
    offset: Offset | None = None
    further_metres: float = 0.0
    other_end: "Reading | None" = None
    denied: str = ""
    prefers_area: bool = False
    alone: Namesakes | None = None


class Part(NamedTuple):
    """A name in a description. `link` is the folded word before it, or a comma or a space."""

    text: str
    link: str
    namesakes: Namesakes


def nested(parts: Sequence[Part]) -> Reading:
    """Answer with the first part that the later ones bear out."""
    bound: list[Namesakes] = []
    supported: list[bool] = []
    for index in reversed(range(len(parts))):
        found, is_supported = bind(parts[index].namesakes, bound)
        bound.insert(0, found)
        supported.insert(0, is_supported)

    for index, (part, found) in enumerate(zip(parts, bound, strict=True)):
        is_last = index == len(parts) - 1
        if found.places and (is_last or (supported[index] and found.known_share >= 0.5)):
            return _answer(parts[:index], part, found, is_bound=supported[index])
    if parts[0].namesakes.places:
        return Reading(refusal=f"The locator has no {parts[0].text} in {parts[-1].text}.")
    return Reading()


def _answer(skipped: Sequence[Part], part: Part, found: Namesakes, *, is_bound: bool) -> Reading:
    further = _NEAR_METRES * (part.link in _NEAR)
    unknown = []
    for earlier in skipped:
        # "Colombia, Antioquia, Salgar" runs from the large to the small.
        areas = earlier.namesakes
        inside = held_by(found, areas) if areas.share_of(*AREA_KINDS) > 0.5 else Namesakes()
        # The US state of Georgia is one, but "Japan, China" means no village called China.
        if inside.places and (found.share_of("country") < 0.5 or inside.places[0].kind == "region"):
            found, is_bound = inside._replace(missing=inside.missing * missing_inside(areas)), True
        elif _is_rival(areas, found):
            return Reading(refusal=f"{earlier.text} and {part.text} lie apart.")
        else:
            unknown.append(earlier)
    if not unknown:
        return Reading(found, is_bound=is_bound, further_metres=further)
    return _in_place_of(unknown, part, Reading(found, is_bound=is_bound, further_metres=further))


def _in_place_of(unknown: Sequence[Part], part: Part, reading: Reading) -> Reading:
    """Let a later part answer for the unknown ones before it."""
    found, first = reading.namesakes, unknown[0].namesakes
    # The St of St-Bonaventure is no street.
    words = [set(WORD.findall(re.sub(r"^st\b", "", folded(each.text)))) for each in unknown]
    is_near = part.link in _NEAR
    if not is_near and any(KINDS.get(word) == "area" for each in words for word in each):
        # What holds a district is no town, even if the gazetteer knows only its seat.
        places = tuple(map(as_district, found.places))
        found = found._replace(places=places, core=found.core._replace(kind="area"))
    # After an unknown village, an area is likelier than a town of its name.
    is_rural = not (is_near or words[-1] & _STREETS or found.core.kind == "town")
    favoured = (
        weight * (5 if is_rural and place.kind in AREA_KINDS else 1)
        for place, weight in zip(found.places, found.weights, strict=True)
    )
    return doubted(reading._replace(namesakes=found.reweighted(favoured, found.missing)))._replace(
        note=f"The locator has no {unknown[-1].text} in or near {part.text}.",
        further_metres=_NEAR_METRES if is_rural else reading.further_metres,
        denied=place_key(first.core.name) if first.places else "",
        prefers_area=is_rural,
    )


def doubted(reading: Reading) -> Reading:
    """Allow that a name beside unknown ones, with no area after it, may be any small place."""
    if reading.is_bound:
        return reading
    missing = max(reading.namesakes.missing * _UNBOUND_DOUBT, _LEAST_UNBOUND_MISSING)
    return reading._replace(namesakes=reading.namesakes._replace(missing=missing))


def _is_rival(earlier: Namesakes, later: Namesakes) -> bool:
    """Tell whether two names are a list, as "Kenya, Uganda" is, and not a place with its area."""
    if not earlier.places or earlier.weights[0] < WELL_KNOWN_WEIGHT or earlier.known_share < 0.9:
        return False
    first, second = earlier.places[0], later.places[0]
    return first.kind in ("country", second.kind) or second.kind == "town"


def bind(found: Namesakes, later: Sequence[Namesakes]) -> tuple[Namesakes, bool]:
    """Keep the places that the later parts hold. Also tell whether any part held them."""
    missing, share, doubt = found.missing, 1.0, 1.0
    for area in later:
        inside = held_by(found, area)
        if inside.places:
            found, share = inside, min(share, missing_inside(area))
        elif area.known_share >= 0.9:
            return Namesakes(), False
        elif share == 1:
            doubt = _UNKNOWN_PART_DOUBT
    if share == 1:
        return found, False
    return found._replace(missing=min(missing, _MOST_MISSING_INSIDE) * share * doubt), True


def held_by(found: Namesakes, areas: Namesakes) -> Namesakes:
    """Keep the places that lie in one of the areas, with less weight in an unlikely one."""
    if not areas.places:
        return Namesakes()
    likeliest = areas.weights[0]
    # In "Kurgan Oblast, Kurgan" the second name is the town, and not the region again.
    is_called_an_area = found.core.kind == "area" and not areas.core.kind

    def weight_in(place: Place, weight: float) -> float:
        for area, own_weight in zip(areas.places, areas.weights, strict=True):
            if area.holds(place) and (area != place or not is_called_an_area):
                # The user's boundaries have their true size, so the margin around them is unlikely.
                is_exact = area.source == "own" and area.kind == "district"
                is_outside = is_exact and area.metres_to(place) > area.radius
                return weight * float((own_weight / likeliest) ** 0.5) * (0.03 if is_outside else 1)
        return 0.0

    return found.reweighted(map(weight_in, found.places, found.weights), found.missing)


def missing_inside(areas: Namesakes) -> float:
    """Return the share of the weight of "none of these" that an area leaves."""
    return _MISSING_INSIDE.get(areas.places[0].kind, _MISSING_INSIDE_A_DISTRICT)
