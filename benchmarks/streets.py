"""Street addresses: typed ones in five cities, and speed beside Addok.

Each set is split by a hash of its rows. Figures come from `--part report`; `tune` is for tuning.
"""

import json
import random
import statistics
import time
import zlib
from collections import defaultdict

import ner_tools
from ner_tools.core.progress import SILENT
from ner_tools.geocoding.geocoder import open_geocoder
from ner_tools.geocoding.matches import metres_between

from .common import PEERS, measure, parser
from .geocoding import rows_of, run_with_options

REFERENCE = {
    "cities/san_francisco": ["streets.gpkg"],
    "cities/washington_dc": ["major-roads.geojson", "tl_2018_11001_roads.zip"],
    "cities/vancouver": ["address_points.csv"],
    "cities/porto_alegre": ["centre.osm.pbf"],
    "madison": ["streets.zip"],
}


def in_part(options, key):
    return options.part in ("all", ("tune", "report")[zlib.crc32(key.encode()) % 2])


def geocoder(options, city, level=None):
    locator = options.work / f"{city.split('/')[-1]}.locator"
    if not locator.exists():
        sources = [options.data / city / name for name in REFERENCE[city]]
        ner_tools.build_locator(sources, locator, progress=lambda event: None)
    return open_geocoder(
        str(locator), zone=None, arguments=None, min_match_level=level, reporter=SILENT
    )


def gap(match, longitude, latitude):
    if match.status != "M":
        return None
    return metres_between(match.longitude, match.latitude, float(longitude), float(latitude))


def typed(options):
    for city in REFERENCE:
        rows = rows_of(options.data / city / "addresses_with_points.csv")
        rows = [row for row in rows if in_part(options, row["address"])]
        with geocoder(options, city) as ours:
            matches = [match for (match,) in ours.locate([[row["address"]] for row in rows])]
        gaps = [gap(m, row["lon"], row["lat"]) for m, row in zip(matches, rows, strict=True)]
        placed = [(each, m) for each, m in zip(gaps, matches, strict=True) if each is not None]
        print(
            f"{city}, {len(rows)} addresses: "
            f"{sum(each <= 200 for each, _ in placed) / len(rows):.1%} within 200 m, "
            f"{sum(each > 500 for each, _ in placed)} over 500 m off, "
            f"{sum(each <= m.radius for each, m in placed) / len(placed):.0%} of points within "
            f"their radius (median {statistics.median(m.radius for _, m in placed):.0f} m)"
        )
        report_shift([(m, row) for m, row in zip(matches, rows, strict=True) if m.status == "M"])
        for row, match, metres in zip(rows, matches, gaps, strict=True):
            if options.misses and (metres is None or metres > 200):
                print(f"  {row['address']}: {metres and round(metres)} {match.message or ''}")


def report_shift(pairs):
    """Say so if the agency's points all lie to one side of ours, which no radius should cover."""
    east = statistics.median(float(row["lon"]) - match.longitude for match, row in pairs)
    north = statistics.median(float(row["lat"]) - match.latitude for match, row in pairs)
    first = pairs[0][0]
    metres = gap(first, first.longitude + east, first.latitude + north)
    if metres > 25:
        n_within = sum(
            gap(match, float(row["lon"]) - east, float(row["lat"]) - north) <= match.radius
            for match, row in pairs
        )
        print(
            f"  The agency's points are shifted by {metres:.0f} m. Without that, "
            f"{n_within / len(pairs):.0%} are within their radius."
        )


def whole_streets(options):
    """Ask for a street alone wherever a filed address names a place on one."""
    rows = [row["Address"] for row in rows_of(options.data / "madison/records_export.csv")]
    gaps = defaultdict(list)
    with geocoder(options, "madison", "street") as ours:
        for (truth,) in ours.locate([[address] for address in rows if in_part(options, address)]):
            if truth.status == "M" and truth.level in ("address", "block"):
                name = truth.address.partition(" of " if " of " in truth.address else " ")[2]
                ((street,),) = ours.locate([[name]])
                if street.status == "M" and street.level == "street":
                    limit = min(n for n in (250, 350, 450, 600, 1000, 10**6) if street.radius <= n)
                    gaps[limit].append(gap(street, truth.longitude, truth.latitude))
    for limit, each in sorted(gaps.items()):
        share = sum(metres <= 250 for metres in each) / len(each)
        print(f"Streets that reach up to {limit} m: {share:.0%} of {len(each)} scenes within 250 m")


def speed(options):
    points = rows_of(options.data / "cities/vancouver/address_points.csv")
    houses = {f"{row['number']} {row['street']}": row for row in points}
    queries = random.Random(0).sample(sorted(houses), 5000)
    typed_rows = rows_of(options.data / "cities/vancouver/addresses_with_points.csv")
    sets = {
        "houses": [(each, houses[each]["longitude"], houses[each]["latitude"]) for each in queries],
        "typed": [
            (row["address"], row["lon"], row["lat"])
            for row in typed_rows
            if in_part(options, row["address"])
        ],
    }

    def report(name, kind, seconds, answers):
        gaps = [
            metres_between(*answer, float(x), float(y))
            for answer, (_, x, y) in zip(answers, sets[kind], strict=True)
            if answer
        ]
        print(
            f"{name}, {len(answers)} {kind}: {len(answers) / seconds:,.0f} a CPU second, "
            f"{sum(each <= 200 for each in gaps) / len(answers):.1%} within 200 m, "
            f"{sum(each > 500 for each in gaps) / len(answers):.1%} over 500 m off"
        )

    for kind, rows in sets.items():
        with geocoder(options, "cities/vancouver") as ours:
            started = time.process_time()
            matches = [match for (match,) in ours.locate([[row[0]] for row in rows])]
            seconds = time.process_time() - started
        answers = [(m.longitude, m.latitude) if m.status == "M" else None for m in matches]
        report("ours", kind, seconds, answers)
    if options.addok:
        asked, answered = options.work / "addok-queries.json", options.work / "addok-answers.json"
        asked.write_text(
            json.dumps({kind: [row[0] for row in rows] for kind, rows in sets.items()})
        )
        reference = options.data / "cities/vancouver/address_points.csv"
        measure(options.addok, PEERS / "addok_search.py", options.redis, reference, asked, answered)
        for kind, (seconds, answers) in json.loads(answered.read_text()).items():
            report("Addok", kind, seconds, answers)


def main():
    options = parser(__doc__)
    options.add_argument("--part", choices=("tune", "report", "all"), default="report")
    options.add_argument("--misses", action="store_true", help="list the misses")
    options.add_argument("--addok", help="the Python of an environment that has Addok")
    options.add_argument("--redis", default="redis-server", help="the server that Addok starts")
    run_with_options(options, typed, whole_streets, speed)


if __name__ == "__main__":
    main()
