"""Tell when a later mention dates the event, and the first only the news or an arrest."""

from ...geocoding.streets.cues import cues_in, split_words
from .cues import CLAUSE_CHARACTERS, cue, just_before, sentence_end, words_before
from .mentions import Reading

_EVENTS = frozenset({"stated", "event", "crash"})
#: "The fatal shooting"
_SUBJECT_WORDS = 3


def is_called_the_event(text: str, reading: Reading) -> bool:
    """Whether a mention follows "the robbery occurred", and not "a similar one occurred"."""
    clause = _clause_before(text, reading)
    return bool(just_before("happened").search(clause)) and not cue("another").search(clause)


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
    if is_day and just_before("news").search(clause):
        return True
    opening, lead = clause + between[0], between[-1][is_near:-1]
    if cue("sequel").search(opening):
        if is_near and cue("cause").search(lead):
            return True
        # In "he was shot Monday and a man was arrested", the first mention is the event's.
        if not _has_event(cue("sequel").split(clause)[-1]) and _refers_back(lead, is_near):
            return True
    # Officers are sent to an event at once, unless nobody knows just when it happened.
    is_range = later.phrase and later.phrase.end
    is_visit = cue("interview").search(opening) or (is_range and cue("response").search(opening))
    return bool(is_visit and cue("telling").search(lead)) and _tells_of_event(text, later, lead)


def _clause_before(text: str, reading: Reading) -> str:
    return sentence_end().split(words_before(text, reading.start) + "A")[-1][:-1]


def _has_event(words: str) -> bool:
    return any(each.kinds & _EVENTS for each in cues_in(split_words(words)))


def _refers_back(lead: str, is_near: bool) -> bool:
    """Tell "The fire was set on" from "He was fined for a theft on"."""
    if is_near or cue("grounds").search(lead):
        return _has_event(lead)
    subject = " ".join(lead.split()[:_SUBJECT_WORDS])
    return subject.lower().startswith("the ") and _has_event(subject)


def _tells_of_event(text: str, reading: Reading, lead: str) -> bool:
    """Whether a mention's sentence names an offence, and not one more: "he hit her too"."""
    rest = sentence_end().split(text[reading.end - 1 : reading.end + CLAUSE_CHARACTERS])[0][1:]
    return (_has_event(lead) or _has_event(rest)) and not cue("another").search(rest)
