"""Account for the words around a reading. One that could change the answer is left over."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from .cues import cues_in
from .numbers import MARKERS, POSTCODE, RARER_POSTCODE, postcode_keys
from .readings import Reading
from .towns import Scope
from .word_lists import country_codes, in_any_language, states_of
from .words import Tokens, Word, is_chain

_JOINERS = frozenset({"break", "beside", "crossing", "in", "near"})
_HARMLESS = frozenset({"filler", "number_sign", "near"})
_NO_STATE = frozenset({"unit", "also_word", "trails"})
_NO_TOWN = frozenset({"venue", "filler", "unit", "common", "possessive"})
_LONGEST_FLAT = 5
_TELEPHONE = re.compile(
    r"(?<![\w-])(?:(?:\+?1[-. ]?)?\(?[2-9]\d\d\)?[-./ ]?\d{3}[-. ]?\d{4}"  # North America's
    r"|(?:\+|\(?0)\d(?:[-./ )]{0,2}\d){8,12})(?![\w-])"
)
_BRACKETED_PAIR = re.compile(r"\([^()/,]+/[^()/,]+\)")
_NUMBERS = ("digits", "figure", "fraction", "ordinal")


#: Tells whether a phrase is a town.
TownTest = Callable[[str, Scope], bool]


class Subject(NamedTuple):
    """The words `start:stop` that a reading, or a venue's name, accounts for itself.

    Attributes:
        is_exact: It asks for less than a whole street, so a landmark beside it changes nothing.
        is_open_before: An unknown word that touches its start could be part of its name.
        is_open_after: Likewise at its end.
    """

    start: int
    stop: int
    is_exact: bool
    has_number: bool
    is_open_before: bool
    is_open_after: bool
    starts_with_number: bool = False
    ends_with_number: bool = False


@dataclass(slots=True)
class Remainder:
    """What the other words of an address say.

    Attributes:
        leftover: Words that could change the answer, and have no role.
        towns: The towns and districts that they name, as written.
        postcodes: The keys of the first postcode.
        region: A state or province that is written out, with no town before it.
        state: The word after a town or the address that may be a state or its code.
        county: Such as "Kent County".
        country: An ISO code.
        flats: The bare numbers before the address, as in "402, 250 Elm St".
        unknown_place: A phrase that stands where a town would, and is nothing known.
        is_like_town: That phrase ends as the names of towns do.
    """

    leftover: str = ""
    towns: list[str] = field(default_factory=list)
    unknown_place: str = ""
    is_like_town: bool = False
    region: str = ""
    state: str = ""
    county: str = ""
    country: str = ""
    flats: tuple[int, ...] = ()
    postcodes: tuple[str, ...] = ()
    is_near: bool = False
    others: list[str] = field(default_factory=list)


class _Phrase(NamedTuple):
    """Some words, and those that join them to what stands nearer to the subject."""

    positions: list[int]
    joiners: list[Word]


def subject_of(tokens: Tokens, reading: Reading) -> Subject:
    """Describe a reading's edges."""
    first = min(reading.parts, key=lambda part: part.start)
    last = max(reading.parts, key=lambda part: part.stop)
    opening, closing = tokens.words[first.start], tokens.words[last.stop - 1]
    # In Camino Dr, the first word is the name.
    is_type_first = {"leads", "sure_type"} <= opening.roles and not (
        {"trails", "sure_type"} <= tokens.words[first.mention.stop - 1].roles
    )
    is_closed_before = reading.start < first.mention.start or is_type_first
    is_closed_after = (
        last.stop > last.mention.stop
        or (closing.kind == "digits" and last.mention.stop - last.mention.start > 1)
        or "joined_type" in closing.roles
        or ("trails" in closing.roles and last.mention.stop - last.mention.start > 1)
        or (bool(closing.direction) and last.mention.stop - last.mention.start > 2)
    )
    return Subject(
        reading.start,
        reading.stop,
        reading.is_exact,
        reading.has_number,
        not is_closed_before,
        not is_closed_after,
        reading.start < first.mention.start,
        last.stop > last.mention.stop,
    )


