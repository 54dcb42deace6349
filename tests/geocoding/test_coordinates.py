import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner_tools.geocoding.coordinates import (
    confirmed,
    coordinate_match,
    find_coordinates,
    reordered,
    witnesses,
)
from ner_tools.geocoding.matches import Match, metres_between
from ner_tools.gis.projection import WGS84, project
from ner_tools.results.positions import spans_with_positions, with_written_positions
from ner_tools.results.primary import Placement

TOWN_AREA = (-100.03, 41.49, -100.0, 41.51)
LYON = Match("M", "", 4.84, 45.76, 95, "Lyon", "town", 6000)


def test_indonesian_hemispheres():
    match = coordinate_match("Lok: 8.29 LS, 116.45 BT", None)
    assert (match.longitude, match.latitude) == (116.45, -8.29)


def stated(text):
    return [point for point in find_coordinates(text) if not point.is_bare]


def lines(table):
    return pytest.mark.parametrize("text", [line.strip() for line in table.strip().splitlines()])


@lines("""
    Found at 39.1583, -75.5250.
    Found near (39.158,-75.525) today
    GPS: 39.158 -75.525
    The coordinates are 39.1583/−75.5250
    GPS - 39.1583, - 75.5250
    Ubicación: 39,1583; -75,5250
    lat=39.158&lon=-75.525
    {"lng": -75.525, "lat": 39.158}
    {"type": "Point", "coordinates": [-75.525, 39.158]}
    POINT (-75.525 39.158)
    SRID=4326;POINT(-75.525 39.158)
    Lon/Lat: -75.525, 39.158
    -75.525, 39.158 (long, lat)
    39.158 latitude and -75.525 longitude
    https://maps.example.org/@39.1583,-75.5250,15z
    maps.example.org/search/?api=1&query=39.1583%2C-75.5250
    https://maps.example.org/place/X/@39.2000,-75.6000,12z/data=!3d39.1583!4d-75.5250
    https://maps.example.org/#map=17/39.15830/-75.52500
    https://yandex.example.org/maps/?ll=-75.5250,39.1583&z=12
    $GPGGA,123519,3909.498,N,07531.500,W,1,08
    Phase II hit +039.158300 -075.525000 UNC 35
    GPS X=-75.5250, Y=39.1583
    Latitud 39°09'30"N, Longitud 75°31'30"O
    coordonnées 39,1583° N, 75,5250° O
    39d 09m 30s N 75d 31m 30s W
    geo:39.1583,-75.5250
    39.1583°, -75.5250°
    39.1583N, 75.525W
    39.1583 N, -75.525 W
    39.1583, 75.5250 W
    75.525 W 39.158 N
    W075.525 N39.158
    39°09'30"N 75°31'30"W
    39º 9′ 30″ north, 75º 31′ 30″ west
    39°09'30''N, 75°31'30''W
    39°09'30", -75°31'30"
    N 39° 9.5' W 75° 31.5
    N39 09.500 W075 31.500
    N 39°09'30 W 75°31'30
    39 9 30.0 N 75 31 30.0 W
    39.09.30N 075.31.30W
    39d09m30sN 75d31m30sW
    Lat: 39 09 30 Long: -75 31 30
    position39-09.5N 075-31.5W, off the cape
    39:09.5N-075:31.5W
    39-09-30N - 075-31-30W
    390930N 0753130W
    3909.5N/07531.5W
    39 09.5 N Lat., 075 31.5 W Long.
    39 degrees 9.5 minutes north and 75 degrees 31.5 minutes west
    latitud 39°09,5' norte y longitud 75°31,5' oeste
    39° 9,5' Nord, 75° 31,5' Ouest
    39°09'30" nördlicher Breite und 75°31'30" westlicher Länge
    18SVJ5464434474
    grid 18S VJ 5464 3447
    mgrs 18svj54643447
    UTM 18S 454644 4334474
    Zone 18N, 454644mE 4334474mN
    UTM zone 18 north E 454644 N 4334474
""")
def test_ways_to_write_one_position(text):
    (point,) = stated(text)
    assert metres_between(point.longitude, point.latitude, -75.525, 39.1583) < 60
    match = coordinate_match(text[point.start : point.end], None)
    assert (match.longitude, match.latitude) == (point.longitude, point.latitude)


