"""Move a staged layer into an existing GeoPackage, in one SQLite transaction.

GDAL replaces a GeoPackage that it finds locked, other layers and all, so it never sees the
user's file. SQLite respects locks, and rolls back after a kill or a full disk.
"""

import hashlib
import marshal
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..core.errors import OutputError

_SECONDS_TO_WAIT_FOR_LOCK = 5
_LAYER_REGISTERS = (
    "gpkg_contents",
    "gpkg_geometry_columns",
    "gpkg_extensions",
    "gpkg_ogr_contents",
)
_SYSTEMS = "gpkg_spatial_ref_sys"
_WKT2_COLUMN = "definition_12_063"
_OTHER_REGISTERS = ("gpkg_data_columns", "gpkg_metadata_reference")


def check_writable(container: Path, layer: str) -> None:
    """Stop if a GeoPackage is read-only, or has something of that name that is no layer."""
    with _transaction(container) as database:
        # SQLite begins a transaction even in a read-only file.
        database.execute("DELETE FROM gpkg_contents WHERE 0")
        others = database.execute(
            "SELECT type FROM sqlite_master WHERE name = ?1 COLLATE NOCASE AND type IN "
            "('view', 'index') UNION SELECT 'raster' FROM gpkg_contents WHERE table_name = ?1 "
            "COLLATE NOCASE AND data_type IN ('tiles', '2d-gridded-coverage')",
            [layer],
        )
        for (kind,) in others.fetchall():
            raise OutputError(f"{container} has the {kind} {layer}. Choose another name.")


def table_names(container: Path) -> list[str]:
    """List a GeoPackage's tables, after proving that it is not locked."""
    with _transaction(container) as database:
        if "gpkg_contents" not in _tables(database, "main"):
            raise _not_a_geopackage(container)
        query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
        return [name for (name,) in database.execute(query)]


def layer_state(container: Path, layer: str) -> str:
    """Hash a layer's fields and rows. The file's time would change with its other layers too."""
    with _transaction(container) as database:
        digest = hashlib.sha1(ascii(_columns(database, "main", layer)).encode())
        database.text_factory = bytes
        cursor = database.execute(f"SELECT * FROM {quoted(layer)}")
        while rows := cursor.fetchmany(1000):
            # Later versions of marshal depend on how objects are shared.
            digest.update(marshal.dumps(rows, 2))
        return digest.hexdigest()


def imitate(container: Path, staged: Path) -> None:
    """Give a staged GeoPackage the container's version and systems, so that GDAL writes alike."""
    with _transaction(container, staged) as database:
        for pragma in ("application_id", "user_version"):
            (value,) = database.execute(f"PRAGMA main.{pragma}").fetchone()
            database.execute(f"PRAGMA staged.{pragma} = {value}")
        _copy_systems(database, "main", "staged", "REPLACE")


def insert_layer(container: Path, staged: Path, layer: str) -> None:
    """Copy the staged file's only layer into the container, replacing one of that name."""
    with _transaction(container, staged) as database:
        # The old layer's text would stay readable in the file's free pages.
        database.execute("PRAGMA main.secure_delete = ON")
        _drop_layer(database, layer)
        index = f"rtree_{layer}_geom"
        present = _tables(database, "main")
        query = "SELECT type, name, tbl_name, sql FROM staged.sqlite_master WHERE sql IS NOT NULL"
        objects = database.execute(query).fetchall()
        for kind, name, _, sql in objects:
            is_register = name in _LAYER_REGISTERS
            if kind == "table" and (name in (layer, index) or is_register):
                if name not in present:
                    database.execute(sql)
                _copy_rows(database, name, "staged", "main", "ABORT")
        _copy_systems(database, "staged", "main", "IGNORE")
        # Triggers come last: they call functions that only GDAL provides.
        for kind, _, table, sql in objects:
            if kind == "trigger" and table == layer:
                database.execute(sql)


@contextmanager
def _transaction(container: Path, staged: Path | None = None) -> Iterator[sqlite3.Connection]:
    try:
        connection = sqlite3.connect(
            container, timeout=_SECONDS_TO_WAIT_FOR_LOCK, isolation_level=None
        )
        with closing(connection) as database:
            if staged:
                database.execute("ATTACH ? AS staged", [str(staged)])
            database.execute("BEGIN EXCLUSIVE")
            yield database
            database.execute("COMMIT")
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            raise _not_a_geopackage(container) from error
        raise OutputError(
            f"Cannot write to {container}: {error}. It is unchanged. Close any program that is "
            "using it and check the free space, or choose another output."
        ) from error


