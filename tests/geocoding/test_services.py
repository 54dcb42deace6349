import json
import logging
import os
import sqlite3
import stat
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from ner_tools import geocode_entities
from ner_tools.core.cache import cache_folder
from ner_tools.core.errors import LocatorError, ParameterError
from ner_tools.geocoding.services.answers import of_the_same_house, service_match
from ner_tools.geocoding.services.by_name import GeopyService
from ner_tools.geocoding.services.geocode_server import WORLD_SERVICE, GeocodeServer
from ner_tools.geocoding.services.providers import provider_of

from ..helpers import OVERWRITE, read_rows, write_csv

SECRET = "s3cret-key"
HOUSE = {
    "lat": "39.16",
    "lon": "-75.52",
    "display_name": "12 Elm",
    "place_rank": 30,
    "type": "house",
}


@pytest.fixture
def server():
    """A mock on loopback. Its `answer` maps a request's path and values to a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            values = dict(parse_qsl(url.query or body))
            mock.requests.append(values)
            mock.referer = self.headers.get("Referer")
            status, reply = mock.answer(url.path, values)
            if status:
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    (cache_folder("services") / "answers.sqlite").unlink(missing_ok=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.requests, mock.domain = [], f"127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def geocode(tmp_path, server, log):
    def run(*addresses, service="nominatim", arguments=None, **options):
        table = write_csv(
            tmp_path / "in.csv", ["Address", "Victim"], *([each, "Ann Lee"] for each in addresses)
        )
        own = {} if "://" in service else {"domain": server.domain, "scheme": "http"}
        arguments = {**own, "retry_seconds": 0.01, "requests_per_second": 500, **(arguments or {})}
        result = geocode_entities(
            table,
            tmp_path / "out.csv",
            service,
            locator_arguments=arguments,
            env=OVERWRITE,
            progress=log,
            **options,
        )
        return read_rows(result)

    return run


def statuses(rows):
    return "".join(row["Status"] for row in rows)


def test_each_distinct_address_is_sent_once_and_nothing_else(server, geocode):
    server.answer = lambda _, values: (200, [HOUSE] if "elm" in values["q"].lower() else [])
    for _ in range(2):
        assert (
            statuses(geocode("12 Elm St", "12  ELM ST", "Nowhere", location_zone="Dover, DE"))
            == "MMU"
        )
    assert sorted(request["q"].lower() for request in server.requests) == [
        "12 elm st, dover, de",
        "nowhere, dover, de",
    ]
    assert "Ann" not in str(server.requests)
    if os.name == "posix":
        assert stat.S_IMODE((cache_folder("services") / "answers.sqlite").stat().st_mode) == 0o600


def test_the_zones_centre_and_another_region_are_refused(server, geocode):
    answers = {
        "unknown alley": {**HOUSE, "place_rank": 16},
        "Dover": {**HOUSE, "lat": "51.1", "lon": "1.3"},
    }
    server.answer = lambda _, values: (200, [answers[values["q"].split(",")[0]]])
    rows = geocode(*answers, location_zone="Delaware")
    assert (statuses(rows), rows[0]["Longitude"]) == ("UU", None)
    assert "lies outside Delaware" in rows[1]["Message"]
    assert (
        geocode("unknown alley", location_zone="Delaware", min_match_level="town")[0]["Addr_type"]
        == "town"
    )


def test_a_pile_of_unrelated_addresses_is_reported(server, geocode, log):
    server.answer = lambda *_: (200, [{**HOUSE, "display_name": "Civic Centre"}])
    geocode(*(f"{number} Oak Rd" for number in range(12)))
    assert "false hot spot" in log.text("warning")


@pytest.mark.parametrize("fault", [429, 503, None])
def test_an_outage_is_an_error_and_is_not_cached(server, geocode, fault):
    server.answer = lambda *_: (fault, [])
    assert statuses(geocode(*(f"{number} Elm St" for number in range(20)))) == "E" * 20
    assert len(server.requests) < 30
    replies = iter([(fault, []), (200, [HOUSE])])
    server.answer = lambda *_: next(replies)
    assert statuses(geocode("12 Elm St")) == "M"


@pytest.mark.parametrize("fault", [500, None])
def test_a_key_stays_out_of_logs_and_outputs(server, geocode, log, caplog, monkeypatch, fault):
    monkeypatch.setenv("GEOCODER_KEY", SECRET)
    server.answer = lambda _, values: (fault, values)
    with caplog.at_level(logging.DEBUG):
        rows = geocode("12 Elm St", service="opencage", arguments={"api_key": "env:GEOCODER_KEY"})
    assert server.requests[0]["key"] == SECRET
    assert SECRET not in f"{rows}{log.text()}{caplog.text}"


def geocode_server(path, values):
    if values.get("token") != SECRET:
        return 200, {"error": {"code": 498}}
    if not path.endswith("geocodeAddresses"):
        return 200, {
            "singleLineAddressField": {"name": "Line"},
            "locatorProperties": {"SuggestedBatchSize": 3},
        }
    locations = []
    for record in reversed(json.loads(values["addresses"])["records"]):
        number, address = record["attributes"].values()
        status = {"tie": "T", "none": "U"}.get(address, "M")
        attributes = {"ResultID": number, "Status": status, "Addr_type": "PointAddress"}
        location = {"x": "NaN" if status == "U" else -len(address), "y": 39}
        locations.append(
            {"address": address, "location": location, "score": 97, "attributes": attributes}
        )
    return 200, {"locations": locations}


def test_a_geocode_server_is_asked_in_batches_for_storage(server, geocode):
    server.answer = geocode_server
    url = f"http://{server.domain}/rest/City/GeocodeServer/City Locator"
    rows = geocode("1 Elm", "tie", "none", "1234 Elm", service=url, arguments={"token": SECRET})
    assert (statuses(rows), rows[0]["Longitude"], rows[3]["Longitude"]) == ("MTUM", "-5.0", "-8.0")
    assert [request.get("forStorage") for request in server.requests] == [None, "true", "true"]
    with pytest.raises(LocatorError, match="token"):
        geocode("1 Elm", service=url, arguments={"token": "wrong"})


def test_options_in_a_url_are_sent_or_refused(server, geocode):
    server.answer = geocode_server
    url = f"http://{server.domain}/GeocodeServer?f=pjson&token={SECRET}"
    assert statuses(geocode("1 Elm", service=f"{url}&sourceCountry=USA")) == "M"
    assert (server.requests[1]["sourceCountry"], server.requests[1]["f"]) == ("USA", "json")
    with pytest.raises(ParameterError, match="'colour' is not an argument"):
        geocode("1 Elm", service=f"{url}&colour=red")


def test_a_house_that_is_in_two_towns_is_tied(server, geocode):
    others = {"12 Elm": {"lat": "39.1601"}, "12 Oak": {"lat": "41.2"}}
    others["12 Ash"] = {"lat": "41.2", "place_rank": 26}
    server.answer = lambda _, values: (200, [HOUSE, HOUSE | others[values["q"]]])
    assert statuses(geocode(*others)) == "MTM"


@pytest.mark.parametrize(
    ("asked", "answered", "status"),
    [
        ("12 Elm St", "977, Elm Street, Dover", "U"),
        ("Ulmenweg 12", "Ulmenweg 21, 12345 Orla", "U"),
        ("12B Elm St", "12 Elm St", "M"),
        ("12 Elm St", "10-14 Elm St", "M"),
        ("Flat 3, 12 Elm St", "12, Elm Street", "M"),
        ("12 Elm St", "Pier 6, 12, Elm Street", "M"),
        ("Grange Hall, Dover 19901", "7 Elm St", "M"),
    ],
)
def test_a_house_of_another_number_is_refused(asked, answered, status):
    match = service_match(provider_of("nominatim"), -75.52, 39.16, answered, HOUSE)
    assert of_the_same_house(asked, match).status == status


def test_a_misspelt_argument_is_an_error(geocode):
    with pytest.raises(ParameterError, match="Did you mean 'domain'"):
        geocode("1 Elm", arguments={"domian": "x"})


def test_esris_service_is_not_contacted_without_a_token(monkeypatch):
    monkeypatch.setattr(GeocodeServer, "_post", lambda *_: pytest.fail("A request was made."))
    with pytest.raises(ParameterError, match="token"):
        GeocodeServer(WORLD_SERVICE, {})


BOX = ["39.155", "39.165", "-75.525", "-75.515"]
WIDE_BOX = ["38.9", "39.4", "-75.8", "-75.2"]
YANDEX = "metaDataProperty", "GeocoderMetaData"


@pytest.mark.parametrize(
    ("service", "answer", "level"),
    [
        ("nominatim", {"class": "leisure", "place_rank": 24, "boundingbox": BOX}, "place"),
        ("nominatim", {"class": "leisure", "place_rank": 24, "boundingbox": WIDE_BOX}, "region"),
        ("nominatim", {"class": "place", "type": "hamlet", "place_rank": 20}, "town"),
        ("nominatim", {"class": "place", "type": "city"}, "town"),
        ("nominatim", {"class": "highway", "type": "residential"}, "street"),
        ("nominatim", {"class": "boundary", "type": "administrative"}, "unknown"),
        ("nominatim", {"class": "boundary", "boundingbox": WIDE_BOX}, "region"),
        ("pickpoint", {"class": "amenity", "type": "school"}, "place"),
        ("mapbox", {"place_type": ["place"]}, "town"),
        ("mapbox", {"place_type": ["region", "place"]}, "region"),
        ("mapbox", {"place_type": ["address"]}, "street"),
        ("mapbox", {"place_type": ["address"], "address": "12"}, "address"),
        ("tomtom", {"type": "Geography", "entityType": "CountrySubdivision"}, "region"),
        ("azure", {"type": "Geography", "entityType": "PostalCodeArea"}, "town"),
        ("azure", {"type": "Cross Street"}, "intersection"),
        ("google", {"types": ["political", "sublocality"]}, "town"),
        ("google", {"types": ["establishment", "natural_feature"]}, "region"),
        ("google", {"types": ["premise"], "geometry": {"location_type": "APPROXIMATE"}}, "street"),
        ("google", {"types": ["plus_code"], "geometry": {"location_type": "ROOFTOP"}}, "unknown"),
        ("pelias", {"properties": {"layer": "localadmin"}}, "town"),
        ("photon", {"properties": {"type": "house", "housenumber": "12"}}, "address"),
        ("photon", {"properties": {"type": "other", "name": "Mill River"}}, "unknown"),
        ("opencage", {"components": {"_type": "school", "_category": "education"}}, "place"),
        ("herev7", {"resultType": "place"}, "place"),
        ("geocodio", {"accuracy_type": "place"}, "town"),
        ("mapquest", {"geocodeQuality": "ZIP"}, "town"),
        ("yandex", {YANDEX[0]: {YANDEX[1]: {"precision": "other", "kind": "province"}}}, "region"),
        ("arcgis", {"Addr_type": "Locality", "Type": "State or Province"}, "region"),
        ("google", {"types": ["premise"], "partial_match": True}, "unknown"),
        ("mapquest", {"geocodeQuality": "ADDRESS", "geocodeQualityCode": "L1BAC"}, "address"),
        ("mapquest", {"geocodeQuality": "ADDRESS", "geocodeQualityCode": "L1CAA"}, "unknown"),
        ("pelias", {"properties": {"layer": "address", "confidence": 0.9}}, "address"),
        ("pelias", {"properties": {"layer": "address", "confidence": 0.2}}, "unknown"),
        ("opencage", {"components": {"_type": "building"}, "confidence": 0}, "unknown"),
        ("opencage", {"components": {"_type": "place"}}, "unknown"),
        ("baidu", {"type": "address"}, "unknown"),
    ],
)
def test_each_services_classes_mean_what_ours_do(service, answer, level):
    assert service_match(provider_of(service), -75.52, 39.16, "", answer).level == level


def test_an_answer_of_unknown_precision_gets_a_point_only_on_request(server, geocode):
    server.answer = lambda *_: (200, [{"lat": "39.16", "lon": "-75.52", "display_name": "Elm"}])
    (row,) = geocode("12 Elm St")
    assert (row["Status"], row["Longitude"]) == ("U", None)
    assert "min_match_level to country" in row["Message"]
    assert geocode("12 Elm St", min_match_level="country")[0]["Addr_type"] == "unknown"


@pytest.mark.parametrize(
    ("zone", "expected"),
    [("Dover, DE", "MUUUU"), ("Delaware", "MMMUU"), ("Delaware; Pennsylvania", "MMMMU")],
)
def test_an_answer_just_outside_the_zone_is_refused(server, geocode, zone, expected):
    points = {
        "Capitol": (39.157, -75.519),
        "Milford": (38.912, -75.428),
        "Claymont": (39.800, -75.459),
        "Philadelphia": (39.952, -75.165),
        "Annapolis": (38.978, -76.492),
    }

    def answer(_, values):
        latitude, longitude = points[values["q"].split(",")[0]]
        return 200, [{**HOUSE, "lat": latitude, "lon": longitude}]

    server.answer = answer
    assert statuses(geocode(*points, location_zone=zone)) == expected
    assert ";" not in server.requests[0]["q"]


def test_a_services_own_options_reach_it_and_its_cache(server, geocode):
    server.answer = lambda *_: (200, [HOUSE])
    geocode("12 Elm St")
    options = {"viewbox": "-75.6,39.1,-75.4,39.2", "bounded": "true", "country_codes": "us,ca"}
    geocode("12 Elm St", arguments={**options, "referer": "https://gis.example.org"})
    sent = server.requests[1]
    assert (sent["viewbox"], sent["countrycodes"]) == (options["viewbox"], "us,ca")
    assert (sent["bounded"], server.referer) == ("1", "https://gis.example.org")
    with pytest.raises(ParameterError, match="west,south,east,north"):
        geocode("12 Elm St", arguments={"viewbox": "39.1,-175.6"})


def test_answers_are_kept_only_if_the_terms_allow_it(server, geocode, log):
    paths = []
    house = {"place_name": "12 Elm", "place_type": ["address"], "address": "12"}
    house["geometry"] = {"coordinates": [-75.52, 39.16]}
    server.answer = lambda path, _: paths.append(path) or (200, {"features": [house]})
    file = cache_folder("services") / "answers.sqlite"
    with closing(sqlite3.connect(file)) as earlier, earlier:
        earlier.execute("CREATE TABLE answers AS SELECT '12 Elm' AS match")
    for _ in range(2):
        rows = geocode("12 Elm", "12 elm", service="mapbox", arguments={"api_key": SECRET})
    assert (statuses(rows), len(paths)) == ("MM", 2)
    assert b"12 Elm" not in file.read_bytes()
    assert "forbid storing" in log.text("warning")
    for _ in range(2):
        geocode("12 Elm", service="mapbox", arguments={"api_key": SECRET, "permanent": "true"})
    assert len(paths) == 3
    assert "mapbox.places-permanent" in paths[2]


@pytest.mark.parametrize(
    ("service", "answer"),
    [
        ("arcgis", {"Addr_type": "POI", "Type": "Lake"}),
        ("photon", {"properties": {"type": "house", "name": "Elm", "osm_key": "waterway"}}),
    ],
)
def test_a_lake_or_a_river_is_no_venue(service, answer):
    assert service_match(provider_of(service), -75.5, 39.1, "Elm", answer).level == "town"


def test_an_open_source_services_answers_are_kept_only_on_request(server, geocode):
    house = {"properties": {"name": "12 Elm", "layer": "address"}}
    house["geometry"] = {"coordinates": [-75.52, 39.16]}
    server.answer = lambda *_: (200, {"features": [house]})
    for permanent, n_requests in (("false", 1), ("false", 2), ("true", 3), ("true", 3)):
        rows = geocode("12 Elm", service="pelias", arguments={"permanent": permanent})
        assert (statuses(rows), len(server.requests)) == ("M", n_requests)
    assert not GeopyService("pickpoint", {"api_key": SECRET}).identity


def test_the_public_nominatim_is_never_asked_faster_than_it_allows():
    service = GeopyService("nominatim", {"requests_per_second": "50"})
    assert service.requests_per_second == 1
    assert "4 a minute" in service.terms


def test_a_refused_key_stops_the_run_at_once(server, geocode):
    denied = {"status": "REQUEST_DENIED", "results": [], "error_message": "The API key is invalid."}
    server.answer = lambda *_: (200, denied)
    with pytest.raises(LocatorError, match="refused access"):
        geocode("1 Elm", "2 Elm", service="google", arguments={"api_key": SECRET})
    server.answer = lambda path, values: (
        (401, {}) if path.endswith("Addresses") else geocode_server(path, values)
    )
    with pytest.raises(LocatorError, match="refused access"):
        geocode(
            "1 Elm", service=f"http://{server.domain}/GeocodeServer", arguments={"token": SECRET}
        )
    assert len(server.requests) == 3


def test_a_token_does_not_follow_a_redirect(server, geocode):
    server.answer = lambda *_: (307, {})
    with pytest.raises(LocatorError, match="did not answer as a GeocodeServer"):
        geocode(
            "1 Elm", service=f"http://{server.domain}/GeocodeServer", arguments={"token": SECRET}
        )
    assert len(server.requests) == 1
