"""The text of a PDF, as its writer typed it."""

import io
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise

from ..core.errors import InputError

# A line of at least this share of the longest was ended by the margin, not by the writer.
_FULL_LINE = 0.7
_EVERYWHERE = (-1e9, -1e9, 1e9, 1e9)
# PDFium joins a word that is hyphenated across lines, and marks the place.
_LINE_END_HYPHENS = str.maketrans("\x02\ufffe", "--")
_PDFIUM_IN_USE = threading.Lock()


def pdf_text(data: io.BytesIO, name: str) -> str:
    """Return the text of the pages, with what was typed into any form fields."""
    with _PDFIUM_IN_USE:
        text = "\n".join(_pages(data.getvalue()))
    if not text.strip():
        raise InputError(f"{name} holds no text, and may be a scan. Run OCR on it first.")
    return _unwrapped(text.splitlines()).translate(_LINE_END_HYPHENS)


def _pages(content: bytes) -> Iterator[str]:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(content)) as document:
        document.init_forms()
        for number in range(len(document)):
            if document.formenv:
                with closing(document[number]) as page:
                    page.flatten()
            with closing(document[number]) as page:
                yield page.get_textpage().get_text_bounded(*_EVERYWHERE)


def _unwrapped(lines: list[str]) -> str:
    """Join wrapped lines, so that a value reads the same wherever the margin fell."""
    lines = [line.rstrip() for line in lines]
    full = _FULL_LINE * max(len(part) for line in lines for part in line.split("\x02"))
    pieces = []
    for line, following in pairwise([*lines, ""]):
        pieces += [line, " " if following and len(line.rpartition("\x02")[2]) >= full else "\n"]
    return "".join(pieces[:-1])
