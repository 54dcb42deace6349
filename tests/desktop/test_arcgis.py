import os
import runpy
import shutil
import sys
import time
from datetime import datetime

import arcpy
import psutil
import pytest
from arcpy.stand_in import Table, key, session

from ner_tools.core.exchange import Header, write_exchange
from ner_tools.core.fields import Field
from ner_tools.desktop import suggestions
from ner_tools.desktop.arcgis.values import reviewed
from ner_tools.desktop.arcgis.writing import write_table
from ner_tools.hosts.desktop_files import write_arcgis_toolbox
from ner_tools.parameters.declaration import Suggestions
from ner_tools.parameters.extract import EXTRACT as EXTRACT_TOOL

from ..helpers import (
    ONE_ADDRESS,
    ROOT,
    TOWN,
    TWO_ADDRESSES,
    point,
    read_rows,
    run_python,
    write_csv,
    write_layer,
)

EXTRACT, TRAIN = "ExtractEntitiesUsingDeepLearning", "TrainEntityRecognitionModel"


@pytest.fixture(autouse=True)
def tools():
    arcpy.stand_in.reset()
    return arcpy.ImportToolbox(ROOT / "NERToolbox.pyt")


@pytest.fixture
def layer():
    rows = [{"Story": text, "Day": datetime(2025, 1, 1)} for text in (ONE_ADDRESS, TWO_ADDRESSES)]
    fields = [arcpy.Field("Story"), arcpy.Field("Day", "Date")]
    session.tables["Calls"] = Table(fields, rows, selection={2}, catalogPath="memory/calls")
    return "Calls"


def messages():
    return "\n".join(text for _, text in session.messages)


def workers():
    children = psutil.Process().children(recursive=True)
    return [each for each in children if "ner_tools.hosts.worker" in command_line(each)]


