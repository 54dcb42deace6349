"""Choose one event time from a document's mentions."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache

from .cues import any_of, cue, first_words
from .mentions import Reading, days_named, has_time_word, may_name_day, moves_on, read_mention
from .periods import Period
from .when import AMBIGUOUS, LEFT_OVER, NOT_THE_EVENT, OTHER_DAY, Phrase, UnreadableError, When
from .words import WORD

#: Only the first mentions can be about the event itself.
_MOST_MENTIONS = 8
_SENTENCE_CHARACTERS = 300
_CLAUSE_CHARACTERS, _LONGEST_CUE = 80, 40
#: What may stand between the words of "until: about (5 pm".
_GAP = r"[^\w,.;!?]*"
#: In these hours, a clock time in the story of a night is when the damage was found.
_NEXT_MORNING = range(5, 12)
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])[.!?]\s+(?=[A-Z])|\n")

Resolver = Callable[[Phrase], Period]


def readings_of(text: str, spans: Sequence[tuple[int, int]]) -> list[Reading]:
    """Read the mentions in order. Those that have no word of time count only if all are so."""
    readings: list[Reading] = []
    for start, end in sorted(spans)[:_MOST_MENTIONS]:
        if start >= end or (readings and end <= readings[-1].end):
            continue
        reading = read_mention(text, start, end)
        # The model may have run on into the next sentence.
        if reading.problem and (stop := _SENTENCE_END.search(text, start, end - 1)):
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
    return readings or [Reading(*min(spans), problem=UnreadableError(LEFT_OVER))]


def _is_birth_date(text: str, reading: Reading) -> bool:
    if not (reading.phrase and (date := reading.phrase.start.date)) or date.year is None:
        return False
    first = max(0, reading.start - _LONGEST_CUE)
    return bool(cue("birth", r"[\s.:(]*$").search(text, first, reading.start))


def may_be_birth_date(text: str, reading: Reading) -> bool:
    """Whether a mention is a bare date among a person's details: "Roe, W/M, 04/12/1988, was"."""
    before = text[max(0, reading.start - _LONGEST_CUE) : reading.start].rstrip()
    return before.endswith((",", "(")) and text[reading.start].isdigit()


def event_period(text: str, readings: list[Reading], resolve: Resolver) -> Period:
    """Resolve the first mention, with the day or the clock time that the next one adds.

    A later mention never stands in for a first that cannot be read: it is often the arrest.
    """
    first, *others = readings
    if not first.phrase:
        raise first.problem or UnreadableError(LEFT_OVER)
    phrase = first.phrase
    _check_lead(text[max(0, first.start - _CLAUSE_CHARACTERS) : first.start], phrase.start)
    following = others[0].phrase if others else None
    if phrase.has_day:
        period = resolve(phrase)
        if following and not (period.end or period.start.has_clock):
            with suppress(UnreadableError):
                between = text[first.end - 1 : others[0].start + 1]
                if not _tells_of_aftermath(between, phrase.start):
                    return _refined(period, phrase.start, following, between[1:-1], resolve)
        return period
    is_near = following and not _SENTENCE_END.search(text, first.end - 1, others[0].start + 1)
    is_near = is_near and not cue("clause").search(text, first.end, others[0].start)
    if following and is_near and following.has_day and not (following.end or following.start.clock):
        return resolve(_on_day(following.start, phrase))
    if following and not phrase.start.clock and not phrase.end and following.start.clock:
        return resolve(_on_day(phrase.start, following))
    period = resolve(phrase)
    _check_other_days(text, first, phrase, period, resolve)
    return period


def _check_lead(before: str, when: When) -> None:
    """Refuse "until 6 pm", and the Friday of "will appear in court on Friday"."""
    if not any(map(_may_lead, WORD.findall(before))):
        return
    limit = _just_before("limit").search(before)
    if limit and not cue("no_limit", "$").search(before, 0, limit.start(1)):
        raise UnreadableError(NOT_THE_EVENT, limit[0].strip())
    if not (when.date or when.which or when.days is not None):
        clause = cue("clause").split(_SENTENCE_END.split(before + "A")[-1])[-1]
        if future := _future().search(clause) or _just_before("present").search(before):
            raise UnreadableError(NOT_THE_EVENT, future[0].strip())


