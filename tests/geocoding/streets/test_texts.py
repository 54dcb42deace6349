"""Reading running text with the locator, and choosing the scene."""

import random

import pytest

from ner_tools import extract_entities_using_deep_learning
from ner_tools.results.placing import find_addresses, place_texts, primary_among
from ner_tools.results.primary import with_primary

from ...helpers import point, read_rows, write_texts
from .test_forms import ABROAD
from .towns import at, build, gap, opened, road


def found_in(geocoder, text):
    return [text[start:end] for start, end in find_addresses(geocoder, text)]


def placed(geocoder, text, *entities):
    spans = [(text.index(each), text.index(each) + len(each)) for each in entities]
    return place_texts(geocoder, [text], [spans])[0]


def primary(placements):
    return next(each for each in placements if each.is_primary)


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    "marked",
    [
        "At 9:30 p.m. a man at [212 Alder St]. The door was open.",
        "It was in the [1200 block of Alder] around noon, and later at [Birch Ave/9th Ave].",
        "Two cars met at the corner of [Alder and Juniper] on May 5, 2020.",
        "Thefts at [212 Alder St] and [305 N. Cedar Rd], and one on [Foxglove Lane].",
        "She left it [2 miles north of Alder St and Juniper Ave] on Monday.",
        "A crash on [I-90 at mile marker 140] closed [Hwy 12] for 2 hours.",
        "In 2015 [Alder St] was shut, and on May 5 [Birch Ave] was too.",
        "A long line that a PDF wrapped in the middle of the [1200 block\nof Alder St] today.",
        "Case 212\n[Alder St]\nNorth District",
        "More than 200 [Alder St] shops shut, and at 0230 [Birch Ave] did.",
        "A crash at [Lone Alder St and Juniper Ave] hurt one.",
        "It was at [212 Alder St in Chicago] on Monday.",
        "They went to [900 Quince Rd] and found nothing.",
        "He ran from [212 Alder St] north of the river.",
        "At 230 Tamarack called 911 from [Alder St and Juniper Ave].",
        "The man at [230 Tamarack] called. At [240 Tamarack] officers met him.",
        "It was at the [Alder St and Juniper Ave] bus stop.",
        "Officers attended [33 Alder Street] regarding 12 [Birch Ave] homes.",
        "It was in the [100 block of Dogwood St NW]. S1 fled.",
        "The 2021 [Alder St] shooting is unsolved. In May 2022 [Birch Ave] was paved.",
        "At 1120 [Alder St] was closed for a leak.",
        "Avoid [Alder St & Juniper Ave], as a truck is stuck.",
        "A tent stands in front of [250 Tamarack]. It is blue.",
        "They went to [212 Apt. 305 Alder St] on Monday.",
        "Mr. Birch and Ms. Alder, 45, told us 12 people took a short drive down the street.",
    ],
)
def test_addresses_are_found_in_any_letter_case(american, marked, case):
    expected = [case(part.partition("]")[0]) for part in marked.split("[")[1:]]
    assert found_in(american, case(marked.replace("[", "").replace("]", ""))) == expected


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("es", "La calle estaba vacía. Ocurrió en la [calle de Alcázar, 42], ayer."),
        ("es", "Un choque en la [calle 26 con carrera 7] dejó 2 heridos."),
        ("pt", "O roubo ocorreu na [Rua Coronel Luís Taquara, 120], e na [Av. Jacarandá] ontem."),
        ("fr", "Un vol au [12 bis, rue de l’Écluse] vers 22 h."),
        ("de", "Ein Unfall an der Kreuzung [Lärchenstraße/Alte Moosburger Straße] um 8 Uhr."),
    ],
)
def test_addresses_are_found_in_other_languages(tmp_path, language, marked):
    text = marked.replace("[", "").replace("]", "")
    with opened(build(tmp_path, ABROAD[language][0])) as geocoder:
        found = [(each.address, each.match.status) for each in placed(geocoder, text)]
    assert found == [(part.partition("]")[0], "M") for part in marked.split("[")[1:]]


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "Pelea en la calle Alcázar, 3 heridos."),
        ("es", "Robo en la calle Alcázar, 12 de mayo."),
        ("pt", "Roubo na Avenida Jacarandá, 22h30."),
        ("fr", "Un vol vers 22 h 30 rue de l’Écluse."),
        ("de", "Einbruch in der Lärchenstraße. 12 Fenster sind kaputt."),
        ("de", "Es brannte in der Kleinen Lärchenstraße 12."),
    ],
)
def test_counts_times_and_longer_names_give_no_house(tmp_path, language, text, case):
    with opened(build(tmp_path, ABROAD[language][0])) as geocoder:
        assert primary(placed(geocoder, case(text))).match.level != "address"


