"""Date an e-mail whose body forwards or quotes others: "yesterday" counts from its writer's day."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ..results.times.mentions import days_named
from ..results.times.references import read_reference
from ..results.times.when import UnreadableError
from .markup import QUOTED

_UNKNOWN_DATE = "Sent is empty, as the date of the message within it cannot be read."
_SEVERAL_DATES = "Sent is empty, as its note and what it forwards count from different days."
_HEADERS = re.compile(r"(?:^[ \t*]*[^\W\d][\w -]{0,20}:.*\n(?:[ \t].*\n)*\n?){3,12}", re.MULTILINE)
_CLOCK = r"\d\d?[:h]\d\d(?::\d\d)?(?:\s?[AP]\.? ?M\b\.?)?"
_NUMERIC_DAY = re.compile(r"\b\d\d?/\d\d?/")


class Dated(NamedTuple):
    """A body, the date that its words count from, and why there is none, if it is lacking."""

    body: str
    sent: str | None
    note: str = ""
    is_forward: bool = False


class _Heading(NamedTuple):
    """The lines above a message within a body."""

    start: int
    end: int
    date: str
    date_span: tuple[int, int]
    needs_quotation: bool = False


@cache
def _any(name: str) -> str:
    languages = (files(__package__) / "mail_words").iterdir()
    lists = (tomllib.loads(each.read_text("utf-8"))[name] for each in languages)
    return f"(?:{'|'.join(sorted({re.escape(word) for words in lists for word in words}))})"


def dated(subject: str, marked_body: str, sent: str | None) -> Dated:
    """Choose between an e-mail's own date and those of the messages within its body."""
    body = marked_body.replace(QUOTED, "")
    headings, texts = _messages(body, marked_body)
    if not headings:
        return Dated(body, sent)
    is_forward = _starts_with("forward", subject) or re.search(
        _any("forwarded"), body[: headings[0].start], re.I
    )
    dates = [sent, *(_iso(each.date) for each in headings)]
    telling = (number for number, text in enumerate(texts) if _counts_from_its_day(text))
    chosen = next(telling, len(headings) if is_forward else 0)
    date, note = dates[chosen], ""
    if chosen and date:
        # A mail program wrote this date, which would pass for the event's. A person's words stay.
        if is_forward or _starts_with("reply", subject):
            start, end = headings[chosen - 1].date_span
            body = body[:start] + body[end:]
    elif chosen:
        note = _UNKNOWN_DATE
    # A reply tells its own news, but a forward is sent for what it holds.
    elif is_forward and any((dates[n] or "")[:10] != (sent or "")[:10] for n in telling):
        date, note = None, _SEVERAL_DATES
    return Dated(body, date, note, bool(is_forward))


def _starts_with(name: str, subject: str) -> bool:
    # A mail server may put a tag such as [EXTERNAL] first.
    return bool(re.match(rf"(?:\s|\[[^]]*\])*{_any(name)}\s*:", subject, re.I))


def _messages(body: str, marked_body: str) -> tuple[list[_Heading], list[str]]:
    """Return the headings, and the e-mail's own words followed by those of each heading.

    A message ends where its quotation does, as a reply may stand below or between quoted lines.
    """
    waiting = sorted(_headings(body), reverse=True)
    headings: list[_Heading] = []
    depths: list[int] = [0]
    messages: list[list[str]] = [[]]
    end = -1
    for line, marked in zip(body.split("\n"), marked_body.split("\n"), strict=True):
        start, end = end + 1, end + 1 + len(line)
        if not line.strip():
            continue
        depth = len(marked) - len(marked.lstrip(QUOTED)) + line.startswith("> ")
        while waiting and waiting[-1].end <= start:
            heading = waiting.pop()
            if depth or not heading.needs_quotation:
                headings.append(heading)
                depths.append(depth)
                messages.append([])
        if not (waiting and waiting[-1].start <= start):
            writer = next(n for n in reversed(range(len(depths))) if depths[n] <= depth)
            messages[writer].append(line)
    return headings, ["\n".join(lines) for lines in messages]


def _headings(body: str) -> Iterator[_Heading]:
    for block in _HEADERS.finditer(body):
        sender, date, subject = (
            re.compile(rf"^[ \t*]*{_any(name)}\s?:[ *]*(.*)\n", re.I | re.M).search(
                body, *block.span()
            )
            for name in ("from", "date", "subject")
        )
        if sender and date and subject:
            # Further lines with a colon may be the message's own.
            lines = sender, date, subject
            first, last = min(each.start() for each in lines), max(each.end() for each in lines)
            yield _Heading(first, last, date[1], date.span())
    attribution = (
        rf"^{_any('on')} (.{{6,50}}?{_CLOCK})(?:.{{0,150}}\n)??"
        rf".{{0,150}}?{_any('wrote')}.{{0,150}}:[ \t]*$"
    )
    for line in re.finditer(attribution, body, re.I | re.M):
        # A report too may say when somebody wrote something.
        yield _Heading(*line.span(), line[1], line.span(1), needs_quotation="@" not in line[0])


def _counts_from_its_day(text: str) -> bool:
    """Tell whether a text names a past day that only its own date can settle."""
    days = days_named(text)
    return any((day.days or 0) <= 0 and not (day.date and day.date.year) for day in days)


def _iso(date: str) -> str | None:
    """Read a date as its writer's clock showed it, unless the order of day and month matters."""
    date = re.sub(rf",? {_any('at')} ", " ", " ".join(date.split()), flags=re.I)
    date = re.sub(rf"({_CLOCK}) (?:[-+]\d{{4}}|[A-Z]{{3,4}}\b).*", r"\1", date)
    readings = set()
    for day_first in (True, False) if _NUMERIC_DAY.search(date) else (None,):
        with suppress(UnreadableError):
            readings.add(read_reference(date, day_first, ZoneInfo("UTC")))
    only = readings.pop() if len(readings) == 1 else None
    return only and only.time.isoformat()
