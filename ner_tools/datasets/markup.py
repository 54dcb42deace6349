"""HTML and RTF as the text that they show.

A page is all markup, and a parser reads it. A table's field or a text file is often plain text that
only looks like markup ("speed < 20", "<REDACTED>", "AT&T"), and labels may point into it, so there
only what is certainly HTML is replaced, and offsets are carried along.
"""

import html
import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from html.entities import html5
from typing import NamedTuple

from ..core.encodings import codec_of
from .rtf import rtf_text

# Models take a line break for a space, so a mark keeps the words of two cells apart.
CELL_SEPARATOR, ROW_SEPARATOR = " | ", " |\n"
#: White space that `collapse_space` turns into a separator.
CELL_END = "\x1f"
#: In the body of an e-mail, a line starts with one for each quotation that it is in.
QUOTED = "\x02"
#: A form's check box, by whether it is ticked.
TICKS = {False: "\N{BALLOT BOX}", True: "\N{BALLOT BOX WITH X}"}

_CELLS = ("td", "th")
_BLOCKS = frozenset(
    "address article aside blockquote body br caption center dd details div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr html legend li main nav ol option p "
    "pre section summary table tbody tfoot thead title tr ul".split()
)
_INLINE = frozenset(
    "a abbr acronym b bdi big cite code col colgroup del dfn em font head i ins kbd label link "
    "mark meta nobr q s samp script small source span strike strong style sub sup time tt u var "
    "wbr".split()
)
# These stand within a line, but part the words on either side.
_BOXES = frozenset("audio button embed iframe img input noscript object picture video".split())
# A browser shows an input of any other type, even an unknown one, with its value.
_NOT_TYPED = frozenset("button color file hidden image password reset submit".split())
# Other bare tags count only beside their end tag: reports also write <S> or <ADDRESS>.
_NEED_NO_END_TAG = frozenset("br div hr html li p td tr ul wbr".split())

_ATTRIBUTE = r"""\s++[\w:.-]++\s*+=\s*+(?:(?:"[^"<]*+"|'[^'<]*+')(?=[\s/>])|[^\s<>]++)"""
# A bare word is an attribute only after one with a value, as "a<b and c>d" has none.
_ATTRIBUTES = rf"(?:{_ATTRIBUTE}|\s++no(?:wrap|shade))(?:{_ATTRIBUTE}|\s++[\w:.-]++)*+"
_TAG_NAME = r"[a-z][a-z\d]*+(?:[:-][a-z][a-z\d]*+)*+"
_REFERENCE = r"&(?:amp;)*(?P<reference>#\d{1,7};|#x[\da-f]{1,6};|[a-z][a-z\d]{1,31};|nbsp\b)"
_MARKUP = re.compile(
    r"(?P<hidden><(?P<element>script|style|del)\b[^<>]*+>(?:(?!</?(?P=element)\b).)*+</(?P=element)\s*>"
    r"|<!--(?:(?!<!--|-->).)*+-->|<(?:!(?!\[CDATA)\[?[a-z]|\?xml)[^<>]*+>"
    # A field's width can cut the last tag off.
    r"""|<(?:a|div|font|img|p|span)(?:\s++[\w-]++="[^"<]*+(?:"|\Z))++\s*+\Z)"""
    rf"|<(?P<slash>/?)(?P<tag>{_TAG_NAME})(?P<rest>(?:{_ATTRIBUTES})?+\s*+/?)>"
    rf"|{_REFERENCE}",
    re.IGNORECASE | re.DOTALL,
)
_CDATA_MARK = re.compile(r"\A<!\[CDATA\[|\]\]>\Z")
_END_TAG = re.compile(rf"</({_TAG_NAME})\s*+>", re.IGNORECASE)
_BREAK_TAG = re.compile(r"<(?:br|p|div)(?:\s[^<>]*+|/)?>", re.IGNORECASE)
_LOOSE_SPACE = re.compile(r"\s{2,}|[^\S ]|\A | \Z")


class Range(NamedTuple):
    """A stretch of a text in code points, end exclusive."""

    start: int
    end: int


def field_text(text: str) -> str:
    """Return the text that a field shows. A field without HTML is returned as it is."""
    return field_text_with_ranges(text, ())[0]


def field_text_with_ranges(text: str, ranges: Sequence[Range]) -> tuple[str, Sequence[Range]]:
    """Return the text that a field shows, and where ranges of the marked-up text lie in it."""
    # Records systems store what was typed into a rich text box as RTF.
    if text.startswith("{\\rtf1") and not ranges:
        with suppress(ValueError, LookupError):
            return rich_text(text), ranges
    if "<" not in text and "&" not in text:
        return text, ranges
    if text.startswith("<![CDATA["):
        text, ranges = _substitute(_CDATA_MARK, lambda _: "", text, ranges)
    closed = {name.lower() for name in _END_TAG.findall(text)}
    has_breaks, has_tags = bool(_BREAK_TAG.search(text)), False

    def shown(match: re.Match[str]) -> str:
        nonlocal has_tags
        if match["reference"]:
            character = _character(match["reference"]) or match[0]
            return character.replace("\xa0", " ").replace("\xad", "")
        name = (match["tag"] or "").lower()
        gap = "" if match["hidden"] else _gap_for(name, is_end_tag=bool(match["slash"]))
        is_certain = name in closed or name in _NEED_NO_END_TAG or (match["rest"] or "").strip()
        if gap is None or not (match["hidden"] or is_certain):
            return match[0]
        has_tags = True
        return gap

    if has_breaks:
        # Where tags end the lines, the source's own line ends are only spaces.
        text = text.replace("\r", " ").replace("\n", " ")
    text, ranges = _substitute(_MARKUP, shown, text, ranges)
    if has_tags:
        return _substitute(_LOOSE_SPACE, _collapsed, text, ranges)
    # Feeds and some databases escape the HTML once more, as &lt;br&gt;.
    is_escaped_html = not has_breaks and _BREAK_TAG.search(text)
    return field_text_with_ranges(text, ranges) if is_escaped_html else (text, ranges)


