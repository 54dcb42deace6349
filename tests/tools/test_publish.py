import re
import sqlite3
import struct
import zipfile
from contextlib import closing

import fiona.transform
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import ner_tools
from ner_tools.core.errors import InputError, OutputError, ParameterError
from ner_tools.geocoding.matches import metres_between
from ner_tools.hosts import command_line
from ner_tools.results.public.numbers import account_for, cut_number

from ..helpers import (
    ONE_CORE,
    OVERWRITE,
    TOWN,
    line,
    point,
    read_rows,
    write_csv,
    write_layer,
    write_texts,
)
from .editing import edited_copy, place_of, row_of

publish = ner_tools.publish_incidents
NAMES = [
    "Zebulon Quarrington",
    "Philippa Oxenbridge",
    "Ignatius Wolstenholme",
    "Marisol Etxeberria",
]
HOUSES = ["217 Elm St", "283 Elm St", "347 Main St", "163 Canal Blvd"]
HOME = "391 Orchard Rd"
EVERYTHING = (
    "Source_ID;Address;Crime;When;Status;Longitude;Latitude;Match_addr;Addr_type;Match_radius;"
    "Located_by;Event_time;Event_precision;Event_hour;Location;Home;Remark;Filed"
)


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    """The town, and a venue that bears a person's name."""
    folder = tmp_path_factory.mktemp("streets")
    venues = write_layer(
        folder / "venues.gpkg", [(point(-100.0141, 41.5031), {"name": "Quarrington Bank"})]
    )
    return ner_tools.build_locator([TOWN / "streets.geojson", venues], folder / "town.locator")


@pytest.fixture(scope="module")
def layer(tmp_path_factory, rules, streets):
    folder = tmp_path_factory.mktemp("private")
    places = [*zip(NAMES, HOUSES, strict=True), (NAMES[0], "Quarrington Bank")]
    rows = [
        [
            f"C-{i}",
            f"{name} reported a theft at {house} on Friday at 21:47. The suspect lives at {HOME}.",
            house,
            HOME,
            name,
            f"Then went home to {HOME} at 22:38",
            "2025-03-22 08:53:19",
        ]
        for i, (name, house) in enumerate([*places, (NAMES[1], "a house")])
    ]
    rows[-1][1] = f"{NAMES[1]} reported a fraud."
    header = ["Case", "Text", "Location", "Home", "Victim", "Remark", "Filed"]
    return ner_tools.extract_entities_using_deep_learning(
        write_csv(folder / "Quarrington.csv", header, *rows),
        folder / "incidents.gpkg",
        rules,
        in_locator=streets,
        id_field="Case",
        address_field="Location",
        date_entity="When",
        reference_date="Filed",
        env=ONE_CORE,
    ).out_table


def all_bytes(folder):
    data = b""
    for file in filter(lambda each: each.is_file(), folder.rglob("*")):
        data += file.name.encode() + file.read_bytes()
        if file.suffix == ".xlsx":
            with zipfile.ZipFile(file) as archive:
                data += b"".join(map(archive.read, archive.namelist()))
    return data


def leaks(data, layer):
    words = [word for name in NAMES for word in name.split()]
    words += [f"{number} {street}" for number, street, _ in map(str.split, [*HOUSES, HOME])]
    words += ["21:47", "22:38", "08:53", "reported a theft"]
    exact = [row for row in read_rows(layer) if row["Longitude"]]
    words += [row["NER_stamp"][:20] for row in exact]
    found = [
        w for w in words for c in ("utf-8", "utf-16-le") if w.lower().encode(c) in data.lower()
    ]
    points = [place_of(row) for row in exact]
    return found + [
        (x, y)
        for x, y in points
        if struct.pack("<2d", x, y) in data or f"{round(x, 6)},{round(y, 6)}".encode() in data
    ]


def cut_time(text):
    accounted = account_for(text, is_time=True)
    return accounted and accounted.text


def plain_layer(file, source, **columns):
    """The first four exact points, in a layer that is not ours."""
    points = [row_of(read_rows(source), f"C-{i}")["point"] for i in range(4)]
    cells = [
        dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)
    ]
    return write_layer(file, [(point(*p), c) for p, c in zip(points, cells, strict=True)])


@pytest.mark.parametrize(
    "name", ["x.gpkg", "x.gdb/public", "x.shp", "x.geojson", "x.kml", "x.csv", "x.xlsx"]
)
def test_no_name_house_or_minute_is_in_the_bytes(layer, streets, tmp_path, name):
    assert len(leaks(all_bytes(layer.parents[1]), layer)) > 20
    result = publish(layer, tmp_path / name, streets, EVERYTHING, tmp_path / "map.html")
    assert (result.n_published, result.n_left_out) == (5, 1)
    assert leaks(all_bytes(tmp_path), layer) == []
    assert b"200 block of elm st" in result.out_map.read_bytes().lower()


