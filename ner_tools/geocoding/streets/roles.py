"""What its sentence calls each address of a text: the scene, an arrest, a home, a hospital."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import compress, count, dropwhile, pairwise, takewhile
from typing import NamedTuple

from .cues import Cue, cues_in, ends_sentence, has_any, is_link, split_words
from .windows import Span
from .word_lists import in_any_language
from .words import every_language

_CHARACTERS_BEFORE, _CHARACTERS_AFTER = 120, 100
_SHORTEST_STORY, _OPENING_CHARACTERS, _STORY_CHARACTERS = 20, 400, 1500
# An offence that is named further back than this many words may belong to something else.
_EVENT_WORDS = 7
# Likewise an arrest or the like. A name and an age often stand between.
_FURTHEST_WORDS = 13
# "to the Saint Luke Hospital"
_OFFICE_NAME_WORDS = 4
# "robbed on Friday at the Corner Market"
_PLACE_WORDS = 8
# "the victim's mother"
_SUBJECT_WORDS = 3
# "A few days on" opens a sequel, and "it stood for two days at" is none.
_INTERVAL_WORDS = 4
# No abbreviation is this long, or ends a line.
_PLAIN_END = re.compile(r"\.(?:(?<=[^\W\d]{7}\.)\s|[\r\n])")
_CONTACT_DETAILS = re.compile(
    r"\W*$|\W+(?:\w+\W+){0,5}(?:\d{5}|\d{3}\W{1,2}\d{3}|[A-Z]{1,2}\d\w? \d)"
)
_BARE_ADDRESS = re.compile(r"\b(\w+) at [1-9]\d{1,4} (?!H(?:ou)?rs)([A-Z][a-z]{2,})")
_ENDS = frozenset(".!?\n")
_EVENTS = frozenset({"stated", "event", "crash"})
_SEQUELS = frozenset({"sequel", "pursuit", "later"})
_DECIDING = _EVENTS | _SEQUELS | {"called", "cause", "passing", "home", "unrelated"}
_OF_BUSINESSES = frozenset({"venue", "possessive", "common"})
_VERBS = _EVENTS | {"sequel_after"}
_FOLLOWING = _DECIDING - {"cause"} | {"accused", "affected"}


class Role(IntEnum):
    """From the best claim to be the scene to the worst."""

    #: "It occurred at", "she said she was robbed at"
    STATED = 1
    #: "A robbery at"
    EVENT = 2
    #: "Officers were sent to", or the sentence is otherwise about the event.
    CALLED = 3
    #: "A similar robbery at"
    ANOTHER = 4
    NONE = 5
    #: "While on patrol at", "a resident of"
    PASSING = 6
    #: An arrest, a flight, a recovered car.
    SEQUEL = 7
    #: The same, after the text has told of the event; a suspect's home, a hospital, a letterhead.
    UNRELATED = 8


def roles_in(text: str, spans: Sequence[Span]) -> Iterator[Role]:
    """Yield the role of each of a text's addresses. The spans are in order."""
    role: Role | None = None
    before = ""
    edges = [(0, 0), *spans, (len(text) + 1, 0)]
    for (_, floor), (start, end), (ceiling, _) in zip(edges, spans, edges[2:], strict=False):
        first, last = max(floor, start - _CHARACTERS_BEFORE), min(ceiling, end + _CHARACTERS_AFTER)
        # Plain ends of sentences are cut here, which spares most of the words.
        lead, before = before, _PLAIN_END.split(text[first:start])[-1]
        after, *beyond = _PLAIN_END.split(text[end:last], 1)
        earlier, role = role, _role(before, after, last == ceiling <= len(text) and not beyond)
        # "Robberies at 212 Elm St and at 40 Oak Ave"
        if earlier and role == Role.NONE and _is_listed(text[floor:start]):
            is_sent = _is_response(lead, text[floor:start])
            role = Role.CALLED if is_sent else max(earlier, Role.CALLED)
        is_rival = earlier == Role.NONE and role == Role.EVENT
        # No list has every verb, so an address of no role may well be the scene.
        if is_rival and _are_two_stories(lead, text[floor:start], after):
            role = Role.CALLED
        story = text[max(start - _STORY_CHARACTERS, 0) : start]
        if role == Role.SEQUEL:
            role = Role.UNRELATED if _tells_of_event(story) else role
        elif not earlier and role in (Role.NONE, Role.PASSING) and start > _SHORTEST_STORY:
            role = Role.UNRELATED if _is_after_the_scene(role, before, story) else role
        yield role


