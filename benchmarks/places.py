"""Place names with `world`: disaster tweets, local news, storm offsets and landslide places.

    python -m benchmarks.places DATA WORK [--only tweets]

Each set is split by a hash into a half to tune on and a half to report.
"""

import csv
import hashlib
import json
import random
import time
import timeit
import zipfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from xml.etree import ElementTree

import ner_tools
from ner_tools.core.progress import Reporter
from ner_tools.geocoding.geocoder import open_geocoder
from ner_tools.geocoding.matches import metres_between
from ner_tools.geocoding.places.keys import place_key
from ner_tools.results.placing import place_texts
from ner_tools.results.record import SourceDocument
from ner_tools.run.finder import Findings
from ner_tools.run.resolver import Resolver

from .common import ONE_CORE, run_parts

PLACED_METRES = 25_000
ASTRAY_METRES = 161_000
HALVES = ("tuning", "reported")
SCORE_BANDS = (0, 70, 85, 95)


@contextmanager
def world():
    options = {"zone": None, "arguments": None, "min_match_level": None, "reporter": Reporter()}
    with open_geocoder("world", **options) as geocoder:
        yield geocoder


def digest(text):
    return hashlib.sha256(text.encode()).digest()


def surveyed(geocoder, documents, located):
    """Revise each document's matches in the light of all of them, as one run does."""
    survey = geocoder.new_survey()
    for addresses, matches in zip(documents, located, strict=True):
        survey.note(addresses, matches)
    return list(map(survey.revise, documents, located))


def gap(match, longitude, latitude):
    return metres_between(match.longitude, match.latitude, longitude, latitude)


def is_at(match, truth, metres):
    south, north, west, east = truth["box"]
    is_inside = south <= match.latitude <= north and west <= match.longitude <= east
    return is_inside or gap(match, truth["lon"], truth["lat"]) <= metres


def shares(counts, total):
    return ", ".join(
        f"{name} {n / counts[total]:.1%}" for name, n in counts.items() if name != total
    )


def print_calibration(outcomes):
    """Print the share of right matches in each band of scores."""
    bands = defaultdict(list)
    for score, is_right in outcomes:
        bands[max(least for least in SCORE_BANDS if least <= score)].append(is_right)
    print(
        "  right, by score:",
        *(f"{b}+: {sum(r) / len(r):.0%} of {len(r)};" for b, r in sorted(bands.items())),
    )


def tweet_entities(texts, work):
    """Return the spans that english-places finds. The model runs once, and takes minutes."""
    mentions = work / "tweet-mentions.csv"
    if not mentions.exists():
        with (work / "tweets.csv").open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows([("Key", "Text"), *enumerate(texts)])
        ner_tools.extract_entities_using_deep_learning(
            work / "tweets.csv",
            work / "tweet-entities.csv",
            "english-places",
            id_field="Key",
            out_mentions=mentions,
            env=ONE_CORE,
        )
    spans = [[] for _ in texts]
    with mentions.open(encoding="utf-8-sig", newline="") as lines:
        for row in csv.DictReader(lines):
            if row["Label"] == "LOC":
                spans[int(row["Source_ID"])].append((int(row["Start_char"]), int(row["End_char"])))
    return spans


def run_tweets(geocoder, tweets):
    """Return each tweet's rows, from one run with no zone."""
    texts = [tweet["text"] for tweet in tweets]
    placed = place_texts(geocoder, texts, [tweet["spans"] for tweet in tweets])
    documents = [SourceDocument(key, "", text) for key, text in enumerate(texts)]
    found = [Findings((), rows, ()) for rows in placed]
    resolver = Resolver(survey=geocoder.new_survey())
    for document, findings in zip(documents, found, strict=True):
        resolver.note(document, findings)
    return [result.locations for result in map(resolver.result, documents, found)]


def rows_of(truth, rows):
    """Return the rows with a point whose address holds a true place's name, or is part of it."""
    name = place_key(truth["name"])
    keys = ((place_key(row.address), row) for row in rows if row.match.status == "M")
    return [row for key, row in keys if name in key or key in name]


def read_tweets(data, work):
    """Return the tweets of each disaster, in the order of the hashes of their names."""
    lines = (data / "geoparsing/disaster_tweets.jsonl").read_text("utf-8").rstrip().split("\n")
    every = list(map(json.loads, lines))
    events = defaultdict(list)
    for tweet, spans in zip(every, tweet_entities([t["text"] for t in every], work), strict=True):
        events[tweet["event"]].append({**tweet, "spans": spans})
    return {event: events[event] for event in sorted(events, key=digest)}


def tweets(data, work, halves=HALVES):
    events = list(read_tweets(data, work).items())
    with world() as geocoder:
        for half, chosen in zip(halves, (events[:6], events[6:]), strict=False):
            places, primaries, outcomes = Counter(), Counter(), []
            started = time.process_time()
            for _, run in chosen:
                truths = [truth for tweet in run for truth in tweet["places"]]
                ((commonest, _),) = Counter(truth["name"] for truth in truths).most_common(1)
                main = next(truth for truth in truths if truth["name"] == commonest)
                for tweet, rows in zip(run, run_tweets(geocoder, run), strict=True):
                    for truth in tweet["places"]:
                        own = [row.match for row in rows_of(truth, rows)]
                        is_near = any(is_at(match, truth, ASTRAY_METRES) for match in own)
                        places["all"] += 1
                        places["placed"] += any(is_at(m, truth, PLACED_METRES) for m in own)
                        places["over 161 km off"] += bool(own) and not is_near
                        outcomes += [(match.score, is_near) for match in own[:1]]
                    (primary,) = (row.match for row in rows if row.is_primary)
                    if primary.status == "M" and tweet["places"]:
                        primaries["all"] += 1
                        is_astray = not any(
                            is_at(primary, truth, ASTRAY_METRES) for truth in tweet["places"]
                        )
                        primaries["astray"] += is_astray
                        is_elsewhere = is_astray and not is_at(primary, main, ASTRAY_METRES)
                        primaries["and away from the disaster's commonest place"] += is_elsewhere
            n_tweets = sum(len(run) for _, run in chosen)
            print(f"Tweets, {half}: {', '.join(event for event, _ in chosen)}")
            print(f"  {places['all']} places: {shares(places, 'all')}")
            print(f"  {primaries['all']} primary points: {shares(primaries, 'all')}")
            print_calibration(outcomes)
            print(f"  {n_tweets / (time.process_time() - started):,.0f} tweets a CPU second")


