"""Running text, and the runs of its words that may be a street's name."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from .cues import is_link
from .mentions import Mention, known_mentions, unknown_mentions
from .names import MISSING_PART, StreetIndex
from .words import Tokens, Word

_CHARACTERS_TO_SAMPLE = 300
_LINKS = frozenset({"crossing", "beside", "between", "before_street", "block", "to"})


class Prose(NamedTuple):
    """A text's words, and whether its capitals mark names."""

    tokens: Tokens
    is_cased: bool

    def is_proper(self, mention: Mention) -> bool:
        """Tell whether capitals show a mention to be a name."""
        words = self.tokens.words[mention.start : mention.stop]
        own = [w for w in words if w.core and not w.roles & {"particle", "sure_type", "filler"}]
        return self.is_cased and all(
            word.is_capitalised or word.text[0].isdecimal() for word in own or words
        )


def has_cased_names(text: str) -> bool:
    """Tell whether a text's capitals mark names: it has some, and other words beside them."""
    sample = text[:_CHARACTERS_TO_SAMPLE]
    words = sample.split()
    return not sample.islower() and sum(map(str.islower, words)) > 0.1 * len(words)


def mentions_in(prose: Prose, index: StreetIndex) -> list[Mention]:
    """List the locator's streets, and the names that look like streets that it lacks."""
    tokens = prose.tokens
    if plain := _only_name(prose, index):
        return [plain]
    known = [each for each in known_mentions(tokens, index) if _may_be_street(prose, each)]
    starts = {mention.start for mention in known}
    unknown = [
        mention
        for mention in unknown_mentions(tokens, index, needs_type=True)
        # In "100 BLOCK OF ELM YESTERDAY" nothing shows where an unknown name would end.
        if (has_type(tokens, mention) or prose.is_proper(mention) or mention.start not in starts)
        and not (index.vocabulary.capitalises_nouns and _opens_with_noun(tokens, mention))
    ]
    mentions = [mention for mention in known + unknown if _has_clean_edges(prose, mention)]
    # Within "W Elm St", "Elm St" and "Elm" need no readings of their own.
    inner = {
        (start, stop)
        for each in mentions
        if not each.loss and _is_surely_typed(tokens, each)
        for start, stop in combinations(range(each.start, each.stop + 1), 2)
        if stop - start < each.stop - each.start
    }
    return [each for each in mentions if (each.start, each.stop) not in inner]


def _only_name(prose: Prose, index: StreetIndex) -> Mention | None:
    """Return a street's whole name, if no other word may be of a street. Most passages are so."""
    tokens = prose.tokens
    marked = [i for i, word in enumerate(tokens.words) if _marks_a_street(word, index)]
    if not marked:
        return None
    start = stop = marked[-1] + 1
    while _marks_a_street(word := tokens.at(start - 1), index) or (
        word.is_plain and "common" not in word.roles and (word.is_capitalised or not prose.is_cased)
    ):
        start -= 1
    if marked[0] < start or any("block" in w.roles for w in tokens.words[: max(start - 2, 0)]):
        return None
    mention = Mention(start, stop, index.exact(tuple(tokens.words[start:stop])))
    is_whole = not mention.loss and _is_surely_typed(tokens, mention)
    is_apart = not tokens.is_attached(start) and _has_clean_edges(prose, mention)
    return mention if is_whole and is_apart else None


def _marks_a_street(word: Word, index: StreetIndex) -> bool:
    if word.types or word.direction or word.route or word.roles & {"joined_type", "modifier"}:
        return True
    if word.is_plain:
        return "common" not in word.roles and bool(index.opening(word))
    return word.kind == "ordinal" or (word.kind == "letter" and "article" not in word.roles)


def _is_surely_typed(tokens: Tokens, mention: Mention) -> bool:
    return "sure_type" in tokens.words[mention.stop - 1].roles and has_type(tokens, mention)


