"""Labels as a table: a text field, and a field of values for each label."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.fields import CARRIED_PREFIX, VALUE_SEPARATOR, Field, cell_text
from ..core.progress import counted
from ..gis.tables import Table
from ..results.schema import StoredTable, recognise
from ..results.schema.stored import split_values
from .json_labels import TAG_KEYS, TOKEN_KEYS, are_labelled
from .json_spans import ANNOTATOR_KEYS, key_of, parsed_cell
from .markup import field_text
from .records import UNNAMED, LabelAudit, Record, Unit, Value, located
from .standoff import are_spans

_NOT_LABELS = re.compile(
    r"(?i:(.*[_ ])?(id|fid|oid|objectid|globalid|guid)(_\d)?|shape(_.*)?|geom(etry)?|wkt"
    r"|filename|match_addr)|.*[a-z]I[Dd]"
)
_TAG = re.compile(r"O|[BIESLUM]-.+|\d+")
_VALUE_FIELDS = ("entity", "entity text", "mention", "span", "value")
_LABEL_FIELDS = ("label", "entity type", "entity label", "tag", "type", "category")
_ROWS_SAMPLED = 500


class _Report(NamedTuple):
    """A text with its values, the number of its first row, and who labelled it if that is said."""

    number: int
    text: str
    values: Sequence[Value]
    annotator: str = ""


def rows_as_records(table: Table, most_rows: int | None = None) -> dict[str, dict[str, Any]]:
    """Return rows as JSON records, by their places. A cell that holds a JSON list becomes one."""
    title, names = Path(table.name).name, table.field_names
    records = {
        f"{title} row {row.number}": dict(zip(names, map(parsed_cell, row.values), strict=True))
        for row in islice(table.rows(), most_rows)
    }
    for name in _tagged_word_fields(table):
        for record in records.values():
            record[name] = _items(record[name])
    lists = {
        name
        for each in records.values()
        for name, cell in each.items()
        if isinstance(cell, list) and are_labelled([{name: cell}])
    }
    for origin, record in records.items():
        if broken := [n for n in lists if isinstance(record[n], str) and record[n].strip()]:
            raise InputError(
                f"{origin}: {broken[0]} is not a JSON list of labels, as it is in other rows. A "
                "spreadsheet may have changed it. Export the labels again."
            )
    return records


def _tagged_word_fields(table: Table) -> tuple[str, ...]:
    """Return the fields of tokens and of their tags, as Hugging Face's data sets have them."""
    positions = {key_of(name): position for position, name in enumerate(table.field_names)}
    tokens, tags = (
        next((positions[key] for key in keys.split() if key in positions), None)
        for keys in (TOKEN_KEYS, TAG_KEYS)
    )
    if tokens is None or tags is None:
        return ()
    sample = [_items(row.values[tags]) for row in islice(table.rows(), _ROWS_SAMPLED)]
    are_tags = all(_TAG.fullmatch(str(tag)) for row in sample for tag in row)
    if not (are_tags and any(len(row) > 1 for row in sample)):
        return ()
    return table.field_names[tokens], table.field_names[tags]


def _items(cell: Any) -> list[Any]:
    """Read a list of plain values, as a table joins it or as pandas saves it in a CSV file."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else []
    if re.fullmatch(r"\[(['\"].*['\"]|[\d, ]*)\]", cell, re.DOTALL):
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
            return list(ast.literal_eval(cell))
    return cell.split(VALUE_SEPARATOR)


def has_offsets(table: Table, text_field: str | None) -> bool:
    """Tell whether a table gives its labels' positions, and not only their values."""
    if _tagged_word_fields(table):
        return True
    records = rows_as_records(table, _ROWS_SAMPLED)
    return are_spans(records, text_field) or are_labelled(records.values())


def read_table_labels(
    table: Table, text_column: int, label_fields: Sequence[str] | None, audit: LabelAudit
) -> list[Record]:
    """Label every whole-word occurrence of each value."""
    stored = recognise(table)
    if not (stored or label_fields):
        table, text_column = _with_a_field_for_each_label(table, text_column, audit)
    names = [field.name for field in stored.fields] if stored else table.field_names
    own_labels = {name: label for label, name in stored.labels.items()} if stored else {}
    if label_fields:
        by_label = {label.casefold(): name for name, label in own_labels.items()}
        fields = [
            by_label.get(name.casefold()) or names[table.column("label_fields", name)]
            for name in label_fields
        ]
    else:
        others = (
            [n for n in stored.carried if not n.startswith(CARRIED_PREFIX)] if stored else names
        )
        others = [name for name in others if key_of(name) not in ANNOTATOR_KEYS.split()]
        fields = [*own_labels, *(name for name in others if not _NOT_LABELS.fullmatch(name))]
    labels = {name: own_labels.get(name, name) for name in fields if name != names[text_column]}
    if stored:
        reports = list(_stored_reports(stored, names[text_column], labels))
    else:
        reports = list(_row_reports(table, text_column, labels))

    candidates, title = frozenset(labels.values()), Path(table.name).name
    records = []
    for number, text, values, annotator in _joined(reports, audit):
        spans, missing = located(text, values)
        origin = f"{title} row {number}"
        record = Record(text, spans, origin, missing, candidates, is_plain=True, is_exact=True)
        records.append(replace(record, unit=Unit.ANNOTATION) if annotator else record)
    chosen = candidates if label_fields else _mostly_found(records)
    note = f"Label fields: {', '.join(e for e in labels.values() if e in chosen) or 'none'}."
    if passed_over := [label for label in labels.values() if label not in chosen]:
        note += f" Not labels, as their values are not in the text: {', '.join(passed_over)}."
    audit.notes.append(f"{note} Set label_fields to choose others.")
    return [
        replace(
            record,
            spans=[span for span in record.spans if span.label in chosen],
            missing=[value for value in record.missing if value.label in chosen],
        )
        for record in records
    ]


