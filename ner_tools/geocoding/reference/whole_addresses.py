"""Split a cell of reference data that holds a whole address."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ...gis.tables import Table
from ..streets.numbers import POSTCODE, RARER_POSTCODE
from ..streets.remainder import unit_words
from ..streets.words import Tokens, Word, every_language
from .columns import columns_named_as

NUMBER = r"[NSEW]?\d[\dNSEW]*(?:[-/]\d+)?(?:[A-Z½]| 1/2)?"

_LEADING_UNIT = re.compile(r"(\w+)\.? #?[\w-]{1,5},? +(?=\d)")
_NUMBER_THEN_STREET = re.compile(rf"({NUMBER}),? +(\S+ .*|\D{{5,}}.*)", re.IGNORECASE)
_STREET_THEN_NUMBER = re.compile(
    rf"(\D{{5,}}?),? ({NUMBER})(,.*| - .*| \d\d[\d -]{{2,}}.*)?", re.IGNORECASE
)
# In "130 A Birch Ave" the letter is the house's, and in "130 A St" the street's.
_DOOR_LETTER = re.compile(r"([A-DF-H]) +(?=\S+ +\S{3})", re.IGNORECASE)
_NO_TOWN = frozenset({"filler", "unit", "modifier"})
_LONGEST_UNIT = 4


class WholeAddress(NamedTuple):
    """An address in parts, without its unit. Several towns are joined by semicolons."""

    number: str
    street: str
    town: str
    postcode: str


def address_column(table: Table) -> int | None:
    """Find the field that is named as a whole address."""
    return next(iter(columns_named_as(table, "address")), None)


def split_address(cell: str, *, number_may_follow: bool) -> WholeAddress | None:
    """Split a cell. None if it holds no house number and street."""
    unit = _LEADING_UNIT.match(cell)
    if unit and "unit" in every_language().word(unit[1]).roles:
        cell = cell[unit.end() :]
    if parts := _NUMBER_THEN_STREET.fullmatch(cell):
        number, rest = parts.groups()
        if (letter := _DOOR_LETTER.match(rest)) and not _is_type(rest.split()[1]):
            number, rest = f"{number}{letter[1]}", rest[letter.end() :]
    elif number_may_follow and (parts := _STREET_THEN_NUMBER.fullmatch(cell)):
        number, rest = parts[2], f"{parts[1]},{parts[3] or ''}"
    else:
        return None
    return WholeAddress(number, *_street_and_areas(rest))


def _is_type(written: str) -> bool:
    return "sure_type" in every_language().word(written).roles


@lru_cache(10_000)
def _street_and_areas(text: str) -> tuple[str, str, str]:
    """Return the street, the towns and the postcode in what follows a house number."""
    first, _, rest = text.partition(",")
    tokens = every_language().tokens(first)
    stop = _end_of_street(tokens, has_comma=bool(rest))
    street = tokens.written(0, stop) if stop < len(tokens.words) else first
    rest, postcode = _without_postcode(f"{first[len(street) :]},{rest}")
    towns: list[str] = []
    chunks = [chunk.split() for chunk in re.split(",| - ", _without_units(rest))]
    for words, following in pairwise([*chunks, []]):
        has_state = any(map(_is_region, following[:1]))
        while words and _is_region(words[-1]) and (towns or words[1:]):
            words, has_state = words[:-1], True
        town = " ".join(words).strip(" -.")
        # "Apt 4 Rear" has no town, and "Portal, GA" has.
        is_remark = all(word.roles & _NO_TOWN for word in every_language().tokens(town).words)
        if len(town) > 2 and (has_state or not is_remark) and not any(map(str.isdecimal, town)):
            towns.append(town)
    return street, ";".join(towns), postcode


def _is_region(written: str) -> bool:
    return "region" in every_language().word(written).roles


def _without_postcode(text: str) -> tuple[str, str]:
    """Take the last postcode out of a text, and return both."""
    codes = [
        code
        for code in POSTCODE.finditer(text)
        if len(code[0]) > _LONGEST_UNIT or not _follows_unit(code)
    ]
    codes += (
        code
        for code in RARER_POSTCODE.finditer(text)
        # "3511 AB" is one, and "9000 St Gallen" is not.
        if len(code[0]) > _LONGEST_UNIT + 1
        and not (_opens_name(code[0].split()[-1]) or _follows_unit(code))
    )
    if not codes:
        return text, ""
    last = max(codes, key=lambda code: (code.end(), len(code[0])))
    return text[: last.start()] + text[last.end() :], last[0]


def _follows_unit(code: re.Match[str]) -> bool:
    before = every_language().tokens(code.string[: code.start()]).words
    return any("unit" in word.roles and "region" not in word.roles for word in before[-1:])


def _opens_name(written: str) -> bool:
    word = every_language().word(written)
    return word.kind == "word" and bool(written.istitle() or word.types or "particle" in word.roles)


def _without_units(text: str) -> str:
    tokens, characters = every_language().tokens(text), list(text)
    for position in unit_words(tokens, range(len(tokens.words))):
        for offset in range(tokens.starts[position], tokens.ends[position]):
            characters[offset] = ","
    return "".join(characters)


def _opens_unit(word: Word, following: Word) -> bool:
    # FL is also Florida, as in FL 33101.
    return (
        "unit" in word.roles and following.kind != "word" and len(following.text) <= _LONGEST_UNIT
    )


def _ends_with_postcode(text: str) -> bool:
    _, postcode = _without_postcode(text)
    return bool(postcode) and text.endswith(postcode)


def _end_of_street(tokens: Tokens, *, has_comma: bool) -> int:
    """Find where a street's name ends: at a unit, or at its type if a town and postcode follow."""
    words = tokens.words
    for position in range(2, len(words) - 1):
        if _opens_unit(words[position], words[position + 1]):
            return position
    if not has_comma and len(words) > 3 and _ends_with_postcode(tokens.text):
        for position in range(1, len(words) - 2):
            if {"sure_type", "trails"} <= words[position].roles and not words[position + 1].types:
                is_route = words[position + 1].kind == "digits"
                has_quadrant = (
                    0 < len(words[position + 1].text) < 3 and words[position + 1].direction
                )
                return position + 1 + bool(is_route or has_quadrant)
    return len(words)
