import shutil
from functools import partial

import fiona
import pytest

import ner_tools
from ner_tools.core.errors import NerToolsError
from ner_tools.gis.destinations import Destination
from ner_tools.gis.reading import open_table
from ner_tools.recognizers.model import Model
from ner_tools.results.schema import recognise

from ..helpers import (
    ONE_CORE,
    ROOT,
    TOWN,
    make_rules,
    read_rows,
    without_stamps,
    write_csv,
    write_texts,
)
from .editing import edited_copy, move, place_of, row_of
from .updating import BY_HAND, MONDAY, addresses
from .updating import update as update

FORMATS = ["out.gpkg", "out.gdb/incidents", "out.shp", "out.geojson", "out.csv"]


@pytest.fixture
def read(monkeypatch):
    texts, find = [], Model.find
    monkeypatch.setattr(Model, "find", lambda self, some: texts.extend(some) or find(self, some))
    return texts


def by_report(rows):
    return sorted(without_stamps(rows), key=lambda row: (row["Source_ID"], row["Address"] or ""))


@pytest.mark.parametrize("output", FORMATS)
def test_new_and_changed_reports_are_read_and_the_rest_stay(update, read, log, output):
    update(MONDAY, output)
    read.clear()
    tonight = {
        "A1": MONDAY["A1"],
        "A2": "A robbery at 359 Quarry Rd.",
        "B1": "A theft at 9 Oak St.",
    }
    result = update(tonight, output)
    assert read == [tonight["A2"], tonight["B1"]]
    assert "1 added, 1 changed, 3 kept, 0 flagged" in log.text()
    assert result.n_documents == 3
    at_once = update(MONDAY | tonight, output.replace("out", "whole"))
    assert by_report(read_rows(result)) == by_report(read_rows(at_once))


@pytest.mark.parametrize("output", [*FORMATS, "out.xlsx"])
def test_an_unchanged_input_reads_and_writes_nothing(update, read, monkeypatch, output):
    update(MONDAY, output)
    read.clear()
    monkeypatch.delattr(Destination, "amend")
    update(MONDAY, output)
    assert not read


def edit_by_hand(rows):
    move(row_of(rows, "A1"), *BY_HAND)
    row_of(rows, "A1")["Crime"] = "shoplifting"
    row_of(rows, "A2")["Weapon"] = None
    row_of(rows, "A2", "150 Canal Blvd")["Is_primary"] = 1
    row_of(rows, "A3")["Address"] = "359 Quarry Rd"
    row_of(rows, "A4")["Detective"] = "Unit 4"


def assert_edits_stand(rows):
    moved, corrected = row_of(rows, "A1"), row_of(rows, "A3")
    assert place_of(moved) == pytest.approx(BY_HAND, abs=1e-6)
    assert (moved["Located_by"], moved["Status"], moved["Crime"]) == ("hand", "M", "shoplifting")
    assert row_of(rows, "A2")["Address"] == "150 Canal Blvd"
    assert row_of(rows, "A2", "305 Main St")["Weapon"] is None
    assert (corrected["Match_addr"], corrected["Located_by"]) == ("359 Quarry Rd", "hand")
    assert (row_of(rows, "A4")["Detective"], row_of(rows, "A4")["Located_by"]) == ("Unit 4", "text")


@pytest.mark.parametrize(
    ("first", "copy", "crs"),
    [
        ("out.gpkg", "copy.gpkg", None),
        ("out.gpkg", "copy.gdb/incidents", "EPSG:3857"),
        ("out.gdb/incidents", "copy.gpkg", "EPSG:26914"),
        ("out.shp", "copy.shp", None),
        ("out.csv", "copy.csv", None),
    ],
)
def test_work_done_by_hand_survives_a_copy_and_every_later_run(
    update, locator, tmp_path, log, first, copy, crs
):
    edited_copy(update(MONDAY, first), tmp_path / copy, edit_by_hand, added=["Detective"], crs=crs)
    rematched = ner_tools.geocode_entities(tmp_path / copy, tmp_path / "rematched.gpkg", locator)
    assert_edits_stand(read_rows(rematched))
    assert_edits_stand(read_rows(update({"B1": "No news."}, copy)))

    newer = make_rules(tmp_path, Crime=r"A \w+", Person="He")
    for output in (copy, "rematched.gpkg"):
        rows = read_rows(update({"A1": MONDAY["A1"]}, output, newer))
        assert_edits_stand(rows)
        assert (row_of(rows, "A4")["Crime"], row_of(rows, "A2")["Person"]) == ("A burglary", "He")
        assert not any("Check" in (row["Message"] or "") for row in rows)

    changed = {case: f"{text} One gun was found." for case, text in MONDAY.items()}
    rows = read_rows(update(changed, copy, newer))
    assert_edits_stand(rows)
    assert (row_of(rows, "A1")["Text"], row_of(rows, "A1")["Weapon"]) == (changed["A1"], "gun")
    assert all("report changed" in row_of(rows, case)["Message"] for case in MONDAY)
    assert "4 changed, 1 kept, 4 flagged" in log.text()
    assert "Person" in {
        e.label for d in ner_tools.read_labelled(tmp_path / copy) for e in d.entities
    }

    in_place = ner_tools.geocode_entities(
        tmp_path / copy, tmp_path / copy, locator, update_output=True
    )
    assert without_stamps(read_rows(in_place)) == without_stamps(rows)


