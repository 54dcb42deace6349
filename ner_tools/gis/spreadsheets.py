"""CSV and xlsx files as spreadsheets save them: any separator, title rows and empty rows."""

import csv
import datetime
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ..core.choices import choose
from ..core.encodings import UNREADABLE, file_encoding
from ..core.errors import InputError, first_line
from ..core.fields import STAMP, Field, cell_text
from ..core.limits import refuse_oversized_archive
from ..core.paths import TablePath
from .formats import unique_names
from .formulas import uncalculated_cells
from .headers import Header, Sample, find_header, n_filled
from .tables import Row, Table, name_key
from .uneven_rows import UnevenRows

#: Excel saves tab-separated tables under these names, which are tables only where one is asked for.
PLAIN_TEXT_SUFFIXES = (".txt", ".tab")

_SEPARATORS = ",;\t|"
# How our CSV files without a stamp start: version 0.1's outputs, review files, mentions and
# unmatched addresses.
_UNSTAMPED_HEADER = re.compile(
    rb"\xef\xbb\xbf(Source_ID,(Filename,|Text,|Label,Value,|.*,Match_addr,)|Address,Count,Status,)"
)
_ROWS_SAMPLED = 50
_ROWS_COMPARED = 2000
_FORMULA_START = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")

Records = Callable[[], Iterator[list[str]]]
#: Rows' numbers, by the position of their column.
_Cells = dict[int, set[int]]

csv.field_size_limit(2**31 - 1)


class _Line(NamedTuple):
    """A record, and its number as a spreadsheet shows it."""

    number: int
    cells: Sequence[str]


_NO_LINE = _Line(0, ())


class _Fitness(NamedTuple):
    """How well a separator or a sheet fits. The earlier fields count most."""

    has_expected_name: bool
    is_even: bool
    is_within_header: bool
    n_columns: int
    n_rows: int


def as_spreadsheet_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) and not _NUMBER.fullmatch(text) else text


def open_spreadsheet(path: TablePath, expected: Iterable[str], encoding: str | None) -> Table:
    """Open a table whose cells are all text. `expected` names help to find the header."""
    keys = {name_key(name) for name in expected}
    separator, uncalculated = "", _Cells()
    if path.suffix == ".xlsx":
        records, uncalculated = _sheet_records(path, keys)
    else:
        encoding = file_encoding(path.file, encoding)
        readings = {each: partial(_csv_records, path.file, each, encoding) for each in _SEPARATORS}
        separator = max(readings, key=lambda each: _fitness(_sample(readings[each]), keys))
        records = readings[separator]
    sample = _sample(records)
    if not sample:
        next(filter(n_filled, records()), None)  # Raises whatever kept the sample empty.
        raise InputError(f"{path} is empty. It needs a row of field names, and then the data.")
    header = find_header(sample, keys)
    if path.suffix in PLAIN_TEXT_SUFFIXES and not header.is_expected:
        raise InputError(
            f"{path} is plain text, with no header that has the field. If it is one document, name "
            "no field. If it is a table, check the field's name, or save it as .csv."
        )
    body = _Body(path, records, sample, header, keys, separator)
    names = unique_names([header.titles[column] or f"Field{column + 1}" for column in body.columns])
    is_escaped = path.suffix == ".csv" and _has_protective_apostrophes(path.file, names)

    def rows() -> Iterator[Row]:
        for number, line in enumerate(body.checked_lines(), 1):
            values = [(_unescaped(cell) if is_escaped else cell) or None for cell in line.cells]
            yield Row(number, values, line=line.number)

    return Table(
        str(path),
        [Field(name) for name in names],
        rows,
        lambda: sum(1 for _ in body.checked_lines()),
        header="absent" if not header.n_rows else "doubtful" if header.is_doubtful else "present",
        uncalculated={
            name: uncalculated[column]
            for name, column in zip(names, body.columns, strict=True)
            if column in uncalculated
        },
    )


