"""Extract Entities Using Deep Learning."""

from contextlib import ExitStack
from typing import Any

from ..core.errors import ParameterError
from ..core.progress import Listener
from ..datasets.texts import open_texts
from ..parameters.environment import Environment
from ..parameters.extract import EXTRACT
from ..parameters.shared import sequence_length
from ..parameters.values import Pairs, PathLike, choose
from ..pipeline.extraction import Extraction, ExtractOptions
from ..pipeline.outputs import Outputs
from ..recognizers.model import Model, open_model
from .calls import begin
from .locators import geocoder_for
from .results import TableResult


def extract_entities_using_deep_learning(
    in_folder: PathLike,
    out_table: PathLike,
    in_model_definition_file: PathLike,
    model_arguments: Pairs | None = None,
    batch_size: float | None = None,
    location_zone: str | None = None,
    in_locator: PathLike | None = None,
    text_field: str | None = None,
    address_entity: str | None = None,
    id_field: str | None = None,
    include_text: bool | str | None = True,
    primary_only: bool | str | None = False,
    out_mentions: PathLike | None = None,
    min_confidence: float | None = 0,
    locator_arguments: Pairs | None = None,
    min_match_level: str | None = None,
    date_entity: str | None = None,
    reference_date: str | None = None,
    date_order: str | None = None,
    out_map: PathLike | None = None,
    encoding: str | None = None,
    *,
    env: Environment | None = None,
    progress: Listener | None = None,
) -> TableResult:
    """Run a model over texts, and write a table or points. docs/parameters.md has the parameters.

    Raises:
        NerToolsError: A parameter, the input, the model, the locator or an output's place is at
            fault. A single document that cannot be read gets a row with the status E instead.
    """
    values, env, reporter = begin(EXTRACT, locals())
    outputs = Outputs(values, values["in_folder"], env, reporter)
    with ExitStack() as stack:
        source = stack.enter_context(
            open_texts(
                values["in_folder"],
                text_field=values["text_field"],
                id_field=values["id_field"],
                encoding=values["encoding"],
                excluded=outputs.files(),
            )
        )
        geocoder = (
            stack.enter_context(geocoder_for(values, reporter)) if values["in_locator"] else None
        )
        model = open_model(
            values["in_model_definition_file"],
            env,
            reporter,
            sequence_length=sequence_length(values),
            batch_size=values["batch_size"],
        )
        options = _options(values, model)
        reporter.message(f"The model runs on {model.runs_on}.")
        stack.enter_context(outputs.working())
        extraction = Extraction(source, model, geocoder, options, outputs, reporter)
        extraction.run()
    reporter.message(f"Saved {outputs.table.path}.")
    return TableResult.of(outputs, extraction.tally, source.count)


def _options(values: dict[str, Any], model: Model) -> ExtractOptions:
    address, date = (
        values[name] and choose(name, values[name], model.labels, "a label of the model")
        for name in ("address_entity", "date_entity")
    )
    if values["in_locator"] and not (address or model.address_entity):
        raise ParameterError(
            "address_entity",
            "the model does not say which label to geocode. Choose from: "
            f"{', '.join(model.labels)}. Or leave out the locator, for a table.",
        )
    return ExtractOptions(
        address_entity=address or model.address_entity,
        include_text=values["include_text"],
        primary_only=values["primary_only"],
        min_confidence=values["min_confidence"],
        date_entity=date,
        reference_date=values["reference_date"],
        date_order=values["date_order"],
    )