def test_german_streets_with_one_point_each(tmp_path):
    names = ["Lärchenstraße", "Moosburger Straße", "Am Anger", "Anna-Falk-Weg"]
    points = [(point(*at(900 * i, 0)), {"STN": name}) for i, name in enumerate(names)]
    text = (
        "In der Lärchenstraße 3 Autos zerkratzt. Auf dem Gehweg der Moosburger Str. 48 stand er, "
        "dann auf offener Straße am Anger und im Anna-Falk-Weg."
    )
    with opened(build(tmp_path, points)) as geocoder:
        placements = placed(geocoder, text)
    assert [each.match.address for each in placements] == names
    assert [each.address for each in placements][:2] == ["Lärchenstraße", "Moosburger Str. 48"]


@pytest.mark.parametrize(
    ("text", "entities", "address"),
    [
        ("Shots in the 300 block of Alder St today.", ["Alder St"], "300 block of Alder St"),
        ("At 150 Dogwood St NW today.", ["150 Dogwood"], "150 Dogwood St NW"),
        ("At Alder St and 9th Ave.", ["Alder St", "9th Ave"], "Alder St and 9th Ave"),
        ("At Alder St and 9th Ave.", ["9th Ave"], "Alder St and 9th Ave"),
        ("A theft at Bo's. It is at 212 Alder St.", ["Bo's"], "212 Alder St"),
        ("A theft at 212 Alder St.", [], "212 Alder St"),
        ("A fight on Alder St. It began in the 500 block.", [], "500 block of Alder St"),
        (
            "A fight on Alder St. It was in the 500 block.",
            ["Alder St", "500 block"],
            "500 block of Alder St",
        ),
        ("A fight on Alder St. The bar is at 212 Alder St.", ["Alder St"], "212 Alder St"),
        ("A theft at 212 Alder St. Dover Bo saw it.", ["212 Alder St. Dover"], "212 Alder St"),
        ("A fight on Alder St in the 500 block.", [], "Alder St in the 500 block"),
        ("On Alder St, a car turned into Juniper Ave.", [], "Alder St & Juniper Ave"),
    ],
)
def test_the_locator_completes_joins_and_stands_in(american, text, entities, address):
    scene = primary(placed(american, text, *entities))
    assert (scene.address, scene.match.status) == (address, "M")


def test_the_locator_adds_nothing_to_a_model_that_found_the_scene(american):
    placements = placed(american, "At 212 Alder St, not at 150 Birch Ave.", "212 Alder St")
    assert [each.address for each in placements] == ["212 Alder St"]


@pytest.mark.parametrize(
    ("text", "scene"),
    [
        ("A robbery at 900 Quince Rd. He was arrested at 212 Alder St.", "900 Quince Rd"),
        ("A robbery at 9999 Alder St. The car turned up at 150 Birch Ave.", "9999 Alder St"),
        ("A robbery on Alder St. He lives at 212 Alder St.", "Alder St"),
        ("In the 700 block of Foxglove Ln. Foxglove Ln was shut.", "700 block of Foxglove Ln"),
        ("A robbery on Alder St. The shop is at 212 Alder St.", "212 Alder St"),
        ("Jo Bo, 25, of 150 Birch Ave, robbed a shop at 212 Alder St.", "212 Alder St"),
        ("She stays at 150 Birch Ave. She was punched at 212 Alder St.", "212 Alder St"),
        ("A clerk at 212 Alder St saw it. An earlier theft was at 150 Birch Ave.", "212 Alder St"),
        (
            "A man who lives at 212 Alder St was shot. They crashed at 150 Birch Ave.",
            "212 Alder St",
        ),
        ("Home: 150 Birch Ave\nLocation: 212 Alder St", "212 Alder St"),
        ("A resident of 212 Alder St woke. Officers checked 150 Birch Ave.", "212 Alder St"),
        ("He was arrested at 150 Birch Ave for a robbery at 212 Alder St.", "212 Alder St"),
    ],
)
def test_no_other_place_takes_over_from_the_scene(american, text, scene):
    placements = placed(american, text)
    assert primary(placements).address == scene
    assert with_primary(placements) == placements
    known = [(each.address, each.match) for each in placements]
    assert placements[primary_among(text, known)].address == scene


