"""Give a text that is all in one letter case the capitals that an encoder was pretrained on."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

# A shorter run within other text is a name, a heading or an abbreviation, which its capitals show.
_LEAST_WORDS_IN_CAPITALS = 8
_MAX_CACHED_WORDS = 100_000
_SENTENCE_ENDS, _APOSTROPHES = (".", "!", "?"), ("'", "\u2019")
_LONGEST_CLITIC = 2


class Recaser:
    """Spells each word as the tokenizer knows it best: "police", "Dover", "FBI".

    A tokenizer has fewer tokens for a commoner spelling, and gives commoner tokens lower ids.

    Args:
        token_ids: Tokenises a word, with any space before it.
    """

    def __init__(self, token_ids: Callable[[str], Sequence[int]]) -> None:
        self._token_ids = token_ids
        self._commonest = lru_cache(_MAX_CACHED_WORDS)(self._find_commonest)

    def __call__(self, pieces: Sequence[str]) -> list[str]:
        """Respell a text's words, each of which has any space before it."""
        recased = list(pieces)
        for position in _without_case(pieces):
            piece, before = pieces[position], pieces[position - 1].strip() if position else "."
            if before in _APOSTROPHES and piece.isalpha() and len(piece) <= _LONGEST_CLITIC:
                recased[position] = piece.lower()
                continue
            spelling = self._commonest(piece)
            opens_sentence = before in _SENTENCE_ENDS and piece.startswith(" ")
            recased[position] = _named(piece) if opens_sentence and spelling.islower() else spelling
        return recased

    def _find_commonest(self, piece: str) -> str:
        def rarity(spelling: str) -> tuple[int, int]:
            ids = self._token_ids(spelling)
            return len(ids), max(ids)

        return min((_named(piece), piece.lower(), piece.upper()), key=rarity)


def _named(piece: str) -> str:
    return " " * piece.startswith(" ") + piece.lstrip(" ").capitalize()


def _without_case(pieces: Sequence[str]) -> Iterator[int]:
    """Yield the positions of the words whose letter case says nothing."""
    cased = [i for i, piece in enumerate(pieces) if piece.lower() != piece.upper()]
    if all(pieces[i].islower() for i in cased):
        yield from cased
    for is_in_capitals, group in groupby(cased, lambda i: pieces[i].isupper()):
        run = list(group)
        if is_in_capitals and len(run) >= min(_LEAST_WORDS_IN_CAPITALS, len(cased)):
            yield from run
