"""Locators made of `world`, a GeoNames dump and the user's own places, which are fictional."""

import pytest

from ner_tools import build_locator
from ner_tools.core.errors import InputError, ParameterError
from ner_tools.geocoding.places.keys import place_key

from ...helpers import TOWN, line, write_csv, write_layer
from .helpers import first, kilometres, opened, rows, run


def dump_row(number, name, code, longitude, latitude, admin="05", aliases="", people=0):
    admin1, _, admin2 = admin.partition(".")
    cells = [number, name, name, aliases, latitude, longitude, *code.split("."), "MZ", "", admin1]
    return "\t".join(map(str, [*cells, admin2, "", "", people, "", "", "", ""])) + "\n"


def square(longitude, latitude, half):
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    ring = [(longitude + x * half, latitude + y * half) for x, y in corners]
    return {"type": "Polygon", "coordinates": [ring]}


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    file = tmp_path_factory.mktemp("geonames") / "MZ.txt"
    entries = [
        (1, "Republic of Mozambique", "A.PCLI", 35, -18.25, "00", "Mozambique", 29_000_000),
        (2, "Sofala Province", "A.ADM1", 34.75, -19.5),
        (3, "Distrito de Varanda", "A.ADM2", 34.2, -19.9, "05.77"),
        (4, "Quelo", "P.PPL", 34.0, -19.7, "05.77"),
        (5, "Tamburane", "P.PPL", 34.4, -20.1, "05.77", "Tamburani"),
        (6, "Quelo", "P.PPL", 39.0, -13.0, "01"),
        (7, "Rio Mavundo", "H.STM", 34.7, -19.9),
        (8, "Ilha Pombela", "T.ISL", 35.0, -20.6),
        (9, "Kenya", "S.FRM", 34.1, -19.1),
        (1052373, "Beira", "P.PPLA", 34.83889, -19.84361, "05", "", 530_000),
    ]
    file.write_text("".join(dump_row(*entry) for entry in entries), "utf-8")
    return file


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    fields = {"ADM1_PT": "Sofala", "ADM1_PCODE": "MZ09", "ADM0_EN": "Mozambique"}
    district = {"ADM2_PT": "Nhamalo", "ADM2_PCODE": "MZ0999", **fields}
    river = {"name": "Dandira River", "level": "river"}
    return [
        write_layer(folder / "adm1.geojson", [(square(34.7, -19.3, 1.5), fields)]),
        write_layer(folder / "adm2.geojson", [(square(34.3, -18.8, 0.3), district)]),
        write_layer(
            folder / "rivers.geojson",
            [
                (line((x, -19), (x + 1 / 6, -19), (x + 1 / 3, -19)), river)
                for x in (34, 34 + 2 / 3, 34 + 1 / 3)
            ],
        ),
        write_csv(
            folder / "sites.csv",
            ["Name", "Level", "PCode", "Lon", "Lat"],
            ["Victoria", "village", "MZ0999001", 34.35, -18.85],
            ["Boa Esperanca", "village", "MZ0999003", 34.4, -18.9],
            ["Ponto Azul", "camp", "MZ0999002", 34.25, -18.75],
        ),
    ]


@pytest.fixture(scope="module")
def joined(tmp_path_factory, dump, tables):
    file = tmp_path_factory.mktemp("joined") / "all.locator"
    with opened(build_locator(["world", dump, *tables], file)) as geocoder:
        yield geocoder


