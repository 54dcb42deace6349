"""Decide from its name and its values how each listed field is published, or refuse it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NoReturn

from ...core import fields as own
from ...core.errors import ParameterError
from ...core.fields import Field
from ..primary import AREAS
from ..schema.pins import cell_number
from ..stamp import plain
from .addresses import PlaceDetector
from .codes import Recurrence, names_areas
from .incidents import Incident, Incidents
from .names import FieldName
from .numbers import ends_in_time, is_short_date
from .points import VaguePoints
from .roles import Form, PublicField, Role
from .samples import (
    SENTENCE_WORDS,
    Sample,
    are_case_numbers,
    count_words,
    ends_in_own_time,
    follows_the_points,
    is_house_number,
    is_own_minute,
    may_be_clocks,
    share,
    short_cells,
    spreads_as_clocks,
)
from .wording import has_wording, warning_for

_VALUES_SAMPLED = 1000
_MOST_TEXTS_COUNTED = 20_000
_NEAR_DEGREES = 0.02
_TWO_WORDS = re.compile(r"[^\W\d_]{2}[\W_]+[^\W\d_]{2}|[a-z][A-Z][a-z]")
_FILE_NAME = re.compile(r"\.[a-z]{2,4}(?:$|[#:/ ])", re.IGNORECASE)
#: Minutes pass this three times in five, and counts and ranks seldom do.
_LARGEST_SMALL = 24
#: Three in five serial numbers end as a minute does.
_MOST_IDS_LIKE_TIMES = 0.65
#: The form of value that each subject of a name accounts for.
_FORMS = {
    "statute": Form.STATUTE,
    "code": Form.CODE,
    "identifier": Form.IDENTIFIER,
    "quantity": Form.QUANTITY,
}
#: A model may mark a house's number or a time by mistake, so a label's name accounts for less.
_FORMS_OF_LABELS: dict[Form | None, Form] = {
    Form.STATUTE: Form.TERM,
    Form.CODE: Form.TERM,
    Form.IDENTIFIER: Form.CASE_NUMBER,
    Form.QUANTITY: Form.QUANTITY,
}

_IS_TEXT = "holds the reports' text, which may name anyone"
_IS_COORDINATE = "holds exact coordinates. The output has a Longitude and a Latitude of its own"
_IS_MINUTES = "gives times to the minute"
_IS_HOUSE = "tells one house from the others in its block"
_NAMES_FILES = "holds the names of files, which may name people or addresses"
_REFUSED = {
    FieldName(field.name).letters: reason
    for field, reason in (
        (own.FILENAME, _NAMES_FILES),
        (own.STAMP, "holds checksums, from which the exact address could be worked out"),
    )
}
_REFUSED_IF_OURS = {
    own.MESSAGE.name: "quotes exact addresses",
    own.SCORE.name: "describes the exact match, which is not published",
}
_WITH_USERS_WORDS = (own.SOURCE_ID.name, own.CATEGORY.name)
#: The attribute of the vague match that fills each of these.
FROM_MATCH = {
    own.MATCH_ADDRESS.name: "address",
    own.ADDRESS_TYPE.name: "level",
    own.MATCH_RADIUS.name: "radius",
    own.MATCH_ID.name: "id",
}


class Survey:
    """Samples the listed fields. The cleaner tests every cell, so none relies on the sample.

    Raises:
        ParameterError: A field's name shows that it cannot be published.
    """

    def __init__(
        self,
        source: Incidents,
        columns: Sequence[int],
        points: VaguePoints,
        detector: PlaceDetector,
    ) -> None:
        self._source, self._points, self._detector = source, points, detector
        self._fields = [source.fields[column] for column in columns]
        self._samples: list[list[Sample]] = [[] for _ in columns]
        self._texts: list[Counter[str]] = [Counter() for _ in columns]
        self._recurrences = [Recurrence() for _ in columns]
        self._has_wording = lru_cache(_MOST_TEXTS_COUNTED)(has_wording)
        for field in self._fields:
            self._check_name(field)

    def note(self, incident: Incident, row: Iterable[Any]) -> None:
        """Take in a report. `row` has all its cells, listed or not."""
        for column, value in enumerate(incident.cells):
            if value is None or value == "":
                continue
            samples, texts = self._samples[column], self._texts[column]
            if incident.point:
                self._recurrences[column].note(plain(value), incident.point)
            if len(samples) < _VALUES_SAMPLED:
                place = self._points.of_incident(incident)
                block = (place and place.address) or ""
                samples.append(Sample(value, incident, block, short_cells(row)))
            parts = value.split(own.VALUE_SEPARATOR) if isinstance(value, str) else ()
            for text in filter(self._has_wording, parts):
                if text in texts or len(texts) < _MOST_TEXTS_COUNTED:
                    texts[text] += 1

    def judge(self) -> list[PublicField]:
        """Return how each field is published.

        Raises:
            ParameterError: A field's values show that it cannot be.
        """
        return [self._judge(column, field) for column, field in enumerate(self._fields)]

    def _check_name(self, field: Field) -> None:
        name = FieldName(field.name)
        if field.name in self._source.own and field.name in _REFUSED_IF_OURS:
            _refuse(field, _REFUSED_IF_OURS[field.name])
        if name.letters in _REFUSED:
            _refuse(field, _REFUSED[name.letters])
        if name.is_one_of("text"):
            _refuse(field, _IS_TEXT)
        if name.is_one_of("coordinate_names") or name.mentions("coordinate"):
            _refuse(field, _IS_COORDINATE)
        if name.is_one_of("house_names") or name.mentions("dwelling"):
            _refuse(field, _IS_HOUSE)

    def _judge(self, column: int, field: Field) -> PublicField:
        name, samples = FieldName(field.name), self._samples[column]
        if field.name in self._source.address_fields:
            return PublicField(Field(field.name), Role.MATCH)
        for ours, attribute in FROM_MATCH.items():
            if name.letters == FieldName(ours).letters:
                kind = own.MATCH_RADIUS.type if attribute == "radius" else "text"
                return PublicField(Field(field.name, kind), Role.MATCH, attribute=attribute)
        warning = warning_for(name, self._texts[column], samples)
        if field.type in ("date", "datetime"):
            return PublicField(field, Role.DATE_AND_TIME, warning=warning)
        self._check_values(column, field, name)
        texts = [each.value for each in samples if isinstance(each.value, str)]
        if field.name == own.SOURCE_ID.name and any(map(_FILE_NAME.search, texts)):
            if any(_TWO_WORDS.search(str(PurePosixPath(text).with_suffix(""))) for text in texts):
                _refuse(field, _NAMES_FILES)
            return PublicField(field, Role.OTHER, Form.IDENTIFIER, warning=_NAMES_FILES)
        is_named = name.mentions("address") and not name.is_about("category", "code", "quantity")
        if is_named or share(samples, self._is_address) >= 0.5:
            return PublicField(Field(field.name), Role.ADDRESS)
        role, form = _reading(name, samples)
        if form is Form.IDENTIFIER and share(samples, _ends_in_time) > _MOST_IDS_LIKE_TIMES:
            _refuse(field, _IS_MINUTES)
        if role is Role.OTHER and _are_clocks(form, samples):
            role, form = Role.TIME, None
        codes = self._codes(column, name, form) if role is Role.OTHER else frozenset[str]()
        is_doubted = name.ends_in("happening") or (name.is_one_of("kind") and not codes)
        is_believed = form not in (None, Form.SMALL) and not is_doubted
        if (
            role is Role.OTHER
            and not is_believed
            and may_be_clocks(samples)
            and not names_areas(samples)
        ):
            form, codes = None, frozenset()
        if field.name in self._source.labels:
            form = _FORMS_OF_LABELS.get(form)
        elif field.name in self._source.own and field.name not in _WITH_USERS_WORDS:
            form, warning = form or Form.CODE, ""
        return PublicField(field, role, form, codes, warning=warning)

    def _codes(self, column: int, name: FieldName, form: Form | None) -> frozenset[str]:
        """Return the values that recur, if the field's name or its values show a list of codes."""
        recurrence, samples = self._recurrences[column], self._samples[column]
        if form in (Form.CODE, Form.STATUTE):
            return recurrence.codes()
        is_private = name.mentions("locating", "personal", "minute") and not names_areas(samples)
        is_list = form is not Form.POSTCODE and not is_private and recurrence.is_list(samples)
        return recurrence.codes() if is_list else frozenset()

    def _check_values(self, column: int, field: Field, name: FieldName) -> None:
        samples = self._samples[column]
        if share(samples, lambda each: column in each.incident.text_columns) >= 0.5:
            _refuse(field, _IS_TEXT)
        if is_house_number(samples):
            _refuse(field, _IS_HOUSE)
        if share(samples, self._is_position) >= 0.5 or follows_the_points(samples):
            _refuse(field, _IS_COORDINATE)
        is_minute = name.is_about("minute") and not name.mentions("hour", "duration", "quantity")
        if is_minute and share(samples, lambda each: cell_number(each.value) in range(60)) == 1:
            _refuse(field, _IS_MINUTES)
        if is_own_minute(samples):
            _refuse(field, _IS_MINUTES)

    def _is_position(self, sample: Sample) -> bool:
        value, incident = sample.value, sample.incident
        if isinstance(value, str) and cell_number(value) is None:
            return count_words(value) < SENTENCE_WORDS and self._detector.has_position(value)
        # Some systems store degrees as whole numbers.
        number = cell_number(value) or 0
        return any(is_degrees_of(number / 10**digits, incident) for digits in (0, 5, 6, 7))

    def _is_address(self, sample: Sample) -> bool:
        value, incident = sample.value, sample.incident
        if not isinstance(value, str) or count_words(value) > SENTENCE_WORDS:
            return False
        if repeats_address(value, incident):
            return True
        # "Robbery at 212 Elm St" is more than an address, and loses only its number.
        starts_or_ends = value[0].isdecimal() or value[-1].isdecimal()
        return starts_or_ends and self._detector.has_address(value, incident.address)


