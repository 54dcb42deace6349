"""A reference table's columns: their usual names, and a sample of their values."""

import re
import tomllib
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from importlib.resources import files
from itertools import islice

from ...core.fields import cell_text
from ...gis.tables import Table, name_key
from ..places.spellings import without_kind
from ..streets.numbers import MARKERS, postcode_keys
from ..streets.words import Word, every_language

FIELDS: dict[str, dict[str, list[str]]] = {
    section: {role: names.split() for role, names in roles.items()}
    for section, roles in tomllib.loads(
        files(__package__).joinpath("fields.toml").read_text("utf-8")
    ).items()
}
RANGE_PAIRS = (("left_from", "left_to"), ("right_from", "right_to"), ("from", "to"))
#: The role of each kind of marker's number.
MARKER_ROLES = dict(zip(("milepost", "kilometre", "exit"), MARKERS, strict=True))

_ROWS_TO_SAMPLE = 1000
_NO_VALUE = frozenset({"", *FIELDS["values"]["none"]})

#: The columns of each role. Those of `street` or a number are joined; of others, each counts.
Roles = dict[str, list[int]]


def text_of(value: object) -> str:
    """Return a cell as text, without the spaces that pad it."""
    return cell_text(value).strip()


class Sample:
    """The first rows of a table, read only if a role depends on them."""

    def __init__(self, table: Table) -> None:
        self._table = table

    @cached_property
    def _rows(self) -> list[Sequence[object]]:
        return [row.values for row in islice(self._table.rows(), _ROWS_TO_SAMPLE)]

    def values(self, column: int) -> list[str]:
        """Return a column's cells that are not empty."""
        return [text for row in self._rows if is_filled(text := text_of(row[column]))]

    def share(self, column: int, test: Callable[[list[Word]], object]) -> float:
        """Return the share of a column's distinct values whose words pass a test."""
        names = [every_language().tokens(value[:100]).words for value in set(self.values(column))]
        return sum(bool(words and test(words)) for words in names) / max(len(names), 1)

    def repeats(self, part: int, name: int) -> bool:
        """Tell whether most names already hold the word that another column gives."""
        tokens = every_language().tokens
        holds = [
            any(_is_same(word, own) for word in words for own in tokens(text_of(row[name])).words)
            for row in self._rows
            if (words := tokens(text_of(row[part])).words)
        ]
        return 2 * sum(holds) > len(holds)


def _is_same(one: Word, other: Word) -> bool:
    is_same_type = not set(one.types).isdisjoint(other.types)
    return one.core == other.core or is_same_type or one.direction == other.direction != ""


def find_column(table: Table, names: Sequence[str]) -> int | None:
    """Find the first of some fields, though a shapefile may have cut it to ten characters."""
    return table.find([*names, *(name[:10] for name in names)])


def columns_named_as(table: Table, pattern: str) -> list[int]:
    """List the fields whose names fit one of the patterns in fields.toml."""
    fits = re.compile("|".join(FIELDS["patterns"][pattern])).fullmatch
    return [column for column, name in enumerate(table.field_names) if fits(name_key(name))]


def is_filled(cell: str) -> bool:
    """Tell a value from an empty cell, and from a code such as N/A."""
    return cell.casefold() not in _NO_VALUE or cell in FIELDS["values"]["names"]


@lru_cache(10_000)
def areas_cell(towns: str, postcodes: str) -> str:
    """Join a row's areas, each a list with semicolons. "Town of Dover (Kent)" is also Dover."""
    names = [
        name
        for town in towns.split(";")
        for name in (town, without_kind(town.partition("(")[0].strip(), "town"))
    ]
    codes = (key for code in postcodes.split(";") for key in postcode_keys(code))
    return ";".join(dict.fromkeys(filter(is_filled, [*names, *codes])))
