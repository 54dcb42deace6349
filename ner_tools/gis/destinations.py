"""Where an output table goes: tested before the long work, staged, and then swapped in."""

import glob
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from ..core.cache import state_of
from ..core.errors import OutputError
from ..core.fields import OWN_FIELDS, Field
from ..core.paths import CONTAINERS, TablePath
from ..core.progress import SILENT, Reporter
from ..core.staging import (
    RESCUE_PREFIX,
    announce,
    exclusive,
    followed,
    move_into_place,
    nearest_folder,
    refuse_existing,
    staging_folder,
    writing,
)
from ..core.swapping import repair, swap_files
from . import geodatabase, geopackage
from .amending import Wanted, added_fields, fit_amendment, open_output, read_output, rewrite
from .amendments import Amendment, ExistingTable
from .creating import Contents, check_size, create_table
from .formats import FORMATS, fit_fields, legal_layer_name, storable
from .projection import WGS84
from .workbooks import amend_workbook, check_workbook, refuse_drawings

# Other programs add these, and would apply them to the new rows. QGIS 2 prefers .qpj to .prj.
_SHAPEFILE_INDEXES = (".qix", ".sbn", ".sbx", ".ain", ".aih", ".idm", ".ind", ".qpj")
_SHAPEFILE_PARTS = (*_SHAPEFILE_INDEXES, ".cpg", ".prj", ".shx", ".dbf", ".shp")
_RESERVED_PREFIXES = ("gpkg", "sqlite_", "rtree_", "gdb_")
_LONGEST_LAYER_NAME = 160
_BYTES_FREE_ON_A_FULL_DISK = 1 << 16


