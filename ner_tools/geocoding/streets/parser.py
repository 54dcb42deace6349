"""Read an address so that every word has a role, or say which one has none."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .mentions import Mention, bare_numbers, known_mentions, unknown_mentions, with_route_letters
from .names import StreetIndex
from .numbers import HouseNumber, Number
from .readings import Part, Reading, readings_of
from .remainder import Remainder, TownTest, account, subject_of
from .shorthand import shorthand_mentions
from .words import COMMA, Tokens

#: A longer text is no address.
MOST_WORDS = 60
_MOST_READINGS = 60
# "400 block of"
_LONGEST_PLAIN_NUMBER = 3


class Parse(NamedTuple):
    """The best reading of an address. It may be placed only if nothing is left over."""

    tokens: Tokens
    reading: Reading | None
    remainder: Remainder


class Parser:
    """Reads addresses by a locator's own street names and towns."""

    def __init__(self, index: StreetIndex, is_town: TownTest) -> None:
        self._index, self._is_town = index, is_town
        self._number_follows = index.vocabulary.number_follows
        self.parse = lru_cache(2048)(self._parse)

    def _parse(self, address: str) -> Parse:
        """Choose the reading with the most words among those that leave nothing over."""
        tokens = self._index.vocabulary.tokens(address)
        if len(tokens.words) > MOST_WORDS:
            return Parse(tokens, None, Remainder())
        if reading := self._plain_reading(tokens):
            return Parse(tokens, reading, Remainder())
        known = known_mentions(tokens, self._index) + bare_numbers(tokens, self._index)
        known += with_route_letters(tokens, known, self._index)
        strict = self._best(tokens, known)
        is_clean = strict.reading and not strict.remainder.leftover
        if is_clean and strict.reading and (strict.reading.is_exact or not strict.remainder.others):
            return strict
        known += shorthand_mentions(tokens, self._index)
        unknown = unknown_mentions(tokens, self._index, needs_type=False)
        loose = self._best(tokens, known + [each for each in unknown if each.candidates])
        if loose.reading and not loose.remainder.leftover:
            return loose
        # The address will not be placed. A street that the locator lacks is the clearest reason.
        lacking = self._best(tokens, known + unknown)
        if not (lacking.reading and loose.reading):
            return loose if loose.reading else lacking
        is_reason = (
            not lacking.remainder.leftover
            and lacking.reading.start <= loose.reading.start
            and (lacking.reading.is_exact or "sure_type" in tokens.words[-1].roles)
        )
        return lacking if is_reason else loose

    def _plain_reading(self, tokens: Tokens) -> Reading | None:
        """Read a whole name with at most a number beside it. No other reading can outrank that."""
        words, n_words = tuple(tokens.words), len(tokens.words)
        if not all(word.core for word in words):
            return None
        for length in range(n_words, max(n_words - _LONGEST_PLAIN_NUMBER - 1, 0), -1):
            start = 0 if self._number_follows else n_words - length
            # A house number begins no name, which spares most addresses one search.
            if length == n_words and not (self._index.opening(words[0]) or words[0].kind == "word"):
                continue
            candidates = self._index.exact(words[start : start + length])
            if 0 in candidates.values() and words[start + length - 1].kind != "digits":
                mention = Mention(start, start + length, candidates)
                best = _plain_house(tokens, mention)
                best = best or readings_of(tokens, [mention], self._number_follows)[0]
                # The number may be part of a longer name, as in "8 Mile Rd".
                is_name = (
                    length < n_words and self._index.opening(words[0]) and self._index.exact(words)
                )
                return best if best.stop - best.start == n_words and not is_name else None
        return None

    def _best(self, tokens: Tokens, mentions: Sequence[Mention]) -> Parse:
        first = None
        for reading in readings_of(tokens, mentions, self._number_follows)[:_MOST_READINGS]:
            subject = subject_of(tokens, reading)
            remainder = account(tokens, subject, self._is_town, self._number_follows)
            if not remainder.leftover:
                return Parse(tokens, reading, remainder)
            first = first or Parse(tokens, reading, remainder)
        return first or Parse(tokens, None, Remainder())


def _plain_house(tokens: Tokens, mention: Mention) -> Reading | None:
    """Read the commonest addresses, "212 Elm St" and "200 block of Elm St", and weigh no other."""
    before, after = tokens.words[: mention.start], tokens.words[mention.stop :]
    number, *rest = [*before, *after] or [COMMA]
    is_block = bool(rest) and not after and "block" in rest[0].roles
    is_block = is_block and all("of" in word.roles for word in rest[1:])
    if number.kind != "digits" or (rest and not is_block):
        return None
    house = HouseNumber("", int(number.core))
    part = Part(0, len(tokens.words), mention, Number(house, is_block))
    return Reading(part.start, part.stop, "alone", (part,))
