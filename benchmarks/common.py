"""What the benchmarks share."""

import argparse
import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

PEERS = Path(__file__).parent / "peers"
NER_TOOLS = [sys.executable, "-m", "ner_tools"]
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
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


def measure(*command):
    """Run a process on one thread, and return what it cost. Needs Linux."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), env=ONE_THREAD)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {command}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started, cpu_seconds, usage.ru_maxrss / 1024)


def write_labels(documents, file):
    records = (
        {"text": each.text, "labels": [[e.start, e.end, e.label] for e in each.entities]}
        for each in documents
    )
    file.write_text("".join(json.dumps(record) + "\n" for record in records))


def madison_reports(data):
    with zipfile.ZipFile(data / "madison/reports.zip") as archive:
        return [archive.read(name).decode("cp1252") for name in sorted(archive.namelist())]