def account(tokens: Tokens, subject: Subject, is_town: TownTest, number_follows: bool) -> Remainder:
    """Give a role to each word outside the subject."""
    remainder = Remainder()
    n_words = len(tokens.words)
    if subject.stop - subject.start == n_words:
        return remainder
    before, after = range(subject.start), range(subject.stop, n_words)
    explained = {*unit_words(tokens, before), *unit_words(tokens, after)}
    for phone in _TELEPHONE.finditer(tokens.text, tokens.ends[subject.stop - 1]):
        explained.update(i for i in after if phone.start() <= tokens.starts[i] < phone.end())
    if subject.has_number:
        # "42, portal 3, 2º B"
        for stop in (subject.stop, *(i + 1 for i in after if number_follows and i in explained)):
            explained.update(_floor_and_door(tokens, stop, number_follows))
        explained.update(_cross_streets(tokens, after))
        n_chain_words = 2 + (tokens.at(subject.start - 2).text == "-")
        if is_chain(tokens, subject.start - n_chain_words):
            explained.update(before[-n_chain_words:])
    for code in _postcodes(tokens.text, tokens.ends[subject.stop - 1], is_town):
        inside = {i for i in after if code.start() <= tokens.starts[i] < code.end()}
        if inside - explained and (subject.is_exact or tokens.at(min(inside) - 1).is_plain):
            remainder.postcodes = remainder.postcodes or postcode_keys(code[0])
            explained |= inside
    # "99084 Erfurt, Hauptstraße 12"
    if number_follows and subject.start > 2 and (first := POSTCODE.match(tokens.text)):
        remainder.postcodes = remainder.postcodes or postcode_keys(first[0])
        explained.update(i for i in before if tokens.starts[i] < first.end())
    remainder.is_near = any("near" in word.roles for word in tokens.words[: subject.start])

    remainder.leftover = _relation(
        tokens, subject, [i for i in (*before, *after) if i not in explained]
    )
    opening = tokens.words[0]
    if subject.start == 1 and "opens_name" in opening.roles and opening.is_capitalised:
        remainder.leftover = remainder.leftover or tokens.written(0, 1)
    for side in (after, before[::-1]):
        for phrase in _phrases(tokens, side, explained):
            if remainder.leftover:
                return remainder
            if not _read_as_town(tokens, subject, phrase, remainder, is_town, number_follows):
                remainder.leftover = _leftover(tokens, subject, phrase, remainder)
    return remainder


def _postcodes(text: str, start: int, is_town: TownTest) -> Iterator[re.Match[str]]:
    for code in RARER_POSTCODE.finditer(text, start):
        keys = postcode_keys(code[0])[:1]
        if len(code[0]) > _LONGEST_FLAT and any(is_town(key, "own") for key in keys):
            yield code
    yield from POSTCODE.finditer(text, start)


def unit_words(tokens: Tokens, side: range) -> Iterator[int]:
    """Yield the words of each "Apt 4B" and "3rd floor"."""
    for position in side:
        # Crash records number the pieces of a street: Elm St (2).
        if tokens.at(position - 1).text + tokens.at(position + 1).text == "()":
            yield from [position] if tokens.words[position].text in "123456789" else []
        if "unit" not in tokens.words[position].roles:
            continue
        stop = position + 1 + (tokens.at(position + 1).text == "#")
        if stop in side and tokens.words[stop].kind in (*_NUMBERS, "letter"):
            stop += 1
            while (
                stop in side and tokens.is_attached(stop) and tokens.words[stop].text not in ",/()"
            ):
                stop += 1
            yield from range(position, stop)
        elif position - 1 in side and tokens.words[position - 1].kind in ("ordinal", "digits"):
            yield from (position - 1, position)
        elif tokens.words[position].kind == "mark":
            yield position


