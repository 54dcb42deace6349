"""What a running tool tells its caller. The engine itself never prints."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

_SECONDS_BETWEEN_UPDATES = 0.5


@dataclass(frozen=True, slots=True)
class Event:
    """A message, a warning, or a step's progress with the `fraction` of it that is done."""

    kind: Literal["message", "warning", "progress"]
    text: str
    fraction: float = 0.0


Listener = Callable[[Event], None]


def log_event(event: Event) -> None:
    """Send an event to the `ner_tools` logger."""
    levels = {"message": logging.INFO, "warning": logging.WARNING, "progress": logging.DEBUG}
    logging.getLogger("ner_tools").log(levels[event.kind], "%s", event.text)


class Reporter:
    """Turns what the engine has to say into events for one listener."""

    def __init__(
        self, listener: Listener | None = None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._listener = log_event if listener is None else listener
        self._clock = clock

    def message(self, text: str) -> None:
        """Say what is being done."""
        self._listener(Event("message", text))

    def warning(self, text: str) -> None:
        """Say something that the user should check."""
        self._listener(Event("warning", text))

    def steps(self, activity: str, total: int) -> Callable[[int], None]:
        """Start a long activity. Call the result with each further number of steps done."""
        started = shown = self._clock()
        done = 0
        self._listener(Event("progress", activity))

        def advance(n_steps: int) -> None:
            nonlocal done, shown
            done = min(done + n_steps, total)
            now = self._clock()
            if done and (done == total or now - shown >= _SECONDS_BETWEEN_UPDATES):
                shown = now
                text = f"{activity}: {done:,} of {total:,}"
                if done < total:
                    text += f", about {duration((now - started) * (total - done) / done)} left"
                self._listener(Event("progress", text, done / total))

        return advance


#: For work whose messages another part of the run has already given.
SILENT = Reporter(lambda _event: None)


def duration(seconds: float) -> str:
    """Word a length of time in the unit that suits it."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def counted(number: int, noun: str, plural: str = "") -> str:
    """Word a count, as in "1 report" or "1,459 reports"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(examples: Sequence[str], limit: int = 3) -> str:
    """Join the first examples, and mark that there are more."""
    return "; ".join(examples[:limit]) + ("; ..." if len(examples) > limit else "")
