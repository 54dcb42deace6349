import os
import runpy
import shutil
import sys
from datetime import datetime
from pathlib import Path

import psutil
import pyspark
import pytest
import shapely
from pyspark.sql import SparkSession, functions

import ner_tools
from ner_tools.core.errors import ParameterError

from ..helpers import ONE_CORE, ROOT, read_rows, varied_reports, write_csv

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Java is not installed")

COLUMNS = ["Case", "Text", "Status", "filed.on"]
OPTIONS = {
    "id_field": "Case",
    "date_entity": "When",
    "reference_date": "filed.on",
    "date_order": "MDY",
}


@pytest.fixture(scope="module")
def spark():
    os.environ |= {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
    }
    session = (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.execution.arrow.maxRecordsPerBatch", "50")
        .getOrCreate()
    )
    yield session
    session.stop()
    shutil.rmtree(Path(os.environ["SPARK_HOME"], "work"), ignore_errors=True)


@pytest.fixture(scope="module")
def records():
    texts = [None, *(each["text"] for each in varied_reports(400))]
    return [(f"{n:04}", text, "open", "2025-03-20") for n, text in enumerate(texts)]


def test_rows_equal_the_single_machines_when_an_executor_is_killed(
    spark, records, compact, locator, tmp_path
):
    marker = tmp_path / "killed"

    def kill_the_executor_once(batches):
        for number, batch in enumerate(batches):
            if number == 1 and not marker.exists():
                marker.touch()
                next(p for p in psutil.Process().parents() if p.name() == "java").kill()
            yield batch

    texts = spark.createDataFrame(records, COLUMNS).repartition(4)
    result = ner_tools.extract_entities_on_spark(texts, compact, in_locator=locator, **OPTIONS)
    plain = result.toDF(*(f"c{n}" for n in range(len(result.columns))))
    rows = [
        dict(zip(result.columns, row, strict=True))
        for row in plain.mapInArrow(kill_the_executor_once, plain.schema).collect()
    ]
    assert marker.exists()

    table = write_csv(tmp_path / "in.csv", COLUMNS, *records)
    expected = read_rows(
        ner_tools.extract_entities_using_deep_learning(
            table, tmp_path / "out.geojson", compact, in_locator=locator, env=ONE_CORE, **OPTIONS
        )
    )
    for row in rows:
        shape = row.pop("geometry")
        row["point"] = shape and shapely.from_wkb(bytes(shape)).coords[0]
    for row in expected:
        row |= {
            "Filename": "",
            "Event_time": row["Event_time"] and datetime.fromisoformat(row["Event_time"]),
        }
    assert sorted(rows, key=lambda row: row["Source_ID"]) == expected
    assert sum(bool(row["point"] and row["Event_time"]) for row in rows) > 100


def test_the_example_reads_and_writes_parquet(
    spark, records, model, locator, tmp_path, monkeypatch
):
    spark.createDataFrame(records[:20], COLUMNS).write.parquet(str(tmp_path / "in"))
    arguments = [tmp_path / "in", model.out_model_file, locator.out_locator, tmp_path / "out"]
    monkeypatch.setattr(sys, "argv", ["", *map(str, arguments)])
    runpy.run_path(str(ROOT / "examples/spark_extract.py"))
    written = spark.read.parquet(str(tmp_path / "out")).where(functions.col("Is_primary") == 1)
    assert written.select("Source_ID").distinct().count() == written.count() == 20


def test_a_service_is_refused(spark, compact):
    with pytest.raises(ParameterError, match="rate limit"):
        ner_tools.extract_entities_on_spark(spark.range(1), compact, in_locator="nominatim")
