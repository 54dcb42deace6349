"""Reference data as agencies store it, corrections, candidates and vague points."""

import sqlite3
from contextlib import closing

import osmium
import pytest

from ner_tools.geocoding.reference.whole_addresses import split_address
from ner_tools.geocoding.version_1 import street_title
from ner_tools.results.placing import find_addresses

from ...helpers import line, point, write_csv
from .towns import at, build, gap, house, match_of, opened, road

ALONG = line(at(0, 0), at(200, 0))


def built_with_warnings(folder, *layers, **options):
    events = []
    locator = build(folder, *layers, progress=events.append, **options)
    return locator, " ".join(event.text for event in events if event.kind == "warning")


@pytest.mark.parametrize(
    "names",
    [
        "l_lo_addr l_hi_addr r_lo_addr r_hi_addr",
        "LF_FADD LF_TOADD RT_FADD RT_TOADD",
        "FromAddr_L ToAddr_L FromAddr_R ToAddr_R",
        "LFROMHN LTOHN RFROMHN RTOHN",
        "LO_NUM_L HI_NUM_L LO_NUM_R HI_NUM_R",
        "L_ADRS_FROM L_ADRS_TO R_ADRS_FROM R_ADRS_TO",
        "lg_ini_imp lg_fim_imp lg_ini_par lg_fim_par",
        "AFL_VAL ATL_VAL AFR_VAL ATR_VAL",
    ],
)
def test_range_fields_are_found_by_name_and_the_street_by_its_values(tmp_path, names):
    fields = {"From": "9th Ave", "To": "10th Ave", "label": "Alder St"}
    fields |= dict(zip(names.split(), (101, 199, 100, 198), strict=True))
    with opened(build(tmp_path, [(ALONG, fields)])) as geocoder:
        assert gap(match_of(geocoder, "149 Alder St"), 98, 10) < 2


def test_of_two_sets_of_ranges_the_filled_one_counts(tmp_path):
    ends = ["FROMLEFT", "TOLEFT", "FROMRIGHT", "TORIGHT"]
    fields = {"ST_NAME": "Alder St", "STREETTYPE": "ST", "QUADRANT": "NW"}
    fields |= {f"{end}ADDRESS": 0 for end in ends}
    fields |= {f"{end}RANGE": n for end, n in zip(ends, (101, 199, 100, 198), strict=True)}
    with opened(build(tmp_path, [(ALONG, fields)])) as geocoder:
        assert match_of(geocoder, "149 Alder").address == "149 Alder St NW"


def test_parts_of_unusual_names_are_known_by_their_values(tmp_path):
    def segment(north, *parts):
        fields = dict(zip(["PD", "SN", "ST", "ONEWAY"], parts, strict=True))
        ranges = {"LEFTADD1": 101, "LEFTADD2": 199, "RGTADD1": 100, "RGTADD2": 198}
        return line(at(0, north), at(200, north)), fields | ranges

    segments = [segment(0, "N", "Oak", "St", "N"), segment(900, "S", "Oak", "Ave", "S")]
    with opened(build(tmp_path, segments)) as geocoder:
        assert match_of(geocoder, "150 Oak Ave").address == "150 S Oak Ave"


def test_nena_parts_are_joined(tmp_path):
    def segment(north, direction, kind, town):
        fields = {"St_PreDir": direction, "St_Name": "Oak", "St_PosTyp": kind, "PostComm_L": town}
        fields |= {"AdNumPre_L": "N", "FromAddr_L": 101, "ToAddr_L": 199}
        return line(at(0, north), at(200, north)), fields | {"FromAddr_R": 100, "ToAddr_R": 198}

    segments = [segment(0, "North", "Court", "Oberby"), segment(900, None, "Street", "Underby")]
    with opened(build(tmp_path, segments)) as geocoder:
        assert match_of(geocoder, "150 N Oak Ct, Oberby").address == "150 North Oak Court"
        assert match_of(geocoder, "N151 Oak St").address == "N151 Oak Street"
        assert match_of(geocoder, "150 Oak Ave").status == "U"
        assert match_of(geocoder, "150 Oak St, Oberby").status == "U"


