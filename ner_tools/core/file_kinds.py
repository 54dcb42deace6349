"""What a file really is, whatever its name says."""

import re
from enum import Enum
from pathlib import Path, PurePosixPath

from .errors import InputError

_AS_TABLE = "Give it as the input by itself, with text_field"
_UNPACK = "Unpack it"


class FileKind(Enum):
    """A kind of file: its name in messages, and what to do with one that is not a document."""

    TEXT = "plain text", ""
    HTML = "a web page", ""
    PDF = "a PDF", ""
    WORD = "a Word document", ""
    SLIDES = "a PowerPoint presentation", ""
    RTF = "an RTF document", ""
    EMAIL = "an e-mail", ""
    OUTLOOK = "an Outlook message", ""
    IMAGE = "an image", ""
    DELIMITED = "a CSV table", _AS_TABLE
    JSON = "a JSON table", f"{_AS_TABLE}, under a name that ends in .json or .jsonl"
    PARQUET = "a Parquet table", f"{_AS_TABLE}, under a name that ends in .parquet"
    WORKBOOK = "an Excel workbook", f"{_AS_TABLE}, saved as .xlsx"
    LAYER = "a GIS layer, or part of one", _AS_TABLE
    DATABASE = "a database or a layer in a format that is not read", "Export it as .gpkg or .csv"
    ARROW = "a Feather or Arrow table", "Save it as .parquet"
    OLD_OFFICE = "in the format of Office 97-2003", "Save it as .docx, .pptx or .xlsx"
    ENCRYPTED = "an Office file with a password", "Save it without the password"
    OPEN_DOCUMENT = "an OpenDocument file", "Save it as .docx, .pptx or .xlsx"
    MAILBOX = "a mailbox", "Save its messages as .eml or .msg files"
    CARD = "a contact card or a calendar entry", "Save its text as .txt"
    OUTLOOK_WRAPPER = "Outlook's wrapper of attachments", "Save the message from Outlook as .msg"
    XML = "XML", "Export its records as .csv or .json"
    ZIP = "a zip", _UNPACK
    ARCHIVE = "a compressed archive", _UNPACK
    PHOTO = "a HEIC or AVIF photo", "Save it as .jpg"
    DRAWING = "a drawing or a printer's file", "Save it as .pdf"
    SHORTCUT = "a shortcut", "Give the document that it points to"
    CODE = "a script or a style sheet", "If it is a report, give it a name that ends in .txt"
    RECORDING = "a sound or video recording", "Give its transcript as .txt"
    BINARY = "binary data of an unknown kind", "Save it as .txt, .docx, .pdf or .csv"

    def __init__(self, description: str, remedy: str) -> None:
        self.description, self.remedy = description, remedy

    def refusal(self, name: object) -> InputError:
        """Return the error for a file of this kind that was given as a document."""
        return InputError(f"{name} is {self.description}. {self.remedy}.")


