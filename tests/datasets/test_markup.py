import pytest
from hypothesis import given
from hypothesis import strategies as st

import ner_tools
from ner_tools.datasets.markup import Range, field_text, field_text_with_ranges, page_text

from ..helpers import values_of, write_csv, write_jsonl
from .test_texts import read


@pytest.mark.parametrize(
    ("marked_up", "shown"),
    [
        ("&nbsp; At 12 Elm&nbsp;St.&nbsp;<br />\r\n&nbsp; It fled.", "At 12 Elm St.\nIt fled."),
        ("<P>AT 12 ELM\nST&NBSP;<P>B&AMP;E", "AT 12 ELM ST\nB&E"),
        ('See <a href="x?a=1&b=2" target=_blank>Do<b>ver</b></a>', "See Dover"),
        ("<table><tr><td>4471</td><td>12 Elm St</td></tr></table>", "4471 | 12 Elm St"),
        ("<!--[if mso]>x<![endif]--><style>p {}</style>Ely<o:p></o:p>", "Ely"),
        ("Elm &amp;amp; Oak,  Zo&#235;&#x2019;s\n&lt;3", "Elm & Oak,  Zoë’s\n<3"),
        ('Ely<!EndFragment> <img alt="" src="data:image/png;base64,iVBO', "Ely"),
        ("&lt;p&gt;Ely&amp;nbsp;Rd&lt;/p&gt;", "Ely Rd"),
        ('Elm<img src="a.png">Oak <iframe src="b" allowfullscreen></iframe>', "Elm Oak"),
        ('<site-photo data-id="7"></site-photo>Do&shy;ver', "Dover"),
        ('<font face=""Arial"">Ely</font>', "Ely"),
        ("<![CDATA[12 Elm St]]>", "12 Elm St"),
        ("At <del>9</del>12 Elm St", "At 12 Elm St"),
        (r"{\rtf1\ansi At 12 {\b Elm} St\par}", "At 12 Elm St"),
        ("<b>Theft</b>\nspeed < 20, <NAME> and <S> left", "Theft\nspeed < 20, <NAME> and <S> left"),
    ],
)
def test_html_in_a_field_is_read_as_its_text(marked_up, shown):
    assert field_text(marked_up) == shown


@pytest.mark.parametrize(
    "text",
    [
        "speed < 20 and  > 5\r\n",
        "if a<b and c>d",
        "<V> met <S> at <ADDRESS> at <time>",
        "Lee <lee@example.org>, <https://example.org>, <mailto:lee>",
        "AT&T; B&E; x?a=1&copy=2&region=3",
        "go <-- there <3",
        "<first-name> took the <object> at speed<a limit of 25>",
    ],
)
def test_plain_text_is_left_alone(text):
    assert field_text(text) == text


def test_a_pages_source_lines_do_not_part_an_address():
    assert page_text("<p>12 Elm\n  St</p><ul><li>Ely<li>Bath</ul>") == "12 Elm St\nEly\nBath"


GAPS = st.sampled_from([" ", "&nbsp;", "<br />\n", " <b>", "</b> ", "</p><p>", " &amp; ", "\n\n"])
WORDS = st.sampled_from([("Elm", "Elm"), ("Zo&euml;", "Zoë"), ("O<i>a</i>k", "Oak"), ("🔥", "🔥")])


@given(st.lists(st.tuples(GAPS, WORDS), max_size=8))
def test_ranges_follow_their_words(pieces):
    source, ranges = "", []
    for gap, (written, _) in pieces:
        source += gap + written
        ranges.append(Range(len(source) - len(written), len(source)))
    text, moved = field_text_with_ranges(source, ranges)
    assert text == field_text(source)
    assert [text[start:end] for start, end in moved] == [shown for _, (_, shown) in pieces]


def test_texts_and_labels_agree_on_the_text(tmp_path):
    source, shown = "<p>Crash at<br>Elm &amp; Oak&nbsp;</p>", "Crash at\nElm & Oak"
    table = write_csv(tmp_path / "a.csv", ["Text", "Address"], [source, "Elm &amp; Oak"])
    spans = write_jsonl(tmp_path / "a.jsonl", [{"text": source, "label": [[15, 33, "Address"]]}])
    (tmp_path / "a.txt").write_text(source)
    assert read(table)[0][1].text == read(tmp_path / "a.txt")[0]["a.txt"].text == shown
    for file in (table, spans):
        (document,) = ner_tools.read_labelled(file)
        assert (document.text, values_of(document.entities)) == (shown, [("Address", "Elm & Oak")])
