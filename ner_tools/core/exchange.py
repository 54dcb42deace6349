"""Rows passed between a desktop and the engine, for data that only the desktop can reach.

The file is JSON Lines: a header, then `[id, values, GeoJSON geometry or null]` for each row.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .fields import Field

EXCHANGE_SUFFIX = ".nerrows"

ExchangeRow = tuple[Any, Sequence[Any], Any]


@dataclass(frozen=True)
class Header:
    """The table's name for messages, its fields, and its coordinate system if it has shapes."""

    name: str
    fields: Sequence[Field]
    crs: str | None = None


def write_exchange(file: Path, header: Header, rows: Iterable[ExchangeRow]) -> None:
    """Write a table."""
    with file.open("w", encoding="ascii") as out:
        out.write(json.dumps(asdict(header)) + "\n")
        out.writelines(json.dumps(row, default=_as_text) + "\n" for row in rows)


def read_header(file: Path) -> Header:
    """Read a table's description."""
    with file.open(encoding="ascii") as lines:
        header = json.loads(next(lines))
    return Header(header["name"], [Field(**field) for field in header["fields"]], header["crs"])


def read_rows(file: Path) -> Iterator[ExchangeRow]:
    """Read a table's rows."""
    with file.open(encoding="ascii") as lines:
        next(lines)
        yield from map(json.loads, lines)


def _as_text(value: Any) -> str:
    if isinstance(value, bytes | bytearray | memoryview):
        return value.hex()
    return str(value.isoformat() if hasattr(value, "isoformat") else value)
