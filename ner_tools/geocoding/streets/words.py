"""Split a text into words, and say what each can mean, by `languages/` and `prose_words/`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, compress, count
from typing import Any, Literal, NamedTuple

from ..places.keys import folded
from .memo import memoised
from .word_lists import country_codes, in_any_language, spellings_in, word_lists

#: `digits` are plain ones. `figure` is any other token with a digit: a time, a decimal, a mask.
Kind = Literal["word", "letter", "digits", "ordinal", "fraction", "figure", "mark"]

# Enough characters of a line to tell whether it was wrapped.
_FULL_LINE = 50
_LABEL = re.compile(r"[^\d:]{1,30}:")
_FRACTIONS = {"1/2": "½", "1/4": "¼", "3/4": "¾", "1/3": "⅓", "2/3": "⅔"}
_DASHES = "-\u2010\u2011\u2012\u2013\u2014"
_APOSTROPHES = "'\u2019`\u00b4"
_UNSPOKEN = str.maketrans(dict.fromkeys(f".\u00b0{_APOSTROPHES}"))
_LETTER = r"(?:[^\W\d_\u00bc-\u00be\u2153\u2154]|[\u0300-\u036f])"
# A word with one of these roles is not an ordinary word of a name.
_GRAMMAR = frozenset({"crossing", "beside", "between", "from", "to", "near", "block", "filler"})


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """Everything that one spelling can mean.

    Attributes:
        text: Without letter case, accents and full stops.
        core: What it adds to the key of a name.
        types: The street types that it may stand for.
        route: The class of route that it may name; `any` for a word such as Hwy.
        variant: What it makes of a route, such as its `business` branch.
        is_plain: It is an ordinary word, which may belong to a name that the locator lacks.
    """

    text: str
    kind: Kind
    core: str
    roles: frozenset[str] = frozenset()
    direction: str = ""
    types: tuple[str, ...] = ()
    route: str = ""
    is_plain: bool = False
    is_capitalised: bool = False
    variant: str = ""


class Tokens(NamedTuple):
    """A text's words, with their offsets in code points, end exclusive."""

    text: str
    words: list[Word]
    starts: list[int]
    ends: list[int]

    def written(self, start: int, stop: int) -> str:
        """Return the text of the words `start:stop`."""
        return self.text[self.starts[start] : self.ends[stop - 1]]

    def is_attached(self, position: int) -> bool:
        """Tell whether a word follows the one before it without a space."""
        return 0 < position < len(self.words) and self.starts[position] == self.ends[position - 1]

    def at(self, position: int) -> Word:
        """Return a word, or a comma beyond either end."""
        return self.words[position] if 0 <= position < len(self.words) else COMMA


COMMA = Word(",", "mark", "", frozenset({"break"}))


