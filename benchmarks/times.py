"""Event times: how many reports get an hour, whether it is right, and what dates cost."""

import csv
import random
import re
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import ner_tools
from ner_tools.core.progress import Reporter
from ner_tools.datasets.markup import field_text
from ner_tools.results.times import EventTimes

from .common import NER_TOOLS, ONE_CORE, measure, parser

ZONE = "America/Chicago"
# Independent of the parser, so that what the parser misses still counts.
CLOCK = re.compile(
    r"\d\s*[:;]\s*\d\d|\d\s*[ap]\.?\s?m\b|\d{3,4}\s*(?:hours|hrs)|\bnoon\b|midnight|o.clock", re.I
)


def read_csv(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def time_spans(data, work, model):
    """Return the time mentions in each row of the export. With no model, train the default one."""
    # Kept for the next run, as they take minutes to find.
    mentions = work / f"records-mentions-{model.stem if model else 'default'}.csv"
    if not mentions.exists():
        model = model or ner_tools.train_entity_recognition_model(
            data / "madison/labelled", work / "crime", env=ONE_CORE
        )
        ner_tools.extract_entities_using_deep_learning(
            data / "madison/records_export.csv",
            work / "records.csv",
            model,
            text_field="Details",
            out_mentions=mentions,
            env=ONE_CORE,
        )
    spans = defaultdict(list)
    for row in read_csv(mentions):
        if row["Label"] == "Crime_datetime":
            spans[int(row["Source_ID"])].append((int(row["Start_char"]), int(row["End_char"])))
    return spans


def hours(data, work, model):
    spans = time_spans(data, work, model)
    documents = [
        (field_text(row["Details"]), spans[number], row["IncidentDate"])
        for number, row in enumerate(read_csv(data / "madison/records_export.csv"), 1)
    ]
    times = EventTimes(None, ZONE, None)
    for document in documents:
        times.note(*document)
    parts, doubtful = defaultdict(list), []
    for number, (text, marked, filed) in enumerate(documents, 1):
        event = times.resolve(text, marked, filed)
        mentions = [text[start:end] for start, end in marked]
        if not any(map(CLOCK.search, mentions)):
            continue
        incident = datetime.fromisoformat(filed.replace("/", "-")).astimezone(ZoneInfo(ZONE))
        gap = None
        if event.hour is not None and event.start:
            gap = abs(datetime.fromisoformat(event.start) - incident.replace(tzinfo=None))
        part = "report" if number % 2 else "tune"
        parts[part].append((event, gap))
        if gap is None or gap > timedelta(hours=12):
            doubtful.append([part, number, f"{incident:%a %F %R}", event.start, gap, *mentions])
    for part, rows in sorted(parts.items()):
        gaps = [gap for _, gap in rows if gap is not None]
        n_hours = sum(event.hour is not None for event, _ in rows)
        print(
            f"{part}: {len(rows)} reports with a clock time, {n_hours / len(rows):.1%} get an "
            f"hour, and {len(gaps) / len(rows):.1%} a day too. From IncidentDate, "
            f"{sum(gap <= timedelta(hours=1) for gap in gaps)} are within an hour, "
            f"{sum(timedelta(hours=12) < gap <= timedelta(2) for gap in gaps)} are 12 to 48 hours "
            f"off, and {sum(gap > timedelta(2) for gap in gaps)} are over two days off."
        )
    times.report(Reporter(lambda event: print(event.text)))
    with (work / "doubtful-times.csv").open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(doubtful)


def speed(work):
    """Time Extract with the fastest kind of model, so that dates weigh the most."""
    rng, rows = random.Random(0), [["Text", "Filed"]]
    for number in range(50_000):
        filed = datetime(2015, 1, 1) + timedelta(minutes=rng.randrange(10 * 365 * 1440))
        event = filed - timedelta(minutes=rng.randrange(5 * 1440))
        clock = f"{event.hour % 12 or 12}:{event:%M %p}"
        forms = [f"{event:%A} night", "yesterday", f"{event:%B} {event.day}", clock]
        words = rng.choice([*forms, f"{event:%m/%d/%y} at {clock}"])
        text = f"Case {number}: a theft was reported on {words} at {rng.randrange(1, 999)} Elm St."
        rows.append([text, f"{filed:%m/%d/%Y %I:%M %p}"])
    with (work / "dated.csv").open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(rows)
    rules = work / "rules.csv"
    rules.write_text("Label,Regex\nWhen,(?<=reported on ).+(?= at \\d+ Elm)\nAddress,\\d+ Elm St\n")
    model = ner_tools.train_entity_recognition_model(
        rules, work / "rules", model_backbone="rules", env=ONE_CORE
    )
    command = [*NER_TOOLS, "extract", work / "dated.csv", work / "dated.gpkg", model.out_model_file]
    command += ["--parallel-processing-factor", "1", "--overwrite-output", "--quiet"]
    plain = measure(*command).cpu_seconds
    dated = measure(*command, "--date-entity", "When", "--reference-date", "Filed").cpu_seconds
    print(f"50,000 rows: {plain:.1f} CPU s, and {dated:.1f} with dates: {dated / plain:.2f}x")


def main():
    options = parser(__doc__)
    options.add_argument("--only", choices=["hours", "speed"])
    options.add_argument("--model", type=Path, help="for hours: one trained on madison/labelled")
    arguments = options.parse_args()
    work = arguments.work.absolute()
    work.mkdir(parents=True, exist_ok=True)
    if arguments.only != "speed":
        hours(arguments.data, work, arguments.model)
    if arguments.only != "hours":
        speed(work)


if __name__ == "__main__":
    main()
