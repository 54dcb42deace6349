"""Where an output table goes: tested before the long work, staged, and then swapped in."""

import csv
import math
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.errors import InputError, OutputError
from ..core.exchange import EXCHANGE_SUFFIX, ExchangeRow, Header, write_exchange
from ..core.fields import LATITUDE, LONGITUDE, OWN_FIELDS, Field
from ..core.progress import SILENT, Reporter, counted
from ..core.staging import move_into_place, nearest_folder, refuse_existing, staging_folder, writing
from ..parameters.paths import CONTAINERS, TablePath
from . import geodatabase, geopackage
from .formats import FORMATS, cut_to_bytes, fit_fields, legal_name
from .projection import WGS84, project
from .spreadsheets import as_spreadsheet_text

_SHAPEFILE_PARTS = (".dbf", ".shx", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".shp")
_ROWS_PROJECTED_AT_ONCE = 1000


@dataclass(frozen=True)
class Contents:
    """A table to write. With a `crs`, its Longitude and Latitude also become points in that."""

    fields: Sequence[Field]
    rows: Callable[[], Iterator[Sequence[Any]]]
    crs: str | None = None


class Destination:
    """An output table's place."""

    def __init__(self, path: str, *, overwrite: bool, has_points: bool) -> None:
        table = TablePath.parse(path)
        if table.suffix == ".gpkg":
            table = replace(table, layer=table.layer or table.file.stem)
        elif table.suffix == ".gdb":
            table = replace(table, layer=legal_name(str(table.layer), FORMATS[".gdb"]))
        elif table.suffix == ".shp" and not has_points:
            table = TablePath(table.file.with_suffix(".dbf"))
        self.path = table
        self._overwrite = overwrite

    def files(self) -> list[Path]:
        """List the files and folders that writing here can change."""
        if self.path.suffix in (".shp", ".dbf"):
            return [self.path.file.with_suffix(suffix) for suffix in _SHAPEFILE_PARTS]
        return [self.path.file]

    def is_same_as(self, other: TablePath) -> bool:
        """Tell whether writing here could replace another table."""
        same_file = any(file.resolve() == other.file.resolve() for file in self.files())
        layers = {name.casefold() for name in (self.path.layer, other.layer) if name}
        if same_file and self.path.layer and not other.layer and other.file.exists():
            return self._existing_layer() is not None
        return same_file and len(layers) < 2

    def check(self) -> None:
        """Prove that the table can be written.

        Raises:
            OutputError: It exists and overwriting is off, or the place is locked or read-only.
        """
        file = self.path.file
        with staging_folder(file):
            pass
        if self.path.suffix in CONTAINERS:
            if str(self.path.layer).lower().startswith(("gpkg", "sqlite_", "rtree_", "gdb_")):
                raise OutputError(f"{self.path}: the format keeps that name for itself. Change it.")
            exists = file.exists() and self._existing_layer() is not None
            refuse_existing(self.path, exists=exists, overwrite=self._overwrite)
            return
        if self.path.suffix == ".dbf" and file.with_suffix(".shp").exists():
            raise OutputError(
                f"{file} is part of a shapefile, which a table without points would break. Choose "
                "another name."
            )
        for each in filter(Path.exists, self.files()):
            refuse_existing(each, exists=True, overwrite=self._overwrite)
            with writing(each):
                each.open("r+b").close()

    def write(self, contents: Contents, reporter: Reporter) -> None:
        """Write the table whole, or leave the place as it was and keep the results elsewhere."""
        if self.path.suffix == ".dbf":
            contents = replace(contents, crs=None)
        try:
            self.check()
            with staging_folder(self.path.file) as folder, writing(self.path):
                self._publish(
                    replace(self.path, file=folder / self.path.file.name), contents, reporter
                )
        except OutputError as error:
            raise OutputError(f"{error}{self._rescue(contents)}") from error

    def _publish(self, staged: TablePath, contents: Contents, reporter: Reporter) -> None:
        file = self.path.file
        if self.path.suffix not in CONTAINERS or not file.exists():
            _create(staged, contents, reporter)
            self._replace_files(staged.file.parent)
            return
        from .layers import create_layer, remove_layer

        if self.path.suffix == ".gpkg":
            create_layer(staged, [Field("placeholder")], (), None)
            geopackage.share_coordinate_systems(file, staged.file)
            _create(staged, contents, reporter)
            geopackage.insert_layer(file, staged.file, str(staged.layer))
        else:
            state = geodatabase.catalogue_state(file)
            geodatabase.stage_copy(file, staged.file)
            if old_layer := self._existing_layer():
                remove_layer(replace(staged, layer=old_layer))
            _create(staged, contents, reporter)
            geodatabase.adopt(file, staged.file, state)

    def _replace_files(self, folder: Path) -> None:
        files = self.files()
        if len(files) > 1:
            # Without its .shp a shapefile does not open, so old and new parts never mix.
            files[-1].unlink(missing_ok=True)
        staged = {file.suffix.lower(): file for file in folder.iterdir()}
        for file in files:
            if file.suffix.lower() in staged:
                move_into_place(staged[file.suffix.lower()], file)
            else:
                file.unlink(missing_ok=True)

    def _existing_layer(self) -> str | None:
        if self.path.suffix == ".gpkg":
            names = geopackage.table_names(self.path.file)
        else:
            from .layers import layer_names

            geodatabase.refuse_locked(self.path.file)
            try:
                names = layer_names(TablePath(self.path.file))
            except InputError as error:
                raise OutputError(f"{error} It is unchanged.") from error
        wanted = str(self.path.layer).casefold()
        return next((name for name in names if name.casefold() == wanted), None)

    def _rescue(self, contents: Contents) -> str:
        """Keep the results in a new private folder, and return the words that say where."""
        for parent in (nearest_folder(self.path.file), None):
            try:
                folder = Path(tempfile.mkdtemp(prefix="ner-results-", dir=parent))
            except OSError:
                continue
            try:
                kept = replace(contents, crs=contents.crs and WGS84)
                _create(TablePath(folder / "results.gpkg", "results"), kept, SILENT)
            except (OSError, OutputError):
                shutil.rmtree(folder, ignore_errors=True)
                continue
            return f" The results are kept in {folder / 'results.gpkg'}."
        return ""


