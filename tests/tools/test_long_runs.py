import os
import shutil
import stat
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

import ner_tools
from ner_tools.core import chunks
from ner_tools.core.errors import InputError, LocatorError, OutputError
from ner_tools.recognizers.model import Model
from ner_tools.results.schema import layout
from ner_tools.run import workers
from ner_tools.run.finder import Finder
from ner_tools.run.sinks.map import MapSink

from ..gis.outputs import hidden_files, kill, needs_fork, start_child, wait_for, write_notes
from ..helpers import ONE_CORE, TWO_ADDRESSES, read_rows, varied_reports, write_csv, write_texts

TWO_CORES = pytest.mark.skipif(ner_tools.Environment().n_threads < 2, reason="one core")


@pytest.fixture
def table(tmp_path):
    texts = [each["text"] for each in varied_reports(600)]
    return write_csv(tmp_path / "in.csv", ["Text"], *([text] for text in texts * 2))


@pytest.fixture
def recognised(monkeypatch):
    texts, find = [], Model.find
    monkeypatch.setattr(Model, "find", lambda self, some: texts.extend(some) or find(self, some))
    monkeypatch.setattr(chunks, "_MOST_CHARACTERS", 8000)
    return texts


@pytest.fixture
def extract(table, compact, locator, tmp_path):
    def run(name="out.gpkg", **options):
        options = {"in_locator": locator, "env": ONE_CORE, **options}
        return ner_tools.extract_entities_using_deep_learning(
            table, tmp_path / name, compact, **options
        )

    return run


def cancel_after(monkeypatch, recognised, count):
    find = Finder.__call__

    def interrupted(self, texts):
        if len(recognised) > count:
            monkeypatch.setattr(Finder, "__call__", find)
            raise KeyboardInterrupt
        return find(self, texts)

    monkeypatch.setattr(Finder, "__call__", interrupted)


def test_a_cancelled_run_goes_on_and_each_text_is_recognised_once(
    extract, recognised, tmp_path, monkeypatch, log
):
    cancel_after(monkeypatch, recognised, 200)
    with pytest.raises(KeyboardInterrupt):
        extract()
    (working,) = set(tmp_path.iterdir()) - {tmp_path / "in.csv"}
    assert sys.platform == "win32" or stat.S_IMODE(working.stat().st_mode) == 0o700
    resumed = extract(progress=log)
    assert "Continuing an interrupted run" in log.text()
    assert len(recognised) == len(set(recognised))
    assert not working.exists()
    assert read_rows(resumed) == read_rows(extract("unbroken.gpkg"))


def test_a_run_with_other_findings_starts_afresh(extract, recognised, monkeypatch, log):
    cancel_after(monkeypatch, recognised, 100)
    with pytest.raises(KeyboardInterrupt):
        extract()
    extract(min_confidence=0.5, progress=log)
    assert "Continuing" not in log.text()
    assert len(recognised) > len(set(recognised)) + 100


def test_other_outputs_or_a_longer_input_keep_the_finished_work(
    extract, table, recognised, tmp_path, monkeypatch
):
    cancel_after(monkeypatch, recognised, 100)
    with pytest.raises(KeyboardInterrupt):
        extract()
    table.write_text(table.read_text() + "Fire\n")
    result = extract(out_map=tmp_path / "map.html", include_text=False, review_count=5)
    assert len(recognised) == len(set(recognised))
    assert result.n_documents == 1201


def test_a_very_long_text_is_not_repeated_for_each_address(compact, locator, tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "MOST_REPEATED_CHARACTERS", 100)
    texts = write_texts(tmp_path / "in", a=TWO_ADDRESSES)
    result = ner_tools.extract_entities_using_deep_learning(
        texts, tmp_path / "o.csv", compact, in_locator=locator
    )
    assert [(row["Text"], row["Crime"], row["Address"]) for row in read_rows(result)] == [
        (TWO_ADDRESSES, "robbery", "305 Main St"),
        (None, None, "150 Canal Blvd"),
    ]
    (document,) = ner_tools.read_labelled(result)
    assert [each.label for each in document.entities].count("Address") == 2