def test_each_listed_field_is_made_public(layer, streets, tmp_path, log):
    rows = read_rows(publish(layer, tmp_path / "x.gpkg", streets, EVERYTHING, progress=log))
    one, other = rows[:2]
    assert one | {"Source_ID": "C-1"} == other
    assert one["Address"] == one["Match_addr"] == one["Location"] == "200 block of Elm St"
    assert one["point"] == place_of(one)
    exact = row_of(read_rows(layer), "C-0")
    assert 10 < metres_between(*place_of(one), *place_of(exact)) <= one["Match_radius"] + 15
    assert [one[name] for name in ("Addr_type", "When", "Event_time", "Event_precision")] == [
        "block",
        "Friday at 21:00",
        "2025-03-21T21:00:00",
        "hour",
    ]
    assert (one["Home"], one["Filed"]) == (None, "2025-03-22 08:00:00")
    assert one["Remark"] == "Then went home to # Orchard Rd at #:#"
    assert "5 reports published, 1 left out: 1 without a point." in log.text()
    assert "Home: 5 values emptied" in log.text("warning")


def test_only_listed_fields_are_copied(layer, streets, tmp_path, log):
    out, page = tmp_path / "x.csv", tmp_path / "map.html"
    words = ["publish", layer, out, streets.out_locator, "--fields", "crime", "--out-map", page]
    assert command_line.main(list(map(str, words))) == 0
    assert list(read_rows(out)[0]) == ["Crime", "Longitude", "Latitude"]
    assert not re.search(r"C-\d\"|2025-03|Mar 2025", page.read_text("utf-8"))
    frame = publish(layer, tmp_path / "y.csv", streets, progress=log).to_dataframe()
    assert (list(frame), len(frame), log.text("warning")) == (["Longitude", "Latitude"], 5, "")


@pytest.mark.parametrize("name", ["Text", "tEXT", "Filename", "Message", "Score", "NER_stamp"])
def test_our_revealing_fields_are_refused(layer, streets, tmp_path, name):
    with pytest.raises(ParameterError, match="Take it off the list"):
        publish(layer, tmp_path / "x.csv", streets, ["Crime", name], tmp_path / "map.html")
    assert not list(tmp_path.iterdir())


def test_the_text_is_refused_under_another_name(layer, streets, tmp_path):
    def rename(rows):
        for row in rows:
            row["Story"], row["Text"] = row["Text"], None

    def shorten(rows):
        for row in rows:
            row["Story"] = f"Summary: {row['Text'][:90].upper()}"

    for edit in (rename, shorten):
        copy = edited_copy(layer, tmp_path / f"{edit.__name__}.gpkg", edit, added=["Story"])
        with pytest.raises(ParameterError, match="Story holds the reports' text") as error:
            publish(copy, tmp_path / "x.csv", streets, "Story")
        assert "Zebulon" not in str(error.value)


def test_coordinates_and_house_numbers_are_refused_by_name_or_value(layer, streets, tmp_path):
    xs, ys = zip(*(row_of(read_rows(layer), f"C-{i}")["point"] for i in range(4)), strict=True)
    east, north = fiona.transform.transform("EPSG:4326", "EPSG:32614", xs, ys)
    columns = {
        "A": list(map(str, xs)),
        "B": [round(each) for each in east],
        "C": [f"{each * 3.2808:.2f}" for each in north],
        "D": [f"({y:.5f}, {x:.5f})" for x, y in zip(xs, ys, strict=True)],
        "F": [round(each * 1e6) for each in ys],
        "E": [int(house.split()[0]) for house in HOUSES],
        "Minute": [47, 3, 12, 59],
        **dict.fromkeys(["POINT_X", "GeoLat", "x_coord", "HouseNo", "Apt"], "abcd"),
    }
    source = plain_layer(tmp_path / "in.gpkg", layer, Address=HOUSES, **columns)
    for name in columns:
        with pytest.raises(ParameterError, match=f"{name} .* Take it off"):
            publish(source, tmp_path / "x.csv", streets, name)


def test_categories_and_ids_are_copied_and_free_text_is_warned_of(layer, streets, tmp_path, log):
    harmless = {
        "Id": [1, 2, 3, 4],
        "Case": ["2025-001247", "2025-001248", "25-1947", "P2503140047"],
        "Offence": ["Theft over $500", "Theft over $500", "Battery", "2nd degree"],
        "Statute": ["943.20", "943.20(1)(a)", "940.19", "2C:20-3"],
        "Location": ["Residence", "Parking lot", "Residence", "School"],
        "Reported_by": [1247, 1130, 2215, 947],
        "Year": [2015, 2019, 2024, 2025],
        "Fiscal_year": ["2023-2024", "FY 2024", "2024/2025", "2024"],
        "Victim_age": [34, 17, 52, 8],
    }
    source = plain_layer(
        tmp_path / "in.gpkg",
        layer,
        **harmless,
        Involved=NAMES,
        Notes=["", "", "", "The caller said that her neighbour at number 163 saw it"],
        Arrested=["Smith", "Smith", "", ""],
    )
    rows = read_rows(publish(source, tmp_path / "x.gpkg", streets, list(harmless), progress=log))
    assert {name: [row[name] for row in rows] for name in harmless} == harmless
    assert log.text("warning") == ""
    out = publish(source, tmp_path / "y.csv", streets, "Involved;Notes;Arrested", progress=log)
    for warning in ("Involved holds free text", "Notes holds free text", "Arrested may identify"):
        assert warning in log.text("warning")
    assert "The caller said that her neighbour at number # saw it" in out.out_table.read_text()


