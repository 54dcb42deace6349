import json
import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ner_tools
from ner_tools.core.errors import InputError, ParameterError
from ner_tools.core.occurrences import find_values
from ner_tools.core.words import split_words
from ner_tools.datasets.labelled import load_labelled
from ner_tools.datasets.records import LabelAudit, Record, Span
from ner_tools.datasets.spans import to_documents

from ..helpers import values_of, write_csv, write_jsonl, write_texts
from .test_labels import STUDIO, TEXT, read

TOWN, CRIME = [8, 18, "Town"], [0, 4, "Crime"]
EXPECTED = [(TEXT, [("Town", "Port Dover")])]
FLAT_SPANS = [STUDIO["value"]]


@pytest.mark.parametrize(
    "record",
    [
        {
            "text": TEXT,
            "location_mentions": [{"start_offset": 8, "end_offset": 18, "type": "Town"}],
        },
        {"Narrative": TEXT, "Entities": [{"BeginOffset": 8, "EndOffset": 18, "Type": "Town"}]},
        {"story": TEXT, "by": "Lee", "ner": [{"offset": 8, "length": 10, "category": "Town"}]},
        {"sentence": TEXT, "mentions": [{"span": [8, 18], "tag": "Town"}], "predictions": [CRIME]},
        {"documents": [{"body": TEXT, "spans": [["Town", 8, 18]]}]},
        {"text": TEXT, "entities": [{"start": 8, "end": 18, "entity": "Town", "value": "PD"}]},
        {"content": TEXT, "annotation": [{"label": ["Town"], "points": [{"start": 8, "end": 18}]}]},
        {"text": TEXT, "annotations": {"entities": [TOWN]}},
        {"text": TEXT, "label": {"Town": {"Port Dover": [[8, 17]]}}},
        {"text": TEXT, "entities": {"Town": ["port dover"]}},
        {"text": TEXT, "entities": [{"text": "Port Dover", "type": "Town"}]},
        {"text": TEXT, "Town": "Port Dover", "id": 3},
        {"tokens": TEXT.split(), "ner_tags": ["O", "O", "B-Town", "I-Town"]},
        {"text": TEXT, "ner": FLAT_SPANS, "annotator": 1},
        {"text": TEXT, "labels": [TOWN], "sections": [{"start": 0, "end": 18, "type": "Body"}]},
        {"text": TEXT, "entities": {"hashtags": [{"indices": [0, 4]}]}, "places": [TOWN]},
        {"text": TEXT, "source": "county/ 1234567890", "labels": [[9, 18, "Town"]]},
        {"text": TEXT, "labels": json.dumps([TOWN])},
        {"text": TEXT, "entities": [[7, *TOWN]]},
        {"text": TEXT, "denotations": [{"span": {"begin": 8, "end": 18}, "obj": "Town"}]},
        {"text": TEXT, "spans": [{"start": 8, "end": 18, "labels": [{"value": "Town"}]}]},
        {"source": TEXT, "job": {"annotations": {"entities": FLAT_SPANS}}},
        {"text": TEXT, "label": ["Arson"], "entities": [TOWN]},
        {"task": {"data": {"text": TEXT}}, "result": [STUDIO]},
        {"data": {"a": f"Filed {TEXT}", "b": TEXT}, "annotations": [{"result": [STUDIO]}]},
    ],
)
def test_json_with_other_usual_keys(tmp_path, record):
    assert read(write_jsonl(tmp_path / "a.json", [record])) == EXPECTED


def test_numbered_tags_and_fields_that_do_not_exist_are_refused(tmp_path):
    with pytest.raises(InputError, match="not as a number"):
        read(write_jsonl(tmp_path / "a.json", [{"tokens": ["Ely"], "ner_tags": [1]}]))
    file = write_jsonl(tmp_path / "a.json", [{"text": TEXT, "labels": [TOWN]}])
    for name, value in (("text_field", "story"), ("label_fields", ["Town"])):
        with pytest.raises(ParameterError, match=name):
            read(file, **{name: value})


