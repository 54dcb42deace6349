"""Teach a compact student from any model, and compare the two on texts that it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.backbones import Family
from ..core.documents import Document, fingerprint
from ..core.errors import ModelError
from ..core.evaluation import judgeable
from ..core.progress import counted
from ..core.scores import Counts, score
from ..packages.references import Package
from ..parameters.model_arguments import ModelArguments
from . import families
from .building import TrainedModel, with_rules
from .model import Model, load_package
from .predictions import predict_texts, pseudo_labelled
from .recognizer import RunSettings
from .rules.loading import stored_rules
from .scoring import score_model
from .training.job import TrainingJob, TrainingSettings

_HELD_OUT_SHARE, _MAX_HELD_OUT_TEXTS = 0.05, 500
_LABELLED_REPEATS = 2
_CLEAR_GAP, _MIN_AGREEMENT = 0.02, 0.75


@dataclass(frozen=True)
class Comparison:
    """A student beside its teacher.

    Attributes:
        teacher_f1: The teacher's exact F1 on held-out labelled texts, if there are any.
        student_f1: The student's.
        agreement: The student's F1 on held-out texts, taking the teacher's entities as true.
    """

    teacher_f1: float | None
    student_f1: float | None
    agreement: float
    teacher_words_per_second: float
    student_words_per_second: float

    def is_clearly_worse(self, student: Counts) -> bool:
        """Judge by true labels where they are enough to tell, and else by the agreement."""
        if self.teacher_f1 is None:
            has_entities = bool(student.support or student.false_alarms)
            return has_entities and self.agreement < _MIN_AGREEMENT
        gap = self.teacher_f1 - student.f1
        is_significant = self.teacher_f1 > max(student.f1_interval)
        return gap > _CLEAR_GAP and (is_significant or self.agreement < _MIN_AGREEMENT)

    def notes(self) -> list[str]:
        """Describe the comparison in sentences."""
        notes = [
            "On texts that the student never saw, it reads "
            f"{self.student_words_per_second:,.0f} words a second and the teacher "
            f"{self.teacher_words_per_second:,.0f}. Its F1 against the teacher's entities is "
            f"{self.agreement:.3f}."
        ]
        if self.teacher_f1 is None:
            return [
                *notes,
                "No true labels were held out, so the teacher's entities stand for them.",
            ]
        return [
            *notes,
            f"Against held-out true labels, F1 is {self.student_f1:.3f} for the student and "
            f"{self.teacher_f1:.3f} for the teacher.",
        ]


def distil(
    teacher: Model,
    texts: Sequence[str],
    labelled: Sequence[Document],
    test: Sequence[Document],
    settings: TrainingSettings,
    folder: Path,
    running: RunSettings,
) -> tuple[TrainedModel, Comparison]:
    """Fill a folder with a student of the unlabelled `texts` and the `labelled` ones."""
    from .compact.vectors import pretrained_of, read_pretrained

    reporter, definition = running.reporter, teacher.package.definition
    # Faulty vectors must not wait for the end of the labelling.
    if source := settings.arguments.vectors:
        pretrained = read_pretrained(source, reporter)
    else:
        pretrained = pretrained_of(teacher.package, reporter)
    n_held = min(max(int(len(texts) * _HELD_OUT_SHARE), 1), _MAX_HELD_OUT_TEXTS)
    outputs = predict_texts(teacher, texts[n_held:], "Labelling", reporter)
    held = [*(document.text for document in test), *texts[:n_held]]
    expected = predict_texts(teacher, held, "Labelling held-out texts", reporter)
    teacher.report_rejections()
    if not any(outputs.found):
        raise ModelError(
            f"The teacher finds no entity in {counted(len(outputs.found), 'text')}. Give more "
            "texts, like those that it was trained on."
        )
    job = TrainingJob(
        training=[
            *pseudo_labelled(texts[n_held:], outputs.found),
            *list(labelled) * _LABELLED_REPEATS,
        ],
        # A student gains to its last epoch, and a small sample would only pick another by chance.
        validation=(),
        settings=settings,
        folder=folder,
        device=running.device,
        n_threads=running.n_threads,
        reporter=reporter,
        pretrained=pretrained,
        teacher_logits=outputs.logits,
        teacher_labels=definition.learnt_labels or definition.labels,
    )
    own, history = families.train(Family.COMPACT, job)
    own = replace(own, address_entity=teacher.address_entity)
    if teacher.rules:
        own = with_rules(
            own, stored_rules(teacher.package), definition.spacy_pipeline, folder, reporter
        )
    arguments = ModelArguments(spacy_pipeline=running.arguments.spacy_pipeline)
    student = load_package(Package(own, folder), replace(running, arguments=arguments))

    wanted = teacher.postprocess(held, expected.found)
    scored = imitation = score_model(
        student, pseudo_labelled(held, wanted), reporter, calibrate=not test
    )
    teacher_f1 = student_f1 = None
    if test:
        scored = score_model(student, test, reporter, calibrate=True)
        student_f1 = scored.evaluation.exact.overall.f1
        truth = (document.entities for document in test)
        teacher_f1 = score(truth, judgeable(test, wanted[: len(test)])).overall.f1
    n_words = sum(len(text.split()) for text in held)
    comparison = Comparison(
        teacher_f1=teacher_f1,
        student_f1=student_f1,
        agreement=imitation.evaluation.exact.overall.f1,
        teacher_words_per_second=n_words / expected.seconds,
        student_words_per_second=n_words / imitation.seconds,
    )
    seen = {fingerprint(document.text) for document in job.training} | teacher.package.seen_texts()
    own = scored.model.package.definition
    return TrainedModel(own, history, seen, scored, comparison.notes()), comparison
