"""An e-mail's subject, body, sending date and attachments, from .eml and Outlook's .msg."""

import base64
import codecs
import datetime
import email
import email.errors
import email.header
import email.policy
import email.utils
import mimetypes
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from email.message import Message
from typing import Any, NamedTuple

from ..core.encodings import codec_of, encoding_of
from .markup import QUOTED, page_code_page, page_text
from .ocr import is_logo

_EMBEDDING_HEADERS = ("Content-ID", "Content-Location", "Content-Disposition")
_CONTENT_LINK = re.compile(rb"cid:([\w.@$%+=-]+)")
_PAGE_RESOURCE = re.compile(r"text/css|javascript|font")
_QUOTE_MARKS = re.compile(r"^>+(?: >+)*(?: (?=\S)|[ \t]*(?=\r?$))", re.MULTILINE)
# A plain body may only say that the message needs HTML, or link to it.
_POINTER, _MOST_POINTER_WORDS = re.compile(r"html|https?://", re.IGNORECASE), 30
# The library would drop the PM of 11:15 PM.
_HALF_OF_DAY = re.compile(r"\d\s*[AP]\.?M\b", re.IGNORECASE)
_ENCRYPTED = "is encrypted. Open it in your mail program, and save its text"
_UNDECODABLE = "is not in the expected encoding. Open it in your mail program, and save its text"
_NO_EMAIL = "lacks the headers of an e-mail. Save it as UTF-8, and as .txt if it is plain text"
_DAMAGED = "is damaged or cut short. Save it again from your mail program"
_SIGNATURE_TYPES = ("pkcs7-signature", "pgp-signature")
_ATTACHED_MESSAGE = "message.eml"
_OUTLOOK_MESSAGE_STORAGE = "__substg1.0_3701000D"
_OUTLOOK_PROPERTIES_STREAM = "__properties_version1.0"


class Attachment(NamedTuple):
    """An attached file or e-mail.

    Attributes:
        codec: A text file's, if the e-mail states it.
        failure: Why it cannot be read, worded to follow its name.
    """

    name: str
    content: "bytes | Email"
    codec: str | None = None
    failure: str = ""


@dataclass(frozen=True)
class Email:
    """An e-mail.

    Attributes:
        body: With `QUOTED` in place of the marks of a quotation.
        sent: In ISO 8601, with the sender's offset where that is known.
        failure: Why its text cannot be read, worded to follow its name.
        note: What else could not be read.
    """

    subject: str
    body: str
    sent: str | None
    attachments: Sequence[Attachment]
    failure: str = ""
    note: str = ""

    @property
    def text(self) -> str:
        """The subject and the body, with an empty line between them."""
        body = self.body.replace("\r\n", "\n").replace(QUOTED, "").strip()
        return "\n\n".join(filter(None, [" ".join(self.subject.split()), body]))


def parse_eml(content: bytes, encoding: str | None) -> Email:
    """Parse a MIME message. `encoding` is for parts that do not state their own."""
    source = content.removeprefix(codecs.BOM_UTF8).lstrip()
    message = email.message_from_bytes(source, policy=email.policy.default)
    return _from_mime(message, encoding) if message.keys() else Email("", "", None, (), _NO_EMAIL)