def test_times_are_cut_in_fields_of_any_type(layer, streets, tmp_path):
    source = plain_layer(
        tmp_path / "in.gpkg",
        layer,
        Id=[1, 2, 3, 4],
        TIME_OCC=[2147, 947, 15, 2015],
        Time=["2147", "0947", "0015", "2015"],
        Created=[1742593639000] * 4,
        Stamp=["3/21/2025 9:47:19 PM", "2025-03-21T21:47:19+05:30", "21.03.2025 21.47 Uhr", "-"],
    )
    rows = read_rows(publish(source, tmp_path / "x.csv", streets, "Id;TIME_OCC;Time;Created;Stamp"))
    assert [list(row.values())[1:5] for row in rows[:3]] == [
        ["2100", "2100", "1742590800000", "3/21/2025 9:00:00 PM"],
        ["900", "0900", "1742590800000", "2025-03-21T21:00:00+05:30"],
        ["0", "0000", "1742590800000", "21.03.2025 21.00 Uhr"],
    ]


@pytest.mark.parametrize(
    ("written", "public"),
    [
        ("March 3, 2015 at 2015", "March 3, 2015 at 2000"),
        ("03/22/2015 2015 hours", "03/22/2015 2000 hours"),
        ("Friday 2015", "Friday 2000"),
        ("le 3 mars 2024 à 19h37", "le 3 mars 2024 à 19h00"),
        ("3 de marzo de 2024", "3 de marzo de 2024"),
        ("am 19.03. um 19.03 Uhr", "am 19.03. um 19.00 Uhr"),
        ("Mon Mar  3 21:47:11 PST 2024", "Mon Mar  3 21:00:00 PST 2024"),
        ("Q1 2024", "Q1 2024"),
        ("1930-2015", "1900-2000"),
        ("9:15-9:47", "9:00-9:00"),
        ("21:15:10-21:47:12", "21:00:00-21:00:00"),
        ("20250321T214719Z", "20250321T210000Z"),
        ("between 9 and 10 pm on March 3", "between 9 and 10 pm on March 3"),
        ("March 3 at 9 pm", "March 3 at 9 pm"),
        ("21時47分", "21時00分"),
        ("a quarter past nine", None),
        ("nine forty-seven", None),
        ("ten past nine", None),
        ("21 Uhr 47", None),
        ("13 minutes after midnight", None),
    ],
)
def test_the_words_of_a_time(written, public):
    assert cut_time(written) == public


@given(
    st.integers(1, 12),
    st.lists(st.integers(0, 59), min_size=2, max_size=2),
    st.sampled_from(
        ["{}:{:02}", "{}.{:02}", "{}{:02}", "{:02}{:02}", "{}h{:02}", "{} {:02}", "{};{:02}"]
    ),
    st.sampled_from(["", "pm", " a.m.", " hours", " Uhr", ":19", " on Friday"]),
    st.sampled_from(["", "around ", "Friday at ", "March 3, 2024 ", "2024-03-03 ", "3/3/24, "]),
)
def test_no_minute_changes_what_is_published(hour, minutes, clock, after, before):
    assume(" " not in clock or after != ":19")
    cut = {cut_time(before + clock.format(hour, m) + after) for m in minutes}
    assert len(cut - {None}) <= 1


def test_numbers_that_are_times():
    numbers = [45737.9076, 1742593639, 202503212147, 20250321214719, 20250321, 2025032121]
    assert [cut_number(each, is_date=True, is_time=False) for each in numbers] == [
        45737.875,
        1742590800,
        202503212100,
        20250321210000,
        20250321,
        2025032121,
    ]


