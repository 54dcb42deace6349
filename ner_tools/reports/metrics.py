"""The page of a model's scores and mistakes, which Train, Distill and Evaluate all write."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ..core.documents import Document, Entity
from ..core.evaluation import Evaluation
from ..core.history import History
from .highlights import segments
from .pages import TEMPLATES

_MISTAKEN_TEXTS_SHOWN, _RIGHT_TEXTS_SHOWN = 40, 3
_MOST_CHARACTERS_SHOWN = 20_000
_Points = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class _Chart:
    """Lines in a box of 400 by 200, and the labels of its axes."""

    lines: dict[str, list[tuple[float, float]]]
    x_ticks: list[tuple[float, str]]
    marker: float
    top: float


def metrics_page(
    name: str,
    notes: Sequence[str],
    evaluation: Evaluation | None,
    documents: Sequence[Document],
    found: Sequence[Sequence[Entity]],
    history: History | None = None,
) -> str:
    """Render the page. `notes` are paragraphs that stand before the scores."""
    pairs = list(zip(documents, found, strict=True))
    mistaken = [pair for pair in pairs if _spans(pair[0].entities) != _spans(pair[1])]
    right = (pair for pair in pairs if pair[1] and _spans(pair[0].entities) == _spans(pair[1]))
    shown = [*mistaken[:_MISTAKEN_TEXTS_SHOWN], *islice(right, _RIGHT_TEXTS_SHOWN)]
    return TEMPLATES.get_template("metrics.html").render(
        name=name,
        notes=notes,
        evaluation=evaluation,
        history=history,
        loss_chart=history and _loss_chart(history),
        rate_chart=history
        and history.range_test
        and _chart({"training": history.range_test}, history.learning_rate, logarithmic=True),
        n_mistaken=len(mistaken),
        n_mistaken_shown=min(len(mistaken), _MISTAKEN_TEXTS_SHOWN),
        samples=[
            (
                each.origin,
                _marked(each.text, each.entities, own),
                _marked(each.text, own, each.entities),
            )
            for each, own in shown
        ],
    )


def _spans(entities: Sequence[Entity]) -> list[tuple[int, int, str]]:
    return [(entity.start, entity.end, entity.label) for entity in entities]


def _marked(
    text: str, entities: Sequence[Entity], others: Sequence[Entity]
) -> list[tuple[str, str, bool]]:
    """Cut a text into pieces: each with its label, and whether the other side agrees."""
    agreed = set(_spans(others))
    spans = [span for span in _spans(entities) if span[1] <= _MOST_CHARACTERS_SHOWN]
    verdicts = (span in agreed for span in spans)
    shown = text[:_MOST_CHARACTERS_SHOWN] + " ..." * (len(text) > _MOST_CHARACTERS_SHOWN)
    return [
        (piece, label, bool(label) and next(verdicts)) for piece, label in segments(shown, spans)
    ]


def _loss_chart(history: History) -> _Chart:
    losses = {
        "training": [(epoch.number, epoch.training_loss) for epoch in history.epochs],
        "validation": [
            (epoch.number, epoch.validation_loss)
            for epoch in history.epochs
            if epoch.validation_loss is not None
        ],
    }
    return _chart(losses, history.best.number if history.best else 1, logarithmic=False)


def _chart(series: Mapping[str, _Points], marked: float, *, logarithmic: bool) -> _Chart:
    xs = sorted({x for points in series.values() for x, _ in points})
    top = max(y for points in series.values() for _, y in points) or 1.0

    def across(x: float) -> float:
        low, value, high = (math.log(v) if logarithmic else v for v in (xs[0], x, xs[-1]))
        return round(400 * (value - low) / (high - low or 1), 1)

    lines = {
        name: [(across(x), round(200 - 200 * y / top, 1)) for x, y in points]
        for name, points in series.items()
        if points
    }
    ticks = [(across(x), f"{x:.0e}" if logarithmic else str(x)) for x in xs[:: len(xs) // 6 + 1]]
    return _Chart(lines, ticks, across(marked), top)
