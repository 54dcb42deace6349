"""Labels that are kept apart from their texts: brat's .ann files, and lists of spans."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import PurePosixPath
from typing import Any

from ..core.errors import InputError
from .json_labels import reading_record
from .json_spans import (
    ANNOTATOR_KEYS,
    WITHDRAWN,
    first_key,
    has_label,
    has_position,
    has_span_keys,
    is_withdrawn,
    key_of,
    keyed,
    read_label,
)
from .json_texts import TEXT_KEYS
from .records import UNNAMED, LabelAudit, Record, Span, Unit

BRAT_SUFFIXES = (".ann", ".a1")

_BRAT_SPAN = re.compile(
    r"T\S*\s+(?P<label>.+?) (?P<offsets>\d+ \d+(?:;\d+ \d+)*)(?:\s(?P<text>.*))?"
)
_BRAT_OTHER = re.compile(r"([REAMN#]\d\S*|[*#])\s")
_REFERENCE_KEYS = "documentid docid textid sourceid reportid tweetid filename file document doc id"
_ID_KEYS = f"{_REFERENCE_KEYS} name".split()
_PART_KEYS = "line linenumber page pagenumber paragraph paragraphid sentenceid sentid"
_ROWS_SAMPLED = 200
# Offsets may be inclusive, or count an emoji twice.
_SLACK = 2
_RELATION_KEYS = "sourcebegin targetbegin fromid toid arg1 head"

#: For each text or its id, a record for each file and annotator that labelled it.
_Copies = dict[str, dict[tuple[str, str], Record]]


def read_brat(content: str, text: str, name: str, audit: LabelAudit) -> Record:
    """Read the text-bound annotations of an .ann file."""
    spans, unknown = [], set()
    for number, line in enumerate(re.split(r"\r\n|\r|\n", content), start=1):
        if match := _BRAT_SPAN.fullmatch(line.strip()):
            parts = [list(map(int, each.split())) for each in match["offsets"].split(";")]
            # brat also cuts a span at each line break.
            gaps = (text[end:start] for (_, end), (start, _) in pairwise(parts))
            if any(len(gap) > len("\r\n") and gap.strip() for gap in gaps):
                audit.rejected["in separate pieces"].append(
                    f"{name} line {number}, {match['label']}"
                )
                unknown.add(match["label"])
            else:
                spans.append(Span(parts[0][0], parts[-1][1], match["label"], match["text"]))
        elif _BRAT_OTHER.match(line):
            audit.left_out["brat's relations, events, attributes and notes"] += 1
        elif line.strip():
            raise InputError(
                f"{name}, line {number}, is not a brat annotation such as 'T1<tab>Address 8 17"
                "<tab>12 Elm St'. Mend that line."
            )
    return Record(text, spans, name, unknown=frozenset(unknown))


def are_spans(items: Mapping[str, Any], text_field: str | None) -> bool:
    """Tell whether a file's records are spans themselves, and not texts."""
    rows = (keyed(each) for each in islice(items.values(), _ROWS_SAMPLED) if isinstance(each, dict))
    verdicts = [
        _is_span(row, key_of(text_field or ""))
        for row in rows
        if has_span_keys(row) and not is_withdrawn(row)
    ]
    return 2 * sum(verdicts) > len(verdicts)


def _is_span(row: Mapping[str, Any], text_key: str) -> bool:
    """A report may have a Type, a Start and an End too, but those do not fit its text."""
    text = _text_of(row, text_key)
    try:
        span, *_ = _spans_of(row)
    except (LookupError, TypeError, ValueError):
        return False
    length = span.end - span.start
    return not text or abs(len(text) - length) <= _SLACK or span.end <= len(text) + _SLACK


def _text_of(row: Mapping[str, Any], text_key: str) -> str | None:
    texts = (row.get(key) for key in (text_key or "text", *TEXT_KEYS))
    return next((text for text in texts if isinstance(text, str)), None)


