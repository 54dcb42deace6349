"""An output's fields, and a result's rows in them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...core import fields as own
from ...core.fields import Field
from ...core.limits import MOST_REPEATED_CHARACTERS
from ...core.progress import Reporter
from ...gis.formats import FORMATS, Format, legal_name, storable
from .. import stamp as stamps
from ..record import Location, Result, deleted_from
from ..stamp import (
    FieldNames,
    Stamp,
    address_sum,
    as_iso_times,
    canonical,
    cell_checksum,
    edit_checksum,
    field_keys,
    plain,
    text_hash,
)
from .identifiers import noted_id
from .names import DEFAULT_ADDRESS_FIELDS, carried_fields, label_cells, label_fields

#: A row's cells by field name. A field that is missing is empty.
Cells = dict[str, Any]

# The stamp's header covers these.
_UNWATCHED = {each.name for each in (own.SOURCE_ID, own.FILENAME, own.TEXT, own.STAMP)}
# These describe a point, so they change with it whatever the user wrote there.
_FROM_THE_MATCH = {
    each.name for each in (own.STATUS, own.SCORE, own.ADDRESS_TYPE, own.MATCH_RADIUS)
}
REPORT_CHANGED = "Check: the report changed after this row was edited by hand."
_COPY_FLAGS = stamps.COPIED_PLACE | stamps.COPIED_CHOICE | stamps.FOLLOWS_INPUT
_LASTING_FLAGS = stamps.CUT | _COPY_FLAGS | stamps.OF_CORRECTIONS
_LONGEST_MESSAGE = 0xFFFF
DECIMALS = 7


def watched(fields: Sequence[Field], *, is_located: bool) -> dict[str, int]:
    """Return the key of each field that has checksums."""
    skipped = _UNWATCHED | _FROM_THE_MATCH if is_located else _UNWATCHED
    return field_keys(each.name for each in fields if each.name not in skipped)


def following_the_time(cells: Cells, edited: Collection[str]) -> Cells:
    """Fit the hour and the precision to a corrected Event_time, unless they were corrected too."""
    time, precision = cells.get(own.EVENT_TIME.name), cells.get(own.EVENT_PRECISION.name)
    # As `canonical` spells a time: year, month, day, hour and minute.
    clock = [*as_iso_times(time), canonical(time)][0].split()[3:]
    has_clock = len(clock) == 2 and clock != ["0", "0"]
    if has_clock != (precision in ("hour", "minute")) or not precision:
        precision = "minute" if has_clock else "day"
    following = {
        own.EVENT_HOUR.name: int(clock[0]) if has_clock and clock[0].isdecimal() else None,
        own.EVENT_PRECISION.name: precision if plain(time) else None,
    }
    return {name: value for name, value in following.items() if name not in edited}


def is_too_long_to_repeat(text: str, n_rows: int) -> bool:
    """Tell whether only the primary row holds a text and its entities, lest the output explode."""
    return (n_rows - 1) * len(text) > MOST_REPEATED_CHARACTERS


def found_address(location: Location) -> int:
    """Hash a row's address as it was before any correction."""
    earlier = location.earlier
    return (
        earlier.stamp.address if earlier and earlier.is_corrected else text_hash(location.address)
    )


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The fields of one output.

    Attributes:
        labels: The name of each label's field.
        address_labels: The labels that are geocoded. Their fields hold one row's address only.
        address_fields: The fields from which a row's address is read back.
        filed_field: The carried field that was tried before the text, if one was.
        reference_field: The field or the label's field that holds the report's own date.
        carried: The names of the fields that take a document's carried values.
        added_labels: The labels whose fields an update puts last, away from the others.
        job: The hash of the model, the locator and the settings, for the stamp.
    """

    fields: Sequence[Field]
    labels: Mapping[str, str] = field(default_factory=dict)
    address_labels: Sequence[str] = ()
    address_fields: tuple[str, ...] = ()
    filed_field: str = ""
    reference_field: str = ""
    carried: Sequence[str] = ()
    is_categorised: bool = False
    is_located: bool = False
    primary_only: bool = False
    added_labels: Sequence[str] = ()
    job: int = 0
    form: Format = FORMATS[".gpkg"]

    @staticmethod
    def arrange(
        leading: Sequence[Field],
        labels: Sequence[str],
        results: Sequence[Field],
        carried: Sequence[Field],
        reporter: Reporter,
    ) -> tuple[list[Field], dict[str, str], list[str]]:
        """Name an extraction's fields. Return them all, those of the labels, and the carried."""
        for_labels = label_fields(labels, reporter, categorised=own.CATEGORY in results)
        ours = [*leading, *for_labels, *results]
        others = carried_fields(carried, ours, reporter)
        names = {label: each.name for label, each in zip(labels, for_labels, strict=True)}
        return [*ours, *others, own.STAMP], names, [each.name for each in others]

    @cached_property
    def names(self) -> list[str]:
        """The names of the fields, in order."""
        return [each.name for each in self.fields]

    def rows(self, result: Result) -> Iterator[list[Any]]:
        """Yield a result's rows, as values in the order of the fields."""
        return (list(map(cells.get, self.names)) for _, cells in self.cells(result))

    def cells(self, result: Result) -> Iterator[tuple[Location, Cells]]:
        """Yield each location that gets a row, with its cells."""
        document = result.document
        shown = [each for each in result.locations if each.is_primary or not self.primary_only]
        shared = self._document_cells(result)
        is_long = is_too_long_to_repeat(document.text, len(shown))
        bare = is_long and shared | dict.fromkeys([own.TEXT.name, *self.labels.values()])
        job, source, text = self._origin(result, shared)
        deleted = result.deleted or deleted_from(document.stored)
        found, denies = list(map(found_address, shown)), stamps.DENIES * result.has_denial
        addresses, note = address_sum(found, deleted), document.note and storable(document.note)
        for location, address in zip(shown, found, strict=True):
            cells = self._location_cells(location, result)
            cells |= bare if bare and not location.is_primary else shared
            if self.address_labels:
                cells |= self._address_cells(location, result)
            if location.earlier:
                cells |= location.earlier.values
                if own.EVENT_TIME.name in location.earlier.edited:
                    cells |= following_the_time(cells, location.earlier.edited)
            flags, checksums = self._flags(location) | denies, self._checksums(location, cells)
            message = str(cells[own.MESSAGE.name] or "")
            note_start = message.rfind(note, 0, _LONGEST_MESSAGE) + 1 if note else 0
            # Deleting these words is no edit, so the checksums leave them out.
            if location.earlier and location.earlier.is_flagged:
                cells[own.MESSAGE.name] = f"{REPORT_CHANGED} {message}".strip()
            stamp = Stamp(job, source, text, address, flags, checksums, addresses, note_start)
            ending = noted_id(cells[own.SOURCE_ID.name]) + self._field_names
            cells[own.STAMP.name] = stamp.encode(ending, self.form.widest_text)
            yield location, cells

    def _origin(self, result: Result, shared: Cells) -> tuple[int, int, int]:
        """Return the job, the source and the text of a document's stamps."""
        document = result.document
        if document.stored:
            # Rematching reads no text, so the rows remain those of the extraction.
            stamp = document.stored[0].stamp
            return stamp.job, stamp.source, stamp.text
        text = shared[own.TEXT.name] if own.TEXT.name not in self.carried else document.text
        return self.job * result.is_final, document.source_hash, text_hash(text) if text else 0

    def _document_cells(self, result: Result) -> Cells:
        document, time = result.document, result.time
        cells: Cells = {
            own.SOURCE_ID.name: storable(document.id),
            own.FILENAME.name: storable(document.filename),
            own.TEXT.name: storable(document.text) or None,
            own.EVENT_TIME.name: time.start,
            own.EVENT_PRECISION.name: time.precision,
            own.EVENT_END.name: time.end,
            own.EVENT_HOUR.name: time.hour,
            own.CATEGORY.name: own.VALUE_SEPARATOR.join(result.categories) or None,
        }
        # These come last: each may have the name of a field of ours that this output lacks.
        if not document.stored:
            values = label_cells(result.entities)
            if cells[own.TEXT.name] is not document.text:
                values = {label: storable(value) for label, value in values.items()}
            cells.update(zip(self.labels.values(), map(values.get, self.labels), strict=True))
            cells.update(zip(self.carried, map(storable, document.carried), strict=True))
        return cells

    def _location_cells(self, location: Location, result: Result) -> Cells:
        match = location.match
        is_told = self.is_located or match.status == "E"
        message = " ".join(filter(None, [match.message * is_told, result.document.note]))
        cells: Cells = {
            own.STATUS.name: match.status if is_told else None,
            own.MESSAGE.name: storable(message) or None,
            own.IS_PRIMARY.name: int(location.is_primary),
            own.SCORE.name: match.score,
            own.MATCH_ADDRESS.name: storable(match.address),
        }
        if location.earlier and location.earlier.is_pinned:
            cells[own.LOCATED_BY.name] = location.located_by
        if match.longitude is not None and match.latitude is not None:
            cells |= {
                own.LONGITUDE.name: round(match.longitude, DECIMALS),
                own.LATITUDE.name: round(match.latitude, DECIMALS),
                own.ADDRESS_TYPE.name: match.level,
                own.MATCH_RADIUS.name: float(round(match.radius)) if match.radius else None,
                own.LOCATED_BY.name: location.located_by,
                own.MATCH_COUNTRY.name: match.country,
                own.MATCH_REGION.name: match.region,
                own.MATCH_ID.name: match.id,
            }
        return cells

    def _address_cells(self, location: Location, result: Result) -> Cells:
        """Put the row's address in the field of the label that found it."""
        address, labels = location.address, self.address_labels
        label = labels[0]
        if address and len(labels) > 1:
            found = [e for e in result.entities if e.label in labels and e.text in address]
            label = max(found, key=lambda e: len(e.text)).label if found else label
        return {self.labels[each]: storable(address) if each == label else None for each in labels}

    def _flags(self, location: Location) -> int:
        flags = (
            stamps.PRIMARY * location.is_primary
            | stamps.FROM_FIELD * (location.located_by == "field")
            | stamps.HAS_POINT * (location.match.longitude is not None)
            | stamps.CATEGORISED * self.is_categorised
        )
        if earlier := location.earlier:
            flags |= (
                stamps.PINNED * earlier.is_pinned
                | stamps.CHOSEN * (earlier.is_chosen and location.is_primary)
                | stamps.FROM_FIELD * (earlier.is_from_field and location.located_by == "hand")
                | earlier.stamp.flags & _LASTING_FLAGS
            )
        return flags

    def _checksums(self, location: Location, cells: Cells) -> list[int]:
        keys = self.keys
        found = list(map(cell_checksum, keys.values(), map(cells.get, keys)))
        if location.earlier and location.earlier.edited:
            # The address's checksum is of the one last geocoded, and the header has the first.
            edited = location.earlier.edited.difference(self.address_fields * self.is_located)
            for index, name in enumerate(keys):
                if name in edited:
                    is_copy = name in location.earlier.copied
                    found[index] = edit_checksum(keys[name], cells.get(name), is_copy=is_copy)
        return list(filter(None, found))

    @cached_property
    def keys(self) -> dict[str, int]:
        """The key of each field that has checksums."""
        return watched(self.fields, is_located=self.is_located)

    @cached_property
    def _field_names(self) -> str:
        """Name the labels that this format, or a copy in a geodatabase, would change."""
        labels = [
            label
            for label, name in self.labels.items()
            if label in self.added_labels
            or legal_name(name, FORMATS[".gdb"]) != label
            or len(label.encode()) > min(self.form.longest_name, FORMATS[".gdb"].longest_name)
        ]
        is_default = len(self.address_fields) == 1 and self.address_fields[0] == next(
            (name for name in DEFAULT_ADDRESS_FIELDS if name in self.names), None
        )
        return FieldNames(
            labels, () if is_default else self.address_fields, self.filed_field
        ).encode()
