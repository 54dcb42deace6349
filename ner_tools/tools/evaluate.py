"""Evaluate Entity Recognition Model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.documents import Document, fingerprint, labels_used
from ..core.errors import InputError
from ..core.evaluation import Evaluation
from ..core.progress import Listener, counted
from ..core.staging import check_file, whole_file
from ..parameters.environment import Environment
from ..parameters.improving import EVALUATE
from ..parameters.values import Pairs, PathLike
from ..recognizers.model import Model, open_model
from ..recognizers.scoring import score_model
from ..reports.metrics import metrics_page
from .calls import Call
from .models import LabelOptions, labelled_texts, run_settings, with_label_case
from .new_models import report_scores


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(LabelOptions):
    """Evaluate's checked parameters."""

    in_labels: str
    in_model_definition_file: str
    out_report: str | None
    model_arguments: list[tuple[str, str]] | None


@dataclass(frozen=True)
class EvaluateResult(Evaluation):
    """A model's scores.

    Attributes:
        n_seen: The number of the texts that the model was trained on.
    """

    n_seen: int
    out_report: Path | None


def evaluate_entity_recognition_model(
    in_labels: PathLike,
    in_model_definition_file: PathLike,
    out_report: PathLike | None = None,
    model_arguments: Pairs | None = None,
    text_field: str | None = None,
    label_fields: str | Sequence[str] | None = None,
    encoding: str | None = None,
    *,
    env: Environment | None = None,
    progress: Listener | None = None,
) -> EvaluateResult:
    """Score a model against labelled texts. docs/parameters.md describes the parameters.

    Raises:
        NerToolsError: A parameter, the labels, the model or the report's place is at fault.
    """
    call = Call(EVALUATE, env, progress)
    options = call.options(
        EvaluateOptions,
        in_labels=in_labels,
        in_model_definition_file=in_model_definition_file,
        out_report=out_report,
        model_arguments=model_arguments,
        text_field=text_field,
        label_fields=label_fields,
        encoding=encoding,
    )
    env, reporter = call.env, call.reporter
    report = Path(options.out_report) if options.out_report else None
    if report:
        check_file(report, overwrite=env.overwrite_output)
    documents = labelled_texts(options.in_labels, options, reporter)
    model = open_model(
        options.in_model_definition_file,
        run_settings(env, reporter, options.model_arguments),
    )
    reporter.message(f"The model runs on {model.runs_on}.")
    documents, warnings = _in_the_models_labels(documents, model, options.in_labels)
    seen = model.package.seen_texts()
    if n_seen := sum(fingerprint(document.text) in seen for document in documents):
        warnings.append(
            f"The model was trained on {n_seen:,} of these {counted(len(documents), 'text')}, so "
            "its scores are too high. Evaluate it on texts that it has not seen."
        )

    scored = score_model(model, documents, reporter)
    evaluation = scored.evaluation
    report_scores(evaluation, reporter)
    reporter.message(
        f"Token accuracy {evaluation.token_accuracy:.3f}. Expected error of the confidence "
        f"{evaluation.calibration_error:.3f}."
    )
    for warning in warnings:
        reporter.warning(warning)
    if report:
        name = Path(options.in_model_definition_file).stem
        with whole_file(report, overwrite=env.overwrite_output) as staged:
            page = metrics_page(name, warnings, evaluation, documents, scored.found, n_seen=n_seen)
            staged.write_text(page, encoding="utf-8", errors="replace")
        reporter.message(f"Saved {report}.")
    return EvaluateResult(**vars(evaluation), n_seen=n_seen, out_report=report)


def _in_the_models_labels(
    documents: Sequence[Document], model: Model, source: str
) -> tuple[list[Document], list[str]]:
    """Spell the labels as the model does, and return warnings about those that one side lacks."""
    documents = with_label_case(documents, model.labels)
    used = labels_used(documents)
    if used.isdisjoint(model.labels):
        raise InputError(
            f"{source} has the labels {', '.join(sorted(used))}, and the model has "
            f"{', '.join(model.labels)}. Rename the labels, or choose another model."
        )
    warnings = []
    if unknown := sorted(used.difference(model.labels)):
        warnings.append(
            f"The model lacks these labels, which count as missed: {', '.join(unknown)}."
        )
    if unused := [label for label in model.labels if label not in used]:
        warnings.append(
            "The texts lack these labels, so any that are found count as wrong: "
            f"{', '.join(unused)}."
        )
    return documents, warnings
