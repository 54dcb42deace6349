"""What the tools that run, score or save a model share."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.documents import Document, Entity
from ..core.errors import InputError
from ..core.evaluation import Evaluation
from ..core.history import History
from ..core.progress import Reporter, counted, first_few
from ..core.scores import Scores
from ..core.staging import staging_folder, writing
from ..datasets.sampling import sample_texts
from ..datasets.texts import SourceText, open_texts
from ..packages.saving import ModelFolder
from ..parameters.backbones import public_name
from ..parameters.environment import Environment
from ..parameters.model_arguments import parse_arguments
from ..recognizers.building import Built
from ..recognizers.devices import choose_device
from ..recognizers.recognizer import RunSettings

USUAL_WORDS, WORDS_FOR_A_LANGUAGE_MODEL = 400_000, 50_000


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


def run_settings(values: Mapping[str, Any], env: Environment, reporter: Reporter) -> RunSettings:
    """Gather how a tool's parameters say that a model should run."""
    return RunSettings(
        device=choose_device(env),
        n_threads=env.n_threads,
        batch_size=values.get("batch_size"),
        arguments=parse_arguments(values["model_arguments"]),
        reporter=reporter,
    )


def labelled_texts(source: str, values: Mapping[str, Any], reporter: Reporter) -> list[Document]:
    """Read labelled texts as a tool's parameters say, and give the summary of their labels."""
    from ..datasets.labelled import load_labelled

    documents, audit = load_labelled(
        source,
        text_field=values["text_field"],
        label_fields=values["label_fields"],
        encoding=values["encoding"],
    )
    audit.report(len(documents), reporter)
    return documents


def unlabelled_sample(
    values: Mapping[str, Any], reporter: Reporter, *, excluded: Collection[str] = (), is_slow: bool
) -> list[str]:
    """Draw the texts of `in_folder` that a model will label: fewer if it is a slow one."""
    failures: list[str] = []

    def readable(documents: Iterable[SourceText]) -> Iterator[str]:
        for document in documents:
            failures.extend(filter(None, [document.failure]))
            yield document.text

    most_words = values["max_words"] or (WORDS_FOR_A_LANGUAGE_MODEL if is_slow else USUAL_WORDS)
    with open_texts(
        values["in_folder"],
        text_field=values["text_field"],
        id_field=None,
        encoding=values["encoding"],
        excluded=(),
    ) as source:
        texts = sample_texts(readable(source.documents), most_words, values["seed"], excluded)
    if failures:
        reporter.warning(
            f"{counted(len(failures), 'document')} cannot be read: {first_few(failures)}"
        )
    if len(texts) < 2:
        raise InputError(
            f"{values['in_folder']} has too few texts that are not labelled already. Give more."
        )
    reporter.message(
        f"Sampled {counted(len(texts), 'distinct text')} from {counted(source.count, 'document')}."
    )
    return texts


def respelt(documents: Sequence[Document], labels: Sequence[str]) -> list[Document]:
    """Give the documents' labels the letter case that a model has for them."""
    spelling = {label.casefold(): label for label in labels}

    def respell(entity: Entity) -> Entity:
        if entity.label in labels:
            return entity
        return replace(entity, label=spelling.get(entity.label.casefold(), entity.label))

    return [replace(each, entities=tuple(map(respell, each.entities))) for each in documents]


@contextmanager
def staged_contents(destination: ModelFolder) -> Iterator[Path]:
    """Yield a private folder for a new model's files."""
    with staging_folder(destination.package) as staging:
        with writing(destination.path):
            (staging / "contents").mkdir()
        yield staging / "contents"


def publish(
    built: Built, contents: Path, destination: ModelFolder, reporter: Reporter
) -> TrainResult:
    """Save a new model with its page, and give its scores."""
    from ..reports.metrics import metrics_page

    evaluation = built.evaluation
    definition = replace(built.definition, scores=evaluation.exact if evaluation else None)
    about = (
        f"Backbone: {public_name(definition.backbone)}. The scores are on held-out texts, which "
        "also served to tune the model. Evaluate gives scores on new texts."
    )
    page = metrics_page(
        destination.path.name,
        [about, *built.notes],
        evaluation,
        built.documents,
        built.found,
        built.history,
    )
    with writing(destination.path):
        destination.publish(contents, definition, built.seen, page)
    if evaluation:
        report_scores(evaluation, reporter)
    else:
        reporter.warning("No text was kept back for validation, so the model has no scores.")
    for note in built.notes:
        reporter.message(note)
    reporter.message(f"Saved {destination.package}. See {destination.metrics_page.name} beside it.")
    return TrainResult(destination.path, destination.package, definition.scores, built.history)


def report_scores(evaluation: Evaluation, reporter: Reporter) -> None:
    """Give each label's scores with their counts."""
    exact, overlap = evaluation.exact, evaluation.overlap
    rows = [(label, counts, overlap.by_label[label]) for label, counts in exact.by_label.items()]
    for label, counts, loosely in (*rows, ("All labels", exact.overall, overlap.overall)):
        low, high = counts.f1_interval
        reporter.message(
            f"{label}: F1 {counts.f1:.3f} (95% interval {low:.2f} to {high:.2f}), precision "
            f"{counts.precision:.3f}, recall {counts.recall:.3f} ({counts.hits} right, "
            f"{counts.false_alarms} wrong, {counts.misses} missed); overlap F1 {loosely.f1:.3f}"
        )