def _create(path: TablePath, contents: Contents, reporter: Reporter) -> None:
    form = FORMATS[path.suffix]
    if len(contents.fields) > form.most_fields:
        raise OutputError(f"A {path.suffix} holds at most {form.most_fields} fields. Use a .csv.")
    fields = fit_fields(contents.fields, form, OWN_FIELDS)
    pairs = list(zip(contents.fields, fields, strict=True))
    if renamed := [f"{old.name} is {new.name}" for old, new in pairs if old.name != new.name]:
        reporter.message(f"Fields renamed to suit {path.file.name}: {', '.join(renamed)}.")
    rows = contents.rows()
    if narrow := [i for i, (old, new) in enumerate(pairs) if old.width > new.width]:
        rows = _cut(rows, {i: fields[i] for i in narrow}, path, reporter)

    if path.suffix == ".csv":
        _write_csv(path.file, fields, rows)
    elif path.suffix == EXCHANGE_SUFFIX:
        write_exchange(
            path.file, Header(path.file.stem, fields, contents.crs), _shaped(rows, contents)
        )
    else:
        from .layers import create_layer

        create_layer(path, fields, _shaped(rows, contents), contents.crs)


def _cut(
    rows: Iterable[Sequence[Any]], narrow: dict[int, Field], path: TablePath, reporter: Reporter
) -> Iterator[Sequence[Any]]:
    n_cut = 0
    for row in map(list, rows):
        for column, field in narrow.items():
            if row[column] and len(row[column].encode()) > field.width:
                row[column] = cut_to_bytes(row[column], field.width - 3) + "..."
                n_cut += 1
        yield row
    reporter.warning(
        f"{counted(n_cut, 'value')} of {', '.join(field.name for field in narrow.values())} did "
        f"not fit in {path.file.name}, and end in '...'. A .gpkg, .gdb or .csv holds them whole."
    )


def _write_csv(file: Path, fields: Sequence[Field], rows: Iterable[Sequence[Any]]) -> None:
    # The byte-order mark makes Excel read the file as UTF-8.
    with file.open("w", encoding="utf-8-sig", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(as_spreadsheet_text(field.name) for field in fields)
        writer.writerows(
            [as_spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]
            for row in rows
        )


def _shaped(rows: Iterator[Sequence[Any]], contents: Contents) -> Iterator[ExchangeRow]:
    """Add each row's point, in the output's coordinate system."""
    if not contents.crs:
        yield from ((None, row, None) for row in rows)
        return
    names = [field.name for field in contents.fields]
    x, y = names.index(LONGITUDE.name), names.index(LATITUDE.name)
    while batch := list(islice(rows, _ROWS_PROJECTED_AT_ONCE)):
        placed = [row for row in batch if row[x] is not None]
        projected = project(WGS84, contents.crs, [r[x] for r in placed], [r[y] for r in placed])
        points = zip(*projected, strict=True)
        for row in batch:
            point = None if row[x] is None else next(points)
            if point and not all(map(math.isfinite, point)):
                raise OutputError(
                    f"The point {row[x]}, {row[y]} lies outside the output coordinate system. "
                    "Choose one that covers all the data."
                )
            yield None, row, point and {"type": "Point", "coordinates": point}
