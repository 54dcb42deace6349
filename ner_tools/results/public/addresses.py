"""Find addresses and positions among numbers that would otherwise pass as codes or dates."""

import re
from functools import lru_cache

from ...geocoding.coordinates import find_coordinates
from ...geocoding.geocoder import Geocoder
from .names import listed
from .numbers import has_number

_REMEMBERED = 50_000
_WORD = re.compile(r"[^\W\d_]{3,}")
#: How far from its street a number may stand, as in "No. 239, Harbor Ave".
_CHARACTERS_BESIDE = 8
_FINE_NUMBER = re.compile(r"\d[.,]\d{4}.{1,24}\d[.,]\d{4}|\d{6}(?:\.\d+)?[, ]+\d{6}")


class PlaceDetector:
    """Tells whether a text could point at a house."""

    def __init__(self, geocoder: Geocoder) -> None:
        self._streets = geocoder.streets
        self.has_position = lru_cache(_REMEMBERED)(_has_position)
        self._has_known_address = lru_cache(_REMEMBERED)(self._find_address)

    def has_address(self, text: str, own_address: str) -> bool:
        """Look for a number with any street, with "Apt", or with a word of the report's address."""
        words = set(_WORD.findall(text.casefold()))
        if not words or not has_number(text):
            return False
        telling = listed("dwelling", "house_names").union(_WORD.findall(own_address.casefold()))
        telling -= {"block"}
        return bool(words & telling) or self._has_known_address(text.replace("_", " "))

    def _find_address(self, text: str) -> bool:
        if not self._streets:
            return bool(re.search(r"(?<![\w:.])\d+\w? [A-Z][\w.]* [A-Z]", text))
        return any(
            has_number(text[max(start - _CHARACTERS_BESIDE, 0) : end + _CHARACTERS_BESIDE])
            for start, end in self._streets.finder.find(text)
        )


def _has_position(text: str) -> bool:
    return bool(_FINE_NUMBER.search(text) or find_coordinates(text))
