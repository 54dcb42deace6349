"""Recognise one of our outputs, and read its documents back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice, pairwise
from operator import itemgetter
from typing import Any

from ...core import fields as own
from ...core.documents import Entity, without_overlaps
from ...core.fields import Field
from ...core.shelf import Shelf
from ...gis.projection import Point
from ...gis.tables import Table
from ..record import Result, SourceDocument, StoredRow
from ..stamp import (
    CATEGORISED,
    FieldNames,
    Stamp,
    document_part,
    id_key,
    names_source,
    plain,
)
from ..times import EventTime
from .edits import RowReader, location_of, with_points
from .grouping import split_documents
from .names import DEFAULT_ADDRESS_FIELDS, label_fields, stored_names

_OWN_NAMES = [field.name for field in own.OWN_FIELDS]
_ROWS_SAMPLED = 100

#: A row's number, values and point.
_Row = tuple[int, Sequence[Any], Point | None]


def recognise(table: Table) -> "StoredTable | None":
    """Return a table as one of our outputs, or None if it is the user's own."""
    present = stored_names(_OWN_NAMES, table.field_names)

    def has(*fields: Field) -> bool:
        return all(field.name in present for field in fields)

    if has(own.SOURCE_ID, own.STAMP):
        column = table.field_names.index(present[own.STAMP.name])
        cells = [row.values[column] for row in islice(table.rows(), _ROWS_SAMPLED)]
        stamped = next(filter(Stamp.decode, cells), "")
        if stamped or not cells:
            return StoredTable(table, stamped)
    # Version 0.1 wrote no stamp.
    is_ours = has(own.SOURCE_ID, *own.OUTCOME_FIELDS, *own.POINT_FIELDS) or _is_extraction(table)
    return StoredTable(table, "") if is_ours else None


def _is_extraction(table: Table) -> bool:
    """Test for an output without points, in which only failed rows have a status or a message."""
    names = table.field_names
    if (own.SOURCE_ID.name, own.FILENAME.name) not in pairwise(
        names
    ) or own.STATUS.name not in names:
        return False
    at = names.index(own.STATUS.name)
    return names[at + 1 : at + 2] == [own.MESSAGE.name] and all(
        row.values[at] == "E" or not any(row.values[at : at + 2]) for row in table.rows()
    )