class _Body:
    """The rows below a header.

    Attributes:
        columns: The positions of the columns that have a title or hold something.
    """

    def __init__(
        self,
        path: TablePath,
        records: Records,
        sample: Sample,
        header: Header,
        keys: set[str],
        separator: str,
    ) -> None:
        self._path, self._records, self._header, self._keys = path, records, header, keys
        self._separator = separator
        first_rows = sample[header.n_rows :]
        self.columns = _used_columns(header, first_rows, records)
        self._width = _row_width(header, first_rows, self.columns)
        can_repeat = header.n_rows and len(self.columns) > 1
        self._repeated_header = sample[header.n_rows - 1] if can_repeat else ()

    def checked_lines(self) -> Iterator[_Line]:
        """Yield each row with a cell for each column, and refuse one whose values have moved."""
        columns, even_widths = self.columns, (self._width, len(self._header.titles))
        # A record within the first run of named columns has no value outside them.
        n_leading = sum(position == column for position, column in enumerate(columns))
        above, last_after_gap = _NO_LINE, 0
        for line, below in pairwise(chain(self._lines(), [_NO_LINE])):
            record = line.cells
            if len(record) == n_leading == len(columns):
                cells = record
            else:
                cells = [record[column] if column < len(record) else "" for column in columns]
            if len(record) > n_leading and n_filled(record) > n_filled(cells):
                raise InputError(
                    f"{self._path}, row {line.number}, has a value in a column without a name. "
                    "Name every column, and put text that holds the separator in double quotes."
                )
            if above.cells and line.number > above.number + 1:
                last_after_gap = line.number
            if len(record) not in even_widths and columns != [0]:
                self._check_uneven(above, line, below, last_after_gap)
            yield _Line(line.number, cells)
            above = line

    def _lines(self) -> Iterator[_Line]:
        numbered = enumerate(self._records(), 1)
        lines = (
            _Line(number, record) for number, record in numbered if any(map(str.strip, record))
        )
        titles, order = self._repeated_header, None
        for position, line in enumerate(islice(lines, self._header.n_rows, None)):
            cells = line.cells
            if cells[0] in titles and sorted(cells) == sorted(titles):
                # Exports that were joined repeat the header, perhaps in another order.
                order = None if cells == titles else _positions(titles, cells)
            elif order:
                padded = [*cells, *[""] * (len(order) - len(cells))]
                yield _Line(line.number, [*(padded[at] for at in order), *padded[len(order) :]])
            elif position or not _is_underline(cells):
                yield line

    def _check_uneven(self, above: _Line, line: _Line, below: _Line, last_after_gap: int) -> None:
        fault = self._uneven_rows.fault(line.cells, above.cells, below.cells)
        if fault and line.number >= self._last_full_line:
            # No full row follows to end a cut text, and an empty row sets notes off from the table.
            is_note = last_after_gap > self._last_full_line
            fault = self._uneven_rows.fault(line.cells, () if is_note else above.cells, ())
        if fault:
            raise InputError(f"{self._path}, row {line.number}, {fault}")

    @cached_property
    def _uneven_rows(self) -> UnevenRows:
        titles = [each or f"column {number}" for number, each in enumerate(self._header.titles, 1)]
        compared = [line.cells for line in islice(self._lines(), _ROWS_COMPARED)]
        return UnevenRows(titles, self._width, compared, self._keys, self._separator)

    @cached_property
    def _last_full_line(self) -> int:
        """The number of the last of the widest rows, or 0 if every row has one cell."""
        sizes = ((min(len(line.cells), self._width), line.number) for line in self._lines())
        n_cells, number = max(sizes)
        return number if n_cells > 1 else 0


def _used_columns(header: Header, first_rows: Sample, records: Records) -> list[int]:
    """Return the columns with a title or a value. In an uneven file, a late value is a stray."""
    used = {at for at, title in enumerate(header.titles) if title}
    width = len(header.titles)
    used.update(at for row in first_rows for at, cell in enumerate(row[:width]) if cell.strip())
    late: set[int] = set()
    if unused := set(range(width)) - used:
        for row in islice(filter(n_filled, records()), header.n_rows, None):
            if len(row) != width:
                return sorted(used)
            late.update(at for at in unused if row[at].strip())
    return sorted(used | late)


def _positions(titles: Sequence[str], moved: Sequence[str]) -> list[int]:
    """Return where each title stands among the same ones in another order."""
    old, new = (sorted(range(len(each)), key=each.__getitem__) for each in (titles, moved))
    return [position for _, position in sorted(zip(old, new, strict=True))]


