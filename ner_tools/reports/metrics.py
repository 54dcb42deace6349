"""model_metrics.html: scores, the loss curve, the range test and sample results."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..core.documents import Document, Entity
from ..core.history import History
from ..core.scores import Scores
from ..packages.definition import Definition
from .highlights import segments
from .pages import TEMPLATES

_SAMPLES_SHOWN = 8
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
    definition: Definition,
    history: History,
    scores: Scores | None,
    validation: Sequence[Document],
    found: Sequence[Sequence[Entity]],
) -> str:
    """Render the page of a training run."""
    losses = {
        "training": [(epoch.number, epoch.training_loss) for epoch in history.epochs],
        "validation": [
            (epoch.number, epoch.validation_loss)
            for epoch in history.epochs
            if epoch.validation_loss is not None
        ],
    }
    samples = [
        [
            segments(each.text, ((e.start, e.end, e.label) for e in side))
            for side in (each.entities, own)
        ]
        for each, own in zip(validation[:_SAMPLES_SHOWN], found, strict=False)
    ]
    rates = {"training": history.range_test}
    return TEMPLATES.get_template("metrics.html").render(
        name=name,
        definition=definition,
        history=history,
        scores=scores,
        n_validation=len(validation),
        loss_chart=_chart(losses, history.best.number if history.best else 1, logarithmic=False),
        rate_chart=history.range_test and _chart(rates, history.learning_rate, logarithmic=True),
        samples=samples,
    )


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
