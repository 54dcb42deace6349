"""Bytes to text."""

import codecs
import locale
from pathlib import Path

import webencodings  # type: ignore[import-untyped]
from charset_normalizer import from_bytes

from .errors import InputError, ParameterError

UNREADABLE = "is not in the expected encoding. Save it as UTF-8, or name its encoding"

_SYSTEM = codecs.lookup(locale.getencoding()).name
_CODE_PAGE = _SYSTEM if _SYSTEM.startswith("cp") else "cp1252"


def encoding_of(data: bytes, named: str | None, code_page: str | None = None) -> str | None:
    """Return the codec for the bytes, or None if they are in none of the usual encodings.

    Args:
        code_page: The one that the bytes state, in place of this machine's.
    """
    # Left to choose among every code page, the library misreads most short reports.
    usual = ["utf_8", "utf_16", (code_page or _CODE_PAGE).replace("-", "_")]
    if not named:
        fitting = from_bytes(data, cp_isolation=usual, threshold=1e9, preemptive_behaviour=False)
        # Its ranking can prefer the code page to valid UTF-8, which is never so by chance.
        names = [name for match in fitting for name in match.could_be_from_charset]
        named = next((name for name in usual if name in names), None)
    return "utf-8-sig" if named and codecs.lookup(named).name == "utf-8" else named


def codec_of(charset: str) -> str:
    """Return Python's name for a charset as pages and e-mails use it: iso-8859-1 is cp1252."""
    known = webencodings.lookup(charset)
    return str(known.codec_info.name) if known else charset


def file_encoding(file: Path, named: str | None) -> str:
    """Return a file's codec, judged on its first stretch that is not plain ASCII."""
    with file.open("rb") as stream:
        blocks = iter(lambda: stream.read(1 << 20) + stream.readline(), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
    # A line of UTF-16 ends in the middle of a character.
    encoding = encoding_of(sample + b" " * (len(sample) % 2), named)
    if encoding is None:
        raise InputError(f"{file} {UNREADABLE}.")
    return encoding


def check_encoding(named: str | None) -> None:
    """Refuse the name of an encoding that does not exist."""
    try:
        b"\0\0\0\0".decode(named or "utf-8")
    except LookupError as error:
        raise ParameterError(
            "encoding", f"{named!r} is not an encoding. Use a name such as cp1251 or shift_jis."
        ) from error
