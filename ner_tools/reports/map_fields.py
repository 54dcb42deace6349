"""Which fields of a user's own table the map can filter by: those of dates, and of categories."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from ..core.errors import ParameterError
from ..results.times.order import DateOrder, has_open_order, writes_day_first
from ..results.times.references import ReferenceTime, read_reference
from ..results.times.when import UnreadableError
from ..results.times.zones import run_zone

# These match the words of a field's name, in lower case and with spaces between them.
_DATE_NAME = re.compile(
    r"\b(incident|event|report|call|occur)?date|\b(timestamp|dt|when|fecha|data|datum)\b"
    r"|\b(occurred|reported|received|created|filed)( at| on)?$"
)
_EVENT_NAME = re.compile(
    r"\b(occ|ocorr|ocurr|incident|event|offen[cs]e|ofns|crime|crm|start|begin|hecho|fato|tat)"
)
_EDIT_NAME = re.compile(r"modif|updat|edit|load|export")
_CATEGORY_NAME = re.compile(
    r"\b(incident|event|call|crime|offen[cs]e)?"
    r"(type?|category|class|classification|nature|offen[cs]e|ofns|crime|crm|hazard|problem|event)"
    r"( code| cd)?( desc(ription)?| name| group)?(?<! code)(?<! cd)$"
    r"|^(kind$|tipo|categor[ií]a|catégorie|kategorie|delito|delikt)"
)
#: Such a field describes a person or a place, and not the event.
_OTHER_SUBJECT = re.compile(
    r"birth|\bdob\b|nacim|nasc|naiss|geburt|vict|suspect|arrestee|offender|person|blood"
    r"|\b(addr|address|street|st|road|location|prem|premises?|vehicle|unit)\b"
)
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_LEAST_DATE_SHARE, _UNREADABLE_TO_GIVE_UP = 0.8, 50
_MOST_CATEGORIES, _MOST_NAMED_CATEGORIES, _LONGEST_CATEGORY = 40, 1000, 100
_UTC = ZoneInfo("UTC")


class _Reading(NamedTuple):
    """What only a whole field can tell about one of its dates.

    Attributes:
        midnight_is_day: 00:00 UTC stands for a whole day, as no other value has a time.
    """

    day_first: bool
    midnight_is_day: bool


_READINGS = [_Reading(order, is_day) for is_day in (True, False) for order in (False, True)]


def is_named_as_filter(name: str) -> bool:
    """Tell whether a field's name says that it has a date of the report, or its kind."""
    return _is_named(name, _DATE_NAME) or _is_named(name, _CATEGORY_NAME)


def _words(name: str) -> str:
    return " ".join(_NAME_WORD.findall(name)).lower()


def _is_named(name: str, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.search(_words(name))) and not _OTHER_SUBJECT.search(_words(name))


def _events_first(name: str) -> tuple[bool, bool]:
    return bool(_EDIT_NAME.search(_words(name))), not _EVENT_NAME.search(_words(name))


@dataclass
class _Column:
    """What a field's values have shown so far."""

    is_named_as_date: bool
    n_values: int = 0
    n_dates: int = 0
    n_unreadable: int = 0
    order: DateOrder = field(default_factory=DateOrder)
    #: The last value that differs with the order, as 03/04 does.
    open_value: str = ""
    has_offset_times: bool = False
    #: None once the values are too many or too long to be categories.
    distinct: set[str] | None = field(default_factory=set)

    @property
    def holds_dates(self) -> bool:
        return self.n_dates > 0 and self.n_dates >= _LEAST_DATE_SHARE * (
            self.n_dates + self.n_unreadable
        )


