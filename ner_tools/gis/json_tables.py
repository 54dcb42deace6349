"""JSON and JSON Lines as tables: a row for each record, and a field for each key."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.encodings import UNREADABLE, file_encoding
from ..core.errors import InputError
from ..core.fields import TEXT, Field, FieldType
from ..core.json_values import json_values, with_distinct_keys
from ..core.limits import MOST_JSON_BYTES, MOST_JSON_FIELDS
from .cells import as_cell, common_type, flattened, value_type
from .formats import unique_names
from .tables import Row, Table, name_key

_KEY_FIELD = "Key"
_PAGE_KEYS = ("data", "items", "records", "results", "statuses", "value")
# What a service sends beside its records, such as the posts that they quote.
_CONTEXT_KEYS = ("includes.", "included")


class HoldsFeatures(Exception):  # noqa: N818
    """The file is GeoJSON or Esri JSON, which GDAL reads."""


def open_json_table(file: Path, expected: Iterable[str], encoding: str | None) -> Table:
    """Open a table. `expected` names tell the records from an envelope around them.

    Raises:
        HoldsFeatures: It is a layer.
    """
    keys, codec = set(map(name_key, expected)), file_encoding(file, encoding)
    by_line = _is_json_lines(file, codec)
    if not by_line and file.stat().st_size > MOST_JSON_BYTES:
        raise InputError(
            f"{file} is over the limit of {MOST_JSON_BYTES >> 20} MB. Save it as JSON Lines, with "
            "one record a line."
        )

    spellings: dict[str, str] = {}

    def records() -> Iterator[dict[str, Any]]:
        for value in _top_values(file, codec, by_line=by_line):
            for record in _records(value, keys, file, is_whole_file=not by_line):
                yield _respelled(with_distinct_keys(list(flattened(record))), spellings)

    types: dict[str, set[FieldType | None]] = defaultdict(set)
    count = 0
    for record in records():
        count += 1
        for name, value in record.items():
            types[name].add(value_type(value))
        if len(types) > MOST_JSON_FIELDS:
            raise InputError(
                f"{file} has over {MOST_JSON_FIELDS:,} different keys, which is the limit. Export "
                "only the fields that you need."
            )
    if not types:
        raise InputError(f"{file} is empty. It needs a list of records, or one record a line.")
    # A nested record that is sometimes null is not a field of its own.
    parents = {name.rpartition(".")[0] for name in types}
    columns = {
        name: common_type(found)
        for name, found in types.items()
        if any(found) or name not in parents
    }

    def rows() -> Iterator[Row]:
        for number, record in enumerate(records(), start=1):
            yield Row(number, [as_cell(record.get(name), kind) for name, kind in columns.items()])

    fields = list(map(Field, unique_names(list(columns)), columns.values()))
    return Table(str(file), fields, rows, lambda: count)


def _respelled(record: dict[str, Any], spellings: dict[str, str]) -> dict[str, Any]:
    """Give each key the letter case in which it first came, unless the record has both."""
    respelled = {
        spellings.setdefault(name.casefold(), name): value for name, value in record.items()
    }
    return respelled if len(respelled) == len(record) else record


def _is_json_lines(file: Path, codec: str) -> bool:
    with file.open(encoding=codec, errors="replace") as stream:
        lines = iter(lambda: stream.readline(MOST_JSON_BYTES), "")
        first_two = list(islice(filter(str.strip, lines), 2))
    try:
        return len(first_two) == 2 and json.loads(first_two[0]) is not None
    except (ValueError, RecursionError):
        return False


def _top_values(file: Path, codec: str, *, by_line: bool) -> Iterator[Any]:
    with file.open(encoding=codec) as stream:
        try:
            for number, content in enumerate(stream if by_line else [stream.read()], start=1):
                yield from json_values(content, file, number)
        except UnicodeError as error:
            raise InputError(f"{file} {UNREADABLE}.") from error


def _records(value: Any, keys: set[str], file: Path, *, is_whole_file: bool) -> Iterator[Any]:
    if isinstance(value, dict):
        value = _unwrapped(value, keys, is_whole_file=is_whole_file)
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, dict | str):
            raise InputError(
                f"{file} holds values without field names. Each record must be an object, as in "
                '{"Text": "Fire in Dover"}.'
            )
        yield {TEXT.name: item} if isinstance(item, str) else item


def _unwrapped(top: dict[str, Any], keys: set[str], *, is_whole_file: bool) -> list[Any]:
    """Return the records of an object, which may be one itself."""

    def is_expected(names: Iterable[str]) -> bool:
        return not keys.isdisjoint(map(name_key, names))

    match top:
        case {"features": [{"geometry": _}, *_]} | {"type": "Feature"}:
            raise HoldsFeatures
        case {"features": [{"attributes": _}, *_] as features} if "fields" not in top:
            return [each.get("attributes") if isinstance(each, dict) else each for each in features]
        case {"features": [{"attributes": _}, *_]}:
            raise HoldsFeatures
        case {"meta": {"view": {"columns": [{"name": _}, *_] as columns}}, "data": list(rows)}:
            # Socrata's open data portals.
            names = [each.get("name") for each in columns]
            return _unwrapped({"columns": names, "data": rows}, keys, is_whole_file=is_whole_file)
        case {"columns": [str(), *_] as names, "data": [list(), *_] as rows}:
            # A row with more cells than names stays a list, which the caller refuses.
            named = [
                dict(zip(names, row, strict=False)) if len(row) <= len(names) else row
                for row in rows
            ]
            index = top.get("index")
            return _indexed(index, named) if isinstance(index, list) else named
    values = dict(flattened(top))
    if is_expected(name for name, value in values.items() if not isinstance(value, list)):
        return [top]
    # A service's answer has its records under a key. A post also has lists, such as its hashtags.
    lists = {
        name: value
        for name, value in values.items()
        if value and isinstance(value, list) and isinstance(value[0], dict)
        if is_whole_file or name in _PAGE_KEYS
    }
    wanted = {
        name: records
        for name, records in lists.items()
        if not name.startswith(_CONTEXT_KEYS)
        if any(is_expected(dict(flattened(each))) for each in records if isinstance(each, dict))
    }
    if len(wanted) > 1:
        return [_keyed(name, each) for name, records in wanted.items() for each in records]
    if wanted:
        return wanted.popitem()[1]
    if is_whole_file and top and all(isinstance(each, dict | list) for each in top.values()):
        if is_expected(top):
            return _from_columns(top)
        are_records = all(isinstance(each, dict) for each in top.values())
        if are_records and (
            not lists or any(is_expected(dict(flattened(v))) for v in top.values())
        ):
            return [_keyed(key, record) for key, record in top.items()]
    return max(lists.values(), key=len) if lists else [top]


def _keyed(key: Any, record: Any) -> Any:
    """Keep the key under which a record stood, as a field."""
    is_record = isinstance(record, dict)
    return with_distinct_keys([(_KEY_FIELD, key), *record.items()]) if is_record else record


def _from_columns(columns: dict[str, Any]) -> list[Any]:
    """Transpose a list or an object for each field, which is how pandas saves a table."""
    records: dict[Any, dict[str, Any]] = defaultdict(dict)
    for name, cells in columns.items():
        for row, value in cells.items() if isinstance(cells, dict) else enumerate(cells):
            records[row][name] = value
    return _indexed(list(records), list(records.values()))


def _indexed(index: list[Any], records: list[Any]) -> list[Any]:
    """Keep pandas' index as a field, unless it only numbers the rows."""
    if len(index) != len(records) or list(map(str, index)) == list(map(str, range(len(index)))):
        return records
    return list(map(_keyed, index, records))
