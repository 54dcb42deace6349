"""End further training between the earlier weights and the new, as a few texts undo much.

Sixteen reports without a weapon are enough to erase that label, which no new text rehearses.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean

from torch import Tensor

from ...core.documents import fingerprint
from ...core.tags import tags_for
from .job import TrainingJob

_LEAST_SHARE, _LEAST_FOR_NEW_LABEL, _MOST_SHARE, _STEP = 0.3, 0.5, 0.85, 0.2
# A blend must fit the new texts nearly as well as the new weights do, and each new label too.
_LEAST_FIT = 0.9
# For a model that does not say what it has learnt from.
_ASSUMED_TEXTS = 100


def blend(
    job: TrainingJob,
    old: Sequence[Tensor],
    new: Sequence[Tensor],
    fit_of: Callable[[Sequence[Tensor]], Mapping[str, float]],
) -> tuple[Sequence[Tensor], float]:
    """Return the weights to keep, and the share that the new ones have in them.

    Args:
        fit_of: Gives each label's F1 on the training texts, with some weights.
    """
    assert job.earlier
    known = job.earlier.definition.learnt_labels
    n_tags, n_old_tags = len(job.tags), len(tags_for(known))
    share = max(_share_of_texts(job), _LEAST_FOR_NEW_LABEL if n_tags > n_old_tags else _LEAST_SHARE)

    def mixed() -> Iterator[Tensor]:
        for before, after in zip(old, new, strict=True):
            weight = before.lerp(after, share)
            # A new tag's row had nothing to keep.
            if len(weight) == n_tags:
                weight[n_old_tags:] = after[n_old_tags:]
            yield weight

    best = fit_of(new) if share < _MOST_SHARE else {}
    while best and share < _MOST_SHARE:
        fit = fit_of(weights := list(mixed()))
        is_learnt = all(fit[label] >= _LEAST_FIT * best[label] for label in best.keys() - known)
        if is_learnt and fmean(fit.values()) >= _LEAST_FIT * fmean(best.values()):
            return weights, share
        share += _STEP
    return new, 1.0


def _share_of_texts(job: TrainingJob) -> float:
    """Return the new texts' share of all that the model has learnt."""
    new = {fingerprint(document.text) for document in job.training}
    seen = job.earlier.seen_texts() if job.earlier else set()
    return len(new) / (len(new | seen) if seen else len(new) + _ASSUMED_TEXTS)
