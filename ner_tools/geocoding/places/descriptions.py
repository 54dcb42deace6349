"""Read a description such as "Gadgaron village, Matnog, Sorsogon", accounting for every part."""

import re
from collections.abc import Sequence
from functools import lru_cache, reduce

from ..offsets import Offset, find_offsets, terse_offset
from .countries import country_code, country_of_adjective
from .keys import folded, place_key
from .namesakes import Names, Namesakes
from .nesting import Part, Reading, bind, doubted, held_by, nested
from .place import AREA_KINDS, Place
from .postcodes import fitting, split_postcode
from .weights import WELL_KNOWN_WEIGHT
from .words import ABBREVIATIONS, AND, ARTICLES, KINDS, OF, WORD, any_of, folded_in_place, listed

_LONGEST_DESCRIPTION = 400
_MOST_WORDS = 60
_MOST_PARTS = 12
_MOST_WORDS_IN_A_NAME = 4
_LONGEST_CHINESE_NAME = 10
_PART_OVER_VILLAGE = 500

_LACKED_LANDS = frozenset(map(place_key, listed("lacked_lands")))
_SEPARATOR = re.compile(
    r"[,;:()\[\]>|\n\u060c\u3001\uff0c]|\s-\s|(?<=[^\W\d]{2})/|\s/|(?<=[^\W\dA-Z])-(?=[A-Z]{2}$)"
)
_LINK_WORD = any_of(listed("near") | listed("inside") | OF)
_LINK = re.compile(rf"(?<![\w'-])({_LINK_WORD})(?:\s+|(?<='))")
_BETWEEN = re.compile(rf"\s*{any_of(listed('between'))}\s+(.+?)\s+{AND}\s+(.+)")
_STORM = re.compile(rf"#?(?:\w+\s+)?{any_of(listed('storms'))}\s*#?(?=\w)")
# Weather stations are named as in "Joplin 3.2 NNW, MO".
_TERSE_AFTER = re.compile(r"([^\d,]+) (\d{1,2}(?:\.\d)? ?[NSEW]{1,3})(,.*|)")
#: Such as "the Greek port city of", before a name.
NATIONAL_KIND = re.compile(
    r"\b(?:[Tt]he )?(?:[a-z-]+ern )?(?P<adjective>[A-Z]\w+(?: [A-Z]\w+)?) (?:[a-z]+ )??"
    rf"(?P<kind>{any_of(listed('national_kinds'))}) of "
)
_AND = re.compile(rf"\s{AND}\s")
_NEGATION = re.compile(rf"\b{any_of(listed('negations'))}$")
_CHINESE = re.compile(r"[\u4e00-\u9fff]{4,40}")
_EMPTY_WORDS = frozenset({*KINDS, *OF, *listed("harmless"), *ARTICLES})


