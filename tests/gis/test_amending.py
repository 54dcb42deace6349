import datetime
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import fiona
import openpyxl
import pytest
from openpyxl.chart import BarChart

from ner_tools.core.errors import OutputError
from ner_tools.core.exchange import read_header
from ner_tools.core.exchange import read_rows as read_exchange
from ner_tools.core.fields import SOURCE_ID, STAMP, Field
from ner_tools.core.progress import SILENT, Reporter
from ner_tools.gis.amendments import Amendment
from ner_tools.gis.projection import output_system

from ..helpers import read_rows
from .outputs import NOTE, destination, hidden_files, read_notes, write_notes

LAYERS = ["o.gpkg/hits", "o.gdb/hits", "o.shp"]
OUTPUTS = [*LAYERS, "o.geojson", "o.csv", "o.xlsx", "o.nerrows"]
COUNT, WHEN = Field("Count", "integer"), Field("When", "datetime")


def amend(path, reporter=SILENT, **changes):
    """Amend, with rows named by their Source_ID."""
    stored = destination(path).read(["source_id"])
    ids = {row.values["Source_ID"]: row.id for row in stored.rows}
    amendment = Amendment(
        stored.state,
        changes.get("fields", [SOURCE_ID, NOTE]),
        [ids[key] for key in changes.get("removed", ())],
        {ids[key]: values for key, values in changes.get("changed", {}).items()},
        {ids[key]: point for key, point in changes.get("moved", {}).items()},
        changes.get("appended", ()),
    )
    destination(path, overwrite=False).amend(amendment, reporter)


@pytest.mark.parametrize("output", OUTPUTS)
def test_rows_are_removed_changed_moved_and_appended(tmp_path, output):
    path = tmp_path / output
    write_notes(path, "a", "b", "c", "d", "e", crs="EPSG:3857")
    amend(
        path,
        fields=[SOURCE_ID, NOTE, COUNT, WHEN, STAMP],
        removed=["r0", "r3"],
        changed={"r1": {"Note": "=Größe", "Count": 7}, "r4": {"Note": None}},
        moved={"r2": (-99.5, 40.5), "r4": None},
        appended=[({"Source_ID": "new", "When": "2024-03-12T22:00:00"}, (-98.0, 39.0))],
    )
    stored = destination(path).read(
        lambda names: [n for n in names if not n.endswith(("itude", "stamp"))]
    )
    rows = list(stored.rows)
    assert stored.has_points
    assert stored.names == ["Source_ID", "Note", "Count", "When"]
    assert [[v if v is None else str(v) for v in row.values.values()] for row in rows] == [
        ["r1", "=Größe", "7", None],
        ["r2", "c", None, None],
        ["r4", None, None, None],
        ["new", None, None, "2024-03-12T22:00:00"],
    ]
    points = [row.point and pytest.approx(row.point, abs=1e-6) for row in rows]
    assert points == [(-99.99, 41), (-99.5, 40.5), None, (-98, 39)]
    chosen = destination(path).read(["Source_ID"], ids={rows[3].id, rows[1].id}).rows
    assert {row.values["Source_ID"] for row in chosen} == {"r2", "new"}
    assert not hidden_files(tmp_path)


@pytest.mark.parametrize("output", LAYERS)
def test_a_layer_keeps_its_system_and_its_index_and_its_text_widens(tmp_path, output, log):
    path = tmp_path / output
    write_notes(path, "a", "b", "c", crs="EPSG:3857")
    long = "é" * 400
    appended = [({"Note": "new"}, (0.001, 0.001))]
    changes = {"changed": {"r1": {"Note": long}}, "moved": {"r1": (0, 0)}, "removed": ["r0"]}
    amend(path, Reporter(log), appended=appended, **changes)
    place = destination(path).path
    with fiona.open(place.file, layer=place.layer) as layer:
        assert (layer.crs.to_epsg(), len(layer)) == (3857, 3)
        assert layer.bounds[2] > 100
        found = {f.id: f.properties["Note"] for f in layer.filter(bbox=(-500, -500, 500, 500))}
        width = layer.schema["properties"]["Note"]
    if output == "o.shp":
        assert list(found.values()) == ["é" * 125 + "...", "new"]
        assert "1 value of Note did not fit" in log.text("warning")
    else:
        assert (found, width) == ({"2": long, "4": "new"}, "str:800")


