"""From a score for each word and tag to entities. Every neural backbone shares this."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.documents import Entity
from ..core.tags import OUTSIDE, parse_tag
from ..core.words import Words
from .lattice import Floats, Indices, Lattice, Logits

# Enough texts to spread the cost of a step, and few enough to stay in the processor's cache.
_MAX_TEXTS = 256
_MAX_TRANSITIONS = 4_000_000
# The decoder takes a step for each word of its longest text, so long texts are cut.
_PART_WORDS = 500
# In logits. It understates the odds, as a CRF never learns to lower an I tag that cannot occur.
_SURE_MARGIN = 2.0


def decode(
    lattice: Lattice, texts: Sequence[Words], logits: Sequence[Logits]
) -> list[list[Entity]]:
    """Return the entities of each text's best legal sequence of tags.

    An entity's confidence is the model's probability of exactly that start, end and label.
    """
    entities: list[list[Entity]] = [[] for _ in texts]
    worded = [index for index, words in enumerate(texts) if len(words)]
    parts = [
        _Part(index, *part)
        for index, scores in zip(worded, logits, strict=True)
        for part in _cut(lattice, texts[index], scores)
    ]
    parts.sort(key=lambda part: len(part.scores))
    n_at_once = min(max(_MAX_TRANSITIONS // lattice.legal.size, 1), _MAX_TEXTS)
    for start in range(0, len(parts), n_at_once):
        batch = parts[start : start + n_at_once]
        scores = np.concatenate([part.scores for part in batch])
        found = _decode_together(lattice, [part.words for part in batch], scores)
        for part, own in zip(batch, found, strict=True):
            entities[part.owner] += own
    if len(parts) > len(worded):
        for own in entities:
            own.sort(key=lambda entity: entity.start)
    return entities


class _Part(NamedTuple):
    owner: int
    words: Words
    scores: Logits


def _cut(lattice: Lattice, words: Words, scores: Logits) -> Iterator[tuple[Words, Logits]]:
    """Cut a long text at words that are surely outside entities, so its parts decode together.

    Both neighbours hold the word at a cut, so each still has its transition from or to it.
    """
    first = 0
    for start in range(_PART_WORDS, len(scores) - _PART_WORDS, _PART_WORDS):
        stretch = scores[start : start + _PART_WORDS]
        outside, inside = (
            stretch.max(axis=1, where=tags, initial=-np.inf)
            for tags in (~lattice.inside, lattice.inside)
        )
        # An entity next to a word may take it in, so its neighbours count too.
        margins = np.convolve(outside - inside, [0.25, 0.5, 0.25], "same")
        if margins.max() >= _SURE_MARGIN:
            if not first:
                scores = scores.copy()
            last = start + int(margins.argmax())
            scores[last, lattice.inside] = -np.inf
            yield words.part(slice(first, last + 1)), scores[first : last + 1]
            first = last
    yield words.part(slice(first, None)) if first else words, scores[first:]


def _decode_together(
    lattice: Lattice, texts: Sequence[Words], scores: Logits
) -> list[list[Entity]]:
    entities: list[list[Entity]] = [[] for _ in texts]
    bounds = np.cumsum([0, *map(len, texts)])
    path = lattice.best_path(scores, bounds)
    joined = np.zeros(len(path) + 1, dtype=bool)
    joined[1:-1] = lattice.joins[path[:-1], path[1:]]
    joined[bounds] = False
    inside = lattice.inside[path].nonzero()[0]
    if not len(inside):
        return entities

    opens = ~joined[inside]
    first_words, last_words = inside[opens], inside[~joined[inside + 1]]
    factors = _word_factors(lattice, scores, bounds, path, inside, joined)
    for owner, start, end, tag, confidence in zip(
        (bounds.searchsorted(first_words, "right") - 1).tolist(),
        np.concatenate([words.starts for words in texts])[first_words].tolist(),
        np.concatenate([words.ends for words in texts])[last_words].tolist(),
        path[first_words].tolist(),
        np.multiply.reduceat(factors, opens.nonzero()[0]).round(6).tolist(),
        strict=True,
    ):
        value = texts[owner].text[start:end]
        entities[owner].append(Entity(start, end, lattice.labels[tag], value, confidence))
    return entities


def _word_factors(
    lattice: Lattice,
    scores: Logits,
    bounds: Indices,
    path: Indices,
    inside: Indices,
    joined: NDArray[np.bool_],
) -> Floats:
    """Return a factor for each word of an entity; their product is the entity's probability."""
    sums, weights = lattice.sums(scores, bounds), lattice.weights
    tags, following = path[inside], np.minimum(inside + 1, len(path) - 1)
    ends_text = np.isin(inside + 1, bounds)
    next_tags = sums.ahead(following) * weights[tags]
    next_tags[ends_text] = 1.0
    next_tags /= next_tags.sum(axis=1, keepdims=True)
    goes_on = next_tags[np.arange(len(inside)), path[following]]
    stops = np.where(ends_text, 1.0, (next_tags * ~lattice.joins[tags]).sum(axis=1))
    # Where tags do not mark a start, the same tag could also continue an earlier word's entity.
    opens = ~joined[inside]
    firsts, first_tags, rows = inside[opens], tags[opens], np.arange(opens.sum())
    here = sums.ahead(firsts)
    follows = here[rows, first_tags][:, None] / np.maximum(here @ weights.T, 1e-300)
    continues = (
        sums.marginals(firsts - 1) * follows * (weights * lattice.joins).T[first_tags]
    ).sum(1)
    continues[np.isin(firsts, bounds)] = 0.0
    factors: Floats = np.where(joined[inside + 1], goes_on, stops)
    factors[opens] *= sums.marginals(firsts)[rows, first_tags] - continues
    return factors


def mostly_opens_inside(tags: Sequence[str], logits: Sequence[Logits]) -> bool:
    """Infer from a model's logits whether it learnt IOB1, whose entities open with an I tag."""
    parsed = [parse_tag(tag) for tag in tags]
    openings = [
        role
        for scores in logits
        for (_, previous), (role, label) in pairwise(
            [(OUTSIDE, ""), *(parsed[tag] for tag in scores.argmax(axis=1))]
        )
        if label and label != previous
    ]
    # IOB1 all but never opens with a B tag, whereas a model that is unsure of a text does both.
    return openings.count("I") >= 0.9 * len(openings)
