"""Jobs of an odd shape, at one size and at ten times that."""

import random

from .common import NER_TOOLS, measure, run_parts, varied_reports, write_rows, write_table
from .compact import madison_models

SHORT_REPORT_CHARACTERS = 500
OPTIONS = ["--parallel-processing-factor", 1, "--overwrite-output", "--quiet"]


def compare(what, size, command_for):
    for count in (size, 10 * size):
        cost = measure(*NER_TOOLS, *command_for(count), *OPTIONS)
        print(f"{count:,} {what}: {cost.cpu_seconds:.1f} CPU s, {cost.megabytes:.0f} MB")


def rules(work):
    terms = write_rows(work / "terms.csv", [["Label", "Term"], ["Address", "Elm St"]])
    measure(*NER_TOOLS, "train", terms, work / "terms", "--model-backbone", "rules", *OPTIONS)
    return work / "terms"


def values(data, work):
    def command(count):
        rows = [["Text", "Item"]]
        for row in range(10):
            items = [f"item{row}x{number}" for number in range(count)]
            rows.append([" and ".join(items), "; ".join(items)])
        table = write_rows(work / "values.csv", rows)
        return "train", table, work / "values", "--model-backbone", "rules"

    compare("values in each text of a table, to Train", 250, command)


def fields(data, work):
    model = rules(work)

    def command(count):
        rows = [["Text", *(f"F{number}" for number in range(count))], ["On Elm St.", *"x" * count]]
        return "extract", write_rows(work / "wide.csv", rows), work / f"wide{count}.gdb/rows", model

    compare("fields, to a geodatabase", 190, command)


def coordinates(data, work):
    model, rng = rules(work), random.Random(0)

    def command(count):
        sightings = (
            f"Seen at {rng.uniform(1, 60):.4f}N {rng.uniform(1, 170):.4f}W." for _ in range(count)
        )
        table = write_table([" ".join(sightings)], work / "positions.csv")
        return "extract", table, work / "positions.gpkg", model, "--in-locator", "world"

    measure(*NER_TOOLS, *command(1), *OPTIONS)  # Builds `world`.
    compare("positions in one text", 1000, command)


def long_text(data, work):
    _, models = next(madison_models(data, work, 1))

    def command(count):
        text = " ".join(varied_reports(data, count // SHORT_REPORT_CHARACTERS))[:count]
        table = write_table([text], work / "long.csv")
        return "extract", table, work / "long.gpkg", models["student"]

    compare("characters in one text, to a student", 1_000_000, command)


if __name__ == "__main__":
    run_parts(__doc__, values, fields, coordinates, long_text)
