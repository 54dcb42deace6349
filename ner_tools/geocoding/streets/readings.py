"""Put streets together with their numbers and with each other: the ways to read an address."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from .memo import memoised
from .mentions import Mention
from .numbers import MARKERS, HouseNumber, Number, read_house_number, read_mask
from .words import COMMA, Tokens, Word, is_chain

#: `crossing` says that two streets meet, and `beside` only that they may.
Relation = Literal["alone", "crossing", "beside", "between"]

_LONGEST_NUMBER = 6
_LONGEST_LINK = 6
_DAYS_IN_MONTH = 31
_STRETCH_LINKS = {("between", second) for second in ("crossing", "to", "beside")}
_STRETCH_LINKS |= {("from", "to"), ("pause", "to")}
_BEFORE_MARKER = frozenset({"heading", "beside", "article", "pause"})
_MASKS = ("x", "xx")
_HUNDREDS = re.compile(r"\d{1,5}00['\u2019]?s", re.IGNORECASE)
_SPELT = ("house_word", "lowest_block", "hundred")
_NUMERIC = ("digits", "figure", "fraction")


class Part(NamedTuple):
    """A street with the number beside it, if any. Together they are the words `start:stop`."""

    start: int
    stop: int
    mention: Mention
    number: Number | None = None


class Reading(NamedTuple):
    """What the words `start:stop` say. With `between`, the first part lies between the others."""

    start: int
    stop: int
    relation: Relation
    parts: tuple[Part, ...]

    @property
    def has_number(self) -> bool:
        """Whether any of its streets has a house number, a block or a marker."""
        return any(part.number for part in self.parts)

    @property
    def is_exact(self) -> bool:
        """Whether it asks for less than a whole street."""
        return self.relation != "alone" or self.parts[0].number is not None


def readings_of(tokens: Tokens, mentions: Sequence[Mention], number_follows: bool) -> list[Reading]:
    """List the readings, with the most words first and then the likeliest."""
    parts = [part for mention in mentions for part in _parts(tokens, mention)]
    starting: dict[int, list[Part]] = defaultdict(list)
    for part in parts:
        # Five digits after a cross street are its postcode.
        last = tokens.words[part.stop - 1]
        if not (part.stop > part.mention.stop and last.kind == "digits" and len(last.text) == 5):
            starting[part.start].append(part)

    last_start = max(starting, default=0)

    def linked(part: Part) -> Iterator[tuple[str, Part]]:
        for link, position in _links(tokens, part.stop) if part.stop < last_start else ():
            yield from ((link, other) for other in starting.get(position, ()))

    found = [Reading(part.start, part.stop, "alone", (part,)) for part in parts]
    for one in parts:
        # Colombia writes a corner as "CL 26 KR 7".
        if number_follows and not one.number and _is_numbered_street(tokens, one.start):
            found += [
                Reading(one.start, two.stop, "crossing", (one, two))
                for two in starting.get(one.stop, ())
                if not two.number and _is_numbered_street(tokens, two.start)
            ]
        opens_stretch = "between" in tokens.at(one.start - 1).roles
        for link, two in linked(one):
            if link in ("crossing", "beside") and not _is_town_after_in(tokens, two):
                relation: Relation = "crossing" if link == "crossing" else "beside"
                found.append(Reading(one.start, two.stop, relation, (one, two)))
            elif link == "pause" and _is_bare_street(tokens, one) and _is_bare_street(tokens, two):
                found.append(Reading(one.start, two.stop, "beside", (one, two)))
            for second_link, three in linked(two):
                links = link, second_link
                if links in _STRETCH_LINKS:
                    found.append(Reading(one.start, three.stop, "between", (one, two, three)))
                elif opens_stretch and links == ("crossing", "beside"):
                    found.append(Reading(one.start - 1, three.stop, "between", (three, one, two)))

    def rank(reading: Reading) -> tuple[int, ...]:
        loss = wrong_side = n_name_words = 0
        for part in reading.parts:
            loss += part.mention.loss
            wrong_side += bool(part.number) and (part.stop > part.mention.stop) != number_follows
            n_name_words += part.mention.stop - part.mention.start
        return reading.start - reading.stop, len(reading.parts), wrong_side, loss, -n_name_words

    return sorted(found, key=rank) if len(found) > 1 else found


def _is_numbered_street(tokens: Tokens, start: int) -> bool:
    return "leads" in tokens.at(start).roles and tokens.at(start + 1).kind == "digits"


def _is_town_after_in(tokens: Tokens, part: Part) -> bool:
    """Tell "Rua Verde, em Canoas" from a corner with Avenida Canoas."""
    roles = tokens.at(part.start - 1).roles
    has_type = any(word.types for word in tokens.words[part.start : part.stop])
    return "in" in roles and "of" not in roles and not has_type


def _is_bare_street(tokens: Tokens, part: Part) -> bool:
    words = tokens.words[part.start : part.stop]
    return not part.number and len(words) > 1 and any("sure_type" in word.roles for word in words)


def _links(tokens: Tokens, start: int) -> Iterator[tuple[str, int]]:
    """Yield how the words from here join two streets, and where the second would start."""
    link = ""
    for position in range(start, min(start + _LONGEST_LINK, len(tokens.words) - 1)):
        word = tokens.words[position]
        roles = word.roles
        if _is_bracketed(tokens, position + 1) or _is_bracketed(tokens, position):
            # "Elm St (2)" and "Elm St (EB)" are Elm St, and "Elm St (Old)" is not.
            if roles & {"modifier", "branch"}:
                return
            continue
        said = next((each for each in ("between", "from", "to", "crossing") if each in roles), "")
        if said and link in ("", "beside") and not (link and said in ("from", "to")):
            link = said
        elif not roles.isdisjoint(("beside", "dash", "side_of", "heading")):
            link = link or "beside"
        elif word.direction and "of" in tokens.at(position + 1).roles and not link:
            # "Elm St north of Oak Ave" is close to where they meet.
            link = "beside"
        elif not (said == link != "" or roles & {"filler", "pause", "near"}):
            return
        if link or "pause" in roles:
            yield link or "pause", position + 1


def _is_bracketed(tokens: Tokens, position: int) -> bool:
    return tokens.at(position - 1).text == "(" and tokens.at(position + 1).text == ")"


def bracketed_after(tokens: Tokens, part: Part) -> Word:
    """Return the word in "Elm St (W)" or "Elm St (Dover)". A comma stands for none."""
    return tokens.at(part.stop + 1) if _is_bracketed(tokens, part.stop + 1) else COMMA


def _parts(tokens: Tokens, mention: Mention) -> Iterator[Part]:
    # The N of "Elm St N bound" is no part of the name.
    if tokens.words[mention.stop - 1].direction and "bound" in tokens.at(mention.stop).roles:
        return
    yield Part(mention.start, mention.stop, mention)
    if _has_number(tokens.words[max(mention.start - _LONGEST_NUMBER, 0) : mention.start]):
        for start, number in _numbers_before(tokens, mention.start):
            yield Part(start, mention.stop, mention, number)
    if _has_number(tokens.words[mention.stop : mention.stop + _LONGEST_LINK + 2]):
        for stop, number in _numbers_after(tokens, mention.stop):
            yield Part(mention.start, stop, mention, number)


def _has_number(words: Sequence[Word]) -> bool:
    return any(map(_may_be_number, words))


@memoised
def _may_be_number(word: Word) -> bool:
    return word.kind in _NUMERIC or word.text in _MASKS or not word.roles.isdisjoint(_SPELT)


def _numbers_before(tokens: Tokens, name_start: int) -> Iterator[tuple[int, Number]]:
    stop = name_start
    while name_start - stop < 3 and (
        tokens.at(stop - 1).roles & {"of", "particle"} or (stop and tokens.at(stop - 1).text == ",")
    ):
        stop -= 1
    if (house_start := _house_before_unit(tokens, stop)) is not None:
        yield house_start, Number(HouseNumber("", int(tokens.words[house_start].core)))
        return
    # Alberta writes "150 - 104 Ave".
    stop -= "dash" in tokens.at(stop - 1).roles and tokens.at(stop).kind in ("digits", "ordinal")
    for start in (stop - 2, stop - 3) if _marker_of(tokens.at(stop - 1)) else ():
        yield from ((start, n) for end, n in _markers_after_number(tokens, start) if end == stop)
    is_block = "block" in tokens.at(stop - 1).roles
    if {"house_word", "numeral"} <= tokens.at(stop - 1).roles:
        yield stop - 1, Number(HouseNumber("", int(tokens.words[stop - 1].core)))
    # Standing alone, 1/2 is flat 1 of house 2.
    if stop == name_start and tokens.at(stop - 1).kind == "fraction":
        flat, _, house = tokens.written(stop - 1, stop).partition("/")
        is_first = tokens.at(stop - 2).text in (",", "at") and tokens.at(stop - 3).kind != "digits"
        if house and is_first:
            yield stop - 1, Number(HouseNumber(f"{flat}/", int(house)))
    # "2 of Elm St" and "5 on Elm St" are no houses.
    is_loose = not is_block and any("of" in word.roles for word in tokens.words[stop:name_start])
    # But "12 de la rue Verte" is.
    is_loose = is_loose and "leads" not in tokens.at(name_start).roles
    is_loose = is_loose and not is_announced(tokens, stop - 1)
    if is_block:
        stop -= 1 + ("dash" in tokens.at(stop - 2).roles)
        if "lowest_block" in tokens.at(stop - 1).roles:
            yield stop - 1, Number(HouseNumber("", 0), True)
        low, high = tokens.at(stop - 2), tokens.at(stop - 1)
        if (low.kind == "digits" or "numeral" in low.roles) and "hundred" in high.roles:
            value = int(low.core)
            yield stop - 2, Number(HouseNumber("", value * 100 if value < 100 else value), True)
        if low.kind == high.kind == "digits" and 0 < int(high.core) - int(low.core) < 200:
            yield stop - 2, Number(HouseNumber("", int(low.core)), True, int(high.core))
    if (word := tokens.at(stop - 1)).text in _MASKS and (mask := read_mask(word.text)):
        yield stop - 1, mask
        # Queens hides the second half: 104-XX.
        if (first := tokens.at(stop - 3)).kind == "digits" and tokens.at(stop - 2).text == "-":
            yield stop - 3, Number(HouseNumber(f"{first.core}-", 0), True)
    for start in range(stop - 1, max(stop - _LONGEST_NUMBER, 0) - 1, -1):
        if not _may_be_in_number(tokens.words[start]):
            return
        if not (number := _number(tokens, start, stop)):
            continue
        # In "641 Q Ave N" the letter is the street's name.
        is_lettered = "sure_type" in tokens.at(stop).roles and not tokens.at(stop + 1).is_plain
        if (
            is_lettered
            and tokens.words[stop - 1].kind == "letter"
            and not tokens.is_attached(stop - 1)
        ):
            continue
        marker, marker_start = _marker_ending_at(tokens, start)
        if marker:
            yield from ((marker_start, each) for each in _as_marker(number, marker))
        elif "block" in tokens.at(start - 1).roles and number.house.value % 100 == 0:
            yield start - 1, number._replace(is_block=True)
        elif (not is_loose or number.is_block) and not _is_unit(tokens, start, number):
            yield start, number._replace(is_block=is_block or number.is_block)


def _house_before_unit(tokens: Tokens, stop: int) -> int | None:
    """Find the house of "212 Apt 305 Elm St", given where the unit ends."""
    last = stop - 1 - (tokens.at(stop - 1).kind == "letter" and tokens.is_attached(stop - 1))
    unit = last - 1
    if tokens.at(last).kind not in ("digits", "letter") or "unit" not in tokens.at(unit).roles:
        return None
    unit -= tokens.at(unit).text == "#" and "unit" in tokens.at(unit - 1).roles
    start = unit - 1 - (tokens.at(unit - 1).text == "," and tokens.at(stop).text == ",")
    house = tokens.at(start)
    # The U of "212 U 5th St" and the 4 of "Apt 4 #212 Elm St" are no such pair.
    is_own = house.kind == "digits" and not tokens.is_attached(start)
    is_own = (
        is_own and tokens.at(unit).kind != "letter" and "unit" not in tokens.at(start - 1).roles
    )
    is_own = is_own and not _is_unit(tokens, start, Number(HouseNumber("", int(house.core))))
    return start if is_own else None


def is_announced(tokens: Tokens, position: int) -> bool:
    """Tell whether the word before a number makes it a house's: "número 7", "el 32", not "el 2"."""
    before, number = tokens.at(position - 1), tokens.at(position)
    if number.kind != "digits" or "of" not in tokens.at(position + 1).roles:
        return False
    # An address that was cut from its sentence has lost that word.
    if not position and tokens.at(1).text not in ("of", "on"):
        return "month" not in tokens.at(2).roles
    is_no_day = "number_article" in before.roles and int(number.core) > _DAYS_IN_MONTH
    return is_no_day or ("number_sign" in before.roles and len(before.text) > 2)


