"""A row's NER_stamp: checksums of what was written, so that later edits can be told from it.

It is a cell rather than a side table, so it survives any copy of the layer. Its text is a
version digit, Base64 of the header and the checksums, and then any copy of the id and any JSON
about the field names.
"""

import binascii
import hashlib
import json
import re
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

_VERSION = "1"
_HEADER = struct.Struct("<QQIIHIH")
_CHECKSUM_BYTES = 4
_DOCUMENT_CHARACTERS = len(_VERSION) + struct.calcsize("<QQ") * 4 // 3
_TAG_BITS, _TAG_MASK = 8, 0xFF
_SETTINGS_BITS = 32
# Every format keeps this many of a name's first letters, however it launders the name.
_NAME_LETTERS = 6
_LONGEST_NUMBER_OR_TIME = 35
_BOOLEANS = {"true": "1", "false": "0"}
_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(?:\.0+)?")
_LEADING_ZEROS = re.compile(r"\b0+(?=\d)")
_ISO_TIME = re.compile(r"(\d{4})[-/](\d\d)[-/](\d\d)(?:$|[T ](\d\d):(\d\d))")
_SPREADSHEET_TIME = re.compile(
    r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?: (\d\d?):(\d\d)(?::\d\d)?(?: ?([AaPp])[Mm])?)?"
)

#: Flags for what was true of a row when it was written.
PRIMARY, PINNED, CHOSEN, FROM_FIELD, HAS_POINT = 1, 2, 4, 8, 32
#: The flag of a table whose Category is ours, and not the user's own field.
CATEGORISED = 64
#: The flag of a stamp whose format had no room for all its checksums.
CUT = 16
#: Flags for edits made in the input of Geocode Entities: that those of the row's point and address
#: were, that its choice as the primary row was, and that they came with an update.
COPIED_PLACE, COPIED_CHOICE, FOLLOWS_INPUT = 128, 2048, 256
#: The flag of a report that lacks a category because its text denies the thing.
DENIES = 4096
#: The flag of a row whose entities were corrected after its Category and times were worked out.
STALE = 512
#: The flag of a row whose times were worked out from its corrected words or reference date.
RETIMED = 1024
#: These belong to a row's corrected values, and go where those go.
OF_CORRECTIONS = STALE | RETIMED
#: The `text_hash` of an empty cell.
NO_TEXT = 1
#: Stands for the text's hash in the stamp of a row that the user added.
ADDED_BY_HAND = NO_TEXT
#: Comes before a stamp's copy of its row's id.
ID_MARK = "#"


class Stamp(NamedTuple):
    """How a row was made. Each number is a hash, and 0 means unknown.

    Attributes:
        job: The model, the locator and the settings. 0 if the document must be tried again.
        source: The document's text and carried values.
        text: Its text alone.
        address: The address that the run found, before any correction.
        checksums: One for each cell that the run filled.
        addresses: The `address_sum` of its report's rows, with those that the user deleted.
        note_start: Where in Message the note on how its file was read starts, counted from 1.
    """

    job: int = 0
    source: int = 0
    text: int = 0
    address: int = 0
    flags: int = 0
    checksums: Sequence[int] = ()
    addresses: int = 0
    note_start: int = 0

    def encode(self, ending: str, width: int) -> str:
        """Return the cell, of at most `width` bytes. `ending` has the id and the field names."""
        room = ((width - len(ending) - len(_VERSION)) // 4 * 3 - _HEADER.size) // _CHECKSUM_BYTES
        if room < 0:
            return self.encode("", width)
        checksums = self.checksums[:room]
        flags = self.flags | CUT if len(checksums) < len(self.checksums) else self.flags
        data = _HEADER.pack(*self[:4], flags, self.addresses, self.note_start)
        data += struct.pack(f"<{len(checksums)}I", *checksums)
        return _VERSION + binascii.b2a_base64(data, newline=False).decode() + ending

    @classmethod
    def decode(cls, cell: Any) -> "Stamp | None":
        """Read a cell. None if it is empty or is not a stamp."""
        if not isinstance(cell, str) or not cell.startswith(_VERSION):
            return None
        try:
            encoded = cell[1:].partition(" ")[0].partition(ID_MARK)[0]
            data = binascii.a2b_base64(encoded, strict_mode=True)
            n_checksums = (len(data) - _HEADER.size) // _CHECKSUM_BYTES
            job, source, text, address, flags, addresses, note_start = _HEADER.unpack_from(data)
            checksums = struct.unpack_from(f"<{n_checksums}I", data, _HEADER.size)
        except (ValueError, struct.error):
            return None
        return cls(job, source, text, address, flags, checksums, addresses, note_start)


class FieldNames(NamedTuple):
    """What a table's field names cannot tell.

    Attributes:
        labels: The labels whose fields a format may rename, or that are not beside the others.
        addresses: The fields that were geocoded, unless there is one with a default name.
        filed: The carried field that was Extract's `address_field`.
    """

    labels: Sequence[str] = ()
    addresses: Sequence[str] = ()
    filed: str = ""

    def encode(self) -> str:
        """Return the end of a stamp."""
        return " " + json.dumps(self, separators=(",", ":")) if any(self) else ""

    @classmethod
    def decode(cls, cell: str) -> "FieldNames":
        """Read the end of a stamp."""
        with suppress(ValueError, TypeError):
            labels, addresses, filed = json.loads(cell.partition(" ")[2])
            return cls(list(map(str, labels)), list(map(str, addresses)), str(filed))
        return cls()


def plain(value: Any) -> str:
    """Spell a value as every format gives it back."""
    if isinstance(value, str):
        # Few cells have white space to mend, and these tests are far quicker than splitting.
        if value.isprintable() and "  " not in value:
            return value.strip()
        return " ".join(value.split())
    if isinstance(value, float):
        # A spreadsheet keeps ten digits.
        return str(int(value)) if value.is_integer() else f"{value:.10g}"
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)


