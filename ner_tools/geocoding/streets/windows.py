"""Find the few stretches of a text that may hold an address, so that only those are parsed."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial
from itertools import accumulate

from ..places.keys import folded
from .memo import memoised
from .names import StreetIndex
from .venues import correction_key
from .words import Word

#: Offsets in code points, end exclusive.
Span = tuple[int, int]

# What a piece of text between two spaces may be. Its flags make one character of 16 bits.
(
    _ADDRESS,  # "Yorckstraße", "block", "ELM/OAK": enough by itself
    _NAME,  # a word of a street's name, written as a name
    _ANY_CASE_NAME,  # such a word, however it is written
    _OTHER_NAME,  # it could be in a name that the locator lacks
    _NUMBER,
    _TYPE,
    _SURE_TYPE,
    _ROUTE,
    _LETTERS,  # of a route or an avenue
    _CROSSING,
    _BEFORE_STREET,
    _FIRST_WORD,  # a word such as "Am" or "The" that opens a street's name
    _WHOLE_NAME,  # a street that has no type: "Broadway"
    _INNER,  # it may stand within an address, or change its meaning
    _LAST,  # it ends a sentence
) = [1 << bit for bit in range(15)]

_INERT_ROLES = frozenset({"common", "venue", "verb", "of_a_town", "pause", "break", "stop"})
_NUMERIC_ROLES = frozenset({"house_word", "lowest_block", "distance"})
_CROSSING_ROLES = frozenset({"crossing", "beside", "between", "side_of", "heading"})
_LINE_END, _OTHER_SPACE = re.compile(r"\.[\r\n]"), re.compile(r"[^\S ]")
_QUOTES = '"\u201c\u201d'
_TIME_OR_DATE = re.compile(r"\d+(?::\d\d(?:[ap]m)?|/\d+/\d+)", re.IGNORECASE)
_OWN = _ADDRESS | _NAME | _OTHER_NAME | _NUMBER | _TYPE | _LETTERS
_MOST_PIECES, _MOST_OTHER_NAMES = 11, 4
# Whether a line was wrapped depends on this much of it, and of the next.
_LINE_CHARACTERS = 50


def _signs(codes: str, *, number_may_follow: bool) -> Iterator[int]:
    """Yield the positions of the pieces at which a sign of an address starts. Each address has one.

    The codes are read as one long integer, so that each test below covers the whole text.
    """
    flags = int.from_bytes(codes.encode("utf-16-le"), "little")

    def at(distance: int, flag: int) -> int:
        """Put in each piece's lowest bit whether the piece this far ahead has a flag."""
        return flags >> (16 * distance + flag.bit_length() - 1)

    next_name, second_name = at(1, _NAME), at(2, _NAME)
    name_follows = next_name | at(1, _INNER) & second_name
    is_crossed = at(0, _CROSSING) & (name_follows | at(1, _INNER) & at(2, _INNER) & at(3, _NAME))
    is_whole = at(1, _WHOLE_NAME) | at(1, _INNER) & at(2, _WHOLE_NAME) | next_name & second_name
    signs = (
        at(0, _ADDRESS)
        | at(0, _ANY_CASE_NAME) & at(1, _TYPE)
        | (at(0, _OTHER_NAME) | at(0, _NUMBER)) & at(1, _SURE_TYPE)
        | (at(0, _SURE_TYPE) | at(0, _ROUTE)) & (at(1, _LETTERS) | at(1, _NUMBER))
        | at(0, _NUMBER) & (name_follows if number_may_follow else next_name)
        | at(0, _NAME) & (is_crossed >> 16 | at(1, _INNER) & is_crossed >> 32)
        | at(0, _NAME) & at(1, _NUMBER) * number_may_follow
        | at(0, _BEFORE_STREET) & is_whole
        | at(0, _FIRST_WORD) & name_follows
    )
    lowest_bits = int.from_bytes(b"\1\0" * len(codes), "little")
    marks = (signs & lowest_bits).to_bytes(2 * len(codes), "little")
    return (found.start() // 2 for found in re.finditer(b"\1", marks))


class Windows:
    """Searches a text for the signs of an address, with no Python work for an ordinary word."""

    def __init__(self, index: StreetIndex, corrected: Collection[tuple[str, ...]]) -> None:
        self._index, vocabulary = index, index.vocabulary
        titles = folded("\n".join(street.title for street in index.streets))
        self._in_titles = set(re.findall(r"\w+", titles))
        self._first_words = set(re.findall(r"^\w+", titles, re.MULTILINE))
        self._corrected_firsts = {key[0] for key in corrected}
        self._corrected_words = {word for key in corrected for word in key}
        self._number_may_follow = (
            vocabulary.number_follows or vocabulary.number_varies or not index.languages
        )
        self._flags = lru_cache(200_000)(self._find_flags)
        self._code = {
            is_cased: memoised(partial(self._code_of, is_cased)) for is_cased in (False, True)
        }

    def of(self, text: str, *, is_cased: bool) -> list[Span]:
        """Return stretches in order. Each has its addresses whole, with the words beside them."""
        pieces = _pieces(text)
        codes = "".join(map(self._code[is_cased], pieces))
        signs = _signs(codes, number_may_follow=self._number_may_follow)
        # The lengths of the pieces before each, without the spaces.
        lengths = [0, *accumulate(map(len, pieces))]
        windows = []
        for first, stop in _runs(codes, signs):
            window = lengths[first] + first, lengths[stop] + stop - 1
            is_broken = "\n" in text[slice(*window)]
            windows += widened(text, [window], _LINE_CHARACTERS) if is_broken else [window]
        return _joined(windows)

    def _code_of(self, is_cased: bool, piece: str) -> str:
        vocabulary = self._index.vocabulary
        bare = piece.strip(_QUOTES).removesuffix(",")
        if (letters := bare.removesuffix(".")).isalpha():
            word = vocabulary.word(letters)
            is_last = letters != bare and piece[-1] != "," and "short" not in word.roles
            return chr(self._flags(word, is_cased) | _LAST * is_last)
        if _TIME_OR_DATE.fullmatch(bare):
            return chr(_INNER)
        words = vocabulary.tokens(piece, is_prose=True).words
        # Spaces in a row give empty pieces, and a mark may stand alone.
        flags = 0 if any(word.core for word in words) else _INNER
        for word in words:
            flags |= self._flags(word, is_cased)
        is_joined = sum(bool(word.core) for word in words) > 1
        if is_joined and (
            flags & (_SURE_TYPE | _ROUTE) or (flags & (_CROSSING | _TYPE) and flags & _NAME)
        ):
            flags |= _ADDRESS
        if words and "stop" in words[-1].roles:
            flags |= _LAST
        return chr(flags)

    def _is_in_name(self, word: Word) -> bool:
        is_listed = word.text in self._in_titles or self._index.has_core(word.core)
        return word.kind != "digits" and (is_listed or bool(word.direction))

    def _find_flags(self, word: Word, is_cased: bool) -> int:
        roles, key = word.roles, correction_key([word]) if self._corrected_words else ()
        if word.kind == "mark":
            if roles & {"crossing", "beside"}:
                return _CROSSING | _INNER
            return _INNER if roles & {"dash", "unit"} else 0
        is_written_as_name = word.is_capitalised or not is_cased or word.kind == "ordinal"
        is_in_name, is_short = self._is_in_name(word), len(word.text) < 3
        is_corrected = not self._corrected_words.isdisjoint(key)
        if word.is_plain and not (roles or is_in_name or is_short or word.route or is_corrected):
            return _OTHER_NAME * is_written_as_name
        is_grammar = word.kind == "word" and not (word.is_plain or word.direction or word.types)
        is_ordinary = "common" in roles or is_grammar or word.kind in ("digits", "figure")
        is_named = (is_in_name or word.kind == "letter") and not is_ordinary
        if is_cased and is_ordinary and word.is_capitalised and not is_short:
            is_named = is_in_name and not roles & {"particle", "article"}
        tests = {
            _ADDRESS: roles & {"joined_type", "block", "leads"}
            or not self._corrected_firsts.isdisjoint(key),
            _NAME: is_written_as_name and is_named,
            _ANY_CASE_NAME: is_in_name and not roles & {"particle", "of", "in"},
            _OTHER_NAME: (is_written_as_name and not is_ordinary) or "modifier" in roles,
            _NUMBER: (word.text[0].isnumeric() and ":" not in word.text) or roles & _NUMERIC_ROLES,
            _TYPE: word.types,
            _SURE_TYPE: "sure_type" in roles,
            _ROUTE: word.route or ("region" in roles and is_written_as_name and not is_ordinary),
            _LETTERS: is_short and word.text.isalpha() and not is_ordinary,
            _CROSSING: roles & _CROSSING_ROLES,
            _BEFORE_STREET: "before_street" in roles or word.text == "with",
            _FIRST_WORD: is_grammar and word.text in self._first_words,
            _WHOLE_NAME: is_written_as_name
            and is_named
            and 0 in self._index.exact((word,)).values(),
            _INNER: is_in_name or is_corrected or not (word.is_plain and roles <= _INERT_ROLES),
        }
        return sum(flag for flag, holds in tests.items() if holds)


def widened(text: str, spans: Iterable[Span], n_characters: int) -> list[Span]:
    """Widen spans to the next space beyond some characters, and join those that then overlap."""
    return _joined(
        (
            text.rfind(" ", 0, max(start - n_characters, 0)) + 1,
            max(text.find(" ", end + n_characters), 0) or len(text),
        )
        for start, end in spans
    )


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _pieces(text: str) -> list[str]:
    """Split at each space, and keep the lengths. A full stop that ends a line ends a sentence."""
    if not text.isprintable():
        text = _LINE_END.sub("! ", text).replace("\n", " ").replace("\r", " ")
        text = text if text.isprintable() else _OTHER_SPACE.sub(" ", text)
    return text.split(" ")


def _runs(codes: str, signs: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Yield the pieces `first:stop` around each sign."""
    for position in signs:
        first = position - _reach(codes, position, -1)
        stop = position + _reach(codes, position, 1) + 1
        # In "the Elm St and Oak Ave bus depots" it is the second neighbour that tells.
        is_joined = any(ord(code) & _CROSSING for code in codes[max(position - 3, 0) : position])
        yield first, min(stop + (is_joined and not ord(codes[stop - 1]) & _LAST), len(codes))


def _reach(codes: str, position: int, step: int) -> int:
    """Count the pieces on one side that may belong to an address, and its nearest neighbours."""
    n_others = n_own = distance = 0
    for here in range(position + step, len(codes) if step > 0 else -1, step)[:_MOST_PIECES]:
        if ord(codes[here - (step > 0)]) & _LAST:
            break
        distance += 1
        flags = ord(codes[here])
        if not flags & _INNER:
            n_others += 1
            # An unknown name touches its type. A town, or a name after its type, need not.
            is_apart = step < 0 and n_own < distance - 1
            if not flags & _OTHER_NAME or is_apart or n_others > _MOST_OTHER_NAMES:
                break
        if flags & _OWN or (flags & _ANY_CASE_NAME and n_own == distance - 1):
            n_own = distance
    return min(distance, n_own + (2 if step < 0 else 1))
