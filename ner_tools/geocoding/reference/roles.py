"""Which field of a reference table plays which role, by the fields' names and values."""

from collections import defaultdict
from collections.abc import Sequence

from ...core.errors import ParameterError
from ...gis.tables import Table, name_key
from ..streets.numbers import read_house_number
from ..streets.words import Word
from .columns import FIELDS, RANGE_PAIRS, Roles, Sample, columns_named_as, find_column
from .named_places import boundary_roles
from .street_fields import find_street, has_type, street_parts
from .whole_addresses import address_column

USUAL_NAMES = FIELDS["roles"]
_MOST_OTHERS = 0.5
# The longest first: fim_par is not f_impar.
_RANGE_WORDS = dict(
    sorted(
        ((word, kind) for kind, words in FIELDS["ranges"].items() for word in words),
        key=lambda pair: -len(pair[0]),
    )
)


def find_roles(table: Table, field_map: Sequence[tuple[str, str]]) -> Roles:
    """Take the roles that the user mapped to this table's fields, and guess the others."""
    roles: Roles = {}
    for role, field in field_map:
        if (column := table.find([field])) is not None:
            roles.setdefault(role, []).append(column)
    roles = boundary_roles(table, roles) | roles
    taken = {column for columns in roles.values() for column in columns}
    sample = Sample(table)
    ranges = _range_roles(table, sample)
    roles = ranges | roles
    # TOADDR is the right side's end here, and not the end of both.
    taken.update(column for (column,) in ranges.values())
    for role, names in USUAL_NAMES.items():
        column = find_column(table, names)
        if role not in roles and column is not None and column not in taken:
            roles[role] = [column]
    for role in ("town", "postcode"):
        columns = [c for c in _area_columns(table, role, sample) if c not in taken]
        if role not in roles and columns:
            roles[role] = columns
    _settle_place_name(roles, sample, taken)
    is_split = "street" in roles and "number" in roles
    other_name = (
        find_column(table, FIELDS["buildings"]["name"]) if is_split else address_column(table)
    )
    if "name" not in roles and other_name is not None:
        roles["name"] = [other_name]
    _check_guesses(table, roles, sample, taken)
    find_street(table, roles, sample)
    if "street" not in roles and "name" not in roles:
        example = "street NAME;left_from A;left_to B;right_from C;right_to D"
        raise unclear(table, "which field holds the name of the street or place", example)
    for first, last in RANGE_PAIRS:
        if (first in roles) != (last in roles):
            raise unclear(table, f"the fields of both {first} and {last}", f"{first} A;{last} B")
    if len(roles.get("street", ())) == 1:
        roles["street"] = street_parts(table, roles["street"][0], sample)
    _add_number_parts(table, roles, sample)
    return roles


def _area_columns(table: Table, role: str, sample: Sample) -> list[int]:
    """List the fields of towns or postcodes. A town's code or flag is not its name."""
    columns = set(columns_named_as(table, role)).difference(columns_named_as(table, "not_area"))
    columns.update(c for name in FIELDS["own_mail"][role] if (c := table.find([name])) is not None)
    is_other = _is_no_town if role == "town" else _is_no_postcode
    return [column for column in sorted(columns) if sample.share(column, is_other) <= _MOST_OTHERS]


def _settle_place_name(roles: Roles, sample: Sample, taken: set[int]) -> None:
    """Tell whether PLACE_NAME holds towns, which most rows have and share, or venues."""
    column = roles.get("name", [-1])[0]
    if column not in roles.get("town", ()) or column in taken:
        return
    names = sample.values(column)
    is_shared = "street" in roles and len(names) > 2 * len(set(names))
    if is_shared and 2 * len(names) > len(sample.values(roles["street"][0])):
        del roles["name"]
    elif towns := [each for each in roles.pop("town") if each != column]:
        roles["town"] = towns


def _is_no_town(words: list[Word]) -> bool:
    return all(word.kind != "word" for word in words) or has_type(words)


def _is_no_postcode(words: list[Word]) -> bool:
    return not any(word.text[0].isdecimal() for word in words)


