"""The event times of one run."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ...core.progress import Reporter, counted, first_few
from .dial import Dial, on_dial
from .documents import event_hour, event_period, may_be_birth_date, readings_of
from .order import (
    FAR_AHEAD,
    DateOrder,
    fits,
    has_open_order,
    may_start_with_year,
    ordered,
    writes_day_first,
)
from .periods import Period, period_of
from .references import UNREADABLE_REFERENCE, Reference, ReferenceTime, read_reference
from .when import AMBIGUOUS, BIRTH_DATE, DAY_UNKNOWN, NEEDS_REFERENCE, Phrase, UnreadableError, When
from .zones import run_zone

_N_EXAMPLES = 4
#: A bare date that is older than this may be a date of birth.
_YEARS_OF_BIRTH_DATES = 5
_LONGEST_EXAMPLE = 50
_TIME_WITH_OFFSET = re.compile(r"[1-9]\d?:\d\d.*(?:[-+]\d\d|Z)|:(?:[1-9]\d|0[1-9]).*(?:[-+]\d\d|Z)")


class EventTime(NamedTuple):
    """When an event happened.

    Attributes:
        start: Local wall time in ISO 8601, with no offset.
        end: The same, for the end of a range.
        hour: Of `start`, only if the text gives a clock time. It may be known when the day is not.
        precision: Of `start`: month, week, day, part of day, hour or minute.
    """

    start: str | None = None
    end: str | None = None
    hour: int | None = None
    precision: str | None = None


class EventTimes:
    """Reads the dates of one run.

    Whether 03/04 is in March or April is settled by the run's other dates, so every document is
    `note`d before any is `resolve`d.

    Args:
        date_order: MDY or DMY, if the user said.
        time_zone: An IANA name, if the user gave one.
        area_point: The longitude and latitude of a local locator's middle.

    Raises:
        ParameterError: If `time_zone` is no zone.
    """

    def __init__(
        self,
        date_order: str | None = None,
        time_zone: str | None = None,
        area_point: tuple[float, float] | None = None,
    ) -> None:
        self._given_day_first = date_order == "DMY" if date_order else None
        self._zone, self._zone_source = run_zone(time_zone, area_point)
        # A machine that runs on UTC is a server, and says nothing of where it stands.
        is_utc = self._zone.tzname(None) == "UTC"
        self._is_zone_unknown = is_utc and self._zone_source == "this machine"
        # A database and those who write into it often differ in their order.
        self._mention_order, self._reference_order = DateOrder(), DateOrder()
        self._dial = Dial()
        self._has_times_with_offsets = False
        self._n_problems: Counter[str] = Counter()
        self._examples: dict[str, dict[str, None]] = {}
        self._n_needed_unreadable = 0
        self._has_guessed_order = False
        self._has_converted = False

    @property
    def zone_name(self) -> str:
        """The IANA name of the zone that the times are local to."""
        return self._zone.key

    def note(self, text: str, spans: Sequence[tuple[int, int]], reference: Reference) -> None:
        """Learn the order of day and month, and the kind of clock, from a document."""
        for start, end in spans:
            # A model may have cut the date short.
            is_cut = start and text[start - 1] in "0123456789-/."
            mention = text[max(0, start - 8) if is_cut else start : end + 5]
            self._mention_order.note(mention)
            self._dial.note(mention)
        if reference is not None:
            written = str(reference)
            self._reference_order.note(written)
            if not (self._has_times_with_offsets or written.endswith("M")):
                self._has_times_with_offsets = bool(_TIME_WITH_OFFSET.search(written))

    def resolve(
        self, text: str, spans: Sequence[tuple[int, int]], reference: Reference
    ) -> EventTime:
        """Return a document's event time. Call it once for each, as it counts for `report`.

        Args:
            text: The document.
            spans: The offsets of the date entity's mentions, end exclusive.
            reference: The report's own date, as its field or label holds it.
        """
        try:
            anchor, is_unreadable = self._read_reference(reference), False
        except UnreadableError as problem:
            anchor, is_unreadable = None, True
            self._count(UNREADABLE_REFERENCE, problem.word)
        if not spans:
            return EventTime()
        readings = readings_of(text, spans)
        try:
            while True:
                start, end = event_period(text, readings, partial(self._period, anchor))
                is_old = anchor and anchor.time.year - start.time.year > _YEARS_OF_BIRTH_DATES
                if not is_old or end or start.has_clock or not may_be_birth_date(text, readings[0]):
                    break
                if len(readings) == 1:
                    raise UnreadableError(BIRTH_DATE)
                readings = readings_of(text, [each[:2] for each in readings[1:]])
        except UnreadableError as problem:
            first = readings[0]
            if problem.cause == NEEDS_REFERENCE and is_unreadable:
                self._n_needed_unreadable += 1
            else:
                self._count(problem.cause, text[first.start : first.end], problem.word)
            hour = event_hour(text, readings) if problem.cause in DAY_UNKNOWN else None
            return EventTime(hour=hour)
        return EventTime(
            start.time.isoformat(),
            end.time.isoformat() if end else None,
            start.time.hour if start.has_clock else None,
            start.precision,
        )

    def report(self, reporter: Reporter) -> None:
        """Say which zone was used, and what could not be read for sure."""
        zone = f"Event_time is local time in {self.zone_name}, the zone of {self._zone_source}."
        if self._zone_source == "time_zone":
            reporter.message(f"Event_time is local time in {self.zone_name}.")
        elif self._has_converted and self._zone_source == "this machine":
            reporter.warning(
                f"{zone} Times with an offset were moved to it. If the events are elsewhere, set "
                "time_zone."
            )
        else:
            reporter.message(f"{zone} time_zone sets another.")
        for cause, n_documents in self._n_problems.most_common():
            which = f"{counted(n_documents, 'document')} {cause}"
            examples = first_few(list(self._examples[cause]))
            if cause == UNREADABLE_REFERENCE:
                reporter.warning(
                    f"Event_time is empty for {self._n_needed_unreadable:,} of {which}: {examples}"
                )
            else:
                reporter.message(f"Event_time is empty for {which}: {examples}")
        if self._has_guessed_order:
            order = "month first, or the day first if written with full stops or not in English"
            if writes_day_first(self._zone.key):
                order = f"day first, as is usual in {self.zone_name}"
            reporter.warning(
                "The data does not show whether dates such as 03/04 start with the month or the "
                f"day. They were read with the {order}; set date_order to be sure."
            )

    def _count(self, cause: str, words: str, left_over: str = "") -> None:
        self._n_problems[cause] += 1
        examples = self._examples.setdefault(cause, {})
        if len(examples) < _N_EXAMPLES:
            shown = " ".join(words.split())[:_LONGEST_EXAMPLE]
            is_named = left_over and left_over != shown
            examples[f'"{shown}"' + (f" ({left_over[:20]})" if is_named else "")] = None

    def _day_first(self, own: DateOrder, other: DateOrder) -> bool | None:
        if self._given_day_first is not None:
            return self._given_day_first
        return own.day_first if own.has_votes else other.day_first

    def _read_reference(self, value: Reference) -> ReferenceTime | None:
        # The parameter describes the texts. A field whose own dates show an order has that one.
        day_first = self._reference_order.day_first
        if day_first is None:
            day_first = self._day_first(self._reference_order, self._mention_order)
        is_guess = day_first is None and has_open_order(str(value))
        if is_guess and writes_day_first(self._zone.key):
            day_first = True
        anchor = read_reference(
            value,
            day_first,
            self._zone,
            utc_midnight_is_day=not self._has_times_with_offsets,
            trusts_offset=self._is_zone_unknown,
        )
        self._has_guessed_order |= bool(anchor and is_guess)
        self._has_converted |= bool(anchor and anchor.was_converted)
        return anchor

    def _period(self, anchor: ReferenceTime | None, phrase: Phrase) -> Period:
        first, last = phrase.start, phrase.end or phrase.start
        if (first.zone or last.zone) not in (None, "local"):
            self._has_converted = True
        if (first.date and first.date.is_numeric) or (last.date and last.date.is_numeric):
            numeric = [when for when in (first, last) if when.date and when.date.is_numeric]
            day_first = self._order_of(numeric, anchor)
            end = phrase.end and ordered(phrase.end, day_first)
            phrase = Phrase(ordered(phrase.start, day_first), end, phrase.is_pair)
        if (clock := first.clock or last.clock) and clock.style == "either":
            phrase = on_dial(phrase, self._dial.verdict)
        return period_of(phrase, anchor, self._zone)

    def _order_of(self, ends: list[When], anchor: ReferenceTime | None) -> bool:
        """Tell whether a phrase's numeric dates start with the day."""
        dates = [when.date for when in ends if when.date]
        for written in dates:
            if anchor and may_start_with_year(written, anchor):
                raise UnreadableError(AMBIGUOUS)
            if max(written.month or 0, written.day or 0) > 12:
                return (written.month or 0) > 12
        day_first = self._day_first(self._mention_order, self._reference_order)
        is_inferred = day_first is not None and self._given_day_first is None
        # A few stray dates must not move last week's event months ahead.
        is_doubtful = is_inferred and fits(ordered(ends[-1], bool(day_first)), anchor, FAR_AHEAD)
        if is_doubtful and fits(ordered(ends[-1], not day_first), anchor):
            raise UnreadableError(AMBIGUOUS)
        if day_first is not None or all(written.month == written.day for written in dates):
            return bool(day_first)
        fitting = [order for order in (False, True) if fits(ordered(ends[-1], order), anchor)]
        is_hinted = dates[0].suggests_day_first and ends[-1].weekday is None
        if len(fitting) == 1 and not is_hinted:
            return fitting[0]
        if self._mention_order.has_votes:
            raise UnreadableError(AMBIGUOUS)
        self._has_guessed_order = True
        return dates[0].suggests_day_first or writes_day_first(self._zone.key)
