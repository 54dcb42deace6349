import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ner_tools
from ner_tools.core.documents import Document, Entity
from ner_tools.core.errors import InputError
from ner_tools.datasets.json_labels import json_items
from ner_tools.datasets.labelled import load_labelled
from ner_tools.datasets.records import LabelAudit, Record, Span
from ner_tools.datasets.spans import to_documents
from ner_tools.datasets.splitting import split_validation

from ..helpers import point, values_of, write_csv, write_jsonl, write_layer, write_texts

TEXT = "Fire in Port Dover"
WORDS = list(zip(TEXT.split(), ["O", "O", "B-Town", "L-Town"], strict=True))
STUDIO = {
    "type": "labels",
    "value": {"start": 8, "end": 18, "labels": ["Town"], "text": "Port Dover"},
}


def read(file, **options):
    return [(d.text, values_of(d.entities)) for d in ner_tools.read_labelled(file, **options)]


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "labels": [[8, 18, "Town"]]},
        {"data": TEXT, "label": [[8, 18, "Town"]]},
        {"text": TEXT, "entities": [{"start_offset": 8, "end_offset": 18, "label": "Town"}]},
        {"text": TEXT, "spans": [{"start": 8, "end": 18, "label": "Town"}], "answer": "accept"},
        [TEXT, {"entities": [[8, 18, "Town"]]}],
        {"data": {"text": TEXT}, "annotations": [{"result": [STUDIO]}]},
        {"paragraphs": [{"sentences": [{"tokens": [{"orth": w, "ner": t} for w, t in WORDS]}]}]},
    ],
)
@pytest.mark.parametrize("layout", ["{}\n\n", "[{}]"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_dialects(tmp_path, record, layout, encoding):
    (tmp_path / "a.json").write_text(layout.format(json.dumps(record)), encoding=encoding)
    assert read(tmp_path) == [(TEXT, [("Town", "Port Dover")])]


def test_a_zip_and_a_spacy_file(tmp_path):
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    document = Doc(
        Vocab(), TEXT.split(), [True, True, True, False], ents=["O", "O", "B-Town", "I-Town"]
    )
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("train.spacy", DocBin(docs=[document]).to_bytes())
    assert read(tmp_path / "export.zip") == [(TEXT, [("Town", "Port Dover")])]


def test_answers_that_were_not_accepted_are_left_out(tmp_path):
    spans = [{"start": 8, "end": 18, "label": "Town"}]
    records = [
        {"text": TEXT, "spans": spans, "answer": each}
        for each in ("accept", "reject", "ignore", "maybe")
    ]
    assert len(read(write_jsonl(tmp_path / "a.jsonl", records))) == 1


@pytest.mark.parametrize(
    "content",
    [
        "-DOCSTART- -X- O O\n\nFire NN I-NP O\nin IN I-PP O\nPort NNP I-NP I-Town\nDover NNP "
        "I-NP I-Town\n",
        "O\tFire\r\nO\tin\r\nB-Town\tPort\r\nI-Town\tDover\r\n\t\r\n",
        "#\tsource\t[date]\n1\tFire\tO\tO\n2\tin\tO\tO\n3\tPort\tB-Town\tO\n4\tDover\tI-Town\tB-X\n",
        "Fire|NN|O in|IN|O Port|NNP|B-Town Dover|NNP|E-Town\n",
    ],
)
def test_column_files(tmp_path, content):
    (tmp_path / "train.conll").write_bytes(content.encode())
    assert read(tmp_path) == [(TEXT, [("Town", "Port Dover")])]


@pytest.mark.parametrize("header", [[], [["0", "1", "2"]], [["token", "token.1", "token.2"]]])
def test_tokens_and_tags_keep_words_that_look_missing(tmp_path, header):
    write_csv(tmp_path / "tokens.csv", *header, ["NA", "None", "007"], ["a,b", "", ""])
    write_csv(tmp_path / "tags.csv", *header, ["O", "B-Name", "L-Name"], ["U-Name", "", ""])
    expected = [("NA None 007", [("Name", "None 007")]), ("a,b", [("Name", "a,b")])]
    assert read(tmp_path) == read(tmp_path / "tokens.csv") == expected


def test_a_row_of_unequal_length_is_named(tmp_path):
    write_csv(tmp_path / "tokens.csv", ["a"], ["b", "c"])
    write_csv(tmp_path / "tags.csv", ["B-X"], ["O"])
    with pytest.raises(InputError, match=r"tokens\.csv, row 2, has 2 tokens"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("text", "spans", "values", "reason"),
    [
        ("🔥 at 12 Elm St", [[6, 15]], ["12 Elm St"], "emoji"),
        ("Theft\r\n12 Elm St", [[6, 15]], ["12 Elm St"], "CRLF"),
        ("Fire in Dover and Lewes", [[8, 12], [18, 22]], ["Dover", "Lewes"], "inclusive"),
        ("at 12 Elm St today", [[2, 13]], ["12 Elm St"], "white space"),
        ("at\xa012 Elm St\xa0today", [[2, 13]], ["12 Elm St"], "white space"),
        ("Fire in Dover", [[9, 13]], ["Dover"], "whole words"),
        ("Dover Mall, 5 Oak Rd", [[0, 10], [0, 20]], ["Dover Mall, 5 Oak Rd"], "overlaps"),
        ("In Dover now", [[3, 8], [8, 9], [40, 50]], ["Dover"], "outside the text"),
        ("LOC:12 Elm St/rear", [[4, 13]], ["12 Elm St"], "1 used, 0 rejected"),
    ],
)
def test_spans_are_repaired_and_reported(tmp_path, log, text, spans, values, reason):
    file = write_jsonl(tmp_path / "a.jsonl", [{"text": text, "labels": [[*s, "A"] for s in spans]}])
    assert read(file, progress=log) == [(text, [("A", value) for value in values])]
    assert reason in log.text()


@given(
    st.text("ab .\n", max_size=20), st.lists(st.tuples(st.integers(-2, 22), st.integers(-2, 22)))
)
def test_labels_read_are_used_or_rejected(text, offsets):
    audit = LabelAudit()
    (document,) = to_documents([Record(text, [Span(*s, "A") for s in offsets], "here")], audit)
    assert audit.n_used + audit.n_rejected == len(offsets)
    assert all(e.text == text[e.start : e.end] == e.text.strip() for e in document.entities)
    assert all(
        a.end <= b.start for a, b in zip(document.entities, document.entities[1:], strict=False)
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a", "labels": []}\n{"text": oops}', "a.json, line 2, is not valid JSON"),
        ('{"words": "a"}', "a.json record 1 is not in a known label format"),
        ('{"text": "a", "labels": []}', "holds no usable labels"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["syntax", "dialect", "no labels", "nesting"],
)
def test_bad_json_is_explained(tmp_path, content, message):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path)


def test_table_values_match_whole_words(tmp_path):
    file = write_csv(
        tmp_path / "labels.csv",
        ["Case_ID", "Text", "Weapon", "Town", "Shift"],
        [
            "7",
            "A tenant with a gun, case 7, left Gunton with the gun and a Bat",
            "gun; bat",
            "",
            "day",
        ],
        ["8", "A knife in Dover", "sword", "Dover", "night"],
    )
    (first, second), audit = load_labelled(file)
    assert values_of(first.entities) == [("Weapon", "gun"), ("Weapon", "gun"), ("Weapon", "Bat")]
    assert (values_of(second.entities), second.unknown_labels) == ([("Town", "Dover")], {"Weapon"})
    assert "Label fields: Weapon, Town." in audit.notes[0]
    assert read(file, label_fields=["town"])[0][1] == []


def test_a_rejected_label_is_named_by_its_row_in_the_spreadsheet(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], ["Week 1"], [], ["Text", "Town"], ["In Dover", "Dover"], ["In Ely", "Bath"]):
        book.active.append(row)
    book.save(tmp_path / "labels.xlsx")
    _, audit = load_labelled(tmp_path / "labels.xlsx")
    assert audit.rejected == {"not found in the text": ["labels.xlsx row 6, Town 'Bath'"]}


def test_a_folder_gathers_tables_and_exports(tmp_path):
    write_csv(tmp_path / "first.csv", ["Narrative", "Town"], ["A gun in Dover", "Dover"])
    write_csv(tmp_path / "review.csv", ["Text", "Town", "Weapon"], ["A bat in Ely", "Ely", "bat"])
    write_csv(tmp_path / "shifts.csv", ["Day", "Officer"], ["Monday", "Lee"])
    write_jsonl(tmp_path / "export.jsonl", [{"text": "An axe", "label": [[3, 6, "Weapon"]]}])
    documents, audit = load_labelled(tmp_path, text_field="Narrative")
    assert [(each.text, len(each.entities), each.unknown_labels) for each in documents] == [
        ("An axe", 1, {"Town"}),
        ("A gun in Dover", 1, {"Weapon"}),
        ("A bat in Ely", 2, set()),
    ]
    assert audit.unread_tables == ["shifts.csv"]


def test_a_table_may_name_its_documents(tmp_path):
    write_texts(tmp_path / "2024", a="A fire in Dover", b="A flood in Ely")
    write_texts(tmp_path / "2025", b="A gale in Bath")
    rows = [["File", "Town"], ["A.TXT", "Dover"], ["2025\\b.txt", "Bath"]]
    assert read(write_csv(tmp_path / "labels.csv", *rows), text_field="File") == [
        ("A fire in Dover", [("Town", "Dover")]),
        ("A gale in Bath", [("Town", "Bath")]),
    ]
    for name, problem in (("b.txt", "may be 2024/b.txt or"), ("../a.txt", "is not in")):
        with pytest.raises(InputError, match=f"row 4, names the file .*{problem}"):
            read(write_csv(tmp_path / "labels.csv", *rows, [name, "Ely"]), text_field="File")


def test_a_feature_class_trains_without_its_ids(tmp_path):
    features = [(point(1, 2), {"OBJECTID": 12, "Report": "12 fires in Dover", "Town": "Dover"})]
    file = write_layer(tmp_path / "a.gpkg", features)
    assert read(file, text_field="report") == [("12 fires in Dover", [("Town", "Dover")])]


def test_copies_stay_on_one_side_of_the_split():
    entity = (Entity(0, 4, "A", "fire"),)
    documents = [Document(f"{word} {n}", entity) for n in range(40) for word in ("fire", "FIRE, ")]
    training, validation = split_validation(documents, 25, seed=1)
    assert len(validation) == 20
    assert not {d.text.split()[-1] for d in training} & {d.text.split()[-1] for d in validation}


@pytest.mark.parametrize("seed", range(5))
def test_validation_spares_the_few_texts_of_a_label(seed):
    documents = [Document(f"fire {n}", (Entity(0, 4, "AB"[n < 5], "fire"),)) for n in range(20)]
    _, validation = split_validation(documents, 50, seed)
    assert [each.entities[0].label for each in validation] == ["A"] * 10


def test_a_wholly_empty_field_does_not_teach_that_its_label_is_absent(tmp_path):
    (tmp_path / "old.csv").write_text("Text,Town,Car\nA van in Ely,Ely,\nFire in Rye,Rye,\n")
    (tmp_path / "new.csv").write_text("Text,Town,Car\nA van in Rye,Rye,van\nIn Ely,Ely,\n")
    unknown = {each.text: each.unknown_labels for each in ner_tools.read_labelled(tmp_path)}
    assert (unknown["A van in Ely"], unknown["In Ely"]) == ({"Car"}, set())


def test_labels_that_differ_only_in_case_are_one(tmp_path):
    records = [{"text": "Dover", "labels": [[0, 5, label]]} for label in ("town", "Town", "Town")]
    documents = ner_tools.read_labelled(write_jsonl(tmp_path / "l.jsonl", records))
    assert [each.entities[0].label for each in documents] == ["Town"] * 3


def test_a_second_list_of_records_is_not_passed_over():
    record = {"text": TEXT, "labels": [[8, 18, "Town"]]}
    splits = json.dumps({"train": [record], "test": [record]})
    with pytest.raises(InputError, match="labels has several lists of records: train, test"):
        list(json_items(splits, "labels"))
    with_legend = json.dumps({"data": [record], "labels": [{"name": "Town"}]})
    assert list(json_items(with_legend, "labels")) == [record]


@pytest.mark.parametrize(
    "other",
    [
        {"id": 1, "text": TEXT, "labels": [[8, 18, "Town"]]},
        {"body": TEXT, "entities": [{"start": 8, "end": 18, "type": "Town"}]},
        {"tokens": ["Dover"], "tags": ["B-Town"]},
        {"doc": 1, "start": 8, "end": 18, "label": "Town"},
        [TEXT, {"entities": [[8, 18, "Town"]]}],
    ],
)
def test_a_second_list_of_records_may_have_other_keys(other):
    splits = json.dumps({"train": [{"text": TEXT, "labels": [[8, 18, "Town"]]}], "dev": [other]})
    with pytest.raises(InputError, match="several lists of records: train, dev"):
        list(json_items(splits, "labels"))


@pytest.mark.parametrize(
    "content",
    [
        f"Text,Entity,Label\n{TEXT},Port Dover,Town\n{TEXT},Fire,\n",
        f"Text,Start,End,Label\n{TEXT},8,18,Town\n{TEXT},0,4,\n",
    ],
)
def test_a_value_without_a_label_is_counted(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    _, audit = load_labelled(tmp_path / "a.csv")
    assert (audit.n_used, audit.rejected) == (1, {"no label is named": ["a.csv row 3"]})


@pytest.mark.parametrize("name", ["Annotator", "Labeller", "Completed by", "annotated_by"])
def test_annotators_have_the_same_names_in_tables_and_in_json(tmp_path, name):
    votes = {"a": "Port Dover", "b": "Port Dover", "c": "Dover"}
    rows = [{"Text": TEXT, name: who, "Town": value} for who, value in votes.items()]
    records = [
        {"text": TEXT, name: who, "labels": [[TEXT.index(value), 18, "Town"]]}
        for who, value in votes.items()
    ]
    for file, content in (("table.json", rows), ("labels.json", records)):
        assert read(write_jsonl(tmp_path / file, content)) == [(TEXT, [("Town", "Port Dover")])]


def test_a_table_with_only_a_header_is_called_so(tmp_path):
    (tmp_path / "a.csv").write_text("Text,Town\n")
    with pytest.raises(InputError, match=r"a\.csv has a header, but no rows"):
        read(tmp_path / "a.csv")


def test_spans_that_name_their_annotators_are_voted_on(tmp_path):
    votes = [(1, 8, 18), (2, 8, 18), (3, 8, 18), (1, 0, 4)]
    spans = [{"label": "Town", "start": a, "end": b, "user": who} for who, a, b in votes]
    file = write_jsonl(tmp_path / "a.jsonl", [{"text": TEXT, "annotations": spans}])
    assert read(file) == [(TEXT, [("Town", "Port Dover")])]
