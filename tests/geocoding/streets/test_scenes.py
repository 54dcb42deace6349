"""Which of a report's addresses is the scene, and which town it is in."""

import pytest

from ner_tools import extract_entities_using_deep_learning, geocode_entities

from ...helpers import line, read_rows, write_texts
from .test_forms import ABROAD
from .test_texts import placed, primary
from .towns import build, gap, opened, road

SCENE, OTHER = "212 Alder St", "150 Birch Ave"


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    "text",
    [
        "DOVER POLICE DEPARTMENT\n{other}\nFor release\n\nOfficers responded to {scene} at noon.",
        "North Station\n{other}\n(555) 555-0100\n\nA man waved a knife at {scene}.",
        "Police arrested Jo Bo, 34, at {other}. The arrest stems from a shooting at {scene}.",
        "He was taken into custody without incident at {other}. It happened at {scene}.",
        "They arrested the robbery suspect at {other}. He had robbed a shop at {scene}.",
        "Jo Bo, 44, of {other}, was struck while crossing at {scene}.",
        "A man walked into Mercy Hospital at {other} with a wound. He was shot at {scene}.",
        "Officers responded to {other}. The victim said she had been robbed at {scene}.",
        "A nurse was assaulted at the hospital at {scene}. He was arrested at {other}.",
        "RP calling from {other} sts she was assaulted at {scene}.",
        "Medics staged at {other}. Pt down inside {scene}.",
        "Officers recovered a stolen car at {other}. It was taken in a carjacking at {scene}.",
        "They fled to {other} after robbing a shop at {scene}.",
        "Officers tried to stop a car at {scene}. The driver fled and crashed at {other}.",
        "This is similar to a robbery at {other}. Monday's robbery occurred at {scene}.",
        "She was followed from {other} and lost her bag outside {scene}.",
        "A vigil will be held at {other} for the cyclist killed at {scene}.",
        "Arrest location: {other}\nOffense location: {scene}",
        "Officers responded to {scene} for an alarm. At dawn a burglary occurred at {other}.",
        "Officers responded to {scene}. They learned the getaway car was stolen from {other}.",
        "The van turned at {other} after it clipped a fence at {scene}.",
        "Theft: Jo Bloggs, {other}, reported that her purse was taken from a cart at {scene}.",
        "Caller: Jo Bo, {other}. Issue: mattress dumped behind {scene}.",
        "RP: Jo Bo, {other}. RP states loud music is coming from {scene}.",
        "The owner of {other} complains that tenants at {scene} leave bins out.",
        "He gave an address of {other}. He was seen hiding razors in his coat at {scene}.",
        "He was identified as Jo Bo, {other}. I had stopped him for speeding at {scene}.",
        "I went to {other}. He said his van was broken into while it stood at his job, {scene}.",
        "I responded to {other}. She said she left a phone at {scene} and someone took it",
        "Officers were sent to {other}. Detectives found a crime scene at {scene}.",
        "Officers on patrol near {other} heard gunfire. They found a man shot at {scene}.",
        "Smoke was seen from {other} as a barn burned at {scene}.",
        "Two weeks after a stabbing at {other}, there was more. A man was shot at {scene}.",
        "Corner Market, {scene}, reported a theft by a man who lives at {other}.",
        "A jury at the Hall of Justice, {other}, convicted him of second-degree murder at {scene}.",
        "He was in federal court at {other} on counts of arson. They stem from a fire at {scene}",
        "Crews were sent to {other} for smoke. The fire was actually behind {scene}.",
        "Police first said it happened at {other}. They later corrected the location to {scene}.",
        "Someone stole mail from {scene}.",
        "A man was robbed on Monday. Police said two men approached him at {scene}.",
        "A man was stabbed on Monday. He told police that two men followed him to {scene}.",
        "A burglary was reported. Police said the suspect climbed through a window at {scene}.",
        "A robbery was reported. The suspect was wearing a mask as he neared the till at {scene}.",
        "A car was stolen overnight. It had been parked for two days at {scene}.",
        "A man was shot on Monday. Officers gave him first aid at {scene}.",
        "A man was robbed at a store. The clerk at {scene} gave a description.",
        "A woman was assaulted in a parking lot. She had parked at {scene}.",
        "A burglary was reported on Monday. A window was busted at {scene}.",
        "Vandalism was reported on Monday. A sign was taken down at {scene}.",
        "A fight broke out on Monday. Officers show up at {scene}.",
        "Police want information about a package that was left at {scene}.",
        "A man was hurt on Friday. He was taken to hospital after a fall at {scene}.",
        "A man was stabbed on Friday. He was found on the sidewalk at {scene}.",
        "Someone poisoned a dog at {scene}. Last spring a cat was shot at {other}.",
        "A woman had dinner at {other}. She was robbed at {scene}.",
        "Name: Jo Bo\nAddress: {other}\n\nA bicycle was stolen at {scene}.",
        "The victim left a bar at 110 Alder St. She was robbed at {scene}.",
        "A driver menaced a cyclist at {scene}. He sped away and hit a pole at {other}.",
        "Officers responded to {scene} for a crash. The car had been stolen from {other}.",
        "Officers were sent to {scene}. He is on parole for a theft that happened at {other}.",
        "Officers responded to {scene}. The owner said a shop at {other} was robbed in June.",
        "A man walked into the police station at {scene} and smashed a window.",
        "A man was hurt in a crash. He was pulled from his car at {scene}.",
        "A house burned on Friday. Crews searched the building at {scene}.",
        "Shots fired\nOfficers recovered nine casings at {scene}.",
        "A driver was robbed while he towed a car at {scene}.",
        "A gunman robbed a market. He fled the shop at {scene}.",
        "The victim was taken to the hospital from {scene}, where he had been beaten.",
        "Officers responded to {other}. The caller reported a man breaking in at {scene}.",
        "Officers responded to {other}, where Jo said that a shop at {scene} was being robbed.",
        "Officers were sent to {other}. The correct address was {scene}.",
        "Jo took a phone report at {other}. A trailer was taken from a lot at {scene}.",
        "A shop was robbed on Friday. The suspect was inside the shop at {scene}.",
        "A man was stabbed on Friday. Officers found him at {scene}.",
        "Police found a man shot at {other}. They believe the shooting happened at {scene}.",
        "Jo Bo was last seen at {scene}. She is known to frequent the area of {other}.",
        "A man who lives at {other} was shot. He was at {scene} when someone opened fire.",
        "A chase that began at {other} ended in a crash at {scene}.",
        "A school at {other} was placed in lockdown. Shots had been fired near {scene}.",
        "A bicycle was stolen. It had been locked outside the clinic at {scene}.",
        "A neighbor at {other} heard glass break and saw two men entering {scene}.",
        "A jogger at {other} noticed a man lurking behind {scene}.",
        "A woman at {other} called to say that her home at {scene} had been burglarized.",
        "A clerk at {scene} said a man took beer and drove to {other}.",
        "Jo Bo terrorized his girlfriend at {scene}. She waited outside {other}.",
        "Tag comes back to {other}. Vehicle on its side at {scene}.",
        "R/O address {other}. Veh abandoned at {scene}.",
        "Correction not {other} should be {scene}",
        "{other} should read {scene}.",
        "No crime took place at {other}. The theft was at {scene}.",
        "The assault did not occur at {other}. It was at {scene}.",
        "He was picked up at {other} and driven to {scene}, where he was assaulted.",
        "A man was splashed at {scene}. He walked to {other}, where he collapsed.",
        "A man was robbed at Corner Fuel. The store is at {scene}.",
        "A fight began at a bar on Friday. Staff at Bo's, {scene}, described the men.",
        "A woman was robbed at a bus stop. She was near {scene} at the time.",
        "Robbery at Corner Fuel\nOn Friday a man walked into {scene} with a note.",
        "Engine 4 responded from quarters at {other} to {scene}. Crews found a fire.",
        "A woman hailed a cab at {other}. At {scene}, the driver robbed her.",
        "A van passed {other}. The van then struck a cyclist at {scene}.",
        "On my way past {other} I was told of a man with a knife at {scene}.",
        "She left her residence at {other}. A man exposed himself at {scene}.",
        "She withdrew cash at {other}. A man snatched the money at {scene}.",
        "Surveillance at {other} showed a man loitering outside {scene}.",
        "A firm with an office at {other} lost a trailer at {scene}.",
        "A boy who attends school at {other} was approached by a stranger at {scene}.",
        "A man in stolen boots was seen at {other}. A shop had been burgled at {scene}.",
        "She called from {other} to report a man in her garden at {scene}.",
    ],
)
def test_the_scene_is_primary(american, text, case):
    scene = primary(placed(american, case(text.format(scene=SCENE, other=OTHER))))
    assert (scene.address, scene.match.status) == (case(SCENE), "M")