def _numbers_after(tokens: Tokens, name_stop: int) -> Iterator[tuple[int, Number]]:
    start = name_stop + (tokens.at(name_stop).text in (",", "("))
    # After "(" or "in the", a number is only ever a block's.
    is_aside = tokens.at(name_stop).text == "("
    if "in" in tokens.at(start).roles and "article" in tokens.at(start + 1).roles:
        start, is_aside = start + 2, True
    # "Calle Mayor, a la altura del número 12". Along a Calle 26, "la 7" is a cross street.
    is_cued = False
    for position in range(start, start + _LONGEST_LINK):
        word = tokens.at(position)
        is_cued |= "height" in word.roles and not _is_numbered_street(tokens, name_stop - 2)
        is_cued |= "number_sign" in word.roles and len(word.text) > 3
        if is_cued and tokens.at(position + 1).kind == "digits":
            start = position + 1
        if not word.roles & {"filler", "height", "number_sign"}:
            break
    # "I-90 northbound, near the 140 mile marker"
    position = start
    while position < len(tokens.words) and tokens.words[position].roles & _BEFORE_MARKER:
        position += 1
    yield from _markers_after_number(tokens, position)
    if marker := _marker_of(tokens.at(position)):
        start = position + 1 + (_marker_of(tokens.at(position + 1)) == marker)
    if "number_sign" in tokens.at(start).roles:
        start += 1
    if tokens.at(start).kind not in _NUMERIC:
        return
    # "CL 26 7 45" is Calle 26 # 7-45.
    corner, metres = tokens.at(start), tokens.at(start + 1)
    is_pair = corner.kind == metres.kind == "digits" and len(metres.text) < 3 and not marker
    if is_pair and _is_numbered_street(tokens, name_stop - 2):
        yield start + 2, Number(HouseNumber(f"{corner.core}-", int(metres.core)))
    # "Elm St #4" is a flat, and "Calle Mayor #4" a house.
    is_flat = tokens.at(start - 1).text == "#" and "trails" in tokens.at(name_stop - 1).roles
    for stop in range(start + 1, min(start + _LONGEST_NUMBER, len(tokens.words)) + 1):
        if not _may_be_in_number(tokens.words[stop - 1]):
            return
        if not (number := _number(tokens, start, stop)):
            continue
        if marker:
            yield from ((stop, each) for each in _as_marker(number, marker))
        elif "block" in tokens.at(stop).roles:
            yield stop + 1, number._replace(is_block=True)
        elif not (is_aside or is_flat or _is_distance(tokens, stop)):
            yield stop, number


