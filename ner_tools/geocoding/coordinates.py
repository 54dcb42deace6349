"""Coordinates written in a text: decimal degrees, or degrees with minutes and seconds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NUMBER = r"\d{1,3}(?:\.\d+)?"
_ANGLE = (
    rf"({_NUMBER})(?:\s?(?:[°º]|deg(?:rees)?\b)(?:\s?({_NUMBER})\s?['\u2032\u2019]"
    rf"(?:\s?({_NUMBER})\s?(?:[\"\u2033\u201d]|''))?)?)?"
)
_GAP = r"(?:\s?[,;/]\s?|\s|)"
_HEMISPHERE_AFTER = re.compile(rf"(?<![\w.]){_ANGLE}\s?([NS]){_GAP}{_ANGLE}\s?([EW])\b")
_HEMISPHERE_BEFORE = re.compile(rf"\b([NS])\s?{_ANGLE}{_GAP}([EW])\s?{_ANGLE}")
_SIGNED = r"([-+\u2212]?\d{1,3}\.(\d+))°?"
_DECIMAL = re.compile(
    rf"(?<![\w.$€£-])(lat(?:itude)?[:= ]*)?{_SIGNED}(?:\s?[,;/]\s?|\s)"
    rf"(?:(?:lon|lng|long|longitude)[:= ]*)?{_SIGNED}(?!\w|\.\d)",
    re.IGNORECASE,
)
_HINT = re.compile(r"\d(?:\.\d|\s?(?:[°º]|deg))")


class Coordinates(NamedTuple):
    """A point, and where the text states it."""

    start: int
    end: int
    longitude: float
    latitude: float


def find_coordinates(text: str) -> list[Coordinates]:
    """Return the coordinates in a text, in order. Without letters, latitude comes first."""
    if not _HINT.search(text):
        return []
    found = (
        point for point in (*_lettered(text), *_decimal(text)) if point.longitude or point.latitude
    )
    return sorted(p for p in found if abs(p.latitude) <= 90 and abs(p.longitude) <= 180)


def _lettered(text: str) -> Iterator[Coordinates]:
    for pattern in (_HEMISPHERE_AFTER, _HEMISPHERE_BEFORE):
        for match in pattern.finditer(text):
            groups = match.groups()
            # Whole numbers alone are a grid address, such as 40 N 100 W.
            if _HINT.search(match[0]):
                latitude, longitude = _degrees(groups[:4]), _degrees(groups[4:])
                yield Coordinates(*match.span(), longitude, latitude)


def _degrees(parts: tuple[str | None, ...]) -> float:
    numbers = [float(part or 0) for part in parts if part not in ("N", "S", "E", "W")]
    if max(numbers[1:]) >= 60:
        return float("inf")
    sign = -1 if "S" in parts or "W" in parts else 1
    return sign * sum(number / 60**place for place, number in enumerate(numbers))


def _decimal(text: str) -> Iterator[Coordinates]:
    for match in _DECIMAL.finditer(text):
        first, second = (float(match[group].replace("\u2212", "-")) for group in (2, 4))
        # Two bare numbers could be prices or readings, unless they are as fine as coordinates.
        is_marked = match[1] or "°" in match[0] or match[0] == text.strip()
        least_decimals = 1 if is_marked else 3 if min(first, second) < 0 else 4
        if min(len(match[3]), len(match[5])) >= least_decimals:
            latitude, longitude = (second, first) if abs(first) > 90 else (first, second)
            yield Coordinates(*match.span(), longitude, latitude)