@pytest.mark.parametrize(
    "text",
    [
        "He robbed a shop. He was arrested at {}.",
        "A shop was robbed on Friday. Deputies snagged him at {}.",
        "A shop was robbed on Friday. The robber was picked up at {}.",
        "A shop was robbed on Friday. The gunman went back to his apartment at {}.",
        "A man was shot at 90 Willow. He was found at {}.",
        "Anyone with information about the shooting at the park should come to {}.",
        "Jo Bo, 22, of {}, was charged with burglary.",
        "A man was stabbed on a bus. He was taken to Mercy Hospital, {}.",
        "Anyone who saw the theft may call or visit the police station at {}.",
        "A man was jailed for a knife attack.\nNorth County Police, {}",
        "A man was shot in a park. A friend drove the man to the hospital at {}.",
        "A man was shot in a park. He walked into the hospital at {} and said so.",
        "A wallet was stolen on the bus. The victim lives at {}.",
        "A clerk was robbed at Corner Fuel. A plate reader flagged the car at {}.",
        "A man was mugged outside a nightclub. He got a lift to {}.",
        "She came to Northern Station, {}, to report that her wallet was stolen on a bus.",
        "A woman was robbed on Sunday. A tip led to {}, where they took a man into custody.",
        "Two men fought in a park on Friday. One of them ran to a store at {}.",
        "A man was assaulted at an unknown location. He is now waiting at {}.",
        "She lives at {} and lost her purse somewhere downtown.",
        "He came to the station lobby at {} to report a theft on a bus.",
    ],
)
def test_another_place_alone_gives_no_primary_point(american, text):
    scene, other = placed(american, text.format(OTHER))
    assert (scene.is_primary, scene.address, scene.match.status) == (True, None, "N")
    assert (other.is_primary, other.address, other.match.status) == (False, OTHER, "M")


