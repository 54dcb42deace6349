"""Where a run's documents are set, as evidence about each one's names."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from .closeness import Places, agreeing, ties
from .extents import metres_apart
from .keys import place_key
from .namesakes import Namesakes
from .place import Place
from .weights import WELL_KNOWN_WEIGHT

#: A document shares out this many votes. Whole numbers add up to the same in any order.
VOTES_A_DOCUMENT = 1000
#: A place that agrees with this share of the run is where the run is set.
MAIN_SHARE = 0.15
_MOST_PLACES = 1000
# A run is weaker evidence than the same text, and needs some documents to be any.
_SCATTERED_GAIN, _FOCUSED_GAIN = 0.02, 0.7
_HALF_TRUSTED_DOCUMENTS = 4
# In a run about many places, some namesake lies beside one of them by chance.
_CHANCE_DOCUMENTS = 0.3
_ONE_EVENT_METRES, _ONE_REGION_METRES = 1_500_000, 500_000
_SCATTERED_SHARE, _FOCUSED_SHARE = 0.4, 0.75
# The villages that the gazetteer lacks lie where the run is set, too.
_MISSING_GAIN = 6
_MISSING_FOR_A_NAMESAKE = 70_000
#: A place that gains this much from the run is as near to it as those villages are.
_LOCAL_GAIN = 100
_COMPATRIOT_AGREEMENT = 0.2
_DENIED_GAIN = 10


class Setting:
    """The places of a whole run.

    Args:
        votes: For the key of each name, and the place that it was taken for.
        denials: For each key, the votes of documents that showed it to be none of its namesakes.
        confirmations: For each place, the votes of documents whose other words bear it out.
    """

    def __init__(
        self,
        votes: Counter[tuple[str, Place]],
        denials: Counter[str],
        confirmations: Counter[Place],
        population_of: Callable[[str], int],
    ) -> None:
        ranked = sorted(votes.items(), key=lambda item: (-item[1], item[0]))
        voted = [place for (_, place), _ in ranked[:_MOST_PLACES]]
        self._keys = np.array([key for (key, _), _ in ranked[:_MOST_PLACES]], dtype=str)
        self._documents = np.array([n / VOTES_A_DOCUMENT for _, n in ranked[:_MOST_PLACES]])
        self._n_documents = sum(votes.values()) / VOTES_A_DOCUMENT
        self._denials, self._population_of = denials, population_of
        self._confirmations = confirmations
        self._places = places = Places(voted, population_of)
        metres = metres_apart(places.vectors, places.vectors)
        same_country = places.countries[:, None] == places.countries
        of_one_event = (metres <= _ONE_EVENT_METRES) | same_country
        of_one_region = (metres <= _ONE_REGION_METRES) & ~places.is_country
        # For each place, which others lie together with it, and how many documents name those.
        self._clusters = [(each, each @ self._documents) for each in (of_one_event, of_one_region)]
        self.is_far = lru_cache(20_000)(self._is_far)
        self.share_agreeing = lru_cache(20_000)(self._share_agreeing)

    def weigh(self, namesakes: Namesakes, key: str, *, is_bound: bool) -> Namesakes:
        """Favour the places where the run is set. A name never vouches for itself."""
        is_own = self._keys == key
        documents = self._documents * ~is_own
        n_own = self._documents[is_own].sum()
        n_documents = self._n_documents - n_own
        if n_documents < 0.01 or not namesakes.places:
            return namesakes
        trust = n_documents**2 / (n_documents**2 + _HALF_TRUSTED_DOCUMENTS**2)
        candidates = Places(namesakes.places, self._population_of, namesakes.weights)
        # Lying far from the others counts against a place only as far as those lie together.
        n_of_one_event, n_of_one_region = (
            (n_together - together[:, is_own] @ self._documents[is_own]).max()
            for together, n_together in self._clusters
        )
        focus = _focus(n_of_one_event / n_documents)
        n_below_country = n_documents - documents @ self._places.is_country
        local_focus = focus * _focus(n_of_one_region / max(n_below_country, 1))
        strangeness = candidates.stranger_factors ** (trust * (not is_bound))
        gains = np.zeros(len(namesakes.places))
        for tie in ties(candidates, self._places):
            n_close = np.maximum(tie.strengths @ documents - _CHANCE_DOCUMENTS, 0)
            # In a run about one region, the far side of its country is little nearer than abroad.
            gains += (
                tie.gains * n_close / n_documents * strangeness ** (local_focus * tie.is_nationwide)
            )
        factors = strangeness**focus + gains * trust * max(_FOCUSED_GAIN * focus, _SCATTERED_GAIN)
        weights = namesakes.weights * factors
        missing = namesakes.missing * (1 + _MISSING_GAIN * focus * trust)
        if is_bound:
            return namesakes.reweighted(iter(weights.tolist()), float(missing))

        # A document that shows which namesake it means counts as much as all other evidence.
        confirmed = np.array([self._confirmations[place] for place in namesakes.places])
        weights += weights.sum() * confirmed / VOTES_A_DOCUMENT * focus * trust
        far_share = weights @ np.maximum(1 - gains / _LOCAL_GAIN, 0) / weights.sum()
        missing += _as_unlisted_village(namesakes) * far_share * local_focus * trust
        if denied := self._denials[place_key(namesakes.core.name)]:
            # Where the run says "Hurricane Florence", a bare Florence is the storm.
            share = denied / (denied + VOTES_A_DOCUMENT * n_own)
            deniable = weights[~(candidates.is_renowned | candidates.is_added)].sum()
            missing += deniable * _DENIED_GAIN * share * focus * trust
        return namesakes.reweighted(iter(weights.tolist()), float(missing))

    def _share_agreeing(self, place: Place) -> float:
        """Return the share of the run that agrees with a place; 0 in a run too short to tell."""
        if self._n_documents < _HALF_TRUSTED_DOCUMENTS:
            return 0.0
        own = Places([place], self._population_of)
        (agrees,) = agreeing(own, self._places)
        is_compatriot = self._places.countries == own.countries[0]
        strengths = np.maximum(agrees, _COMPATRIOT_AGREEMENT * is_compatriot)
        return float(strengths @ self._documents / self._n_documents)

    def _is_far(self, place: Place) -> bool:
        """Tell whether the run is about one part of the world, and a place lies in another."""
        n_together = self._clusters[0][1]
        if n_together.max() < max(_FOCUSED_SHARE * self._n_documents, _HALF_TRUSTED_DOCUMENTS):
            return False
        own, centre = Places([place], self._population_of), int(n_together.argmax())
        metres = metres_apart(own.vectors, self._places.vectors[[centre]])[0, 0]
        return bool(
            metres > _ONE_EVENT_METRES and own.countries[0] != self._places.countries[centre]
        )


def _as_unlisted_village(namesakes: Namesakes) -> float:
    """Weigh the chance that a village of the run's area, which the gazetteer lacks, has a name.

    The more towns bear it, the likelier that is. But a great city's name means that city.
    """
    if namesakes.places[0].kind == "town" and namesakes.weights[0] >= WELL_KNOWN_WEIGHT:
        return 0.0
    # A user's own places and a country's dump lack few of those villages.
    if any(place.source != "world" for place in namesakes.places):
        return 0.0
    n_towns = sum(place.kind == "town" for place in namesakes.places)
    return _MISSING_FOR_A_NAMESAKE * max(n_towns - 1, 0)


def _focus(share_together: float) -> float:
    """Return how far a run is about one place, from 0 to 1."""
    return float(
        min(max(share_together - _SCATTERED_SHARE, 0) / (_FOCUSED_SHARE - _SCATTERED_SHARE), 1)
    )
