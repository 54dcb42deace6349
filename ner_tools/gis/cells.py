"""Python's values as a table's cells, for formats that nest or have types of their own."""

import datetime
import decimal
import json
import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..core.fields import VALUE_SEPARATOR, FieldType

_INTEGER_RANGE = range(-(2**63), 2**63)
# Below this, a real number keeps at least three decimals.
_LARGEST_ROUNDED = 10**12


def flattened(record: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield a record's values by name. Those of a nested record get names like `user.name`."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def value_type(value: Any) -> FieldType | None:
    """Return the type of field that can hold a value, or None if the value is empty."""
    if isinstance(value, str):
        return "text" if value else None
    if isinstance(value, int):
        return "integer" if value in _INTEGER_RANGE else "text"
    if isinstance(value, float):
        return "real" if math.isfinite(value) else None
    if isinstance(value, decimal.Decimal):
        return _decimal_type(value) if value.is_finite() else None
    if isinstance(value, datetime.date):
        return "datetime" if isinstance(value, datetime.datetime) else "date"
    return None if value is None else "text"


def _decimal_type(value: decimal.Decimal) -> FieldType:
    """Databases export ids as decimals, whose last digits a real number would lose."""
    if int(value.as_tuple().exponent) >= 0:
        return "integer" if int(value) in _INTEGER_RANGE else "text"
    is_exact = decimal.Decimal(repr(float(value))) == value
    return "real" if is_exact or abs(value) < _LARGEST_ROUNDED else "text"


def common_type(types: Collection[FieldType | None]) -> FieldType:
    """Return the type of a field whose values have these types."""
    present = {each for each in types if each}
    if len(present) == 1:
        return present.pop()
    return "real" if present == {"integer", "real"} else "text"


def as_cell(value: Any, field_type: FieldType) -> Any:
    """Convert a value for a field. A list of plain values is joined, and any other is JSON."""
    if value_type(value) is None:
        return None
    if field_type == "integer":
        return int(value)
    if field_type == "real":
        return float(value)
    if isinstance(value, bytes):
        return value.hex() or None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    value = _nested(value) if hasattr(value, "tolist") else value
    value = sorted(value, key=str) if isinstance(value, set | frozenset) else value
    if isinstance(value, list | tuple) and all(isinstance(v, str | int | float) for v in value):
        return VALUE_SEPARATOR.join(map(str, value)) or None
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=_nested)
    return str(value)


def _nested(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
