from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import ner_tools
from ner_tools.core.documents import fingerprint
from ner_tools.core.errors import InputError, ModelError, OutputError
from ner_tools.core.words import split_words
from ner_tools.datasets.sampling import sample_texts
from ner_tools.packages.references import find_model
from ner_tools.recognizers.cpu import conversion
from ner_tools.run import loop

from ..helpers import (
    ONE_ADDRESS,
    ONE_CORE,
    TOWN,
    read_rows,
    varied_reports,
    write_csv,
    write_jsonl,
    write_texts,
)


@pytest.fixture(scope="module")
def unlabelled(tmp_path_factory):
    rows = ([each["text"]] for each in list(varied_reports(900))[600:])
    return write_csv(tmp_path_factory.mktemp("texts") / "texts.csv", ["Text"], *rows)


def test_a_student_nears_its_teacher_on_texts_that_neither_saw(
    model, unlabelled, locator, tmp_path, log
):
    student = ner_tools.distill_entity_recognition_model(
        model,
        unlabelled,
        tmp_path / "student",
        TOWN / "labelled",
        max_epochs=6,
        env=ONE_CORE,
        progress=log,
    )
    assert student.student_f1 > student.teacher_f1 - 0.05
    assert student.agreement > 0.9
    assert "words a second" in log.text()
    assert not log.text("warning")
    seen = find_model(str(student.out_model_file)).seen_texts()
    held_out = [
        d for d in ner_tools.read_labelled(TOWN / "labelled") if fingerprint(d.text) not in seen
    ]
    assert sum(len(each.entities) for each in held_out) == student.scores.overall.support
    table = ner_tools.extract_entities_using_deep_learning(
        TOWN / "reports", tmp_path / "out.gpkg", student, in_locator=locator
    )
    assert sum(row["Status"] == "M" for row in read_rows(table)) > 12


def test_a_poor_student_gets_a_warning(model, unlabelled, tmp_path, log):
    ner_tools.distill_entity_recognition_model(
        model,
        unlabelled,
        tmp_path / "s",
        None,
        "bilstm",
        "width 8",
        300,
        1,
        env=ONE_CORE,
        progress=log,
    )
    assert "clearly worse" in log.text("warning")


def test_a_teacher_that_finds_nothing_is_an_error(tmp_path):
    terms = write_csv(tmp_path / "t.csv", ["Term", "Label"], ["zebra", "Animal"])
    teacher = ner_tools.train_entity_recognition_model(
        terms, tmp_path / "t", model_backbone="rules"
    )
    with pytest.raises(ModelError, match="finds no entity"):
        ner_tools.distill_entity_recognition_model(teacher, TOWN / "reports", tmp_path / "s")


@pytest.mark.parametrize("vectors", ["missing.vec", TOWN / "streets.geojson", TOWN])
def test_bad_vectors_are_refused_before_the_labelling(rules, tmp_path, log, vectors):
    with pytest.raises((InputError, ModelError), match=Path(vectors).name):
        ner_tools.distill_entity_recognition_model(
            rules, TOWN / "reports", tmp_path / "s", None, "cnn", {"vectors": vectors}, progress=log
        )
    assert not [event for event in log if "Labelling" in event.text]


def test_a_student_of_a_student_inherits_its_table(model, tmp_path):
    tables = []
    for name in ("first", "second"):
        model = ner_tools.distill_entity_recognition_model(
            model, TOWN / "reports", tmp_path / name, max_epochs=8, env=ONE_CORE
        )
        weights = load_file(find_model(str(model.out_model_file)).folder() / "model.safetensors")
        tables.append(weights["embedding.subwords"])
    assert tables[0].any()
    assert torch.equal(*tables)


def test_the_sample_is_bounded_distinct_and_independent_of_order():
    texts = [f"report number {n}" for n in range(200)] + ["REPORT, number 7", "word " * 20_000]
    sample = sample_texts(texts[:201], 90, 1, {fingerprint("report number 3")})
    assert len(set(map(fingerprint, sample))) == len(sample) == 30
    assert list(map(fingerprint, sample)) == list(
        map(fingerprint, sample_texts(texts[200::-1], 90, 1, {fingerprint("report number 3")}))
    )
    assert sum(len(split_words(text)) for text in sample_texts(texts, 6000, 1)) <= 6000


def test_a_long_extraction_names_distill(model, tmp_path, log, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_TO_JUDGE_PACE", 0)
    monkeypatch.setattr(loop, "_SECONDS_THAT_ARE_LONG", 0)
    table = write_csv(tmp_path / "in.csv", ["Text"], *[[ONE_ADDRESS]] * 200)
    ner_tools.extract_entities_using_deep_learning(table, tmp_path / "o.csv", model, progress=log)
    assert log.text().count("Distill Entity Recognition Model") == 1


def test_pretraining_moves_the_upper_half_and_gives_a_backbone(backbone, tmp_path, monkeypatch):
    (tmp_path / "sets").mkdir()
    write_jsonl(tmp_path / "sets/crime.jsonl", varied_reports(300))
    (tmp_path / "sets/news.conll").write_text("Dover B-town\nburns O\n\n")
    result = ner_tools.pretrain_entity_backbone(
        tmp_path / "sets", tmp_path / "concepts", backbone, max_epochs=3, env=ONE_CORE
    )
    assert result.n_concepts == 6
    assert result.losses[-1] < 0.8 * result.losses[0]
    before, after = (
        load_file(folder / "model.safetensors") for folder in (backbone, result.out_backbone)
    )
    assert {name.split(".")[2] for name in after if not torch.equal(before[name], after[name])} == {
        "1"
    }
    monkeypatch.setattr(conversion, "_MAX_WORDS", 100)
    trained = ner_tools.train_entity_recognition_model(
        TOWN / "labelled", tmp_path / "m", model_backbone=result, make_trainable=False, env=ONE_CORE
    )
    assert trained.scores.overall.f1 > 0.4
    with pytest.raises(OutputError, match="already exists"):
        ner_tools.pretrain_entity_backbone(tmp_path / "sets", result.out_backbone, backbone)


def test_annotations_are_checked_saved_and_read_again(backbone, chat_server, tmp_path, log):
    chat_server.reply = lambda _: (
        "Dover -|- town -|- a settlement\nDover Mall -|- shop -|- a store\nMars -|- planet -|- "
        "x\nHello!"
    )
    texts = write_texts(tmp_path / "texts", a="Fire at Dover Mall", b="Rain in Dover")
    first = ner_tools.pretrain_entity_backbone(
        texts,
        tmp_path / "one",
        backbone,
        "mistral",
        {"server": chat_server.url},
        tmp_path / "notes.jsonl",
        progress=log,
    )
    assert "3 entities in 2 passages; 5 lines rejected" in log.text()
    again = ner_tools.pretrain_entity_backbone(first.out_annotations, tmp_path / "two", backbone)
    assert first.n_concepts == again.n_concepts == 2
    with pytest.raises(InputError, match="name an annotator"):
        ner_tools.pretrain_entity_backbone(texts, tmp_path / "three", backbone)