def test_text_field_chooses_between_fields_that_fit_alike(tmp_path):
    record = {"a": "Hail in Port Dover", "b": TEXT, "labels": [TOWN]}
    file = write_jsonl(tmp_path / "a.json", [record])
    with pytest.raises(InputError, match="Set text_field"):
        read(file)
    assert read(file, text_field="B") == EXPECTED


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_label_studios_table_leaves_out_tasks_that_nobody_did(tmp_path, log, name, separator):
    rows = [[1, 2.5, json.dumps(FLAT_SPANS), TEXT], [2, 1, "", "Calm"], ["", "", "", "In Ely"]]
    frame = pd.DataFrame(rows, columns=["annotation_id", "lead_time", "ner", "story"])
    (tmp_path / "in").mkdir()
    frame.to_csv(tmp_path / "in" / name, sep=separator, index=False)
    for source in (
        tmp_path / "in" / name,
        shutil.make_archive(tmp_path / "z", "zip", tmp_path / "in"),
    ):
        assert read(source, progress=log) == [*EXPECTED, ("Calm", [])]
    assert "Left out 1 (records that the labeller skipped" in log.text()


def test_a_damaged_list_in_a_cell_is_named(tmp_path):
    rows = [[TEXT, str([tuple(TOWN)])], ["In Ely", "[[3, 6, “Town”]]"]]
    assert read(write_csv(tmp_path / "a.csv", ["Text", "Spans"], rows[0])) == EXPECTED
    with pytest.raises(InputError, match="row 3: Spans is not a JSON list"):
        read(write_csv(tmp_path / "a.csv", ["Text", "Spans"], *rows))


def test_a_conll_label_may_have_a_space(tmp_path):
    (tmp_path / "a.conll").write_text("-DOCSTART- -X- O\nIn -X- _ O\nEly -X- _ B-Market Town\n")
    assert read(tmp_path) == [("In Ely", [("Market Town", "Ely")])]


def test_labels_on_label_studios_html_view(tmp_path):
    value = {"start": "/p[1]", "end": "/p[1]", "text": "Port Dover", "hypertextlabels": ["Town"]}
    results = [{"type": "hypertextlabels", "value": value}, {"type": "relation"}]
    task = {"data": {"html": f"<p>{TEXT}</p>"}, "annotations": [{"result": results}]}
    assert read(write_jsonl(tmp_path / "a.json", [task])) == EXPECTED


def test_an_uploaded_file_is_read_or_asked_for(tmp_path):
    data = {"text": "/data/upload/2/0a1b2c3d-report.txt"}
    file = write_jsonl(tmp_path / "a.json", [{"data": data, "annotations": [{"result": [STUDIO]}]}])
    with pytest.raises(InputError, match="holds the path of a file"):
        read(file)
    write_texts(tmp_path / "texts", report=TEXT)
    assert read(file) == read(tmp_path) == EXPECTED


def test_a_review_file_says_how_it_counts(tmp_path, log):
    records = [
        {"text": "🔥 a b <br>", "label": [[3, 4, "A"]], "offsets": "utf-16"},
        {"text": "🔥 c d", "labels": [[2, 3, "A"]], "offsets": "code points"},
    ]
    found = read(write_jsonl(tmp_path / "a.jsonl", records), progress=log)
    assert found == [("🔥 a b <br>", [("A", "a")]), ("🔥 c d", [("A", "c")])]
    assert "Repaired" not in log.text()


def studio_task(*annotations, ground_truth=None):
    def result(start, end, label):
        return {"type": "labels", "value": {"start": start, "end": end, "labels": [label]}}

    attempts = [
        {"result": [result(*span) for span in spans], "ground_truth": number == ground_truth}
        for number, spans in enumerate(annotations)
    ]
    return {"data": {"text": TEXT}, "annotations": attempts}


