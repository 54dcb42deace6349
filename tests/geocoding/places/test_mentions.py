import time

import pytest

from ner_tools.geocoding.places.mentions.cues import Cue, cue_of

from .helpers import rows, rows_in_run


@pytest.mark.parametrize(
    ("marked", "addresses"),
    [
        ("Quake! #NewZealand #help", ["NewZealand"]),
        ("#PrayForNepal #keralafloods #fortworth", ["Nepal", "kerala", "fortworth"]),
        ("Fire near #[Fort]McMurray", ["FortMcMurray"]),
        ("FLOODS IN SRI LANKA KILL 12", ["SRI LANKA"]),
        ("my family in tacloban is safe, pray for the philippines", ["tacloban", "philippines"]),
        ("more rain in TX, and in my TV", ["TX"]),
        ("Fighting in [Congo] and CAR", ["Congo", "CAR"]),
        ("aid from NZ and nyc", ["NZ", "nyc"]),
        ("Trains on the [Paris-London] line", ["Paris", "London"]),
        ("[Baden-Baden] and [Bosnia and Herzegovina]", ["Baden-Baden", "Bosnia and Herzegovina"]),
        ("Floods hit [Mati], [Greece].", ["Mati, Greece"]),
        ("Damage at [Freetown] in the [Bahamas]", ["Freetown in the Bahamas"]),
        ("The [South Island] of [New Zealand] shook", ["South Island of New Zealand"]),
        ("Fire in [Paradise], CA. Stay away", ["Paradise, CA"]),
        ("Fire in [Butte] county", ["Butte county"]),
        ("Wind in [Lebanon], [Ohio] today", ["Lebanon, Ohio"]),
        ("[Nepal], [India] and [Bhutan] shook", ["Nepal", "India", "Bhutan"]),
        ("[Houston], [Florida] and [Cuba] need help", ["Houston", "Florida", "Cuba"]),
        ("[Texas], [Louisiana] flooded", ["Texas", "Louisiana"]),
        ("Rain in [Georgia], [US]", ["Georgia, US"]),
        ("On the [East coast] of [Florida]", ["East coast of Florida"]),
        ("Riots in [Tripoli], northern [Lebanon]", ["Tripoli, northern Lebanon"]),
        ("[Kochi] in the Indian state of [Kerala]", ["Kochi in the Indian state of Kerala"]),
        ("[Hyderabad] - [Pakistan]", ["Hyderabad - Pakistan"]),
        ("Wind at [Santiago] de Cuba today", ["Santiago de Cuba"]),
        ("Shelling in northern [Syria]", ["northern Syria"]),
        (
            "A mine 12 km north of the town of [Gao], [Mali].",
            ["12 km north of the town of Gao, Mali"],
        ),
        ("HAIL 4 SW [LINCOLN] IL", ["4 SW LINCOLN IL"]),
        ("Ambush between [Gao] and [Kidal].", ["between Gao and Kidal"]),
        ("Talks between [India] and [Nepal].", ["India", "Nepal"]),
        ("A mine 30km SW Marrakesh", ["30km SW Marrakesh"]),
        ("[Kelso]'s island is cut off", ["Kelso"]),
        ("Hurricane [Florence] nears", ["Hurricane Florence"]),
    ],
)
def test_what_is_geocoded(world, marked, addresses):
    assert [row.address for row in rows(world, marked)] == addresses


@pytest.mark.parametrize(
    "text",
    [
        "we had to go for a nice turkey sandwich on china plates while reading",
        "HELP US, THE CAR IS IN WATER AND JACKSON CAN NOT GET OUT OF IT",
        "see http://example.org/kerala or ask @nepal_news and bob@texas.gov",
        "#HurricaneFlorence #love #police #hope #news #2018 #chad #Harvey",
        "parked on houston street by the colorado river",
        "walls fell in the medina",
        "para los que vamos como siempre",
    ],
)
def test_ordinary_words_are_not_read_as_places(world, text):
    assert rows(world, text) == []


@pytest.mark.parametrize(
    "words",
    [
        "12 km up the river from",
        "hundreds of miles north of",
        "80 km by road from",
        "30 km north and 10 km east of",
        "900 m north, then 500 m east of",
        "1 km east, 3 km north and 2 km east of",
    ],
)
def test_a_distance_that_is_not_understood_costs_the_point(world, words):
    assert [row.match.status for row in rows(world, f"Seen {words} [Gao].")] == ["U"]


