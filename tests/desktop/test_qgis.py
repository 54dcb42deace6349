import json
import os
import runpy
import shutil
import subprocess
from pathlib import Path

import fiona
import pytest

from ner_tools.hosts.desktop_files import write_qgis_plugin

from ..helpers import (
    ONE_ADDRESS,
    ROOT,
    TOWN,
    TWO_ADDRESSES,
    point,
    read_rows,
    write_csv,
    write_layer,
)

# Another QGIS, such as conda-forge's, is tested by naming the folder that it is installed in.
PROGRAMS = Path(os.environ.get("NER_TOOLS_TEST_QGIS", "/usr"), "bin")
# Debian's qgis_process is a wrapper that passes an option which the program itself refuses.
QGIS_PROCESS = next(
    filter(Path.exists, (PROGRAMS / f"qgis_process{end}" for end in (".bin", ""))), None
)

pytestmark = pytest.mark.skipif(not QGIS_PROCESS, reason="QGIS is not installed")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qgis é")
    write_qgis_plugin(folder / "plugin.zip", overwrite=False)
    shutil.unpack_archive(folder / "plugin.zip", folder / "plugins")
    in_qgis(folder, QGIS_PROCESS, "plugins", "enable", "ner_toolbox")
    return folder


def in_qgis(home, *command, check=True):
    """Run with a fresh profile, and without our virtual environment, which would hide QGIS's."""
    environment = {
        "PATH": f"{PROGRAMS}:/usr/bin:/bin",
        "PYTHONPATH": str(PROGRAMS.parent / "share/qgis/python"),
        "QGIS_PREFIX_PATH": str(PROGRAMS.parent),
        "PROJ_DATA": str(PROGRAMS.parent / "share/proj"),
        "LANG": "C.UTF-8",
        "HOME": str(home),
        "QT_QPA_PLATFORM": "offscreen",
        "QGIS_PLUGINPATH": str(home / "plugins"),
        **{name: os.environ[name] for name in ("NER_TOOLS_CACHE", "OMP_NUM_THREADS")},
    }
    done = subprocess.run(
        list(map(str, command)), env=environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done


def run(home, algorithm, check=True, **values):
    pairs = (f"{name}={value}" for name, value in values.items())
    return in_qgis(home, QGIS_PROCESS, "run", algorithm, "--", *pairs, check=check)


def play(home, scene, *arguments):
    script = Path(__file__).with_name("qgis_script.py")
    # QGIS may crash as Python exits, so only the output counts.
    done = in_qgis(
        home, PROGRAMS / "python3", script, scene, home / "plugins", *arguments, check=False
    )
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def test_labels_levels_and_fields_are_pick_lists(home, compact):
    seen = play(home, "pick_lists", compact.out_model_file, TOWN / "streets.geojson")
    assert {"Address", "Weapon"} < set(seen["labels"])
    assert "block" in seen["levels"]
    assert seen["modeler"] == seen["batch"] == seen["labels"]
    assert (seen["picked"], seen["model"]) == ("Address;Crime", "street-addresses")
    assert seen["field_map"] == "street 'Full Name';stret x;alias \"left_from\""


def test_no_value_is_dropped_on_its_way_to_the_engine(home, locator, tmp_path):
    table = write_csv(tmp_path / "calls.csv", ["Address", "Note"], ["305 Main St", "a"])
    seen = play(home, "unusual_values", table, locator.out_locator, tmp_path)
    assert seen["rows"] == [["M", "ff00"]]
    assert "needs a name" in seen["nameless"]
    assert "it is the input" in seen["over itself"]
    assert "gone.shp" in seen["missing"]


def test_an_update_keeps_hand_edits_in_a_file_and_in_a_scratch_layer(
    home, compact, locator, tmp_path
):
    first = write_csv(tmp_path / "monday.csv", ["Case", "Text"], ["A", ONE_ADDRESS])
    second = write_csv(
        tmp_path / "tuesday.csv", ["Case", "Text"], ["A", ONE_ADDRESS], ["B", TWO_ADDRESSES]
    )
    seen = play(
        home, "update", first, second, compact.out_model_file, locator.out_locator, tmp_path
    )
    stored, scratch = seen["layers"]
    assert stored == scratch
    assert stored["A 212 Elm St"] == ["hand", "yes", 415_000]
    assert stored["B 305 Main St"] == ["text", None, pytest.approx(415_240, abs=200)]
    assert "unsaved edits" in seen["refusal"]
    assert seen["n_layers"] == 2


def test_qgis_4_accepts_the_plugin_and_an_old_python_gets_a_message(home, monkeypatch, capsys):
    metadata = (home / "plugins/ner_toolbox/metadata.txt").read_text()
    assert {"qgisMaximumVersion=4.99", "supportsQt6=True"} < set(metadata.splitlines())
    with monkeypatch.context() as patch:
        patch.setattr("sys.version_info", (3, 9, 18))
        start = runpy.run_path(home / "plugins/ner_toolbox/__init__.py")
        start["classFactory"](None).initProcessing()
    assert "this one has 3.9" in capsys.readouterr().err


def test_tools_run_through_qgis_process(home, model, tmp_path):
    locator, table = tmp_path / "town.locator", tmp_path / "out.gdb/incidents"
    run(home, "ner:build_locator", in_reference=TOWN / "streets.geojson", out_locator=locator)
    values = {"in_folder": TOWN / "reports", "in_model_definition_file": model.out_model_file}
    run(
        home,
        "ner:extract",
        **values,
        in_locator=locator,
        out_table=table,
        primary_only="true",
        min_match_level="Block",
    )
    assert len(read_rows(table)) == 24
    again = run(home, "ner:extract", check=False, **values, out_table=table)
    assert again.returncode
    assert "already exists" in again.stderr


def test_a_selection_is_read_primary_points_are_loaded_and_cancel_writes_nothing(
    home, model, locator, tmp_path
):
    table = write_layer(
        tmp_path / "calls.gpkg", [(point(0, 0), {"Story": t}) for t in (ONE_ADDRESS, TWO_ADDRESSES)]
    )
    output = tmp_path / "out.gpkg"
    seen = play(home, "selection", table, model.out_model_file, locator.out_locator, output)
    assert "it is the input" in seen.pop("refusal")
    assert {row["fid"] for row in read_rows(f"{output}.fid.csv")} == {"1", "2"}
    assert not any("fid" in name for name in read_rows(output / "hits")[0])
    assert seen == {"shown": [[2, "305 Main St"]], "progress": 100}
    assert len(read_rows(f"{output}.geojson")) == 3
    assert len(read_rows(output / "hits")) == 2
    assert not Path(f"{output}.csv").exists()


def test_distill_takes_two_inputs_and_names_its_package(home, compact, tmp_path):
    inputs = {"in_folder": TOWN / "reports", "in_labels": TOWN / "labelled", "max_epochs": 1}
    done = run(
        home,
        "ner:distill",
        in_model_definition_file=compact.out_model,
        out_model=tmp_path / "quick",
        **inputs,
    )
    assert "Against held-out true labels" in done.stdout
    assert str(tmp_path / "quick/quick.dlpk") in done.stdout.partition("out_model_file")[2]


def test_the_example_model_runs_end_to_end(home, backbone, locator, tmp_path):
    values = {
        "labels": TOWN / "labelled",
        "reports": TOWN / "reports",
        "locator": locator.out_locator,
    }
    outputs = {
        "ner:train_1:Model": tmp_path / "crime",
        "native:extractbyexpression_1:Incidents": tmp_path / "incidents.gpkg",
    }
    run(home, ROOT / "examples/reports_to_points.model3", **values, backbone=backbone, **outputs)
    rows = read_rows(tmp_path / "incidents.gpkg")
    assert 12 < len(rows) < 24
    assert all(row["point"] and row["Is_primary"] for row in rows)


def test_a_key_with_a_name_of_its_own_is_carried(home, model, tmp_path):
    table, schema = tmp_path / "calls.gpkg", {"geometry": "Point", "properties": {"Text": "str"}}
    with fiona.open(table, "w", "GPKG", schema, "EPSG:4326", FID="case_no") as out:
        out.writerecords([{"geometry": point(0, 0), "properties": {"Text": ONE_ADDRESS}}] * 2)
    play(home, "named_key", table, model.out_model_file, tmp_path)
    assert [row["case_no"] for row in read_rows(tmp_path / "whole.csv")] == ["1", "2"]
    assert [row["case_no"] for row in read_rows(tmp_path / "selected.csv")] == ["2"]
