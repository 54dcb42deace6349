"""Read a mention together with the time words beside it, which models often leave out."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from .cues import cue, first_words
from .phrases import CONNECTORS, FILLERS, phrase_of
from .terms import Term, terms_of
from .when import LEFT_OVER, CalendarDate, Phrase, UnreadableError, When
from .words import (
    OTHER_NAME,
    OTHER_WORD,
    WORD,
    Language,
    is_day_word,
    languages,
    languages_of,
    tokenise,
)
from .zone_names import ZoneName, zone_at, zone_within

LONGEST_MENTION = 300
_CONTEXT_CHARACTERS = 80
#: The number of "at 212 Elm St", which cannot matter. That of "March 12 he" is kept.
_HOUSE_NUMBER = re.compile(r"^([ ,]*[^\W\d]{1,2} )\d{1,3} $")
#: What may end a place's name, as in "Oak Ave.," and "Highway 30".
_AFTER_PLACE = r"\.?(?: \d{1,3}(?= [^\W\d]{2}))?,?\s+"
_WHOLE_DATE = re.compile(r"(?<![^ ])(\d\d?)/(\d\d?)/([12]\d{3}|\d\d)(?![^ ,])", re.ASCII)
_NINES = str.maketrans("012345678", "9" * 9)
_NUMERIC_DAY = re.compile(r"\d[-/.]\d")
_NUMBER_AND_WORD = re.compile(r"\D*\d+ ?[^\W\d]")
_BRIDGES = FILLERS | CONNECTORS | {"before", "after", "or", "unit"}
_LEADERS = FILLERS - {"comma"} | {"before", "after"}


class Reading(NamedTuple):
    """The words at `start:end` of a text, and the `phrase` they make or their `problem`.

    With neither, the mention has no word of time at all.
    """

    start: int
    end: int
    phrase: Phrase | None = None
    problem: UnreadableError | None = None


def read_mention(text: str, start: int, end: int) -> Reading:
    """Read the mention at `start:end`."""
    if end - start > LONGEST_MENTION:
        return Reading(start, end, problem=UnreadableError(LEFT_OVER))
    reading = _read_in_context(text, start, end)
    if phrase := reading.phrase:
        has_clock = phrase.start.clock or (phrase.end and phrase.end.clock)
        zone = zone_at(text, reading.end) if has_clock else None
    elif not reading.problem:
        return reading
    elif not (zone := zone_within(text, reading.start, reading.end)):
        return _after_place(text, start, end) or reading
    return _with_zone(text, reading, zone) if zone else reading


def _after_place(text: str, start: int, end: int) -> Reading | None:
    """Read a mention that the model began too early, as in "Elm Park around 5 pm"."""
    places = cue("place", _AFTER_PLACE).finditer(text, start, end)
    last = max((each.end() for each in places if each[0][0].isupper()), default=end)
    if last == end or has_time_word(text[start:last]):
        return None
    reading = read_mention(text, last, end)
    return reading if reading.phrase else None


def _with_zone(text: str, reading: Reading, zone: ZoneName) -> Reading:
    """Read on past a zone that the language does not list, and give it to the phrase."""
    shift = max(0, reading.start - _CONTEXT_CHARACTERS)
    end = max(reading.end, zone.end)
    blank = " " * (zone.end - zone.start)
    rest = text[shift : zone.start] + blank + text[zone.end : end + _CONTEXT_CHARACTERS]
    first, last, phrase, problem = read_mention(rest, reading.start - shift, end - shift)
    if phrase:
        # Which end of a range each of two zones belongs to is not worked out.
        if {when.zone for when in phrase[:2] if isinstance(when, When)} <= {None, zone.name}:
            phrase = phrase._replace(start=phrase.start._replace(zone=zone.name))
        else:
            phrase, problem = None, UnreadableError(LEFT_OVER, zone.name)
    return Reading(first + shift, last + shift, phrase, problem)


def _read_in_context(text: str, start: int, end: int) -> Reading:
    while start and text[start - 1].isalpha() and text[start].isalpha():
        start -= 1
    while end < len(text) and text[end].isalpha() and text[end - 1].isalpha():
        end += 1
    # Cut at the first other word, so that many texts share one entry of the cache.
    before = text[max(0, start - _CONTEXT_CHARACTERS) : start]
    for word in WORD.finditer(before[::-1]):
        if not languages_of(other := word[0][::-1]):
            before = _stand_in(other) + before[len(before) - word.start() :]
            break
    after = text[end : end + _CONTEXT_CHARACTERS]
    for word in WORD.finditer(after):
        if not languages_of(word[0]):
            other = OTHER_NAME if word[0].istitle() else OTHER_WORD
            house = _HOUSE_NUMBER.match(after, 0, word.start())
            after = (house[1] if house else after[: word.start()]) + other
            break
    first, last, phrase, problem = _read_any_date(before, text[start:end], after)
    shift = start - len(before)
    return Reading(first + shift, last + shift, phrase, problem)


@lru_cache(50_000)
def _stand_in(word: str) -> str:
    """Keep the word that makes a road of "I-10/12" or "Highway 12/18"."""
    is_road = word[0].isupper() and (len(word) == 1 or word.lower() in first_words("route"))
    return word if is_road else OTHER_WORD


def days_named(text: str) -> list[When]:
    """Return the days that a stretch of text plainly names."""
    if not (_NUMERIC_DAY.search(text) or any(map(is_day_word, WORD.findall(text)))):
        return []
    found = (When(**term.fields) for term in _unmarked_terms(text) if term.is_plain)
    return [when for when in found if when.has_day and not (when.date and not when.date.month)]


def has_time_word(text: str) -> bool:
    """Whether a stretch of text has words that are plainly about time."""
    return any(term.is_plain for term in _unmarked_terms(text))


def moves_on(text: str, aside: int = 0) -> bool:
    """Whether a text goes on to another time, as "two days later" does.

    Up to the offset `aside`, "later", "minutes after" and a year do not count.
    """
    language = _likeliest_languages("", text, "")[0]

    def is_slight(term: Term) -> bool:
        *others, last = tokenise(text[term.start : term.end], language)
        is_lone = not others and last.role in ("shift", "number")
        return is_lone or any(token.value in ("minute", "hour") for token in others)

    return any(
        term.start >= aside or not is_slight(term)
        for term in _unmarked_terms(text)
        if term.role in ("vague", "shift") or term.fields.get("days_after")
    )


def _unmarked_terms(text: str) -> list[Term]:
    return terms_of(text, (0, 0), _likeliest_languages("", text, "")[0])


def _read_any_date(before: str, mention: str, after: str) -> Reading:
    """Read a log's "3/14/24 at 9 pm" as "9/99/99 at 9 pm", which the cache has from other days."""
    text = before + mention + after
    found = _WHOLE_DATE.search(text, len(before)) if text.count("/") == 2 else None
    if found and found.end() <= len(before) + len(mention):
        blank = mention.replace(found[0], found[0].translate(_NINES))
        first, last, phrase, _ = _read(before, blank, after)
        # In a range, the numbers tell whether it is one night.
        if phrase and not phrase.end and (date := phrase.start.date) and date.is_numeric:
            month, day, year = map(int, found.groups())
            when = When(CalendarDate(year, month, day, *date[3:]), *phrase.start[1:])
            return Reading(first, last, Phrase(when))
    return _read(before, mention, after)


