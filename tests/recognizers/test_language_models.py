import json
import ssl
import subprocess
import threading
from types import SimpleNamespace

import pytest
import torch
import transformers
import urllib3
from tokenizers import decoders

import ner_tools
from ner_tools.core.errors import InputError, ModelError, ParameterError
from ner_tools.recognizers.language_model import local
from ner_tools.recognizers.language_model.chat import Conversation
from ner_tools.recognizers.language_model.prefix_cache import PrefixCache
from ner_tools.recognizers.language_model.prompts import conversation_for
from ner_tools.recognizers.recognizer import RunSettings
from ner_tools.recognizers.transformer.hub import is_generative

from ..chat_server import ChatServer
from ..helpers import (
    ONE_ADDRESS,
    ONE_CORE,
    TOWN,
    package_bytes,
    read_rows,
    values_of,
    write_csv,
    write_jsonl,
    write_texts,
)

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The rules of Mistral's own template: no system turn, and the roles alternate.
MISTRAL_RULES = (
    "{{ cls_token }}{% for m in messages %}"
    "{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}{{ raise_exception('roles') }}"
    "{% elif m.role == 'user' %}[INST] {{ m.content }} [/INST]"
    "{% else %}{{ m.content }}{{ eos_token }}{% endif %}{% endfor %}"
)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(urllib3.Retry, "sleep", lambda *_: None)


@pytest.fixture(scope="module")
def tiny_mistral(tmp_path_factory, backbone):
    folder = tmp_path_factory.mktemp("chat") / "tiny-mistral"
    tokenizer = transformers.AutoTokenizer.from_pretrained(backbone, eos_token="</s>")
    tokenizer.backend_tokenizer.decoder = decoders.ByteLevel()
    tokenizer.chat_template = MISTRAL_RULES
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "sliding_window": 64}
    config = transformers.MistralConfig(vocab_size=600, initializer_range=0.5, **sizes, **heads)
    torch.manual_seed(0)
    transformers.MistralForCausalLM(config).save_pretrained(folder)
    return folder


@pytest.fixture
def train(tmp_path, chat_server):
    def run(labels=TOWN / "labelled", **options):
        options = {
            "model_backbone": "mistral",
            "model_arguments": {"server": chat_server.url},
            **options,
        }
        return ner_tools.train_entity_recognition_model(
            labels, tmp_path / "chat", env=ONE_CORE, **options
        )

    return run


@pytest.fixture
def ask(train, chat_server, log):
    model = ner_tools.load_model(train(), model_arguments={"server": chat_server.url}, progress=log)
    chat_server.requests.clear()
    return model


def test_train_covers_every_label_and_scores_on_half(train, chat_server, log, monkeypatch):
    monkeypatch.setenv("CHAT_KEY", "s3cret")
    arguments = {"server": chat_server.url, "api_key": "env:CHAT_KEY", "context_length": 1024}
    result = train(model_arguments=arguments, prompt="Tag police reports.", progress=log)
    definition = json.loads((result.out_model / "chat.emd").read_text())
    assert (definition["ModelType"], definition["prompt"]) == ("llm", "Tag police reports.")
    assert {label for _, values in definition["examples"] for label in values} == set(
        definition["Labels"]
    )
    assert "30 to train on, 30 to validate on" in log.text()
    assert "holds the text of" in log.text("warning")
    assert result.scores.overall.f1 > 0.9
    request = chat_server.requests[0]
    assert (request["path"], request["key"], request["temperature"]) == (
        "/v1/chat/completions",
        "Bearer s3cret",
        0,
    )
    assert request["response_format"]["json_schema"]["schema"]["required"] == definition["Labels"]
    assert len(json.dumps(request["messages"])) / 4 + request["max_tokens"] < 1024
    assert not any(each in package_bytes(result) for each in (b"127.0.0.1", b"s3cret"))


@pytest.mark.parametrize("backbone", ["cnn", "rules", "roberta-base"])
def test_another_kind_of_backbone_is_never_taken_for_a_servers_model(
    chat_server, tmp_path, backbone
):
    options = {"model_backbone": backbone, "model_arguments": {"server": chat_server.url}}
    with pytest.raises(ParameterError, match="takes no server"):
        ner_tools.train_entity_recognition_model(TOWN / "labelled", tmp_path / "m", **options)
    assert chat_server.requests == []


