"""Which of a document's places are beside the point, as a donor's capital is."""

from collections.abc import Sequence

from .closeness import agree
from .place import AREA_KINDS, Place
from .setting import MAIN_SHARE


def set_aside(
    places: Sequence[Place], are_bound: Sequence[bool], run_shares: Sequence[float]
) -> list[bool]:
    """Tell which of a document's places do not say best where it is set.

    A place is aside if it agrees with none of the others while some of those agree, or are larger;
    if the run is about another of them; or if it holds a smaller one that is not aside.

    Args:
        run_shares: The share of the run's other places that each agrees with.
    """
    everyone = range(len(places))
    peers = [[j for j in everyone if places[j] != places[i]] for i in everyone]
    is_backed = [
        are_bound[i]
        or run_shares[i] >= MAIN_SHARE
        or any(agree(places[i], places[j]) for j in peers[i])
        for i in everyone
    ]

    def is_stray(i: int) -> bool:
        apart = [j for j in peers[i] if not agree(places[i], places[j])]
        if any(run_shares[j] >= max(MAIN_SHARE, 2.5 * run_shares[i]) for j in apart):
            return True
        return not is_backed[i] and any(
            is_backed[j]
            or (
                places[j].kind in AREA_KINDS
                and places[j].level != places[i].level
                and places[j].radius > places[i].radius
            )
            for j in apart
        )

    strays = [is_stray(i) for i in everyone]
    if all(strays):
        strays = [False] * len(places)
    return [
        strays[i]
        or any(
            not strays[j] and places[j].radius < places[i].radius and places[i].holds(places[j])
            for j in peers[i]
            if places[i].kind in AREA_KINDS
        )
        for i in everyone
    ]
