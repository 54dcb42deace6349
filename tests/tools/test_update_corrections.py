"""What follows from a correction: the record's own address, the time and the categories."""

from datetime import date

import fiona
import pytest

import ner_tools
from ner_tools.core.errors import InputError

from ..helpers import OVERWRITE, ROOT, make_rules, read_rows, write_csv
from .editing import edited_copy, row_of
from .updating import MONDAY, addresses
from .updating import update as update

CATEGORIES = {"categories": ROOT / "examples/categories.csv"}


@pytest.fixture
def refiled(rules, locator, tmp_path):
    """Retype Place in some rows of one report, and yield the rows after each kind of run."""

    def run(model=rules):
        options = {"address_field": "Place", "id_field": "Case", "update_output": True}
        return ner_tools.extract_entities_using_deep_learning(
            tmp_path / "in.csv", tmp_path / "out.csv", model, in_locator=locator, **options
        )

    def after(filed, typed, where, *, is_read_first):
        def edit(rows):
            for row in rows[where]:
                row["Place"] = typed

        header, text = ["Case", "Text", "Place"], "A theft at 212 Elm St."
        write_csv(tmp_path / "in.csv", header, ["A1", text, filed])
        layer = edited_copy(run(), tmp_path / "out.csv", edit)
        yield read_rows(ner_tools.geocode_entities(layer, tmp_path / "again.csv", locator))
        newer = make_rules(tmp_path, Person="He")
        for model in (newer, newer) if is_read_first else (rules, newer):
            yield read_rows(run(model))

    return after


@pytest.mark.parametrize("is_read_first", [False, True])
@pytest.mark.parametrize("where", [slice(None), slice(1), slice(-1, None)])
@pytest.mark.parametrize(
    ("filed", "typed", "primary"),
    [
        ("7 Nowhere Ln", "305 Main St", "305 Main St"),
        ("305 Main St", "7 Nowhere Ln", "212 Elm St"),
        ("", "7 Nowhere Ln", "212 Elm St"),
        ("", "305 Main St", "305 Main St"),
        ("305 Main St", None, "212 Elm St"),
        ("212 Elm St", None, "212 Elm St"),
    ],
)
def test_a_corrected_address_field_leaves_the_texts_row(
    refiled, filed, typed, primary, where, is_read_first
):
    for rows in refiled(filed, typed, where, is_read_first=is_read_first):
        assert addresses([row for row in rows if row["Address"]], "A1") == sorted(
            (each, int(each == primary)) for each in {"212 Elm St", typed} - {None}
        )
        assert {row["Place"] for row in rows} == {typed}


def test_a_corrected_address_field_is_still_compared_with_the_text(refiled):
    for rows in refiled("214 Elm St", "559 Quarry Rd", slice(None), is_read_first=False):
        assert "The text places the scene" in row_of(rows, "A1")["Message"]


def test_the_time_follows_its_corrected_words(update, tmp_path):
    def edit(rows):
        row_of(rows, "A1")["When"] = "March 1, 2025 at 3:10 am"
        row_of(rows, "A4")["When"] = "yesterday"

    copy = edited_copy(update(MONDAY, "out.csv"), tmp_path / "copy.csv", edit)
    for reports in ({}, {case: f"{text} More." for case, text in MONDAY.items()}):
        rows = read_rows(update(reports, copy))
        assert [(row["Event_time"], row["Event_hour"]) for row in (rows[0], rows[-1])] == [
            ("2025-03-01T03:10:00", "3"),
            ("2025-03-03T00:00:00", None),
        ]


@pytest.mark.parametrize("include_text", [True, False])
def test_the_time_follows_a_corrected_reference_date(update, tmp_path, include_text):
    layer = update(MONDAY, "out.csv", include_text=include_text)
    copy = edited_copy(layer, tmp_path / "copy.csv", lambda r: r[0].update(Filed="2025-03-11"))
    for reports in ({}, MONDAY, {"A1": f"{MONDAY['A1']} More."}):
        rows = read_rows(update(reports, copy, include_text=include_text))
        assert rows[0]["Event_time"] == "2025-03-10T14:30:00"


def test_a_rows_category_is_that_of_its_own_entities(update, tmp_path):
    def edit(rows):
        row_of(rows, "A2", "150 Canal Blvd")["Crime"] = "assault"

    copy = edited_copy(update(MONDAY, "out.csv", **CATEGORIES), tmp_path / "copy.csv", edit)
    for reports in ({}, {"A2": f"{MONDAY['A2']} More."}):
        rows = read_rows(update(reports, copy, **CATEGORIES))
        assert [row["Category"] for row in rows[1:3]] == ["Robbery; Knife", "Assault; Knife"]