@cache
def _just_before(topic: str) -> re.Pattern[str]:
    """Match "by about" and "hasta las" at the end of a text. The group is all but the cue."""
    return cue(topic, rf"({_GAP}(?:{any_of('hedge')}\.?{_GAP}){{0,4}})$")


@cache
def _future() -> re.Pattern[str]:
    # Ceará and Teherán have capitals.
    return re.compile(rf"\b(?:(?i:{any_of('future')})|[a-z]\w+{any_of('future_ending')})")


@lru_cache(50_000)
def _may_lead(word: str) -> bool:
    """Whether a word may start a cue. It spares most texts the expressions."""
    return bool(_future().search(word)) or word.lower() in first_words("limit", "future", "present")


def _tells_of_aftermath(between: str, day: When) -> bool:
    """Whether the text up to a second mention is like "... shot. He died in hospital at"."""
    *earlier, opening = _SENTENCE_END.split(between)
    if _future().search(opening):
        return True
    # A call to a hospital in the same part of the day is how the police learn of many events.
    is_call = day.part and cue("response").search(opening)
    return bool(earlier and not is_call and cue("aftermath").search(opening))


def _on_day(day: When, times: Phrase) -> Phrase:
    """Put a clock time, or a range of them, on the day that another mention names."""
    said = {name: value for name, value in times.start._asdict().items() if value is not None}
    if day.part and said.get("part", day.part) != day.part:
        raise UnreadableError(AMBIGUOUS)
    return times._replace(start=day._replace(**said))


def _refined(
    period: Period, day: When, following: Phrase, between: str, resolve: Resolver
) -> Period:
    """Give a day the next mention's clock time, unless the story has moved on `between` them."""
    if not following.start.clock or period.start.precision not in ("day", "part of day"):
        return period
    if following.has_day:
        # It must be the same day, and the same part of it.
        exact = resolve(following)
        times = Phrase(When(clock=following.start.clock, part=following.start.part))
        return exact if resolve(_on_day(day, times)).start == exact.start else period
    exact = resolve(_on_day(day, following))
    between = between[-_SENTENCE_CHARACTERS:]
    if not _agrees(_exact_days(between)[-1:], following, exact, resolve) or moves_on(between):
        return period
    is_next_morning = day.part == "night" and exact.start.time.hour in _NEXT_MORNING
    return period if is_next_morning and _SENTENCE_END.search(between + "A") else exact


def _check_other_days(
    text: str, reading: Reading, phrase: Phrase, period: Period, resolve: Resolver
) -> None:
    """Refuse a lone clock time if its sentence, or else those before, name another day."""
    before = text[max(0, reading.start - _SENTENCE_CHARACTERS) : reading.start + 1]
    after = text[reading.end - 1 : reading.end + _SENTENCE_CHARACTERS]
    *earlier, opening = _SENTENCE_END.split(before)
    sentence = f"{opening[:-1]} | {_SENTENCE_END.split(after)[0][1:]}"
    days = days_named(sentence) if may_name_day(sentence) else []
    if not _agrees(days or _exact_days(" | ".join(earlier)), phrase, period, resolve):
        raise UnreadableError(OTHER_DAY)


def _exact_days(text: str) -> list[When]:
    """Leave out "overnight" and "this evening", which fit clock times on two days."""
    days = days_named(text) if may_name_day(text) else []
    return [day for day in days if day.date or day.weekday is not None or day.days]


def _agrees(days: list[When], times: Phrase, period: Period, resolve: Resolver) -> bool:
    """Whether clock times give `period` on one of the days, if there are any."""
    for day in days:
        with suppress(UnreadableError):
            if resolve(_on_day(day, times)).start == period.start:
                return True
    return not days
