"""Keep the keys of street names in the locator file, which then opens several times faster.

They count only while the word lists and the code that made them are unchanged.
"""

import hashlib
import json
from contextlib import closing
from functools import cache
from importlib.resources import files
from pathlib import Path

from ..store import Store, add_street_keys
from .names import Name, Street, StreetKeys, keys_of

_CODE = ("names.py", "words.py", "stored_keys.py", "../places/keys.py")
_LISTS = ("languages", "prose_words")


def save_keys(file: Path) -> None:
    """Add the keys to a finished locator at a staged path."""
    with closing(Store(file)) as store:
        keys = keys_of(store.titles)
    add_street_keys(file, _fingerprint(), json.dumps(keys, separators=(",", ":")))


def load_keys(store: Store) -> StreetKeys:
    """Read a locator's keys, or make them again."""
    if not (store.titles and (saved := store.street_keys(_fingerprint()))):
        return keys_of(store.titles)
    languages, rows, by_core = json.loads(saved)
    streets = [Street(title, Name._make(name), ids) for title, name, ids in rows]
    return StreetKeys(tuple(languages), streets, by_core)


@cache
def _fingerprint() -> str:
    package = files(__package__)
    sources = [package / name for name in _CODE]
    sources += [file for name in _LISTS for file in (package / name).iterdir()]
    texts = sorted(source.read_text("utf-8") for source in sources)
    return hashlib.sha256("".join(texts).encode()).hexdigest()
