import base64
import io

import pytest
from PIL import Image

from ner_tools.datasets.emails import parse_eml

from .test_documents import mail, texts
from .test_texts import read


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "O’Neil Rd"),
        ("utf-8", "utf-8", "Zoë"),
        ("iso-2022-jp", "iso2022_jp", "東京"),
        ("gb2312", "gbk", "朱镕基路"),
        ("ks_c_5601-1987", "cp949", "서울 똠"),
        ("shift_jis", "cp932", "東京①"),
        ("windows-874", "cp874", "กรุงเทพ"),
        ("iso-8859-8-i", "iso8859-8", "חיפה"),
    ],
)
def test_charsets_as_mail_programs_label_them(label, codec, text):
    encoded_word = f"=?{label}?B?{base64.b64encode(text.encode(codec)).decode()}?="
    for subject in (encoded_word,) if codec == "iso2022_jp" else (text, encoded_word):
        source = f"Subject: {subject}\nContent-Type: text/plain; charset={label}\n\n{text}"
        assert parse_eml(source.encode(codec), None).text == f"{text}\n\n{text}"


def test_a_plain_body_that_only_points_to_the_html_gives_way():
    message = mail("Fire", "This message needs a viewer that shows HTML.")
    message.add_alternative("<p>At 12 Elm St", subtype="html")
    assert parse_eml(bytes(message), None).text == "Fire\n\nAt 12 Elm St"


def test_two_versions_that_say_different_things_are_both_read():
    message = mail("Fire", "At 12 Elm St")
    message.add_alternative("<img src='x'><p>Leave this list", subtype="html")
    assert parse_eml(bytes(message), None).body == "At 12 Elm St\nLeave this list"


def test_a_quoted_reply_loses_its_marks():
    quoted = parse_eml(bytes(mail("Re", "> At 12 Elm\n> St\n>\n>> Where?")), None)
    assert quoted.text == "Re\n\nAt 12 Elm\nSt\n\nWhere?"
    assert parse_eml(bytes(mail("Hurt", "> 20 people")), None).body == "> 20 people\n"


def test_a_logo_is_told_from_a_screenshot_by_its_pixels():
    message = mail("Fire", "<img src='cid:logo'><img src='cid:screen'>", subtype="html")
    for name, size in {"logo": (300, 90), "screen": (900, 400)}.items():
        picture = io.BytesIO()
        Image.new("1", size).save(picture, "PNG")
        message.add_related(picture.getvalue(), "image", "png", cid=f"<{name}>", filename=name)
    assert [each.name for each in parse_eml(bytes(message), None).attachments] == ["screen"]


def test_what_is_not_text_is_not_read_as_text(tmp_path):
    message = mail("Fwd", "See", date="5 Mar 2024 21:14 -0000")
    message.add_attachment("BEGIN:VCARD\nADR:;;9 Station Rd", subtype="vcard", filename="lee.vcf")
    message.add_attachment(bytes(mail("Fire", "Ely")), "x", "y", filename="in.eml")
    content = bytes(message).replace(b"x/y", b"message/rfc822")
    (tmp_path / "a.eml").write_bytes(content)
    (tmp_path / "b.eml").write_bytes(bytes(mail("Fire", "-----BEGIN PGP MESSAGE-----\nhQEM")))
    found = texts(tmp_path)
    assert found["a.eml/in.eml"] == "Fire\n\nEly"
    assert "is a contact card" in found["a.eml/lee.vcf"]
    assert "is encrypted" in found["b.eml"]
    assert parse_eml(content, None).sent == "2024-03-05T21:14:00+00:00"