@pytest.mark.parametrize(
    ("name", "crs"), [("c.gdb/c", None), ("c.gpkg", "EPSG:32614"), ("c.csv", None)]
)
def test_work_done_by_hand_is_followed_in_a_copy(layer, streets, tmp_path, name, crs, log):
    def edit(rows):
        places = {"C-0": place_of(row_of(rows, "C-2")), "C-1": (-100.3, 41.9)}
        for identifier, (x, y) in places.items():
            row = row_of(rows, identifier)
            if name == "c.csv":
                row |= {"Longitude": x, "Latitude": y}
            else:
                row["point"] = x, y
        home, scene = row_of(rows, "C-3", HOME), row_of(rows, "C-3")
        home["Is_primary"], scene["Is_primary"] = 1, 0
        row_of(rows, "C-2")["Address"] = "349 Main St"

    copy = edited_copy(layer, tmp_path / name, edit, crs=crs)
    result = publish(
        copy, tmp_path / "x.csv", streets, "Source_ID;Address;Event_precision", progress=log
    )
    found = {row["Source_ID"]: row["Address"] for row in read_rows(result)}
    assert found["C-0"] == found["C-2"] == "300 block of Main St"
    assert (found["C-3"], "C-1" in found) == ("300 block of Orchard Rd", False)
    assert "1 that could not be made vague" in log.text("warning")
    assert "1 report had corrections" in log.text("warning")


def test_every_level_of_match(streets, tmp_path):
    addresses = ["Main St & Mill Ln", "200 block of Elm St", "41.50131, -100.01912", "Elm St"]
    table = write_csv(tmp_path / "in.csv", ["Address"], *([each] for each in addresses))
    exact = ner_tools.geocode_entities(table, tmp_path / "e.csv", streets, min_match_level="street")
    rows = read_rows(publish(exact, tmp_path / "x.csv", streets, "Source_ID;Address;Addr_type"))
    assert [row["Addr_type"] for row in rows] == ["intersection", "block", "block", "street"]
    assert [row["Address"] for row in rows[:2] + rows[3:]] == addresses[:2] + addresses[3:]
    assert place_of(rows[2]) != (-100.01912, 41.50131)


def test_world_gives_towns_and_never_a_point_that_only_claims_to_be_one(tmp_path, log):
    addresses = ["Houston, Texas", "Nepal", "29.76123, -95.36456", "5 km north of Houston, Texas"]
    table = write_csv(tmp_path / "in.csv", ["Address"], *([each] for each in addresses))
    exact = read_rows(ner_tools.geocode_entities(table, tmp_path / "e.csv", "world"))
    assert {row["Status"] for row in exact} == {"M"}
    result = publish(tmp_path / "e.csv", tmp_path / "x.csv", "world", "Source_ID", progress=log)
    assert [place_of(row) for row in read_rows(result)] == [
        pytest.approx(place_of(row)) for row in exact[:2]
    ]
    assert "This locator has no streets" in log.text("warning")
    header, claim = (
        ["Longitude", "Latitude", "Addr_type", "Match_addr"],
        [-95.36456, 29.76123, "town"],
    )
    typed = write_csv(
        tmp_path / "typed.csv", header, [*claim, "Houston, Texas"], [*claim, NAMES[0]]
    )
    (row,) = read_rows(publish(typed, tmp_path / "y.csv", "world", "Match_addr"))
    assert place_of(row) == pytest.approx(place_of(exact[0]))


def test_the_order_of_the_input_is_not_kept(layer, streets, tmp_path):
    copy = edited_copy(layer, tmp_path / "back.gpkg", lambda rows: rows[::-1])
    one, other = (
        publish(source, tmp_path / f"{i}.csv", streets, "Crime;Address").out_table.read_bytes()
        for i, source in enumerate([layer, copy])
    )
    assert one == other


def test_a_reused_geopackage_keeps_no_deleted_rows(layer, streets, tmp_path, log):
    file = tmp_path / "incidents.gpkg"
    file.write_bytes(layer.parent.read_bytes())
    with closing(sqlite3.connect(file)) as database:
        database.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE old AS SELECT a.Text FROM incidents a, "
            "incidents b, incidents c; DROP TABLE old"
        )
    with pytest.raises(OutputError):
        publish(layer, file, streets, "Crime")
    publish(layer, file, streets, "Crime", env=OVERWRITE, progress=log)
    assert (leaks(file.read_bytes(), layer), log.text("warning")) == ([], "")
    publish(layer, file / "second", streets, "Crime", progress=log)
    assert "also holds incidents" in log.text("warning")


def test_file_names_as_ids(rules, streets, tmp_path, log):
    def extract(name):
        folder = write_texts(tmp_path / name, **{name: "A theft at 217 Elm St."})
        out = tmp_path / f"{name}.csv"
        return ner_tools.extract_entities_using_deep_learning(
            folder, out, rules, in_locator=streets
        )

    with pytest.raises(ParameterError, match="names of files"):
        publish(extract("zebulon_quarrington"), tmp_path / "x.csv", streets, "Source_ID")
    result = publish(extract("r0017"), tmp_path / "x.csv", streets, "Source_ID", progress=log)
    assert read_rows(result)[0]["Source_ID"] == "r0017.txt"
    assert "names of files" in log.text("warning")


