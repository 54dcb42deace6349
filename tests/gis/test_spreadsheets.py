import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner_tools.core.errors import InputError, ParameterError
from ner_tools.gis.reading import open_table
from ner_tools.gis.spreadsheets import as_spreadsheet_text

from ..helpers import write_csv

ROWS = [["007", "Fire, then; smoke\nin Zoë's flat"], ["9007199254740993", "NA"]]


def read(file):
    table = open_table(file, expected=["report text"])
    columns = table.column("", "id"), table.column("", "report text")
    return [[row.values[column] for column in columns] for row in table.rows()]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "above", [[], [["Reports, March"], []], [["Export", "", ""], ["", "", ""]]]
)
def test_csv_as_spreadsheets_save_it(tmp_path, separator, encoding, above):
    with (tmp_path / "a.CSV").open("w", encoding=encoding, newline="") as out:
        csv.writer(out, delimiter=separator).writerows(
            [*above, [" ID", "Report_Text "], ROWS[0], ["", ""], ROWS[1]]
        )
    assert read(tmp_path / "a.CSV") == ROWS


def test_xlsx_with_a_title_and_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in (["Reports"], [], ["Id", "Report Text"], *ROWS, [12, "x"]):
        sheet.append([None, *row])
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == read(tmp_path / "a.xlsx/Data$") == [*ROWS, ["12", "x"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,report text\n1,"never closed\n2,b\n', "row 2.*quotes"),
        ("id,report text\n1,a\n2,b,stray\n", "row 3, has a value in a column without a name"),
        (
            "id,town,report text\n1,Ely,A van was taken at night\n2,A shed burnt on Oak Rd\n",
            "row 3, has 2 cells where the header has 3.*under town.*belong under report text",
        ),
        ("id,report text,date\n1,Fire at home,3/1/24\n2,3/2/24\n", "belong under date"),
        ("id,report text,age,town\n1,a,30,Ely\n2,b,Ely\n", "under age.*belong under town"),
        (
            "id,report text,unit\n1,Fire at 12 Elm St\nIt spread,7\n2,Flood at 3 Oak Rd,8\n",
            "row 3.*the rest of a text in the row above",
        ),
        ("id,report text\n1,Fire at 12 Elm St\n\nIt spread\n2,b\n", "row 4.*the rest of a text"),
        ("report text,id\nFire at 12 Elm\nand 3 Oak Rd,1\n", "row 2.*go on in the next row"),
        ("id,report text,a,b\n1,Fire at 12 Elm St,,\n2,Fire, smoke\n", "row 3.*run on into a"),
        ("id,report text,unit\n1,Fire at 12 Elm St,7\n2,Took $1,500 in cash,\n", "into unit"),
        (
            "id,report text\n1 Elm St,A shed and a van burnt last night\n"
            "3 Oak Rd,A van was taken\nIt was found in a field at dawn\n",
            "row 4.*the rest of a text",
        ),
        ("id,report text,town\n1,a,Ely\n2;Fire at home;Ely\n", "row 3.*another separator"),
        ("id,report text,town\n1,a,Ely\n2,Fire, smoke,\n", "row 3, has 4 cells"),
        (
            "report text,id\nA shed burnt on Oak Rd.\nIt spread to a barn.,1\n",
            "row 2.*may go on in the next row.*end it with the separator",
        ),
        ("\n", "is empty"),
    ],
)
def test_a_broken_csv_is_explained(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.csv")


CELLS = {
    "Case": st.from_regex(r"\A24-[0-9]{3}\Z"),
    "Report text": st.sampled_from(["Fire", "At 12 Elm St", "A shed, a van and a barn burnt", ""]),
    "Date": st.sampled_from(["3/1/2024", "12/25/2024 21:14", "N/A", ""]),
    "Town": st.sampled_from(["Ely", "Port Dover", ""]),
    "Notes": st.sampled_from(["see above", "The owner was told the next day.", ""]),
}


@given(st.lists(st.tuples(*CELLS.values()), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_rows_may_leave_out_their_last_empty_cells(tmp_path_factory, rows, separator):
    file = tmp_path_factory.mktemp("csv") / "a.csv"
    with file.open("w", newline="") as out:
        writer = csv.writer(out, delimiter=separator)
        writer.writerow(CELLS)
        writer.writerows(row[: max(i for i, cell in enumerate(row, 1) if cell)] for row in rows)
    found = [list(row.values) for row in open_table(file, expected=["Report text"]).rows()]
    assert found == [[cell or None for cell in row] for row in rows]


def test_a_short_first_text_does_not_make_the_next_look_misplaced(tmp_path):
    (tmp_path / "a.csv").write_text(
        "report text,id,place\n火灾,1,3 Oak Rd\nVan at 5 Ash Rd,2\nFire\n", "utf-8"
    )
    assert read(tmp_path / "a.csv") == [["1", "火灾"], ["2", "Van at 5 Ash Rd"], [None, "Fire"]]


@pytest.mark.parametrize("below", ["(1 row affected)", "\nExported by the records unit"])
def test_a_note_below_the_table_is_a_row_without_text(tmp_path, below):
    (tmp_path / "a.csv").write_text(f"id,report text\n1,Fire at 12 Elm St,,\n{below}\n")
    assert read(tmp_path / "a.csv") == [["1", "Fire at 12 Elm St"], [below.strip(), None]]


@pytest.mark.parametrize("body", ["1,M,address\n2,U,\n", "a,M,address\nb,M,street\n"])
def test_a_value_like_the_expected_name_is_no_header(tmp_path, body):
    (tmp_path / "a.csv").write_text(f"Source_ID,Status,Addr_type\n{body}")
    table = open_table(tmp_path / "a.csv", expected=["Address"])
    assert (table.field_names, table.count()) == (["Source_ID", "Status", "Addr_type"], 2)


def test_a_header_that_is_underlined_or_repeated_gives_no_row(tmp_path):
    (tmp_path / "a.csv").write_text("id,report text\n--,-----\n1,a\nid,report text\n2,b\n")
    assert read(tmp_path / "a.csv") == [["1", "a"], ["2", "b"]]


def test_files_that_were_joined_by_copy_give_their_rows(tmp_path):
    part = '\ufeff"id",report text\r\n1,a\r\n'
    (tmp_path / "a.csv").write_bytes(f"{part}{part}\x1a".encode())
    assert read(tmp_path / "a.csv") == [["1", "a"], ["1", "a"]]


def test_several_notes_may_follow_an_empty_row(tmp_path):
    notes = ["Total records: 1", "Printed by the records unit"]
    (tmp_path / "a.csv").write_text(
        "\n".join(["id,report text", "1,Fire at 12 Elm St", "", *notes])
    )
    assert read(tmp_path / "a.csv") == [["1", "Fire at 12 Elm St"], *([n, None] for n in notes)]


@pytest.mark.parametrize("n_full", [0, 1])
def test_the_last_rows_may_be_narratives_alone(tmp_path, n_full):
    texts = ["A shed burnt on Oak Rd.", "A van was taken at night.", "A dog bit a man in Ely."]
    rows = [f"{text},7" for text in texts[:n_full]] + texts[n_full:]
    (tmp_path / "a.csv").write_text("\n".join(["report text,id", *rows]))
    assert [text for _, text in read(tmp_path / "a.csv")] == texts


@pytest.mark.parametrize(
    "content",
    [
        "place,id,report text\n9 Oak Rd Flat 2 Ely\nThe shed by the gate.,1,a\n",
        "report text,id\n9 Oak Rd Flat 2 Ely\n12 Elm St Flat 4 Dover,1\n",
        'report text,id,note\nFire\nsmoke was seen.,1,"a\nb"\n',
    ],
)
def test_a_row_of_one_cell_is_whole_without_a_sign_of_a_cut_narrative(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert [number for number, _ in read(tmp_path / "a.csv")] == [None, "1"]


def test_a_title_with_a_time_is_no_mailbox(tmp_path):
    (tmp_path / "a.csv").write_text("From 3/1/24 00:00\nAgency: Harbour\nid,report text\n1,a\n")
    assert read(tmp_path / "a.csv") == [["1", "a"]]


def test_two_cells_of_a_title_are_no_header(tmp_path):
    (tmp_path / "a.csv").write_text("Agency,Harbour police\nid,report text\n1,a\n")
    assert read(tmp_path / "a.csv") == [["1", "a"]]


def test_excels_unicode_text_is_a_table_only_by_its_header(tmp_path):
    (tmp_path / "a.txt").write_text("id\treport text\n1\tZoë\n", encoding="utf-16")
    assert read(tmp_path / "a.txt") == [["1", "Zoë"]]
    (tmp_path / "a.txt").write_text("Lee Roe was robbed\nin Ely")
    with pytest.raises(InputError, match="is plain text") as refusal:
        read(tmp_path / "a.txt")
    assert "Roe" not in str(refusal.value)


def test_every_row_may_end_in_a_separator(tmp_path):
    (tmp_path / "a.tsv").write_text("id\treport text\n1\ta\t\n2\tb\t\n")
    assert read(tmp_path / "a.tsv") == [["1", "a"], ["2", "b"]]


def addresses(file, content, name=None):
    file.write_text(content, encoding="utf-8")
    table = open_table(file, expected=[name or "Address"])
    column = table.column("address_field", name, ["Address"])
    return [row.values[column] for row in table.rows()]


@pytest.mark.parametrize(
    "first", ["12 Elm St", "12B Elm St", "Elm St & Oak Rd", "Hauptstraße 17", '"Rua Nova, 5"']
)
def test_a_list_without_a_header_keeps_its_first_value(tmp_path, first):
    assert addresses(tmp_path / "a.csv", f"{first}\n5 Oak Rd\n") == [first.strip('"'), "5 Oak Rd"]


@pytest.mark.parametrize("above", ["Anschrift", "Incident Location", "March 2024\n\nADDR"])
def test_an_only_column_may_have_another_title(tmp_path, above):
    assert addresses(tmp_path / "a.csv", f"{above}\n5 Oak Rd\n") == ["5 Oak Rd"]


def test_a_header_that_cannot_be_told_is_asked_for(tmp_path):
    file = tmp_path / "a.csv"
    for content in ("Dover\nEly\n", "Town Hall\n5 Oak Rd\n"):
        with pytest.raises(ParameterError, match="may be a header or a value"):
            addresses(file, content)
    assert addresses(file, "Ort\nEly\n", "Ort") == ["Ely"]
    with pytest.raises(ParameterError, match=r"has no header row.*Field1, Field2"):
        addresses(file, "1,12 Elm St\n2,5 Oak Rd\n")
    assert addresses(file, "1,12 Elm St\n2,5 Oak Rd\n", "Field2") == ["12 Elm St", "5 Oak Rd"]


def test_only_our_own_files_lose_their_apostrophes(tmp_path):
    for encoding, expected in (("utf-8", "'=1"), ("utf-8-sig", "=1")):
        (tmp_path / "a.csv").write_text("Source_ID,Text,Town\n1,'=1,Ely\n", encoding=encoding)
        assert next(open_table(tmp_path / "a.csv").rows()).values[1] == expected


@given(st.lists(st.text("'=+-@ a1,;\"\n", min_size=1).filter(str.strip), min_size=1, max_size=5))
def test_our_own_csv_reads_back_unchanged_and_holds_no_formula(tmp_path_factory, texts):
    cells = list(map(as_spreadsheet_text, texts))
    file = write_csv(
        tmp_path_factory.mktemp("csv") / "a.csv", ["NER_stamp", "Text"], *enumerate(cells)
    )
    assert [row.values[1] for row in open_table(file, expected=["Text"]).rows()] == texts
    assert not any(cell.lstrip().startswith(("=", "@")) for cell in cells)


@pytest.mark.parametrize(
    "content",
    [
        'report text,id\nA shed burnt on Oak Rd.\n"A van, a Ford, was taken.",1\n',
        "report text,id,town\nA shed burnt on Oak Rd.\nA van was taken at night.,1\nFire,2,Ely\n",
        "report text,id\nA shed burnt on Oak Rd.\nFire,1\nA van was taken at night.\n",
        "report text,id\nA shed&nbsp;burnt\nFire,1\n",
    ],
)
def test_a_narrative_alone_is_whole_if_the_file_shows_how_it_was_written(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert [number for number, _ in read(tmp_path / "a.csv")][:2] == [None, "1"]


@pytest.mark.parametrize("text", ["Taken:\n1,500 dollars", "Related:\n7,Fire\n8,Flood"])
def test_a_quoted_text_may_have_lines_that_look_like_rows(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(f'id,report text\n1,"{text}"\n2,Fire\n'.encode())
    assert read(tmp_path / "a.csv") == [["1", text], ["2", "Fire"]]


def test_joined_exports_may_order_their_columns_differently(tmp_path):
    parts = "id,report text\n1,Fire\n", "report text,id\nFlood,2\nHail\n"
    (tmp_path / "a.csv").write_text("".join([*parts, parts[0]]))
    assert read(tmp_path / "a.csv") == [
        ["1", "Fire"],
        ["2", "Flood"],
        [None, "Hail"],
        ["1", "Fire"],
    ]


def test_a_column_without_a_title_may_be_filled_only_far_down(tmp_path):
    (tmp_path / "a.csv").write_text("id,report text,,\n" + "1,Fire,,\n" * 60 + "2,Flood,,check\n")
    *_, last = open_table(tmp_path / "a.csv", expected=["report text"]).rows()
    assert last.values == ["2", "Flood", "check"]
    (tmp_path / "a.csv").write_text("id,report text,\n" + "1,Fire\n" * 60 + "2,Flood, rising\n")
    with pytest.raises(InputError, match="row 62, has a value in a column without a name"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize("text", ["Taken:\n1, a saw\n2, a van", "Taken:\n1,500 in cash\nand a van"])
def test_a_list_within_a_text_is_no_row(tmp_path, text):
    assert read(write_csv(tmp_path / "a.csv", ["id", "report text"], [1, text])) == [["1", text]]
