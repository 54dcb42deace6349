"""How much likelier a place becomes when another is known to be named too."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .extents import metres_apart, on_sphere
from .place import Place
from .weights import weight_of

Matrix = NDArray[np.float64]

_IN_REGION_GAIN = 20_000.0
_SAME_REGION_GAIN = 1500.0
_NEIGHBOUR_GAIN, _NEIGHBOUR_METRES = 50_000.0, 35_000
_NEARBY_GAIN, _NEARBY_METRES = 50.0, 200_000
_ABROAD_GAIN, _ABROAD_METRES = 3.0, 500_000
# World news names countries and great cities together, however far apart they are.
_RENOWNED_GAIN, _RENOWNED_WEIGHT = 30.0, 5e6
_SAME_COUNTRY_GAIN = 8.0
#: The gains are those in a region of this many people.
_REGION_PEOPLE = 5e6
# The smaller a country, the more it says that a place lies in it.
_COUNTRY_GAIN_PEOPLE, _COUNTRY_GAINS = 2e9, (4.0, 200.0)
#: The part of that gain which another place of the country gives, where the country is not named.
_COMPATRIOT_SHARE = 0.25
#: A place of this weight is named anywhere in the world, and loses nothing by lying far away.
_FAMOUS_WEIGHT = 3e6
_LEAST_STRANGER_FACTOR, _LEAST_ADDED_FACTOR = 0.01, 0.2
_AGREEING_METRES = 200_000


class Places:
    """Places as arrays, to compare many with many.

    Args:
        named_so: Each place's weight under the name in hand, which is less for an alias.
    """

    def __init__(
        self,
        places: Sequence[Place],
        population_of: Callable[[str], int],
        named_so: Sequence[float] | None = None,
    ) -> None:
        points = np.array([(place.longitude, place.latitude) for place in places]).reshape(-1, 2)
        self.vectors = on_sphere(points)
        self.radii = np.array([place.radius for place in places])
        self.countries = np.array([_number(place.country_code) for place in places], dtype=int)
        self.regions = np.array([_number(place.region_code) for place in places], dtype=int)
        kinds = np.array([place.kind for place in places], dtype=str)
        self.has_point = kinds != "expanse"
        self.is_country = kinds == "country"
        self.is_region = kinds == "region"
        self.is_local = self.has_point & ~self.is_country & ~self.is_region & (kinds != "group")
        people = np.array([population_of(place.country_code) or 5e7 for place in places])
        self.country_gains = np.clip(_COUNTRY_GAIN_PEOPLE / people, *_COUNTRY_GAINS)
        people = np.array([population_of(place.region_code) or _REGION_PEOPLE for place in places])
        #: In a crowded region, two places lie together by chance more often.
        self.sparseness = np.clip(np.sqrt(_REGION_PEOPLE / people), 0.1, 3)
        weights = np.array([weight_of(place) for place in places])
        weights = np.minimum(weights, named_so) if named_so else weights
        self.is_renowned = self.is_country | (weights >= _RENOWNED_WEIGHT) & self.is_local
        #: A great city is named from afar, so it says less for its suburbs than a town does.
        self.localness = np.minimum(_FAMOUS_WEIGHT / weights, 1) ** self.is_local
        # What the user has added lies where the user's texts are set.
        self.is_added = np.array(
            [place.source != "world" and place.kind != "spot" for place in places], dtype=bool
        )
        least = np.where(self.is_added, _LEAST_ADDED_FACTOR, _LEAST_STRANGER_FACTOR)
        #: What is left of each place's weight when everything else that is named lies far away.
        self.stranger_factors = np.clip(weights / _FAMOUS_WEIGHT, least, 1)


class Tie(NamedTuple):
    """One way of being close: how far each pair is so, from 0 to 1, and what each row gains."""

    strengths: Matrix
    gains: Matrix | float
    is_nationwide: bool = False


def ties(ones: Places, others: Places) -> list[Tie]:
    """Compare each of some places (rows) with each of the others (columns)."""

    def both(one: NDArray[np.bool_], other: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return one[:, None] & other

    metres = metres_apart(ones.vectors, others.vectors)
    # An area's radius reaches its furthest corner, so most of its edge is nearer.
    reaches = [np.minimum(each.radii / 2, 300_000) for each in (ones, others)]
    gaps = np.maximum(metres - reaches[0][:, None] - reaches[1], 0)
    same_country = (ones.countries[:, None] == others.countries) & (others.countries != 0)
    same_region = (ones.regions[:, None] == others.regions) & (others.regions != 0)
    either_is_region = ones.is_region[:, None] | others.is_region
    below_country = both(ones.has_point & ~ones.is_country, others.has_point & ~others.is_country)
    neighbours = both(ones.is_local, others.is_local) * others.localness
    return [
        Tie(
            same_country * 1.0,
            np.maximum(ones.country_gains * _COMPATRIOT_SHARE, _SAME_COUNTRY_GAIN),
            is_nationwide=True,
        ),
        Tie(
            (same_country & (ones.is_country[:, None] | others.is_country)) * 1.0,
            ones.country_gains,
            is_nationwide=True,
        ),
        Tie(both(ones.is_renowned, others.is_renowned).astype(float), _RENOWNED_GAIN),
        Tie(same_region * others.localness, _SAME_REGION_GAIN * ones.sparseness),
        Tie((same_region & either_is_region) * 1.0, _IN_REGION_GAIN * ones.sparseness),
        Tie(
            np.exp(-gaps / _NEIGHBOUR_METRES) * neighbours,
            _NEIGHBOUR_GAIN * ones.sparseness,
        ),
        Tie(np.exp(-gaps / _NEARBY_METRES) * below_country, _NEARBY_GAIN),
        Tie(np.exp(-gaps / _ABROAD_METRES) * both(ones.has_point, others.has_point), _ABROAD_GAIN),
    ]


def agree(one: Place, other: Place) -> bool:
    """Tell whether two places may well be those of one event."""
    if one.holds(other) or other.holds(one):
        return True
    if {one.kind, other.kind} & {"country", "expanse"}:
        return False
    if one.region_code and one.region_code == other.region_code:
        return True
    return one.metres_to(other) <= _AGREEING_METRES + (one.radius + other.radius) / 2


def agreeing(ones: Places, others: Places) -> NDArray[np.bool_]:
    """Tell for many pairs at once what `agree` does, as far as codes and distances show it."""
    is_country = ones.is_country[:, None] | others.is_country
    same_country = (ones.countries[:, None] == others.countries) & (others.countries != 0)
    same_region = (ones.regions[:, None] == others.regions) & (others.regions != 0)
    reach = _AGREEING_METRES + (ones.radii[:, None] + others.radii) / 2
    is_near = metres_apart(ones.vectors, others.vectors) <= reach
    return np.asarray(np.where(is_country, same_country, same_region | is_near))


def _number(code: str) -> int:
    """Turn a code into a number, which is quicker to compare. No code gives 0."""
    return zlib.crc32(code.encode())