class FieldSurvey:
    """Reads each report's fields once, and says at the end which are of use as filters.

    Args:
        middle: A local locator's longitude and latitude. Times with an offset are moved to its
            zone, and without it stay as they are written.
    """

    def __init__(self, middle: tuple[float, float] | None = None) -> None:
        self._middle = middle
        self._columns: dict[str, _Column] = {}

    def note(self, fields: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
        """Return each date's day in each of the `_READINGS`, or once if they agree."""
        days = {}
        for name, value in fields:
            if name not in self._columns:
                self._columns[name] = _Column(_is_named(name, _DATE_NAME))
            column = self._columns[name]
            column.n_values += 1
            if column.distinct is not None:
                column.distinct.add(value.strip().lower())
                if len(value) > _LONGEST_CATEGORY or len(column.distinct) > _MOST_NAMED_CATEGORIES:
                    column.distinct = None
            if readings := self._readings(column, value.strip()):
                days[name] = readings
        return days

    def date_fields(self) -> list[dict[str, Any]]:
        """List the fields of dates, the likeliest to be the event's first.

        `reading` is a position in what `note` returned. A field that does not show its order is
        listed once for each, so that the page says which it draws. The likelier comes first.
        """
        names = [
            name
            for name, column in self._columns.items()
            if column.holds_dates and not _OTHER_SUBJECT.search(_words(name))
        ]
        listed = []
        for name in sorted(names, key=_events_first):
            column = self._columns[name]
            titles = {bool(column.order.day_first): name}
            if column.open_value and column.order.day_first is None:
                guess = self._guesses_day_first(column.open_value)
                titles = {
                    order: f"{name}, {'day' if order else 'month'} first"
                    for order in (guess, not guess)
                }
            for day_first, title in titles.items():
                reading = _READINGS.index(_Reading(day_first, not column.has_offset_times))
                listed.append({"name": name, "title": title, "reading": reading})
        return listed

    def category_fields(self) -> list[dict[str, Any]]:
        """List the fields to colour by. Those that are named as the report's kind are `isKind`."""
        listed = []
        for name in sorted(self._columns, key=_events_first):
            column = self._columns[name]
            if column.distinct is None or column.holds_dates:
                continue
            # A field that is named Event or Offense may hold a number for each report.
            is_id = column.n_values == len(column.distinct) > _MOST_CATEGORIES
            is_kind = _is_named(name, _CATEGORY_NAME) and not is_id
            if is_kind or 1 < len(column.distinct) <= min(_MOST_CATEGORIES, column.n_values / 2):
                listed.append({"name": name, "isKind": is_kind})
        return listed

    def _guesses_day_first(self, value: str) -> bool:
        """Whether a reference date like this has its day first, when nothing else tells."""
        zone = _UTC
        with suppress(ParameterError):
            zone = self._zone or run_zone(None, None).zone
        is_plainly_so = read_reference(value, None, zone) == read_reference(value, True, zone)
        return is_plainly_so or writes_day_first(zone.key)

    def _readings(self, column: _Column, value: str) -> list[str]:
        if column.n_unreadable > _UNREADABLE_TO_GIVE_UP + column.n_dates:
            return []
        # A case number can look like Excel's count of days.
        if _NUMBER.fullmatch(value) and not column.is_named_as_date:
            column.n_unreadable += 1
            return []
        try:
            days = self._days(column, value)
        except UnreadableError:
            column.n_unreadable += 1
            return []
        if not all(days):
            return []
        column.n_dates += 1
        column.order.note(value)
        if days[0] != days[1]:
            column.open_value = value
        return days if len(set(days)) > 1 else days[:1]

    def _days(self, column: _Column, value: str) -> list[str]:
        """Read a value in each of the `_READINGS`. A placeholder gives empty days."""
        is_open = has_open_order(value)

        def read(reading: _Reading, zone: ZoneInfo | None) -> ReferenceTime | None:
            return read_reference(
                value,
                reading.day_first if is_open else None,
                zone or _UTC,
                utc_midnight_is_day=reading.midnight_is_day,
                trusts_offset=not zone,
            )

        found = read(_Reading(day_first=False, midnight_is_day=False), _UTC)
        has_offset = bool(found and found.was_converted)
        column.has_offset_times |= has_offset and bool(found and found.has_time)
        times = [found] * len(_READINGS)
        if is_open or has_offset:
            times = [read(each, self._zone if has_offset else None) for each in _READINGS]
        return [each.time.date().isoformat() if each else "" for each in times]

    @cached_property
    def _zone(self) -> ZoneInfo | None:
        return run_zone(None, self._middle).zone if self._middle else None