@pytest.mark.parametrize(
    ("name", "level", "region", "id"),
    [
        ("Nairobi", "town", "Nairobi County", "184745"),
        ("Kenya", "country", None, "192950"),
        ("Beira", "town", "Sofala", "1052373"),
        ("Tamburani", "town", "Sofala", "5"),
        ("Quelo, Varanda, Mozambique", "town", "Sofala", "4"),
        ("Zzyzxa, Varanda District, Mozambique", "region", "Sofala", "3"),
        ("Mavundo River", "region", "Sofala", "7"),
        ("Pombela island", "town", "Sofala", "8"),
        ("Sofala Province", "region", "Sofala", "MZ09"),
        ("Nhamalo", "region", "Sofala", "MZ0999"),
        ("Victoria, Nhamalo", "town", "Sofala", "MZ0999001"),
        ("Ponto Azul, Mozambique", "place", "Sofala", "MZ0999002"),
    ],
)
def test_a_joined_locator_has_each_place_once(joined, name, level, region, id):
    match = first(joined, name)
    assert (match.level, match.region, match.id) == (level, region, id)


def test_areas_and_rivers_get_their_size(joined):
    assert first(joined, "Nhamalo").radius == pytest.approx(46_000, rel=0.02)
    assert first(joined, "Dandira River").radius == pytest.approx(52_600, rel=0.02)
    assert first(joined, "Varanda").radius == pytest.approx(61_000, rel=0.02)


def test_the_users_places_are_weighed_with_the_worlds(joined):
    assert first(joined, "Victoria, Australia").country == "Australia"
    assert first(joined, "Victoria", "Beira").id == "MZ0999001"
    assert first(joined, "Quelo").status == "T"
    assert [row.match.id for row in rows(joined, "water rising in #tamburane")] == ["5"]


def test_a_dump_alone_does_not_take_a_farm_for_a_country(dump, tmp_path):
    with opened(build_locator(dump, tmp_path / "a.locator")) as geocoder:
        assert first(geocoder, "Kenya").status == "U"
        assert first(geocoder, "Tamburane, Mozambique").id == "5"


def test_an_island_gets_its_size_from_its_shore(tmp_path):
    # The middle of Sardinia, and a rock on its coast.
    islands = dump_row(1, "Ampla", "T.ISL", 9.0, 40.1), dump_row(2, "Parva", "T.ISL", 8.5, 39.2)
    (tmp_path / "IT.txt").write_text("".join(islands))
    with opened(build_locator(tmp_path / "IT.txt", tmp_path / "a.locator")) as geocoder:
        large, small = first(geocoder, "Ampla"), first(geocoder, "Parva")
    assert (large.level, large.radius) == ("region", pytest.approx(140_000, rel=0.1))
    assert small.radius == 3000


def test_a_dump_of_towns_is_bound_by_codes(tmp_path):
    towns = (
        dump_row(n, "Arden", "P.PPL", -75 - n, 39, state) for n, state in enumerate(["DE", "MD"])
    )
    (tmp_path / "US.txt").write_text("".join(towns).replace("MZ", "US"))
    with opened(build_locator(tmp_path / "US.txt", tmp_path / "a.locator")) as geocoder:
        assert [first(geocoder, f"Arden, {code}").id for code in ("DE", "MD", "TX")] == [
            "0",
            "1",
            None,
        ]


def test_a_table_alone_has_the_areas_that_it_names(tmp_path):
    table = write_csv(
        tmp_path / "a.csv",
        ["Site", "Sort", "Code", "Province", "Nation", "X", "Y"],
        ["Orla", "Village", "A1", "Upper Vale", "Arcadia", 10, 10],
        ["Orla", "Village", "B1", "Lower Vale", "Arcadia", 10.1, 10.6],
    )
    roles = "name Site;level Sort;id Code;country Nation"
    with opened(build_locator(table, tmp_path / "a.locator", roles)) as geocoder:
        match = first(geocoder, "Orla, Lower Vale, Arcadia")
        assert (match.id, match.region, match.country) == ("B1", "Lower Vale", "Arcadia")
        assert first(geocoder, "Orla").status == "T"
        assert first(geocoder, "Zzyzxa, Upper Vale").level == "region"
    with pytest.raises(ParameterError, match="holds no known level"):
        build_locator(table, tmp_path / "b.locator", "name Site;level Code")


