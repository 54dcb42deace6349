import random
import zlib

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import ner_tools
from ner_tools.core.errors import InputError, ModelError, ParameterError
from ner_tools.core.words import split_texts, split_words
from ner_tools.packages.references import find_model
from ner_tools.parameters.model_arguments import ModelArguments
from ner_tools.recognizers.compact import encoder, training
from ner_tools.recognizers.compact.features import word_features
from ner_tools.recognizers.lattice import Lattice
from ner_tools.recognizers.networks import TorchRunner
from ner_tools.recognizers.tagger import Tagger
from ner_tools.recognizers.training.job import TrainingSettings
from ner_tools.recognizers.training.muon import muon_step
from ner_tools.recognizers.training.optimiser import Optimiser

from ..helpers import (
    ONE_ADDRESS,
    ONE_CORE,
    TOWN,
    TWO_ADDRESSES,
    package_bytes,
    run_python,
    values_of,
    varied_reports,
    write_jsonl,
)

NO_VECTORS = np.empty(0, np.int64)


@pytest.fixture
def train(tmp_path):
    def run(backbone, records=None, name="model", **options):
        labels = write_jsonl(tmp_path / "labels.jsonl", records or varied_reports(150))
        options = {"max_epochs": 6, "model_backbone": backbone, "env": ONE_CORE, **options}
        return ner_tools.train_entity_recognition_model(labels, tmp_path / name, **options)

    return run


def in_torch(result, batch_size):
    package = find_model(str(result.out_model_file))
    settings = TrainingSettings(backbone="", arguments=ModelArguments())
    network, pretrained = training._earlier(package, settings)
    words = encoder.WordEncoder(pretrained.features, 400, network.shape.marks_infixes)
    lattice = network.scored(Lattice(package.definition.tags))
    return Tagger(words, TorchRunner(network, batch_size), lattice)


@pytest.mark.parametrize(
    ("backbone", "arguments"),
    [
        ("cnn", "output softmax;characters false;width 32;depth 2"),
        ("bilstm", "width 32;depth 2"),
    ],
)
def test_each_network_learns_and_its_graph_equals_padded_torch(train, backbone, arguments):
    result = train(backbone, model_arguments=arguments, max_epochs=8)
    assert result.scores.overall.f1 > 0.8
    texts = [TWO_ADDRESSES, "Fire.", ONE_ADDRESS]
    found = ner_tools.load_model(result).predict(texts)
    assert list(map(values_of, found)) == list(map(values_of, in_torch(result, 3).predict(texts)))


@pytest.mark.parametrize("backbone", ["cnn", "spacy"])
def test_text_without_spaces_is_learnt_and_never_stored(train, backbone):
    chance = random.Random(0)
    towns, records = ["松岭镇", "白河村", "青石桥", "Zyxwvut"], []
    for number in range(80):
        before, town = (
            f"第{number}号{chance.choice(['大火发生在', '警察赶到'])}",
            chance.choice(towns),
        )
        records.append(
            {"text": f"{before}{town}附近。", "labels": [[len(before), len(before + town), "Town"]]}
        )
    result = train(backbone, records)
    (found,) = ner_tools.load_model(result).predict(["第900号警察赶到白河村附近。"])
    assert values_of(found) == [("Town", "白河村")]
    assert b"zyxwvut" not in package_bytes(result).lower()


def test_capitals_and_lower_case_are_read(compact):
    model = ner_tools.load_model(compact)
    for text in (ONE_ADDRESS.upper(), ONE_ADDRESS.lower()):
        (found,) = model.predict([text])
        assert ("Address", "212 elm st") in [(e.label, e.text.lower()) for e in found]


def test_answers_depend_on_neither_the_batch_nor_the_word_memory(compact, monkeypatch):
    texts = [record["text"] for record in varied_reports(40)] + [
        "",
        " ",
        "x" * 5000,
        ONE_ADDRESS * 40,
    ]
    together = ner_tools.load_model(compact).predict(texts)
    assert len(together[-1]) > 100
    monkeypatch.setattr(encoder, "_MAX_CACHED_WORDS", 50)
    model = ner_tools.load_model(compact)
    assert [model.predict([text])[0] for text in texts] == together


