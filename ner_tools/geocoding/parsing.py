"""Pick the streets, numbers and other parts out of an address as people write it.

The locator's own street names drive the parse, so a venue or a stray word does no harm.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .street_names import MISSING_PART, Candidates, StreetIndex
from .vocabulary import (
    BESIDE,
    BLOCK,
    BREAK,
    CROSSING,
    DIRECTIONS,
    FILLER,
    LEADING_TYPES,
    NEAR,
    ROUTE,
    TYPES,
    UNIT,
    key_of,
    tokens_of,
)

_LONGEST_NAME = 7
_MOST_TOKENS = 80
_HOUSE_NUMBER = re.compile(r"(\d{1,6})(?:([a-z])|-\d+)?")
_SEPARATORS = CROSSING | BESIDE | NEAR | BLOCK | UNIT | FILLER | {BREAK}


@dataclass(frozen=True, slots=True)
class Mention:
    """A street that the tokens `start:stop` name, with the house number or block beside it."""

    start: int
    stop: int
    candidates: Candidates
    number: int | None
    letter: str
    is_block: bool


class Address:
    """A parsed address."""

    def __init__(self, text: str, streets: StreetIndex) -> None:
        self._tokens = tokens_of(text)[:_MOST_TOKENS]
        self._streets = streets
        self.mentions = list(self._find_mentions())

    @property
    def is_near(self) -> bool:
        """Whether the place is only close to what the address names."""
        return bool(
            NEAR.intersection(self._tokens[: self.mentions[0].start if self.mentions else 2])
        )

    def pairs(self) -> Iterator[tuple[Mention, Mention, bool]]:
        """Yield neighbouring streets, and whether the words say for sure that they cross."""
        for one, other in zip(self.mentions, self.mentions[1:], strict=False):
            between = self._tokens[one.stop : other.start]
            if (CROSSING | BESIDE).intersection(between):
                yield one, other, bool(CROSSING.intersection(between[:1] + between[-2:]))

    def is_half_a_crossing(self, mention: Mention) -> bool:
        """Tell whether a crossing word joins the street to something else."""
        after = [token for token in self._tokens[mention.stop :][:2] if token not in FILLER]
        if after and after[0] in CROSSING:
            # A slash after a house number starts a remark, as in 12 Elm St/rear.
            return not (after[0] == "/" and mention.number is not None)
        before = self._tokens[: mention.start - (mention.number is not None)]
        return (
            bool(before)
            and before[-1] in CROSSING
            and (mention.number is None or before[-1] == "&")
        )

    def is_plainly_a_street(self, mention: Mention) -> bool:
        """Tell whether words without a number name a street, and not a town or a venue like it."""
        words = self._tokens[mention.start : mention.stop]
        least_loss = min(mention.candidates.values(), default=0)
        is_all = words == self._tokens or words[0] in DIRECTIONS
        return not least_loss or words[-1] in TYPES or (is_all and least_loss <= MISSING_PART)

    def phrases(self) -> list[str]:
        """List the keys of the runs of words that may name a place, longest first."""
        tokens = self._tokens
        starts = [i for i in range(len(tokens)) if i == 0 or self._ends_phrase(i - 1)]
        stops = [i for i in range(1, len(tokens) + 1) if self._ends_phrase(i)]
        runs = [
            (start, stop)
            for start in starts
            for stop in stops
            if 0 < stop - start <= 2 * _LONGEST_NAME
            and not any(
                m.start <= start and stop <= m.stop and m.stop - m.start > stop - start
                for m in self.mentions
            )
        ]
        keys = (key_of(tokens[a:b]) for a, b in sorted(runs, key=lambda run: run[0] - run[1]))
        return [key for key in dict.fromkeys(keys) if key and key not in _SEPARATORS]

    def phrases_after_streets(self) -> list[str]:
        """List the keys of the phrases that may name the town."""
        rest = self._tokens[self.mentions[-1].stop if self.mentions else 1 :]
        runs = (rest[i : i + n] for n in (3, 2, 1) for i in range(len(rest) - n + 1))
        return [key_of(run) for run in runs]

    def _ends_phrase(self, position: int) -> bool:
        if not 0 <= position < len(self._tokens):
            return True
        token = self._tokens[position]
        return token in _SEPARATORS or token.startswith(ROUTE) or _is_number(token)

    def _find_mentions(self) -> Iterator[Mention]:
        start = previous_stop = 0
        while start < len(self._tokens):
            found = self._name_at(start)
            if found is None:
                start += 1
                continue
            stop, candidates = found
            yield Mention(start, stop, candidates, *self._number(start, stop, previous_stop))
            start = previous_stop = stop

    def _name_at(self, start: int) -> tuple[int, Candidates] | None:
        """Find the longest street name that starts here and is not the end of a longer phrase."""
        tokens = self._tokens
        first = tokens[start]
        if first.startswith(ROUTE):
            return start + 1, self._streets.exact([first])
        after_letter = start > 1 and len(tokens[start - 1]) == 1 and _is_number(tokens[start - 2])
        opens_name = first in DIRECTIONS or first in LEADING_TYPES or _is_number(first)
        if first == BREAK or not (self._ends_phrase(start - 1) or opens_name or after_letter):
            return None
        if after_letter and tokens[start - 1] in DIRECTIONS:
            return None
        if first.isdecimal() and self._stands_alone_in_crossing(start):
            candidates = self._streets.exact([ROUTE + first.lstrip("0")]) or self._streets.exact(
                [first]
            )
            return start + 1, candidates
        stops = []
        for stop in range(start + 1, min(start + _LONGEST_NAME, len(tokens)) + 1):
            last = tokens[stop - 1]
            if not last[0].isalnum():
                break
            typed = stop - start > 1 and (
                last in TYPES or (last in DIRECTIONS and tokens[stop - 2] in TYPES)
            )
            # Elm Ridge is not a whole name in Elm Ridge Road.
            typed = typed and not TYPES.intersection(tokens[stop : stop + 1])
            if typed or (
                self._ends_phrase(stop) and not (stop == start + 1 and self._ends_phrase(start))
            ):
                stops.append(stop)
        for search in (self._streets.exact, self._streets.misspelt):
            for stop in reversed(stops):
                if candidates := search(tokens[start:stop]):
                    return stop, candidates
        return None

    def _stands_alone_in_crossing(self, position: int) -> bool:
        neighbours = (
            self._tokens[max(position - 1, 0) : position] + self._tokens[position + 1 :][:1]
        )
        return bool(neighbours) and all(token in CROSSING or token == "@" for token in neighbours)

    def _number(self, start: int, stop: int, previous_stop: int) -> tuple[int | None, str, bool]:
        """Return the number before the name, or else after it; its letter; and if it is a block."""
        before = [token for token in self._tokens[previous_stop:start] if token != BREAK]
        while before and before[-1] in ("of", "the", "on"):
            before.pop()
        is_block = bool(before) and before[-1] in BLOCK
        if is_block:
            before.pop()
            if before[-1:] == ["unit"]:
                return 0, "", True
        if len(before) > 1 and len(before[-1]) == 1 and before[-1].isalpha():
            before[-2:] = ["".join(before[-2:])]
        if (
            before
            and (number := _HOUSE_NUMBER.fullmatch(before[-1]))
            and before[-2:-1] not in _UNITS
        ):
            return int(number[1]), number[2] or "", is_block

        after = self._tokens[stop : stop + 4]
        if after[:1] == [BREAK] and BLOCK.intersection(after[2:3]):
            after.pop(0)
        if after and (number := _HOUSE_NUMBER.fullmatch(after[0])):
            following = "".join(after[1:2])
            letter = following if len(following) == 1 and following.isalpha() else ""
            return int(number[1]), number[2] or letter, following in BLOCK
        return None, "", False


_UNITS = [[word] for word in UNIT - {"apartment", "lot"}]


def _is_number(token: str) -> bool:
    return token[0].isdecimal() and _HOUSE_NUMBER.fullmatch(token) is not None


def split_house_number(text: str) -> tuple[int, str] | None:
    """Read a house number of reference data, such as 12, 12 B or 12-14."""
    number = re.match(r"\s*(\d{1,6})\s*([a-z]\b)?", text.casefold())
    return (int(number[1]), number[2] or "") if number else None
