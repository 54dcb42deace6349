"""Model folders and single files, under kills and refusals."""

import errno
import os
import re
import time
from pathlib import Path

import pytest

from ner_tools import train_entity_recognition_model
from ner_tools.core import staging
from ner_tools.core.errors import OutputError
from ner_tools.core.staging import check_file, exclusive, staging_folder, whole_file
from ner_tools.core.swapping import publish_folder, repair
from ner_tools.packages import saving
from ner_tools.packages.references import find_model

from ..gis.outputs import hidden_files, kill, needs_fork, run_with_fault, start_child, wait_for
from ..helpers import OVERWRITE, write_csv

FILES = ("a.json", "weights", "z.html")


def publish(folder, version, **options):
    with staging_folder(folder / "weights") as private:
        (private / "model").mkdir()
        for name in FILES:
            (private / "model" / name).write_text(version)
        publish_folder(private / "model", folder, last="weights", **options)


def versions(folder):
    return {(folder / name).read_text() for name in FILES}


def kept_in(error):
    return Path(re.search(r"kept in (.*)\.$", str(error.value))[1])


def refuse_renames(monkeypatch, first, last):
    """Refuse the renames with these numbers, as a virus scanner does."""
    numbers = iter(range(1, 999))

    def rename(source, target, real=os.replace):
        if first <= next(numbers) <= last:
            raise PermissionError(errno.EACCES, "Access is denied")
        real(source, target)

    monkeypatch.setattr(os, "replace", rename)
    monkeypatch.setattr(os, "rename", rename)
    monkeypatch.setattr(time, "sleep", lambda _: None)


@needs_fork
@pytest.mark.parametrize("withdraw", [False, True])
def test_a_kill_at_any_step_leaves_the_old_model_or_the_new(tmp_path, withdraw):
    seen = []
    for step in range(1, 30):
        folder = tmp_path / str(step)
        publish(folder, "old")
        (folder / "mine.txt").write_text("precious")
        code = run_with_fault(lambda f=folder: publish(f, "new", withdraw=withdraw), step, kill)
        if withdraw:
            assert not (folder / "weights").exists() or len(versions(folder)) == 1
        else:
            assert (folder / "weights").exists()
        repair(folder / "weights")
        seen += versions(folder)
        publish(folder, "next")
        assert sorted(os.listdir(folder)) == sorted([*FILES, "mine.txt"])
        if code == 0:
            break
    assert seen == ["old"] * (3 + withdraw) + ["new"] * (step - 3 - withdraw)


@pytest.mark.parametrize("first", [1, 2, 3])
@pytest.mark.parametrize("n_refusals", [6, 99])
def test_a_model_outlives_a_refused_rename(tmp_path, monkeypatch, first, n_refusals):
    publish(tmp_path / "m", "old")
    with monkeypatch.context() as patch, pytest.raises(OutputError) as error:
        refuse_renames(patch, first, first + n_refusals - 1)
        publish(tmp_path / "m", "new")
    repair(tmp_path / "m")
    assert versions(tmp_path / "m") == {"old"}
    publish(tmp_path / "m", "next")
    assert versions(kept_in(error)) == {"new"}


def test_a_model_that_another_run_made_meanwhile_is_not_replaced_unasked(tmp_path):
    publish(tmp_path / "m", "theirs")
    with pytest.raises(OutputError, match="already exists") as error:
        publish(tmp_path / "m", "ours", overwrite=False)
    assert (versions(tmp_path / "m"), versions(kept_in(error))) == ({"theirs"}, {"ours"})


@pytest.mark.parametrize("fault", ["rename", "full disk"])
def test_train_keeps_a_model_that_it_cannot_save(tmp_path, monkeypatch, fault):
    terms = write_csv(tmp_path / "terms.csv", ["Term", "Label"], ["knife", "Weapon"])

    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OutputError) as error:
        if fault == "rename":
            refuse_renames(patch, 1, 99)
        else:
            patch.setattr(saving, "pack", full_disk)
        train_entity_recognition_model(terms, tmp_path / "m", model_backbone="rules", env=OVERWRITE)
    assert list(find_model(str(kept_in(error))).definition.labels) == ["Weapon"]


def test_a_file_outlives_a_refused_rename(tmp_path, monkeypatch):
    refuse_renames(monkeypatch, 1, 6)
    with pytest.raises(OutputError) as error, whole_file(tmp_path / "map.html") as staged:
        staged.write_text("finished")
    assert kept_in(error).read_text() == "finished"
    assert not hidden_files(tmp_path)


@needs_fork
def test_only_this_machines_dead_runs_lose_their_staging_folders(tmp_path, monkeypatch):
    def killed(machine):
        monkeypatch.setattr(staging.platform, "node", lambda: machine)
        with staging_folder(tmp_path / "new/model") as folder:
            (folder / "text").write_text(machine)
            kill()

    machine = staging.platform.node()
    with staging_folder(tmp_path / "other") as live:
        (live / "text").write_text("live")
        for name in (machine, "elsewhere"):
            wait_for(start_child(lambda name=name: killed(name)))
        (tmp_path / "new").mkdir()
        check_file(tmp_path / "new/model", overwrite=False)
        assert {file.read_text() for file in tmp_path.rglob("text")} == {"live", "elsewhere"}


@needs_fork
def test_a_share_without_locks_can_be_written(tmp_path, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    with exclusive(tmp_path / "m"):
        publish(tmp_path / "m", "old")
        publish(tmp_path / "m", "new")
    assert versions(tmp_path / "m") == {"new"}
    assert not hidden_files(tmp_path)


def test_a_staging_folder_that_could_not_be_removed_goes_with_the_next_run(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, staging_folder(tmp_path / "model") as folder:
        (folder / "text").write_text("A narrative")
        patch.setattr(staging.shutil, "rmtree", lambda *_, **__: None)
    assert folder.exists()
    check_file(tmp_path / "other", overwrite=False)
    assert not hidden_files(tmp_path)


def test_a_file_that_appears_during_the_work_is_not_replaced_without_leave(tmp_path):
    file = tmp_path / "city.locator"
    exists = pytest.raises(OutputError, match="already exists")
    with exists as error, whole_file(file, overwrite=False) as staged:
        staged.write_text("ours")
        file.write_text("theirs")
    assert (file.read_text(), kept_in(error).read_text()) == ("theirs", "ours")


def test_a_result_that_cannot_fit_is_refused_with_its_size(tmp_path):
    staging.require_room(tmp_path, 1)
    with pytest.raises(OutputError, match="needs about 1,000,000,000,000 MB"):
        staging.require_room(tmp_path, 10**18)
