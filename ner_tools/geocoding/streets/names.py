"""Street names in parts, and the streets that some words could mean."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from .memo import memoised
from .word_lists import quadrant_types
from .words import Vocabulary, Word, vocabulary_of

#: Points off a perfect score of 100. A `DOUBTFUL` name needs a cross street to confirm it.
MISSING_DIRECTION, MISSING_PART, MISSPELLING, DOUBTFUL = 3, 4, 12, 25
#: Starts the core of a numbered or lettered route.
ROUTE = "#"

#: A name of this many letters is unlikely to be one letter or one title from another.
_LONG_NAME = 9
_VOWELS = frozenset("aeiouy")
_DOUBLED = re.compile(r"(.)(?=\1)")
_LONGEST_JOINED_TYPE = len("strasse")
_ROMAN = re.compile(r"[ivx]{2,5}")
# Data often says only Hwy for these.
_HIGHWAY_CLASSES = ("us", "state")

#: Streets by number, each with the points that its name loses.
Candidates = dict[int, int]


class Name(NamedTuple):
    """One way to read a street's name.

    Attributes:
        core: Without spaces, as people split names differently.
        type: The street type, or a route's class.
        type_in_core: `sure` or `weak` if the core holds a word that may be the type.
        lacks_title: A title such as Dr was left out of the core.
    """

    before: str
    core: str
    type: str
    after: str
    type_in_core: str = ""
    lacks_title: bool = False


class Street(NamedTuple):
    """The rows of reference data that share a name, however they spell it."""

    title: str
    name: Name
    ids: list[int]


class StreetKeys(NamedTuple):
    """A locator's streets, and every reading of their names.

    Attributes:
        languages: Empty if the names are of none of the languages that have word lists.
        by_core: In the order of the cores, each street's number with the fields of a `Name`.
    """

    languages: tuple[str, ...]
    streets: list[Street]
    by_core: Mapping[str, Sequence[tuple[int, Sequence[Any]]]]


def core_of(words: Sequence[Word]) -> str:
    """Join the words of a name into its key."""
    if len(words) == 1:
        return words[0].core if words[0].kind == "letter" else _spelt_out(words[0])
    # The last word always counts: Rua D is not Rua E.
    kept = [*(word for word in words[:-1] if "particle" not in word.roles), words[-1]]
    # E is a letter in "Avenue E", and East in "E Campus Mall".
    is_lettered = all(
        word.kind == "letter" or word.direction or "sure_type" in word.roles for word in kept
    )
    core, tens = "", False
    for word in kept:
        piece = word.core if is_lettered and word.kind == "letter" else _spelt_out(word)
        is_numeral = "numeral" in word.roles
        if tens and is_numeral and len(piece) == 1:
            core = core[:-1]
        elif core[-1:].isdecimal() and piece[:1].isdecimal():
            core += "-"
        core += piece
        tens = is_numeral and piece.endswith("0")
    return core


_COMPASS = {"n": "north", "s": "south", "e": "east", "w": "west"}


def _spelt_out(word: Word) -> str:
    return "".join(map(_COMPASS.__getitem__, word.direction)) if word.direction else word.core


def route_of(words: Sequence[Word]) -> tuple[str, str] | None:
    """Read a route, such as US Hwy 12, I-35E or County Road M, as its core and its class."""
    n_words = 0
    for word in words[:-1]:
        is_part = n_words and ("road" in word.types or word.text in ("to", "market", "aid"))
        if not (word.route or is_part or (not n_words and "region" in word.roles)):
            break
        n_words += 1
    if not n_words:
        return None
    classes = [word.route or "state" for word in words[:1]] + [w.route for w in words[1:n_words]]
    route_class = next((each for each in classes if each and each != "any"), "")
    first, *rest = words[n_words:]
    if rest and "road" in rest[-1].types:
        rest.pop()
    if first.kind == "digits" and len(first.core) < 5:
        if not rest or (len(rest) == 1 and rest[0].kind in ("letter", "fraction")):
            return ROUTE + first.core + "".join(word.text for word in rest), route_class
    elif first.text.isalpha() and len(first.text) < 3 and not rest and words[0].route:
        # "I St" and "County Rd" are no routes.
        is_word = first.kind == "word" and ("sure_type" in first.roles or not first.is_plain)
        if route_class in ("", "county") and not is_word:
            return ROUTE + first.text, route_class
    return None


def _variant_of_route(words: Sequence[Word]) -> tuple[str, str] | None:
    """Read Business 190, US 190 Bus, Old Hwy 81 or I-35 Service Rd as its core and its class."""
    variants = [word.variant for word in words if word.variant]
    if len(variants) != 1:
        return None
    rest = [word for word in words if not word.variant]
    # "Concession Road 4", "Concession 4 Rd" and "Conc 4"
    bare = [word for word in rest if "road" not in word.types]
    if words[0].variant and len(bare) == 1 and bare[0].kind == "digits":
        return f"{ROUTE}{bare[0].core}/{variants[0]}", ""
    route = route_of(rest) if len(rest) > 1 else None
    return route and (f"{route[0]}/{variants[0]}", route[1])


def _directions(words: Sequence[Word], *, at_end: bool) -> Iterator[tuple[str, int]]:
    """Yield each direction that one end of a name may have, with its number of words."""
    pair = words[-2:] if at_end else words[:2]
    if len(words) > 2 and pair[0].direction in ("n", "s") and pair[1].direction in ("e", "w"):
        yield pair[0].direction + pair[1].direction, 2
    if len(words) > 1 and (direction := words[-at_end].direction):
        yield direction, 1
    yield "", 0


def readings(words: Sequence[Word]) -> Iterator[Name]:
    """Yield the ways to read words as a name, the likeliest first. North St has no direction."""
    for before, start in _directions(words, at_end=False):
        for after, n_after in _directions(words[start:], at_end=True):
            rest = words[start : len(words) - n_after]
            if route := route_of(rest):
                yield Name(before, *route, after)
            if len(rest) > 1 and (variant := _variant_of_route(rest)):
                yield Name(before, *variant, after)
            if not route and not _is_only_a_type(rest, has_direction=bool(before)):
                for name in _typed_readings(before, rest, after):
                    yield name
                    # Buena Vista Ave West is also written Buena Vista West Ave.
                    if after in _COMPASS and name.type and name.core[-1].isalpha():
                        yield name._replace(core=name.core + _COMPASS[after], after="")


def _is_only_a_type(words: Sequence[Word], *, has_direction: bool) -> bool:
    """Tell whether words would leave a name of nothing but "St" or "St NW". Avenue N is one."""
    if "sure_type" not in words[0].roles or not all(word.direction for word in words[1:]):
        return False
    is_lettered = len(words) == 2 and words[1].kind == "letter"
    # "N St W" is no "St W" in the north, though "E Avenue N" is an Avenue N in the east.
    return not is_lettered or (has_direction and words[0].core == "st")


def _typed_readings(before: str, words: Sequence[Word], after: str) -> Iterator[Name]:
    type_in_core = ""
    if len(words) > 1:
        if len(after) == 2 and (standard := quadrant_types().get(words[-1].text)):
            yield Name(before, core_of(words[:-1]), standard, after)
        splits = [(words[-1], words[:-1])] if "trails" in words[-1].roles else []
        if "leads" in words[0].roles:
            splits.insert(0, (words[0], words[1:]))
        elif "leads" in words[-1].roles and words[0].kind == "ordinal":
            splits.append((words[-1], words[:-1]))
        for type_word, rest in splits:
            is_sure = "sure_type" in type_word.roles
            if is_sure or len(rest) > 1 or rest[0].kind != "letter":
                type_in_core = "sure" if is_sure else type_in_core or "weak"
                for core, lacks_title in _cores(rest):
                    for each in ("",) if "any_type" in type_word.roles else type_word.types:
                        yield Name(before, core, each, after, "", lacks_title)
    for core, lacks_title in _cores(words):
        yield Name(before, core, "", after, type_in_core, lacks_title)


def _cores(words: Sequence[Word]) -> Iterator[tuple[str, bool]]:
    yield core_of(words), False
    # LaBrea is La Brea, where "la" is otherwise left out.
    if len(words) == 2 and "particle" in words[0].roles:
        yield words[0].core + words[1].core, False
    # A middle initial is left out as a title is: John F Kennedy.
    if len(words) == 3 and words[1].kind == "letter" and words[0].is_plain and words[2].is_plain:
        yield core_of(words[::2]), True
    untitled = [
        word for word in words if "title" not in word.roles or (word is words[-1] and word.types)
    ]
    is_name = len(untitled) > 2 or any(word.is_plain for word in untitled)
    if len(untitled) < len(words) and is_name:
        yield core_of(untitled), True
        # Rev Dr Martin Luther King Jr may keep its Jr.
        for start, word in enumerate(words[: len(words) - len(untitled) - 1], 1):
            if "title" not in word.roles:
                break
            yield core_of(words[start:]), True


def is_nameless(words: Sequence[Word]) -> bool:
    """Tell whether some words are what data calls a road without a name: Unknown, Private Dr."""
    own = [word for word in words if "nameless" in word.roles or "sure_type" not in word.roles]
    return bool(own) and all("nameless" in word.roles for word in own)


class StreetIndex:
    """Finds the streets that some words could mean."""

    def __init__(self, keys: StreetKeys) -> None:
        self.languages, self.streets, self._by_core = keys
        self.vocabulary: Vocabulary = vocabulary_of(self.languages or ("en",))
        self._cores = list(self._by_core)
        self._has_letters = any(letter in self._by_core for letter in "bcdfgh")
        self.exact = lru_cache(100_000)(self._exact)
        self.misspelt = lru_cache(20_000)(self._misspelt)
        self.opening = memoised(self._opening)
        self.begins_core = memoised(self._begins_core)
        self._cores_like = lru_cache(5_000)(
            partial(process.extract, choices=self._cores, scorer=fuzz.ratio, score_cutoff=70)
        )

    def has_core(self, core: str) -> bool:
        """Tell whether some street has this core."""
        return core in self._by_core or (core[:1] in _COMPASS and core in _LETTER_OR_WORD)

    def numbered(self, core: str) -> Candidates:
        """Return the streets of any type and direction that have a core."""
        return {street: MISSING_PART for street, _ in self._by_core.get(core, ())}

    def with_initial(self, letter: str, street: int) -> Candidates:
        """Return the streets that have one word more than another: B 116 St is Beach 116 St."""
        name = self.streets[street].name
        return {
            other: MISSING_PART
            for core in self._cores_from(letter)
            if core.endswith(name.core) and core.removesuffix(name.core).isalpha()
            for other, longer in self._named(core)
            if longer.type == name.type and not longer.type_in_core
        }

    def numbers_streets_after(self, letter: str) -> bool:
        """Tell whether numbered streets follow a word with some initial, as in Beach 116 St."""
        return any(
            core[-1].isdecimal() and name.type and not name.type_in_core
            for core in self._cores_from(letter)
            for _, name in self._named(core)
        )

    def similar(self, words: Sequence[Word], limit: int) -> list[int]:
        """Return the streets whose names are most like some words, the likest first."""
        if not (name := next(readings(words), None)):
            return []
        ranked = sorted(
            (-likeness, other.type != name.type, other.before != name.before, street)
            for core, likeness, _ in self._cores_like(name.core)
            for street, other in self._named(core)
        )
        streets = dict.fromkeys(street for *_, street in ranked)
        titles = ((each, self.vocabulary.tokens(self.streets[each].title)) for each in streets)
        return [street for street, title in titles if not is_nameless(title.words)][:limit]

    def by_initials(self, words: Sequence[Word]) -> Candidates:
        """Return the streets that some words shorten: JFK Blvd, M L King Dr, A. d. Kirche."""
        found: Candidates = {}
        for name in readings(words):
            for core in self._cores_by_initials.get(name.core, ()):
                self._add(found, name._replace(lacks_title=False), core, MISSING_PART)
        return {street: loss for street, loss in found.items() if loss < DOUBTFUL}

    @cached_property
    def _cores_by_initials(self) -> dict[str, set[str]]:
        cores: dict[str, set[str]] = defaultdict(set)
        for title, name, _ in self.streets:
            if title.count(" ") + title.count("-") < 2:
                continue
            words = [word for word in self.vocabulary.tokens(title).words if word.core]
            words = words[bool(name.before) : len(words) - bool(name.after)]
            own = [word for word in words if not word.roles & {"sure_type", "title"}]
            if len(own) > 2 and all(word.text.isalpha() for word in own):
                initials = "".join(word.text[0] for word in own)
                for key in (initials, initials[:-1] + own[-1].core):
                    cores[key].add(core_of(own))
        return cores

    def _opening(self, word: Word) -> str:
        """Return `whole` if a word may be a core by itself, `part` if it only begins one."""
        is_particle = "particle" in word.roles and word.kind == "word"
        if word.core and not is_particle and self.has_core(core_of([word])):
            return "whole"
        may_vary = word.direction or word.route or word.roles & {"numeral", "region"}
        begins = word.core and not is_particle and self._begins_core(word.core)
        return "part" if may_vary or begins else ""

    def _begins_core(self, start: str) -> bool:
        position = bisect_left(self._cores, start)
        return position < len(self._cores) and self._cores[position].startswith(start)

    def _exact(self, words: tuple[Word, ...]) -> Candidates:
        """Return the streets whose core is spelt just so."""
        found: Candidates = {}
        for name in readings(words):
            self._add(found, name, name.core, 0)
            # "N Ave" is North Ave only in a town without lettered streets.
            if (
                name.core in _LETTER_OR_WORD
                and name.type
                and not self._has_letters
                and name.core not in self._by_core
            ):
                self._add(found, name, _LETTER_OR_WORD[name.core], MISSING_PART)
        # "Elm and Court"
        if len(words) == 1 and "sure_type" in words[0].roles and words[0].text == words[0].core:
            self._add(found, Name("", words[0].core, "", ""), words[0].core, 0)
        least = min(found.values(), default=0)
        # A name that exists is not a careless form of another, though it may lack a direction.
        most = MISSING_DIRECTION if least == 0 else DOUBTFUL - 1 if least < DOUBTFUL else 100
        return {street: loss for street, loss in found.items() if loss <= most}

    def _misspelt(self, words: tuple[Word, ...]) -> Candidates:
        """Return the streets within a slip of the pen, or two in a long name."""
        name = next(readings(words), None)
        if not name or len(name.core) < 4 or not name.core.isalpha() or name.core in self._by_core:
            return {}
        # Another middle initial is no slip.
        if any(word.kind == "letter" for word in words[1:-1]) and any(
            each.lacks_title and each.core in self._by_core for each in readings(words)
        ):
            return {}
        # Alfonso XII and XIII are different kings.
        if "possessive" in words[-1].roles or any(_ROMAN.fullmatch(word.text) for word in words):
            return {}
        cores = self._cores_from(name.core[0])
        # A type that is joined to the name is no evidence that the rest is right.
        own_length = len(name.core) - _LONGEST_JOINED_TYPE * ("joined_type" in words[-1].roles)
        most = 1 if own_length < 12 else 2
        found: Candidates = {}
        near = process.extract(name.core, cores, scorer=OSA.distance, score_cutoff=most)
        for core, slips, _ in near:
            # Moosburg is a place, and Moosburger Straße the road that leads there.
            if self.vocabulary.capitalises_nouns and not name.type and core[-1] != name.core[-1]:
                continue
            if core.isalpha() and (loss := _slip_loss(name.core, core, own_length, int(slips))):
                self._add(found, name, core, loss)
        # A slip and a type that the name lacks are too much together.
        found = {
            s: loss
            for s, loss in found.items()
            if self.streets[s].name.type or not name.type or loss < MISSPELLING + MISSING_PART
        }
        # Maryon is no likelier to be Marion than Marlon.
        if len({self.streets[street].name.core for street in found}) > 1:
            found = {street: max(loss, DOUBTFUL) for street, loss in found.items()}
        return {street: loss for street, loss in found.items() if loss < DOUBTFUL + MISSPELLING}

    def _cores_from(self, letter: str) -> list[str]:
        first, stop = (bisect_left(self._cores, each) for each in (letter, chr(ord(letter) + 1)))
        return self._cores[first:stop]

    def _named(self, core: str) -> list[tuple[int, Name]]:
        return [(street, Name._make(name)) for street, name in self._by_core.get(core, ())]

    def _add(self, found: Candidates, asked: Name, core: str, base_loss: int) -> None:
        for street, name in self._named(core):
            # Dr Silva is not Gen Silva.
            if asked.lacks_title and name.lacks_title:
                continue
            for_direction, for_type = _direction_loss(asked, name), self._type_loss(asked, name)
            if for_direction is not None and for_type is not None:
                for_title = MISSING_PART * (asked.lacks_title or name.lacks_title)
                # Rua Dona Ana may well be another street than Rua Ana.
                if asked.lacks_title and len(core) < _LONG_NAME:
                    for_title = DOUBTFUL
                loss = base_loss + for_direction + for_type + for_title
                found[street] = min(loss, found.get(street, loss))

    def _type_loss(self, asked: Name, name: Name) -> int | None:
        """Return the points that the street type loses. None if it makes another street."""
        if asked.type == name.type:
            return 0
        if not asked.type:
            return None if asked.type_in_core == "sure" else MISSING_PART
        if not name.type:
            addable = _HIGHWAY_CLASSES if name.core[0] == ROUTE else self.vocabulary.general_types
            if asked.type not in addable or name.type_in_core == "sure":
                return None
            return DOUBTFUL if name.type_in_core else MISSING_PART
        is_named = len(name.core) > 2 and name.core.isalpha()
        is_mixed = {asked.type, name.type} <= self.vocabulary.mixed_types
        return DOUBTFUL if is_named and is_mixed else None


_LETTER_OR_WORD = _COMPASS | {word: letter for letter, word in _COMPASS.items()}


def _slip_loss(written: str, core: str, length: int, slips: int) -> int | None:
    """Return the points that a misspelling loses. None if it is likelier to be another name."""
    length += min(len(core) - len(written), 0)
    if slips > 1:
        return MISSPELLING + slips if written[-3:] == core[-3:] else None
    # Swapped or doubled letters make no other name. Changed ones do: Lake, Lane, Lark.
    if sorted(written) == sorted(core) or _DOUBLED.sub("", written) == _DOUBLED.sub("", core):
        return MISSPELLING + 1
    # Town and Towne, Point and Pointe
    if written.removesuffix("e") == core.removesuffix("e"):
        return MISSPELLING + 1
    if length < 6:
        return None
    changed = {
        letter for pair in zip(written, core, strict=False) if len(set(pair)) > 1 for letter in pair
    }
    is_likely = changed <= _VOWELS if len(written) == len(core) else written[-1] == core[-1]
    # Walter and Waller, or Marine and Mariner, are told apart only by a cross street.
    return MISSPELLING + 1 if is_likely or length >= _LONG_NAME else DOUBTFUL


def _direction_loss(asked: Name, name: Name) -> int | None:
    """Return the points that the directions lose. None if they make another street."""
    ours, theirs = (asked.before, asked.after), (name.before, name.after)
    if ours == theirs:
        return 0
    if all(one in ("", other) for one, other in zip(ours, theirs, strict=True)):
        return MISSING_DIRECTION
    # W 5th Ave for 5th Ave W; and on a route, the direction of travel.
    if (ours == theirs[::-1] and "" in ours) or (
        name.core[0] == ROUTE and not any(theirs) and len("".join(ours)) == 1
    ):
        return MISSING_PART
    return None
