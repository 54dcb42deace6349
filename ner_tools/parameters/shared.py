"""Parameters that several tools have."""

from dataclasses import replace
from pathlib import Path

from ..core.errors import ParameterError
from .declaration import Kind, Parameter, Values
from .values import convert

ADVANCED = "Advanced"
GEOCODING = "Geocoding"

#: From the most exact to the coarsest.
MATCH_LEVELS = (
    "coordinates",
    "address",
    "intersection",
    "block",
    "place",
    "street",
    "town",
    "region",
    "country",
)


def may_be_table(values: Values) -> bool:
    """Tell whether the input could have fields. A folder of labels may hold one table."""
    source = values["in_folder"]
    if not source or not Path(source).is_dir():
        return True
    return "out_model" in values or Path(source).suffix.lower() == ".gdb"


def has_locator(values: Values) -> bool:
    """Tell whether the run geocodes."""
    return bool(values["in_locator"])


TEXT_FIELD = Parameter(
    "text_field",
    "Text Field",
    Kind.FIELD,
    "The field that holds the text, when the input is a table. A field named Text is found by "
    "itself.",
    fields_of="in_folder",
    applies=may_be_table,
)
ENCODING = Parameter(
    "encoding",
    "Text Encoding",
    Kind.TEXT,
    "The encoding of text and CSV files, such as cp1251 or shift_jis. When empty, UTF-8, UTF-16 "
    "and the Windows code page are told apart.",
    category=ADVANCED,
)
MODEL_ARGUMENTS = Parameter(
    "model_arguments",
    "Model Arguments",
    Kind.PAIRS,
    "Settings of the model. sequence_length (or seq_len) is the number of tokens that it reads at "
    "once; longer texts are read in overlapping windows.",
    choices=("sequence_length", "seq_len"),
)
IN_LOCATOR = Parameter(
    "in_locator",
    "Input Locator",
    Kind.LOCATOR,
    "A file from Build Locator, or world for the built-in towns, regions and countries: both work "
    "offline. Or a service that is sent each address: a GeocodeServer URL, a geopy service such "
    "as nominatim, or, in ArcGIS, a .loc locator.",
    choices=("world",),
    open_choices=True,
    suffixes=("locator", "loc"),
)
LOCATION_ZONE = Parameter(
    "location_zone",
    "Location Zone",
    Kind.TEXT,
    "The area that the reports are about, such as Dover, DE. It is added to a service's queries, "
    "narrows world, and picks among the towns of a local locator.",
    applies=has_locator,
)
LOCATOR_ARGUMENTS = Parameter(
    "locator_arguments",
    "Locator Arguments",
    Kind.PAIRS,
    "Settings of a geocoding service, such as domain, api_key, token or requests_per_second. "
    "The value env:NAME reads an environment variable, which keeps a key out of tool histories.",
    category=GEOCODING,
    applies=has_locator,
)
MIN_MATCH_LEVEL = Parameter(
    "min_match_level",
    "Coarsest Match",
    Kind.TEXT,
    "The coarsest kind of match that gets a point. When empty: country for world; place for a "
    "service; for a local locator, a street or place that reaches at most 500 m from its point.",
    category=GEOCODING,
    choices=MATCH_LEVELS[1:],
    applies=has_locator,
)
PRIMARY_ONLY = Parameter(
    "primary_only",
    "One point for each document",
    Kind.BOOLEAN,
    "Keep only the row of each document's primary location, for hot-spot analysis.",
    default=False,
    category=GEOCODING,
    keywords=("PRIMARY_ONLY", "ALL_ADDRESSES"),
    applies=has_locator,
)
OUT_MAP = Parameter(
    "out_map",
    "Output Map",
    Kind.OUT_FILE,
    "An HTML map of the points, with each report in a popup. It works without a network.",
    category=GEOCODING,
    suffixes=("html",),
    applies=has_locator,
)

_SEQUENCE_LENGTH = replace(MODEL_ARGUMENTS, kind=Kind.INTEGER, limits=(16, 100_000))


def sequence_length(values: Values) -> int | None:
    """Return the sequence length among a tool's model arguments, if it is there."""
    arguments = dict(values["model_arguments"] or ())
    try:
        given = arguments.get("sequence_length", arguments.get("seq_len"))
        length: int | None = convert(_SEQUENCE_LENGTH, given)
    except ParameterError as error:
        raise ParameterError(error.parameter, f"sequence_length {error.problem}") from error
    return length


def model_argument_problems(values: Values) -> list[ParameterError]:
    """Check the values of a tool's model arguments."""
    try:
        sequence_length(values)
    except ParameterError as problem:
        return [problem]
    return []