@pytest.mark.parametrize(
    ("headers", "body", "failure"),
    [
        (b"Content-Type: text/plain; charset=utf-8", b"Zo\xeb", "not in the expected encoding"),
        (b"Content-Type: text/plain; charset=x-none", b"Zo\xeb", "not in the expected encoding"),
        (b"Content-Transfer-Encoding: base64", b"RmlyZSBpb", "damaged or cut short"),
        (b"Content-Type: multipart/mixed; boundary=a", b"--b\n\nFire", "damaged or cut short"),
        ("Subject: Fire".encode("utf-16"), b"", "lacks the headers of an e-mail"),
    ],
)
def test_a_body_that_cannot_be_decoded_fails(tmp_path, headers, body, failure):
    (tmp_path / "a.eml").write_bytes(headers + b"\n\n" + body)
    (document,) = read(tmp_path)[0].values()
    assert (document.text, failure in document.failure) == ("", True)


def test_attachments_outlive_a_body_that_fails(tmp_path):
    message = mail("Fire", "Zoë", cte="8bit")
    message.add_attachment("At 12 Elm St", filename="a.txt")
    (tmp_path / "m.eml").write_bytes(bytes(message).replace("ë".encode(), b"\xeb"))
    assert texts(tmp_path)["m.eml/a.txt"] == "At 12 Elm St\n"


@pytest.mark.parametrize(
    ("date", "sent"),
    [
        ("2024-03-05T23:15:00+11:00", "2024-03-05T23:15:00+11:00"),
        ("Tue, 5 Mar 2024\n 23:15 EST (New York)", "2024-03-05T23:15:00-05:00"),
        ("Tuesday, March 5, 2024 11:15 PM", None),
        ("3/2/2024", None),
    ],
)
def test_a_date_is_read_whole_or_named(date, sent):
    parsed = parse_eml(f"Date: {date}\n\nFire".encode(), None)
    assert (parsed.sent, date in parsed.note) == (sent, sent is None)


def test_an_undecodable_subject_is_left_out_and_said():
    parsed = parse_eml(b"Subject: =?utf-8?Q?Zo=EB?=\n\nFire", None)
    assert (parsed.text, parsed.note[:23]) == ("Fire", "Its subject is left out")


def test_a_forwarded_email_does_not_take_the_forwarders_date(tmp_path):
    message, inner = mail("Fwd", "See"), mail("Fire", "Yesterday")
    del inner["Date"]
    message.add_attachment(inner)
    (tmp_path / "m.eml").write_bytes(bytes(message))
    assert read(tmp_path)[0]["m.eml/message.eml"].carried == [None]


def test_a_transfer_encoding_may_end_in_a_space():
    assert parse_eml(b"Content-Transfer-Encoding: BASE64 \n\nRmlyZQ==", None).text == "Fire"


@pytest.mark.parametrize("label", ["iso-8859-1", "us-ascii", "windows-1250"])
def test_utf8_under_the_name_of_a_code_page(tmp_path, label):
    message = mail("Fire", "Zoë’s flat", cte="8bit")
    message.add_attachment("Straße 5", filename="a.txt", cte="8bit")
    (tmp_path / "m.eml").write_bytes(bytes(message).replace(b"utf-8", label.encode()))
    assert texts(tmp_path) == {"m.eml": "Fire\n\nZoë’s flat", "m.eml/a.txt": "Straße 5\n"}


OWN, INNER = "2024-03-09T08:00:00+00:00", "2024-03-05T21:14:00"
OUTLOOK = "From: Lee Roe\nSent: Tuesday, March 5, 2024 9:14 PM\nTo: Desk\nSubject: Theft\n"
GMAIL = "On Tue, Mar 5, 2024 at 9:14\u202fPM Lee Roe <lee@example.org>\nwrote:\n"


def dated(folder, subject, body, **options):
    message = mail(subject, body, date="9 Mar 2024 08:00 +0000", **options)
    (folder / "m.eml").write_bytes(bytes(message))
    return read(folder)[0]["m.eml"]


