"""Distill Entity Recognition Model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.documents import Document, Entity, fingerprint
from ..core.errors import InputError, ModelError, ParameterError
from ..core.evaluation import evaluate
from ..core.progress import Listener, Reporter, counted
from ..core.scores import Counts, score
from ..core.staging import writing
from ..datasets.splitting import split_validation
from ..gis.reading import is_table, open_table
from ..packages.references import Package
from ..packages.saving import ModelFolder
from ..parameters.backbones import Family
from ..parameters.environment import Environment
from ..parameters.improving import DISTILL
from ..parameters.model_arguments import ModelArguments
from ..parameters.values import Pairs, PathLike
from ..recognizers import families
from ..recognizers.model import Model, load_package, open_model
from ..recognizers.recognizer import RunSettings
from ..recognizers.rules.loading import stored_rules, write_rules
from ..recognizers.teaching import Lessons, take_lessons
from ..recognizers.training.job import TrainingJob, TrainingSettings
from ..reports.metrics import metrics_page
from .calls import begin
from .models import (
    calibrated,
    labelled_texts,
    only_labels_of,
    respelt,
    run_settings,
    staged_contents,
    unlabelled_sample,
)
from .train import TrainResult

_HELD_OUT_PERCENTAGE = 10
_MOST_HELD_OUT_TEXTS = 500
_LABELLED_REPEATS = 2
_CLEAR_GAP, _LEAST_AGREEMENT = 0.02, 0.75


@dataclass(frozen=True)
class DistillResult(TrainResult):
    """A student. Pass it as it is wherever a model is wanted.

    Attributes:
        teacher_f1: The teacher's exact F1 on held-out labelled texts, if any were given.
        student_f1: The student's.
        agreement: The student's F1 on held-out texts, taking the teacher's entities as true.
    """

    teacher_f1: float | None
    student_f1: float | None
    agreement: float
    teacher_words_per_second: float
    student_words_per_second: float


def distill_entity_recognition_model(
    in_model_definition_file: PathLike,
    in_folder: PathLike,
    out_model: PathLike,
    in_labels: PathLike | None = None,
    model_backbone: str | None = "cnn",
    model_arguments: Pairs | None = None,
    max_words: int | None = None,
    max_epochs: int | None = None,
    text_field: str | None = None,
    label_fields: str | Sequence[str] | None = None,
    seed: int | None = 42,
    encoding: str | None = None,
    *,
    env: Environment | None = None,
    progress: Listener | None = None,
) -> DistillResult:
    """Teach a compact network from any model. docs/parameters.md describes the parameters.

    Raises:
        NerToolsError: A parameter, the teacher, the texts or the output's place is at fault.
    """
    values, env, reporter = begin(DISTILL, locals())
    destination = ModelFolder(Path(values["out_model"]))
    destination.check_free(overwrite=env.overwrite_output)
    running = run_settings(values, env, reporter)
    teacher = open_model(
        values["in_model_definition_file"],
        replace(running, arguments=running.arguments.for_running()),
    )
    if teacher.package.location.resolve() == destination.package.resolve():
        raise ParameterError(
            "out_model", "it holds the teacher, which would be lost. Name another."
        )
    labelled, test = _labelled(values, teacher, reporter)
    known = {fingerprint(document.text) for document in (*labelled, *test)}
    is_slow = teacher.package.definition.family is Family.LANGUAGE_MODEL
    texts = unlabelled_sample(values, reporter, excluded=known, is_slow=is_slow)
    reporter.message(f"The teacher runs on {teacher.runs_on}.")
    n_held = min(max(len(texts) * _HELD_OUT_PERCENTAGE // 200, 1), _MOST_HELD_OUT_TEXTS)
    lessons = take_lessons(teacher, texts[n_held:], "Labelling", reporter)
    held_texts = [*(document.text for document in test), *texts[:n_held]]
    taught = take_lessons(teacher, held_texts, "Labelling held-out texts", reporter)
    teacher.warn_of_failures(lessons.found)
    teacher.report_rejections()
    if not any(lessons.found):
        raise ModelError(
            f"The teacher finds no entity in {counted(len(lessons.texts), 'text')} of "
            f"{values['in_folder']}. Give more texts, like those that it was trained on."
        )

    with staged_contents(destination) as contents:
        training = [*lessons.documents, *labelled * _LABELLED_REPEATS]
        job = _job(values, running, teacher, contents, training, taught, len(test), lessons)
        definition, history = families.train(Family.COMPACT, job)
        student = _student(Package(definition, contents), teacher, running)
        learnt = take_lessons(student, held_texts, "Scoring", reporter)
        wanted = teacher.finished(held_texts, taught.found)
        truth = test or [
            Document(text, tuple(each)) for text, each in zip(held_texts, wanted, strict=True)
        ]
        student = calibrated(student, truth, replace(learnt, found=learnt.found[: len(truth)]))
        found = student.finished(held_texts, learnt.found)
        comparison = _Comparison.of(test, wanted, found, taught, learnt)
        shown = only_labels_of([*truth, *labelled], found[: len(truth)]) if test else found
        evaluation = evaluate(truth, shown)
        notes = comparison.notes()
        page = metrics_page(destination.path.name, notes, evaluation, truth, shown, history)
        seen = {fingerprint(document.text) for document in training} | teacher.package.seen_texts()
        with writing(destination.path):
            destination.publish(
                contents, replace(student.package.definition, scores=evaluation.exact), seen, page
            )
    for note in notes:
        reporter.message(note)
    if comparison.is_clearly_worse(evaluation.exact.overall):
        reporter.warning(
            "The student is clearly worse than its teacher. Give more unlabelled text, raise "
            "max_words, or keep the teacher."
        )
    reporter.message(f"Saved {destination.package}. See {destination.metrics_page.name} beside it.")
    return DistillResult(
        destination.path, destination.package, evaluation.exact, history, **vars(comparison)
    )


def _labelled(
    values: dict[str, Any], teacher: Model, reporter: Reporter
) -> tuple[list[Document], list[Document]]:
    """Return the labelled texts to learn, and those to score on: ones new to the teacher too."""
    if not values["in_labels"]:
        return [], []
    # With two tables, text_field names a field of the unlabelled one.
    options = (
        {**values, "text_field": None}
        if is_table(values["in_folder"]) and not _has_text_field(values)
        else values
    )
    documents = respelt(labelled_texts(values["in_labels"], options, reporter), teacher.labels)
    used = {entity.label for document in documents for entity in document.entities}
    if unknown := sorted(used.difference(teacher.labels)):
        raise InputError(
            f"{values['in_labels']} has labels that the teacher lacks: {', '.join(unknown)}. Train "
            "the teacher further on them first."
        )
    lacking = frozenset(teacher.labels) - used
    documents = [replace(each, unknown_labels=each.unknown_labels | lacking) for each in documents]
    seen = teacher.package.seen_texts()
    unseen = [document for document in documents if fingerprint(document.text) not in seen]
    if not unseen:
        reporter.warning(
            "The teacher was trained on all the labelled texts, so they cannot compare the two "
            "models."
        )
        return documents, []
    percentage = _HELD_OUT_PERCENTAGE * len(documents) / len(unseen)
    test = unseen if percentage >= 75 else split_validation(unseen, percentage, values["seed"])[1]
    held = {fingerprint(document.text) for document in test}
    return [each for each in documents if fingerprint(each.text) not in held], test


def _has_text_field(values: dict[str, Any]) -> bool:
    source, field = values["in_labels"], values["text_field"]
    if not field or not is_table(source):
        return False
    return (
        open_table(source, expected=[field], encoding=values["encoding"]).find([field]) is not None
    )


def _job(
    values: dict[str, Any],
    running: RunSettings,
    teacher: Model,
    folder: Path,
    training: Sequence[Document],
    taught: Lessons,
    n_test: int,
    lessons: Lessons,
) -> TrainingJob:
    settings = TrainingSettings(
        backbone=values["model_backbone"],
        arguments=running.arguments.for_shaping(),
        max_epochs=values["max_epochs"],
        seed=values["seed"],
    )
    definition = teacher.package.definition
    return TrainingJob(
        training=training,
        validation=Lessons(taught.texts[n_test:], taught.found[n_test:]).documents,
        settings=settings,
        folder=folder,
        device=running.device,
        n_threads=running.n_threads,
        reporter=running.reporter,
        lessons=lessons.scores,
        teacher_labels=definition.learnt_labels or definition.labels,
    )


def _student(package: Package, teacher: Model, running: RunSettings) -> Model:
    """Open the trained network, with the rules that ran beside the teacher."""
    definition = replace(package.definition, address_entity=teacher.address_entity)
    if teacher.rules:
        own = teacher.package.definition
        with writing(package.location):
            write_rules(stored_rules(teacher.package), package.location)
        running.reporter.warning("The package holds the text of the teacher's terms and patterns.")
        definition = replace(
            definition, rule_labels=own.rule_labels, spacy_pipeline=own.spacy_pipeline
        )
    arguments = ModelArguments(spacy_pipeline=running.arguments.spacy_pipeline)
    return load_package(
        replace(package, definition=definition), replace(running, arguments=arguments)
    )


@dataclass(frozen=True)
class _Comparison:
    teacher_f1: float | None
    student_f1: float | None
    agreement: float
    teacher_words_per_second: float
    student_words_per_second: float

    @classmethod
    def of(
        cls,
        test: Sequence[Document],
        wanted: Sequence[Sequence[Entity]],
        found: Sequence[Sequence[Entity]],
        taught: Lessons,
        learnt: Lessons,
    ) -> "_Comparison":
        def f1(answers: Sequence[Sequence[Entity]]) -> float | None:
            judged = only_labels_of(test, answers[: len(test)])
            return score((each.entities for each in test), judged).overall.f1 if test else None

        n_words = sum(len(text.split()) for text in taught.texts)
        agreement = score(wanted, found).overall.f1
        return cls(
            f1(wanted), f1(found), agreement, n_words / taught.seconds, n_words / learnt.seconds
        )

    def is_clearly_worse(self, student: Counts) -> bool:
        """Judge by true labels where they are enough to tell, and else by the agreement."""
        if self.teacher_f1 is None:
            return self.agreement < _LEAST_AGREEMENT
        gap, is_beyond_chance = (
            self.teacher_f1 - student.f1,
            self.teacher_f1 > student.f1_interval[1],
        )
        return gap > _CLEAR_GAP and (is_beyond_chance or self.agreement < _LEAST_AGREEMENT)

    def notes(self) -> list[str]:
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
