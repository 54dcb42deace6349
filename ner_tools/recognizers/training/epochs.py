"""Stop when training gains no more, and keep the best epoch."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ...core.history import Epoch, History
from ...core.progress import Reporter

_Weights = TypeVar("_Weights")


def keep_best_epoch(
    epochs: Iterable[Epoch],
    n_epochs: int,
    history: History,
    snapshot: Callable[[], _Weights],
    restore: Callable[[_Weights], object],
    *,
    typical_epochs: int,
    stop_early: bool,
    reporter: Reporter,
) -> None:
    """Run the epochs into `history`, and end with the weights of the best.

    Args:
        typical_epochs: The most that the backbone is likely to need, which bounds the patience.
    """
    patience = max(min(n_epochs, typical_epochs) // 4, 2)
    best_weights = None
    for epoch in epochs:
        history.epochs.append(epoch)
        reporter.message(_describe(epoch))
        if is_best(epoch, history.epochs):
            history.best = epoch
            best_weights = snapshot() if epoch.number < n_epochs else None
        if stop_early and epoch.number < n_epochs and stalled(history.epochs, patience):
            reporter.message(f"Stopping early: no gain for {patience} epochs.")
            break
    if best_weights is not None and history.best:
        restore(best_weights)
        reporter.message(f"Keeping epoch {history.best.number}, the best.")


def _f1(epoch: Epoch) -> float:
    return epoch.scores.overall.f1 if epoch.scores else 0.0


def is_best(epoch: Epoch, epochs: list[Epoch]) -> bool:
    """Tell whether the latest epoch has the best validation F1.

    A gap within its 95% interval is a tie, and the epoch that learnt longer wins. On ten
    validation reports, an early epoch may lead by six points and be the worse model.
    """
    interval = epoch.scores.overall.f1_interval if epoch.scores else ()
    return max([_f1(epoch), *interval]) >= max(map(_f1, epochs))


def stalled(epochs: list[Epoch], patience: int) -> bool:
    """Tell whether the last epochs have improved neither the validation F1 nor its loss."""
    earlier, recent = epochs[:-patience], epochs[-patience:]
    if not earlier or recent[-1].scores is None:
        return False

    def min_loss(some: list[Epoch]) -> float:
        return min(epoch.validation_loss or 0.0 for epoch in some)

    better_f1 = max(map(_f1, recent)) > max(map(_f1, earlier))
    return not better_f1 and min_loss(recent) > min_loss(earlier) - 0.001


def _describe(epoch: Epoch) -> str:
    text = f"Epoch {epoch.number}: training loss {epoch.training_loss:.3f}"
    if epoch.validation_loss is not None:
        text += f", validation loss {epoch.validation_loss:.3f}"
    return f"{text}, F1 {_f1(epoch):.3f}" if epoch.scores else text
