"""An existing table as it was read, and the changes to make in it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.errors import OutputError
from ..core.fields import Field
from .projection import Point

Values = Mapping[str, Any]


class ExistingRow(NamedTuple):
    """A row's id, the values that were asked for, and its point in WGS 84.

    Outside a GeoPackage or a geodatabase the id is a position, which an amendment may change.
    """

    id: int
    values: Values
    point: Point | None


@dataclass(frozen=True)
class ExistingTable:
    """Some fields of an existing output.

    Attributes:
        fields: All of the table's fields.
        names: The names of those that were read. A spreadsheet's values are all text.
        rows: Read as they are asked for. A GeoPackage is locked until the last one.
        state: Changes whenever the table does.
    """

    fields: Sequence[Field]
    names: Sequence[str]
    rows: Iterator[ExistingRow]
    has_points: bool
    state: str


@dataclass(frozen=True)
class Amendment:
    """Changes to a table, by the ids of its rows. Points are in WGS 84.

    Attributes:
        state: That of the `ExistingTable` from which the ids come.
        fields: The fields that the values name. Those that the table lacks are added.
        changed: New values. A row's other values and its point stay.
        moved: New points. In a spreadsheet, Longitude and Latitude are the point.
    """

    state: str
    fields: Sequence[Field] = ()
    removed: Collection[int] = ()
    changed: Mapping[int, Values] = field(default_factory=dict)
    moved: Mapping[int, Point | None] = field(default_factory=dict)
    appended: Sequence[tuple[Values, Point | None]] = ()

    def edited_ids(self) -> list[int]:
        """List the rows that stay, with new values or a new point."""
        return sorted({*self.changed, *self.moved}.difference(self.removed))


def wrong_type(field_name: str) -> OutputError:
    """Word the refusal of a value that its field would change."""
    return OutputError(
        f"A new value does not fit the type of the output's field {field_name}, so nothing was "
        "changed. Make that a text field, or write a new output."
    )