def command_line(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []


@pytest.mark.parametrize("copied", [False, True])
def test_the_toolbox_opens_with_the_standard_library_alone(tmp_path, copied, monkeypatch):
    if copied:
        write_arcgis_toolbox(tmp_path, overwrite=False)
        monkeypatch.delenv("NER_TOOLS_PYTHON")
    script = """
import sys
sys.path.append(sys.argv[1])
import arcpy
before = list(sys.path)
tools = arcpy.ImportToolbox(sys.argv[2])
errors = arcpy.Dialog(tools["BuildLocator"]).edit()
print(max(errors.values()), sys.path == before, "ner_tools" in sys.modules)
"""
    toolbox = (tmp_path if copied else ROOT) / "NERToolbox.pyt"
    done = run_python("-I", "-S", "-c", script, ROOT / "tests/arcpy_stand_in", toolbox)
    assert done.stdout == "ERROR 000735: Value is required True False\n", done.stderr


def test_esris_positional_calls_chain_in_a_folder_with_spaces_and_accents(tmp_path, backbone):
    arcpy.env.workspace = str(tmp_path / "Zoë's données 2025")
    arcpy.env.processorType, arcpy.env.parallelProcessingFactor = "CPU", "1"
    _, package = arcpy.ner.TrainEntityRecognitionModel(
        TOWN / "labelled",
        "crime",
        "#",
        "Address",
        12,
        backbone,
        2,
        "sequence_length 128",
        0.002,
        "",
        "CONTINUE_TRAINING",
        None,
    )
    (locator,) = arcpy.ner.BuildLocator([TOWN / "streets.geojson"], "town.locator", "street street")
    table, *_ = arcpy.ner.ExtractEntitiesUsingDeepLearning(
        TOWN / "reports", "out.gdb/incidents", package, "sequence_length 128", 2, "", locator
    )
    assert table.startswith(arcpy.env.workspace)
    assert sum(row["Status"] == "M" for row in read_rows(table)) > 12
    assert "the CPU (1 thread)" in messages()
    assert max(session.positions) == 100
    assert arcpy.env.autoCancelling


def test_the_train_dialog_follows_its_values(tools, tmp_path, model):
    dialog = arcpy.Dialog(tools[TRAIN])
    assert (
        dialog.edit(
            in_folder=TOWN / "labelled", out_model=tmp_path / "m", model_backbone="my/encoder"
        )
        == {}
    )
    assert dialog["address_entity"].filter.list == ["Address", "Crime", "Filed", "Weapon", "When"]
    assert "bert-base-cased" in dialog["model_backbone"].filter.list
    assert dialog["out_model_file"].value == str(tmp_path / "m/m.dlpk")
    assert dialog["text_field"].parameterDependencies == ["in_folder"]
    assert dialog["prompt"].enabled
    dialog.edit(model_backbone="cnn")
    assert not dialog["prompt"].enabled
    errors = dialog.edit(
        pretrained_model_file=model.out_model_file, model_arguments="sequence_length many"
    )
    assert list(errors) == ["model_arguments"]
    arcpy.env.overwriteOutput = True
    assert "holds an input" in dialog.edit(out_model=model.out_model)["out_model"]


def test_the_extract_dialog_offers_the_models_values_and_declares_its_output(tools, model):
    dialog = arcpy.Dialog(tools[EXTRACT])
    assert not dialog["location_zone"].enabled
    values = {"in_folder": TOWN / "reports", "out_table": "memory/out", "in_locator": "world"}
    assert dialog.edit(in_model_definition_file=model.out_model_file, **values) == {}
    assert (dialog["location_zone"].enabled, dialog["text_field"].enabled) == (True, False)
    assert "sequence_length" in dialog["model_arguments"].filters[0].list
    assert "Weapon" in dialog["address_entity"].filter.list
    schema = dialog["result_points"].schema
    assert (schema.geometryType, dialog["result_points"].value) == ("Point", "memory/out")
    assert {"Source_ID", "Weapon", "Is_primary"} < {field.name for field in schema.additionalFields}
    for name in ("english-places", "some/hub-model"):
        assert dialog.edit(in_model_definition_file=name) == {}


def test_an_input_that_a_model_will_make_passes_validation(tools, tmp_path):
    dialog = arcpy.Dialog(tools[EXTRACT])
    values = {
        "in_folder": TOWN,
        "out_table": "memory/out",
        "in_model_definition_file": tmp_path / "m.dlpk",
    }
    assert "does not exist" in dialog.edit(**values)["in_model_definition_file"]
    assert dialog.edit(derived=["in_model_definition_file"], **values) == {}


@pytest.mark.parametrize("workspace", ["memory", "city.sde", "open.gdb"])
def test_a_selection_goes_to_a_place_that_only_arcpy_reaches(
    layer, model, locator, tmp_path, workspace
):
    (tmp_path / "open.gdb").mkdir()
    (tmp_path / "city.sde").touch()
    (tmp_path / "open.gdb/_gdb.pc.1.sr.lock").touch()
    arcpy.env.workspace = workspace if workspace == "memory" else str(tmp_path / workspace)
    arcpy.env.outputCoordinateSystem, arcpy.env.overwriteOutput = arcpy.SpatialReference(3857), True
    session.tables[key(f"{arcpy.env.workspace}/hits")] = Table([], [])
    options = {
        "in_locator": locator.out_locator,
        "text_field": "Story",
        "date_entity": "When",
        "reference_date": "Day",
    }
    output, *results = arcpy.ner.ExtractEntitiesUsingDeepLearning(
        layer, "hits", model.out_model, **options
    )
    rows = session.tables[key(output)].rows
    assert [(row["Source_ID"], row["Address"]) for row in rows] == [
        (2, "305 Main St"),
        (2, "150 Canal Blvd"),
    ]
    assert rows[0]["SHAPE@XY"] == pytest.approx((-11_133_675, 5_086_805), abs=50)
    assert (rows[0]["Event_time"], len(session.tables)) == (datetime(2024, 12, 29, 22), 2)
    assert "nerrows" not in messages()
    assert (session.tables[key(output)].aliasName, results[-2]) == ("hits", output)


def test_a_layers_own_data_cannot_be_its_output(layer, model):
    arcpy.env.overwriteOutput = True
    with pytest.raises(arcpy.ExecuteError, match="It is the input"):
        arcpy.ner.ExtractEntitiesUsingDeepLearning(layer, "memory/calls", model.out_model)


def test_a_bare_name_cannot_be_both_input_and_output(tools, locator, tmp_path):
    arcpy.env.workspace, arcpy.env.overwriteOutput = str(tmp_path / "city.gdb"), True
    session.tables[key(tmp_path / "city.gdb/incidents")] = Table([arcpy.Field("Address")], [])
    errors = arcpy.Dialog(tools["PublishIncidents"]).edit(
        in_table="incidents", out_table="incidents", in_locator=locator.out_locator
    )
    assert errors == {"out_table": "It is the input, which would be lost. Name another."}


@pytest.fixture
def addresses(tmp_path):
    return write_csv(tmp_path / "calls.csv", ["Address", "Note"], ["305 Main St", "a secret"])


# Nebraska's state plane in feet, under Esri's own code; and UTM.
@pytest.mark.parametrize(
    ("code", "expected"), [(102704, (1636170, 608210)), (26914, (415240, 4595080))]
)
def test_points_take_a_feature_datasets_coordinate_system(
    addresses, locator, tmp_path, code, expected
):
    arcpy.management.CreateFileGDB(tmp_path, "city.gdb")
    arcpy.management.CreateFeatureDataset(
        tmp_path / "city.gdb", "crime", arcpy.SpatialReference(code)
    )
    arcpy.env.outputCoordinateSystem = arcpy.SpatialReference(3857)
    output, *_ = arcpy.ner.GeocodeEntities(
        addresses, tmp_path / "city.gdb/crime/hits", locator.out_locator
    )
    (row,) = session.tables[key(output)].rows
    assert row["SHAPE@XY"] == pytest.approx(expected, abs=200)


def test_a_refused_rename_leaves_the_old_table(tmp_path, monkeypatch):
    arcpy.management.CreateFileGDB(tmp_path, "city.gdb")
    table, rows = str(tmp_path / "city.gdb/hits"), tmp_path / "rows.nerrows"
    write_exchange(rows, Header("hits", [Field("Note", width=9)]), [(None, ["old"], None)])
    for _ in range(2):
        write_table(rows, table, None)
    old, rename = session.tables[key(table)], arcpy.management.Rename

    def refuse_the_new(source, target):
        if target == table and session.tables[key(source)] is not old:
            raise arcpy.ExecuteError("ERROR 000979: Cannot rename")
        rename(source, target)

    monkeypatch.setattr(arcpy.management, "Rename", refuse_the_new)
    with pytest.raises(arcpy.ExecuteError):
        write_table(rows, table, None)
    assert session.tables == {key(table): old}


def test_a_refused_write_keeps_the_results_and_quotes_no_value(addresses, locator, tmp_path):
    arcpy.management.CreateFileGDB(tmp_path, "city.gdb")
    session.rows_until_refusal = 0
    with pytest.raises(arcpy.ExecuteError, match="results are kept in") as refusal:
        arcpy.ner.GeocodeEntities(addresses, tmp_path / "city.gdb/hits", locator.out_locator)
    (kept,) = tmp_path.glob("ner-results-*/*")
    assert str(kept) in str(refusal.value)
    assert "secret" not in str(refusal.value)
    (row,) = read_rows(kept)
    assert (row["Note"], row["point"]) == (
        "a secret",
        pytest.approx((-100.0155, 41.5029), abs=1e-3),
    )
    assert not session.tables


def test_overwriting_never_lets_arcgis_delete_other_data(
    tools, addresses, model, locator, tmp_path
):
    arcpy.env.overwriteOutput = True
    dialog = arcpy.Dialog(tools[TRAIN])
    errors = dialog.edit(in_folder=TOWN / "labelled", out_model=tmp_path)
    assert "holds other files (calls.csv)" in errors["out_model"]
    assert dialog.edit(out_model=model.out_model) == {}

    container = write_layer(tmp_path / "city.gpkg", [(point(0, 0), {"name": "a"})], layer="parks")
    arcpy.ner.GeocodeEntities(addresses, container, locator.out_locator)
    assert len(read_rows(container / "parks")) == len(read_rows(container / "city")) == 1
    with pytest.raises(arcpy.ExecuteError, match="It is the input"):
        arcpy.ner.GeocodeEntities(addresses, addresses, locator.out_locator)
    assert addresses.exists()


def test_names_and_formats_stay_as_typed_in_a_workspace(tools, tmp_path):
    arcpy.management.CreateFileGDB(tmp_path, "city.gdb")
    arcpy.env.workspace = str(tmp_path / "city.gdb")
    dialog = arcpy.Dialog(tools[EXTRACT])
    names = {"in_model_definition_file": "some/hub-model", "in_locator": "world"}
    for typed, meant in {
        "hits": tmp_path / "city.gdb/hits",
        "hits.csv": tmp_path / "hits.csv",
        "memory/hits": "memory/hits",
    }.items():
        assert dialog.edit(in_folder=TOWN / "reports", out_table=typed, **names) == {}
        values, _ = reviewed(EXTRACT_TOOL, {each.name: each for each in dialog.parameters})
        assert values.items() >= {**names, "out_table": str(meant)}.items()
    assert "world" in dialog["in_locator"].displayName
    building = arcpy.Dialog(tools["BuildLocator"])
    assert (
        building.edit(in_reference=["world", TOWN / "streets.geojson"], out_locator="a.locator")
        == {}
    )


def test_a_parameter_that_blocks_the_run_is_in_view(tools, model, tmp_path):
    dialog = arcpy.Dialog(tools[EXTRACT])
    errors = dialog.edit(
        in_folder=TOWN / "reports",
        out_table="memory/out",
        in_model_definition_file=model.out_model,
        out_map=tmp_path / "map.html",
        reference_date="Filed",
    )
    assert errors.keys() == {"out_map", "reference_date"}


def test_each_dialog_opens_with_few_parameters(tools):
    for tool in tools.values():
        assert len(arcpy.Dialog(tool).shown()) <= 7, tool.__name__


def test_a_slow_answer_is_offered_once_it_has_come(tools, monkeypatch, tmp_path):
    labels = shutil.copytree(TOWN / "labelled", tmp_path / "labels")
    monkeypatch.setattr(suggestions, "_SECONDS_A_DIALOG_MAY_WAIT", 0)
    question, values = (
        Suggestions("data_labels", ("in_folder", "text_field")),
        {"in_folder": str(labels)},
    )
    assert suggestions.ask_engine(question, values) == []
    monkeypatch.setattr(suggestions, "_SECONDS_A_DIALOG_MAY_WAIT", 300)
    assert "Weapon" in suggestions.ask_engine(question, values)


def test_a_hung_question_is_cancelled_and_edited_labels_are_read_again(monkeypatch, tmp_path):
    asked = []

    def hang(_python, request, host):
        asked.append(request)
        while not host.is_cancelled():
            time.sleep(0.01)
        return ["given up"]

    monkeypatch.setattr(suggestions, "call_engine", hang)
    monkeypatch.setattr(suggestions, "_SECONDS_BEFORE_GIVING_UP", 0)
    question, labels = Suggestions("data_labels", ("in_folder",)), tmp_path / "labels.jsonl"
    labels.touch()
    for _ in range(2):
        assert suggestions.ask_engine(question, {"in_folder": str(tmp_path)}) == ["given up"]
    os.utime(labels, (0, time.time() + 60))
    suggestions.ask_engine(question, {"in_folder": str(tmp_path)})
    assert len(asked) == 2


def test_a_ready_made_model_is_picked_from_a_list(tools, tmp_path):
    arcpy.env.workspace = str(tmp_path)
    dialog, picker = arcpy.Dialog(tools[EXTRACT]), "ready_made_in_model_definition_file"
    assert dialog[picker].filter.list == ["street-addresses", "english-places"]
    values = {"in_folder": TOWN / "reports", "out_table": "hits.csv", "in_locator": "world"}
    assert dialog.edit(**values, **{picker: "english-places"}) == {}
    values, _ = reviewed(EXTRACT_TOOL, {each.name: each for each in dialog.parameters})
    assert (values["in_model_definition_file"], dialog[picker].value) == ("english-places", None)


def test_a_value_without_a_name_is_refused(tools):
    dialog = arcpy.Dialog(tools[EXTRACT])
    for name in ("model_arguments", "locator_arguments"):
        assert "needs a name" in dialog.edit(**{name: [["", "64"]]})[name]
    unset = [["", ""], ["sequence_length", ""]]
    assert "model_arguments" not in dialog.edit(model_arguments=unset)


@pytest.mark.usefixtures("engine_in_this_process")
def test_a_name_that_arcgis_would_refuse_is_refused_before_the_run(addresses, locator, tmp_path):
    arcpy.management.CreateFileGDB(tmp_path, "city.gdb")
    with pytest.raises(arcpy.ExecuteError, match="cannot name a table '2025 calls'"):
        arcpy.ner.GeocodeEntities(addresses, tmp_path / "city.gdb/2025 calls", locator.out_locator)
    output, *_ = arcpy.ner.GeocodeEntities(addresses, tmp_path / "2025 a.gpkg", locator.out_locator)
    assert output == str(tmp_path / "2025 a.gpkg/F2025_a")


@pytest.mark.usefixtures("engine_in_this_process")
@pytest.mark.parametrize("deletes_outputs", [True, False])
@pytest.mark.parametrize("composite_type", ["first", "fitting", "none"])
def test_outputs_land_as_named_however_arcgis_reads_and_deletes_them(
    addresses, locator, tmp_path, composite_type, deletes_outputs
):
    session.composite_type, session.deletes_outputs = composite_type, deletes_outputs
    arcpy.management.CreateFileGDB(tmp_path, "city.gdb")
    arcpy.env.workspace, arcpy.env.overwriteOutput = str(tmp_path / "city.gdb"), True
    arcpy.management.CreateFeatureDataset(arcpy.env.workspace, "set", arcpy.SpatialReference(3857))
    places = {
        "hits": tmp_path / "city.gdb/hits",
        "memory/hits": "memory/hits",
        "hits.csv": tmp_path / "hits.csv",
        **{tmp_path / each: tmp_path / each for each in ("city.gdb/set/a", "new.gpkg/hits")},
    }
    for typed, meant in places.items():
        for _ in range(2):
            output, *_ = arcpy.ner.GeocodeEntities(addresses, typed, locator.out_locator)
        table = session.tables.get(key(meant))
        rows = table.rows if table else read_rows(meant)
        assert (output, [row["Status"] for row in rows]) == (str(meant), ["M"])


def test_an_older_arcgis_gets_one_message(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 9, 18))
    (name,) = arcpy.ImportToolbox(ROOT / "NERToolbox.pyt")
    monkeypatch.undo()
    assert "needs ArcGIS Pro 3.3" in session.tools[f"{name}_ner"]().label


