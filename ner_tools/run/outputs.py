"""Where a run writes. Every place is tested before the long work."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from ..core.errors import ParameterError
from ..core.fields import ADDRESS, CORRECTED_ADDRESS, MENTION_FIELDS, Field
from ..core.paths import TablePath
from ..core.staging import check_file, followed, observing, refuse_existing
from ..gis.destinations import Destination
from ..gis.projection import output_system
from ..gis.reading import open_table
from ..parameters.environment import Environment
from ..results.schema import recognise
from ..results.schema.names import stored_names
from .options import ExtractOptions, RunOptions
from .working_folder import WorkingFolder


class Outputs:
    """The output table and, if asked for, the mentions, the unmatched, the map and the review.

    Attributes:
        crs: The coordinate system of the points, if there are any.
        is_in_place: Whether the output is rematched where it is.
    """

    def __init__(self, options: RunOptions, source: str, env: Environment) -> None:
        has_points = bool(options.in_locator)
        self.crs = output_system(env.output_coordinate_system) if has_points else None
        out_table = (
            _layer_to_update(options.out_table) if options.update_output else options.out_table
        )
        table = Destination(out_table, overwrite=True, has_points=has_points)
        self.working_folder = WorkingFolder(table.path, source)
        self._overwrites = env.overwrite_output

        def may_replace(path: TablePath) -> bool:
            return env.overwrite_output or self.working_folder.has_published(path)

        def destination(path: str, fields: Sequence[Field]) -> Destination:
            """An update replaces only a table of the same kind."""
            named = Destination(path, overwrite=True, has_points=False)
            overwrite = may_replace(named.path) or (
                options.update_output and has_fields(named, fields)
            )
            return Destination(path, overwrite=overwrite, has_points=False)

        extract = options if isinstance(options, ExtractOptions) else None
        overwrite = options.update_output or may_replace(table.path)
        self.table = Destination(out_table, overwrite=overwrite, has_points=has_points)
        self.mentions = self.unmatched = None
        if extract and extract.out_mentions:
            self.mentions = destination(extract.out_mentions, MENTION_FIELDS)
        if options.out_unmatched:
            self.unmatched = destination(options.out_unmatched, (ADDRESS, CORRECTED_ADDRESS))
        self.map = followed(Path(options.out_map)) if options.out_map else None
        self.review = followed(Path(extract.out_review)) if extract and extract.out_review else None
        inputs = [source, extract.categories] if extract and extract.categories else [source]
        # Only an update can rematch a layer in place.
        self.is_in_place = (
            not extract and options.update_output and table.is_same_as(TablePath.parse(source))
        )
        self._refuse_clashes([TablePath.parse(each) for each in inputs])
        for each in self._tables().values():
            each.check()
        for each in filter(None, (self.table, self.mentions) if options.update_output else ()):
            each.check_amendable()
        if self.map:
            check_file(
                self.map,
                overwrite=(options.update_output and _is_our_page(self.map))
                or may_replace(TablePath(self.map)),
            )
        if self.review:
            # The user may be correcting this file, so an update gives no leave to replace it.
            check_file(self.review, overwrite=may_replace(TablePath(self.review)))
        self._new_pages = [page for page in (self.map, self.review) if page and not page.exists()]

    def publishing(self) -> AbstractContextManager[None]:
        """Watch over the block that writes the outputs."""
        return observing(self._before_publishing)

    def _before_publishing(self, output: TablePath, staged: TablePath) -> None:
        if self._overwrites:
            return
        # Another run may have made the page meanwhile. Tables test that themselves.
        if output.file in self._new_pages:
            refuse_existing(output, exists=output.file.exists(), overwrite=False)
        self.working_folder.note_published(output, staged)

    def paths(self) -> dict[str, TablePath]:
        """Return each output, by its parameter's name."""
        files = {"out_map": self.map, "out_review": self.review}
        return {name: each.path for name, each in self._tables().items()} | {
            name: TablePath(file) for name, file in files.items() if file
        }

    def files(self) -> list[Path]:
        """List the files that this run may write."""
        tables = [file for each in self._tables().values() for file in each.files()]
        return [*tables, *filter(None, (self.map, self.review))]

    def _tables(self) -> dict[str, Destination]:
        tables = {"out_table": self.table, "out_mentions": self.mentions}
        return {k: v for k, v in (tables | {"out_unmatched": self.unmatched}).items() if v}

    def _refuse_clashes(self, inputs: list[TablePath]) -> None:
        tables = self._tables()

        def replaces(name: str, path: TablePath, other: TablePath) -> bool:
            if name in tables:
                return tables[name].is_same_as(other)
            return path.file.resolve() == other.file.resolve()

        earlier: dict[str, TablePath] = {}
        for name, path in self.paths().items():
            is_allowed = self.is_in_place and name == "out_table"
            if not is_allowed and any(replaces(name, path, each) for each in inputs):
                raise ParameterError(name, "it is the input, which would be lost. Name another.")
            for other_name, other in earlier.items():
                if replaces(name, path, other):
                    raise ParameterError(name, f"it is the same as {other_name}. Name another.")
            earlier[name] = path


def _layer_to_update(out_table: str) -> str:
    """In a GeoPackage that was copied or renamed, find the one layer that it stood for."""
    path = TablePath.parse(out_table)
    if path.suffix != ".gpkg" or path.layer or not path.file.is_file():
        return out_table
    if Destination(out_table, overwrite=True, has_points=False).exists():
        return out_table
    from ..gis.layers import layer_names

    layers = (str(path.file / name) for name in layer_names(path))
    ours = [layer for layer in layers if recognise(open_table(layer))]
    if len(ours) > 1:
        raise ParameterError("out_table", f"name the layer to update, such as {ours[0]}.")
    return ours[0] if ours else out_table


def has_fields(destination: Destination, fields: Sequence[Field]) -> bool:
    """Tell whether a table exists, and has some fields."""
    if not destination.exists():
        return False
    names = [each.name for each in fields]
    table = open_table(str(destination.path), expected=names)
    return len(stored_names(names, table.field_names)) == len(names)


def _is_our_page(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as stream:
        return b'<meta name="generator" content="NER Toolbox map">' in stream.read(2000)
    return False