def news(data, work, halves=HALVES):
    """LGL's populated places, given its true names. A feed's articles stay in one half."""
    articles = list(ElementTree.parse(data / "geoparsing/lgl.xml").iter("article"))
    with world() as geocoder:
        for parity, half in enumerate(halves):
            chosen = [a for a in articles if digest(a.findtext("feedid"))[0] % 2 == parity]
            documents = [
                list(dict.fromkeys(span.findtext("phrase") for span in article.iter("toponym")))
                for article in chosen
            ]
            alone = geocoder.locate(documents)
            feeds, by_feed = defaultdict(list), {}
            for index, article in enumerate(chosen):
                feeds[article.findtext("feedid")].append(index)
            for own in feeds.values():
                revised = surveyed(geocoder, [documents[i] for i in own], [alone[i] for i in own])
                by_feed.update(zip(own, revised, strict=True))
            for how, located in (
                ("each alone", alone),
                ("a run for each newspaper", [by_feed[index] for index in range(len(chosen))]),
                ("one run", surveyed(geocoder, documents, alone)),
            ):
                counts, outcomes = Counter(), []
                for article, names, matches in zip(chosen, documents, located, strict=True):
                    for span in article.iter("toponym"):
                        if span.findtext("gaztag/fclass") != "P":
                            continue
                        match = matches[names.index(span.findtext("phrase"))]
                        counts["all"] += 1
                        if match.status == "M":
                            truth = (
                                float(span.findtext(f"gaztag/{axis}")) for axis in ("lon", "lat")
                            )
                            is_right = gap(match, *truth) <= ASTRAY_METRES
                            counts["within 161 km" if is_right else "wrong"] += 1
                            outcomes.append((match.score, is_right))
                print(f"LGL, {half}, {how}, {counts['all']} towns: {shares(counts, 'all')}")
            print_calibration(outcomes)


def descriptions(data, work, halves=HALVES):
    """A town's point is right within 25 km. An area's is right if its radius holds the truth."""
    with world() as geocoder:
        for file in ("coordinates/storm_offsets.csv", "geoparsing/landslide_places.csv"):
            with (data / file).open(encoding="utf-8-sig", newline="") as lines:
                every = list(csv.DictReader(lines))
            for parity, half in enumerate(halves):
                rows = [row for row in every if digest(row["place"])[0] % 2 == parity]
                documents = [[row["place"]] for row in rows]
                located = surveyed(geocoder, documents, geocoder.locate(documents))
                counts, outcomes = Counter(all=len(rows)), []
                for row, (match,) in zip(rows, located, strict=True):
                    if match.status != "M":
                        continue
                    metres = gap(match, float(row["lon"]), float(row["lat"]))
                    if match.level in ("region", "country"):
                        is_right = metres <= max(match.radius, PLACED_METRES)
                        counts["an area that holds it" if is_right else "a wrong area"] += 1
                        counts["an area whose point is over 25 km off"] += metres > PLACED_METRES
                    else:
                        is_right = metres <= PLACED_METRES
                        counts["placed" if is_right else "over 25 km off"] += 1
                    outcomes.append((match.score, is_right))
                print(f"{file}, {half}, {len(rows)} rows: {shares(counts, 'all')}")
                print_calibration(outcomes)


def scattered(data, work):
    """A run about many places: a bare name of a large city in each row, drawn by population."""
    with zipfile.ZipFile(data / "geonames/cities15000.zip") as archive:
        rows = [line.split("\t") for line in archive.read("cities15000.txt").decode().splitlines()]
    cities = [
        (name, float(longitude), float(latitude), int(population))
        for _, name, _, _, latitude, longitude, *_, population, _, _, _, _ in rows
    ]
    drawn = random.Random(0).choices(cities, [people for *_, people in cities], k=1000)
    documents = [[name] for name, *_ in drawn]
    with world() as geocoder:
        alone = geocoder.locate(documents)
        for how, located in (
            ("each alone", alone),
            ("one run", surveyed(geocoder, documents, alone)),
        ):
            counts = Counter(all=len(drawn))
            for (_, longitude, latitude, _), (match,) in zip(drawn, located, strict=True):
                if match.status == "M":
                    is_right = gap(match, longitude, latitude) <= max(ASTRAY_METRES, match.radius)
                    counts["right" if is_right else "wrong"] += 1
            print(f"Scattered cities, {how}: {shares(counts, 'all')}")


def distances(data, work):
    """Why the project has a great-circle function of its own."""
    from geopy.distance import great_circle

    ours = timeit.timeit(lambda: metres_between(1, 2, 3, 4), number=20_000, timer=time.process_time)
    theirs = timeit.timeit(
        lambda: great_circle((2, 1), (4, 3)).m, number=20_000, timer=time.process_time
    )
    print(f"geopy's great_circle takes {theirs / ours:.0f} times as long as metres_between")


if __name__ == "__main__":
    run_parts(__doc__, tweets, news, descriptions, scattered, distances)
