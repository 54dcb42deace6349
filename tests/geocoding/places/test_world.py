import random

import pytest

from ner_tools import geocode_entities
from ner_tools.core.errors import ParameterError

from ...helpers import read_rows, write_csv
from .helpers import first, kilometres, opened, run


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("Congo", "Democratic Republic of the Congo"),
        ("Java", "Java, Indonesia"),
        ("Darfur", "Darfur, Sudan"),
        ("South Kivu", "South Kivu, Democratic Republic of the Congo"),
        ("North Island", "North Island, New Zealand"),
        ("South Island of New Zealand", "South Island, New Zealand"),
        ("the northern province of Giresun", "Giresun, Turkey"),
        ("South India", "southern India"),
        ("North Wales", "northern Wales, United Kingdom"),
        ("west coast of Mexico", "western Mexico"),
        ("Bavaria", "Bavaria, Germany"),
        ("Oklahoma", "Oklahoma, United States"),
        ("New York", "New York City, New York, United States"),
        ("New York State", "New York, United States"),
        ("Mexico", "Mexico"),
        ("U.S.", "United States"),
        ("NZ", "New Zealand"),
        ("CAR", "Central African Republic"),
        ("NYC", "New York City, New York, United States"),
        ("#fortworth", "Fort Worth, Texas, United States"),
        ("Nepal's", "Nepal"),
        ("España", "Spain"),
        ("Soudan", "Sudan"),
        ("Griechenland", "Greece"),
        ("فلسطين", "Palestinian Territory"),
        ("بالمغرب", "Morocco"),
        ("محافظة الأنبار", "Al Anbar, Iraq"),
        ("دارفور", "Darfur, Sudan"),
        ("قطاع غزة", "Gaza Strip, Palestinian Territory"),
        ("State of Georgia", "Georgia, United States"),
        ("Red Sea State", "Red Sea, Sudan"),
        ("Kiev", "Kyiv, Kyiv City, Ukraine"),
        ("Derna, Libya", "Darnah, Darnah, Libya"),
        ("Yunnan", "Yunnan, China"),
        ("St Vincent", "Saint Vincent and the Grenadines"),
        ("Maceió-AL", "Maceió, Alagoas, Brazil"),
        ("US state of Georgia", "Georgia, United States"),
        ("NSW", "New South Wales, Australia"),
        ("Northern Territory", "Northern Territory, Australia"),
        ("Курская область", "Kursk Oblast, Russia"),
        ("Курганская область, Курган", "Kurgan, Kurgan Oblast, Russia"),
        ("河南省郑州市", "Zhengzhou, Henan, China"),
        ("الخرطوم", "Khartoum, Khartoum, Sudan"),
        ("Port Vila", "Port-Vila, Shefa, Vanuatu"),
        ("Ribarroja, Spain", "Ribarroja del Turia, Valencia, Spain"),
        ("Port-Vila, Vanuatu", "Port-Vila, Shefa, Vanuatu"),
        ("south-central Chile", "southern Chile"),
        ("土耳其", "Turkey"),
        ("四川省", "Sichuan, China"),
        ("Японии", "Japan"),
        ("Бавария", "Bavaria, Germany"),
    ],
)
def test_areas_under_their_usual_names(world, name, title):
    assert first(world, name).address == title


@pytest.mark.parametrize(
    "name", ["Africa", "Asia", "North America", "Middle East", "Pacific", "Afrique", "非洲"]
)
def test_an_expanse_has_no_point(world, name):
    match = first(world, name)
    assert match.status == "U"
    assert "sensible point" in match.message


@pytest.mark.parametrize(
    "name",
    [
        "White House",
        "Police",
        "North",
        "Island",
        "Car",
        "Lake Chad",
        "Mississippi River",
        "Bank of America",
        "Gulf of Thailand",
        "Hurricane Florence",
        "Paris, Narnia",
        "Kenya, Uganda",
        "Court",
        "Airport",
        "City Centre",
        "Sumba",
        "Paris 75460",
        "Rhodes",
        "Western Region",
        "outside Kenya",
        "not in Goma",
        "Goma, DRC and Gisenyi, Rwanda",
        "Kisumu N6A 3K7",
        "Paris, " + "x, " * 13 + "Texas",
        "Japan, China",
        "10 km north of Beira and 30 km south of Dondo",
        "Southeast",
        "Coastal Bend",
        "Gao, 12 km north, Mali",
        "30 km north and 10 km east of Gao",
        "between Gao and Kidal",
        "50 km north of Mali",
        "3 NE NOWHEREVILLE, IL",
        "",
        "x, " * 500,
    ],
)
def test_what_is_no_known_place_gets_no_point(world, name):
    assert first(world, name).status == "U"