# Asked twice of a text, as `_role` is.
@lru_cache(1024)
def _is_after_the_scene(role: Role, before: str, story: str) -> bool:
    """Tell whether a text's first address, which nothing calls the scene, comes too late for it."""
    words = last_sentence(split_words(before))
    if role == Role.NONE and _has_moved_on(words, story):
        return _tells_of_event(story)
    # If the event has a place of its own, the sentence must say that this is the same one.
    is_same = any(has_any(kind, words) for kind in ("premises", "same_place", "on_scene"))
    is_same = is_same and not any("refuge" in cue.kinds for cue in cues_in(words))
    # "Jo's Place, 212 Elm St" and "she was near 212 Elm St"
    if is_same or words[-1:] in ([], [","]) or has_any("passive", words[-2:]):
        return False
    places = set(map(str.lower, _place_in(_first_event(story[:_OPENING_CHARACTERS]))))
    return bool(places) and places.isdisjoint(map(str.lower, words))


def _place_in(event: Sequence[str]) -> list[str]:
    """Return the words of the place in "robbed at Corner Market" or "stolen on a bus"."""
    # A headline only sums up the story.
    links = (i for i, word in enumerate(event[:_PLACE_WORDS]) if has_any("locating", [word]))
    for link in links if "\n" not in event[-1:] else ():
        phrase = list(takewhile(str.isalpha, event[link + 1 : link + 5]))
        names = [
            w for w in phrase if w.istitle() and "common" not in every_language().word(w).roles
        ]
        is_named = event[link] == "at" and not set(names).isdisjoint(phrase[:2])
        if (is_named or has_any("premises", phrase)) and not has_any("dwellings", phrase):
            return [word for word in phrase if not is_link(word)]
    return []


def _has_moved_on(words: Sequence[str], story: str) -> bool:
    """Tell a sequel by who does what to whom, as no list has every verb.

    So it is in "Deputies collared him at", "the robber was nabbed at" and "the gunman's flat at".
    """
    # In "police said" and "he told police" they do nothing.
    has_officers = any(
        has_any("officers", [word]) and not has_any("quoting", words[max(i - 2, 0) : i + 2])
        for i, word in enumerate(words)
    )
    if has_any("culprits", words):
        is_passive = has_any("passive", words[-_EVENT_WORDS:])
        is_sequel = has_officers or is_passive or has_any("dwellings", words)
    else:
        is_later = has_any("intervals", words[:_INTERVAL_WORDS])
        is_sequel = is_later or (has_officers and has_any("objects", words))
    if is_sequel and not has_any("on_scene", words):
        return True
    # The event is at an address that was not recognised: "shot at 90 Elm".
    return any(
        cue.kinds & _EVENTS
        for found in _BARE_ADDRESS.finditer(story)
        if not every_language().word(found[2]).roles
        for cue in cues_in(split_words(found[1]))
    )


def _is_listed(between: str) -> bool:
    return "." not in between[1:] and all(map(is_link, between.strip(" ,.").split()))


def _is_response(lead: str, between: str) -> bool:
    """Tell whether the second address ends "responded from 40 Oak Ave to 212 Elm St"."""
    cues = (cue for word in last_sentence(split_words(lead)) for cue in cues_in([word]))
    return between.strip(" ,.").lower() == "to" and any("called" in cue.kinds for cue in cues)


def _are_two_stories(lead: str, between: str, after: str) -> bool:
    """Tell "A dog was poisoned at X. A cat was shot at" from "A man left X. He was robbed at"."""
    _, has_end = _rest_of_sentence(between, is_lower=between.islower())
    first, second = (last_sentence(split_words(each)) for each in (lead, between))
    # "At 212 Elm St, he was robbed"
    second = second if len(second) > 1 else _rest_of_sentence(after, is_lower=False)[0]
    # "A van passed X. The van then struck"
    is_same = len(second) > 1 and second[0].lower() == "the" and second[1] in first
    return has_end and has_any("indefinite", first) and not (is_same or has_any("pronouns", second))