def test_publish_warns_until_a_run_has_taken_up_a_correction(update, locator, tmp_path, log):
    def edit(rows):
        rows[0].update(Crime="assault", Event_time="2025-03-03T04:10:00")

    copy = edited_copy(update(MONDAY, "out.csv", **CATEGORIES), tmp_path / "copy.csv", edit)
    again = tmp_path / "again.csv"
    for is_stale in (True, False):
        ner_tools.geocode_entities(copy, again, locator, update_output=True)
        for layer in (copy, again):
            log.clear()
            fields = "Source_ID;Category;Event_hour"
            public = ner_tools.publish_incidents(
                layer, tmp_path / "public.csv", locator, fields, env=OVERWRITE, progress=log
            )
            assert ("no run has taken up" in log.text("warning")) == is_stale
            assert read_rows(public)[0]["Event_hour"] == "4"
        update({}, copy, **CATEGORIES)


def test_a_correction_in_any_row_is_published_but_not_a_copys(update, locator, tmp_path):
    def edit(rows):
        row_of(rows, "A2", "150 Canal Blvd").update(Crime="assault", Weapon=None, Beat="9")
        rows.append(rows[0] | {"Crime": "fraud", "Is_primary": 0})

    copy = edited_copy(update(MONDAY, "out.csv", **CATEGORIES), tmp_path / "copy.csv", edit)
    update({}, copy, **CATEGORIES)
    fields = ["Source_ID", "Crime", "Weapon", "Category", "Beat", "Address"]
    rows = read_rows(ner_tools.publish_incidents(copy, tmp_path / "x.csv", locator, fields))
    assert [[row[name] for name in fields] for row in rows[:2]] == [
        ["A1", "theft", None, "Theft", "007", "200 block of Elm St"],
        ["A2", "assault", None, "Assault", "9", "300 block of Main St"],
    ]


def test_times_that_a_copy_cut_to_days_are_no_edits(update, tmp_path, log):
    update({"A1": MONDAY["A1"]})
    with fiona.open(tmp_path / "out.gpkg") as layer:
        schema, crs, (feature,) = layer.schema, layer.crs, list(layer)
    schema["properties"] |= {"Event_time": "date", "Event_end": "date"}
    cells = dict(feature.properties) | {"Event_time": date(2025, 3, 3)}
    with fiona.open(tmp_path / "copy.gpkg", "w", "GPKG", schema, crs) as layer:
        layer.write({"geometry": feature.geometry, "properties": cells})
    assert read_rows(update({}, "copy.gpkg"))[0]["Event_hour"] == 14
    (row,) = read_rows(update({"A1": "A theft at 212 Elm St on Sunday at 15:30."}, "copy.gpkg"))
    assert (row["Event_time"], row["Event_hour"], row["Message"]) == ("2025-03-02", 15, None)


def test_a_row_without_a_point_cannot_be_given_the_status_m(update, tmp_path):
    layer = update(MONDAY, "out.csv")
    for status in "UM":
        edited_copy(layer, tmp_path / "out.csv", lambda rows: rows[0].update(Status=status))  # noqa: B023
        assert read_rows(update({}, "out.csv"))[0]["Status"] == "U"


def test_a_text_that_the_export_has_lost_is_warned_of(update, log):
    update(MONDAY, "out.csv")
    update({"A1": ""}, "out.csv")
    assert "no longer has the text of 1 report" in log.text("warning")


def test_the_other_reports_show_the_order_of_day_and_month(update, tmp_path):
    def edit(rows):
        row_of(rows, "B")["Filed"] = "2025-03-05"
        row_of(rows, "C")["When"] = "03/02/2025"

    def said(**dates):
        return {case: f"A theft at 212 Elm St on {day}/02/2025." for case, day in dates.items()}

    model = make_rules(tmp_path, When=r"\d+/\d+/\d+")
    first = update(said(A="25", B="01", C="07"), "out.csv", model)
    copy = edited_copy(first, tmp_path / "copy.csv", edit)
    for reports in (said(D="02"), {}, {"A": said(A="25")["A"] + " More."}):
        times = [row["Event_time"][:10] for row in read_rows(update(reports, copy, model))]
        assert times == ["2025-02-25", "2025-02-01", "2025-02-03", "2025-02-02"]


@pytest.mark.parametrize(
    ("in_primary", "in_other", "time", "is_warned"),
    [
        ({"Filed": "2025-03-11"}, {"Beat": "9"}, "2025-03-10T14:00:00", False),
        ({"Beat": "9"}, {"Filed": "2025-03-11"}, "2025-03-10T14:00:00", False),
        ({"Crime": "mugging"}, {"When": "Sunday at 15:30"}, "2025-03-02T15:00:00", False),
        ({"Weapon": "bat"}, {"Crime": "assault"}, "2025-03-03T14:00:00", True),
    ],
)
def test_what_is_published_follows_the_corrections_of_two_rows(
    update, locator, tmp_path, log, in_primary, in_other, time, is_warned
):
    def edit(rows):
        rows[0].update(in_primary)
        rows[1].update(in_other)

    layer = update({"A": f"On Monday at 14:30. {MONDAY['A2']}"}, "out.csv", **CATEGORIES)
    copy = edited_copy(layer, tmp_path / "copy.csv", edit)
    update({}, copy, **CATEGORIES)
    again = ner_tools.geocode_entities(copy, tmp_path / "again.csv", locator)
    public = ner_tools.publish_incidents(
        again, tmp_path / "public.csv", locator, "Category;Event_time", progress=log
    )
    assert read_rows(public)[0]["Event_time"] == time
    assert ("no run has taken up" in log.text("warning")) == is_warned


