"""Which of two ways of writing a run keeps to."""

from collections.abc import Callable

#: One way is the run's if the other has at most this share of its votes, which are then slips.
_MOST_SLIPS = 0.1


class Tally:
    """Counts the votes that `votes` gives each word.

    Attributes:
        verdict: The way of nearly all votes, or None if there are none or both ways have many.
    """

    def __init__(self, votes: Callable[[str], list[bool]]) -> None:
        self._votes = votes
        self._counts = [0, 0]
        self.has_votes = False
        self.verdict: bool | None = None

    def note(self, text: str) -> None:
        """Count the words of a mention or a reference date."""
        counts = self._counts
        for word in text.split():
            for vote in self._votes(word):
                counts[vote] += 1
                if vote is not self.verdict:
                    self.has_votes = True
                    is_clear = min(counts) < _MOST_SLIPS * max(counts)
                    self.verdict = counts[True] > counts[False] if is_clear else None
