import pytest
from hypothesis import given
from hypothesis import strategies as st

import ner_tools
from ner_tools.core.errors import InputError, ModelError
from ner_tools.core.occurrences import find_values
from ner_tools.core.rule_sets import RuleSet
from ner_tools.core.words import split_words
from ner_tools.recognizers.rules import loading
from ner_tools.recognizers.rules.dictionary import Dictionary

from ..helpers import ONE_ADDRESS, ONE_CORE, TOWN, values_of, write_csv, write_jsonl


@pytest.fixture
def build(tmp_path):
    def run(source, **options):
        if isinstance(source, list):
            source = write_jsonl(tmp_path / "source.jsonl", source)
        options = {"model_backbone": "rules", "env": ONE_CORE, **options}
        return ner_tools.train_entity_recognition_model(source, tmp_path / "rules", **options)

    return run


def found_in(text, model):
    return values_of(ner_tools.load_model(model).predict([text])[0])


def test_a_table_of_terms_matches_whole_words_in_any_case(build, tmp_path, log):
    rows = [["tire iron", "Weapon"], ["iron", "Metal"], ["US", "Country"], ["bat", "weapon"]]
    model = build(write_csv(tmp_path / "terms.csv", [" TERM", "label"], *rows), progress=log)
    assert found_in("A TIRE\u00a0Iron hit us in combat in the US", model) == [
        ("Weapon", "TIRE\u00a0Iron"),
        ("Country", "US"),
    ]
    assert "holds the text of 4 terms" in log.text("warning")


def test_labelled_values_become_terms_unless_they_are_mostly_unlabelled(build):
    records = [
        {
            "text": f"May {n} ended; we may go, or may not, to Dover",
            "labels": [[0, 3, "Month"], [39, 44, "Town"]],
        }
        for n in range(10)
    ]
    model = build(records)
    assert found_in("It may rain in dover", model) == [("Town", "dover")]
    assert model.scores.by_label["Town"].f1 == 1


def test_entity_ruler_patterns_and_expressions_follow_one_order(build):
    rules = [
        {"label": "Term", "pattern": "case 25-17", "id": "ignored"},
        {"label": "Case", "regex": r"case \d+-\d+"},
        {"label": "Town", "pattern": "Dover"},
        {"label": "Venue", "pattern": [{"LOWER": "dover"}, {"IS_TITLE": True, "OP": "+"}]},
    ]
    assert found_in("In case 25-17, Dover Town Mall, Dover and dover", build(rules)) == [
        ("Case", "case 25-17"),
        ("Venue", "Dover Town Mall"),
        ("Town", "Dover"),
    ]


def test_a_pattern_on_lemmas_needs_a_named_pipeline(build, tmp_path):
    import spacy

    rules = [{"label": "Crime", "pattern": [{"LEMMA": "steal"}]}]
    with pytest.raises(ModelError, match="LEMMA, which needs a trained spaCy pipeline"):
        build(rules)
    with pytest.raises(ModelError, match="pipeline json was not found"):
        build(rules, model_arguments="spacy_pipeline json")
    nlp = spacy.blank("en")
    lemmas = nlp.add_pipe("attribute_ruler")
    lemmas.add([[{}]], {"LEMMA": "other"})
    lemmas.add([[{"LOWER": "stole"}]], {"LEMMA": "steal"})
    nlp.to_disk(tmp_path / "pipeline")
    model = build(rules, model_arguments={"spacy_pipeline": tmp_path / "pipeline"})
    assert found_in("He stole it", model) == [("Crime", "stole")]


def test_rules_added_to_a_model_overrule_it_and_travel_with_it(build, compact, tmp_path):
    rules = [{"label": "Address", "pattern": "Elm St"}, {"label": "Day", "regex": "Fri|Friday"}]
    model = build(rules, pretrained_model_file=compact)
    moved = model.out_model_file.rename(tmp_path / "moved.dlpk")
    found = found_in(ONE_ADDRESS, moved)
    assert {("Address", "212 Elm St"), ("Day", "Fri"), ("Crime", "theft")} <= set(found)
    assert "When" not in dict(found)
    further = build(
        TOWN / "labelled", model_backbone=None, pretrained_model_file=moved, max_epochs=1
    )
    assert ("Day", "Fri") in found_in(ONE_ADDRESS, further)


def test_patterns_join_a_new_network(build, tmp_path):
    patterns = write_csv(tmp_path / "p.csv", ["Label", "Regex"], ["Plate", r"[A-Z]{3}\d{4}"])
    model = build(TOWN / "labelled", model_backbone="cnn", max_epochs=1, patterns=patterns)
    assert ("Plate", "KLM2041") in found_in("Plate KLM2041 was seen.", model)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"label": "X", "regex": "("}, "record 1, has a regular expression"),
        ({"pattern": "x"}, "record 1, is not a rule"),
        ({"label": "X", "pattern": [{"COLOUR": "red"}]}, "is not valid"),
    ],
)
def test_a_faulty_rule_is_named(build, record, message):
    with pytest.raises(InputError, match=message):
        build([record])


def test_an_endless_expression_fails_only_its_text(monkeypatch):
    monkeypatch.setattr(loading, "_SECONDS_FOR_AN_EXPRESSION", 0.05)
    rules = loading.Rules(RuleSet(expressions=[("X", r"(a|aa)+$")]), None)
    endless, fine = rules.predict(["a" * 200 + "!", "aa"])
    assert isinstance(endless, ner_tools.Failed)
    assert values_of(fine) == [("X", "aa")]


phrases = st.lists(st.sampled_from(["a", "b", "ab", "-"]), min_size=1, max_size=4).map(" ".join)


@given(st.lists(phrases, max_size=5), st.lists(phrases, max_size=4).map(" ".join))
def test_the_dictionary_equals_searching_for_each_term(terms, text):
    rules, words = RuleSet(), split_words(text)
    for term in terms:
        rules.add_term(term, "X")
    expected = {span for spans in find_values(words, list(terms)) for span in spans}
    assert {(each.start, each.end) for each in Dictionary(rules).matches(words)} == expected


def test_texts_of_a_file_without_a_label_do_not_count_against_its_terms(build, tmp_path):
    (tmp_path / "labels").mkdir()
    for name, count, span in (("old", 9, [11, 14, "Town"]), ("new", 2, [0, 7, "Vehicle"])):
        records = [{"text": f"red van in Ely, {name} {n}", "labels": [span]} for n in range(count)]
        write_jsonl(tmp_path / f"labels/{name}.jsonl", records)
    model = ner_tools.load_model(build(tmp_path / "labels", validation_percentage=0))
    assert values_of(model.predict(["A red van."])[0]) == [("Vehicle", "red van")]
