"""Extract Entities Using Deep Learning. The first eight parameters are Esri's, in Esri's order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.backbones import STREET_ADDRESSES
from ..core.errors import ParameterError
from ..core.fields import MENTION_FIELDS, SOURCE_ID, Field, document_fields, result_fields
from . import shared
from .declaration import Kind, Parameter, Suggestions, Tool, Values
from .model_arguments import argument_problems
from .shared import ADVANCED

_MODEL_LABELS = Suggestions("model_labels", ("in_model_definition_file",))
_TIME, _REVIEW = "Time", "Review"
_NEEDING_A_LOCATOR = {
    "out_map": "a map needs points",
    "out_unmatched": "nothing is geocoded",
    "address_field": "nothing is geocoded",
}


def _check(values: Values) -> Iterator[ParameterError]:
    yield from argument_problems(values)
    if not values["in_locator"]:
        for name in filter(values.get, _NEEDING_A_LOCATOR):
            yield ParameterError(name, f"{_NEEDING_A_LOCATOR[name]}. Give in_locator too.")
    if not values["date_entity"]:
        for name in filter(values.get, ("reference_date", "time_zone")):
            yield ParameterError(name, "give date_entity too: the label that it anchors.")


def _output_fields(values: Values, labels: Sequence[str]) -> list[Field]:
    return [
        *document_fields(include_text=values["include_text"]),
        *map(Field, labels),
        *result_fields(
            located=shared.has_locator(values),
            with_areas=str(values["in_locator"]).lower() == "world",
            timed=bool(values["date_entity"]),
            categorised=bool(values["categories"]),
        ),
    ]


EXTRACT = Tool(
    "ExtractEntitiesUsingDeepLearning",
    "Extract Entities Using Deep Learning",
    "extract_entities_using_deep_learning",
    "extract",
    "Runs a model over texts, and writes their entities as a table or, with a locator, as points.",
    (
        Parameter(
            "in_folder",
            "Input Folder or Table",
            Kind.SOURCE,
            "A folder or zip of documents, such as .txt, .pdf, .docx and e-mails; one such file; "
            "or a table with a text field.",
            required=True,
        ),
        Parameter(
            "out_table",
            "Output Table",
            Kind.OUT_TABLE,
            "The table or points: x.gdb/name, x.gpkg/name, x.gpkg, .shp, .dbf, .geojson, .csv, "
            ".xlsx or .kml.",
            required=True,
            suggestions=_MODEL_LABELS,
            output_fields=_output_fields,
        ),
        replace(
            shared.IN_MODEL,
            help="A .dlpk, an .emd, a model folder, a Hugging Face id, or a ready-made model: "
            "street-addresses, which finds addresses by the locator's street names, or "
            "english-places.",
            choices=(STREET_ADDRESSES, *shared.IN_MODEL.choices),
        ),
        shared.RUN_ARGUMENTS,
        Parameter(
            "batch_size",
            "Batch Size",
            Kind.INTEGER,
            "The most texts that the network reads at once. When empty, it suits the processor. "
            "On a CPU it never changes the result.",
            category=ADVANCED,
            limits=(1, 4096),
            arcgis_type="GPDouble",
        ),
        shared.LOCATION_ZONE,
        shared.IN_LOCATOR,
        shared.TEXT_FIELD,
        Parameter(
            "address_entity",
            "Address Entity",
            Kind.LABELS,
            "The label or labels to geocode, instead of the model's own.",
            category=shared.GEOCODING,
            suggestions=_MODEL_LABELS,
            applies=shared.has_locator,
        ),
        shared.ID_FIELD,
        Parameter(
            "include_text",
            "Include the text",
            Kind.BOOLEAN,
            "Copy each document's text into the output and the map.",
            default=True,
            category=ADVANCED,
            keywords=("INCLUDE_TEXT", "NO_TEXT"),
        ),
        shared.PRIMARY_ONLY,
        Parameter(
            "out_mentions",
            "Output Mentions",
            Kind.OUT_TABLE,
            "A table with one row for each mention: its label, value, offsets and confidence.",
            output_fields=lambda _values, _labels: (SOURCE_ID, *MENTION_FIELDS),
            category=ADVANCED,
        ),
        Parameter(
            "min_confidence",
            "Minimum Confidence",
            Kind.NUMBER,
            "Leave out entities of lower confidence, from 0 to 1.",
            default=0.0,
            category=ADVANCED,
            limits=(0, 1),
        ),
        shared.LOCATOR_ARGUMENTS,
        shared.MIN_MATCH_LEVEL,
        Parameter(
            "date_entity",
            "Date Entity",
            Kind.TEXT,
            "The label whose words, such as Tuesday night, become a typed Event_time.",
            category=_TIME,
            suggestions=_MODEL_LABELS,
        ),
        Parameter(
            "reference_date",
            "Reference Date",
            Kind.TEXT,
            "The input field or the label that holds the report's own date. Without it, a relative "
            "date stays empty.",
            category=_TIME,
            suggestions=replace(_MODEL_LABELS, fields_of="in_folder"),
            applies=lambda values: bool(values["date_entity"]),
        ),
        Parameter(
            "date_order",
            "Date Order",
            Kind.TEXT,
            "Whether 03/04 is in March (MDY) or April (DMY). When empty, the input's other dates "
            "decide, or else the country of the time zone.",
            category=_TIME,
            choices=("MDY", "DMY"),
            applies=lambda values: bool(values["date_entity"]),
        ),
        shared.OUT_MAP,
        shared.ENCODING,
        Parameter(
            "out_review",
            "Output Texts to Review",
            Kind.OUT_FILE,
            "Texts with the model's labels, to correct and train on: .html for the labelling page, "
            ".csv for a spreadsheet, .jsonl for doccano, or .json for Label Studio.",
            category=_REVIEW,
            suffixes=("csv", "jsonl", "json", "html"),
        ),
        Parameter(
            "review_count",
            "Number of Texts to Review",
            Kind.INTEGER,
            "The number of texts in that file.",
            default=100,
            category=_REVIEW,
            limits=(1, 100_000),
            applies=lambda values: bool(values["out_review"]),
        ),
        Parameter(
            "address_field",
            "Address Field",
            Kind.FIELD,
            "The input's field that holds the report's own address. It is tried first, and the "
            "text when it gets no point.",
            category=shared.GEOCODING,
            fields_of="in_folder",
            applies=lambda values: shared.has_locator(values) and shared.may_be_table(values),
        ),
        shared.UPDATE_OUTPUT,
        Parameter(
            "categories",
            "Categories",
            Kind.TABLE,
            "A table with the fields Term and Category, and optionally Label. The categories whose "
            "terms are in a document's entities fill its field Category.",
            category="Categories",
        ),
        shared.OUT_UNMATCHED,
        Parameter(
            "time_zone",
            "Time Zone",
            Kind.TEXT,
            "Where the events happen, as an IANA name such as America/Chicago. When empty, the "
            "zone of the locator's area, or else this machine's.",
            category=_TIME,
            suggestions=Suggestions("time_zones", ()),
            applies=lambda values: bool(values["date_entity"]),
        ),
    ),
    check=_check,
)