@pytest.mark.parametrize("system", [arcpy.SpatialReference(3857), None])
def test_an_esri_locator_is_asked_through_arcpy(layer, model, tmp_path, system):
    name = "city" if system else "server.ags/city.GeocodeServer"
    (tmp_path / "city.loc").touch()
    found = {
        "Shape": arcpy.Point(-11_133_675, 5_086_805),
        "X": -100.0155,
        "Y": 41.5029,
        "Score": 98,
        "Match_addr": "305 MAIN",
        "Addr_type": "PointAddress",
    }
    path = tmp_path / ("city.loc" if system else name)
    session.locators[str(path)] = system, {"305 Main St": [found]}
    output, *_ = arcpy.ner.ExtractEntitiesUsingDeepLearning(
        layer,
        tmp_path / "o.gpkg",
        model.out_model,
        in_locator=tmp_path / name,
        text_field="Story",
    )
    first, second = read_rows(output)
    assert first["point"] == pytest.approx((-100.0155, 41.5029), abs=1e-3)
    assert (first["Addr_type"], second["Status"]) == ("address", "U")


@pytest.mark.parametrize("frozen", [False, True])
def test_cancel_leaves_no_process_and_no_file(tmp_path, backbone, frozen):
    def cancel_when():
        if session.positions and frozen:
            for worker in workers():
                worker.suspend()
        return bool(session.positions)

    session.cancel_when = cancel_when
    with pytest.raises(arcpy.ExecuteError, match="Cancelled"):
        arcpy.ner.TrainEntityRecognitionModel(
            TOWN / "labelled", tmp_path / "m", None, None, 5000, backbone
        )
    assert (workers(), list(tmp_path.iterdir())) == ([], [])


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSEGV")
def test_a_crash_is_reported_with_its_cause(tmp_path, backbone):
    session.cancel_when = lambda: (
        bool(session.positions) and any(w.send_signal(11) for w in workers())
    )
    with pytest.raises(arcpy.ExecuteError, match=r"(?s)stopped unexpectedly.*Segmentation fault"):
        arcpy.ner.TrainEntityRecognitionModel(
            TOWN / "labelled", tmp_path / "m", None, None, 5000, backbone
        )
    assert list(tmp_path.iterdir()) == []


