from functools import partial

import pytest

import ner_tools
from ner_tools import extract_entities_using_deep_learning as extract

from ..helpers import OVERWRITE, TOWN, read_rows, without_stamps, write_csv
from .editing import edited_copy, place_of, row_of

RECORDS = [
    ["212 elm st", "A theft at 212 Elm St."],
    ["305 Main St", "A theft, somewhere."],
    ["behind the old mill", "A theft at 359 Quarry Rd."],
    ["110 Harbor Ave", "A theft at 480 Quarry Rd."],
    ["", "A theft at 150 Canal Blvd."],
    ["Behind the old mill.", "A fraud."],
]
PLACEHOLDERS = ["N/A", "0", "15", "CONFIDENTIAL", "Address withheld", "Sin dirección", "ONBEKEND"]


@pytest.fixture
def run(rules, locator, tmp_path):
    table = write_csv(tmp_path / "in.csv", ["Filed address", "Text"], *RECORDS)

    def run(**options):
        options = {"in_locator": locator, "address_field": "filed_address", **options}
        return extract(table, tmp_path / "out.gpkg", rules, env=OVERWRITE, **options)

    return run


def test_the_field_is_tried_first_and_then_the_text(run, locator, tmp_path):
    rows = read_rows(first := run())
    assert [(r["Source_ID"], r["Address"], r["Located_by"], r["Is_primary"]) for r in rows] == [
        (1, "212 elm st", "field", 1),
        (2, "305 Main St", "field", 1),
        (3, "behind the old mill", None, 0),
        (3, "359 Quarry Rd", "text", 1),
        (4, "110 Harbor Ave", "field", 1),
        (4, "480 Quarry Rd", "text", 0),
        (5, "150 Canal Blvd", "text", 1),
        (6, "Behind the old mill.", None, 1),
    ]
    flagged = [row for row in rows if "The text places the scene" in (row["Message"] or "")]
    assert [(row["Source_ID"], row["Is_primary"]) for row in flagged] == [(4, 1)]
    again = ner_tools.geocode_entities(first, tmp_path / "again.gpkg", locator)
    assert without_stamps(read_rows(again)) == without_stamps(rows)


def test_rematching_keeps_what_only_the_extraction_could_tell(rules, locator, tmp_path):
    records = [
        ["", "He was arrested at 359 Quarry Rd."],
        ["305 Main St", "He was arrested at 359 Quarry Rd."],
        ["212 Elm St", "He was seen at 480 Quarry Rd. The theft occurred at 214 Elm St."],
        ["212 Elm St", "We passed 214 Elm St and 480 Quarry Rd. It occurred at 214 Elm St."],
    ]
    table = write_csv(tmp_path / "in.csv", ["Place", "Text"], *records)
    first = extract(table, tmp_path / "out.csv", rules, in_locator=locator, address_field="Place")
    rows = read_rows(first)
    assert "another place than the scene" in rows[0]["Message"]
    assert read_rows(ner_tools.geocode_entities(first, tmp_path / "again.csv", locator)) == rows


def test_a_fields_address_is_no_label_for_train(run):
    documents = ner_tools.read_labelled(run())
    assert not any(
        document.unknown_labels for document in documents if "somewhere" in document.text
    )


def test_a_correction_in_the_unmatched_list_holds_from_then_on(run, tmp_path):
    listed = tmp_path / "unmatched.csv"
    (row,) = read_rows(run(out_unmatched=listed).out_unmatched)
    assert (row["Address"], row["Count"], row["Status"]) == ("behind the old mill", "2", "U")
    assert row["Message"]
    edited_copy(listed, listed, lambda rows: rows[0].update(Corrected_address="212 Elm St"))
    for _ in range(2):
        mended = ner_tools.build_locator(
            [TOWN / "streets.geojson", listed], tmp_path / "mended.locator", env=OVERWRITE
        )
        rows = read_rows(run(in_locator=mended, out_unmatched=listed))
        assert place_of(rows[-1]) == place_of(rows[0])
        assert [(row["Count"], row["Corrected_address"]) for row in read_rows(listed)] == [
            ("0", "212 Elm St")
        ]


