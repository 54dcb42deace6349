"""Choose one event time from a document's mentions."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cache, lru_cache

from .cues import any_of, cue, first_words, just_before, sentence_end, words_before
from .mentions import Reading, days_named, has_time_word, moves_on, read_mention
from .moments import sure_hour
from .periods import Period
from .sequels import (
    bound_an_absence,
    dates_the_call,
    is_background,
    is_called_the_event,
    is_told_in_full,
    leads_back,
    opens_with_the_event,
)
from .when import (
    AMBIGUOUS,
    LEFT_OVER,
    NOT_THE_EVENT,
    ONLY_THE_NEWS,
    OTHER_DAY,
    CalendarDate,
    Phrase,
    UnreadableError,
    When,
)
from .words import WORD

#: Only the first mentions can be about the event itself.
_MOST_MENTIONS = 8
_SENTENCE_CHARACTERS = 300
_LONGEST_CUE = 40
#: In these hours, a clock time in the story of a night is when the damage was found.
_NEXT_MORNING = range(5, 12)
_NOON = 12
#: An event that is given this long after its call was not on the day before.
_LONGEST_SLIP = timedelta(hours=3)

Resolver = Callable[[Phrase], Period]


def readings_of(text: str, spans: Sequence[tuple[int, int]]) -> list[Reading]:
    """Read the mentions in order. Those that have no word of time count only if all are so."""
    readings: list[Reading] = []
    for start, end in sorted(spans)[:_MOST_MENTIONS]:
        if start >= end or (readings and end <= readings[-1].end):
            continue
        reading = read_mention(text, start, end)
        # The model may have run on into the next sentence.
        if reading.problem and (stop := sentence_end().search(text, start, end - 1)):
            cut = read_mention(text, start, stop.start() + 1)
            rest = read_mention(text, stop.end(), end)
            if cut.phrase and rest.phrase and cut.end < rest.start:
                reading = cut
        if _is_birth_date(text, reading):
            continue
        if readings and reading.start < readings[-1].end:
            # "At 5 pm on Highway 12" is not one time.
            if readings[-1].phrase and reading.problem and not has_time_word(text[start:end]):
                continue
            reading = read_mention(text, readings.pop().start, end)
        if reading.phrase or reading.problem:
            readings.append(reading)
    while readings and (first := readings[0]).phrase:
        word, is_hearing = _lead(words_before(text, first.start), first.phrase.start)
        if not word:
            break
        if not (is_hearing and readings[1:]):
            return [Reading(first.start, first.end, problem=UnreadableError(NOT_THE_EVENT, word))]
        del readings[0]
    return readings or [Reading(*min(spans), problem=UnreadableError(LEFT_OVER))]


def _is_birth_date(text: str, reading: Reading) -> bool:
    if not (reading.phrase and (date := reading.phrase.start.date)) or date.year is None:
        return False
    first = max(0, reading.start - _LONGEST_CUE)
    return bool(cue("birth", r"[\s.:(]*$").search(text, first, reading.start))


def may_be_birth_date(text: str, reading: Reading) -> bool:
    """Whether a mention is a bare date among a person's details: "Roe, W/M, 04/12/1988, was"."""
    return (
        words_before(text, reading.start).rstrip().endswith((",", "("))
        and text[reading.start].isdigit()
    )


def event_period(text: str, readings: list[Reading], resolve: Resolver) -> Period:
    """Resolve the first mention, with the day or the clock time that a later one adds.

    A later mention never stands in for a first that cannot be read: it is often the arrest. It
    replaces or ends a first that can, if the words around both show that it is the event's.
    """
    period = _first_period(text, readings, resolve)
    first = readings[0]
    for i, later in enumerate(readings[1:], 1):
        if not (first.phrase and later.phrase):
            # "Posted on Monday. He was robbed at Easter."
            is_told = is_called_the_event(text, later) and is_background(text, first, later)
            if is_told or (i == 1 and leads_back(text, first, later)):
                raise UnreadableError(ONLY_THE_NEWS)
            continue
        is_lone_clock = later.phrase.has_day < first.phrase.has_day
        if is_lone_clock and not (i == 1 and first.phrase.start.clock):
            continue
        is_called = is_called_the_event(text, later)
        is_led_to = i == 1 and leads_back(text, first, later)
        is_led_to = is_led_to or is_told_in_full(text, first, later)
        try:
            if is_called or is_led_to:
                if is_lone_clock:
                    is_call = dates_the_call(text, first, later)
                    return _latest_before(period, later.phrase, resolve) if is_call else period
                told = event_period(text, readings[i:], resolve)
                is_birth = may_be_birth_date(text, later) and not told.start.has_clock
                is_earlier = told.start.time < period.start.time
                is_event = is_earlier or (is_called and is_background(text, first, later))
                return told if is_event and not is_birth else period
            if i == 1 and bound_an_absence(text, first, later):
                return _absence(first.phrase, later.phrase, resolve)
        except UnreadableError as problem:
            # The day of the news must not stand in for the event's.
            if is_led_to and not is_lone_clock:
                raise UnreadableError(ONLY_THE_NEWS) from problem
    return period


