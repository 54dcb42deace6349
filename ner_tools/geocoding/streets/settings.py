"""The town in which a story is set: "shot in East Dover", "a Dover home", "Dover police"."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from .cues import Cue, cues_in, has_any, is_link, split_words
from .known_towns import takes_article
from .names import StreetIndex
from .prose import has_cased_names
from .roles import Role, last_sentence, roles_in
from .towns import Scope, Towns
from .word_lists import in_any_language
from .words import Word, every_language

#: A story is set within its opening.
_HEAD_CHARACTERS = 1500
_SENTENCE_CHARACTERS, _GAP_CHARACTERS, _NAME_CHARACTERS, _VERB_CHARACTERS = 150, 80, 50, 10
# "killed on Saturday in"
_EVENT_WORDS = 3
_EVENTS = frozenset({"stated", "event", "crash"})
_OF = r"d(?:e |['\u2019])"
_BRACKETED = re.compile(r"\([^()]*\)")
# With one of these, a sentence may be about another town's case.
_OTHER_CASE = frozenset({"another", "history", "accused", "pursuit", "home"})


class _Named(NamedTuple):
    """A town, and the offsets of the words that give it as a place."""

    town: str
    start: int
    end: int


class Settings:
    """Finds the towns that a text names as places, and judges which bear on an address."""

    def __init__(self, index: StreetIndex, towns: Towns) -> None:
        self._index, self._towns = index, towns
        self._places = lru_cache(8)(self._find_places)
        self._agency = lru_cache(8)(self._find_agency)
        self._town_in = lru_cache(20_000)(self._find_town_in)

    def beside(self, text: str, start: int, end: int) -> str | None:
        """Return a town that only words of time and place part from an address."""
        for named in self._sure_places(text):
            gap = text[end : named.start] if named.start >= end else text[named.end : start]
            is_after = named.start >= end
            is_opening = is_after and text.startswith("In ", named.start)
            if not (start <= named.start < end or is_opening) and _only_links(gap, is_after):
                return named.town
        return None

    def of_story(self, text: str, start: int, end: int) -> str | None:
        """Return the town of the event that was told before an address, or else of its police."""
        earlier = (each for each in self._sure_places(text) if each.end <= start)
        is_verb_last = self._index.vocabulary.capitalises_nouns
        event = next((e for e in earlier if _sets_event(text, e, start, is_verb_last)), None)
        agency = self._agency(text)
        is_elsewhere = agency and agency.start > end and not _is_source(text, end, agency)
        if agency and (is_elsewhere or _only_helps(text, agency, start)):
            agency = None
        # A car that was stolen there may be recovered here.
        if not (named := event or agency) or next(roles_in(text, [(start, end)])) > Role.PASSING:
            return None
        return named.town

    def _sure_places(self, text: str) -> list[_Named]:
        return [each for each in self._places(text) if not self._towns.may_be_district(each.town)]

    def _find_places(self, text: str) -> list[_Named]:
        is_cased, places = has_cased_names(text), []
        for found in _place_pattern(is_cased).finditer(text, 0, _HEAD_CHARACTERS):
            if found["article"] and not _has_premises(_words_from(text, found.end())[1:]):
                continue
            if town := self._town_in(found["name"], is_cased):
                end = found.start("name") + found["name"].index(town) + len(town)
                if found["article"]:
                    if not _has_premises(premises := _words_from(text, end)[:1]):
                        continue
                    end = text.index(premises[0], end) + len(premises[0])
                    if not self._towns.is_town(town, "neighbouring"):
                        continue
                places.append(_Named(town, found.start(), end))
        return places

    def _find_town_in(self, phrase: str, is_cased: bool) -> str:
        """Return the town that some words start with, after any "downtown" or "East"."""
        tokens = every_language().tokens(phrase, is_prose=True)
        scope: Scope = "regional" if is_cased else "neighbouring"
        for first, word in enumerate(tokens.words):
            for stop in range(len(tokens.words), first, -1):
                if tokens.at(stop - 1).kind == "mark":
                    continue
                name, following = tokens.written(first, stop), tokens.at(stop)
                # "Dover's Mill district", but not "Jackson's car".
                if is_owner := "possessive" in tokens.at(stop - 1).roles:
                    name = name[:-2]
                is_whole = (is_cased and following.is_capitalised) if is_owner else _ends(following)
                if is_whole and self._towns.is_town(name, scope) and _may_be_name(name):
                    has_article = "the" in (word.text, tokens.at(first - 1).text)
                    is_district = has_article and not (is_owner or _is_of_town(following))
                    return "" if is_district and not takes_article(name) else name
            if not (word.direction or word.roles & {"town_part", "town_kind", "particle"}):
                break
        return ""

    def _find_agency(self, text: str) -> _Named | None:
        """Find the town of the first police or fire service, as the later ones only assist it."""
        if not (found := _agency_pattern().search(text, 0, _HEAD_CHARACTERS)):
            return None
        is_cased = has_cased_names(text)
        before = text[max(found.start() - _NAME_CHARACTERS, 0) : found.start()].split(" ")[-5:-1]
        # "Dover Fire Department"
        before = before[:-1] if before and "of_a_town" in _roles(before[-1]) else before
        names = [" ".join(before[i:]).rpartition("\n")[2] for i in range(len(before))]
        names = [name for name in names if not name.lower().startswith("the ")]
        if before and "county" in _roles(before[-1]):
            counties = filter(self._towns.is_county_nearby, names)
            towns = list(filter(self._towns.is_another_county, counties))
        else:
            towns = [name for name in names if self._is_agency_town(name, is_cased)]
        towns += [each.town for each in self._places(text) if each.start == found.end() + 1]
        if owner := _owner_pattern(is_cased).match(text, found.end()):
            is_linked = owner["of"] or "agency_first" in _roles(found[0])
            town = self._town_in(owner["name"], is_cased) if is_linked else ""
            # Many streets are named after cities, but "policía de Toledo" is the city's.
            is_city = town and is_cased and owner["of"] and self._towns.is_town(town, "likely")
            towns += [town] * bool(is_city or self._is_agency_town(town, is_cased))
        return _Named(towns[0], *found.span()) if towns else None

    def _is_agency_town(self, name: str, is_cased: bool) -> bool:
        if not (name[:1].isalpha() and name[-1].isalpha()) or (is_cased and name[0].islower()):
            return False
        if not (self._towns.is_town(name, "any") and _may_be_name(name, may_be_brand=False)):
            return False
        if self._towns.is_town(name, "neighbouring"):
            return True
        # A police district is often named after a street.
        is_street = self._index.exact(tuple(self._index.vocabulary.tokens(name).words))
        return is_cased and not is_street and self._towns.is_town(name, "regional")


def _words_from(text: str, start: int) -> list[str]:
    return split_words(text[start : start + _NAME_CHARACTERS])


def _up_to_stop(text: str) -> list[str]:
    words = split_words(text)
    return words[: words.index(".")] if "." in words else words


def _has_premises(words: list[str]) -> bool:
    return has_any("dwellings", words) or has_any("premises", words)


def _roles(word: str) -> frozenset[str]:
    return every_language().word(word).roles if word else frozenset()


def _listed(role: str) -> str:
    return "|".join(every_language().spellings_of(role))


def _name_pattern(is_cased: bool) -> str:
    parts = (
        rf"(?:{_listed('town_part')}|{_listed('town_kind')}|(?:north|south)\w*|east|west|the|of)"
    )
    capital = r"[A-Z\u00c0-\u00de]" if is_cased else r"[^\W\d]"
    return rf"(?P<name>(?:{parts} )*{capital}[\w'\u2019-]*(?:\.? [\w'\u2019-]+){{0,3}})"


@cache
def _place_pattern(is_cased: bool) -> re.Pattern[str]:
    """Match "in", "a" or "ciudad de" before some words that may hold a town's name."""
    links = rf"(?:in|e[nm]|\u00e0|aid to|(?P<article>an?)) |(?:{_listed('before_of_town')}) {_OF}"
    return re.compile(rf"\b(?i:{links})(?={_name_pattern(is_cased)})")


