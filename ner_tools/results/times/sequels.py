"""Tell when a later mention dates the event, and the first only the news or an arrest."""

from ...geocoding.streets.cues import cues_in, has_any, split_words
from .cues import CLAUSE_CHARACTERS, cue, just_before, sentence_end, words_before
from .mentions import Reading

_EVENTS = frozenset({"stated", "event", "crash"})
_OF_THE_CASE = _EVENTS | {"called", "sequel", "pursuit", "discovery", "visit"}
_ABSENCE_CHARACTERS = 200
#: "The fatal shooting"
_SUBJECT_WORDS = 3


def is_called_the_event(text: str, reading: Reading) -> bool:
    """Whether a mention follows "the robbery occurred", and not "a similar one occurred"."""
    clause = _clause_before(text, reading)
    if not (verb := just_before("happened").search(clause)):
        return False
    subject = " ".join(clause[: verb.start()].split()[-_SUBJECT_WORDS:])
    return not (cue("another").search(clause) or cue("outcome").search(subject))


def is_background(text: str, first: Reading, later: Reading) -> bool:
    """Whether two mentions are like "She moved in on Monday. The theft occurred on Friday"."""
    names_event = _kinds_in(_clause_before(text, later)) & {"event", "crash"}
    return bool(names_event) and _kinds_in(_sentence_of(text, first)).isdisjoint(_OF_THE_CASE)


def dates_the_call(text: str, first: Reading, later: Reading) -> bool:
    """Whether the first mention is of a call or a visit, and the later brings in nothing new."""
    sentence = _sentence_of(text, first)
    is_call = "called" in _kinds_in(sentence) or cue("interview").search(sentence)
    opening = split_words(_clause_before(text, later))[:1]
    return bool(is_call) and not has_any("indefinite", opening)


def bound_an_absence(text: str, first: Reading, later: Reading) -> bool:
    """Whether two mentions are like "She parked at 6 pm. She returned at 7 am"."""
    clause, between = _clause_before(text, first), text[first.end : later.start]
    if len(between) > _ABSENCE_CHARACTERS:
        return False
    # "At 6 pm she parked" and "at 7 am she returned"
    left = cue("absence").search(clause + " " + between)
    back = cue("finding").search(f"{between} {_clause_after(text, later)}")
    if not (left and back and left.start() < len(clause) + back.start()):
        return False
    # "He robbed a shop and left at 6 pm", and "she left at 6 pm and was robbed".
    away = clause + " " + between[: back.start()]
    has_officers = has_any("officers", split_words(away))
    return not (has_officers or _has_event(away) or cue("response").search(away))


def leads_back(text: str, first: Reading, later: Reading) -> bool:
    """Whether the first mention dates only the news, or a sequel of what the later one dates."""
    clause, own = _clause_before(text, first), _clause_before(text, later)
    between = sentence_end().split(text[first.end - 1 : later.start + 1])
    is_near = len(between) == 1
    # "A jury on Friday convicted him" tells of no earlier case.
    if cue("another").search(cue("sequel").sub("", own) if is_near else own):
        return False
    if just_before("heading").search(clause):
        return True
    # In "police said at 9 pm Monday a man was shot", the time is the event's.
    is_day = first.phrase and not first.phrase.start.clock
    is_told_after = cue("news_after").match(text[first.end : later.start].lstrip())
    if is_day and (is_told_after or just_before("news").search(clause)):
        return True
    opening, lead = clause + between[0], between[-1][is_near:-1]
    if cue("sequel").search(opening):
        if is_near and cue("cause").search(lead):
            return True
        if not _ends_in_event(clause) and _refers_back(lead, _clause_after(text, later), is_near):
            return True
    # Officers are sent to an event at once, unless nobody knows just when it happened.
    is_apart = later.phrase and (later.phrase.end or not later.phrase.has_day)
    is_visit = cue("interview").search(opening) or (is_apart and cue("response").search(opening))
    return bool(is_visit and cue("telling").search(lead)) and _tells_of_event(text, later, lead)


def is_told_in_full(text: str, first: Reading, later: Reading) -> bool:
    """Whether the news or a sequel has only a day, and what it is about has a day and a clock time.

    Writers keep the clock time for the event, so the two need no words that link them.
    """
    is_day = first.phrase and not first.phrase.start.clock
    if not (is_day and later.phrase and later.phrase.has_day and later.phrase.start.clock):
        return False
    clause, own = _clause_before(text, first), _sentence_of(text, later)
    if _ends_in_event(clause) or cue("another").search(own):
        return False
    rest = _clause_after(text, first)[: later.start - first.end]
    for topic in ("interview", "sequel", "news"):
        before, *after = cue(topic).split(f"{clause} {rest}", maxsplit=1)
        if after and not _has_event(before):
            return topic == "interview" or _has_event(own)
    return False


def _clause_before(text: str, reading: Reading) -> str:
    return sentence_end().split(words_before(text, reading.start) + "A")[-1][:-1]


def _clause_after(text: str, reading: Reading) -> str:
    return sentence_end().split(text[reading.end - 1 : reading.end + CLAUSE_CHARACTERS])[0][1:]


def _sentence_of(text: str, reading: Reading) -> str:
    return f"{_clause_before(text, reading)} {_clause_after(text, reading)}"


def _kinds_in(words: str) -> set[str]:
    return {kind for each in cues_in(split_words(words)) for kind in each.kinds}


def _has_event(words: str) -> bool:
    return not _EVENTS.isdisjoint(_kinds_in(words))


def _ends_in_event(clause: str) -> bool:
    """Tell "a man was arrested after a shooting on" from "after a shooting, he was arrested on"."""
    return _has_event(cue("sequel").split(clause)[-1])


def _refers_back(lead: str, rest: str, is_near: bool) -> bool:
    """Tell "The fire was set on" from "He was fined for a theft on"."""
    if cue("grounds").search(lead):
        return _has_event(lead) or _has_event(rest)
    return _has_event(lead) if is_near else opens_with_the_event(lead)


def opens_with_the_event(sentence: str) -> bool:
    """Whether a sentence starts like "The fatal shooting"."""
    subject = " ".join(sentence.split()[:_SUBJECT_WORDS])
    return bool(cue("definite").match(subject)) and _has_event(subject)


def _tells_of_event(text: str, reading: Reading, lead: str) -> bool:
    """Whether a mention's sentence names an offence, and not one more: "he hit her too"."""
    rest = _clause_after(text, reading)
    return (_has_event(lead) or _has_event(rest)) and not cue("another").search(rest)
