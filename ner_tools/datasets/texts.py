"""The texts to run a model over, streamed from files or from a table."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError, ParameterError
from ..core.fields import SOURCE_ID, TEXT, Field
from ..core.file_kinds import kind_of_file
from ..core.limits import MOST_DOCUMENT_CHARACTERS
from ..core.paths import TablePath
from ..gis.reading import is_table, open_table
from ..gis.spreadsheets import PLAIN_TEXT_SUFFIXES
from ..gis.tables import UNCALCULATED, Row
from ..results.record import SourceDocument
from .document_formats import DOCUMENT_SUFFIXES, EMAIL_SUFFIXES, DocumentReader, IsKnown
from .files import open_files
from .markup import field_text

#: When an e-mail was sent. Its attachments have it too.
SENT = Field("Sent", "datetime")


@dataclass(frozen=True)
class TextSource:
    """An input's documents, and what the output must know about them in advance.

    Attributes:
        count: The number of rows or files, for progress. E-mails' attachments come on top.
        n_system_files: How many hidden and system files were skipped.
        warnings: What was amiss in the input as a whole.
    """

    documents: Iterator[SourceDocument]
    count: int
    id_field: Field = SOURCE_ID
    carried_fields: Sequence[Field] = ()
    n_system_files: int = 0
    warnings: Sequence[str] = ()


@contextmanager
def open_texts(
    source: str,
    *,
    text_field: str | None,
    id_field: str | None,
    encoding: str | None,
    excluded: Collection[Path],
    n_threads: int = 0,
    is_known: IsKnown | None = None,
) -> Iterator[TextSource]:
    """Open an input. Reading its documents raises InputChangedError if it changes meanwhile.

    Args:
        excluded: This run's own outputs, which a folder may hold.
        n_threads: How many threads OCR may use. 0 is one for each core.
        is_known: Tells which files need not be parsed. Their documents have no text.
    """
    is_plain_file = Path(source).suffix.lower() in PLAIN_TEXT_SUFFIXES and Path(source).is_file()
    if is_table(source) or (text_field and is_plain_file):
        yield _from_table(source, text_field, id_field, encoding)
        return
    with open_files(Path(source), excluded) as (files, n_system_files):
        if not files:
            raise InputError(f"{source} holds no files. Give the folder that has the texts.")
        _require_documents(Path(source))
        if text_field or id_field:
            path = Path(source)
            kind = kind_of_file(path).description if path.is_file() else "a folder"
            raise ParameterError(
                "text_field" if text_field else "id_field",
                f"{source} is {kind} and not a table, so it has no fields. Leave it empty, or give "
                "one table, such as a .csv or .xlsx.",
            )
        has_emails = any(file.suffix in EMAIL_SUFFIXES for file in files)
        reader = DocumentReader(encoding, n_threads, is_known)
        documents = (
            SourceDocument(
                each.name,
                each.name.rpartition("/")[2],
                each.text,
                [each.sent] if has_emails else (),
                each.failure,
                each.note,
                content_hash=each.content_hash,
            )
            for file in files
            for each in reader.documents(file)
        )
        yield TextSource(
            map(_within_limit, documents),
            len(files),
            carried_fields=[SENT] if has_emails else (),
            n_system_files=n_system_files,
        )


def _require_documents(source: Path) -> None:
    """Refuse a single file of a kind that is never read, before a model is loaded."""
    if source.is_file() and source.suffix.lower() not in (".zip", *DOCUMENT_SUFFIXES):
        kind = kind_of_file(source)
        if kind.remedy:
            raise kind.refusal(source)


def _from_table(
    source: str, text_field: str | None, id_field: str | None, encoding: str | None
) -> TextSource:
    table = open_table(source, expected=[text_field or TEXT.name], encoding=encoding)
    text = table.column("text_field", text_field, [TEXT.name])
    identifier = table.column("id_field", id_field) if id_field else None
    carried = [column for column in range(len(table.fields)) if column != text]
    filename = TablePath.parse(table.name).file.name
    uncalculated = table.uncalculated.get(table.field_names[text], ())

    def document(row: Row) -> SourceDocument:
        read = row_document(
            row.id if identifier is None else row.values[identifier],
            filename,
            row.values[text],
            [row.values[column] for column in carried],
        )
        return replace(read, failure=UNCALCULATED) if row.line in uncalculated else read

    id_type = "integer" if identifier is None else table.fields[identifier].type
    return TextSource(
        map(document, table.rows()),
        table.count(),
        replace(SOURCE_ID, type=id_type),
        [table.fields[column] for column in carried],
        warnings=table.warnings,
    )


def row_document(row_id: Any, filename: str, cell: Any, carried: Sequence[Any]) -> SourceDocument:
    """Make the document of a table's row. HTML in the text's cell is read as its text."""
    text = "" if cell is None else str(cell)
    document = _within_limit(SourceDocument(row_id, filename, text, carried))
    shown = field_text(document.text)
    return document if shown is document.text else replace(document, text=shown)


def _within_limit(document: SourceDocument) -> SourceDocument:
    """Fail a document whose text is too long."""
    if len(document.text) <= MOST_DOCUMENT_CHARACTERS:
        return document
    failure = f"The text is over the limit of {MOST_DOCUMENT_CHARACTERS:,} characters. Split it."
    return replace(document, text="", failure=failure)
