from datetime import date

import fiona
import pytest

import ner_tools
from ner_tools import extract_entities_using_deep_learning as extract
from ner_tools import geocode_entities
from ner_tools.core.errors import InputError
from ner_tools.gis.reading import open_table
from ner_tools.results.schema import recognise

from ..helpers import (
    OVERWRITE,
    TWO_ADDRESSES,
    make_rules,
    read_rows,
    without_stamps,
    write_csv,
    write_jsonl,
    write_texts,
)
from .editing import edited_copy, row_of

OTHER = "A fraud at 468 Harbor Ave, and then at 359 Quarry Rd."


def write_rows(file, rows):
    return write_csv(file, list(rows[0]), *(row.values() for row in rows))


def primaries(table):
    return sorted(row["Address"] or "" for row in read_rows(table) if int(row["Is_primary"]))


@pytest.mark.parametrize(
    "header",
    [["source_id", "status", "message"], ["Source_ID", "Filename", "Status", "Message"]],
)
def test_a_table_that_is_not_ours_keeps_every_row_and_value(locator, tmp_path, header):
    values = ["7", "a.txt", "open", "'=hello"][-len(header) :]
    rows = [[*values, "212 Elm St"], [*values, " 305 Main St; rear "]]
    table = write_csv(tmp_path / "calls.csv", [*header, "Address"], *rows)
    result = geocode_entities(table, tmp_path / "out.gpkg", locator, primary_only=True)
    kept = [list(row.values())[1 : len(header) + 2] for row in read_rows(result)]
    assert kept == rows


@pytest.mark.parametrize("has_stamps", [True, False])
@pytest.mark.parametrize("include_text", [True, False])
def test_reports_of_one_id_never_merge(rules, locator, tmp_path, has_stamps, include_text):
    rows = []
    for month, texts in enumerate([[TWO_ADDRESSES, OTHER], [OTHER, "A theft at 212 Elm St."]]):
        table = write_csv(tmp_path / "in.csv", ["Case", "Text"], *([0, text] for text in texts))
        options = {"in_locator": locator, "id_field": "Case", "include_text": include_text}
        rows += read_rows(extract(table, tmp_path / f"{month}.csv", rules, **options))
    for row in () if has_stamps else rows:
        del row["NER_stamp"]
    expected = ["212 Elm St", "305 Main St", "468 Harbor Ave", "468 Harbor Ave"]
    for number, order in enumerate((rows, sorted(rows, key=lambda row: row["Address"]))):
        merged = write_rows(tmp_path / "merged.csv", order)
        result = geocode_entities(merged, tmp_path / f"again{number}.csv", locator)
        assert (result.n_documents, len(read_rows(result))) == (4, 7)
        assert primaries(result) == expected


@pytest.mark.parametrize("output", ["out.gpkg", "out.gdb/a", "out.shp", "out.csv", "out.geojson"])
def test_rematching_an_unchanged_output_changes_nothing(rules, locator, tmp_path, output):
    table = write_csv(
        tmp_path / "in.csv",
        ["Text", "A long field name", "Score", "Filed"],
        [TWO_ADDRESSES * 5, "=1+1", "1.50", "2025-03-04"],
        ["A theft on Monday at 14:30\r\nat 7 Nowhere Ln.", "\u00e9\u00a0x ", "", "2025-03-04"],
    )
    options = {"in_locator": locator, "date_entity": "When", "reference_date": "Filed"}
    first = extract(table, tmp_path / output, rules, **options)
    second = geocode_entities(first, tmp_path / output.replace("out", "again"), locator)
    assert without_stamps(read_rows(second)) == without_stamps(read_rows(first))
    stored = recognise(open_table(second.out_table, geometry=True))
    assert not any(row.has_edits for rows in stored.documents() for row in rows)


def test_the_primary_row_moves_once_an_earlier_address_is_mended(rules, locator, tmp_path):
    texts = write_texts(tmp_path / "in", a="A theft at 7 Nowhere Ln and at 305 Main St.")
    first = extract(texts, tmp_path / "a.csv", rules, in_locator=locator)
    edited_copy(
        first,
        tmp_path / "b.csv",
        lambda rows: row_of(rows, "a.txt", "7 Nowhere Ln").update(Address="212 Elm St"),
    )
    assert primaries(geocode_entities(tmp_path / "b.csv", tmp_path / "c.csv", locator)) == [
        "212 Elm St"
    ]


def test_half_a_typed_point_is_named(rules, locator, tmp_path):
    first = extract(
        write_texts(tmp_path / "in", a=OTHER), tmp_path / "a.csv", rules, in_locator=locator
    )
    edited_copy(first, tmp_path / "b.csv", lambda rows: rows[1].update(Latitude="north"))
    with pytest.raises(InputError, match=r"b\.csv, row 3, has no valid Longitude"):
        geocode_entities(tmp_path / "b.csv", tmp_path / "c.csv", locator)


