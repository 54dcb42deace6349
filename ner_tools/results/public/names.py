"""What a field's name says about its values. names.toml has the words."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from ...core.fields import CARRIED_PREFIX
from ..times.words import fold

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LETTERS = re.compile(r"[^\W\d_]+")
_PREFIXES = re.compile(f"^(?:{CARRIED_PREFIX})+", re.IGNORECASE)


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads((files(__package__) / "names.toml").read_text("utf-8"))


@cache
def listed(*topics: str) -> frozenset[str]:
    """Return the words of some lists, or of all."""
    return frozenset(word for topic in topics or _lists() for word in _lists()[topic].split())


class FieldName:
    """A name's words, without the prefix and the number that a taken name gets."""

    def __init__(self, name: str) -> None:
        words = _LETTERS.findall(fold(_WORD_START.sub(" ", _PREFIXES.sub("", name))))
        self.letters = "".join(words)
        self._words = [part for word in words for part in _parts(word)]
        self._subject: list[str] = []
        for word in self._words:
            if word == "of" and self._subject:
                break
            self._subject = self._subject if word in listed("suffix") else [word]

    def is_one_of(self, topic: str) -> bool:
        """Tell whether the whole name is in a list."""
        return self.letters in listed(topic)

    def mentions(self, *topics: str) -> bool:
        """Tell whether any word of the name is in one of the lists."""
        return not listed(*topics).isdisjoint(self._words)

    def ends_in(self, topic: str) -> bool:
        """Tell whether its last word is in a list."""
        return not listed(topic).isdisjoint(self._words[-1:])

    def is_about(self, *topics: str) -> bool:
        """Tell whether its subject is in one of the lists: Victim_age_desc is about an age."""
        return not listed(*topics).isdisjoint(self._subject)


def _parts(word: str) -> list[str]:
    """Split a name such as CASENUMBER into two listed words."""
    known = listed()
    pairs = ([word[:i], word[i:]] for i in range(2, len(word) - 1) if word not in known)
    return next(filter(known.issuperset, pairs), [word])
