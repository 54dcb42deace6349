from types import SimpleNamespace

import pytest
import torch

from ner_tools.core.documents import Document
from ner_tools.core.tags import tags_for
from ner_tools.recognizers.training.blending import blend


def blended(labels, fit_at, n_new=10, n_seen=90):
    """Blend weights of 0 with weights of 1, so that each shows its share."""
    earlier = SimpleNamespace(
        definition=SimpleNamespace(learnt_labels=["Crime"]), seen_texts=lambda: set(range(n_seen))
    )
    texts = [Document(f"Report {i}") for i in range(n_new)]
    job = SimpleNamespace(earlier=earlier, tags=tags_for(labels), training=texts)
    old = [torch.zeros(2), torch.zeros(len(job.tags))]
    new = [each + 1 for each in old]
    return blend(job, old, new, lambda weights: fit_at(weights[0][0].item()))


@pytest.mark.parametrize(("n_new", "expected"), [(10, 0.3), (135, 0.6), (900, 1.0)])
def test_new_weights_count_by_their_share_of_the_texts(n_new, expected):
    (body, _), share = blended(["Crime"], lambda _: {"Crime": 1.0}, n_new)
    assert share == pytest.approx(expected)
    assert body.tolist() == pytest.approx([expected] * 2)


def test_a_new_label_keeps_its_own_rows_and_takes_the_share_that_it_needs():
    def fit_at(share):
        return {"Crime": 1.0, "Weapon": 1.0 if share > 0.6 else 0.85}

    (_, head), share = blended(["Crime", "Weapon"], fit_at)
    n_old = len(tags_for(["Crime"]))
    assert share == pytest.approx(0.7)
    assert head.tolist() == pytest.approx([0.7] * n_old + [1.0] * (len(head) - n_old))


def test_a_blend_that_does_not_fit_the_new_texts_is_dropped():
    (body, _), share = blended(["Crime"], lambda share: {"Crime": float(share == 1)})
    assert (body.tolist(), share) == ([1, 1], 1)
