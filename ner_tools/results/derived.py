"""Let a corrected entity or reference date decide its row's categories and time."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..core.documents import Entity
from ..core.fields import CATEGORY, EVENT_TIME, TEXT, TIME_FIELDS, VALUE_SEPARATOR
from .categories import Categories
from .record import Location, Result, SourceDocument, StoredRow
from .schema import Layout
from .schema.stored import entities_in, primary_row, split_values
from .stamp import STALE
from .times import EventTime

#: Some fields, each with its cell and whether that was corrected.
_Cells = tuple[tuple[str, Any, bool], ...]


@dataclass(frozen=True)
class Deriver:
    """Renews the cells that follow from others, unless these were corrected too.

    Attributes:
        date_label: The label whose words state the time, if the output has times.
        time_of: Reads a document's time from its entities.
    """

    layout: Layout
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
            if row and (is_outdated or not row.edited.isdisjoint(self._sources)):
                alike[self._source_cells(row, result)].append(at)
        for cells, positions in alike.items():
            derived = self._derived(result, cells)
            for at in positions:
                locations[at] = _with_cells(locations[at], derived)
        return replace(result, locations=locations)

    @cached_property
    def _sources(self) -> list[str]:
        """The fields from which the others follow."""
        return list(filter(None, [*self.layout.labels.values(), self.layout.reference_field]))

    def _source_cells(self, row: StoredRow, result: Result) -> _Cells:
        """Return the cells that stand in for the result's entities and its reference date."""
        stored = result.document.stored
        # The further rows of a very long text repeat none of its entities.
        is_bare = result.document.text and not row.values.get(TEXT.name)
        if stored and is_bare:
            corrected = {name: row.values.get(name) for name in row.edited}
            row = row._replace(values={**primary_row(stored).values, **corrected})
        return tuple(
            (name, row.values.get(name), name in row.edited)
            for name in self._sources
            if stored or name in row.edited
        )

    def _derived(self, result: Result, sources: _Cells) -> dict[str, Any]:
        document, labels = result.document, self.layout.labels
        given = {name: cell for name, cell, _ in sources}
        edited = {name for name, _, is_edited in sources if is_edited}
        values = {label: split_values(given[n]) for label, n in labels.items() if n in given}
        entities = [each for each in result.entities if each.label not in values]
        entities += entities_in(document.text, values)
        cells: dict[str, Any] = {}
        if self.categories:
            names = self.categories.of(document.text, entities)
            cells[CATEGORY.name] = VALUE_SEPARATOR.join(names) or None
        is_reworded = labels.get(self.date_label or "") in edited
        if is_reworded or self.layout.reference_field in edited:
            carried = list(map(given.get, self.layout.carried, document.carried))
            time = self._time(replace(document, carried=carried), entities, is_reworded=is_reworded)
            times = time.start, time.precision, time.end, time.hour
            cells |= {each.name: value for each, value in zip(TIME_FIELDS, times, strict=True)}
        return cells

    def _time(
        self, document: SourceDocument, entities: Sequence[Entity], *, is_reworded: bool
    ) -> EventTime:
        """Read corrected words alone, as those around them belong to the mistake."""
        mentions = [each for each in entities if each.label == self.date_label]
        if not is_reworded and all(each.end for each in mentions):
            return self.time_of(document, entities)
        words = [each.text for each in mentions]
        text = ", ".join(words)
        others = [each for each in entities if each.label != self.date_label]
        mentions = entities_in(text, {self.date_label or "": words})
        return self.time_of(replace(document, text=text), [*others, *mentions])


def _with_cells(location: Location, derived: Mapping[str, Any]) -> Location:
    row = location.earlier
    assert row
    held = row.edited.union(each.name for each in TIME_FIELDS if EVENT_TIME.name in row.edited)
    cells = {name: value for name, value in derived.items() if name not in held}
    stamp = row.stamp._replace(flags=row.stamp.flags & ~STALE)
    return location._replace(earlier=row._replace(values={**row.values, **cells}, stamp=stamp))