def _with_a_field_for_each_label(
    table: Table, text_column: int, audit: LabelAudit
) -> tuple[Table, int]:
    """Spread out a table whose rows each give a text, one value and that value's label."""
    value_column, label_column = table.find(_VALUE_FIELDS), table.find(_LABEL_FIELDS)
    if value_column is None or label_column is None or text_column in (value_column, label_column):
        return table, text_column
    rows = list(table.rows())
    own_labels = [cell_text(row.values[label_column]).strip() for row in rows]
    labels = list(dict.fromkeys(filter(None, own_labels)))
    # A report's own Value and Type are an amount and an offence.
    found = [cell_text(row.values[value_column]).strip() for row in rows]
    n_wordy = sum(
        any(map(str.isalpha, value)) and value.lower() in cell_text(row.values[text_column]).lower()
        for row, value in zip(rows, found, strict=True)
    )
    if 2 * n_wordy <= sum(map(bool, found)):
        return table, text_column
    kept = [each for each in (text_column, table.find(ANNOTATOR_KEYS.split())) if each is not None]
    spread = []
    for row, own, value in zip(rows, own_labels, found, strict=True):
        if value and not own:
            audit.rejected[UNNAMED].append(f"{Path(table.name).name} row {row.number}")
        cells = (value if label == own else None for label in labels)
        spread.append(row._replace(values=[*(row.values[at] for at in kept), *cells]))
    fields = [*(table.fields[at] for at in kept), *map(Field, labels)]
    return replace(table, fields=fields, rows=lambda: iter(spread)), 0


def _row_reports(table: Table, text_column: int, labels: Mapping[str, str]) -> Iterator[_Report]:
    columns = {table.field_names.index(name): label for name, label in labels.items()}
    annotator_column = table.find(ANNOTATOR_KEYS.split())
    for row in table.rows():
        cells = ((label, row.values[column]) for column, label in columns.items())
        values = [
            Value(label, text)
            for label, cell in cells
            for item in _items(field_text(cell_text(cell)))
            for text in split_values(item)
        ]
        annotator = "" if annotator_column is None else cell_text(row.values[annotator_column])
        yield _Report(row.number, field_text(str(row.values[text_column] or "")), values, annotator)


def _stored_reports(
    stored: StoredTable, text_field: str, labels: Mapping[str, str]
) -> Iterator[_Report]:
    for rows in stored.documents():
        own = stored.label_values(rows)
        values = [
            Value(label, text)
            for name, label in labels.items()
            for text in (
                own[label]
                if stored.labels.get(label) == name
                else [each for row in rows for each in split_values(row.values[name])]
            )
        ]
        # Of a very long document's rows, only the primary one has the text.
        text = next(filter(None, (row.values[text_field] for row in rows)), "")
        yield _Report(rows[0].id, field_text(str(text)), values)


def _joined(reports: Sequence[_Report], audit: LabelAudit) -> Iterator[_Report]:
    """Join one person's rows that give a text different values, as with a row for each address."""
    groups: dict[tuple[str, str], list[_Report]] = defaultdict(list)
    for report in reports:
        groups[report.text, report.annotator].append(report)
    joined = {
        key: [value for each in group for value in each.values]
        for key, group in groups.items()
        if group[0].text and any(each.values != group[0].values for each in group)
    }
    if joined:
        audit.notes.append(
            f"Joined the values of the rows that share {counted(len(joined), 'text')}."
        )
    for report in reports:
        key = report.text, report.annotator
        if key not in joined or report is groups[key][0]:
            values = joined.get(key, report.values)
            yield report._replace(values=list(dict.fromkeys(values)))


def _mostly_found(records: Sequence[Record]) -> frozenset[str]:
    # A field that repeats the whole text is another copy of it.
    found = Counter(
        label
        for each in records
        for label in {s.label for s in each.spans if s.end - s.start < len(each.text.strip())}
    )
    lacking = Counter(
        label for each in records for label in {value.label for value in each.missing}
    )
    return frozenset(label for label, n_texts in found.items() if n_texts >= lacking[label])
