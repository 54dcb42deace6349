"""Shared by the model tools: run settings, labelled texts and samples of unlabelled ones."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..core.backbones import Family
from ..core.documents import Document
from ..core.errors import InputError
from ..core.progress import Reporter, counted, first_few
from ..datasets.sampling import sample_texts
from ..datasets.texts import open_texts
from ..parameters.environment import Environment
from ..parameters.model_arguments import parse_arguments
from ..recognizers.devices import choose_device
from ..recognizers.recognizer import RunSettings
from ..results.record import SourceDocument


def run_settings(
    env: Environment,
    reporter: Reporter,
    model_arguments: Sequence[tuple[str, str]] | None,
    batch_size: int | None = None,
) -> RunSettings:
    """Gather how a tool's parameters say that a model should run."""
    return RunSettings(
        device=choose_device(env, reporter),
        n_threads=env.n_threads,
        batch_size=batch_size,
        arguments=parse_arguments(model_arguments),
        reporter=reporter,
    )


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """The options of every tool that reads labelled texts."""

    text_field: str | None
    label_fields: Sequence[str] | None
    encoding: str | None


@dataclass(frozen=True, kw_only=True)
class SampleOptions:
    """The options of every tool that has a model label a sample of texts."""

    in_folder: str
    text_field: str | None
    encoding: str | None
    max_words: int | None
    seed: int


def labelled_texts(source: str, options: LabelOptions, reporter: Reporter) -> list[Document]:
    """Read labelled texts, and report the summary of their labels."""
    from ..datasets.labelled import load_labelled

    documents, audit = load_labelled(
        source,
        text_field=options.text_field,
        label_fields=options.label_fields,
        encoding=options.encoding,
    )
    audit.report(len(documents), reporter)
    return documents


def unlabelled_sample(
    options: SampleOptions, labeller: Family, reporter: Reporter, excluded: Collection[str] = ()
) -> list[str]:
    """Draw the texts that a model of this family will label. `excluded` are fingerprints."""
    failures: list[str] = []

    def readable(documents: Iterable[SourceDocument]) -> Iterator[str]:
        for document in documents:
            failures.extend(filter(None, [document.failure]))
            yield document.text

    max_words = options.max_words or labeller.traits.sample_words
    with open_texts(
        options.in_folder,
        text_field=options.text_field,
        id_field=None,
        encoding=options.encoding,
        excluded=(),
    ) as source:
        texts = sample_texts(readable(source.documents), max_words, options.seed, excluded)
    if failures:
        reporter.warning(
            f"{counted(len(failures), 'document')} cannot be read: {first_few(failures)}"
        )
    if len(texts) < 2:
        raise InputError(
            f"{options.in_folder} has too few texts that are not labelled already. Give more."
        )
    reporter.message(
        f"Sampled {counted(len(texts), 'distinct text')} from {counted(source.count, 'document')}."
    )
    return texts


def with_label_case(documents: Sequence[Document], labels: Sequence[str]) -> list[Document]:
    """Give the documents' labels the letter case that a model has for them."""
    spelling = {label.casefold(): label for label in labels}

    def recased(label: str) -> str:
        return label if label in labels else spelling.get(label.casefold(), label)

    return [
        replace(
            document,
            entities=tuple(replace(each, label=recased(each.label)) for each in document.entities),
            unknown_labels=frozenset(map(recased, document.unknown_labels)),
        )
        for document in documents
    ]