REGISTERS = """
    HSE_NBR HSE_FRAC_NBR HSE_DIR_CD STR_NM STR_SFX_CD ZIP_CD
    12|1/2|N|OAK|ST|90012
    12 1/2 N Oak St 90012 -> 12½ N OAK ST

    CIVIC_NO CIVIC_NO_SUFFIX OFFICIAL_STREET_NAME OFFICIAL_STREET_TYPE CSD_ENG_NAME
    4|A|Oak|CRES|Oberby
    4A Oak Cr, Oberby -> 4A Oak CRES

    NUMBER_FIRST STREET_NAME STREET_TYPE_CODE STREET_SUFFIX_CODE LOCALITY_NAME
    4|OAK|STREET|EX|Oberby
    4 Oak St Ext, Oberby -> 4 OAK STREET EX

    BUILDING_NAME BUILDING_NUMBER THOROUGHFARE POST_TOWN
    14A||OAK LANE|Oberby
    14a Oak Ln, Oberby -> 14A OAK LANE

    VIA_CLASE VIA_PAR VIA_NOMBRE NUMERO MUNICIPIO
    CALLE|DEL|OLMO|4|Oberby
    C/ Olmo 4, Oberby -> CALLE DEL OLMO 4

    NOMBRE CLASE NUMEXT NOMASEN
    OLMO|CALLE|4|Oberby
    Calle Olmo 4, Col. Oberby -> CALLE OLMO 4

    NOM_TIPO_SEGLOGR NOM_TITULO_SEGLOGR NOM_SEGLOGR NUM_ENDERECO CEP
    RUA|DOUTOR|LIMA|4|01310100
    R. Dr. Lima, 4, 01310-100 -> RUA DOUTOR LIMA 4

    numero rep nom_voie nom_commune
    4|bis|Rue Verte|Oberby
    4B rue Verte, Oberby -> 4 bis Rue Verte

    gmd str hnr adz
    Oberby|Ulmenweg|4|a
    Oberby, Ulmenweg 4a -> Ulmenweg 4A

    OWNER_CITY SITUS_ADDRESS
    Miami|12 OAK ST APT 4 OBERBY KS 67001
    12 Oak St, Oberby -> 12 OAK ST

    ADDRESS
    Flat 3, 12 Oak Rd, Oberby, LS2 7EW
    12 Oak Rd, Oberby -> 12 Oak Rd

    ADDRESS
    12 A OAK AVE NW OBERBY KS 67001
    12A Oak Ave NW 67001 -> 12A OAK AVE NW

    number street city
    2/16|Oak Rd|Oberby
    16 Oak Rd, Oberby -> 16 Oak Rd

    number street city
    12;rear|Oak Rd|Oberby
    12 Oak Rd, Oberby -> 12 Oak Rd
"""


@pytest.mark.parametrize("register", REGISTERS.split("\n\n"))
def test_registers_need_no_field_map(tmp_path, register):
    fields, values, case = map(str.strip, register.strip().splitlines())
    address, title = case.split(" -> ")
    row = dict(zip(fields.split(), values.split("|"), strict=True))
    with opened(build(tmp_path, [(point(*at(0, 0)), row)])) as geocoder:
        assert match_of(geocoder, address).address == title


@pytest.mark.parametrize(
    ("cell", "parts"),
    [
        ("12 Main St Apt 4 Dover 19901", "12|Main St|Dover|19901"),
        ("12 Main St, Suite 1200, Miami FL 33101-1234", "12|Main St|Miami|33101-1234"),
        ("12 Main St Apt 1204 Rear", "12|Main St||"),
        ("12 Main St, 3rd Floor, Liverpool L1 8JQ", "12|Main St|Liverpool|L1 8JQ"),
        ("12 Main St Dover ON K1A 0B1", "12|Main St|Dover|K1A 0B1"),
        ("12 County Road 1200", "12|County Road 1200||"),
        ("Storgatan 5, 114 55 Stockholm", "5|Storgatan|Stockholm|114 55"),
        ("Ulmenweg 5 99084 Erfurt", "5|Ulmenweg|Erfurt|99084"),
        ("Ulmenweg 5, 9000 St. Gallen", "5|Ulmenweg|St. Gallen|9000"),
        ("Kerkstraat 5, 3511 AB Utrecht", "5|Kerkstraat|Utrecht|3511 AB"),
    ],
)
def test_a_whole_address_keeps_its_town_and_postcode(cell, parts):
    assert "|".join(split_address(cell, number_may_follow=True)) == parts


def test_a_range_end_that_a_spreadsheet_formatted_or_spoilt(tmp_path):
    ends = {"Ash": "1 200", "Elm": "1,200.00", "Oak": "1.20E+04"}
    streets = [road(f"{name} St", (0, 0), (200, 0), 1101, last) for name, last in ends.items()]
    locator, warnings = built_with_warnings(tmp_path, streets)
    assert "1 row with no digits, or a date, in a range" in warnings
    with opened(locator) as geocoder:
        assert [match_of(geocoder, f"501 {name} St").status for name in ends] == ["U"] * 3
        assert all(
            gap(match_of(geocoder, f"1150 {name} St"), 100, 0) < 5 for name in ("Ash", "Elm")
        )


