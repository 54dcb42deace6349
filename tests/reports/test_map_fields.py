import pytest

from ner_tools.reports.map_fields import FieldSurvey, is_named_as_filter

CHICAGO = (-87.6, 41.9)
YORK = (-1.1, 54.0)


def days_by_title(name, values, middle=None):
    survey = FieldSurvey(middle)
    days = [survey.note([(name, value)]).get(name) for value in values]
    return {
        field["title"]: [each and each[field["reading"] % len(each)] for each in days]
        for field in survey.date_fields()
    }


@pytest.mark.parametrize(
    ("name", "values", "days"),
    [
        ("DATE OCC", ["03/04/2025 12:00:00 AM", "03/25/2025"], ["2025-03-04", "2025-03-25"]),
        ("Logged", ["03/04/2025", "25/04/2025"], ["2025-04-03", "2025-04-25"]),
        ("Tatzeit", ["03.04.2025 21:30", "25.04.2025"], ["2025-04-03", "2025-04-25"]),
        ("created_at", ["Sat Nov 22 15:55:47 +0000 2025"], ["2025-11-22"]),
        ("CallDate", ["45720", "NULL", "1900-01-01"], ["2025-03-04", None, None]),
        ("RPT_DT", ["20250304"], ["2025-03-04"]),
    ],
)
def test_a_field_of_dates_is_read_in_its_own_order(name, values, days):
    assert days_by_title(name, values) == {name: days}


def test_dates_that_do_not_show_their_order_are_offered_both_ways():
    assert days_by_title("Date", ["03/04/2025", "05/05/2025"]) == {
        "Date, month first": ["2025-03-04", "2025-05-05"],
        "Date, day first": ["2025-04-03", "2025-05-05"],
    }


@pytest.mark.parametrize(
    ("value", "middle", "first"),
    [("03/04/2025", CHICAGO, "month"), ("03.04.2025", CHICAGO, "day"), ("03/04/2025", YORK, "day")],
)
def test_the_order_that_event_times_would_take_is_offered_first(value, middle, first):
    assert next(iter(days_by_title("Date", [value], middle))) == f"Date, {first} first"


def test_a_time_with_an_offset_falls_on_the_locators_day():
    values = ["2025/01/01 04:25:00+00", "2025-01-01T23:30:00-08:00"]
    assert days_by_title("Date", values, CHICAGO) == {"Date": ["2024-12-31", "2025-01-02"]}
    assert days_by_title("Date", values) == {"Date": ["2025-01-01", "2025-01-01"]}


def test_midnight_in_utc_is_a_whole_day_only_if_no_value_has_a_time():
    midnight, evening = "2025/03/04 00:00:00+00", "2025/03/04 22:00:00+00"
    assert days_by_title("Date", [midnight], CHICAGO) == {"Date": ["2025-03-04"]}
    assert days_by_title("Date", [midnight, evening], CHICAGO) == {
        "Date": ["2025-03-03", "2025-03-04"]
    }


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("IncidentID", ["45720", "45721"]),
        ("Case", ["20250304", "2025-000342"]),
        ("Time", ["21:30", "2130"]),
        ("ResponseTime", ["45720", "35000"]),
        ("TIME OCC", ["213000", "13000"]),
        ("Officer", ["May", "April"]),
        ("DateOfBirth", ["1980-03-04"]),
        ("Notes", ["2025-03-04", "called back", "no answer"]),
    ],
)
def test_other_fields_are_not_taken_for_dates(name, values):
    assert days_by_title(name, values) == {}


def test_the_events_own_date_comes_first_and_the_last_edit_last():
    survey = FieldSurvey()
    survey.note([(name, "2025-03-04") for name in ("DateModified", "Date Rptd", "DATE OCC")])
    assert [each["name"] for each in survey.date_fields()] == [
        "DATE OCC",
        "Date Rptd",
        "DateModified",
    ]


def test_fields_of_few_values_can_colour_the_map():
    survey = FieldSurvey()
    for n in range(100):
        row = {"Case": n, "Beat": n % 5, "Primary Type": f"Kind {n % 60}", "Event": n}
        survey.note([(name, str(value)) for name, value in row.items()])
    assert survey.category_fields() == [
        {"name": "Beat", "isKind": False},
        {"name": "Primary Type", "isKind": True},
    ]


def test_only_names_of_the_reports_date_or_kind_are_filters():
    filters = ["IncidentType", "OFFENSE_DESCRIPTION", "call_type", "Fecha", "occurred_on"]
    filters += ["Crm Cd Desc", "OFNS_DESC", "INCIDENTTYPE"]
    others = ["Victim", "Victim Type", "DOB", "birth_date", "Candidate", "Addr_type"]
    others += ["Signature", "Crm Cd", "PREM_TYP_DESC", "Notes"]
    assert list(filter(is_named_as_filter, filters + others)) == filters