class Vocabulary:
    """The words of some languages. Where they disagree, the first one decides.

    Args:
        is_anglicised: Other languages' particles are parts of names, as in La Paz St.
    """

    def __init__(self, codes: Sequence[str], *, is_anglicised: bool = False) -> None:
        languages = [word_lists()[code] for code in codes]

        def listed(name: str) -> list[str]:
            return [word for each in languages for word in each.get(name, "").split()]

        def table(name: str) -> dict[str, str]:
            return dict(pair for each in reversed(languages) for pair in spellings_in(each, name))

        self.number_follows: bool = languages[0]["number_follows"]
        #: Whether its languages disagree on the side of the number.
        self.number_varies = len({each["number_follows"] for each in languages}) > 1
        self.capitalises_nouns: bool = languages[0].get("capitalises_nouns", False)
        self.general_types = frozenset(listed("general_types"))
        self.highway_types = frozenset(listed("highway_types"))
        self.mixed_types = frozenset(listed("mixed_types"))
        self._directions, self._numerals = table("directions"), table("numerals")
        self._routes = {
            spelling: route
            for each in (word_lists()["en"], *languages)
            for route, spellings in each.get("routes", {}).items()
            for spelling in spellings.split()
        }
        self._standard = table("weak_types") | table("types")
        self._variants = table("route_variants")
        self._respelt = table("spellings")
        self._letters = list(languages[0].get("letters", {}).items())
        self._elisions = tuple(f"{each}'" for each in listed("elisions"))
        self._joined_types = table("joined_types")
        joined = "|".join(self._joined_types)
        self._joined = re.compile(rf"(.{{3,}}?)({joined})") if joined else None
        self._types: dict[str, list[str]] = defaultdict(list)
        self._roles: dict[str, set[str]] = defaultdict(set)
        for language in (*languages, word_lists()["en"]):
            for role, words in language["roles"].items():
                self._give(role, words.split())
        for language in languages:
            self._add_types(language)
        states = word_lists()["en"]["states"]
        self._give("region", [*states, *(name for name in states.values() if " " not in name)])
        self._give("region", country_codes())
        for language in (*languages, word_lists()["en"]):
            for regions in language.get("regions", {}).values():
                self._give("region", regions)
        self._give("particle", listed("particles"))
        if is_anglicised:
            english = languages[0]["particles"].split() + languages[0]["roles"]["filler"].split()
            for word in set(listed("particles")).difference(english):
                self._roles[word] -= {"particle", "filler", "of", "in"}
        self._give("title", listed("titles"))
        self._give("number_suffix", listed("number_suffixes"))
        self._pattern = self._token_pattern(
            listed("ordinal_endings"), listed("hour_mark"), is_english=codes[0] == "en"
        )
        self.word = memoised(self._word)

    def tokens(self, text: str, *, is_prose: bool = False) -> Tokens:
        """Split a text. Only prose keeps the full stops that may end a sentence."""
        # The gaps and the words alternate, so their lengths give the offsets.
        pieces = self._pattern.split(text)
        offsets = list(accumulate(map(len, pieces)))
        written, starts, ends = pieces[1::2], offsets[:-1:2], offsets[1::2]
        words = list(map(self.word, written))
        kept = [True] * len(words)
        for i in compress(count(), map(".".__eq__, written)):
            kept[i] = is_prose and i > 0 and "short" not in words[i - 1].roles
        if "\n" in text:
            for i in compress(count(), map("\n".__eq__, written)):
                kept[i] = is_prose and not _is_wrapped(
                    text, starts[i], words[i - 1], words[i + 1 : i + 2]
                )
        if is_prose and "|" in text:
            # A bar that stands alone parts the cells of a table.
            for i in compress(count(), map("|".__eq__, written)):
                if text[max(starts[i] - 1, 0) : ends[i] + 1].strip() == "|":
                    words[i] = self.word("\n")
        if not all(kept):
            words = list(compress(words, kept))
            starts, ends = list(compress(starts, kept)), list(compress(ends, kept))
        return Tokens(text, words, starts, ends)

    def spellings_of(self, role: str) -> list[str]:
        """List the words that have a role."""
        return [word for word, roles in self._roles.items() if role in roles]

    def _give(self, role: str, words: Iterable[str]) -> None:
        for word in words:
            self._roles[word].add(role)

    def _add_types(self, language: dict[str, Any]) -> None:
        for table in ("types", "weak_types"):
            for spelling, standard in spellings_in(language, table):
                if standard not in self._types[spelling]:
                    self._types[spelling].append(standard)
                self._roles[spelling].add("leads" if language["type_leads"] else "trails")
                if table == "types":
                    self._roles[spelling].add("sure_type")

    def _token_pattern(
        self, ordinal_endings: Sequence[str], hour_marks: Sequence[str], *, is_english: bool
    ) -> re.Pattern[str]:
        slashed = sorted((w for w in self._roles if "/" in w[1:]), key=len, reverse=True)
        sure_types = "|".join(
            word
            for word, roles in self._roles.items()
            if {"sure_type", "leads"} <= roles and not (is_english and "trails" in roles)
        )
        # One letter is a house's or a street's own, as in 5A St, but not in 5a Avenida.
        endings = [
            each if len(each) > 1 else rf"{each}(?=\.? (?:{sure_types})\b(?!\.? \w{{3}}))"
            for each in ordinal_endings
        ]
        ordinal = "|".join([r"\.?[\u00ba\u00aa\u00b0]", *(rf"{each}\b" for each in endings)])
        forms = [
            # Most words end here, which is several times quicker than the general form below.
            r"(?-i:[A-Za-z]{2,}+)(?![^ ,.])",
            rf"{_LETTER}{{2,}}(?:[{_APOSTROPHES}]{_LETTER}+)*",
            *(
                word if word.endswith("/") else rf"{word}\b(?![{_APOSTROPHES}]\w)"
                for word in slashed
            ),
            rf"(?:{_LETTER}\.){{2,3}}(?!{_LETTER})",
            "&amp;",
            r"[np]\.?[\u00ba\u00b0]|m\.\u00aa",
            rf"{_LETTER}(?:[{_APOSTROPHES}]{_LETTER}+)*",
            *(rf"[012]?\d(?:{mark}(?:\d\d)?| {mark}(?: \d\d)?)\b" for mark in hour_marks),
            r"\d+(?:x+|[*_?]+|#+|--+)(?![^\W_])",
            r"\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:[.:]\d+)+|\d+/\d+/\d+",
            r"(?<![\d/])[1-3][/\u2044][2-4](?![\d/])",
            rf"\d+(?:{ordinal})?",
            r"\n|[^\s\"\u201c\u201d\u201e\u2018\u2019'\u00ad\u200b]",
        ]
        return re.compile(rf"(?=[^ ])({'|'.join(forms)})", re.IGNORECASE)

    def _word(self, written: str) -> Word:
        first = written[0]
        if fraction := _FRACTIONS.get(written.replace("\u2044", "/")):
            return Word(fraction, "fraction", fraction)
        if written in _FRACTIONS.values():
            return Word(written, "fraction", written)
        if first.isdecimal():
            return _numeric(written)
        if first.isalpha():
            return self._alphabetic(written)
        if first in _DASHES:
            return Word("-", "mark", "", frozenset({"break", "dash"}))
        roles = self._roles.get(written) or {"break", "stop" if first in ".!?\n" else "pause"}
        return Word(written, "mark", self._respelt.get(written, ""), frozenset(roles))

    def _alphabetic(self, written: str) -> Word:
        whole = folded(written).replace("\u2019", "'")
        text = whole.translate(_UNSPOKEN)
        bare = text[1:] if whole.startswith(self._elisions) else text
        # "L'avenue" is a type, as "la rue" is.
        if bare in self._types:
            text = bare
        roles = set(self._roles.get(text, ()))
        core = bare if "also_word" in roles else self._standard.get(bare, bare)
        core = self._respelt.get(bare) or self._respelt.get(core, core)
        direction = self._directions.get(text, "")
        if whole.endswith("'s"):
            roles.add("possessive")
        if "title" in self._roles.get(core, ()):
            roles.add("title")
        if len(text) < 5 and (core != text or text in self._respelt or direction or len(text) < 2):
            roles.add("short")
        if text in self._numerals:
            core = self._numerals[text]
            roles.add("numeral")
        elif self._joined and not self._types.get(text) and (parts := self._joined.fullmatch(core)):
            core = parts[1] + self._joined_types[parts[2]]
            roles |= (
                {"joined_type", "short"}
                if parts[2] != self._joined_types[parts[2]]
                else {"joined_type"}
            )
        for old, new in self._letters:
            core = core.replace(old, new)
        kind: Kind = "letter" if len(text) == 1 else "word"
        is_special = direction or "sure_type" in roles or roles & _GRAMMAR
        types = tuple(self._types.get(text, ()))
        route = self._routes.get(text, "")
        is_plain = kind == "word" and not is_special
        return Word(
            text,
            kind,
            core,
            frozenset(roles),
            direction,
            types,
            route,
            is_plain,
            written[0].isupper(),
            self._variants.get(text, ""),
        )


