"""The map and the texts to review, as the tools write them."""

import json
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ner_tools
from ner_tools import Entity
from ner_tools.results.review_sample import ReviewSample

from ..helpers import (
    ONE_ADDRESS,
    ONE_CORE,
    TWO_ADDRESSES,
    read_rows,
    values_of,
    write_csv,
    write_jsonl,
    write_texts,
)
from .helpers import press

EMOJI = "🔥🔥🔥 A theft by a 🥷 at 212 Elm St on Friday"
TERMS = {"Address": ["212 Elm St", "305 Main St", "150 Canal Blvd"], "Crime": ["theft", "robbery"]}
TERMS |= {"When": ["Friday night", "Sunday night"], "Filed": ["03/22/2025", "03/19/2025"]}


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    patterns = [{"label": label, "pattern": term} for label in TERMS for term in TERMS[label]]
    file = write_jsonl(folder / "patterns.jsonl", patterns)
    return ner_tools.train_entity_recognition_model(file, folder / "model", model_backbone="rules")


@pytest.fixture
def extract(tmp_path, rules):
    texts = write_texts(tmp_path / "in", a=ONE_ADDRESS, b=f"=1+1 {TWO_ADDRESSES}", c=EMOJI, d=" ")
    return partial(
        ner_tools.extract_entities_using_deep_learning,
        texts,
        tmp_path / "out.gpkg",
        rules,
        env=ONE_CORE,
    )


def test_the_map_has_times_and_categories_also_after_rematching(
    extract, locator, tmp_path, open_page
):
    categories = write_csv(tmp_path / "kinds.csv", ["Term", "Category"], ["robbery", "Violent"])
    options = {"date_entity": "When", "reference_date": "Filed", "categories": categories}
    first = extract(in_locator=locator, out_map=tmp_path / "first.html", **options)
    again = ner_tools.geocode_entities(
        first.out_table, tmp_path / "again.gpkg", locator, out_map=tmp_path / "again.html"
    )
    for result in (first, again):
        page = open_page(result.out_map)
        page.select_option("#category", "Violent")
        assert page.inner_text("#count") == "1 of 4 reports"
        page.click("#list button")
        shown = page.inner_text("#report")
        assert "Sun 16 Mar 2025" in shown
        assert "150 Canal Blvd" in shown.partition("Other addresses")[2]
        assert "robberyCrime" in page.locator("#report mark").all_inner_texts()


def test_without_include_text_the_map_holds_only_the_entities(extract, locator, tmp_path):
    result = extract(in_locator=locator, out_map=tmp_path / "map.html", include_text=False)
    page = result.out_map.read_text("utf-8")
    assert "robbery" in page
    assert not [words for words in ("patrol", "Officers", "suspect", "🥷") if words in page]


def test_a_geocoded_row_shows_its_fields(locator, tmp_path, open_page):
    rows = [["Case", "Address", "Officer"], ["25-17", "212 Elm St", "<b>Ames</b>"]]
    table = write_csv(tmp_path / "calls.csv", *rows)
    result = ner_tools.geocode_entities(
        table, tmp_path / "out.gpkg", locator, out_map=tmp_path / "map.html"
    )
    page = open_page(result.out_map)
    page.click("button.spot")
    assert [page.locator(f"#report {tag}").all_inner_texts() for tag in ("dt", "dd")] == rows


def test_the_labelling_page_leads_to_a_model_whose_texts_are_not_offered_again(
    extract, tmp_path, open_page, log
):
    page = open_page(extract(out_review=tmp_path / "review.html").out_review)
    assert page.inner_text("#position") == "1 of 3"
    press(page, "Enter Enter")
    with page.expect_download() as download:
        press(page, "Control+s")
    download.value.save_as(tmp_path / "labels" / "review.jsonl")
    model = ner_tools.train_entity_recognition_model(
        tmp_path / "labels", tmp_path / "own", model_backbone="rules", validation_percentage=0
    )
    result = ner_tools.extract_entities_using_deep_learning(
        tmp_path / "in", tmp_path / "o.csv", model, out_review=tmp_path / "next.jsonl", progress=log
    )
    assert [each.text for each in ner_tools.read_labelled(result.out_review)] == [
        page.evaluate("work.text.text")
    ]
    assert "Left out 2 that the model was trained on" in log.text()


