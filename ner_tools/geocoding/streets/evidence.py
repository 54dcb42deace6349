"""Whether words in running text are an address, or only spelt like one."""

from .cues import cues_in
from .mentions import name_in
from .names import DOUBTFUL, MISSING_PART, MISSPELLING, route_of
from .network import Network
from .numbers import MARKERS
from .prose import Prose, has_type
from .readings import Part, Reading, is_announced
from .words import Word


class Evidence:
    """Weighs a reading by its own words, its neighbours, and whether its streets meet."""

    def __init__(self, network: Network) -> None:
        self._network, self._index = network, network.index

    def is_address(self, prose: Prose, reading: Reading) -> bool:
        """Tell whether a reader would take the words of a reading for an address."""
        parts = reading.parts
        if not all(self._has_credible_number(prose, part) for part in parts if part.number):
            return False
        if reading.relation == "alone":
            is_sure = self._is_house if parts[0].number else self._is_street
            return is_sure(prose, parts[0])
        return self._are_joined(prose, reading)

    def _are_joined(self, prose: Prose, reading: Reading) -> bool:
        """Tell a crossing or a stretch from two people, or from streets that are only listed."""
        tokens, parts = prose.tokens, reading.parts
        links = tokens.words[parts[0].stop : parts[1].start]
        if any(part.number for part in parts[1:]) or any("stop" in word.roles for word in links):
            return False
        # A comma lists streets, alone or before "and".
        is_listed = links[0].text == "," and all(w.roles & {"pause", "crossing"} for w in links[:2])
        # But "Rua Verde, esquina com" is a corner.
        is_listed = is_listed and not any("filler" in word.roles for word in links[1:2])
        if len(parts) == 2 and (is_listed or all("pause" in word.roles for word in links)):
            return False
        if parts[0].number and not self._is_house(prose, parts[0]):
            return False
        if _share_a_plural(prose, reading):
            return False
        typed = [has_type(tokens, part.mention) for part in parts]
        for part, is_typed in zip(parts, typed, strict=True):
            mention = part.mention
            following = tokens.at(mention.stop)
            is_cut = following.is_plain and following.is_capitalised
            if not prose.is_cased:
                is_cut = following.is_plain and "common" not in following.roles
                is_cut = is_cut and "break" in tokens.at(mention.stop + 1).roles
            # "Going north on Elm St"
            is_heading = tokens.words[mention.start].direction and reading.relation == "beside"
            is_heading = is_heading and mention.stop - mention.start == 1
            if not is_typed and (mention.loss >= MISSPELLING or is_cut or is_heading):
                return False
            is_set = part is not parts[0] or tokens.at(part.start - 1).roles & {
                "beside",
                "of",
                "to",
            }
            is_vouched = part.number or (is_set and not prose.is_cased)
            if not mention.candidates and not (is_vouched or prose.is_proper(mention)):
                return False
        if all(typed) and (reading.relation != "beside" or links[0].text in ("at", "@")):
            # Streets that have one point each cannot be crossed, so they stand alone.
            layouts = (self._network.layout(each) for each in parts[0].mention.candidates)
            is_point = any(len(each.whole) == 1 for each in layouts if not each.paths)
            return not (parts[0].number or is_point) or self._meet(reading)
        before = tokens.at(reading.start - 1)
        is_cued = "beside" in before.roles or (
            "of" in before.roles and "filler" in tokens.at(reading.start - 2).roles
        )
        is_marked = any(word.text in "/&@" for word in links)
        return (any(typed) or is_cued or is_marked) and self._meet(reading)

    def _meet(self, reading: Reading) -> bool:
        first, *others = (part.mention.candidates for part in reading.parts)
        return all(self._network.crossings(first, other) for other in others)

    def _has_credible_number(self, prose: Prose, part: Part) -> bool:
        """Tell a house number from a count, an age or a date that stands beside a street's name."""
        tokens, mention, number = prose.tokens, part.mention, part.number
        if not number or number.is_block or number.house.prefix in MARKERS:
            return True
        follows = part.stop > mention.stop
        # Among streets of two languages, or of an unknown one, a number may be on either side.
        roles = tokens.words[mention.start].roles | tokens.words[mention.stop - 1].roles
        is_foreign = self._index.vocabulary.number_varies and roles & {"leads", "joined_type"}
        is_signed = "number_sign" in tokens.at(part.start - 1).roles and "leads" in roles
        is_signed = is_signed or is_announced(tokens, part.start)
        is_either = is_foreign or is_signed or not self._index.languages
        if not is_either and follows != self._index.vocabulary.number_follows:
            return False
        after = tokens.at(part.stop)
        if follows:
            return not self._counts_or_dates(prose, part)
        before = tokens.at(part.start - 1)
        if tokens.is_attached(part.start) and before.text not in "(#,\n*_[":
            return False
        # 0230 is a time.
        if ("quantity" in before.roles and after.is_plain) or tokens.text[
            tokens.starts[part.start]
        ] == "0":
            return False
        value = number.house.value
        if ("month" in before.roles and value < 32) or (
            1900 < value < 2100 and _is_year(before, after)
        ):
            return False
        if "house_word" in tokens.words[part.start].roles:
            return "beside" in before.roles and not after.is_plain
        if tokens.at(mention.start - 1).text == ",":
            # "350, 3e Avenue"
            is_numbered = tokens.words[mention.start].kind == "ordinal"
            return "leads" in tokens.at(mention.start + is_numbered).roles
        # "Evacuated 12 Elm St homes"
        is_counted = value == 1 or "counted" in after.roles or _is_plural(after)
        return value >= 100 or not (after.is_plain and before.is_plain and is_counted)

    def _counts_or_dates(self, prose: Prose, part: Part) -> bool:
        """Tell whether a number after a name belongs to what follows: "3 heridos", "12. Mai"."""
        tokens = prose.tokens
        after = tokens.at(part.stop)
        is_linked = after.text == "." or "of" in after.roles
        if "month" in tokens.at(part.stop + is_linked).roles:
            return True
        if tokens.is_attached(part.stop) and after.text in "-/":
            return True
        if not after.is_plain or "common" in after.roles:
            return False
        if self._index.vocabulary.capitalises_nouns:
            return after.is_capitalised if prose.is_cased else not cues_in([after.text])
        return after.text.endswith("s") and not (prose.is_cased and after.is_capitalised)

    def _is_house(self, prose: Prose, part: Part) -> bool:
        """Judge a name with a number. The less of it the locator has, the more else must fit."""
        tokens, mention, number = prose.tokens, part.mention, part.number
        if not number or number.is_block or number.house.prefix in MARKERS:
            return mention.loss < DOUBTFUL or prose.is_proper(mention) or not prose.is_cased
        words = tokens.words[mention.start : mention.stop]
        if not mention.candidates:
            if "joined_type" in words[-1].roles:
                return self._is_street(prose, part)
            is_short = any({"short", "sure_type"} <= word.roles for word in words)
            is_likely = not prose.is_cased and (is_short or number.house.value >= 100)
            return has_type(tokens, mention) and (prose.is_proper(mention) or is_likely)
        if has_type(tokens, mention):
            is_road = "of_a_road" in tokens.at(part.stop).roles | tokens.at(part.stop + 1).roles
            return not (is_road and _is_time_and_subject(prose, part))
        before, after = tokens.at(part.start - 1), tokens.at(part.stop)
        if prose.is_cased and (
            not prose.is_proper(mention) or (after.is_plain and after.is_capitalised)
        ):
            return False
        if _is_time_and_subject(prose, part):
            return False
        if (
            mention.loss == 0
            or (words[0].direction and len(words) > 1)
            or is_announced(tokens, part.start)
        ):
            return True
        # "In front of 250 Elm"
        is_at = before.text == "of" and "filler" in tokens.at(part.start - 2).roles
        is_cued = is_at or not before.roles.isdisjoint(("beside", "near", "to", "pause"))
        is_cued = is_cued and number.house.value >= 100
        return is_cued and (prose.is_cased or not after.is_plain or "common" in after.roles)

    def _is_street(self, prose: Prose, part: Part) -> bool:
        """Judge a name without a number, by its capitals and the word before it."""
        tokens, mention = prose.tokens, part.mention
        words, before = tokens.words[mention.start : mention.stop], tokens.at(mention.start - 1)
        is_cued = "before_street" in before.roles | words[0].roles
        if self._index.vocabulary.capitalises_nouns and "filler" in before.roles:
            is_cued = is_cued or "before_street" in tokens.at(mention.start - 2).roles
        # "Its junction with Broadway"
        is_cued = is_cued or (before.text == "with" and "filler" in tokens.at(part.start - 2).roles)
        is_proper_noun = before.text != "on" and not self._index.vocabulary.capitalises_nouns
        if is_proper_noun and _opens_longer_name(prose, part):
            return False
        if route_of(name_in(tokens, mention.start, mention.stop)):
            # "Told us 12" and "in 30" are no routes.
            is_named = len(words[0].text) > 2 and words[0].route in ("any", "interstate")
            is_set = (is_cued and words[0].route) or is_named or "dash" in words[1].roles
            return bool(mention.candidates and is_set)
        if not has_type(tokens, mention):
            is_whole = mention.loss == 0 or (
                bool(words[0].direction) and mention.loss <= MISSING_PART
            )
            is_name = (
                prose.is_proper(mention)
                if prose.is_cased
                else len(words) > 1 or before.text == "on"
            )
            is_common = all(not word.is_plain or "common" in word.roles for word in words)
            # "am Bahnhof" is any station, and "Am Bahnhof" a street.
            is_common = is_common or ("venue" in words[-1].roles and not words[0].is_capitalised)
            is_cut = (
                prose.is_cased
                and tokens.at(part.stop).types
                and tokens.at(part.stop).is_capitalised
            )
            return is_whole and is_name and is_cued and not is_common and not is_cut
        if not mention.candidates:
            if "joined_type" in words[-1].roles:
                is_general = words[-1].core.endswith(tuple(self._index.vocabulary.general_types))
                return len(words) > 1 or (is_general and "common" not in words[0].roles)
            is_variant = "modifier" in words[0].roles and len(words) > 2
            is_set = is_cued or ("filler" in before.roles and "article" not in before.roles)
            is_name = prose.is_proper(mention) and words[-1].is_capitalised
            return (is_name and is_set and not _heads_an_address(prose, part)) or is_variant
        if prose.is_proper(mention):
            return True
        is_sure = any(word.roles & {"sure_type", "joined_type"} for word in words)
        if prose.is_cased or not is_sure or mention.loss >= MISSPELLING:
            return is_cued and mention.loss < MISSING_PART
        # "A short drive", but "a Short Dr resident".
        is_phrase = (
            len(words) == 2 and "short" not in words[-1].roles and not tokens.at(part.stop).is_plain
        )
        return not ("article" in before.roles and is_phrase) and "common" not in words[0].roles