@pytest.mark.parametrize(
    ("text", "longitude", "latitude"),
    [
        ("adrift at –12.0464, 130.8456", 130.8456, -12.0464),
        ("adrift S 12.0464, 130.8456", 130.8456, -12.0464),
        ("adrift at 130.8456, -12.0464", 130.8456, -12.0464),
        ("position 14N 050E", 50, 14),
        ("14°N 50°E", 50, 14),
        ("crossing 52N020W", -20, 52),
        ("Standort 53°30'N 9°30'O", 9.5, 53.5),
        ("Lat (S): 33.9249 Long (E): 18.4241", 18.4241, -33.9249),
        ("Lat 12.0464 (S) Long 77.0428 (W)", -77.0428, -12.0464),
        ("Lat: 12.0464 S Lon: -77.0428", -77.0428, -12.0464),
        ("00-30S 000-15W", -0.25, -0.5),
        ("34S 261881 6243182", 18.4241, -33.9249),
        ("34H 261881 6243182", 18.4241, -33.9249),
        ("10 km north of position 12-00N 044-00E", 44, 12.0904),
    ],
)
def test_hemispheres_axes_and_offsets(text, longitude, latitude):
    (point,) = stated(text)
    match = coordinate_match(text[point.start : point.end], None)
    assert (match.longitude, match.latitude) == pytest.approx((longitude, latitude), abs=1e-3)


@lines("""
    SRID=3857;POINT(22.6367 32.7670)
    ST_GeomFromText('POINT(22.6367 32.7670)', 27700)
    The parcels weighed in at 22.1875, 41.0312
    Parcels of 22.1875, 41.0312 ounces
    Under sections 41.0203, 12.0304 of the code
    The dollar stood at 1.5210, 1.5235
    Splits at 21.4410, 43.0275, 65.1125
    It costs $12.5000, 13.7500 or so
    Highs of 36.6°, 21.4°
    ( 51.31 / 53.87 )
    at 40 N 100 W
    at 1200 N 10400 W
    at N1234 W12345 Elm Rd
    Drove 2.5 N 1.5 W
    Drove 12.5 N 11.5 W
    Seas 10-12 S 15-20 W
    Drove 12.25 N 3.75 W of town
    Thence N 45°30' E 120.5 feet
    Thence N 45°30' E, S 12°15' W
    Lat -1.0 Lon -1.0
    Drill the hole X: 12.5000 Y: 40.2500
    Size 32S 034W
    at 0.0000, 0.0000
    v 1.2.3456, 7.8901
    at 95.1234, 195.1234
    at 39.1583-75.5250
    GPS-39.1583, 75.5250
    39-69N 075-31W
    39-09N 075-31
    39.15N 075-31W
    06.17N 003.12E
    39.1583 N, 75.5250 N
    -39.1583 N, 75.5250 W
    lat 39.1583 E, lon 75.5250 N
    Filed 14SEP2021 and 15 JUN 201530
    serial 18SVJ5464434474
    18TVJ5464434474
    18SVJ546443447
    UTM 18T 454644 4334474
""")
def test_what_is_no_sure_position(text):
    assert stated(text) == []


def test_a_bare_pair_needs_the_area_or_another_place():
    (pair,) = find_coordinates("Crew two reports 41.5031, -100.0152 and waits")
    assert pair.is_bare
    assert confirmed(pair, None, []) is None
    assert confirmed(pair, None, [LYON]) is None
    assert confirmed(pair, TOWN_AREA, []).longitude == -100.0152
    for words in ("45.7512, 4.8623", "4.8623 45.7512", "45.7512N 4.8623O"):
        (pair,) = find_coordinates(f"Crew two reports {words} and waits")
        assert confirmed(pair, None, [LYON])[2:4] == (4.8623, 45.7512)
        assert confirmed(pair, TOWN_AREA, [LYON]) is None
        assert confirmed(pair, None, [LYON._replace(level="country", radius=2e6)]) is None


def test_a_lost_minus_sign_is_restored_only_by_a_place_that_agrees():
    lima = LYON._replace(longitude=-77.03, latitude=-12.04)
    assert reordered(*stated("GPS 12.0464, 77.0428"), [lima])[2:4] == (-77.0428, -12.0464)
    assert reordered(*stated("12.0464N 77.0428E"), [lima]) is None
    assert coordinate_match("GPS 41.5031, 100.0152", TOWN_AREA).longitude == -100.0152
    nairobi = LYON._replace(longitude=36.82, latitude=-1.29)
    assert reordered(*stated("GPS 1.2921, 36.8219"), [nairobi]) is None


def test_axes_are_swapped_only_if_nothing_states_them():
    area = (4.7, 45.7, 4.9, 45.8)
    assert coordinate_match("4.8623, 45.7512", area)[2:4] == (4.8623, 45.7512)
    assert coordinate_match("4.8623N 45.7512E", area).status == "U"
    assert reordered(*stated("at 4.8623, 45.7512"), witnesses([LYON])).latitude == 45.7512
    assert reordered(*stated("at 45.7512, 4.8623"), witnesses([LYON])) is None


@lines("""
    45.7512N 4.8623O
    -89.4012, 43.0731
    N 45.7512, 4.8623
    UTM 19S 545000 3926000
""")
def test_two_readings_give_no_point(text):
    assert coordinate_match(text, None).status == "U"