def test_a_moved_point_stays_when_the_text_names_another_address(update, tmp_path):
    copy = tmp_path / "copy.gpkg"
    edited_copy(update(MONDAY), copy, lambda rows: move(row_of(rows, "A1"), *BY_HAND))
    row = row_of(read_rows(update({"A1": "A theft at 305 Main St."}, copy)), "A1")
    assert (row["Address"], row["point"]) == ("305 Main St", pytest.approx(BY_HAND))
    assert "report changed" in row["Message"]


def test_clearing_located_by_gives_a_row_back_to_the_locator(update, tmp_path):
    found = place_of(row_of(read_rows(first := update(MONDAY)), "A1"))
    edited_copy(first, tmp_path / "a.gpkg", lambda rows: move(row_of(rows, "A1"), *BY_HAND))
    edited_copy(
        update({}, "a.gpkg"),
        tmp_path / "b.gpkg",
        lambda rows: row_of(rows, "A1").update(Located_by=None),
    )
    row = row_of(read_rows(update({}, "b.gpkg")), "A1")
    assert (row["Located_by"], row["point"]) == ("text", pytest.approx(found))


def test_files_go_by_their_path(rules, tmp_path, read):
    def run(**texts):
        shutil.rmtree(tmp_path / "in", ignore_errors=True)
        folder = write_texts(tmp_path / "in", **texts)
        return ner_tools.extract_entities_using_deep_learning(
            folder, tmp_path / "o.gpkg", rules, update_output=True, out_mentions=tmp_path / "m.csv"
        )

    run(a="A theft.", b="A fraud.", c="A burglary.")
    read.clear()
    result = run(a="A theft.", b="A robbery.", d="A knife.")
    assert read == ["A robbery.", "A knife."]
    found = {"a.txt": "theft", "b.txt": "robbery", "c.txt": "burglary", "d.txt": None}
    assert {row["Source_ID"]: row["Crime"] for row in read_rows(result)} == found
    mentions = sorted((m["Source_ID"], m["Value"]) for m in read_rows(result.out_mentions))
    assert mentions == list((found | {"d.txt": "knife"}).items())


def test_a_file_that_cannot_be_read_tonight_keeps_its_rows(rules, tmp_path):
    folder = write_texts(tmp_path / "in", a="A theft.")
    for _ in range(2):
        result = ner_tools.extract_entities_using_deep_learning(
            folder, tmp_path / "o.csv", rules, update_output=True
        )
        (folder / "a.txt").write_bytes(b"\0\1\2")
    assert result.statuses == {"E": 1}
    assert [row["Crime"] for row in read_rows(result)] == ["theft"]


def test_the_map_and_the_unmatched_list_cover_the_whole_layer(update, tmp_path):
    outputs = {"out_map": tmp_path / "map.html", "out_unmatched": tmp_path / "unmatched.csv"}
    update(MONDAY, **outputs)
    result = update({"B1": "A theft at 7 Nowhere Ln."}, **outputs)
    assert [(r["Address"], r["Count"]) for r in read_rows(result.out_unmatched)] == [
        ("7 Nowhere Ln", "2")
    ]
    assert "468 Harbor Ave" in result.out_map.read_text("utf-8")


def test_geocode_entities_updates_a_table_of_addresses(locator, tmp_path, log):
    def run(output, *rows):
        table = write_csv(tmp_path / "calls.csv", ["Call", "Address"], *rows)
        return ner_tools.geocode_entities(
            table, tmp_path / output, locator, id_field="Call", update_output=True, progress=log
        )

    first = run("a.gpkg", [1, "212 Elm St"], [2, "9 Nowhere Ln"], [3, "305 Main St"])
    edited_copy(first, tmp_path / "b.gpkg", lambda rows: move(row_of(rows, "2"), *BY_HAND))
    rows = read_rows(run("b.gpkg", [1, "359 Quarry Rd"], [2, "8 Nowhere Ln"], [4, "212 Elm St"]))
    assert [(row["Source_ID"], row["Match_addr"], row["Located_by"]) for row in rows] == [
        ("1", "359 Quarry Rd", "field"),
        ("2", None, "hand"),
        ("3", "305 Main St", "field"),
        ("4", "212 Elm St", "field"),
    ]
    assert "1 added, 2 changed, 1 kept, 1 flagged" in log.text()


