"""Train Entity Recognition Model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.documents import Document, Entity, fingerprint
from ..core.history import History
from ..core.progress import Listener, Reporter
from ..core.scores import Scores, score
from ..core.staging import staging_folder, writing
from ..datasets.labelled import load_labelled
from ..datasets.splitting import split_validation
from ..packages.references import Package
from ..packages.saving import ModelFolder, write_seen_texts
from ..parameters.environment import Environment
from ..parameters.shared import sequence_length
from ..parameters.train import TRAIN
from ..parameters.values import Pairs, PathLike, choose
from ..recognizers.devices import CPU, choose_device
from ..recognizers.model import open_package, usual_address_label
from ..recognizers.training.settings import TrainingSettings
from ..recognizers.transformer.loading import load_tagger
from ..reports.metrics import metrics_page
from .calls import begin

_POOR_F1 = 0.3


@dataclass(frozen=True)
class TrainResult:
    """A trained model. Pass it as it is wherever a model is wanted.

    Attributes:
        out_model: The model's folder.
        out_model_file: Its .dlpk.
        scores: Its scores on the validation texts, if there were any.
    """

    out_model: Path
    out_model_file: Path
    scores: Scores | None
    history: History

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
    validation_percentage: float | None = 10,
    stop_training: bool | str | None = True,
    make_trainable: bool | str | None = True,
    text_field: str | None = None,
    prompt: str | None = None,
    label_fields: str | Sequence[str] | None = None,
    seed: int | None = 42,
    encoding: str | None = None,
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
    device = choose_device(env)
    if values["prompt"]:
        reporter.warning("The prompt is ignored: a text encoder takes none.")
    training, validation = _labelled_texts(values, reporter)
    earlier = None
    if values["pretrained_model_file"]:
        earlier = open_package(values["pretrained_model_file"], env.n_threads, reporter)
    address = _address_entity(values["address_entity"], training, earlier, reporter)

    from ..recognizers.transformer.training import train_transformer

    with staging_folder(destination.package) as staging:
        contents = staging / "contents"
        with writing(destination.path):
            contents.mkdir()
        definition, history = train_transformer(
            training,
            validation,
            _settings(values),
            earlier,
            contents,
            device=device,
            n_threads=env.n_threads,
            reporter=reporter,
        )
        # The scores are those of the saved model, as a CPU will run it.
        tagger, _ = load_tagger(contents, definition, CPU, env.n_threads, None, None)
        found = tagger.predict([document.text for document in validation])
        del tagger
        scores = _scores(training, validation, found)
        definition = replace(definition, address_entity=address, scores=scores)
        page = metrics_page(destination.path.name, definition, history, scores, validation, found)
        with writing(destination.path):
            seen = (fingerprint(document.text) for document in training)
            write_seen_texts(contents, seen, earlier.folder() if earlier else None)
            destination.publish(contents, definition, page)
    _report_scores(scores, reporter)
    reporter.message(f"Saved {destination.package}. See {destination.metrics_page.name} beside it.")
    return TrainResult(destination.path, destination.package, scores, history)


def _labelled_texts(
    values: dict[str, Any], reporter: Reporter
) -> tuple[list[Document], list[Document]]:
    documents, audit = load_labelled(
        values["in_folder"],
        text_field=values["text_field"],
        label_fields=values["label_fields"],
        encoding=values["encoding"],
    )
    audit.report(len(documents), reporter)
    training, validation = split_validation(
        documents, values["validation_percentage"], values["seed"]
    )
    reporter.message(f"Texts: {len(training):,} to train on, {len(validation):,} to validate on.")
    return training, validation


def _settings(values: dict[str, Any]) -> TrainingSettings:
    return TrainingSettings(
        backbone=values["model_backbone"],
        max_epochs=values["max_epochs"],
        batch_size=values["batch_size"],
        learning_rate=values["learning_rate"],
        sequence_length=sequence_length(values),
        stop_early=values["stop_training"],
        train_backbone=values["make_trainable"],
        seed=values["seed"],
    )


def _address_entity(
    asked: str | None, documents: Sequence[Document], earlier: Package | None, reporter: Reporter
) -> str | None:
    labels = {entity.label for document in documents for entity in document.entities}
    labels.update(earlier.definition.labels if earlier else ())
    if asked:
        return choose("address_entity", asked, sorted(labels), "a label of the data")
    address = (earlier and earlier.definition.address_entity) or usual_address_label(sorted(labels))
    reporter.message(f"Address entity: {address or 'none; set address_entity to get points'}.")
    return address or None


def _scores(
    training: Sequence[Document], validation: Sequence[Document], found: Sequence[Sequence[Entity]]
) -> Scores | None:
    """Score the labels of the data. It cannot judge those kept from an earlier model."""
    labels = {entity.label for document in training for entity in document.entities}
    judged = ([entity for entity in entities if entity.label in labels] for entities in found)
    return score((document.entities for document in validation), judged) if validation else None


def _report_scores(scores: Scores | None, reporter: Reporter) -> None:
    if scores is None:
        reporter.warning("No text was kept back for validation, so the model has no scores.")
        return
    for label, counts in (*scores.by_label.items(), ("All labels", scores.overall)):
        reporter.message(
            f"{label}: F1 {counts.f1:.3f}, precision {counts.precision:.3f}, recall "
            f"{counts.recall:.3f} ({counts.hits} right, {counts.false_alarms} wrong, "
            f"{counts.misses} missed)"
        )
    if scores.overall.support and scores.overall.f1 < _POOR_F1:
        reporter.warning("The model finds few entities. Label more texts, or raise max_epochs.")