def has_type(tokens: Tokens, mention: Mention) -> bool:
    """Tell whether a mention's own words show that it is a street."""
    words: Sequence[Word] = tokens.words[mention.start : mention.stop]
    while len(words) > 2 and (words[-1].direction or words[-1].kind == "mark"):
        words = words[:-1]
    first, last = words[0], words[-1]
    if "joined_type" in last.roles or len(words) == 1:
        return "joined_type" in last.roles
    is_lettered = len(words) == 2 and "sure_type" in first.roles and last.kind == "letter"
    is_grid = (first.kind == "digits" and bool(last.direction)) or (
        bool(first.direction) and last.kind == "digits" and mention.stop - mention.start > 2
    )
    is_route = bool(first.route) and len(first.text) > 2 and not last.is_plain
    # In "N Park" the type word is the name.
    is_trailed = "trails" in last.roles and not (
        len(words) == 2 and first.direction and mention.loss >= MISSING_PART and mention.candidates
    )
    return is_trailed or "leads" in first.roles or is_lettered or is_route or is_grid


def _has_clean_edges(prose: Prose, mention: Mention) -> bool:
    """Refuse "no" and "so" as directions, and "north" in "Elm St north of the river"."""
    tokens = prose.tokens
    first, last = tokens.words[mention.start], tokens.words[mention.stop - 1]
    if first.direction and "common" in first.roles:
        return tokens.text.startswith(".", tokens.ends[mention.start]) and first.is_capitalised
    if first.direction and prose.is_cased and not (first.is_capitalised or mention.candidates):
        return False
    # "SENT TO CR 214 A CALLER SAYS"
    if "article" in last.roles and tokens.at(mention.stop - 2).kind == "digits":
        is_letter = tokens.is_attached(mention.stop - 1) or (prose.is_cased and last.is_capitalised)
        following = tokens.at(mention.stop)
        return is_letter or not following.is_plain or is_link(following.text)
    if not last.direction or mention.stop - mention.start == 1:
        return True
    # "Elm St. S1 fled"
    if tokens.is_attached(mention.stop) and tokens.at(mention.stop).kind == "digits":
        return False
    if "of" in tokens.at(mention.stop).roles and tokens.at(mention.stop).text != "on":
        return False
    if len(last.text) < 3:
        return "common" not in last.roles and (last.is_capitalised or not prose.is_cased)
    opens_sentence = (
        "." in tokens.text[tokens.ends[mention.stop - 2] : tokens.starts[mention.stop - 1]]
    )
    return bool(mention.candidates) or (
        (last.is_capitalised or not prose.is_cased) and not opens_sentence
    )


def _opens_with_noun(tokens: Tokens, mention: Mention) -> bool:
    """Tell "Richtung Moosburger Straße" from "Alte Moosburger Straße"."""
    n_words = 1 + sum(not tokens.is_attached(i) for i in range(mention.start + 1, mention.stop))
    first, last = tokens.words[mention.start], tokens.words[mention.stop - 1]
    if "joined_type" in last.roles:
        # "Ilmauer Dorfstraße", with the adjective of a place.
        is_place = first.text.endswith("er") and (first.is_capitalised or not last.is_capitalised)
        return n_words > 1 + ("modifier" in first.roles or (is_place and len(first.text) > 6))
    is_hyphenated = tokens.is_attached(mention.stop - 1)
    return n_words > 2 + ("modifier" in first.roles) - is_hyphenated


def _may_be_street(prose: Prose, mention: Mention) -> bool:
    """Drop at once the many single words that are also a street's name: park, state, second."""
    if mention.stop - mention.start > 1:
        return True
    tokens = prose.tokens
    before, word, after = (tokens.at(mention.start + step) for step in (-1, 0, 1))
    if prose.is_cased and word.kind == "word" and not word.is_capitalised:
        return (
            "joined_type" in word.roles
            or "block" in tokens.at(mention.start - 2).roles | before.roles
        )
    is_beside_link = "filler" in before.roles or not (before.roles | after.roles).isdisjoint(_LINKS)
    is_beside_number = "digits" in (before.kind, after.kind) or before.kind == "figure"
    return is_beside_link or is_beside_number or "joined_type" in word.roles