def _is_year(before: Word, after: Word) -> bool:
    """Judge "in 2021 Elm St", "May 2021 Elm St" and "the 2021 Elm St shooting"."""
    is_of_event = any(cue.kinds & {"event", "crash"} for cue in cues_in([after.text]))
    return bool(before.roles & {"before_year", "month"}) or (
        "article" in before.roles and is_of_event
    )


def _opens_longer_name(prose: Prose, part: Part) -> bool:
    """Tell whether a street only lends its name to a business: "Elm Street Dental"."""
    tokens, after = prose.tokens, prose.tokens.at(part.stop)
    if not (prose.is_cased and after.is_plain and after.is_capitalised):
        return False
    is_spaced = tokens.text[tokens.ends[part.stop - 1] : tokens.starts[part.stop]] == " "
    is_english = "trails" in tokens.at(part.stop - 1).roles
    is_word = not (after.roles or after.types or cues_in([after.text]))
    return (
        is_spaced and is_english and is_word and tokens.written(part.stop, part.stop + 1).istitle()
    )


def _heads_an_address(prose: Prose, part: Part) -> bool:
    """Tell whether a name is a building's, as in "Quarry Place, 212 Elm St"."""
    comma, number, name = (prose.tokens.at(part.stop + step) for step in range(3))
    is_name = name.kind == "ordinal" or (name.is_capitalised and "month" not in name.roles)
    return comma.text == "," and number.kind == "digits" and is_name


