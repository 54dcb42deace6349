"""A distance and a direction from a place, as in "12 km north of Gao" and `4 SW LINCOLN`."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from .matches import Match
from .places.words import any_of, folded_in_place, listed, meanings

#: With no direction, a place's own point stands for anywhere this close to it.
MOST_UNDIRECTED_METRES = 25_000
_MOST_METRES = 3_000_000
_MILE = 1609.344
#: A stated distance is rounded, and may have been measured along a road.
DISTANCE_ERROR = 0.2

_WINDS = {word: float(degrees) for word, degrees in meanings("compass").items()}
_UNITS = {word: float(metres) for word, metres in meanings("metres").items()}
_NUMBER_WORDS = {word: float(number) for word, number in meanings("numbers").items()}
_WIND = re.compile(any_of(_WINDS))
#: One to three winds, as in "north", "south-east" and "NNW", in folded text.
COMPASS = rf"{_WIND.pattern}(?:\.?[\s-]?{_WIND.pattern}){{0,2}}(?![^\W_])\.?"

_NUMBER = rf"(?:(?:\d+\s)?\d/\d+|\d+(?:[.,]\d+|\s\d{{3}}(?!\d))*|\.\d+|{any_of(_NUMBER_WORDS)}\b)"
_UNIT = any_of({*_UNITS, *listed("vague_units", "offsets")})
_GAP = r"(?:\s+|(?<='))"
_FROM = rf"{any_of(listed('from', 'offsets'))}{_GAP}"
_TOWARDS = rf"{any_of(listed('towards', 'offsets'))}{_GAP}"
_OFFSET = re.compile(
    rf"(?<![\w.,/$])(?:{any_of(listed('roughly', 'offsets'))}\.?\s+)?"
    rf"(?:(?P<least>{_NUMBER})(?:\s?-\s?|\s{any_of(listed('to', 'offsets'))}\s))?"
    rf"(?P<number>{_NUMBER})[\s-]?(?P<unit>{_UNIT})\b[.']?\s*"
    # The same distance in other units, as in "16 km (10 miles) north of".
    rf"(?:\([^()]{{1,30}}\)\s*)?"
    rf"(?:(?:{_TOWARDS})?(?P<compass>{COMPASS})\s+(?P<of>{_FROM})?"
    rf"|(?:{any_of(listed('along', 'offsets'))}\s+)?{_FROM})"
)
_HAS_UNIT = re.compile(rf"(?<![^\W\d]){_UNIT}\b")
# After one of these, the number read so far is only the end of a longer one.
_NUMBER_WORD = any_of({*_NUMBER_WORDS, *listed("multiples", "offsets")} - {"a"})
_NUMBER_BEFORE = re.compile(rf"(?:\d|\b{_NUMBER_WORD})(?:-|\s(?:and\s)?)$")
# "30 km north and 10 km east of" is a way of two legs, and the second alone would mislead.
_LEG_BEFORE = re.compile(
    rf"(?<![\w.,/$]){_NUMBER}[\s-]?{_UNIT}\s(?:{_TOWARDS})?{COMPASS}"
    rf"(?:,|,?\s{any_of(listed('then', 'offsets') | listed('and'))})\s$"
)
_LONGEST_LEG = 60
_LONG_UNIT = any_of(word for word, metres in _UNITS.items() if metres >= 1000)
#: Finds such as "12 km up the river from" at the end of the folded text before a name.
UNREAD_OFFSET_BEFORE = re.compile(
    rf"(?<!\S)(?:\S+\s|\d+){_LONG_UNIT}\b(?:\s[\w'()-]+){{0,4}}\s{_FROM}(?:\w{{1,3}}\s|#)?$"
)
_TERSE = re.compile(r"(\d{1,2}(?:\.\d+)?)\s?([NSEW]{1,3})\s+(?:(?:OF|of)\s+)?(?=[^\W\d])")


class Offset(NamedTuple):
    """How far, and which way, a spot lies from the place that is named next.

    Attributes:
        start: Where the words begin. They end, exclusive, where the place's name begins.
        metres: NaN if the words give no usable distance, as in "two hours north of".
        bearing: Degrees clockwise from north. None as in "5 km from".
        error_metres: How far from the computed spot the true one may be.
    """

    start: int
    end: int
    metres: float
    bearing: float | None
    error_metres: float = 0.0


def find_offsets(text: str) -> list[Offset]:
    """Return the offsets that a text states with a unit, in order."""
    plain = folded_in_place(text)
    if not _HAS_UNIT.search(plain):
        return []
    offsets: list[Offset] = []
    for found in _OFFSET.finditer(plain):
        unit = _UNITS.get(_spaced(found["unit"]), math.nan)
        # In "200 ft N Main St" the direction belongs to the street.
        if found["compass"] and not found["of"] and not unit >= 1000:
            continue
        most = _number(found["number"]) * unit
        least = _number(found["least"]) * unit if found["least"] else most
        start = found.start()
        is_in_words = found["number"][0].isalpha()
        if is_in_words and (longer := _NUMBER_BEFORE.search(plain, max(start - 20, 0), start)):
            start, most = longer.start(), math.nan
        if leg := _LEG_BEFORE.search(plain, max(start - _LONGEST_LEG, 0), start):
            is_listed = offsets and offsets[-1].end > leg.start()
            start, most = offsets.pop().start if is_listed else leg.start(), math.nan
        offsets.append(_offset(start, found.end(), least, most, found["compass"]))
    return offsets


def leading_offset(address: str) -> Offset | None:
    """Return the offset that an address starts with, if a place's name follows it."""
    offsets = find_offsets(address)
    if offsets and not address[: offsets[0].start].strip() and address[offsets[0].end :].strip():
        return offsets[0]
    return None


