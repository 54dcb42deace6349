import os
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import fiona
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner_tools import Environment, extract_entities_using_deep_learning, geocode_entities
from ner_tools.core.errors import OutputError
from ner_tools.core.fields import Field
from ner_tools.gis.formats import FORMATS, fit_fields

from ..helpers import OVERWRITE, TWO_ADDRESSES, line, read_rows, run_python, write_csv, write_layer
from .outputs import destination, needs_fork, read_notes, start_child, wait_for, write_notes

PARCELS = [(line((0, 0), (1, 1)), {"owner": "Lee"})]
CONTAINERS = pytest.mark.parametrize("container", ["case.gpkg", "case.gdb"], indirect=True)


@pytest.fixture
def container(request, tmp_path):
    driver = "GPKG" if request.param.endswith("gpkg") else "OpenFileGDB"
    for layer in ("parcels", "Hits"):
        write_layer(tmp_path / request.param, PARCELS, layer=layer, driver=driver)
    return tmp_path / request.param


@pytest.fixture
def table(tmp_path):
    return write_csv(tmp_path / "in.csv", ["Address"], ["212 Elm St"])


def owners(layer):
    return [row.get("owner") for row in read_rows(layer)]


@CONTAINERS
def test_only_the_named_layer_is_replaced_and_only_when_asked(container, table, locator):
    with pytest.raises(OutputError, match="already exists"):
        geocode_entities(table, container / "hits", locator)
    geocode_entities(
        table, container / "fresh", locator, env=Environment(output_coordinate_system=102003)
    )
    for _ in range(2):
        geocode_entities(table, container / "hits", locator, env=OVERWRITE)
    assert sorted(fiona.listlayers(container)) == ["fresh", "hits", "parcels"]
    assert owners(container / "parcels") == ["Lee"]
    with fiona.open(container, layer="hits") as hits, fiona.open(container, layer="fresh") as fresh:
        assert len(list(hits.filter(bbox=(-101, 41, -100, 42)))) == len(hits) == 1
        assert "Albers" in fresh.crs_wkt


@CONTAINERS
def test_a_lock_is_found_first_and_a_late_one_loses_nothing(container, table, locator):
    connections = []

    def lock(_event=None):
        if container.is_dir():
            (container / "_gdb.pc.1.sr.lock").touch()
        elif not connections:
            connections.append(sqlite3.connect(container, isolation_level=None))
            connections[0].execute("BEGIN EXCLUSIVE")

    with pytest.raises(OutputError, match="results are kept in") as late:
        geocode_entities(table, container / "hits", locator, env=OVERWRITE, progress=lock)
    with pytest.raises(OutputError) as early:
        geocode_entities(table, container / "hits", locator, env=OVERWRITE)
    for connection in connections:
        connection.close()
    assert "kept" not in str(early.value)
    assert read_rows(re.search(r"kept in (.*)\.$", str(late.value))[1])[0]["Status"] == "M"
    assert owners(container / "parcels") == owners(container / "Hits") == ["Lee"]


def test_a_container_that_cannot_be_opened_is_never_replaced(tmp_path, table, locator):
    (tmp_path / "a.gpkg").write_text("precious")
    (tmp_path / "a.gdb").mkdir()
    (tmp_path / "a.gdb/notes").write_text("precious")
    for name in ("a.gpkg", "a.gdb"):
        with pytest.raises(OutputError, match="unchanged"):
            geocode_entities(table, tmp_path / name / "hits", locator, env=OVERWRITE)
    assert (tmp_path / "a.gpkg").read_text() == (tmp_path / "a.gdb/notes").read_text() == "precious"