@pytest.mark.parametrize(
    ("marked", "primary"),
    [
        ("[GENEVA] - Floods killed 40 in [Beira], [Mozambique].", "Beira, Mozambique"),
        ("[Ankara] sends rescuers to [Adiyaman].", "Adiyaman"),
        ("Returnees from [Pakistan] and [Iran] died in [Kunar].", "Kunar"),
        ("KABUL (Agency) - It struck 27 km east of [Jalalabad].", "27 km east of Jalalabad"),
        ("[Tokyo] sends aid to [Nepal].", "Nepal"),
        ("[Canada] pledges $10 million as [Haiti] recovers.", "Haiti"),
        ("[Poland] offers pumps for homes in [Zzyzxa].", "Zzyzxa"),
        ("[Zzyzxa] and [Nepal] are flooded.", "Nepal"),
        ("[Nepal] mourns; [Pokhara] is cut off.", "Pokhara"),
        ("[Kerala] floods: [Wayanad] is cut off.", "Wayanad"),
        ("[Oslo] sends tents to [Kelso] and to [Longview].", "Kelso"),
    ],
)
def test_a_finer_place_is_primary_only_if_it_agrees(world, marked, primary):
    assert [row.address for row in rows(world, marked) if row.is_primary] == [primary]


@pytest.mark.parametrize(
    ("marked", "addresses"),
    [
        ("Antigonish needs pumps", ["Antigonish"]),
        ("Pictou and Stellarton are dark", ["Pictou", "Stellarton"]),
        ("A slide 9 km north of Antigonish", ["9 km north of Antigonish"]),
        ("[OSLO] - Crews reached Antigonish", ["OSLO", "Antigonish"]),
        ("[Antigonish Road] is shut. Antigonish needs pumps", ["Antigonish Road", "Antigonish"]),
        ("[Antigonish town hall] near [Halifax]", ["Antigonish town hall", "Halifax"]),
        ("Elbistan needs pumps", []),
        ("Antigonish says that all is well", []),
        ("Ann Pictou rowed home. Pictou is safe.", []),
        ("The Bank of Antigonish is shut, as is Pictou street", []),
        ("Pictou rowed home in [Halifax]", ["Halifax"]),
    ],
)
def test_a_run_bears_out_names_that_the_model_overlooked(world, marked, addresses):
    others = ["[Nova Scotia]", "[Dartmouth] and [Halifax]", "[Truro], [Nova Scotia]"] * 10
    found = rows_in_run(world, marked, others)
    assert [row.address for row in found] == addresses
    assert {row.match.region for row in found if row.is_primary} <= {"Nova Scotia"}


@pytest.mark.parametrize(
    ("marked", "title"),
    [
        ("The Pakistani city of [Hyderabad] is flooded", "Hyderabad, Sindh, Pakistan"),
        ("Riots in the northern Lebanese port city of [Tripoli]", "Lebanon"),
        ("Fire in the Canadian city of [London]", "Ontario, Canada"),
        ("Fire in the [US] state of [Georgia]", "Georgia, United States"),
        ("Aid from the Somali community of [Dayton]", "United States"),
        ("A mine 9 km north of the Chilean town of [Santo Domingo]", "Valparaíso, Chile"),
        ("Fire in the New Zealand town of [Hastings]", "New Zealand"),
        ("Rain on the French island of [Reunion]", "Reunion"),
        ("Floods in the Kurdish city of [Erbil]", "Iraq"),
    ],
)
def test_a_countrys_adjective_binds_a_name(world, marked, title):
    (row,) = rows(world, marked)
    assert row.match.address.endswith(title)


def test_a_namesake_in_another_country_than_the_adjectives_gets_no_point(world):
    assert [row.match.status for row in rows(world, "the Greek town of [Mati]")] == ["U"]


def test_a_run_about_many_places_bears_out_no_name(world):
    others = [f"[{name}]" for name in "Perth Lima Oslo Kobe Goma Cali Leeds Halifax".split()] * 3
    assert rows_in_run(world, "Antigonish needs pumps", others) == []


@pytest.mark.parametrize("piece", ["[Gao], ", "#a1", "north ", "1 ", "5 km of [Gao] ", "a.", "in "])
def test_time_grows_no_faster_than_the_text(world, piece):
    started = time.process_time()
    rows(world, piece * 5000)
    assert time.process_time() - started < 10


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("Rescuers reached Arden.", Cue.SCENE),
        ("Tents were sent to the Arden.", Cue.SCENE),
        ("Arden needs tents.", Cue.NONE),
        ("Arden will send tents.", Cue.ORIGIN),
        ("Crews from New Orla, Vale and Arden came.", Cue.ORIGIN),
        ("ORLA/ARDEN, 2 May (Agency) - A flood.", Cue.DATELINE),
    ],
)
def test_what_a_sentence_says_of_a_place(text, cue):
    start = text.lower().index("arden")
    assert cue_of(text, (start, start + 5)) == cue