@cache
def _owner_pattern(is_cased: bool) -> re.Pattern[str]:
    """Match what follows the service in "policía local de Olmo" or "Polizei Ulmen"."""
    of = _OF if is_cased else f"(?i:{_OF})"
    return re.compile(
        rf"(?i: (?:{_listed('agency_kind')}))? (?P<of>{of})?{_name_pattern(is_cased)}"
    )


@cache
def _agency_pattern() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_listed('agency')})\b", re.IGNORECASE)


def _may_be_name(name: str, *, may_be_brand: bool = True) -> bool:
    word = every_language().word(name)
    is_brand = may_be_brand and word.text in in_any_language("no_towns")
    is_ordinary = is_brand or word.roles & {"common", "town_part"}
    return word.is_plain and not (is_ordinary or cues_in([name]))


def _is_of_town(following: Word) -> bool:
    """Tell "the Dover area" and "the Dover store" from "the Richmond", which is a district."""
    return "around_town" in following.roles or (
        following.is_plain and _has_premises([following.text])
    )


def _ends(following: Word) -> bool:
    """Tell whether a name ends before a word, as it does not in "Lincoln Park"."""
    if following.types or following.text == "-":
        return False
    is_other = not following.is_plain or following.roles & {"common", "of_time"}
    return bool(is_other) or not following.is_capitalised