def test_prediction_imports_neither_torch_nor_spacy(compact):
    script = (
        "import sys, ner_tools; ner_tools.load_model(sys.argv[1]).predict(['Fire']);"
        "print({'torch', 'spacy', 'transformers'} & set(sys.modules))"
    )
    assert run_python("-c", script, compact.out_model_file).stdout == "set()\n"


@pytest.mark.parametrize("name", ["words.vec", "words.bin"])
def test_word_vectors_reach_words_that_training_never_saw(train, tmp_path, name):
    from gensim.models import KeyedVectors

    chance = np.random.default_rng(0)
    words = ["".join(chance.choice(list("abcdefghij"), 7)) for _ in range(400)]
    vectors = KeyedVectors(120)
    vectors.add_vectors(words, chance.normal(0, 0.2, (400, 120)) + np.resize([1, -1], 400)[:, None])
    vectors.save_word2vec_format(tmp_path / name, binary=name.endswith("bin"))
    records = [
        {"text": f"saw {w} today", "labels": [[4, 11, "AB"[i % 2]]]} for i, w in enumerate(words)
    ]
    result = train("cnn", records[:300], model_arguments={"vectors": tmp_path / name})
    (tmp_path / name).unlink()
    found = ner_tools.load_model(result).predict(record["text"] for record in records[300:])
    assert [entities[0].label for entities in found] == ["A", "B"] * 50


