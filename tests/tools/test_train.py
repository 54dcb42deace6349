import errno
import json
import random
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import transformers
from safetensors.numpy import load

import ner_tools
from ner_tools.core.errors import InputError, OutputError, ParameterError
from ner_tools.core.history import Epoch
from ner_tools.core.scores import Counts, Scores
from ner_tools.packages.references import find_model
from ner_tools.recognizers.cpu import conversion
from ner_tools.recognizers.training import optimiser
from ner_tools.recognizers.training.epochs import is_best
from ner_tools.recognizers.transformer.network import TransformerNetwork

from ..helpers import (
    ONE_ADDRESS,
    TOWN,
    TWO_ADDRESSES,
    make_backbone,
    values_of,
    varied_reports,
    write_jsonl,
    write_texts,
)


@pytest.fixture
def train(tmp_path, backbone, monkeypatch):
    # These tests are not about int8, and an untrained model never finds enough to end its check.
    monkeypatch.setattr(conversion, "_MAX_WORDS", 1)

    def run(labels=TOWN / "labelled", name="out", **options):
        env = ner_tools.Environment(parallel_processing_factor=1)
        options = {"model_backbone": backbone, "max_epochs": 1, "env": env, **options}
        return ner_tools.train_entity_recognition_model(labels, tmp_path / name, **options)

    return run


def weights(result):
    with zipfile.ZipFile(result.out_model_file) as archive:
        return load(archive.read("model.safetensors"))


def test_the_model_learns_and_opens_in_every_form(model):
    folder = model.out_model
    assert sorted(file.name for file in folder.iterdir()) == [
        "crime.dlpk",
        "crime.emd",
        "model_metrics.html",
    ]
    assert model.scores.overall.f1 > 0.8
    for form in (model, folder, folder / "crime.emd"):
        assert ("Address", "212 Elm St") in values_of(
            ner_tools.load_model(form).predict([ONE_ADDRESS])[0]
        )
    definition = json.loads((folder / "crime.emd").read_text())
    assert (definition["NERToolsFormat"], definition["AddressTag"]) == (2, "Address")


def test_the_lowest_third_of_the_layers_stays_as_it_was(train, tmp_path):
    folder = make_backbone(tmp_path / "deep")
    config = transformers.AutoConfig.from_pretrained(folder, num_hidden_layers=3)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    before = load((folder / "model.safetensors").read_bytes())
    after = weights(train(model_backbone=folder))
    changed = {
        ".".join(name.split(".")[:3])
        for name, weight in before.items()
        if (after.get(f"bert.{name}", weight) != weight).any()
    }
    assert changed == {"encoder.layer.1", "encoder.layer.2"}


def test_an_encoder_ends_with_the_mean_of_its_later_weights(train, monkeypatch):
    biases, step = [], optimiser.Optimiser.step

    def recorded_step(self, batch):
        loss = step(self, batch)
        biases.append(self._network.model.classifier.bias.detach().numpy().copy())
        return loss

    monkeypatch.setattr(optimiser.Optimiser, "step", recorded_step)
    result = train(batch_size=3, validation_percentage=0)
    assert len(biases) == 20
    later = [biases[number - 1] for number in (9, 11, 13, 14, 16, 17, 19)]
    assert weights(result)["classifier.bias"] == pytest.approx(sum(later) / 7, abs=1e-5)


def test_an_earlier_epoch_wins_only_by_more_than_chance():
    def epochs(*counts):
        return [Epoch(1, 0.0, 0.0, Scores({"A": Counts(*each)})) for each in counts]

    few, many = epochs((60, 15, 15), (55, 20, 20)), epochs((600, 150, 150), (550, 200, 200))
    assert is_best(few[-1], few)
    assert not is_best(many[-1], many)


def test_a_full_disk_is_refused_before_the_training(train, monkeypatch, log):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=500_000))
    with pytest.raises(OutputError, match="Free some space"):
        train(progress=log)
    assert "Epoch" not in log.text()


@pytest.mark.parametrize("backbone_name", [None, "cnn"])
def test_room_for_the_weights_is_held_until_they_are_saved(train, tmp_path, backbone_name):
    held = []

    def watch(event):
        if event.kind == "message" and event.text.startswith("Epoch"):
            held.extend(file.stat().st_size for file in tmp_path.rglob("reserved"))

    result = train(progress=watch, **({"model_backbone": backbone_name} if backbone_name else {}))
    with zipfile.ZipFile(result.out_model_file) as archive:
        assert "reserved" not in archive.namelist()
        assert held[0] > sum(each.file_size for each in archive.infolist())


def test_a_new_label_is_learnt_from_all_its_few_texts_beside_older_files(train, tmp_path, log):
    older, folder = list(varied_reports(60)), tmp_path / "labels"
    folder.mkdir()
    write_jsonl(folder / "older.jsonl", older[:55])
    for record in older[55:]:
        end = len(record["text"])
        record["text"] += " He had a moped."
        record["labels"].append([end + 10, end + 15, "Vehicle"])
    write_jsonl(folder / "new.jsonl", older[55:])
    result = train(
        folder, model_backbone="cnn", max_epochs=6, validation_percentage=50, progress=log
    )
    assert "First learning Vehicle from 5 texts" in log.text()
    assert "No held-out text has Vehicle" in log.text()
    (found,) = ner_tools.load_model(result).predict([f"{ONE_ADDRESS} He had a moped."])
    assert {("Vehicle", "moped"), ("Address", "212 Elm St")} <= set(values_of(found))