def page_text(markup: str, *, marks_quotes: bool = False) -> str:
    """Return the text of an HTML page, with a line for each block, and `QUOTED` if asked for."""
    from bs4 import BeautifulSoup

    if not re.search(r"<pre\b|white-space:\s*pre", markup, re.IGNORECASE):
        markup = markup.replace("\r", " ").replace("\n", " ")
    page = BeautifulSoup(io.StringIO(markup), "lxml")
    # A saved form shows what was typed or chosen, and not the other choices.
    for unshown in page.select("del, datalist, option:not([selected])"):
        unshown.extract()
    for box in page.select("input:is([type=checkbox i], [type=radio i])"):
        box.replace_with(f" {TICKS[box.has_attr('checked')]} ")
    for box in page.select("input[value]"):
        if str(box.get("type")).strip().lower() not in _NOT_TYPED:
            box.replace_with(f" {box['value']} ")
    for quote in page.find_all("blockquote") if marks_quotes else ():
        for string in list(quote.strings):
            string.replace_with(re.sub(r"(?m)^[ \t\xa0]*(?=\S)", rf"\g<0>{QUOTED}", string))
    for block in page.find_all(list(_BLOCKS)):
        block.insert(0, "\n")
        block.append("\n")
    for box in page.find_all(list(_BOXES)):
        box.insert(0, " ")
        box.append(" ")
    for cell in page.find_all(_CELLS):
        cell.append(CELL_END)
    return collapse_space(page.get_text().replace("\xad", ""))


def page_code_page(content: bytes) -> str | None:
    """Return the code page that an HTML page declares. Unicode shows in the bytes themselves."""
    from bs4.dammit import EncodingDetector

    charset = EncodingDetector.find_declared_encoding(content, is_html=True)
    return codec_of(charset) if charset and not charset.startswith(("utf", "unicode")) else None


def rich_text(source: str) -> str:
    """Return the text of an RTF document."""
    return collapse_space(rtf_text(source, CELL_END))


def collapse_space(text: str) -> str:
    """Reduce each run of white space to one space, line break or separator of cells."""
    return _LOOSE_SPACE.sub(_collapsed, text)


def _gap_for(name: str, *, is_end_tag: bool) -> str | None:
    """Return the white space that stands for a tag, or None if HTML has no such element."""
    if name in _BLOCKS:
        return "\n"
    if name in _CELLS:
        return CELL_END if is_end_tag else " "
    # A site's own elements have a hyphen in their names, and Word's have a colon.
    if name in _BOXES or "-" in name:
        return " "
    return "" if name in _INLINE or ":" in name else None


def _character(reference: str) -> str | None:
    if not reference.startswith("#") and reference not in html5:
        # Records systems often store their text in capitals.
        reference = reference.lower()
        if reference not in html5:
            return None
    return html.unescape(f"&{reference}")


def _collapsed(space: re.Match[str]) -> str:
    if space.start() == 0 or space.end() == len(space.string):
        return ""
    if CELL_END in space[0]:
        return ROW_SEPARATOR if "\n" in space[0] else CELL_SEPARATOR
    return "\n" if "\n" in space[0] else " "


def _substitute(
    pattern: re.Pattern[str],
    replacement: Callable[[re.Match[str]], str],
    text: str,
    ranges: Sequence[Range],
) -> tuple[str, Sequence[Range]]:
    """Do as `pattern.sub`, and move the ranges. An edge within a match moves outwards."""
    if not ranges:
        return pattern.sub(replacement, text), ranges
    old, new = [Range(0, 0)], [Range(0, 0)]

    def recorded(match: re.Match[str]) -> str:
        shown = replacement(match)
        if shown != match[0]:
            start = match.start() + new[-1].end - old[-1].end
            old.append(Range(*match.span()))
            new.append(Range(start, start + len(shown)))
        return shown

    result = pattern.sub(recorded, text)
    starts = [each.start for each in old]

    def moved(span: Range) -> Range:
        first, last = bisect_right(starts, span.start) - 1, bisect_left(starts, span.end, 1) - 1
        is_within = span.start < old[first].end
        start = new[first].start if is_within else new[first].end + span.start - old[first].end
        return Range(start, max(start, new[last].end + max(span.end - old[last].end, 0)))

    return result, [moved(each) for each in ranges]
