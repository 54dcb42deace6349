"""Find streets whose names are cut short: `K-14`, `ST HWY 14`, `Business 14`, `JFK Blvd`."""

import re
from collections.abc import Iterator

from .mentions import Mention, name_in
from .names import Candidates, StreetIndex
from .words import Tokens

_LONGEST_NAME = 7
# With a vowel, a few letters may be a name of their own.
_INITIALS = re.compile(r"[^\W\daeiouy]{2,3}")
_HIGHWAYS = ("highway", "state highway", "state road", "state route", "sr", "route")


def shorthand_mentions(tokens: Tokens, index: StreetIndex) -> list[Mention]:
    """List the runs of words that are short for one of the locator's streets."""
    return [
        mention
        for start in range(len(tokens.words))
        for find in (_routes, _route_variants, _initialled, _hundreds)
        for mention in find(tokens, start, index)
        if mention.candidates
    ]


def _routes(tokens: Tokens, start: int, index: StreetIndex) -> Iterator[Mention]:
    before, first, second, third = map(tokens.at, range(start - 1, start + 3))
    is_one_word = tokens.is_attached(start + 1) and tokens.is_attached(start + 2)
    # "Apt K-14" is a flat, and in "Elm St Hwy 14" St is Elm's.
    if before.kind not in ("digits", "mark") and not before.roles & {"crossing", "beside", "of"}:
        return

    def named(*titles: str) -> Candidates:
        names = (tuple(index.vocabulary.tokens(title).words) for title in titles)
        return {street: loss for name in names for street, loss in index.exact(name).items()}

    is_lettered = "state_letter" in first.roles and second.text == "-" and is_one_word
    is_abbreviated = first.text == "st" and (second.route == "any" or "road" in second.types)
    if third.kind == "digits" and (is_lettered or is_abbreviated):
        yield Mention(start, start + 3, named(f"state highway {third.core}"))
    elif is_one_word and first.kind == third.kind == "letter" and second.kind == "digits":
        number = tokens.written(start, start + 3)
        yield Mention(start, start + 3, named(*(f"{each} {number}" for each in _HIGHWAYS)))


def _route_variants(tokens: Tokens, start: int, index: StreetIndex) -> Iterator[Mention]:
    first = tokens.words[start]
    if not (first.variant or first.route or first.direction or "region" in first.roles):
        return
    for stop in range(start + 2, min(start + _LONGEST_NAME, len(tokens.words)) + 1):
        last = tokens.words[stop - 1]
        if not last.core and "dash" not in last.roles:
            return
        name = name_in(tokens, start, stop)
        if last.core and any(word.variant or word.text == "aid" for word in name):
            yield Mention(start, stop, index.exact(name))


def _hundreds(tokens: Tokens, start: int, index: StreetIndex) -> Iterator[Mention]:
    """Read Utah's "7th East" as 700 E."""
    if (number := tokens.words[start]).kind == "ordinal" and (
        wind := tokens.at(start + 1)
    ).direction:
        name = (index.vocabulary.word(f"{number.core}00"), wind)
        yield Mention(start, start + 2, index.exact(name))
        if (before := tokens.at(start - 1)).direction:
            yield Mention(start - 1, start + 2, index.exact((before, *name)))


def _initialled(tokens: Tokens, start: int, index: StreetIndex) -> Iterator[Mention]:
    first, second = tokens.at(start), tokens.at(start + 1)
    is_spaced = first.kind == second.kind == "letter" and not (first.direction and second.direction)
    is_dotted = tokens.written(start, start + 1).count(".") > 1
    is_joined = first.is_plain and _INITIALS.fullmatch(first.text)
    if not (is_spaced or is_joined or (is_dotted and not first.direction)):
        return
    before = tokens.at(start - 1)
    for begin in range(start - bool(before.direction or "title" in before.roles), start + 1):
        for stop in range(start + 1, min(start + _LONGEST_NAME, len(tokens.words)) + 1):
            if not tokens.words[stop - 1].core:
                break
            yield Mention(begin, stop, index.by_initials(name_in(tokens, begin, stop)))