def _cross_streets(tokens: Tokens, side: range) -> range:
    """Return the words of a dispatcher's "X-ST: Oak Ave / Ash Rd" or "(Oak Ave / Ash Rd)"."""
    if side and (pair := _BRACKETED_PAIR.match(tokens.text, tokens.starts[side.start])):
        inside = [i for i in side if tokens.starts[i] < pair.end()]
        if all(_ends_street(tokens, i) for i in inside if tokens.words[i].text in "/)"):
            return range(side.start, inside[-1] + 1)
    for start in side:
        if tokens.words[start].text not in in_any_language("cross_labels"):
            continue
        noun = start + 1 + (tokens.at(start + 1).text == "-")
        is_label = tokens.at(noun + 1).text == ":" or noun > start + 1
        if "street" in tokens.at(noun).types and is_label:
            ends = (i for i in range(noun + 3, side.stop) if _follows_streets(tokens, i))
            return range(start, next(ends, side.stop))
    return range(0)


def _follows_streets(tokens: Tokens, position: int) -> bool:
    """Tell whether a list of streets ends before a word, which may be a town or a postcode."""
    word = tokens.words[position]
    if word.text in (",", ";", ")") or (len(word.text) > 4 and POSTCODE.fullmatch(word.text)):
        return True
    is_next = word.kind == "word" and not (word.direction or "crossing" in word.roles)
    return is_next and _ends_street(tokens, position)


def _ends_street(tokens: Tokens, stop: int) -> bool:
    last = stop - 1 - bool(tokens.at(stop - 1).direction)
    # The St of "/ St Marys Rd" ends no name.
    return "sure_type" in tokens.at(last).roles and tokens.at(last - 1).kind != "mark"


def _floor_and_door(tokens: Tokens, stop: int, number_follows: bool) -> Iterator[int]:
    """Yield a unit that follows a house without a word for it: `212 Elm St 4B`, `42, 3º B`."""
    ends_with_type = "sure_type" in tokens.at(stop - 1).roles and tokens.at(stop - 1).kind == "word"
    start = stop + (tokens.at(stop).text in (",", "-"))
    first = tokens.at(start)
    is_floor = first.kind == "ordinal" or tokens.at(stop - 1).kind == "letter"
    if number_follows and first.kind == "digits" and len(first.core) < 3:
        # Spain also writes 2-B, but 12B would be another house.
        has_door = tokens.at(start + 1).text == "-" and tokens.at(start + 2).kind == "letter"
        yield from range(start, start + 3) if has_door else ()
    # Finland adds the stair and the flat: 17 B 14.
    has_stair = tokens.at(stop - 1).kind == "letter" and tokens.at(stop - 2).kind == "digits"
    if ends_with_type or (is_floor and (number_follows or has_stair)):
        end = start
        while end < start + 2 and tokens.at(end).kind in ("digits", "ordinal", "letter"):
            if len(tokens.at(end).core) > 3 or (tokens.at(end).direction and end == start):
                break
            end += 1
        if "break" in tokens.at(end).roles or "filler" in tokens.at(end).roles:
            yield from range(start, end)


def _relation(tokens: Tokens, subject: Subject, positions: Sequence[int]) -> str:
    """Return the first words that move the place: "2 miles", "north of", "between", "exit 45"."""
    for position in positions:
        word, before, after = (
            tokens.words[position],
            tokens.at(position - 1),
            tokens.at(position + 1),
        )
        is_before = position < subject.start
        # "212 or 612 Elm St"
        is_choice = position + 1 in (*positions, subject.start) and after.kind == "digits"
        if "alternative" in word.roles and is_choice:
            return tokens.written(position, position + 2)
        # "2 miles north of town" after a whole house address only gives directions to it.
        has_anchor = any(each.roles & {"of", "from"} for each in tokens.words[subject.stop : -1])
        is_aside = has_anchor or "distance" not in word.roles
        if not is_before and subject.has_number and is_aside:
            continue
        is_quantity = (
            before.kind in _NUMBERS
            or before.roles & {"numeral", "filler"}
            # "Several blocks from", "some miles outside"
            or (after.roles | tokens.at(position + 2).roles) & {"from", "near"}
        )
        is_noun = after.is_plain and "apart" not in after.roles
        if "distance" in word.roles and is_quantity and position and not is_noun:
            return tokens.written(position - 1, position + 1)
        if after.kind in _NUMBERS and not word.roles.isdisjoint(MARKERS):
            return tokens.written(position, position + 2)
        if (word.direction or "apart" in word.roles) and after.roles & {"of", "from"}:
            return tokens.written(position, position + 2)
        if word.roles & {"between", "relation"} and not (is_before and after.text == ","):
            return tokens.written(position, position + 1)
    return ""