@pytest.mark.parametrize(
    "later", ["He had parked at {}.", "A second shooting was reported at {}.", "He fled to {}."]
)
def test_another_house_of_the_street_does_not_place_the_scene(american, later):
    scene, other = placed(american, "A man was shot at 9999 Alder St. " + later.format(SCENE))
    assert (scene.is_primary, scene.match.status, other.match.status) == (True, "U", "M")


def test_a_grid_address_that_the_locator_lacks_stays_the_scene(american):
    scene, other = placed(american, f"OD AT 450 N 900 E NARCAN GIVEN. MOTHER AT {OTHER.upper()}")
    assert (scene.address, scene.is_primary, scene.match.status) == ("450 N 900 E", True, "U")
    assert other.match.status == "M"


def test_a_building_that_is_named_like_a_street_is_not_the_scene(american):
    (scene,) = placed(american, f"Officers were called to Quarry Place, {SCENE}, at noon.")
    assert (scene.address, scene.match.status, scene.match.message) == (SCENE, "M", "")


def test_the_full_stop_of_a_street_type_ends_no_sentence_before_a_verb(american):
    for case in (str, str.upper, str.lower):
        (scene,) = placed(american, case(f"A resident of {SCENE}. reported a theft."))
        assert (scene.match.status, scene.match.message) == ("M", "")


@pytest.mark.parametrize(
    ("language", "street", "text"),
    [
        ("de", "Lärchenstraße", "Der Täter wurde in der {} 3 festgenommen. Tatort war die {} 12."),
        (
            "de",
            "Lärchenstraße",
            "In der {} 3 fanden Beamte ein Rad, das in der {} 12 gestohlen war.",
        ),
        ("de", "Lärchenstraße", "Er stellte in der {} 12 einen Schaden fest und ging zur {} 3."),
        ("es", "calle Alcázar", "Lo detuvieron en la {} 3 tras atracar un bar en la {} 12."),
        ("es", "Alcázar", "El juicio es en el número 3 de {}. Lo mató en el número 12 de {}."),
        ("pt", "Avenida Jacarandá", "A vítima, moradora da {}, 3, foi assaltada na {}, 12."),
        ("fr", "rue de l’Écluse", "Interpellé au 3 {}, il venait de braquer un bar au 12 {}."),
    ],
)
def test_the_scene_is_primary_in_other_languages(tmp_path, language, street, text):
    with opened(build(tmp_path, ABROAD[language][0])) as geocoder:
        assert "12" in primary(placed(geocoder, text.format(street, street))).address


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("CHICAGO (AP) - A man was robbed at {}.", "U"),
        ("Man robbed\nSAN JOSE, Calif. \u2014 It was at {}.", "U"),
        ("Weimar (ots) - A man was robbed at {}.", "U"),
        ("Georgetown police are investigating a shooting at {}.", "U"),
        ("Georgetown police seek a driver who hit a man at {} and fled.", "U"),
        ("A man was shot at {} in the Bronx.", "U"),
        ("CHICAGO: A man was robbed at {}.", "U"),
        ("A man was shot in Chicago, near {}.", "U"),
        ("A man was shot in Chicago Park at {}.", "M"),
        ("UPDATE - A man was robbed at {}.", "M"),
        ("Austin (victim) - was robbed at {}.", "M"),
        ("NORMAL - ALARM AT 212 ALDER ST", "M"),
    ],
)
def test_a_dateline_of_another_town_refuses_the_address(american, text, status):
    assert primary(placed(american, text.format(SCENE))).match.status == status


