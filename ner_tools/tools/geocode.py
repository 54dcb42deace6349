"""Geocode Entities."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..core.progress import SILENT, Listener
from ..gis.reading import open_table
from ..parameters.environment import Environment
from ..parameters.locating import GEOCODE
from ..parameters.values import Pairs, PathLike
from ..pipeline.outputs import Outputs
from ..pipeline.rematching import Rematching, locate
from ..pipeline.workers import Work, spread
from ..pipeline.working_folder import job_identity
from .calls import begin
from .locators import geocoder_for
from .results import TableResult

_USUAL_ADDRESS_FIELDS = ("Address", "Location", "LOC")


def geocode_entities(
    in_table: PathLike,
    out_table: PathLike,
    in_locator: PathLike,
    address_field: str | None = None,
    location_zone: str | None = None,
    locator_arguments: Pairs | None = None,
    min_match_level: str | None = None,
    primary_only: bool | str | None = False,
    out_map: PathLike | None = None,
    encoding: str | None = None,
    *,
    env: Environment | None = None,
    progress: Listener | None = None,
) -> TableResult:
    """Geocode a table's addresses. docs/parameters.md describes the parameters.

    Raises:
        NerToolsError: A parameter, the table, the locator or an output's place is at fault.
    """
    values, env, reporter = begin(GEOCODE, locals())
    outputs = Outputs(values, values["in_table"], env, reporter)
    expected = [values["address_field"]] if values["address_field"] else _USUAL_ADDRESS_FIELDS
    table = open_table(values["in_table"], expected=expected, encoding=values["encoding"])
    column = table.column("address_field", values["address_field"], _USUAL_ADDRESS_FIELDS)
    job = job_identity(values, values["in_table"], values["in_locator"])
    with geocoder_for(values, reporter) as geocoder, outputs.working(job):
        run = Rematching(
            table, column, geocoder, outputs, reporter, primary_only=values["primary_only"]
        )
        opener = partial(_locating, values) if geocoder.is_local else None
        run.run(partial(spread, partial(locate, geocoder), opener, env.n_threads))
    reporter.message(f"Saved {outputs.table.path}.")
    return TableResult.of(outputs, run.tally, run.tally.documents.total())


@contextmanager
def _locating(values: dict[str, Any]) -> Iterator[Work]:
    with geocoder_for(values, SILENT) as geocoder:
        yield partial(locate, geocoder)