def _is_wrapped(text: str, line_end: int, last: Word, following: Sequence[Word]) -> bool:
    """Tell whether a line ends only because it is full, and not as a field of a form does."""
    line = text[max(line_end - _FULL_LINE, 0) : line_end].rpartition("\n")[2].strip()
    next_line = text[line_end + 1 : line_end + _FULL_LINE].partition("\n")[0]
    if (
        not (line and following and next_line.strip())
        or line[-1] in ".!?"
        or _LABEL.match(next_line)
    ):
        return False
    continues = following[0].types or (next_line[0].islower() and not line.islower())
    # After a street type, a capital starts something new, unless it is a quadrant's.
    is_complete = {"sure_type", "trails"} <= last.roles and len(following[0].direction) < 2
    return bool(continues) or (len(line.split()) > 2 and ":" not in line and not is_complete)


def _numeric(written: str) -> Word:
    text = written.casefold()
    if re.fullmatch(r"\d{1,3}([,.]\d{3})+", text):
        text = text.replace(",", "").replace(".", "")
    if "h" not in text.removesuffix("th") and (
        parts := re.fullmatch(r"(\d{1,9})(\.?[\u00ba\u00aa\u00b0]|[^\W\d_x]+)?", text)
    ):
        return Word(text, "ordinal" if parts[2] else "digits", str(int(parts[1])))
    return Word(text, "figure", text)


def is_chain(tokens: Tokens, start: int) -> bool:
    """Tell whether the name of a chain of shops starts here, such as Motel 6 or 7-11."""
    second = tokens.at(start + 1 + (tokens.at(start + 1).text == "-"))
    return f"{tokens.at(start).text}-{second.text}" in in_any_language("chains")


@cache
def vocabulary_of(codes: tuple[str, ...]) -> Vocabulary:
    """Return the shared vocabulary of some languages."""
    return Vocabulary(codes, is_anglicised=codes[0] == "en")


@cache
def every_language() -> Vocabulary:
    """Return the vocabulary for text whose language is not known."""
    return Vocabulary(("en", *(code for code in word_lists() if code != "en")))


@lru_cache(10_000)
def name_words(address: str) -> frozenset[str]:
    """Return the words that tell an address's streets from others: no types, no house number."""
    return frozenset(
        word.core
        for word in every_language().tokens(address).words
        if word.kind == "ordinal" or (word.is_plain and "particle" not in word.roles)
    )