@lru_cache(50_000)
def _read(before: str, mention: str, after: str) -> Reading:
    text, start, end = before + mention + after, len(before), len(before) + len(mention)
    first, *tied = _likeliest_languages(before, mention, after)
    reading = _read_in(first, text, start, end)
    # Three languages know the "ago" of "5 ago 2024", and two give it a role there.
    is_left_over = reading.problem and reading.problem.word.isalpha()
    # English knows the "a" and the "h" of "à 3h" too, and takes them for a duration.
    is_passed_over = not (reading.phrase or reading.problem) and WORD.search(before)
    if is_left_over or (is_passed_over and _NUMBER_AND_WORD.match(mention)):
        readings = (_read_in(language, text, start, end) for language in tied)
        return next((each for each in readings if each.phrase), reading)
    return reading


def _read_in(language: Language, text: str, start: int, end: int) -> Reading:
    terms = terms_of(text, (start, end), language)
    marked = [i for i, term in enumerate(terms) if term.start < end and term.end > start]
    if not any(terms[i].role in ("time", "vague", "invalid") for i in marked):
        return Reading(start, end)
    first = _widen(text, terms, marked[0], -1)
    last = _widen(text, terms, marked[-1], 1)
    lead = first
    while lead and _leads(terms[lead - 1]) and not _ends_sentence(text, terms[lead - 1 : lead + 1]):
        lead -= 1
    extent = min(start, terms[first].start), max(end, terms[last].end)
    try:
        return Reading(
            *extent, phrase_of(text, terms[lead:first], terms[first : last + 1], language)
        )
    except UnreadableError as problem:
        return Reading(*extent, problem=problem.with_traceback(None))