_SIGNATURES = {
    FileKind.PDF: rb"(\xef\xbb\xbf)?\s*%PDF-",
    FileKind.RTF: rb"(\xef\xbb\xbf)?\s*\{\\rtf",
    FileKind.IMAGE: rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0",
    FileKind.ZIP: rb"PK(\x03\x04|\x05\x06)",
    FileKind.OLD_OFFICE: rb"\xd0\xcf\x11\xe0",
    FileKind.PARQUET: rb"PAR1\x15",
    FileKind.ARROW: rb"ARROW1\0\0",
    FileKind.CARD: rb"(\xef\xbb\xbf)?BEGIN:V(CARD|CALENDAR)\s",
    FileKind.OUTLOOK_WRAPPER: rb"\x78\x9f\x3e\x22",
    FileKind.DATABASE: rb"SQLite format 3\0|fgb\x03fgb",
    FileKind.DRAWING: rb"%!PS|\s*(<\?xml[^>]*>\s*)?<(!DOCTYPE )?svg\s",
    FileKind.JSON: rb'(\xef\xbb\xbf)?\s*\[?\s*\{\s*"[^"\r\n]*"\s*:',
    FileKind.ARCHIVE: rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    FileKind.PHOTO: rb"\0...ftyp(hei[cx]|mif1|avif)",
    FileKind.RECORDING: rb"\0...ftyp|ID3[\x02-\x04]|RIFF....(WAVE|AVI )|OggS\0|fLaC\0",
    FileKind.HTML: (
        rb"(?i)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?"
        rb"<(!doctype html|html[\s>]|(head|table)(>|\s+\w+=))"
    ),
    FileKind.XML: rb"(\xef\xbb\xbf)?\s*<\?xml ",
    FileKind.MAILBOX: rb"!BDN|From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d[^\r\n]*\r?\n[\w-]+: ",
    FileKind.EMAIL: (
        rb"(?i)(?=[\w-]+:)([^\r\n]+\r?\n)*"
        rb"(mime-version: *1\.0|message-id: *<|content-transfer-encoding:)"
    ),
}
_SIGNATURE_PATTERNS = [(kind, re.compile(each, re.DOTALL)) for kind, each in _SIGNATURES.items()]
# Office files are zips or compound files, which name their parts in the clear.
_PARTS = {
    FileKind.ZIP: {
        FileKind.OPEN_DOCUMENT: b"mimetypeapplication/vnd.oasis.opendocument",
        FileKind.SLIDES: b"ppt/presentation.xml",
        FileKind.WORD: b"word/document",
        FileKind.WORKBOOK: b"xl/workbook.",
    },
    FileKind.DATABASE: {FileKind.LAYER: b"gpkg_contents"},
    FileKind.OLD_OFFICE: {
        FileKind.OUTLOOK: "__properties_version1.0".encode("utf-16-le"),
        FileKind.ENCRYPTED: "EncryptedPackage".encode("utf-16-le"),
    },
}
# These have no signature of their own.
_SUFFIXES = {
    FileKind.HTML: ".html .htm .xhtml",
    FileKind.EMAIL: ".eml .mht .mhtml",
    FileKind.DELIMITED: ".csv .tsv",
    FileKind.JSON: ".json .jsonl .ndjson .geojson",
    FileKind.LAYER: ".shp .shx .dbf .prj .cpg .gdbtable .gdbtablx",
    FileKind.DATABASE: ".mdb .accdb",
    FileKind.DRAWING: ".svg .dxf .dwg .emf .wmf",
    FileKind.SHORTCUT: ".url .lnk .webloc",
    FileKind.CODE: ".js .css .py .vbs .ps1 .bat",
    FileKind.MAILBOX: ".mbox .emlx",
    FileKind.XML: ".xml .kml",
    FileKind.ARCHIVE: ".tar",
    FileKind.RECORDING: ".mp3 .wma .wmv .mkv .webm",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_OFFICE_SUFFIXES = {".docx": FileKind.WORD, ".pptx": FileKind.SLIDES, ".xlsx": FileKind.WORKBOOK}
# XHTML is XML, and Thunderbird saves a single e-mail as it lies in the mailbox.
_LOOK_ALIKE = ((FileKind.XML, FileKind.HTML), (FileKind.MAILBOX, FileKind.EMAIL))
_HEAD_BYTES, _TAIL_BYTES = 1 << 14, 1 << 20
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def kind_of_file(file: Path) -> FileKind:
    """Tell a file's kind from its two ends. A zip lists its parts at the end."""
    try:
        with file.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
            stream.seek(max(len(head), file.stat().st_size - _TAIL_BYTES))
            return kind_of(file.name, head + stream.read())
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. Close any program that has it open, and check "
            "its permissions."
        ) from error


def kind_of(name: str, content: bytes) -> FileKind:
    """Tell a file's kind from its content, or else from its name."""
    head = content[:_HEAD_BYTES]
    suffix = PurePosixPath(name).suffix.lower()
    named = _BY_SUFFIX.get(suffix) or _OFFICE_SUFFIXES.get(suffix)
    # A PDF may have up to 1,024 bytes before its signature.
    if suffix == ".pdf" and b"%PDF-" in head[:1024]:
        return FileKind.PDF
    for kind, signature in _SIGNATURE_PATTERNS:
        if signature.match(head):
            parts = {} if suffix == ".zip" else _PARTS.get(kind, {})
            # One Office file can hold another.
            inner = [each for each, part in parts.items() if part in content]
            if named and (named in inner or (kind, named) in _LOOK_ALIKE):
                return named
            return inner[0] if inner else kind
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    is_binary = re.search(rb"\0\0\0|[\x01-\x06]{2}", head.rstrip(b"\0"))
    return FileKind.BINARY if is_binary and not head.startswith(_UTF16_MARKS) else FileKind.TEXT
