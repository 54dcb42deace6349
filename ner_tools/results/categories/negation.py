"""Tell whether a text denies a thing, as "No gun was seen" does.

A negation counts only if every word between it and the thing passes it on. So "No one was hurt in
the robbery" and "He did not report the theft" deny neither.
"""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from ...core.documents import Entity

_WORD = re.compile(r"\b[wW]/[oO]\b|[^\W_]+(?:['\u2019]t\b)?|[^\s\w'\u2019\"\u201c\u201d-]")
_CHARACTERS_AROUND = 120
_CHARACTERS_FOR_LANGUAGE = 2000


@dataclass(frozen=True)
class Language:
    """A language's words. words/en.toml explains each list."""

    common: frozenset[str]
    negators: frozenset[str]
    verb_negators: frozenset[str]
    passing: frozenset[str]
    showing: frozenset[str]
    joining: frozenset[str]
    auxiliaries: frozenset[str]
    definite: frozenset[str]
    qualified: frozenset[str]
    answers: frozenset[str]
    denying_pairs: frozenset[str] = frozenset()
    finding: frozenset[str] = frozenset()
    any: frozenset[str] = frozenset()
    examples: frozenset[str] = frozenset()
    suffixes: frozenset[str] = frozenset()


@cache
def _languages() -> list[Language]:
    # English comes first, and so wins when a text shows no language.
    found = sorted((files(__package__) / "words").iterdir(), key=lambda f: f.name != "en.toml")
    lists = (tomllib.loads(file.read_text("utf-8")) for file in found)
    return [Language(**{k: frozenset(v.split()) for k, v in each.items()}) for each in lists]


@cache
def _cues() -> set[str]:
    """Return the words without which no language denies anything."""
    return {
        word.partition("-")[0]
        for each in _languages()
        for words in (each.negators, each.verb_negators, each.answers, each.denying_pairs)
        for word in words | each.suffixes
    }


def is_negated(text: str, start: int, end: int, entities: Sequence[Entity]) -> bool:
    """Tell whether the words around a span deny it. `entities` are those of the text."""
    first = max(start - _CHARACTERS_AROUND, 0)
    before = list(_WORD.finditer(text, first, start))[::-1]
    after = [_folded(each) for each in _WORD.findall(text, end, end + _CHARACTERS_AROUND)[:7]]
    nearby = {*after, *(_folded(each[0]) for each in before)}
    if nearby.isdisjoint(_cues()):
        return False
    words = _WORD.findall(text[:_CHARACTERS_FOR_LANGUAGE].casefold())
    language = max(_languages(), key=lambda each: sum(word in each.common for word in words))
    spans = [(each.start, each.end) for each in entities if first <= each.end and each.start < end]
    if not language.qualified.isdisjoint(after[:1]):
        return False
    if text[end : end + 1] == "-" and not language.suffixes.isdisjoint(after[:1]):
        return True
    is_listed = not language.joining.isdisjoint(after[: 3 if after[:1] == [","] else 1])
    if _is_denied_before(before, spans, language, is_listing=is_listed):
        return True
    is_definite = any(_folded(each[0]) in language.definite for each in before[:2])
    return not is_definite and _is_denied_after(after, language)


def _is_denied_before(
    words: Sequence[re.Match[str]],
    spans: Sequence[tuple[int, int]],
    language: Language,
    *,
    is_listing: bool,
) -> bool:
    """Walk back from the thing to a negation, as in "did not see a knife or any gun"."""
    previous = ""
    for i, match in enumerate(words):
        word = _folded(match[0])
        if "-".join(_folded(each[0]) for each in words[i : i + 2][::-1]) in language.denying_pairs:
            # "Have not ruled out arson" leaves it open.
            return language.verb_negators.isdisjoint(_folded(w[0]) for w in words[i + 2 : i + 4])
        if word in language.negators or word in language.verb_negators:
            # "No, a gun" denies nothing, and "a no-injury crash" only the injury.
            return previous != "," and match.string[match.end() : match.end() + 1] != "-"
        is_listing |= word in language.joining
        is_in_entity = any(start <= match.start() < end for start, end in spans)
        is_item = word.isalpha() and (
            previous in language.joining or (is_listing and previous == ",")
        )
        # A comma ends the negation, except in a list such as "no gun, knife or bat".
        is_list_comma = word == "," and (is_listing or previous in language.examples)
        passes = word in language.passing or word in language.showing or word in language.joining
        passes |= word in language.finding and previous in language.any | language.finding
        if not (passes or is_item or is_list_comma or (is_in_entity and word.isalnum())):
            return False
        previous = word
    return False


def _is_denied_after(words: Sequence[str], language: Language) -> bool:
    """Look for "was not seen" and its like, or a form's answer."""
    rest = [word for word in words if word not in language.auxiliaries]
    answer = [word for word in rest if word not in language.showing]
    if answer[:1] in ([":"], ["?"]) and not language.answers.isdisjoint(answer[1:2]):
        # A form's "Gun: no", but not "Robbery: no arrests".
        return len(answer) < 3 or not answer[2].isalpha() or answer[3:4] == [":"]
    if language.verb_negators.isdisjoint(rest[:1]):
        return False
    verb = next((word for word in rest[1:] if word not in language.passing), "")
    return verb in language.showing


def _folded(word: str) -> str:
    return word.casefold().replace("\u2019", "'")