class Descriptions:
    """Reads descriptions of places."""

    def __init__(self, names: Names) -> None:
        self.names = names
        #: Reads an address or an entity.
        self.read = lru_cache(50_000)(self._read)

    def _read(self, text: str) -> Reading:
        text = text.strip()
        if len(text) > _LONGEST_DESCRIPTION or len(text.split()) > _MOST_WORDS:
            return Reading()
        if "," not in text and (whole := self._whole(text)):
            return whole
        plain = folded_in_place(text)
        if storm := _STORM.match(plain):
            return Reading(refusal="This names a storm.", denied=place_key(text[storm.end() :]))
        if ends := _BETWEEN.fullmatch(plain):
            reading = self._between(text[slice(*ends.span(1))], text[slice(*ends.span(2))])
            if reading.other_end or "," not in text:
                return reading
        if in_country := self._with_adjective(text):
            return in_country
        if turned := _TERSE_AFTER.fullmatch(text):
            return self.read(turned.expand(r"\2 \1\3"))
        if offset := terse_offset(text) or next(iter(find_offsets(text)), None):
            return self._from_offset(text, offset)
        parts, postcodes = self._parts(text)
        return reduce(_with_postcode, postcodes, self._of_parts(parts))

    def _whole(self, text: str) -> Reading | None:
        key = place_key(text)
        if key in ABBREVIATIONS and (len(key) > 3 or text.isupper() or key == "nyc"):
            return self.read(ABBREVIATIONS[key])
        found = self._find(text, is_qualifier=False)
        part = self.names.as_part_of_area(text) if found.places else Namesakes()
        if (
            part.places
            and part.places[0].kind in ("country", "region")
            and part.weights[0] > _PART_OVER_VILLAGE * found.weights[0]
            and found.places[0].kind == "town"
        ):
            found = part
        if found.places and key in _LACKED_LANDS:
            found = found._replace(missing=found.missing + 3 * found.weights[0])
        return Reading(found) if found.places else None

    def _find(self, text: str, *, is_qualifier: bool) -> Namesakes:
        found = self.names.find(text, is_qualifier=is_qualifier)
        head, link, _ = text.partition(" of ")
        # The South Island of New Zealand is a name and its country, and no kind of New Zealand.
        is_two = link and found.core.kind and self.names.exactly(head).share_of("group") > 0.5
        return Namesakes() if is_two else found

    def _with_adjective(self, text: str) -> Reading | None:
        """Read "the Greek town of Mati" as "Mati, Greece"."""
        found = NATIONAL_KIND.match(text)
        country = found and country_of_adjective(found["adjective"])
        if not (found and country):
            return None
        with_kind, name = text[found.start("kind") :], text[found.end() :]
        # The City of London is a name of its own.
        for each in (with_kind, name):
            if (bound := self.read(f"{each}, {country}")).is_bound and not bound.note:
                return bound
        # The French island of Reunion is a country here, and Brazzaville is Congolese too.
        alone = self.read(with_kind)
        weights = alone.namesakes.weights
        if not weights or alone.note or weights[0] > WELL_KNOWN_WEIGHT:
            return alone
        return Reading(refusal=f"The locator has no {name} in {country}.", denied=place_key(name))

    def _between(self, one: str, other: str) -> Reading:
        last = self.read(other)
        # In "between Ada and Byng, Oklahoma" the state is that of both.
        first = self.read("".join([one, *other.partition(",")[1:]]))
        if not (first.namesakes.places and last.namesakes.places) or first.note or last.note:
            return Reading(refusal="The locator lacks one of the places that it lies between.")
        return first._replace(other_end=last)

    def _from_offset(self, text: str, offset: Offset) -> Reading:
        before, anchor = text[: offset.start].strip(" ,("), self.read(text[offset.end :])
        is_usable = anchor.namesakes.places and not (
            anchor.note or anchor.offset or anchor.other_end
        )
        if re.fullmatch(AND, _last_word(before)):
            return Reading(refusal="It is measured from two places.")
        anchor = doubted(anchor) if before else anchor
        if not before and not text[offset.end :].strip():
            return Reading()
        if is_usable and (offset.bearing is not None or not before):
            return anchor._replace(offset=offset)
        if before and (named := self.read(before)).namesakes.places:
            return named
        if is_usable:
            return anchor._replace(offset=offset)
        return Reading(refusal="The locator lacks the place that the distance is measured from.")

    def _parts(self, text: str) -> tuple[list[Part], list[str]]:
        """Return a description's names and its postcodes."""
        parts: list[Part] = []
        postcodes = []
        for chunk in map(str.strip, _SEPARATOR.split(text)):
            if (parts or not chunk.isalnum()) and not self.names.exactly(chunk).places:
                chunk, postcode = split_postcode(chunk, may_lead=bool(parts))
                postcodes.append(postcode)
            # "Port-Vila" is a name, though "the port" is none.
            is_name = parts or not (chunk.islower() or folded(chunk).partition(" ")[0] in ARTICLES)
            if not _is_empty(chunk) or (is_name and self.names.find(chunk).places):
                parts += self._split(chunk, ",", is_first=not parts)
        return parts, list(filter(None, postcodes))

    def _split(self, text: str, link: str, *, is_first: bool) -> list[Part]:
        """Split a stretch without commas at "in", "near" and "of", or between two known names."""
        whole = self._part(text, link, is_first=is_first)
        if whole.namesakes.places:
            return [whole]
        if _CHINESE.fullmatch(text):
            return self._chinese(text)
        for found in _LINK.finditer(folded_in_place(text)):
            before, after = text[: found.start()].strip(), text[found.end() :]
            word = " ".join(found[1].split())
            if not before and word not in OF:
                return self._split(after, word, is_first=is_first)
            head = self._joined(before, link, is_first=is_first)
            # A "village of Matnog" lies in Matnog, but the Gulf of Mexico is not in Mexico.
            rest = self._split(after, word, is_first=False)
            known, area = head[-1].namesakes, rest[0].namesakes
            if (
                word not in OF
                or (KINDS.get(_last_word(before)) in ("town", "area") and area.places)
                or (known.known_share > 0.5 and area.share_of("country", "region") > 0.5)
                or (area.places and held_by(known, area).known_share > 0.1)
            ):
                return [*head, *rest]
            break
        return self._joined(text, link, is_first=is_first)

    def _chinese(self, text: str) -> list[Part]:
        """Split a Chinese address, which has no separators and runs from the large to the small."""
        for cut in range(min(len(text), _LONGEST_CHINESE_NAME), 1, -1):
            part = self._part(text[:cut], ",", is_first=False)
            rest = text[cut:]
            # What is left must be a name of its own: the Sea of Japan is not in Japan.
            if part.namesakes.places and (
                not rest or (len(rest) > 1 and part.namesakes.share_of(*AREA_KINDS, "town") > 0.5)
            ):
                return [*(self._chinese(rest) if rest else ()), part]
        return [Part(text, ",", Namesakes())]

    def _joined(self, text: str, link: str, *, is_first: bool, depth: int = 2) -> list[Part]:
        """Split "Mirpur AJK" or "Dover Delaware", if the one name lies in the other."""
        whole = self._part(text, link, is_first=is_first)
        words = text.split()
        if whole.namesakes.places or not depth:
            return [whole]
        for cut in range(max(len(words) - _MOST_WORDS_IN_A_NAME, 1), len(words)):
            last = self._part(" ".join(words[cut:]), " ", is_first=False)
            is_code = len(last.text) <= 3 and not last.text.isupper() and "." not in last.text
            if last.namesakes.places and not is_code:
                head = self._joined(" ".join(words[:cut]), link, is_first=is_first, depth=depth - 1)
                bound, is_held = bind(head[-1].namesakes, [last.namesakes])
                is_country = last.namesakes.share_of("country") > 0.5
                is_called_a_town = KINDS.get(folded(words[cut - 1])) in ("town", "area")
                is_called_a_town &= 1 < cut <= 3 and all(w[0].isupper() for w in words[: cut - 1])
                if (
                    (is_held and bound.known_share >= 0.5)
                    or (is_country and head[-1].namesakes.known_share > 0.5)
                    or is_called_a_town
                ):
                    return [*head, last]
        return [whole]

    def _part(self, text: str, link: str, *, is_first: bool) -> Part:
        found = self._find(text, is_qualifier=not is_first)
        if place_key(text) in ABBREVIATIONS and (is_first or not found.places or len(text) > 2):
            found = (self._whole(text) or Reading()).namesakes
        return Part(text, link, found if found.places or is_first else _coded_area(text))

    def _starts_a_list(self, part: Part) -> bool:
        """Tell the middle of "Goma, DRC and Gisenyi, Rwanda" from the name of one area."""
        joint = _AND.search(folded_in_place(part.text))
        if part.namesakes.places or not joint:
            return False
        area = self._find(part.text[: joint.start()], is_qualifier=True)
        return area.share_of("country", "region") > 0.9

    def _of_parts(self, parts: Sequence[Part]) -> Reading:
        """Refuse parts that do not describe one place."""
        if not parts:
            return Reading()
        if len(parts) > _MOST_PARTS:
            return Reading(refusal=f"It has over {_MOST_PARTS} parts.")
        if any(_has_distance(part.text) for part in parts[1:] if not part.namesakes.places):
            return Reading(refusal="It states a distance that cannot be read.")
        if any(_NEGATION.search(folded(p.text)) for p in parts if not p.namesakes.places):
            return Reading(refusal="It says where something is not.")
        if any(map(self._starts_a_list, parts[1:])):
            return Reading(refusal="It lists several places.")
        return nested(parts)