def test_a_chain_of_two_updates_keeps_the_edits_in_its_points(update, locator, tmp_path, log):
    def chain(reports, output):
        table = update(reports, "table.gpkg", in_locator=None)
        return ner_tools.geocode_entities(
            table, tmp_path / output, locator, update_output=True, progress=log
        )

    edited_copy(chain(MONDAY, "a.gpkg"), tmp_path / "b.gpkg", edit_by_hand, added=["Detective"])
    rows = read_rows(chain({"B1": "A theft at 212 Elm St."}, "b.gpkg"))
    assert_edits_stand(rows)
    assert (len(rows), row_of(rows, "B1")["Status"]) == (6, "M")
    assert "Reports: 1 added, 0 changed, 4 kept (4 of" in log.text()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id_field": None}, "id_field: an update knows"),
        ({"id_field": "Beat"}, "does not come from Beat"),
        ({"in_locator": None}, "in_locator: .* was made with it"),
        ({"date_entity": None, "reference_date": None}, "date_entity: .* was made with it"),
        ({"include_text": False}, "include_text: .* was made with it"),
        ({"reports": {"B1": "A theft.", " B1": "A fraud."}}, "Report 2 .* repeats the id B1"),
        ({"reports": {"2.025E+11": "A theft."}}, "Report 1 .* a spreadsheet has rounded"),
        ({"reports": {"B1": "A theft.", "": "A fraud."}}, "Report 2 .* has no id"),
    ],
)
def test_an_update_that_cannot_be_right_changes_nothing(update, changes, message):
    before = read_rows(output := update(MONDAY))
    with pytest.raises(NerToolsError, match=message):
        update(**{"reports": MONDAY} | changes)
    assert read_rows(output) == before


def test_a_table_that_is_not_ours_is_never_updated(update, tmp_path):
    table = write_csv(tmp_path / "own.csv", ["source_id", "status", "message"], [1, "open", "hi"])
    with pytest.raises(NerToolsError, match="not an output of these tools"):
        update(MONDAY, table.name, env=ONE_CORE)


def test_an_output_without_the_text_stays_without_it(update):
    update(MONDAY, include_text=False)
    assert "Text" not in read_rows(update({"B1": "A theft at 212 Elm St."}))[0]


@pytest.mark.parametrize("name", ["out_unmatched", "out_mentions", "out_map"])
def test_an_update_replaces_no_file_of_another_kind(update, tmp_path, name):
    own = tmp_path / ("own.html" if name == "out_map" else "own.csv")
    own.write_text("Note\nmine\n")
    with pytest.raises(NerToolsError, match="already exists"):
        update(MONDAY, **{name: own})
    assert own.read_text() == "Note\nmine\n"


def test_a_renamed_geopackage_is_updated_in_its_one_layer(update, tmp_path):
    update(MONDAY)
    (tmp_path / "out.gpkg").rename(tmp_path / "march.gpkg")
    assert len(read_rows(update({"B1": "A theft."}, "march.gpkg"))) == 6
    assert fiona.listlayers(tmp_path / "march.gpkg") == ["out"]


def test_saving_in_a_spreadsheet_is_no_edit(update, tmp_path, log):
    def save(rows):
        for row in rows:
            row |= {"Source_ID": int(row["Source_ID"]), "Case": int(row["Case"]), "Beat": 7}
            row |= {"Filed": "3/4/2025", "Event_time": row["Event_time"] and "3/3/25 2:30 PM"}

    reports = {"001": MONDAY["A1"], "002": MONDAY["A4"]}
    edited_copy(update(reports, "out.csv"), tmp_path / "out.csv", save)
    rows = read_rows(update({case: f"{text} More." for case, text in reports.items()}, "out.csv"))
    assert "0 added, 2 changed, 0 kept, 0 flagged" in log.text()
    assert [row["Beat"] for row in rows] == ["007", "007"]