def _latest_before(call: Period, times: Phrase, resolve: Resolver) -> Period:
    """Count a lone clock time back from the call, unless it is about the same time."""
    if not times.start.clock:
        return call
    for back in (0, 1):
        day = call.start.time - timedelta(back)
        told = resolve(_on_day(When(CalendarDate(day.year, day.month, day.day)), times))
        if told.start.time <= call.start.time:
            return told
        if told.start.time - call.start.time <= _LONGEST_SLIP:
            break
    return call


def _absence(left: Phrase, back: Phrase, resolve: Resolver) -> Period:
    if left.end or back.end:
        raise UnreadableError(AMBIGUOUS)
    return resolve(Phrase(left.start, back.start))


def _first_period(text: str, readings: list[Reading], resolve: Resolver) -> Period:
    first, *others = readings
    if not (phrase := first.phrase):
        raise first.problem or UnreadableError(LEFT_OVER)
    if phrase.has_day:
        period = resolve(phrase)
        if others and not (phrase.end or phrase.start.clock or phrase.start.minutes_ago):
            with suppress(UnreadableError):
                return _refined(text, readings, period, resolve) or period
        return period
    if others and (following := others[0].phrase):
        between = text[first.end - 1 : others[0].start + 1]
        is_near = not (sentence_end().search(between) or cue("clause").search(between[1:-1]))
        if is_near and following.has_day and not (following.end or following.start.clock):
            return resolve(_on_day(following.start, phrase))
        if following.start.clock and not (phrase.start.clock or phrase.end):
            return resolve(_on_day(phrase.start, following))
    period = resolve(phrase)
    _check_other_days(text, first, phrase, period, resolve)
    return period


def event_hour(text: str, readings: list[Reading]) -> int | None:
    """Return the hour of an event whose day is unknown, if that is sure."""
    first, second = readings[0], readings[:2][-1]
    if not (phrase := first.phrase):
        return None
    day, times = phrase.start, second.phrase
    if day.part and not (day.clock or phrase.end) and times and not times.has_day:
        between = text[first.end - 1 : second.start + 1]
        with suppress(UnreadableError):
            phrase = _on_day(day, times)
        if _exact_days(between[1:-1]) or _is_later_stage(between, day, sure_hour(phrase)):
            return None
    return sure_hour(phrase)


def _lead(before: str, when: When) -> tuple[str, bool]:
    """Return the words that make a time a deadline or a plan, and whether it is a hearing's."""
    if not any(map(_may_lead, WORD.findall(before))):
        return "", False
    before = _idle().sub("x", before)
    if limit := just_before("limit").search(before):
        return limit[0].strip(), False
    clause = cue("clause").split(sentence_end().split(before + "A")[-1])[-1]
    future = _future().search(clause)
    if future and just_before("court").search(before):
        return future[0], True
    if when.date or when.which or when.days is not None:
        return "", False
    future = future or just_before("present").search(before)
    return future[0].strip() if future else "", False


@cache
def _idle() -> re.Pattern[str]:
    """Match "drive by" and "Will County deputies", but not "Shelter Will Open for"."""
    name = rf"(?:^|\b[a-z]+ |\W ){any_of('name')} [A-Z][a-z]+(?=,? [a-z])"
    return re.compile(rf"\b(?i:{any_of('idle')})|{name}")


@cache
def _future() -> re.Pattern[str]:
    # Ceará and Teherán have capitals.
    return re.compile(rf"\b(?:(?i:{any_of('future')})|[a-z]\w+{any_of('future_ending')})")


@lru_cache(50_000)
def _may_lead(word: str) -> bool:
    """Whether a word may start a cue. It spares most texts the expressions."""
    return bool(_future().search(word)) or word.lower() in first_words("limit", "future", "present")


