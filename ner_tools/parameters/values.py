"""Turn what a script, a command line or a dialog gives into a parameter's one typed form."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..core.choices import choose
from ..core.errors import ParameterError
from .declaration import Kind, Parameter

#: A value table: `"name value;name value"`, a mapping, or pairs.
Pairs = str | Mapping[str, Any] | Iterable[Any]
#: A path, or an earlier tool's result.
PathLike = str | os.PathLike[str]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_LIST_ITEM = re.compile(r"""(?:(?<![^\s;])(?:'[^']*'|"[^"]*")|[^;])+""")
_NAME_AND_VALUE = re.compile(r"([^\s=]*)[\s=]*(.*)", re.DOTALL)


def is_unset(value: object) -> bool:
    """Tell whether a value is one of the ways in which ArcGIS scripts leave a parameter out."""
    return value is None or (isinstance(value, str) and value.strip() in ("", "#"))


def convert(parameter: Parameter, value: Any) -> Any:
    """Return the value in its kind's form, or the default if it is unset.

    Paths are text, several names or paths a list of text, and a value table a list of pairs.

    Raises:
        ParameterError: The value is missing, or is not of the parameter's kind.
    """
    if is_unset(value) or (isinstance(value, list | tuple | dict) and not value):
        if parameter.required:
            raise ParameterError(parameter.name, f"a value is required. {parameter.help}")
        return parameter.default
    match parameter.kind:
        case Kind.INTEGER | Kind.NUMBER:
            return _number(parameter, value)
        case Kind.BOOLEAN:
            return _boolean(parameter, value)
        case Kind.PAIRS:
            return _pairs(parameter, value)
        case Kind.FIELDS | Kind.LABELS | Kind.TABLES:
            return _items(parameter, value)
    text = _text(parameter, value)
    return choose(parameter.name, text, parameter.choices) if _is_closed(parameter) else text


def _is_closed(parameter: Parameter) -> bool:
    return bool(parameter.choices) and not parameter.open_choices


def _text(parameter: Parameter, value: Any) -> str:
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, str | int | float):
        return str(value).strip()
    raise ParameterError(
        parameter.name, f"expected {parameter.kind.value}, not a {type(value).__name__}."
    )


def _number(parameter: Parameter, value: Any) -> int | float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    whole = parameter.kind is Kind.INTEGER
    if not math.isfinite(number) or (whole and not number.is_integer()):
        raise ParameterError(parameter.name, f"{value!r} is not a {parameter.kind.value}.")
    if parameter.limits and not parameter.limits[0] <= number <= parameter.limits[1]:
        low, high = parameter.limits
        raise ParameterError(parameter.name, f"{value} is not between {low:,} and {high:,}.")
    return int(number) if whole else number


def _boolean(parameter: Parameter, value: Any) -> bool:
    keywords = dict(zip(parameter.keywords or (), (True, False), strict=False))
    words = _TRUTH | keywords
    return words[choose(parameter.name, str(value), words)]


def split_list(text: str) -> list[str]:
    """Split at the semicolons that are not in quotes."""
    return [item.strip() for item in _LIST_ITEM.findall(text) if item.strip()]


def _unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _items(parameter: Parameter, value: Any) -> list[str]:
    if isinstance(value, str):
        return list(map(_unquote, split_list(value)))
    several = isinstance(value, list | tuple)
    return [_text(parameter, item) for item in (value if several else [value])]


def _pairs(parameter: Parameter, value: Any) -> list[tuple[str, str]]:
    if isinstance(value, str):
        value = split_list(value)
    elif isinstance(value, Mapping):
        value = value.items()
    pairs = []
    for row in value if isinstance(value, Iterable) else [value]:
        cells = _NAME_AND_VALUE.findall(row.strip())[0] if isinstance(row, str) else row
        is_pair = isinstance(cells, list | tuple) and len(cells) == 2
        if not is_pair or is_unset(cells[0]) or cells[1] == "":
            raise ParameterError(
                parameter.name,
                "each row needs a name and a value, with rows separated by semicolons, as in "
                f"'{(*parameter.choices, 'name')[0]} value'.",
            )
        name = _unquote(str(cells[0]))
        if _is_closed(parameter):
            name = choose(parameter.name, name, parameter.choices, "a known name")
        if not is_unset(cells[1]):
            pairs.append((name, _unquote(str(cells[1]))))
    return pairs