@pytest.mark.parametrize(
    ("task", "values", "n_overruled"),
    [
        (studio_task([TOWN], [TOWN]), ["Port Dover"], 0),
        (studio_task([TOWN], [CRIME]), ["Fire", "Port Dover"], 0),
        (studio_task([TOWN], [CRIME], ground_truth=0), ["Port Dover"], 1),
        (studio_task([TOWN], [TOWN, CRIME], [TOWN]), ["Port Dover"], 1),
        (studio_task([], [TOWN], []), ["Port Dover"], 0),
        (studio_task([[13, 18, "Town"]], [[5, 18, "Town"]], [TOWN]), ["Port Dover"], 2),
    ],
)
def test_copies_of_a_text_are_settled_and_counted(tmp_path, task, values, n_overruled):
    (document,), audit = load_labelled(write_jsonl(tmp_path / "a.json", [task]))
    assert [each.text for each in document.entities] == values
    assert audit.n_rejected == n_overruled
    assert "Merged the copies of 1 text." in audit.notes[0]


def test_a_file_for_each_member_gives_each_text_once(tmp_path):
    for name, labels in (
        ("admin", ([], [])),
        ("anna", ([TOWN], [])),
        ("ben", ([], [[3, 6, "Town"]])),
    ):
        records = [
            {"text": t, "label": own} for t, own in zip([TEXT, "In Ely"], labels, strict=True)
        ]
        write_jsonl(tmp_path / f"{name}.jsonl", [*records, {"text": "Calm", "label": []}])
    assert read(tmp_path) == [*EXPECTED, ("In Ely", [("Town", "Ely")]), ("Calm", [])]
    assert not any(each.unknown_labels for each in ner_tools.read_labelled(tmp_path))


def test_the_latest_save_of_the_labelling_page_wins(tmp_path):
    for name, day, labels in (("a", 2, [TOWN]), ("b", 1, [TOWN, CRIME])):
        record = {"text": TEXT, "labels": labels, "offsets": "code points"}
        write_jsonl(tmp_path / f"{name}.jsonl", [{**record, "saved": f"2024-03-0{day}T10:00:00Z"}])
    assert read(tmp_path) == EXPECTED


SPANS = st.lists(st.builds(Span, st.integers(0, 9), st.integers(0, 9), st.sampled_from("AB")))


@given(st.lists(SPANS, min_size=2, max_size=4))
def test_the_labels_of_copies_are_all_accounted_for(copies):
    audit = LabelAudit()
    records = [Record("a b c d e", spans, "", file=f"{n}.json") for n, spans in enumerate(copies)]
    (document,) = to_documents(records, audit)
    assert audit.n_used + audit.n_rejected == sum(map(len, copies))
    assert audit.n_used >= len(document.entities)


def test_a_label_that_a_file_never_uses_is_unknown_in_its_texts(tmp_path):
    write_jsonl(
        tmp_path / "a.jsonl", [{"text": TEXT, "labels": [TOWN]}, {"text": "Gun", "labels": []}]
    )
    (tmp_path / "b.conll").write_text("Axe B-Weapon\nEly B-Town\n\nCalm O\n")
    unknown = [set(each.unknown_labels) for each in ner_tools.read_labelled(tmp_path)]
    assert unknown == [{"Weapon"}, {"Weapon"}, set(), set()]


