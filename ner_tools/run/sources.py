"""What a run reads: texts, a table of addresses, or one of our outputs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from ..core import fields as own
from ..core.choices import choose
from ..core.errors import ParameterError
from ..core.fields import Field
from ..core.progress import Reporter
from ..gis.reading import open_table
from ..gis.tables import Table, name_key
from ..results import stamp as stamps
from ..results.categories import Categories
from ..results.dating import Dating
from ..results.record import SourceDocument, StoredRow
from ..results.rematching import addresses_to_rematch
from ..results.schema import DEFAULT_ADDRESS_FIELDS, Layout, StoredTable, recognise
from ..results.schema.copies import as_copy
from ..results.schema.edits import GEOCODED
from ..results.schema.filed import with_filed_address
from ..results.schema.names import carried_fields
from ..results.schema.splitting import row_for_each_address, with_one_address
from ..results.times import EventTimes
from .finder import Finder
from .opening import identity_of
from .options import ExtractOptions, GeocodeOptions
from .resolver import Resolver


@dataclass(frozen=True)
class Source:
    """An input's documents, with how they are resolved and laid out.

    Attributes:
        count: About how many rows or files there are, for progress.
        address_column: The carried value that is a document's own address, if one is.
        id_column: The carried value that fills Source_ID, if one does.
        has_stable_ids: Whether a document has the same id in a later input.
        rematched: The input, if it is one of our outputs.
    """

    documents: Iterable[SourceDocument]
    count: int
    layout: Layout
    resolver: Resolver
    address_column: int | None = None
    id_column: int | None = None
    has_stable_ids: bool = True
    rematched: StoredTable | None = None

    def addressed(self, document: SourceDocument) -> SourceDocument:
        """Give a document the address that its field states, and the hash of its content."""
        if document.stored or not document.carried:
            return document
        cell = None if self.address_column is None else document.carried[self.address_column]
        address = own.cell_text(cell).strip()
        # Neither the order of an export's fields nor a new, empty one changes a report.
        cells = ((name, stamps.plain(document.carried[at])) for name, at in self._columns)
        named = [f"{name}={value}" for name, value in cells if value]
        return replace(
            document,
            addresses=(address,) if address else (),
            content_hash=document.content_hash or stamps.source_hash(document.text, named),
        )

    @cached_property
    def _columns(self) -> list[tuple[str, int]]:
        return sorted((name_key(name), at) for at, name in enumerate(self.layout.carried))


def texts_source(
    documents: Iterable[SourceDocument],
    count: int,
    id_field: Field,
    carried: Sequence[Field],
    *,
    options: ExtractOptions,
    finder: Finder,
    reporter: Reporter,
) -> Source:
    """Describe Extract's input. `carried` are its fields other than the text."""
    geocoder = finder.geocoder
    dating = _dating(options, finder, carried)
    categories = None
    if options.categories:
        categories = Categories.read(
            options.categories, options.encoding, finder.labels, finder.address_labels
        )
    columns = Table("the input", carried, lambda: iter(()), int)
    address_column = _carried_column("address_field", options.address_field, columns)
    results = own.result_fields(
        located=bool(geocoder),
        with_areas=bool(geocoder and geocoder.has_gazetteer),
        timed=bool(dating),
        categorised=bool(categories),
    )
    leading = [id_field, *own.document_fields(include_text=options.include_text)[1:]]
    fields, labels, names = Layout.arrange(leading, finder.labels, results, carried, reporter)
    address_fields = [labels[label] for label in finder.address_labels]
    if not address_fields and address_column is not None:
        address_fields = [names[address_column]]
    job = identity_of(
        finder.identity,
        options.min_confidence,
        options.primary_only,
        address_column is not None and name_key(carried[address_column].name),
        dating and (dating.label, options.reference_date, options.date_order, options.time_zone),
        categories and categories.rules,
    )
    layout = Layout(
        fields=fields,
        labels=labels,
        address_labels=finder.address_labels if geocoder else (),
        address_fields=tuple(address_fields),
        filed_field=names[address_column]
        if address_column is not None and finder.address_labels
        else "",
        reference_field=dating.reference_field(names, labels) if dating else "",
        carried=names,
        is_categorised=bool(categories),
        is_located=bool(geocoder),
        primary_only=options.primary_only,
        job=stamps.job_hash(job, finder.model.package.identity if finder.model else ""),
    )
    resolver = Resolver(
        min_confidence=options.min_confidence,
        survey=geocoder.new_survey() if geocoder else None,
        dating=dating,
        categories=categories,
    )
    # The id may be the text itself, which is not carried.
    is_carried = columns.find([options.id_field or ""]) is not None
    id_column = _carried_column("id_field", options.id_field, columns) if is_carried else None
    has_stable_ids = id_field.type != "integer" or bool(options.id_field)
    return Source(documents, count, layout, resolver, address_column, id_column, has_stable_ids)


