"""The town that a text gives for an address without writing it after the address."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse, takewhile

from ..matches import Match
from .cues import ends_sentence, split_words
from .geometry import spot_of
from .names import StreetIndex
from .settings import Settings
from .towns import Towns
from .words import Tokens, Word, every_language

_OPENING_CHARACTERS = 100
_SENTENCE_CHARACTERS = 300
#: A dateline follows at most a letterhead and a headline.
_HEAD_CHARACTERS = 600
_LONGEST_TOWN = 3
_THAT_TOWN = re.compile(r"[.,]{0,2} in (?:that|the same) (?:city|town|village)\b", re.IGNORECASE)
_OPENS_WITH_IN = re.compile(
    r"(?:^|[.!?\n\u2013\u2014-])\s*(?:in|e[nm]|[a\u00e0](?= (?-i:[A-Z])))\s", re.I
)
_IN_TOWN_AT = re.compile(
    r" in ((?:[A-Z][a-z]+[ -]){0,2}[A-Z][a-z]+),? (?:at|near|on|in)(?: the)? $"
)
_DATELINE = re.compile(
    r"""^[ \t]*(?P<bracket>\()?
    (?P<town>[^\W\d][^\W\d]*(?:[ .'-]{1,2}[^\W\d]+){0,3})
    (?P<region>,\ ?[^\W\d][\w. ]{1,24}?\.?)?     # ", Calif."
    (?:,\ ?[\w. ]{0,16}\d[\w. ,]{0,12}?)?        # ", 3 May"
    (?(bracket)\))
    (?P<agency>\ ?\([^()\n]{2,30}\))?            # "(AP)"
    (?:\.?\ ?(?:[\u2013\u2014]|--)|\.?\ -\ |\.-\ |(?P<colon>:\ ))""",
    re.MULTILINE | re.VERBOSE,
)
# "Ulmen. Am Montag", after any headline.
_STOPPED_DATELINE = re.compile(
    r"(?:[^\n]{0,150}\n+)??(?P<town>[^\W\d][^\W\d]*(?:[ -][^\W\d]+){0,3})(?P<mark>[.:]) "
)
# A wire service, or the call sign of a broadcaster.
_NEWS_AGENCY = re.compile(
    r"\((?i:ap|afp|aap|cp|dpa|efe|ots|upi|lusa|reuters|europa press)\)|\([KW][A-Z]{2,3}\b"
)
_POSSESSIVE = re.compile(r"['\u2019]s$", re.IGNORECASE)
_DASH_OR_COLON = re.compile(r"[\u2013\u2014:]|-[- ]")


class NamedTowns:
    """Reads "In Dover, a man …", "… in that city", settings and datelines."""

    def __init__(self, index: StreetIndex, towns: Towns) -> None:
        self._index, self._towns = index, towns
        self._settings = Settings(index, towns)
        self._dateline = lru_cache(64)(self._find_dateline)

    def town_of(self, text: str, start: int, end: int, match: Match) -> str | None:
        """Return the town to which a matched or tied address must be held, if there is one."""
        opening = filterfalse(self._towns.may_be_district, _opening_names(text, start))
        for name in (*_earlier_names(text, start, end), *opening):
            if self._towns.is_town(name, "likely"):
                return name
        if match.status == "U":
            return None
        if town := self._settings.beside(text, start, end):
            return town
        dateline, state = self._dateline(text[:_HEAD_CHARACTERS])
        if not (town := self._settings.of_story(text, start, end) or dateline):
            return None
        # The story may be set in a namesake of the locator's town.
        is_namesake = state and town.casefold() == dateline.casefold()
        if is_namesake and self._towns.is_town(town, "near"):
            return f"{town}, {state}"
        # It may be only the county seat or a news desk, so the rest of the story overrules it.
        if match.status == "T":
            others = (name for name in _story_names(text) if name.casefold() != town.casefold())
            return None if any(map(self._towns.is_town, others)) else town
        spots = [spot_of(match)]
        if self._towns.is_town(town) or self._towns.select(spots, [town]):
            return None
        names = _story_names(text)
        is_here = any(self._towns.is_town(n) or self._towns.select(spots, [n]) for n in names)
        return None if is_here else town

    def _find_dateline(self, head: str) -> tuple[str, str]:
        """Return a dateline's town, and its state if that is not the locator's."""
        if town := self._stopped_dateline(head):
            return town, ""
        if not _DASH_OR_COLON.search(head):
            return "", ""
        for found in _DATELINE.finditer(head):
            town = found["town"]
            if not town[0].isupper() or (found["colon"] and (found.start() or not town.isupper())):
                continue
            region = found["region"] or ""
            if _has_region(region) or _NEWS_AGENCY.search(found["agency"] or ""):
                is_dateline = self._towns.is_town(town, "any")
            else:
                is_dateline = self._stands_out(found, head) and self._towns.is_town(town, "likely")
            if is_dateline:
                return town, region and self._towns.other_state_of_dateline(region)
        return "", ""

    def _stopped_dateline(self, head: str) -> str | None:
        found = _STOPPED_DATELINE.match(head)
        if not (found and self._towns.is_town(town := found["town"], "neighbouring")):
            return None
        # In an English transcript, "Martinez:" is who speaks.
        if found["mark"] == ":" and "en" in self._index.languages:
            return None
        above = ["Headline", *split_words(head[: found.start("town")].rstrip())][-1]
        return town if self._is_no_street(town, head) and ends_sentence(above, "\n", town) else None

    def _is_no_street(self, town: str, head: str) -> bool:
        words = tuple(self._index.vocabulary.tokens(town).words)
        return not (head.isupper() or self._index.exact(words) or "common" in words[0].roles)

    def _stands_out(self, dateline: re.Match[str], head: str) -> bool:
        """Tell a town alone from a street, a person or a code that heads an entry."""
        town = dateline["town"]
        if not self._is_no_street(town, head):
            return False
        return town.isupper() or not (dateline.start() or dateline["agency"] or dateline["region"])


def _has_region(written: str | None) -> bool:
    """Tell the ", Calif." of a dateline from the ", John" of "Taylor, John - witness"."""
    words = every_language().tokens(written or "").words
    return any("region" in word.roles for word in words) or (written or "").endswith(".")


def _prose_tokens(text: str) -> Tokens:
    return every_language().tokens(text, is_prose=True)


def _is_article(tokens: Tokens, position: int) -> bool:
    """Tell English's "a" from French's "à", which has the same roles."""
    has_role = "article" in tokens.at(position).roles
    return has_role and tokens.written(position, position + 1).isascii()


def _names_from(tokens: Tokens, start: int) -> list[str]:
    """List the runs of words from a position that may be a town, the longest first."""
    is_lower = tokens.text.islower()

    def may_be_in_town(word: Word) -> bool:
        return word.is_plain and (word.is_capitalised or is_lower) and "common" not in word.roles

    run = list(takewhile(may_be_in_town, tokens.words[start : start + _LONGEST_TOWN]))
    return [tokens.written(start, start + length) for length in range(len(run), 0, -1)]


def _opening_names(text: str, start: int) -> Iterator[str]:
    """Yield what may be the town in "In Dover a man …" or "… in Dover, at 212 Elm St"."""
    before = text[max(start - _OPENING_CHARACTERS, 0) : start]
    if " in " in before and (found := _IN_TOWN_AT.search(before)):
        yield found[1]
    has_comma = before.rstrip().endswith(",")
    if not (has_comma or _OPENS_WITH_IN.search(before)):
        return
    tokens = _prose_tokens(before)
    for position, word in enumerate(tokens.words):
        if "in" not in word.roles or "of" in word.roles or _is_article(tokens, position):
            continue
        names = _names_from(tokens, position + 1)
        opener = tokens.at(position - 1).roles & {"stop", "dash"}
        is_first = opener if position else start == len(before)
        is_opening = is_first and not any("stop" in each.roles for each in tokens.words[position:])
        if is_opening or (has_comma and names and before.rstrip(", ").endswith(names[0])):
            yield from names


def _earlier_names(text: str, start: int, end: int) -> Iterator[str]:
    """Yield what may be the town of "212 Elm St in that city", the nearest first."""
    if _THAT_TOWN.match(text, end):
        before = text[max(start - _SENTENCE_CHARACTERS, 0) : start]
        yield from reversed(_introduced(_prose_tokens(before), {"in", "to", "from"}))


@lru_cache(8)
def _story_names(text: str) -> list[str]:
    """List what may be the towns in which a story is set."""
    return _introduced(_prose_tokens(text[: 5 * _HEAD_CHARACTERS]), {"in", "pause"})


def _introduced(tokens: Tokens, roles: set[str]) -> list[str]:
    """List the names that follow a word of some roles, or stand before "police" or the like."""
    is_lower = tokens.text.islower()

    def introduces(position: int) -> bool:
        return not (_is_article(tokens, position) or tokens.at(position).roles.isdisjoint(roles))

    return [
        _POSSESSIVE.sub("", tokens.written(first, stop))
        for stop in range(1, len(tokens.words) + 1)
        if not tokens.at(stop).types
        for first in range(stop - 1, max(stop - _LONGEST_TOWN, 0) - 1, -1)
        # Elsewhere in a sentence, a town's name may be a person's.
        if "of_a_town" in tokens.at(stop).roles or introduces(first - 1)
        if all(
            word.kind == "word" and "common" not in word.roles and (word.is_capitalised or is_lower)
            for word in tokens.words[first:stop]
        )
    ]
