"""What every service needs around it: a cache, patience with outages, and a test of the area."""

import time
from collections.abc import Callable, Sequence
from typing import Protocol

from geopy import exc
from geopy.extra.rate_limiter import RateLimiter

from ...core.errors import LocatorError
from ..matches import Match
from .answers import of_the_same_house
from .area import Area
from .cache import AnswerCache
from .connection import without_http_logs

_FAILURES_BEFORE_PAUSE = 3
_PAUSE_SECONDS = 60
REFUSALS = (exc.GeocoderAuthenticationFailure, exc.GeocoderInsufficientPrivileges)
#: A broken connection, or a reply that is not what the service documents.
FAILURES = (exc.GeopyError, OSError, ValueError, LookupError, TypeError, AttributeError)


class Service(Protocol):
    """A geocoder that is asked in batches. It raises geopy's errors.

    Attributes:
        name: What to call it in messages. It holds no key.
        identity: Everything that its answers depend on, or empty if they must not be kept.
        terms: What its terms forbid that the user should know, if anything.
    """

    name: str
    identity: str
    terms: str
    batch_size: int
    requests_per_second: float

    def geocode(self, queries: Sequence[str]) -> list[Match]:
        """Return a match for each query."""


def refusal(name: str) -> LocatorError:
    """Return the error for a service that turns down the key."""
    return LocatorError(f"{name} refused access. Check the key or token in locator_arguments.")


class ServiceLocator:
    """Sends each distinct address once, and nothing but the address and the zone."""

    # A service seldom says how long a street is, so its middle could be anywhere.
    usual_level = "place"

    def __init__(
        self,
        service: Service,
        zone: str | None,
        areas: Sequence[Area],
        *,
        sends_zone: bool = True,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._service, self._zone, self._areas, self._clock = service, zone, areas, clock
        self._suffix = zone if sends_zone else None
        delay = 1 / service.requests_per_second
        # The connection does the retrying.
        self._ask = RateLimiter(
            service.geocode,
            min_delay_seconds=delay,
            max_retries=0,
            error_wait_seconds=delay,
            swallow_exceptions=False,
        )
        self._n_failures, self._paused_until, self._outage = 0, 0.0, ""
        self._cache = AnswerCache(service.identity)

    def locate(self, documents: Sequence[Sequence[str]]) -> list[list[Match]]:
        """Place the addresses of each document."""
        spellings: dict[str, str] = {}
        queries = {}
        for address in (address for each in documents for address in each):
            query = self._query(address)
            queries[address] = spellings.setdefault(query.casefold(), query)
        answers = {
            query: match for query in spellings.values() if (match := self._cache.get(query))
        }
        pending = [query for query in spellings.values() if query not in answers]
        for start in range(0, len(pending), self._service.batch_size):
            batch = pending[start : start + self._service.batch_size]
            answered = dict(zip(batch, self._send(batch), strict=True))
            self._cache.add(answered)
            answers |= answered
        tested = {
            query: self._in_zone(of_the_same_house(query, match))
            for query, match in answers.items()
        }
        return [[tested[queries[address]] for address in each] for each in documents]

    def close(self) -> None:
        """Release the cache."""
        self._cache.close()

    def _query(self, address: str) -> str:
        address = " ".join(address.split())
        has_zone = not self._suffix or address.casefold().endswith(self._suffix.casefold())
        return address if has_zone else f"{address}, {self._suffix}"

    def _send(self, queries: Sequence[str]) -> list[Match]:
        """Ask the service. After several failures in a row, leave it alone for a while."""
        if self._clock() >= self._paused_until:
            try:
                with without_http_logs():
                    matches: list[Match] = self._ask(queries)
                self._n_failures = 0
                return matches
            except REFUSALS:
                raise refusal(self._service.name) from None
            except FAILURES as error:
                # An error quotes the URL, key and all, so only its kind is kept.
                self._outage = type(error).__name__.removeprefix("Geocoder")
                self._n_failures += 1
                if self._n_failures >= _FAILURES_BEFORE_PAUSE:
                    self._paused_until = self._clock() + _PAUSE_SECONDS
        message = (
            f"{self._service.name} failed ({self._outage}). Run Geocode Entities to try again."
        )
        return [Match("E", message)] * len(queries)

    def _in_zone(self, match: Match) -> Match:
        if match.longitude is None or match.latitude is None or not self._areas:
            return match
        if any(area.holds(match.longitude, match.latitude) for area in self._areas):
            return match
        return Match("U", f"The service's answer, {match.address}, lies outside {self._zone}.")