def _reading(name: FieldName, samples: Sequence[Sample]) -> tuple[Role, Form | None]:
    """Tell what a field holds, and which values its name accounts for."""
    if name.is_about("postcode") or name.is_one_of("postcode"):
        return Role.OTHER, Form.POSTCODE
    if _are_durations(name, samples):
        return Role.OTHER, Form.DURATION
    for subject, form in _FORMS.items():
        is_safe = form is Form.QUANTITY or not name.mentions("locating")
        if name.is_about(subject) and is_safe and not name.mentions("time", "date"):
            is_statute = form is Form.CODE and name.mentions("statute")
            return Role.OTHER, Form.STATUTE if is_statute else form
    values = [plain(each.value) for each in samples]
    if len(set(values)) > 2 and all(map(is_short_date, values)):
        return Role.DATE, None
    if name.mentions("date"):
        return (Role.DATE_AND_TIME if name.mentions("time") else Role.DATE), Form.DAY
    if name.mentions("time", "step"):
        are_hours = all(map(Form.HOUR.fits, values)) and not name.mentions("minute")
        return Role.TIME, Form.HOUR if are_hours else None
    numbers = [int(found[0]) for each in values if (found := re.search(r"\d{1,9}", each))]
    are_small = sum(each <= _LARGEST_SMALL for each in numbers) >= 0.8 * len(numbers)
    if name.mentions("locating", "minute"):
        return Role.OTHER, None
    if are_case_numbers(samples):
        return Role.OTHER, Form.IDENTIFIER
    return Role.OTHER, Form.SMALL if are_small else None