@pytest.mark.parametrize("output", LAYERS)
@pytest.mark.parametrize("code", [26914, 26852, 102003], ids=["utm", "state plane feet", "albers"])
def test_local_coordinate_systems_are_written_amended_and_indexed(tmp_path, output, code):
    path = tmp_path / output
    write_notes(path, "a", "b", "c", crs=output_system(code))
    amend(path, appended=[({"Note": "d"}, (-100.5, 41.5))])
    *_, last = destination(path).read([]).rows
    assert last.point == pytest.approx((-100.5, 41.5))
    x, y = read_rows(path)[-1]["point"]
    place = destination(path).path
    with fiona.open(place.file, layer=place.layer) as layer:
        found = layer.filter(bbox=(x - 9, y - 9, x + 9, y + 9))
        assert [row.properties["Note"] for row in found] == ["d"]


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_table_that_changed_since_it_was_read_is_refused(tmp_path, output):
    path = tmp_path / output
    write_notes(path, "a", "b")
    stored = destination(path).read([])
    first, _ = stored.rows
    amend(path, changed={"r0": {"Note": "by hand"}})
    with pytest.raises(OutputError, match="changed by another program"):
        destination(path).amend(Amendment(stored.state, removed=[first.id]), SILENT)
    assert read_notes(path) == ["by hand", "b"]


@pytest.mark.parametrize("container", ["o.gpkg", "o.gdb"])
def test_a_change_to_another_layer_is_no_obstacle(tmp_path, container):
    path = tmp_path / container / "hits"
    write_notes(path, "a", "b")
    stored = destination(path).read([])
    first, _ = stored.rows
    write_notes(tmp_path / container / "other", "x")
    destination(path).amend(Amendment(stored.state, removed=[first.id]), SILENT)
    assert (read_notes(path), read_notes(tmp_path / container / "other")) == (["b"], ["x"])


@pytest.mark.parametrize("output", LAYERS)
@pytest.mark.parametrize("bad", ["Lee's house", 2**40, 1.5])
def test_a_value_that_its_field_would_change_stops_the_whole_amendment(tmp_path, output, bad):
    path = tmp_path / output
    write_notes(path, 1, 2, field=Field("Note", "integer"))
    appended = [({"Note": 3.0, "Count": 1}, None), ({"Note": bad}, None)]
    with pytest.raises(OutputError, match="type of the output's field Note") as error:
        amend(path, fields=[NOTE, COUNT], removed=["r0"], appended=appended)
    assert "Lee" not in str(error.value)
    assert read_notes(path) == [1, 2]
    assert "Count" not in read_rows(path)[0]


def test_a_geopackages_own_columns_indexes_and_aliases_stay(tmp_path):
    path = tmp_path / "o.gpkg"
    write_notes(path, "a", "b")
    with closing(sqlite3.connect(path)) as database:
        for name in ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"):
            database.create_function(name, 1, lambda _: 0)
        database.executescript(
            """ALTER TABLE o ADD "My photo" BLOB; ALTER TABLE o ADD Seen DATETIME;
            ALTER TABLE o ADD Big INTEGER DEFAULT 9007199254740993; CREATE INDEX mine ON o (Note);
            UPDATE o SET "My photo" = x'00ff', Seen = '2024-01-02T03:04:05.678+02:00';
            CREATE TABLE gpkg_data_columns (table_name, column_name, name, title, description,
                mime_type, constraint_name);
            INSERT INTO gpkg_data_columns (table_name, column_name, name)
                VALUES ('o', 'Note', 'My alias')"""
        )
    amend(path, changed={"r1": {"Note": "x" * 999}}, appended=[({"Note": "c"}, None)])
    with closing(sqlite3.connect(path)) as database:
        assert database.execute('SELECT fid, "My photo", Seen, Big FROM o').fetchall()[1:] == [
            (2, b"\0\xff", "2024-01-02T03:04:05.678+02:00", 9007199254740993),
            (3, None, None, 9007199254740993),
        ]
        assert database.execute("SELECT name FROM gpkg_data_columns").fetchall() == [("My alias",)]
        assert database.execute("SELECT 1 FROM sqlite_master WHERE name = 'mine'").fetchall()
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)