def test_brat(tmp_path, log):
    (tmp_path / "a.txt").write_bytes("\ufeffFire in Port\r\nDover".encode())
    (tmp_path / "a.ann").write_text(
        "T1\tCrime 1 5\tFire\nT2\tTown 9 13;15 20\tPort Dover\nR1\tAt Arg1:T1 Arg2:T2\n"
    )
    write_texts(tmp_path, b="East and West Ely")
    (tmp_path / "b.ann").write_text("T1\tTown 0 4;14 17\tEast Ely\n")
    first, second = ner_tools.read_labelled(tmp_path, progress=log)
    assert values_of(first.entities) == [("Crime", "Fire"), ("Town", "Port\r\nDover")]
    assert (first.unknown_labels, second.unknown_labels) == (set(), {"Town"})
    assert "Left out 1 (brat's relations" in log.text()
    assert "Rejected 1 (in separate pieces)" in log.text()
    assert read(tmp_path / "a.ann") == [(first.text, values_of(first.entities))]


def test_standoff_json(tmp_path, log):
    write_jsonl(
        tmp_path / "documents.json", [{"_id": "a", "text": TEXT}, {"_id": "b", "text": "Calm"}]
    )
    span = {"_id": "b", "begin": 8, "end": 18, "type": "Town", "value": "Port Dover"}
    write_jsonl(tmp_path / "entities.json", [{**span, "documentId": each} for each in "az"])
    write_jsonl(tmp_path / "relations.json", [{**span, "documentId": "b", "sourceBegin": 0}])
    for source in (tmp_path, tmp_path / "entities.json"):
        assert read(source, progress=log) == [*EXPECTED, ("Calm", [])]
    assert "Rejected 1 (their text is in no file" in log.text()


def test_standoff_tables_and_namesakes(tmp_path):
    named, namesake = (write_texts(tmp_path / each, a=TEXT) for each in ("named", "namesake"))
    write_csv(named / "spans.csv", ["File", "Start", "End", "Label"], ["A.txt", *TOWN])
    write_jsonl(namesake / "a.json", [{"id": "T1", **STUDIO["value"]}])
    whole = write_csv(tmp_path / "a.csv", ["Text", "Start", "End", "Label"], [TEXT, *TOWN])
    assert read(named) == read(namesake) == read(whole) == EXPECTED


def test_a_reports_own_start_and_end_are_not_offsets(tmp_path):
    header = ["Text", "Start", "End", "Type", "Town"]
    file = write_csv(tmp_path / "a.csv", header, [TEXT, 1430, 1500, "Arson", "Port Dover"])
    assert read(file) == EXPECTED


def test_a_tables_rows_of_one_text_are_joined(tmp_path):
    text = "Ely, Bath and Dover"
    rows = [[text, town] for town in ("Ely", "Bath", "Dover")]
    assert read(write_csv(tmp_path / "a.csv", ["Text", "Town"], *rows)) == [
        (text, [("Town", town) for _, town in rows])
    ]


PHRASES = st.lists(st.sampled_from(["a", "A", "b", "."]), max_size=3).map(" ".join)


@given(st.lists(PHRASES).map(" ".join), st.lists(PHRASES, min_size=1))
def test_values_are_found_wherever_their_words_are(text, values):
    words = split_words(text)
    edges = [(start, end) for start in words.starts for end in words.ends if start < end]
    for value, found in zip(values, find_values(words, values), strict=True):
        exact, folded = (
            [
                (start, end)
                for start, end in edges
                if fold(text[start:end]).split() == fold(value).split()
            ]
            for fold in (str, str.lower)
        )
        assert found == (exact or folded)


def test_offsets_that_count_words_are_refused(tmp_path):
    file = write_jsonl(tmp_path / "a.jsonl", [{"text": TEXT, "labels": [[2, 3, "Town"]]}])
    with pytest.raises(InputError, match="seem to count words"):
        load_labelled(file)


def test_offsets_that_count_bytes_are_converted(tmp_path):
    record = {"text": "Überfall früh in Köln heute", "labels": [[19, 24, "Town"]]}
    (document,), _ = load_labelled(write_jsonl(tmp_path / "a.jsonl", [record]))
    assert [entity.text for entity in document.entities] == ["Köln"]