class Destination:
    """An output table's place.

    Attributes:
        path: Where the table is stored, which is the given path with a legal layer name.
    """

    def __init__(self, path: str, *, overwrite: bool, has_points: bool) -> None:
        self.path = TablePath.parse(path)
        self._overwrite = overwrite
        if self.path.suffix in CONTAINERS:
            given = storable(self.path.layer or self.path.file.stem)
            legal = legal_layer_name(given, self.path.suffix)
            self.path = replace(self.path, layer=given)
            # A GeoPackage's layer that already bears the given name is the one that is meant.
            if given != legal and not (self.path.suffix == ".gpkg" and self.exists()):
                self.path = replace(self.path, layer=legal)
        elif self.path.suffix in (".shp", ".dbf"):
            # GDAL writes every part's suffix in lower case.
            suffix = self.path.suffix if has_points else ".dbf"
            self.path = TablePath(self.path.file.with_suffix(suffix))
        self.path = replace(self.path, file=followed(self.path.file))

    def files(self) -> list[Path]:
        """List the files and folders that writing here can change."""
        return _files(self.path)

    def exists(self) -> bool:
        """Tell whether the table is there.

        Raises:
            OutputError: Its container is locked or damaged.
        """
        with writing(self.path):
            repair(self.path.file)
            if self.path.suffix in CONTAINERS:
                return _stored_layer(self.path) is not None
            return self.path.file.exists()

    def is_same_as(self, other: TablePath) -> bool:
        """Tell whether writing here could replace another table."""
        if not any(file.resolve() == other.file.resolve() for file in self.files()):
            return False
        if self.path.suffix not in CONTAINERS:
            return True
        if not other.layer:
            return not other.file.exists() or self.exists()
        names = (other.layer, legal_layer_name(other.layer, self.path.suffix))
        return str(self.path.layer).casefold() in map(str.casefold, names)

    def check(self) -> None:
        """Prove that the table can be written.

        Raises:
            OutputError: It exists and overwriting is off, or the place is locked or read-only.
        """
        self._prove_writable(overwrite=self._overwrite)
        if FORMATS[self.path.suffix].driver:
            self._try_path()
        if self.path.suffix == ".xlsx":
            check_workbook(self.path)

    def check_fields(self, fields: Sequence[Field], n_rows: int = 0) -> list[Field]:
        """Prove that the format holds these fields, and return them as it will store them.

        Raises:
            OutputError: There are too many fields, or too many rows.
        """
        check_size(self.path, len(fields), n_rows)
        return fit_fields(fields, FORMATS[self.path.suffix], OWN_FIELDS)

    def write(self, contents: Contents, reporter: Reporter) -> None:
        """Write the table whole, or leave the place as it was and keep the results elsewhere."""
        if self.path.suffix == ".dbf":
            contents = replace(contents, crs=None)
        try:
            self.check_fields(contents.fields)
            with self._staged(overwrite=self._overwrite) as staged:
                if self.path.suffix == ".xlsx":
                    check_workbook(self.path)
                if self.path.suffix not in CONTAINERS or not self.path.file.exists():
                    create_table(staged, contents, reporter)
                    announce(self.path, staged)
                    self._replace_files(staged.file)
                else:
                    self._add_layer(staged, contents, reporter)
        except OutputError as error:
            raise OutputError(f"{error}{self._rescue(contents)}") from error

    def check_amendable(self) -> None:
        """Prove that the table can be amended, or made if it is missing. This replaces `check`.

        Raises:
            OutputError: The format cannot be updated, or the place is locked or read-only.
        """
        if self.path.suffix == ".kml":
            raise OutputError(f"{self.path}: a .kml cannot be updated. Use a .gpkg or a .gdb.")
        self._prove_writable(overwrite=True)
        if self.path.suffix == ".xlsx" and self.exists():
            refuse_drawings(self.path.file)

    def read(self, wanted: Wanted, ids: Collection[int] | None = None) -> ExistingTable:
        """Read the table's points and some of its fields, in all rows or those of `ids`."""
        self.check_amendable()
        return read_output(
            self.path, wanted, None if ids is None else set(ids), table_state(self.path)
        )

    def amend(self, amendment: Amendment, reporter: Reporter) -> None:
        """Change the existing table whole or not at all, whether or not overwriting is on.

        Raises:
            OutputError: It has changed since it was read, or cannot be written.
        """
        with self._staged(overwrite=True) as staged:
            self._refuse_changed(amendment.state)
            table = open_output(self.path)
            amendment = fit_amendment(amendment, table, self.path, reporter)
            n_rows = table.count() if self.path.suffix == ".xlsx" else 0
            n_rows += len(amendment.appended) - len(amendment.removed)
            self.check_fields([*table.fields, *added_fields(amendment, table)], n_rows)
            if self.path.suffix in CONTAINERS:
                self._amend_layer(staged, amendment)
                return
            if self.path.suffix in (".shp", ".dbf"):
                from .editing import edit_layer

                for part in filter(Path.exists, _data_files(self.path)):
                    shutil.copyfile(part, staged.file.with_name(part.name))
                edit_layer(staged, amendment)
            elif self.path.suffix == ".xlsx":
                amend_workbook(self.path, table, amendment, staged.file, reporter)
            else:
                rewrite(self.path, table, amendment, staged.file)
            self._refuse_changed(amendment.state)
            self._replace_files(staged.file)

    def _amend_layer(self, staged: TablePath, amendment: Amendment) -> None:
        from .editing import edit_layer

        layer = _stored_layer(self.path)
        if self.path.suffix == ".gpkg":
            edit_layer(replace(self.path, layer=layer), amendment)
            return
        with geodatabase.changed_copy(self.path.file, layer, staged.file):
            edit_layer(replace(staged, layer=layer), amendment)

    def _refuse_changed(self, state: str) -> None:
        if table_state(self.path) != state:
            raise OutputError(
                f"{self.path} was changed by another program after this run read it, so it was "
                "not updated. Run again."
            )

    def _prove_writable(self, *, overwrite: bool) -> None:
        file = self.path.file
        with staging_folder(file) as folder, writing(self.path):
            (folder / file.name).touch()
            with exclusive(file) if file.parent.exists() else nullcontext():
                self._check_place(overwrite=overwrite)

    def _try_path(self) -> None:
        """Write an empty table nearby, as GDAL refuses some paths that the system takes."""
        from .layers import create_layer

        file = self.path.file
        with staging_folder(file) as folder, writing(self.path), _blaming_full_disk(folder):
            staged = replace(self.path, file=folder / file.name)
            create_layer(staged, [Field("trial")], (), None if file.suffix == ".dbf" else WGS84)

    @contextmanager
    def _staged(self, *, overwrite: bool) -> Iterator[TablePath]:
        """Yield a private path for the new table, while other runs wait for this place."""
        file = self.path.file
        with staging_folder(file) as folder, writing(self.path):
            file.parent.mkdir(parents=True, exist_ok=True)
            with exclusive(file):
                self._check_place(overwrite=overwrite)
                with _blaming_full_disk(folder):
                    yield replace(self.path, file=folder / file.name)

    def _check_place(self, *, overwrite: bool) -> None:
        file, layer = self.path.file, self.path.layer or ""
        repair(file)
        if self.path.suffix in CONTAINERS:
            if layer.lower().startswith(_RESERVED_PREFIXES):
                raise OutputError(f"{self.path}: the format keeps that name for itself. Change it.")
            if len(layer) > _LONGEST_LAYER_NAME:
                raise OutputError(
                    f"{self.path}: a layer's name has at most {_LONGEST_LAYER_NAME} characters. "
                    "Shorten it."
                )
            stored = _stored_layer(self.path)
            refuse_existing(self.path, exists=stored is not None, overwrite=overwrite)
            if file.exists():
                container = geopackage if self.path.suffix == ".gpkg" else geodatabase
                container.check_writable(file, stored or layer)
            return
        capitals = file.with_suffix(file.suffix.upper())
        if file.suffix in (".shp", ".dbf") and capitals.exists() and not file.exists():
            raise OutputError(
                f"{capitals} exists, and new files would have their suffixes in lower case beside "
                "it. Rename its files so, or choose another name."
            )
        if self.path.suffix == ".dbf" and file.with_suffix(".shp").exists():
            raise OutputError(
                f"{file} is part of a shapefile, which a table without points would break. Choose "
                "another name."
            )
        for each in filter(Path.exists, reversed(self.files())):
            refuse_existing(each, exists=True, overwrite=overwrite)
            with writing(each):
                each.open("r+b").close()

    def _add_layer(self, staged: TablePath, contents: Contents, reporter: Reporter) -> None:
        from .layers import create_layer, remove_layer

        file = self.path.file
        if self.path.suffix == ".gpkg":
            create_layer(staged, [Field("placeholder")], (), WGS84)
            geopackage.imitate(file, staged.file)
            create_table(staged, contents, reporter)
            announce(self.path, staged)
            geopackage.insert_layer(file, staged.file, str(staged.layer))
            return
        old_layer = _stored_layer(self.path)
        with geodatabase.changed_copy(file, old_layer, staged.file):
            if old_layer:
                remove_layer(replace(staged, layer=old_layer))
            create_table(staged, contents, reporter)
            announce(self.path, staged)

    def _replace_files(self, staged: Path) -> None:
        file = self.path.file
        if self.path.suffix in (".shp", ".dbf"):
            names = [part.name for part in self.files()]
            main = file.with_suffix(self.path.suffix).name
            swap_files(staged.parent, file.parent, names, withdrawn=[main])
            return
        if self.path.suffix in CONTAINERS:
            if file.exists():
                raise OutputError(f"{file} was made by another program meanwhile. Run again.")
            # SQLite would apply a deleted namesake's journal to the new file.
            for suffix in ("-journal", "-wal"):
                Path(f"{file}{suffix}").unlink(missing_ok=True)
        move_into_place(staged, file)

    def _rescue(self, contents: Contents) -> str:
        """Keep the results in a new private folder, and return the words that say where."""
        fits = len(contents.fields) <= FORMATS[".gpkg"].most_fields
        kept = replace(contents, crs=contents.crs and WGS84)
        for parent in (nearest_folder(self.path.file), None):
            with suppress(OSError):
                folder = Path(tempfile.mkdtemp(prefix=RESCUE_PREFIX, dir=parent))
                file = folder / ("results.gpkg" if fits else "results.csv")
                with suppress(OSError, OutputError):
                    create_table(TablePath(file, "results"), kept, SILENT)
                    return f" The results are kept in {file}."
                shutil.rmtree(folder)
        return ""


