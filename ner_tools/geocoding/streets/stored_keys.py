"""Key a locator's street names, and keep the keys in its file, which then opens far faster.

Kept keys count only while the word lists and the code that made them are unchanged.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..store import Store, add_street_keys
from .names import Name, Street, StreetKeys, readings, route_of
from .word_lists import languages_of
from .words import Vocabulary, Word, vocabulary_of

_CODE = ("names.py", "words.py", "word_lists.py", "stored_keys.py", "../places/keys.py")
_LISTS = ("languages", "prose_words")
_REMARK = re.compile(r"\(.*?\)")
# A slash parts two names, unless it is that of 1/2 or C/.
_OTHER_NAME = re.compile(r";|(?<!\b[cC])/(?!\d)")
_ROUTE_LIST = re.compile(
    r"(\D+?)[ -]*(\d{1,3}(?:(?:[-/,]| and | ?& ?)\d{1,3})+)(\D*)", re.IGNORECASE
)


def save_keys(file: Path) -> None:
    """Add the keys to a finished locator at a staged path."""
    with closing(Store(file)) as store:
        keys = keys_of(store.titles)
    add_street_keys(file, _fingerprint(), json.dumps(keys, separators=(",", ":")))


def load_keys(store: Store) -> StreetKeys:
    """Read a locator's keys, or make them again."""
    if not (store.titles and (saved := store.street_keys(_fingerprint()))):
        return keys_of(store.titles)
    languages, rows, by_core = json.loads(saved)
    streets = [Street(title, Name._make(name), ids) for title, name, ids in rows]
    return StreetKeys(tuple(languages), streets, by_core)


def _shortened(words: Sequence[Word]) -> list[Name]:
    """Read a name with initials, without its given name, and without its year.

    That gives Rue J. Moulin, Av. López Mateos and Rue du 8 Mai. In English a letter may be the
    house's, and the first of three names is seldom a given one.
    """
    own = [
        i
        for i, word in enumerate(words)
        if word.is_plain and not word.roles & {"particle", "title"}
    ]
    forms: list[Sequence[Word]] = []
    if len(own) > 1:
        forms.append(
            [
                replace(word, core=word.core[0], roles=frozenset()) if i in own[:-1] else word
                for i, word in enumerate(words)
            ]
        )
    if len(own) > 2 and own[2] == own[0] + 2 and "leads" in words[0].roles:
        forms.append([words[0], *words[own[1] :]])
    if len(words) > 2 and "month" in words[-2].roles and words[-1].kind == "digits":
        forms.append(words[:-1])
    names = (name for form in forms for name in readings(form))
    return [name._replace(lacks_title=True) for name in names if not name.lacks_title]


def split_names(title: str, vocabulary: Vocabulary) -> list[str]:
    """List the names in one cell of reference data, such as `Mill Rd/US 12-14 (EB)`."""
    if title.replace(" ", "").isalpha():
        return [title]
    names = []
    for part in _OTHER_NAME.split(_REMARK.sub(" ", title)):
        part = " ".join(part.split())
        # A register may sort "Los Rosales" as "Rosales, Los".
        name, _, last = part.rpartition(", ")
        if name and len(last) > 1 and "particle" in vocabulary.word(last).roles:
            part = name
        routes = _ROUTE_LIST.fullmatch(part)
        # F 1/4 Rd is one street.
        if routes and route_of([w for w in vocabulary.tokens(f"{routes[1]} 1").words if w.core]):
            numbers = re.findall(r"\d+", routes[2])
            names += [f"{routes[1]} {number}{routes[3]}" for number in numbers]
        elif part:
            names.append(part)
    return names


def _settled_types(titles: Iterable[str], vocabulary: Vocabulary) -> dict[str, Word]:
    """Narrow the codes that have two meanings. In data with CI for Circle, CR is Crescent."""
    codes = {word for title in titles for word in title.split()[1:][-2:] if len(word) == 2}
    words = [word for word in map(vocabulary.word, codes) if "sure_type" in word.roles]
    taken = {word.types[0] for word in words if len(word.types) == 1}
    return {
        word.text: replace(word, types=free)
        for word in words
        if (free := tuple(each for each in word.types if each not in taken)) and free != word.types
    }


def keys_of(titles: Mapping[int, str]) -> StreetKeys:
    """Key the names of a locator's rows with the word lists of their languages."""
    languages = languages_of(list(titles.values()))
    vocabulary = vocabulary_of(languages or ("en",))
    streets: dict[Name, tuple[int, Street]] = {}
    by_core: dict[str, list[tuple[int, Sequence[Any]]]] = defaultdict(list)
    settled = _settled_types(titles.values(), vocabulary)
    for row_id, cell in titles.items():
        for title in split_names(cell, vocabulary):
            words = [settled.get(w.text, w) for w in vocabulary.tokens(title).words if w.core]
            while len(words) > 2 and (
                "heading" in words[-1].roles or words[-1].text.endswith("bound")
            ):
                words.pop()
            if not words or not (names := list(readings(words))):
                continue
            if names[0] not in streets:
                # TIGER's "Elm County 40" is County Road 40.
                if len(words) > 2 and words[-2].route == "county" and words[-1].kind == "digits":
                    names += readings(words[-2:])
                if languages[:1] not in ((), ("en",)):
                    names += _shortened(words)
                for name in names:
                    by_core[name.core].append((len(streets), name))
                streets[names[0]] = len(streets), Street(title, names[0], [])
            streets[names[0]][1].ids.append(row_id)
    return StreetKeys(
        languages, [street for _, street in streets.values()], dict(sorted(by_core.items()))
    )


@cache
def _fingerprint() -> str:
    package = files(__package__)
    sources = [package / name for name in _CODE]
    sources += [file for name in _LISTS for file in (package / name).iterdir()]
    texts = sorted(source.read_text("utf-8") for source in sources)
    return hashlib.sha256("".join(texts).encode()).hexdigest()
