"""A text with its entities marked."""

from collections.abc import Iterable


def segments(text: str, spans: Iterable[tuple[int, int, str]]) -> list[tuple[str, str]]:
    """Cut a text at its ordered spans into pieces, each with its label or an empty one."""
    pieces, position = [], 0
    for start, end, label in spans:
        pieces += [(text[position:start], ""), (text[start:end], label)]
        position = end
    return [piece for piece in (*pieces, (text[position:], "")) if piece[0]]
