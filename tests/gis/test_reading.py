import datetime
import json
import os
import subprocess
import sys
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

from ner_tools.core.changes import InputChangedError
from ner_tools.core.errors import InputError, ParameterError
from ner_tools.core.fields import Field
from ner_tools.gis.frames import FrameFiles, to_dataframe
from ner_tools.gis.kml import write_kml
from ner_tools.gis.reading import open_table

from ..helpers import point, write_csv, write_jsonl, write_layer

POSTS = [{"id": 2**60 + 1, "text": "Fire in Zoë's flat"}, {"id": 2, "text": "Flood"}]


def records(file, **options):
    table = open_table(file, expected=["Text"], **options)
    return [dict(zip(table.field_names, row.values, strict=True)) for row in table.rows()]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(POSTS, indent=1, ensure_ascii=False),
        "\r\n\r\n".join(map(json.dumps, POSTS)),
        "\n".join(json.dumps(post, indent=1) for post in POSTS),
        json.dumps({"users": [{"name": "Lee"}] * 3, "result": {"data": POSTS}}),
        "\n".join(json.dumps({"data": [post], "meta": {"n": 1}}) for post in POSTS),
        *(pd.DataFrame(POSTS).to_json(orient=each) for each in ("columns", "split", "table")),
        json.dumps({"features": [{"attributes": post} for post in POSTS]}),
        json.dumps({"a": POSTS[0], "b": POSTS[1]}),
        json.dumps({"open": POSTS[:1], "closed": POSTS[1:], "includes": {"quoted": POSTS}}),
        json.dumps(
            {
                "type": "FeatureCollection",
                "features": [{"type": "Feature", "geometry": None, "properties": p} for p in POSTS],
            }
        ),
    ],
)
def test_json_in_its_usual_layouts(tmp_path, content):
    (tmp_path / "a.json").write_text(content, encoding="utf-8-sig")
    assert [{key: each[key] for key in POSTS[0]} for each in records(tmp_path / "a.json")] == POSTS


NESTED = [
    {"text": "Fire", "user": {"name": "Lee"}, "tags": ["a", "b"], "n": 1, "ok": True},
    {"text": None, "user": None, "tags": [], "n": 2.5, "ok": False},
]
FLAT = [
    {"text": "Fire", "user.name": "Lee", "tags": "a; b", "n": 1.0, "ok": 1},
    {"text": None, "user.name": None, "tags": None, "n": 2.5, "ok": 0},
]


def test_nested_records_are_flattened(tmp_path):
    pq.write_table(pa.Table.from_pylist(NESTED), tmp_path / "a.parquet")
    assert records(write_jsonl(tmp_path / "a.jsonl", NESTED)) == FLAT
    assert records(tmp_path / "a.parquet") == FLAT


def test_a_posts_hashtags_are_not_its_records(tmp_path):
    posts = [{"full_text": "Fire", "hashtags": [{"text": "fire"}]}] * 2
    assert records(write_jsonl(tmp_path / "a.jsonl", posts))[0]["full_text"] == "Fire"


def test_a_broken_line_is_named(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n\n{"text": "secret\n')
    with pytest.raises(InputError, match="line 3, is not valid JSON") as caught:
        records(tmp_path / "a.jsonl")
    assert "secret" not in str(caught.value)


def test_parquet_parts_are_one_table_and_need_no_pandas(tmp_path):
    frame = pd.DataFrame({"text": ["a", "b"], "at": pd.Timestamp("2024-03-01 10:00:00.000000001")})
    frame.assign(year=[2023, 2024]).to_parquet(tmp_path / "a.parquet", partition_cols=["year"])
    assert records(tmp_path / "a.parquet") == [
        {"text": text, "at": "2024-03-01T10:00:00", "year": year}
        for text, year in (("a", "2023"), ("b", "2024"))
    ]
    script = (
        "import sys; from ner_tools.gis import frames, reading; frames.FrameFiles().as_path('x'); "
        "list(reading.open_table(sys.argv[1]).rows()); sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.parquet"], check=True)


def test_geoparquet_has_shapes(tmp_path):
    geo = {"primary_column": "shape", "columns": {"shape": {"encoding": "WKB"}}}
    columns = {"name": ["Ely"], "shape": [shapely.Point(1, 2).wkb]}
    pq.write_table(pa.table(columns, metadata={"geo": json.dumps(geo)}), tmp_path / "a.parquet")
    table = open_table(tmp_path / "a.parquet", geometry=True)
    (row,) = table.rows()
    assert (table.crs, row.values, row.geometry) == ("EPSG:4326", ["Ely"], point(1, 2))


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.csv", b"PK\x03\x04....xl/workbook.xml", "an Excel workbook, although"),
        ("a.xlsx", b"<html><table>", "a web page, although"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Office 97-2003"),
        ("a.jsonl.gz", b"\x1f\x8b", "a compressed archive"),
        ("a.parquet", b"PAR1\x15 cut off", "Export it again"),
    ],
)
def test_a_file_is_refused_by_its_true_kind(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=kind):
        records(tmp_path / name)