def test_leaving_the_text_out_says_what_still_holds_private_values(run, tmp_path, log):
    run(include_text=False, out_review=tmp_path / "review.jsonl", progress=log)
    warning = log.text("warning")
    assert "holds the entities and the input's other fields" in warning
    assert "review.jsonl holds whole texts" in warning


@pytest.mark.parametrize("is_update", [False, True])
def test_a_venue_is_offered_the_address_that_reports_pair_with_it(
    rules, locator, tmp_path, is_update
):
    records = [
        [1, "", "A theft at Corner Bank."],
        [2, "Old Depot", "A theft."],
        [3, "Fish Market", "A theft."],
        [4, "Alder Falls", "A theft."],
        [5, "212 Elm St", "A theft at the Corner Bank, 212 Elm St."],
        [6, "305 Main St (Old Depot)", "A theft."],
        [7, "Fish Market", "A theft at 359 Quarry Rd."],
        [8, "7-11", "A theft in the 7-11. It occurred at 468 Harbor Ave."],
        [9, "H&M", "A theft in H&M. It occurred at 305 Main St."],
        [11, "7-Eleven", "A theft."],
        [12, "305 Main St (7-Eleven)", "A theft."],
        *([name, name, "A theft at 150 Canal Blvd. Loss: N/A, 0."] for name in PLACEHOLDERS),
        *([f"8{n}", f"{n} Harbor Ave (Alder Falls)", "A theft."] for n in (110, 220, 330)),
    ]
    for some in (records[:4], records[4:]) if is_update else (records,):
        result = extract(
            write_csv(tmp_path / "in.csv", ["Case", "Place", "Text"], *some),
            tmp_path / "out.csv",
            rules,
            in_locator=locator,
            id_field="Case",
            address_field="Place",
            update_output=True,
            out_unmatched=tmp_path / "unmatched.csv",
        )
    assert {row["Address"]: row["Candidates"] for row in read_rows(result.out_unmatched)} == {
        "Corner Bank": "212 Elm St",
        "Old Depot": "305 Main St",
        "Fish Market": "359 Quarry Rd",
        "7-11": "468 Harbor Ave",
        "H&M": "305 Main St",
        "7-Eleven": "305 Main St",
        "Alder Falls": None,
        **dict.fromkeys(PLACEHOLDERS),
    }


def test_the_flag_on_a_far_scene_follows_a_correction(run, locator, tmp_path):
    def correct(address, rows):
        row_of(rows, "4", "480 Quarry Rd")["Address"] = address

    first = run()
    for address, n_flags in (("470 Quarry Rd", 1), ("120 Harbor Ave", 0)):
        copy = edited_copy(first, tmp_path / f"{n_flags}.gpkg", partial(correct, address))
        rows = read_rows(ner_tools.geocode_entities(copy, copy, locator, update_output=True))
        assert (row_of(rows, "4")["Message"] or "").count("The text places") == n_flags


def test_a_fields_address_that_the_text_has_is_a_label_for_train(run):
    first = ner_tools.read_labelled(run())[0]
    assert ("Address", "212 Elm St") in [(each.label, each.text) for each in first.entities]


def test_the_unmatched_list_joins_the_spellings_of_an_address(rules, locator, tmp_path):
    records = [["7 NOWHERE LANE", "A theft at 7 Nowhere Ln."], ["7 nowhere ln", "A theft."]]
    records += [["8 Nowhere Ln", "A theft."]]
    table = write_csv(tmp_path / "in.csv", ["Place", "Text"], *records)
    options = {"address_field": "Place", "out_unmatched": tmp_path / "unmatched.csv"}
    result = extract(table, tmp_path / "out.csv", rules, in_locator=locator, **options)
    listed = [(row["Address"], row["Count"]) for row in read_rows(result.out_unmatched)]
    assert listed == [("7 NOWHERE LANE", "2"), ("8 Nowhere Ln", "1")]


def test_a_copy_of_the_fields_row_does_not_become_primary(run, locator, tmp_path):
    def copy_first(rows):
        rows.insert(0, row_of(rows, "4") | {"Address": "305 Main St", "Is_primary": 0})

    copy = edited_copy(run(), tmp_path / "copy.csv", copy_first)
    rows = read_rows(ner_tools.geocode_entities(copy, tmp_path / "again.csv", locator))
    assert row_of(rows, "4")["Address"] == "110 Harbor Ave"
