"""Names that models trained on news overlook: in hashtags, in capitals and in lower case.

No model vouches for these, so the less a name stands out, the better known its place must be.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

from ..descriptions import Descriptions
from ..keys import folded, place_key
from ..spellings import is_everyday, is_familiar, words_of_hashtag
from ..words import ABBREVIATIONS, ARTICLES, OF, STORM_BEFORE, any_of, listed
from .text import Span, Text

_MOST_WORDS = 4
_SHORTEST_NAME = 4
# The weight that a name needs with no cue such as "in" before it, with one, and if it is a word.
_UNCUED_WEIGHT, _CUED_WEIGHT, _WORD_WEIGHT = 1e6, 20_000, 500_000

_STORMS, _CUES, _NAMESAKES = listed("storms"), listed("cues"), listed("namesakes")
_ALSO_PEOPLE = listed("also_people")
_LINK_SIGN = re.compile(r"://|www\.|@\w|\.(?:com|org|net|gov)\b")
_LINK = re.compile(rf"(?<!\S)(?=\S*?(?:{_LINK_SIGN.pattern}))\S+")
_HASHTAG = re.compile(r"(?<![\w&])#(\w{2,60})")
_WORD = re.compile(r"(?<!\w)(?<!\w['\u2019](?=s\b))[^\W\d_]+(?:['\u2019-][^\W\d_]{2,})*(?!\w)")
_TAG_FILLER = re.compile(rf"(?:{any_of(listed('hashtag_words'))}|[\d_])*")
_CAPITAL_WORD = r"[A-Z\xc0-\xde\u0130\u015e][\w-]*"
_CAPITALISED = re.compile(
    rf"(?<![\w'\u2019-]){_CAPITAL_WORD}(?:(?:(?<!\w{{4}})\.)? (?:{any_of(OF)} )?{_CAPITAL_WORD})*"
)
_OTHER_THING_AFTER = re.compile(rf" {any_of(_NAMESAKES | listed('speaks'))}\b")

_word_key = lru_cache(50_000)(place_key)
_is_everyday = lru_cache(50_000)(is_everyday)


class OverlookedNames:
    """Reads a text for the gazetteer's names."""

    def __init__(self, descriptions: Descriptions) -> None:
        self._descriptions, self._names = descriptions, descriptions.names
        self._is_name = lru_cache(100_000)(self._check_name)
        self._in_tag = lru_cache(20_000)(self._find_in_tag)

    def in_hashtags(self, text: Text) -> Iterator[Span]:
        """Find the names in #Kerala, #PrayForKerala and #keralafloods."""
        for tag in _HASHTAG.finditer(_without_links(text.written)):
            start = tag.start(1)
            found = self._in_tag(tag[1], text.plain[start : tag.end()])
            if found and not text.before(STORM_BEFORE, start):
                yield start + found[0], start + found[1]

    def in_prose(self, text: Text) -> Iterator[Span]:
        """Find names in capitals or in lower case, the longest first."""
        prose = _prose(text.written)
        words = list(_WORD.finditer(prose))
        plain = ["", "", *(text.plain[word.start() : word.end()] for word in words), ""]
        is_shouting = sum(word[0].isupper() for word in words) > len(words) / 2
        # Most words can be passed over without a look at the gazetteer.
        opens = list(map(self._openings.__contains__, pairwise(map(_word_key, plain[2:]))))
        first_unread = 0
        for index, (earlier, before, own) in enumerate(
            zip(plain, plain[1:], plain[2:-1], strict=False)
        ):
            is_cued = before in _CUES or (before in ARTICLES and earlier in _CUES)
            is_cued |= before in ("and", "the") and len(own) < _SHORTEST_NAME
            if index < first_unread or not (opens[index] or is_cued or not _is_everyday(own)):
                continue
            if before in _STORMS or before in _NAMESAKES or own in _CUES or own == "the":
                continue
            run = _same_case(prose, words[index : index + (_MOST_WORDS if opens[index] else 1)])
            for n_words in range(len(run), 0, -1):
                span = run[0].start(), run[n_words - 1].end()
                after = plain[index + 2 + n_words]
                least = _CUED_WEIGHT if is_cued or n_words > 1 else _UNCUED_WEIGHT
                if (
                    (after not in _NAMESAKES or after == "new")
                    and self._is_name(text[span], least, is_cued, is_shouting)
                    and not (before == "the" and n_words == 1 and self._is_noun(text[span]))
                ):
                    yield span
                    first_unread = index + n_words
                    break

    def capitalised(self, text: Text) -> list[Span]:
        """Find names in ordinary capitals that may be places, and are not evidently people."""
        prose = _prose(text.written)
        runs = list(_CAPITALISED.finditer(prose))
        # "Mitchell" is a person where the text has "Ann Mitchell".
        surnames = {run[0].rpartition(" ")[2] for run in runs if " " in run[0]}
        return [r.span() for r in runs if r[0] not in surnames and self._may_be_place(text, r)]

    def after_offsets(self, text: Text) -> list[Span]:
        """Find such a name after "20 km east of", where it needs no other evidence."""
        runs = (_CAPITALISED.match(text.written, offset.end) for offset in text.offsets)
        return [run.span() for run in runs if run and self._may_be_place(text, run)]

    def _may_be_place(self, text: Text, run: re.Match[str]) -> bool:
        words = _WORD.findall(text.plain, *run.span())
        return (
            run[0][1:2].islower()
            and not all(is_familiar(word) or is_everyday(word) for word in words)
            and not _OTHER_THING_AFTER.match(text.plain, run.end())
            and bool(self._names.exactly(run[0]).places)
        )

    def _is_noun(self, word: str) -> bool:
        """After "the", a lone word is a place only as a country is: the medina is none."""
        places = self._names.exactly(word).places
        return bool(places) and places[0].kind not in ("country", "group", "expanse")

    @cached_property
    def _openings(self) -> set[tuple[str, ...]]:
        """The keys of the first two words of the well-known names that have several."""
        names = self._names.places.long_names(_CUED_WEIGHT // 2)
        return {tuple(map(_word_key, folded(name).split()[:2])) for name in names}

    def _find_in_tag(self, word: str, plain: str) -> Span | None:
        if any(storm in plain for storm in _STORMS):
            return None
        words = words_of_hashtag(word)
        breaks = set(accumulate(map(len, words), initial=0)) if len(words) > 1 else set()
        cuts = range(len(word) + 1)
        firsts = [cut for cut in cuts if _TAG_FILLER.fullmatch(plain, 0, cut)]
        lasts = [cut for cut in cuts if _TAG_FILLER.fullmatch(plain, cut)]
        options = [(first, last) for first in firsts for last in lasts if last - first > 1]
        for first, last in sorted(options, key=lambda span: span[0] - span[1]):
            is_whole = last - first == len(word)
            stands_out = is_whole or {first, last} <= breaks
            if (stands_out or last - first >= _SHORTEST_NAME) and self._is_name(
                word[first:last].replace("_", " "),
                0 if stands_out else _CUED_WEIGHT,
                not is_whole,
                False,
            ):
                return first, last
        return None

    def _check_name(self, name: str, least_weight: float, is_cued: bool, is_shouting: bool) -> bool:
        """Tell whether words are likelier to be a place than anything else."""
        plain = folded(name)
        if len(name) > 2 and place_key(name) in ABBREVIATIONS and " " not in name:
            return bool(self._descriptions.read(name).namesakes.places)
        if len(name) < _SHORTEST_NAME and name.isascii():
            # "in the US" and "in CAR" name countries, but "HELP US" and "IN CAR" do not.
            is_word = is_everyday(plain) and (is_shouting or not name.isupper() or not is_cued)
            is_code = is_cued and name.isupper() and not is_shouting and not is_everyday(plain)
            return not is_word and self._names.is_abbreviation(name, or_code=is_code)
        found = self._names.exactly(name)
        if not found.places and not least_weight:
            found = self._names.exactly(" ".join(words_of_hashtag(name)))
        if not found.places or (plain in _ALSO_PEOPLE and not is_cued):
            return False
        best, weight, is_phrase = found.places[0], found.weights[0], " " in name
        if is_phrase and best.name.isalpha():
            # Keys have no spaces, so "to go" has that of Togo.
            return False
        if all(map(is_everyday, plain.split())):
            is_country = best.kind == "country" and (is_cued or not least_weight)
            return weight >= _WORD_WEIGHT and (is_phrase or is_country) and found.known_share > 0.5
        if is_familiar(plain) and weight < _WORD_WEIGHT and not is_cued:
            # #Harvey is a person or a storm, and not the town in Louisiana.
            return False
        return weight >= least_weight and found.known_share > (0.5 if least_weight else 0.1)


def _prose(text: str) -> str:
    text = _without_links(text)
    return _blanked(_HASHTAG, text) if "#" in text else text


def _without_links(text: str) -> str:
    return _blanked(_LINK, text) if _LINK_SIGN.search(text) else text


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Hide a pattern's matches, but leave the rest at its offsets."""
    return pattern.sub(lambda found: "\0" * len(found[0]), text)


def _same_case(prose: str, words: Sequence[re.Match[str]]) -> list[re.Match[str]]:
    """Return the first words that are all in capitals or all in lower case, with spaces between."""
    run: list[re.Match[str]] = []
    for word in words:
        is_same = str.isupper if words[0][0].isupper() else str.islower
        if not is_same(word[0]) or (run and prose[run[-1].end() : word.start()] != " "):
            break
        run.append(word)
    return run