class Standoff:
    """Joins lists of spans to their texts, which may be in any other file.

    Attributes:
        has_used_text_field: Whether some file had the field that `text_field` names.
    """

    def __init__(self, text_field: str | None, audit: LabelAudit) -> None:
        self._text_key, self._audit = key_of(text_field or ""), audit
        self._waiting: _Copies = defaultdict(dict)
        self._found: dict[str, Record] = {}
        self.has_used_text_field = False

    @property
    def needs_texts(self) -> bool:
        """Whether any spans refer to a text elsewhere."""
        return bool(self._waiting)

    def add_spans(self, items: Mapping[str, Any], file: str, *, has_namesake: bool) -> list[Record]:
        """Take a file of spans. If its rows hold their texts, return the records at once.

        Args:
            has_namesake: Whether a .txt file of the same name lies beside it, to be their text.
        """
        rows = {}
        for origin, item in items.items():
            with reading_record(origin):
                row = keyed(item)
                if first_key(row, _RELATION_KEYS):
                    self._audit.left_out["relations"] += 1
                elif is_withdrawn(row):
                    self._audit.left_out[WITHDRAWN.kind] += 1
                else:
                    rows[origin] = row, _spans_of(row)
                    if has_position(row) and not has_label(row):
                        self._audit.rejected[UNNAMED].append(origin)
        # A row's text is either the span's own words, or the whole text.
        excesses = [
            len(self._text_of(row) or "") - (spans[0].end - spans[0].start)
            for row, spans in rows.values()
            if spans
        ]
        holds_texts = 2 * sum(excess > _SLACK for excess in excesses) > len(excesses)
        records: _Copies = defaultdict(dict) if holds_texts else self._waiting
        for origin, (row, spans) in rows.items():
            text = (self._text_of(row) or "") if holds_texts else ""
            part = None if holds_texts else first_key(row, _PART_KEYS)
            if part and any(each.surface is None for each in spans):
                raise InputError(
                    f"{origin} names a {part}, so its offsets may not count from the start of its "
                    "text. Count them from there and remove that field, or give each row its text."
                )
            reference = row.get(first_key(row, _REFERENCE_KEYS) or "")
            namesake = PurePosixPath(file).with_suffix("")
            key = text if holds_texts else _id(namesake if has_namesake else reference)
            annotator = row.get(first_key(row, ANNOTATOR_KEYS) or "")
            unit = Unit.TEXT if annotator is None else Unit.ANNOTATION
            unlabelled = Record(text, [], origin, unit=unit, file=file)
            own = records[key].setdefault((file, str(annotator)), unlabelled).spans
            assert isinstance(own, list)
            own += [each._replace(surface=None) if each.surface == text else each for each in spans]
        return _all_copies(records.values()) if holds_texts else []

    def add_texts(self, items: Mapping[str, Any]) -> bool:
        """Take a file of texts, if the spans refer to it. Its other texts have no entities."""
        rows = {origin: keyed(item) for origin, item in items.items() if isinstance(item, dict)}
        rows = {origin: row for origin, row in rows.items() if self._text_of(row) is not None}
        hits = {
            key: sum(_id(row[key]) in self._waiting for row in rows.values() if key in row)
            for key in _ID_KEYS
        }
        key = max(hits, key=hits.__getitem__)
        if not hits[key]:
            return False
        spans_file = _all_copies(self._waiting.values())[0].file
        for origin, row in rows.items():
            text_id = _id(row.get(key, origin))
            self._add(text_id, Record(self._text_of(row) or "", [], origin, file=spans_file))
        return True

    def add_text_file(self, name: str, read: Callable[[], str]) -> bool:
        """Take a text file, if the spans refer to it by its path, its name or its stem."""
        path = PurePosixPath(name)
        for text_id in map(_id, (path, path.with_suffix(""), path.name, path.stem)):
            if text_id in self._waiting:
                self._add(text_id, Record(read(), [], name))
                return True
        return False

    def records(self) -> list[Record]:
        """Return the texts with their spans. Spans whose text never came are rejected."""
        lost = (copies for text_id, copies in self._waiting.items() if text_id not in self._found)
        for record in _all_copies(lost):
            self._audit.rejected["their text is in no file that was given"] += [
                f"{record.origin}, {span.label}" for span in record.spans
            ]
        return [
            replace(copy, text=found.text, origin=found.origin)
            for text_id, found in self._found.items()
            for copy in self._waiting.get(text_id, {}).values() or [found]
        ]

    def _add(self, text_id: str, record: Record) -> None:
        earlier = self._found.setdefault(text_id, record)
        if earlier.text != record.text:
            raise InputError(
                f"{earlier.origin} and {record.origin} have the same id but different texts, so "
                "their labels cannot be told apart. Give each text an id of its own."
            )

    def _text_of(self, row: Mapping[str, Any]) -> str | None:
        self.has_used_text_field |= self._text_key in row
        return _text_of(row, self._text_key)


def _all_copies(texts: Iterable[Mapping[Any, Record]]) -> list[Record]:
    return [record for copies in texts for record in copies.values()]


def _spans_of(row: Mapping[str, Any]) -> list[Span]:
    """Read a row's span. A row without a label stands for a text without entities."""
    labels = read_label(row) if has_label(row) else []
    if not all(isinstance(each, Span) for each in labels):
        raise ValueError
    return [each for each in labels if isinstance(each, Span)]


def _id(value: object) -> str:
    return str(value).strip().replace("\\", "/").casefold()