@pytest.mark.parametrize(("n_named", "statuses"), [(1, "MM"), (9, "UM")])
def test_place_name_holds_venues_or_towns(tmp_path, n_named, statuses):
    points = [
        house(i + 1, "Mill Rd", 9 * i, 0, place_name="Quorl" if i < n_named else None)
        for i in range(9)
    ]
    with opened(build(tmp_path, points)) as geocoder:
        found = [match_of(geocoder, each).status for each in ("Quorl", "3 Mill Rd, Quorl")]
    assert "".join(found) == statuses


def test_a_code_for_no_value_is_no_name(tmp_path):
    venues = [(point(*at(0, 0)), {"name": name}) for name in ("N/A", "NULL", "Nan")]
    locator, warnings = built_with_warnings(tmp_path, venues)
    assert "2 rows without a name" in warnings
    with opened(locator) as geocoder:
        assert [match_of(geocoder, name).status for name in ("N/A", "Nan")] == ["U", "M"]


def test_a_bare_name_is_not_passed_over_for_a_field_of_other_names(tmp_path):
    def segment(north, name, quadrant, alias):
        fields = {"PREDIR": "E", "NAME": name, "POSTDIR": quadrant, "A1_NAME": alias}
        fields |= {"A1_POSTTYPE": alias and "BLVD", "from": 700, "to": 799}
        return line(at(0, north), at(200, north)), fields

    rows = [segment(0, "900", "S", "HARVEY"), segment(900, "900", "N", None)]
    with opened(build(tmp_path, rows)) as geocoder:
        assert gap(match_of(geocoder, "750 E 900 N"), 101, 900) < 2


def test_saved_keys_give_way_to_changed_word_lists(tmp_path):
    locator = build(tmp_path, [road("Mill Rd", (0, 0), (200, 0), 1, 100)]).out_locator
    for change, status in (
        ("keys = replace(keys, 'mill', 'quay')", "U"),
        ("fingerprint = 'of other lists'", "M"),
    ):
        with closing(sqlite3.connect(locator)) as database, database:
            database.execute(f"UPDATE street_keys SET {change}")
        with opened(locator) as geocoder:
            assert match_of(geocoder, "50 Mill Rd").status == status


def test_every_house_number_is_kept_and_every_other_row_is_counted(tmp_path):
    numbers = ["1,200", "N45", "W12N345", "12 1/2", "12", "20-24", "7bis", "30;32"]
    rows = [[number, "Mill Rd", *at(300 * i, 0)] for i, number in enumerate(numbers)]
    rows += [["s/n", "Mill Rd", *at(0, 0)], ["9", "", *at(0, 0)], ["9", "Mill Rd", "", ""]]
    table = write_csv(tmp_path / "a.csv", ["number", "street", "lon", "lat"], *rows)
    locator, warnings = built_with_warnings(tmp_path, table)
    with opened(locator) as geocoder:
        for i, number in enumerate(["1200", "N45", "W12N345", "12½", "12", "22", "7", "32"]):
            assert gap(match_of(geocoder, f"{number} Mill Rd"), 300 * i, 0) < 1
        assert match_of(geocoder, "1 Mill Rd").level != "address"
    for reason in ("with no digits, or a date,", "without a name", "without a shape"):
        assert f"1 row {reason}" in warnings


@pytest.mark.parametrize(
    ("row", "title"),
    [
        (("n", "mill", "rd", "N MILL RD/USH 12-18"), "N MILL RD"),
        (("", "route:18", "", "N MILL RD/USH 12-18"), "USH 18"),
        (("", "route:bb", "", "MILL RD/CTH BB"), "CTH BB"),
        (("", "route:st", "", "I St NW"), "I St"),
        (("w", "22nd1", "", "W 22nd 1/2 St"), "W 22nd 1/2 St"),
    ],
)
def test_a_version_1_row_stands_for_one_name_of_its_cell(row, title):
    assert street_title(*row) == title


def test_houses_whose_number_field_is_missed_are_not_placed_on_the_street(tmp_path):
    points = [(point(*at(20 * i, 0)), {"street": "Mill Rd", "door": i}) for i in range(1, 6)]
    locator, warnings = built_with_warnings(tmp_path, points)
    assert "no house number field" in warnings
    with opened(locator) as geocoder:
        assert match_of(geocoder, "3 Mill Rd").status == "U"


