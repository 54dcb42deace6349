"""The labels within a JSON record, under the names that labelling tools and corpora use."""

import ast
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ..gis.cells import flattened
from .records import LeftOut, Span, Value

Label = Span | Value | LeftOut

LABEL_LIST_KEYS = ("labels", "label", "entities", "spans", "ents", "annotations", "completions")
#: These name whose labels a record or a row has.
ANNOTATOR_KEYS = (
    "annotator annotatorid annotatorname annotatedby labeler labeller labeledby labelledby "
    "completedby sessionid"
)
BARE_NAME = LeftOut("plain names in a list of labels, such as the class of a whole text")
WITHDRAWN = LeftOut("labels that their labeller or a reviewer rejected")
PREDICTIONS = re.compile(r".*(predict|suggest).*|pred.*")

_START_KEYS = (
    "start startoffset startchar charstart begin beginoffset startindex startidx startpos "
    "startposition offsetstart spanstart from offset"
)
_END_KEYS = (
    "end endoffset endchar charend endindex endidx endpos endposition offsetend spanend stop to"
)
_PAIR_KEYS = "span offsets offset indices position range"
_LABEL_KEYS = (
    "labels label hypertextlabels htmllabels taxonomy entitytype entitygroup entitylabel "
    "labelname type tag category class displayname entity obj extractionclass categories"
)
_SURFACE_KEYS = "text value mention surface word quote entity name extractiontext"
_OFFSET = re.compile(r"(0|[1-9]\d{0,7})(\.0)?")
# These hold offsets too, but not a person's labels of entities.
_OTHER_LISTS = re.compile(
    rf"{PREDICTIONS.pattern}|.*(token|relation).*|.*meta(data)?|sent(ence)?s|words|links"
)
_VERDICT_KEYS = "answer status state decision verdict review reviewstatus lastaction".split()
_AGAINST = re.compile(
    r"(reject|ignor|discard|delet|skip|declin|incorrect|wrong|invalid)p?e?d?(?![a-z])"
)
_FLAGS_FOR = "accept accepted approved correct iscorrect valid isvalid".split()
_FLAGS_AGAINST = "deleted isdeleted rejected isrejected killed skipped wascancelled".split()
_MARK_KEYS = frozenset({*_VERDICT_KEYS, *_FLAGS_FOR, *_FLAGS_AGAINST})
# A post's own "entities" are its hashtags and links.
_POST_PARTS = frozenset({"hashtags", "urls", "user_mentions"})


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """Reduce a key, so that start_offset, startOffset and Start Offset are one."""
    return re.sub(r"[\W_]+", "", name.casefold())


