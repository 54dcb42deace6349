"""Scenes in narratives: the primary point beside that of the filed address.

Each set is split by a hash of its rows. Figures come from `--part report`; `tune` is for tuning.
"""

import csv
import json
import time
from collections import Counter

import ner_tools
from ner_tools.datasets.markup import field_text
from ner_tools.results.placing import find_addresses, place_texts

from .common import parser
from .geocoding import rows_of, run_with_options
from .streets import gap, geocoder, in_part


def reports(options, name):
    """Return the part's narratives, each with its filed address."""
    rows = rows_of(options.data / "madison" / name)
    text, address = ("Details", "Address") if "Details" in rows[0] else ("description", "address")
    pairs = [(field_text(row[text]), row[address]) for row in rows]
    return [pair for pair in pairs if in_part(options, " ".join(pair[0].split())[:200])]


def model_spans(options, name, texts):
    """Recognise each text once, and keep the spans for the next run."""
    file = options.work / f"spans-{name}-{options.part}.json"
    if not file.exists():
        table, mentions = options.work / "texts.csv", options.work / "mentions.csv"
        with table.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("id", "text"), *enumerate(texts)])
        ner_tools.extract_entities_using_deep_learning(
            table,
            options.work / "entities.csv",
            options.model,
            text_field="text",
            id_field="id",
            out_mentions=mentions,
            env=ner_tools.Environment("CPU", None, 1, overwrite_output=True),
        )
        spans = [[] for _ in texts]
        for row in rows_of(mentions):
            if row["Label"] == "Address":
                spans[int(row["Source_ID"])].append((int(row["Start_char"]), int(row["End_char"])))
        file.write_text(json.dumps(spans))
    return [[tuple(span) for span in spans] for spans in json.loads(file.read_text())]


def scenes(options):
    """The time covers finding and placing, with a newly opened locator; not a trained model's."""
    for name in ("reports_with_address.csv", "records_export.csv"):
        texts, filed = zip(*reports(options, name), strict=True)
        runs = {"street-addresses": texts, "in capitals": [text.upper() for text in texts]}
        for run, each in (runs | ({"trained model": texts} if options.model else {})).items():
            spans = model_spans(options, name, texts) if run == "trained model" else None
            with geocoder(options, "madison") as ours:
                started = time.process_time()
                found = spans or [find_addresses(ours, text) for text in each]
                placed = place_texts(ours, each, found, are_complete=not spans)
                seconds = time.process_time() - started
                truths = [match for (match,) in ours.locate([[address] for address in filed])]
            counts, rate = Counter(), sum(len(text.split()) for text in each) / seconds
            for text, placements, truth in zip(each, placed, truths, strict=True):
                primary = next(one for one in placements if one.is_primary)
                counts["points"] += primary.match.status == "M"
                if truth.status == "M":
                    metres = gap(primary.match, truth.longitude, truth.latitude)
                    counts["filed"] += 1
                    counts["both"] += metres is not None
                    counts["near"] += metres is not None and metres <= 250
                    counts["far"] += metres is not None and metres > 500
                    if options.misses == run and (metres is None or metres > 500):
                        start = max(text.find(primary.address or ""), 0)
                        shown = [(p.address, p.role, p.match.status) for p in placements]
                        print(f"  {truth.address} | {metres and round(metres)} | {shown}")
                        print(f"    {primary.match.message} {text[max(start - 90, 0) : start]!r}")
            print(
                f"{name}, {len(texts)} narratives, {run}: "
                f"{counts['points'] / len(texts):.1%} have a point, "
                f"{counts['near'] / len(texts):.1%} within 250 m of the filed address's "
                f"({counts['near'] / counts['filed']:.1%} of those where that has a point), "
                f"{counts['far'] / len(texts):.1%} over 500 m ({counts['far']} of the "
                f"{counts['both']} with both points); {rate:,.0f} words a CPU second"
            )


def main():
    options = parser(__doc__)
    options.add_argument("--part", choices=("tune", "report", "all"), default="report")
    options.add_argument("--misses", nargs="?", const="street-addresses", help="list the misses")
    options.add_argument("--model", help="a model trained on Madison's labels")
    run_with_options(options, scenes)


if __name__ == "__main__":
    main()
