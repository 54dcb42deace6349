"""The documents in a file: its text, and for an e-mail also those of its attachments."""

import hashlib
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from ..core.changes import InputChangedError
from ..core.errors import InputError, first_line
from ..core.fields import OCR_NOTE
from ..core.file_kinds import FileKind, kind_of
from ..core.limits import (
    MOST_DOCUMENT_BYTES,
    MOST_NESTED_EMAILS,
    MOST_SCANNED_PAGES,
    refuse_oversized_archive,
)
from ..core.progress import counted
from .emails import Email, parse_eml, parse_msg
from .files import InputFile, decoded, distinct_names
from .markup import field_text, page_code_page, page_text, rich_text
from .ocr import INSTALL_OCR, Ocr, image_pages, is_logo
from .office import imported_files, pictures, slides_text, unread_parts, word_text
from .pdf import Page, pdf_pages, unwrapped
from .quoted_mail import dated
from .rtf import rtf_source

EMAIL_SUFFIXES = (".eml", ".msg")
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp")
_BINARY_SUFFIXES = (".pdf", ".docx", ".pptx", ".msg", *_IMAGE_SUFFIXES)
DOCUMENT_SUFFIXES = (".txt", ".html", ".htm", ".rtf", ".eml", *_BINARY_SUFFIXES)

#: Tells from a document's name and its content's hash that an update has it already.
IsKnown = Callable[[str, int], bool]


class FileText(NamedTuple):
    """A document of a file.

    Attributes:
        name: The file's path within the input. An attachment's continues that of its e-mail.
        failure: Why it has no text, if it could not be read.
        note: What the user should know about how it was read.
        sent: When its e-mail was sent, in ISO 8601.
        content_hash: 64 bits that change with its bytes. 0 if it must be read again next time.
    """

    name: str
    text: str = ""
    failure: str = ""
    note: str = ""
    sent: str | None = None
    content_hash: int = 0


