"""Addresses that fit the locator's words, but mean another street, house or town."""

from ...helpers import line, point
from .towns import build, house, match_of, opened, road


def titles(locator, addresses):
    with opened(locator) as geocoder:
        return {address: match_of(geocoder, address).address for address in addresses}


def streets(*names):
    return [road(name, (0, 900 * i), (400, 900 * i), 1, 200) for i, name in enumerate(names)]


def test_a_spanish_article_is_part_of_an_english_name(tmp_path):
    layer = streets("La Paz St", "Paz St", "Soto St", "Camino Dr", "Calle de la Luna", "Elm St")
    layer.append(road("Main St", (200, 0), (200, 5000)))
    expected = {
        "50 La Paz St": "50 La Paz St",
        "50 LaPaz St": "50 La Paz St",
        "50 Paz St": "50 Paz St",
        "50 Calle de la Luna": "50 Calle de la Luna",
        "De Soto St & Main St": None,
        "El Camino Dr & Main St": None,
    }
    assert titles(build(tmp_path, layer), expected) == expected


def test_an_initial_may_be_left_out_but_not_taken_for_a_door(tmp_path):
    layer = streets("Beach 116 St", "116 St", "Elm St", "Harriet B Larkin Ave")
    expected = {
        "150 B 116 St": None,
        "150B 116 St": "150B 116 St",
        "150 B Elm St": "150B Elm St",
        "150 Harriet Larkin Ave": "150 Harriet B Larkin Ave",
        "150 Harriet Q Larkin Ave": None,
    }
    assert titles(build(tmp_path, layer), expected) == expected


def test_a_word_before_a_leading_type_makes_another_street(tmp_path):
    layer = streets("Calzada del Olmo", "Calle Roble", "Cerrada Pino")
    expected = {
        "Antigua Calzada del Olmo 50": None,
        "Segunda Cerrada Pino 50": None,
        "Calle Roble, 20 horas": None,
        "Calle Roble 20 o 180": None,
        "Studio One Calle Roble 20": "Calle Roble 20",
        "Farmacia Sol, Calle Roble 20": "Calle Roble 20",
    }
    assert titles(build(tmp_path, layer), expected) == expected


def test_markers_and_routes(tmp_path):
    layer = [road("I-71", (0, 0), (0, 3000)), road("State Route 16", (-500, 90), (500, 90))]
    markers = [house(0, "I-71", 0, 1600 * i, milepost=112 + i) for i in (0, 1)]
    expected = {
        "I-71 northbound at mile marker 112": "mile 112 I-71",
        "I-71 at the 112 mile marker": "mile 112 I-71",
        "I71 NB MM112": "mile 112 I-71",
        "112 MM I-71": "mile 112 I-71",
        "I-71 MM 112-113": None,
        "I-71 MM 112 to 113": None,
        "NE-16 & I-71": "State Route 16 & I-71",
        "OH-16 & I-71": None,
    }
    assert titles(build(tmp_path, layer, markers), expected) == expected


def test_where_few_streets_have_numbers_a_lacking_one_is_no_evidence(tmp_path):
    names = ["K St SE", "Oak St", "Ash St", "Fir St", "Yew St", "Bay St"]
    lines = [road(name, (0, 900 * i), (400, 900 * i)) for i, name in enumerate(names, 1)]
    lines += streets("K St NW")
    points = [
        house(12, "Mill Rd", 0, -900, town="Oberby"),
        house(18, "Mill Rd", 1200, -900, town="Oberby"),
        house(16, "Mill Rd", 6000, -900, town="Underby"),
        house(3, "Quay St", 0, -1900, town="Oberby"),
        house(9, "Quay St", 1200, -1900, town="Oberby"),
    ]
    expected = {
        "50 K St": None,
        "50 K St NW": "50 K St NW",
        "12 Mill Rd": None,
        "12 Mill Rd, Oberby": "12 Mill Rd",
        "3 Quay St": "3 Quay St",
    }
    assert titles(build(tmp_path, lines, points), expected) == expected


def test_a_number_that_a_spreadsheet_spoilt_is_no_house(tmp_path):
    cells = ["2-Jan", "1.50E+03", "0", "1 200", "No. 70", "34W"]
    points = [house(cell, "Elm St", 900 * i, 0) for i, cell in enumerate(cells)]
    expected = {f"{number} Elm St": None for number in (0, 1, 2, 3)}
    expected |= {f"{number} Elm St": f"{number} Elm St" for number in (1200, 70, "34W")}
    assert titles(build(tmp_path, points), expected) == expected


def test_the_data_must_surround_the_centre_of_a_town_next_door(tmp_path):
    # Daly City's centre lies 300 m beyond the end, and San Francisco's on the line.
    ends = (-122.4194, 37.7749), (-122.4605, 37.7083)
    layer = [(line(*ends), {"street": "Elm St", "from": "1", "to": "5000"})]
    expected = {"4900 Elm St, San Francisco": "4900 Elm St", "4900 Elm St, Daly City": None}
    assert titles(build(tmp_path, layer), expected) == expected


def test_a_city_does_not_hold_the_streets_of_the_town_beside_it(tmp_path):
    ends = (-71.11, 42.3751), (-71.09, 42.3751)
    layer = [(line(*ends), {"street": "Elm St", "from": "1", "to": "500"})]
    expected = {"450 Elm St, Cambridge": "450 Elm St", "450 Elm St, Boston": None}
    assert titles(build(tmp_path, layer), expected) == expected


def test_a_town_after_a_dash_counts_if_its_state_follows(tmp_path):
    points = [(point(-46.636, -23.548), {"number": "50", "street": "Rua Verde"})]
    expected = {
        "Rua Verde, 50 - Petrópolis": "Rua Verde 50",
        "Rua Verde, 50 - São Paulo - SP": "Rua Verde 50",
        "Rua Verde, 50 - Campinas - SP": None,
    }
    assert titles(build(tmp_path, points), expected) == expected
