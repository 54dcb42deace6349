"""Find the streets that some words could mean."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .vocabulary import DIRECTIONS, LEADING_TYPES, ROUTE, TYPES, tokens_of

#: Points off a perfect score of 100.
MISSING_PART, EXTRA_DIRECTION, MISSPELLING, OTHER_TYPE = 4, 9, 12, 25

_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")
_REMARK = re.compile(r"\(.*?\)")


class Name(NamedTuple):
    """A street's name in parts. The core has no spaces, as people split names differently."""

    direction: str
    core: str
    type: str


#: Streets by id, each with the points that its name loses.
Candidates = dict[int, int]


def readings(words: Sequence[str]) -> Iterator[Name]:
    """Yield the ways to read words as a name, the likeliest first. North St has no direction."""
    words = list(words)
    n = len(words)
    ends = [(0, n)]
    if n > 2 and words[-1] in DIRECTIONS and words[-2] in TYPES:
        ends.insert(0, (0, n - 1))
    if n > 1 and words[0] in DIRECTIONS and not (n == 2 and words[1] in TYPES):
        ends.insert(0, (1, ends[0][1]))
    elif n > 1 and words[0] in DIRECTIONS:
        ends.append((1, n))
    for start, stop in ends:
        direction, rest = "".join(words[:start] + words[stop:]), words[start:stop]
        if len(rest) > 1 and rest[-1] in TYPES:
            yield Name(direction, _core(rest[:-1]), rest[-1])
        elif len(rest) > 1 and rest[0] in LEADING_TYPES:
            yield Name(direction, _core(rest[1:]), rest[0])
        yield Name(direction, _core(rest), "")


def names_of(street: str) -> set[Name]:
    """Read a name in reference data, which may hold several: `Mill Rd/US 12-14 (EB)`."""
    names: set[Name] = set()
    for part in re.split("[/;]", _REMARK.sub("", street)):
        words = [word for word in tokens_of(part) if word[0].isalnum()]
        routes = [word for word in words if word.startswith(ROUTE)]
        if routes and all(
            word in (*routes, *DIRECTIONS, "and") or word.isdecimal() for word in words
        ):
            routes += [ROUTE + word for word in words if word.isdecimal()]
            names.update(Name("", route, "") for route in routes)
        elif words:
            names.add(next(readings(words)))
    return names


def _core(words: Sequence[str]) -> str:
    core = "".join(words)
    ordinal = _ORDINAL.fullmatch(core)
    return ordinal[1] if ordinal else core


class StreetIndex:
    """The names of a locator's streets."""

    def __init__(self, streets: Iterable[tuple[int, Name]]) -> None:
        self._by_core: dict[str, list[tuple[int, Name]]] = defaultdict(list)
        for street, name in streets:
            self._by_core[name.core].append((street, name))
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for core in filter(str.isalpha, self._by_core):
            self._by_initial[core[0]].append(core)

    def __bool__(self) -> bool:
        return bool(self._by_core)

    def exact(self, words: Sequence[str]) -> Candidates:
        """Return the streets whose core is spelt just so."""
        found: Candidates = {}
        for name in readings(words):
            self._add(found, name, name.core, 0)
        return found

    def misspelt(self, words: Sequence[str]) -> Candidates:
        """Return the streets within a slip of the pen, or two in a long name."""
        name = next(readings(words))
        found: Candidates = {}
        if len(name.core) >= 4 and name.core.isalpha():
            cores = self._by_initial.get(name.core[0], [])
            most = 1 if len(name.core) < 10 else 2
            for core, slips, _ in process.extract(
                name.core, cores, scorer=OSA.distance, score_cutoff=most
            ):
                # In a short name one changed letter makes another name: Lake, Lane, Lark.
                if (
                    len(core) > 5
                    or sorted(core) == sorted(name.core)
                    or len(core) != len(name.core)
                ):
                    self._add(found, name, core, MISSPELLING + int(slips))
        return {street: loss for street, loss in found.items() if loss < OTHER_TYPE}

    def _add(self, found: Candidates, asked: Name, core: str, base_loss: int) -> None:
        for street, name in self._by_core.get(core, ()):
            loss = base_loss
            if asked.direction != name.direction:
                if asked.direction and name.direction:
                    continue
                loss += EXTRA_DIRECTION if asked.direction else MISSING_PART
            if asked.type != name.type:
                loss += OTHER_TYPE if asked.type and name.type else MISSING_PART
            found[street] = min(loss, found.get(street, loss))
