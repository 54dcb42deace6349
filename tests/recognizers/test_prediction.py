import json
import shutil
import zipfile

import huggingface_hub.constants
import numpy as np
import pytest

import ner_tools
from ner_tools.core.errors import ModelError
from ner_tools.packages.references import find_model
from ner_tools.recognizers.cpu import conversion, rounding
from ner_tools.recognizers.devices import choose_device
from ner_tools.recognizers.lattice import Lattice
from ner_tools.recognizers.spaced_tokens import without_links
from ner_tools.recognizers.tagger import Tagger
from ner_tools.recognizers.transformer.loading import half_precision_runner
from ner_tools.recognizers.transformer.subwords import SubwordEncoder, read_tokenizer

from ..helpers import ONE_ADDRESS, TOWN, run_python, values_of

REPORTS = [file.read_text() for file in sorted((TOWN / "reports").iterdir())]

OFFLINE = """
import os, sys, ner_tools
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
"""


@pytest.fixture
def unpacked(model, tmp_path):
    shutil.unpack_archive(model, tmp_path / "unpacked", "zip")
    return tmp_path / "unpacked"


@pytest.fixture(scope="module")
def places():
    return ner_tools.load_model("english-places")


def as_foreign(unpacked):
    (unpacked / "crime.emd").unlink()
    return unpacked


def test_entities_do_not_depend_on_the_batch(model):
    loaded = ner_tools.load_model(model)
    texts = [*REPORTS, *REPORTS, "", "\ufeff"]
    assert "int8" in loaded.runs_on
    assert loaded.predict(texts) == [loaded.predict([text])[0] for text in texts]


def test_the_ready_made_model_reads_long_texts_in_whole_words(places):
    text = (
        "Nothing happened here today. " * 500
        + "The fire was in the town of Oconomowoc, costing 1,250.75."
    )
    (entities,) = places.predict([text])
    assert "int8" in places.runs_on
    assert places.address_entity == "LOC"
    assert [entity.text for entity in entities] == ["Oconomowoc"]
    assert text[entities[0].start : entities[0].end] == "Oconomowoc"


def test_the_ready_made_model_keeps_initials_and_hyphens_inside_a_name(places):
    (found,) = places.predict(["Aid from the U.S. reached Nagorno-Karabakh, said C. Lewis."])
    assert [entity.text for entity in found] == ["U.S.", "Nagorno-Karabakh", "C. Lewis"]


def test_the_ready_made_model_finds_no_place_inside_a_link(places):
    text = "Shelter in Dover (https://example.org/Dallas/Texas.html,Paris). Ask help@Austin.example"
    (found,) = places.predict([text])
    assert [(e.text, text[e.start : e.end]) for e in found] == [("Dover",) * 2, ("Paris",) * 2]


def test_a_model_with_a_label_for_links_still_reads_them():
    texts = ["Write to ann@example.org, see www.example.org or meet me@5.30pm"]
    assert without_links(texts, ["", "PER", "EMAIL"]) == texts
    (text,) = without_links(texts, ["", "per", "LOC"])
    assert " ".join(text.split()) == "Write to , see or meet me@5.30pm"


def test_an_entity_on_a_window_edge_is_one_span(places):
    small = ner_tools.load_model("english-places", model_arguments="sequence_length 48")
    texts = [
        "so " * n + "They flew to New York City on Monday. " + "It rained. " * 5
        for n in range(30, 46)
    ]
    assert {tuple(values_of(each)) for each in small.predict(texts)} == {
        (("LOC", "New York City"),)
    }


def test_the_gpu_path_in_half_precision_agrees_with_the_cpu_path(model):
    package = find_model(str(model.out_model_file))
    encoder = SubwordEncoder(read_tokenizer(package.folder()), 130, package.definition.tokenization)
    runner = half_precision_runner(package.folder(), "cpu", 8)
    found = Tagger(encoder, runner, Lattice(package.definition.tags)).predict(REPORTS)
    expected = ner_tools.load_model(model).predict(REPORTS)
    assert (
        sum(values_of(a) == values_of(b) for a, b in zip(found, expected, strict=True))
        >= len(REPORTS) - 1
    )