def test_what_cannot_be_published_is_refused_first(layer, rules, streets, tmp_path):
    out = tmp_path / "x.csv"
    for service in ("http://127.0.0.1:9/GeocodeServer", "missing.locator"):
        with pytest.raises(ParameterError, match="neither a file from Build Locator nor world"):
            publish(layer, out, service)
    with pytest.raises(ParameterError, match="it is the input"):
        publish(layer, layer, streets, env=OVERWRITE)
    with pytest.raises(ParameterError, match="Did you mean 'Crime'"):
        publish(layer, out, streets, "Crimes")
    table = write_csv(tmp_path / "in.csv", ["Id", "Text"], [1, "A theft at 217 Elm St."])
    bare = ner_tools.extract_entities_using_deep_learning(table, tmp_path / "bare.csv", rules)
    for source in (table, bare):
        with pytest.raises(InputError, match="Geocode Entities"):
            publish(source, out, streets)
    with pytest.raises(InputError, match="not in degrees"):
        publish(write_csv(tmp_path / "xy.csv", ["X", "Y"], [416000, 4594000]), out, streets)
    assert not out.exists()


@pytest.mark.parametrize("name", ["incidents.gpkg", "incidents.csv", "addresses.csv"])
def test_an_output_of_the_first_release(tmp_path, name):
    with zipfile.ZipFile(TOWN.parents[1] / "tests/released/0.1.0.zip") as archive:
        source, locator = (archive.extract(each, tmp_path) for each in (name, "town.locator"))
    placed = [r for r in read_rows(source) if int(r["Is_primary"]) and r["Status"] == "M"]
    # Kiln Ct has two houses.
    placed = [row for row in placed if "Kiln" not in row["Address"]]
    rows = read_rows(publish(source, tmp_path / "x.csv", locator, "Source_ID;Address"))
    assert sorted(row["Source_ID"] for row in rows) == sorted(str(r["Source_ID"]) for r in placed)
    assert all(re.match(r"\d*0 block of |.* & ", row["Address"]) for row in rows)


def published_places(folder, reference, addresses):
    locator = ner_tools.build_locator(reference, folder / "x.locator")
    table = write_csv(folder / "in.csv", ["Address"], *([each] for each in addresses))
    exact = ner_tools.geocode_entities(table, folder / "exact.csv", locator)
    assert exact.statuses == {"M": len(addresses)}
    rows = read_rows(publish(exact, folder / "x.csv", locator, "Address", folder / "x.html"))
    return [(row["Address"], place_of(row)) for row in rows]


def test_the_middle_of_a_row_of_houses_is_no_house(tmp_path):
    houses = [[101 + 2 * i, "Ash St", -100 + i * 0.0002, 41.5] for i in range(7)]
    lone = [[201, "Ash St", -99.997, 41.5]]
    header = ["number", "street", "longitude", "latitude"]
    reference = write_csv(tmp_path / "houses.csv", header, *houses, *lone)
    places = published_places(tmp_path, reference, [f"{row[0]} Ash St" for row in houses + lone])
    ((address, place),) = set(places)
    assert (address, len(places)) == ("100 block of Ash St", 7)
    assert 10 < min(metres_between(*place, *house[2:]) for house in houses) < 30


def test_a_long_block_has_one_point_and_one_building_has_none(tmp_path):
    def segment(name, west, east):
        return line((west, 41.5), (east, 41.5)), {"street": name, "from": 100, "to": 199}

    features = [segment("Long Rd", -100.05, -100.0), segment("Short St", -99.9, -99.8998)]
    addresses = ["102 Long Rd", "131 Long Rd", "198 Long Rd", "150 Short St"]
    places = published_places(tmp_path, write_layer(tmp_path / "s.gpkg", features), addresses)
    assert places == [("100 block of Long Rd", (-100.025, 41.5))] * 3


def test_house_numbers_and_minutes_in_fields_whose_names_say_nothing(layer, streets, tmp_path):
    x, y = row_of(read_rows(layer), "C-0")["point"]
    values = ["Apt 4B", "217_Elm_St.jpg", "at 391 orchard road", *["none"] * 21]
    rows = [[x, y, hour * 100 + hour * 7 % 60, values[hour]] for hour in range(24)]
    table = write_csv(tmp_path / "in.csv", ["lon", "lat", "A", "B"], *rows)
    public = read_rows(publish(table, tmp_path / "x.csv", streets, "A;B"))
    assert {int(row["A"]) for row in public} == set(range(0, 2400, 100))
    assert {row["B"] for row in public} == {"Apt #", "#_Elm_St.jpg", "at # orchard road", "none"}


def published_values(folder, streets, name, values, log):
    rows = ([i, -100.01731, 41.50004, value] for i, value in enumerate(values))
    table = write_csv(folder / "in.csv", ["Row", "lon", "lat", name], *rows)
    result = publish(table, folder / "x.csv", streets, ["Row", name], progress=log)
    return [row[name] for row in read_rows(result)]