@pytest.mark.parametrize(
    "state", ["Wash.", "Fla.", "N.J.", "WA", "Oregon", "England", "Del.", "DE", "USA", "Jan. 5"]
)
def test_a_dateline_in_another_state_is_not_the_locators_town(tmp_path, state):
    street = line((-75.53, 39.158), (-75.52, 39.158))
    layer = [(street, {"street": "Alder St", "from": "200", "to": "299", "city": "Dover"})]
    with opened(build(tmp_path, layer)) as geocoder:
        text = f"DOVER, {state} - Dover police said a man was robbed at {SCENE}."
        status = primary(placed(geocoder, text)).match.status
    assert status == ("M" if state in ("Del.", "DE", "USA", "Jan. 5") else "U")


@pytest.mark.parametrize("gap_before", [", ", " "])
@pytest.mark.parametrize(
    ("town", "x", "y", "own", "other"),
    [
        ("Charleston", -81.63, 38.35, "West Virginia", "Virginia"),
        ("Richmond", -77.44, 37.54, "Virginia", "West Virginia"),
    ],
)
def test_a_state_of_two_words_is_read_whole(tmp_path, gap_before, town, x, y, own, other):
    fields = {"street": "Alder St", "from": "200", "to": "299", "city": town}
    with opened(build(tmp_path, [(line((x, y), (x + 0.01, y)), fields)])) as geocoder:
        found = geocoder.locate([[f"{SCENE}, {town}{gap_before}{each}"] for each in (own, other)])
    assert [match.status for (match,) in found] == ["M", "U"]


@pytest.mark.parametrize(
    ("after", "status"),
    [
        (", Kearney,", "U"),
        (" at Beatrice", "U"),
        (" in Trois-Rivières", "U"),
        (" Dubbo NSW 2830", "U"),
        (" (Chicago)", "U"),
        (" in Farville", "U"),
        (", Quorl, KS", "U"),
        (" at Walgreens", "M"),
        (", Johnston said,", "M"),
        (", Clifford, 34, said,", "M"),
        (", Nebraska 69101", "M"),
    ],
)
def test_another_town_after_an_address_in_a_sentence(american, after, status):
    text = f"Police were called to {SCENE}{after} after a theft."
    assert primary(placed(american, text)).match.status == status