def test_the_engines_error_reaches_the_pane(tmp_path):
    with pytest.raises(arcpy.ExecuteError):
        arcpy.ner.ExtractEntitiesUsingDeepLearning(
            TOWN / "reports", tmp_path / "o.csv", "no-such-model"
        )
    assert session.messages[-1][0] == 2
    assert "no-such-model was not found" in messages()


def test_a_missing_engine_is_shown_with_the_command_to_run(tools, monkeypatch):
    monkeypatch.setenv("NER_TOOLS_PYTHON", sys.executable + "-gone")
    assert f'python "{ROOT / "bootstrap.py"}"' in arcpy.Dialog(tools[TRAIN]).edit()["in_folder"]


@pytest.mark.usefixtures("engine_in_this_process")
def test_the_self_check_runs_every_tool_and_names_no_path(tools, backbone, locator, capsys):
    arcpy.env.parallelProcessingFactor = "1"
    quick = {"ENCODER": str(backbone), "GAZETTEER": str(locator.out_locator)}
    check = runpy.run_path(ROOT / "check_arcgis.py", quick)
    report = capsys.readouterr().out
    assert report.endswith("All passed.\n"), report
    assert "is deleted by ArcGIS" in report
    assert set(check["TOOLS"]) == tools.keys()
    error = OSError("Cannot write C:\\Users\\Ann Lee\\x.gdb: locked\nSee /home/ann/log")
    assert check["_public"](error) == "OSError: Cannot write (a path) | See (a path)"