class _Sentence(NamedTuple):
    """The words of an address's sentence, and the cues among them, before it and after it."""

    words: list[str]
    rest: list[str]
    cues: list[Cue]
    ahead: list[Cue]
    #: The kinds of the cue that comes next, unless that is about another address.
    following: frozenset[str]

    def has(self, *kinds: str) -> bool:
        return any(not cue.kinds.isdisjoint(kinds) for cue in self.cues + self.ahead)

    def ends_with(self, kind: str) -> bool:
        cues = self.cues
        return bool(cues) and cues[-1].stop == len(self.words) and kind in cues[-1].kinds

    def goes_on_with(self, kind: str) -> bool:
        return bool(self.ahead) and not self.ahead[0].start and kind in self.ahead[0].kinds

    @property
    def deciding(self) -> Cue | None:
        *_, earlier, last = None, None, *(cue for cue in self.cues if cue.kinds & _DECIDING)
        # In "robbed after parking at" and "shot while fleeing at" the event is already named.
        if last and earlier and earlier.kinds & _EVENTS and not last.kinds & _EVENTS:
            asides = (cue for cue in self.cues if earlier.start < cue.start <= last.start)
            if any(cue.kinds & {"cause", "meanwhile"} for cue in asides):
                return earlier
        return last

    @property
    def is_event_next(self) -> bool:
        return not self.following.isdisjoint(_EVENTS)

    @property
    def is_action_next(self) -> bool:
        """Tell "and broke a window" from "and said", "and surrendered" and "and was treated"."""
        first, verb, *_ = *self.rest, "a", "a"
        is_other = any(cue.start == 1 and not cue.kinds & _EVENTS for cue in self.ahead)
        return first.lower() == "and" and not (is_other or is_link(verb))


# A text is asked about twice: to complete its addresses, and to place them.
@lru_cache(4096)
def _role(before: str, after: str, has_next: bool) -> Role:
    words = last_sentence(split_words(before))
    rest, is_last = _rest_of_sentence(after, is_lower=(before + after).islower())
    cues, ahead = _meant(cues_in(words)), _meant(cues_in(rest))
    has_rival = has_next and not is_last
    is_telling = has_rival and has_any("telling", rest[:3])
    if is_telling and _ends_with_person(words):
        return Role.PASSING
    is_owned = is_telling or has_any("bystanders", words)
    if is_owned and _is_a_bystanders(words, rest, cues, ahead, has_rival):
        return Role.PASSING
    if not (cues or ahead):
        return Role.NONE
    verb = next((cue for cue in ahead if cue.kinds & _VERBS), None)
    if verb and "sequel_after" in verb.kinds and "," not in rest[: verb.start]:
        return Role.SEQUEL
    # "Das in der Lärchenstraße gestohlene Rad", "the Elm St robbery"
    if verb and not verb.start:
        return Role.ANOTHER if any("another" in cue.kinds for cue in cues) else Role.CALLED
    if any("agency" in cue.kinds for cue in cues) and _is_letterhead(words, after):
        return Role.UNRELATED
    own = [] if has_rival else ahead
    following = next((cue.kinds for cue in own if cue.kinds & _FOLLOWING), frozenset())
    sentence = _Sentence(words, rest, cues, ahead, following)
    is_withdrawn = has_rival and sentence.goes_on_with("withdrawn")
    if sentence.ends_with("denied") or (is_withdrawn and len(rest) <= ahead[0].stop + 1):
        return Role.UNRELATED
    return _home_role(sentence) or _office_role(sentence) or _nearest_role(sentence)


def _ends_with_person(words: Sequence[str]) -> bool:
    """Tell the "Jo Bloggs," before a blotter's address from a "Corner Bank,"."""
    name = [every_language().word(word) for word in words[-3:-1]]
    return (
        words[-1:] == [","]
        and len(name) == 2
        and not has_any("premises", words[-2:])
        and all(
            word.is_plain
            and word.is_capitalised
            and not (word.roles & _OF_BUSINESSES or word.text in in_any_language("no_towns"))
            for word in name
        )
    )


def _is_a_bystanders(
    words: Sequence[str], rest: Sequence[str], cues: list[Cue], ahead: list[Cue], has_rival: bool
) -> bool:
    """Tell whether an address is only somebody's: "a neighbour at", "her mother's home at".

    Anybody's is, if they tell of another address: "a man at 212 Elm St saw it at 40 Oak Ave".
    """
    if any(cue.kinds & _DECIDING for cue in cues) or any(cue.kinds & _EVENTS for cue in ahead):
        return False
    # Only the subject counts: in "he menaced a neighbour at" the address is the scene.
    clause = takewhile(",".__ne__, reversed(words[:-1] if words[-1:] == [","] else words))
    subject = list(dropwhile(lambda word: is_link(word) or has_any("dwellings", [word]), clause))
    owner = subject[:1] if len(subject) <= _SUBJECT_WORDS else []
    if has_any("bystanders", owner):
        return has_rival or not any("called" in cue.kinds for cue in ahead)
    return has_rival and has_any("persons", owner) and has_any("telling", rest[:3])


