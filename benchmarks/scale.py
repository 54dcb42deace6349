"""Time and memory as the input grows, on one core and two, and on Spark. Needs a quiet machine."""

import os
import sys
import time
from pathlib import Path

import ner_tools

from .common import madison_locator, run_parts, run_watched, varied_reports, write_table
from .compact import madison_models


def table(data, work, count):
    file = work / f"rows{count}.csv"
    return file if file.exists() else write_table(varied_reports(data, count), file)


def extract(data, work, count, n_cores, model="student"):
    _, models = next(madison_models(data, work, 1))
    options = ["--in-locator", madison_locator(data, work), "--parallel-processing-factor", n_cores]
    seconds, megabytes = run_watched(
        "extract", table(data, work, count), work / "scale.gpkg", models[model], *options
    )
    print(f"{model}, {count:,} rows, {n_cores} core(s): {seconds:.1f} s, {megabytes:.0f} MB")
    return seconds


def growth(data, work):
    for count in (10_000, 100_000):
        extract(data, work, count, 2)
        seconds, megabytes = run_watched(
            "geocode", work / "scale.gpkg", work / "rematched.gpkg", madison_locator(data, work)
        )
        print(f"Geocode Entities on that output: {seconds:.1f} s, {megabytes:.0f} MB")


def cores(data, work):
    for model, count in (("student", 50_000), ("teacher", 500)):
        one, two = (extract(data, work, count, n_cores, model) for n_cores in (1, 2))
        print(f"{model}, from one core to two: {one / two:.2f}x")


def million(data, work):
    """Use rows as short as a call log's or a tweet: the first sentence, with other addresses."""
    file = work / "rows1000000.csv"
    if not file.exists():
        write_table(varied_reports(data, 1_000_000, whole=False), file)
    extract(data, work, 1_000_000, 2)


def spark(data, work):
    import pyarrow.csv
    import pyarrow.parquet
    import pyspark

    count, parquet = 200_000, work / "rows.parquet"
    alone = extract(data, work, count, 2)
    options = pyarrow.csv.ParseOptions(newlines_in_values=True)
    pyarrow.parquet.write_table(
        pyarrow.csv.read_csv(table(data, work, count), parse_options=options),
        parquet,
        row_group_size=5000,
    )
    os.environ |= {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
    }
    _, models = next(madison_models(data, work, 1))
    started = time.perf_counter()
    with pyspark.sql.SparkSession.builder.master(
        "local-cluster[2,1,1024]"
    ).getOrCreate() as session:
        texts = session.read.parquet(str(parquet))
        rows = ner_tools.extract_entities_on_spark(
            texts, models["student"], in_locator=madison_locator(data, work)
        )
        rows.write.parquet(str(work / "points.parquet"), "overwrite")
        seconds = time.perf_counter() - started
    print(
        f"Spark, two executors of one core, with its start: {seconds:.0f} s; {alone / seconds:.0%} "
        "of one machine's speed"
    )


if __name__ == "__main__":
    run_parts(__doc__, growth, cores, million, spark)
