"""Train Entity Recognition Model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.backbones import DEFAULT_BACKBONE, MISTRAL, RULES, Family
from ..core.choices import choose
from ..core.documents import Document, fingerprint
from ..core.errors import InputError, ParameterError
from ..core.progress import Listener
from ..datasets.label_descriptions import read_descriptions
from ..datasets.rule_files import holds_rules, read_rules
from ..datasets.splitting import split_validation
from ..packages.references import Package
from ..packages.saving import ModelFolder
from ..parameters.environment import Environment
from ..parameters.train import TRAIN, validation_percentage_for
from ..parameters.values import Pairs, PathLike
from ..recognizers import families
from ..recognizers.building import build
from ..recognizers.model import default_address_label, open_package
from ..recognizers.recognizer import RunSettings
from ..recognizers.training.further import same_backbone
from ..recognizers.training.job import TrainingJob, TrainingSettings
from ..reports.conclusion import poor_model_warning
from .calls import Call
from .models import LabelOptions, labelled_texts, run_settings, with_label_case
from .new_models import TrainResult, save_model, staged_contents

# Where most texts were learnt before, the few new ones must not all be spent on validation.
_MAX_PERCENTAGE_OF_NEW = 25


@dataclass(frozen=True, kw_only=True)
class TrainOptions(LabelOptions):
    """Train's checked parameters."""

    in_folder: str
    out_model: str
    pretrained_model_file: str | None
    address_entity: str | None
    max_epochs: int | None
    model_backbone: str | None
    batch_size: int | None
    model_arguments: list[tuple[str, str]] | None
    learning_rate: float | None
    validation_percentage: float | None
    stop_training: bool
    make_trainable: bool
    prompt: str | None
    seed: int
    patterns: list[str] | None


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
    call = Call(TRAIN, env, progress)
    options = call.options(
        TrainOptions,
        in_folder=in_folder,
        out_model=out_model,
        pretrained_model_file=pretrained_model_file,
        address_entity=address_entity,
        max_epochs=max_epochs,
        model_backbone=model_backbone,
        batch_size=batch_size,
        model_arguments=model_arguments,
        learning_rate=learning_rate,
        validation_percentage=validation_percentage,
        stop_training=stop_training,
        make_trainable=make_trainable,
        text_field=text_field,
        prompt=prompt,
        label_fields=label_fields,
        seed=seed,
        encoding=encoding,
        patterns=patterns,
    )
    env, reporter = call.env, call.reporter
    destination = ModelFolder(Path(options.out_model))
    destination.check_free(overwrite=env.overwrite_output)
    running = run_settings(env, reporter, options.model_arguments)
    rules = read_rules(options.patterns or (), options.encoding)
    only_rules = str(options.model_backbone).lower() == RULES
    documents: list[Document] = []
    source, encoding = options.in_folder, options.encoding
    descriptions = {} if options.text_field else read_descriptions(source, encoding)
    if only_rules and not options.text_field and holds_rules(source, encoding):
        rules, descriptions = rules + read_rules([source], encoding), {}
    elif not descriptions:
        documents = labelled_texts(source, options, reporter)
    earlier = None
    if options.pretrained_model_file:
        earlier = open_package(options.pretrained_model_file, env.n_threads, reporter)
        documents = with_label_case(documents, earlier.definition.labels)
    settings, family = _settings(options, running, None if only_rules else earlier)
    if descriptions and not family.traits.is_prompted:
        raise ParameterError(
            "model_backbone",
            f"a {family.traits.noun} cannot learn from the descriptions of labels. Choose a chat "
            "model such as mistral, or give labelled texts.",
        )
    percentage = validation_percentage_for(options.validation_percentage, family)
    training, validation = _split(documents, percentage, options.seed, earlier)
    if documents:
        reporter.message(
            f"Texts: {len(training):,} to train on, {len(validation):,} to validate on."
        )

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
            descriptions=descriptions,
        )
        labels = [*job.labels, *rules.labels, *(earlier.definition.rule_labels if earlier else ())]
        _check_labels(labels)
        address = _address_entity(options.address_entity, labels, job)
        trained = build(family, job, rules, running)
        trained = replace(trained, definition=replace(trained.definition, address_entity=address))
        result = save_model(trained, contents, destination, call)
    if trained.scored and (warning := poor_model_warning(trained.scored.evaluation)):
        reporter.warning(warning)
    return result


def _settings(
    options: TrainOptions, running: RunSettings, earlier: Package | None
) -> tuple[TrainingSettings, Family]:
    backbone = same_backbone(earlier, options.model_backbone) if earlier else options.model_backbone
    settings = TrainingSettings(
        backbone=backbone or (MISTRAL if running.arguments.server else DEFAULT_BACKBONE),
        arguments=running.arguments,
        max_epochs=options.max_epochs,
        batch_size=options.batch_size,
        learning_rate=options.learning_rate,
        stop_early=options.stop_training,
        train_backbone=options.make_trainable,
        prompt=options.prompt,
        seed=options.seed,
    )
    family = earlier.definition.family if earlier else families.family_of(settings)
    running.arguments.check(family, is_training=True)
    if settings.prompt and not family.traits.is_prompted:
        running.reporter.warning(f"The prompt is ignored: a {family.traits.noun} takes none.")
    return settings, family


def _split(
    documents: Sequence[Document], percentage: float, seed: int, earlier: Package | None
) -> tuple[list[Document], list[Document]]:
    """Return training and validation texts. An earlier model has learnt none of the latter."""
    seen = earlier.seen_texts() if earlier else set()
    learnt = [each for each in documents if fingerprint(each.text) in seen]
    new = [each for each in documents if fingerprint(each.text) not in seen]
    of_new = percentage * len(documents) / max(len(new), 1)
    of_new = min(of_new, max(percentage, _MAX_PERCENTAGE_OF_NEW)) if learnt else percentage
    training, validation = split_validation(new, of_new, seed)
    return [*training, *learnt], validation


def _check_labels(labels: Sequence[str]) -> None:
    for label in labels:
        if any("\ud800" <= char <= "\udfff" for char in label):
            raise InputError(
                f"The label {label!a} holds half of a character (a lone surrogate), which no "
                "output can store. Rename it in the labelled texts or the patterns."
            )


def _address_entity(asked: str | None, labels: Sequence[str], job: TrainingJob) -> str | None:
    if asked:
        return choose("address_entity", asked, sorted(set(labels)), "a label of the data")
    address = (job.earlier and job.earlier.definition.address_entity) or default_address_label(
        sorted(labels)
    )
    job.reporter.message(f"Address entity: {address or 'none; set address_entity to get points'}.")
    return address or None
