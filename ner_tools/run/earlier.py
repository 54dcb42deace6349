"""The output that an update starts from: which reports it holds, and how each was made."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..core import fields as own
from ..core.errors import InputError, OutputError, ParameterError
from ..core.paths import SPREADSHEETS
from ..core.progress import first_few
from ..gis.destinations import Destination
from ..gis.formats import unique_names
from ..gis.reading import open_table
from ..results import stamp as stamps
from ..results.record import StoredRow
from ..results.schema import Layout, StoredTable, recognise
from ..results.schema.edits import RowReader
from ..results.schema.grouping import origin_rank
from ..results.schema.identifiers import restored_id
from ..results.schema.namesakes import names_in_output
from ..results.schema.screening import Screen
from ..results.stamp import (
    ADDED_BY_HAND,
    Stamp,
    canonical,
    cell_checksum,
    id_key,
    plain,
    text_hash,
    untagged,
)


@dataclass(slots=True)
class Report:
    """What the output holds under one Source_ID.

    Attributes:
        is_ambiguous: The rows are those of several reports.
        is_edited_anew: Its addresses, points or primary row may have changed since the last run.
    """

    stamp: Stamp
    row_ids: list[int] = field(default_factory=list)
    n_primary: int = 0
    is_ambiguous: bool = False
    is_edited_anew: bool = False

    def add(self, row_id: int, stamp: Stamp, cells: Mapping[str, Any]) -> None:
        """Note one of its rows."""
        known, given = origin_rank(self.stamp), origin_rank(stamp)
        if given > known or not self.row_ids:
            self.stamp = Stamp(stamp.job, stamp.source, stamp.text)
        elif given == known and any(known):
            self.is_ambiguous |= (stamp.source, stamp.text) != (self.stamp.source, self.stamp.text)
        self.row_ids.append(row_id)
        self.n_primary += canonical(cells.get(own.IS_PRIMARY.name)) == "1"


class EarlierOutput:
    """An existing output, seen through the fields of this run.

    Attributes:
        layout: The run's layout, with the output's other fields added.
        retained: The names of the added fields whose values stay.
        names: The output's own name for each field of the layout that it has.
        address_fields: The fields that hold the stored rows' addresses.
        lacks_labels: Whether this run's model has labels that it has no fields for.
        reports: By Source_ID.
    """

    def __init__(self, destination: Destination, layout: Layout, id_field: str | None) -> None:
        self.destination, self.path = destination, destination.path
        table = open_table(str(self.path), expected=[own.SOURCE_ID.name])
        if not (stored := recognise(table)):
            raise OutputError(
                f"{self.path} is not an output of these tools, so it cannot be updated. Name "
                "another output."
            )
        self.names = names_in_output(layout, table.field_names, destination)
        self._refuse_mismatch(stored, layout)
        if id_field in self.names and not stored.has_ids_from(self.names[id_field]):
            raise ParameterError(
                "id_field",
                f"the Source_ID of {self.path} does not come from {id_field}. Copy {id_field} into "
                "Source_ID there, or name a new output.",
            )
        self._adopt(stored, self._around_users_fields(stored, layout))
        self.reports: dict[str, Report] = {}
        self.state = self._survey()

    def _refuse_mismatch(self, stored: StoredTable, layout: Layout) -> None:
        """Refuse a run that would leave fields stale, or fill one of the user's."""
        if layout.is_located and not stored.is_located:
            raise ParameterError(
                "in_locator", f"{self.path} has no points. Leave it out, or name a new output."
            )
        if stored.is_located and not stored.address_fields:
            raise OutputError(
                f"{self.path} has lost its address field. Restore it, or name another output."
            )
        lacking = {
            "in_locator": stored.is_located and not layout.is_located,
            "date_entity": own.EVENT_PRECISION.name in stored.own.difference(layout.names),
            "categories": own.CATEGORY.name in stored.own and not layout.is_categorised,
            "include_text": own.TEXT.name in stored.own.difference(layout.names),
            "address_field": bool(stored.filed_field) and not layout.filed_field,
        }
        for parameter in filter(lacking.get, lacking if layout.labels else ()):
            raise ParameterError(
                parameter, f"{self.path} was made with it. Give it again, or name a new output."
            )

    def _around_users_fields(self, stored: StoredTable, layout: Layout) -> Layout:
        """Rename each field of the input whose name the user has given to a field of their own."""
        results = [*layout.labels.values(), *[own.CATEGORY.name] * layout.is_categorised]
        present = stored.table.field_names
        stamp_name = self.names.get(own.STAMP.name)
        later = present[present.index(stamp_name) + 1 :] if stamp_name else []
        doubtful = [name for name in results if self.names.get(name) in stored.carried]
        doubtful += [name for name in layout.carried if self.names.get(name) in later]
        users = self._filled_by_user(doubtful, layout) if layout.job else set()
        if not stamp_name and own.LOCATED_BY.name in stored.own and users.intersection(results):
            raise OutputError(
                f"{self.path} has lost its field {own.STAMP.name}, so these cannot be told from "
                f"fields of your own: {first_few(sorted(users))}. Restore it, or delete them."
            )
        for name in users.intersection(results):
            raise OutputError(
                f"{self.path} has a field {self.names[name]} of your own, which this run would "
                "fill. Rename that field, or name a new output."
            )
        if not users:
            return layout
        free = unique_names([*layout.names, *(own.CARRIED_PREFIX + name for name in sorted(users))])
        renamed = dict(zip(sorted(users), free[len(layout.names) :], strict=True))
        layout = replace(
            layout,
            fields=[replace(e, name=renamed.get(e.name, e.name)) for e in layout.fields],
            carried=[renamed.get(name, name) for name in layout.carried],
            address_fields=tuple(renamed.get(name, name) for name in layout.address_fields),
            filed_field=renamed.get(layout.filed_field, layout.filed_field),
            reference_field=renamed.get(layout.reference_field, layout.reference_field),
        )
        self.names = names_in_output(layout, present, self.destination)
        return layout

    def _filled_by_user(self, names: Collection[str], layout: Layout) -> set[str]:
        """Return the fields that hold values, of which no run wrote any."""
        if not names:
            return set()
        stamp_name = self.names.get(own.STAMP.name, "")
        unproven, filled = set(names), set()
        for row in self.destination.read([stamp_name, *(self.names[n] for n in names)]).rows:
            for name in list(unproven):
                if found := cell_checksum(layout.keys[name], row.values[self.names[name]]):
                    filled.add(name)
                    stamp = Stamp.decode(row.values.get(stamp_name)) or Stamp()
                    if untagged(found) in map(untagged, stamp.checksums):
                        unproven.remove(name)
            if not unproven:
                break
        return filled & unproven

    def _adopt(self, stored: StoredTable, layout: Layout) -> None:
        table = stored.table
        taken = set(self.names.values())
        others = [each for each in table.fields if each.name not in taken]
        # An output that was made without the text stays without it.
        fields = [e for e in layout.fields if e != own.TEXT or e.name in self.names]
        added = [label for label, name in layout.labels.items() if name not in self.names]
        old_labels = list(stored.labels.values())
        apart = [
            label
            for label, name in layout.labels.items()
            if name in self.names and self.names[name] not in stored.adjacent_labels
        ]
        self.layout = replace(
            layout, fields=[*fields, *others], primary_only=False, added_labels=added + apart
        )
        self.lacks_labels = bool(added)
        stale = {*old_labels, *(each.name for each in own.AREA_FIELDS if each.name in stored.own)}
        self.retained = frozenset(each.name for each in others if each.name not in stale)
        self.names |= {each.name: each.name for each in others}
        ours = {stored_name: name for name, stored_name in self.names.items()}
        # A new model may geocode another label than the stored rows hold.
        found_in = stored.address_fields if layout.job else layout.address_fields
        self.address_fields = [ours.get(name, name) for name in found_in]

    def _survey(self) -> str:
        """Read the few fields that tell whether a report needs any work."""
        names, screen = self.names, Screen(self.layout, self.address_fields)
        pairs = [(name, names[name]) for name in screen.names if name in names]
        identifier, stamp_field = names[own.SOURCE_ID.name], names.get(own.STAMP.name, "")
        text_field = "" if stamp_field else names.get(own.TEXT.name, "")
        table = self.destination.read([identifier, stamp_field, text_field, *dict(pairs).values()])
        for row_id, values, point in table.rows:
            restored = restored_id(values[identifier], values.get(stamp_field))
            # A row that the user added without an id is a report of its own.
            key = id_key(restored or values[identifier]) or f" {row_id}"
            text = values.get(text_field)
            stamp = Stamp.decode(values.get(stamp_field)) or Stamp(
                text=text_hash(text) if text else ADDED_BY_HAND * bool(stamp_field)
            )
            if stamp.flags & stamps.CUT:
                raise OutputError(
                    f"{self.path} has too many fields for its format to keep track of edits. Make "
                    "the output again as a .gpkg or in a .gdb."
                )
            cells = {name: values[stored] for name, stored in pairs}
            report = self.reports.get(key) or self.reports.setdefault(key, Report(Stamp()))
            report.add(row_id, stamp, cells)
            report.is_edited_anew |= bool(restored)
            if pairs and not report.is_edited_anew:
                report.is_edited_anew = screen.may_be_edited(stamp, cells, point)
        for report in self.reports.values() if own.IS_PRIMARY.name in dict(pairs) else ():
            report.is_edited_anew |= report.n_primary != 1
        return table.state

    def ambiguity(self, key: str) -> InputError:
        """Return the error for an id that several of its reports have."""
        return InputError(
            f"{self.path} has several reports with the Source_ID {key}. Give each its own there, "
            "or name a new output."
        )

    def rows(self, keys: Collection[str]) -> Iterator[tuple[str, StoredRow]]:
        """Yield the whole rows of some reports, each with its Source_ID."""
        ids = {row_id: key for key in keys for row_id in self.reports[key].row_ids}
        if not ids:
            return
        table = self.destination.read(list(self.names.values()), ids.keys())
        if table.state != self.state:
            raise OutputError(f"{self.path} was changed by another program meanwhile. Run again.")
        layout, days = self.layout, {each.name for each in table.fields if each.type == "date"}
        reader = RowReader(
            str(self.path),
            layout.fields,
            present=self.names,
            label_fields=[name for name in layout.labels.values() if name in self.names],
            address_fields=self.address_fields,
            date_fields=[name for name, stored in self.names.items() if stored in days],
            is_located=layout.is_located,
            has_shapes=table.has_points and self.path.suffix not in SPREADSHEETS,
        )
        for row_id, values, point in table.rows:
            cells = {name: values.get(stored) for name, stored in self.names.items()}
            key, row = ids[row_id], reader.read(row_id, cells, point)
            if not row.stamp.checksums:
                filled = {name for name in self.retained if plain(row.values[name])}
                row = row._replace(edited=row.edited | filled)
            yield key, row
