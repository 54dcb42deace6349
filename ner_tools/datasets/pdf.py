"""The pages of a PDF: their text as it was typed, or their picture if they are scans."""

import ctypes
import re
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

from ..core.errors import InputError
from .markup import CELL_SEPARATOR
from .ocr import PAGE_PIXELS
from .pdf_layout import laid_out

# A line of at least this share of the longest was ended by the margin, not by the writer.
_FULL_LINE = 0.7
# A scan may bear a little real text: a page number, a stamp or a fax's header.
_MOST_STAMP_CHARACTERS = 200
_LOGO_SHARE, _LEAST_SCAN_SHARE, _PAGE_SHARE = 0.1, 0.25, 0.9
_MOST_PIXELS_A_POINT = 300 / 72
# PDFium joins a word that is hyphenated across lines, and marks the place.
_LINE_END_HYPHEN = "\ufffe"
_MARGIN = re.compile(f"{_LINE_END_HYPHEN}|{re.escape(CELL_SEPARATOR)}")
_PDFIUM_IN_USE = threading.Lock()


class Page(NamedTuple):
    """A page's own text, its picture as a PIL image if it is a scan, and what else it holds."""

    text: str
    scan: Any = None
    unread: Sequence[str] = ()


def pdf_pages(name: str, content: bytes) -> Generator[Page, None, None]:
    """Yield the pages, with what was typed into any form fields or text boxes."""
    import pypdfium2
    from pypdfium2 import raw

    names = {raw.FPDF_ANNOT_TEXT: "comment", raw.FPDF_ANNOT_FILEATTACHMENT: "attached file"}
    with _PDFIUM_IN_USE, closing(pypdfium2.PdfDocument(content)) as document:
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            # Its only page asks for another viewer.
            raise InputError(f"{name} is an XFA form. Open it in Acrobat, and print it to PDF.")
        yield Page("", unread=["attached file"] * document.count_attachments())
        document.init_forms()
        for number in range(len(document)):
            with closing(document[number]) as page:
                unread = [names[kind] for kind, _ in _annotations(page) if kind in names]
                if document.formenv:
                    page.flatten()
            with closing(document[number]) as page:
                text = laid_out(page.get_textpage())
                scan = _rendered(page) if _is_scan(page, text.strip()) else None
                if scan is None:
                    # A picture of the whole page lies behind its text: a scan that was read.
                    shares = _picture_shares(page)
                    unread += ["picture" for each in shares if _LOGO_SHARE < each < _PAGE_SHARE]
                # A form without fields is filled in by typing onto it.
                typed = (own for kind, own in _annotations(page) if kind == raw.FPDF_ANNOT_FREETEXT)
                yield Page("\n".join(filter(None, [text, *typed])), scan, unread)


def _annotations(page: Any) -> Iterator[tuple[int, str]]:
    """Yield each annotation's subtype and text."""
    from pypdfium2 import raw

    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        n_bytes = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0)
        buffer = (ctypes.c_ushort * (n_bytes // 2))()
        raw.FPDFAnnot_GetStringValue(annotation, b"Contents", buffer, n_bytes)
        raw.FPDFPage_CloseAnnot(annotation)
        yield kind, bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _is_scan(page: Any, text: str) -> bool:
    if not text:
        # Some printer drivers draw the letters as outlines.
        return any(True for _ in page.get_objects())
    return len(text) <= _MOST_STAMP_CHARACTERS and sum(_picture_shares(page)) > _LEAST_SCAN_SHARE


def _picture_shares(page: Any) -> list[float]:
    """Return how much of the page each picture covers."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    area = page.get_width() * page.get_height()
    bounds = (image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
    return [(right - left) * (top - bottom) / area for left, bottom, right, top in bounds]


def _rendered(page: Any) -> Any:
    scale = min(PAGE_PIXELS / max(page.get_size()), _MOST_PIXELS_A_POINT)
    with closing(page.render(scale=scale)) as bitmap:
        return bitmap.to_pil().convert("RGB")


def unwrapped(lines: Sequence[str]) -> str:
    """Join wrapped lines, so that a value reads the same wherever the margin fell."""
    lines = [line.rstrip() for line in lines]
    full = _FULL_LINE * max(len(part) for line in lines for part in _MARGIN.split(line))
    pieces = []
    for line, following in pairwise([*lines, ""]):
        is_full = len(_MARGIN.split(line)[-1]) >= full and not line.endswith("|")
        pieces += [line, " " if following and is_full else "\n"]
    return "".join(pieces[:-1]).replace(_LINE_END_HYPHEN, "-")