def test_an_absent_gpu_is_an_error_that_names_the_remedy():
    with pytest.raises(ModelError, match=r"python bootstrap\.py --gpu"):
        choose_device(ner_tools.Environment(processor_type="gpu", gpu_id=200))


def test_a_transformers_folder_is_converted(unpacked):
    loaded = ner_tools.load_model(as_foreign(unpacked))
    assert ("Address", "212 Elm St") in values_of(loaded.predict([ONE_ADDRESS])[0])


def test_a_backbone_without_a_head_is_refused(backbone):
    with pytest.raises(ModelError, match="not trained to find entities"):
        ner_tools.load_model(backbone)


def test_int8_that_ruins_a_model_is_not_used(unpacked, monkeypatch):
    monkeypatch.setattr(rounding, "_WEIGHT_RANGE", 0.4)
    loaded = ner_tools.load_model(as_foreign(unpacked))
    assert "float32" in loaded.runs_on
    assert ("Address", "212 Elm St") in values_of(loaded.predict([ONE_ADDRESS])[0])


def test_int8_is_not_used_on_too_little_evidence(unpacked, monkeypatch):
    monkeypatch.setattr(conversion, "_MAX_WORDS", 100)
    assert "float32" in ner_tools.load_model(as_foreign(unpacked)).runs_on


def test_int8_that_answers_differently_on_this_cpu_is_not_used(unpacked):
    definition = json.loads((unpacked / "crime.emd").read_text())
    definition["Int8"]["Probe"] = (np.array(definition["Int8"]["Probe"]) + 1).tolist()
    (unpacked / "crime.emd").write_text(json.dumps(definition))
    assert "other answers on this CPU" in ner_tools.load_model(unpacked / "crime.emd").runs_on


def test_a_package_runs_with_no_network_no_cache_and_no_torch(model, tmp_path, monkeypatch):
    for variable in ("HF_HOME", "NER_TOOLS_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    script = """
ner_tools.extract_entities_using_deep_learning(*sys.argv[1:])
print({"torch", "transformers", "spacy"} & set(sys.modules), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    package = shutil.copy(model, tmp_path / "renamed.dlpk")
    done = run_python("-c", OFFLINE + script, TOWN / "reports", tmp_path / "out.gpkg", package)
    assert done.stdout == "set() 1\n", done.stderr


def test_a_cached_backbone_loads_with_no_network(places, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", huggingface_hub.constants.HF_HUB_CACHE)
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    script = """
from ner_tools.recognizers.transformer.network import load_network
print(len(load_network("dslim/bert-base-NER", trained=True).tags))
"""
    done = run_python("-c", OFFLINE + script)
    assert done.stdout == "9\n", done.stderr


@pytest.mark.parametrize("name", ["helper.py", "weights.pkl", "../escape.json", "/root.json"])
def test_a_package_with_code_or_stray_paths_is_refused(model, tmp_path, name):
    package = shutil.copy(model, tmp_path / "shared.dlpk")
    with zipfile.ZipFile(package, "a") as archive:
        archive.writestr(zipfile.ZipInfo(name), "print('ran')")
    with pytest.raises(ModelError, match="not model data"):
        ner_tools.load_model(package)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.dlpk", "not a zip", "damaged"),
        ("a.emd", "{", "not a valid model definition"),
        ("a.emd", '{"NERToolsFormat": 99}', "newer"),
        ("a.emd", '{"InferenceFunction": "run.py"}', "never run"),
    ],
)
def test_a_model_that_cannot_be_used_is_explained(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ModelError, match=message):
        ner_tools.load_model(tmp_path / name)
