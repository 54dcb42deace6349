"""What the benchmarks share."""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import psutil

import ner_tools

PEERS = Path(__file__).parent / "peers"
NER_TOOLS = [sys.executable, "-m", "ner_tools"]
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
ONE_CORE = ner_tools.Environment("CPU", None, 1, overwrite_output=True)
MADISON_FIELD_MAP = (
    "street segment_na;left_from l_lo_addr;left_to l_hi_addr;"
    "right_from r_lo_addr;right_to r_hi_addr"
)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def parser(description):
    result = argparse.ArgumentParser(description=description)
    result.add_argument("data", type=Path, help="the folder of public data sets")
    result.add_argument("work", type=Path, help="a folder outside the repository, for results")
    return result


def run_parts(description, *parts):
    """Run a benchmark's parts in order, or the one that --only names."""
    by_name = {part.__name__: part for part in parts}
    options = parser(description)
    options.add_argument("--only", choices=by_name)
    arguments = options.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in [arguments.only] if arguments.only else by_name:
        by_name[name](arguments.data.absolute(), arguments.work.absolute())


def cpu_seconds(function, *arguments, **options):
    started = time.process_time()
    function(*arguments, **options)
    return time.process_time() - started


def measure(*command):
    """Run a process on one thread, and return what it cost. Needs Linux."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), env=ONE_THREAD)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {command}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu_seconds, usage.ru_maxrss / 1024)


def run_watched(*command):
    """Return a command's seconds, and the peak of the memory of all its processes together."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([*NER_TOOLS, *map(str, command), "--overwrite-output", "--quiet"])
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        # Looking more often would take a share of the cores that are being timed.
        with suppress(psutil.TimeoutExpired):
            process.wait(1)
    if process.returncode:
        raise SystemExit(f"Failed: {command}")
    return time.perf_counter() - started, peak / 2**20


def write_labels(documents, file):
    records = (
        {"text": each.text, "labels": [[e.start, e.end, e.label] for e in each.entities]}
        for each in documents
    )
    file.write_text("".join(json.dumps(record) + "\n" for record in records))


def write_rows(file, rows):
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(rows)
    return file


def write_table(texts, file):
    return write_rows(file, ([text] for text in chain(["Text"], texts)))


def madison_locator(data, work):
    locator = work / "madison.locator"
    if not locator.exists():
        ner_tools.build_locator(data / "madison/streets.zip", locator, MADISON_FIELD_MAP)
    return locator


def varied_reports(data, count, *, whole=True):
    """Yield Madison's reports with other numbers, other addresses and shuffled sentences."""
    rng, reports = random.Random(0), madison_reports(data)
    with (data / "madison/typed_addresses.csv").open(encoding="utf-8-sig", newline="") as lines:
        addresses = [row[0].title() for row in csv.reader(lines)][1:]

    def other_number(match):
        return str(rng.randrange(1, 2 * int(match[0]) + 2))

    for _ in range(count):
        first, *rest = re.split(r"(?<=[a-z]\.)\s+(?=[A-Z])", rng.choice(reports))
        rest *= whole
        middle = [*rest[:-1], f"Officers also went to {rng.choice(addresses)}."]
        rng.shuffle(middle)
        yield re.sub(
            r"\b[1-9]\d{0,3}(?=\d\b)", other_number, " ".join([first, *middle, *rest[-1:]])
        )


def madison_reports(data):
    with zipfile.ZipFile(data / "madison/reports.zip") as archive:
        return [archive.read(name).decode("cp1252") for name in sorted(archive.namelist())]
