"""Read the word lists, and tell which of their languages some street names are in."""

import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from ..places.keys import folded

# A language counts if this share of a locator's names have one of its street types.
_LEAST_SHARE = 0.02
_NAMES_TO_SAMPLE = 3000


@cache
def word_lists() -> dict[str, dict[str, Any]]:
    """Return each language's tables, by its code. `languages/en.toml` explains them."""
    languages = _read_folder("languages")
    for code, roles in _read_folder("prose_words").items():
        languages[code]["roles"] |= roles
    return languages


def _read_folder(folder: str) -> dict[str, dict[str, Any]]:
    return {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
        for file in sorted(files(__package__).joinpath(folder).iterdir(), key=lambda f: f.name)
    }


def spellings_in(language: dict[str, Any], table: str) -> Iterable[tuple[str, str]]:
    """Yield each spelling in a table with its standard form."""
    for standard, others in language.get(table, {}).items():
        yield from ((spelling, standard) for spelling in (standard, *others.split()))


def languages_of(names: Sequence[str]) -> tuple[str, ...]:
    """Return the languages of some street names, the commonest first."""
    sample = names[:: len(names) // _NAMES_TO_SAMPLE + 1]
    split = {tuple(folded(name).replace(".", " ").split()) for name in sample} - {()}
    named = {code: _names_in(code, split) for code in word_lists()}
    least = max(_LEAST_SHARE * len(split), 1)
    codes = []
    # Spanish and Portuguese share "Avenida", so a name counts for one language only.
    while len(own := named[code := max(named, key=lambda each: len(named[each]))]) >= least:
        codes.append(code)
        named = {each: others - own for each, others in named.items()}
    return tuple(codes)


def _names_in(code: str, names: set[tuple[str, ...]]) -> set[tuple[str, ...]]:
    """Select the names that have a language's street type, where that language puts it."""
    language, english = word_lists()[code], dict(spellings_in(word_lists()["en"], "types")).keys()
    types = dict(spellings_in(language, "types")).keys()
    if code == "en":
        return {name for name in names if not types.isdisjoint(name[1:][-2:])}
    if language["type_leads"]:
        # "R St", "Avenue B" and "Route 9" are English too.
        shared = {*english, "route"}
        return {
            name
            for name in names
            if name[0] in types
            and english.isdisjoint(name[1:][-2:])
            and not (
                name[0] in shared and (len(name[-1]) < 3 or name[-1].isdecimal() or "of" in name)
            )
        }
    joined = tuple(language["joined_marks"].split())
    return {name for name in names if name[-1].endswith(joined)}


@cache
def country_codes() -> dict[str, str]:
    """Return the ISO code for each name of a country, in any language."""
    return {
        name: code
        for language in word_lists().values()
        for code, names in language["countries"].items()
        for name in names.split()
    }


@cache
def quadrant_types() -> dict[str, str]:
    """Return the street type for each short form that is one only before a quadrant."""
    table = word_lists()["en"]["quadrant_types"]
    return {short: standard for standard, shorts in table.items() for short in shorts.split()}


@cache
def states_of(country: str) -> dict[str, str]:
    """Return a country's states by their codes and their names. The US and Canada share a table."""
    tables = [each.get("regions", {}).get(country, {}) for each in word_lists().values()]
    tables += [word_lists()["en"]["states"]] * (country in ("US", "CA"))
    return {word: name for table in tables for code, name in table.items() for word in (code, name)}


@cache
def in_any_language(name: str) -> tuple[str, ...]:
    """Return the words that the languages list under a name."""
    return tuple(word for each in word_lists().values() for word in each.get(name, "").split())
