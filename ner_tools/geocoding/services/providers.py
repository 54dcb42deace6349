"""What is known of each service. `providers.toml` explains the fields."""

import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

#: By a field's path, its values by our level.
Classes = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Provider:
    """A service's classes of precision, and its terms."""

    name: str
    classes: Classes = field(default_factory=dict)
    limits: Classes = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    extent: str = ""
    score: str = ""
    lists_rivals: bool = False
    keeps_answers: bool = False
    terms: str = ""


@cache
def provider_of(service: str) -> Provider:
    """Describe a service. Of one that is not listed, nothing is trusted or kept."""
    listed = tomllib.loads((files(__package__) / "providers.toml").read_text("utf-8"))
    for name, facts in listed.items():
        if service in (name, *facts.pop("also", ())):
            provider = Provider(name, **facts)
            return provider if service == name else replace(provider, keeps_answers=False)
    return Provider(service)
