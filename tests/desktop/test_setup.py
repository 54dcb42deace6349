import ast
import os
import runpy
import sys
import venv
from pathlib import PureWindowsPath

import pytest
import torch

import ner_tools
from ner_tools.core.cuda_builds import Card, build_for, installed_cards, why_no_build
from ner_tools.core.imports import PACKAGE, imported_files
from ner_tools.core.progress import Reporter
from ner_tools.desktop.engine import private_folder, python_in, suits_engine
from ner_tools.hosts import engine_check
from ner_tools.recognizers import devices

from ..helpers import ROOT, run_python

PASCAL = Card("GeForce GTX 1060", 6.1, 581.29)


@pytest.fixture
def bootstrap(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    return runpy.run_path(ROOT / "bootstrap.py")


@pytest.mark.parametrize(
    ("folder", "suits"),
    [
        (r"C:\GIS\ner-toolbox", True),
        (r"C:\Users\ann\OneDrive - Town\ner", False),
        (r"D:\Cloud\ner", False),
        (r"\\server\gis\ner", False),
        (r"C:\Users\ann\Documents\ArcGIS\Projects\Burglaries 2025\ner-toolbox-main", False),
    ],
)
def test_the_engine_leaves_a_long_or_synchronised_windows_folder(folder, suits):
    variables = {"OneDriveCommercial": r"D:\Cloud", "LOCALAPPDATA": r"C:\Users\ann\AppData\Local"}
    assert suits_engine(PureWindowsPath(folder), variables) is suits
    assert len(str(private_folder(PureWindowsPath(folder), variables))) < 40


@pytest.mark.parametrize("fate", ["kept", "gone", "upgraded"])
def test_an_engine_whose_python_has_gone_or_changed_is_made_again(
    bootstrap, tmp_path, monkeypatch, fate
):
    create = venv.create
    monkeypatch.setattr(venv, "create", lambda folder, clear, with_pip: create(folder, clear=clear))
    engine = tmp_path / "engine"
    bootstrap["make_environment"](engine)
    (engine / "installed-vectors.txt").touch()
    if fate == "gone":
        python_in(engine).unlink()
    elif fate == "upgraded":
        settings = engine / "pyvenv.cfg"
        settings.write_text(settings.read_text().replace("version = 3.", "version = 2."))
    bootstrap["make_environment"](engine)
    assert bootstrap["has_its_python"](engine)
    assert (engine / "installed-vectors.txt").exists() is (fate == "kept")


def test_the_check_runs_a_model_and_fails_on_a_library_that_does_not_load(monkeypatch, capsys):
    engine_check.check()
    assert "Models will run on" in capsys.readouterr().out
    monkeypatch.setitem(sys.modules, "fiona", None)
    with pytest.raises(ImportError):
        engine_check.check()
    assert capsys.readouterr().out.endswith("Loading fiona\n")


def test_old_pythons_can_read_what_tells_them_so():
    for name in ("bootstrap.py", "NERToolbox.pyt"):
        ast.parse((ROOT / name).read_bytes(), feature_version=(3, 7))
    for file in imported_files((PACKAGE / "desktop").rglob("*.py")):
        ast.parse(file.read_bytes(), feature_version=(3, 10))
    script = "import runpy, sys; sys.version_info = (3, 9, 18); runpy.run_path(sys.argv[1])"
    assert "Pro has one from version 3.3" in run_python("-c", script, ROOT / "bootstrap.py").stderr


@pytest.mark.parametrize(
    ("capability", "driver", "advice"),
    [
        (8.9, 581.29, "cu130"),
        (8.9, 552.22, "cu126"),
        (6.1, 581.29, "cu126"),
        (12.0, 572.16, "version 580"),
        (7.5, 472.12, "version 528"),
        (3.5, 470.0, "No build"),
    ],
)
def test_the_build_fits_the_card_and_its_driver(capability, driver, advice):
    card = Card("card", capability, driver)
    assert advice in (build_for(card) or why_no_build(card))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_the_drivers_listing_is_read(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GeForce GTX 1060, 6.1, 581.29.03'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert installed_cards() == [PASCAL]


def test_a_gpu_without_kernels_is_not_chosen(monkeypatch, log):
    def no_kernel(_device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(devices, "_driver_finds_gpu", lambda: True)
    monkeypatch.setattr(devices, "installed_cards", lambda: [PASCAL])
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    run_kernel = devices._run_kernel
    monkeypatch.setattr(devices, "_run_kernel", lambda _device: run_kernel("cpu"))
    assert devices.choose_device(ner_tools.Environment()) == "cuda:0"

    monkeypatch.setattr(devices, "_run_kernel", no_kernel)
    assert devices.choose_device(ner_tools.Environment(), Reporter(log)) == "cpu"
    assert "no kernel image" in log.text()
    with pytest.raises(ner_tools.NerToolsError, match="cu126 build"):
        devices.choose_device(ner_tools.Environment(processor_type="GPU"))
