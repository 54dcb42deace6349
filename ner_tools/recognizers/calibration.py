"""Make a confidence of 0.9 right about nine times in ten (Platt scaling)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..core.documents import Document, Entity
from ..core.evaluation import judged
from ..packages.definition import Calibration

_LEAST_CHANCE = 1e-4
_NEWTON_STEPS = 50
# The slope and bias that validation texts give for most networks: all are overconfident.
_USUAL_LINE = (0.65, -0.4)


def fit_calibration(
    documents: Sequence[Document], found: Sequence[Sequence[Entity]]
) -> Calibration | None:
    """Learn from validation texts. The fewer their entities, the nearer the usual correction."""
    outcomes = list(judged(documents, found))
    if not outcomes:
        return None
    entities = [entity for entity, _ in outcomes]
    labels = sorted({entity.label for entity in entities})
    # A recognizer that gives no chances of its own gets each label's precision.
    has_chances = any(entity.confidence < 1 for entity in entities)
    odds = _log_odds(entities) * has_chances
    is_label = np.array([entity.label for entity in entities])[:, None] == labels
    inputs = np.column_stack([odds, np.ones(len(odds)), is_label])
    is_right = np.array([right for _, right in outcomes], dtype=float)
    expected = np.array([*(_USUAL_LINE if has_chances else (0.0, 0.0)), *[0.0] * len(labels)])
    spreads = [0.3, 0.5, *[0.3] * len(labels)] if has_chances else [1.0, 2.0, *[1.0] * len(labels)]
    pull = np.power(spreads, -2.0)

    weights = np.zeros(len(expected))
    for _ in range(_NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        slope = inputs.T @ (chances - is_right) + pull * (weights - expected)
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + np.diag(pull)
        weights -= 0.5 * np.linalg.solve(curvature, slope)
    steepness, bias, *biases = weights.round(4).tolist()
    return Calibration(max(steepness, 0.0), bias, dict(zip(labels, biases, strict=True)))


def calibrate(calibration: Calibration | None, found: Sequence[list[Entity]]) -> None:
    """Replace each text's entities by ones with calibrated confidence."""
    if calibration is None:
        return
    entities = [entity for each in found for entity in each]
    biases = [calibration.label_biases.get(entity.label, 0.0) for entity in entities]
    odds = calibration.slope * _log_odds(entities) + calibration.bias + biases
    chances = iter((1 / (1 + np.exp(-odds))).round(6).tolist())
    for each in found:
        each[:] = [Entity(e.start, e.end, e.label, e.text, next(chances)) for e in each]


def _log_odds(entities: Sequence[Entity]) -> NDArray[np.float64]:
    chances = np.clip([entity.confidence for entity in entities], _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    odds: NDArray[np.float64] = chances / (1 - chances)
    return np.log(odds)