@pytest.mark.parametrize("output", ["out.gpkg", "out.csv"])
def test_a_removed_point_stays_removed(update, locator, tmp_path, output):
    def remove(rows):
        row = row_of(rows, "A1")
        row |= {"point": None} if "point" in row else {"Longitude": None, "Latitude": None}

    copy = edited_copy(update(MONDAY, output), tmp_path / f"copy{output}", remove)
    rematched = ner_tools.geocode_entities(copy, tmp_path / f"again{output}", locator)
    for table in (
        rematched,
        update({}, copy),
        update(MONDAY, copy, make_rules(tmp_path, Who="He")),
    ):
        row = row_of(read_rows(table), "A1")
        assert (row["Status"], row["Located_by"], place_of(row)) == ("U", "hand", None)


def test_a_correction_to_the_records_own_address_moves_the_point(rules, locator, tmp_path):
    def run(output, **options):
        options = {"address_field": "Place", "id_field": "Case", "update_output": True} | options
        return ner_tools.extract_entities_using_deep_learning(
            table, tmp_path / output, rules, in_locator=locator, **options
        )

    table = write_csv(tmp_path / "in.csv", ["Case", "Text", "Place"], [1, "A theft.", "212 Elm St"])
    layer = run("0.gpkg")
    edits = [("Place", "305 Main St"), ("Place", "359 Quarry Rd"), ("Address", "150 Canal Blvd")]
    for number, (name, address) in enumerate(edits, start=1):
        edited_copy(layer, tmp_path / f"{number}.gpkg", partial(set_first, name, address))
        (row,) = read_rows(layer := run(f"{number}.gpkg"))
        assert row["Place"] == row["Address"] == row["Match_addr"] == address
    with pytest.raises(NerToolsError, match=r"address_field: .* was made with it"):
        run(layer, address_field=None)


def set_first(name, value, rows):
    rows[0][name] = value


def test_categories_follow_corrected_entities(update, tmp_path):
    options = {"categories": ROOT / "examples/categories.csv"}
    copy = edited_copy(
        update({"A2": "A robbery with a knife."}, **options),
        tmp_path / "copy.gpkg",
        partial(set_first, "Crime", "assault"),
    )
    assert read_rows(update({}, copy, **options))[0]["Category"] == "Assault; Knife"
    changed = {"A2": "A robbery with a gun."}
    assert read_rows(update(changed, copy, **options))[0]["Category"] == "Assault; Firearm"


def test_a_field_of_the_users_is_never_filled(update, tmp_path):
    edit = partial(set_first, "Category", "mine")
    copy = edited_copy(update(MONDAY), tmp_path / "copy.gpkg", edit, added=["Category", "F"])
    update({"B1": "A theft."}, copy)
    with pytest.raises(NerToolsError, match="a field Category of your own"):
        update(MONDAY, copy, categories=ROOT / "examples/categories.csv")


def test_rows_added_by_hand_are_geocoded_and_kept(update, locator, tmp_path):
    def add(rows):
        blank = dict.fromkeys(rows[0]) | {"Address": "359 Quarry Rd"}
        return [*rows, *(blank | {"Source_ID": each} for each in (None, "H1", "A1"))]

    copy = edited_copy(update(MONDAY), tmp_path / "copy.gpkg", add)
    update({"A1": "A theft at 305 Main St."}, copy)
    rows = read_rows(ner_tools.geocode_entities(copy, copy, locator, update_output=True))
    added = [row for row in rows if row["Address"] == "359 Quarry Rd"]
    assert [
        (row["Source_ID"], row["Status"], row["Located_by"], row["Is_primary"]) for row in added
    ] == [
        (None, "M", "hand", 1),
        ("H1", "M", "hand", 1),
        ("A1", "M", "hand", 0),
    ]


def test_a_copy_with_its_fields_in_another_order_is_updated(update, tmp_path):
    def reorder(rows):
        return [{"OBJECTID": n, **dict(sorted(row.items()))} for n, row in enumerate(rows)]

    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", reorder)
    rows = read_rows(update({"A1": "A fraud at 305 Main St."}, copy))
    assert (row_of(rows, "A1")["Crime"], row_of(rows, "A1")["Match_addr"]) == (
        "fraud",
        "305 Main St",
    )


def delete_primary(rows):
    rows.remove(row_of(rows, "A2"))


def demote_primary(rows):
    row_of(rows, "A2")["Is_primary"] = 0


@pytest.mark.parametrize("edit", [delete_primary, demote_primary])
def test_another_row_takes_over_from_a_primary_one(update, tmp_path, edit):
    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", edit)
    for reports in ({}, {"A2": f"{MONDAY['A2']} More."}):
        assert row_of(read_rows(update(reports, copy)), "A2")["Address"] == "150 Canal Blvd"


