"""How a listed field is published."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from ...core.fields import Field

#: No name accounts for a time, a position, an account, a link or a telephone number.
_NEVER = (
    r"(?!.*(?:\d ?(?:[ap]\.?m|hrs|hours|uhr)\b|\dh\d\d|(?:\bat|#) ?\d|\d{8}[t_ ]\d{4}"
    r"|\d[-/]\d+[ t:-]\d\d?[:.]\d|\d[.,]\d{5}|@|//|\d{3}\)?[-. ]\d{3}[-. ]\d{4}\b))"
)
_NO_CLOCK = r"(?!.*(?:\d:\d|(?<![\d.])[0-2]?\d\.[0-5]\d\.[0-5]\d(?!\d)))"
#: One code, and then words with amounts and small numbers only.
_CODED_WORDS = r"\S{1,40}(?> (?:[$\u00a3\u20ac(]\S+|\d{0,2}[^\d\s]*)(?!\S)){0,20}"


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
    """The values that a field's name accounts for. They are copied with their numbers."""

    STATUTE = _NEVER + r"(?:[a-z.]{1,4} |section )?" + _CODED_WORDS
    CODE = _NEVER + _NO_CLOCK + r"(?:(?:fy|pc|code|beat|tract) )?" + _CODED_WORDS
    IDENTIFIER = _NEVER + _NO_CLOCK + r"(?:[a-z]{1,4} )?\S{1,40}"
    QUANTITY = r"[-<>~]? ?\d[\d.,]*(?: ?- ?\d+)? ?[+%]?(?: ?[a-z/]{1,6})?(?<![ap]m)(?<!hrs)"
    DURATION = r"\d+(?:[.,]\d+|(?::\d\d){1,2})?(?: ?[a-z]{1,7})?(?<![ap]m)"
    POSTCODE = r"\d{4,5}"
    DAY = r"3[01]|[0-2]?\d"
    HOUR = r"2[0-4]|[01]?\d"
    #: A count, a rank or a short code, in a field whose numbers are mostly that small.
    SMALL = r"[a-z]{0,2}-?\d\d?(?:[.,]\d|[a-z])?"

    def fits(self, text: str) -> bool:
        """Tell whether a whole value has this form."""
        return bool(re.fullmatch(self.value, text, re.IGNORECASE))


@dataclass(frozen=True)
class PublicField:
    """A field that may be published.

    Attributes:
        attribute: With the role MATCH, the attribute of the match that fills it.
        warning: Why the user should read it first.
    """

    field: Field
    role: Role
    form: Form | None = None
    attribute: str = "address"
    warning: str = ""
