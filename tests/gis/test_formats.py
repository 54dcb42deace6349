import datetime
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace

import fiona
import lxml.etree
import lxml.html
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ner_tools.core.errors import InputError, OutputError, ParameterError
from ner_tools.core.fields import Field
from ner_tools.core.paths import TablePath
from ner_tools.core.progress import SILENT, Reporter
from ner_tools.gis.creating import Contents
from ner_tools.gis.formats import FORMATS, xml_text
from ner_tools.gis.projection import only_point, output_system
from ner_tools.gis.reading import open_table

from ..helpers import point, read_rows, write_layer
from .outputs import destination, read_notes, write_notes

KML = {"k": "http://www.opengis.net/kml/2.2"}
TRICKY = [
    "=1+1",
    "{=SUM(A1)}",
    "007",
    "http://example.com",
    "#N/A",
    "<r>a & b</r>",
    "<img src=x onerror=alert(1)> ]]> $[name]",
    "a_x0041_b",
    "one\r\ntwo \U0001f525",
    "page\x0cbreak\x00\uffff",
]


def test_text_stays_text_in_a_workbook(tmp_path):
    write_notes(tmp_path / "o.xlsx/Week 12", *TRICKY)
    assert read_notes(tmp_path / "o.xlsx") == list(map(xml_text, TRICKY))
    _, *rows = openpyxl.load_workbook(tmp_path / "o.xlsx")["Week 12"].rows
    assert {(note.data_type, note.hyperlink, x.data_type) for _, note, x, _ in rows} == {
        ("s", None, "n")
    }


def test_what_excel_would_change_is_text_and_what_it_cannot_hold_is_told(tmp_path, log):
    times = ["2024-03-12T22:00:00", "1871-10-08T21:00:00", "2024-03-12T22:00:00+02:00"]
    write_notes(tmp_path / "times.xlsx", *times, field=Field("Note", "datetime"))
    write_notes(tmp_path / "ids.xlsx", 12, 2**53 + 1, field=Field("Note", "integer"))
    texts = ["é" * 32_767, "\U0001f525" * 20_000]
    write_notes(tmp_path / "long.xlsx", *texts, reporter=Reporter(log))

    def notes(name):
        return [row[1] for row in openpyxl.load_workbook(tmp_path / name).active.values][1:]

    assert notes("times.xlsx") == [datetime.datetime(2024, 3, 12, 22), *times[1:]]
    assert notes("ids.xlsx") == [12, "9007199254740993"]
    assert notes("long.xlsx") == [texts[0], "\U0001f525" * 16_382 + "..."]
    assert "1 value of Note did not fit" in log.text("warning")


def test_rows_past_a_sheets_end_are_refused_and_kept(tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, ".xlsx", replace(FORMATS[".xlsx"], most_rows=2))
    with pytest.raises(OutputError, match=r"would have 3 rows.*at most 2.*kept in"):
        write_notes(tmp_path / "o.xlsx", "a", "b", "c")
    assert not (tmp_path / "o.xlsx").exists()


def test_writing_one_sheet_never_loses_the_others(tmp_path):
    write_notes(tmp_path / "o.xlsx/Mine", "precious")
    with pytest.raises(OutputError, match="other sheets"):
        destination(tmp_path / "o.xlsx/Hits").check()
    destination(tmp_path / "o.xlsx/mine").check()


@given(st.lists(st.text(st.sampled_from("<>&\"'$[]ab;#\r\n\x01\ud800é"), min_size=1), max_size=3))
@settings(max_examples=20, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
def test_text_stays_text_in_kml(tmp_path, texts):
    notes = [*TRICKY, *texts]
    fields = [Field("Source_ID"), Field('<b a="1">')]
    rows = [(note, note) for note in notes]
    destination(tmp_path / "o.kml").write(Contents(fields, rows.__iter__), SILENT)
    document = lxml.etree.parse(tmp_path / "o.kml")
    assert document.findtext(".//k:BalloonStyle/k:text", namespaces=KML) == "$[description]"
    for note, mark in zip(notes, document.iterfind(".//k:Placemark", KML), strict=True):
        assert mark.findtext(".//k:SimpleData", namespaces=KML) == xml_text(note)
        assert "<" not in mark.findtext("k:name", namespaces=KML)
        description = mark.findtext("k:description", namespaces=KML)
        assert "$[" not in description
        balloon = lxml.html.fromstring(description)
        assert {each.tag for each in balloon.iter()} <= {"table", "tbody", "tr", "th", "td", "br"}
        assert " ".join(balloon.find(".//td").itertext()).split() == xml_text(note).split()


def test_kml_and_geojson_are_in_degrees_whatever_was_asked(tmp_path, log):
    for name in ("o.kml", "o.geojson"):
        write_notes(tmp_path / name, "a", crs="EPSG:3857", reporter=Reporter(log))
        assert f"{name} is in WGS 84" in log.text("warning")
    write_notes(tmp_path / "same.geojson", "a", crs=output_system(4326), reporter=Reporter(log))
    assert "same" not in log.text("warning")
    collection = json.loads((tmp_path / "o.geojson").read_text())
    assert "crs" not in collection
    assert collection["features"][0]["geometry"]["coordinates"] == [-100, 41]
    with fiona.open(tmp_path / "o.kml", allow_unsupported_drivers=True) as layer:
        assert [row.geometry.coordinates[:2] for row in layer] == [(-100, 41)]


@pytest.mark.parametrize("output", ["o.gdb/hits", "o.gpkg", "o.geojson", "o.shp", "o.csv"])
@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("date", "2024-03-15"),
        ("datetime", "2024-03-12T22:00:00"),
        ("datetime", "2024-03-12T22:00:00+02:00"),
    ],
)
def test_dates_and_times_keep_their_meaning(tmp_path, output, kind, value):
    write_notes(tmp_path / output, value, None, field=Field("Note", kind))
    stored, empty = (row["Note"] for row in read_rows(tmp_path / output))
    assert (stored.removesuffix("T00:00:00"), empty) == (value, None)


