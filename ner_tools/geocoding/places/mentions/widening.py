"""Widen names to the words that say which place of that name is meant, or where beside it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import zip_longest

from ...offsets import COMPASS, UNREAD_OFFSET_BEFORE, terse_offset
from ..countries import country_of_adjective
from ..descriptions import NATIONAL_KIND
from ..namesakes import Namesakes
from ..place import AREA_KINDS, Place
from ..spellings import is_everyday
from ..weights import WELL_KNOWN_WEIGHT
from ..words import AND, ARTICLES, KINDS, OF, STORM_BEFORE, any_of, listed
from .text import LOOK_BACK, Span, Text

_LONGEST_DESCRIPTION = 150
# In "Mexico, Missouri" a town this large is likelier than a list of a country and a state.
_LEAST_NAMESAKE_POPULATION = 5000
_LARGE_KINDS = ("country", "region", "group", "expanse")

_ARTICLE = rf"(?:{any_of(ARTICLES)}\s+)?"
_OF = any_of(OF)
_PART = (
    rf"(?:(?=\w{{3}}){COMPASS}|{any_of(listed('middle', 'offsets'))})(?<!\.)"
    rf"(?:\s+{any_of(listed('harmless'))})?(?:\s+{_OF}\s+{_ARTICLE}|[\s-])"
)
_PART_BEFORE = re.compile(rf"(?<![\w'-]){_PART}#?$")
_NATIONAL_KIND_BEFORE = re.compile(rf"{NATIONAL_KIND.pattern}$")
_NEXT_WORDS = re.compile(r"(?:[ -][^\W\d_]+){1,3}")
_FEATURE_BEFORE = re.compile(rf"\b{any_of(listed('name_starts'))}\.?\s+$")
_BETWEEN_BEFORE = re.compile(rf"\b{any_of(listed('between'))}\s+#?$")
_AND_BETWEEN = re.compile(rf"\s+{AND}\s+#?")
_KIND_AFTER = re.compile(rf" ({any_of(set(KINDS) - listed('kinds_that_run_on'))})\b")
# What may stand between "12 km north of" and the name: "the port city of".
_LEAD_IN = re.compile(
    rf"{_ARTICLE}(?:(?:\w+ )?{any_of({*KINDS, *listed('harmless')})}(?: {_OF}|,)? )?#?"
)
_TERSE_BEFORE = re.compile(r"(?<![\w.])\d{1,2}(?:\.\d+)? ?[nsew]{1,3} +$")
# "Tripoli, northern Lebanon" and "Kochi in the Indian state of Kerala".
_LINK = re.compile(
    rf"(?:(?P<comma>\s?,\s*|\s*\()|\s+(?:(?P<inside>in)|(?P<of>of))\s+|(?P<space> (?:- )?))"
    rf"(?(space)|{_ARTICLE}(?:(?:\w+ )?{any_of(KINDS)} of |{_PART})?#?)"
)
_LIST_GOES_ON = re.compile(rf"\s*(?:,\s*(?:{AND}\s)?|{AND}\s|&amp;|/|or\s)\s*{_ARTICLE}#?")
_AREA_AFTER = re.compile(r",\s?[A-Z][\w.&]*(?: [A-Z][\w.]*){0,2}| (?P<code>[A-Z]{2,3})\b")


def widened(text: Text, spans: Sequence[Span]) -> list[Span]:
    """Join names to their qualifiers and offsets. The spans are in order and do not overlap."""
    spans = [
        span
        for span, following in zip_longest(spans, spans[1:])
        if not (following and _is_part_of_next(text, span, following))
    ]
    ceilings = [*(start for start, _ in spans[1:]), len(text.written)]
    spans = [_with_kind(text, span, top) for span, top in zip(spans, ceilings, strict=False)]
    joined: list[Span] = []
    index = 0
    while index < len(spans):
        floor = joined[-1][1] if joined else 0
        start = _between(text, spans, index, floor)
        end, after = _qualified(text, spans, index + (start is not None))
        if start is None:
            start = _start(text, (spans[index][0], end), floor)
        joined.append((start, end))
        index = after
    return joined


def _is_part_of_next(text: Text, span: Span, following: Span) -> bool:
    """Tell whether an entity is only the start of "East coast of Florida" or "US state of Ohio"."""
    if (adjective := _adjective_before(text, following)) is not None:
        return adjective <= span[0]
    part = text.before(_PART_BEFORE, following[0])
    return bool(part and part.start() <= span[0] and text.is_known((part.start(), following[1])))


def _with_kind(text: Text, span: Span, ceiling: int) -> Span:
    """Take in "County" or "river", or the rest of a longer name such as Santiago de Cuba."""
    if more := _NEXT_WORDS.match(text.written, span[1], ceiling):
        for word in reversed(list(re.finditer(r"\w+", more[0]))):
            longer = span[0], span[1] + word.end()
            if (
                word[0][0].isupper()
                and text.descriptions.names.exactly(text[longer]).known_share > 0.5
            ):
                return longer
    found = _KIND_AFTER.match(text.plain, span[1], ceiling)
    if not found:
        return span
    wider = span[0], found.end()
    return wider if KINDS.get(found[1]) in ("river", "lake") or text.is_known(wider) else span


def _between(text: Text, spans: Sequence[Span], index: int, floor: int) -> int | None:
    """Return where "between Gao and Kidal" starts. Two countries stay two names."""
    start, end = spans[index]
    between = text.before(_BETWEEN_BEFORE, start, floor)
    if not between or index + 1 == len(spans):
        return None
    is_pair = _AND_BETWEEN.fullmatch(text.plain, end, spans[index + 1][0])
    first = _likeliest(text.namesakes(spans[index]))
    is_large = first and first.kind in _LARGE_KINDS and not _has_town(text.namesakes(spans[index]))
    return between.start() if is_pair and not is_large else None


def _start(text: Text, span: Span, floor: int) -> int:
    """Take in a storm's title, the start of a feature's name, an offset, or "Greek town of"."""
    start, end = span
    storm = text.before(STORM_BEFORE, start, floor)
    # In "the storm Florida feared", the word is no title.
    if storm and (text.written[storm.start()].isupper() or not storm[0].startswith("storm")):
        return storm.start()
    if feature := text.before(_FEATURE_BEFORE, start, floor):
        is_title = text.written[feature.start()].isupper()
        start = feature.start() if is_title or text.is_known((feature.start(), end)) else start
    n_before = bisect_right(text.offsets, start, key=lambda offset: offset.end)
    offset = text.offsets[n_before - 1] if n_before else None
    if offset and offset.start >= floor and _LEAD_IN.fullmatch(text.plain, offset.end, start):
        return offset.start
    # A distance that was not understood must still keep the place's own point off the map.
    if unread := text.before(UNREAD_OFFSET_BEFORE, start, floor):
        return unread.start()
    terse = text.before(_TERSE_BEFORE, start, floor)
    if terse and terse_offset(text.written, terse.start()):
        return terse.start()
    if (adjective := _adjective_before(text, span, floor)) is not None:
        return adjective
    part = text.before(_PART_BEFORE, start, floor)
    return part.start() if part and text.is_known((part.start(), end)) else start


def _adjective_before(text: Text, span: Span, floor: int = 0) -> int | None:
    """Return where the "Greek town of" before a known name starts."""
    found = _NATIONAL_KIND_BEFORE.search(text.written, max(span[0] - LOOK_BACK, floor), span[0])
    is_national = found and text.is_known(span) and country_of_adjective(found["adjective"])
    return found.start("adjective") if found and is_national else None


def _qualified(text: Text, spans: Sequence[Span], index: int) -> tuple[int, int]:
    """Return where a name's qualifiers end, and the index of the next span after them."""
    start, end = last = spans[index]
    index += 1
    while index < len(spans) and end - start < _LONGEST_DESCRIPTION:
        area = spans[index]
        link = _LINK.fullmatch(text.plain, end, area[0])
        is_listed = any(
            _LIST_GOES_ON.fullmatch(text.plain, area[1], following)
            for following, _ in spans[index + 1 : index + 2]
        )
        if not link or not _binds(text, last, area, link, is_listed=is_listed):
            break
        last, end, index = area, area[1], index + 1
        end += "(" in link[0] and text.written[end : end + 1] == ")"
    ceiling = spans[index][0] if index < len(spans) else len(text.written)
    return _with_unmarked_area(text, (start, end), ceiling), index