def table_state(path: TablePath) -> str:
    """Return what changes when a table or a file is edited, but not when it is moved."""
    with writing(path):
        repair(path.file)
        if path.suffix not in CONTAINERS:
            return " ".join(map(state_of, _data_files(path)))
        if not (layer := _stored_layer(path)):
            return ""
        if path.suffix == ".gpkg":
            return geopackage.layer_state(path.file, layer)
        # A GIS builds indexes without changing a row.
        files = geodatabase.layer_files(path.file, layer)
        return " ".join(state_of(f) for f in files if f.suffix in (".gdbtable", ".gdbtablx"))


def _files(path: TablePath) -> list[Path]:
    file = path.file
    if path.suffix not in (".shp", ".dbf"):
        return [file]
    # ArcGIS names a field's index x.field.atx.
    field_indexes = file.parent.glob(f"{glob.escape(file.stem)}.*.atx")
    return [
        *(each for each in field_indexes if Path(each.stem).stem == file.stem),
        *(file.with_suffix(suffix) for suffix in _SHAPEFILE_PARTS),
    ]


def _data_files(path: TablePath) -> list[Path]:
    return [each for each in _files(path) if each.suffix not in (*_SHAPEFILE_INDEXES, ".atx")]


def _stored_layer(path: TablePath) -> str | None:
    """Return the layer's name as the container spells it, if it is there."""
    if not path.file.exists():
        return None
    names = geopackage.table_names if path.suffix == ".gpkg" else geodatabase.table_numbers
    wanted = str(path.layer).casefold()
    return next((name for name in names(path.file) if name.casefold() == wanted), None)


@contextmanager
def _blaming_full_disk(folder: Path) -> Iterator[None]:
    """GDAL words a full disk in many ways, such as "no such table" or "already exists"."""
    try:
        yield
    except (OutputError, OSError) as error:
        if shutil.disk_usage(folder).free < _BYTES_FREE_ON_A_FULL_DISK:
            raise OSError("the disk is full") from error
        raise