@pytest.mark.parametrize("include_text", [True, False])
def test_a_correction_leaves_the_categories_of_other_values(update, tmp_path, include_text):
    def edit(rows):
        for row in rows:
            row["Crime"] = "assault"

    denied = "A robbery at 305 Main St. No knife was seen."
    reports = {"A": denied, "B": f"{denied} Then he pulled a knife."}
    options = CATEGORIES | {"include_text": include_text}
    copy = edited_copy(update(reports, "out.csv", **options), tmp_path / "copy.csv", edit)
    for _ in range(2):
        rows = read_rows(update({}, copy, **options))
        assert [row["Category"] for row in rows] == ["Assault", "Assault; Knife"]


@pytest.fixture
def filed(rules, locator, tmp_path):
    """Retype Place in the rows of one report, in their order, and update."""

    def run(*typed, place="", is_given=True, **options):
        def edit(rows):
            for row, cells in zip((r for r in rows if r["Case"] == "A1"), typed, strict=False):
                row.update(cells)

        layer, text = tmp_path / "out.csv", "A theft at 212 Elm St. He fled to 150 Canal Blvd."
        if typed:
            edited_copy(layer, layer, edit)
        report = ["A1", text, place] if is_given else ["B1", "Nothing.", ""]
        table = write_csv(tmp_path / "in.csv", ["Case", "Text", "Place"], report)
        options |= {"address_field": "Place", "id_field": "Case", "update_output": True}
        ner_tools.extract_entities_using_deep_learning(
            table, layer, rules, in_locator=locator, **options
        )
        return addresses([row for row in read_rows(layer) if row["Address"]], "A1")

    return run


@pytest.mark.parametrize("place", ["", "359 Quarry Rd"])
@pytest.mark.parametrize(("is_given", "include_text"), [(True, False), (False, True)])
def test_clearing_the_field_brings_back_the_texts_address(
    filed, log, place, is_given, include_text
):
    options = {"place": place, "primary_only": True, "include_text": include_text, "progress": log}
    filed(**options)
    for typed in ("305 Main St", None, None):
        log.clear()
        assert filed({"Place": typed}, is_given=is_given, **options) == [(typed or "212 Elm St", 1)]
    assert "read again" not in log.text("message")


def test_primary_only_drops_no_row_that_could_not_be_found_again(filed):
    filed(include_text=False)
    options = {"include_text": False, "is_given": False, "primary_only": True}
    assert len(filed(**options)) == 2
    filed({"Place": "305 Main St"}, **options)
    assert filed({"Place": None}, **options) == [("150 Canal Blvd", 0), ("212 Elm St", 1)]


@pytest.mark.parametrize(
    "typed",
    [
        [{"Place": "305 Main St"}, {"Place": "468 Harbor Ave"}],
        [{}, {"Place": "305 Main St"}, {"Place": "468 Harbor Ave"}],
        [{"Address": "305 Main St"}, {"Place": "468 Harbor Ave"}],
    ],
)
def test_two_corrections_of_one_field_are_left_to_the_user(filed, locator, tmp_path, typed):
    filed(place="359 Quarry Rd")
    problem = r"out.csv, rows \d and \d, correct one report's Place differently"
    with pytest.raises(InputError, match=problem):
        filed(*typed, place="359 Quarry Rd")
    with pytest.raises(InputError, match=problem):
        ner_tools.geocode_entities(tmp_path / "out.csv", tmp_path / "again.csv", locator)
    agreed = [dict.fromkeys(cells, "305 Main St") for cells in typed]
    assert ("305 Main St", 1) in filed(*agreed, place="359 Quarry Rd")


@pytest.mark.parametrize("include_text", [True, False])
def test_a_new_table_of_categories_heeds_what_an_unread_text_denies(
    update, tmp_path, log, include_text
):
    denied = "A robbery at 305 Main St. No knife was seen."
    reports = {"A": denied, "B": f"{denied} Then he pulled a knife."}
    terms = [["robbery", "Robbery"], ["knife", "Knife"]]
    table = write_csv(tmp_path / "terms.csv", ["Term", "Category"], *terms)
    options = {"categories": table, "include_text": include_text}
    layer = update(reports, "out.csv", **options)

    def shorten(rows):
        for row in rows if include_text else ():
            row["Text"] = row["Text"].removeprefix("A ")

    copy = edited_copy(layer, tmp_path / "copy.csv", shorten)
    for name in ("Blade", "Weapon"):
        write_csv(table, ["Term", "Category"], *terms, ["knife", name])
        rows = read_rows(update({}, copy, **options))
        assert [row["Category"] for row in rows] == ["Robbery", f"Robbery; Knife; {name}"]
        assert "Check their Category: A" in log.text("warning")
