"""The analyst's week: a record's own address beside its text, and a nightly update."""

import hashlib
import re
import time
from collections import Counter

import ner_tools

from .common import ONE_CORE, madison_locator, run_parts, varied_reports, write_rows

N_STORED, N_NEW = 100_000, 100
REASONS = {
    "only a long street": "reaches",
    "a street or place that the centrelines lack": "has no street",
    "a number that they lack": "has no (block|number)",
}


def model(data, work, backbone):
    folder = work / f"madison-{backbone}"
    if not folder.exists():
        ner_tools.train_entity_recognition_model(
            data / "madison/labelled", folder, model_backbone=backbone, env=ONE_CORE
        )
    return folder


def placed_share(table):
    """Return the share of reports with a point: of all, and of the reported half."""
    rows = table.to_dataframe().query("Is_primary == 1")
    is_reported = [
        hashlib.sha256(str(each).encode()).digest()[0] % 2 == 1 for each in rows.IncidentID
    ]
    return (rows.Status == "M").mean(), (rows.Status[is_reported] == "M").mean()


def unplaced(table):
    """Count the reports without a point, by what their primary row lacks."""
    rows = table.to_dataframe().query("Is_primary == 1 and Status != 'M'")
    return Counter(
        next((name for name, words in REASONS.items() if re.search(words, message)), "other")
        for message in rows.Message
    )


def address_field(data, work):
    export, locator = data / "madison/records_export.csv", madison_locator(data, work)
    field = ner_tools.geocode_entities(export, work / "field.gpkg", locator, env=ONE_CORE)
    print(
        "The field alone: {:.1%} of all, {:.1%} of the reported half".format(*placed_share(field))
    )
    for name in ("street-addresses", model(data, work, "distilroberta-base")):
        for field in (None, "Address"):
            table = ner_tools.extract_entities_using_deep_learning(
                export,
                work / "both.gpkg",
                name,
                in_locator=locator,
                text_field="Details",
                address_field=field,
                env=ONE_CORE,
            )
            if field:
                print("Without a point:", dict(unplaced(table).most_common()))
            what = "both" if field else "the text alone"
            print(
                "{}, {}: {:.1%}, {:.1%}".format(
                    getattr(name, "name", name), what, *placed_share(table)
                )
            )


def nightly(data, work):
    def write(name, numbered):
        return write_rows(work / name, [("Case", "Text"), *numbered])

    reports = list(enumerate(varied_reports(data, N_STORED + 2 * N_NEW)))
    inputs = {
        f"{N_STORED:,} reports": write("stored.csv", reports[:N_STORED]),
        f"{N_NEW} new ones": write("new.csv", reports[N_STORED : N_STORED + N_NEW]),
        f"{N_NEW} new ones among all the old": write("all.csv", reports),
    }
    layer, compact = work / "nightly.gpkg", model(data, work, "cnn")
    layer.unlink(missing_ok=True)
    for name, table in inputs.items():
        started, cpu_started = time.perf_counter(), time.process_time()
        ner_tools.extract_entities_using_deep_learning(
            table,
            layer,
            compact,
            in_locator=madison_locator(data, work),
            id_field="Case",
            update_output=True,
            env=ONE_CORE,
        )
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
        print(f"{name}: {seconds:.1f} s, {cpu_seconds:.1f} CPU s", flush=True)


if __name__ == "__main__":
    run_parts(__doc__, address_field, nightly)