@pytest.mark.parametrize("output", ["out.gdb/a", "out.gpkg", "out.shp", "out.csv"])
def test_labels_come_back_with_their_own_names(locator, tmp_path, output):
    values = {
        "creative-work": "Hamlet",
        "group": "the Owls",
        "Status": "armed",
        "Vehicle ID": "KX 41",
        "2nd suspect": "a boy",
        "Category": "minor",
        "Address": "212 Elm St",
    }
    patterns = ({"label": label, "regex": value} for label, value in values.items())
    model = ner_tools.train_entity_recognition_model(
        write_jsonl(tmp_path / "patterns.jsonl", patterns), tmp_path / "m", model_backbone="rules"
    )
    texts = write_texts(tmp_path / "in", a=", ".join(values.values()))
    first = extract(texts, tmp_path / output, model, in_locator=locator)
    for table in (first, geocode_entities(first, tmp_path / "again.gdb/a", locator)):
        (document,) = ner_tools.read_labelled(table)
        assert {each.label: each.text for each in document.entities} == values


def test_several_labels_are_geocoded_each_in_its_own_field(locator, tmp_path):
    patterns = [
        {"label": "Scene", "regex": "212 Elm St"},
        {"label": "Home", "regex": "305 Main St"},
    ]
    model = ner_tools.train_entity_recognition_model(
        write_jsonl(tmp_path / "patterns.jsonl", patterns), tmp_path / "m", model_backbone="rules"
    )
    texts = write_texts(tmp_path / "in", a="A theft at 212 Elm St by a man of 305 Main St.")
    first = extract(
        texts, tmp_path / "a.gpkg", model, in_locator=locator, address_entity="scene;home"
    )
    for table in (first, geocode_entities(first, tmp_path / "b.gpkg", locator)):
        assert [(row["Scene"], row["Home"], row["Status"]) for row in read_rows(table)] == [
            ("212 Elm St", None, "M"),
            (None, "305 Main St", "M"),
        ]


@pytest.mark.parametrize("output", ["out.gpkg", "out.gdb/a", "out.shp"])
def test_every_value_is_written_whatever_type_comes_first(locator, tmp_path, output):
    schema = {"geometry": "None", "properties": {"Reported": "date", "Address": "str"}}
    with fiona.open(tmp_path / "in.gpkg", "w", "GPKG", schema) as layer:
        layer.write(
            {
                "geometry": None,
                "properties": {"Reported": date(2025, 3, 4), "Address": "212 Elm St"},
            }
        )
    for id_field in (None, "Address", "Reported"):
        result = geocode_entities(
            tmp_path / "in.gpkg", tmp_path / output, locator, id_field=id_field, env=OVERWRITE
        )
        (row,) = read_rows(result)
        assert (row["Reported"][:10], row["Score"], row["Is_primary"]) == ("2025-03-04", 100, 1)


def test_the_text_chooses_the_scene_of_a_corrected_output_without_points(rules, locator, tmp_path):
    text = "A man was arrested at 212 Elm St after a theft at 305 Main St."
    first = extract(write_texts(tmp_path / "in", a=text), tmp_path / "a.csv", rules)
    edited_copy(first, tmp_path / "b.csv", lambda rows: rows[0].update(Crime="larceny"))
    assert primaries(geocode_entities(tmp_path / "b.csv", tmp_path / "c.csv", locator)) == [
        "305 Main St"
    ]


@pytest.mark.parametrize("has_points", [False, True])
def test_what_was_not_read_is_still_said(rules, locator, tmp_path, has_points):
    note = "Sent is empty, as the date 'soon' is not in a standard form."
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.eml").write_text("From: a@example.org\nDate: soon\n\nAt 7 Nowhere Ln.")
    table = extract(
        tmp_path / "in", tmp_path / "a.csv", rules, in_locator=locator if has_points else None
    )
    table = geocode_entities(table, tmp_path / "b.csv", locator)
    (row,) = read_rows(table)
    assert row["Message"].count(note) == 1 and "Nowhere" in row["Message"]
    table = edited_copy(table, tmp_path / "c.csv", lambda r: r[0].update(Address="212 Elm St"))
    table = geocode_entities(table, table, locator, update_output=True)
    assert [row["Message"] for row in read_rows(table)] == [note]


@pytest.mark.parametrize("has_points", [False, True])
def test_typed_addresses_need_no_space_between_them(rules, locator, tmp_path, has_points):
    texts = write_texts(tmp_path / "in", a="A theft at 212 Elm St.")
    first = extract(texts, tmp_path / "a.csv", rules, in_locator=locator if has_points else None)
    edited_copy(first, tmp_path / "b.csv", lambda r: r[0].update(Address="212 Elm St;305 Main St"))
    rows = read_rows(geocode_entities(tmp_path / "b.csv", tmp_path / "c.csv", locator))
    assert [row["Match_addr"] for row in rows] == ["212 Elm St", "305 Main St"]


@pytest.mark.parametrize("text", ["At 36.8219, -1.2921 in Nairobi", "Nairobi 36.8219 -1.2921"])
def test_a_position_keeps_the_order_that_its_text_shows(tmp_path, text):
    model = make_rules(tmp_path, Address="Nairobi")
    table = write_csv(tmp_path / "in.csv", ["Text"], [text])
    first = extract(table, tmp_path / "out.csv", model, in_locator="world")
    rows = read_rows(geocode_entities(first, tmp_path / "again.csv", "world"))
    assert rows == read_rows(first)
    assert "-1.2921" in [row["Latitude"] for row in rows]
