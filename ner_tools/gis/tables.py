"""An input table, whatever its format."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..core.choices import choose, listed
from ..core.errors import ParameterError
from ..core.fields import Field
from ..core.progress import counted
from .formats import FORMATS, legal_name

UNCALCULATED = "Its formula was never calculated. Open the workbook in Excel, and save it."


class Row(NamedTuple):
    """A row's own id, its values in the order of the fields, and its GeoJSON-like geometry.

    Attributes:
        line: Its number in a spreadsheet, which counts the header, titles and empty rows too.
    """

    id: int
    values: Sequence[Any]
    geometry: Any = None
    line: int | None = None

    @property
    def number(self) -> int:
        """The number by which the user can find it."""
        return self.line or self.id


@dataclass(frozen=True)
class Table:
    """A table that can be read any number of times.

    Attributes:
        name: Its path or layer name, for messages.
        rows: Starts a pass over the rows. Empty values are None.
        crs: The coordinate system of its geometry, if it states one.
        header: Whether a spreadsheet has a row of field names. It is doubtful if the title of an
            only column could as well be its first value.
        uncalculated: For a workbook's fields, the rows' numbers whose formulas have no result.
    """

    name: str
    fields: Sequence[Field]
    rows: Callable[[], Iterator[Row]]
    count: Callable[[], int]
    crs: str | None = None
    header: Literal["present", "absent", "doubtful"] = "present"
    uncalculated: Mapping[str, Collection[int]] = field(default_factory=dict)

    @property
    def warnings(self) -> list[str]:
        """What a reader of the rows should be told."""
        return [
            f"{self.name}: {name} is empty in {counted(len(lines), 'row')}, such as row "
            f"{min(lines)}. {UNCALCULATED}"
            for name, lines in self.uncalculated.items()
        ]

    @property
    def field_names(self) -> list[str]:
        """The names of the fields, in order."""
        return [each.name for each in self.fields]

    def find(self, names: Iterable[str]) -> int | None:
        """Return the position of the first of these names that is a field, in any letter case."""
        own = [name_key(name) for name in self.field_names]
        given = list(names)
        # In a GeoPackage that these tools wrote, Date/Time is Date_Time.
        keys = map(name_key, [*given, *(legal_name(name, FORMATS[".gpkg"]) for name in given)])
        return next((own.index(key) for key in keys if key in own), None)

    def column(self, parameter: str, name: str | None, usual: Sequence[str] = ()) -> int:
        """Return the position of the field that a parameter names, or else of a usual one."""
        position = self._position(parameter, name, usual)
        if (found := self.fields[position]).is_binary:
            raise ParameterError(
                parameter,
                f"{found.name} of {self.name} holds binary data. Name another field, or convert "
                "this one to text.",
            )
        return position

    def _position(self, parameter: str, name: str | None, usual: Sequence[str]) -> int:
        if name in self.field_names:
            return self.field_names.index(name)
        if (position := self.find([name] if name else usual)) is not None:
            return position
        if not name and len(self.fields) == 1 and self.header != "doubtful":
            return 0
        names = listed(self.field_names)
        if self.header == "absent":
            problem = (
                f"{self.name} has no header row. Add one, or name one of its columns: {names}."
            )
        elif name:
            found = choose(parameter, name, self.field_names, f"a field of {self.name}")
            return self.field_names.index(found)
        elif self.header == "doubtful":
            problem = (
                f"the first row of {self.name}, {names!r}, may be a header or a value. If it is a "
                f"header, give it as {parameter}. If not, add a header row."
            )
        else:
            problem = f"name one of the fields of {self.name}: {names}."
        raise ParameterError(parameter, problem)


def name_key(name: str) -> str:
    """Reduce a field's name so that letter case, spaces and underscores do not matter."""
    return "".join(name.replace("_", " ").casefold().split())
