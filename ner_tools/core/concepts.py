"""Free annotations: one `entity -|- concept -|- description` a line."""

from .documents import Document, Entity
from .words import split_words

SEPARATOR = " -|- "


def annotated(text: str, annotation: str, origin: str = "") -> tuple[Document, int]:
    """Return a text labelled with concepts, and the number of lines that were rejected.

    A label is the concept with its description. Unlike other labels, they may overlap.
    """
    words = split_words(text)
    entities: dict[Entity, None] = {}
    n_rejected = 0
    for line in dict.fromkeys(filter(str.strip, annotation.splitlines())):
        value, *meaning = (part.strip() for part in line.split(SEPARATOR.strip()))
        places = words.occurrences(value) if len(meaning) == 2 and meaning[0] else []
        n_rejected += not places
        for start, end in places:
            entities[Entity(start, end, f"{meaning[0].lower()}: {meaning[1]}", text[start:end])] = (
                None
            )
    return Document(text, tuple(sorted(entities, key=lambda each: each.start)), origin), n_rejected