class DocumentReader:
    """Reads files by their true kind. One that `is_known` is not parsed, and has no text."""

    def __init__(
        self, encoding: str | None, n_threads: int = 0, is_known: IsKnown | None = None
    ) -> None:
        self._encoding, self._ocr, self._is_known = encoding, Ocr(n_threads), is_known

    def documents(self, file: InputFile) -> Iterator[FileText]:
        """Yield a file's own document, and then its attachments. One that fails says why."""
        try:
            content = file.read(MOST_DOCUMENT_BYTES)
        except InputChangedError:
            raise
        except InputError as error:
            yield FileText(file.name, failure=str(error))
        else:
            yield from self._documents(file.name, content, self._encoding, None)

    def text(self, file: InputFile) -> str:
        """Return a file's own text.

        Raises:
            InputError: The file is damaged, too large, or holds no text that can be read.
        """
        document = next(self.documents(file))
        if document.failure:
            raise InputError(document.failure)
        return document.text

    def _documents(
        self,
        name: str,
        content: bytes | Email,
        encoding: str | None,
        sent: str | None,
        depth: int = 0,
    ) -> Iterator[FileText]:
        if depth > MOST_NESTED_EMAILS:
            failure = f"{name} lies within over {MOST_NESTED_EMAILS} e-mails. Save it by itself."
            yield FileText(name, failure=failure, sent=sent)
            return
        parsed = (
            content if isinstance(content, Email) else self._read(name, content, encoding, sent)
        )
        if isinstance(parsed, FileText):
            yield parsed._replace(sent=sent)
            return
        own = dated(parsed.subject, parsed.body.replace("\r\n", "\n"), parsed.sent)
        # A forward passes on the attachments of what it forwards. A reply's are its own.
        sent = own.sent if own.is_forward else parsed.sent
        if parsed.failure:
            yield FileText(name, failure=f"{name} {parsed.failure}.", sent=parsed.sent)
        else:
            note = f"{parsed.note} {own.note}".strip()
            yield FileText(name, replace(parsed, body=own.body).text, note=note, sent=own.sent)
        names = distinct_names(
            each.name.replace("\\", "/").rpartition("/")[2] for each in parsed.attachments
        )
        for own_name, each in zip(names, parsed.attachments, strict=True):
            path = f"{name}/{own_name}"
            if each.failure:
                yield FileText(path, failure=f"{path} {each.failure}.", sent=sent)
            else:
                codec = each.codec or encoding
                yield from self._documents(path, each.content, codec, sent, depth + 1)

    def _read(
        self, name: str, content: bytes, encoding: str | None, sent: str | None
    ) -> FileText | Email:
        digest = hashlib.sha256(f"{encoding} {sent} ".encode())
        digest.update(content)
        content_hash = int.from_bytes(digest.digest()[:8]) or 1
        if self._is_known and self._is_known(name, content_hash):
            return FileText(name, content_hash=content_hash)
        try:
            with _parsing(name):
                parsed = self._parse(name, content, encoding)
        except InputError as error:
            return FileText(name, failure=str(error))
        # An e-mail is always parsed, for its attachments, and so is a file that lacked OCR.
        if isinstance(parsed, Email) or INSTALL_OCR in parsed.note:
            return parsed
        return parsed._replace(content_hash=content_hash)

    def _parse(self, name: str, content: bytes, encoding: str | None) -> FileText | Email:
        match kind := kind_of(name, content):
            case FileKind.TEXT | FileKind.BINARY if name.lower().endswith(_BINARY_SUFFIXES):
                raise InputError(f"{name} is damaged, or is not what its name says. Save it again.")
            case FileKind.TEXT:
                return FileText(name, field_text(decoded(name, content, encoding)))
            case FileKind.HTML:
                source = decoded(name, content, encoding, page_code_page(content))
                return FileText(name, page_text(source))
            case FileKind.RTF if not content.rstrip(b"\0\x1a\t\r\n ").endswith(b"}"):
                raise InputError(f"{name} is cut short. Copy or save it again.")
            case FileKind.RTF:
                text = rich_text(rtf_source(content))
                n_lost = text.count("\N{REPLACEMENT CHARACTER}")
                return FileText(name, text, note=_not_read(Counter({"character": n_lost})))
            case FileKind.WORD | FileKind.SLIDES:
                return self._office(name, kind, content)
            case FileKind.PDF:
                with closing(pdf_pages(name, content)) as pages:
                    return self._paged(name, pages)
            case FileKind.IMAGE:
                return self._paged(name, (Page("", scan) for scan in image_pages(content)))
            case FileKind.EMAIL:
                return parse_eml(content, encoding)
            case FileKind.OUTLOOK:
                return parse_msg(content)
            case FileKind.ZIP if name.lower().endswith(_BINARY_SUFFIXES):
                raise InputError(f"{name} is damaged. Copy or save it again.")
        raise kind.refusal(name)

    def _office(self, name: str, kind: FileKind, content: bytes) -> FileText:
        refuse_oversized_archive(io.BytesIO(content), name=name)
        if kind is FileKind.WORD:
            imported = (self._imported(name, *each) for each in imported_files(content))
            text = "\n".join(filter(None, [word_text(content), *imported]))
        else:
            text = slides_text(content)
        unread = unread_parts(content)
        if text.strip() or not any(pictures(content)):
            unread += ["picture" for each in pictures(content) if not is_logo(each)]
            return FileText(name, text, note=_not_read(Counter(unread)))
        scans = (scan for picture in pictures(content) for scan in image_pages(picture))
        return self._paged(
            name, chain([Page("", unread=unread)], (Page("", scan) for scan in scans))
        )

    def _imported(self, name: str, part_name: str, content: bytes) -> str:
        if kind_of(part_name, content) is FileKind.WORD:
            refuse_oversized_archive(io.BytesIO(content), name=name)
            return word_text(content)
        return self._parse(name + part_name, content, None).text

    def _paged(self, name: str, pages: Iterable[Page]) -> FileText:
        lines: list[str] = []
        unread: Counter[str] = Counter()
        n_scans, is_recognised = 0, False
        for page in pages:
            unread.update(page.unread)
            n_scans += page.scan is not None
            if n_scans > MOST_SCANNED_PAGES:
                raise InputError(
                    f"{name} is over the limit of {MOST_SCANNED_PAGES} scanned pages. Split it."
                )
            is_readable = page.scan is not None and self._ocr.is_installed
            recognised = self._ocr.lines(page.scan) if is_readable else []
            # A caption beside a photo is better as it was typed.
            is_fuller = sum(map(len, recognised)) > 1.2 * len(page.text)
            is_recognised |= is_fuller
            lines += recognised if is_fuller else page.text.splitlines()
        lacks_ocr = n_scans and not self._ocr.is_installed
        if not any(map(str.strip, lines)):
            if lacks_ocr:
                raise InputError(f"{name} is a scan or a picture, which needs OCR. {INSTALL_OCR}.")
            raise InputError(f"{name} holds no text, even by OCR. Check that it is legible.")
        notes = [_not_read(unread), OCR_NOTE if is_recognised else ""]
        if lacks_ocr:
            notes.append(f"{_not_read(Counter({'scanned page': n_scans}))} {INSTALL_OCR}.")
        return FileText(name, unwrapped(lines), note=" ".join(filter(None, notes)))


def _not_read(counts: Counter[str]) -> str:
    kinds = [counted(count, kind) for kind, count in counts.items() if count]
    return f"{', '.join(kinds)} not read." if kinds else ""


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ImportError as error:
        raise InputError(
            f"{name} needs a library that is missing ({error}). Install it."
        ) from error
    except Exception as error:  # A damaged file can fail anywhere inside its parser.
        raise InputError(
            f"{name} is damaged or has a password ({first_line(error)}). Save it again."
        ) from error
