"""Labelled texts as JSON: Esri's ner_json, doccano, Label Studio, Prodigy and their like."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ..core.errors import InputError
from ..core.json_values import json_values
from .json_spans import (
    ANNOTATOR_KEYS,
    BARE_NAME,
    LABEL_LIST_KEYS,
    PREDICTIONS,
    Label,
    first_key,
    has_label,
    has_span_keys,
    is_withdrawn,
    key_of,
    keyed,
    label_lists,
    read_label,
    unread_lists,
)
from .json_texts import Entry, TextChooser, as_record, unknown_format
from .records import GROUND_TRUTH, LabelAudit, LeftOut, Record, Span, Unit, Value
from .tagged_words import spacy_paragraph, tagged_record

_ENVELOPE_KEYS = "data documents docs records examples items tasks rows train"
TOKEN_KEYS, TAG_KEYS = "tokens words", "nertags tags labels ner biotags iob"
_UPLOAD = re.compile(r"/data/(upload|local-files)/.{1,500}|(s3|gs|azure-blob)://.{1,500}")
_TEXT_FILE = re.compile(r"(https?://|[A-Za-z]:\\|/).{1,500}\.txt(\?\S*)?|\S{1,500}\.txt", re.I)

_UNREACHED = "records that the labeller skipped, rejected or never reached"
_UNKNOWN_SHAPE = "labels of an unknown shape, so their text is not used"


def json_items(content: str, name: str) -> Iterator[Any]:
    """Yield the records of an array, of JSON Lines, or of an object that lists them."""
    for value in json_values(content, name):
        if isinstance(value, dict):
            top = keyed(value)
            key = "annotations" if "classes" in top else first_key(top, _ENVELOPE_KEYS)
            has_text = any(isinstance(top.get(each), str) for each in ("text", "content"))
            if key and not has_text and isinstance(top.get(key), list):
                value = list(filter(None, top[key]))
                _check_one_list(top, key, name)
        is_array = isinstance(value, list) and not (value and isinstance(value[0], str))
        yield from value if is_array else [value]


def _check_one_list(top: Mapping[str, Any], key: str, name: str) -> None:
    """Refuse records beside those under `key`: they may be a test set, not to be trained on."""
    lists = {other: value for other, value in top.items() if isinstance(value, list)}
    first = {
        other: own[0].keys() for other, own in lists.items() if own and isinstance(own[0], dict)
    }
    alike = [
        other
        for other in lists
        if other == key or first.get(other, ()) == first.get(key) or _are_records(lists[other])
    ]
    if len(alike) > 1:
        raise InputError(
            f"{name} has several lists of records: {', '.join(alike)}. "
            "Save each list as a file of its own."
        )


def _are_records(items: Sequence[Any]) -> bool:
    """Tell labelled texts, in any of their shapes, from a legend or other details of the file."""
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        records = [_as_fields(each) for each in items if each]
        return are_labelled(records) or any(
            has_span_keys(top) or "paragraphs" in top or first_key(top, TOKEN_KEYS)
            for top in map(keyed, records)
        )
    return False


def _as_fields(item: Any) -> Any:
    """Name the parts of spaCy's pair of a text and its labels."""
    if not isinstance(item, list):
        return item
    text, labels = item
    return {**(labels if isinstance(labels, dict) else {"labels": labels}), "text": text}