def _home_role(sentence: _Sentence) -> Role | None:
    """Judge a home. A victim's may be the scene, and that of somebody who is charged is not."""
    is_accused = sentence.has("accused", "sequel")
    # In "a man who works on Elm St was shot", the address only tells who he is.
    is_described = (
        sentence.is_event_next
        and sentence.deciding is not None
        and "describing" in sentence.deciding.kinds
    )
    if is_described or "affected" in sentence.following:
        return Role.UNRELATED if is_accused else Role.PASSING
    if sentence.ends_with("resident_of"):
        return Role.PASSING if "called" in sentence.following and not is_accused else Role.UNRELATED
    deciding = sentence.deciding
    if not (sentence.goes_on_with("home_after") or (deciding and "home" in deciding.kinds)):
        return None
    if has_any("nowhere", sentence.rest):
        return Role.UNRELATED
    if sentence.is_event_next or ("called" in sentence.following and not is_accused):
        return Role.CALLED
    return Role.UNRELATED if is_accused else Role.PASSING


def _office_role(sentence: _Sentence) -> Role | None:
    """Judge a hospital or a police station: it is the scene only if the event is put there."""
    office, deciding = _office_before(sentence.words, sentence.cues), sentence.deciding
    # "She came to Northern Station, 212 Elm St, to report"
    visits = [cue for cue in sentence.cues + sentence.ahead[:1] if "visit" in cue.kinds]
    if not (office or deciding) and len(visits) > 1 and visits[-1] in sentence.ahead:
        return Role.UNRELATED
    if not office or sentence.ends_with("origin"):
        return None
    nearest = deciding.kinds if deciding else frozenset()
    if sentence.has("visit") and not (deciding and _is_event_at(deciding, sentence.cues)):
        return Role.SEQUEL if sentence.is_action_next else Role.UNRELATED
    if nearest & _EVENTS:
        return None
    if nearest & {*_SEQUELS, "unrelated"}:
        return Role.UNRELATED
    if sentence.is_event_next:
        return Role.CALLED
    lead = [word.lower() for word in sentence.words[: office.start]]
    # Whatever the verb, a story that goes to a hospital has moved on.
    if "to" in lead[-_OFFICE_NAME_WORDS:] and "called" not in nearest:
        return Role.SEQUEL
    return Role.PASSING if deciding or any(map(is_link, lead)) else Role.UNRELATED


def _nearest_role(sentence: _Sentence) -> Role:
    deciding, n_words = sentence.deciding, len(sentence.words)
    if deciding and deciding.kinds & {*_EVENTS, "cause"}:
        return _event_role(deciding, sentence)
    is_near = deciding and (
        n_words - deciding.stop <= _FURTHEST_WORDS or "called" in deciding.kinds
    )
    nearest = deciding.kinds if deciding and is_near else frozenset()
    is_origin = sentence.ends_with("origin")
    if "unrelated" in nearest and not is_origin:
        return Role.UNRELATED
    if nearest & _SEQUELS:
        # "Arrested at 212 Elm St after breaking in"
        return Role.PASSING if sentence.is_event_next and "sequel" in nearest else Role.SEQUEL
    is_patrol = "passing" in nearest or (not nearest and has_any("officers", sentence.words))
    if is_patrol and has_any("hearing", sentence.rest[:_SUBJECT_WORDS]):
        return Role.PASSING
    if sentence.is_event_next or "called" in nearest:
        # "A second robbery was reported at"
        if any(
            "another" in one.kinds and two.kinds & _EVENTS for one, two in pairwise(sentence.cues)
        ):
            return Role.ANOTHER
        if any("later" in cue.kinds for cue in sentence.cues):
            return Role.NONE
        # "A neighbour said that the house at 212 Elm St was being burgled"
        # "He was parked at 212 Elm St when somebody opened fire"
        is_told = sentence.is_event_next and (
            any("finding" in cue.kinds for cue in sentence.cues)
            or (not deciding and sentence.goes_on_with("simultaneous"))
        )
        # "Driven to 212 Elm St, where he was assaulted" and "At 212 Elm St, he was assaulted"
        is_opening = n_words == 1 and has_any("locating", sentence.words)
        is_there = "called" not in nearest and (is_opening or "there" in sentence.ahead[0].kinds)
        if sentence.has("history", "another") or not (is_told or is_there):
            return Role.CALLED
        return Role.STATED if is_told else Role.EVENT
    # "A tip led them to 212 Elm St, where he was arrested"
    if not deciding and "sequel" in sentence.following and "there" in sentence.ahead[0].kinds:
        return Role.SEQUEL
    return Role.PASSING if nearest or is_origin else Role.NONE


