"""Find entities by asking a chat model. Only what the text itself holds is accepted."""

import json
from collections.abc import Sequence

from ...core.documents import Entity, Failed, longest_first, without_overlaps
from ...core.errors import ModelError
from ...core.occurrences import find_values
from ...core.words import Words, split_texts, split_words
from ...packages.definition import Definition
from ...packages.references import Package
from ..recognizer import RunSettings
from .chat import Answer, Chat, Passage, open_chat, passages
from .prompts import SHORTEST_PASSAGE, conversation_for, passage_tokens, shared_tokens

_SPARE_ANSWER_TOKENS = 64


class InContextRecognizer:
    """Asks about each passage of a text.

    Attributes:
        n_rejected: The number of values so far that their passage does not hold, or that came
            under a label that was not asked for.
    """

    def __init__(self, chat: Chat, definition: Definition, sequence_length: int) -> None:
        self._chat, self._labels = chat, definition.learnt_labels
        self.conversation = conversation_for(
            self._labels, definition.prompt, definition.examples, definition.descriptions
        )
        self._length = passage_tokens(chat, sequence_length)
        self._room = chat.context_length - shared_tokens(chat, self.conversation)
        if self._room < 2 * self._length:
            raise ModelError(
                f"The model's examples leave no room in a context of {chat.context_length:,} "
                "tokens. Raise context_length in the model arguments, or train it again."
            )
        self._frame_tokens = chat.n_tokens(json.dumps({label: [] for label in self._labels}))
        self.n_rejected = 0

    def predict(self, texts: Sequence[str]) -> list[list[Entity]]:
        """Return each text's entities, or `Failed` if the answer for any part of it failed."""
        parts = [self._passages(words) for words in split_texts(texts)]
        questions = [
            self.question(text[part.start : part.end])
            for text, own in zip(texts, parts, strict=True)
            for part in own
        ]
        fitting = [(asked, most) for asked, most in questions if most > self._frame_tokens]
        replies = iter(self._chat.answer(self.conversation, fitting))
        too_long = Answer(
            "", "A passage does not fit in the model's context. Lower sequence_length."
        )
        answers = (
            next(replies) if most > self._frame_tokens else too_long for _, most in questions
        )
        return [
            self._entities(text, [(part, next(answers)) for part in own])
            for text, own in zip(texts, parts, strict=True)
        ]

    def _passages(self, words: Words) -> list[Passage]:
        """Cut shorter passages where, as in capitals or numbers, words take many tokens."""
        length, room = self._length, self._room - self._frame_tokens - _SPARE_ANSWER_TOKENS
        while True:
            parts = list(passages(words, length))
            sizes = (self._chat.n_tokens(words.text[part.start : part.end]) for part in parts)
            if length < 2 * SHORTEST_PASSAGE or all(2 * size <= room for size in sizes):
                return parts
            length //= 2

    def question(self, passage: str) -> tuple[str, int]:
        """Return what to ask, and the most tokens that an answer which copies from it needs."""
        question = " ".join(passage.split())
        n_tokens = self._chat.n_tokens(question)
        return question, min(
            n_tokens + self._frame_tokens + _SPARE_ANSWER_TOKENS, self._room - n_tokens
        )

    def _entities(self, text: str, answered: Sequence[tuple[Passage, Answer]]) -> list[Entity]:
        entities = []
        for (start, end, own), answer in answered:
            values = None if answer.failure else self._values(answer.text)
            if values is None:
                return Failed(
                    answer.failure
                    or "The language model's answer has another shape than was asked for."
                )
            found = find_values(split_words(text[start:end]), [value for _, value in values])
            for (label, _), spans in zip(values, found, strict=True):
                places = [(start + a, start + b) for a, b in spans if label in self._labels]
                self.n_rejected += not places
                entities += [
                    Entity(first, last, label, text[first:last])
                    for first, last in places
                    if own.start <= first < own.stop
                ]
        return without_overlaps(longest_first(entities), len(text))

    def _values(self, answer: str) -> list[tuple[str, str]] | None:
        """Return labels and values. None for another shape: a server may ignore the schema."""
        content = json.loads(answer)
        if not isinstance(content, dict) or (content and content.keys().isdisjoint(self._labels)):
            return None
        asked = {label.casefold() for label in self._labels}
        if any(v and k not in self._labels and k.casefold() in asked for k, v in content.items()):
            return None
        lists = {label: content.get(label) or [] for label in self._labels}
        if not all(
            isinstance(each, list) and all(isinstance(v, str) for v in each)
            for each in lists.values()
        ):
            return None
        for label, given in content.items():
            listed = given if isinstance(given, list) else [given]
            lists.setdefault(label, [str(value) for value in listed if value])
        return list(
            dict.fromkeys((label, v) for label, each in lists.items() for v in each if v.strip())
        )


def load(package: Package, settings: RunSettings) -> tuple[InContextRecognizer, str]:
    """Return the recognizer, and where it runs. Only the user's own arguments can name a server."""
    definition, arguments = package.definition, settings.arguments
    if definition.needs_server and not (arguments.server or arguments.language_model):
        raise ModelError(
            f"This model was made with {definition.backbone} on a server, and a package never "
            'chooses one. Name yours in the model arguments, as in "server http://localhost:11434/v1".'
        )
    chat = open_chat(arguments.language_model or definition.backbone, settings)
    length = arguments.sequence_length or definition.sequence_length
    return InContextRecognizer(chat, definition, length), chat.runs_on
