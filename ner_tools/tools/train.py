"""Train Entity Recognition Model."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.documents import Document, Entity, fingerprint
from ..core.errors import ParameterError
from ..core.evaluation import Evaluation, evaluate
from ..core.history import History
from ..core.progress import Listener, Reporter, counted
from ..core.rule_sets import RuleSet
from ..core.scores import Scores, score
from ..core.staging import writing
from ..datasets.rule_files import holds_rules, read_rules
from ..datasets.splitting import split_validation
from ..packages.definition import Definition
from ..packages.references import Package
from ..packages.saving import ModelFolder
from ..parameters.backbones import DEFAULT_BACKBONE, MISTRAL, RULES, Family, public_name
from ..parameters.environment import Environment
from ..parameters.train import TRAIN, validation_percentage_for
from ..parameters.values import Pairs, PathLike, choose
from ..recognizers import families
from ..recognizers.devices import CPU, describe_device
from ..recognizers.model import Model, load_package, open_package, usual_address_label
from ..recognizers.recognizer import RunSettings
from ..recognizers.rules.loading import Rules, stored_rules, write_rules
from ..recognizers.rules.training import learn_dictionary
from ..recognizers.teaching import take_lessons
from ..recognizers.training.job import TrainingJob, TrainingSettings
from ..recognizers.training.rehearsal import with_old_labels
from ..reports.metrics import metrics_page
from .calls import begin
from .models import (
    calibrated,
    labelled_texts,
    only_labels_of,
    report_scores,
    run_settings,
    staged_contents,
)

_POOR_F1 = 0.3


@dataclass(frozen=True)
class TrainResult:
    """A trained model. Pass it as it is wherever a model is wanted.

    Attributes:
        out_model: The model's folder.
        out_model_file: Its .dlpk.
        scores: Its scores on the validation texts, if there were any.
        history: Its epochs, if it is a network.
    """

    out_model: Path
    out_model_file: Path
    scores: Scores | None
    history: History | None

    def __fspath__(self) -> str:
        return str(self.out_model_file)


def train_entity_recognition_model(
    in_folder: PathLike,
    out_model: PathLike,
    pretrained_model_file: PathLike | None = None,
    address_entity: str | None = None,
    max_epochs: int | None = None,
    model_backbone: PathLike | None = None,
    batch_size: float | None = None,
    model_arguments: Pairs | None = None,
    learning_rate: float | None = None,
    validation_percentage: float | None = None,
    stop_training: bool | str | None = True,
    make_trainable: bool | str | None = True,
    text_field: str | None = None,
    prompt: str | None = None,
    label_fields: str | Sequence[str] | None = None,
    seed: int | None = 42,
    encoding: str | None = None,
    patterns: PathLike | Sequence[PathLike] | None = None,
    *,
    env: Environment | None = None,
    progress: Listener | None = None,
) -> TrainResult:
    """Train a model to find entities. docs/parameters.md describes the parameters.

    Raises:
        NerToolsError: A parameter, the labels, the backbone or the output's place is at fault.
    """
    values, env, reporter = begin(TRAIN, locals())
    destination = ModelFolder(Path(values["out_model"]))
    destination.check_free(overwrite=env.overwrite_output)
    running = run_settings(values, env, reporter)
    rules = read_rules(values["patterns"] or (), values["encoding"])
    only_rules = str(values["model_backbone"]).lower() == RULES
    documents: list[Document] = []
    if (
        only_rules
        and not values["text_field"]
        and holds_rules(values["in_folder"], values["encoding"])
    ):
        rules += read_rules([values["in_folder"]], values["encoding"])
    else:
        documents = labelled_texts(values["in_folder"], values, reporter)
    earlier = None
    if values["pretrained_model_file"]:
        earlier = open_package(values["pretrained_model_file"], env.n_threads, reporter)
    settings, family = _settings(values, running, None if only_rules else earlier)
    percentage = validation_percentage_for(values["validation_percentage"], family)
    training, validation = split_validation(documents, percentage, values["seed"])
    if documents:
        reporter.message(
            f"Texts: {len(training):,} to train on, {len(validation):,} to validate on."
        )
    if family is Family.RULES:
        rules += learn_dictionary(training)
    rules += stored_rules(earlier)
    pipeline = _pipeline(running, earlier)
    # Faulty patterns must not wait for the end of a long run.
    Rules(rules, pipeline).predict(["A test."])

    with staged_contents(destination) as contents:
        job = TrainingJob(
            training=training,
            validation=validation,
            settings=settings,
            folder=contents,
            device=running.device,
            n_threads=env.n_threads,
            reporter=reporter,
            earlier=earlier,
        )
        address = _address_entity(values["address_entity"], [*job.labels, *rules.labels], job)
        before = _answers_before(job, running)
        definition, history = _trained(family, job, running)
        definition = replace(definition, address_entity=address)
        with writing(destination.path):
            definition = _with_rules(definition, rules, pipeline, job)
        definition, evaluation, found = _validated(
            definition, job, running, keeps_backbone=bool(earlier) and family is Family.RULES
        )
        notes = [
            f"Backbone: {public_name(definition.backbone)}. The scores are on the validation "
            "texts, which also chose the epoch and calibrated the confidence. Evaluate gives "
            "scores on new texts.",
            *_changes(validation, before, found, earlier),
        ]
        page = metrics_page(destination.path.name, notes, evaluation, validation, found, history)
        seen = {fingerprint(document.text) for document in training}
        with writing(destination.path):
            destination.publish(
                contents, definition, seen | (earlier.seen_texts() if earlier else set()), page
            )
    for note in notes[1:]:
        reporter.message(note)
    _report(evaluation, reporter)
    reporter.message(f"Saved {destination.package}. See {destination.metrics_page.name} beside it.")
    return TrainResult(destination.path, destination.package, definition.scores, history)


def _settings(
    values: dict[str, Any], running: RunSettings, earlier: Package | None
) -> tuple[TrainingSettings, Family]:
    backbone = (
        _same_backbone(earlier, values["model_backbone"]) if earlier else values["model_backbone"]
    )
    settings = TrainingSettings(
        backbone=backbone or (MISTRAL if running.arguments.server else DEFAULT_BACKBONE),
        arguments=running.arguments,
        max_epochs=values["max_epochs"],
        batch_size=values["batch_size"],
        learning_rate=values["learning_rate"],
        stop_early=values["stop_training"],
        train_backbone=values["make_trainable"],
        prompt=values["prompt"],
        seed=values["seed"],
    )
    family = earlier.definition.family if earlier else families.family_of(settings)
    running.arguments.check(family, is_training=True)
    if settings.prompt and family is not Family.LANGUAGE_MODEL:
        running.reporter.warning(f"The prompt is ignored: a {family.value} takes none.")
    return settings, family


def _same_backbone(earlier: Package, asked: str | None) -> str:
    own = earlier.definition.backbone
    # The hub knows many models both with and without their owner's name.
    if len({public_name(name).rpartition("/")[2].lower() for name in (own, asked or own)}) > 1:
        raise ParameterError(
            "model_backbone",
            f"the pretrained model has the backbone {own}, not {asked}. Leave model_backbone "
            "empty to train it further, or leave out the pretrained model.",
        )
    return own


def _pipeline(running: RunSettings, earlier: Package | None) -> str | None:
    if name := running.arguments.spacy_pipeline:
        return str(Path(name).resolve()) if Path(name).is_dir() else name
    return earlier.definition.spacy_pipeline if earlier else None


def _address_entity(asked: str | None, labels: Sequence[str], job: TrainingJob) -> str | None:
    if asked:
        return choose("address_entity", asked, sorted(set(labels)), "a label of the data")
    address = (job.earlier and job.earlier.definition.address_entity) or usual_address_label(
        sorted(labels)
    )
    job.reporter.message(f"Address entity: {address or 'none; set address_entity to get points'}.")
    return address or None


def _open(package: Package, running: RunSettings) -> Model:
    """Open a model as Extract will run it. Only a language model is too slow without its GPU."""
    device = running.device if package.definition.family is Family.LANGUAGE_MODEL else CPU
    arguments = running.arguments.for_running()
    return load_package(
        package, replace(running, device=device, batch_size=None, arguments=arguments)
    )


def _answers_before(job: TrainingJob, running: RunSettings) -> list[list[Entity]]:
    if not job.earlier or job.earlier.definition.family is Family.LANGUAGE_MODEL:
        return []
    return _open(job.earlier, running).predict(document.text for document in job.validation)


def _trained(
    family: Family, job: TrainingJob, running: RunSettings
) -> tuple[Definition, History | None]:
    earlier = job.earlier
    if family is Family.RULES:
        if not earlier:
            return Definition(backbone=RULES, family=family, tags=[]), None
        if not earlier.definition.is_esris:
            with writing(job.folder):
                shutil.copytree(
                    earlier.folder(),
                    job.folder,
                    ignore=shutil.ignore_patterns("*.emd"),
                    dirs_exist_ok=True,
                )
        return replace(earlier.definition, is_esris=False), None
    used = {entity.label for document in job.training for entity in document.entities}
    unused = [label for label in job.labels if label not in used]
    if earlier and unused and family is not Family.LANGUAGE_MODEL:
        job.reporter.message(f"Keeping labels that the new data lacks: {', '.join(unused)}.")
        teacher = _open(earlier, running).recognizer
        training, validation = (
            with_old_labels(each, teacher, unused) for each in (job.training, job.validation)
        )
        job = replace(job, training=training, validation=validation)
    if family is not Family.LANGUAGE_MODEL:
        where = "the CPU" if family is Family.SPACY else describe_device(job.device, job.n_threads)
        job.reporter.message(f"Training {public_name(job.settings.backbone)} on {where}.")
    return families.train(family, job)


def _with_rules(
    definition: Definition, rules: RuleSet, pipeline: str | None, job: TrainingJob
) -> Definition:
    if not rules:
        if definition.family is Family.RULES:
            raise ParameterError(
                "in_folder",
                "no value is labelled often enough to be a term. Label more consistently.",
            )
        return definition
    write_rules(rules, job.folder)
    job.reporter.warning(
        "The package holds the text of "
        f"{counted(len(rules), 'term or pattern', 'terms and patterns')}. Share it only with those "
        "who may read them."
    )
    return replace(definition, rule_labels=rules.labels, spacy_pipeline=pipeline)


def _validated(
    definition: Definition, job: TrainingJob, running: RunSettings, *, keeps_backbone: bool
) -> tuple[Definition, Evaluation | None, list[list[Entity]]]:
    """Calibrate and score the saved model."""
    if not job.validation:
        return definition, None, []
    model = _open(Package(definition, job.folder), running)
    answers = take_lessons(model, [each.text for each in job.validation], "Scoring", job.reporter)
    if not keeps_backbone:
        model = calibrated(model, job.validation, answers)
    found = model.finished(answers.texts, answers.found)
    model.warn_of_failures(found)
    model.report_rejections()
    # The data cannot judge the labels that only an earlier model or the rules have.
    evaluation = evaluate(job.validation, only_labels_of([*job.training, *job.validation], found))
    return replace(model.package.definition, scores=evaluation.exact), evaluation, found


def _changes(
    validation: Sequence[Document],
    before: Sequence[Sequence[Entity]],
    after: Sequence[Sequence[Entity]],
    earlier: Package | None,
) -> list[str]:
    """Compare each of the earlier model's labels before and after."""
    if not earlier or not before:
        return []
    truth = [document.entities for document in validation]
    old, new, kept = (
        score(truth, before).by_label,
        score(truth, after).by_label,
        score(before, after).by_label,
    )
    changes = []
    for label in earlier.definition.labels:
        if label in old and old[label].support:
            changes.append(f"{label}: F1 {old[label].f1:.3f} before, {new[label].f1:.3f} now.")
        elif label in kept:
            changes.append(
                f"{label}, which the new data lacks: {kept[label].hits} of the earlier model's "
                f"{counted(kept[label].support, 'entity', 'entities')} are still found."
            )
    return changes


def _report(evaluation: Evaluation | None, reporter: Reporter) -> None:
    if evaluation is None:
        reporter.warning("No text was kept back for validation, so the model has no scores.")
        return
    report_scores(evaluation, reporter)
    if evaluation.exact.overall.support and evaluation.exact.overall.f1 < _POOR_F1:
        reporter.warning(
            "The model finds few entities. Label more texts, or choose another backbone."
        )