def _is_distance(tokens: Tokens, stop: int) -> bool:
    """Tell whether a unit follows a number, as in "200 ft" and "200' north"."""
    following = tokens.at(stop)
    has_feet = tokens.text.startswith(("'", "\u2019"), tokens.ends[stop - 1])
    is_directed = bool(following.direction) or "side_of" in following.roles
    return bool(following.roles & {"distance", "measure"}) or (has_feet and is_directed)


def _markers_after_number(tokens: Tokens, start: int) -> Iterator[tuple[int, Number]]:
    """Yield "140 MM" or "140 mile marker", with its end. "140 miles" is a distance."""
    marker = _marker_of(tokens.at(start + 1))
    stop = start + 2 + (_marker_of(tokens.at(start + 2)) == marker)
    if marker != "mile" or "distance" in tokens.at(stop - 1).roles:
        return
    if tokens.at(start).kind in _NUMERIC and (house := read_house_number(tokens.at(start).text)):
        yield from ((stop, each) for each in _as_marker(Number(house), marker))


def _as_marker(number: Number, marker: str) -> Iterator[Number]:
    """Yield a number as a marker's, unless it is a range, a pair or a mask."""
    prefix, value, suffix = number.house
    if not prefix and number.last is None:
        yield Number(HouseNumber(marker, value, suffix.replace("½", ".5")))