FULL_DISK_RUN = """
import resource, signal, sys
from ner_tools.hosts.command_line import main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
sys.exit(main(["geocode", *sys.argv[2:], "--overwrite-output"]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@CONTAINERS
@pytest.mark.parametrize("room", [50_000, 330_000])
def test_a_full_disk_leaves_the_container_as_it_was(container, locator, tmp_path, room):
    table = write_csv(tmp_path / "in.csv", ["Address"], *[["212 Elm St"]] * 4000)
    done = run_python("-c", FULL_DISK_RUN, room, table, container / "Hits", locator.out_locator)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Cannot write"), done.stderr
    assert owners(container / "parcels") == owners(container / "Hits") == ["Lee"]


AWKWARD = [
    "Reported_date",
    "Reported_day",
    "Crime",
    "CRIME",
    "GROUP",
    "Date/Time",
    "2nd suspect",
    "fid",
    "geom",
    "OBJECTID",
    "Größe",
]


@pytest.mark.parametrize("output", ["o.gdb/2024 my-out", "o.gpkg", "o.shp", "o.geojson", "o.csv"])
def test_awkward_names_and_long_values_survive(tmp_path, locator, log, output):
    values = [f"value {number}" for number in range(len(AWKWARD))]
    table = write_csv(
        tmp_path / "in.csv", ["Address", "Long", *AWKWARD], ["212 Elm St", "é" * 200, *values]
    )
    (row,) = read_rows(geocode_entities(table, tmp_path / output, locator, progress=log))
    assert set(values) < set(row.values())
    if output.endswith(".shp"):
        assert row["Long"] == "é" * 125 + "..."
        assert "1 value of Long did not fit" in log.text("warning")
        assert "Reported_day is Reported_1" in log.text()
    else:
        assert row["Long"] == "é" * 200


@given(st.lists(st.text(min_size=1, max_size=80), max_size=20), st.sampled_from(sorted(FORMATS)))
def test_fitted_names_are_legal_and_unique(names, suffix):
    form = FORMATS[suffix]
    fitted = [field.name for field in fit_fields([Field(name) for name in names * 2], form, ())]
    assert len({name.casefold() for name in fitted} - form.reserved) == 2 * len(names)
    assert all(len(name.encode()) <= form.longest_name for name in fitted)


def test_the_summary_counts_the_rows_written(tmp_path, locator, log):
    reports = write_csv(tmp_path / "in.csv", ["Text"], [TWO_ADDRESSES], ["All quiet."])
    for primary_only, n_rows in ((False, 3), (True, 2)):
        options = {"in_locator": locator, "primary_only": primary_only, "env": OVERWRITE}
        output = extract_entities_using_deep_learning(
            reports, tmp_path / "o.csv", "street-addresses", progress=log, **options
        )
        assert len(read_rows(output)) == n_rows
        assert f"Wrote {n_rows} rows." in log.text()


def test_a_formula_stays_text_in_a_csv(tmp_path, locator):
    table = write_csv(
        tmp_path / "in.csv", ["Address", "Note", "Depth"], ["212 Elm St", "=1+1", "-3.5"]
    )
    (row,) = read_rows(geocode_entities(table, tmp_path / "o.csv", locator))
    assert (row["Note"], row["Depth"]) == ("'=1+1", "-3.5")


def test_a_point_outside_the_output_system_is_refused(tmp_path, table, locator):
    far_side = Environment(output_coordinate_system="+proj=ortho +lat_0=-41 +lon_0=80")
    with pytest.raises(OutputError, match="outside the output coordinate system"):
        geocode_entities(table, tmp_path / "o.gpkg", locator, env=far_side)
    assert not (tmp_path / "o.gpkg").exists()


@needs_fork
@pytest.mark.parametrize(
    ("output", "read_only"),
    [("o.gpkg/a", "o.gpkg"), ("o.gdb/a", "o.gdb"), ("o.gdb/a", "o.gdb/a00000009.gdbtable")],
)
def test_a_read_only_container_is_refused_first(output, read_only):
    def check():
        if os.getuid() == 0:
            os.setuid(65534)  # Nothing is read-only to root.
        with tempfile.TemporaryDirectory() as folder:
            write_notes(Path(folder, output), "old")
            Path(folder, read_only).chmod(0o555)
            with pytest.raises(OutputError, match=r"readonly|denied"):
                destination(Path(folder, output)).check()

    assert wait_for(start_child(check)) == 0


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("o.gpkg/recent", "the view recent"),
        ("o.gpkg/By_Note", "the index By_Note"),
        ("empty.gpkg", "not a GeoPackage"),
        ("o.gpkg.txt/new/o.csv", "is a file"),
        (f"{'n' * 248}.gpkg/a", "shorter"),
    ],
    ids=["view", "index", "empty", "file", "long"],
)
def test_a_place_that_cannot_take_a_table_is_refused_first(tmp_path, output, words):
    write_notes(tmp_path / "o.gpkg", "old")
    with closing(sqlite3.connect(tmp_path / "o.gpkg")) as database:
        database.executescript("CREATE VIEW recent AS SELECT 1; CREATE INDEX by_note ON o (Note)")
    for name in ("empty.gpkg", "o.gpkg.txt"):
        (tmp_path / name).touch()
    with pytest.raises(OutputError, match=words):
        destination(tmp_path / output).check()


def test_a_shapefile_may_be_named_in_capitals_and_loses_its_old_indexes(tmp_path):
    write_notes(tmp_path / "O.SHP", "old")
    for name in ("O.qpj", "O.Note.atx", "O.ind", "O.2.Note.atx", "O.qml"):
        (tmp_path / name).touch()
    write_notes(tmp_path / "O.SHP", "new")
    assert read_notes(tmp_path / "O.shp") == ["new"]
    others = {each.name for each in tmp_path.iterdir() if not each.stat().st_size}
    assert others == {"O.2.Note.atx", "O.qml"}


@needs_fork
def test_a_linked_output_is_written_where_it_is(tmp_path):
    write_notes(tmp_path / "share/o.csv", "old")
    (tmp_path / "latest.csv").symlink_to(tmp_path / "share/o.csv")
    write_notes(tmp_path / "latest.csv", "new")
    assert read_notes(tmp_path / "share/o.csv") == read_notes(tmp_path / "latest.csv") == ["new"]


def test_a_replaced_layer_leaves_no_text_in_its_geopackage(tmp_path):
    write_notes(tmp_path / "o.gpkg", *["A witness, Dana Roe"] * 500)
    write_notes(tmp_path / "o.gpkg", "new")
    assert b"Dana Roe" not in (tmp_path / "o.gpkg").read_bytes()