def spellings(longitude, latitude):
    """Write a point in many ways that leave no doubt."""
    ns, ew = "NS"[latitude < 0], "EW"[longitude < 0]
    y, x = abs(latitude), abs(longitude)
    for n in (2, 4, 6):
        yield f"lat {latitude:.{n}f}, lon {longitude:.{n}f}"
        yield f"{y:.{n}f}°{ns} {x:.{n}f}°{ew}"
    yield f"POINT({longitude:.5f} {latitude:.5f})"
    yield f"{ew} {x:.4f}, {ns} {y:.4f}"
    (yd, ym, ys), (xd, xm, xs) = ((int(a), int(a * 60 % 60), int(a * 3600 % 60)) for a in (y, x))
    yield f"{yd:02}-{ym:02}{ns} {xd:03}-{xm:02}{ew}"
    yield f"{ns}{yd} {min(y * 60 % 60, 59.99):05.2f} {ew}{xd} {min(x * 60 % 60, 59.99):05.2f}"
    yield f"{yd}°{ym}'{ys}\"{ns}, {xd}°{xm}'{xs}\"{ew}"
    yield f"position {yd:02}{ym:02}{ys:02}{ns} {xd:03}{xm:02}{xs:02}{ew}"


def points(count):
    rng = random.Random(0)
    return [(rng.uniform(-180, 180), rng.uniform(-79, 83)) for _ in range(count)]


def test_every_spelling_lies_within_its_radius():
    for longitude, latitude in points(150):
        for text in spellings(longitude, latitude):
            (point,) = stated(f"Boat 7 was at {text}, with 3 aboard.")
            gap = metres_between(point.longitude, point.latitude, longitude, latitude)
            assert gap <= point.radius <= 3000, text


def test_utm_agrees_with_proj():
    for longitude, latitude in points(25):
        zone, band = int(longitude + 180) // 6 + 1, "CDEFGHJKLMNPQRSTUVWXX"[int(latitude + 80) // 8]
        system = f"EPSG:{(32700 if latitude < 0 else 32600) + zone}"
        (easting,), (northing,) = project(WGS84, system, [longitude], [latitude])
        (point,) = find_coordinates(f"UTM {zone}{band} {easting:.0f} {northing:.0f}")
        readings = [(point.longitude, point.latitude), *point.alternatives]
        assert min(metres_between(*each, longitude, latitude) for each in readings) < 2


def test_a_changed_letter_or_digit_changes_the_point_or_refuses_it():
    rng = random.Random(0)
    opposite = dict(zip("NSEW", "SNWE", strict=True))
    for longitude, latitude in points(40):
        for text in spellings(longitude, latitude):
            (right,) = stated(text)
            for found in re.finditer(r"\d|(?<![A-Z])[NSEW](?![A-Z])", text):
                new = opposite.get(found[0]) or str((int(found[0]) + rng.randint(1, 9)) % 10)
                changed = text[: found.start()] + new + text[found.end() :]
                assert all(point[2:4] != right[2:4] for point in stated(changed)), changed


def test_a_list_of_positions_is_read_in_step():
    truth = points(300)
    for form, gap in (("lat {1:.4f} lon {0:.4f}", " "), ("GPS {1:.4f}, {0:.4f}", "; ")):
        found = find_coordinates(gap.join(form.format(*each) for each in truth))
        assert [point.latitude for point in found] == pytest.approx([y for _, y in truth], abs=1e-4)


PIECES = """12 075 4425 0753130 39.1583 9,5 ° ' " - – , ; : / ( ) . N S E W O n lat lon GPS at
UTM 18S VJ
454644 4334474 5464 d m deg POINT( ٣ İ"""


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " "]), min_size=1), st.randoms())
def test_any_jumble_gives_points_on_earth(pieces, rng):
    for _ in range(30):
        text = rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randint(2, 10)))
        for point in find_coordinates(text):
            assert abs(point.longitude) <= 180 and abs(point.latitude) <= 90
            assert 0 <= point.start < point.end <= len(text)


def test_only_a_confirmed_pair_gets_a_placement():
    text = "Lyon: crew two 45.7512, 4.8623, crew three 12.4410, 33.0275, boat at 4.8011, 45.7033"
    found = find_coordinates(text)
    spans = spans_with_positions([(0, 4), (len(text) - 7, len(text))], found)
    assert [text[start:end] for start, end in spans] == ["Lyon", "4.8011, 45.7033"]
    boat = Placement("4.8011, 45.7033", coordinate_match("4.8011, 45.7033", None))
    placements = with_written_positions(text, found, [Placement("Lyon", LYON), boat], None)
    assert [(each.address, each.match.latitude) for each in placements] == [
        ("Lyon", 45.76),
        ("4.8011, 45.7033", 45.7033),
        ("45.7512, 4.8623", 45.7512),
    ]
