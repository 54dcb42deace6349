import datetime
import io
import os
import subprocess
import sys
import zipfile
from email.message import EmailMessage

import docx
import pptx
import pypdf
import pytest
from docx.enum.text import WD_BREAK
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image, ImageDraw, ImageFont
from pypdf.annotations import FreeText, Text

from ner_tools.core.changes import InputChangedError
from ner_tools.core.errors import InputError, ParameterError
from ner_tools.datasets.ocr import Ocr
from ner_tools.datasets.texts import open_texts

from ..helpers import write_texts
from . import outlook
from .test_texts import read, write_pdf

SENT = "2024-03-11T22:30:00-05:00"


def texts(folder):
    return {name: each.failure or each.text for name, each in read(folder)[0].items()}


def mail(subject, body, date="Mon, 11 Mar 2024 22:30:00 -0500", **options):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = "lee@example.org", subject, date
    message.set_content(body, **options)
    return message


@pytest.mark.parametrize(
    "options",
    [
        {"cte": "base64"},
        {"cte": "quoted-printable", "charset": "iso-8859-1"},
        {"subtype": "html", "cte": "8bit"},
    ],
)
def test_an_email_is_its_subject_and_body(tmp_path, options):
    (tmp_path / "a.eml").write_bytes(bytes(mail("Café fire", "At Zoë's, 12 Elm St", **options)))
    (document,) = read(tmp_path / "a.eml")[0].values()
    assert (document.text, document.carried) == ("Café fire\n\nAt Zoë's, 12 Elm St", [SENT])


def test_attachments_are_documents_of_their_own(tmp_path):
    message = mail("Reports", "See 12 Elm \nSt.", params={"format": "flowed"})
    message.add_alternative("<p>See 12 Elm St.<img src='cid:logo'>", subtype="html")
    message.get_payload(1).add_related(b"\x89PNG", "image", "png", cid="<logo>")
    message.add_attachment("Пожар", filename="a.txt", charset="koi8-r")
    message.add_attachment("Flood", filename="C:\\notes\\a.txt")
    message.add_attachment(b"\x1f\x8b", "application", "gzip", filename="b.gz")
    message.add_attachment(mail("Earlier", "Gale", date="1 Mar 2024 08:00 +0100"))
    write_texts(tmp_path / "in", plain="Hail")
    (tmp_path / "in/m.eml").write_bytes(bytes(message))
    documents = read(tmp_path / "in")[0]
    assert {name: (each.text.strip(), *each.carried) for name, each in documents.items()} == {
        "m.eml": ("Reports\n\nSee 12 Elm St.", SENT),
        "m.eml/a.txt": ("Пожар", SENT),
        "m.eml/a (2).txt": ("Flood", SENT),
        "m.eml/b.gz": ("", SENT),
        "m.eml/message.eml": ("Earlier\n\nGale", "2024-03-01T08:00:00+01:00"),
        "plain.txt": ("Hail", None),
    }
    assert "Unpack it" in documents["m.eml/b.gz"].failure


def test_an_outlook_message(tmp_path):
    sent = datetime.datetime.fromisoformat(SENT)
    inner = outlook.message({outlook.SUBJECT: "Gale", outlook.HTML: b"<p>Ely"}, header_bytes=24)
    message = outlook.message(
        {outlook.SUBJECT: "Fire", outlook.BODY: "Zoë's\r\nflat\0", outlook.SENT: sent},
        [{outlook.FILE_NAME: "a.txt", outlook.FILE_DATA: b"Flood"}, {outlook.FILE_DATA: inner}],
    )
    (tmp_path / "m.msg").write_bytes(outlook.compound_file(message))
    assert texts(tmp_path) == {
        "m.msg": "Fire\n\nZoë's\nflat",
        "m.msg/a.txt": "Flood",
        "m.msg/message.msg": "Gale\n\nEly",
    }
    assert datetime.datetime.fromisoformat(read(tmp_path)[0]["m.msg"].carried[0]) == sent


def fill(table):
    for number, text in enumerate(["Dover", "Ely", "", "Bath"]):
        table.cell(*divmod(number, 2)).text = text


