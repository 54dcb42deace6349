"""What the pages share. Templates escape every value, so a report's text stays text."""

from collections.abc import Iterable

import jinja2

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def segments(text: str, spans: Iterable[tuple[int, int, str]]) -> list[tuple[str, str]]:
    """Cut a text at its ordered spans into pieces, each with its label or an empty one."""
    pieces, position = [], 0
    for start, end, label in spans:
        pieces += [(text[position:start], ""), (text[start:end], label)]
        position = end
    return [piece for piece in (*pieces, (text[position:], "")) if piece[0]]
