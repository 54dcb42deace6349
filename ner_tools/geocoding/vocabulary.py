"""The words of addresses, in their standard forms. The lists are in vocabulary.toml."""

import re
import tomllib
import unicodedata
from importlib.resources import files
from itertools import filterfalse

LISTS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))

DIRECTIONS = frozenset(LISTS["directions"])
TYPES = frozenset(LISTS["types"])
LEADING_TYPES = frozenset(LISTS["leading_types"])
CROSSING, BESIDE, NEAR, BLOCK, UNIT, FILLER = (
    frozenset(LISTS[name]) for name in ("crossing", "beside", "near", "block", "unit", "filler")
)
#: Stands for any punctuation that ends a part of an address.
BREAK = ","
#: Starts the one token of a numbered route, as in `route:12`.
ROUTE = "route:"

_STANDARD = {
    spelling: standard
    for table in ("directions", "types", "spellings")
    for standard, spellings in LISTS[table].items()
    for spelling in spellings
}
# Looking behind only after a match lets the search skip ahead.
_JOINED_TYPE = re.compile("|".join(rf"{each}(?<=\w\w\w{each})\b" for each in LISTS["joined_types"]))
_OWNED_ROUTE = rf"(?:{'|'.join(LISTS['route_owner'])}) (?:{'|'.join(LISTS['owned_route'])})"
_ROUTE_WORD = rf"(?:{'|'.join(LISTS['route'])}|{_OWNED_ROUTE})"
_ROUTE_NUMBERS = r"(\d{1,4}(?:-\d{1,3})*)[a-z]?"
_ROUTE_LETTERS = rf"(?<= )(?!(?:{'|'.join(BESIDE | FILLER - {'a'})})\b)([a-z]{{1,2}})"
_ROUTE = re.compile(rf"\b(?:{_ROUTE_WORD}[ -]*)+(?:{_ROUTE_NUMBERS}|{_ROUTE_LETTERS})\b")
_TOKEN = re.compile(r"route:\w+|\d+-\d+\b|[^\W_]+|[&/@#,]")
_PUNCTUATION = str.maketrans(
    {**dict.fromkeys("();:\n\u2013\u2014", BREAK), **dict.fromkeys("'\u2019`"), "+": "&", "\\": "/"}
)
_IN_KEYS = {"&": "and", BREAK: "", "the": ""}
_INITIAL = re.compile(r"\b([nsu])\.([ews])\.")


def folded(text: str) -> str:
    """Drop letter case and accents."""
    text = text.casefold()
    if text.isascii():
        return text
    return "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", text)))


def tokens_of(text: str) -> list[str]:
    """Split an address or a name into standard words, routes and separators."""
    text = folded(text).translate(_PUNCTUATION)
    if "." in text:
        text = _INITIAL.sub(r"\1\2 ", text).replace(".", " ")
    text = " ".join(_JOINED_TYPE.sub(lambda ending: f" {ending[0]}", text).split())
    text = _ROUTE.sub(_route_tokens, text.replace(" - ", BREAK).replace(" 1/2 ", " "))
    return [_STANDARD.get(token, token) for token in _TOKEN.findall(text)]


def place_key(name: str) -> str:
    """Reduce a place's name to what its spellings share."""
    return key_of(tokens_of(name))


def key_of(tokens: list[str]) -> str:
    """Join the words of a place's name."""
    return "".join(map(_IN_KEYS.get, tokens, tokens))


def _route_tokens(route: re.Match[str]) -> str:
    return " ".join(f"{ROUTE}{name.lstrip('0')}" for name in (route[1] or route[2]).split("-"))
