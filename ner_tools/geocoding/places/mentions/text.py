"""A text, with the gazetteer's reading of any stretch of it."""

import re
from functools import cached_property

from ...offsets import Offset, find_offsets
from ..descriptions import Descriptions
from ..namesakes import Namesakes
from ..nesting import Reading
from ..words import folded_in_place

#: Offsets in code points, end exclusive.
Span = tuple[int, int]

LOOK_BACK = 60


class Text:
    """A text as it was `written`, and `plain`: folded, with every character at its offset."""

    def __init__(self, written: str, descriptions: Descriptions) -> None:
        self.written, self.plain = written, folded_in_place(written)
        self.descriptions = descriptions

    def __getitem__(self, span: Span) -> str:
        return self.written[span[0] : span[1]]

    @cached_property
    def offsets(self) -> list[Offset]:
        """Each distance that it states from a place, in order."""
        return find_offsets(self.written)

    def reading(self, *spans: Span) -> Reading:
        """Read one span, or several as if commas stood between them."""
        return self.descriptions.read(", ".join(self[span] for span in spans))

    def namesakes(self, span: Span) -> Namesakes:
        """Return the places that a span may mean."""
        return self.reading(span).namesakes

    def is_known(self, span: Span) -> bool:
        """Tell whether a span may mean any of the gazetteer's places."""
        return bool(self.namesakes(span).places)

    def before(self, pattern: re.Pattern[str], end: int, floor: int = 0) -> re.Match[str] | None:
        """Find a pattern that ends in `$` in the few folded words before an offset."""
        return pattern.search(self.plain, max(end - LOOK_BACK, floor), end)
