"""Where a text names places: a model's entities, mended, with the forms that models miss."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain

from ....core.occurrences import find_values
from ....core.words import split_words
from ..descriptions import Descriptions
from ..keys import folded
from ..words import AND
from .overlooked import OverlookedNames
from .text import Span, Text
from .widening import widened

__all__ = ["MentionReader", "Span"]

_JOINER = re.compile(rf"\s*[-/&]\s*|\s+{AND}\s+|\s*#")


class MentionReader:
    """Turns a text's address entities into the spans to look up in a gazetteer."""

    def __init__(self, descriptions: Descriptions) -> None:
        self._descriptions = descriptions
        self._overlooked = OverlookedNames(descriptions)

    def spans(self, written: str, entities: Sequence[Span]) -> list[Span]:
        """Return spans that do not overlap, in order."""
        text = Text(written, self._descriptions)
        whole = _apart(sorted(_whole_words(written, span) for span in entities))
        spans = [part for span in whole for part in _split(text, span)]
        # An entity that the gazetteer cannot read gives way to a hashtag that it can.
        known = filter(text.is_known, spans)
        tags, unmarked = self._overlooked.in_hashtags(text), self._overlooked.in_prose(text)
        readable = sorted([*known, *tags], key=lambda span: span[0] - span[1])
        anchors = self._overlooked.after_offsets(text)
        return widened(text, _apart([*readable, *spans, *unmarked, *anchors]))

    def doubtful_spans(self, written: str, addresses: Sequence[str]) -> list[Span]:
        """Return the other names that are places only if a run bears them out."""
        text = Text(written, self._descriptions)
        known = folded("\n".join(addresses))
        parts = {part.strip() for part in re.split("[,\n]", known)}
        new = [s for s in self._overlooked.capitalised(text) if folded(text[s]) not in parts]
        if any(folded(text[span]) in known for span in new):
            # A name is part of a longer address only where that address stands.
            marked = _apart(chain.from_iterable(find_values(split_words(written), addresses)))
            new = sorted(set(_apart([*marked, *new])).difference(marked))
        # Of a name that recurs, the first mention is kept.
        return sorted({text[span]: span for span in reversed(widened(text, new))}.values())


def _split(text: Text, span: Span) -> list[Span]:
    """Part "Paris-London" and "Nelson & Wellington", if the whole is no name."""
    joiners = list(_JOINER.finditer(text.plain, *span))
    if not joiners or text.is_known(span):
        return [span]
    edges = [span[0], *(edge for joiner in joiners for edge in joiner.span()), span[1]]
    parts = [part for part in zip(edges[::2], edges[1::2], strict=True) if part[0] < part[1]]
    are_places = (text.namesakes(part).known_share > 0.5 for part in parts)
    # A hyphen is as often part of one name, so then both halves must be places.
    is_hyphenated = any(joiner[0] == "-" for joiner in joiners)
    return parts if parts and (all if is_hyphenated else any)(are_places) else [span]


def _whole_words(text: str, span: Span) -> Span:
    """Leave out a hash sign, and complete a word that a model cut in two."""
    start, end = span
    start += text[start : start + 1] == "#" and end - start > 1

    def is_cut(at: int) -> bool:
        pair = text[at - 1 : at + 1] if at else ""
        return len(pair) == 2 and pair.isalpha() and pair[1].islower()

    while is_cut(start):
        start -= 1
    while is_cut(end):
        end += 1
    return start, end


def _apart(spans: Iterable[Span]) -> list[Span]:
    """Drop each span that overlaps an earlier one, and sort the rest."""
    kept: list[Span] = []
    for span in spans:
        at = bisect_right(kept, span)
        if (not at or kept[at - 1][1] <= span[0]) and (at == len(kept) or span[1] <= kept[at][0]):
            kept.insert(at, span)
    return kept