def test_the_package_holds_no_training_text_and_no_local_path(train, tmp_path):
    records = [
        {"text": f"Zebulon Quixley called {n} times", "labels": [[0, 15, "Name"]]}
        for n in range(12)
    ]
    result = train(write_jsonl(tmp_path / "labels.jsonl", records))
    with zipfile.ZipFile(result.out_model_file) as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {
            ".emd",
            ".json",
            ".onnx",
            ".safetensors",
        }
        content = b"".join(map(archive.read, archive.namelist())).lower()
    for secret in ("zebulon", "quixley", tmp_path.parent.name, "site-packages"):
        assert secret.encode() not in content


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [
        ("roberta", {}),
        ("xlm-roberta", {}),
        ("albert", {"embedding_size": 32}),
        ("distilbert", {"hidden_dim": 128}),
        ("xlnet", {}),
        ("modernbert", {"local_attention": 16, "cls_token_id": 0, "sep_token_id": 2}),
    ],
)
def test_each_architecture_trains_and_converts(train, tmp_path, monkeypatch, architecture, changes):
    # On a CPU that has bfloat16, these train in it, as they do at their real widths.
    monkeypatch.setattr(optimiser, "_MIN_BFLOAT16_WIDTH", 0)
    folder = make_backbone(tmp_path / architecture, architecture, **changes)
    result = train(model_backbone=folder, max_epochs=4)
    (entities,) = ner_tools.load_model(result).predict([ONE_ADDRESS * 30])
    assert result.history.epochs[-1].training_loss < result.history.epochs[0].training_loss
    assert entities[-1].end > 29 * len(ONE_ADDRESS)


def test_a_seed_makes_a_run_repeatable(train):
    one, same, other = (train(name=f"{i}/m", seed=seed) for i, seed in enumerate((1, 1, 2)))
    assert one.out_model_file.read_bytes() == same.out_model_file.read_bytes()
    assert one.out_model_file.read_bytes() != other.out_model_file.read_bytes()


def test_early_stopping_stops_and_restores_the_best_epoch(train, monkeypatch):
    from ner_tools.recognizers.training.optimiser import Optimiser

    steps, step = iter(range(10_000)), Optimiser.step

    # After six epochs, learning turns to unlearning.
    def unsteady_step(self, batch):
        rate = 2e-3 if next(steps) < 108 else 0.1
        for group, multiple in zip(self._adam.param_groups, (1, 20), strict=True):
            group["lr"] = rate * multiple
        return step(self, batch)

    monkeypatch.setattr(Optimiser, "step", unsteady_step)
    result = train(max_epochs=50, learning_rate=2e-3, batch_size=3)
    history = result.history
    assert history.best.number < len(history.epochs) < 20
    assert result.scores == history.best.scores != history.epochs[-1].scores


def test_a_frozen_backbone_is_unchanged_and_encodes_each_text_once(train, backbone, monkeypatch):
    seen, word_logits = [], TransformerNetwork.word_logits
    monkeypatch.setattr(
        TransformerNetwork,
        "word_logits",
        lambda self, windows: seen.extend(windows) or word_logits(self, windows),
    )
    result = train(make_trainable="FREEZE_MODEL_BACKBONE", max_epochs=6)
    original, trained = load((backbone / "model.safetensors").read_bytes()), weights(result)
    assert all(
        (value == original[name[5:]]).all()
        for name, value in trained.items()
        if name.startswith("bert.")
    )
    assert len(seen) == len(set(seen)) < 70
    assert result.history.epochs[-1].training_loss < result.history.epochs[0].training_loss


def test_a_long_label_far_past_the_sequence_length_is_learnt(train, tmp_path):
    address = "the lot behind the 400 block of North Old Mill Road"
    texts = [f"{n} " + "so it was . " * (25 + n % 3) + f"at {address} ." for n in range(10, 30)]
    records = [
        {"text": text, "labels": [[len(text) - len(address) - 2, len(text) - 2, "A"]]}
        for text in texts
    ]
    result = train(
        write_jsonl(tmp_path / "a.jsonl", records),
        max_epochs=8,
        learning_rate=4e-3,
        stop_training=False,
        model_arguments="seq_len 100",
    )
    assert result.scores.overall.f1 == 1


def test_further_training_adds_a_label_and_keeps_the_old_ones(train, model, tmp_path):
    texts = [document.text for document in ner_tools.read_labelled(TOWN / "labelled")]
    records = [
        {"text": t, "labels": [[t.index("Filed"), t.index("Filed") + 5, "Stamp"]]} for t in texts
    ]
    labels = write_jsonl(tmp_path / "a.jsonl", records)
    result = train(labels, pretrained_model_file=model, model_backbone=None, max_epochs=3)
    found = values_of(ner_tools.load_model(result).predict([ONE_ADDRESS])[0])
    assert {("Stamp", "Filed"), ("Address", "212 Elm St")} <= set(found)
    with pytest.raises(ParameterError, match="has the backbone tiny-bert, not roberta-base"):
        train(
            name="other",
            pretrained_model_file=model.out_model / "crime.emd",
            model_backbone="roberta-base",
        )


