"""A bounded random sample of a stream of texts."""

import hashlib
import heapq
from collections.abc import Collection, Iterable

from ..core.documents import fingerprint
from ..core.words import split_words

_MOST_WORDS_OF_A_TEXT = 5000


def sample_texts(
    texts: Iterable[str], most_words: int, seed: int, excluded: Collection[str] = ()
) -> list[str]:
    """Return distinct texts in a random order, of about so many words in all.

    A very long text is taken in parts, so that it cannot fill the sample alone.

    Args:
        excluded: The fingerprints of texts to leave out.
    """
    heap: list[tuple[bytes, int, str]] = []
    held: set[bytes] = set()
    n_words, least = 0, b""
    for text in texts:
        key = fingerprint(text)
        if key in excluded:
            continue
        words, step = split_words(text), min(_MOST_WORDS_OF_A_TEXT, most_words)
        for first in range(0, len(words), step):
            last = min(first + step, len(words))
            draw = hashlib.blake2b(f"{seed} {key} {first}".encode(), digest_size=8).digest()
            if draw in held or draw <= least:
                continue
            part = text if len(words) <= step else text[words.starts[first] : words.ends[last - 1]]
            heapq.heappush(heap, (draw, last - first, part))
            held.add(draw)
            n_words += last - first
            while n_words > most_words:
                least, size, _ = heapq.heappop(heap)
                held.remove(least)
                n_words -= size
    return [text for _, _, text in sorted(heap)]
