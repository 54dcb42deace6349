"""Make each cell of a report public: rewrite it, cut it, mask it or empty it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...core import fields as own
from ...core.progress import Reporter, counted
from ...geocoding.matches import Match
from ...gis.formats import storable
from ..schema.pins import cell_number
from ..stamp import plain
from .addresses import PlaceDetector
from .fields import is_degrees_of, repeats_address
from .incidents import Incident
from .names import listed
from .numbers import (
    Accounted,
    account_for,
    cut_number,
    cut_timestamp,
    has_number,
    mask_numbers,
    with_plain_digits,
)
from .points import VaguePoints
from .roles import Form, PublicField, Role
from .wording import is_time_word

_REMEMBERED = 50_000
_CUT = "cut to the hour"
_SHORTENED = "cut to five digits"
_LONG_ZIP = re.compile(r"(\d{5})[- ]?\d{4}")
_UNKNOWN = (
    "as a number may be a house's, a minute or a position. If they are codes, ids or counts, give "
    "the field a name such as Offence_code, Case_id or Victim_count"
)
_MASKED = f"given # for each number, {_UNKNOWN}"
_EMPTIED = f"emptied, {_UNKNOWN}"
_ELSEWHERE = "emptied, as the address is not the incident's own"
_MINUTES = "emptied, as the time could not be cut to the hour"
_TEXT = "emptied, as the report's text was there"
_COORDINATE = "emptied, as a coordinate was there"
_DATES, _TIMES = (Role.DATE, Role.DATE_AND_TIME), (Role.TIME, Role.DATE_AND_TIME)


class PublicRow(NamedTuple):
    """All that the outputs are told of a report.

    Attributes:
        precision: That of its Event_time, so that the map shows no false hour.
    """

    cells: list[Any]
    place: Match
    precision: str | None


class CellCleaner:
    """Cleans the listed fields, and counts what it changes."""

    def __init__(
        self, fields: Sequence[PublicField], points: VaguePoints, detector: PlaceDetector
    ) -> None:
        self._fields, self._points, self._detector = fields, points, detector
        self._changes: Counter[tuple[str, str]] = Counter()
        self._account_for = lru_cache(_REMEMBERED)(account_for)
        self._has_number = lru_cache(_REMEMBERED)(has_number)

    def clean(self, incident: Incident, vague: Match) -> list[Any]:
        """Return a report's public cells. `vague` is its published place."""
        cells = []
        for column, (public, value) in enumerate(zip(self._fields, incident.cells, strict=True)):
            cell, change = value, ""
            if public.role is Role.MATCH:
                cell = getattr(vague, public.attribute) or None
                cell = float(round(cell)) if cell and public.attribute == "radius" else cell
            elif column in incident.text_columns:
                cell, change = None, _TEXT
            elif value is not None:
                cell, change = self._cell(public, value, incident, vague)
            if change and cell != value:
                self._changes[public.field.name, change] += 1
            cells.append(storable(cell))
        return cells

    def report(self, reporter: Reporter) -> None:
        """Say what was changed, and which fields the user must read."""
        for (name, change), count in self._changes.items():
            say = reporter.message if change in (_CUT, _SHORTENED) else reporter.warning
            say(f"{name}: {counted(count, 'value')} {change}.")
        for each in self._fields:
            if each.warning:
                reporter.warning(
                    f"{each.field.name} {each.warning}. Names are not removed: read it before you "
                    "publish, or take it off the list."
                )

    def _cell(
        self, public: PublicField, value: Any, incident: Incident, vague: Match
    ) -> tuple[Any, str]:
        role = public.role
        if role is Role.ADDRESS:
            is_own = repeats_address(plain(value), incident)
            there = vague if is_own else self._points.of_address(plain(value))
            is_same = there and there.address == vague.address
            return (vague.address, "") if is_same else (None, _ELSEWHERE)
        if public.field.name == own.EVENT_PRECISION.name and value == "minute":
            return "hour", ""
        if is_degrees_of(value, incident):
            return None, _COORDINATE
        text = with_plain_digits(value if isinstance(value, str) else plain(value))
        if repeats_address(text, incident):
            return vague.address, ""
        if public.form is Form.POSTCODE and (long := _LONG_ZIP.fullmatch(text)):
            return (long[1] if isinstance(value, str) else type(value)(long[1])), _SHORTENED
        if not self._has_number(text):
            return value, ""
        parts = text.split(own.VALUE_SEPARATOR)
        fits = public.form and all(map(public.form.fits, filter(self._has_number, parts)))
        if fits and not self._locates(text, incident, vague):
            return value, ""
        cell, change = self._without_details(role, value, text, incident, vague)
        is_code = change != _CUT and text in public.codes
        if is_code and not self._locates(text, incident, vague):
            return value, ""
        return cell, change

    def _without_details(
        self, role: Role, value: Any, text: str, incident: Incident, vague: Match
    ) -> tuple[Any, str]:
        """Cut a cell's times to the hour, or else hide its numbers."""
        if (number := cell_number(text)) is not None:
            return _cut_number(role, value, number)
        accounted = self._account_for(text, is_date=role in _DATES, is_time=role in _TIMES)
        if accounted and self._is_harmless(accounted, incident, vague):
            return accounted.text, _CUT
        return (mask_numbers(text), _MASKED) if role is Role.OTHER else (None, _MINUTES)

    def _is_harmless(self, accounted: Accounted, incident: Incident, vague: Match) -> bool:
        # "11 PM and 2 AM" reads as a crossing of county roads, and "12 May Road" as a date.
        if all(map(is_time_word, accounted.words)):
            return True
        is_near_place = not listed("locating").isdisjoint(accounted.words)
        return not (is_near_place or self._locates(accounted.text, incident, vague))

    def _locates(self, text: str, incident: Incident, vague: Match) -> bool:
        if text.isdecimal():
            return False
        own_address = f"{incident.address} {incident.matched} {vague.address}"
        return self._detector.has_address(text, own_address) or self._detector.has_position(text)


def _cut_number(role: Role, value: Any, number: float) -> tuple[Any, str]:
    """Cut a cell that is one number, and keep its type and its leading zeros."""
    cut: float | None
    if role is Role.OTHER:
        cut = cut_timestamp(number, is_expected=False)
    else:
        cut = cut_number(number, is_date=role in _DATES, is_time=role in _TIMES)
    if cut is None:
        return None, _EMPTIED if role is Role.OTHER else _MINUTES
    if cut == number or not isinstance(value, str):
        return value if cut == number else type(value)(cut), _CUT
    return plain(cut).zfill(len(value) * value.isdecimal()), _CUT
