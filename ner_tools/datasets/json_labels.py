"""Labels as JSON or JSON Lines: Esri's ner_json, doccano, Label Studio, Prodigy and spaCy."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ..core.errors import InputError
from ..core.limits import MOST_JSON_DEPTH
from ..core.progress import counted
from .spans import LabelAudit, Record, Span
from .tagged_words import tagged_record

_TEXT_KEYS = ("text", "data", "content")
_SPAN_KEYS = ("labels", "label", "entities", "spans", "ents", "annotations", "completions")
_GAP = re.compile(r"[\s\ufeff]*")


def read_json_labels(content: str, name: str, audit: LabelAudit) -> list[Record]:
    """Read a file's records. Those that their labeller rejected or never reached are left out."""
    records: list[Record] = []
    n_left_out = 0
    for number, item in enumerate(json_items(content, name), start=1):
        origin = f"{name} record {number}"
        try:
            found = list(_records(item, origin))
        except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"{origin} is not in a known label format. Each record needs a text and its "
                'labels, as in {"text": "Fire in Dover", "labels": [[8, 13, "Address"]]}.'
            ) from error
        n_left_out += not found
        records += found
    if n_left_out:
        left_out = counted(n_left_out, "record")
        audit.notes.append(f"{name}: left out {left_out} that the labeller did not accept.")
    return records


def json_items(content: str, name: str) -> Iterator[Any]:
    """Yield the records of an array, of JSON Lines, or of objects that simply follow each other."""
    decoder, position = json.JSONDecoder(strict=False), 0
    too_deep = InputError(
        f"{name} is nested too deeply to be labels: the limit is {MOST_JSON_DEPTH} levels. Export "
        "it again."
    )
    while (position := _GAP.match(content, position).end()) < len(content):  # type: ignore[union-attr]
        try:
            value, position = decoder.raw_decode(content, position)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name}, line {error.lineno}, is not valid JSON: {error.msg}. Mend that line, or "
                "export the labels again."
            ) from error
        except (RecursionError, ValueError) as error:
            raise too_deep from error
        if _depth(value) > MOST_JSON_DEPTH:
            raise too_deep
        if isinstance(value, dict) and "classes" in value and "annotations" in value:
            value = list(filter(None, value["annotations"]))
        is_array = isinstance(value, list) and not (value and isinstance(value[0], str))
        yield from value if is_array else [value]


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [
            inner for each in level for inner in (each.values() if isinstance(each, dict) else each)
        ]
    return depth


def _records(item: Any, origin: str) -> Iterator[Record]:
    if isinstance(item, list):
        text, annotations = item
        item = {**annotations, "text": text}
    item = {key.strip().lower(): value for key, value in item.items()}
    if "paragraphs" in item:
        yield from (_spacy_paragraph(paragraph, origin) for paragraph in item["paragraphs"])
    elif isinstance(item.get("data"), dict):
        yield from _label_studio_task(item, origin)
    elif item.get("answer", "accept") == "accept":
        texts = [item[key] for key in _TEXT_KEYS if key in item]
        text = texts[0] or ""
        if not isinstance(text, str):
            raise TypeError
        lists = [item[key] for key in _SPAN_KEYS if item.get(key)]
        # A doccano export may hold the text's own classes, as plain names, beside the spans.
        spans = [each for found in lists for each in found if not isinstance(each, str)]
        yield Record(text, [span for each in spans for span in _spans(each)], origin)


def _spans(span: Any) -> list[Span]:
    if isinstance(span, list):
        span = dict(zip(("start", "end", "label"), span[:3], strict=True))
    start, end = (_offset(span.get(key, span.get(f"{key}_offset"))) for key in ("start", "end"))
    labels = span["labels"] if "labels" in span else [span["label"]]
    if not all(isinstance(label, str | int) and str(label).strip() for label in labels):
        raise ValueError
    surface = span.get("text")
    surface = surface if isinstance(surface, str) else None
    return [Span(start, end, str(label).strip(), surface) for label in labels]


def _offset(value: Any) -> int:
    if not float(value).is_integer():
        raise ValueError
    return int(float(value))


def _label_studio_task(task: dict[str, Any], origin: str) -> Iterator[Record]:
    attempts = task.get("annotations") or task.get("completions") or []
    done = [each for each in attempts if not (each.get("was_cancelled") or each.get("skipped"))]
    if not done:
        return
    data = task["data"]
    texts = [data["text"]] if "text" in data else [v for v in data.values() if isinstance(v, str)]
    values = [result["value"] for result in done[-1]["result"] if result.get("type") == "labels"]
    yield Record(max(texts, key=len), [span for value in values for span in _spans(value)], origin)


def _spacy_paragraph(paragraph: dict[str, Any], origin: str) -> Record:
    raw = paragraph.get("raw")
    if raw and paragraph.get("entities"):
        return Record(
            raw, [span for each in paragraph["entities"] for span in _spans(each)], origin
        )
    tokens = [token for sentence in paragraph["sentences"] for token in sentence["tokens"]]
    tags = ["O" if token.get("ner") in (None, "", "-") else token["ner"] for token in tokens]
    return tagged_record([token["orth"] for token in tokens], tags, origin, raw)


def read_spacy_binary(content: bytes, name: str) -> list[Record]:
    """Read a spaCy 3 `.spacy` file."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        documents = list(DocBin().from_bytes(content).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{name} is not a spaCy DocBin file. Export it again.") from error
    return [
        Record(
            document.text,
            [Span(span.start_char, span.end_char, span.label_) for span in document.ents],
            f"{name} record {number}",
        )
        for number, document in enumerate(documents, start=1)
    ]
