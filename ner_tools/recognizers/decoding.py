"""From a score for each word and tag to entities. Every neural backbone shares this."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..core.documents import Entity
from ..core.tags import OUTSIDE, parse_tag
from ..core.words import Words
from .lattice import Floats, Indices, Lattice, Logits


def decode(
    lattice: Lattice, texts: Sequence[Words], logits: Sequence[Logits]
) -> list[list[Entity]]:
    """Return the entities of each text's best legal sequence of tags.

    An entity's confidence is the model's probability of exactly that start, end and label.
    """
    entities: list[list[Entity]] = [[] for _ in texts]
    offsets = np.cumsum([0, *map(len, texts)])
    if not offsets[-1]:
        return entities
    scores, bounds = np.concatenate(logits), np.unique(offsets)
    path = lattice.best_path(scores, bounds)
    joined = np.zeros(len(path) + 1, dtype=bool)
    joined[1:-1] = lattice.joins[path[:-1], path[1:]]
    joined[bounds] = False
    inside = lattice.inside[path].nonzero()[0]
    if not len(inside):
        return entities

    opens = ~joined[inside]
    first_words, last_words = inside[opens], inside[~joined[inside + 1]]
    chances = _word_chances(lattice, scores, bounds, path, inside, joined)
    for owner, start, end, tag, confidence in zip(
        (offsets.searchsorted(first_words, "right") - 1).tolist(),
        np.concatenate([words.starts for words in texts])[first_words].tolist(),
        np.concatenate([words.ends for words in texts])[last_words].tolist(),
        path[first_words].tolist(),
        np.multiply.reduceat(chances, opens.nonzero()[0]).round(6).tolist(),
        strict=True,
    ):
        value = texts[owner].text[start:end]
        entities[owner].append(Entity(start, end, lattice.labels[tag], value, confidence))
    return entities


def _word_chances(
    lattice: Lattice,
    scores: Logits,
    bounds: Indices,
    path: Indices,
    inside: Indices,
    joined: NDArray[np.bool_],
) -> Floats:
    """Return a factor for each word of an entity; their product is the entity's probability."""
    sums = lattice.sums(scores, bounds)
    tags, following = path[inside], np.minimum(inside + 1, len(path) - 1)
    ends_text = np.isin(inside + 1, bounds)
    next_tags = sums.ahead[following] * lattice.legal[tags]
    next_tags[ends_text] = 1.0
    next_tags /= next_tags.sum(axis=1, keepdims=True)
    goes_on = next_tags[np.arange(len(inside)), path[following]]
    stops = np.where(ends_text, 1.0, (next_tags * ~lattice.joins[tags]).sum(axis=1))
    # Where tags do not mark a start, the same tag could also continue an earlier word's entity.
    here = sums.ahead[inside]
    follows = here[np.arange(len(inside)), tags][:, None] / (here @ lattice.legal.T)
    continues = (sums.marginals[inside - 1] * follows * lattice.joins.T[tags]).sum(axis=1)
    opens = sums.marginals[inside, tags] - np.where(np.isin(inside, bounds), 0.0, continues)
    opening = np.where(joined[inside], 1.0, opens)
    return opening * np.where(joined[inside + 1], goes_on, stops)


def mostly_opens_inside(tags: Sequence[str], logits: Sequence[Logits]) -> bool:
    """Tell from a model's answers whether it learnt IOB1, whose entities open with an I tag."""
    parsed = [parse_tag(tag) for tag in tags]
    openings = [
        role
        for scores in logits
        for (_, previous), (role, label) in pairwise(
            [(OUTSIDE, ""), *(parsed[tag] for tag in scores.argmax(axis=1))]
        )
        if label and label != previous
    ]
    return 2 * openings.count("I") >= len(openings)