@pytest.mark.parametrize(
    "heading",
    [
        OUTLOOK,
        GMAIL,
        "From: Lee\nDate: Tue, Mar 5, 2024 at 9:14 PM\nSubject: Theft\nTo: Desk\n",
        "*From:* Lee\n*Sent:* 05 March 2024 21:14\n*To:* Desk\n*Subject:* Theft\n",
        "From: Lee\nSubject: Theft\nDate: March 5, 2024 at 9:14:03 PM EST\n",
        "Subject: \tTheft\nDate: \tTue, 5 Mar 2024 21:14:00 +0000\nFrom: \tLee\n",
        "Von: Lee\nGesendet: Dienstag, 5. März 2024 21:14\nAn: Desk\nBetreff: Theft\n",
        "De: Lee\nEnviado el: martes, 5 de marzo de 2024 21:14\nAsunto: Theft\n",
        "De : Lee\nEnvoyé : mardi 5 mars 2024 21:14\nObjet : Theft\n",
        "De: Lee\nEnviada em: terça-feira, 5 de março de 2024 21:14\nAssunto: Theft\n",
        "Am 05.03.2024 um 21:14 schrieb Lee Roe <lee@example.org>:\n",
    ],
)
@pytest.mark.parametrize("subject", ["FW: Theft", "RE: Theft"])
def test_a_message_within_the_body_counts_from_its_own_date(tmp_path, heading, subject):
    found = dated(tmp_path, subject, f"Please call tomorrow.\n\n{heading}\nA theft yesterday.")
    assert found.carried == [INNER]
    assert "2024" not in found.text
    assert found.text.endswith("A theft yesterday.")


@pytest.mark.parametrize(
    ("subject", "body", "sent"),
    [
        ("Fwd: Theft", f"FYI\n\n{OUTLOOK}\nA theft at 9 pm.", INNER),
        ("Re: Theft", f"Thanks\n\n{GMAIL}\nA theft.", OWN),
        ("Re: Theft", f"Another one last night.\n\n{GMAIL}\nA theft yesterday.", OWN),
        ("Fwd: Theft", f"This was last night.\n\n{OUTLOOK}\nA theft.", OWN),
        ("Fwd: Theft", f"Another one last night.\n\n{OUTLOOK}\nA theft yesterday.", None),
        ("Fwd: Theft", "From: Lee\nSent: 3/5/2024 9:14 PM\nSubject: Theft\n\nYesterday.", None),
        ("Fwd: Theft", "Officer: Lee\nDate: 5 March 2024\nSubject: a man\n\nYesterday.", OWN),
    ],
)
def test_the_date_is_that_of_the_words_that_need_it(tmp_path, subject, body, sent):
    found = dated(tmp_path, subject, body)
    assert (found.carried, "Sent is empty" in found.note) == ([sent], sent is None)


WROTE = "On Tue, Mar 5, 2024 at 9:14 PM Lee wrote:"


@pytest.mark.parametrize(
    ("body", "sent"),
    [
        (f"{WROTE}\n> News?\n\nHeld yesterday.", OWN),
        (f"{GMAIL}> News?\n> Thanks\nHeld yesterday.\n> Where?\nEly", OWN),
        (f"{WROTE}\n> News?\nNone.\n> A theft yesterday.\nThanks", INNER),
        (f"Thanks\n> {WROTE}\n>\n> A theft yesterday.", INNER),
        (f"<p>{WROTE}<blockquote>News?</blockquote>Held yesterday.", OWN),
        (f"<p>{WROTE}<blockquote> A <b>theft</b><br> yesterday.</blockquote>Thanks", INNER),
    ],
)
def test_a_quoted_message_ends_with_its_quotation(tmp_path, body, sent):
    found = dated(tmp_path, "Re: Theft", body, subtype="html" if "<p>" in body else "plain")
    assert (found.carried, found.note) == ([sent], "")
    assert found.text.replace("\n", "").replace("\u202f", "").isprintable()


@pytest.mark.parametrize(
    ("subject", "body", "sent"),
    [
        ("Re: Threat", f'{WROTE}\n"I will come."\n\nWe held him yesterday.', OWN),
        ("Web form", f"{OUTLOOK}\nA theft yesterday.", INNER),
    ],
)
def test_a_date_that_may_be_the_writers_own_words_stays(tmp_path, subject, body, sent):
    found = dated(tmp_path, subject, body)
    assert (found.carried, found.text) == ([sent], f"{subject}\n\n{body}")