def keyed(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return a record under reduced keys."""
    return {key_of(name): value for name, value in record.items()}


def first_key(record: Mapping[str, Any], keys: str) -> str | None:
    """Return the first of the space-separated keys under which a record has a value."""
    return next((key for key in keys.split() if record.get(key) not in (None, "")), None)


def has_label(record: Mapping[str, Any]) -> bool:
    """Tell whether a record, under reduced keys, names a label."""
    return first_key(record, _LABEL_KEYS) is not None


def has_position(record: Mapping[str, Any]) -> bool:
    """Tell whether a record, under reduced keys, gives offsets."""
    return first_key(record, f"{_START_KEYS} {_PAIR_KEYS} points") is not None


def has_span_keys(record: Mapping[str, Any]) -> bool:
    """Tell whether a record, under reduced keys, is itself one span."""
    edges = (first_key(record, keys) for keys in (_START_KEYS, f"{_END_KEYS} length"))
    # A report's own start and end are times, such as 0730.
    are_offsets = all(key and _OFFSET.fullmatch(str(record[key]).strip()) for key in edges)
    has_lists = any(
        record.get(key) and _is_span(record[key][0])
        for key in LABEL_LIST_KEYS
        if isinstance(record.get(key), list)
    )
    return are_offsets and has_label(record) and not has_lists


def is_withdrawn(record: Mapping[str, Any]) -> bool:
    """Tell whether a label or an annotation, under reduced keys, is marked as not right."""
    said = {key: str(value).strip().lower() for key, value in record.items() if key in _MARK_KEYS}
    return bool(said) and (
        any(_AGAINST.match(said.get(key, "")) for key in _VERDICT_KEYS)
        or any(said.get(key) in ("false", "no", "0") for key in _FLAGS_FOR)
        or any(said.get(key) in ("true", "yes", "1") for key in _FLAGS_AGAINST)
    )


def parsed_cell(cell: Any) -> Any:
    """Return the list or record that a text spells, and any other value as it is."""
    if isinstance(cell, str) and re.match(r"\s*(\[\s*([\[{(]|\]$)|\{\s*[\"'])", cell):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        # pandas writes a list as Python does.
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            return json.loads(json.dumps(ast.literal_eval(cell)))
    return cell


def label_lists(record: Mapping[str, Any]) -> dict[str, list[Label]]:
    """Return a record's labels, by the reduced key that holds them.

    Raises:
        KeyError, TypeError, ValueError: One of the usual keys holds something else.
    """
    found: dict[str, list[Label]] = {}
    for key, given in keyed(record).items():
        content = parsed_cell(given) if key in LABEL_LIST_KEYS else given
        if content is None and key in LABEL_LIST_KEYS:
            found[key] = []
        if _may_hold_labels(key, content) and (key in LABEL_LIST_KEYS or _are_spans(content)):
            found[key] = list(_labels(content))
    return found or _nested_list(record)


def _nested_list(record: Mapping[str, Any]) -> dict[str, list[Label]]:
    """Find the labels deep within a record. Of several such lists, nothing tells which to learn."""
    lists = {
        keys: content
        for name, content in flattened(record)
        if isinstance(content, list) and "." in name
        if not any(map(_OTHER_LISTS.fullmatch, keys := tuple(map(key_of, name.split(".")))))
    }
    if filled := [keys for keys, content in lists.items() if _are_spans(content)]:
        return {keys[0]: list(_labels(lists[keys])) for keys in filled if len(filled) == 1}
    return {keys[0]: [] for keys in lists if keys[-1] in LABEL_LIST_KEYS and not lists[keys]}


def unread_lists(record: Mapping[str, Any], read: Collection[str]) -> dict[str, bool]:
    """Return the keys whose content could be labels of an unknown shape, and if it has offsets."""
    return {
        key: _has_offsets(content)
        for key, content in keyed(record).items()
        if content and key not in read
        if key in LABEL_LIST_KEYS or _may_hold_labels(key, content)
    }


def _may_hold_labels(key: str, content: Any) -> bool:
    is_post_part = isinstance(content, dict) and not _POST_PARTS.isdisjoint(content)
    return isinstance(content, list | dict) and not (is_post_part or _OTHER_LISTS.fullmatch(key))


def _has_offsets(content: Any) -> bool:
    """Tell whether a list has an entry with two whole numbers, as a span of any shape has."""
    entries = (each for each in content if isinstance(each, list | dict))
    cells = (each if isinstance(each, list) else dict(flattened(each)).values() for each in entries)
    return any(sum(type(cell) is int for cell in own) > 1 for own in cells)


def _are_spans(content: Any) -> bool:
    return isinstance(content, list) and any(map(_is_span, content))


def _is_span(item: Any) -> bool:
    if isinstance(item, list):
        kinds = [type(each) for each in item[:3]]
        return kinds in ([int, int, str], [str, int, int])
    if not isinstance(item, dict):
        return False
    item = _with_position(keyed(item))
    return has_position(item) and has_label(item)


def _with_position(item: dict[str, Any]) -> dict[str, Any]:
    """Lift offsets out of a record of their own, as in {"span": {"begin": 0, "end": 4}}."""
    if first_key(item, _START_KEYS):
        return item
    inner = {key_of(name.rpartition(".")[2]): value for name, value in flattened(item)}
    return inner | {key: value for key, value in item.items() if not isinstance(value, dict)}


def _labels(content: Sequence[Any] | Mapping[str, Any]) -> Iterator[Label]:
    if not isinstance(content, Mapping):
        for item in content:
            yield from [BARE_NAME] if isinstance(item, str) else read_label(item)
    elif not keyed(content).keys().isdisjoint(LABEL_LIST_KEYS):
        for labels in label_lists(content).values():
            yield from labels
    else:
        for label, members in content.items():
            yield from _grouped(label, members)


def _grouped(label: str, members: Any) -> Iterator[Label]:
    """Read what is listed under a label's name: values, offsets, or offsets by value."""
    if isinstance(members, dict):
        for surface, places in members.items():
            yield from (Span(_offset(start), _offset(end), label, surface) for start, end in places)
        return
    for member in members if isinstance(members, list) else filter(None, [members]):
        if isinstance(member, str):
            yield Value(label, member)
        elif isinstance(member, list):
            yield from read_label([*member[:2], label])
        else:
            yield from read_label({"label": label, **member})


def read_label(item: Any) -> list[Label]:
    """Read one entry, which may give its words several labels.

    Raises:
        KeyError, TypeError, ValueError: It is not a label.
    """
    item = _as_keyed(item)
    label_key = first_key(item, _LABEL_KEYS)
    if label_key is None:
        raise KeyError("label")
    if is_withdrawn(item):
        return [WITHDRAWN]
    given = item.pop(label_key)
    names = given if isinstance(given, list) else [given]
    # Label Studio's taxonomy gives a path, whose last name is the label.
    names = [each[-1] if isinstance(each, list) else each for each in names]
    names = [
        each.get("name", each.get("value")) if isinstance(each, dict) else each for each in names
    ]
    if not all(isinstance(name, str | int) and str(name).strip() for name in names):
        raise ValueError
    labels = [str(name).strip() for name in names]
    places = [keyed(each) for each in item["points"]] if "points" in item else [item]
    return [_placed(place, label) for place in places for label in labels]


def _as_keyed(item: Any) -> dict[str, Any]:
    match item:
        case [str(surface), str(label)]:
            return {"text": surface, "label": label}
        case [str(label), int(start), int(end)]:
            return {"start": start, "end": end, "label": label}
        case [str(surface), int(start), int(end), label] | [
            str(surface),
            str(label),
            int(start),
            int(end),
        ]:
            return {"start": start, "end": end, "label": label, "text": surface}
        case [int(), int(start), int(end), str(label)] | [start, end, label, *_]:
            return {"start": start, "end": end, "label": label}
        case {"value": dict(value)}:
            marks = {key: each for key, each in keyed(item).items() if key in _MARK_KEYS}
            return marks | keyed(value)
        case dict():
            return _with_position(keyed(item))
    raise TypeError


def _placed(item: Mapping[str, Any], label: str) -> Span | Value:
    surfaces = (item.get(key) for key in _SURFACE_KEYS.split())
    surface = next((each for each in surfaces if isinstance(each, str) and each), None)
    pair = next((item[key] for key in _PAIR_KEYS.split() if isinstance(item.get(key), list)), None)
    start_key, end_key = first_key(item, _START_KEYS), first_key(item, _END_KEYS)
    # In Label Studio's HTML view, start and end are XPaths.
    is_path = str(item.get("start")).startswith("/") or "globaloffsets" in item
    if surface and (is_path or not (start_key or pair)):
        return Value(label, surface.replace("\\n", "\n"))
    if pair:
        start, end = map(_offset, pair)
    else:
        start = _offset(item[start_key or "start"])
        end = _offset(item[end_key]) if end_key else start + _offset(item["length"])
    # Under another key than `text`, words of another length are a normal form or a name.
    is_verbatim = surface and (surface == item.get("text") or abs(len(surface) - end + start) < 2)
    return Span(start, end, label, surface if is_verbatim else None)


def _offset(value: Any) -> int:
    if not float(value).is_integer():
        raise ValueError
    return int(float(value))
