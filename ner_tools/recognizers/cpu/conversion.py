"""Make a saved network's CPU graphs, and keep the int8 one only if it agrees with float32."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from ...core.chunks import batched
from ...core.documents import Entity
from ...core.errors import ModelError
from ...core.progress import Reporter
from ...core.scores import Counts, score
from ...core.words import split_words
from ...packages.definition import Int8Check
from ...packages.layout import FLOAT_GRAPH_FILE, INT8_GRAPH_FILE, INT8_WEIGHTS_FILE
from ..lattice import Lattice
from ..networks import Network, TorchRunner
from ..tagger import Tagger, score_words
from ..windows import Encoder
from .export import export_graph
from .probe import probe_scores
from .quantise import quantise_graph
from .runtime import OnnxRunner
from .sample_texts import sample_texts

MIN_AGREEMENT = 0.98
MIN_ENTITIES = 500
# Enough where entities are as rare as places in tweets.
_MAX_WORDS = 50_000
_SAMPLES = 8
_TEXTS_AT_ONCE = 8


def convert_for_cpu(
    network: Network,
    encoder: Encoder,
    lattice: Lattice,
    folder: Path,
    own_texts: Iterable[str],
    n_threads: int,
    reporter: Reporter,
) -> Int8Check | None:
    """Add the graphs to a folder that holds the network's weights.

    int8 is compared with float32 on `own_texts`, and then on built-in ones, until there are enough
    entities to tell.
    """
    samples = [split_words(text) for text in islice(sample_texts(), _SAMPLES)]
    windows = [window for each in encoder.windows(samples) for window in each]
    export_graph(network, windows[0].ids, folder / FLOAT_GRAPH_FILE)
    float32 = Tagger(encoder, OnnxRunner(folder / FLOAT_GRAPH_FILE, n_threads), lattice)
    tests = [samples[1], split_words(" ".join(words.text for words in samples[2:6]))]
    expected = np.concatenate(score_words(encoder, TorchRunner(network, 1), tests))
    if not np.allclose(
        np.concatenate(score_words(encoder, float32.runner, tests)), expected, atol=0.02
    ):
        raise ModelError(
            "This architecture gives other answers once converted for the CPU. Choose another, "
            "such as distilroberta-base."
        )

    reference = _reference(float32, dict.fromkeys(own_texts), reporter)
    if sum(map(len, reference.values())) < MIN_ENTITIES:
        reporter.message(
            f"The model finds too few entities to check int8 on {MIN_ENTITIES}, so CPUs will run "
            "float32."
        )
        return None
    quantise_graph(folder, windows)
    int8 = Tagger(encoder, OnnxRunner(folder / INT8_GRAPH_FILE, n_threads), lattice)
    advance, counts = reporter.steps("Comparing int8 with float32", len(reference)), Counts()
    for texts in batched(reference, _TEXTS_AT_ONCE):
        counts += score(map(reference.__getitem__, texts), int8.predict(texts)).overall
        advance(len(texts))
    summary = f"int8 agrees with float32 on {counts.f1:.1%} of {counts.support:,} entities"
    if counts.f1 >= MIN_AGREEMENT:
        reporter.message(f"{summary}, so CPUs will run int8.")
        probe = probe_scores(encoder, int8.runner).astype(float).round(2).tolist()
        return Int8Check(round(counts.f1, 4), counts.support, probe)
    reporter.message(f"{summary}. It needs {MIN_AGREEMENT:.0%}, so CPUs will run float32.")
    del int8  # Windows cannot delete a file that is mapped.
    for name in (INT8_GRAPH_FILE, INT8_WEIGHTS_FILE):
        (folder / name).unlink()
    return Int8Check(round(counts.f1, 4), counts.support)


def _reference(
    float32: Tagger, own_texts: Iterable[str], reporter: Reporter
) -> dict[str, list[Entity]]:
    """Predict texts until there are enough entities to compare, or no hope of enough."""
    advance = reporter.steps("Finding entities to check int8 on", MIN_ENTITIES)
    found: dict[str, list[Entity]] = {}
    missing, words_left = MIN_ENTITIES, _MAX_WORDS
    # The first samples guide the rounding, so they would flatter it.
    built_in = islice(sample_texts(), _SAMPLES, None)
    for source, are_alike in ((own_texts, False), (built_in, True)):
        n_entities = n_words = 0
        for texts in batched((text for text in source if text not in found), _TEXTS_AT_ONCE):
            if missing <= 0 or n_words >= words_left:
                break
            batch = dict(zip(texts, float32.predict(texts), strict=True))
            found |= batch
            n_new = sum(map(len, batch.values()))
            advance(n_new)
            missing, n_entities = missing - n_new, n_entities + n_new
            n_words += sum(len(split_words(text)) for text in texts)
            # The built-in texts are all alike, so their first few tell what the rest would give.
            if are_alike and (2 * n_entities + 3) * words_left / n_words < missing:
                break
        words_left -= n_words
    return found