def test_a_table_that_is_shortened_during_a_pass_is_an_error(tmp_path):
    file = write_csv(tmp_path / "a.csv", ["Text"], *[["Fire in Dover"]] * 4000)
    rows = open_table(file).rows()
    next(rows)
    os.truncate(file, 30_006)
    with pytest.raises(InputChangedError, match=r"a\.csv was changed"):
        list(rows)


def test_only_its_own_layer_counts_as_a_change_of_a_container(tmp_path):
    file = write_layer(tmp_path / "a.gpkg", [(point(1, 2), {"Text": "Fire"})], layer="in")
    table = open_table(file / "in")
    write_layer(file, [(point(1, 2), {"Text": "Fire"})], layer="out")
    assert [row.values for row in table.rows()] == [["Fire"]]
    write_layer(file, [(point(1, 2), {"Text": "Flood"})], layer="in")
    with pytest.raises(InputChangedError):
        list(table.rows())


def test_a_dataframe_keeps_its_values_and_its_index():
    frame = pd.DataFrame(
        {
            "Text": pd.array(["007", None], dtype="string"),
            "n": pd.array([2**60 + 1, None], dtype="Int64"),
            "x": [0.5, float("nan")],
            "at": pd.to_datetime(["2024-03-01 22:00", None]),
            "day": [datetime.date(2024, 3, 1), None],
            3: pd.Categorical(["a", "b"]),
        },
        index=[10, 4],
    )
    files = FrameFiles()
    path = files.as_path(frame)
    table = open_table(path)
    assert [(row.id, row.values) for row in table.rows()] == [
        (10, ["007", 2**60 + 1, 0.5, "2024-03-01T22:00:00", "2024-03-01", "a"]),
        (4, [None] * 5 + ["b"]),
    ]
    again = to_dataframe(table)
    pd.testing.assert_frame_equal(
        again[["n", "x", "at"]], frame[["n", "x", "at"]].set_axis([0, 1]), check_column_type=False
    )
    by_case = frame.set_index(3).rename_axis("Case")["Text"]
    assert records(files.as_path([by_case])[0])[0] == {"Text": "007", "Case": "a"}
    del files
    assert not os.path.exists(path)


def test_a_csv_gets_its_types_back_as_a_dataframe(tmp_path):
    table = open_table(write_csv(tmp_path / "a.csv", ["Case", "Score"], ["007", "9.5"], ["8", ""]))
    frame = to_dataframe(table, [Field("Case"), Field("Score", "real")])
    assert (frame["Case"].tolist(), frame["Score"].sum()) == (["007", "8"], 9.5)


def test_no_json_value_replaces_another(tmp_path):
    (tmp_path / "a.json").write_text('[{"u.n": 1, "u": {"n": 2}, "a": 3, "a": 4, "a_1": 5}]')
    assert records(tmp_path / "a.json") == [{"u.n": 1, "u.n_1": 2, "a": 3, "a_2": 4, "a_1": 5}]


def test_every_json_list_of_records_is_read_under_its_key(tmp_path):
    lists = {"may": {"fires": [{"Text": "Fire"}]}, "june": {"floods": [{"Text": "Flood"}]}}
    assert records(write_jsonl(tmp_path / "a.json", [lists])) == [
        {"Key": "may.fires", "Text": "Fire"},
        {"Key": "june.floods", "Text": "Flood"},
    ]


def test_a_geojson_features_nested_values_are_kept(tmp_path):
    feature = {"type": "Feature", "geometry": None, "properties": {"unit": {"n": 1}}}
    file = write_jsonl(tmp_path / "a.geojson", [feature])
    assert records(file) == [{"unit": '{"n": 1}'}]


def test_an_index_of_ids_that_pandas_saved_is_a_field(tmp_path):
    frame = pd.DataFrame({"Text": ["Fire"]}, ["24-17"])
    frame.to_parquet(tmp_path / "a.parquet")
    for orient in ("columns", "split"):
        frame.to_json(tmp_path / f"{orient}.json", orient=orient)
    found = [set(records(file)[0].values()) for file in tmp_path.iterdir()]
    assert found == [{"Fire", "24-17"}] * 3


def test_json_keys_that_differ_in_letter_case_are_one_field(tmp_path):
    file = write_jsonl(tmp_path / "a.jsonl", [{"Text": "Fire"}, {"text": "Flood"}])
    assert records(file) == [{"Text": "Fire"}, {"Text": "Flood"}]