def test_less_than_half_for_validation_is_refused(train):
    with pytest.raises(ParameterError, match="at least 50"):
        train(validation_percentage=10)


def test_a_package_never_chooses_a_server(train, chat_server):
    result = train()
    chat_server.requests.clear()
    with pytest.raises(ModelError, match="a package never chooses one"):
        ner_tools.load_model(result)
    assert chat_server.requests == []


def test_only_the_documents_own_text_is_accepted(ask, chat_server, log):
    chat_server.reply = lambda _: (
        '{"Address": ["9 Oak Rd", "12 elm  st", "Elm"], "Weapon": ["bat"]}'
    )
    (found,) = ask.predict(["Combat at 12 Elm\nSt."])
    assert [(each.start, each.end, each.text) for each in found] == [(10, 19, "12 Elm\nSt")]
    ask.report_rejections()
    assert "Rejected 2 values" in log.text()


def test_values_under_a_label_that_was_not_asked_for_are_counted(ask, chat_server, log):
    chat_server.reply = lambda _: '{"Crime": ["theft"], "Car": ["van", "Ford"], "Age": 40, "X": []}'
    (found,) = ask.predict(["A theft of a Ford van."])
    assert [(each.label, each.text) for each in found] == [("Crime", "theft")]
    ask.report_rejections()
    assert "Rejected 3 values" in log.text()


@pytest.mark.parametrize(
    "reply",
    [
        '{"Address":["12 Elm',
        "Sorry, no.",
        '{"Address": "x"}',
        '{"error": 1}',
        '{"Crime": [], "address": ["odd"]}',
        500,
    ],
)
def test_a_failed_answer_fails_one_document(train, chat_server, tmp_path, reply):
    model = train()
    chat_server.requests.clear()
    chat_server.reply = lambda text: reply if "odd" in text else chat_server.known_values(text)
    texts = write_texts(tmp_path / "texts", a="An odd one.", b=ONE_ADDRESS)
    result = ner_tools.extract_entities_using_deep_learning(
        texts, tmp_path / "out.csv", model, {"server": chat_server.url}
    )
    assert [(row["Status"], row["Crime"]) for row in read_rows(result)] == [
        ("E", None),
        (None, "theft"),
    ]
    assert len(chat_server.requests) <= 4


@pytest.mark.parametrize("status", [401, 307])
def test_a_refusal_or_a_redirect_stops_the_run(ask, chat_server, status):
    chat_server.reply = lambda _: status
    with pytest.raises(ModelError, match=f"answered {status}"):
        ask.predict(["Fire"])
    assert len(chat_server.requests) == 1


def test_a_long_text_is_windowed_and_requests_run_together(ask, chat_server):
    together = threading.Barrier(2, timeout=20)

    def reply(text):
        if len(chat_server.requests) <= 2:
            together.wait()
        return '{"Crime": ["theft"]}'

    chat_server.reply = reply
    (found,) = ask.predict(["Nothing to tell but theft here today. " * 300])
    assert len(found) == 300
    assert len(chat_server.requests) > 4
    assert not together.broken


def test_a_language_model_teaches_a_student(train, chat_server, tmp_path):
    student = ner_tools.distill_entity_recognition_model(
        train(),
        TOWN / "reports",
        tmp_path / "student",
        model_arguments={"server": chat_server.url, "width": 32},
        env=ONE_CORE,
    )
    chat_server.requests.clear()
    assert ("Crime", "theft") in values_of(ner_tools.load_model(student).predict([ONE_ADDRESS])[0])
    assert chat_server.requests == []


def test_mistrals_architecture_keeps_to_the_shape_and_reuses_the_prompt(tiny_mistral):
    chat = local.LocalChat(str(tiny_mistral), RunSettings())
    conversation = Conversation("Answer.", [(ONE_ADDRESS, "ab"), (ONE_ADDRESS, "cd")], "[a-z]{12}")
    encoded = []
    chat._model.model.embed_tokens.register_forward_hook(
        lambda _, ids, __: encoded.append(ids[0].numel())
    )
    first = chat.answer(conversation, [("One", 30)])
    n_first = sum(encoded)
    second = chat.answer(conversation, [("Another </s>", 30)])
    assert sum(encoded) - n_first < n_first / 3
    assert all(
        len(each.text) == 12 and each.text.isalpha() and not each.failure for each in first + second
    )
    assert (
        local.LocalChat(str(tiny_mistral), RunSettings()).answer(
            conversation, [("Another </s>", 30)]
        )
        == second
    )
    assert chat._cache.encoded.count(chat._tokenizer.eos_token_id) == 2


