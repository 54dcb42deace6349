"""Tell apart fields that a format gave alike names, as a shapefile does Reported_D and Reported_1.

Such numbers follow the order of the first input, which a later one need not keep. The stamps tell
instead, as each checksum has a tag of its field's whole name.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ...core import fields as own
from ...core.errors import OutputError
from ...gis.destinations import Destination
from ...gis.formats import FORMATS, cut_to_bytes, legal_name
from ..stamp import Stamp, cell_checksum, field_keys, name_tags, tag_of, untagged
from .layout import Layout
from .names import stored_names

_NUMBER = re.compile(r"_\d+$")


def names_in_output(
    layout: Layout, present: Sequence[str], destination: Destination
) -> dict[str, str]:
    """Return the output's own name for each field of a layout that it has.

    Raises:
        OutputError: Nothing tells which of the input's fields a filled one holds.
    """
    names = stored_names(layout.names, present)
    renamed = [name for name in layout.carried if names.get(name, "").casefold() != name.casefold()]
    settled = {stored for name, stored in names.items() if name not in renamed}
    free = [stored for stored in present if stored not in settled]
    choices = _contested({name: [s for s in free if _may_be(name, s)] for name in renamed})
    if not choices:
        return names
    names = {name: stored for name, stored in names.items() if name not in choices}
    columns = {stored: name for name, each in choices.items() for stored in each}
    tags, filled = _written_tags(columns, names.get(own.STAMP.name, ""), destination)
    for name, each in choices.items():
        tagged = [stored for stored in each if tags.get(stored) in name_tags(name)]
        if tagged and tagged[0] not in names.values():
            names[name] = tagged[0]
    # The others keep the order in which they were made.
    open_choices = {
        name: [stored for stored in each if stored not in tags]
        for name, each in choices.items()
        if name not in names
    }
    for name, each in open_choices.items():
        rivals = [other for other in open_choices if not set(each).isdisjoint(open_choices[other])]
        if len(rivals) != len(each) and not filled.isdisjoint(each):
            raise OutputError(
                f"{destination.path} has {', '.join(each)}, and the input {', '.join(rivals)}. "
                "Nothing shows which is which. Give the input's fields the output's names, and a "
                "new one a name that starts differently."
            )
        if stored := next((s for s in each if s not in names.values()), None):
            names[name] = stored
    return names


def _may_be(name: str, stored: str) -> bool:
    """Tell whether some format may have stored a field under a name."""
    number = found[0] if (found := _NUMBER.search(stored)) else ""
    return any(
        (cut_to_bytes(legal_name(name, form), form.longest_name - len(end)) + end).casefold()
        == stored.casefold()
        for form in (FORMATS[".shp"], FORMATS[".gdb"], FORMATS[".gpkg"])
        for end in ("", number)
    )


def _contested(choices: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Keep the names that fit several fields, or one that another name fits too."""
    n_names = Counter(stored for each in choices.values() for stored in each)
    return {
        name: each for name, each in choices.items() if sum(n_names[stored] for stored in each) > 1
    }


def _written_tags(
    columns: Mapping[str, str], stamp_field: str, destination: Destination
) -> tuple[dict[str, int], set[str]]:
    """Return the tag of the name that each field was written under, and the fields with values.

    Args:
        columns: Each field, with a name that starts as its own did.
    """
    keys = {stored: field_keys([name])[name] for stored, name in columns.items()}
    tags: dict[str, int] = {}
    filled = set()
    for row in destination.read([stamp_field, *columns]).rows:
        stamp = Stamp.decode(row.values.get(stamp_field)) or Stamp()
        for stored in columns.keys() - tags.keys():
            if checksum := cell_checksum(keys[stored], row.values[stored]):
                filled.add(stored)
                found = [tag_of(e) for e in stamp.checksums if untagged(e) == untagged(checksum)]
                # A field without namesakes, or one read under its short name, shows no more.
                if len(found) == 1 and found[0] not in (tag_of(checksum), *name_tags(stored)):
                    tags[stored] = found[0]
        if len(tags) == len(columns):
            break
    return tags, filled