class StoredTable:
    """One of our outputs, in any format and after any editing.

    Attributes:
        fields: Its fields. Ours have their full names, whatever the format made of them.
        labels: The name of each label's field.
        address_fields: The fields that were geocoded, or that would be by default.
        filed_field: The field that Extract tried before the text, if there is one.
        carried: The names of the fields that came from the input, or that the user added.
        is_located: Whether it has a row for each address, rather than for each document.
    """

    def __init__(self, table: Table, stamp: str) -> None:
        self.table = table
        recorded, flags = FieldNames.decode(stamp), (Stamp.decode(stamp) or Stamp()).flags
        ours = self._own_names(table, is_categorised=bool(flags & CATEGORISED))
        self.fields = [replace(each, name=ours.get(each.name, each.name)) for each in table.fields]
        names = [each.name for each in self.fields]
        self.own = frozenset(ours.values())
        self.is_located = any(
            each.name in self.own for each in (own.IS_PRIMARY, own.LONGITUDE, own.LOCATED_BY)
        )
        self.adjacent_labels = self._adjacent_labels(names)
        self.labels = self._labels(names, recorded.labels)
        addresses = stored_names(recorded.addresses or DEFAULT_ADDRESS_FIELDS, names)
        wanted = [
            addresses[n] for n in recorded.addresses or DEFAULT_ADDRESS_FIELDS if n in addresses
        ]
        self.address_fields = wanted if recorded.addresses else wanted[:1]
        filed = stored_names([recorded.filed], names) if recorded.filed else {}
        self.filed_field = filed.get(recorded.filed, "")
        known = {*self.own, *self.labels.values()}
        self.carried = [name for name in names if name not in known]

    @staticmethod
    def _own_names(table: Table, *, is_categorised: bool) -> dict[str, str]:
        """Map its names to ours. A carried field may be named like one that it lacks."""
        found = stored_names(_OWN_NAMES, table.field_names)
        # A copy may start with its GIS's own key, such as fid or OBJECTID.
        after_id = (table.find([own.SOURCE_ID.name]) or 0) + 1
        is_extraction = own.FILENAME.name in found and table.find([own.FILENAME.name]) == after_id
        lacking: list[Field] = [] if is_extraction else [own.FILENAME]
        lacking += [own.CATEGORY] * (not is_categorised)
        if own.IS_PRIMARY.name not in found and own.LOCATED_BY.name not in found:
            lacking += own.LOCATION_FIELDS
        if not all(field.name in found for field in own.AREA_FIELDS):
            lacking += own.AREA_FIELDS
        return {
            stored: name
            for name, stored in found.items()
            if not any(name == each.name for each in lacking)
        }

    def _adjacent_labels(self, names: list[str]) -> list[str]:
        """Return the fields between Filename and Status."""
        if not {own.FILENAME.name, own.STATUS.name} <= self.own:
            return []
        between = names[names.index(own.FILENAME.name) + 1 : names.index(own.STATUS.name)]
        # Version 0.1 put a rematched table's times and carried fields before its status.
        if own.EVENT_TIME.name in between:
            between = between[: between.index(own.EVENT_TIME.name)]
        return [name for name in between if name not in _OWN_NAMES or name == own.CATEGORY.name]

    def _labels(self, names: list[str], renamed: Sequence[str]) -> dict[str, str]:
        """Give each label's field the label's own spelling."""
        between = self.adjacent_labels
        written = [each.name for each in label_fields(renamed, categorised=True)]
        stored = stored_names(
            written, [name for name in names if name not in self.own or name in between]
        )
        label_of = {stored.get(name): label for name, label in zip(written, renamed, strict=True)}
        return {
            label_of.get(name, name): name for name in dict.fromkeys([*between, *stored.values()])
        }

    def documents(self) -> Iterator[Sequence[StoredRow]]:
        """Yield each document's rows, in the order of their first ones. Two reports never merge."""
        names = [each.name for each in self.fields]
        reader = RowReader(
            self.table.name,
            self.fields,
            present=names,
            label_fields=list(self.labels.values()),
            address_fields=self.address_fields,
            date_fields=[each.name for each in self.fields if each.type == "date"],
            is_located=self.is_located,
            has_shapes=bool(self.table.crs),
        )

        def read(number: int, values: Sequence[Any], point: Point | None) -> StoredRow:
            return reader.read(number, dict(zip(names, values, strict=True)), point)

        rows = ((row.number, row.values, point) for row, point in with_points(self.table))
        if not self.is_located:
            yield from ([read(*row)] for row in rows)
            return
        # The hash of a report's content tells it from another of the same id.
        parts = [(own.SOURCE_ID, id_key), (own.FILENAME, plain), (own.STAMP, document_part)]
        columns = [(names.index(each.name), part) for each, part in parts if each.name in self.own]
        added: dict[str, list[StoredRow]] = defaultdict(list)

        def written() -> Iterator[tuple[str, _Row]]:
            for row in rows:
                identifier, *origin = [part(row[1][column]) for column, part in columns]
                if not any(origin) and (by_hand := read(*row)).is_added:
                    added[identifier].append(by_hand)
                else:
                    # A row that was added by hand has its report's stamp, but no Filename.
                    is_known = own.STAMP.name in self.own and names_source(origin[-1])
                    yield "\0".join([identifier, *origin[-1 if is_known else 0 :]]), row

        with closing(Shelf[list[_Row]]()) as shelf:
            # A report's rows are nearly always together, and cost less to shelve as one.
            runs = groupby(written(), itemgetter(0))
            shelf.add((key, [row for _, row in run]) for key, run in runs)
            for group in shelf.groups():
                same = [read(*row) for run in group for row in run]
                if added and (identifier := id_key(same[0].values[own.SOURCE_ID.name])):
                    same += added.pop(identifier, ())
                yield from split_documents(same, self.address_fields)
        for same in added.values():
            yield from split_documents(same, self.address_fields)

    def has_ids_from(self, name: str) -> bool:
        """Tell whether Source_ID comes from a field, judged on the first rows."""
        names = self.table.field_names
        first = [each.name for each in self.fields].index(own.SOURCE_ID.name)
        ids = [
            (id_key(row.values[first]), id_key(row.values[names.index(name)]))
            for row in islice(self.table.rows(), _ROWS_SAMPLED)
        ]
        # The field is empty in a row that the user added.
        return sum(1 if one == other else -1 for one, other in ids if other) >= 0

    def rename(self, names: Mapping[str, str]) -> None:
        """Read fields under other names from now on."""
        self.fields = [replace(each, name=names.get(each.name, each.name)) for each in self.fields]
        self.labels = {label: names.get(name, name) for label, name in self.labels.items()}
        self.address_fields = [names.get(name, name) for name in self.address_fields]
        self.filed_field = names.get(self.filed_field, self.filed_field)
        self.carried = [names.get(name, name) for name in self.carried]

    def source(self, rows: Sequence[StoredRow]) -> SourceDocument:
        """Return the document that some rows were made from, as far as they hold it."""
        return document_of(rows, self.carried)

    def label_values(self, rows: Sequence[StoredRow]) -> dict[str, list[str]]:
        """Gather each label's distinct values. The record's address is one if the text has it."""

        def values_in(row: StoredRow, name: str) -> list[str]:
            values = split_values(row.values.get(name))
            if not (row.is_from_field and name in self.address_fields):
                return values
            return [found for value in values if (found := as_spelt_in(text_of(rows), value))]

        return {
            label: list(dict.fromkeys(value for row in rows for value in values_in(row, name)))
            for label, name in self.labels.items()
        }

    def result(self, rows: Sequence[StoredRow]) -> Result:
        """Return a document's rows as the result that they now show."""
        document, primary = self.source(rows), primary_row(rows)
        start, precision, end, hour = (primary.values.get(each.name) for each in own.TIME_FIELDS)
        has_categories = own.CATEGORY.name in self.own
        return Result(
            document,
            entities_in(document.text, self.label_values(rows)),
            [location_of(row)._replace(is_primary=row is primary) for row in rows],
            EventTime(start, end, int(plain(hour)) if plain(hour).isdecimal() else None, precision),
            split_values(primary.values.get(own.CATEGORY.name)) if has_categories else (),
        )