@pytest.mark.parametrize(
    ("names", "text", "title"),
    [
        ("CR 21|CR 21A|Elm St", "SENT TO 50 CR 21 A CALLER ADV OF CATTLE", "50 CR 21"),
        ("CR 21|CR 21A|Elm St", "SENT TO 50 CR 21 A FOR CATTLE", "50 CR 21A"),
        ("Rue Verte|3e Avenue|Rue Haute", "Un vol a eu lieu au 50, 3e Avenue.", "50 3e Avenue"),
        ("Rue Verte|3e Avenue|Rue Haute", "Vol à l'angle des rues Verte et Haute.", "Rue Verte &"),
    ],
)
def test_where_a_name_ends_in_a_sentence(tmp_path, names, text, title):
    first, second, across = names.split("|")
    streets = [road(first, (0, 0), (200, 0), 1, 100), road(second, (0, 900), (200, 900), 1, 100)]
    with opened(build(tmp_path, [*streets, road(across, (50, -99), (50, 99))])) as geocoder:
        address = primary(placed(geocoder, text)).match.address
    assert address.removesuffix(f" {across}") == title


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("A man was shot at {} in downtown Lexington.", "U"),
        ("A man was shot at {} in northeast Lexington on Sunday.", "U"),
        ("A man was shot at {} on Saturday night in Lexington.", "U"),
        ("Crews went to {} in the City of Lexington for a fire.", "U"),
        ("A fire damaged a Lexington home at {}.", "U"),
        ("Lexington police are investigating a shooting at {}.", "U"),
        ("Police in Lexington are investigating a shooting at {}.", "U"),
        ("The Lexington Fire Department put out a fire at {}.", "U"),
        ("A man was shot at {} on Sunday, Lexington police said.", "U"),
        ("A man was killed in Lexington on Sunday. The shooting happened at {}.", "U"),
        ("Lexington RCMP are investigating a theft at {}.", "U"),
        ("Lexington police requested assistance with a robbery at {}.", "U"),
        ("Dawson County deputies responded to a shooting at {}.", "U"),
        ("A man was shot at {} in the Lexington area.", "U"),
        ("A man was shot at {} in the Lexington.", "M"),
        ("A man was shot at {} in Georgetown.", "M"),
        ("In Mount Pleasant, a man was shot at {}.", "M"),
        ("A man was shot at {} in Georgetown, Texas.", "U"),
        ("A man was shot at {} in Springfield.", "U"),
        ("Custer County deputies responded to a shooting at {}.", "M"),
        ("E1 gave mutual aid to Lexington for a fire at {}.", "U"),
        ("A man was shot at {} and died in Lexington.", "M"),
        ("A man was shot at {} today. In Lexington, a second man was held.", "M"),
        ("A man was shot at {}. Lexington police arrested a suspect.", "M"),
        ("Officers went to {} for a theft, and Lexington police came too.", "M"),
        ("Lexington police assisted at a fire at {}.", "M"),
        ("A Lexington man was robbed at {}.", "M"),
        ("A man who lives in Lexington was robbed at {}.", "M"),
        ("A car was stolen in Lexington. It crashed at {}.", "M"),
        ("A man was shot at {} on Friday in Lexington Plaza.", "M"),
        ("A burglary in progress at {}.", "M"),
        ("A man was shot in Lexington while walking near {}.", "U"),
        ("In Lexington, a man was shot. It happened at {}.", "U"),
        ("A man was shot at {} in the Oak Hill neighborhood in Lexington.", "U"),
        ("A suspect in a shooting in Lexington crashed at {}.", "M"),
        ("A man born in Lexington was robbed. It happened at {}.", "M"),
        ("A man was robbed at {} in SoMa.", "M"),
        ("On 9th Ave NE, officers saw a robbery at {}.", "M"),
    ],
)
def test_a_story_that_is_set_in_another_town_refuses_the_address(american, text, status, case):
    assert primary(placed(american, case(text.format(SCENE)))).match.status == status


def test_a_dateline_breaks_a_tie_unless_the_story_names_another_town(tmp_path):
    streets = [road("Mill Rd", (0, 0), (200, 0), 1, 100, city="Oberby")]
    streets += [road("Mill Rd", (9000, 0), (9200, 0), 1, 100, city="Underby")]
    streets += [road("Ash Rd", (9000, 500), (9200, 500), 1, 100, city="Underby")]
    with opened(build(tmp_path, streets)) as geocoder:
        (tied,) = placed(geocoder, "OBERBY - A fire at 50 Mill Rd.")
        (moved,) = placed(geocoder, "OBERBY - A shop in Underby burned. It was at 50 Mill Rd.")
        (seat,) = placed(geocoder, "OBERBY - A fire at 50 Ash Rd.")
        (desk,) = placed(geocoder, "CHICAGO (AP) - A shop in Underby burned at 50 Ash Rd.")
    assert gap(tied.match, 100, 0) < 5
    assert [each.match.status for each in (moved, seat, desk)] == ["T", "M", "M"]


def test_rematching_keeps_the_dateline_and_the_missing_scene(tmp_path):
    locator = build(tmp_path, [road("Mill Rd", (0, 0), (200, 0), 1, 100)])
    reports = write_texts(
        tmp_path / "reports",
        a="CHICAGO (AP) - A fire broke out at 50 Mill Rd.",
        b="He robbed a shop. He was arrested at 50 Mill Rd.",
    )
    first = extract_entities_using_deep_learning(
        reports, tmp_path / "a.csv", "street-addresses", in_locator=locator
    )
    for table in (first, geocode_entities(first, tmp_path / "b.csv", locator)):
        rows = [(r["Address"] or "", r["Status"], int(r["Is_primary"])) for r in read_rows(table)]
        assert rows == [("50 Mill Rd", "U", 1), ("", "N", 1), ("50 Mill Rd", "M", 0)]