def _likeliest_languages(before: str, mention: str, after: str) -> list[Language]:
    """Return the languages that know most of the mention, and then most of the words beside it."""
    votes = dict.fromkeys(languages(), 0)
    # A short word just after the mention, such as the "La" of La Crosse, is no evidence.
    following = WORD.findall(after)
    if following and len(following[0]) <= 3 and after.lstrip().startswith(following[0]):
        del following[0]
    for weight, words in ((100, WORD.findall(mention)), (1, WORD.findall(before) + following)):
        for word in words:
            for language in languages_of(word):
                votes[language] += weight
    most = max(votes.values())
    return [language for language, n_votes in votes.items() if n_votes == most]


def _leads(term: Term) -> bool:
    return term.role in _LEADERS or "shade" in term.fields


def _ends_sentence(text: str, pair: Sequence[Term]) -> bool:
    """Whether the full stop of "p.m." ends a sentence too, as in "at 9 p.m. On Monday"."""
    left, right = pair
    is_name = "weekday" in right.fields or "date" in right.fields or "zone" in right.fields
    written = text[right.start : right.end]
    return text[left.end - 1] == "." and written[:2].istitle() and not is_name


def _widen(text: str, terms: list[Term], edge: int, step: int) -> int:
    """Move one edge of a mention over the terms that continue it."""
    i = edge + step
    crossed = {terms[edge].role} if terms[edge].role != "time" else set()
    while 0 <= i < len(terms) and "stop" not in crossed:
        term, pair = terms[i], sorted((terms[i], terms[i - step]), key=lambda each: each.start)
        if _ends_sentence(text, pair):
            break
        is_end = crossed & CONNECTORS and _is_range_end(terms, i, step)
        if term.is_plain or is_end or (step > 0 and _is_range_start(terms[i : i + 3])):
            opened = any(each.role == "between" for each in terms[: max(i, edge)])
            # "Robbed on Monday and on Tuesday arrested" is no range.
            if ("and" in crossed and not opened) or (step > 0 and _is_new_clause(crossed, term)):
                break
            edge, crossed = i, set()
        elif term.role in _BRIDGES or "shade" in term.fields:
            crossed.add(term.role)
        else:
            break
        i += step
    return edge


def _is_new_clause(crossed: set[str], term: Term) -> bool:
    """Tell "Tuesday after Monday's storm" from "Tuesday shortly after 5 pm"."""
    return bool(crossed & {"before", "after"}) and not {"clock", "part"} & term.fields.keys()


def _is_range_start(terms: list[Term]) -> bool:
    """Whether terms are like the "9 and 11 pm" of "between 9 and 11 pm"."""
    if len(terms) < 3 or not terms[0].fields.keys() & {"number", "clock"}:
        return False
    return terms[1].role in CONNECTORS and terms[2].is_plain and "clock" in terms[2].fields


def _is_range_end(terms: list[Term], i: int, step: int) -> bool:
    """Whether a lone number is the other end of a range, as in "9-11 pm" and "from 9 to 11"."""
    term, connector = terms[i], terms[i - step]
    if term.role != "time" or "shade" in term.fields:
        return False
    if connector.role == "dash":
        return connector.end == term.start or connector.start == term.end
    is_opened = any(each.role in ("from", "between") for each in terms[:i])
    # The number of "ligne 12 à 15h" belongs to the word before it.
    is_free = connector.role == "to" or (i > 0 and terms[i - 1].role != "unknown")
    return is_opened or (step < 0 and connector.role in ("to", "link") and is_free)
