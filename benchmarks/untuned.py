"""A small and a large job for each tool, away from the reports that the defaults were tuned on."""

import csv
import random
import re
from xml.etree import ElementTree

import ner_tools

from .common import write_labels, write_table


def news(data):
    articles = ElementTree.parse(data / "geoparsing/lgl.xml").iter("article")
    return [article.findtext("text") for article in articles]


def labels(data, work, name, count):
    file = work / f"labels{count}.jsonl"
    write_labels(ner_tools.read_labelled(data / name)[:count], file)
    return file


def tweets(data, work, count):
    """Vary the disaster tweets' numbers, so that few are identical."""
    chance, file = random.Random(0), work / f"tweets{count}.csv"
    texts = [each.text for each in ner_tools.read_labelled(data / "harveyner")]
    varied = (
        re.sub(r"\d+|$", lambda _: f" {chance.randrange(1000)}", text)
        for text in chance.choices(texts, k=count)
    )
    return write_table(varied, file)


def addresses(data, work, count):
    """Draw house numbers from the ranges of Autauga County's streets."""
    with (data / "tiger_autauga/01001.csv").open(newline="") as lines:
        ranges = list(csv.DictReader(lines, delimiter=";"))
    chance, file = random.Random(0), work / f"addresses{count}.csv"
    with file.open("w", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(["Call", "Address", "LON", "LAT", "NUMBER", "STREET"])
        for call, each in enumerate(chance.choices(ranges, k=count)):
            low, high = sorted(int(each[end]) for end in ("from", "to"))
            number, street = chance.randrange(low, high + 1, 2), each["street"]
            x, y = re.findall(r"-?[\d.]+", each["geometry"])[:2]
            writer.writerow([call, f"{number} {street}", x, y, number, street])
    return file


def county(data, work):
    locator = work / "autauga.locator"
    if not locator.exists():
        ner_tools.build_locator(data / "tiger_autauga/01001.csv", locator)
    return locator


def small_jobs(data, work):
    """Yield each job's command and parameters, the required ones first."""
    few, some = (labels(data, work, "crossner/politics/test.txt", count) for count in (10, 50))
    places = {"in_model_definition_file": "english-places"}
    yield "train", {"in_folder": few, "out_model": work / "small", "max_epochs": 1}
    yield (
        "extract",
        {"in_folder": tweets(data, work, 20), "out_table": work / "small.gpkg"}
        | places
        | {"in_locator": "world"},
    )
    yield "evaluate", {"in_labels": some, "in_model_definition_file": work / "small"}
    yield "distill", places | {"in_folder": tweets(data, work, 40), "out_model": work / "student"}
    yield "pretrain", {"in_folder": few, "out_backbone": work / "concepts"}
    yield (
        "build-locator",
        {"in_reference": data / "osm/Helsinki.osm.pbf", "out_locator": work / "small.locator"},
    )
    yield (
        "geocode",
        {"in_table": addresses(data, work, 20), "out_table": work / "found.gpkg"}
        | {"in_locator": county(data, work)},
    )
    yield (
        "publish",
        {"in_table": work / "found.gpkg", "out_table": work / "public.gpkg"}
        | {"in_locator": county(data, work), "fields": "Address"},
    )
    yield (
        "export-for-esri",
        {"in_model_definition_file": work / "student", "out_model_file": work / "esri.dlpk"},
    )


def large_jobs(data, work):
    """Yield each job's description and its command line. Later ones use earlier ones' outputs."""
    movies, cnn = data / "mit_movie/engtrain.bio.txt", ["--model-backbone", "cnn"]
    articles = write_table(news(data)[:100], work / "news.csv")
    student, points = work / "places", work / "points.gpkg"
    world = ["--in-locator", "world"]
    yield "Train `cnn`: 9,775 sentences", ["train", movies, work / "movies", *cnn]
    yield (
        "Evaluate that: 9,775 sentences, with the page",
        ["evaluate", movies, work / "movies", "--out-report", work / "scores.html"],
    )
    yield (
        "Extract: 100 news articles, `english-places`, `world`",
        ["extract", articles, work / "news.gpkg", "english-places", *world],
    )
    yield (
        "Distill `english-places`: those articles",
        ["distill", "english-places", articles, student],
    )
    yield (
        "Extract: 100,000 tweets, that student, `world`, the map",
        [
            *("extract", tweets(data, work, 100_000), points, student, *world),
            *("--out-map", work / "map.html"),
        ],
    )
    yield "Geocode Entities: that output", ["geocode", points, work / "again.gdb/points", "world"]
    calls = addresses(data, work, 200_000)
    yield (
        "Geocode Entities: 200,000 addresses",
        ["geocode", calls, work / "calls.gpkg", county(data, work)],
    )
    yield "Build Locator: 200,000 points", ["build-locator", calls, work / "large.locator"]
    yield (
        "Pretrain: 10,000 words",
        ["pretrain", data / "crossner", work / "concepts", "--max-words", 10_000],
    )
