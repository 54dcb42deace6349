"""Adapt to a model that learnt from tokens split at spaces.

Such a model never had to label the parts of "C." or "Winston-Salem", which are words to us.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ..core.documents import Entity

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_INITIALS = re.compile(r"\b\w\.\w$")
_LINK = re.compile(
    r"\b(?:https?://|www\.)[\w/.?=&%#~:+@-]+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[a-z][\w-]+)+",
    re.ASCII,
)
_KINDS_OF_NAMES = frozenset({"PER", "PERSON", "ORG", "LOC", "GPE", "MISC"})


def without_links(texts: Sequence[str], labels: Iterable[str]) -> Sequence[str]:
    """Turn web and email addresses into blank lines, if the model knows only kinds of names.

    It would find places among their parts, which also cost many tokens. Offsets stay the same.
    """
    if not _KINDS_OF_NAMES.issuperset(label.upper() for label in labels if label):
        return texts
    return [_LINK.sub(lambda link: "\n" * len(link[0]), text) for text in texts]


def join_split_entities(text: str, entities: Iterable[Entity]) -> list[Entity]:
    """Join the parts of one token, drop bare punctuation, and end an entity at a blank line."""
    joined: list[Entity] = []
    for entity in chain.from_iterable(map(_by_paragraph, entities)):
        last = joined[-1] if joined else None
        if last and last.label == entity.label and text[last.end : entity.start] in ("", "-", "."):
            confidence = min(last.confidence, entity.confidence)
            joined[-1] = Entity(
                last.start, entity.end, last.label, text[last.start : entity.end], confidence
            )
        elif any(map(str.isalnum, entity.text)):
            joined.append(entity)
    for index, entity in enumerate(joined):
        is_free = index + 1 == len(joined) or joined[index + 1].start > entity.end
        if is_free and text.startswith(".", entity.end) and _INITIALS.search(entity.text):
            joined[index] = replace(entity, end=entity.end + 1, text=f"{entity.text}.")
    return joined


def _by_paragraph(entity: Entity) -> Iterator[Entity]:
    """The model reads a blank line as a space, so it may join a heading to the text below."""
    position = 0
    for value in filter(None, map(str.strip, _BLANK_LINE.split(entity.text))):
        position = entity.text.index(value, position) + len(value)
        end = entity.start + position
        yield Entity(end - len(value), end, entity.label, value, entity.confidence)
