"""Any of geopy's services, by its name."""

import inspect
import re
from collections.abc import Sequence
from typing import Any

from geopy import exc
from geopy.geocoders import SERVICE_TO_GEOCODER

from ...core.choices import choose
from ...core.errors import ParameterError
from ..matches import Match
from .answers import NOT_FOUND, service_match, without_rivals
from .arguments import QUERY_OPTIONS, flag, take_pacing
from .connection import USER_AGENT, is_own_machine, open_adapter
from .providers import provider_of

SERVICE_NAMES = frozenset(SERVICE_TO_GEOCODER)
_NOT_FOR_USERS = ("self", "adapter_factory", "ssl_context", "proxies", "timeout")
_PUBLIC_NOMINATIM = "nominatim.openstreetmap.org"
_PUBLIC_NOMINATIM_TERMS = (
    "The public Nominatim allows one request a second, and 4 a minute to runs that are scheduled "
    "or last over a day: give those 'requests_per_second 0.06'. Its policy asks for no personal "
    "or confidential data, and for credit to OpenStreetMap."
)
#: geopy reports Google's refusal of a key as a bad query.
_REFUSED_KEY = re.compile(r"\bkey\b|denied|authori[sz]ed|billing", re.IGNORECASE)


class GeopyService:
    """Asks one address at a time: one a second, unless the service runs on this machine."""

    batch_size = 1

    def __init__(self, name: str, arguments: dict[str, str]) -> None:
        self._provider = provider_of(name)
        kind = SERVICE_TO_GEOCODER[name]
        settings = [
            each for each in inspect.signature(kind).parameters if each not in _NOT_FOR_USERS
        ]
        options = [
            each for each in inspect.signature(kind.geocode).parameters if each in QUERY_OPTIONS
        ]
        known = [*settings, *options, "referer", "permanent"]
        known += ["requests_per_second", "retry_seconds", "timeout"]
        given = {
            choose("locator_arguments", argument, known, f"an argument of {name}"): value
            for argument, value in arguments.items()
        }
        domain = given.get("domain", "")
        pacing = take_pacing(given, 1000 if is_own_machine(domain) else 1)
        self._options = {
            key: QUERY_OPTIONS[key](key, given[key]) for key in options if key in given
        }
        values: dict[str, Any] = {key: given[key] for key in settings if key in given}
        try:
            self._geocoder = kind(
                **{"user_agent": USER_AGENT, **values},
                timeout=pacing.timeout,
                adapter_factory=lambda **_: open_adapter(domain, pacing),
            )
        except (TypeError, exc.ConfigurationError):
            raise ParameterError(
                "locator_arguments", f"{name} lacks an argument. It takes: {', '.join(settings)}."
            ) from None
        if "referer" in given:
            self._geocoder.headers["Referer"] = given["referer"]
        self.requests_per_second = pacing.requests_per_second
        self.name = f"{name} at {domain}" if domain else name
        self.terms, is_kept = self._provider.terms, self._provider.keeps_answers
        if flag("permanent", given.get("permanent", "false")):
            is_kept = True
            if name == "mapbox":
                self._geocoder.api = self._geocoder.api.replace(".places/", ".places-permanent/")
                self.terms = ""
        url = getattr(self._geocoder, "api", "").partition("?")[0]
        if f"//{_PUBLIC_NOMINATIM}/" in url:
            self.terms = _PUBLIC_NOMINATIM_TERMS
            self.requests_per_second = min(self.requests_per_second, 1)
        self.identity = f"{name} at {url} with {self._options}" if is_kept else ""

    def geocode(self, queries: Sequence[str]) -> list[Match]:
        """Return a match for each query."""
        return [self._match(query) for query in queries]

    def _match(self, query: str) -> Match:
        try:
            found = self._geocoder.geocode(
                query, exactly_one=not self._provider.lists_rivals, **self._options
            )
        except exc.GeocoderQueryError as error:
            if _REFUSED_KEY.search(str(error)):
                raise exc.GeocoderAuthenticationFailure from None
            return Match(
                "E", f"{self.name} rejected the request. Check the address and locator_arguments."
            )
        if not found:
            return NOT_FOUND
        return without_rivals(
            [
                service_match(self._provider, each.longitude, each.latitude, each.address, each.raw)
                for each in (found if self._provider.lists_rivals else [found])
            ]
        )
