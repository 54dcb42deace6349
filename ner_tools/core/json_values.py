"""Parse JSON and JSON Lines, with errors that name the line."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from .errors import InputError
from .limits import MOST_JSON_DEPTH

_VALUE_START = re.compile(r"[^\s\ufeff\x1a\x1e]")


def with_distinct_keys(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    """Make a record in which no value replaces another: a repeat of `a` becomes `a_1`."""
    record = dict(pairs)
    if len(record) == len(pairs):
        return record
    taken, record, n_repeats = set(record), {}, Counter[str]()
    for key, value in pairs:
        name = key
        while name in record or (name != key and name in taken):
            n_repeats[key] += 1
            name = f"{key}_{n_repeats[key]}"
        record[name] = value
    return record


# Hand-made files have line breaks and tabs within their strings.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=with_distinct_keys)


def json_values(content: str, name: object, first_line: int = 1) -> Iterator[Any]:
    """Yield the top-level values of a text: one, one a line, or several that follow each other."""
    position = 0
    while found := _VALUE_START.search(content, position):
        start = found.start()
        try:
            value, position = _DECODER.raw_decode(content, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name}, line {first_line - 1 + error.lineno}, is not valid JSON: {error.msg}. "
                "Mend that line, or export the file again."
            ) from error
        except (RecursionError, ValueError) as error:
            raise _too_deep(name) from error
        n_brackets = content.count("[", start, position) + content.count("{", start, position)
        if n_brackets > MOST_JSON_DEPTH and _depth(value) > MOST_JSON_DEPTH:
            raise _too_deep(name)
        yield value


def _too_deep(name: object) -> InputError:
    return InputError(
        f"{name} is nested too deeply: the limit is {MOST_JSON_DEPTH} levels. Export it again."
    )


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [
            inner for each in level for inner in (each.values() if isinstance(each, dict) else each)
        ]
    return depth