WITH_DOMAIN = """
import sys
from osgeo import gdal, ogr
dataset = gdal.OpenEx(sys.argv[1], gdal.OF_UPDATE)
layer = dataset.GetLayer(0)
if sys.argv[2] == "add":
    codes = ogr.CreateCodedFieldDomain("beats", "", ogr.OFTString, ogr.OFSTNone, {"N": "North"})
    dataset.AddFieldDomain(codes)
    field = ogr.FieldDefn("Beat")
    field.SetAlternativeName("Police beat")
    field.SetDomainName("beats")
    layer.CreateField(field)
    layer.CreateField(ogr.FieldDefn("Photo", ogr.OFTBinary))
    for row in list(layer):
        row["Beat"] = "N"
        row.SetFieldBinaryFromHexString("Photo", "00FF")
        layer.SetFeature(row)
else:
    field = next(each for each in layer.schema if each.name == "Beat")
    print(field.GetAlternativeName(), field.GetDomainName(), *dataset.GetFieldDomainNames())
    print([(row.GetFID(), row["Beat"], row.GetFieldAsString("Photo")) for row in layer])
dataset = None
"""


@pytest.mark.skipif(not shutil.which("qgis"), reason="needs the GDAL that comes with QGIS")
def test_a_geodatabases_ids_aliases_and_domains_stay(tmp_path):
    def with_gdal(action):
        command = ["/usr/bin/python3", "-c", WITH_DOMAIN, tmp_path / "o.gdb", action]
        return subprocess.run(command, env={}, capture_output=True, text=True, check=True).stdout

    path = tmp_path / "o.gdb/hits"
    write_notes(path, "a", "b")
    with_gdal("add")
    changed = {"r1": {"Note": "x" * 999, "Count": 1}}
    amend(path, fields=[NOTE, COUNT], removed=["r0"], changed=changed, appended=[({}, (1, 1))])
    assert with_gdal("show") == "Police beat beats beats\n[(2, 'N', '00FF'), (3, None, '')]\n"


@pytest.mark.parametrize("output", LAYERS)
def test_a_field_is_found_under_the_name_that_the_format_gave_it(tmp_path, output):
    path, field = tmp_path / output, Field("Date")
    awkward = [field, Field("2nd suspect's name")]
    write_notes(path, "a", field=field)
    for value in ("b", "c"):
        amend(path, fields=awkward, appended=[({each.name: value for each in awkward}, None)])
    names = [each.name for each in destination(path).check_fields(awkward)]
    rows = read_rows(path)
    assert [[row[name] for name in names] for row in rows] == [["a", None], ["b", "b"], ["c", "c"]]
    assert len(rows[0]) == 6


def test_geojson_keeps_its_ids_nested_values_and_an_older_files_system(tmp_path):
    path = tmp_path / "o.geojson"
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3857"}}
    properties = {"Source_ID": "007", "Note": "2024-01-02", "tags": {"a": [1, True]}}
    old = {"type": "Feature", "id": "k", "properties": properties, "geometry": None}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": [old]}))
    amend(path, appended=[({"Note": "b"}, (1, 0))])
    saved = json.loads(path.read_text())
    assert (saved["crs"], saved["features"][0]) == (crs, old)
    assert saved["features"][1]["geometry"]["coordinates"] == pytest.approx([111319.5, 0], abs=0.1)


