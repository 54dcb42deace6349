"""Split a text into words, and say what each can mean, by `languages/` and `prose_words/`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, compress, count
from typing import Any, Literal, NamedTuple

from ..places.keys import folded

#: `digits` are plain ones. `figure` is any other token with a digit: a time, a decimal, a mask.
Kind = Literal["word", "letter", "digits", "ordinal", "fraction", "figure", "mark"]

# A language counts if this share of a locator's names have one of its street types.
_LEAST_SHARE = 0.02
_NAMES_TO_SAMPLE = 3000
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


@cache
def _languages() -> dict[str, dict[str, Any]]:
    languages = _word_lists("languages")
    for code, roles in _word_lists("prose_words").items():
        languages[code]["roles"] |= roles
    return languages


def _word_lists(folder: str) -> dict[str, dict[str, Any]]:
    return {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
        for file in sorted(files(__package__).joinpath(folder).iterdir(), key=lambda f: f.name)
    }


def _spellings(language: dict[str, Any], table: str) -> Iterable[tuple[str, str]]:
    """Yield each spelling in a table with its standard form."""
    for standard, others in language.get(table, {}).items():
        yield from ((spelling, standard) for spelling in (standard, *others.split()))


def languages_of(names: Sequence[str]) -> tuple[str, ...]:
    """Return the languages of some street names, the commonest first."""
    sample = names[:: len(names) // _NAMES_TO_SAMPLE + 1]
    split = {tuple(folded(name).replace(".", " ").split()) for name in sample} - {()}
    named = {code: _names_in(code, split) for code in _languages()}
    least = max(_LEAST_SHARE * len(split), 1)
    codes = []
    # Spanish and Portuguese share "Avenida", so a name counts for one language only.
    while len(own := named[code := max(named, key=lambda each: len(named[each]))]) >= least:
        codes.append(code)
        named = {each: others - own for each, others in named.items()}
    return tuple(codes)


def _names_in(code: str, names: set[tuple[str, ...]]) -> set[tuple[str, ...]]:
    """Select the names that have a language's street type, where that language puts it."""
    language, english = _languages()[code], dict(_spellings(_languages()["en"], "types")).keys()
    types = dict(_spellings(language, "types")).keys()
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


class Vocabulary:
    """The words of some languages. Where they disagree, the first one decides."""

    def __init__(self, codes: Sequence[str]) -> None:
        languages = [_languages()[code] for code in codes]

        def listed(name: str) -> list[str]:
            return [word for each in languages for word in each.get(name, "").split()]

        def table(name: str) -> dict[str, str]:
            return dict(pair for each in reversed(languages) for pair in _spellings(each, name))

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
            for each in (_languages()["en"], *languages)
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
        for language in (*languages, _languages()["en"]):
            for role, words in language["roles"].items():
                self._give(role, words.split())
        for language in languages:
            self._add_types(language)
        states = _languages()["en"]["states"]
        self._give("region", [*states, *(name for name in states.values() if " " not in name)])
        self._give("particle", listed("particles"))
        self._give("title", listed("titles"))
        self._give("number_suffix", listed("number_suffixes"))
        self._pattern = self._token_pattern(
            listed("ordinal_endings"), listed("hour_mark"), is_english=codes[0] == "en"
        )
        self.word = lru_cache(200_000)(self._word)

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
            for spelling, standard in _spellings(language, table):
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
            rf"{_LETTER}\.{_LETTER}\.(?!{_LETTER})",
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


def state_named(word: Word) -> str:
    """Return the US state or Canadian province that a code or a name stands for, if any."""
    states: dict[str, str] = _languages()["en"]["states"]
    return states.get(word.text) or (word.text if word.text in states.values() else "")


def is_chain(tokens: Tokens, start: int) -> bool:
    """Tell whether two words are the name of a chain of shops, such as Motel 6."""
    return f"{tokens.at(start).text}-{tokens.at(start + 1).text}" in _chains()


@cache
def _chains() -> frozenset[str]:
    return frozenset(_languages()["en"]["chains"].split())


@cache
def vocabulary_of(codes: tuple[str, ...]) -> Vocabulary:
    """Return the shared vocabulary of some languages."""
    return Vocabulary(codes)


def every_language() -> Vocabulary:
    """Return the vocabulary for text whose language is not known."""
    return vocabulary_of(("en", *(code for code in _languages() if code != "en")))


@lru_cache(10_000)
def name_words(address: str) -> frozenset[str]:
    """Return the words that tell an address's streets from others: no types, no house number."""
    return frozenset(
        word.core
        for word in every_language().tokens(address).words
        if word.kind == "ordinal" or (word.is_plain and "particle" not in word.roles)
    )
