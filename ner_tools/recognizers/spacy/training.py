"""Train spaCy's network with spaCy's own optimiser."""

import random
from collections.abc import Iterator, Sequence
from functools import partial

from spacy.training import Example
from spacy.training.iob_utils import iob_to_biluo
from spacy.util import minibatch
from thinc.api import fix_random_seed

from ...core.backbones import Family
from ...core.documents import Document
from ...core.errors import ParameterError
from ...core.evaluation import judgeable
from ...core.history import Epoch, History
from ...core.scores import score
from ...core.tags import OUTSIDE, spans_to_tags
from ...core.words import split_words
from ...packages.definition import Definition
from ...packages.layout import SPACY_FILE
from ..training.epochs import keep_best_epoch
from ..training.job import TrainingJob
from ..training.room import reserved_room
from ..windows import word_windows
from .loading import UNSAVED, SpacyRecognizer

_DEFAULT_RATE = 1e-3
_DEFAULT_LENGTH = 1000
_WORDS_PER_BATCH = 500
_WORDS_IN_ALL_EPOCHS = 1_200_000
_MIN_EPOCHS, _MAX_EPOCHS = 6, 30
_MIN_BATCHES = 16
_DROPOUT = 0.1


def train(job: TrainingJob) -> tuple[Definition, History]:
    """Train from nothing, or from an earlier model."""
    settings = job.settings
    if not settings.train_backbone:
        raise ParameterError("make_trainable", "spacy trains as a whole. Turn it on.")
    fix_random_seed(settings.seed)
    recognizer = SpacyRecognizer(job.earlier)
    length = settings.arguments.sequence_length or _DEFAULT_LENGTH
    examples = list(_examples(recognizer, job.training, length))
    for label in job.labels:
        recognizer.network.add_label(label)
    nlp = recognizer.nlp
    optimiser = nlp.resume_training() if job.earlier else nlp.initialize(lambda: examples)
    optimiser.learn_rate = settings.learning_rate or _DEFAULT_RATE

    n_words = sum(map(len, examples))
    n_batches = max(n_words // _WORDS_PER_BATCH, _MIN_BATCHES)
    history = History(
        optimiser.learn_rate, settings.batch_size or max(len(examples) // n_batches, 1)
    )
    n_epochs = settings.max_epochs or min(
        max(_WORDS_IN_ALL_EPOCHS // n_words, _MIN_EPOCHS), _MAX_EPOCHS
    )

    def epochs() -> Iterator[Epoch]:
        rng = random.Random(settings.seed)
        advance = job.reporter.steps("Training", n_epochs * len(examples))
        for number in range(1, n_epochs + 1):
            rng.shuffle(examples)
            losses: dict[str, float] = {}
            for batch in minibatch(examples, history.batch_size):
                nlp.update(batch, drop=_DROPOUT, sgd=optimiser, losses=losses)
                advance(len(batch))
            found = recognizer.predict([document.text for document in job.validation])
            found = judgeable(job.validation, found)
            scores = score((document.entities for document in job.validation), found)
            yield Epoch(number, float(losses["ner"]) / n_words, None, scores if found else None)

    snapshot = partial(recognizer.network.to_bytes, exclude=UNSAVED)
    restore = partial(recognizer.network.from_bytes, exclude=UNSAVED)
    with reserved_room(job.folder):
        keep_best_epoch(
            epochs(),
            n_epochs,
            history,
            snapshot,
            restore,
            typical_epochs=_MAX_EPOCHS,
            stop_early=settings.stop_early,
            reporter=job.reporter,
        )
    (job.folder / SPACY_FILE).write_bytes(snapshot())
    definition = Definition(
        backbone="spacy",
        family=Family.SPACY,
        tags=job.tags,
        sequence_length=length,
        learning_rate=history.learning_rate,
    )
    return definition, history


def _examples(
    recognizer: SpacyRecognizer, documents: Sequence[Document], length: int
) -> Iterator[Example]:
    for document in documents:
        words = split_words(document.text)
        spans = [(*words.covering(e.start, e.end), e.label) for e in document.entities]
        tags: list[str | None] = list(iob_to_biluo(spans_to_tags(spans, len(words))))
        if document.unknown_labels:
            tags = [None if tag == OUTSIDE else tag for tag in tags]
        for span, _ in word_windows(words, length):
            own = tags[span]
            for first, last, _ in spans:
                # spaCy takes None as unknown, which suits an entity that the window's edge cuts.
                if first < span.start < last or first < span.stop < last:
                    cut = slice(max(first - span.start, 0), min(last, span.stop) - span.start)
                    own[cut] = [None] * len(own[cut])
            yield Example.from_dict(recognizer.as_doc(words, span), {"entities": own})
