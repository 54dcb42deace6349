"""Packages built from Esri's documented layout."""

import io
import json
import os
import shutil
import zipfile

import pytest
import torch

import ner_tools
from ner_tools.core.errors import ModelError
from ner_tools.core.tags import parse_tag, tags_for
from ner_tools.packages import archive
from ner_tools.packages.references import find_model
from ner_tools.recognizers.cpu import conversion
from ner_tools.recognizers.training.examples import Corpus
from ner_tools.recognizers.transformer.network import load_network
from ner_tools.recognizers.transformer.subwords import SubwordEncoder

from ..helpers import ONE_ADDRESS, ONE_CORE, TOWN, values_of

LABELS = ["Crime", "When", "O", "Weapon", "Address", "Filed"]


@pytest.fixture(autouse=True)
def quick_conversion(monkeypatch):
    monkeypatch.setattr(conversion, "_MAX_WORDS", 100)


@pytest.fixture(scope="module")
def weights(model):
    """Fit our trained network a head for bare labels, in an order of their own."""
    network = load_network(find_model(str(model.out_model_file)).folder(), trained=True).eval()
    network.model.classifier, network.inner_head = torch.nn.Identity(), None
    tags = tags_for(sorted(set(LABELS) - {"O"}))
    encoder = SubwordEncoder(network.tokenizer, 128)
    examples = Corpus(ner_tools.read_labelled(TOWN / "labelled"), encoder, tags).examples
    states = network.word_logits([each.window for each in examples]).detach()
    labels = [parse_tag(tags[i])[1] or "O" for each in examples for i in each.allowed.argmax(1)]
    wanted = 10.0 * torch.eye(len(LABELS))[list(map(LABELS.index, labels))]
    head = torch.linalg.solve(states.T @ states + torch.eye(states.shape[1]), states.T @ wanted)
    state = network.model.state_dict()
    state |= {"classifier.weight": head.T.contiguous(), "classifier.bias": torch.zeros(len(LABELS))}
    return {f"_transformer.{name}": w for name, w in state.items()}


@pytest.fixture
def package(tmp_path, backbone):
    def write(saved, extra=(), **changes):
        definition = {
            "ModelType": "Transformer",
            "ModelName": "_TransformerEntityRecognizer",
            "ModelFile": "theirs.pth",
            "PretrainedModel": str(backbone),
            "Labels": sorted(LABELS),
            "Label2Id": {label: row for row, label in enumerate(LABELS)},
            "AddressTag": "Address",
            "ModelFormat": "NCHW",
            "ModelParameters": {"backbone": "bert", "backend": "pytorch"},
            "LearningRate": "slice('1e-05', '1e-04', None)",
            **changes,
        }
        with zipfile.ZipFile(tmp_path / "theirs.dlpk", "w", zipfile.ZIP_DEFLATED) as out:
            out.writestr("theirs.emd", json.dumps(definition))
            if saved is not None:
                torch.save(saved, buffer := io.BytesIO())
                out.writestr("theirs.pth", buffer.getvalue())
            for name in ("ModelCharacteristics/loss_graph.png", *extra):
                out.writestr(name, "x")
        return tmp_path / "theirs.dlpk"

    return write


def test_a_transformer_opens_in_every_tool(package, weights, tmp_path):
    old_buffer = {"_transformer.bert.embeddings.position_ids": torch.arange(130)}
    file = package({"model": weights | old_buffer, "opt": {}})
    model = ner_tools.load_model(file)
    assert model.address_entity == "Address"
    assert {("When", "Friday night"), ("Crime", "theft")} <= set(
        values_of(model.predict([ONE_ADDRESS])[0])
    )
    assert (
        ner_tools.evaluate_entity_recognition_model(TOWN / "labelled", file).overlap.overall.f1
        > 0.7
    )
    student = ner_tools.distill_entity_recognition_model(
        file, TOWN / "reports", tmp_path / "student", max_epochs=1, env=ONE_CORE
    )
    assert sorted(ner_tools.load_model(student).labels) == sorted(model.labels)
    shutil.unpack_archive(file, tmp_path / "folder", "zip")
    further = ner_tools.train_entity_recognition_model(
        TOWN / "labelled",
        tmp_path / "further",
        tmp_path / "folder/theirs.emd",
        max_epochs=2,
        env=ONE_CORE,
    )
    assert further.scores.overall.f1 > 0.6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"_transformer.classifier.bias": None}, "classifier.bias is missing"),
        ({"_transformer.extra": torch.zeros(1)}, "extra is unknown"),
        ({"_transformer.classifier.bias": torch.zeros(2)}, "classifier.bias has another size"),
    ],
)
def test_keys_that_do_not_match_are_an_error(package, weights, change, message):
    changed = {name: each for name, each in (weights | change).items() if each is not None}
    with pytest.raises(ModelError, match=message):
        ner_tools.load_model(package(changed))


def test_code_in_the_weights_is_not_run(package, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(ModelError, match="never run"):
        ner_tools.load_model(package({"x": MakesFolder()}))
    assert not (tmp_path / "ran").exists()


def test_stray_paths_and_oversized_archives_are_refused(package, weights, monkeypatch):
    with pytest.raises(ModelError, match="points outside"):
        ner_tools.load_model(package(weights, ["../out.txt"]))
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(ModelError, match="the limit"):
        ner_tools.load_model(package(weights))


def test_a_mistral_package_is_its_prompt(package, chat_server):
    examples = [["Fire at 9 Oak Rd", {"Address": ["9 Oak Rd"]}], ["A theft", {"Crime": ["theft"]}]]
    file = package(
        None,
        ModelType="llm",
        ModelName="_LlmEntityRecognizer",
        PretrainedModel="mistral",
        ModelFile=None,
        Labels=["Address"],
        Label2Id={},
        SequenceLength=None,
        prompt=None,
        examples=examples,
    )
    model = ner_tools.load_model(file, model_arguments={"server": chat_server.url})
    assert model.labels == ["Address", "Crime"]
    assert ("Crime", "theft") in values_of(model.predict([ONE_ADDRESS])[0])
    assert "Fire at 9 Oak Rd" in chat_server.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"ModelType": "ObjectDetection", "ModelName": "MaskRCNN", "InferenceFunction": "x.py"},
            "imagery model",
        ),
        ({"InferenceFunction": "mine.py"}, "its own inference function"),
        ({"ModelType": None, "ModelConfiguration": "_ner"}, "spaCy model from Esri"),
        ({"ModelName": "TextClassifier"}, "not an entity recognition model"),
    ],
)
def test_a_package_that_cannot_run_says_what_it_is(package, changes, message):
    with pytest.raises(ModelError, match=message):
        ner_tools.load_model(package(None, **changes))


def test_a_remote_package_says_what_to_download(tmp_path):
    (tmp_path / "atlas.dlpk_remote").write_text("{}")
    with pytest.raises(ModelError, match="Living Atlas"):
        ner_tools.load_model(tmp_path / "atlas.dlpk_remote")
