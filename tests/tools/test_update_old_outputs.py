"""Outputs of version 0.1, which have no stamps."""

import pytest

import ner_tools

from ..helpers import make_rules, read_rows, without_stamps
from .editing import edited_copy, move, place_of, row_of
from .updating import BY_HAND, MONDAY, addresses
from .updating import update as update


def test_edits_in_a_layer_without_stamps_survive(update, tmp_path):
    def edit(rows):
        move(row_of(rows, "A1"), *BY_HAND)
        row_of(rows, "A1")["Weapon"] = "Monday"
        row_of(rows, "A2", "150 Canal Blvd")["Is_primary"] = 1
        move(row_of(rows, "A4"), None, None)
        return without_stamps(rows)

    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", edit)
    rows = read_rows(update(MONDAY, copy))
    assert (place_of(row_of(rows, "A1")), place_of(row_of(rows, "A4"))) == (BY_HAND, None)
    assert row_of(rows, "A2")["Address"] == "150 Canal Blvd"
    row = row_of(read_rows(update({"A1": f"{MONDAY['A1']} More."}, copy)), "A1")
    assert (row["Weapon"], row["Message"][:5]) == ("Monday", "Check")


@pytest.mark.parametrize("output", ["out.csv", "out.gpkg"])
def test_coordinates_typed_over_a_match_stay(update, locator, tmp_path, output):
    def edit(rows):
        row_of(rows, "A1").update(Longitude=BY_HAND[0], Latitude=BY_HAND[1])
        for row in rows:
            row["NER_stamp"] = None

    copy = edited_copy(update(MONDAY, output), tmp_path / f"copy{output}", edit)
    rematched = read_rows(ner_tools.geocode_entities(copy, tmp_path / "again.csv", locator))
    for rows in (rematched, read_rows(update({"A1": f"{MONDAY['A1']} More."}, copy))):
        assert place_of(row_of(rows, "A1")) == BY_HAND
        assert [row["Source_ID"] for row in rows if row["Located_by"] == "hand"] == ["A1"]


@pytest.mark.parametrize("has_new_label", [False, True])
def test_a_new_model_reads_them_again(update, tmp_path, log, has_new_label):
    def edit(rows):
        move(row_of(rows, "A1"), *BY_HAND)
        row_of(rows, "A1").update(Crime="Monday", Beat="12", Event_time="2025-03-01T09:15:00")
        row_of(rows, "A3")["Address"] = "359 Quarry Rd"
        row_of(rows, "A4")["Crime"] = None
        return without_stamps(rows)

    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", edit)
    label = "Person" if has_new_label else "Weapon"
    if not has_new_label:
        assert row_of(read_rows(update(MONDAY, copy)), "A4")["Crime"] is None
    newer = make_rules(tmp_path, **{label: "He|knife"})
    rows = read_rows(update({"A1": MONDAY["A1"]}, copy, newer))
    assert "0 changed, 4 kept (4 of them read again), 0 flagged" in log.text()
    assert "He" in row_of(rows, "A2")[label]
    edited = row_of(rows, "A1")
    assert (edited["Crime"], edited["Beat"], place_of(edited)) == ("Monday", "12", BY_HAND)
    assert edited["Event_time"] == "2025-03-01T09:15:00"
    assert addresses(rows, "A3") == [("359 Quarry Rd", 1)]


def test_a_changed_text_brings_back_no_cleared_cell_or_deleted_row(update, tmp_path):
    def edit(rows):
        rows.remove(row_of(rows, "A2", "150 Canal Blvd"))
        row_of(rows, "A2")["Weapon"] = row_of(rows, "A1")["Event_time"] = None
        row_of(rows, "A4")["Address"] = None
        return without_stamps(rows)

    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", edit)
    update(MONDAY, copy)
    for more in ("", " More."):
        added = f" A bat was left at 359 Quarry Rd.{more}"
        rows = read_rows(update({case: text + added for case, text in MONDAY.items()}, copy))
        assert addresses(rows, "A2") == [("305 Main St", 1), ("359 Quarry Rd", 0)]
        assert [row_of(rows, case)["Weapon"] for case in ("A1", "A2")] == ["bat", None]
        assert row_of(rows, "A1")["Event_time"] is None
        assert "468 Harbor Ave" not in [row["Address"] for row in rows]
        assert row_of(rows, "A2")["Message"].startswith("Check")


def test_a_new_model_fills_only_what_the_old_one_did_not_know(update, tmp_path):
    def edit(rows):
        rows.remove(row_of(rows, "B1", "150 Canal Blvd"))
        row_of(rows, "B1")["Crime"] = None
        return without_stamps(rows)

    first = update(MONDAY | {"B1": f"{MONDAY['A2']} An axe."}, "out.csv")
    copy = edited_copy(first, tmp_path / "copy.csv", edit)
    rows = read_rows(update({}, copy, make_rules(tmp_path, Person="He", Weapon="knife|axe")))
    assert addresses(rows, "B1") == [("305 Main St", 1)]
    assert (row_of(rows, "B1")["Crime"], row_of(rows, "B1")["Weapon"]) == (None, "knife; axe")


def test_an_address_that_primary_only_left_out_was_not_deleted(update, tmp_path):
    first = update({"A": MONDAY["A2"]}, "out.csv", primary_only=True)
    copy = edited_copy(first, tmp_path / "copy.csv", without_stamps)
    text = "He lives at 305 Main St. The robbery happened at 150 Canal Blvd."
    rows = read_rows(update({"A": text}, copy, primary_only=True))
    assert addresses(rows, "A") == [("150 Canal Blvd", 1)]


def test_the_bare_rows_of_a_long_text_were_not_cleared(update, tmp_path, monkeypatch):
    monkeypatch.setattr("ner_tools.results.schema.layout.MOST_REPEATED_CHARACTERS", 10)
    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", without_stamps)
    rows = read_rows(update({"A2": "A robbery at 305 Main St with a knife. " * 2}, copy))
    assert addresses(rows, "A2") == [("305 Main St", 1)]