@memoised
def _marker_of(word: Word) -> str:
    return next((marker for marker in MARKERS if marker in word.roles), "")


def _marker_ending_at(tokens: Tokens, stop: int) -> tuple[str, int]:
    stop -= "number_sign" in tokens.at(stop - 1).roles
    marker = _marker_of(tokens.at(stop - 1))
    return marker, stop - 1 - (_marker_of(tokens.at(stop - 2)) == marker)


def _is_unit(tokens: Tokens, start: int, number: Number) -> bool:
    """Tell whether the word before a number makes it that of a flat, a room or a lot."""
    before, earlier = tokens.at(start - 1), tokens.at(start - 2)
    if "number_sign" in before.roles and "claims_number" in earlier.roles:
        return True
    # "Corner Mart #212"
    if before.text == "#" and earlier.is_plain and not earlier.roles & {"common", "verb"}:
        return True
    if before.is_plain and is_chain(tokens, start - 1):
        return True
    # "Store 212" has a number, and "the store" or "a gas station" has none.
    if "claims_number" in before.roles and not earlier.roles & {"article", "venue"}:
        return True
    if "unit" not in before.roles:
        return False
    if number.house.prefix:
        return True
    if "number_sign" in before.roles:
        return "unit" in earlier.roles
    # "Parking lot 212 Elm St"
    return earlier.kind == "mark" or number.house.value < 100 or "beside" in earlier.roles


