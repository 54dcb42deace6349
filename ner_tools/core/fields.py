"""Typed fields of a table, and the names of the fields that the tools add."""

from dataclasses import dataclass
from typing import Any, Literal

FieldType = Literal["text", "integer", "real", "date", "datetime"]


@dataclass(frozen=True, slots=True)
class Field:
    """A column. Dates and times travel as ISO 8601 text, and binary data as hexadecimal text.

    Attributes:
        width: In bytes of UTF-8.
        is_binary: Whether its text stands for bytes, such as a photo.
    """

    name: str
    type: FieldType = "text"
    width: int = 0
    is_binary: bool = False


SOURCE_ID = Field("Source_ID")
FILENAME = Field("Filename")
TEXT = Field("Text")
STATUS = Field("Status")
MESSAGE = Field("Message")
LONGITUDE = Field("Longitude", "real")
LATITUDE = Field("Latitude", "real")
SCORE = Field("Score", "real")
MATCH_ADDRESS = Field("Match_addr")
ADDRESS_TYPE = Field("Addr_type")
IS_PRIMARY = Field("Is_primary", "integer")
EVENT_TIME = Field("Event_time", "datetime")
EVENT_PRECISION = Field("Event_precision")
EVENT_END = Field("Event_end", "datetime")
EVENT_HOUR = Field("Event_hour", "integer")
MATCH_RADIUS = Field("Match_radius", "real")
MATCH_COUNTRY = Field("Match_country")
MATCH_REGION = Field("Match_region")
MATCH_ID = Field("Match_id")
LOCATED_BY = Field("Located_by")
CATEGORY = Field("Category")
STAMP = Field("NER_stamp")

OUTCOME_FIELDS = (STATUS, MESSAGE)
POINT_FIELDS = (LONGITUDE, LATITUDE, SCORE, MATCH_ADDRESS, ADDRESS_TYPE, IS_PRIMARY)
LOCATION_FIELDS = (*POINT_FIELDS, MATCH_RADIUS, LOCATED_BY)
AREA_FIELDS = (MATCH_COUNTRY, MATCH_REGION, MATCH_ID)
TIME_FIELDS = (EVENT_TIME, EVENT_PRECISION, EVENT_END, EVENT_HOUR)
OWN_FIELDS = (
    SOURCE_ID,
    FILENAME,
    TEXT,
    *OUTCOME_FIELDS,
    *LOCATION_FIELDS,
    *AREA_FIELDS,
    *TIME_FIELDS,
    CATEGORY,
    STAMP,
)
MENTION_FIELDS = (
    Field("Label"),
    Field("Value"),
    Field("Start_char", "integer"),
    Field("End_char", "integer"),
    Field("Confidence", "real"),
)
ADDRESS, CORRECTED_ADDRESS = Field("Address"), Field("Corrected_address")
UNMATCHED_FIELDS = (
    ADDRESS,
    Field("Count", "integer"),
    STATUS,
    MESSAGE,
    Field("Candidates"),
    CORRECTED_ADDRESS,
    LONGITUDE,
    LATITUDE,
)

#: Ends the Message of a scan's rows.
OCR_NOTE = "Read by OCR."
#: Goes before an input field whose name is taken.
CARRIED_PREFIX = "USER_"
#: Goes between the values of one label in a cell.
VALUE_SEPARATOR = "; "


def cell_text(value: Any) -> str:
    """Return a cell as text. Spreadsheets and shapefiles hold a whole number as a real one."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def document_fields(*, include_text: bool) -> list[Field]:
    """List the fields with which an Extract output starts."""
    return [SOURCE_ID, FILENAME, TEXT] if include_text else [SOURCE_ID, FILENAME]


def result_fields(
    *, located: bool, with_areas: bool = False, timed: bool = False, categorised: bool = False
) -> list[Field]:
    """List the fields that follow the labels in an output."""
    return [
        *OUTCOME_FIELDS,
        *LOCATION_FIELDS * located,
        *AREA_FIELDS * with_areas,
        *TIME_FIELDS * timed,
        *[CATEGORY] * categorised,
    ]