def test_further_training_takes_labels_in_another_letter_case_as_the_old_ones(
    train, compact, tmp_path
):
    records = [
        {**each, "labels": [[a, b, label.upper()] for a, b, label in each["labels"]]}
        for each in varied_reports(10)
    ]
    labels = write_jsonl(tmp_path / "a.jsonl", records)
    result = train(labels, pretrained_model_file=compact, model_backbone=None)
    assert ner_tools.load_model(result).labels == ner_tools.load_model(compact).labels


def test_further_training_never_validates_on_texts_that_were_learnt(train, log):
    first = train(model_backbone="cnn", validation_percentage=20)
    second = train(name="second", pretrained_model_file=first, model_backbone=None, progress=log)
    assert "57 to train on, 3 to validate on" in log.text()
    learnt = (find_model(str(each.out_model_file)).seen_texts() for each in (first, second))
    assert len(set.union(*learnt)) == 57


def test_a_lone_surrogate_in_a_label_is_refused(train, tmp_path):
    records = [{"text": f"Fire {n} in Dover", "labels": [[10, 15, "T\ud83d"]]} for n in range(4)]
    with pytest.raises(InputError, match="lone surrogate"):
        train(write_jsonl(tmp_path / "labels.jsonl", records))


def test_trained_weights_outlive_a_full_disk(train, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(conversion, "export_graph", fail)
    with pytest.raises(OutputError, match=r"No space left.* is kept in") as raised:
        train()
    kept = str(raised.value).rpartition("kept in ")[2].removesuffix(".")
    assert Path(kept, "model.safetensors").is_file()


@pytest.mark.parametrize("output", ["out.gdb/rows", "out.csv", "out.shp"])
def test_an_extract_output_with_two_addresses_trains(train, model, locator, tmp_path, output):
    reports = write_texts(tmp_path / "reports", two=TWO_ADDRESSES)
    table = ner_tools.extract_entities_using_deep_learning(
        reports, tmp_path / output, model, in_locator=locator
    )
    (document,) = ner_tools.read_labelled(table)
    assert [e.text for e in document.entities if e.label == "Address"] == [
        "305 Main St",
        "150 Canal Blvd",
    ]
    assert ner_tools.load_model(train(table)).labels == ["Address", "Crime", "Filed", "When"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"address_entity": "Adress"}, "Did you mean 'Address'"),
        ({"model_arguments": "sequence_length 999"}, "more than the 130 tokens"),
        ({"model_arguments": "sequence_lenght 64"}, "not a known name"),
        ({"batch_size": 2.5}, "not a whole number"),
        ({"validation_percentage": 100}, "not between"),
    ],
)
def test_a_bad_parameter_leaves_nothing_behind(train, tmp_path, options, message):
    with pytest.raises(ParameterError, match=message):
        train(**options)
    assert list(tmp_path.iterdir()) == []


def test_overwriting_needs_leave_and_spares_other_files(train, tmp_path):
    before = train().out_model_file.read_bytes()
    (tmp_path / "out/notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="already exists"):
        train()
    after = train(seed=2, env=ner_tools.Environment(None, None, 1, overwrite_output=True))
    assert after.out_model_file.read_bytes() != before
    assert (tmp_path / "out/notes.txt").read_text() == "mine"


def test_a_network_finds_a_new_label_in_wordings_that_only_the_older_file_has(tmp_path):
    rng = random.Random(0)
    wordings = ["Crew saw a {car} near {at} today .", "She left her {car} outside {at} ."]
    only_old = "At {at} a {car} was on fire ."

    def report(wording, labels):
        car = f"{rng.choice(['red', 'blue', 'grey'])} {rng.choice(['van', 'truck', 'sedan'])}"
        at = f"{rng.randrange(1, 999)} {rng.choice(['Tarn', 'Fenn'])} Road"
        text, values = wording.format(car=car, at=at), {"Address": at, "Vehicle": car}
        spans = [[text.index(values[k]), text.index(values[k]) + len(values[k]), k] for k in labels]
        return {"text": text, "labels": spans}

    folder = tmp_path / "labels"
    folder.mkdir()
    write_jsonl(folder / "old.jsonl", [report(w, ["Address"]) for w in [*wordings, only_old] * 20])
    write_jsonl(folder / "new.jsonl", [report(w, ["Address", "Vehicle"]) for w in wordings * 10])
    model = ner_tools.train_entity_recognition_model(
        folder, tmp_path / "model", model_backbone="cnn", max_epochs=10
    )
    found = ner_tools.load_model(model).predict(report(only_old, [])["text"] for _ in range(20))
    assert sum(any(entity.label == "Vehicle" for entity in each) for each in found) >= 18
