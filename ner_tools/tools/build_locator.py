"""Build Locator."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError, ParameterError
from ..core.fields import ADDRESS, CORRECTED_ADDRESS
from ..core.progress import Listener, Reporter
from ..core.staging import check_file, whole_file
from ..geocoding.places.world import add_world, is_world
from ..geocoding.reference.corrections import apply_corrections, is_corrections
from ..geocoding.reference.geonames import add_geonames
from ..geocoding.reference.roles import USUAL_NAMES, find_roles
from ..geocoding.reference.tables import add_table
from ..geocoding.store import StoreWriter, create_store
from ..geocoding.streets.stored_keys import save_keys
from ..gis.reading import is_table, open_table, require_existing
from ..gis.tables import Table
from ..parameters.environment import Environment
from ..parameters.locating import BUILD_LOCATOR
from ..parameters.values import Pairs, PathLike
from .calls import Call


@dataclass(frozen=True)
class _Options:
    in_reference: list[str]
    out_locator: str
    field_map: list[tuple[str, str]] | None
    encoding: str | None


@dataclass(frozen=True)
class LocatorResult:
    """A locator. Pass it as it is wherever one is wanted.

    Attributes:
        counts: How many street segments, address points and named places it holds, and how
            many corrections if it was given any.
    """

    out_locator: Path
    counts: dict[str, int]

    def __fspath__(self) -> str:
        return str(self.out_locator)


def build_locator(
    in_reference: PathLike | Sequence[PathLike],
    out_locator: PathLike,
    field_map: Pairs | None = None,
    encoding: str | None = None,
    *,
    env: Environment | None = None,
    progress: Listener | None = None,
) -> LocatorResult:
    """Build an offline locator. docs/parameters.md describes the parameters.

    Raises:
        NerToolsError: A parameter, the reference data or the output's place is at fault.
    """
    call = Call(BUILD_LOCATOR, env, progress)
    options = call.options(
        _Options,
        in_reference=in_reference,
        out_locator=out_locator,
        field_map=field_map,
        encoding=encoding,
    )
    file, mapped, reporter = Path(options.out_locator), options.field_map or [], call.reporter
    check_file(file, overwrite=call.env.overwrite_output)
    expected = [field for _, field in mapped]
    expected += [*USUAL_NAMES["street"], *USUAL_NAMES["name"], ADDRESS.name, CORRECTED_ADDRESS.name]
    sources = [source for source in options.in_reference if not is_world(source)]
    opened = [
        open_table(source, expected=expected, encoding=options.encoding, geometry=True)
        for source in sources
        if not _is_dump(source)
    ]
    tables = [table for table in opened if not is_corrections(table)]
    corrections = [table for table in opened if is_corrections(table)]
    _require_mapped_fields(tables, mapped)
    roles = [find_roles(table, mapped) for table in tables]

    with whole_file(file, overwrite=call.env.overwrite_output) as staged:
        with create_store(staged) as writer:
            if len(sources) < len(options.in_reference):
                add_world(writer, reporter)
            for table, table_roles in zip(tables, roles, strict=True):
                add_table(writer, table, table_roles, reporter)
            for dump in filter(_is_dump, sources):
                _add_dump(writer, Path(dump), reporter)
        counts = dict(writer.counts)
        if not any(counts.values()):
            advice = " Give the corrections together with that data." if corrections else ""
            raise InputError(
                f"The reference data holds no streets, addresses or named places.{advice}"
            )
        save_keys(staged)
        if corrections:
            counts["corrections"] = apply_corrections(staged, corrections, reporter)
    held = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    reporter.message(f"Saved {file}: {held}.")
    return LocatorResult(file, counts)


def _add_dump(writer: StoreWriter, dump: Path, reporter: Reporter) -> None:
    require_existing(dump)
    reporter.message(f"Reading {dump}.")
    if dump.suffix.lower() in (".pbf", ".osm"):
        from ..geocoding.reference.openstreetmap import add_openstreetmap

        add_openstreetmap(writer, dump, reporter)
    else:
        add_geonames(writer, dump)


def _is_dump(source: str) -> bool:
    return source.lower().endswith((".pbf", ".osm", ".txt", ".zip")) and not is_table(source)


def _require_mapped_fields(tables: Sequence[Table], mapped: Sequence[tuple[str, str]]) -> None:
    for role, field in mapped:
        if not tables:
            raise ParameterError(
                "field_map", f"{role} {field} has no table to apply to. Remove it."
            )
        if all(table.find([field]) is None for table in tables):
            tables[0].column("field_map", field)
