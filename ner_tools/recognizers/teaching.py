"""Let a model label texts for a student."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.chunks import in_chunks
from ..core.documents import Document, Entity, Failed
from ..core.progress import Reporter
from ..core.tags import tags_for
from ..core.words import split_texts
from .decoding import decode
from .lattice import Logits
from .model import Model
from .tagger import Tagger, score_words


@dataclass
class Lessons:
    """A teacher's answers, before calibration and added rules.

    Attributes:
        scores: For each text, the scores of its words for the IOB2 tags of the teacher's labels.
            Empty if the teacher gives only entities.
    """

    texts: list[str] = field(default_factory=list)
    found: list[list[Entity]] = field(default_factory=list)
    scores: dict[str, Logits] = field(default_factory=dict)
    seconds: float = 0.0

    @property
    def documents(self) -> list[Document]:
        """The texts with the teacher's entities, less those that it failed on."""
        pairs = zip(self.texts, self.found, strict=True)
        return [Document(text, tuple(each)) for text, each in pairs if not isinstance(each, Failed)]


def take_lessons(
    teacher: Model, texts: Sequence[str], activity: str, reporter: Reporter
) -> Lessons:
    """Run a model's own recognizer over texts, with progress."""
    lessons, advance = Lessons(), reporter.steps(activity, len(texts))
    tagger, columns = teacher.recognizer, _iob2_columns(teacher)
    started = time.perf_counter()
    for chunk in in_chunks(texts, len):
        lessons.texts += chunk
        if columns and isinstance(tagger, Tagger):
            words = split_texts(chunk)
            logits = score_words(tagger.encoder, tagger.runner, words)
            lessons.found += decode(tagger.lattice, words, logits)
            worded = (each.text for each in words if len(each))
            lessons.scores.update(zip(worded, (each[:, columns] for each in logits), strict=True))
        else:
            lessons.found += tagger.predict(chunk)
        advance(len(chunk))
    lessons.seconds = time.perf_counter() - started
    return lessons


def _iob2_columns(teacher: Model) -> list[int]:
    """Find the student's tags among the teacher's, if its scores alone tell its chances."""
    definition, tagger = teacher.package.definition, teacher.recognizer
    tags = tags_for(definition.learnt_labels)
    if (
        not isinstance(tagger, Tagger)
        or definition.opens_inside
        or set(tags) != set(definition.tags)
    ):
        return []
    if definition.spaced_tokens or np.any(tagger.lattice.transitions[tagger.lattice.legal]):
        return []
    return [definition.tags.index(tag) for tag in tags]