SMALL = {
    "vocab_size": 600,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.2,
}


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [
        ("mistral", {"sliding_window": 64}),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}),
        (
            "qwen3_5_text",
            {
                "layer_types": ["linear_attention", "full_attention"],
                "linear_key_head_dim": 8,
                "linear_value_head_dim": 8,
            },
        ),
        ("jamba", {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 1}),
    ],
)
def test_the_cache_gives_the_logits_of_a_whole_pass(architecture, changes):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **SMALL, **changes)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    cache, tokens = (
        PrefixCache(model),
        [5 + n * n % 500 for n in range(600 if architecture == "mistral" else 99)],
    )
    fork = [*tokens[:90], 9]
    with torch.inference_mode():
        for some in (tokens[:30], tokens, fork, [*fork, 8], [*fork, 7, 6], [*tokens[:9], 3, 4]):
            whole = model(torch.tensor([some])).logits[0, -1].numpy()
            assert cache.next_logits(some) == pytest.approx(whole, abs=0.01)


def test_a_chat_model_that_also_reads_images_is_not_an_encoder(tiny_mistral, tmp_path):
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "head_dim": 8}
    config = transformers.Mistral3Config(
        text_config={"model_type": "mistral", **SMALL},
        vision_config={"model_type": "pixtral", "num_attention_heads": 2, **vision},
    )
    transformers.Mistral3ForConditionalGeneration(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny_mistral).save_pretrained(tmp_path)
    assert is_generative(str(tmp_path))
    chat = local.LocalChat(str(tmp_path), RunSettings())
    (answer,) = chat.answer(Conversation("Answer.", [], "[a-z]{5}"), [("One", 9)])
    assert len(answer.text) == 5


def test_ollama_is_sent_the_context_length_and_may_not_truncate(train, chat_server):
    chat_server.pages = {"/api/version": {"version": "0.24.0"}, "/api/tags": {"models": []}}
    result = train(model_arguments={"server": chat_server.url, "context_length": 9000})
    request = chat_server.requests[0]
    assert (request["path"], request["options"]["num_ctx"]) == ("/api/chat", 9000)
    assert request["truncate"] is request["think"] is False
    assert result.scores.overall.f1 > 0.9


def test_capitals_and_numbers_fit_in_llama_cpps_context(train, chat_server, backbone):
    chat_server.pages = {"/props": {"default_generation_settings": {"n_ctx": 1024}}}
    model = ner_tools.load_model(train(), model_arguments={"server": chat_server.url})
    chat_server.requests.clear()
    chat_server.reply = lambda _: '{"Crime": ["THEFT"]}'
    (found,) = model.predict(["THEFT RPTD 03/22/2025 VEH WI-4471X SUSP FLED NB. " * 60])
    assert len(found) == 60
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    for request in chat_server.requests:
        prompt = tokenizer.apply_chat_template(request["messages"], tokenize=False)
        assert len(tokenizer(prompt).input_ids) + request["max_tokens"] <= 1024


@pytest.mark.parametrize(
    "thinking", [{"content": None, "reasoning_content": "Hm"}, {"content": "<think>Hm"}]
)
def test_a_model_that_must_reason_is_given_room(ask, chat_server, thinking):
    def reply(_):
        if chat_server.requests[-1]["max_tokens"] < 1000:
            return 200, {"choices": [{"message": thinking, "finish_reason": "length"}]}
        return '<think>Hm, {"Crime": []}?</think>\n{"Crime": ["theft"]}'

    chat_server.reply = reply
    for _ in range(2):
        assert values_of(ask.predict([ONE_ADDRESS])[0]) == [("Crime", "theft")]
    assert len(chat_server.requests) == 3