@pytest.mark.parametrize(
    ("names", "title"),
    [
        (["Paris"], "France"),
        (["Paris", "London"], "France"),
        (["Paris", "Texas"], "Texas"),
        (["Alexandria", "Pineville"], "Louisiana"),
        (["Springfield", "Ill."], "Illinois"),
        (["Georgia", "Alabama"], "United States"),
        (["Canton", "Ohio"], "Ohio"),
        (["Wayne", "Bloomfield", "Madison", "Nebraska"], "Nebraska"),
        (["Arquata", "Amatrice"], "Arquata del Tronto"),
        (["London, N6A 3K7"], "Canada"),
        (["London SW1A"], "England"),
        (["Perth PH1 5EJ"], "Scotland"),
        (["Hyderabad 71000"], "Pakistan"),
        (["Springfield 62701"], "Illinois"),
        (["Kochi-682001"], "India"),
        (["Rhodes, Greece"], "South Aegean"),
        (["Rhodes", "Greece"], "South Aegean"),
        (["Pike Co., Kentucky"], "Pike County"),
        (["Madrid 28001"], "Spain"),
        (["Nepal 2015"], "Nepal"),
        (["Kelso, WA 12345"], "Washington"),
        (["Ringweg 4, 34117 Kassel"], "Germany"),
        (["Turkey > Hatay > Antakya"], "Antakya"),
        (["г. Орск, Оренбургская обл."], "Orsk"),
        (["Dover, England"], "United Kingdom"),
        (["Dover, DE"], "Delaware"),
        (["Berlin, DE"], "Germany"),
        (["Dover Delaware"], "Delaware"),
        (["Freetown in the Bahamas"], "Bahamas"),
        (["West, Texas"], "West, Texas"),
        (["Tripoli, northern Lebanon"], "Lebanon"),
        (["Kochi in the Indian state of Kerala"], "Kochi, Kerala"),
        (["Mirpur AJK"], "Pakistan"),
        (["Colombia, Antioquia, Salgar"], "Colombia"),
        (["12 Main St, Kelso, WA 98626"], "Washington, United States"),
    ],
)
def test_other_names_choose_among_namesakes(world, names, title):
    assert title in first(world, *names, "nowhere at all").address


@pytest.mark.parametrize(
    ("name", "title", "level"),
    [
        ("Mati, Greece", "Greece", "country"),
        ("Monrovia in the Bahamas", "Bahamas", "country"),
        ("Zzyzxa village, Wayanad district, India", "Wayanad, Kerala, India", "region"),
        ("Zzyzxa, Sofala, Mozambique", "Sofala, Mozambique", "region"),
        ("Zzyzxa Road, Kelso, Washington", "Kelso, Washington, United States", "town"),
        ("St-Zzyzxa, Québec", "Quebec, Canada", "region"),
        ("4 Zzyzxa Way, OR 97034", "Oregon, United States", "region"),
        ("Zzyzxa in Kargil, Kashmir", "Kargil, Ladakh, India", "region"),
        ("Zzyzxa, ID", "Idaho, United States", "region"),
    ],
)
def test_the_smallest_known_area_answers_and_says_so(world, name, title, level):
    match = first(world, name)
    assert (match.address, match.level) == (title, level)
    assert "has no" in match.message


def test_a_small_namesake_far_from_the_rest_loses_to_none_of_these(world):
    assert first(world, "Mati").country == "Philippines"
    assert first(world, "Mati", "Athens", "Greece").status == "U"


def test_namesakes_of_like_size_are_tied(world):
    match = first(world, "Springfield")
    assert (match.status, match.longitude) == ("T", None)


def test_a_match_names_its_areas_and_id(world):
    match = first(world, "Beira")
    assert (match.country, match.region, match.id) == ("Mozambique", "Sofala", "1052373")
    assert first(world, "Sofala").id == "MZ-S"
    assert 5000 < match.radius < 25_000