def test_tokens_and_tags_as_lists_in_a_table(tmp_path):
    frame = pd.DataFrame(
        {"tokens": [["Fire", ";", "Port", "Dover"]], "ner_tags": [["O", "O", "B-Town", "I-Town"]]}
    )
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_csv(tmp_path / "a.csv")
    for source in (frame, tmp_path / "a.parquet", tmp_path / "a.csv"):
        (document,) = ner_tools.read_labelled(source)
        assert [(each.label, each.text) for each in document.entities] == [("Town", "Port Dover")]


@pytest.mark.parametrize(
    "mark", [{"answer": "reject"}, {"status": "REJECTED"}, {"correct": False}, {"deleted": True}]
)
def test_what_a_labeller_rejected_is_not_learnt(tmp_path, log, mark):
    town, crime = (
        dict(zip(["start", "end", "label"], each, strict=True)) for each in (TOWN, CRIME)
    )
    task = studio_task([TOWN], [CRIME])
    task["annotations"][1].update(mark)
    rows = pd.DataFrame([town, crime | mark], dtype=object).assign(text=TEXT)
    spans = write_jsonl(tmp_path / "a.json", [{"text": TEXT, "spans": [town, crime | mark]}])
    for source in (spans, rows, write_jsonl(tmp_path / "b.json", [task])):
        assert read(source, progress=log) == EXPECTED
    assert log.text().count("Left out 1 (") == 3


@pytest.mark.parametrize(
    "labels",
    [
        {"marks": [{"s": 3, "e": 6, "k": "Town"}]},
        {"labels": [], "marks": [{"s": 3, "e": 6, "k": "Town"}]},
        {"labels": ["Ely"]},
        {"labels": "Ely"},
        {"towns": ["Ely"]},
    ],
)
def test_labels_of_an_unknown_shape_do_not_make_a_text_without_entities(tmp_path, log, labels):
    records = [{"text": TEXT, "labels": [TOWN]}, {"text": "In Ely", **labels}, {"text": "Calm"}]
    file = write_jsonl(tmp_path / "a.jsonl", [{**each, "meta": {"by": "Lee"}} for each in records])
    assert read(file, progress=log) == [*EXPECTED, ("Calm", [])]
    assert "unknown shape, so their text is not used): a.jsonl record 2" in log.text()


def test_records_that_argilla_discarded_or_never_showed_are_left_out(tmp_path):
    records = [
        {"text": TEXT, "annotation": FLAT_SPANS, "status": "Validated"},
        {"text": TEXT.upper(), "annotation": [CRIME], "status": "Discarded"},
        {"text": "In Ely", "annotation": None, "status": "Default"},
    ]
    assert read(write_jsonl(tmp_path / "a.jsonl", records)) == EXPECTED


def test_offsets_within_a_line_are_not_taken_for_the_texts(tmp_path):
    write_texts(tmp_path, a=f"Calm all day long here\n{TEXT}")
    write_csv(tmp_path / "b.csv", ["File", "Line", "Begin", "End", "Type"], ["a.txt", 1, *TOWN])
    with pytest.raises(InputError, match="row 2 names a line"):
        read(tmp_path)


def test_a_table_with_a_row_for_each_value_or_word(tmp_path):
    rows = [[TEXT, "Port Dover", "Town"], [TEXT, "Fire", "Crime"]]
    values = write_csv(tmp_path / "a.csv", ["Text", "Entity", "Label"], *rows)
    assert read(values) == [(TEXT, [("Crime", "Fire"), ("Town", "Port Dover")])]
    rows = zip(
        [1, "", "", "", 2], [*TEXT.split(), "Calm"], "O O B-Town I-Town O".split(), strict=True
    )
    words = write_csv(tmp_path / "b.csv", ["Sentence #", "Word", "Tag"], *rows)
    assert read(words) == [*EXPECTED, ("Calm", [])]


def test_a_second_copy_of_the_text_is_no_label(tmp_path):
    header = ["Text", "Original", "Town"]
    assert read(write_csv(tmp_path / "a.csv", header, [TEXT, TEXT, "Port Dover"])) == EXPECTED


