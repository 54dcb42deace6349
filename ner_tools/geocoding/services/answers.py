"""Turn a service's answer into a match."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..matches import Match
from .precision import precision_of, value_at
from .providers import Provider

NOT_FOUND = Match("U", "The service found nothing.")
_LEAST_SCORE = 50
# A building and the shop in it are two answers for one house.
_SAME_SPOT_METRES = 500
_NUMBER = re.compile(r"\d{1,9}")
_HOUSE_NUMBER = re.compile(r"(?<![\w/-])(\d{1,5})[A-Za-z]?(?![\w/-])")


def service_match(
    provider: Provider, longitude: Any, latitude: Any, title: str, answer: Mapping[str, Any]
) -> Match:
    """Make a match from a point in WGS 84, and the service's own description of it."""
    try:
        x, y = float(longitude), float(latitude)
    except (TypeError, ValueError):
        return NOT_FOUND
    status = answer.get("Status", "M")
    if status == "U" or not (abs(x) <= 180 and abs(y) <= 90 and (x or y)):
        return NOT_FOUND
    share = value_at(answer, provider.score)
    score = round(100 * share, 1) if isinstance(share, int | float) else answer.get("Score")
    level, radius = precision_of(provider, answer, x, y)
    if status == "T":
        return Match("T", f"The service found several, such as {title}.", score=score, level=level)
    if (score is not None and score < _LEAST_SCORE) or any(
        re.fullmatch(pattern, str(value_at(answer, path)))
        for path, pattern in provider.doubts.items()
    ):
        message = f"The service is not sure of its answer, {title}."
        return Match("M", message, x, y, score, title, "unknown", radius)
    return Match("M", "", x, y, score, title, level, radius)


def without_rivals(matches: Sequence[Match]) -> Match:
    """Return the first of a service's answers, unless it is a house and another lies elsewhere."""
    best, *others = matches
    for other in others:
        is_peer = best.level == other.level and best.level in ("address", "intersection")
        if is_peer and best.metres_to(other) > _SAME_SPOT_METRES:
            message = f"Could be {best.address} or {other.address}. Set location_zone."
            return Match("T", message, level=best.level)
    return best


def of_the_same_house(query: str, match: Match) -> Match:
    """Refuse a house of another number, which services give when they lack the one asked for."""
    if match.status != "M" or match.level != "address":
        return match
    both = query, match.address or ""
    asked, answered = (set(map(int, _HOUSE_NUMBER.findall(each.split(",")[0]))) for each in both)
    # A flat's number may come first, and a venue's name may have a number of its own.
    in_query, in_answer = (set(map(int, _NUMBER.findall(each))) for each in both)
    if asked and answered and asked.isdisjoint(in_answer) and answered.isdisjoint(in_query):
        return Match("U", f"The service found only another house, {match.address}.")
    return match