def test_an_encoders_table_tells_towns_from_people_that_training_never_saw(train):
    towns = "Paris London Berlin Madrid Tokyo Moscow Boston Chicago Dublin Vienna Cairo Sydney"
    people = "John Mary Susan David Peter Linda James Karen Robert Nancy Michael Emily"
    records = [
        {"text": f"{n} saw {name}.", "labels": [[6, 6 + len(name), label]]}
        for label, names in (("Town", towns), ("Person", people))
        for name in names.split()
        for n in range(3)
    ]
    arguments = {"vectors": "distilroberta-base", "width": 32, "depth": 1}
    result = train("cnn", records, model_arguments=arguments, validation_percentage=0)
    texts = [f"1 saw {name}." for name in ("Toronto", "Jennifer", "MUNICH", "brian")]
    found = ner_tools.load_model(result).predict(texts)
    assert [entities[0].label for entities in found] == ["Town", "Person"] * 2
    assert list(map(values_of, found)) == list(map(values_of, in_torch(result, 3).predict(texts)))
    assert result.out_model_file.stat().st_size < 25e6
    script = (
        "import sys, ner_tools; ner_tools.load_model(sys.argv[1]).predict(['Fire \\u0301']);"
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    assert run_python("-c", script, result.out_model_file).stdout == "set()\n"


@pytest.mark.parametrize("backbone", ["cnn", "spacy"])
def test_further_training_keeps_old_labels_and_shows_them(train, backbone, log):
    first = train(backbone, name="first", max_epochs=4)
    records = [
        {"text": f"Unit {n} said: {each['text']}", "labels": [[0, 5 + len(str(n)), "Unit"]]}
        for n, each in enumerate(varied_reports(60))
    ]
    second = train(None, records, pretrained_model_file=first, progress=log)
    (found,) = ner_tools.load_model(second).predict([f"Unit 7 said: {ONE_ADDRESS}"])
    assert {("Unit", "Unit 7"), ("Address", "212 Elm St")} <= set(values_of(found))
    assert "Address, which the new data lacks" in log.text()


def test_further_training_keeps_a_label_that_no_new_text_shows(train, log):
    def report(i, weapon):
        text = f"A theft at {i + 1} Elm St by a man with a {weapon}."
        start = text.index(weapon)
        return {"text": text, "labels": [[2, 7, "Crime"], [start, start + len(weapon), "Weapon"]]}

    weapons = ("knife", "gun", "bat")
    first = train("cnn", [report(i, weapons[i % 3]) for i in range(60)], name="first")
    records = [
        {"text": f"A fraud at {i} Oak St by a man with a smile.", "labels": [[2, 7, "Crime"]]}
        for i in range(16)
    ]
    second = train(None, records, pretrained_model_file=first, progress=log)
    texts = [report(70, each)["text"] for each in weapons]
    found = [values_of(each)[-1] for each in ner_tools.load_model(second).predict(texts)]
    assert found == [("Weapon", each) for each in weapons]
    assert "of the earlier weights" in log.text()


@pytest.mark.parametrize(
    ("backbone", "options", "error", "message"),
    [
        ("spacy", {"model_arguments": "width 64"}, ParameterError, "takes no width"),
        ("cnn", {"model_arguments": "widht 64"}, ParameterError, "Did you mean 'width'"),
        ("cnn", {"make_trainable": False}, ParameterError, "nothing to keep"),
        ("cnn", {"model_arguments": {"vectors": TOWN / "streets.geojson"}}, InputError, "word2vec"),
        ("cnn", {"model_arguments": {"vectors": TOWN}}, ModelError, "vectors takes a fastText"),
    ],
)
def test_an_argument_without_effect_is_refused(train, tmp_path, backbone, options, error, message):
    with pytest.raises(error, match=message):
        train(backbone, **options)
    assert [file.name for file in tmp_path.iterdir()] == ["labels.jsonl"]


def test_a_gpu_that_runs_out_of_memory_gets_smaller_batches(compact):
    tagger, texts = in_torch(compact, 16), [each["text"] for each in varied_reports(20)]
    expected = list(map(values_of, tagger.predict(texts)))
    network, limit = tagger.runner.network, [3]

    def run_out(_module, inputs):
        if len(inputs[0]) > limit[0]:
            raise torch.OutOfMemoryError

    network.register_forward_pre_hook(run_out)
    assert list(map(values_of, tagger.predict(texts))) == expected
    assert tagger.runner.batch_size == 2
    windows = [each[0] for each in tagger.encoder.windows(split_texts(texts))]
    learnt = []

    def loss(part):
        value = network.word_logits(part).square().mean()
        learnt.extend(part)
        return value

    Optimiser(network, loss, "cpu", 1e-3, 1).step(windows)
    assert learnt == windows
    limit[0] = 0
    with pytest.raises(ModelError, match="too little memory"):
        tagger.predict(texts)


def test_muon_moves_a_convolution_alike_in_weak_and_strong_directions():
    weight = torch.nn.Parameter(torch.zeros(3, 2, 2))
    weight.grad = (torch.eye(3, 4) * torch.tensor([[10.0], [1.0], [0.2]])).view(3, 2, 2)
    muon_step(weight, torch.zeros_like(weight), rate=1.0, decay=0.0)
    moves = weight.detach().flatten(1).diagonal()
    assert weight.grad is None
    assert moves.tolist() == pytest.approx([-0.4] * 3, rel=0.35)


def test_only_a_mark_between_two_words_is_an_infix():
    marked = encoder._with_infixes(split_words("Ely-Dover - (U.S.), Ely."))
    assert " ".join(marked) == "Ely --_ Dover - ( U .._ S . ) , Ely ."


def test_word_features_stay_as_saved_models_learnt_them():
    features = word_features(["Dover", "1,250.75", "中", "Oconomowoc-on-the-lake"], NO_VECTORS)
    assert zlib.crc32(features.astype("<i4").tobytes()) == 2257433069


@given(st.lists(st.text("a1.,\u0301 中\n", max_size=8), max_size=6))
def test_splitting_texts_together_equals_splitting_each(texts):
    assert [w.strings() for w in split_texts(texts)] == [split_words(t).strings() for t in texts]