@contextmanager
def reading_record(origin: str) -> Iterator[None]:
    """Explain a record that has another shape than the code within expects."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise unknown_format(origin) from error


def are_labelled(items: Iterable[Mapping[str, Any]]) -> bool:
    """Tell whether any record has a list of labels, or is a task of Label Studio."""
    for item in items:
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            is_task = isinstance(item.get("data"), dict) and "annotations" in item
            if is_task or any(set(own) - {BARE_NAME} for own in label_lists(item).values()):
                return True
    return False


class JsonLabels:
    """Reads the records of any number of files."""

    def __init__(
        self, chooser: TextChooser, uploaded: Callable[[str, str], str], audit: LabelAudit
    ) -> None:
        """`uploaded` returns the text of the file that a path names, given a record's origin."""
        self._chooser, self._uploaded, self._audit = chooser, uploaded, audit

    def read(self, items: Mapping[str, Any]) -> list[Record] | None:
        """Read a file's records, given by their origins. Return None if none lists labels."""
        parsed: list[Entry | Record] = []
        has_labels = False
        for origin, item in items.items():
            with reading_record(origin):
                found = self._parse(item, origin)
            has_labels |= found is not None
            parsed += [Entry(item, [], Record("", [], origin))] if found is None else found
            self._audit.left_out[_UNREACHED] += found == []
        if not has_labels:
            return None
        parsed = self._understood(parsed)
        entries = [each for each in parsed if isinstance(each, Entry)]
        texts = self._chooser.texts(entries)
        are_files = all(_TEXT_FILE.fullmatch(text) for text in texts if text)

        def with_text(entry: Entry, text: str) -> Record:
            is_path = text and (are_files or _UPLOAD.fullmatch(text))
            return as_record(entry, self._uploaded(text, entry.record.origin) if is_path else text)

        records = map(with_text, entries, texts)
        return [next(records) if isinstance(each, Entry) else each for each in parsed]

    def _understood(self, parsed: Sequence[Entry | Record]) -> list[Entry | Record]:
        """Leave out the texts that seem to have no entities only because theirs are unread."""
        labelled = [each for each in parsed if isinstance(each, Entry) and each.labels]
        label_keys = {key for each in labelled for key in each.read_keys}
        other_keys = {key_of(name) for each in labelled for name in each.fields} - label_keys
        understood = []
        for each in parsed:
            if isinstance(each, Entry) and not each.labels:
                with reading_record(each.record.origin):
                    unread = unread_lists(each.fields, each.read_keys)
                # Beside an empty list of labels, only offsets are a sign of more. So it is in Label
                # Studio's flat exports, which leave an empty list out.
                is_accounted_for = each.read_keys or "lead_time" in each.fields
                odd_keys = set() if is_accounted_for else unread.keys() - other_keys
                if keys := [key for key in unread if unread[key] or key in odd_keys]:
                    self._audit.rejected[_UNKNOWN_SHAPE].append(f"{each.record.origin}, {keys[0]}")
                    continue
            understood.append(each)
        return understood

    def _usable(self, labels: Iterable[Label]) -> list[Span | Value]:
        usable = []
        for label in labels:
            if isinstance(label, LeftOut):
                self._audit.left_out[label.kind] += 1
            else:
                usable.append(label)
        return usable

    def _parse(self, item: Any, origin: str) -> Sequence[Entry | Record] | None:
        item = _as_fields(item)
        top = keyed(item)
        self._audit.left_out["records' predictions"] += any(
            value and isinstance(value, list | dict) and PREDICTIONS.fullmatch(key)
            for key, value in top.items()
        )
        if "paragraphs" in top:
            return [spacy_paragraph(each, origin) for each in top["paragraphs"]]
        if isinstance(top.get("task"), dict) and "result" in top:
            # Label Studio's cloud storage holds a file for each annotation.
            return list(self._studio_task(top["task"]["data"], [item], origin))
        if isinstance(top.get("data"), dict):
            attempts = top.get("annotations") or top.get("completions") or []
            return list(self._studio_task(top["data"], attempts, origin))
        # Label Studio's flat exports list a task that nobody did, without an annotation.
        is_unreached = "leadtime" in top and top.get("annotationid", 0) in (None, "")
        status = str(top.get("status")).lower()
        if is_unreached or top.get("answer", "accept") != "accept" or status == "discarded":
            return []
        if copies := _by_annotator(item):
            return [entry for copy in copies for entry in self._parse(copy, origin) or ()]
        lists = label_lists(item)
        named_only = [key for key, own in lists.items() if set(own) == {BARE_NAME}]
        if not any(own for key, own in lists.items() if key not in named_only):
            if tagged := _tagged(top, origin):
                return [tagged]
            # Argilla exports the records that nobody has opened, too.
            if status in ("default", "pending") and "annotation" in top:
                return []
        # Beside a list of spans, plain names are the text's classes. Alone, they could be anything.
        read_keys = frozenset(lists if len(named_only) < len(lists) else ())
        is_annotation = first_key(top, f"{ANNOTATOR_KEYS} annotationid") is not None
        # Label Studio names a list after its control. Elsewhere, a second list is another layer.
        if "annotator" not in top and not lists.keys().isdisjoint(LABEL_LIST_KEYS):
            for key in lists.keys() - set(LABEL_LIST_KEYS):
                self._audit.left_out[f"spans under the key {key}"] += len(lists.pop(key))
        if not (lists or "answer" in top or "leadtime" in top):
            return None
        labels = self._usable(label for found in lists.values() for label in found)
        for key, has_offsets in unread_lists(item, read_keys).items() if labels else ():
            self._audit.left_out[f"lists of an unknown shape under the key {key}"] += has_offsets
        if isinstance(relations := top.get("relations"), list):
            self._audit.left_out["relations"] += len(relations)
        record = Record(
            "",
            [],
            origin,
            unit=Unit.ANNOTATION if is_annotation else Unit.TEXT,
            precedence=str(top.get("saved") or "") if "offsets" in top else "",
        )
        return [Entry(item, labels, record, counting=str(top.get("offsets")), read_keys=read_keys)]

    def _studio_task(
        self, data: Mapping[str, Any], attempts: Sequence[Any], origin: str
    ) -> Iterator[Entry]:
        kept = [attempt for attempt in attempts if not is_withdrawn(keyed(attempt))]
        # A task that has no other annotation is counted as a whole.
        if kept:
            self._audit.left_out["skipped or rejected annotations"] += len(attempts) - len(kept)
        for attempt in kept:
            by_view: dict[str, list[Span | Value]] = defaultdict(list)
            for result in attempt["result"] or ():
                value = result.get("value") or {}
                if "end" in value and has_label(keyed(value)):
                    by_view[result.get("to_name", "")] += self._usable(read_label(value))
                else:
                    self._audit.left_out["relations, choices and other results without a span"] += 1
            precedence = GROUND_TRUTH if attempt.get("ground_truth") else ""
            record = Record("", [], origin, unit=Unit.ANNOTATION, precedence=precedence)
            for view, labels in (by_view or {"": []}).items():
                yield Entry(data, labels, record, view, read_keys=frozenset(keyed(data)))