def test_a_desktops_rows_keep_their_ids(tmp_path):
    path = tmp_path / "o.nerrows"
    header = {"name": "hits", "fields": [{"name": "Source_ID"}, {"name": "Note"}], "crs": None}
    rows = [header, [4, ["r0", "a"], None], [9, ["r1", "b"], None]]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    amend(path, fields=[NOTE, COUNT], removed=["r0"], appended=[({"Count": 1}, None)])
    assert list(read_exchange(path)) == [
        [9, ["r1", "b", None], None],
        [None, [None, None, 1], None],
    ]
    assert read_header(path).name == "hits"


def test_a_workbook_keeps_its_title_formulas_types_and_other_sheets(tmp_path):
    path = tmp_path / "o.xlsx"
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Hits"
    sheet["B2"] = "Week 12"
    sheet.append([None, "Source_ID", "Note", "Hours", "Cost"])
    for line in (4, 5, 6):
        sheet.append([None, f"r{line}", "a", line, f"=D{line}*2"])
    sheet["C6"].hyperlink = "case-6.pdf"
    book.create_sheet("Mine")["A1"] = "precious"
    book.save(path)
    amend(path / "Hits", removed=["r4"], appended=[({"Source_ID": "007", "Note": "=1+1"}, None)])
    book = openpyxl.load_workbook(path)
    assert [row[1:] for row in book["Hits"].values][1:] == [
        ("Week 12", None, None, None),
        ("Source_ID", "Note", "Hours", "Cost"),
        ("r5", "a", 5, "=D4*2"),
        ("r6", "a", 6, "=D5*2"),
        ("007", "=1+1", None, None),
    ]
    assert book["Hits"]["C5"].hyperlink.target == "case-6.pdf"
    assert (book["Hits"]["C6"].data_type, book["Mine"]["A1"].value) == ("s", "precious")
    book["Mine"].add_chart(BarChart())
    book.save(path)
    with pytest.raises(OutputError, match="charts"):
        destination(path / "Hits").check_amendable()


def test_a_workbooks_later_times_are_date_cells_too(tmp_path):
    path = tmp_path / "o.xlsx"
    write_notes(path, "a")
    for key in ("first", "second"):
        row = {"Source_ID": key, "When": "2024-03-12T22:00:00"}
        amend(path, fields=[SOURCE_ID, WHEN], appended=[(row, None)])
    times = [row[-1] for row in openpyxl.load_workbook(path).active.values][-2:]
    assert times == [datetime.datetime(2024, 3, 12, 22)] * 2


def test_kml_is_refused_before_the_work(tmp_path):
    with pytest.raises(OutputError, match="cannot be updated"):
        destination(tmp_path / "o.kml").check_amendable()


@pytest.mark.parametrize("output", ["o.gpkg", "o.gdb/hits"])
def test_a_time_just_before_midnight_stays_in_its_day(tmp_path, output):
    write_notes(tmp_path / output, "a")
    row = {"Source_ID": "late", "When": "2024-03-12T23:59:59.9999"}
    amend(tmp_path / output, fields=[SOURCE_ID, WHEN], appended=[(row, None)])
    assert read_rows(tmp_path / output)[-1]["When"].startswith("2024-03-12T23:59:59")


def test_a_number_that_a_shapefile_would_cut_is_refused(tmp_path):
    write_notes(tmp_path / "o.shp", 1.5, field=Field("Note", "real"))
    with pytest.raises(OutputError, match="type of the output's field Note"):
        amend(tmp_path / "o.shp", appended=[({"Note": -3.4e38}, None)])


@pytest.mark.parametrize(
    ("output", "field", "value"),
    [
        ("o.gdb/hits", WHEN, "2024-03-12T22:00:00-05:00"),
        ("o.gpkg/hits", WHEN, "2024-03-12T22:00:00+05:20"),
        ("o.shp", Field("Loss", "real"), 1e25),
    ],
)
def test_a_value_that_the_format_would_change_is_refused(tmp_path, output, field, value):
    write_notes(path := tmp_path / output, "a")
    with pytest.raises(OutputError, match="does not fit the type"):
        amend(path, fields=[SOURCE_ID, field], changed={"r0": {field.name: value}})