def _with_postcode(reading: Reading, postcode: str) -> Reading:
    """Choose among namesakes by a postcode. An area that the description names outweighs it."""
    found = fitting(reading.namesakes, postcode)
    # A famous namesake abroad does not outweigh a ZIP code that fits, as that of Paris, Texas does.
    american = next((place for place in found.places if place.country_code == "US"), None)
    if american and american != found.places[0]:
        both = f"{found.places[0].title} and {american.title}"
        return Reading(refusal=f"{postcode} may be the postcode of both {both}. Add the country.")
    if found.places:
        return reading._replace(namesakes=found)
    if reading.is_bound or not reading.namesakes.places:
        return reading
    return Reading(refusal=f"{postcode} is no postcode of a place of this name.")


def _coded_area(text: str) -> Namesakes:
    """Let a country or a US state bind a town by its code, in a locator that has only towns."""
    is_code = len(text) == 2 and text.isupper()
    if len(text) <= 3 and not is_code:
        return Namesakes()
    area = " ".join(filter(None, [country_code(text), f"US.{text}" * is_code]))
    place = Place(text, "country", 0.0, 0.0, area=area, kind="expanse")
    return Namesakes((place,), (WELL_KNOWN_WEIGHT,)) if area else Namesakes()


def _has_distance(text: str) -> bool:
    return bool(find_offsets(f"{text} of x") or find_offsets(f"{text} x"))


def _is_empty(text: str) -> bool:
    is_code = len(text) == 2 and text.isupper()
    return not is_code and all(word in _EMPTY_WORDS for word in WORD.findall(folded(text)))


def _last_word(text: str) -> str:
    return folded(text).rpartition(" ")[2]
