"""Extract Entities Using Deep Learning."""

from collections.abc import Sequence

from ..core.progress import Listener, Reporter, counted
from ..datasets.texts import open_texts
from ..parameters.environment import Environment
from ..parameters.extract import EXTRACT
from ..parameters.values import Pairs, PathLike
from ..run.job import Job
from ..run.opening import open_finder
from ..run.options import ExtractOptions
from ..run.outputs import Outputs
from ..run.sources import texts_source
from .calls import Call, TableLike
from .models import run_settings
from .results import TableResult


def extract_entities_using_deep_learning(
    in_folder: TableLike,
    out_table: PathLike,
    in_model_definition_file: PathLike,
    model_arguments: Pairs | None = None,
    batch_size: float | None = None,
    location_zone: str | Sequence[str] | None = None,
    in_locator: PathLike | None = None,
    text_field: str | None = None,
    address_entity: str | Sequence[str] | None = None,
    id_field: str | None = None,
    include_text: bool | str | None = True,
    primary_only: bool | str | None = False,
    out_mentions: PathLike | None = None,
    min_confidence: float | None = 0.0,
    locator_arguments: Pairs | None = None,
    min_match_level: str | None = None,
    date_entity: str | None = None,
    reference_date: str | None = None,
    date_order: str | None = None,
    out_map: PathLike | None = None,
    encoding: str | None = None,
    out_review: PathLike | None = None,
    review_count: int | None = 100,
    address_field: str | None = None,
    update_output: bool | str | None = False,
    categories: TableLike | None = None,
    out_unmatched: PathLike | None = None,
    time_zone: str | None = None,
    *,
    env: Environment | None = None,
    progress: Listener | None = None,
) -> TableResult:
    """Run a model over texts, and write a table or points. docs/parameters.md has the parameters.

    Raises:
        NerToolsError: A parameter, the input, the model, the locator or an output's place is at
            fault. A single document that cannot be read gets a row with the status E instead.
    """
    call = Call(EXTRACT, env, progress)
    options = call.options(
        ExtractOptions,
        in_folder=in_folder,
        out_table=out_table,
        in_model_definition_file=in_model_definition_file,
        model_arguments=model_arguments,
        batch_size=batch_size,
        location_zone=location_zone,
        in_locator=in_locator,
        text_field=text_field,
        address_entity=address_entity,
        id_field=id_field,
        include_text=include_text,
        primary_only=primary_only,
        out_mentions=out_mentions,
        min_confidence=min_confidence,
        locator_arguments=locator_arguments,
        min_match_level=min_match_level,
        date_entity=date_entity,
        reference_date=reference_date,
        date_order=date_order,
        out_map=out_map,
        encoding=encoding,
        out_review=out_review,
        review_count=review_count,
        address_field=address_field,
        update_output=update_output,
        categories=categories,
        out_unmatched=out_unmatched,
        time_zone=time_zone,
    )
    env, reporter = call.env, call.reporter
    outputs = Outputs(options, options.in_folder, env)
    settings = run_settings(env, reporter, options.model_arguments, options.batch_size)
    with (
        open_texts(
            options.in_folder,
            text_field=options.text_field,
            id_field=options.id_field,
            encoding=options.encoding,
            excluded=outputs.files(),
            n_threads=env.n_threads,
            is_known=lambda *file: job.is_current(*file),
        ) as texts,
        open_finder(options, settings) as finder,
    ):
        for warning in texts.warnings:
            reporter.warning(warning)
        if finder.model:
            reporter.message(f"The model runs on {finder.model.runs_on}.")
        source = texts_source(
            texts.documents,
            texts.count,
            texts.id_field,
            texts.carried_fields,
            options=options,
            finder=finder,
            reporter=reporter,
        )
        job = Job(source, finder, outputs, options, env, reporter)
        job.run()
    found = counted(job.summary.n_entities, "entity", "entities")
    reporter.message(f"Found {found} in {counted(job.summary.n_documents, 'document')}.")
    if finder.model:
        finder.model.report_rejections()
    if texts.n_system_files:
        reporter.message(f"Skipped {counted(texts.n_system_files, 'system or hidden file')}.")
    job.summary.report(reporter)
    source.resolver.report(reporter)
    if not options.include_text:
        _say_what_is_still_held(outputs, reporter, has_fields=bool(texts.carried_fields))
    reporter.message(f"Saved {outputs.table.path}.")
    return TableResult.of(outputs, job)


def _say_what_is_still_held(outputs: Outputs, reporter: Reporter, *, has_fields: bool) -> None:
    """Users take leaving the text out for privacy, which it is not."""
    holdings = {
        "out_table": "the entities and the input's other fields" if has_fields else "the entities",
        "out_mentions": "the entities",
        "out_unmatched": "addresses",
        "out_map": "the entities",
        "out_review": "whole texts",
    }
    held = "; ".join(f"{path} holds {holdings[name]}" for name, path in outputs.paths().items())
    reporter.warning(
        f"The text is left out, but names and exact addresses may remain: {held}. Publish "
        "Incidents (ner-tools publish) makes a copy that is fit for the public."
    )