def _event_role(event: Cue, sentence: _Sentence) -> Role:
    earlier = {kind for cue in sentence.cues if cue.stop <= event.start for kind in cue.kinds}
    if "another" in earlier or ("crash" in event.kinds and "pursuit" in earlier):
        return Role.ANOTHER
    if "stated" in event.kinds and any(
        "denied" in cue.kinds and 0 <= event.start - cue.stop <= 1 for cue in sentence.cues
    ):
        return Role.UNRELATED
    # It may be the event or the next one.
    if "later" in earlier:
        return Role.NONE
    is_found = "discovery" in earlier and "stated" not in event.kinds
    # "It was broken into while it was parked at his job at"
    stop = max(cue.stop for cue in sentence.cues if cue is event or "meanwhile" in cue.kinds)
    if len(sentence.words) - stop > _EVENT_WORDS or is_found or sentence.has("history"):
        return Role.CALLED
    # "A burglary occurred at" brings in a new event, and "it occurred at" places the known one.
    is_new = event.start > 1 and sentence.words[event.start - 2].lower() in ("a", "an")
    is_stated = "finding" in earlier or ("stated" in event.kinds and not is_new)
    return Role.STATED if is_stated else Role.EVENT


def _is_event_at(nearest: Cue, cues: Sequence[Cue]) -> bool:
    """Tell "was attacked at the hospital" from "was attacked and came to the hospital"."""
    is_left = any("visit" in cue.kinds and cue.start >= nearest.stop for cue in cues)
    return bool(nearest.kinds & _EVENTS) and not is_left


def _is_letterhead(words: Sequence[str], after: str) -> bool:
    """Tell whether only names come before an address, and a postcode, a phone or nothing after."""
    is_heading = words[-1] in ",\n" and not any(word.islower() or is_link(word) for word in words)
    return is_heading and bool(_CONTACT_DETAILS.match(after))


def _office_before(words: Sequence[str], cues: Sequence[Cue]) -> Cue | None:
    """Find the "Hospital" of "Mercy Hospital East, at 212 Elm St"."""
    for cue in reversed(cues):
        if "office" in cue.kinds:
            between = words[cue.stop :]
            is_name = all(not word.isalpha() or word.istitle() or is_link(word) for word in between)
            return cue if is_name else None
        if cue.kinds & _DECIDING:
            break
    return None


def _meant(cues: list[Cue]) -> list[Cue]:
    """Drop the offences that only describe something: "the robbery suspect"."""
    if len(cues) < 2:
        return cues
    described = {cue.start for cue in cues if "role" in cue.kinds}
    return [cue for cue in cues if not (cue.stop in described and cue.kinds & {"event", "crash"})]


def _sentence_ends(words: Sequence[str]) -> list[int]:
    padded = ["address", *words, "Address"]
    marks = compress(count(), map(_ENDS.__contains__, words))
    return [i for i in marks if ends_sentence(*padded[i : i + 3])]


def last_sentence(words: list[str]) -> list[str]:
    """Keep the words since the last full stop. The line above an address is its heading."""
    ends = [i for i in _sentence_ends(words) if (i, words[i]) != (len(words) - 1, "\n")]
    return words[ends[-1] + 1 :] if ends else words


def _rest_of_sentence(after: str, *, is_lower: bool) -> tuple[list[str], bool]:
    """Return the words up to the next full stop, and whether there is one."""
    words = split_words(after)
    # That of "Elm St. for a robbery" is none.
    if words[:1] == ["."] and len(words) > 1:
        goes_on = (words[1].islower() and not is_lower) or words[1].endswith(("ed", "ED"))
        if goes_on or words[1] == "," or _is_inner_link(words[1]):
            del words[0]
    ends = _sentence_ends(words)
    return (words[: ends[0]], True) if ends else (words, False)


def _is_inner_link(word: str) -> bool:
    """Tell the FOR of "ELM ST. FOR A THEFT" from the THE of a new sentence."""
    return is_link(word) and not word.istitle() and not ends_sentence("st", ".", word.title())


def _tells_of_event(story: str) -> bool:
    # The opening nearly always does, and is read only once.
    return bool(_first_event(story[:_OPENING_CHARACTERS]) or _first_event(story))


@lru_cache(1024)
def _first_event(text: str) -> Sequence[str]:
    """Return the first whole sentence that says that something happened, from that word on."""
    words = split_words(text)
    for start, stop in pairwise([0, *_sentence_ends(words)]):
        cues = _meant(cues_in(words[start:stop]))
        event = next((cue for cue in cues if cue.kinds & _EVENTS), None)
        if event and not any("sequel" in cue.kinds for cue in cues):
            return words[start + event.start : stop + 1]
    return ()