def test_two_runs_never_share_an_output(extract):
    refusals = []

    def run_again(event):
        if event.kind == "progress" and not refusals:
            with pytest.raises(OutputError, match="Another run") as refusal:
                extract()
            refusals.append(refusal)

    assert len(read_rows(extract(progress=run_again))) >= 1200
    assert refusals


@TWO_CORES
def test_worker_processes_give_the_same_rows(extract, recognised, locator, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_BEFORE_WORKERS", 0)
    spread = extract("spread.gpkg", env=None)
    assert len(recognised) < 100
    assert read_rows(spread) == read_rows(extract())
    rematched = [
        read_rows(ner_tools.geocode_entities(spread, tmp_path / name, locator, env=env))
        for name, env in (("two.csv", None), ("one.csv", ONE_CORE))
    ]
    assert rematched[0] == rematched[1]


@TWO_CORES
def test_a_killed_run_leaves_no_worker_and_goes_on(compact, tmp_path, log):
    texts = [each["text"] for each in varied_reports(500)]
    records = ([f"Call {n}. {texts[n % 500]}"] for n in range(25_000))
    table = write_csv(tmp_path / "in.csv", ["Text"], *records)
    command = [
        sys.executable,
        "-m",
        "ner_tools",
        "extract",
        table,
        tmp_path / "out.csv",
        compact.out_model_file,
    ]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while len(children := process.children()) < 3:
        assert process.poll() is None
        time.sleep(0.02)
    time.sleep(0.1)  # Windows leaves a child suspended if its parent dies while creating it.
    process.kill()
    process.wait()
    deadline = time.monotonic() + 30
    while any(map(is_alive, children)):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    result = ner_tools.extract_entities_using_deep_learning(
        table, tmp_path / "out.csv", compact, progress=log
    )
    assert "Continuing" in log.text()
    assert [int(row["Source_ID"]) for row in read_rows(result)] == list(range(1, 25_001))
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_finished_work_outlives_a_full_disk(extract, recognised, tmp_path, log):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, limits[1]))
    try:
        with pytest.raises(OutputError, match="continues where it stopped") as failure:
            extract()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not any(text[:30] in str(failure.value) for text in recognised)
    assert len(read_rows(extract(progress=log))) >= 1200
    assert "Continuing" in log.text()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in.csv", "out.gpkg"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_run_stopped_between_its_outputs_is_finished_by_the_next(
    extract, recognised, tmp_path, monkeypatch, is_edited
):
    def run():
        env = ner_tools.Environment(parallel_processing_factor=1)
        return extract("new/out.csv", out_map=tmp_path / "new/map.html", env=env)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(MapSink, "publish", Mock(side_effect=KeyboardInterrupt))
        run()
    if is_edited:
        (tmp_path / "new/out.csv").write_text("My own work")
        with pytest.raises(OutputError, match="already exists"):
            run()
        return
    run()
    assert len(recognised) == len(set(recognised))
    assert sorted(f.name for f in tmp_path.rglob("*")) == ["in.csv", "map.html", "new", "out.csv"]


@needs_fork
@pytest.mark.parametrize("output", ["out.gpkg/a", "out.gdb/a", "out.shp", "out.xlsx"])
def test_a_rerun_after_a_kill_replaces_only_what_the_killed_run_wrote(tmp_path, locator, output):
    addresses = write_csv(tmp_path / "in.csv", ["Address"], ["212 Elm St"])

    def run(folder):
        ner_tools.geocode_entities(addresses, folder / output, locator, out_map=folder / "m.html")

    def killed(folder):
        def hook(event, arguments):
            if event == "os.rename" and arguments[1].endswith(".html"):
                kill()

        sys.addaudithook(hook)
        run(folder)

    for name in ("untouched", "edited"):
        (tmp_path / name).mkdir()
        write_notes((tmp_path / name / output).with_stem("other"), "other")
        assert wait_for(start_child(partial(killed, tmp_path / name))) == -9
    run(tmp_path / "untouched")
    assert not hidden_files(tmp_path / "untouched")
    write_notes(tmp_path / "edited" / output, "My own work")
    with pytest.raises(OutputError, match="already exists"):
        run(tmp_path / "edited")


