"""Text with character spans: the one form that labelled data and predictions take."""

import hashlib
import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled span. Offsets count code points, end exclusive, and `text` is that slice."""

    start: int
    end: int
    label: str
    text: str
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Document:
    """A labelled text.

    Attributes:
        text: The text as it was read.
        entities: Its entities in order. They never overlap.
        origin: The file and record that it came from, for messages.
        unknown_labels: Labels that the text holds at an unknown position. Training does not
            count their absence from `entities` against the model.
    """

    text: str
    entities: tuple[Entity, ...] = ()
    origin: str = ""
    unknown_labels: frozenset[str] = frozenset()


def fingerprint(text: str) -> str:
    """Hash a text so that copies which differ in white space, case or punctuation are equal."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    letters = "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")
    return hashlib.blake2b(letters.encode(), digest_size=8).hexdigest()