@pytest.mark.parametrize(
    ("fields", "region"),
    [
        ({"GID_2": "X7", "COUNTRY": "Arcadia", "NAME_1": "Vale", "NAME_2": "Orla"}, "Vale"),
        (
            {"shapeName": "Orla", "shapeID": "X7", "shapeGroup": "Arcadia", "shapeType": "ADM2"},
            None,
        ),
        (
            {"adm2_name": "Orla", "adm2_pcode": "X7", "adm1_name": "Vale", "adm0_name": "Arcadia"},
            "Vale",
        ),
        ({"District": "Orla", "P-Code": "X7", "Country": "Arcadia"}, None),
    ],
)
def test_usual_boundary_files_need_no_field_map(tmp_path, fields, region):
    table = write_layer(tmp_path / "a.geojson", [(square(10, 10, 0.02), fields)])
    with opened(build_locator(table, tmp_path / "a.locator")) as geocoder:
        match = first(geocoder, "Orla District, Arcadia")
    assert (match.id, match.level, match.region, match.country) == (
        "X7",
        "region",
        region,
        "Arcadia",
    )


def test_levels_and_populations_as_people_write_them(tmp_path, log):
    entries = [
        ("Orla", "City", "1.2 million"),
        ("Brenna", "Aldea", "1,200,000"),
        ("Tavik", "town", "1200000.0"),
        ("Sorn", "town", "500-1000"),
        ("Velm Camp", "IDP site", "n/a"),
        ("Quarn", "cluster", ""),
    ]
    table = write_csv(
        tmp_path / "a.csv",
        ["Name", "Type", "Population", "PCode", "X", "Y"],
        *([*entry, f"P{n}", 10 + n / 10, 10] for n, entry in enumerate(entries)),
    )
    with opened(build_locator(table, tmp_path / "a.locator", progress=log)) as geocoder:
        matches = [first(geocoder, name.split()[0]) for name, _, _ in entries]
    assert [match.radius for match in matches] == [16_000, 16_000, 16_000, 2000, 0, 0]
    assert [match.level for match in matches] == ["town"] * 4 + ["place"] * 2
    assert "1 row of an unknown level" in log.text("warning")
    assert "1 row whose population is no number" in log.text("warning")


def test_the_users_village_is_not_doubted_for_lying_far_from_the_run(joined):
    (match,), *_ = run(joined, [["Boa Esperanca"], *[["Maputo"], ["Matola"]] * 10])
    assert match.country == "Mozambique"


def test_swapped_coordinates_are_refused(tmp_path):
    table = write_csv(
        tmp_path / "a.csv", ["Name", "Country", "X", "Y"], ["Orla", "Morocco", 31, -8]
    )
    with pytest.raises(InputError, match=r"Orla.*Morocco.*swapped"):
        build_locator(["world", table], tmp_path / "a.locator")


def test_streets_joined_with_world(tmp_path):
    venues = write_csv(
        tmp_path / "a.csv", ["Name", "PCode", "X", "Y"], ["Grange Hall", "V7", -100.01, 41.5]
    )
    built = build_locator([TOWN / "streets.geojson", "World", venues], tmp_path / "a.locator")
    with opened(built) as geocoder:
        assert first(geocoder, "212 Elm St").level == "address"
        assert first(geocoder, "Grange Hall").id == "V7"
        assert "min_match_level" in first(geocoder, "Nairobi").message
        assert kilometres(first(geocoder, "41.5031, -100.0152"), *geocoder.middle) < 5
    with opened(built, level="town") as geocoder:
        assert first(geocoder, "Arnold").region == "Nebraska"


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("The Fox & Hound", "foxandhound"),
        ("Saint-Étienne", "stetienne"),
        ("North Fort Myers", "nftmyers"),
        ("Highway 12 Diner", "route:12diner"),
        ("Landstraße", "landst"),
    ],
)
def test_keys_stay_those_of_stored_locators(name, key):
    assert place_key(name) == key