def test_a_switch_that_the_server_refuses_is_dropped(ask, chat_server):
    refusal = 400, {"error": {"message": "Unrecognized argument: chat_template_kwargs"}}
    chat_server.reply = lambda _: (
        refusal if "chat_template_kwargs" in chat_server.requests[-1] else '{"Crime": ["theft"]}'
    )
    assert values_of(ask.predict([ONE_ADDRESS])[0]) == [("Crime", "theft")]


@pytest.mark.parametrize("echo", ["", f": '{ONE_ADDRESS}'", " {'input': 'Officers'}"])
def test_a_bad_request_is_explained_without_the_text_and_not_repeated(ask, chat_server, echo):
    chat_server.reply = lambda _: (400, {"error": {"message": f"Prompt is too long{echo}"}})
    (found,) = ask.predict([ONE_ADDRESS])
    assert "400 Bad Request (Prompt is too long" in found.reason
    assert "Officers" not in found.reason
    assert len(chat_server.requests) == 1


def test_a_server_that_is_loading_is_waited_for(ask, chat_server):
    chat_server.reply = lambda text: (
        503 if len(chat_server.requests) < 30 else chat_server.known_values(text)
    )
    assert ("Crime", "theft") in values_of(ask.predict([ONE_ADDRESS])[0])
    chat_server.reply = lambda _: 503
    with pytest.raises(ModelError, match="loaded its model"):
        ask.predict([ONE_ADDRESS])


def test_an_in_house_certificate_is_trusted_once_it_is_named(train, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext".split()
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*command, "subjectAltName=IP:127.0.0.1", *files], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ChatServer(tls) as server:
        with pytest.raises(ModelError, match="REQUESTS_CA_BUNDLE"):
            train(model_arguments={"server": server.url})
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        assert train(model_arguments={"server": server.url}).scores.overall.f1 > 0.9


def test_descriptions_alone_make_a_model(train, chat_server, tmp_path, log):
    rows = [["label", "Description"], ["Address", "A street address"], ["Crime", "An offence"]]
    (tmp_path / "labels").mkdir()
    table = write_csv(tmp_path / "labels/labels.csv", *rows)
    result = train(table.parent, progress=log)
    model = ner_tools.load_model(result, model_arguments={"server": chat_server.url})
    chat_server.reply = lambda _: '{"Address": ["212 Elm St"], "Crime": ["theft"]}'
    assert values_of(model.predict([ONE_ADDRESS])[0]) == [
        ("Crime", "theft"),
        ("Address", "212 Elm St"),
    ]
    (turn,) = chat_server.requests[-1]["messages"]
    assert "- Crime: An offence" in turn["content"]
    assert model.address_entity == "Address"
    assert "holds the text" not in log.text()
    with pytest.raises(ParameterError, match="Choose a chat model"):
        train(table, model_backbone="cnn", model_arguments=None)
    with pytest.raises(InputError, match="row 4, needs both"):
        train(write_csv(table, *rows, ["Weapon", ""]))


def test_a_chat_model_is_recognised_in_a_folder(train, tiny_mistral, tmp_path):
    records = [{"text": f"Fire {n} in Dover", "labels": [[10, 15, "Town"]]} for n in range(4)]
    result = train(
        write_jsonl(tmp_path / "few.jsonl", records),
        model_backbone=tiny_mistral,
        model_arguments=None,
    )
    assert result.history is None
    assert ner_tools.load_model(result).labels == ["Town"]


def test_too_little_memory_is_found_before_loading(tiny_mistral, monkeypatch):
    monkeypatch.setattr(local.psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(ModelError, match=r"needs about .* Ollama"):
        local.LocalChat(str(tiny_mistral), RunSettings())


def test_a_real_small_model_answers_in_shape():
    towns = ["Dover", "Leeds", "Tulsa"]
    examples = [(f"The fire was in {town}.", {"Town": [town]}) for town in towns]
    chat = local.LocalChat(SMALL_MODEL, RunSettings())
    (answer,) = chat.answer(
        conversation_for(["Town", "Weapon"], None, examples), [("The flood was in Boston.", 40)]
    )
    assert json.loads(answer.text) == {"Town": ["Boston"], "Weapon": []}
    written = chat._vocabulary.tokenize_str('{"Town": ["Dover", "Dover')
    closed = chat._without_looping(written, chat._vocabulary.tokenize_str('",'))
    assert chat._vocabulary.decode_str(closed) == '"]'