def _may_be_in_number(word: Word) -> bool:
    return (
        word.kind in _NUMERIC
        or len(word.text) < 3
        or not word.roles.isdisjoint(("to", "crossing", "number_suffix"))
    )


def _number(tokens: Tokens, start: int, stop: int) -> Number | None:
    """Read some words as one house number, a masked one or a range. None if any is left over."""
    words = tokens.words[start:stop]
    first, last = words[0], words[-1]
    if len(words) == 1:
        if first.kind == "digits":
            return Number(HouseNumber("", int(first.core)))
        # 22h is a time.
        if first.kind != "figure" or "h" in first.text:
            return None
        if mask := read_mask(first.text):
            return mask
    if (
        len(words) == 3
        and first.kind == last.kind == "digits"
        and words[1].roles & {"to", "crossing"}
        and words[1].text not in "/x"
    ):
        low, high = int(first.core), int(last.core)
        # "12 and 14" is one place, as "the 100 and 200 blocks" are, and "150 and 550" is two.
        is_one = "to" in words[1].roles or high - low <= (
            200 if "block" in tokens.at(stop).roles else 30
        )
        return Number(HouseNumber("", low), False, high) if low < high and is_one else None
    # "The 300s"
    if len(words) == 2 and _HUNDREDS.fullmatch(tokens.written(start, stop)):
        return Number(HouseNumber("", int(first.core), "s"), True)
    # In a report, "4 212" may be a flat and a house.
    if first.kind == "mark" or last.kind == "mark" or [w.kind for w in words] == ["digits"] * 2:
        return None
    # A prefix stands apart from its number only if it is a compass letter: N 1234.
    if first.kind in ("letter", "word") and not (
        tokens.is_attached(start + 1) or (first.direction and first.kind == "letter")
    ):
        return None
    if last.kind == "word" and "number_suffix" not in last.roles:
        return None
    if last.direction and not tokens.is_attached(stop - 1):
        return None
    house = read_house_number(tokens.written(start, stop))
    # 15O is a slip for 150.
    if not house or house.suffix == "o":
        return None
    is_decimal = (
        house.suffix[1:].isdecimal()
        and house.suffix[0] == "."
        and _marker_ending_at(tokens, start)[0]
    )
    is_suffix = len(house.suffix) < 2 or house.suffix == last.text or is_decimal
    return Number(house) if is_suffix and not house.suffix.isdecimal() else None
