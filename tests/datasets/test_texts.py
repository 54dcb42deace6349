import io
import shutil
import zipfile

import docx
import pandas as pd
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from ner_tools.core.encodings import encoding_of
from ner_tools.core.errors import InputError
from ner_tools.datasets import texts
from ner_tools.datasets.texts import open_texts
from ner_tools.gis.reading import open_table


def read(source, encoding=None):
    with open_texts(
        str(source), text_field=None, id_field=None, encoding=encoding, excluded=()
    ) as opened:
        return {document.id: document for document in opened.documents}, opened.n_system_files


def write_pdf(file, text):
    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(300, 100)
    if text:
        names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
        font = DictionaryObject({NameObject(k): NameObject(v) for k, v in names.items()})
        fonts = DictionaryObject({NameObject("/F"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        content = ContentStream(None, writer)
        lines = " T* ".join(f"({line}) Tj" for line in text.split("\n"))
        content.set_data(f"BT /F 12 Tf 14 TL 10 80 Td {lines} ET".encode())
        page.replace_contents(content)
    writer.write(file)


def test_a_pdfs_wrapped_lines_are_joined(tmp_path):
    write_pdf(tmp_path / "a.pdf", "Report\nA theft at 212 Elm\nSt, in old Stoke-\non-Sea.\nEnd")
    text = read(tmp_path)[0]["a.pdf"].text
    assert text == "Report\nA theft at 212 Elm St, in old Stoke-on-Sea.\nEnd"


def test_a_pdf_form_gives_what_was_typed_into_it(tmp_path):
    write_pdf(tmp_path / "a.pdf", "Narrative:")
    writer = pypdf.PdfWriter(clone_from=tmp_path / "a.pdf")
    field = (
        b"<</Type /Annot /Subtype /Widget /FT /Tx /T (story) /V (Fire at 12 Elm St) /F 4 "
        b"/Rect [10 10 290 30] /DA (/Helv 12 Tf 0 g)>>"
    )
    added = writer.add_annotation(0, pypdf.generic.read_object(io.BytesIO(field), writer))
    fields = {NameObject("/Fields"): pypdf.generic.ArrayObject([added.indirect_reference])}
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject(fields)
    writer.write(tmp_path / "a.pdf")
    assert read(tmp_path)[0]["a.pdf"].text.split() == "Narrative: Fire at 12 Elm St".split()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["Café “Zoë”,\xa012 Elm St\r\n– €5", "é", "5 °C ± 2 ½ §§", "Müller’s"]
)
def test_usual_encodings_give_the_same_text(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read(tmp_path)[0]["a.txt"].text == text


@given(st.text("豹了朵盯éЖ€", min_size=1, max_size=5), st.integers(0, 30))
def test_valid_utf8_is_never_taken_for_the_code_page(rare, repeats):
    data = f"{'Officers responded to a theft. ' * repeats}{rare} was there.".encode()
    assert encoding_of(data, None) == "utf-8-sig"


def test_another_encoding_can_be_named(tmp_path):
    (tmp_path / "a.txt").write_bytes("Пожар в Твери".encode("cp1251"))
    assert read(tmp_path, "cp1251")[0]["a.txt"].text == "Пожар в Твери"


@pytest.mark.parametrize("zipped", [False, True])
def test_every_file_is_read_failed_or_counted_as_a_system_file(tmp_path, zipped):
    folder = tmp_path / "in"
    (folder / "march").mkdir(parents=True)
    (folder / "march/a.TXT").write_text("Fire in Dover")
    (folder / "b.html").write_text(
        "<style>p{}</style><p>Fire <b>in</b> Do<i>ver</i></p><script>x</script>"
    )
    write_pdf(folder / "c.pdf", "Fire in Dover")
    word = docx.Document()
    word.add_table(1, 1).cell(0, 0).text = "Fire in Dover"
    word.save(folder / "d.docx")
    write_pdf(folder / "scan.pdf", "")
    for name in ("broken.docx", "broken.pdf", "photo.jpg", "Thumbs.db", ".DS_Store", "~$d.docx"):
        (folder / name).write_bytes(bytes(range(256)))

    documents, n_system_files = read(
        shutil.make_archive(folder, "zip", folder) if zipped else folder
    )
    failures = {name: each.failure for name, each in documents.items() if each.failure}
    assert {each.text.strip() for each in documents.values() if not each.failure} == {
        "Fire in Dover"
    }
    assert (len(documents), n_system_files, documents["march/a.TXT"].filename) == (8, 3, "a.TXT")
    assert set(failures) == {"scan.pdf", "broken.docx", "broken.pdf", "photo.jpg"}
    assert "OCR" in failures["scan.pdf"]


def test_a_text_over_the_limit_fails_alone(tmp_path):
    (tmp_path / "huge.txt").write_text("a" * (texts.MOST_DOCUMENT_CHARACTERS + 1))
    (tmp_path / "small.txt").write_text("a")
    documents, _ = read(tmp_path)
    assert "over the limit" in documents["huge.txt"].failure
    assert documents["small.txt"].text == "a"


def test_an_archive_that_unpacks_to_too_much_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "a")
        archive.filelist[0].file_size = 1 << 40
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path / "a.zip")


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_a_formula_without_a_result_is_said(tmp_path, engine):
    rows = {"Text": ["Fire", '="At "&C2'], "Town": ["=B2", "Ely"], "Hurt": [0, 0]}
    pd.DataFrame(rows).to_excel(tmp_path / "a.xlsx", index=False, startcol=1, engine=engine)
    documents, _ = read(tmp_path / "a.xlsx")
    assert [(each.text, each.carried) for each in documents.values()] == [
        ("Fire", [None, "0"]),
        ("", ["Ely", "0"]),
    ]
    assert ["never calculated" in each.failure for each in documents.values()] == [False, True]
    assert "Town is empty in 1 row, such as row 2" in open_table(tmp_path / "a.xlsx").warnings[1]
