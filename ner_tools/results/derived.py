"""Let the entities that the user corrected decide their row's categories and time."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core.documents import Entity
from ..core.fields import CATEGORY, EVENT_TIME, TEXT, TIME_FIELDS, VALUE_SEPARATOR
from .categories import Categories
from .record import Location, Result, SourceDocument, StoredRow
from .schema.stored import entities_in, primary_row, split_values
from .times import EventTime

#: Some labels, each with its cell and whether that was corrected.
_Cells = tuple[tuple[str, Any, bool], ...]


@dataclass(frozen=True)
class Deriver:
    """Renews the cells that follow from others, unless these were corrected too.

    Attributes:
        labels: The name of each label's field.
        date_label: The label whose words state the time, if the output has times.
        time_of: Reads a document's time from its entities.
    """

    labels: Mapping[str, str]
    categories: Categories | None
    date_label: str | None
    time_of: Callable[[SourceDocument, Sequence[Entity]], EventTime]

    def renewed(self, result: Result, *, is_outdated: bool = False) -> Result:
        """Renew each row. If `is_outdated`, it may have had another table of categories."""
        if not (self.categories or self.date_label):
            return result
        locations = list(result.locations)
        alike: dict[_Cells, list[int]] = defaultdict(list)
        for at, each in enumerate(locations):
            row = each.earlier
            if row and (is_outdated or not row.edited.isdisjoint(self.labels.values())):
                alike[self._label_cells(row, result)].append(at)
        for cells, positions in alike.items():
            values = {label: split_values(cell) for label, cell, _ in cells}
            entities = [each for each in result.entities if each.label not in values]
            entities += entities_in(result.document.text, values)
            is_redated = any(label == self.date_label and edited for label, _, edited in cells)
            derived = self._derived(result.document, entities, is_redated=is_redated)
            for at in positions:
                locations[at] = _with_cells(locations[at], derived)
        return replace(result, locations=locations)

    def _label_cells(self, row: StoredRow, result: Result) -> _Cells:
        """Return the cells that stand in for the result's entities."""
        stored, names = result.document.stored, self.labels.values()
        # The further rows of a very long text repeat none of its entities.
        is_bare = result.document.text and not row.values.get(TEXT.name)
        if stored and row.edited.isdisjoint(names) and is_bare:
            row = primary_row(stored)
        return tuple(
            (label, row.values.get(name), name in row.edited)
            for label, name in self.labels.items()
            if stored or name in row.edited
        )

    def _derived(
        self, document: SourceDocument, entities: Sequence[Entity], *, is_redated: bool
    ) -> dict[str, Any]:
        cells: dict[str, Any] = {}
        if self.categories:
            names = self.categories.of(document.text, entities)
            cells[CATEGORY.name] = VALUE_SEPARATOR.join(names) or None
        if is_redated:
            time = self._time(document, entities)
            values = time.start, time.precision, time.end, time.hour
            cells |= {each.name: value for each, value in zip(TIME_FIELDS, values, strict=True)}
        return cells

    def _time(self, document: SourceDocument, entities: Sequence[Entity]) -> EventTime:
        """Read the corrected words alone, as those around them belong to the mistake."""
        words = [each.text for each in entities if each.label == self.date_label]
        text = ", ".join(words)
        others = [each for each in entities if each.label != self.date_label]
        mentions = entities_in(text, {self.date_label or "": words})
        return self.time_of(replace(document, text=text), [*others, *mentions])


def _with_cells(location: Location, derived: Mapping[str, Any]) -> Location:
    row = location.earlier
    assert row
    held = row.edited.union(each.name for each in TIME_FIELDS if EVENT_TIME.name in row.edited)
    cells = {name: value for name, value in derived.items() if name not in held}
    return location._replace(earlier=row._replace(values={**row.values, **cells}))