def test_cells_and_breaks_part_words(tmp_path):
    word = docx.Document()
    for kind in (WD_BREAK.PAGE, WD_BREAK.COLUMN):
        run = word.add_paragraph().add_run("Case 4471")
        run.add_break(kind)
        run.add_text("12 Elm St")
    fill(word.add_table(2, 2))
    word.save(tmp_path / "a.docx")
    (tmp_path / "b.doc").write_text(
        r"{\rtf1\ansi Case 4471\page 12 Elm St\par Case 4471\column 12 Elm St\par"
        r"\trowd\cellx9 Dover\cell Ely\cell\row\cell Bath\cell\row}"
    )
    expected = "Case 4471\n12 Elm St\n" * 2 + "Dover | Ely |\nBath"
    assert texts(tmp_path) == {"a.docx": expected, "b.doc": expected}


def test_rtf_keeps_accents_emoji_and_the_text_between_links(tmp_path):
    link = r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{\ul map}}}'
    (tmp_path / "a.rtf").write_text(rf"{{\rtf1 Zo\'eb \u-10179?\u-8923? {link} of Ely {link}}}")
    assert texts(tmp_path) == {"a.rtf": "Zoë 🔥 map of Ely map"}


def test_slides_give_their_groups_tables_and_notes(tmp_path):
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text = "Case 4471\v12 Elm St"
    first.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Fire"
    first.notes_slide.notes_text_frame.text = "Smoke"
    fill(second.shapes.add_table(2, 2, 0, 0, 9, 9).table)
    deck.save(tmp_path / "a.pptx")
    assert texts(tmp_path) == {"a.pptx": "Case 4471\n12 Elm St\nFire\nSmoke\n\nDover | Ely |\nBath"}


def scan(text):
    page = Image.new("L", (420, 300), "white")
    ImageDraw.Draw(page).multiline_text((20, 90), text, font=ImageFont.load_default(26), spacing=14)
    return page


def write_mixed_pdf(folder):
    write_pdf(folder / "mixed.pdf", "Cover")
    writer, scanned = pypdf.PdfWriter(clone_from=folder / "mixed.pdf"), io.BytesIO()
    scan("Flood at 5 Oak Road").save(scanned, "PDF", resolution=200)
    writer.append(scanned)
    writer.write(folder / "mixed.pdf")


def test_scans_are_read_by_ocr_whichever_way_up(tmp_path):
    pytest.importorskip("rapidocr")
    page = scan("There was a fire at 12 Elm\nStreet in Dover.").rotate(2, fillcolor="white")
    page.rotate(90, expand=True).save(picture := io.BytesIO(), "PNG")
    word = docx.Document()
    word.add_picture(picture)
    word.save(tmp_path / "a.docx")
    write_mixed_pdf(tmp_path)
    assert [(each.text, each.note) for each in read(tmp_path)[0].values()] == [
        ("There was a fire at 12 Elm Street in Dover.", "Read by OCR."),
        ("Cover\nFlood at 5 Oak Road", "Read by OCR."),
    ]