@pytest.mark.parametrize(
    ("name", "written", "public"),
    [
        ("A", "12MAR2024:21:47:13", "12MAR2024:21:00:00"),
        ("A", "12/Mar/2024:21:47:13 +0000", "12/Mar/2024:21:00:00 +0000"),
        ("A", "12-MAR-24 09.47.13.000000 PM", "12-MAR-24 09.00.00.000000 PM"),
        ("A", "2024-03-12-21.47.13.000000", "2024-03-12-21.00.00.000000"),
        ("A", "12/03/2024 21.47.13", "12/03/2024 21.00.00"),
        ("A", "20240312214713", "20240312210000"),
        ("A", "20240312T214713", "20240312T210000"),
        ("A", "122147ZMAR24", "122100ZMAR24"),
        ("A", "IMG_20240312_214713.jpg", "IMG_20240312_210000.jpg"),
        ("A", "1710280033000", "1710277200000"),
        ("A", "21.47.13", "21.00.00"),
        ("A", "\uff12\uff11\uff1a\uff14\uff17", "21:00"),
        ("Date", "03/12/2024 2147", "03/12/2024 2100"),
        ("Date", "12.03.24", "12.03.24"),
        ("Date", "2023-2024", None),
        ("Time", "21-47", None),
        ("Time", "09-17-13", None),
        ("Time", "2024-03-12_09-17-13", None),
        ("When", "9-17-13, at about 9:47 pm", "9-17-13, at about 9:00 pm"),
        ("When", ":45 pm", None),
        ("When", "45 pm", None),
        ("Heure", "21 h 47", "21 h 00"),
        ("Response_time", "2147", "2100"),
        ("Case_time", "2147", "2100"),
        ("Time of call", "2147", "2100"),
        ("Shift", "2147", None),
        ("Zip", "68025-1234", "68025"),
        ("A", "lives at 12 March Road", "lives at # March Road"),
        ("Zeit", "zehn nach neun", None),
        ("Status", "closed 3/12 2147", "closed #/# #"),
        ("Charge", "Battery at 9:47", "Battery at 9:00"),
    ],
)
def test_timestamps_as_records_systems_write_them(streets, tmp_path, log, name, written, public):
    assert published_values(tmp_path, streets, name, [written], log) == [public]


def test_times_of_day_with_seconds_are_cut(streets, tmp_path, log):
    values = [hour * 10_000 + hour * 7 % 60 * 100 + 13 for hour in range(24)]
    public = published_values(tmp_path, streets, "Time", values, log)
    assert sorted(map(int, public))[1:] == list(range(10_000, 240_000, 10_000))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OCC_MIN", "47"),
        ("CAD", "P2403122147"),
        ("Flat", "4B"),
        ("Ref", "237"),
        ("Site_code", "HAR237"),
    ],
)
def test_a_minute_or_a_dwelling_in_another_form_is_refused(streets, tmp_path, log, name, value):
    with pytest.raises(ParameterError, match="Take it off the list"):
        published_values(tmp_path, streets, name, [value], log)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Charge", ["RS 14:35 SIMPLE BATTERY", "14:30.1"]),
        ("Statute", ["14:35", "14:67", "40:966"]),
        ("Response_time", ["00:07:30", "00:12:15"]),
        ("Travel time", ["412", "187", "7.75"]),
        ("Time on scene (min)", ["12", "130"]),
        ("Case", ["202403120147", "202403130052"]),
        ("Num_victims", ["1", "2"]),
        ("Arrested", ["Y", "N"]),
        ("CASENUMBER", ["JH123456", "24-001234"]),
        ("Call_no", ["2147", "1310"]),
        ("Incident", ["2147", "2290", "3001"]),
        ("Crm Cd", ["510", "624"]),
        ("Offence", ["459 PC BURGLARY", "Assault 3"]),
        ("Age of victim", ["47", "58"]),
        ("Hour of day", ["21", "8"]),
        ("Zip", ["53703", "53704"]),
        ("Occurred", ["12.03.24", "13.03.24", "01.04.24"]),
        ("A", ["2", "14", "3A"]),
        ("A", ["Theft", "Theft", "Theft"]),
    ],
)
def test_what_only_looks_like_a_time_or_a_person_is_copied(streets, tmp_path, log, name, values):
    assert published_values(tmp_path, streets, name, values, log) == values
    assert log.text("warning") == ""


def test_a_number_after_its_street_and_a_lettered_position_are_masked(streets, tmp_path, log):
    public = {
        "Harbor Ave 237": "Harbor Ave #",
        "No. 239, Harbor Ave": "No. #, Harbor Ave",
        "at 85HXGX2M+23": "at #",
        "///filled.count.soap": "#",
        "Theft of $950.01 from 237 Harbor Ave": "Theft of $950.01 from # Harbor Ave",
        **{word: word for word in ("a", "b", "c", "d")},
    }
    assert published_values(tmp_path, streets, "A", public, log) == list(public.values())