def test_a_second_choice_of_primary_row_replaces_the_first(update, tmp_path):
    layer = update(MONDAY, "out.csv")
    for address in ("150 Canal Blvd", "305 Main St", "150 Canal Blvd"):
        choose = lambda rows: row_of(rows, "A2", address).update(Is_primary=1)  # noqa: B023, E731
        layer = update({}, edited_copy(layer, tmp_path / "out.csv", choose))
        assert row_of(read_rows(layer), "A2")["Address"] == address


@pytest.mark.parametrize("moved", [0, -1])
def test_a_row_and_its_moved_copy_both_stay(update, locator, tmp_path, moved):
    def duplicate(rows):
        rows.append(dict(rows[0]))
        move(rows[moved], *BY_HAND)

    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", duplicate)
    rematched = ner_tools.geocode_entities(copy, tmp_path / "again.csv", locator)
    for table in (rematched, update({"A1": f"{MONDAY['A1']} More."}, copy)):
        rows = [row for row in read_rows(table) if row["Source_ID"] == "A1"]
        found = sorted((row["Located_by"], row["Is_primary"]) for row in rows)
        assert found == [("hand", "0"), ("text", "1")]


def test_a_report_is_read_although_its_row_was_added_first(update, tmp_path):
    def add(rows):
        rows.append(dict.fromkeys(rows[0]) | {"Source_ID": "B1", "Address": "359 Quarry Rd"})

    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", add)
    update({}, copy)
    rows = read_rows(update({"B1": "A theft at 212 Elm St."}, copy))
    assert addresses(rows, "B1") == [("212 Elm St", 0), ("359 Quarry Rd", 1)]
    assert row_of(rows, "B1")["Crime"] == "theft"


def test_each_address_typed_in_a_row_gets_a_point(update, locator, tmp_path):
    options = {"model": make_rules(tmp_path, Home="nowhere"), "address_entity": "Address;Home"}

    def fill(rows):
        row_of(rows, "A1")["Home"] = "359 Quarry Rd"
        row_of(rows, "A4")["Address"] += "; 305 Main St"

    copy = edited_copy(update(MONDAY, "out.csv", **options), tmp_path / "copy.csv", fill)
    rematched = read_rows(ner_tools.geocode_entities(copy, tmp_path / "again.csv", locator))
    changed = {case: f"{text} More." for case, text in MONDAY.items()}
    for rows in (rematched, *(read_rows(update(each, copy, **options)) for each in ({}, changed))):
        assert sorted(
            (r["Address"] or "", r["Home"] or "", r["Match_addr"], r["Located_by"], r["Is_primary"])
            for r in rows
            if r["Source_ID"] in ("A1", "A4")
        ) == [
            ("", "359 Quarry Rd", "359 Quarry Rd", "hand", "0"),
            ("212 Elm St", "", "212 Elm St", "text", "1"),
            ("305 Main St", "", "305 Main St", "hand", "0"),
            ("468 Harbor Ave", "", "468 Harbor Ave", "text", "1"),
        ]


def test_the_status_u_removes_a_point(update, tmp_path):
    copy = edited_copy(update(MONDAY), tmp_path / "copy.gpkg", partial(set_first, "Status", "U"))
    result = update({}, copy, out_unmatched=tmp_path / "unmatched.csv")
    row = row_of(read_rows(result), "A1")
    assert (row["Status"], row["point"], row["Located_by"]) == ("U", None, "hand")
    assert [row["Address"] for row in read_rows(result.out_unmatched)] == ["7 Nowhere Ln"]


def test_a_pinned_point_stays_with_its_address_under_another_model(update, tmp_path):
    copy = tmp_path / "copy.csv"
    edited_copy(update(MONDAY, "out.csv"), copy, lambda rows: move(row_of(rows, "A2"), *BY_HAND))
    rows = read_rows(update({}, copy, make_rules(tmp_path, Address="150 Canal Blvd")))
    assert addresses(rows, "A2") == [("150 Canal Blvd", 0), ("305 Main St", 1)]
    assert place_of(row_of(rows, "A2")) == BY_HAND


def test_a_cleared_entity_leaves_its_category(update, tmp_path):
    options = {"categories": ROOT / "examples/categories.csv"}
    first = update({"A2": "A robbery with a knife."}, "out.csv", **options)
    copy = edited_copy(first, tmp_path / "copy.csv", partial(set_first, "Weapon", None))
    assert read_rows(update({}, copy, **options))[0]["Category"] == "Robbery"