def test_without_ocr_a_scan_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(Ocr, "is_installed", False)
    scan("Fire").save(tmp_path / "a.jpg")
    write_mixed_pdf(tmp_path)
    picture, mixed = read(tmp_path)[0].values()
    assert "ner-toolbox[ocr]" in picture.failure
    assert (mixed.text, mixed.note[:23]) == ("Cover", "1 scanned page not read")


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("posts.jsonl", b'{"text": "Fire"}', "is a JSON table. Give it as the input"),
        ("a.csv", b"Text\nFire", "is a CSV table"),
        ("a.txt", b"\xd0\xcf\x11\xe0", "Office 97-2003. Save it as .docx"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a password"),
        ("posts.txt", b'{"text": "Fire"}', "is a JSON table"),
        ("Inbox", b"From - Tue Mar 5 23:15:00 2024\nSubject: Fire\n", "is a mailbox"),
        ("a.svg", b"<svg xmlns='x'><text>Fire", "is a drawing"),
        ("a.js", b"var town = 'Ely'", "is a script"),
        ("a.url", b"[InternetShortcut]", "is a shortcut"),
        ("a.db", b"SQLite format 3\0", "Export it as .gpkg"),
        ("a.kml", b"<kml/>", "is XML"),
        ("a.heic", b"\0\0\0\x18ftypheic", "HEIC"),
        ("a.bin", bytes(range(256)), "binary data"),
    ],
)
def test_other_files_fail_with_their_true_kind(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    assert kind in read(tmp_path)[0][name].failure


def opened(source, text_field=None, **options):
    return open_texts(
        str(source), text_field=text_field, id_field=None, encoding=None, excluded=(), **options
    )


def test_a_file_that_an_update_knows_is_not_parsed_again(tmp_path):
    folder = write_texts(tmp_path / "in", a="Fire", b="Flood")
    known = {(name, each.content_hash) for name, each in read(folder)[0].items()}
    write_texts(folder, b="Gale")
    with opened(folder, is_known=lambda *file: file in known) as source:
        assert [each.text for each in source.documents] == ["", "Gale"]


def test_what_cannot_apply_is_refused_at_once(tmp_path):
    (tmp_path / "a.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(InputError, match="Office 97-2003"), opened(tmp_path / "a.xls", "Text"):
        pass
    with pytest.raises(ParameterError, match=r"text_field.*not a table"), opened(tmp_path, "Text"):
        pass


def test_a_file_that_changes_during_the_run_stops_it(tmp_path):
    with opened(write_texts(tmp_path / "in", a="Fire", b="Flood")) as source:
        assert (next(source.documents).text, source.carried_fields) == ("Fire", ())
        (tmp_path / "in/b.txt").write_text("Fl")
        with pytest.raises(InputChangedError, match=r"b\.txt was changed"):
            next(source.documents)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_zips_files_get_distinct_ids(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("may\\a.txt", "Fire")
        archive.writestr("may/a.txt", "Flood")
    assert texts(tmp_path / "a.zip") == {"may/a.txt": "Fire", "may/a (2).txt": "Flood"}


def test_rtf_accepts_tracked_changes_and_reads_text_boxes(tmp_path):
    source = (
        r"{\rtf1{\header Ely police}At {\deleted\revauthdel1 99}12 Elm St \deleted not \deleted0 in"
        r"{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt {\b 3} Oak Rd}}} C:\\deleted \{x\par}"
    )
    (tmp_path / "a.rtf").write_text(source)
    (tmp_path / "b.rtf").write_text(source[:60])
    assert texts(tmp_path) == {
        "a.rtf": "At 12 Elm St in C:\\deleted {x\nEly police\n3 Oak Rd",
        "b.rtf": "b.rtf is cut short. Copy or save it again.",
    }


def test_word_reads_a_narrative_that_a_report_generator_imported(tmp_path):
    word = docx.Document()
    word.add_paragraph("Case 4471")
    chunk = Part(PackURI("/word/a.html"), "text/html", b"<p>Fire at 12 Elm St", word.part.package)
    word.part.relate_to(chunk, RELATIONSHIP_TYPE.A_F_CHUNK)
    word.save(tmp_path / "a.docx")
    assert texts(tmp_path) == {"a.docx": "Case 4471\nFire at 12 Elm St"}


def test_a_page_is_read_in_its_own_charset_without_deleted_text(tmp_path):
    page = '<meta charset="windows-1251"><p>Ки&shy;ев, <del>9</del>12'
    (tmp_path / "a.html").write_bytes(page.encode("cp1251"))
    (tmp_path / "b.html").write_bytes(page.encode())
    assert texts(tmp_path) == {"a.html": "Киев, 12", "b.html": "Киев, 12"}


def test_text_typed_onto_a_pdf_is_read(tmp_path):
    pdf = pypdf.PdfWriter()
    pdf.add_blank_page(300, 300)
    pdf.add_annotation(0, FreeText(text="Zoë, 12 Elm St", rect=(9, 9, 200, 50)))
    pdf.write(tmp_path / "a.pdf")
    assert texts(tmp_path) == {"a.pdf": "Zoë, 12 Elm St"}


def test_a_saved_form_gives_what_was_typed_and_chosen(tmp_path):
    (tmp_path / "a.html").write_text(
        "At<input value='12 Elm St'><input type=hidden value=x><select><option>Bath"
        "<option selected>Ely</select>"
    )
    assert texts(tmp_path) == {"a.html": "At 12 Elm St\nEly"}


@pytest.mark.parametrize("kind", ["number", "TEL", "email", "time", "search", "unheard-of"])
def test_a_form_gives_a_box_of_any_type_that_shows_its_value(tmp_path, kind):
    (tmp_path / "a.html").write_text(
        f"<input type={kind} value=12>Elm St<input type=submit value=Go>"
    )
    assert texts(tmp_path) == {"a.html": "12 Elm St"}


def test_what_a_document_holds_besides_its_text_is_said(tmp_path):
    word = docx.Document()
    word.add_comment(word.add_paragraph("Fire").runs[0], "Where?")
    word.save(tmp_path / "a.docx")
    write_pdf(tmp_path / "b.pdf", "Fire")
    pdf = pypdf.PdfWriter(clone_from=tmp_path / "b.pdf")
    pdf.add_attachment("a.txt", b"Flood")
    pdf.add_annotation(0, Text(text="Where?", rect=(1, 1, 9, 9)))
    pdf.write(tmp_path / "b.pdf")
    assert [(each.text, each.note) for each in read(tmp_path)[0].values()] == [
        ("Fire", "1 comment not read."),
        ("Fire", "1 attached file, 1 comment not read."),
    ]


def test_an_xfa_form_is_not_read_as_its_placeholder_page(tmp_path):
    write_pdf(tmp_path / "a.pdf", "Please wait...")
    pdf = pypdf.PdfWriter(clone_from=tmp_path / "a.pdf")
    entries = b"<</NeedsRendering true /AcroForm <</Fields [] /XFA []>>>>"
    pdf.root_object.update(pypdf.generic.read_object(io.BytesIO(entries), pdf))
    pdf.write(tmp_path / "a.pdf")
    assert "is an XFA form" in texts(tmp_path)["a.pdf"]


def test_documents_are_known_by_their_first_lines(tmp_path):
    files = {
        "a.eml": b"From - Tue Mar 5 23:15:00 2024\nSubject: Fire\n",
        "b": b"To: Lee\nContent-Transfer-Encoding: base64\n\nRmlyZQ==",
        "c.txt": b"<table 4> Fire",
        "d.txt": rb"{\rtf1\ansicpg1251 " + "Пожар}".encode("cp1251"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert list(texts(tmp_path).values()) == ["Fire", "Fire", "<table 4> Fire", "Пожар"]


@pytest.mark.skipif(os.name == "nt", reason="Making a link needs a privilege")
def test_a_linked_folder_is_read_once(tmp_path):
    folder, other = write_texts(tmp_path / "in", a="Fire"), write_texts(tmp_path / "x", b="Flood")
    for name, target in {"may": other, "same": other, "up": tmp_path}.items():
        (folder / name).symlink_to(target)
    assert texts(folder) == {"a.txt": "Fire", "may/b.txt": "Flood"}


@pytest.mark.parametrize(("choice", "shown"), [("", "Arson"), ('<w:result w:val="1"/>', "Theft")])
def test_a_word_forms_drop_down_list_gives_its_choice(tmp_path, choice, shown):
    entries = '<w:listEntry w:val="Arson"/><w:listEntry w:val="Theft"/>'
    field = f"<w:ffData><w:ddList>{choice}{entries}</w:ddList></w:ffData>"
    document = docx.Document()
    paragraph = document.add_paragraph("Offence: ")
    paragraph.add_run().element.append(parse_xml(f"<w:fldChar {nsdecls('w')}>{field}</w:fldChar>"))
    document.save(tmp_path / "a.docx")
    assert texts(tmp_path) == {"a.docx": f"Offence: {shown}"}


def test_a_report_that_starts_like_a_mailbox_is_text(tmp_path):
    report = "From about 21:15 a van was seen\nLocation: 12 Elm St"
    (tmp_path / "a.txt").write_bytes(report.encode())
    assert texts(tmp_path) == {"a.txt": report}


def placed_text(folder, *words):
    """Read a PDF that draws each (x, y, text) in this order, in 10-point Helvetica."""
    write_pdf(folder / "a.pdf", "x")
    pdf = pypdf.PdfWriter(folder / "a.pdf")
    content = pdf.pages[0].get_contents()
    (font,) = pdf.pages[0]["/Resources"]["/Font"]
    drawn = (f"BT {font} 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in words)
    content.set_data(" ".join(drawn).encode())
    pdf.pages[0].replace_contents(content)
    pdf.write(folder / "a.pdf")
    return texts(folder)["a.pdf"]


def test_the_cells_of_a_table_in_a_pdf_stay_apart(tmp_path):
    first = (10, 80, "24-001"), (60, 80, "3"), (90, 80, "12 Elm"), (90, 68, "St"), (150, 80, "Fire")
    second = (10, 50, "24-002"), (60, 50, "359"), (90, 50, "Oak Rd"), (150, 50, "Theft")
    assert placed_text(tmp_path, *first, *second).split() == (
        "24-001 | 3 | 12 Elm St | Fire | 24-002 | 359 | Oak Rd | Theft".split()
    )


def test_typed_spaces_in_a_pdf_part_no_cells(tmp_path):
    printout = (10, 80, "AT: 812       ELM ST "), (150, 80, "Fire")
    assert placed_text(tmp_path, *printout) == "AT: 812 ELM ST | Fire"


def test_a_wrapped_cell_of_a_pdf_is_joined(tmp_path):
    row = (10, 80, "24-001"), (50, 80, "Robbery"), (100, 80, "Seen at 12")
    rest = (100, 68, "Elm Street by"), (100, 56, "a clerk")
    assert placed_text(tmp_path, *row, *rest).endswith("| Seen at 12 Elm Street by a clerk")


def test_a_justified_line_of_a_pdf_has_no_cells(tmp_path):
    lines = (10, 80, "It was seen at 12"), (10, 68, "Elm"), (76, 68, "St")
    assert placed_text(tmp_path, *lines).split() == "It was seen at 12 Elm St".split()


def test_a_flattened_forms_values_follow_their_captions(tmp_path):
    form = (10, 80, "Place:"), (10, 50, "Weapon:")
    values = (70, 80, "12 Elm"), (70, 68, "St"), (70, 50, "knife")
    assert placed_text(tmp_path, *form, *values).split() == "Place: 12 Elm St Weapon: knife".split()


def test_check_boxes_show_their_state_and_a_prompt_is_no_text(tmp_path):
    space = docx.oxml.ns.nsdecls("w")
    word = docx.Document()
    paragraph = word.add_paragraph()
    for state, name in (('<w:default w:val="0"/>', "knife"), ("<w:checked/>", "none")):
        box = f"<w:r {space}><w:checkBox>{state}</w:checkBox><w:t>{name}</w:t></w:r>"
        paragraph._p.append(docx.oxml.parse_xml(box))
    prompt = (
        "<w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent><w:t>1 Main St</w:t></w:sdtContent>"
    )
    paragraph._p.append(docx.oxml.parse_xml(f"<w:sdt {space}>{prompt}</w:sdt>"))
    word.save(tmp_path / "a.docx")
    (tmp_path / "b.html").write_text("<input type=radio>knife<input type=checkbox checked>none")
    assert texts(tmp_path) == {"a.docx": "☐knife☒none", "b.html": "☐ knife ☒ none"}


def test_an_rtf_font_keeps_its_charset_after_one_without(tmp_path):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset238 Arial CE;}}"
    (tmp_path / "a.rtf").write_text(rf"{{\rtf1\ansi{fonts}\f1 \'a3\'f3d\'9f \f0 \'a3}}")
    assert texts(tmp_path) == {"a.rtf": "Łódź £"}


def test_a_picture_beside_text_is_counted_unless_it_is_a_logo(tmp_path):
    word = docx.Document()
    word.add_paragraph("The report follows")
    for size in ((200, 80), (900, 700)):
        Image.new("RGB", size).save(picture := io.BytesIO(), "PNG")
        word.add_picture(picture)
    word.save(tmp_path / "a.docx")
    Image.new("RGB", (300, 100)).save(tmp_path / "b.pdf")
    write_pdf(tmp_path / "c.pdf", "The report follows. " * 12)
    pdf = pypdf.PdfWriter(tmp_path / "c.pdf")
    pdf.pages[0].merge_transformed_page(
        pypdf.PdfReader(tmp_path / "b.pdf").pages[0], pypdf.Transformation().scale(0.6)
    )
    pdf.write(tmp_path / "b.pdf")
    notes = [each.note for each in read(tmp_path)[0].values()]
    assert notes == ["1 picture not read.", "1 picture not read.", ""]


def test_the_columns_of_a_scan_stay_apart(tmp_path):
    pytest.importorskip("rapidocr")
    gap = " " * 20
    scan(f"Beat 359{gap}Quarry Road\nPlace: 812{gap}Elm Street").save(tmp_path / "a.png")
    assert texts(tmp_path) == {"a.png": "Beat 359 | Quarry Road |\nPlace: 812 Elm Street"}


def test_ocr_keeps_no_record_of_its_use(tmp_path):
    pytest.importorskip("rapidocr")
    code = (
        "import os; from PIL import Image; from ner_tools.datasets.ocr import Ocr;"
        "Ocr(1).lines(Image.new('RGB', (64, 64))); print(os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env).strip() == b"1"
    assert not list(tmp_path.rglob("*onnxruntime*"))