def _phrases(tokens: Tokens, side: range, explained: set[int]) -> Iterator[_Phrase]:
    """Split one side of the subject, from the subject outwards."""
    phrase = _Phrase([], [])
    for position in side:
        word = tokens.words[position]
        is_hyphen = "dash" in word.roles and tokens.is_attached(position) and phrase.positions
        if position in explained or (word.roles & _JOINERS and not is_hyphen):
            if phrase.positions:
                yield phrase._replace(positions=sorted(phrase.positions))
                phrase = _Phrase([], [])
            phrase.joiners.append(tokens.at(-1) if position in explained else word)
        else:
            phrase.positions.append(position)
    if phrase.positions:
        yield phrase._replace(positions=sorted(phrase.positions))


def _read_as_town(
    tokens: Tokens,
    subject: Subject,
    phrase: _Phrase,
    remainder: Remainder,
    is_town: TownTest,
    number_follows: bool,
) -> bool:
    """Note the town that a phrase names. True also for the region or country after one."""
    start, stop = phrase.positions[0], phrase.positions[-1] + 1
    words = tokens.words[start:stop]
    is_after = start >= subject.stop
    is_region = all("region" in word.roles for word in words)
    if is_after and "county" in words[-1].roles and len(words) > 1 and phrase.joiners:
        remainder.county = tokens.written(start, stop)
        return True
    if is_after and is_region:
        remainder.country = remainder.country or country_codes().get(words[-1].text, "")
        # Alone, CT is a court and LA a city.
        is_code = len(words[0].text) == 2 and words[0].is_plain and not words[0].roles & _NO_STATE
        is_code = is_code or (number_follows and bool(phrase.joiners))
        if is_code or (remainder.towns and not remainder.others):
            remainder.state = remainder.state or words[0].text
        if remainder.towns or remainder.others:
            return True
    if is_after and subject.is_exact and (city := _city_of_district(tokens, start, stop, is_town)):
        remainder.towns.append(city)
        return True
    if not any(word.is_plain for word in words) or any(word.kind in _NUMBERS for word in words):
        return False
    joiners = phrase.joiners
    is_in_place = is_after and all(word.text in ",-" or "in" in word.roles for word in joiners)
    # In Brazil a dash leads to the neighbourhood, or to the town and its state.
    is_dashed = number_follows and is_after and [word.text for word in joiners] == ["-"]
    is_in_place = is_in_place and not is_dashed
    may_lead = not is_after and [word.text for word in joiners] in ([","], [":"])
    is_aside = is_after and [word.text for word in joiners] in (["("], [";"], [":"])
    is_aside = is_aside or (is_dashed and "region" in tokens.at(stop + 1).roles)
    if len(words) > 2 and "town_kind" in words[0].roles and "of" in words[1].roles:
        start += 2
    elif own := _own_towns(tokens, start, stop, is_town):
        remainder.towns += own
        return True
    region = ""
    while True:
        name = tokens.written(start, stop)
        # In "212 Elm Grove" the last word is no town, though one on earth has that name.
        has_region = stop <= phrase.positions[-1]
        is_set_off = joiners or not subject.is_open_after or has_region
        no_town = {"filler", "unit"} if has_region else {"filler", "unit", "venue"}
        is_town_word = not tokens.words[start].roles & no_town or stop - start > 1
        scope: Scope = "own"
        if is_town_word and not is_region and (may_lead or (is_in_place and is_set_off)):
            # In English, what leads an address is mostly a venue.
            scope = "likely" if may_lead and not number_follows else "any"
        elif is_town_word and not is_region and is_aside:
            scope = "likely"
        elif is_after and subject.has_number and ["town_at" in w.roles for w in joiners] == [True]:
            scope = "regional"
        elif (is_dashed or (is_region and is_in_place)) and len(name) > 3:
            # Washington and Ontario are towns too.
            scope = "near"
        if is_town(name, scope):
            remainder.towns.append(name)
            remainder.state = remainder.state or region
            return True
        # West Virginia is not the town of West in Virginia.
        pair = " ".join(word.text for word in tokens.words[start:stop][-2:])
        region_words = pair.split() if pair in states_of("US") else [tokens.words[stop - 1].text]
        is_last = stop - start == len(region_words)
        if is_last or not tokens.words[stop - 1].roles & {"region", "town_kind"}:
            break
        region, stop = " ".join(region_words), stop - len(region_words)
    if is_in_place and is_region and len(name) > 3:
        remainder.region = name
    # "Bairro Alto SP"
    remainder.state = remainder.state or region * number_follows
    if is_in_place and not (is_region or remainder.unknown_place or any(map(_is_no_town, words))):
        is_like_town = tokens.words[stop - 1].text.endswith(in_any_language("town_endings"))
        is_like_town = is_like_town or any("town_kind" in word.roles for word in words)
        is_name = subject.is_exact and (words[0].is_capitalised or tokens.text.islower())
        # Several words are likelier to be a venue or a person, unless one of them is a town's.
        is_placed = remainder.postcodes or "region" in tokens.at(stop + 1).roles
        is_town_phrase = number_follows or is_placed or any(map(_is_of_a_town, words))
        is_likely = is_like_town or len(words) == 1
        if has_region or (joiners and (is_likely or is_town_phrase)) or (is_name and is_likely):
            remainder.unknown_place, remainder.is_like_town = name, is_like_town
    return False


