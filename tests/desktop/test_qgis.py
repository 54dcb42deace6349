import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ner_tools.hosts.desktop_files import write_qgis_plugin

from ..helpers import ONE_ADDRESS, ROOT, TOWN, TWO_ADDRESSES, point, read_rows, write_layer

# Debian's qgis_process is a wrapper that passes an option which the program itself refuses.
QGIS_PROCESS = shutil.which("qgis_process.bin") or shutil.which("qgis_process")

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
        "PATH": "/usr/bin:/bin",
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
        min_match_level="block",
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
    script, output = Path(__file__).with_name("qgis_script.py"), tmp_path / "out.gpkg"
    arguments = home / "plugins", table, model.out_model_file, locator.out_locator, output
    done = in_qgis(home, "/usr/bin/python3", script, *arguments, check=False)
    assert done.stdout, done.stderr
    assert json.loads(done.stdout) == {"shown": [[2, "305 Main St"]], "progress": 100}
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