def test_a_nested_list_may_be_empty(tmp_path):
    pairs = [(TEXT, [TOWN]), ("Calm", [])]
    records = [{"source": text, "job": {"entities": spans}} for text, spans in pairs]
    assert read(write_jsonl(tmp_path / "a.jsonl", records)) == [*EXPECTED, ("Calm", [])]


def test_a_file_may_hold_only_texts_without_entities(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"text": TEXT, "labels": [TOWN]}])
    calm = {"text": "Calm", "labels": [], "Comments": ["Seen"]}
    write_jsonl(tmp_path / "b.jsonl", [calm, {"text": "Dry", "answer": "accept", "meta": {"n": 1}}])
    assert read(tmp_path) == [*EXPECTED, ("Calm", []), ("Dry", [])]


VOTES = [("a", TOWN), ("a", CRIME), ("b", TOWN), ("c", TOWN)]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        (["text", "start", "end", "label"], lambda span: [TEXT, *span]),
        (["file", "start", "end", "label"], lambda span: ["a.txt", *span]),
        (["Text", "Entity", "Label"], lambda span: [TEXT, TEXT[span[0] : span[1]], span[2]]),
        (["Text", "Town", "Crime"], lambda span: [TEXT, "Port Dover", "Fire" * (span == CRIME)]),
    ],
)
def test_the_annotators_of_a_tables_rows_vote(tmp_path, header, cells):
    (tmp_path / "a.txt").write_text(TEXT)
    rows = ([*cells(span), name] for name, span in VOTES)
    documents, audit = load_labelled(write_csv(tmp_path / "b.csv", [*header, "Annotator"], *rows))
    assert [(each.text, values_of(each.entities)) for each in documents] == EXPECTED
    assert (audit.n_used, audit.n_rejected) == (3, 1)


def test_stand_off_files_of_one_text_vote(tmp_path):
    write_csv(tmp_path / "texts.csv", ["id", "text"], [1, TEXT], [2, "Hail"])
    for name in "abc":
        rows = [[1, *span] for own, span in VOTES if own == name] + [[2, 0, 4, "Crime"]]
        write_csv(tmp_path / f"{name}.csv", ["doc_id", "start", "end", "label"], *rows)
    documents = ner_tools.read_labelled(tmp_path)
    assert [(each.text, values_of(each.entities)) for each in documents] == [
        *EXPECTED,
        ("Hail", [("Crime", "Hail")]),
    ]


def test_a_flat_task_with_only_choices_has_no_entities(tmp_path):
    tasks = [{"text": TEXT, "label": FLAT_SPANS}, {"text": "Calm", "why": {"choices": ["a", "b"]}}]
    file = write_jsonl(tmp_path / "a.jsonl", [{**each, "lead_time": 2.5} for each in tasks])
    assert [len(each.entities) for each in ner_tools.read_labelled(file)] == [1, 0]


def test_labels_as_pandas_holds_and_saves_them(tmp_path):
    tasks = pd.DataFrame([{"data": {"text": TEXT}, "annotations": [{"result": [STUDIO]}]}])
    sets = pd.DataFrame({"Text": [TEXT], "Town": [{"Port Dover"}]})
    pd.DataFrame({"Text": [TEXT], "Town": [["Port Dover"]]}).to_csv(tmp_path / "a.csv")
    for source in (tasks, sets, tmp_path / "a.csv"):
        documents = ner_tools.read_labelled(source)
        assert [(each.text, values_of(each.entities)) for each in documents] == EXPECTED


def test_an_error_calls_a_dataframe_by_that_name():
    with pytest.raises(InputError, match=r"^DataFrame holds no usable labels"):
        ner_tools.read_labelled(pd.DataFrame({"Text": [TEXT], "Town": ["Ely"]}))