def _is_link(word: str) -> bool:
    return not word.isalpha() or is_link(word) or "of_time" in _roles(word)


def _only_links(gap: str, is_after: bool) -> bool:
    if len(gap) > _GAP_CHARACTERS:
        return False
    words = split_words(_BRACKETED.sub("", gap))
    # "In the Oak Hill neighborhood in Dover"
    if has_any("districts", words) and not cues_in(words):
        words = [w for w in words if _is_link(w) or (w.islower() and not has_any("districts", [w]))]
    # "From a shop in Dover to 212 Elm St" and "at 212 Elm St and in Dover" are two places.
    is_apart = has_any("parting", words) or not _is_one_clause(gap)
    return not is_apart and all(map(_is_link, words)) and (is_after or has_any("locating", words))


def _only_helps(text: str, agency: _Named, address_start: int) -> bool:
    """Tell whether a service assists another, or comes to an address in a pursuit."""
    rest = text[agency.end : agency.end + _SENTENCE_CHARACTERS]
    clause = _up_to_stop(rest)
    if has_any("assisting", clause) and not has_any("asking", clause):
        return True
    # In "hit a man at 212 Elm St and fled", the flight starts at the address.
    lead = _up_to_stop(rest[: address_start - agency.end]) if agency.end < address_start else clause
    return any("pursuit" in cue.kinds for cue in cues_in(lead))


def _is_source(text: str, address_end: int, agency: _Named) -> bool:
    """Tell whether a service is quoted soon after an address: "…, Dover police said"."""
    around = text[max(agency.start - _NAME_CHARACTERS, address_end) : agency.end + _VERB_CHARACTERS]
    is_near = agency.start - address_end < _SENTENCE_CHARACTERS
    return is_near and has_any("quoting", split_words(around))


def _is_one_clause(gap: str) -> bool:
    """Tell whether no sentence ends within some words. That of "Elm St." may end in its stop."""
    words = ["St", *split_words(gap), "in"]
    return len(gap) < _SENTENCE_CHARACTERS and len(last_sentence(words)) == len(words)


def _sets_event(text: str, named: _Named, address_start: int, is_verb_last: bool) -> bool:
    """Tell whether a town is that of an event, and the address starts no story of its own."""
    if has_any("assisting", split_words(text[named.start : named.end])[:1]):
        return True
    before = text[max(named.start - _SENTENCE_CHARACTERS, 0) : named.start]
    lead, between = last_sentence(split_words(before)), text[named.end : address_start]
    cues, rest = cues_in(lead), _up_to_stop(between[:_SENTENCE_CHARACTERS])
    # Only right after the town does "man" or "wohnhaft" make it somebody's home.
    ahead = [cue for cue in cues_in(rest) if not (cue.start and "home_after" in cue.kinds)]
    is_told = any(_is_just_told(cue, lead) for cue in cues)
    is_open = not any(cue.kinds & _EVENTS for cue in cues) and (is_verb_last or not lead)
    if _is_one_clause(between):
        # "A suspect in a shooting in Dover crashed at 212 Elm St" has two events.
        is_same = not ahead or bool(ahead[0].kinds & {"cause", "meanwhile"})
        is_event = is_same and (is_told or (is_open and is_verb_last))
    else:
        is_event = is_told or (is_open and bool(ahead and ahead[0].kinds & _EVENTS))
    if not is_event or any(cue.kinds & _OTHER_CASE for cue in cues):
        return False
    # "A car was stolen in Dover. It crashed at 212 Elm St."
    return not has_any("moving", lead[-_EVENT_WORDS:] if is_told else rest)


def _is_just_told(cue: Cue, lead: list[str]) -> bool:
    """Tell whether a cue is an event, and little but its time follows."""
    since = lead[cue.stop :]
    return bool(cue.kinds & _EVENTS) and (len(since) <= _EVENT_WORDS or all(map(_is_link, since)))
