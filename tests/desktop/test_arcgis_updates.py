import copy

import arcpy
import pytest
from arcpy.stand_in import Table, key, session

from ner_tools.core.fields import Field
from ner_tools.desktop.arcgis.writing import update_tables
from ner_tools.desktop.changes import Changes

from ..helpers import ROOT, read_rows, write_csv

MONDAY = [["A", "A theft at 212 Elm St."], ["B", "A robbery at 305 Main St, then 150 Canal Blvd."]]
TONIGHT = [
    ["B", "A robbery at 359 Quarry Rd." + " Nothing else." * 40],
    ["C", "A fraud at 9 Oak St."],
]
BY_HAND = (415_000.0, 4_595_000.0)


@pytest.fixture(autouse=True)
def tools(tmp_path):
    arcpy.stand_in.reset()
    arcpy.management.CreateFileGDB(tmp_path, "city.gdb")
    arcpy.management.CreateFeatureDataset(
        tmp_path / "city.gdb", "crime", arcpy.SpatialReference(26914)
    )
    arcpy.env.outputCoordinateSystem = arcpy.SpatialReference(26914)
    return arcpy.ImportToolbox(ROOT / "NERToolbox.pyt")


@pytest.fixture
def update(tmp_path, rules, locator):
    def run(reports, output, **options):
        table = write_csv(tmp_path / "export.csv", ["Case", "Text"], *reports)
        options |= {"in_locator": locator.out_locator, "id_field": "Case", "update_output": True}
        return arcpy.ner.ExtractEntitiesUsingDeepLearning(
            table, output, rules.out_model, **options
        )[0]

    return run


def test_a_layer_that_pro_has_open_keeps_its_rows_and_hand_edits(update, locator, tmp_path):
    output = update(
        MONDAY, tmp_path / "city.gdb/crime/hits", out_mentions=tmp_path / "city.gdb/said"
    )
    table = session.tables[key(output)]
    table.fields += [arcpy.Field("Detective"), arcpy.Field("GlobalID", "GlobalID", editable=False)]
    table.rows[0] |= {"SHAPE@XY": BY_HAND, "Detective": "Unit 4", "GlobalID": "{1}"}
    arcpy.env.overwriteOutput, arcpy.env.outputCoordinateSystem = True, None
    assert update(TONIGHT, output, out_mentions=tmp_path / "city.gdb/said") == output

    assert session.tables[key(output)] is table
    first, *others = table.rows
    assert (first["OID@"], first["SHAPE@XY"], first["Detective"]) == (1, BY_HAND, "Unit 4")
    assert [(row["Address"], row["Text"]) for row in others] == [
        ("359 Quarry Rd", TONIGHT[0][1]),
        ("9 Oak St", TONIGHT[1][1]),
    ]
    assert others[0]["SHAPE@XY"] == pytest.approx(BY_HAND, abs=5000)
    said = session.tables[key(tmp_path / "city.gdb/said")].rows
    assert {row["Value"] for row in said if row["Source_ID"] == "B"} == {"robbery", "359 Quarry Rd"}

    # Rematching in place, through a layer that shows only one of the rows.
    layer = session.tables["Hits"] = Table([], [], table.spatialReference, {1}, output)
    layer.fields, layer.rows = table.fields, table.rows
    others[1]["Address"] = "305 Main St"
    arcpy.ner.GeocodeEntities("Hits", output, locator.out_locator, update_output=True)
    assert [row["Located_by"] for row in table.rows] == ["hand", "text", "hand"]
    assert (table.rows[0]["SHAPE@XY"], table.rows[2]["Match_addr"]) == (BY_HAND, "305 Main St")


