"""Whether 10:30, with no a.m. or p.m., is on the 24-hour clock."""

import re
from functools import lru_cache

from .tally import Tally
from .when import Phrase, When

EARLIEST_LIKELY = 7 * 60
_HALF = re.compile(r"\d[ap]\.?m\b", re.IGNORECASE)
_GAP_BEFORE_HALF = re.compile(r"\s(?<=\d\s)(?=[apAP]\.?[mM]\b)")
#: 21:30, 07:30, 21h30, 2130hrs, and a 21.30 that is no date.
_24_HOURS = re.compile(
    r"(?<![\d:.+])(?:0\d|1[3-9]|2[0-3])(?:[:hH][0-5]\d|[0-5]\d[hH]|\.(?:00|1[3-9]|[2-5]\d)(?!\.?\d))"
)


@lru_cache(50_000)
def _votes(word: str) -> list[bool]:
    """Vote True for a word such as 21:30 or 07:30, and False for one such as 07:30pm."""
    return [False] if _HALF.search(word) else [True] * bool(_24_HOURS.search(word))


class Dial(Tally):
    """Counts the clock times that keep to 24 hours, against those with a.m. or p.m."""

    def __init__(self) -> None:
        super().__init__(_votes)

    def note(self, text: str) -> None:
        """Count "07:30 pm" once, as one word."""
        super().note(_GAP_BEFORE_HALF.sub("", text))


def on_dial(phrase: Phrase, run_has_24: bool | None) -> Phrase:
    """Put a phrase's clock times on the 24-hour clock, if all are sure to be so.

    Args:
        phrase: One with a clock time whose style is "either".
        run_has_24: Whether the run's other mentions keep to 24 hours or to 12, if to either.
    """
    ends = [when for when in (phrase.start, phrase.end) if when]
    has_year = any(when.date and when.date.year for when in ends)
    is_utc = any(when.zone == "UTC" for when in ends)
    settled: list[When] = []
    for when in ends:
        if when.part or when.shade:
            return phrase
        if clock := when.clock:
            # Those who leave out "p.m." mostly do so for the afternoon.
            if clock.is_likely_24 or (has_year and clock.minutes >= EARLIEST_LIKELY):
                is_usual = phrase.has_day and clock.minutes >= EARLIEST_LIKELY
                is_24 = is_usual if run_has_24 is None else run_has_24
            else:
                # Those who keep to 24 hours write 07:30, so 7:30 is someone else's.
                is_24 = bool(run_has_24) and clock.minutes >= 10 * 60
            if clock.style != "either" or clock.precision != "minute" or not (is_24 or is_utc):
                return phrase
        settled.append(when._replace(clock=clock and clock._replace(style="24")))
    return Phrase(settled[0], phrase.end and settled[-1], phrase.is_pair)