def _is_underline(record: Sequence[str]) -> bool:
    """Know the dashes that a query tool puts below the header."""
    return all(re.fullmatch(r"\s*-{2,}\s*", cell) for cell in record)


def _row_width(header: Header, body: Sample, columns: Sequence[int]) -> int:
    """Return how many cells a full row has. Some programs end every row with a separator."""
    widths = set(map(len, body))
    is_uniform = len(widths) == 1 and max(widths) > columns[-1]
    return widths.pop() if is_uniform else len(header.titles)


def _csv_records(file: Path, separator: str, encoding: str) -> Iterator[list[str]]:
    n_read = 0
    with file.open(encoding=encoding, newline="") as lines:
        try:
            # Files that Windows' `copy` joined keep their byte order marks, and end in Ctrl+Z.
            unmarked = (line.lstrip("\ufeff\x1a") for line in lines)
            for record in csv.reader(unmarked, delimiter=separator, strict=True):
                n_read += 1
                yield record
        except csv.Error as error:
            raise InputError(
                f"{file}, row {n_read + 1}, has a stray double quote. Put that text in double "
                "quotes, and write each quote within it twice."
            ) from error
        except UnicodeError as error:
            raise InputError(f"{file} {UNREADABLE}.") from error


def _sheet_records(path: TablePath, keys: set[str]) -> tuple[Records, _Cells]:
    """Return a sheet's records, and the formulas among them that have no result."""
    from python_calamine import CalamineError, CalamineWorkbook

    with path.file.open("rb") as stream:
        refuse_oversized_archive(path.file)
        try:
            book = CalamineWorkbook.from_filelike(stream)
            names = book.sheet_names
            names = [choose("sheet", path.layer, names, f"in {path.file}")] if path.layer else names
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        except CalamineError as error:
            raise InputError(f"Cannot read {path}: {first_line(error)}. Save it again.") from error

    def records(name: str) -> Iterator[list[str]]:
        rows = sheets[name].iter_rows() if sheets[name].height else ()
        return ([cell if type(cell) is str else _cell_text(cell) for cell in row] for row in rows)

    samples = {name: sample for name in names if (sample := _sample(partial(records, name)))}
    with_field = [name for name in samples if _fitness(samples[name], keys).has_expected_name]
    fitting = with_field or list(samples)
    if len(fitting) > 1:
        raise InputError(
            f"{path} has data on several sheets. Name one, as in {path.file / fitting[0]}."
        )
    name = (fitting or names)[0]
    # The library leaves out the empty columns on the left.
    left = (sheets[name].start or (0, 0))[1]
    uncalculated = {at - left: own for at, own in uncalculated_cells(path.file, name).items()}

    def calculated() -> Iterator[list[str]]:
        for line, record in enumerate(records(name), 1):
            yield [
                "" if line in uncalculated.get(at, ()) else cell for at, cell in enumerate(record)
            ]

    return calculated if uncalculated else partial(records, name), uncalculated


def _cell_text(cell: Any) -> str:
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else cell_text(cell)


def _sample(records: Records) -> list[list[str]]:
    sample: list[list[str]] = []
    # With the wrong separator, quotes stand in the wrong places.
    with suppress(InputError):
        sample.extend(islice(filter(n_filled, records()), _ROWS_SAMPLED))
    return sample


def _fitness(sample: Sample, keys: set[str]) -> _Fitness:
    if not sample:
        return _Fitness(False, False, False, 0, 0)
    header = find_header(sample, keys)
    width, body = len(header.titles), sample[header.n_rows :]
    # Without a header, a comma before a space may be part of an address.
    separator = "[,;\t|]" if header.n_rows else "[;\t|]|,(?! )"
    is_unsplit = width == 1 and re.search(separator, sample[max(header.n_rows - 1, 0)][0])
    is_within = not is_unsplit and not any(n_filled(record[width:]) for record in body)
    is_even = is_within and width > 1 and {len(record) for record in body} == {width}
    return _Fitness(header.is_expected, is_even, is_within, width, len(body))


def _has_protective_apostrophes(file: Path, names: Sequence[str]) -> bool:
    """Tell whether a CSV file's cells went through `as_spreadsheet_text`."""
    with file.open("rb") as stream:
        return STAMP.name in names or bool(_UNSTAMPED_HEADER.match(stream.readline(1 << 16)))


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA_START.match(cell) else cell