def _on_day(day: When, times: Phrase) -> Phrase:
    """Put a clock time, or a range of them, on the day that another mention names."""
    said = {name: value for name, value in times.start._asdict().items() if value is not None}
    if day.part and said.get("part", day.part) != day.part:
        raise UnreadableError(AMBIGUOUS)
    return times._replace(start=day._replace(**said))


def _refined(
    text: str, readings: list[Reading], period: Period, resolve: Resolver
) -> Period | None:
    """Return what the first later clock time makes of a day's `period`, if it is the event's."""
    first, *others = readings
    previous = first
    for later in others:
        if not (times := later.phrase) or times.start.clock:
            break
        previous = later
    if not (first.phrase and previous.phrase and times and times.start.clock):
        return None
    day, between = first.phrase.start, text[first.end - 1 : later.start + 1]
    if _lead(words_before(text, later.start), times.start)[0]:
        return None
    if not times.has_day:
        exact = resolve(_on_day(day, times))
        # "Early Tuesday" has no 11 pm.
        if not day.part and day.shade == ("late" if exact.start.time.hour < _NOON else "early"):
            return None
        named = _exact_days(text[previous.end : later.start][-_SENTENCE_CHARACTERS:])
        is_other = not _agrees(named[-1:] or [previous.phrase.start], times, exact, resolve)
        return None if is_other or _is_later_stage(between, day, exact.start.time.hour) else exact
    exact = resolve(times)
    start, (first_day, last_day) = exact.start.time, period
    if first_day.precision in ("week", "month") or _is_aftermath(between, day, start.hour):
        return None
    if not day.part and first_day.time <= start < (last_day or first_day).time + timedelta(1):
        return exact
    # It must be the same day, and the same part of it.
    clock = times.start.clock._replace(minutes=start.hour * 60 + start.minute, style="12")
    plain = When(clock=clock) if day.part else When(clock=times.start.clock, part=times.start.part)
    return exact if resolve(_on_day(day, Phrase(plain))).start == exact.start else None


def _is_later_stage(between: str, day: When, hour: int | None) -> bool:
    """Whether the story has moved on `between` a day and a lone clock time."""
    opening = sentence_end().split(between)[-1]
    # A clock time that fits the part of the day outweighs "was shot and later died".
    recent = between[1:-1][-_SENTENCE_CHARACTERS:]
    aside = len(recent) + 1 - len(opening) if day.part else 0
    return _is_aftermath(between, day, hour) or moves_on(recent, aside)


def _is_aftermath(between: str, day: When, hour: int | None) -> bool:
    """Whether the text up to a later mention is like "... shot. He died in hospital at"."""
    *earlier, opening = sentence_end().split(between)
    if _future().search(_idle().sub("x", opening)):
        return True
    # A call to a hospital in the same part of the day is how the police learn of many events.
    is_call = day.part and cue("response").search(opening)
    is_found = day.part == "night" and hour in _NEXT_MORNING
    return bool(earlier and (is_found or (not is_call and cue("aftermath").search(opening))))


def _check_other_days(
    text: str, reading: Reading, phrase: Phrase, period: Period, resolve: Resolver
) -> None:
    """Refuse a lone clock time if its sentence, or else those before, name another day."""
    before = text[max(0, reading.start - _SENTENCE_CHARACTERS) : reading.start + 1]
    after = text[reading.end - 1 : reading.end + _SENTENCE_CHARACTERS]
    *earlier, opening = sentence_end().split(before)
    rest, *later = sentence_end().split(after)
    days = days_named(f"{opening[:-1]} | {rest[1:]}") or _exact_days(" | ".join(earlier))
    if not days and later and opens_with_the_event(later[0]) and not _future().search(later[0]):
        days = _exact_days(later[0])
    if not _agrees(days, phrase, period, resolve):
        raise UnreadableError(OTHER_DAY)


def _exact_days(text: str) -> list[When]:
    """Leave out "overnight" and "this evening", which fit clock times on two days."""
    return [day for day in days_named(text) if day.date or day.weekday is not None or day.days]


def _agrees(days: list[When], times: Phrase, period: Period, resolve: Resolver) -> bool:
    """Whether clock times give `period` on one of the days, if there are any."""
    for day in days:
        with suppress(UnreadableError):
            if resolve(_on_day(day, times)).start == period.start:
                return True
    return not days