def test_an_areas_point_is_not_drawn_to_its_crowded_corner(world):
    assert kilometres(first(world, "British Columbia"), -123.1, 49.3) > 150
    assert kilometres(first(world, "Italy"), 12.6, 42.5) < 100


@pytest.mark.parametrize(
    "address",
    [
        "Nairobi (-1.2921, 36.8219)",
        "36.8219, -1.2921, Nairobi",
        "GPS 36.8219, -1.2921, Nairobi",
        "1°18'S 36°49'E (GPS -1.2921, 36.8219)",
    ],
)
def test_a_position_is_read_with_the_rest_of_its_address(world, address):
    match = first(world, address)
    assert (match.longitude, match.latitude) == (36.8219, -1.2921)


def test_two_positions_in_one_address_are_tied(world):
    assert first(world, "12°34'N 045°12'E to 13°10'N 046°00'E").status == "T"


def test_a_compass_word_moves_the_point(world):
    north, whole, south = (first(world, f"{part}Chile") for part in ("northern ", "", "southern "))
    assert north.latitude > whole.latitude + 3 > south.latitude + 6


@pytest.mark.parametrize(
    ("name", "longitude", "latitude"),
    [
        ("120 km north of Gao, Mali", -0.045, 17.356),
        ("4 SW LINCOLN, IL", -89.418, 40.107),
        ("LINCOLN 4 SW, IL", -89.418, 40.107),
        ("2 W CHATHAM, IL", -89.742, 39.676),
        ("30 km north of the capital, Bamako", -7.975, 12.88),
        ("a farm 10 miles east of Kearney, Nebraska", -98.891, 40.699),
        ("between Kelso and Longview, Washington", -122.923, 46.142),
    ],
)
def test_offsets_move_the_point(world, name, longitude, latitude):
    assert kilometres(first(world, name), longitude, latitude) < 1


def test_a_long_distance_is_written_out(world):
    assert first(world, "700 miles south of Honolulu").address.startswith("1,130 km S of")


def test_a_city_is_not_refused_for_its_region():
    with opened("world", level="town") as geocoder:
        assert {first(geocoder, name).level for name in ("Kherson", "Valencia", "Gao")} == {"town"}
        assert "min_match_level" in first(geocoder, "Kerala").message


@pytest.mark.parametrize(
    ("zone", "inside", "outside"),
    [
        ("Delaware", "Dover", "Nairobi"),
        ("Dover, DE", "Smyrna", "Denver"),
        ("Pacific", "Suva", "Tokyo"),
        ("Africa", "Harare", "Tokyo"),
        ("Mozambique; Malawi", "Blantyre", "Harare"),
        ("Mozambique, Malawi and Zimbabwe", "Harare", "Lusaka"),
        ("Texas, Louisiana", "Lafayette", "Miami Beach"),
        ("Trinidad and Tobago, Dover, DE", "Arima", "Caracas"),
    ],
)
def test_a_zone_of_one_or_more_areas(zone, inside, outside):
    with opened("world", zone) as geocoder:
        assert first(geocoder, inside).status == "M"
        assert first(geocoder, outside).status == "U"


def test_an_unknown_area_of_a_zone_is_named():
    with (
        pytest.raises(ParameterError, match="'Narnia' is not in"),
        opened("world", "Kenya; Narnia"),
    ):
        pass


def test_rows_have_the_gazetteers_fields(tmp_path):
    table = write_csv(tmp_path / "a.csv", ["Address"], ["Dover, DE"])
    (row,) = read_rows(geocode_entities(table, tmp_path / "b.csv", "world"))
    assert (row["Match_country"], row["Match_region"]) == ("United States", "Delaware")


