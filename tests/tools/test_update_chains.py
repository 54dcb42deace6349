"""An output that Geocode Entities keeps up to date with another."""

import pytest

import ner_tools

from ..helpers import read_rows
from .editing import edited_copy, move, place_of, row_of
from .updating import BY_HAND, MONDAY, addresses
from .updating import update as update


@pytest.fixture
def chain(tmp_path, locator):
    def run(edit=None, *, in_points=None, update_output=True):
        table, points = tmp_path / "table.csv", tmp_path / "points.csv"
        for file, change in ((table, edit), (points, in_points)):
            if change:
                edited_copy(file, file, change)
        return read_rows(
            ner_tools.geocode_entities(table, points, locator, update_output=update_output)
        )

    return run


def setting(case, **cells):
    def edit(rows):
        for row in rows:
            row.update(cells if row["Source_ID"] == case else {})

    return edit


@pytest.mark.parametrize("has_points", [False, True])
@pytest.mark.parametrize("is_first_updated", [False, True])
@pytest.mark.parametrize("name", ["Crime", "Address"])
def test_every_edit_in_the_input_arrives(update, chain, name, is_first_updated, has_points):
    update(MONDAY, "table.csv", **({} if has_points else {"in_locator": None}))
    found = {"Crime": "theft", "Address": "212 Elm St"}[name]
    chain(setting("A1", **{name: "305 Main St"}), update_output=is_first_updated)
    for value in ("359 Quarry Rd", None, "150 Canal Blvd", found):
        rows = chain(setting("A1", **{name: value}), in_points=setting("A1", Weapon="rope"))
        (row,) = (row for row in rows if row["Source_ID"] == "A1")
        assert (row[name], row["Weapon"]) == (value, "rope")
        assert row["Match_addr"] == row["Address"]


def test_an_edit_over_a_copied_one_is_the_outputs_own(update, chain):
    update(MONDAY, "table.csv", in_locator=None)
    chain(setting("A1", Crime="first", Address="305 Main St"))
    chain(in_points=setting("A1", Crime="own", Address="359 Quarry Rd"))
    for _ in range(2):
        row = row_of(chain(setting("A1", Crime="second", Address="150 Canal Blvd")), "A1")
        assert (row["Crime"], row["Match_addr"]) == ("own", "359 Quarry Rd")


def test_points_and_primary_rows_follow_the_input(update, chain, locator, tmp_path):
    def place(address, point):
        def edit(rows):
            setting("A2", Is_primary=0)(rows)
            row_of(rows, "A2", address)["Is_primary"] = 1
            move(row_of(rows, "A1"), *point)
            move(row_of(rows, "A2"), *point)

        return edit

    update(MONDAY, "table.csv")
    for address, point in (("150 Canal Blvd", (-100.0, 41.5)), ("305 Main St", BY_HAND)):
        rows = chain(place(address, point))
        assert (address, 1) in addresses(rows, "A2")
        assert place_of(row_of(rows, "A1")) == place_of(row_of(rows, "A2")) == point
    points = tmp_path / "points.csv"
    assert (
        read_rows(ner_tools.geocode_entities(points, points, locator, update_output=True)) == rows
    )


def test_a_copy_keeps_its_edits_when_the_input_is_made_again(update, chain, tmp_path):
    update(MONDAY, "table.csv")
    chain(setting("A1", Crime="fraud"), update_output=False)
    (tmp_path / "table.csv").unlink()
    update(MONDAY, "table.csv")
    assert row_of(chain(), "A1")["Crime"] == "fraud"


@pytest.mark.parametrize("is_pinned_first", [False, True])
def test_a_row_chosen_in_the_output_keeps_the_inputs_pin(
    update, chain, locator, tmp_path, is_pinned_first
):
    def pin(point):
        return lambda rows: move(row_of(rows, "A2", "150 Canal Blvd"), *point)

    def choose(rows):
        row_of(rows, "A2", "150 Canal Blvd")["Is_primary"] = 1

    update(MONDAY, "table.csv")
    chain(pin((-100.01, 41.51)) if is_pinned_first else None)
    chain(in_points=choose)
    points = tmp_path / "points.csv"
    for point in (BY_HAND, (-100.0, 41.5)):
        chain(pin(point))
        rows = read_rows(ner_tools.geocode_entities(points, points, locator, update_output=True))
        assert addresses(rows, "A2") == [("150 Canal Blvd", 1), ("305 Main St", 0)]
        assert place_of(row_of(rows, "A2")) == point