def _is_of_a_town(word: Word) -> bool:
    """Tell whether a word is usual in the names of towns: Lake, Grove, Saint, North, a hyphen."""
    is_listed = word.text in in_any_language("town_words") or word.roles & {"modifier", "particle"}
    return bool(is_listed or word.types or word.direction or word.kind == "mark")


def _city_of_district(tokens: Tokens, start: int, stop: int, is_town: TownTest) -> str:
    """Return the city of a numbered district: "Lyon 3e", "Dublin 4"."""
    number = stop - 1 - (tokens.at(stop - 1).text == "e" and tokens.is_attached(stop - 1))
    word = tokens.at(number)
    if number <= start or word.kind not in ("digits", "ordinal") or len(word.core) > 2:
        return ""
    city = tokens.written(start, number)
    is_whole = is_town(tokens.written(start, stop), "own")
    return tokens.written(start, stop) if is_whole else city * is_town(city, "near")


def _is_no_town(word: Word) -> bool:
    is_listed = word.roles & _NO_TOWN or word.text in in_any_language("no_towns")
    return bool(is_listed or cues_in([word.text]))


def _own_towns(tokens: Tokens, start: int, stop: int, is_town: TownTest) -> list[str]:
    """Read "Col. Centro", or two of the locator's towns in a row: "Neustadt-Ketschen"."""
    if stop - start < 2 or is_town(tokens.written(start, stop), "own"):
        return []
    for split in range(start + 1, stop):
        first, second = tokens.written(start, split), tokens.written(split, stop).lstrip("- ")
        if split == start + 1 and "district" in tokens.words[start].roles:
            return [second] if is_town(second, "own") else []
        if is_town(first, "own") and is_town(second, "own"):
            return [first, second]
        # "Berlin-Neukölln", where the data names no districts.
        is_joined = tokens.words[split].text == "-" and tokens.is_attached(split)
        if is_joined and is_town(first, "own") and not is_town(f"{first}-{second}", "any"):
            return [second] if is_town(second, "near") else []
    return []


