import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ner_tools import Entity
from ner_tools.core.tags import tags_to_spans
from ner_tools.core.words import split_words
from ner_tools.recognizers import decoding
from ner_tools.recognizers.decoding import decode, mostly_opens_inside
from ner_tools.recognizers.lattice import Lattice
from ner_tools.recognizers.networks import Network
from ner_tools.recognizers.spaced_tokens import join_split_entities
from ner_tools.recognizers.training.examples import Example
from ner_tools.recognizers.training.loss import tagging_loss
from ner_tools.recognizers.windows import plan_windows

IOB2 = ["O", "B-A", "I-A", "B-X", "I-X"]


def legal_paths(lattice, length):
    paths = itertools.product(range(len(lattice.labels)), repeat=length)
    return [
        path
        for path in paths
        if lattice.may_start[path[0]]
        and lattice.may_end[path[-1]]
        and lattice.legal[path[:-1], path[1:]].all()
    ]


def total(scores, transitions, path):
    return scores[range(len(path)), path].sum() + transitions[path[:-1], path[1:]].sum()


@pytest.mark.parametrize("tags", [IOB2, ["O", "B-A", "I-A", "L-A", "U-A"], ["A", "O", "X"]])
@pytest.mark.parametrize("seed", range(5))
def test_decoding_equals_trying_every_legal_sequence(tags, seed):
    lattice, chance = Lattice(tags), np.random.default_rng(seed)
    if seed % 2:
        lattice = lattice.with_transitions(chance.normal(0, 1, (len(tags), len(tags))))
    lengths = [3, 5, 2, 4]
    logits = [chance.normal(0, 2, (n, len(tags))).astype(np.float32) for n in lengths]
    empty, *found = decode(lattice, [split_words("w " * n) for n in [0, *lengths]], logits)
    assert empty == []
    for scores, entities in zip(logits, found, strict=True):
        paths = legal_paths(lattice, len(scores))
        weights = np.exp([total(scores, lattice.transitions, path) for path in paths])
        spans = [tags_to_spans(tags[tag] for tag in path) for path in paths]
        best = spans[weights.argmax()]
        chances = [weights[[span in each for each in spans]].sum() / weights.sum() for span in best]
        assert [(e.start // 2, e.end // 2 + 1, e.label) for e in entities] == best
        assert [e.confidence for e in entities] == pytest.approx(chances, abs=1e-4)


@pytest.mark.parametrize("sure_every", [7, 130, 10_000])
def test_a_long_text_decodes_in_parts_as_it_does_whole(monkeypatch, sure_every):
    rng, words = np.random.default_rng(0), [split_words("w " * 600), split_words("w w")]
    lattice = Lattice(IOB2).with_transitions(rng.normal(0, 1, (5, 5)))
    logits = [rng.normal(0, 1, (len(each), 5)).astype(np.float32) for each in words]
    logits[0][np.arange(600) % sure_every < 3, 0] += 15
    whole = decode(lattice, words, logits)
    monkeypatch.setattr(decoding, "_PART_WORDS", 20)
    for found, expected in zip(decode(lattice, words, logits), whole, strict=True):
        assert [(e.start, e.end, e.label) for e in found] == [
            (e.start, e.end, e.label) for e in expected
        ]
        confidences = [e.confidence for e in expected]
        assert [e.confidence for e in found] == pytest.approx(confidences, abs=1e-3)


def test_the_loss_and_its_gradient_equal_a_sum_over_sequences():
    lattice = Lattice(IOB2)
    logits = torch.randn(3, 5, generator=torch.Generator().manual_seed(0), requires_grad=True)
    allowed = torch.tensor([[0, 1, 0, 0, 0], [1, 0, 0, 1, 1], [1, 0, 0, 1, 1]]).bool()
    paths = legal_paths(lattice, 3)
    totals = torch.stack([logits[range(3), path].sum() for path in paths])
    fitting = [bool(allowed[range(3), path].all()) for path in paths]
    expected = (totals.logsumexp(0) - totals[fitting].logsumexp(0)) / 3
    loss = tagging_loss(Network(), lattice, logits, [Example(None, allowed.numpy())])
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(*(torch.autograd.grad(each, logits) for each in (loss, expected)))


def test_a_student_learns_the_teachers_chances_of_whole_sequences():
    lattice, network, chance = Lattice(IOB2), Network(), torch.Generator().manual_seed(0)
    logits, transitions = (torch.randn(n, 5, generator=chance, requires_grad=True) for n in (5, 5))
    taught = torch.randn(5, 5, generator=chance)
    network.transition_scores = lambda: transitions
    expected, examples = 0, []
    for words in (slice(0, 2), slice(2, 5)):
        paths = legal_paths(lattice, words.stop - words.start)
        student, teacher = (
            torch.stack([total(scores[words], steps, path) for path in paths]).log_softmax(0)
            for scores, steps in ((logits, transitions), (taught, torch.zeros(5, 5)))
        )
        expected += (teacher.exp() * (teacher - student)).sum() / 5
        outside = np.eye(5, dtype=bool)[[0] * (words.stop - words.start)]
        examples.append(Example(None, outside, taught[words].numpy()))
    loss = tagging_loss(network, lattice, logits, examples)
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(each, [logits, transitions]) for each in (loss, expected))
    )


def test_a_model_that_learnt_iob1_keeps_its_entities():
    logits = [20 * np.eye(5, dtype=np.float32)[[0, 2, 0, 4, 4]]]
    lattice = Lattice(IOB2, opens_inside=mostly_opens_inside(IOB2, logits))
    (entities,) = decode(lattice, [split_words("in Dover at Elm St")], logits)
    assert [entity.text for entity in entities] == ["Dover", "Elm St"]
    assert not mostly_opens_inside(IOB2, [np.eye(5, dtype=np.float32)[[0, 2, 0, 4, 0, 3, 4]]])


@given(st.lists(st.integers(1, 12), max_size=200), st.integers(14, 80))
def test_windows_fit_and_keep_every_word_once(token_counts, capacity):
    offsets, words = np.cumsum([0, *token_counts]), list(range(len(token_counts)))
    windows = list(plan_windows(offsets, capacity))
    assert all(offsets[span.stop] - offsets[span.start] <= capacity for span, _ in windows)
    assert [word for span, kept in windows for word in words[span][kept]] == words


def test_a_hub_models_entity_ends_at_a_blank_line():
    text = "Flood in Dover \r\n\r\nNew\nEly is dry"
    found = join_split_entities(text, [Entity(9, 26, "LOC", text[9:26])])
    assert (
        [e.text for e in found] == [text[e.start : e.end] for e in found] == ["Dover", "New\nEly"]
    )
