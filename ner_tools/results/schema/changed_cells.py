"""Tell from a row's checksums which of its cells the user has filled, corrected or cleared."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

from ...core import fields as own
from ..stamp import (
    Stamp,
    as_iso_times,
    canonical,
    cell_checksum,
    checksum,
    edit_checksum,
    field_keys,
    tag_of,
    text_hash,
    untagged,
)

_SHAPEFILE_CUT_BYTES, _SHAPEFILE_WIDTH = 250, 254


def changed_cells(
    values: Mapping[str, Any],
    stamp: Stamp,
    keys: Mapping[str, int],
    date_fields: Collection[str],
    *,
    cuts_text: bool,
) -> set[str]:
    """Return the names of the fields whose cells differ from what a run wrote.

    Args:
        keys: The key of each field that has checksums.
        date_fields: The fields that hold days, to which a copy may have cut times.
        cuts_text: Whether the table is a shapefile.
    """
    changed = set()
    text = values.get(own.TEXT.name)
    if text and stamp.text and text_hash(text) != stamp.text and not fills_a_shapefile(text):
        changed.add(own.TEXT.name)
    found = list(map(cell_checksum, keys.values(), map(values.get, keys)))
    written = {0, *stamp.checksums}
    if written == {0, *found}:
        return changed
    unclaimed = written.difference(found, [0])
    for name, cell in zip(keys, found, strict=True):
        if cell in written:
            continue
        value = values[name]
        fitting = _fitting(keys[name], value, written, keys)
        if name in date_fields and value and not fitting:
            fitting = written & _minutes_of_day(keys[name], canonical(value))
        is_cut = fills_a_shapefile(value) and (cuts_text or str(value).endswith("..."))
        if not (fitting or is_cut):
            changed.add(name)
        unclaimed -= fitting or set(_with_its_tag(name, keys[name], unclaimed)[:1])
    # A checksum that no cell accounts for is that of a cleared one.
    empty = (name for name, cell in zip(keys, found, strict=True) if not cell)
    return changed | {name for name in empty if _with_its_tag(name, keys[name], unclaimed)}


def kept_edits(
    edited: Iterable[str],
    values: Mapping[str, Any],
    stamp: Stamp,
    keys: Mapping[str, int],
    *,
    is_copy: bool,
) -> frozenset[str]:
    """Return the edited fields that are as a run kept them, or as it copied them from its input."""
    return frozenset(
        name
        for name in edited
        if name in keys
        and edit_checksum(keys[name], values[name], is_copy=is_copy) in stamp.checksums
    )


def fills_a_shapefile(value: Any) -> bool:
    """Tell whether a value is as long as one that a shapefile has cut."""
    text = str(value)
    return (
        len(text) <= _SHAPEFILE_WIDTH and len(text.encode(errors="replace")) >= _SHAPEFILE_CUT_BYTES
    )


def _fitting(key: int, value: Any, written: set[int], keys: Mapping[str, int]) -> set[int]:
    """Find a value's checksum although a spreadsheet respelt it, or a copy cut its name."""
    spellings = [canonical(value), *as_iso_times(value)]
    wanted = {untagged(checksum(key, spelling)) for spelling in spellings}
    alike = {each for each in keys.values() if untagged(each) == untagged(key)} - {key}
    others = set(map(tag_of, alike))
    return {each for each in written if untagged(each) in wanted and tag_of(each) not in others}


@lru_cache(256)
def _minutes_of_day(key: int, day: str) -> frozenset[int]:
    """Return the checksum of each time on a day, which `canonical` has spelt as its midnight."""
    start = day.removesuffix(" 0 0")
    return frozenset(checksum(key, f"{start} {h} {m}") for h in range(24) for m in range(60))


def _with_its_tag(name: str, key: int, checksums: set[int]) -> list[int]:
    """List the checksums that may be a field's, whether or not another was then named like it."""
    tags = tag_of(key), _tag_alone(name)
    return sorted(each for each in checksums if tag_of(each) in tags)


@cache
def _tag_alone(name: str) -> int:
    return tag_of(field_keys([name])[name])