def test_an_exports_fields_may_move_and_grow(rules, locator, tmp_path, log):
    def run(*rows):
        log.clear()
        table = write_csv(tmp_path / "in.csv", *rows)
        options = {"id_field": "Case", "update_output": True, "progress": log}
        return ner_tools.extract_entities_using_deep_learning(table, layer, rules, **options)

    layer = tmp_path / "out.csv"
    run(["Case", "Text", "Beat"], *([n % 150, "A theft.", 7] for n in range(152)))
    assert "Skipped 2 exact copies" in log.text()
    edited_copy(layer, layer, lambda rows: rows[-1].update(Notes="mine"), added=["Notes"])
    run(["BEAT", "Text", "Unit", "Case"], [7, "A theft.", "", 0])
    assert "0 changed" in log.text()
    for notes in ("theirs", "later"):
        rows = read_rows(
            run(["Case", "Text", "Notes"], *([n, "A theft.", notes] for n in (0, 149)))
        )
        assert [(row["Notes"], row["USER_Notes"]) for row in (rows[0], rows[-1])] == [
            (None, notes),
            ("mine", notes),
        ]


def test_a_new_locator_reaches_reports_without_a_text(update, tmp_path, log):
    mended = write_csv(
        tmp_path / "list.csv", ["Address", "Corrected_address"], ["7 Nowhere Ln", "212 Elm St"]
    )
    newer = ner_tools.build_locator([TOWN / "streets.geojson", mended], tmp_path / "new.locator")
    update(MONDAY, "out.csv", include_text=False)
    for is_warned in (True, False):
        rows = read_rows(update({}, "out.csv", include_text=False, in_locator=newer))
        assert place_of(row_of(rows, "A3")) == place_of(row_of(rows, "A1"))
        assert ("entities of 4 reports stay" in log.text()) == is_warned


def test_an_option_that_cannot_apply_to_rematching_is_refused(update, locator, tmp_path):
    layer = update(MONDAY, "out.csv")
    ner_tools.geocode_entities(layer, tmp_path / "a.csv", locator, id_field="Case")
    with pytest.raises(NerToolsError, match=r"id_field: .* keep their Source_ID"):
        ner_tools.geocode_entities(layer, tmp_path / "b.csv", locator, id_field="Beat")
    with pytest.raises(NerToolsError, match="primary_only: it would delete rows"):
        ner_tools.geocode_entities(layer, layer, locator, update_output=True, primary_only=True)


def test_deleted_rows_stay_deleted(update, locator, tmp_path):
    def delete(rows):
        return [row for row in rows if row["Address"] not in ("305 Main St", "468 Harbor Ave")]

    text = "A theft at 212 Elm St. He ran by 305 Main St and 468 Harbor Ave to 150 Canal Blvd."
    copy = edited_copy(update({"A1": text}, "out.csv"), tmp_path / "copy.csv", delete)
    ner_tools.geocode_entities(copy, tmp_path / "again.csv", locator)
    for layer in (copy, "again.csv"):
        for more in ("", " He was seen at 359 Quarry Rd."):
            rows = read_rows(update({"A1": f"{text} More.{more}"}, layer))
        assert addresses(rows, "A1") == [
            ("150 Canal Blvd", 0),
            ("212 Elm St", 1),
            ("359 Quarry Rd", 0),
        ]


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_value_moved_between_fields_of_like_names_is_an_edit(update, locator, tmp_path, is_cut):
    model = make_rules(tmp_path, Person_victim="a boy", Person_suspect="a man")
    reports = dict.fromkeys(("A1", "A2"), "A theft at 212 Elm St, with a boy and a man.")
    victim, suspect = (
        ("Person_vic", "Person_sus") if is_cut else ("Person_victim", "Person_suspect")
    )

    def swap(rows):
        rows[0] |= {"Person_victim": "a man", "Person_suspect": "a boy"}
        names = {"Person_victim": victim, "Person_suspect": suspect}
        return [{names.get(name, name): value for name, value in row.items()} for row in rows]

    copy = edited_copy(update(reports, "out.csv", model), tmp_path / "copy.csv", swap)
    rows = read_rows(update({case: f"{text} More." for case, text in reports.items()}, copy, model))
    assert [(row[victim], row[suspect], bool(row["Message"])) for row in rows] == [
        ("a man", "a boy", True),
        ("a boy", "a man", False),
    ]
    stored = recognise(open_table(edited_copy(tmp_path / "out.csv", copy, swap).as_posix()))
    assert not list(stored.documents())[1][0].has_edits


@pytest.mark.parametrize(
    ("time", "precision", "hour"),
    [("2025-03-03T02:30:00", "minute", "2"), ("3/2/2025", "day", None), (None, None, None)],
)
def test_the_hour_follows_a_corrected_time(update, tmp_path, time, precision, hour):
    edit = partial(set_first, "Event_time", time)
    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", edit)
    for reports in ({}, {"A1": f"{MONDAY['A1']} More."}):
        row = read_rows(update(reports, copy))[0]
        assert (row["Event_time"], row["Event_precision"], row["Event_hour"]) == (
            time,
            precision,
            hour,
        )