def _check_guesses(table: Table, roles: Roles, sample: Sample, taken: set[int]) -> None:
    """Mend the roles that were guessed from a name alone."""
    # Fields named From and To may hold the streets at a segment's ends.
    for role in ("from", "to"):
        if (
            role in roles
            and roles[role][0] not in taken
            and sample.share(roles[role][0], has_type) > 0.3
        ):
            del roles[role]
    # A venue's full name is no street's.
    if (
        "street" in roles
        and roles["street"][0] not in taken
        and (own := table.find(["street"])) is not None
    ):
        is_full = sample.share(roles["street"][0], has_type) >= sample.share(own, has_type)
        roles["street"] = roles["street"] if is_full else [own]
    numbers = columns_named_as(table, "number")
    if "number" not in roles and numbers:
        roles["number"] = numbers[:1]


def unclear(table: Table, what: str, example: str) -> ParameterError:
    """Make the error that asks for a field map."""
    return ParameterError(
        "field_map",
        f"cannot tell {what} in {table.name}. Give it as in '{example}'. The fields are: "
        f"{', '.join(table.field_names)}.",
    )


def _range_roles(table: Table, sample: Sample) -> Roles:
    """Find four range fields. Of several sets, take the one that is filled in most often."""
    # Some agencies start every field's name with that of its table.
    sets = _range_sets(table.field_names) or {
        others: roles
        for others, roles in _range_sets([n.partition("_")[2] for n in table.field_names]).items()
        if len(roles) == 4
    }

    def n_numbers(roles: Roles) -> int:
        cells = (cell for (column,) in roles.values() for cell in sample.values(column))
        return sum(bool((number := read_house_number(cell)) and number.value) for cell in cells)

    # A name may have been cut short, as FROMADDR_L and TOADDRESS_ are, and still be of the set.
    whole = [roles for roles in sets.values() if len(roles) == 4]
    merged = {role: columns for roles in sets.values() for role, columns in roles.items()}
    if len(whole) > 1:
        return max(whole, key=n_numbers)
    is_paired = all((first in merged) == (last in merged) for first, last in RANGE_PAIRS)
    return whole[0] if whole else merged if is_paired else {}


def _range_sets(field_names: Sequence[str]) -> dict[tuple[str, ...], Roles]:
    """Group the fields that name a side and an end by their other words."""
    sets: dict[tuple[str, ...], Roles] = defaultdict(dict)
    for column, field in enumerate(field_names):
        if words := _range_words(name_key(field), frozenset()):
            kinds = {_RANGE_WORDS[word] for word in words}
            role = f"{min(kinds & {'left', 'right'})}_{min(kinds & {'from', 'to'})}"
            others = tuple(word for word in words if _RANGE_WORDS[word] == "other")
            sets[others].setdefault(role, [column])
    return sets


def _range_words(name: str, seen: frozenset[str]) -> list[str] | None:
    """Split a field's name into one side, one end and other words. None if it is no such name."""
    if not name:
        return [] if len(seen) == 2 else None
    for word, kind in _RANGE_WORDS.items():
        slot = {"left": "side", "right": "side", "from": "end", "to": "end"}.get(kind)
        if name.startswith(word) and slot not in seen:
            rest = _range_words(name[len(word) :], seen | {slot} if slot else seen)
            if rest is not None:
                return [word, *rest]
    return None


def _is_type(words: list[Word]) -> bool:
    return (
        words[0].kind == "word" and bool(words[0].types) and "number_suffix" not in words[0].roles
    )


def _add_number_parts(table: Table, roles: Roles, sample: Sample) -> None:
    parts = {part: find_column(table, names) for part, names in FIELDS["number_parts"].items()}
    suffixes = (
        column
        for column in columns_named_as(table, "number_suffix")
        if column not in roles.get("street", ()) and sample.share(column, _is_type) <= _MOST_OTHERS
    )
    parts["suffix"] = next(suffixes, None)
    is_whole = roles.get("number") == [table.find(["addno_full"])]
    for role, prefix, suffix in (
        ("number", "prefix", "suffix"),
        *(
            (role, f"{role.partition('_')[0]}_prefix", "")
            for pair in RANGE_PAIRS[:2]
            for role in pair
        ),
    ):
        if len(roles.get(role, ())) == 1 and not (role == "number" and is_whole):
            columns = (parts[prefix], *roles[role], parts.get(suffix))
            roles[role] = list(dict.fromkeys(each for each in columns if each is not None))