def test_markers_are_placed_if_the_data_has_them(tmp_path):
    posts = [(point(*at(1609 * n, 0)), {"route": "I-90", "milepost": n}) for n in (4, 5)]
    exits = [(point(*at(900, 0)), {"name": "I-90 Exit 2"})]
    with opened(build(tmp_path, [road("I-90", (0, 0), (9000, 0))], posts, exits)) as geocoder:
        assert gap(match_of(geocoder, "Interstate 90 at MM 4"), 6436, 0) < 1
        assert gap(match_of(geocoder, "milepost 4.5 on I-90"), 7240, 0) < 1
        assert gap(match_of(geocoder, "exit 2, I90"), 900, 0) < 1
        assert match_of(geocoder, "4 I-90").status == "U"


def test_openstreetmap_interpolation_relations_exits_and_large_places(tmp_path):
    street = {"addr:street": "Mill Road"}
    nodes = [
        (0, 0, {"addr:housenumber": "2", **street}),
        (400, 0, {"addr:housenumber": "42", **street}),
        (0, 500, {"addr:housenumber": "7"}),
        (0, 900, {"highway": "motorway_junction", "ref": "12"}),
        (900, 900, {}),
        (50, 50, {"place": "borough", "name": "Eastby"}),
        (60, 60, {"place": "province", "name": "Westmark"}),
        (0, 2000, {"addr:housenumber": "9a", **street}),
        (400, 2000, {"addr:housenumber": "9e", **street}),
    ]
    elements = osmium.osm.mutable
    with osmium.SimpleWriter(tmp_path / "a.osm.pbf") as writer:
        for number, (east, north, tags) in enumerate(nodes, start=1):
            writer.add_node(elements.Node(id=number, location=at(east, north), tags=tags))
        writer.add_way(elements.Way(id=1, nodes=[1, 2], tags={"addr:interpolation": "even"}))
        writer.add_way(elements.Way(id=2, nodes=[4, 5], tags={"highway": "motorway", "ref": "M7"}))
        for number, rule in ((3, "alphabetic"), (4, "yes")):
            tags = {"addr:interpolation": rule}
            writer.add_way(elements.Way(id=number, nodes=[8, 9], tags=tags))
        tags = {"type": "associatedStreet", "name": "Quay Street"}
        writer.add_relation(elements.Relation(id=1, members=[("n", 3, "house")], tags=tags))
    locator, warnings = built_with_warnings(tmp_path, tmp_path / "a.osm.pbf")
    assert "two numbered ends (way 4)" in warnings
    assert "larger than a town (node 7)" in warnings
    with opened(locator) as geocoder:
        assert gap(match_of(geocoder, "9d Mill Rd"), 300, 2000) < 1
        assert gap(match_of(geocoder, "22 Mill Rd"), 200, 0) < 1
        assert gap(match_of(geocoder, "7 Quay St"), 0, 500) < 1
        assert gap(match_of(geocoder, "M7 junction 12"), 0, 900) < 1
        assert [match_of(geocoder, name).status for name in ("Eastby", "Westmark")] == ["U", "U"]


def test_corrections_last_and_faulty_ones_are_reported_by_row(tmp_path):
    corrections = write_csv(
        tmp_path / "unmatched.csv",
        ["Address", "Count", "Status", "Corrected_address", "Longitude", "Latitude"],
        ["West High School", 9, "U", "50 Mill Rd", "", ""],
        ["900 Quince Rd", 4, "U", "", *at(0, 700)],
        ["the old pier", 3, "U", "", "", ""],
        ["Bo's", 2, "U", "50 Nowhere Rd", "", ""],
        ["Jo's", 1, "U", "", *at(0, 700)[::-1]],
        ["The gym", 1, "U", "west high school", "", ""],
        ["Loop A", 1, "U", "Loop B", "", ""],
        ["Loop B", 1, "U", "Loop A", "", ""],
    )
    streets = [road("Mill Rd", (0, 0), (200, 0), 1, 100)]
    locator, warnings = built_with_warnings(tmp_path, streets, corrections)
    assert locator.counts["corrections"] == 3
    assert "row 5: The locator has no street" in warnings
    assert "row 6: the point lies far outside" in warnings
    with opened(locator) as geocoder:
        assert match_of(geocoder, "the gym").address == "50 Mill Rd"
        assert match_of(geocoder, "WEST HIGH SCHOOL.").address == "50 Mill Rd"
        assert match_of(geocoder, "parking lot of West High School").address == "50 Mill Rd"
        assert gap(match_of(geocoder, "900 Quince Road"), 0, 700) < 1
        for address in ("East High School", "902 Quince Rd", "the old pier", "Bo's"):
            assert match_of(geocoder, address).status == "U"
        assert find_addresses(geocoder, "A fight at West High School.") == [(11, 27)]


