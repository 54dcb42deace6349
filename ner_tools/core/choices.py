"""Resolve what a user typed for a parameter: one of its choices, or an environment variable."""

import difflib
import os
from collections.abc import Iterable, Sequence

from .errors import ParameterError

# A longer name is likely a narrative that was taken for one, which no message may quote.
_LONGEST_NAME_SHOWN = 64


def choose(parameter_name: str, wanted: str, choices: Iterable[str], what: str = "valid") -> str:
    """Return the choice that a name means, whatever its letter case or surrounding space."""
    options = list(choices)
    if wanted in options:
        return wanted
    for option in options:
        if option.strip().casefold() == wanted.strip().casefold():
            return option
    close = difflib.get_close_matches(wanted, options, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise ParameterError(
        parameter_name, f"{wanted!r} is not {what}.{hint} Choose from: {listed(options)}."
    )


def listed(names: Sequence[str]) -> str:
    """Join names for a message. Very long ones are only counted."""
    shown = [name for name in names if len(name) <= _LONGEST_NAME_SHOWN]
    if n_long := len(names) - len(shown):
        shown.append(f"{n_long:,} of over {_LONGEST_NAME_SHOWN} characters")
    return ", ".join(shown)


def from_environment(parameter_name: str, value: str) -> str:
    """Resolve `env:NAME`, which keeps a key out of tool histories."""
    if not value.startswith("env:"):
        return value
    if value[4:] not in os.environ:
        raise ParameterError(parameter_name, f"set the environment variable {value[4:]}.")
    return os.environ[value[4:]]
