import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner_tools.core.documents import Entity, fingerprint
from ner_tools.core.progress import Reporter
from ner_tools.core.scores import Counts, score
from ner_tools.core.tags import spans_to_tags, tags_to_spans
from ner_tools.core.words import split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("LOC:12 Elm St/rear", "LOC : 12 Elm St / rear"),
        ("$1,250.75, then 3rd.", "$ 1,250.75 , then 3rd ."),
        ("at\xa012\r\nOconomowoc\ufeff", "at 12 Oconomowoc"),
        ("在北京abc", "在 北 京 abc"),
        ("cafe\u0301 दिल्ली", "cafe\u0301 दिल्ली"),
        ("", ""),
    ],
)
def test_words(text, words):
    assert split_words(text).strings() == words.split()


@given(st.text())
def test_words_keep_every_letter_and_no_space(text):
    joined = "".join(split_words(text).strings())
    assert list(filter(str.isalnum, joined)) == list(filter(str.isalnum, text))
    assert not any(map(str.isspace, joined))


@pytest.mark.parametrize(
    "tags",
    ["B-A I-A B-A O B-X-Y", "I-A I-A B-A O I-X-Y", "B-A L-A U-A O U-X-Y", "B-A E-A S-A O S-X-Y"],
)
def test_every_tag_scheme_gives_the_same_spans(tags):
    assert tags_to_spans(tags.split()) == [(0, 2, "A"), (2, 3, "A"), (4, 5, "X-Y")]


@given(st.lists(st.sampled_from(["O", "B-A", "I-A", "L-A", "U-B", "I-B", "C"])))
def test_spans_survive_a_round_trip_through_tags(tags):
    spans = tags_to_spans(tags)
    assert tags_to_spans(spans_to_tags(spans, len(tags))) == spans


def test_copies_of_a_text_share_a_fingerprint():
    assert fingerprint("Fire at 12\xa0Elm St.\n") == fingerprint("FIRE  at 12 Elm St")
    assert fingerprint("Fire at 12 Elm St") != fingerprint("Fire at 13 Elm St")


def test_only_an_exact_span_is_a_hit():
    truth = [[Entity(0, 4, "A", ""), Entity(5, 9, "B", "")]]
    scores = score(truth, [[Entity(0, 4, "A", ""), Entity(5, 8, "B", "")]])
    assert scores.by_label == {"A": Counts(1, 0, 0), "B": Counts(0, 1, 1)}
    assert scores.overall.f1 == 0.5


def test_progress_tells_the_time_left(log):
    Reporter(log, clock=iter([0, 60]).__next__).steps("Reading", 100)(25)
    assert (log[-1].text, log[-1].fraction) == ("Reading: 25 of 100, about 3 min left", 0.25)