@pytest.mark.parametrize(
    ("address", "first"),
    [
        ("212 Alder Ct", "212 Alder St"),
        ("9999 Foxglove Ln", "199 Foxglove Ln"),
        ("150 Cedar Rd", "150 N Cedar Rd"),
        ("Aldr Ct & Juniper Ave", "Alder St & Juniper Ave"),
    ],
)
def test_the_nearest_candidates(american, address, first):
    assert american.streets.candidates(address)[0] == first


def test_a_nameless_road_is_no_candidate(tmp_path):
    streets = [road("NO STREET NAME", (0, 0), (200, 0)), road("No Street Lane", (0, 99), (99, 99))]
    with opened(build(tmp_path, streets)) as geocoder:
        assert "NO STREET NAME" not in geocoder.streets.candidates("No Street Game St")


def test_every_point_of_a_block_becomes_its_middle(american):
    vague = {
        american.streets.generalise(match.longitude, match.latitude, match.address)
        for match in (match_of(american, f"{number} Alder St") for number in (212, 255, 290))
    }
    # A point that was moved by hand no longer goes by its address.
    vague |= {american.streets.generalise(*at(470, 30), each) for each in ("900 Birch Ave", None)}
    (block,) = vague
    assert block.address == "200 block of Alder St"
    assert gap(block, 500, 0) < 1
    crossing = american.streets.generalise(*at(1000, 0), "Alder St & Juniper Ave")
    assert (crossing.address, crossing.level) == ("Alder St & Juniper Ave", "intersection")
    assert american.streets.generalise(*at(-900, 0), None) is None


def test_a_block_of_few_houses_cannot_be_made_vague(tmp_path):
    points = [house(number, "Mill Rd", number, 0) for number in (2, 4, 110, 120, 130, 170)]
    with opened(build(tmp_path, points)) as geocoder:
        assert geocoder.streets.generalise(*at(2, 0), "2 Mill Rd") is None
        # It steps aside from the house that is next to the middle.
        assert gap(geocoder.streets.generalise(*at(110, 0), "110 Mill Rd"), 140, 0) < 16


def house_at(number, longitude, latitude):
    return point(longitude, latitude), {"number": str(number), "street": "Far Rd"}


@pytest.mark.parametrize("stray", [(0, 41.5), (-100, 0), (100, 41.5), (41.5, -10), (-10, 41.5)])
def test_a_point_far_from_all_others_is_left_out(tmp_path, stray):
    points = [house_at(9, *stray), *(house(i, "Alder St", 10 * i, 0) for i in range(1, 30))]
    locator, said = built_with_warnings(tmp_path, points)
    assert "left out 1 row over 1,000 km from the rest" in said
    with opened(locator) as geocoder:
        assert match_of(geocoder, "9 Far Rd").status == "U"
        assert gap(match_of(geocoder, "9 Alder St"), 90, 0) < 1


@pytest.mark.parametrize(
    "far",
    [[(20 * i - 170, 5 * i - 40) for i in range(18)], [(2 + i / 999, 48) for i in range(8)]],
    ids=["worldwide", "a second town"],
)
def test_data_of_several_areas_is_kept_whole(tmp_path, far):
    points = [house(i, "Alder St", 10 * i, 0) for i in range(1, 200)]
    points += [house_at(i, *each) for i, each in enumerate(far, 1)]
    locator, said = built_with_warnings(tmp_path, points)
    assert (locator.counts["address points"], said) == (len(points), "")


@pytest.mark.parametrize(
    ("after", "town", "postcode"),
    [
        ("Portal, GA 30450", "Portal", "30450"),
        ("Dover, FL 335271234", "Dover", "335271234"),
        ("New Home TX", "New Home", ""),
        ("Apt 4 Rear, Dover, DE", "Dover", ""),
        ("Suite 100-200, Dover", "Dover", ""),
    ],
)
def test_a_unit_is_told_from_a_town_and_a_postcode(after, town, postcode):
    address = split_address(f"12 Elm St, {after}", number_may_follow=False)
    assert address == ("12", "Elm St", town, postcode)