def test_a_report_that_was_appended_twice_counts_once(update, tmp_path):
    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", lambda rows: rows * 2)
    assert sum(int(row["Is_primary"]) for row in read_rows(update({}, copy))) == len(MONDAY)
    rows = read_rows(update({"A2": f"{MONDAY['A2']} More."}, copy))
    assert addresses(rows, "A2") == [("150 Canal Blvd", 0), ("305 Main St", 1)]


def test_deleted_fields_of_ours_come_back(update, tmp_path):
    def drop(rows):
        gone = ("Is_primary", "Longitude", "Latitude")
        return [{name: value for name, value in row.items() if name not in gone} for row in rows]

    before = read_rows(first := update(MONDAY, "out.csv"))
    copy = edited_copy(first, tmp_path / "copy.csv", drop)
    update({"B1": "A theft."}, copy)
    assert by_report(read_rows(update({}, copy))[:-1]) == by_report(before)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", ["blank", "copy", "corrected", "scene corrected"])
def test_no_other_row_takes_the_place_of_the_scene(update, locator, tmp_path, kind, order):
    def edit(rows):
        scene, other = row_of(rows, "A2"), row_of(rows, "A2", "150 Canal Blvd")
        if kind in ("blank", "copy"):
            other = dict.fromkeys(scene) if kind == "blank" else scene | {"Is_primary": 0}
            rows.append(other)
        other.update(Source_ID="A2", Address="359 Quarry Rd")
        scene["Address"] = "305 Main Street" if kind == "scene corrected" else scene["Address"]
        return rows[::order]

    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", edit)
    rematched = ner_tools.geocode_entities(copy, tmp_path / "again.csv", locator)
    for table in (rematched, update({}, copy)):
        assert row_of(read_rows(table), "A2")["Match_addr"] == "305 Main St"


def test_mending_where_a_suspect_was_stopped_does_not_make_it_the_scene(update, tmp_path):
    def mend(rows):
        row_of(rows, "A1", "7 Nowhere Ln")["Address"] = "359 Quarry Rd"

    text = "A man was arrested at 7 Nowhere Ln after officers were sent to 305 Main St."
    copy = edited_copy(update({"A1": text}, "out.csv"), tmp_path / "copy.csv", mend)
    assert addresses(read_rows(update({}, copy)), "A1") == [
        ("305 Main St", 1),
        ("359 Quarry Rd", 0),
    ]


@pytest.mark.parametrize(("before", "after"), [(MONDAY["A4"], ""), ("", MONDAY["A4"])])
def test_a_text_that_goes_or_comes_flags_its_edited_row(update, tmp_path, log, before, after):
    first = update({"A1": before, "A2": "A theft."}, "out.csv")
    copy = edited_copy(first, tmp_path / "copy.csv", lambda rows: move(rows[0], *BY_HAND))
    row, _ = read_rows(update({"A1": after}, copy))
    assert (place_of(row), row["Message"][:5]) == (BY_HAND, "Check")
    assert "1 changed, 1 kept, 1 flagged" in log.text()


def test_a_changed_report_with_a_deleted_row_is_flagged(update, tmp_path, log):
    def delete(rows):
        rows.remove(row_of(rows, "A2", "150 Canal Blvd"))

    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", delete)
    rows = read_rows(update({"A2": "A robbery at 150 Canal Blvd."}, copy))
    assert row_of(rows, "A2")["Message"].startswith("Check")
    assert "1 changed, 3 kept, 1 flagged" in log.text()


def test_ids_that_a_spreadsheet_respelt_are_restored(update, locator, tmp_path, log):
    saved = {
        "202500012345": "2.025E+11",
        "202500012346": "2.025E+11",
        "2025-3": "Mar-25",
        "1.10": "1.1",
        "1.1": "1.1",
    }

    def save(rows):
        for row in rows:
            row["Source_ID"] = row["Case"] = saved[row["Case"]]

    reports = dict.fromkeys(saved, MONDAY["A2"])
    copy = edited_copy(update(reports), tmp_path / "copy.csv", save)
    rematched = ner_tools.geocode_entities(copy, tmp_path / "again.csv", locator)
    updated = update({"202500012346": f"{MONDAY['A2']} More.", "2025-3": MONDAY["A2"]}, copy)
    assert "0 added, 1 changed, 4 kept, 0 flagged" in log.text()
    for table in (rematched, updated):
        ids = [(row["Source_ID"], row["Case"]) for row in read_rows(table)]
        assert ids == [(case, case) for case in saved for _ in range(2)]