def _not_a_geopackage(container: Path) -> OutputError:
    return OutputError(
        f"{container} is not a GeoPackage, or is damaged. It is unchanged. Choose another output."
    )


def quoted(name: str) -> str:
    """Return a table's or a field's name for a query."""
    return '"' + name.replace('"', '""') + '"'


def _tables(database: sqlite3.Connection, schema: str) -> set[str]:
    return {name for (name,) in database.execute(f"SELECT name FROM {schema}.sqlite_master")}


def _columns(database: sqlite3.Connection, schema: str, table: str) -> list[str]:
    query = "SELECT name FROM pragma_table_info(?, ?)"
    return [name for (name,) in database.execute(query, [table, schema])]


def _copy_systems(database: sqlite3.Connection, source: str, target: str, on_conflict: str) -> None:
    """Copy the coordinate systems, with the CRS WKT extension if only the source has it."""
    wanted, present = (_columns(database, schema, _SYSTEMS) for schema in (source, target))
    if _WKT2_COLUMN in wanted and _WKT2_COLUMN not in present:
        # The standard wants it NOT NULL with no default, which ALTER TABLE cannot add.
        query = f"SELECT sql FROM {source}.sqlite_master WHERE name = '{_SYSTEMS}'"
        (sql,) = database.execute(query).fetchone()
        names = ", ".join(map(quoted, present))
        rows = database.execute(f"SELECT {names}, 'undefined' FROM {target}.{_SYSTEMS}").fetchall()
        database.execute(f"DROP TABLE {target}.{_SYSTEMS}")
        database.execute(f"CREATE TABLE {target}.{_SYSTEMS} {sql[sql.index('(') :]}")
        marks = ", ".join("?" * (len(present) + 1))
        database.executemany(
            f"INSERT INTO {target}.{_SYSTEMS} ({names}, {_WKT2_COLUMN}) VALUES ({marks})", rows
        )
        database.execute(
            f"UPDATE {target}.{_SYSTEMS} AS old SET {_WKT2_COLUMN} = new.{_WKT2_COLUMN} "
            f"FROM {source}.{_SYSTEMS} AS new WHERE new.srs_id = old.srs_id"
        )
        if "gpkg_extensions" in _tables(database, source):
            database.execute(
                f"INSERT OR IGNORE INTO {target}.gpkg_extensions "
                f"SELECT * FROM {source}.gpkg_extensions WHERE table_name = '{_SYSTEMS}'"
            )
    _copy_rows(database, _SYSTEMS, source, target, on_conflict)


def _copy_rows(
    database: sqlite3.Connection, table: str, source: str, target: str, on_conflict: str
) -> None:
    source_columns, target_columns = (_columns(database, each, table) for each in (source, target))
    columns = ", ".join(quoted(name) for name in source_columns if name in target_columns)
    # A register may also hold rows about the file as a whole, which the container has already.
    only = " WHERE table_name IN (SELECT table_name FROM staged.gpkg_contents)"
    database.execute(
        f"INSERT OR {on_conflict} INTO {target}.{quoted(table)} ({columns}) "
        f"SELECT {columns} FROM {source}.{quoted(table)}{only * (table in _LAYER_REGISTERS)}"
    )


def _drop_layer(database: sqlite3.Connection, layer: str) -> None:
    present = _tables(database, "main")
    this_layer = "WHERE lower(table_name) = lower(?)"
    if "gpkg_geometry_columns" in present:
        query = f"SELECT column_name FROM main.gpkg_geometry_columns {this_layer}"
        for (column,) in database.execute(query, [layer]).fetchall():
            database.execute(f"DROP TABLE IF EXISTS main.{quoted(f'rtree_{layer}_{column}')}")
    database.execute(f"DROP TABLE IF EXISTS main.{quoted(layer)}")
    for register in present.intersection(_LAYER_REGISTERS + _OTHER_REGISTERS):
        database.execute(f"DELETE FROM main.{register} {this_layer}", [layer])
