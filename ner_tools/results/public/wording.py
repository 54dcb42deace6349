"""Account for a field's words. No rule finds every name, so the user is warned of all others."""

import re
from collections import Counter
from collections.abc import Sequence

from ..schema.pins import cell_number
from ..stamp import plain
from ..times.words import languages_of
from .names import FieldName, listed
from .samples import Sample, is_free_text

#: A word that touches no digit, as the P of P2 does.
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]+(?![^\W_])")
_GUID = re.compile(r"\w{8}(?:-[\dA-Fa-f]{4}){3}-\w{12}")
_FLAGS = frozenset(
    "y n yes no true false unknown unk none null na a u s si sim nao oui non".split()
)
_NAME = r"[A-Z\u00c0-\u00de][^\W\dA-Z_]+ [A-Z\u00c0-\u00de][^\W\dA-Z_]"
#: As in "Theft from Jo Doe", "THEFT - Jo Doe" and "DOE, JO".
_NAME_IN_PHRASE = re.compile(rf"(?:\b[a-z]+ |\b[A-Z]{{3,}}\W+){_NAME}|^[A-Z]+, [A-Z]+$")
_MAY_BE_NAME = re.compile(rf"{_NAME}|^\w+,? \w+$")
_PAIR = re.compile(r"\b([^\W\d_]+)(?:['\u2019]s?)? (?=(\w+))")
#: A category is the value of at least this many reports.
_FEWEST_REPORTS = 3


def is_time_word(word: str) -> bool:
    """Tell whether a word can be part of a date or a time. St and Rd are more often streets."""
    return word.casefold() not in ("st", "rd") and (len(word) == 1 or bool(languages_of(word)))


def has_wording(value: str) -> bool:
    """Tell whether a value has words that could be a name."""
    words = _WORD.findall(_GUID.sub("", value))
    return not all(word.casefold() in _FLAGS or is_time_word(word) for word in words)


def _names_an_owner(value: str) -> bool:
    """Tell "Jo Doe's house" and "DOE RESIDENCE" from "Nursing home"."""
    pairs = _PAIR.findall(value.casefold())
    return any(
        thing in listed("homes") and word not in listed("home_kinds") for word, thing in pairs
    )


def warning_for(name: FieldName, texts: Counter[str], samples: Sequence[Sample]) -> str:
    """Say why the user should read a field, unless it is a list of categories or has no words.

    Args:
        name: The field's.
        texts: How often each value occurs that `has_wording`.
        samples: Its first values.
    """
    if name.mentions("free_text") or is_free_text(texts):
        return "holds free text, which may name people"
    rare = [text for text, count in texts.items() if count < _FEWEST_REPORTS]
    if name.is_about("category", "code", "statute"):
        # Capitals tell nothing in a list that has "Motor Vehicle Theft".
        is_titled = any(re.match(_NAME, text) for text in texts.keys() - rare)
        has_name = not is_titled and any(map(_NAME_IN_PHRASE.search, rare))
        has_name |= any(map(_names_an_owner, rare))
        return "has values that may name people" if has_name else ""
    if name.mentions("personal") and not name.is_about("quantity", "identifier"):
        is_harmless = all(
            plain(each.value).casefold() in _FLAGS or cell_number(each.value) in range(100)
            for each in samples
        )
        return "" if is_harmless else "may identify people, by its name"
    if rare or any(map(_MAY_BE_NAME.search, texts)):
        return "has words that may name people"
    return ""
