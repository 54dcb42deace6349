import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

import ner_tools
from ner_tools.core.words import split_words
from ner_tools.packages.definition import Tokenization
from ner_tools.recognizers.cpu import conversion
from ner_tools.recognizers.transformer.hub import fetch_tokenizer
from ner_tools.recognizers.transformer.subwords import SubwordEncoder

from ..helpers import ONE_CORE, TOWN, values_of, write_jsonl

WORDPIECE, BYTE_LEVEL, SENTENCEPIECE = (
    "dslim/bert-base-NER",
    "distilroberta-base",
    "FacebookAI/xlm-roberta-base",
)
TEXTS = [
    "The victim's car (a 2019 Kia), worth £5,000, was at 12 Elm St., at 9 p.m.",
    "警方在北京市朝阳区建国路88号发现了嫌疑人。",
    "Die Feuerwehr löschte den Brand in der Müller-Breslau-Straße 3a.",
    "東京タワーの近くで火事 🔥 เกิดเหตุที่กรุงเทพ",
]


@pytest.fixture(scope="module", params=[WORDPIECE, BYTE_LEVEL, SENTENCEPIECE])
def tokenizer(request):
    return Tokenizer.from_str(fetch_tokenizer(request.param).backend_tokenizer.to_str())


@pytest.mark.parametrize("text", TEXTS)
def test_the_tokens_are_those_of_the_whole_text(tokenizer, text):
    expected, words = tokenizer.encode(f" {text}"), split_words(text)
    for spaced in (text, text.replace(" ", "\xa0 \r\n")):
        ((window,),) = SubwordEncoder(tokenizer, 128).windows([split_words(spaced)])
        assert window.ids.tolist() == expected.ids
    for start, row in zip(words.starts + 1, window.word_rows, strict=True):
        assert expected.offsets[row][0] <= start < expected.offsets[row][1]
        assert expected.tokens[row] not in ("▁", "Ġ")


def test_windows_give_every_word_one_output_of_a_token_of_text(tokenizer):
    @given(st.lists(st.sampled_from([*TEXTS, *"\u0301\ufffd ▁.,中a", "[SEP]", "</s>", "xq" * 50])))
    def check(parts):
        words = split_words("".join(parts))
        (windows,) = SubwordEncoder(tokenizer, 16, Tokenization.TEXT_WITH_INNER_HEAD).windows(
            [words]
        )
        covered = [i for each in windows for i in range(len(words))[each.words][each.kept]]
        assert covered == list(range(len(words)))
        for window in windows:
            assert len(window.ids) <= 16
            assert len(window.word_rows) == window.words.stop - window.words.start
            assert np.isin(window.word_rows // 2, range(1, len(window.ids) - 1)).all()
            assert window.ids[-1] not in window.ids[1:-1]

    check()


@pytest.mark.parametrize("written", [str.upper, str.lower])
def test_a_text_in_one_letter_case_gets_the_tokens_of_the_ordinary_one(tokenizer, written):
    text = "The man's car was found in Boston. He told the FBI that it had been taken."
    encoder = SubwordEncoder(tokenizer, 64, recases=True)
    (window,), (expected,) = encoder.windows([split_words(written(text)), split_words(text)])
    assert window.ids.tolist() == expected.ids.tolist() == tokenizer.encode(f" {text}").ids


def test_only_a_long_run_of_capitals_within_a_text_is_respelt(tokenizer):
    text = "John DOE of NEW YORK wrote: the car was found in Boston with no keys"
    ((window,),) = SubwordEncoder(tokenizer, 64, recases=True).windows(
        [split_words(text[:28] + text[28:].upper())]
    )
    assert window.ids.tolist() == tokenizer.encode(f" {text}").ids


def test_version_1_packages_keep_their_tokens(tokenizer):
    pieces = [" at", " St", ".", ",", " 北", "京"]
    ((window,),) = SubwordEncoder(tokenizer, 64, Tokenization.WORDS).windows(
        [split_words("".join(pieces))]
    )
    expected = [i for piece in pieces for i in tokenizer.encode(piece).ids[1:-1]]
    assert window.ids[1:-1].tolist() == expected


@pytest.mark.parametrize("make_trainable", [True, False])
def test_an_entity_may_end_inside_a_token(tmp_path, monkeypatch, make_trainable):
    monkeypatch.setattr(conversion, "_MAX_WORDS", 1)
    tokenizer = fetch_tokenizer(BYTE_LEVEL)
    assert ".," in tokenizer.tokenize("Elm St., then")
    tokenizer.save_pretrained(tmp_path / "b")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    torch.manual_seed(0)
    config = transformers.RobertaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / "b")
    records = [
        {"text": f"Unit {n} at Elm St., then home", "labels": [[11, 18, "Street"]]}
        for n in range(10, 40)
    ]
    result = ner_tools.train_entity_recognition_model(
        write_jsonl(tmp_path / "l.jsonl", records),
        tmp_path / "m",
        model_backbone=tmp_path / "b",
        max_epochs=5,
        learning_rate=0.01,
        make_trainable=make_trainable,
        env=ONE_CORE,
    )
    (found,) = ner_tools.load_model(result).predict(["Unit 77 at Elm St., then home"])
    assert values_of(found) == [("Street", "Elm St.")]


def test_a_backbone_with_only_a_sentencepiece_file_has_a_tokenizer(tmp_path):
    import sentencepiece

    texts = (each.text for each in ner_tools.read_labelled(TOWN / "labelled"))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=texts, model_prefix=tmp_path / "spm", vocab_size=150, minloglevel=2
    )
    transformers.DebertaV2Config().save_pretrained(tmp_path)
    assert "".join(fetch_tokenizer(tmp_path).tokenize("Elm St")) == "▁Elm▁St"
