"""Weigh each name's places by the other names of its document."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .closeness import Matrix, Places, ties
from .namesakes import Namesakes

# Only each name's likeliest places vouch for others, which bounds the work on a long list.
_WITNESSES_A_NAME, _MOST_WITNESSES = 20, 300
# At 1 the witnesses are averaged, and at 0 they add up.
_DILUTION = 0.25
_ROUNDS = 3
_SURE = 0.9
_LEAST_OUTSIDER_CREDIT = 0.1
_TINY = 1e-12


class Name(NamedTuple):
    """A name in a document. Two with one key do not vouch for each other.

    Attributes:
        is_bound: It states its own area, so it loses nothing by lying far from the others.
    """

    namesakes: Namesakes
    key: str
    is_bound: bool


def probabilities(names: Sequence[Name], population_of: Callable[[str], int]) -> list[list[float]]:
    """Return the probability of each place of each name. What is left of 1 is "none of these".

    This is belief propagation in a model where a place is named either for its own fame, or
    because it is close to one of the other places.
    """
    sizes = [len(name.namesakes.places) for name in names]
    if len({name.key for name, size in zip(names, sizes, strict=True) if size}) < 2:
        totals = [sum(name.namesakes.weights) + name.namesakes.missing for name in names]
        return [[w / t for w in n.namesakes.weights] for n, t in zip(names, totals, strict=True)]

    places = [place for name in names for place in name.namesakes.places]
    priors = np.array([weight for name in names for weight in name.namesakes.weights])
    missing = np.array([name.namesakes.missing for name in names])
    owners = np.repeat(np.arange(len(names)), sizes)
    keys = np.array([name.key for name in names])
    ranks = np.concatenate([np.arange(size) for size in sizes])
    is_witness = ranks < min(_WITNESSES_A_NAME, _MOST_WITNESSES // len(names))
    everyone = Places(places, population_of, priors.tolist())
    witnesses = Places(
        [p for p, is_one in zip(places, is_witness, strict=True) if is_one], population_of
    )
    gains = np.sum(
        [tie.strengths * np.reshape(tie.gains, (-1, 1)) for tie in ties(everyone, witnesses)],
        axis=0,
    )
    is_bound = np.array([name.is_bound for name in names])[owners]
    strangers = np.where(is_bound, 1.0, everyone.stranger_factors)[:, None]
    # By place, and then by name.
    belongs = owners[:, None] == np.arange(len(names))
    listens = keys[owners][:, None] != keys

    def normalised(weights: Matrix) -> Matrix:
        totals = belongs.T @ weights + missing[:, None]
        return np.asarray(weights / totals[owners])

    def factors(support: Matrix, presence: Matrix) -> Matrix:
        """Average the witnesses, and fall back on the prior as far as none may be a place."""
        trust = np.minimum(presence, 1)
        return np.asarray(
            1
            - trust
            + trust
            * (
                strangers
                + support / np.maximum(presence, _TINY) ** np.where(presence > 1, _DILUTION, 1)
            )
        )

    # Beside "Nebraska", a Wayne and a Madison in New Jersey say little for each other.
    is_named_region = witnesses.is_region & (normalised(priors[:, None])[is_witness, 0] > _SURE)
    is_inside = np.isin(everyone.regions, witnesses.regions[is_named_region]) & everyone.is_local
    is_outsider = (belongs.T @ is_inside)[owners] & ~is_inside
    credits = np.maximum(everyone.stranger_factors, _LEAST_OUTSIDER_CREDIT) ** is_outsider
    gains *= credits[is_witness]

    # Column j holds what each place's name believes without the word of name j.
    beliefs = normalised(np.repeat(priors[:, None], len(names), axis=1))
    for _ in range(_ROUNDS):
        told = beliefs[is_witness].T[owners] * witnesses.has_point
        support = ((gains * told) @ belongs[is_witness]) * listens
        presence = (told @ belongs[is_witness]) * listens
        all_support, all_presence = (
            each.sum(axis=1, keepdims=True) for each in (support, presence)
        )
        beliefs = normalised(
            priors[:, None] * factors(all_support - support, all_presence - presence)
        )
    final = normalised(priors[:, None] * factors(all_support, all_presence))[:, 0]
    return [each.tolist() for each in np.split(final, np.cumsum(sizes)[:-1])]
