"""Fill a dialog's pick-lists, with what the engine says of a model or a data set."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.errors import NerToolsError
from ..parameters.declaration import Suggestions, Values
from .client import UNATTENDED, call_engine
from .engine import find_engine

_SECONDS_A_DIALOG_MAY_WAIT = 10.0
_SECONDS_BEFORE_ASKING_AGAIN = 30.0
_SECONDS_BEFORE_GIVING_UP = 120.0
_ANSWERS_KEPT = 32
_ENTRIES_WATCHED = 100


class _Question:
    """Runs in the background, so that a slow answer is there when the dialog next looks."""

    def __init__(self, python: Path, request: dict[str, Any]) -> None:
        self._python, self._request = python, request
        self._answer: list[str] | None = None
        self._start()

    def answer(self) -> list[str]:
        has_failed = self._answer is None and not self._thread.is_alive()
        if has_failed and self._age() > _SECONDS_BEFORE_ASKING_AGAIN:
            self._start()
        self._thread.join(max(_SECONDS_A_DIALOG_MAY_WAIT - self._age(), 0))
        return self._answer or []

    def _start(self) -> None:
        self._asked = time.monotonic()
        self._thread = threading.Thread(target=self._ask, daemon=True)
        self._thread.start()

    def _age(self) -> float:
        return time.monotonic() - self._asked

    def _ask(self) -> None:
        host = replace(UNATTENDED, is_cancelled=lambda: self._age() > _SECONDS_BEFORE_GIVING_UP)
        # The run itself reports what is wrong with the data.
        with suppress(NerToolsError):
            self._answer = list(call_engine(self._python, self._request, host))


@lru_cache(_ANSWERS_KEPT)
def _question(python: Path, question: str, about: tuple[Any, ...], _changed: float) -> _Question:
    return _Question(python, {"question": question, "about": about})


def _last_change(path: str) -> float:
    """Return when a file, or a folder or one of its first entries, was last changed.

    A dialog asks at every click. Adding or removing any entry changes the folder's own time.
    """
    with suppress(OSError):
        if not os.path.isdir(path):
            return os.path.getmtime(path)
        with os.scandir(path) as entries:
            watched = [each.stat().st_mtime for each in islice(entries, _ENTRIES_WATCHED)]
        return max([os.path.getmtime(path), *watched])
    return 0


def pick_list(
    suggestions: Suggestions,
    values: Values,
    field_names: Callable[[str], list[str]],
    is_layer: Callable[[str], bool],
    engine_setting: str = "",
) -> list[str]:
    """Return the values to offer.

    Args:
        field_names: Lists the fields of the tables in the named parameter.
        is_layer: Tells whether the named parameter holds a layer, which the engine cannot see.
    """
    if suggestions.about and is_layer(suggestions.about[0]):
        # A table's labels are among its fields.
        return field_names(suggestions.about[0])
    fields = field_names(suggestions.fields_of) if suggestions.fields_of else []
    return list(dict.fromkeys([*ask_engine(suggestions, values, engine_setting), *fields]))


def ask_engine(suggestions: Suggestions | None, values: Values, setting: str = "") -> list[str]:
    """Return the engine's answer. There is none if the data cannot be read yet."""
    if not suggestions or not suggestions.question:
        return []
    about = tuple(values.get(name) for name in suggestions.about)
    if about and not about[0]:
        return []
    try:
        python = find_engine(setting)
    except NerToolsError:
        return []
    changed = _last_change(str(about[0])) if about else 0
    return _question(python, suggestions.question, about, changed).answer()