class TestRun:
    NOVA_SCOTIA = [["Nova Scotia"], ["Dartmouth", "Halifax"], ["Truro, Nova Scotia"]] * 10

    def test_other_texts_settle_a_name(self, world):
        assert first(world, "Windsor").region != "Nova Scotia"
        (windsor,), (paris,), *_ = run(world, [["Windsor"], ["Paris"], *self.NOVA_SCOTIA])
        assert (windsor.region, paris.country) == ("Nova Scotia", "France")

    def test_a_name_that_one_text_settles_is_settled_for_the_rest(self, world):
        states = [["Ohio"], ["Kentucky"], ["Oregon"], ["Maine"], ["Utah"], ["Nevada"]] * 10
        (athens,), *_ = run(world, [["Athens"], *[["Athens, Tennessee"]] * 2, *states])
        assert athens.region == "Tennessee"

    def test_a_donor_is_aside_and_says_that_it_is_far(self, world):
        (oslo, bergen, halifax), *_ = run(world, [["Oslo", "Bergen", "Halifax"], *self.NOVA_SCOTIA])
        assert (oslo.is_aside, bergen.is_aside, halifax.is_aside) == (True, True, False)
        assert (oslo.message, halifax.message) == ("Far from the run's other places.", "")

    def test_a_city_does_not_become_its_district(self, world):
        documents = [["Marrakech"], *[["Amizmiz", "Morocco"], ["Al Haouz"]] * 10]
        assert run(world, documents)[0][0].level == "town"

    def test_a_repeated_name_does_not_vouch_for_itself(self, world):
        assert run(world, [["Mati"]] * 200 + [["Athens"], ["Greece"]] * 20)[0][0].status == "U"

    def test_a_common_name_is_likelier_an_unlisted_village_than_a_far_town(self, world):
        assert first(world, "La Trinidad").country == "Philippines"
        (village,), (city,), *_ = run(world, [["La Trinidad"], ["Miami"], *self.NOVA_SCOTIA])
        assert (village.status, city.region) == ("U", "Florida")

    def test_a_storm_is_not_its_namesake(self, world):
        documents = [["Florence"]] * 30 + [["Hurricane Florence", "North Carolina"]] * 10
        assert run(world, documents)[0][0].status != "M"

    def test_a_run_about_many_places_changes_none(self, world):
        names = "Perth Lima Cordoba Tripoli Hyderabad Boston Athens Oslo Kobe Goma Cali Leeds Suva"
        documents = [[name] for name in names.split()] * 3
        titles = [
            [m.address for (m,) in each]
            for each in (run(world, documents), world.locate(documents))
        ]
        assert titles[0] == titles[1]

    def test_an_update_knows_where_its_earlier_rows_are_set(self, tmp_path):
        names = ["Nova Scotia", "Halifax", "Truro, Nova Scotia"] * 10
        for addresses in (names, [*names, "Windsor"]):
            table = write_csv(tmp_path / "a.csv", ["Id", "Address"], *enumerate(addresses))
            out = geocode_entities(
                table, tmp_path / "b.gpkg", "world", id_field="Id", update_output=True
            )
        assert read_rows(out)[-1]["Match_region"] == "Nova Scotia"

    def test_the_order_of_texts_does_not_matter(self, world):
        documents = [["Windsor"], ["Sydney"], ["Bedford", "Chester"], *self.NOVA_SCOTIA]
        expected = dict(zip(map(tuple, documents), run(world, documents), strict=True))
        random.Random(0).shuffle(documents)
        assert run(world, documents) == [expected[tuple(each)] for each in documents]


def test_a_changed_or_added_part_changes_the_answer_or_gives_none(world):
    rng = random.Random(0)
    towns = [town for town in world.places_in((-180, -90, 180, 90), 6000) if town.kind == "town"]
    n_right = 0
    for town in rng.sample(towns, 150):
        right = f"{town.name}, {town.region}, {town.country}"
        match = first(world, right)
        if match.id != town.id:
            continue
        n_right += 1
        other = rng.choice(
            [each for each in towns if each.metres_to(town) > 3e6 and each.country != town.country]
        )
        for changed in (
            f"{town.name}, {other.country}",
            f"{town.name} in {other.country}",
            f"{town.name}, {other.region}, {other.country}",
            f"{town.name}, Qwzland",
            f"{town.name} {'N6A 3K7' if town.country_code != 'CA' else '682001'}",
            f"not in {right}",
            f"{rng.randint(5, 90)} km {rng.choice(['north', 'SE'])} of {right}",
            f"{rng.randint(5, 90)} versts north of {right}",
            f"two hours from {right}",
            f"between {other.name} and {right}",
            f"{town.name} River",
            f"Hurricane {town.name}",
        ):
            answer = first(world, changed)
            assert (answer.latitude, answer.level) != (match.latitude, match.level), changed
    assert n_right > 120
