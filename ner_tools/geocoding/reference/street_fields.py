"""Find the field that holds a street's name, and those that hold its other parts."""

import re
from functools import lru_cache
from itertools import pairwise

from ...gis.tables import Table, name_key
from ..streets.words import Word, every_language
from .columns import FIELDS, MARKER_ROLES, RANGE_PAIRS, Roles, Sample, columns_named_as, find_column

#: Where a part of an unusual name may stand, in columns from the street's name.
_STEPS = {
    "direction_before": (-1, -2),
    "direction_after": (1, 2),
    "title": (-1, -2),
    "type_after": (1, -1, -2, -3),
}
# Fields of these names may hold something else, so only their values can show them to be parts.
_VAGUE_NAMES = ("type", "tipo", "suffix")


def has_type(words: list[Word]) -> bool:
    """Tell whether a name holds its street type."""
    last = words[-2] if len(words) > 2 and words[-1].direction else words[-1]
    is_typed = {"trails", "sure_type"} <= last.roles or {"leads", "sure_type"} <= words[0].roles
    return "joined_type" in last.roles or (len(words) > 1 and is_typed)


def _is_street_name(words: list[Word]) -> bool:
    has_number = words[0].kind == "digits" and len(words) > 2
    return has_type(words) and not has_number and not any(word.text in "&/@" for word in words)


def find_street(table: Table, roles: Roles, sample: Sample) -> None:
    """Find a street field of an unusual name by its values."""
    if "street" in roles or "level" in roles:
        return
    if (
        not roles.keys().isdisjoint(MARKER_ROLES)
        and (column := find_column(table, FIELDS["markers"]["street"])) is not None
    ):
        roles["street"] = [column]
        return
    is_street_data = "number" in roles or any(first in roles for first, _ in RANGE_PAIRS)
    taken = {column for role in roles.keys() - {"name"} for column in roles[role]}
    taken.update(columns_named_as(table, "not_street"))
    n_filled = {c: len(sample.values(c)) for c in range(len(table.fields)) if c not in taken}
    # A field that most rows leave empty holds other names.
    free = [c for c, n in n_filled.items() if 2 * n > max(n_filled.values())]
    own = roles.get("name", [])
    columns = own + free if is_street_data or not own else own
    found = [c for c in columns if sample.share(c, _is_street_name) > 0.5][:1]
    if not found and is_street_data:
        # A bare name stands beside the column of its type.
        names = own + [c for c in free if sample.share(c, _is_bare_name) > 0.5]
        typed = [c for c in names if _type_column(table, c, sample) is not None]
        named = [c for c in names if c in columns_named_as(table, "street")]
        found = ([c for c in typed if c in own + named] or typed or own or named)[:1]
    # Beside a house number, a name that looks like no street's is a venue's.
    is_venue = (
        found == own and "number" in roles and not (found and _has_parts(table, found[0], sample))
    )
    if found and not is_venue:
        roles["street"] = found
        if is_street_data and found == own:
            del roles["name"]


def _has_parts(table: Table, column: int, sample: Sample) -> bool:
    return (
        sample.share(column, _is_street_name) > 0.5 or len(street_parts(table, column, sample)) > 1
    )


def _is_bare_name(words: list[Word]) -> bool:
    return any(word.is_plain or word.kind == "ordinal" for word in words)


def _beside(table: Table, name: int, part: str) -> list[int]:
    return [name + step for step in _STEPS.get(part, ()) if 0 <= name + step < len(table.fields)]


def _holds_types(sample: Sample, column: int) -> bool:
    share = sample.share(
        column, lambda words: len(words) < 4 and (words[0].types or words[0].route)
    )
    return share > 0.6


def _leads(sample: Sample, column: int) -> bool:
    """Tell whether a column's street types are those that go before a name, as Rua does."""
    # Avenue and Route are French too, so only the types of one side count.
    sides = [every_language().word(each.split()[0]) for each in sample.values(column)]
    leading = sum("leads" in w.roles and "trails" not in w.roles and not w.route for w in sides)
    return leading > sum("trails" in w.roles and "leads" not in w.roles for w in sides)


def _type_column(table: Table, name: int, sample: Sample) -> int | None:
    """Find a name's type among its neighbours. One that trails never stands before it."""
    columns = _beside(table, name, "type_after")
    typed = (c for c in columns if _holds_types(sample, c) and (c > name or _leads(sample, c)))
    return next(typed, None)


def street_parts(table: Table, name: int, sample: Sample) -> list[int]:
    """Return the columns of a name that is stored in parts, as NENA's is.

    A part is known by its field's name, or else by standing next to the name.
    """
    is_typed = sample.share(name, has_type) >= 0.5
    is_standard = table.find(["st_name"]) == name
    parts = {"name": name}
    for part, names in FIELDS["street_parts"].items():
        named = [c for each in names if (c := find_column(table, [each])) is not None]
        if part == "type_after":
            beside = [c for c in [_type_column(table, name, sample)] if c is not None]
        else:
            beside = [c for c in _beside(table, name, part) if not _is_flag(table, c, sample)]
        for column in named + beside:
            if column in parts.values():
                continue
            if sample.values(column):
                fits = _fits(sample, column, part, is_typed) and not sample.repeats(column, name)
            else:
                # A part may be empty in the first rows, and filled in later ones.
                is_sure = (
                    column in named and name_key(table.field_names[column]) not in _VAGUE_NAMES
                )
                fits = is_sure and (is_standard or not is_typed)
            if fits:
                parts[part] = column
                break
    if "type_after" in parts and "type_before" not in parts and _leads(sample, parts["type_after"]):
        parts["type_before"] = parts.pop("type_after")
    return [parts[part] for part in FIELDS["street_parts"] if part in parts]


def _fits(sample: Sample, column: int, part: str, is_typed: bool) -> bool:
    """Tell whether a column's values can be that part. A whole name needs no second type."""
    if part.startswith("direction"):
        return sample.share(column, lambda words: all(word.direction for word in words)) > 0.6
    if part == "title":
        is_title = sample.share(column, lambda words: "title" in words[0].roles) > 0.6
        return is_title and not is_typed
    return not part.startswith("type") or (not is_typed and _holds_types(sample, column))


def _is_flag(table: Table, column: int, sample: Sample) -> bool:
    """Tell a column of N for "no", or of the way that traffic runs, from a name's direction."""
    field = name_key(table.field_names[column])
    is_constant = len(set(sample.values(column))) < 2 and not re.search("dir|titul", field)
    return is_constant or bool(re.search("way|travel|traffic|flow|side", field))


@lru_cache(10_000)
def joined_name(parts: tuple[str, ...]) -> str:
    """Join the parts of a name. Some rows have their type in the name as well as beside it."""
    kept = list(parts)
    for one, other in pairwise(parts):
        first, second = (every_language().tokens(part).words for part in (one, other))
        if len(first) == 1 < len(second) and set(first[0].types) & set(second[0].types):
            kept.remove(one)
        elif len(second) == 1 < len(first) and set(first[-1].types) & set(second[0].types):
            kept.remove(other)
    return " ".join(kept)
