"""House numbers, as reference data and reports write them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

NUMBERS_IN_BLOCK = 100
#: The prefixes of markers along a road, which are stored like houses: "mile 45", "exit 12B".
MARKERS = ("mile", "kilometre", "exit")

# One building spans at most this many numbers, as in 12-18.
_WIDEST_BUILDING = 20
_HOUSE = re.compile(
    rf"(?P<prefix>(?:{'|'.join(MARKERS)}) "
    r"|[nsew] ?\d{1,3} ?[nsew] ?|\d{1,2}[nsew](?=\d{3})|[a-z]{1,2}[ -]?"  # W12N345, 25W123, N345
    r"|\d{1,5} ?(?:[a-z]|bis)? ?[-/] ?(?=\d)(?![1-3]/[2-4]))?"  # 34-12, 7A-45, 4/212
    r"(?P<value>\d{1,7})(?!\d)(?P<suffix>.*)"
)
_THOUSANDS = re.compile(r"(?<![\d,.])(\d{1,3})[,.](\d{3})(?![\d,.])")
# As a spreadsheet formats it: 1 200, 1'200 or 1,200.00.
_FORMATTED = re.compile(r"^(\d\d?)[ '\u2019,.](\d{3})(?:[.,]00?)?$")
_NUMBER_SIGN = re.compile(r"^(?:#|n[or\u00ba\u00b0]\b\.?|n\.?[\u00ba\u00b0]) *")
# A spreadsheet turns 1-2 and 1/2 into dates, and 12E3 into 1.20E+04.
_SPOILT = re.compile(
    r"\d+-(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b.*|[\d.,]+e\+\d+|\d[.,]\d+e\d+"
    r"|\d{4}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{4}.*",
    re.IGNORECASE,
)
POSTCODE = re.compile(
    r"\b(?:(?:[a-z]-)?\d{5}(?:-\d{3,4})?|(?:[a-z]{1,2}-)?\d{4}(?:-\d{3})?"
    r"|[a-z]\d[a-z] ?\d[a-z]\d|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2})\b",
    re.IGNORECASE,
)
#: These may also be a flat's or a telephone's number.
RARER_POSTCODE = re.compile(r"\b(?:\d{4} ?[a-z]{2}|\d{2,3}[- ]?\d{2,4}|\d{8,9})\b", re.IGNORECASE)
_COUNTRY_OR_TOWN = re.compile(r"^[a-z]{1,2}-(?=\d{4})|(?<=\d{4}) \D{3,}$")
_WITH_DISTRICT = re.compile(
    r"(\d{5})[- ]?\d{3,4}"  # ZIP+4, and Brazil's
    r"|(\d{4})(?:-\d{3}| ?[a-z]{2})"  # Portugal's and the Netherlands'
    r"|([a-z]{1,2}\d[a-z\d]?) ?\d[a-z][a-z\d]"  # Britain's and Canada's
)
_HALVES = {"1/2": "½", ".5": "½", "1/4": "¼", "3/4": "¾", ".0": ""}


class HouseNumber(NamedTuple):
    """A number in parts. Numbers with one prefix run along a street in order of value.

    Attributes:
        prefix: As in N1234 or W12N345. In 34-12 and 4/212 it is `34-` and `4/`.
        suffix: A letter, a fraction or a word such as bis.
    """

    prefix: str
    value: int
    suffix: str = ""

    @property
    def first_of_pair(self) -> int | None:
        """The number before the hyphen or the slash, if there is one."""
        digits = self.prefix and re.match(r"\d+(?=\D*[-/]$)", self.prefix)
        return int(digits[0]) if digits else None

    def spanned(self) -> range:
        """Return the numbers of a building written as 12-18; none if it cannot be one."""
        first = self.first_of_pair
        if first is None or not 0 < self.value - first <= _WIDEST_BUILDING:
            return range(0)
        return range(first, self.value + 1, 1 if (self.value - first) % 2 else 2)

    def houses(self, number_follows: bool) -> Sequence[int]:
        """Return the plain numbers that a pair in reference data stands for: 12-18, or 2/16."""
        if self.prefix.endswith("-"):
            return self.spanned()
        return [(self.first_of_pair or 0) if number_follows else self.value]

    def __str__(self) -> str:
        if self.prefix in MARKERS:
            return f"{self.prefix} {self.value}{self.suffix.upper()}"
        value = f"{self.value:02}" if self.prefix.endswith("-") else self.value
        suffix = f" {self.suffix}" if len(self.suffix) > 1 else self.suffix.upper()
        return f"{self.prefix.upper()}{value}{suffix}"


class Number(NamedTuple):
    """What an address asks for along its street.

    Attributes:
        last: The end of a range that is certainly one, as in 12XX or "900 to 931".
    """

    house: HouseNumber
    is_block: bool = False
    last: int | None = None


@lru_cache(100_000)
def read_house_number(written: str) -> HouseNumber | None:
    """Read one number. None if it has no digits to go by, as with "s/n", or is spoilt."""
    if written.isdecimal() and len(written) < 8:
        return HouseNumber("", int(written))
    text = _NUMBER_SIGN.sub("", " ".join(written.casefold().replace("\u2013", "-").split()))
    if not text.startswith(MARKERS):
        text = _THOUSANDS.sub(r"\1\2", _FORMATTED.sub(r"\1\2", text))
    if _SPOILT.fullmatch(text) or not (parts := _HOUSE.fullmatch(text)):
        return None
    prefix = (parts["prefix"] or "").replace(" ", "")
    prefix = prefix.lstrip("0") if prefix[1:2].isdecimal() else prefix
    suffix = parts["suffix"].strip(" -/").replace(" ", "")
    if prefix not in MARKERS or suffix == ".0":
        suffix = _HALVES.get(suffix, suffix)
    return HouseNumber(
        prefix.rstrip("-") if prefix[:1].isalpha() else prefix, int(parts["value"]), suffix
    )


@lru_cache(100_000)
def read_house_numbers(written: str) -> list[HouseNumber]:
    """Read a cell of reference data, which may list several: `12;14` or `12, 14`."""
    is_one = written.isdecimal() or _FORMATTED.match(written) or _SPOILT.fullmatch(written)
    parts = [written] if is_one or _THOUSANDS.fullmatch(written) else re.split(r"[;,&+]", written)
    numbers: list[HouseNumber] = []
    for part in filter(None, map(str.strip, parts)):
        if number := read_house_number(part):
            numbers.append(number)
        elif numbers:
            # In "12a, b" and "12;rear" it is another door of the same number.
            numbers.append(numbers[-1]._replace(suffix=part.casefold()))
    return numbers


@lru_cache(100_000)
def postcode_keys(written: str) -> tuple[str, ...]:
    """Return a postcode's key, and then its district's if it has one.

    Each starts with a digit, as no town does. Leading zeros are left out, as number fields lose
    them.
    """
    text = _COUNTRY_OR_TOWN.sub("", written.strip().casefold())
    whole = "".join(filter(str.isalnum, text))
    if not any(digit in whole for digit in "123456789"):
        return ()
    if parts := _WITH_DISTRICT.fullmatch(text):
        district = next(filter(None, parts.groups()))
        return tuple(filter(None, map(_postcode_key, (whole, district))))
    return (_postcode_key(whole),)


def _postcode_key(code: str) -> str:
    return code.lstrip("0") if code[0].isdecimal() else f"0{code}"


def is_postcode(area: str) -> bool:
    """Tell the key of a postcode from that of a town."""
    return area[:1].isdecimal()


def read_mask(written: str) -> Number | None:
    """Read a number whose last digits are hidden: 12XX is 1200 to 1299, and 123* 1230 to 1239."""
    if not (parts := re.fullmatch(r"(\d{0,6})(x{1,3}|[*_?#-]{1,3})", written)):
        return None
    size = 10 ** len(parts[2])
    first = int(parts[1] or 0) * size
    return Number(HouseNumber("", first), True, first + size - 1)