def _from_mime(message: Message, encoding: str | None) -> Email:
    attachments: list[Attachment] = []
    shown_ids: set[str] = set()
    failures: list[str] = []

    def body(part: Any) -> str:
        content_type, name = part.get_content_type(), part.get_filename()
        if content_type in ("message/rfc822", "message/global"):
            attachments.append(Attachment(name or _ATTACHED_MESSAGE, _attached(part, encoding)))
            return ""
        if part.is_multipart():
            texts = [body(each) for each in part.get_payload()]
            if content_type == "multipart/alternative":
                return _fullest(texts)
            return "\n".join(filter(str.strip, texts))
        if transfer := part["Content-Transfer-Encoding"]:
            # With a space after its name, the library would not decode the part.
            part.replace_header("Content-Transfer-Encoding", transfer.cte)
        content, charset = part.get_payload(decode=True) or b"", part.get_content_charset()
        # The library hands back base64 that it cannot decode, and parts that it cannot find.
        is_damaged = content_type.startswith("multipart/") or any(
            isinstance(each, email.errors.InvalidBase64LengthDefect) for each in part.defects
        )
        is_text = content_type.startswith(("text/plain", "text/html", "multipart/"))
        if is_text and not (name or part.is_attachment()):
            shown_ids.update(map(bytes.decode, _CONTENT_LINK.findall(content)))
            if is_damaged:
                failures.append(_DAMAGED)
            try:
                return _body_text(part, content, encoding)
            except (UnicodeError, LookupError):
                failures.append(_UNDECODABLE)
                return ""
        is_embedded = str(part["Content-ID"]).strip("<> ") in shown_ids or (
            not part.is_attachment() and any(map(part.get, _EMBEDDING_HEADERS))
        )
        is_decoration = is_embedded and _is_decoration(content_type, content)
        if not (is_decoration or content_type.endswith(_SIGNATURE_TYPES)):
            name = name or f"attachment{mimetypes.guess_extension(content_type) or ''}"
            codec = charset and _stated_codec(content, charset)
            attachments.append(Attachment(name, content, codec, _DAMAGED if is_damaged else ""))
        return ""

    text = body(message)
    if (
        message.get_content_subtype() == "encrypted"
        or str(message.get_param("smime-type")).lower().endswith("enveloped-data")
        or text.lstrip().startswith("-----BEGIN PGP MESSAGE-----")
    ):
        attachments, failures = [], [_ENCRYPTED]
    failure = failures[0] if failures else ""
    return replace(_heading(message, encoding), body=text, attachments=attachments, failure=failure)


def _heading(message: Message, encoding: str | None) -> Email:
    """Read the subject and the date, with a note of what is amiss."""
    subject, date, notes = "", _header(message, "date"), []
    try:
        subject = _subject(message, encoding)
    except (UnicodeError, LookupError, email.errors.HeaderParseError):
        notes.append("Its subject is left out, as it is not in the expected encoding.")
    if not (sent := _sent(date)) and date:
        notes.append(f"Sent is empty, as the date {date[:40]!r} is not in a standard form.")
    if any(isinstance(each, email.errors.CloseBoundaryNotFoundDefect) for each in message.defects):
        notes.append("It seems to be cut short.")
    return Email(subject, "", sent, (), note=" ".join(notes))


def _header(message: Message, name: str) -> str:
    """Return a header as it is written, a character for each byte. The library's is lossy."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return re.sub(r"\r?\n", "", raw).encode("ascii", "surrogateescape").decode("latin-1")


def _attached(part: Any, encoding: str | None) -> "bytes | Email":
    inner = part.get_payload(0)
    if str(part["Content-Transfer-Encoding"]).strip().lower() == "base64" and not inner.keys():
        # The standard forbids encoding an attached message, so the library leaves it encoded.
        with suppress(ValueError):
            return base64.b64decode(inner.get_payload())
    return _from_mime(inner, encoding)


def _subject(message: Message, encoding: str | None) -> str:
    code_page = next(map(codec_of, filter(None, message.get_charsets())), None)
    return "".join(
        _decoded(
            piece.encode("latin-1") if isinstance(piece, str) else piece,
            charset,
            encoding,
            code_page,
        )
        for piece, charset in email.header.decode_header(_header(message, "subject"))
    )


def _fullest(versions: Sequence[str]) -> str:
    """Take the plain version of a body, unless it lacks most of the rich one's words."""
    texts = list(filter(str.strip, versions)) or [""]
    plain, rich = texts[0], texts[-1]
    plain_words, rich_words = (set(re.findall(r"\w+", text)) for text in (plain, rich))
    n_shared = len(plain_words & rich_words)
    if 2 * n_shared >= len(rich_words):
        return plain
    is_pointer = len(plain_words) < _MOST_POINTER_WORDS and _POINTER.search(plain)
    return rich if is_pointer or 2 * n_shared > len(plain_words) else f"{plain.strip()}\n{rich}"


def _is_decoration(content_type: str, content: bytes) -> bool:
    """Tell a logo, an icon or a style sheet from a pasted screenshot or photo."""
    if content_type.startswith("image/"):
        return is_logo(content)
    return bool(_PAGE_RESOURCE.search(content_type))


def _decoded(
    content: bytes, charset: str | None, encoding: str | None, code_page: str | None = None
) -> str:
    """Decode by the stated charset. A part that states none is read as a file is."""
    named = _stated_codec(content, charset) if charset else encoding
    return content.decode(encoding_of(content, named, code_page) or "utf-8")