def _ends_in_time(sample: Sample) -> bool:
    return ends_in_time(plain(sample.value))


def _are_clocks(form: Form | None, samples: Sequence[Sample]) -> bool:
    """Tell times of day by their values, under a name that says something else."""
    # Seconds in a duration and sections of a statute can spread as minutes do.
    is_free = form not in (Form.DURATION, Form.STATUTE)
    return ends_in_own_time(samples) or (is_free and spreads_as_clocks(samples))


def _are_durations(name: FieldName, samples: Sequence[Sample]) -> bool:
    """Response_time may be how long it took, or the time of day at which it began."""

    def may_be_clock(sample: Sample) -> bool:
        return bool(re.match(r"(?!00?:)(?:2[0-3]|[01]?\d)[:.h]?[0-5]\d", plain(sample.value)))

    has_unit = name.mentions("minute") and name.mentions("duration")
    return has_unit or (name.mentions("duration") and share(samples, may_be_clock) < 0.8)


def repeats_address(text: str, incident: Incident) -> bool:
    """Tell whether a cell is the report's own exact address or venue."""
    is_same = plain(text).casefold() == plain(incident.address).casefold()
    return is_same and bool(incident.address) and incident.level not in AREAS


def is_degrees_of(value: Any, incident: Incident) -> bool:
    """Tell whether a cell is about the longitude or the latitude of its report."""
    number = cell_number(value)
    if number is None or not incident.point or round(number, 2) == number:
        return False
    return any(abs(abs(number) - abs(degrees)) < _NEAR_DEGREES for degrees in incident.point)


def _refuse(field: Field, reason: str) -> NoReturn:
    raise ParameterError("fields", f"{field.name} {reason}. Take it off the list.")