@pytest.mark.parametrize(
    ("output", "kind", "value", "expected"),
    [
        ("o.gpkg", "datetime", "2024-12-31T23:59:59.999999", "2024-12-31T23:59:59.999000"),
        ("o.gpkg", "datetime", "2024-12-31T23:59:59.997-03:30", "2024-12-31T23:59:59.997000-03:30"),
        ("o.gpkg", "datetime", "1850-01-01T09:00:00-05:50:36", "1850-01-01T09:00:00-05:50:36"),
        ("o.gdb/a", "datetime", "2024-12-31T23:59:59.997000", "2024-12-31T23:59:59"),
        ("o.shp", "real", -3.4028235e38, "-3.4028235e+38"),
        ("o.shp", "real", -1e21, -1e21),
    ],
)
def test_a_value_at_the_edge_of_its_type_stays_right(tmp_path, output, kind, value, expected):
    write_notes(tmp_path / output, value, None, field=Field("Note", kind))
    assert [row.values[1] for row in open_table(str(tmp_path / output)).rows()] == [expected, None]


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (["10:15 pm", "12:34"], "text", None),
        (["2024-03-01", "2024-02-31"], "text", None),
        (["2024-03-01", None], "date", None),
        (["2024-03-01T10:00:00.123456-05:00"], "datetime", None),
        (["2024/03/01 10:00:00"], "datetime", ["2024-03-01T10:00:00"]),
    ],
)
def test_a_geojson_value_is_a_date_only_if_all_of_it_is(tmp_path, values, kind, expected):
    write_notes(tmp_path / "o.geojson", *values)
    table = open_table(str(tmp_path / "o.geojson"))
    assert table.fields[1].type == kind
    assert [row.values[1] for row in table.rows()] == (expected or values)


def test_a_stored_date_that_does_not_exist_is_named(tmp_path):
    write_notes(tmp_path / "o.shp", "2024-02-01", "2024-02-28", field=Field("Note", "date"))
    file = tmp_path / "o.dbf"
    file.write_bytes(file.read_bytes().replace(b"20240228", b"20240231"))
    with pytest.raises(InputError, match="after the one with the id 0"):
        list(open_table(str(file)).rows())


@pytest.mark.parametrize("geometry", ["Point", "MultiPoint", "None"])
def test_our_own_geopackage_reads_as_any_other_does(tmp_path, geometry):
    file = tmp_path / "o.gpkg"
    types = {"Note": "str", "N": "int", "X": "float", "Day": "date", "At": "datetime"}
    cells = [
        ["é\nb", 3, 0.25, "2024-03-01", "2024-03-01T22:00:00.997Z"],
        [7, "many", "far", None, "2024-03-01T22:00:00.000-03:30"],
        [None, None, None, None, "2024-03-01T22:00:00"],
    ]
    shapes = {"Point": (1.5, 2.0), "MultiPoint": [(1.5, 2.0)]}
    shape = {"type": geometry, "coordinates": shapes[geometry]} if geometry in shapes else None
    for layer, last in (("ours", "NER_stamp"), ("other", "Last")):
        schema = {"geometry": geometry, "properties": types | {last: "str"}}
        with fiona.open(file, "w", "GPKG", schema, layer=layer, SPATIAL_INDEX="NO") as out:
            empty = dict.fromkeys(schema["properties"])
            out.writerecords({"geometry": g, "properties": empty} for g in (shape, None, shape))
        with closing(sqlite3.connect(file)) as database, database:
            query = f"UPDATE {layer} SET ({', '.join(types)}) = (?, ?, ?, ?, ?) WHERE fid = ?"
            database.executemany(query, ([*row, n] for n, row in enumerate(cells, 1)))

    def read(layer):
        rows = open_table(file / layer, geometry=True).rows()
        return [(row.id, row.values, only_point(row.geometry)) for row in rows]

    assert read("ours") == read("other")
    assert read("ours")[0][1][:4] == cells[0][:4]


