"""The readers, as the tools use them."""

from email.message import EmailMessage

import pandas as pd
import pytest

import ner_tools
from ner_tools.gis.reading import open_table

from ..helpers import ONE_CORE, values_of, write_csv

REPORT = "A theft at 305 Main St"


def test_a_dataframe_goes_in_and_comes_out(rules, locator, tmp_path):
    reports = pd.DataFrame(
        {"Story": [f"<p>{REPORT}&nbsp;</p>", None], "Case": ["007", "8"]}, [5, 9]
    )
    result = ner_tools.extract_entities_using_deep_learning(
        reports, tmp_path / "a.csv", rules, in_locator=locator, text_field="Story", env=ONE_CORE
    )
    found = result.to_dataframe().set_index("Source_ID")
    assert found.loc[5, ["Text", "Case", "Status"]].tolist() == [REPORT, "007", "M"]
    again = ner_tools.geocode_entities(
        found["Address"].dropna(), tmp_path / "b.gpkg", locator, env=ONE_CORE
    )
    assert again.to_dataframe()["Latitude"].tolist() == [found.loc[5, "Latitude"]]


def test_a_dataframe_of_spans_or_of_values_holds_labels():
    for labels in ({"label": [[[11, 22, "Address"]]]}, {"Address": [["305 Main St"]]}):
        (document,) = ner_tools.read_labelled(pd.DataFrame({"text": [REPORT], **labels}))
        assert values_of(document.entities) == [("Address", "305 Main St")]


@pytest.mark.parametrize("name", ["a.gdb/found", "a.dbf", "a.csv"])
def test_an_output_trains_under_its_labels_own_names(tmp_path, name):
    terms = [["Ely", "creative-work"], ["gang", "group"], ["open", "Status"], ["X12", "Vehicle ID"]]
    model = ner_tools.train_entity_recognition_model(
        write_csv(tmp_path / "terms.csv", ["Term", "Label"], *terms),
        tmp_path / "model",
        model_backbone="rules",
        env=ONE_CORE,
    )
    reports = write_csv(tmp_path / "in.csv", ["Text"], ["=Ely gang open X12"])
    output = ner_tools.extract_entities_using_deep_learning(
        reports, tmp_path / name, model, env=ONE_CORE
    )
    (document,) = ner_tools.read_labelled(output)
    assert document.text == "=Ely gang open X12"
    assert values_of(document.entities) == [(label, term) for term, label in terms]


def test_an_emails_date_is_at_hand_for_event_times(tmp_path):
    message = EmailMessage()
    message["Date"] = "Mon, 11 Mar 2024 22:30:00 -0500"
    message.set_content("A fire broke out yesterday.")
    (tmp_path / "a.eml").write_bytes(bytes(message))
    model = ner_tools.train_entity_recognition_model(
        write_csv(tmp_path / "terms.csv", ["Term", "Label"], ["yesterday", "When"]),
        tmp_path / "model",
        model_backbone="rules",
        env=ONE_CORE,
    )
    result = ner_tools.extract_entities_using_deep_learning(
        tmp_path / "a.eml",
        tmp_path / "a.gpkg",
        model,
        date_entity="When",
        reference_date="Sent",
        time_zone="America/Chicago",
        env=ONE_CORE,
    )
    assert result.to_dataframe()["Event_time"].tolist() == [pd.Timestamp("2024-03-10")]


@pytest.mark.parametrize("name", ["a.gpkg", "a.gdb/found", "a.csv"])
def test_binary_fields_are_carried_and_updated(rules, tmp_path, name):
    photos = [b"\xff\0\1", None, b"\0" * 300]
    reports = pd.DataFrame({"Photo": photos, "Text": [REPORT, "Calm", "Fire"], "Case": list("abc")})
    for n_rows in (2, 3, 3):
        result = ner_tools.extract_entities_using_deep_learning(
            reports[:n_rows],
            tmp_path / name,
            rules,
            id_field="Case",
            update_output=True,
            env=ONE_CORE,
        )
        assert result.to_dataframe().Photo.tolist() == photos[:n_rows]
    table = open_table(result.out_table)
    assert table.fields[table.field_names.index("Photo")].is_binary == (name != "a.csv")


def test_the_summary_names_what_a_document_left_out(rules, tmp_path, log):
    (tmp_path / "a.eml").write_text(f"Date: 3/2/2024\n\n{REPORT}")
    ner_tools.extract_entities_using_deep_learning(
        tmp_path / "a.eml", tmp_path / "a.csv", rules, env=ONE_CORE, progress=log
    )
    assert "Part of 1 document is left out, as Message says: a.eml: Sent is empty" in log.text()