def test_a_lone_address_that_is_not_the_scene_is_flagged(american):
    (only,) = placed(american, "A wanted man was arrested at 212 Alder St.")
    assert "another place than the scene" in only.match.message


@pytest.mark.parametrize(
    "text", ["A theft at the Corner Bank, 212 Alder St.", "A theft at 212 Alder St. (Corner Bank)."]
)
def test_a_venue_is_paired_with_its_address(american, text):
    assert placed(american, text)[0].venue == "Corner Bank"


def test_a_neighbouring_town_holds_an_address_in_a_text(tmp_path):
    streets = [road("Mill Rd", (0, 0), (200, 0), 1, 100, city="Oberby")]
    streets += [road("Mill Rd", (9000, 0), (9200, 0), 1, 100, city="Underby")]
    with opened(build(tmp_path, streets)) as geocoder:
        (only,) = placed(geocoder, "A fire at 50 Mill Rd in Underby on Monday.")
        (opening,) = placed(geocoder, "It was dry. In Oberby, a fire broke out at 50 Mill Rd.")
        (visitor,) = placed(geocoder, "A Chicago man was robbed at 50 Mill Rd, Oberby.")
        (leading,) = placed(geocoder, "A fire in Underby, 50 Mill Rd.")
        (far,) = placed(geocoder, "In Chicago a fire broke out at 50 Mill Rd.")
    assert gap(only.match, 9100, 0) < 5
    assert gap(opening.match, 100, 0) < 5
    assert far.match.status == "U"
    assert (visitor.match.status, leading.match.status) == ("M", "M")


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Chicago police said the theft was at 212 Alder St in that city.", "U"),
        ("She drove to San Diego. A theft followed at 212 Alder St., in that city.", "U"),
        ("A Chicago man is wanted for a theft at 212 Alder St.", "M"),
        ("Houston said the theft was at 212 Alder St in that city.", "M"),
    ],
)
def test_that_city_is_the_town_named_before(american, text, status, case):
    assert primary(placed(american, case(text))).match.status == status


def test_no_address_spans_two_cells_of_a_table(american):
    text = "24-001 | 3 | 12 Alder St | Juniper Ave | Chicago |\n"
    assert found_in(american, text) == ["12 Alder St", "Juniper Ave"]


def test_a_street_that_lends_its_name_to_a_business_is_no_address(american):
    text = "Staff of Foxglove Lane Dental found a broken door at 212 Alder St."
    assert found_in(american, text) == ["212 Alder St"]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_a_passage_is_read_alike_alone_and_among_other_sentences(american, case):
    rng = random.Random(0)
    streets = ["Alder St", "N Cedar Rd", "Tamarack", "Lone Birch Ave", "Hwy 12", "S 700 E"]
    forms = ["212 {}", "the 300 block of {}", "{} and Juniper Ave", "2 miles east of {}/9th Ave"]
    filler = "Nobody was hurt, and the inquiry continues. " * 3
    for _ in range(40):
        address = rng.choice(forms).format(rng.choice(streets))
        sentence = case(f"It was seen at {address} yesterday. ")
        text, start = case(filler) + sentence + case(filler), len(filler)
        assert found_in(american, text) == found_in(american, sentence) != []
        around = american.streets.finder.find(text, [(start + 17, start + 21)])
        assert around == find_addresses(american, text)


def test_streets_that_each_name_a_thing_are_no_crossing(american):
    placements = placed(american, "The Alder Street and Juniper Avenue garden clubs met.")
    assert [each.address for each in placements] == ["Alder Street", "Juniper Avenue"]


def test_the_ready_made_model_needs_no_labels(tmp_path):
    locator = build(tmp_path, [road("Mill Rd", (0, 0), (200, 0), 1, 100)])
    write_texts(tmp_path / "reports", a="A FIRE AT 50 MILL RD ON MONDAY.")
    out = extract_entities_using_deep_learning(
        tmp_path / "reports", tmp_path / "out.csv", "street-addresses", in_locator=locator
    )
    (row,) = read_rows(out)
    assert (row["Address"], row["Status"], row["Addr_type"]) == ("50 MILL RD", "M", "address")
