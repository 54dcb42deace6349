"""The text of Word and PowerPoint files."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from .markup import CELL_END, TICKS, collapse_space

# Word and PowerPoint use the same element names, in namespaces of their own.
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-", "sym": " "}
# Fallback repeats a text box for old versions, and pPr lists tab stops.
_NOT_SHOWN = frozenset({"del", "moveFrom", "Fallback", "pPr", "rt"})
_WORD_PARTS = ("/header", "/footer", "/footnotes", "/endnotes", "/diagramData")
_COMMENTS = re.compile(r"word/comments\.xml|ppt/comments/[^/]+\.xml")
_COMMENT = re.compile(rb"<\w+:(comment|cm) ")
_PICTURE = re.compile(r"\w+/media/[^/]+\.(png|jpe?g|tiff?|bmp)", re.IGNORECASE)


def word_text(content: bytes) -> str:
    """Return the body, with its tables and text boxes, and then the headers, footers and notes."""
    from docx.package import Package

    document = Package.open(io.BytesIO(content)).main_document_part
    return _parts_text([document, *_linked_parts(document, _WORD_PARTS)])


def imported_files(content: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the names and contents of files that Word merges in only when it opens a document.

    Report generators put the narrative in such a file, an altChunk, as HTML or RTF.
    """
    from docx.package import Package

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        links = (name for name in archive.namelist() if name.endswith(".rels"))
        if not any(b"/aFChunk" in archive.read(name) for name in links):
            return
    document = Package.open(io.BytesIO(content)).main_document_part
    yield from ((str(part.partname), part.blob) for part in _linked_parts(document, ("/aFChunk",)))


def slides_text(content: bytes) -> str:
    """Return each slide's shapes, tables, diagrams and speaker's notes, in order."""
    from pptx import Presentation

    slides = (slide.part for slide in Presentation(io.BytesIO(content)).slides)
    texts = (
        _parts_text([slide, *_linked_parts(slide, ("/diagramData", "/notesSlide"))])
        for slide in slides
    )
    return "\n\n".join(filter(None, (collapse_space(text) for text in texts)))


def pictures(content: bytes) -> Iterator[bytes]:
    """Yield the pictures of a Word or PowerPoint file, in the order in which they were added."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = filter(_PICTURE.fullmatch, archive.namelist())
        yield from map(
            archive.read, sorted(names, key=lambda name: (len(name.partition(".")[0]), name))
        )


def unread_parts(content: bytes) -> list[str]:
    """Name each comment, chart and embedded file."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        comments = b"".join(map(archive.read, filter(_COMMENTS.fullmatch, names)))
    return [
        *("comment" for _ in _COMMENT.finditer(comments)),
        *("chart or embedded file" for name in names if "/embeddings/" in name),
    ]


def _linked_parts(part: Any, kinds: tuple[str, ...]) -> list[Any]:
    links = (link for link in part.rels.values() if not link.is_external)
    return [link.target_part for link in links if link.reltype.endswith(kinds)]


def _parts_text(parts: Iterable[Any]) -> str:
    from docx.oxml import parse_xml

    texts = (_text(parse_xml(part.blob), []).removesuffix("\n") for part in parts)
    return "\n".join(filter(str.strip, texts))


def _setting(control: Any, name: str) -> str:
    """Return the state of a form's control, or else its default."""
    found = (each for tag in (name, "default") for each in control.iter(f"{{*}}{tag}"))
    # A flag without a value is on.
    return next(((each.values() or ["1"])[0] for each in found), "0")


def _chosen_entry(drop_down: Any) -> str:
    """Return what a form's drop-down list shows. Word saves its number, and not its text."""
    entries = [value for each in drop_down.iter("{*}listEntry") for value in each.values()]
    number = int(_setting(drop_down, "result"))
    return "".join(entries[number : number + 1])


def _text(element: Any, text_boxes: list[str]) -> str:
    """Return an element's text. Text boxes are gathered, to follow the paragraph that has them."""
    name = str(element.tag).rpartition("}")[2]
    if name == "t":
        return element.text or ""
    if name in _NOT_SHOWN or (name == "fld" and element.get("type") == "slidenum"):
        return ""
    if name == "ddList":
        return _chosen_entry(element)
    if name == "checkBox":
        return TICKS[_setting(element, "checked") not in ("0", "false", "off")]
    # An unfilled control shows its prompt, such as "e.g. 100 Main Street".
    if name == "sdt" and element.find("{*}sdtPr/{*}showingPlcHdr") is not None:
        return "\n" if element.find("{*}sdtContent/{*}p") is not None else ""
    if name in _CHARACTERS:
        return _CHARACTERS[name]
    own_boxes: list[str] = [] if name == "p" else text_boxes
    pieces = [_text(child, own_boxes) for child in element]
    if name == "p":
        return "".join([*pieces, "\n", *own_boxes])
    if name == "txbxContent":
        text_boxes += pieces
        return ""
    if name == "tc":
        return "".join(pieces).strip() + CELL_END
    if name == "tr":
        return "".join(pieces) + "\n"
    if name == "tbl":
        return collapse_space("".join(pieces)) + "\n"
    return "".join(pieces)
