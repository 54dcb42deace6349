"""From a Parquet table of texts to a Parquet table of points.

Usage: spark-submit spark_extract.py TEXTS.parquet MODEL.dlpk LOCATOR OUT.parquet
"""

import sys

from pyspark.sql import SparkSession

import ner_tools

texts, model, locator, output = sys.argv[1:]
spark = SparkSession.builder.appName("Extract entities").getOrCreate()
rows = ner_tools.extract_entities_on_spark(spark.read.parquet(texts), model, in_locator=locator)
rows.write.parquet(output)