@pytest.mark.parametrize("place", ["city.gdb/hits", "memory/hits"])
def test_a_refused_update_changes_nothing_and_keeps_the_results(
    update, tmp_path, monkeypatch, place
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    output = update(MONDAY, place if place.startswith("memory") else tmp_path / place)
    table = session.tables[key(output)]
    before = copy.deepcopy(table.rows)
    session.rows_until_refusal = 2
    with pytest.raises(arcpy.ExecuteError, match="results are kept in") as refusal:
        update(TONIGHT, output)
    assert table.rows == before
    kept = str(refusal.value).rpartition("kept in ")[2].removesuffix(".")
    assert sorted(row["Source_ID"] for row in read_rows(kept)) == ["A", "B", "C"]


def test_a_row_that_is_edited_during_the_run_is_not_overwritten(update, tmp_path):
    table = session.tables[key(output := update(MONDAY, tmp_path / "city.gdb/hits"))]
    session.cancel_when = lambda: table.rows[1].update(Crime="mugging")
    with pytest.raises(arcpy.ExecuteError, match="edited during the run"):
        update(TONIGHT, output)
    assert [row["Crime"] for row in table.rows] == ["theft", "mugging", "robbery"]


@pytest.mark.parametrize(("name", "overwrite"), [("hits.gpkg", True), ("hits.csv", False)])
def test_arcgis_neither_deletes_nor_refuses_a_file_to_update(update, tmp_path, name, overwrite):
    arcpy.env.overwriteOutput = overwrite
    for reports in (MONDAY, TONIGHT):
        output = update(reports, tmp_path / name, out_map=tmp_path / "map.html")
    assert sorted(row["Source_ID"] for row in read_rows(output)) == ["A", "B", "C"]


@pytest.mark.usefixtures("engine_in_this_process")
@pytest.mark.parametrize("name", ["city.gdb/hits", "hits.gpkg"])
@pytest.mark.parametrize("deletes_outputs", [True, False])
@pytest.mark.parametrize("keeps_changed_outputs", [True, False])
def test_an_update_loses_nothing_however_arcgis_treats_outputs(
    update, tmp_path, name, deletes_outputs, keeps_changed_outputs
):
    session.deletes_outputs, session.keeps_changed_outputs = deletes_outputs, keeps_changed_outputs
    arcpy.env.overwriteOutput = True
    output = update(MONDAY, "updated_in_place", existing_out_table=tmp_path / name)
    if keeps_changed_outputs:
        update(TONIGHT, tmp_path / name)
    else:
        with pytest.raises(arcpy.ExecuteError, match="enter updated_in_place here"):
            update(TONIGHT, tmp_path / name)
        update(TONIGHT, "updated_in_place", existing_out_table=tmp_path / name)
    rows = session.tables[key(output)].rows if ".gdb" in name else read_rows(output)
    assert sorted(row["Source_ID"] for row in rows) == ["A", "B", "C"]


@pytest.mark.usefixtures("engine_in_this_process")
def test_a_table_that_a_feature_dataset_cannot_hold_is_found_again(update, rules, tmp_path):
    said, hits = tmp_path / "city.gdb/crime/said", tmp_path / "city.gdb/crime/hits"
    for reports in (MONDAY, TONIGHT):
        update(reports, hits, out_mentions=said)
    rows = session.tables[key(tmp_path / "city.gdb/said")].rows
    assert {row["Source_ID"] for row in rows} == {"A", "B", "C"}
    with pytest.raises(arcpy.ExecuteError, match="already exists"):
        arcpy.ner.ExtractEntitiesUsingDeepLearning(tmp_path / "export.csv", said, rules.out_model)


@pytest.mark.parametrize("name", ["city.gdb/crime", "field.geodatabase", "city.sde", "memory"])
def test_a_container_of_tables_is_no_output(tools, tmp_path, name):
    (tmp_path / "field.geodatabase").touch()
    (tmp_path / "city.sde").touch()
    arcpy.env.overwriteOutput = True
    output = name if name == "memory" else tmp_path / name
    errors = arcpy.Dialog(tools["PublishIncidents"]).edit(out_table=output)
    assert "is not a table" in errors["out_table"]


@pytest.mark.usefixtures("engine_in_this_process")
def test_a_photo_is_carried_and_a_raster_field_is_named(locator, tmp_path):
    kinds = {"Address": "String", "Photo": "Blob", "Scan": "Raster"}
    calls = session.tables["memory/calls"] = Table([arcpy.Field(*f) for f in kinds.items()], [])
    options = {"id_field": "Address", "update_output": True}
    for address in ("305 Main St", "9 Oak St"):
        calls.append({"Address": address, "Photo": memoryview(b"\xff\0")})
        arcpy.ner.GeocodeEntities("memory/calls", "memory/hits", locator.out_locator, **options)
    assert [row["Photo"] for row in session.tables["memory/hits"].rows] == [b"\xff\0"] * 2
    assert (1, "Raster fields of memory/calls are not copied: Scan.") in session.messages


def test_two_outputs_cannot_be_one_table(tools):
    dialog = arcpy.Dialog(tools["ExtractEntitiesUsingDeepLearning"])
    errors = dialog.edit(out_table="memory/hits", out_mentions="memory/Hits")
    assert errors["out_mentions"] == "It is also Output Table. Name another."


def test_the_dialog_moves_the_table_to_an_input_and_back(tools, rules, tmp_path):
    table = write_csv(tmp_path / "hits.csv", ["Source_ID"])
    dialog = arcpy.Dialog(tools["ExtractEntitiesUsingDeepLearning"])
    values = {
        "in_folder": tmp_path,
        "out_table": table,
        "in_model_definition_file": rules.out_model,
    }
    assert "000725" in dialog.edit(**values)["out_table"]
    assert dialog.edit(update_output=True) == {}
    assert dialog["out_table"].value.endswith("updated_in_place_out_table")
    assert dialog["existing_out_table"].value == str(table)
    assert "names a table too" in dialog.edit(out_table=tmp_path / "other.csv")["out_table"]
    assert dialog.edit(out_table=table) == {}
    assert "000725" in dialog.edit(update_output=False)["out_table"]
    assert "existing_out_table" not in dialog.shown()


def test_a_new_field_is_filled_where_the_database_changes_its_case(update, tmp_path, monkeypatch):
    output = update(MONDAY, tmp_path / "city.gdb/hits")
    add_field = arcpy.management.AddField
    monkeypatch.setattr(
        arcpy.management,
        "AddField",
        lambda table, name, *more, **options: add_field(table, name.lower(), *more, **options),
    )
    first = session.tables[key(output)].rows[0]
    changes = Changes([Field("Unit", "text")], edited={first["OID@"]: {"Unit": "K9"}})
    update_tables({output: changes})
    assert session.tables[key(output)].rows[0]["unit"] == "K9"
