"""Give the rows of an earlier output their new matches, and choose the primary one again."""

import re
from collections.abc import Mapping, Sequence

from ..geocoding.matches import Match
from .locations import NOWHERE, SCENE_IS_FAR, preferring
from .placing import primary_among
from .primary import NOT_THE_SCENE
from .record import Location, StoredRow, added_among, deleted_from
from .schema.edits import location_of, without_geocoding
from .schema.layout import DECIMALS
from .stamp import text_hash
from .unstamped import with_typed_point

_WORD_START, _WORD_END = re.compile(r"(?<!\w)\S"), re.compile(r"\S(?!\w)")
_LONGEST_ADDRESS = 100


def rematched(rows: Sequence[StoredRow], matches: Mapping[str, Match], text: str) -> list[Location]:
    """Give an output's rows their new matches. Points placed by hand stay, as do their values."""
    rows = [with_typed_point(r, _new_match(r, matches)) if r.likely_typed else r for r in rows]
    locations = [
        location_of(row)._replace(match=_new_match(row, matches), earlier=without_geocoding(row))
        for row in rows
    ]
    if len(rows) == 1:
        return [locations[0]._replace(is_primary=True)]
    if _is_as_written(rows, locations):
        return list(map(_with_remark, locations, rows))
    is_unchanged = not any(row.is_edited_anew for row in rows) and all(
        (row.match.status, row.match.level if row.match.status == "M" else None)
        == (each.match.status, each.match.level if each.match.status == "M" else None)
        for row, each in zip(rows, locations, strict=True)
    )
    has_field = any(row.is_from_field for row in rows)
    is_judged = bool(text) or has_field
    # The extraction saw more of the text than its rows hold, so its choice stands if it can.
    held = [row for row in rows if row.is_chosen] or [
        row
        for row, each in zip(rows, locations, strict=True)
        if row.is_primary and (is_unchanged or _stays_primary(row, each.match, is_judged=is_judged))
    ]
    # Choosing also compares the record's own address with the text's.
    if not held or has_field:
        locations = choose_primary(locations, text)
    if not held:
        return locations
    return [
        each._replace(is_primary=row is held[0]) for row, each in zip(rows, locations, strict=True)
    ]


def _is_as_written(rows: Sequence[StoredRow], locations: Sequence[Location]) -> bool:
    """Tell whether a report has the rows, the points and the primary row that a run gave it."""

    def place(match: Match) -> tuple[object, ...]:
        point = (each and round(each, DECIMALS) for each in (match.longitude, match.latitude))
        return match.status, match.status == "M" and match.address, *point

    return (
        sum(row.is_primary for row in rows) == 1
        and not (deleted_from(rows) or any(row.is_edited_anew for row in rows))
        and all(place(r.match) == place(e.match) for r, e in zip(rows, locations, strict=True))
    )


def _with_remark(location: Location, row: StoredRow) -> Location:
    """Keep the run's comparison of the field with the text, which saw more than the rows hold."""
    _, start, rest = row.match.message.partition(SCENE_IS_FAR)
    message = f"{location.match.message} {start}{rest}".strip()
    return location._replace(match=location.match._replace(message=message))


def addresses_to_rematch(rows: Sequence[StoredRow]) -> tuple[str, ...]:
    """List the distinct addresses of the rows that have no point by hand."""
    return tuple(dict.fromkeys(row.address for row in rows if row.address and not row.is_pinned))


def _new_match(row: StoredRow, matches: Mapping[str, Match]) -> Match:
    if row.address and row.address in matches and not row.is_pinned:
        match = matches[row.address]
        # No locator changes what the text says of an address.
        if NOT_THE_SCENE in row.match.message and match.status == "M" and not row.is_corrected:
            return match._replace(message=f"{NOT_THE_SCENE} {match.message}".strip())
        return match
    # A row that never had an address keeps its reason, such as an unreadable file.
    if not (row.address or row.is_pinned or (row.match.status in ("E", "N") and row.match.message)):
        return NOWHERE.match
    return row.match._replace(message=row.match.message.partition(SCENE_IS_FAR)[0].strip())


def _stays_primary(row: StoredRow, match: Match, *, is_judged: bool) -> bool:
    """Keep a scene that the user placed or corrected, or that nothing is there to judge."""
    return row.is_pinned or (match.status == "M" and (row.is_corrected or not is_judged))


def choose_primary(locations: Sequence[Location], text: str) -> list[Location]:
    """Choose between the record's own address and the scene that the text gives."""
    added = added_among([each.earlier for each in locations])
    filed = (i for i, each in enumerate(locations) if each.earlier and each.earlier.is_from_field)
    own = [locations[i] for i in filed if i not in added][:1]
    others = [each for each in locations if not own or each is not own[0]]
    scene = _scene_among(others, text) if others else None
    others = [each._replace(is_primary=each is scene) for each in others]
    if not own:
        return others
    first, *rest = preferring(own[0], others)
    rest.insert(locations.index(own[0]), first)
    return rest


def _scene_among(locations: Sequence[Location], text: str) -> Location:
    """Choose by what the text says of each address as it was found, however the rows are sorted.

    A row that the user added or copied is the scene only if no other has a point.
    """
    added = added_among([each.earlier for each in locations])
    found = [each for i, each in enumerate(locations) if i not in added]
    if not any(each.match.status == "M" for each in found):
        placed = (each for each in locations if each.match.status == "M")
        if scene := next(placed, None if found else locations[0]):
            return scene
    known = [(_as_found(each, text), each) for each in found]
    if all(address and address in text for address, _ in known):
        known.sort(key=lambda pair: text.find(pair[0] or ""))
    return known[primary_among(text, [(address, each.match) for address, each in known])][1]


def _as_found(location: Location, text: str) -> str | None:
    """Recover a corrected address's first wording from the text, by its hash."""
    row = location.earlier
    if not (row and row.is_corrected and row.stamp.address):
        return location.address
    for word in _WORD_START.finditer(text):
        following = text[word.start() : word.start() + _LONGEST_ADDRESS]
        for last in _WORD_END.finditer(following):
            if text_hash(following[: last.end()]) == row.stamp.address:
                return following[: last.end()]
    return location.address