def _by_annotator(item: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return a copy for each person, if one list has the spans of several, as doccano's had."""
    for name, spans in item.items():
        if key_of(name) in LABEL_LIST_KEYS and isinstance(spans, list):
            by_person = defaultdict(list)
            for span in spans:
                own = keyed(span) if isinstance(span, dict) else {}
                by_person[str(own.get(first_key(own, f"{ANNOTATOR_KEYS} user") or ""))].append(span)
            if len(by_person) > 1 and "None" not in by_person:
                return [{**item, name: own, "annotator_id": who} for who, own in by_person.items()]
    return []


def _tagged(top: Mapping[str, Any], origin: str) -> Record | None:
    """Read a list of tokens beside a list of tags, as Hugging Face's data sets have them."""
    tokens, tags = (top.get(first_key(top, keys) or "") for keys in (TOKEN_KEYS, TAG_KEYS))
    if not (isinstance(tokens, list) and isinstance(tags, list) and tokens and tags):
        return None
    if not all(isinstance(each, str) for each in tokens):
        return None
    if len(tokens) != len(tags) or not all(
        isinstance(each, str) and not each.isdigit() for each in tags
    ):
        raise InputError(
            f"{origin} needs one tag for each token, as a name such as O or B-Address and not as "
            "a number. Export it with the tags' names."
        )
    raw = top.get("text")
    return tagged_record(tokens, tags, origin, raw if isinstance(raw, str) else None)
