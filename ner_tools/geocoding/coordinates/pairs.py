"""Give each letter, sign and label around two angles to the one that it belongs to."""

import re
from typing import NamedTuple

from .angles import Angle
from .context import WORDS, Word, words_in

_LONGEST_GAP = 48
_LETTERS = re.compile(r"[^\W\d_]+")
_DASHES = frozenset("-\u2010\u2011\u2012\u2013\u2014\u2212")
# "¿" is what a dash becomes in some exports.
_SEPARATORS = frozenset(",;/|\n¿&") | WORDS["and"]
_PUNCTUATION = frozenset(":=.()[]\"'+") | {"de"}
_LABELS = {
    **dict.fromkeys(WORDS["latitude"], "latitude"),
    **dict.fromkeys(WORDS["longitude"], "longitude"),
}
#: WKT and GeoJSON put longitude first.
_LONGITUDE_FIRST = re.compile(r'(?:point ?z? ?\(|"coordinates" ?: ?\[+) ?$', re.IGNORECASE)
_SRID = re.compile(r"(?:srid|epsg) ?[=:] ?(\d+) ?;? ?$", re.IGNORECASE)
_SRID_AFTER = re.compile(r"\)', ?(\d+) ?\)")
#: WGS 84, and the datums within a few metres of it: NAD83, ETRS89, GDA94, GDA2020, SIRGAS 2000.
_LIKE_WGS_84 = frozenset("4326 4979 4269 4258 4283 7844 4674".split())


class _Hemisphere(NamedTuple):
    axis: str
    #: Both for the letter O, which is east in German and west in French.
    signs: tuple[int, ...]


def _hemispheres() -> dict[str, _Hemisphere]:
    found: dict[str, _Hemisphere] = {}
    for key, axis, sign in (
        ("north", "latitude", 1),
        ("south", "latitude", -1),
        ("west", "longitude", -1),
        ("east", "longitude", 1),
    ):
        for word in WORDS[key]:
            found[word] = _Hemisphere(axis, (*found.get(word, _Hemisphere(axis, ())).signs, sign))
    return found


_HEMISPHERES = _hemispheres()
_AFFIXES = _HEMISPHERES.keys() | _LABELS.keys() | _PUNCTUATION | _DASHES
_BETWEEN = _AFFIXES | _SEPARATORS


class RefusedError(Exception):
    """The numbers are written as a pair, but give no sure position."""


class Side(NamedTuple):
    """An angle with the hemisphere and the minus sign that belong to it."""

    angle: Angle
    letter: Word | None
    is_negative: bool

    @property
    def axis(self) -> str | None:
        """The axis that its hemisphere is on."""
        return _HEMISPHERES[self.letter.text].axis if self.letter else None

    def values(self) -> list[float]:
        """Return its possible values in signed degrees."""
        signs = _HEMISPHERES[self.letter.text].signs if self.letter else (1,)
        if self.is_negative:
            if self.letter and -1 not in signs:
                raise RefusedError
            signs = (-1,)
        return [sign * self.angle.degrees for sign in signs]


class Pair(NamedTuple):
    """Two sides in the order of the text, which they cover from `start` to `end`."""

    first: Side
    second: Side
    start: int
    end: int
    #: The axes that labels or the notation give, in order. One label is not yet a position.
    labels: list[str]


def may_pair(text: str, first: Angle, second: Angle) -> bool:
    """Whether nothing but letters, labels and marks stands between two angles."""
    if not 0 < second.start - first.end <= _LONGEST_GAP:
        return False
    gap = text[first.end : second.start]
    needs_word = not (
        first.form == second.form == "decimal" or (first.has_mark and second.has_mark)
    )
    first_word = _LETTERS.search(gap)
    if (first_word and first_word[0].lower() not in _BETWEEN) or (needs_word and not first_word):
        return False
    return all(word.text in _BETWEEN for word in words_in(text, first.end, second.start))


def is_labelled(text: str, first: Angle, second: Angle) -> bool:
    """Whether a hemisphere or a label ties two angles together."""
    words = {word.text for word in words_in(text, first.end, second.start)}
    is_angles = first.form != "whole" and second.form != "whole"
    return is_angles and not words.isdisjoint(_HEMISPHERES.keys() | _LABELS.keys())


def _affixes(text: str, words: list[Word]) -> list[Word]:
    """Take the letters, labels and marks next to a number, going away from it."""
    taken: list[Word] = []
    for word in words:
        has_label = any(each.text in _LABELS for each in taken)
        is_inner = text[word.start - 1 : word.start] in ("'", "\u2019", ".") and word.text == "s"
        if is_inner or not (word.text in _AFFIXES or (has_label and word.text in _SEPARATORS)):
            break
        taken.append(word)
    return taken


