"""How a listed field is published."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from ...core.fields import Field
from .names import listed

#: No name accounts for a time, a position, an account, a link or a telephone number.
_NEVER = (
    r"(?!.*(?:\d ?(?:[ap]\.?m|hrs|hours|uhr)\b|\dh\d\d|(?:\bat|#) ?\d|\d{8}[t_ ]\d{4}"
    r"|\d[-/]\d+[ t:-]\d\d?[:.]\d|\d[.,]\d{5}|@|//|\d{3}\)?[-. ]\d{3}[-. ]\d{4}\b))"
)
_NO_CLOCK = r"(?!.*(?:\d:\d|(?<![\d.])[0-2]?\d\.[0-5]\d\.[0-5]\d(?!\d)))"
#: One code, and then words with amounts and small numbers only.
_CODED_WORDS = (
    r"\S{1,40}(?> (?:[$\u00a3\u20ac(<>]\S+|(?:under|over|than|[<>]=?) [\d.,]+|\d{0,2}[^\d\s]*)"
    r"(?!\S)){0,20}"
)
#: A number before a name, or beside a kind of street, may be a house's in another town.
_NO_HOUSE = (
    r"(?!.*(?:(?<![$.\d])\d+[a-z]?,? (?:[nsew]\.? )?(?-i:[A-Z])[a-z]{2}|(?<![$.\d])\d{3,} [a-z]{3}"
    rf"|\b(?:{'|'.join(sorted(listed('street')))})\b|str(?:\.|asse|a\u00dfe)))"
)


class Role(Enum):
    """What a field holds, as far as its name and values show."""

    #: Filled from the vague match.
    MATCH = auto()
    #: An address that may or may not be the incident's.
    ADDRESS = auto()
    DATE = auto()
    TIME = auto()
    DATE_AND_TIME = auto()
    OTHER = auto()


class Form(Enum):
    """The values that a field's kind accounts for. They are copied with their numbers."""

    STATUTE = _NEVER + r"(?:(?:\d{1,3} )?[a-z.]{1,4} |section )?" + _CODED_WORDS
    CODE = _NEVER + _NO_CLOCK + r"(?:(?:fy|pc|code|beat|tract|precinct) )?" + _CODED_WORDS
    RECURRING = _NEVER + _NO_CLOCK + _NO_HOUSE + r"(?!\d{10}$).*"
    #: What a model marks as a kind of thing, as AR-15 or "2 knives", and not a stray 217.
    TERM = _NEVER + _NO_CLOCK + _NO_HOUSE + r"(?!\W*\d+\W*$|.*(?:(?<![$.-])\d{3}|\d\.\d)).*"
    IDENTIFIER = _NEVER + _NO_CLOCK + r"(?:[a-z]{1,4} |(?:20)?\d\d (?=\d{5}))?\S{1,64}"
    CASE_NUMBER = r"(?=(?:\D*\d){6})" + IDENTIFIER
    QUANTITY = r"[-<>~]? ?\d[\d.,]*(?: ?- ?\d+)? ?[+%]?(?: ?[a-z/]{1,6})?(?<![ap]m)(?<!hrs)"
    DURATION = r"\d+(?:[.,]\d+|(?::\d\d){1,2})?(?: ?[a-z]{1,7})?(?<![ap]m)"
    POSTCODE = r"\d{4,5}"
    DAY = r"3[01]|[0-2]?\d"
    HOUR = r"2[0-4]|[01]?\d|\d\d?:?00 ?- ?\d\d?:?59"
    #: A count, a rank or a short code, in a field whose numbers are mostly that small.
    SMALL = r"[a-z]{0,2}-?\d\d?(?:[.,]\d|[a-z])?"

    def fits(self, text: str) -> bool:
        """Tell whether a whole value has this form."""
        return bool(re.fullmatch(self.value, text, re.IGNORECASE))


@dataclass(frozen=True)
class PublicField:
    """A field that may be published.

    Attributes:
        codes: The values that are copied because they recur.
        attribute: With the role MATCH, the attribute of the match that fills it.
        warning: Why the user should read it first.
    """

    field: Field
    role: Role
    form: Form | None = None
    codes: frozenset[str] = frozenset()
    attribute: str = "address"
    warning: str = ""
