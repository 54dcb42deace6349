"""The line charts of a training run."""

from dataclasses import dataclass

from ..core.history import History


@dataclass(frozen=True)
class Chart:
    """Lines in a box of 400 by 200, and the labels of its axes."""

    lines: dict[str, list[tuple[float, float]]]
    x_ticks: list[tuple[float, str]]
    marker: float
    top: float


def loss_chart(history: History) -> Chart:
    """Plot the losses by epoch, and mark the epoch that was kept."""
    losses: dict[str, list[tuple[int, float]]] = {
        "training": [(epoch.number, epoch.training_loss) for epoch in history.epochs],
        "validation": [
            (epoch.number, epoch.validation_loss)
            for epoch in history.epochs
            if epoch.validation_loss is not None
        ],
    }
    xs = [epoch.number for epoch in history.epochs]
    top = max(y for points in losses.values() for _, y in points) or 1.0

    def across(x: float) -> float:
        return round(400 * (x - xs[0]) / (xs[-1] - xs[0] or 1), 1)

    lines = {
        name: [(across(x), round(200 - 200 * y / top, 1)) for x, y in points]
        for name, points in losses.items()
        if points
    }
    ticks = [(across(x), str(x)) for x in xs[:: len(xs) // 6 + 1]]
    return Chart(lines, ticks, across(history.best.number if history.best else 1), top)