@pytest.mark.parametrize("system", [5703, 4978, 'LOCAL_CS["site",UNIT["metre",1]]'])
def test_a_system_that_points_cannot_reach_is_refused(system):
    with pytest.raises(ParameterError, match="cannot be converted"):
        output_system(system)


@pytest.mark.parametrize("system", [4326, 4269, 4979, 6349, 27700, 102003, 3031, 8799])
def test_geographic_projected_and_compound_systems_are_taken(system):
    assert output_system(system)


def test_a_geopackages_new_names_suit_arcgis_and_given_names_are_still_found(tmp_path):
    container = tmp_path / "2024 case.gpkg"
    write_layer(container, [(point(0, 0), {"Note": "released"})], layer="old hits")
    with pytest.raises(OutputError, match="already exists"):
        destination(container / "old hits", overwrite=False).check()
    write_notes(container / "old hits", "replaced")
    write_notes(container, "a", field=Field("2nd date/time"))
    write_notes(container / "new-hits", "b", field=Field("पता"))
    assert sorted(fiona.listlayers(container)) == ["F2024_case", "new_hits", "old hits"]
    assert "F2nd_date_time" in open_table(container / "2024 case").field_names
    assert "पता" in open_table(container / "new-hits").field_names
    assert read_notes(container / "old hits") == ["replaced"]
    assert destination(container / "new-hits").is_same_as(TablePath(container, "NEW-hits"))


@pytest.mark.parametrize("options", [{"VERSION": "1.4"}, {"CRS_WKT_EXTENSION": "YES"}, {}])
@pytest.mark.parametrize("code", [3857, 4979])
def test_a_layer_follows_its_geopackages_version_and_extensions(tmp_path, options, code):
    container = tmp_path / "o.gpkg"
    schema = {"geometry": "Point", "properties": {}}
    fiona.open(container, "w", "GPKG", schema, "EPSG:4326", layer="first", **options).close()
    write_notes(container / "hits", "a", crs=output_system(code))
    for name, expected in (("hits", code), ("first", 4326)):
        with fiona.open(container, layer=name) as layer:
            assert layer.crs.to_epsg() == expected
    with closing(sqlite3.connect(container)) as database:
        query = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
        first, hits = (
            {name.replace(table, "") for (name,) in database.execute(query, [table])}
            for table in ("first", "hits")
        )
    assert hits == first
    # The GDAL that comes with QGIS has a validator, which may be older than version 1.4.
    if shutil.which("qgis") and "VERSION" not in options:
        command = ["/usr/bin/python3", "-m", "osgeo_utils.samples.validate_gpkg", container]
        subprocess.run(command, env={}, check=True)


@pytest.mark.parametrize(
    ("output", "words"),
    [
        (f"o.gdb/{'n' * 200}", "at most 160 characters"),
        (f"o.gpkg/{'n' * 200}", "at most 160 characters"),
        (f"{'n' * 300}.csv", "shorter name"),
        (f"o.xlsx/{'n' * 32}", "at most 31 characters"),
    ],
    ids=["gdb", "gpkg", "csv", "xlsx"],
)
def test_a_name_that_is_too_long_is_refused_first(tmp_path, output, words):
    with pytest.raises(OutputError, match=words):
        destination(tmp_path / output).check()


def test_too_many_fields_are_refused_first_and_a_csv_takes_them(tmp_path):
    fields = [Field(f"label {n}") for n in range(2100)]
    for output in ("o.gpkg", "o.shp"):
        with pytest.raises(OutputError, match=r"2,100 fields.*Use a \.csv"):
            destination(tmp_path / output).check_fields(fields)
    destination(tmp_path / "o.csv").write(Contents(fields, [["x"] * 2100].__iter__), SILENT)
    assert len(read_rows(tmp_path / "o.csv")[0]) == 2100


@pytest.mark.parametrize("suffix", [".gdb/hits", *sorted(set(FORMATS) - {".gdb", ".kml", ".shp"})])
def test_fields_are_stored_under_the_names_that_were_foretold(tmp_path, suffix):
    names = ["Source_ID", "bad\ud83d", "Date", "desc", "group", "a-b", "a b", "fid", "x" * 300]
    fields, place = [Field(name) for name in names], destination(tmp_path / f"o{suffix}")
    place.write(Contents(fields, [["x"] * len(names)].__iter__), SILENT)
    foretold = [field.name for field in place.check_fields(fields)]
    assert open_table(str(place.path)).field_names == foretold


def test_a_range_is_a_span_on_the_time_slider_of_kml(tmp_path):
    start, end = "2024-03-05T22:00:00", "2024-03-06T06:00:00"
    fields = [Field("Event_time", "datetime"), Field("Event_end", "datetime")]
    rows = [(start, None), (start, end)]
    destination(tmp_path / "o.kml").write(Contents(fields, rows.__iter__), SILENT)
    times = lxml.etree.parse(tmp_path / "o.kml").xpath("//k:when|//k:begin|//k:end", namespaces=KML)
    found = [(lxml.etree.QName(each).localname, each.text) for each in times]
    assert found == [("when", start), ("begin", start), ("end", end)]