def _stated_codec(content: bytes, charset: str) -> str:
    """Scripts often send UTF-8 under the name of a code page."""
    codec = codec_of(charset)
    return (codec.startswith(("cp125", "iso8859")) and encoding_of(content, None, codec)) or codec


def _body_text(part: Message, content: bytes, encoding: str | None) -> str:
    charset = part.get_content_charset()
    if part.get_content_subtype() == "html":
        source = _decoded(content, charset, encoding, page_code_page(content))
        return page_text(source, marks_quotes=True)
    text = _decoded(content, charset, encoding)
    if str(part.get_param("format")).lower() == "flowed":
        # RFC 3676: a space at the end of a line means that the line goes on.
        gap = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?<!^--) \r?\n(?![>\r\n])", gap, text, flags=re.MULTILINE)
    return _without_quote_marks(text)


def _without_quote_marks(text: str) -> str:
    """They would stand within an address that the margin broke. One alone may mean "over"."""
    unquoted, n_lines = _QUOTE_MARKS.subn(lambda marks: QUOTED * marks[0].count(">"), text)
    return unquoted if n_lines > 1 else text


def _sent(header: str) -> str | None:
    """Read a date of ISO 8601 or RFC 5322. Any other, such as 3/2/2024, could be misread."""
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(header.strip()).isoformat()
    with suppress(ValueError, OverflowError):
        if not _HALF_OF_DAY.search(header):
            # RFC 5322: -0000 is UTC too, from a sender whose own zone is unknown.
            return email.utils.parsedate_to_datetime(header.replace("-0000", "+0000")).isoformat()
    return None


def parse_msg(content: bytes) -> Email:
    """Parse an Outlook message."""
    from olefile import OleFileIO
    from oxmsg.storage import Storage

    with OleFileIO(content) as container:
        return _from_outlook(Storage.from_ole(container))


def _from_outlook(storage: Any) -> Email:
    from oxmsg import Message as OutlookMessage
    from oxmsg.domain.constants import PID_RTF_COMPRESSED

    message = OutlookMessage(storage)
    body = _without_quote_marks((message.body or "").strip("\0"))
    if not body.strip():
        body = page_text(message.html_body or "", marks_quotes=True)
    has_only_rtf = message.body is None and message.html_body is None
    is_unread = has_only_rtf and message.properties.binary_prop_value(PID_RTF_COMPRESSED)
    failure = "has its body only as rich text. Save it as .eml" if is_unread else ""
    headers = {name.lower(): value for name, value in message.message_headers.items()}
    sent = _sent(headers.get("date", "")) or _in_local_time(message.sent_date)
    attachments = list(_outlook_attachments(storage))
    return Email(message.subject.strip("\0"), body, sent, attachments, failure)


def _in_local_time(moment: datetime.datetime | None) -> str | None:
    """Outlook stores UTC and shows this machine's time, whose date is what "yesterday" follows."""
    return moment.astimezone().isoformat() if moment and moment.year > 1970 else None


def _outlook_attachments(message_storage: Any) -> Iterator[Attachment]:
    from oxmsg.attachment import Attachment as OutlookAttachment
    from oxmsg.domain.constants import PID_ATTACH_CONTENT_ID, PID_ATTACH_FILENAME

    for storage in message_storage.iter_attachment_storages():
        attachment = OutlookAttachment(storage)
        text_property = attachment.properties.str_prop_value
        name = (attachment.file_name or text_property(PID_ATTACH_FILENAME) or "").strip("\0")
        inner = [each for each in storage.storages if each.name == _OUTLOOK_MESSAGE_STORAGE]
        streams = [stream for each in inner for stream in each.streams]
        if any(stream.name == _OUTLOOK_PROPERTIES_STREAM for stream in streams):
            yield Attachment(name or "message.msg", _from_outlook(_as_top_level(inner[0])))
            continue
        content = attachment.file_bytes or b""
        content_type = mimetypes.guess_type(name)[0] or ""
        if not (text_property(PID_ATTACH_CONTENT_ID) and _is_decoration(content_type, content)):
            yield Attachment(name or "attachment", content)


def _as_top_level(storage: Any) -> Any:
    """MS-OXMSG 2.4.1: an attached message's header lacks the last 8 of the usual 32 bytes."""
    streams = [
        replace(stream, bytes_=stream.bytes_[:24] + bytes(8) + stream.bytes_[24:])
        if stream.name == _OUTLOOK_PROPERTIES_STREAM
        else stream
        for stream in storage.streams
    ]
    return replace(storage, streams=tuple(streams))