def _leftover(tokens: Tokens, subject: Subject, phrase: _Phrase, remainder: Remainder) -> str:
    """Return a phrase unless it is a venue, a person or a remark."""
    positions = [
        position
        for position in phrase.positions
        if not _is_harmless(tokens.words[position], tokens.at(position + 1), phrase)
        # "US 12 Business"
        or ("modifier" in tokens.words[position].roles and tokens.at(position - 1).kind == "digits")
    ]
    if not positions:
        return ""
    written = tokens.written(positions[0], positions[-1] + 1)
    words = [tokens.words[position] for position in positions]
    is_after = positions[0] >= subject.stop
    nearest = words[0] if is_after else words[-1]
    if subject.stop in positions or subject.start - 1 in positions:
        is_open = subject.is_open_after if is_after else subject.is_open_before
        is_number_edge = subject.ends_with_number if is_after else subject.starts_with_number
        # "Elm St bus stop" is on Elm St.
        is_affix = nearest.types or ("modifier" in nearest.roles and "venue" not in words[-1].roles)
        # "Segunda Travessa Verde"
        is_affix = is_affix or ("numeral" in nearest.roles and not is_after)
        extends_name = is_affix and not is_number_edge
        if is_open or not nearest.is_plain or extends_name:
            return written
    has_digits = any(word.kind in _NUMBERS for word in words)
    # "Senhora da Conceição" is not Rua da Conceição, nor "Elm St off ramp" Elm St.
    gap = tokens.words[positions[-1] + 1 : subject.start]
    is_linked = gap and subject.is_open_before and all("particle" in word.roles for word in gap)
    if is_linked or (is_after and "branch" in nearest.roles and len(words) == 1):
        return written
    is_street = any(one.route and other.kind == "digits" for one, other in pairwise(words)) or any(
        word.roles & {"sure_type", "joined_type"}
        # "Birch Street Deli" beside a house is a venue.
        and (word is words[-1] or "leads" in word.roles or has_digits or not subject.is_exact)
        for word in words
    )
    is_landmark = any(word.roles & {"beside", "near"} for word in phrase.joiners)
    if not any(word.is_plain for word in words) and not (is_street and is_landmark):
        # "402, 250 Elm St" and "7-11, 250 Elm St" give a flat or a shop first.
        is_figures = all(word.kind in ("digits", "mark") for word in words)
        has_comma = any(word.text == "," for word in phrase.joiners)
        if is_figures and subject.has_number and not is_after and has_comma:
            remainder.flats += tuple(int(word.core) for word in words if word.kind == "digits")
            return ""
        is_region = is_after and all("region" in w.roles and not w.direction for w in words)
        is_shop = len(words) == 3 and is_chain(tokens, positions[0]) and phrase.joiners
        return "" if is_region or is_shop else written
    if is_street and not (subject.is_exact and is_landmark and not has_digits):
        return written
    if has_digits and not subject.is_exact:
        return written
    joins_subject = tokens.at(subject.stop if is_after else subject.start - 1) in phrase.joiners[:1]
    # A slash after a house number starts a remark, as in 12 Elm St/Corner Bank.
    if (
        joins_subject
        and not remainder.others
        and "crossing" in phrase.joiners[0].roles
        and not (subject.has_number and phrase.joiners[0].text == "/")
    ):
        return written
    remainder.others.append(written)
    return ""


def _is_harmless(word: Word, following: Word, phrase: _Phrase) -> bool:
    # "NW corner" and "north side" do not move the place.
    if word.direction and not ("number_sign" in word.roles and following.kind == "digits"):
        return "filler" in following.roles and "of" not in following.roles
    # "(alley)" is a remark, and "Elm Alley" a street.
    is_remark = [each.text for each in phrase.joiners[:1]] == ["("] and len(phrase.positions) == 1
    return not word.roles.isdisjoint(_HARMLESS) and ("sure_type" not in word.roles or is_remark)
