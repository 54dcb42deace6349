"""Train a model, add its rules, and calibrate and score it."""

import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.backbones import RULES, Family, public_name
from ..core.documents import fingerprint, labels_used, with_unknown
from ..core.errors import ParameterError
from ..core.history import History
from ..core.progress import Reporter, counted
from ..core.rule_sets import RuleSet
from ..core.staging import writing
from ..packages.archive import data_files
from ..packages.definition import Definition
from ..packages.references import Package
from . import families
from .devices import CPU, describe_device
from .model import Model, load_package
from .recognizer import RunSettings
from .rules.loading import Rules, stored_rules, write_rules
from .rules.training import learn_dictionary
from .scoring import Scored, score_model
from .training.further import label_changes, with_found_labels
from .training.job import TrainingJob
from .training.new_labels import new_labels, with_new_labels


@dataclass(frozen=True)
class TrainedModel:
    """A model whose files are in its job's folder.

    Attributes:
        seen: The fingerprints of the texts that it has learnt from.
        scored: Its results on held-out texts, if there are any.
        notes: What else its user should know about its scores.
    """

    definition: Definition
    history: History | None
    seen: set[str]
    scored: Scored | None = None
    notes: list[str] = field(default_factory=list)


def build(
    family: Family, job: TrainingJob, given_rules: RuleSet, running: RunSettings
) -> TrainedModel:
    """Train a backbone or, for the rules family, add a dictionary to any earlier backbone."""
    earlier, has_backbone = job.earlier, family.traits.has_backbone
    learnt = RuleSet() if has_backbone else learn_dictionary(job.training)
    rules, pipeline = given_rules + learnt + stored_rules(earlier), _pipeline(running, earlier)
    if not has_backbone and not rules:
        raise ParameterError(
            "in_folder", "no value is labelled often enough to be a term. Label more consistently."
        )
    # Faulty patterns must not wait for the end of a long run.
    Rules(rules, pipeline).predict(["A test."])
    definition, history = _train(family, job, running) if has_backbone else (_copy(job), None)
    definition = with_rules(definition, rules, pipeline, job.folder, job.reporter)
    seen = {fingerprint(document.text) for document in job.training}
    seen |= earlier.seen_texts() if earlier else set()
    if not job.validation:
        return TrainedModel(definition, history, seen)

    unused = set(definition.labels) - labels_used([*job.training, *job.validation])
    model = _open(Package(definition, job.folder), running)
    validation = with_unknown(job.validation, unused)
    scored = score_model(model, validation, job.reporter, calibrate=definition.family is family)
    notes = []
    if unscored := sorted(labels_used(job.training) - labels_used(validation)):
        notes.append(
            f"No held-out text has {', '.join(unscored)}, so the scores do not show how much of "
            "that is found. Label more texts with it."
        )
    if earlier and not definition.family.traits.is_prompted:
        texts = [document.text for document in validation]
        before, after = _open(earlier, running).predict(texts), model.predict(texts)
        notes += label_changes(validation, before, after, earlier.definition.labels)
    return TrainedModel(scored.model.package.definition, history, seen, scored, notes)


def with_rules(
    definition: Definition, rules: RuleSet, pipeline: str | None, folder: Path, reporter: Reporter
) -> Definition:
    """Put any rules among a model's files."""
    if not rules:
        return definition
    with writing(folder):
        write_rules(rules, folder)
    reporter.warning(
        "The package holds the text of "
        f"{counted(len(rules), 'term or pattern', 'terms and patterns')}. Share it only with those "
        "who may read them."
    )
    return replace(definition, rule_labels=rules.labels, spacy_pipeline=pipeline)


def _pipeline(running: RunSettings, earlier: Package | None) -> str | None:
    if name := running.arguments.spacy_pipeline:
        return str(Path(name).resolve()) if Path(name).is_dir() else name
    return earlier.definition.spacy_pipeline if earlier else None


def _open(package: Package, running: RunSettings) -> Model:
    """Open a model as Extract will run it. Only a language model is too slow without its GPU."""
    device = running.device if package.definition.family.traits.is_prompted else CPU
    arguments = running.arguments.for_running()
    return load_package(
        package, replace(running, device=device, batch_size=None, arguments=arguments)
    )


def _copy(job: TrainingJob) -> Definition:
    """Copy the backbone that rules are added to, if there is one."""
    if not job.earlier:
        return Definition(backbone=RULES, family=Family.RULES, tags=[])
    if not job.earlier.definition.is_esris:
        with writing(job.folder):
            for file in data_files(job.earlier.folder()):
                if file.suffix != ".emd":
                    shutil.copyfile(file, job.folder / file.name)
    return replace(job.earlier.definition, is_esris=False)


def _train(
    family: Family, job: TrainingJob, running: RunSettings
) -> tuple[Definition, History | None]:
    if family.traits.is_prompted:
        return families.train(family, job)
    if job.settings.arguments.vectors and not job.earlier:
        from .compact.vectors import read_pretrained

        job = replace(job, pretrained=read_pretrained(job.settings.arguments.vectors, job.reporter))
    used = labels_used(job.training)
    if job.earlier and (unused := [label for label in job.labels if label not in used]):
        job.reporter.message(f"Keeping labels that the new data lacks: {', '.join(unused)}.")
        teacher = _open(job.earlier, running).recognizer
        training, validation = (
            with_found_labels(each, teacher, unused) for each in (job.training, job.validation)
        )
        job = replace(job, training=training, validation=validation)
    if new := new_labels(job.training):
        first = _first_model(family, job, new, running).recognizer
        job = replace(job, training=with_new_labels(job.training, first, new))
    where = describe_device(job.device, job.n_threads) if family.traits.trains_on_gpu else "the CPU"
    job.reporter.message(f"Training {public_name(job.settings.backbone)} on {where}.")
    return families.train(family, job)


def _first_model(
    family: Family, job: TrainingJob, labels: frozenset[str], running: RunSettings
) -> Model:
    """Train on the texts that were labelled for some labels, beside the job's folder."""
    training = [each for each in job.training if not labels <= each.unknown_labels]
    job.reporter.message(
        f"First learning {', '.join(sorted(labels))} from {counted(len(training), 'text')}, to "
        "find that in the others."
    )
    folder = job.folder.with_name("first")
    with writing(folder):
        folder.mkdir()
    first = replace(job, training=training, validation=[], folder=folder)
    definition, _ = families.train(family, first)
    return _open(Package(definition, folder), running)
