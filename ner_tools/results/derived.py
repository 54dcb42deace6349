"""Let a corrected entity or reference date decide its row's categories and time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..core.documents import Entity
from ..core.fields import CATEGORY, EVENT_TIME, TEXT, TIME_FIELDS, VALUE_SEPARATOR
from ..core.occurrences import find_values
from ..core.words import split_words
from .categories import Categories
from .dating import Dating
from .record import Location, Result, SourceDocument, StoredRow
from .schema import Layout
from .schema.stored import document_of, entities_in, primary_row, split_values
from .stamp import RETIMED, STALE

#: Some fields, each with its cell and whether that was corrected.
_Cells = tuple[tuple[str, Any, bool], ...]


@dataclass(frozen=True)
class Deriver:
    """Renews the cells that follow from others, unless these were corrected too."""

    layout: Layout
    categories: Categories | None
    dating: Dating | None

    def note(self, rows: Sequence[StoredRow]) -> None:
        """Learn from a stored report how dates are written, which a night's few may not show."""
        if dating := self.dating:
            cells = primary_row(rows).values
            values = {label: split_values(cells.get(n)) for label, n in self.layout.labels.items()}
            document = document_of(rows, self.layout.carried)
            read = _words_alone(document, entities_in("", values), dating.label)
            dating.times.note(*dating.evidence(*read))

    def renewed(self, result: Result, *, is_outdated: bool = False) -> Result:
        """Renew each row. If `is_outdated`, it may have had another table of categories."""
        if not (self.categories or self.dating):
            return result
        locations = list(result.locations)
        alike: dict[_Cells, list[int]] = defaultdict(list)
        for at, each in enumerate(locations):
            row = each.earlier
            if row and (is_outdated or not row.edited.isdisjoint(self._sources)):
                alike[self._source_cells(row, result, is_outdated=is_outdated)].append(at)
        for cells, positions in alike.items():
            derived = self._derived(result, cells)
            for at in positions:
                locations[at] = _with_cells(locations[at], derived)
        return replace(result, locations=locations)

    @cached_property
    def _sources(self) -> list[str]:
        """The fields from which the others follow."""
        return list(filter(None, [*self.layout.labels.values(), self.layout.reference_field]))

    def _source_cells(self, row: StoredRow, result: Result, *, is_outdated: bool) -> _Cells:
        """Return the cells that stand in for the result's entities, reference date and Category."""
        stored = result.document.stored
        # The further rows of a very long text repeat none of its entities.
        is_bare = result.document.text and not row.values.get(TEXT.name)
        if stored and is_bare:
            corrected = {name: row.values.get(name) for name in row.edited}
            row = row._replace(values={**primary_row(stored).values, **corrected})
        has_category = stored and self.categories and (result.has_denial or not is_outdated)
        return tuple(
            (name, row.values.get(name), name in row.edited)
            for name in [*self._sources, *[CATEGORY.name] * bool(has_category)]
            if stored or name in row.edited
        )

    def _derived(self, result: Result, sources: _Cells) -> dict[str, Any]:
        document, labels = result.document, self.layout.labels
        given = {name: cell for name, cell, _ in sources}
        edited = {name for name, _, is_edited in sources if is_edited}
        values = {label: split_values(given[n]) for label, n in labels.items() if n in given}
        read_now = [each for each in result.entities if each.label not in values]
        listed = entities_in(document.text, values)
        entities = [*read_now, *listed]
        cells: dict[str, Any] = {}
        if self.categories:
            judged, names = listed, set[str]()
            if CATEGORY.name in given:
                # The run saw where the text denies a value, which the rows do not tell.
                found = {label: v for label, v in values.items() if labels[label] not in edited}
                names.update(self.categories.of("", entities_in("", found)))
                names.intersection_update(split_values(given[CATEGORY.name]))
                judged = [each for each in listed if each.label not in found]
            judged = [*read_now, *_at_each_mention(document.text, judged)]
            names.update(self.categories.of(document.text, judged))
            ordered = (name for name in self.categories.names if name in names)
            cells[CATEGORY.name] = VALUE_SEPARATOR.join(ordered) or None
        if not self.dating:
            return cells
        is_reworded = labels.get(self.dating.label) in edited
        if is_reworded or self.layout.reference_field in edited:
            carried = list(map(given.get, self.layout.carried, document.carried))
            read = replace(document, carried=carried), entities
            mentions = (each for each in entities if each.label == self.dating.label)
            # The words around corrected ones belong to the mistake.
            if is_reworded or not all(each.end for each in mentions):
                read = _words_alone(*read, self.dating.label)
            time = self.dating.times.resolve(*self.dating.evidence(*read))
            times = time.start, time.precision, time.end, time.hour
            cells |= {each.name: value for each, value in zip(TIME_FIELDS, times, strict=True)}
        return cells


def _at_each_mention(text: str, entities: Sequence[Entity]) -> list[Entity]:
    """A cell does not tell which mention was found, and the text may deny only some."""
    found = find_values(split_words(text), [each.text for each in entities])
    return [
        mention
        for each, spans in zip(entities, found, strict=True)
        for mention in [Entity(a, b, each.label, text[a:b]) for a, b in spans] or [each]
    ]


def _words_alone(
    document: SourceDocument, entities: Sequence[Entity], label: str
) -> tuple[SourceDocument, list[Entity]]:
    """Make a label's values a document's whole text."""
    words = [each.text for each in entities if each.label == label]
    text = ", ".join(words)
    others = [each for each in entities if each.label != label]
    return replace(document, text=text), [*others, *entities_in(text, {label: words})]


def _with_cells(location: Location, derived: Mapping[str, Any]) -> Location:
    row = location.earlier
    assert row
    held = row.edited.union(each.name for each in TIME_FIELDS if EVENT_TIME.name in row.edited)
    cells = {name: value for name, value in derived.items() if name not in held}
    stamp = row.stamp._replace(
        flags=row.stamp.flags & ~STALE | RETIMED * (EVENT_TIME.name in cells)
    )
    return location._replace(earlier=row._replace(values={**row.values, **cells}, stamp=stamp))