def id_key(identifier: Any) -> str:
    """Spell an id as every format gives it back, even after a spreadsheet took it for a number."""
    text = plain(identifier)
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(text)) else text


def canonical(value: Any) -> str:
    """Spell a value so that saving its table in a spreadsheet changes nothing."""
    text = plain(value)
    if len(text) > _LONGEST_NUMBER_OR_TIME or not isinstance(value, str | date):
        return text
    if text[:1].isalpha():
        return _BOOLEANS.get(text.casefold(), text)
    if iso := _ISO_TIME.match(text):
        return _minute(*iso.groups())
    if number := _WHOLE_NUMBER.fullmatch(text):
        return number[1]
    with suppress(ValueError):
        return plain(float(text.replace(",", ".")))
    return _LEADING_ZEROS.sub("", text)


def as_iso_times(value: Any) -> list[str]:
    """Return `canonical` of each ISO time that a spreadsheet may have respelt as this value."""
    if not (found := _SPREADSHEET_TIME.fullmatch(plain(value))):
        return []
    first, second, year, hour, minute, half = found.groups()
    year = year if len(year) == 4 else f"20{year}"
    hour = str(int(hour) % 12 + 12 * (half in "Pp")) if half else hour
    return [_minute(year, *each, hour, minute) for each in ((first, second), (second, first))]


def _minute(*parts: str | None) -> str:
    # A spreadsheet drops the seconds, and some formats the offset.
    return " ".join(str(int(part or 0)) for part in parts)


@lru_cache(16, typed=True)
def text_hash(value: Any) -> int:
    """Hash a text or an address. Each row of a report repeats its text."""
    return crc32(plain(value).encode(errors="replace")) or NO_TEXT


def address_sum(hashes: Iterable[int], start: int = 0) -> int:
    """Add up distinct addresses' hashes, so that the sum tells which have gone missing."""
    return sum(set(hashes) - {NO_TEXT}, start) % 2**32


def job_hash(settings: str, model: str = "") -> int:
    """Hash a run's settings, and apart from them its model. Never 0."""
    return text_hash(model) << _SETTINGS_BITS | text_hash(settings)


def is_by_other_model(job: int, other: int) -> bool:
    """Tell whether two known jobs are sure to have had different models."""
    return bool(job and other) and job >> _SETTINGS_BITS != other >> _SETTINGS_BITS


def source_hash(text: str, carried: Iterable[Any]) -> int:
    """Hash all that the input says of a document, whatever the input's format."""
    content = "\0".join([text, *map(plain, carried)]).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest()) or 1


def field_keys(names: Iterable[str]) -> dict[str, int]:
    """Hash fields' names, so that a copy in another format gives the same.

    The lowest byte is the field's tag, which its checksums show. Fields whose names start alike
    differ only in that, so that a value which moves between them is seen to.
    """
    letters = {name: _letters(name) for name in names}
    starts = Counter(each[:_NAME_LETTERS] for each in letters.values())
    wholes = Counter(letters.values())
    keys = {}
    for name, whole in letters.items():
        start = whole[:_NAME_LETTERS]
        tag = name_tags(name)[wholes[whole] > 1] if starts[start] > 1 else tag_of(text_hash(start))
        keys[name] = text_hash(start) << _TAG_BITS | tag
    return keys


def name_tags(name: str) -> tuple[int, int]:
    """Return a name's tag beside one that starts alike, and beside one with the same letters."""
    return tag_of(text_hash(_letters(name))), tag_of(text_hash(name.casefold()))


def _letters(name: str) -> str:
    # A geodatabase puts an F before a name that starts with no letter.
    return "".join(filter(str.isalnum, name.casefold())).lstrip("f")


def checksum(key: int, spelling: str) -> int:
    """Hash a value, and add its field's tag."""
    return crc32(spelling.encode(errors="replace"), key >> _TAG_BITS) & ~_TAG_MASK | tag_of(key)


@lru_cache(16_384, typed=True)
def cell_checksum(key: int, value: Any) -> int:
    """Return the checksum of a value, or 0 if it is empty. Most values of a field repeat."""
    spelling = canonical(value)
    return checksum(key, spelling) if spelling else 0


def edit_checksum(key: int, value: Any, *, is_copy: bool) -> int:
    """Return the checksum of an edit, made in the output or copied from the input.

    No value fits it, so the cell stays an edit in every later run.
    """
    return checksum(key, f"\0{is_copy:d}{canonical(value)}")


def document_part(cell: Any) -> str:
    """Return the part of a stamp that a document's rows share: its job and its source."""
    return cell[:_DOCUMENT_CHARACTERS] if isinstance(cell, str) else ""


def names_source(part: str) -> bool:
    """Tell whether a `document_part` has a source. Those of version 0.1 have only zeros there."""
    return bool(part[_DOCUMENT_CHARACTERS // 2 + 1 :].strip("A"))


def tag_of(key_or_checksum: int) -> int:
    """Return the tag of a field. Two fields may share one."""
    return key_or_checksum & _TAG_MASK


def untagged(key_or_checksum: int) -> int:
    """Return the part that stays when a format cuts a field's name."""
    return key_or_checksum >> _TAG_BITS