@pytest.mark.parametrize(
    "value", ["(608) 555-0147", "zebulon@example.org", "53703-2214", "SW1A 2AA", "9z4q7bh2k"]
)
def test_a_way_to_reach_someone_is_masked(streets, tmp_path, log, value):
    (public,) = published_values(tmp_path, streets, "A", [value], log)
    assert not re.search(r"\w", public)
    assert "A: 1 value given #" in log.text("warning")


def test_a_number_that_nothing_accounts_for_changes_nothing_that_is_published(streets, tmp_path):
    forms = """21{}|21{}13|21.{}|21-{}|21 {}|P21{}Q|0.90{}|45363.90{}|4148{}.2|44{} Zanzibar
    |Calle Luna 44{}|No. 44{}|44{}HarborAve|{{"no":44{}}}|Lot {}|{} past nine|21 Uhr {}|{} May St
    |Monday 21:{} at 44{} Zanzibar|https://example.org/{}|60855544{}|12 Mar 2024 21 {}"""
    names = ["Info", "When", "Date_time", "Home", "Unit_no", "Location_ID", "Notes", "Geo_code"]
    outputs = []
    for secret in (37, 48):
        values = [form.strip().format(secret, secret) for form in forms.split("|")]
        rows = ([-100.01731, 41.50004, *[value] * len(names)] for value in values)
        table = write_csv(tmp_path / f"{secret}.csv", ["lon", "lat", *names], *rows)
        result = publish(table, tmp_path / f"{secret}-public.csv", streets, names)
        outputs.append(read_rows(result))
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("A", ["Quarrington", "Oxenbridge"]),
        ("Opfer", [NAMES[0]] * 3),
        ("Offence", ["Theft", f"Theft from {NAMES[0]}"]),
        ("Offence", ["THEFT", f"THEFT - {NAMES[0]}"]),
        ("RP", ["Zebulon"] * 3),
        ("Crime_victim", ["Zebulon"] * 3),
        ("DOB", ["1987-04-17"]),
    ],
)
def test_words_that_are_not_known_as_categories_are_warned_of(streets, tmp_path, log, name, values):
    published_values(tmp_path, streets, name, values, log)
    assert "Names are not removed" in log.text("warning")


def published_columns(folder, streets, log, **columns):
    """Publish 48 reports from four blocks. Each field is a function of the report's number."""
    columns["Occurred"] = lambda i: f"2024-03-12 {i // 2:02}:{i * 7 % 59 + 1:02}"
    rows = (
        [
            i,
            -100.0193 + i % 4 * 0.002 + i * 0.00002,
            41.50004,
            *(value(i) for value in columns.values()),
        ]
        for i in range(48)
    )
    table = write_csv(folder / "in.csv", ["Row", "lon", "lat", *columns], *rows)
    names = list(columns)[:-1]
    result = publish(table, folder / "x.csv", streets, ["Row", *names], env=OVERWRITE, progress=log)
    public = sorted(read_rows(result), key=lambda row: int(row["Row"]))
    return {name: [row[name] for row in public] for name in names}


def test_codes_and_case_numbers_are_known_by_their_values(streets, tmp_path, log):
    columns = {
        "PRA": lambda i: ["341", "475", "1212"][i % 3],
        "Cluster": lambda i: f"C{i if i == 47 else 25 + i % 3}",
        "ADDR_PCT_CD": lambda i: ["75", "44"][i % 2],
        "Offense": lambda i: ["HARASSMENT,SUBD 3,4,5", "LARCENY 200 OR MORE", "DUI"][i % 3],
        "Charge": lambda i: ["720 ILCS 5/12-3", "THEFT UNDER 500"][i == 0],
        "Item": lambda i: f"A-{1000 + 37 * i:05}-24",
        "Serial": lambda i: f"24{1000 + 37 * i:06}",
        "GlobalID": lambda i: f"{i:08}-ABCD-4ABC-9DEF-{i:012}",
    }
    public = published_columns(tmp_path, streets, log, **columns)
    assert public == {name: list(map(value, range(48))) for name, value in columns.items()}
    assert log.text("warning") == ""


def test_a_home_or_a_telephone_is_no_code_however_often_it_recurs(streets, tmp_path, log):
    columns = {
        "A": lambda i: ["4417 Zanzibar", "Calle Luna 44", "Seen near 44 larkspur dr"][i % 3],
        "B": lambda i: f"608555441{i % 3}",
        "Unit": lambda i: f"44{i % 3}",
        "Suspect_no": lambda i: f"441{i % 3}",
    }
    assert "44" not in str(published_columns(tmp_path, streets, log, **columns))


def test_a_clock_time_is_cut_whatever_its_field_is_called(streets, tmp_path, log):
    public = published_columns(
        tmp_path,
        streets,
        log,
        Status=lambda i: f"{i // 2:02}{i * 7 % 59 + 1:02}" if i < 3 else "",
        Call=lambda i: f"{(i // 2 + 3) % 24:02}{i * 11 % 60:02}13",
    )
    assert public["Status"][:3] == ["0000", "0000", "0100"]
    assert {value[2:] for value in public["Call"]} == {"0000"}
    with pytest.raises(ParameterError, match="Level gives times to the minute"):
        published_columns(tmp_path, streets, log, Level=lambda i: i * 7 % 59 + 1)