@pytest.mark.parametrize("name", ["out.csv", "map.html", "review.jsonl", "review.csv"])
def test_a_file_that_someone_made_during_a_run_outlives_it_and_its_rerun(
    tmp_path, rules, locator, name
):
    reports = write_csv(tmp_path / "in.csv", ["Text"], [TWO_ADDRESSES])
    theirs = tmp_path / name

    def make(event):
        if event.kind == "progress":
            theirs.write_text("Their work")

    pages = {"map": {"out_map": theirs}, "review": {"out_review": theirs}}.get(theirs.stem, {})
    for progress in (make, None):
        with pytest.raises(OutputError, match=f"{name} already exists"):
            ner_tools.extract_entities_using_deep_learning(
                reports, tmp_path / "out.csv", rules, progress=progress, in_locator=locator, **pages
            )
    assert theirs.read_text() == "Their work"


def test_a_locator_that_is_copied_over_stops_the_run(tmp_path, locator):
    addresses = write_csv(tmp_path / "in.csv", ["Address"], ["212 Elm St"])
    streets = shutil.copy2(locator, tmp_path)

    def copy_over(event):
        if event.kind == "progress":
            shutil.copyfile(locator, streets)

    with pytest.raises(LocatorError, match="replaced during the run"):
        ner_tools.geocode_entities(addresses, tmp_path / "out.csv", streets, progress=copy_over)
    assert sorted(each.name for each in tmp_path.iterdir()) == sorted(
        ["in.csv", Path(streets).name]
    )


def test_an_input_that_changes_during_the_run_gives_no_output(extract, table, recognised, tmp_path):
    def shorten(event):
        if event.kind == "progress":
            table.write_bytes(b"\n".join(table.read_bytes().splitlines()[:500]))

    with pytest.raises(InputError, match="changed"):
        extract(progress=shorten)
    assert not (tmp_path / "out.gpkg").exists()


@TWO_CORES
@pytest.mark.parametrize("replaced", ["model", "locator"])
def test_a_run_never_mixes_two_models_or_locators(
    table, compact, rules, locator, tmp_path, monkeypatch, replaced
):
    monkeypatch.setattr(workers, "_SECONDS_BEFORE_WORKERS", 0)
    model, streets = shutil.copy(compact, tmp_path), shutil.copy(locator, tmp_path)
    places = write_csv(tmp_path / "places.csv", ["name", "x", "y"], ["Corner Bank", -100, 41])
    other = ner_tools.build_locator(places, tmp_path / "other.locator")

    def run(name, progress=None):
        return ner_tools.extract_entities_using_deep_learning(
            table, tmp_path / name, model, in_locator=streets, progress=progress
        )

    def replace(event):
        if event.kind == "progress" and not event.fraction:
            source, target = (rules, model) if replaced == "model" else (other, streets)
            os.replace(shutil.copy(source, tmp_path / "new"), target)

    if replaced == "locator":
        with pytest.raises(LocatorError, match="replaced during the run"):
            run("out.csv", replace)
        return
    expected = read_rows(run("expected.csv"))
    assert read_rows(run("out.csv", replace)) == expected


@pytest.mark.parametrize(
    ("output", "n_fields"), [("out.gpkg", 2100), ("out.gdb/a", 2600), ("out.shp", 250)]
)
def test_too_many_fields_are_refused_before_the_work(rules, tmp_path, recognised, output, n_fields):
    names = ["Text", *(f"F{number}" for number in range(n_fields))]
    table = write_csv(tmp_path / "wide.csv", names, [TWO_ADDRESSES, *range(n_fields)])
    with pytest.raises(OutputError, match="at most"):
        ner_tools.extract_entities_using_deep_learning(table, tmp_path / output, rules)
    assert not recognised
    result = ner_tools.extract_entities_using_deep_learning(table, tmp_path / "out.csv", rules)
    assert read_rows(result)[0][names[-1]] == str(n_fields - 1)
