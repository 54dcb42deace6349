"""From words to a transformer's token ids."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from ...core.words import Words
from ...packages.cache import unreadable
from ...packages.definition import Tokenization
from ...packages.layout import TOKENIZER_FILE
from ..windows import Window, plan_windows
from .letter_case import Recaser

# A word is tagged by its first token, so the tail of a very long one adds only cost.
_MAX_CHARACTERS = 60
_MAX_TOKENS = 12
_MAX_CACHED_WORDS = 200_000
#: The tokens of SentencePiece and of byte-level tokenizers that stand for a space alone.
SPACE_TOKENS = ("\u2581", "\u0120")


def read_tokenizer(folder: Path) -> Tokenizer:
    """Open the tokenizer among a model's files."""
    try:
        return Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    except Exception as error:  # The tokenizers library raises plain exceptions.
        raise unreadable(folder / TOKENIZER_FILE, error) from error


class _Tokens(NamedTuple):
    """A text's tokens.

    Attributes:
        starts: For each word, the token at which a window may open. Words in one token share it.
        firsts: For each word, the token that holds its first character.
        is_inner: For each word, whether that token holds the start of an earlier word too.
    """

    ids: NDArray[np.int64]
    starts: NDArray[np.intp]
    firsts: NDArray[np.intp]
    is_inner: NDArray[np.bool_]


class SubwordEncoder:
    """Gives a backbone the tokens that it was pretrained on, and each word one of its outputs.

    The text is read with one space at its start and for each run of white space, of whatever kind.

    Args:
        recases: Whether a text in capitals or in lower case is given ordinary letter case.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        sequence_length: int,
        tokenization: Tokenization = Tokenization.TEXT,
        *,
        recases: bool = False,
    ) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A report that spells a control token, such as [SEP], holds only text.
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        framed = tokenizer.encode("a")
        first = framed.special_tokens_mask.index(0)
        last = len(framed.ids) - framed.special_tokens_mask[::-1].index(0)
        self._opening = np.array(framed.ids[:first], dtype=np.int64)
        self._closing = np.array(framed.ids[last:], dtype=np.int64)
        self._capacity = sequence_length - len(self._opening) - len(self._closing)
        self._max_tokens = min(_MAX_TOKENS, self._capacity)
        self._stand_in = tokenizer.encode("?", add_special_tokens=False).ids
        self._space_ids = [i for i in map(tokenizer.token_to_id, SPACE_TOKENS) if i is not None]
        self._tokenise = self._by_word if tokenization is Tokenization.WORDS else self._as_text
        self._has_inner_head = tokenization is Tokenization.TEXT_WITH_INNER_HEAD
        self._word_ids = lru_cache(_MAX_CACHED_WORDS)(self._encode_word)
        self._recase = Recaser(self._word_ids) if recases else list

    def windows(self, texts: Sequence[Words]) -> list[list[Window]]:
        """Return each text's windows."""
        pieces = (self._recase(_pieces(words)) for words in texts)
        return [self._windows(self._tokenise(each)) if each else [] for each in pieces]

    def _windows(self, tokens: _Tokens) -> list[Window]:
        # Words that share a token stay in one window, so windows are planned over such groups.
        offsets, first_words = np.unique(tokens.starts, return_index=True)
        offsets = np.append(offsets, len(tokens.ids))
        bounds = [*first_words.tolist(), len(tokens.starts)]
        windows = []
        for groups, kept in plan_windows(offsets, self._capacity):
            words = slice(bounds[groups.start], bounds[groups.stop])
            ids = tokens.ids[offsets[groups.start] : offsets[groups.stop]]
            rows = tokens.firsts[words] - offsets[groups.start] + len(self._opening)
            first, last = (bounds[groups.start + i] - words.start for i in (kept.start, kept.stop))
            windows.append(
                Window(
                    np.concatenate([self._opening, ids, self._closing]),
                    2 * rows + tokens.is_inner[words] if self._has_inner_head else rows,
                    words,
                    slice(first, last),
                )
            )
        return windows

    def _as_text(self, pieces: list[str]) -> _Tokens:
        encoding = self._tokenizer.encode("".join(pieces), add_special_tokens=False)
        ids = np.array(encoding.ids, dtype=np.int64)
        # SentencePiece has control tokens among its ordinary ones too.
        ids[np.isin(ids, [*self._opening, *self._closing])] = self._stand_in[-1]
        lettered = np.flatnonzero(~np.isin(ids, self._space_ids))
        if not len(lettered):
            return self._by_word(pieces)
        token_starts, token_ends = np.array(encoding.offsets)[lettered].T
        word_starts = np.cumsum(list(map(len, pieces))) - [len(p.lstrip(" ")) for p in pieces]
        # A word that the tokenizer drops, such as a lone accent, takes the next token.
        places = np.maximum.accumulate(token_ends).searchsorted(word_starts, "right")
        places = places.clip(max=len(lettered) - 1)
        is_inner = (np.diff(places, prepend=-1) == 0) & (token_starts[places] < word_starts)
        # A space that is a token of its own goes with the word after it.
        starts = np.append(0, lettered + 1)[places]
        starts[places == places[0]] = 0
        positions = np.arange(len(ids))
        owners = starts.searchsorted(positions, "right") - 1
        is_kept = positions - starts[owners] < self._max_tokens
        n_kept_before = is_kept.cumsum() - is_kept
        firsts = np.minimum(lettered[places], starts + self._max_tokens - 1)
        return _Tokens(ids[is_kept], n_kept_before[starts], n_kept_before[firsts], is_inner)

    def _by_word(self, pieces: list[str]) -> _Tokens:
        tokens = list(map(self._word_ids, pieces))
        ids = np.fromiter(chain.from_iterable(tokens), dtype=np.int64)
        starts = np.cumsum([0, *map(len, tokens[:-1])])
        return _Tokens(ids, starts, starts, np.zeros(len(pieces), dtype=bool))

    def _encode_word(self, piece: str) -> list[int]:
        ids = self._tokenizer.encode(piece, add_special_tokens=False).ids or self._stand_in
        return list(ids[: self._max_tokens])


def _pieces(words: Words) -> list[str]:
    spaced = (words.starts != np.append(-1, words.ends)[:-1]).tolist()
    return [
        " " * space + word[:_MAX_CHARACTERS]
        for space, word in zip(spaced, words.strings(), strict=True)
    ]
