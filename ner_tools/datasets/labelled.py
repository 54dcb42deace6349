"""Read labelled data, recognising its format from the files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from ..core.documents import Document
from ..core.errors import InputError, ParameterError
from ..core.exchange import EXCHANGE_SUFFIX, read_header
from ..core.fields import TEXT
from ..core.file_kinds import FileKind, kind_of, kind_of_file
from ..core.limits import MOST_LABEL_FILE_BYTES
from ..core.paths import TablePath
from ..core.progress import first_few
from ..gis.frames import input_copies
from ..gis.reading import JSON_SUFFIXES, is_table, open_table, require_existing
from ..gis.tables import Table
from ..results.schema import recognise
from .files import InputFile, decoded, open_files
from .json_labels import JsonLabels, json_items
from .json_texts import TextChooser, unknown_format
from .named_files import NamedFiles
from .offsets import repair_offsets
from .records import LabelAudit, Record
from .spans import to_documents
from .standoff import BRAT_SUFFIXES, Standoff, are_spans, read_brat
from .table_labels import has_offsets, read_table_labels, rows_as_records
from .tagged_words import read_columns, read_parallel, read_spacy_binary, read_word_rows

_TOKEN_FILE = re.compile(r"(.*)(?:tokens?\.csv|\.words)", re.IGNORECASE)
_TAG_FILE = re.compile(r"(.*)(?:tags?\.csv|\.ner)", re.IGNORECASE)
_TABLE_SUFFIXES = (".csv", ".xlsx", ".shp", ".gpkg", ".geojson", ".parquet")
_DOCUMENT_SUFFIXES = (".pdf", ".docx", ".pptx", ".png", ".jpg", ".html", ".zip", ".dbf", ".shx")
_TEXT_KINDS = (FileKind.TEXT, FileKind.JSON, FileKind.DELIMITED)


def load_labelled(
    source: str | Path,
    *,
    text_field: str | None = None,
    label_fields: Sequence[str] | None = None,
    encoding: str | None = None,
) -> tuple[list[Document], LabelAudit]:
    """Read a file, a table, or a folder or zip of them.

    Raises:
        InputError: A file is malformed, or there is no label at all.
        ParameterError: A field is named that no file has.
    """
    audit, path = LabelAudit(), Path(source)
    require_existing(TablePath.parse(path).file)
    with ExitStack() as stack:
        reader = _Reader(path, text_field, label_fields, encoding, audit, stack)
        by_file = defaultdict(list)
        for record in reader.read():
            by_file[record.file].append(record)
    records = [each for own in by_file.values() for each in repair_offsets(own, audit)]
    documents = to_documents(records, audit)
    if not audit.n_used:
        rejected = [f"{reason}: {first_few(places)}." for reason, places in audit.rejected.items()]
        raise InputError(
            " ".join([f"{reader.name} holds no usable labels.", *audit.all_notes, *rejected])
            + " Give JSON or JSON Lines with a text and labels, tokens.csv with tags.csv, CoNLL "
            "columns, a table with a text field and a field for each label, or a folder with "
            "both the texts and their .ann or stand-off files."
        )
    reader.require_used_options()
    return documents, audit


class _Reader:
    """Sends each file of one input to the reader of its format."""

    def __init__(
        self,
        source: Path,
        text_field: str | None,
        label_fields: Sequence[str] | None,
        encoding: str | None,
        audit: LabelAudit,
        stack: ExitStack,
    ) -> None:
        self._source, self._encoding, self._audit, self._stack = source, encoding, audit, stack
        #: What messages call the input. The path of a DataFrame's or a layer's copy says nothing.
        self.name = read_header(source).name if source.suffix == EXCHANGE_SUFFIX else str(source)
        self._text_field, self._label_fields = text_field, label_fields
        # Labels gather in a folder over time, and a review file always calls its text Text.
        self._text_names = [*filter(None, [text_field]), TEXT.name]
        self._is_single = is_table(source) or not (
            source.is_dir() or source.suffix.lower() == ".zip"
        )
        folder = TablePath.parse(source).file.parent if self._is_single else source
        self._named = NamedFiles(folder, partial(self._listed, folder), encoding)
        self._chooser = TextChooser(text_field)
        self._json = JsonLabels(self._chooser, self._named.uploaded, audit)
        self._standoff = Standoff(text_field, audit)
        self._has_value_table = False
        self._files: dict[str, InputFile] = {}
        #: Files without labels of their own, which may have the texts of stand-off spans.
        self._unlabelled: set[str] = set()
        self._tables: dict[str, Callable[[], Table]] = {}

    def read(self) -> list[Record]:
        """Return the records of every file. Tables of values come last."""
        source = self._source
        if not self._is_single:
            files = self._listed(source)
        elif source.is_file() and (pair := _pair_beside(source)):
            files = pair
        elif is_table(source) and source.suffix.lower() not in (*JSON_SUFFIXES, ".tsv"):
            files = []
            self._tables[source.name] = partial(self._open, source)
        else:
            files = [InputFile.at(source)]
        self._files = {file.name: file for file in files}
        records = list(self._from_files(files))
        for name, opener in list(self._tables.items()):
            if name in self._unlabelled:
                continue
            if sentences := read_word_rows(table := opener()):
                del self._tables[name]
                records += _of_file(name, sentences)
            elif has_offsets(table, self._text_field):
                del self._tables[name]
                records += self._from_items(rows_as_records(table), name) or []
        if self._standoff.needs_texts:
            records += self._from_standoff()
        has_others = bool(records) or self._standoff.needs_texts
        for name, opener in self._tables.items():
            records += _of_file(name, self._from_values(name, opener, has_others=has_others))
        passed_over = sorted(self._unlabelled - self._tables.keys() - self._named.used)
        if passed_over and self._is_single:
            kind = kind_of_file(source).description if source.stat().st_size else "empty"
            self._audit.notes.append(f"It is {kind}, and not in a label format.")
        elif passed_over:
            self._audit.notes.append(
                f"Not in a label format, so not read: {first_few(passed_over)}."
            )
        return records

    def require_used_options(self) -> None:
        """Refuse a field's name that had no effect."""
        if self._has_value_table:
            return
        if self._text_field and not (
            self._chooser.has_used_text_field or self._standoff.has_used_text_field
        ):
            raise ParameterError(
                "text_field", f"{self.name} has no field {self._text_field}. Leave it empty."
            )
        if self._label_fields:
            raise ParameterError(
                "label_fields",
                f"{self.name} has no table with a field for each label. Leave it empty.",
            )

    def _listed(self, folder: Path) -> list[InputFile]:
        return self._stack.enter_context(open_files(folder)).files

    def _text(self, file: InputFile) -> str:
        return file.text(MOST_LABEL_FILE_BYTES, self._encoding)

    def _open(self, path: Path) -> Table:
        table = open_table(path, expected=self._text_names, encoding=self._encoding)
        self._audit.notes += [each for each in table.warnings if each not in self._audit.notes]
        return table

    def _open_file(self, file: InputFile) -> Table:
        if self._source.suffix.lower() != ".zip":
            return self._open(self._source if self._is_single else self._source / file.name)
        folder = self._stack.enter_context(input_copies())
        copy = folder / PurePosixPath(file.name).name
        copy.write_bytes(file.read(MOST_LABEL_FILE_BYTES))
        return replace(self._open(copy), name=str(self._source / file.name))

    def _from_files(self, files: Sequence[InputFile]) -> Iterator[Record]:
        pairs = _pairs(files)
        for tokens, tags in pairs:
            both = read_parallel((tokens.name, self._text(tokens)), (tags.name, self._text(tags)))
            yield from _of_file(tokens.name, both)
        taken = {file.name for pair in pairs for file in pair}
        by_name = {file.name.casefold(): file for file in files}
        for file in (each for each in files if each.suffix in BRAT_SUFFIXES):
            text = self._text_beside(file, by_name)
            if text is None:
                raise InputError(
                    f"{file.name} lacks its text. Put the .txt file of that name beside it."
                )
            taken |= {file.name, text.name}
            record = read_brat(self._text(file), self._text(text), file.name, self._audit)
            yield replace(record, file=file.name)
        for file in (each for each in files if each.name not in taken):
            if file.name.lower() in ("tokens.csv", "tags.csv"):
                raise InputError(
                    f"{self._source / file.name} lacks its partner. Give tokens.csv with tags.csv."
                )
            if file.suffix in _TABLE_SUFFIXES:
                self._tables[file.name] = partial(self._open_file, file)
            elif (records := self._from_file(file, by_name)) is not None:
                yield from _of_file(file.name, records)
            elif file.suffix == ".tsv":
                self._tables[file.name] = partial(self._open_file, file)
            else:
                self._unlabelled.add(file.name)

    def _text_beside(self, file: InputFile, by_name: Mapping[str, InputFile]) -> InputFile | None:
        name = PurePosixPath(file.name).with_suffix(".txt")
        if self._is_single and (beside := self._source.parent / name).is_file():
            return InputFile.at(beside)
        return by_name.get(str(name).casefold())

    def _from_file(self, file: InputFile, by_name: Mapping[str, InputFile]) -> list[Record] | None:
        if file.suffix in _DOCUMENT_SUFFIXES:
            return None
        data = file.read(MOST_LABEL_FILE_BYTES)
        if file.suffix == ".spacy":
            return read_spacy_binary(data, file.name, self._audit)
        if (kind := kind_of(file.name, data)) not in _TEXT_KINDS:
            return None
        content = decoded(file.name, data, self._encoding)
        if kind is not FileKind.JSON:
            return read_columns(content, file.name)
        items = _numbered(content, file.name)
        has_namesake = self._text_beside(file, by_name) is not None
        records = self._from_items(items, file.name, has_namesake=has_namesake)
        if records is None and file.suffix in JSON_SUFFIXES and items:
            self._tables[file.name] = partial(self._open_file, file)
        return records

    def _from_items(
        self, items: Mapping[str, Any], name: str, *, has_namesake: bool = False
    ) -> list[Record] | None:
        if are_spans(items, self._text_field):
            return self._standoff.add_spans(items, name, has_namesake=has_namesake)
        records = self._json.read(items)
        return None if records is None else _of_file(name, records)

    def _from_standoff(self) -> list[Record]:
        """Look for the spans' texts: in the input's other files, or beside a single file."""
        if self._is_single:
            for path in sorted(self._source.parent.iterdir()):
                # Nobody asked for the other files, so one that cannot be read is no fault.
                with suppress(InputError):
                    if path != self._source and path.is_file():
                        self._offer_texts(InputFile.at(path), partial(self._open, path))
        else:
            for name in sorted({*self._unlabelled, *self._tables}):
                if self._offer_texts(self._files[name], self._tables.get(name)):
                    self._unlabelled.discard(name)
                    self._tables.pop(name, None)
        return self._standoff.records()

    def _offer_texts(self, file: InputFile, opener: Callable[[], Table] | None) -> bool:
        if file.suffix == ".txt":
            return self._standoff.add_text_file(file.name, partial(self._text, file))
        if file.suffix in JSON_SUFFIXES:
            items = _numbered(self._text(file), file.name)
        elif opener and file.suffix in (*_TABLE_SUFFIXES, ".tsv"):
            # An output's corrected values must not give way to its mentions.
            items = {} if recognise(table := opener()) else rows_as_records(table)
        else:
            return False
        return not are_spans(items, self._text_field) and self._standoff.add_texts(items)

    def _from_values(
        self, name: str, opener: Callable[[], Table], *, has_others: bool
    ) -> list[Record]:
        table = opener()
        if next(table.rows(), None) is None:
            problem = f"{table.name} has a header, but no rows below it."
            if self._is_single:
                raise InputError(f"{problem} Add the labelled texts, or export them again.")
            self._audit.notes.append(problem)
            return []
        column = table.find(self._text_names[:1] if self._is_single else self._text_names)
        if column is None and not has_others:
            if name in self._unlabelled and not self._text_field:
                raise unknown_format(f"{name} record 1")
            column = table.column("text_field", self._text_field)
        records = []
        if column is not None:
            table = self._named.with_texts(table, column)
            records = read_table_labels(table, column, self._label_fields, self._audit)
        if self._is_single or any(record.spans for record in records):
            self._has_value_table = True
            return records
        self._audit.unread_tables.append(name)
        return []


def _of_file(name: str, records: Iterable[Record]) -> list[Record]:
    return [replace(record, file=name) for record in records]


def _numbered(content: str, name: str) -> dict[str, Any]:
    items = enumerate(json_items(content, name), start=1)
    return {f"{name} record {number}": item for number, item in items}


def _pairs(files: Sequence[InputFile]) -> list[tuple[InputFile, InputFile]]:
    tags = {match[1].lower(): file for file in files if (match := _TAG_FILE.fullmatch(file.name))}
    stems = (
        (file, match[1].lower()) for file in files if (match := _TOKEN_FILE.fullmatch(file.name))
    )
    return [(file, tags[stem]) for file, stem in stems if stem in tags]


def _pair_beside(path: Path) -> list[InputFile]:
    """Return the tokens and tags files, if the user named one of the two."""
    if not (_TOKEN_FILE.fullmatch(path.name) or _TAG_FILE.fullmatch(path.name)):
        return []
    pairs = _pairs([InputFile.at(each) for each in path.parent.iterdir()])
    return next((list(pair) for pair in pairs if path.name in (pair[0].name, pair[1].name)), [])