def addresses_source(options: GeocodeOptions, finder: Finder, reporter: Reporter) -> Source:
    """Open Geocode Entities' input. In a table that is not ours, each row is a document."""
    assert finder.geocoder
    expected = [options.address_field] if options.address_field else DEFAULT_ADDRESS_FIELDS
    table = open_table(options.in_table, expected=expected, encoding=options.encoding)
    for warning in table.warnings:
        reporter.warning(warning)
    results = own.result_fields(located=True, with_areas=finder.geocoder.has_gazetteer)
    resolver = Resolver(survey=finder.geocoder.new_survey())
    if stored := recognise(table):
        # Only our own table's points matter, and reading them takes time.
        stored.table = open_table(
            options.in_table, expected=expected, encoding=options.encoding, geometry=True
        )
        return _rematching(stored, options, results, resolver, reporter)
    address = table.column("address_field", options.address_field, DEFAULT_ADDRESS_FIELDS)
    identifier = table.column("id_field", options.id_field) if options.id_field else None
    id_type = "integer" if identifier is None else table.fields[identifier].type
    first = replace(own.SOURCE_ID, type=id_type)
    carried = carried_fields(table.fields, [first, *results], reporter)
    layout = Layout(
        fields=[first, *carried, *results, own.STAMP],
        address_fields=(carried[address].name,),
        carried=[each.name for each in carried],
        is_located=True,
        job=stamps.job_hash(identity_of(finder.identity, name_key(table.field_names[address]))),
    )
    documents = _rows_as_documents(table, identifier)
    return Source(
        documents, table.count(), layout, resolver, address, identifier, identifier is not None
    )


def _rows_as_documents(table: Table, identifier: int | None) -> Iterator[SourceDocument]:
    names = table.field_names
    column = names.index(own.TEXT.name) if own.TEXT.name in names else None
    for row in table.rows():
        text = "" if column is None else str(row.values[column] or "")
        yield SourceDocument(
            row.id if identifier is None else row.values[identifier], "", text, row.values
        )


def _rematching(
    stored: StoredTable,
    options: GeocodeOptions,
    results: Sequence[Field],
    resolver: Resolver,
    reporter: Reporter,
) -> Source:
    """Keep an output's fields as they are, except those that geocoding fills."""
    table, found_in = stored.table, stored.address_fields
    if options.id_field and not stored.has_ids_from(
        table.field_names[table.column("id_field", options.id_field)]
    ):
        raise ParameterError(
            "id_field",
            f"{table.name} is an output of these tools, whose reports keep their Source_ID. Leave "
            "it out.",
        )
    if options.address_field or not found_in:
        column = table.column("address_field", options.address_field, DEFAULT_ADDRESS_FIELDS)
        stored.address_fields = [stored.fields[column].name]
    replaced = {own.STAMP.name, *(GEOCODED & stored.own)}
    kept = [each for each in stored.fields if each.name not in replaced]
    renamed = carried_fields(kept, results, reporter)
    names = {old.name: new.name for old, new in zip(kept, renamed, strict=True) if old != new}
    at = next((i for i, each in enumerate(stored.fields) if each.name in replaced), len(kept))
    fields = [*renamed[:at], *results, *renamed[at:]]
    # The fields after the stamp were added since the first run, perhaps by the user.
    n_later = len(list(takewhile(lambda e: e.name != own.STAMP.name, reversed(stored.fields))))
    fields.insert(len(fields) - n_later * (n_later <= len(kept) - at), own.STAMP)
    layout = Layout(
        fields=fields,
        labels=stored.labels,
        address_fields=tuple(stored.address_fields),
        filed_field=names.get(stored.filed_field, stored.filed_field),
        is_categorised=own.CATEGORY.name in stored.own,
        carried=[names.get(name, name) for name in stored.carried],
        is_located=True,
        primary_only=options.primary_only,
    )
    stored.rename(names)
    is_other_field = not set(stored.address_fields) <= set(found_in or stored.address_fields)
    documents = (
        _to_rematch(stored, rows, is_other_field, options.update_output)
        for rows in stored.documents()
    )
    return Source(documents, table.count(), layout, resolver, rematched=stored)


def _to_rematch(
    stored: StoredTable, rows: Sequence[StoredRow], is_other_field: bool, is_updated: bool
) -> SourceDocument:
    if is_other_field:
        rows = [
            row._replace(
                stamp=row.stamp._replace(flags=row.stamp.flags | stamps.FROM_FIELD),
                is_corrected=False,
            )
            for row in rows
        ]
    if stored.labels and not stored.is_located:
        split = row_for_each_address(rows[0], stored.address_fields)
    else:
        rows = with_filed_address(
            rows, stored.address_fields, stored.filed_field, stored.table.name
        )
        split = with_one_address(rows, stored.address_fields, has_lists=bool(stored.labels))
    split = [as_copy(row, is_updated=is_updated) for row in split]
    return replace(stored.source(rows), addresses=addresses_to_rematch(split), stored=split)


def _dating(options: ExtractOptions, finder: Finder, carried: Sequence[Field]) -> Dating | None:
    if not options.date_entity:
        return None
    label = choose("date_entity", options.date_entity, finder.labels, "a label of the model")
    middle = finder.geocoder.middle if finder.geocoder else None
    times = EventTimes(options.date_order, options.time_zone, middle)
    if not options.reference_date:
        return Dating(times, label)
    names = [each.name for each in carried]
    name = choose(
        "reference_date", options.reference_date, [*names, *finder.labels], "a field or a label"
    )
    return (
        Dating(times, label, names.index(name))
        if name in names
        else Dating(times, label, None, name)
    )


def _carried_column(parameter: str, name: str | None, carried: Table) -> int | None:
    if name and not carried.fields:
        raise ParameterError(parameter, "the input has no fields besides its text. Leave it out.")
    return carried.column(parameter, name) if name else None
