"""What a text says around an address: the venue that stands there, or a block named apart."""

import re
from functools import lru_cache

from .words import every_language

_WINDOW_CHARACTERS = 100
_LONGEST_SENTENCE = 300
_LONGEST_VENUE = 5
_BEFORE_ADDRESS = frozenset({",", "(", "located", "at", "in", "the", "along"})
_HUNDRED = re.compile(r"00(?<![:.]00)[ \n]*[^\W\d]")
_BRACKETED = re.compile(r"\.?\s*\(([^()\d]{3,50})\)")


def is_one_sentence(text: str) -> bool:
    """Tell whether some words hold no end of a sentence."""
    if len(text) > _LONGEST_SENTENCE:
        return False
    tokens = every_language().tokens(text, is_prose=True)
    # A full stop after "St" ends the sentence too, if a word such as "The" follows.
    return not any(
        "stop" in word.roles
        or ("article" in word.roles and word.is_capitalised and "." in text[end:start])
        for word, end, start in zip(tokens.words[1:], tokens.ends, tokens.starts[1:], strict=False)
    )


def lone_block(text: str, start: int) -> tuple[int, str] | None:
    """Find the first block after an offset that has no street: "in the 500 block at 2 a.m."."""
    rest = text[start : start + 2 * _LONGEST_SENTENCE]
    tokens = every_language().tokens(rest if _HUNDRED.search(rest) else "", is_prose=True)
    for position, word in enumerate(tokens.words):
        if (
            word.kind == "digits"
            and word.core.endswith("00")
            and "block" in tokens.at(position + 1).roles
        ):
            following = tokens.at(position + 2)
            is_lone = following.roles & {"stop", "common"} or following.text in ("at", ",")
            return (start + tokens.starts[position], word.core) if is_lone else None
    return None


def venue_at(text: str, start: int, end: int) -> str | None:
    """Return the name in "Corner Bank, 212 Elm St" or "212 Elm St (Corner Bank)"."""
    if bracketed := _BRACKETED.match(text, end):
        return bracketed[1] if bracketed[1][0].isupper() else None
    before = text[max(start - _WINDOW_CHARACTERS, 0) : start]
    words = before.replace(",", " , ").replace("(", " ( ").split()
    stop = len(words)
    while stop and words[stop - 1] in _BEFORE_ADDRESS:
        stop -= 1
    first = stop
    while first and stop - first < _LONGEST_VENUE and _is_in_venue(words[first - 1]):
        first -= 1
    # A sentence's first word has a capital anyway, and in a text of capitals every word has.
    is_name = 0 < first < stop < len(words) and words[first - 1].isalpha()
    return " ".join(words[first:stop]) if is_name and not before.isupper() else None


def _is_in_venue(word: str) -> bool:
    if not word[0].isupper() or word.endswith("."):
        return word == "&"
    return "common" not in every_language().word(word).roles


@lru_cache(50_000)
def is_street_address(address: str) -> bool:
    """Tell whether words look like a street or a place on one, whatever any locator has."""
    words = every_language().tokens(address).words
    return any(
        word.roles & {"joined_type", "block"}
        or ({"sure_type", "trails"} <= word.roles and position and len(word.text) > 1)
        or ({"sure_type", "leads"} <= word.roles and not position and len(words) > 1)
        or (word.route and following.kind == "digits")
        or (word.kind == "digits" and not position and len(word.core) > 2 and len(words) > 1)
        for position, (word, following) in enumerate(zip(words, words[1:] + words[:1], strict=True))
    )
