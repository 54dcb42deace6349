"""A nightly export, and the run that brings a layer up to date with it."""

import pytest

import ner_tools

from ..helpers import write_csv

MONDAY = {
    "A1": "A theft at 212 Elm St on Monday at 14:30.",
    "A2": "A robbery at 305 Main St with a knife. He was stopped at 150 Canal Blvd.",
    "A3": "A fraud at 7 Nowhere Ln.",
    "A4": "A burglary at 468 Harbor Ave.",
}
BY_HAND = (-100.0123, 41.5044)


@pytest.fixture
def update(tmp_path, rules, locator, log):
    def run(reports, output="out.gpkg", model=rules, **options):
        rows = ([case, text, "2025-03-04", "007"] for case, text in reports.items())
        table = write_csv(tmp_path / "export.csv", ["Case", "Text", "Filed", "Beat"], *rows)
        options = {
            "in_locator": locator,
            "id_field": "Case",
            "update_output": True,
            "date_entity": "When",
            "reference_date": "Filed",
            "env": ner_tools.Environment(parallel_processing_factor=1),
        } | options
        log.clear()
        return ner_tools.extract_entities_using_deep_learning(
            table, tmp_path / output, model, progress=log, **options
        )

    return run


def addresses(rows, case):
    return sorted(
        (row["Address"], int(row["Is_primary"])) for row in rows if row["Source_ID"] == case
    )