@pytest.mark.parametrize("name", ["Call", "Alarm", "Unit_status", "A"])
@pytest.mark.parametrize("times", [["2147"], ["0817", "21.47", "none"], [817, 47, 1317, 2147]])
def test_a_few_numbers_that_may_be_clock_times_are_not_copied(streets, tmp_path, log, name, times):
    alone = published_values(tmp_path, streets, name, times, log)
    recurring = published_columns(
        tmp_path, streets, log, **{name: lambda i: times[i % 7 % len(times)]}
    )
    assert "7" not in str([recurring, alone])


def test_a_bare_type_is_believed_only_if_its_values_recur(streets, tmp_path, log):
    assert published_values(tmp_path, streets, "Type", ["2147", "0817"], log) == [None, None]
    public = published_columns(tmp_path, streets, log, Type=lambda i: ["459", "211", "415"][i % 3])
    assert set(public["Type"]) == {"459", "211", "415"}


@pytest.mark.parametrize("value", ["Zelda Quist's house", "QUIST RESIDENCE", "Nursing home"])
def test_a_homes_owner_among_categories_is_warned_of(streets, tmp_path, log, value):
    published_values(tmp_path, streets, "Premise", [value, *["Parking Lot"] * 5], log)
    assert ("may name people" in log.text("warning")) == ("quist" in value.lower())


def test_a_block_has_the_numbers_at_both_ends_of_its_ranges(tmp_path):
    def segment(name, y, last):
        sides = {"left_from": 613, "left_to": last, "right_from": 0, "right_to": 0}
        return line((-100, y), (-99.998, y)), {"street": name, **sides}

    layer = write_layer(tmp_path / "s.gpkg", [segment("A St", 41.5, 619), segment("B St", 42, 617)])
    places = published_places(tmp_path, layer, ["600 block of A St", "600 block of B St"])
    assert [address for address, _ in places] == ["600 block of A St"]


def test_the_crossing_of_a_divided_highway_is_published(tmp_path):
    features = [(line((-100.01, 41.5), (-99.99, 41.5)), {"street": "Oak St"})]
    features += [(line((x, 41.49), (x, 41.51)), {"street": "Ash St"}) for x in (-100, -99.998)]
    places = published_places(tmp_path, write_layer(tmp_path / "s.gpkg", features), ["Oak & Ash"])
    assert [address for address, _ in places] == ["Oak St & Ash St"]


def test_codes_that_look_like_clock_times_are_known_by_their_block(streets, tmp_path, log):
    columns = {"PRA": lambda i: str(341 + i % 4 * 104), "Report": lambda i: str(1001 + i)}
    public = published_columns(tmp_path, streets, log, **columns)
    assert public == {name: list(map(value, range(48))) for name, value in columns.items()}


def test_a_label_keeps_its_codes_but_not_a_stray_number(streets, tmp_path):
    marked = ["AR-15", "12 gauge shotgun; 2 knives", "4417", "4417 Zanzibar", "gun 2147"]
    patterns = [["Weapon", r"(?<=<).+?(?=>)"], ["Case", r"\d\d-\d{6}"], ["Address", r"\d+ Elm St"]]
    model = ner_tools.train_entity_recognition_model(
        write_csv(tmp_path / "rules.csv", ["Label", "Regex"], *patterns),
        tmp_path / "model",
        model_backbone="rules",
        address_entity="Address",
    )
    texts = ([f"24-001234: seen at 217 Elm St with <{each}>."] for each in marked)
    table = write_csv(tmp_path / "in.csv", ["Text"], *texts)
    exact = ner_tools.extract_entities_using_deep_learning(
        table, tmp_path / "exact.csv", model, in_locator=streets, env=ONE_CORE
    )
    rows = read_rows(publish(exact, tmp_path / "x.csv", streets, "Source_ID;Weapon;Case"))
    assert [row["Weapon"] for row in rows] == [*marked[:2], None, "# Zanzibar", "gun #"]
    assert {row["Case"] for row in rows} == {"24-001234"}


def test_a_number_that_the_data_lacks_stays_on_its_own_street(tmp_path):
    features = [
        (line((-100, 41.5), (-99.998, 41.5)), {"street": "Oak St", "from": 504, "to": 598}),
        (line((-100, 41.499), (-100, 41.501)), {"street": "Ash St", "from": 100, "to": 199}),
    ]
    addresses = ["500 Oak St", "550 Oak St"]
    places = published_places(tmp_path, write_layer(tmp_path / "s.gpkg", features), addresses)
    assert [address for address, _ in places] == ["500 block of Oak St"] * 2