def _share_a_plural(prose: Prose, reading: Reading) -> bool:
    """Tell whether two streets each name a thing: "the Elm St and Oak Ave bus depots"."""
    tokens = prose.tokens
    is_listed = tokens.at(reading.parts[0].stop).text == "and" and reading.relation == "crossing"
    if not (is_listed and "article" in tokens.at(reading.start - 1).roles):
        return False
    # A shorter reading of the same words leaves the type out.
    stop = reading.stop + ("sure_type" in tokens.at(reading.stop).roles)
    for word in (tokens.at(stop), tokens.at(stop + 1)):
        if not word.is_plain or "common" in word.roles or (prose.is_cased and word.is_capitalised):
            return False
        if _is_plural(word):
            return True
    return False


def _is_plural(word: Word) -> bool:
    return len(word.text) > 3 and word.text.endswith("s") and not word.text.endswith(("ss", "us"))


def _is_time_and_subject(prose: Prose, part: Part) -> bool:
    """Tell whether a clock time and a name open a clause, as in "At 230 Walker called"."""
    tokens = prose.tokens
    hours, minutes = divmod(part.number.house.value if part.number else 0, 100)
    verb = tokens.at(part.stop)
    return (
        0 < hours < 24
        and minutes < 60
        and tokens.at(part.start - 1).text == "at"
        and "break" in tokens.at(part.start - 2).roles
        and ("verb" in verb.roles or verb.text.endswith("ed"))
    )