def _with_unmarked_area(text: Text, span: Span, ceiling: int) -> int:
    """Return a span's end, after the CA of "Paradise, CA", which models often overlook."""
    start, end = span
    area = _AREA_AFTER.match(text.written, end, ceiling)
    if not area or (area["code"] and is_everyday(area["code"].lower()) and text[span].isupper()):
        return end
    for word in reversed(list(re.finditer(r"[^\s,]+", area[0]))):
        # A full stop belongs to "N.C.", but not to "CA." at the end of a sentence.
        stop = end + word.end() - (word[0].endswith(".") and word[0].count(".") == 1)
        reading = text.reading((start, stop))
        is_area = _likeliest(_as_area(text, (end + word.start(), stop))) or " " in area[0].strip(
            ", "
        )
        if is_area and reading.is_bound and not reading.note:
            return stop
    return end


def _binds(text: Text, name: Span, area: Span, link: re.Match[str], *, is_listed: bool) -> bool:
    """Tell "Mati, Greece", which is one place, from "Nepal, India and Bhutan"."""
    places, areas = text.namesakes(name), _as_area(text, area)
    first, second = _likeliest(places), _likeliest(areas)
    if not second or areas.known_share < 0.5:
        return False
    if second.kind not in AREA_KINDS and not link["inside"]:
        return False
    together = text.reading(name, area)
    inside = _likeliest(together.namesakes) if together.is_bound and not together.note else None
    if first and first.kind in _LARGE_KINDS and not second.holds(first):
        is_list = link["comma"] and is_listed
        is_namesake = inside and inside.population > _LEAST_NAMESAKE_POPULATION
        return bool(is_namesake and not is_list and second.kind != "expanse")
    if inside:
        return inside.radius <= second.radius or second.kind == "country"
    if link["space"] or link["of"] or second.kind == "expanse":
        return False
    # The area lacks the name, and must answer for it, unless the two are items of a list.
    is_famous = bool(first) and places.weights[0] > WELL_KNOWN_WEIGHT and second.kind != "country"
    return bool(link["inside"]) or not (is_listed or is_famous)


def _as_area(text: Text, span: Span) -> Namesakes:
    return text.descriptions.names.find(text[span], is_qualifier=True)


def _likeliest(found: Namesakes) -> Place | None:
    return found.places[0] if found.places else None


def _has_town(found: Namesakes) -> bool:
    """Tell whether a region's name is as much that of its main town, as Gao is."""
    pairs = zip(found.places, found.weights, strict=True)
    return any(place.kind == "town" and weight > found.weights[0] / 20 for place, weight in pairs)
