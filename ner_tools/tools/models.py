"""What the tools that run, score or save a model share."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.documents import Document, Entity
from ..core.errors import InputError
from ..core.evaluation import Evaluation
from ..core.progress import Reporter, counted, first_few
from ..core.staging import staging_folder, writing
from ..datasets.sampling import sample_texts
from ..datasets.texts import SourceText, open_texts
from ..packages.saving import ModelFolder
from ..parameters.environment import Environment
from ..parameters.model_arguments import parse_arguments
from ..recognizers.calibration import fit_calibration
from ..recognizers.devices import choose_device
from ..recognizers.model import Model
from ..recognizers.recognizer import RunSettings
from ..recognizers.teaching import Lessons

USUAL_WORDS, WORDS_FOR_A_LANGUAGE_MODEL = 400_000, 50_000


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


def calibrated(model: Model, documents: Sequence[Document], answers: Lessons) -> Model:
    """Return a new model with its confidence fitted to its answers for held-out documents."""
    calibration = fit_calibration(documents, only_labels_of(documents, answers.found))
    definition = replace(model.package.definition, calibration=calibration)
    return replace(model, package=replace(model.package, definition=definition))


def only_labels_of(
    documents: Sequence[Document], found: Sequence[Sequence[Entity]]
) -> list[list[Entity]]:
    """Leave out the entities of labels that the documents cannot judge, as they never use them."""
    labels = {entity.label for document in documents for entity in document.entities}
    return [[entity for entity in entities if entity.label in labels] for entities in found]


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
