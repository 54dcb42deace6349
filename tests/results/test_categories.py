import re

import pytest

import ner_tools
from ner_tools.core.documents import Entity
from ner_tools.core.errors import InputError
from ner_tools.results.categories import Categories

from ..helpers import ROOT, read_rows, write_csv, write_texts

LABELS = ["Address", "Crime", "Weapon"]


@pytest.fixture
def categories(tmp_path):
    table = write_csv(
        tmp_path / "categories.csv",
        ["term", "CATEGORY", "Label"],
        ["robbery", "Robbery", ""],
        ["battery", "Assault", ""],
        ["gun", "Firearm", "weapon"],
        ["armed robbery", "robbery", ""],
        ["armed robbery", "Armed", ""],
        ["shot", "Shooting", ""],
        ["knife", "Blade", ""],
        ["toy gun", "", ""],
        ["DUI", "Traffic", ""],
        ["arma", "Firearm", ""],
        ["Waffe", "Firearm", ""],
        ["assalto", "Robbery", ""],
    )
    return Categories.read(str(table), None, LABELS, ["Address"])


def categories_in(categories, marked):
    """Read a text in which [Crime a theft] marks an entity."""
    text, entities = "", []
    for before, label, value in re.findall(r"([^\[]*)(?:\[(\w+) ([^\]]*)\])?", marked):
        text += before
        entities += [Entity(len(text), len(text) + len(value), label, value)] * bool(label)
        text += value
    return categories.of(text, entities)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("A [Weapon KNIFE] and a [Crime strong-arm Robbery]", ["Robbery", "Blade"]),
        ("An [Crime armed\u00a0robbery]", ["Robbery", "Armed"]),
        ("A [Weapon shotgun] or [Weapon guns]", []),
        ("A [Crime gun] crime with a [Weapon toy gun]", []),
        ("A [Crime DUI]", ["Traffic"]),
        ("Il y a [Crime dui]", []),
        ("At [Address 12 Battery St]", []),
        ("A robbery that no model marked", []),
        ("No one was hurt in the [Crime robbery].", ["Robbery"]),
        ("He did not report the [Crime robbery] until May.", ["Robbery"]),
        ("The [Weapon gun] was not recovered.", ["Firearm"]),
        ("She did not see the [Weapon gun] at first.", ["Firearm"]),
        ("He had a [Weapon knife] but no [Weapon gun].", ["Blade"]),
        ("No [Weapon gun], but a [Weapon knife].", ["Blade"]),
        ("There were no injuries, a [Weapon knife] was found.", ["Blade"]),
        ("No [Weapon gun] was seen. Later a [Weapon gun] was found.", ["Firearm"]),
        ("No [Crime robbery] suspects have been arrested.", ["Robbery"]),
        ("The [Crime robbery] was not seen by anyone.", ["Robbery"]),
        ("[Crime Robbery]: no arrests were made.", ["Robbery"]),
        ("Police have not ruled out [Crime robbery].", ["Robbery"]),
        ("Officers did not find the [Weapon gun].", ["Firearm"]),
        ("A no-injury [Crime robbery].", ["Robbery"]),
        ("Police do not believe the [Crime robbery] was random.", ["Robbery"]),
        ("Apt no. 4. A [Weapon gun]", ["Firearm"]),
        ("Uma vítima no [Crime assalto] na loja do centro", ["Robbery"]),
    ],
)
def test_terms_match_as_rules_do(categories, marked, expected):
    assert categories_in(categories, marked) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "No [Weapon gun] was seen.",
        "[Weapon No gun] was seen.",
        "NO ACTUAL [Weapon GUN] WAS DISPLAYED",
        "She didn\u2019t see a [Weapon black gun].",
        "He was not armed with a [Weapon knife] or a [Weapon gun].",
        "He had no bat, [Weapon knife] or [Weapon gun].",
        "No [Weapon knife], [Weapon gun] or bat was used.",
        "Neither a [Weapon gun] nor a [Weapon knife] was shown.",
        "A [Weapon gun] was never displayed.",
        "There is no evidence of a [Crime robbery].",
        "This was not a [Crime robbery].",
        "It does not appear that anything was [Crime shot].",
        "Police do not believe that any [Weapon gun] was used.",
        "No one was [Crime shot].",
        "[Weapon Gun]: none",
        "[Weapon Gun] involved: No. Injuries: yes",
        "Police ruled out [Crime robbery].",
        "He didnt have a [Weapon gun].",
        "Officers did not find any [Weapon gun].",
        "No one was reported [Crime shot].",
        "He left without a [Weapon gun].",
        "He had no weapon, such as a [Weapon gun].",
        "A [Weapon gun]-free zone.",
        "Officers were unable to locate any [Weapon gun].",
        "The search did not turn up any [Weapon gun].",
        "A [Weapon gun] is not believed to be involved.",
        "The victim denied that a [Weapon gun] was used.",
        "SUBJ LEFT W/O [Weapon GUN]",
        "[Crime DUI] was not a factor.",
        "El hombre no llevaba [Weapon arma].",
        "Es wurde keine [Weapon Waffe] gefunden.",
    ],
)
def test_a_thing_that_the_text_denies_has_no_category(categories, marked):
    assert categories_in(categories, marked) == []


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Word", "Kind"], ["gun", "Firearm"]], "needs the fields Term and Category"),
        ([["Term", "Category"], ["", "Firearm"]], "row 2, has no term"),
        ([["Term", "Category", "Label"], ["gun", "A", "Wepon"]], "row 2: .*Did you mean 'Weapon'"),
    ],
)
def test_a_faulty_table_is_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        Categories.read(str(write_csv(tmp_path / "c.csv", *rows)), None, LABELS, ())


def test_extract_fills_category_and_shows_the_values_in_none(rules, tmp_path, log):
    texts = write_texts(tmp_path / "in", a="A knife, a theft.", b="A toy gun.", c="Fine.")
    result = ner_tools.extract_entities_using_deep_learning(
        texts, tmp_path / "a.csv", rules, categories=ROOT / "examples/categories.csv"
    )
    assert [row["Category"] for row in read_rows(result)] == ["Theft; Knife", None, None]
    table = write_csv(tmp_path / "c.csv", ["Term", "Category"], ["knife", "Blade"])
    ner_tools.extract_entities_using_deep_learning(
        texts, tmp_path / "b.csv", rules, categories=table, progress=log
    )
    assert "1 value of Weapon fell in no category. The commonest: toy gun (1)." in log.text()
