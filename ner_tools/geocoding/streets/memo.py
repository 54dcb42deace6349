"""A cache for the functions that are called for every word of a text."""

from collections.abc import Callable, Hashable
from typing import TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")
_MOST_KEYS = 200_000


class _Memo(dict[_Key, _Value]):
    def __init__(self, function: Callable[[_Key], _Value]) -> None:
        self._function = function

    def __missing__(self, key: _Key) -> _Value:
        if len(self) >= _MOST_KEYS:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memoised(function: Callable[[_Key], _Value]) -> Callable[[_Key], _Value]:
    """Cache a function of one argument. Unlike in `lru_cache`, a hit reorders nothing."""
    return _Memo(function).__getitem__