def without_offsets(addresses: Sequence[str]) -> list[str]:
    """Take off any leading offset, to leave the place that it is measured from."""
    offsets = map(leading_offset, addresses)
    return [
        address[offset.end :] if offset else address
        for address, offset in zip(addresses, offsets, strict=True)
    ]


def terse_offset(text: str, start: int = 0) -> Offset | None:
    """Read the weather services' `4 SW LINCOLN`, in miles. Among streets, that is an address."""
    found = _TERSE.match(text, start)
    if not found:
        return None
    metres = float(found[1]) * _MILE
    return _offset(start, found.end(), metres, metres, found[2].lower())


def bearing_of(compass: str) -> float | None:
    """Return the degrees of folded words that match `COMPASS`. None for such as "north-south"."""
    *others, bearing = (_WINDS[wind] for wind in _WIND.findall(compass))
    for other, apart in zip(reversed(others), (90, 45), strict=False):
        turn = (other - bearing + 180) % 360 - 180
        if abs(turn) != apart:
            return None
        bearing += turn / 2
    return bearing % 360


def moved(match: Match, offset: Offset) -> Match:
    """Move a place's match by an offset, and widen its radius to fit."""
    if match.longitude is None or match.latitude is None:
        return match
    if not offset.metres:
        return match
    if refusal := _refusal(match, offset):
        return Match("U", refusal, is_by_name=match.is_by_name)
    kilometres = float(f"{offset.metres / 1000:.3g}")
    distance = f"{kilometres:,g} km" if kilometres >= 1 else f"{offset.metres:.0f} m"
    match = match._replace(radius=match.radius + offset.error_metres)
    if offset.bearing is None:
        return match._replace(message=f"About {distance} from this point.")
    from geopy.distance import geodesic

    spot = geodesic(meters=offset.metres).destination(
        (match.latitude, match.longitude), offset.bearing
    )
    wind = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split()[int(offset.bearing / 22.5)]
    return match._replace(
        longitude=spot.longitude,
        latitude=spot.latitude,
        address=f"{distance} {wind} of {match.address}",
        # The spot is no longer the house or the crossing itself.
        level=match.level if match.level in ("street", "town", "unknown") else "place",
    )


def _refusal(match: Match, offset: Offset) -> str | None:
    if not offset.metres <= _MOST_METRES:
        return f"The distance or direction from {match.address} cannot be read."
    if match.level in ("region", "country", "street"):
        return f"A distance cannot be measured from the whole {match.level} {match.address}."
    if offset.bearing is None and offset.metres > MOST_UNDIRECTED_METRES:
        return f"It is {offset.metres / 1000:,.0f} km from {match.address}, in no stated direction."
    return None


def _offset(start: int, end: int, least: float, most: float, compass: str | None) -> Offset:
    metres = (least + most) / 2 if least <= most else math.nan
    if not compass:
        return Offset(start, end, metres, None, most * (1 + DISTANCE_ERROR))
    bearing = bearing_of(compass)
    if bearing is None:
        return Offset(start, end, math.nan, None)
    # "North" is one of eight winds, and "NNE" one of sixteen.
    sideways = math.tan(math.radians(11.25 if bearing % 45 else 22.5))
    error = metres * math.hypot(sideways, DISTANCE_ERROR) + (most - least) / 2
    return Offset(start, end, metres, bearing, error)


def _spaced(words: str) -> str:
    return " ".join(words.replace("-", " ").split())


def _number(written: str) -> float:
    """Read a number. NaN if it is ambiguous: 1.200 is over a thousand in much of the world."""
    if written[0].isalpha():
        return _NUMBER_WORDS[_spaced(written)]
    if fraction := re.fullmatch(r"(?:(\d+)\s)?(\d)/(\d+)", written):
        whole, above, below = (float(part or 0) for part in fraction.groups())
        return whole + above / below if below else math.nan
    if re.fullmatch(r"[1-9]\d{0,2}(?:[,\s]\d{3})+", written):
        return float(re.sub(r"\D", "", written))
    if re.fullmatch(r"\d*(?:[.,]\d{1,2})?|0[.,]\d+", written):
        return float(written.replace(",", "."))
    return math.nan
