import json
import logging
import os
import stat
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from ner_tools import geocode_entities
from ner_tools.core.cache import cache_folder
from ner_tools.core.errors import LocatorError, ParameterError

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
            status, reply = mock.answer(url.path, values)
            if status:
                self.send_response(status)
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
    assert statuses(geocode("1 Elm St")) == "M"


def test_a_key_stays_out_of_logs_and_outputs(server, geocode, log, caplog, monkeypatch):
    monkeypatch.setenv("GEOCODER_KEY", SECRET)
    server.answer = lambda _, values: (500, values)
    with caplog.at_level(logging.INFO):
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


def test_a_misspelt_argument_is_an_error(geocode):
    with pytest.raises(ParameterError, match="Did you mean 'domain'"):
        geocode("1 Elm", arguments={"domian": "x"})


def test_esris_service_is_not_contacted_without_a_token(monkeypatch):
    from ner_tools.geocoding.services import geocode_server as module

    monkeypatch.setattr(module, "urlopen", lambda *_, **__: pytest.fail("A request was made."))
    with pytest.raises(ParameterError, match="token"):
        module.GeocodeServer(module.WORLD_SERVICE, {})