def document_of(rows: Sequence[StoredRow], carried: Sequence[str]) -> SourceDocument:
    """Return the document that some rows hold, with the values of the `carried` fields."""
    values = primary_row(rows).values
    return SourceDocument(
        values[own.SOURCE_ID.name],
        values.get(own.FILENAME.name) or "",
        text_of(rows),
        [values.get(name) for name in carried],
        note=max((row.note for row in rows), key=len),
        stored=rows,
    )


def text_of(rows: Sequence[StoredRow]) -> str:
    """Return the Text of a document's rows."""
    return str(next(filter(None, (row.values.get(own.TEXT.name) for row in rows)), ""))


def as_spelt_in(text: str, address: str) -> str:
    """Find an address in a text, in any letter case. Empty if the text lacks it."""
    start = text.lower().find(address.lower())
    end = start + len(address)
    is_whole = not (text[max(start - 1, 0) : start].isalnum() or text[end : end + 1].isalnum())
    is_found = start >= 0 and is_whole and text[start:end].lower() == address.lower()
    return text[start:end] if is_found else ""


def split_values(cell: Any) -> list[str]:
    """Undo the joining of a label's values."""
    parts = own.cell_text(cell).split(own.VALUE_SEPARATOR.strip())
    return list(filter(None, map(str.strip, parts)))


def primary_row(rows: Sequence[StoredRow]) -> StoredRow:
    """Return a document's primary row. One that the user chose comes first."""
    return max(rows, key=lambda row: (row.is_chosen, row.is_primary))


def entities_in(text: str, values: Mapping[str, Sequence[str]]) -> list[Entity]:
    """Find each label's values in a text. One that it lacks gets an empty span."""
    found, missing = [], []
    for label, texts in values.items():
        for value in texts:
            if (start := text.find(value)) >= 0:
                found.append(Entity(start, start + len(value), label, value))
            else:
                missing.append(Entity(0, 0, label, value))
    return [*missing, *without_overlaps(found, len(text))]
