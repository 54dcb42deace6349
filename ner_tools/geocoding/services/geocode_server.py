"""An ArcGIS GeocodeServer, through its batch operation."""

import json
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from geopy import exc

from ...core.choices import choose
from ...core.errors import LocatorError, ParameterError
from ..matches import Match
from .answers import service_match
from .arguments import take_pacing
from .connection import USER_AGENT, open_adapter, without_http_logs
from .locator import FAILURES, REFUSALS, refusal
from .providers import provider_of

WORLD_SERVICE = "https://geocode-api.arcgis.com/arcgis/rest/services/World/GeocodeServer"
_ARGUMENTS = "token referer sourceCountry category searchExtent locationType langCode".split()
_BAD_TOKEN = (401, 403, 498, 499)


class GeocodeServer:
    """Everything travels in the body of a POST, so that no token or address is in a URL."""

    terms = ""

    def __init__(self, url: str, arguments: dict[str, str]) -> None:
        parts = urlsplit(url)
        # ArcGIS shows a service's path with the locator's name after it.
        path = re.match(r".*?/GeocodeServer", parts.path, re.IGNORECASE)
        if not path:
            raise ParameterError("in_locator", "a URL must be that of a GeocodeServer.")
        domain = parts.netloc.rpartition("@")[2]
        self.name = f"{parts.scheme}://{domain}{path[0]}"
        self._pacing = take_pacing(arguments, 10)
        self.requests_per_second = self._pacing.requests_per_second
        self._adapter = open_adapter(domain, self._pacing)
        self._headers = {"User-Agent": USER_AGENT}
        # A link that was copied from the services directory ends in ?f=pjson.
        in_url = {name: value for name, value in parse_qsl(parts.query) if name != "f"}
        self._options = {
            choose(parameter, name, _ARGUMENTS, "an argument here"): value
            for parameter, given in (("in_locator", in_url), ("locator_arguments", arguments))
            for name, value in given.items()
        }
        # A token may be tied to a referer.
        if referer := self._options.pop("referer", None):
            self._headers["Referer"] = referer
        if "token" not in self._options and (parts.hostname or "").endswith(".arcgis.com"):
            raise ParameterError(
                "locator_arguments",
                "Esri's service needs 'token YOUR_TOKEN' to store results, and charges credits.",
            )
        self.identity = repr(
            (self.name, sorted(p for p in self._options.items() if p[0] != "token"))
        )
        try:
            with without_http_logs():
                about = self._post("", {})
            self._field = about["singleLineAddressField"]["name"]
        except REFUSALS:
            raise refusal(self.name) from None
        except FAILURES as error:
            raise LocatorError(
                f"{self.name} did not answer as a GeocodeServer "
                f"({type(error).__name__}). Check the URL, the connection, and the token in "
                "locator_arguments."
            ) from None
        sizes = about.get("locatorProperties", {})
        self.batch_size = min(
            sizes.get("SuggestedBatchSize") or 100, sizes.get("MaxBatchSize") or 1000
        )

    def geocode(self, queries: Sequence[str]) -> list[Match]:
        """Return a match for each query."""
        records = [
            {"attributes": {"OBJECTID": i, self._field: q}} for i, q in enumerate(queries, 1)
        ]
        request = {
            "addresses": json.dumps({"records": records}),
            "outSR": "4326",
            "forStorage": "true",
        }
        reply = self._post("/geocodeAddresses", request)
        # Answers come in any order.
        found = {each.get("attributes", {}).get("ResultID"): each for each in reply["locations"]}
        # An unmatched record may come back with no attributes, and so with no id.
        is_whole = len(reply["locations"]) == len(queries)
        return [
            _match(found.get(number, {}))
            if number in found or is_whole
            else Match("E", "The service left it out.")
            for number in range(1, len(queries) + 1)
        ]

    def _post(self, operation: str, values: dict[str, str]) -> Any:
        # A redirect would take the token and the addresses to a host that the user did not name.
        response = self._adapter.session.post(
            self.name + operation,
            data={"f": "json", **self._options, **values},
            headers=self._headers,
            timeout=self._pacing.timeout,
            allow_redirects=False,
        )
        if response.status_code in _BAD_TOKEN:
            raise exc.GeocoderAuthenticationFailure
        response.raise_for_status()
        reply = response.json()
        # Errors arrive with the status 200.
        if "error" in reply:
            is_refusal = reply["error"].get("code") in _BAD_TOKEN
            raise exc.GeocoderAuthenticationFailure if is_refusal else exc.GeocoderServiceError
        return reply


def _match(answer: dict[str, Any]) -> Match:
    point = answer.get("location") or {}
    details = {"Score": answer.get("score"), **answer.get("attributes", {})}
    return service_match(
        provider_of("arcgis"), point.get("x"), point.get("y"), answer.get("address", ""), details
    )