def test_a_further_row_gets_the_fields_that_the_input_no_longer_has(
    update, rules, locator, tmp_path
):
    note = partial(set_first, "Seen", "yes")
    layer = edited_copy(update({"A1": MONDAY["A1"]}, "out.csv"), tmp_path / "copy.csv", note)
    table = write_csv(tmp_path / "in.csv", ["Case", "Text"], ["A1", MONDAY["A2"]])
    options = {"in_locator": locator, "id_field": "Case", "date_entity": "When"}
    ner_tools.extract_entities_using_deep_learning(
        table, layer, rules, update_output=True, **options
    )
    assert [(row["Beat"], row["Seen"]) for row in read_rows(layer)] == [
        ("007", "yes"),
        ("007", None),
    ]


def test_a_report_that_is_only_rematched_keeps_to_its_datelines_town(update, tmp_path):
    reports = {"A1": "CHICAGO (AP) - A theft at 212 Elm St and at 305 Main St."}
    first = update(reports, "out.csv")
    assert [row["Status"] for row in read_rows(first)] == ["U", "U"]
    copy = edited_copy(first, tmp_path / "copy.csv", lambda rows: rows[1].update(Is_primary=1))
    assert [row["Status"] for row in read_rows(update({}, copy))] == ["U", "U"]


def test_deleting_the_flag_does_not_freeze_the_locators_message(update, tmp_path):
    def unflag(rows):
        rows[0]["Message"] = rows[0]["Message"].partition("by hand.")[2]

    first = update({"A3": MONDAY["A3"]}, "out.csv")
    copy = edited_copy(first, tmp_path / "copy.csv", partial(set_first, "Crime", "scam"))
    edited_copy(update({"A3": f"{MONDAY['A3']} More."}, copy), copy, unflag)
    edited_copy(copy, copy, partial(set_first, "Address", "212 Elm St"))
    assert read_rows(update({}, copy))[0]["Message"] is None


def geocode_nightly(folder, output, locator, case, *names):
    """Give each field its own name as its value."""
    table = write_csv(folder / "in.csv", ["Case", "Address", *names], [case, "212 Elm St", *names])
    return ner_tools.geocode_entities(
        table, folder / output, locator, id_field="Case", update_output=True
    )


START, END, ENTERED = (f"Reported_Date_{each}" for each in ("Start", "End", "Entered"))


@pytest.mark.parametrize(
    ("output", "first", "later"),
    [
        ("out.shp", [START, END], [END, START]),
        ("out.shp", [START, END], [END]),
        ("out.shp", [START, END], [ENTERED, START, END]),
        ("out.gpkg", ["Unit #", "Unit %"], ["Unit %", "Unit #"]),
        ("out.gdb/calls", ["Unit #", "Unit %"], ["Unit %"]),
    ],
)
def test_fields_whose_names_a_format_made_alike_stay_apart(tmp_path, locator, output, first, later):
    for case, names in (("1", first), ("1", later), ("2", later), ("3", first)):
        rows = read_rows(geocode_nightly(tmp_path, output, locator, case, *names))
    places = [
        {value: name for name, value in row.items() if value in first + later} for row in rows
    ]
    assert [set(each) for each in places] == [{*first, *later}, set(later), set(first)]
    assert all(each.items() <= places[0].items() for each in places)


def test_a_new_field_that_would_take_an_old_ones_short_name_is_refused(tmp_path, locator):
    geocode_nightly(tmp_path, "out.shp", locator, "1", START)
    with pytest.raises(NerToolsError, match="Nothing shows which is which"):
        geocode_nightly(tmp_path, "out.shp", locator, "2", ENTERED, START)


def test_a_row_added_to_a_files_report_stays_in_it(tmp_path, locator):
    reports = write_texts(tmp_path / "reports", a="A theft at 212 Elm St.")
    layer = tmp_path / "layer.csv"
    extract = partial(
        ner_tools.extract_entities_using_deep_learning,
        reports,
        layer,
        "street-addresses",
        in_locator=locator,
        update_output=True,
    )
    (row,) = read_rows(extract())
    added = dict.fromkeys(row) | {"Source_ID": "a.txt", "Address": "305 Main St"}
    write_csv(layer, list(row), row.values(), added.values())
    rematched = ner_tools.geocode_entities(extract(), tmp_path / "rematched.csv", locator)
    assert [int(each["Is_primary"]) for each in read_rows(rematched)] == [1, 0]
    public = ner_tools.publish_incidents(layer, tmp_path / "public.csv", locator, ["Address"])
    assert public.n_published == 1