def test_street_addresses_gives_the_labelling_page_a_start(locator, tmp_path, open_page):
    result = ner_tools.extract_entities_using_deep_learning(
        write_texts(tmp_path / "in", a=EMOJI),
        tmp_path / "out.csv",
        "street-addresses",
        in_locator=locator,
        out_review=tmp_path / "review.html",
    )
    assert open_page(result.out_review).inner_text("mark") == "212 Elm StAddress"


@pytest.mark.parametrize("name", ["review.jsonl", "review.json", "review.csv"])
def test_the_texts_to_review_are_read_back(extract, rules, tmp_path, name):
    file = extract(out_review=tmp_path / name, min_confidence=0.9).out_review
    if name.endswith(".jsonl"):
        for record in map(json.loads, file.read_text().splitlines()):
            units = record["text"].encode("utf-16-le")
            for start, end, label in record["label"]:
                assert units[2 * start : 2 * end].decode("utf-16-le") in TERMS[label]
    elif name.endswith(".json"):
        tasks = json.loads(file.read_text())
        for task in tasks:
            for value in (each["value"] for each in task["predictions"][0]["result"]):
                assert task["data"]["text"][value["start"] : value["end"]] == value["text"]
        # Label Studio exports a prediction that the user has accepted as an annotation.
        file.write_text(json.dumps([{**t, "annotations": t["predictions"]} for t in tasks]))
    else:
        assert sorted(row["Text"][:3] for row in read_rows(file)) == ["'=1", "Off", "🔥🔥🔥"]
    documents = ner_tools.read_labelled(file)
    found = ner_tools.load_model(rules).predict(each.text for each in documents)
    assert len(documents) == 3
    assert [values_of(each.entities) for each in documents] == list(map(values_of, found))


def test_a_review_that_cannot_be_written_is_refused_before_the_work(extract, tmp_path):
    with pytest.raises(ner_tools.NerToolsError, match="at most 5,000"):
        extract(out_review=tmp_path / "review.html", review_count=5001)
    with pytest.raises(ner_tools.NerToolsError, match="the same as"):
        extract(out_review=tmp_path / "m.csv", out_mentions=tmp_path / "m.csv")
    assert not (tmp_path / "out.gpkg").exists()


def chosen(count, confidences):
    sample = ReviewSample(count)
    for text, confidence in confidences:
        sample.add(text, text, [Entity(0, 1, "A", text[0], confidence)] if confidence else [])
    return [each.text for each in sample.chosen()]


def test_unsure_texts_come_first_but_not_a_flood_of_near_copies():
    copies = [(f"Flood warning number {n} for the river", 0.2) for n in range(30)]
    others = [("Bridge down", 0.5), ("School shut", 0.99), ("Good morning", None)]
    first, *rest = chosen(4, copies + others)
    assert first.startswith("Flood")
    assert rest == ["Bridge down", "School shut", "Good morning"]


@given(st.permutations([(f"{a} {b}", 1.0) for a in "abcdef" for b in "uvwxyz"]), st.integers(1, 40))
def test_the_choice_does_not_depend_on_the_order_of_the_input(texts, count):
    picks = chosen(count, texts + texts)
    assert picks == chosen(count, sorted(texts))
    assert len(set(picks)) == min(count, 36)


def test_extract_shows_only_the_fields_of_a_date_or_a_kind(locator, tmp_path):
    rows = [["Text", "CallType", "Filed", "Victim"], [ONE_ADDRESS, "Mischief", "3/22/25", "Zorn"]]
    table = write_csv(tmp_path / "calls.csv", *rows)
    for include_text in (True, False):
        result = ner_tools.extract_entities_using_deep_learning(
            table,
            tmp_path / f"{include_text}.gpkg",
            "street-addresses",
            in_locator=locator,
            include_text=include_text,
            out_map=tmp_path / f"{include_text}.html",
            env=ONE_CORE,
        )
        page = result.out_map.read_text("utf-8")
        assert ("Mischief" in page) == ('"2025-03-22"' in page) == include_text
        assert "Zorn" not in page


def test_an_id_that_is_stored_as_a_real_number_is_named_as_a_whole_one(rules, tmp_path):
    table = write_jsonl(tmp_path / "in.jsonl", [{"Case": 12.0, "Text": ONE_ADDRESS}])
    result = ner_tools.extract_entities_using_deep_learning(
        table, tmp_path / "out.csv", rules, id_field="Case", out_review=tmp_path / "review.jsonl"
    )
    assert json.loads(result.out_review.read_text())["Source_ID"] == "12"