def read_pair(text: str, first: Angle, second: Angle, floor: int) -> Pair:
    """Read the words around two angles. Those before `floor` belong to other numbers."""
    before = _affixes(
        text, words_in(text, max(floor, first.start - _LONGEST_GAP), first.start)[::-1]
    )
    between = words_in(text, first.end, second.start)
    after = _affixes(text, words_in(text, second.end, second.end + _LONGEST_GAP))
    letters = _letters(text, before, between, after, first, second)
    minus = _first_sign(text, before, first), _second_sign(text, between, letters[0], second)
    leading = [word for word in before[::-1] if word.text in _LABELS][-2:]
    inner = [word for word in between if word.text in _LABELS]
    trailing = [word for word in after if word.text in _LABELS][:2]
    if inner:
        labels = [*leading[-1:], *inner] if leading else [*inner, *trailing[:1]]
    else:
        labels = leading or (trailing if len(trailing) == 2 else [])
    axes = [_LABELS[word.text] for word in labels]
    if len(set(axes)) < len(axes):
        raise RefusedError
    if len(axes) == 1 and inner:
        axes = []
    used = [word for word in (*letters, *minus, *labels) if word]
    start = min([first.start, *(word.start for word in used)])
    end = max([second.end, *(word.end for word in used)])
    if notation := _LONGITUDE_FIRST.search(text[max(0, start - 24) : start]):
        start, axes = start - len(notation[0]), ["longitude", "latitude"]
        system = _SRID.search(text, max(0, start - 24), start) or _SRID_AFTER.match(text, end)
        if system and system[1] not in _LIKE_WGS_84:
            raise RefusedError
    if text[start:end].count(")") > text[start:end].count("(") and text[start - 1 : start] == "(":
        start -= 1
    if text[start:end].count("(") > text[start:end].count(")") and text[end : end + 1] == ")":
        end += 1
    sides = map(Side, (first, second), letters, map(bool, minus))
    return Pair(next(sides), next(sides), start, end, axes)


def _letters(
    text: str,
    before: list[Word],
    between: list[Word],
    after: list[Word],
    first: Angle,
    second: Angle,
) -> tuple[Word | None, Word | None]:
    """Give each angle its hemisphere. Both letters stand before their numbers, or both after."""
    leading, trailing = _nearest_letter(before), _nearest_letter(after)
    inner = [word for word in between if word.text in _HEMISPHERES]
    # The Portuguese "e" is "and".
    if len(inner) == 2 and text[inner[1].start] == "e":
        del inner[1]
    # "N 45°30' E, S 12°15' W" are a surveyor's bearings.
    if len(inner) == 2 and leading and trailing and _are_bearing(text, leading, inner[0]):
        raise RefusedError
    if len(inner) == 2:
        return inner[0], inner[1]
    if len(inner) > 2:
        raise RefusedError
    if not inner:
        leading, trailing = (
            word if word and (len(word.text) > 3 or text[word.start].isupper()) else None
            for word in (leading, trailing)
        )
        return leading, trailing
    axis = _HEMISPHERES[inner[0].text].axis
    styles = [
        style
        for style, other in (((leading, inner[0]), leading), ((inner[0], trailing), trailing))
        if other and _HEMISPHERES[other.text].axis != axis
    ]
    has_break_before = any(w.text in _SEPARATORS and w.start < inner[0].start for w in between)
    has_break_after = any(w.text in _SEPARATORS and w.start > inner[0].start for w in between)
    is_prefix = has_break_before or (inner[0].end == second.start and inner[0].start > first.end)
    is_suffix = has_break_after or (inner[0].start == first.end and inner[0].end < second.start)
    if len(styles) == 2 and is_prefix != is_suffix:
        return styles[is_suffix]
    if len(styles) == 1:
        return styles[0]
    if styles or (len(inner[0].text) == 1 and text[inner[0].start].islower()):
        raise RefusedError
    is_first = is_suffix if is_prefix != is_suffix else axis == "latitude"
    return (inner[0], None) if is_first else (None, inner[0])


def _are_bearing(text: str, before: Word, after: Word) -> bool:
    axes = [_HEMISPHERES[word.text].axis for word in (before, after)]
    return axes == ["latitude", "longitude"] and text[before.start].isupper()


def _nearest_letter(words: list[Word]) -> Word | None:
    for i, word in enumerate(words):
        if word.text in _HEMISPHERES:
            return word
        trio = [each.text for each in words[i : i + 3]]
        if set(trio[::2]) == {"(", ")"} and trio[1] in _HEMISPHERES:
            continue
        if (
            word.text in _SEPARATORS
            or word.text in "()[]"
            or (word.text == "." and word is words[0])
        ):
            break
    return None


def _first_sign(text: str, before: list[Word], angle: Angle) -> Word | None:
    if not before or before[0].text not in _DASHES:
        return None
    dash = before[0]
    previous = text[max(0, dash.start - 2) : dash.start]
    if dash.end < angle.start:
        # In "GPS - 44.43" it is only a dash.
        return dash if previous.strip()[-1:] in (":", "=", "(", ",") and previous else None
    # "N-44.43" joins; "GPS-44.43" may or may not.
    if previous[-1:].isalnum():
        if before[1:] and before[1].text in _HEMISPHERES:
            return None
        raise RefusedError
    return dash


def _second_sign(text: str, between: list[Word], letter: Word | None, angle: Angle) -> Word | None:
    dashes = [word for word in between if word.text in _DASHES]
    if not dashes or dashes[-1] is not between[-1]:
        return None
    dash, others = dashes[-1], between[:-1]
    is_apart = text[dash.start - 1].isspace()
    if others and others[-1].text not in _HEMISPHERES and others[-1].text != ".":
        return dash
    # After a hemisphere it separates, as in 07-19S-052-11E.
    if others and (letter or not is_apart):
        return dash if is_apart and dash.end == angle.start and angle.form == "decimal" else None
    if is_apart and dash.end == angle.start:
        return dash
    raise RefusedError