def test_parquet_keeps_long_numbers_and_binary_data(tmp_path):
    row = {
        "Text": "Zoë",
        "id": Decimal(2**60 + 1),
        "hash": pa.scalar(2**64 - 1, pa.uint64()),
        "loss": Decimal("12.50"),
        "photo": b"\xff\0",
    }
    pq.write_table(pa.table({name: [value] for name, value in row.items()}), tmp_path / "a.parquet")
    expected = {"Text": "Zoë", "id": 2**60 + 1, "hash": str(2**64 - 1), "loss": 12.5}
    assert records(tmp_path / "a.parquet") == [{**expected, "photo": "ff00"}]


def test_a_parquet_field_may_be_named_like_a_records_member(tmp_path):
    columns = {"u.n": [Decimal(1)], "u": [{"m": "a", "n": Decimal("2.5")}]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert records(tmp_path / "a.parquet") == [{"u.n": 1, "u.m": "a", "u.n_1": 2.5}]


def test_a_folder_of_parquet_parts_may_have_any_name(tmp_path):
    pd.DataFrame({"Text": ["Fire"], "year": [2024]}).to_parquet(tmp_path, partition_cols=["year"])
    (tmp_path / "_SUCCESS").touch()
    assert records(tmp_path) == [{"Text": "Fire", "year": "2024"}]


def test_a_frame_may_hold_bytes_and_numpy_numbers():
    files = FrameFiles()
    frame = pd.DataFrame({"Text": [b"Zo\xeb's flat"], "n": pd.arrays.SparseArray([3])})
    assert records(files.as_path(frame)) == [{"Text": b"Zo\xeb's flat".hex(), "n": 3}]
    with pytest.raises(ParameterError, match="Text of DataFrame holds binary data"):
        open_table(files.as_path(frame)).column("text_field", "Text")


@pytest.mark.parametrize(
    "times",
    [["9999-12-31T00:00:00", "1600-01-01"], ["2024-03-01T08:00:00+01:00", "2024-03-05T21:14:00"]],
)
def test_a_dataframe_holds_any_time_as_it_was_written(tmp_path, times):
    table = open_table(write_csv(tmp_path / "a.csv", ["Sent"], *zip(times)), expected=["Sent"])
    found = to_dataframe(table, [Field("Sent", "datetime")]).Sent.tolist()
    assert found == list(map(datetime.datetime.fromisoformat, times))


def test_our_kml_reads_back(tmp_path):
    fields = [Field("Text"), Field("n", "integer"), Field("x", "real")]
    rows = [(1, ["<b>&\r\n", 7, 1.5], {"coordinates": (1.0, 2.0)}), (2, ["a", None, None], None)]
    write_kml(tmp_path / "a.kml", fields, rows)
    table = open_table(tmp_path / "a.kml")
    assert table.fields == fields
    assert [row.values for row in table.rows()] == [values for _, values, _ in rows]
    assert next(table.rows()).geometry["coordinates"] == [1.0, 2.0]


def test_json_cells_without_a_column_are_refused(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"columns": ["text"], "data": [["Fire", "Dover"]]}))
    with pytest.raises(InputError, match="holds values without field names"):
        records(tmp_path / "a.json")


@pytest.mark.parametrize("name", [None, "Narrative"])
def test_a_narrative_that_stands_as_a_fields_name_is_not_quoted(tmp_path, name):
    narrative = "A caller said that a neighbour had taken a bicycle from the porch of 212 Elm St."
    table = open_table(str(write_jsonl(tmp_path / "t.jsonl", [{"Case": 1, narrative: "theft"}])))
    with pytest.raises(ParameterError, match="Case, 1 of over 64 characters") as error:
        table.column("text_field", name, ["Text"])
    assert "bicycle" not in str(error.value)


def test_socratas_rows_are_named_by_its_columns(tmp_path):
    view = '{"view": {"columns": [{"name": "Case"}, {"name": "Text"}]}}'
    (tmp_path / "a.json").write_text(f'{{"meta": {view}, "data": [[7, "Fire"]]}}')
    table = open_table(tmp_path / "a.json", expected=["Text"])
    assert (table.field_names, next(table.rows()).values) == (["Case", "Text"], [7, "Fire"])


def test_a_geopackages_text_in_another_encoding_is_not_quoted(tmp_path):
    file = tmp_path / "ours.gpkg"
    write_layer(file, [(point(1, 2), {"Text": text, "NER_stamp": "1"}) for text in ("a", "Jose Q")])
    file.write_bytes(file.read_bytes().replace(b"Jose Q", b"Jos\xe9 Q"))
    with pytest.raises(InputError, match="row 2, has text that is not UTF-8") as error:
        list(open_table(str(file)).rows())
    assert "Jos" not in str(error.value) and not error.value.__cause__
