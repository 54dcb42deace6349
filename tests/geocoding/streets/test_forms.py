"""The forms of addresses that are read, and those that are refused."""

import pytest

from ...helpers import line, point
from .towns import build, gap, house, match_of, opened, road


def cases(table):
    """Read lines of `address | address … -> what it is matched as`."""
    lines = (each.strip().split(" -> ") for each in table.strip().splitlines())
    return [(address, title) for addresses, title in lines for address in addresses.split(" | ")]


AMERICAN_FORMS = """
    212 alder street | 212 ALDER | 0212 Alder St. | No. 212 Alder St -> 212 Alder St
    #212 Alder St -> 212 Alder St
    212 Alder St Apt 4 | Apt 4, 212 Alder St | Unit 4B 212 Alder St -> 212 Alder St
    212 Alder St #4 -> 212 Alder St
    4-212 Alder St | 4/212 Alder St | #1204 - 212 Alder St | 212-4 Alder St -> 212 Alder St
    212 Alder St 4B | 212 Alder St, 3rd floor | Flat 2, 212 Alder St, AB1 2CD -> 212 Alder St
    212 Alder St, Nebraska 69101 | 212 Alder St 69101-1234 | 212 Alder St, V6B 1A1 -> 212 Alder St
    7-Eleven, 212 Alder St | West High School at 212 Alder St | 212 Alder St (Bo's) -> 212 Alder St
    Birch Street Deli, 212 Alder St | 212 Alder St near Quince Rd | 212 Adler St -> 212 Alder St
    212 Alder St at 9th Ave | parking lot 212 Alder St | 212 Alder St - rear -> 212 Alder St
    212 Alder St APT#4 | U4/212 Alder St | 212 Alder St, 2 miles north of town -> 212 Alder St
    150 Foxglave Ln | 150 Foxglve Ln | 150 Foxxglove Ln -> 150 Foxglove Ln
    Alder St & Jupiper Ave -> Alder St & Juniper Ave
    I/F/O 212 Alder St -> 212 Alder St
    C/O Alder St & Juniper Ave | N/W/C Alder St and Juniper Ave -> Alder St & Juniper Ave
    34-XX Harlow Ave -> 34-00 block of Harlow Ave
    212 Alder St (Bo's) | 212 Alder St; rear | 212 Alder St, USA | 212 Alder St, LA -> 212 Alder St
    200s Alder St | 200'S ALDER ST | two hundred block of Alder St -> 200 block of Alder St
    Alder St jct Juniper Ave | ALDER ST XST JUNIPER AVE -> Alder St & Juniper Ave
    Alder St &amp; Juniper Ave | Alder St c/o Juniper Ave -> Alder St & Juniper Ave
    150 M.L.K. Jr. Dr | 150 ML King Dr -> 150 Martin Luther King Jr Dr
    150 Rev. Dr. Martin Luther King Jr Dr -> 150 Martin Luther King Jr Dr
    Alder St & Juniper Ave 69101 | 7-11 at Alder St & Juniper Ave -> Alder St & Juniper Ave
    ALDER ST & JUNIPER AVE BUS STOP | Alder St approaching Juniper Ave -> Alder St & Juniper Ave
    ALDER ST BTWN 9TH AVE - JUNIPER AVE -> Alder St between 09TH AVE and Juniper Ave
    212 Alder St (alley) -> 212 Alder St
    150 Eye St -> 150 I St
    1902, 212 Alder St | O/S 212 Alder St -> 212 Alder St
    200 blockof Alder St -> 200 block of Alder St
    204 Foxglove Ln -> near 204 Foxglove Ln
    US 12 EB Juniper Ave -> US Hwy 12 & Juniper Ave
    Alder St (W) near Juniper Ave -> Alder St & Juniper Ave
    Cedar Rd (S) & Juniper Ave -> S Cedar Rd & Juniper Ave
    212 ALDER ST (X-ST: 9TH AVE / JUNIPER AVE) | 212 ALDER ST DISTURBANCE -> 212 Alder St
    One Alder St -> 1 Alder St
    BLOCK 200 ALDER ST | 2 hundred block of Alder St -> 200 block of Alder St
    150 - 9 Ave -> 150 09TH AVE
    Alder St, Juniper Ave | Alder St j/w Juniper Ave -> Alder St & Juniper Ave
    Alder St (9th Ave to Juniper Ave) -> Alder St between 09TH AVE and Juniper Ave
    1,212 Alder St -> 1212 Alder St
    212½ Alder St | 212 1/2 Alder St | 212-1/2 Alder St | 212.5 Alder St -> 212½ Alder St
    212B Alder St | 212 B Alder St | 212-B Alder St -> 212B Alder St
    212-216 Alder St | 212-16 Alder St | 212 and 216 Alder St -> 212-216 Alder St
    12XX Alder St | 012XX ALDER ST | 12** Alder St | 12-- Alder St -> 1200 block of Alder St
    1,200 block of Alder St | 1200BLK ALDER | 1200-1299 Alder St -> 1200 block of Alder St
    1200 - 1299 BLOCK OF ALDER ST | Alder St, 1200 block -> 1200 block of Alder St
    1200-99 Alder St -> 1200 block of Alder St
    123X Alder St -> 1230-1239 block of Alder St
    unit block of Alder St | XX Alder St | 0 Block of Alder St -> 0 block of Alder St
    34-12 Harlow Ave | 3412 Harlow Ave -> 34-12 Harlow Ave
    85-080 Kalo Valley Rd -> 85-80 Kalo Valley Rd
    N1500 Marsh Rd | N 1500 Marsh Rd | 1500 Marsh Rd -> N1500 Marsh Rd
    W12N3500 Heron Dr | W12 N3500 Heron Dr -> W12N3500 Heron Dr
    150 E St | 150 E Street -> 150 E St
    150 East St -> 150 East St
    150 I Street -> 150 I St
    150 Ave. N -> 150 Avenue N
    150 Dogwood St., N.W. | 150 Dogwood Street Northwest | 150 NW Dogwood St -> 150 Dogwood St NW
    150 North Cedar Road | 150N Cedar Rd | 150 No. Cedar Rd -> 150 N Cedar Rd
    150 West Twenty-Second St | 150 W 22 St -> 150 W 22nd St
    150 W 22nd 1/2 St | 150 W 22½ St -> 150 W 22nd 1/2 St
    150 Ninth Avenue | 150 9th Av -> 150 09TH AVE
    150 Saint Elmo Bl -> 150 St. Elmo Blvd
    150 MLK Dr | 150 Dr. Martin Luther King, Jr. Drive -> 150 Martin Luther King Jr Dr
    150 POINTGANNET WY | 150 Pt Gannet Way -> 150 Point Gannet Way
    150 Lewis & Clark Trail -> 150 Lewis and Clark Trl
    150 Tamarack Ave -> 150 Tamarack
    150 US-12 | 150 Highway 12 | 150 U.S. Route 12 W -> 150 US Hwy 12
    150 CR 90 | 150 Co Rd 90 -> 150 County Road 90
    150 CTH BB | 150 Hwy BB -> 150 County Road BB
    500 S 700 E | 500S 700E | 500 South 700 East -> 500 S 700 E
    700 E 500 S -> 700 E 500 S
    I-90 & Juniper Ave | EB I- 90 at Juniper | Interstate 90/Juniper Ave -> I-90 & Juniper Ave
    012 & JUNIPER AVE | US 12 and Juniper -> US Hwy 12 & Juniper Ave
    12 ALDER ST & JUNIPER AVE | BB ALDER ST & JUNIPER AVE -> Alder St & Juniper Ave
    ALDER ST (2) & JUNIPER AVE (1) | NW corner of Alder and Juniper -> Alder St & Juniper Ave
    Cnr Alder St & Juniper Ave -> Alder St & Juniper Ave
    Alder St west of Juniper Ave | ALDER W/O JUNIPER -> Alder St W of Juniper Ave
    Motel 6 212 Alder St | Circle K 212 Alder St | Sunset Motel 212 Alder St -> 212 Alder St
    1/2 Alder St -> 2 Alder St
    212/216 Alder St -> 212-216 Alder St
    150 M L KING JR DR | 150 M.L. King Drive -> 150 Martin Luther King Jr Dr
    Alder St between 9th and Juniper -> Alder St between 09TH AVE and Juniper Ave
    Alder btwn 9th/Juniper -> Alder St between 09TH AVE and Juniper Ave
    Alder St from 9th Ave to Juniper Ave -> Alder St between 09TH AVE and Juniper Ave
    between 9th and Juniper on Alder St -> Alder St between 09TH AVE and Juniper Ave
    212 APT 305 ALDER ST | 212 #305 Alder St | 212, Unit 4B, Alder St -> 212 Alder St
    212 ALDER ST UPPR | 7-11 212 ALDER ST | 212 ALDER ST N BOUND -> 212 Alder St
    212 ALDER ST (9TH AVE/JUNIPER AVE) | 212 ALDER ST; X-ST 9TH AVE/JUNIPER AVE -> 212 Alder St
    200 b/o Alder St -> 200 block of Alder St
    Foxglove Lane | Foxglove Ln Bakery -> Foxglove Ln
"""


@pytest.mark.parametrize(("address", "title"), cases(AMERICAN_FORMS))
def test_american_forms(american, address, title):
    match = match_of(american, address)
    assert match.address == title, match
    assert match.radius > 0


@pytest.mark.parametrize(
    ("address", "said"),
    cases("""
    212 N Alder St -> "N Alder St"
    212 Alder St SE | 212 Alder St, SE -> SE"
    212 Alder Ct -> "Alder Ct"
    212 Alder St Extension -> Extension"
    212 Alder St Frontage Rd -> Frontage Rd"
    212 Old Alder St -> Old
    Alder Ct & Juniper Ave -> "Alder Ct"
    212 Alder St or 412 Alder St -> no role
    212 Alder St (200 ft east) -> "200 ft"
    150 South St NW | 150 Q St NW | 150 St NW | 150 Q Ave N -> locator has no
    150 Jupiper Ave | 150 Junipers Ave -> It has Juniper Ave
    212 Alder St off ramp -> "ramp"
    150 US 12 BUS | 150 US 12 Bypass | PO Box 212 Alder St | Engine 212 Alder St -> no role
    150 US 12W -> "W"
    150 US 12 NE -> NE
    150 US 12 Business -> "Business"
    Chicago, 212 Alder St -> another town
    402-212 Alder St | 150/550 Alder St -> Could be
    Alder St north of Juniper Ave | ALDER N/O JUNIPER -> does not run N of
    Motel 6 Alder St -> Motel 6
    Alder St 100' S of Birch Ave | 212, 1/2 Alder St -> no role
    212 & 612 Alder St -> "212"
    212 Alder St, Ohio -> not in Ohio
    5 miles from 212 Alder St -> reaches
    0 Alder St -> no number 0
    21O Alder St -> O Alder
    34-12 Alder St -> 34-12
    36-12 Harlow Ave -> 36-12
    W1500 Marsh Rd -> W1500
    212 5 Alder St -> "212"
    Apt 212 Alder St -> reaches
    150 I-90 -> no numbers
    mile marker 45 on Hwy 12 | Hwy 12 MM 45 -> mile 45
    Exit 45 Hwy 12 -> exit 45
    north of Alder St and Juniper Ave -> "north of"
    several blocks from 212 Alder St -> "several blocks"
    212 Alder St, 500 ft S of -> "500 ft"
    212 Alder St, KS 69101 -> not in Kansas
    212 Alder St, Canada | 212 Alder St, Bo's Diner, Canada -> not in CA
    212 Alder St, Kent County -> not in Kent County
    212 Alder St (Chicago) | 212 Alder St; Chicago -> another town
    212 or 612 Alder St | 212 Alder St or 612 -> "or 612"
    912, 212 Alder St | 5, 912, 212 Alder St | 5-912, 212 Alder St -> Could be 212 Alder St or 912
    1 212 Alder St -> no role
    Cedar Rd (W) & Juniper Ave -> Cedar Rd (W) does not meet
    Alder St (Chicago) & Juniper Ave -> another town
    Alder St (Old) & Juniper Ave -> no role
    212 Alder St Farville | 212 Alder St, Farville -> "Farville" is no town
    212 Alder St, two blocks away | 212 Alder St, a mile away -> no role
    120 Old Mill Rd -> "Old Mill Rd"
    120 Old Birch Ave -> "Old Birch Ave"
    212 Alder St, New Jersey -> not in New Jersey
    212N Alder St | 212W Alder St -> locator has no
    far from 212 Alder St | upstream of 212 Alder St -> no role
    a few blocks away from 212 Alder St -> no role
    Alder and 9 others -> "others"
    some miles outside Alder St & Juniper Ave -> "some miles"
    Dock 212 Alder St | Plot 212 Alder St -> 212" could
    Hangar 212 Alder St -> "Hangar 212"
    past 212 Alder St -> "past"
    between Alder St and Juniper Ave -> "between"
    3 blocks from Alder St and Juniper Ave -> "3 blocks"
    Alder St between Juniper and Birch Ave -> does not meet
    Alder St & Birch Ave -> does not meet
    Foxglove Ln at Quince Rd -> "Quince Rd"
    212 Alder St, Chicago | 212 Alder St, Portland 97201 -> another town
    212 Alder St, Portland, OR 97201 -> not in Oregon
    Alder St -> Set min_match_level
    150 Cedar Rd -> 150 N Cedar Rd or 150 S Cedar Rd
    150 Birch -> 150 Birch Ave or 150 Birch Ct
    Alder and Pike -> Alder St & N Pike St
    212 Alder St & Pike Pl -> Could be
    QUICKSHOP #212 ALDER ST -> Alder St reaches
    150 Cedar Rd N bound -> 150 N Cedar Rd or 150 S Cedar Rd
    Alder -> If it is Alder St, write that
    """),
)
def test_a_refusal_names_its_reason(american, address, said):
    match = match_of(american, address)
    assert match.longitude is None
    assert said in match.message


@pytest.mark.parametrize(
    ("address", "east", "north"),
    [
        ("34-50 Harlow Ave", 100, -1000),
        ("35-50 Harlow Ave", 300, -1000),
        ("85-1160 Kalo Valley Rd", 1160, -1300),
        ("12XX Alder St", 2500, 0),
        ("123X Alder St", 2470, 0),
        ("Alder St between 9th and Juniper", 700, 0),
        ("2 miles north of Alder St and Juniper Ave", 1000, 3219),
        ("Alder St 300 ft east of Juniper Ave", 1091, 0),
        ("Alder St & Juniper Ave, 300 ft east", 1091, 0),
        ("Alder St at Juniper Ave (0.5 miles west)", 195, 0),
        ("ALDER ST 300 FT E/O JUNIPER AVE", 1091, 0),
        ("ALDER ST 1000' E OF JUNIPER AVE", 1305, 0),
        ("ALDER ST 100'W/O JUNIPER AVE", 970, 0),
        ("Alder St east of Juniper Ave", 1200, 0),
        ("Alder St 1 mile east of 9th Ave", 2009, 0),
        ("CR 90 1/2 MI E OF 9TH AVE", 1205, 5700),
        ("County Road 90 about half a mile east of 9th Ave", 1205, 5700),
        ("JUNIPER S/O BIRCH AVE", 1000, 150),
        ("Alder St 305m east of Juniper Ave", 1305, 0),
    ],
)
def test_points(american, address, east, north):
    assert gap(match_of(american, address), east, north) < 15


ABROAD = {
    "es": (
        [
            road("Calle de Alcázar", (0, 0), (400, 0), 1, 100),
            road("Avenida General Olmo", (200, -200), (200, 200), 1, 100),
            road("Calle 26", (0, 900), (900, 900)),
            road("Paseo Adolfo López Ferrán", (0, 2000), (400, 2000), 1, 100),
            road("Calle Rosales, Los", (0, 2500), (400, 2500), 1, 100),
            road("Calle 26 Sur", (0, -900), (900, -900)),
            road("Carrera 7", (700, -1000), (700, 1000)),
            road("Carrera 26", (300, 800), (300, 1000)),
            road("Calle Cinco de Mayo", (0, 150), (400, 150), 1, 100),
        ],
        """
        C/ Alcázar 42 | Calle Alcazar, 42, 3º B | Cl. de Alcázar nº 42, 28014 -> Calle de Alcázar 42
        Avda. Gral. Olmo 8 | Av Olmo No. 8 piso 2 -> Avenida General Olmo 8
        Alcázar esquina con General Olmo | Alcázar y Olmo -> Calle de Alcázar & Avenida General Olmo
        Calle 26 con Carrera 7 | CL 26 X KR 7 | CL 26 KR 7 -> Calle 26 & Carrera 7
        Calle 26 Sur con Cra 7 -> Calle 26 Sur & Carrera 7
        Calle 26 # 7-45 | Cll 26 No. 7 - 45 | CL 26 7 45 -> near Calle 26 # 7-45
        Calle Alcázar, a la altura del número 42 -> Calle de Alcázar 42
        Calle Alcázar a la altura del 42 | C/ Alcázar 42, 2-B -> Calle de Alcázar 42
        C/ Alcázar 42, bajo B | CALL. ALCAZAR 42, portal 3, 2º dcha -> Calle de Alcázar 42
        calles Alcázar y General Olmo | Alcázar C/V Olmo -> Calle de Alcázar & Avenida General Olmo
        P.º López Ferrán 9 -> Paseo Adolfo López Ferrán 9
        Calle Los Rosales 9 -> Calle Rosales 9
        Calle 5 de Mayo 12 -> Calle Cinco de Mayo 12
        Calle 26A con Carrera 7 | Carrera 7 con Calle 26 A -> None
        Carrera 26 con Carrera 7 | Plaza Alcázar 42 -> None
        Calle Alcázar Viejo 42 | Avenida Alcázar 42 | Calle Alcázar km 42 -> None
        """,
    ),
    "pt": (
        [
            road("Rua Coronel Luís Taquara", (0, 0), (900, 0), 1, 900),
            road("Avenida Jacarandá", (200, -200), (200, 200), 1, 400),
            road("Rua Vinte e Quatro de Abril", (0, 150), (400, 150), 1, 400),
            road("Rua E", (0, 900), (400, 900), 1, 400),
            road("Rua Pinho e Prado", (0, -150), (400, -150), 1, 400),
        ],
        """
        R CEL LUIZ TAQUARA & AV JACARANDA -> Rua Coronel Luís Taquara & Avenida Jacarandá
        Rua Luís Taquara esquina com R. Jacarandá -> Rua Coronel Luís Taquara & Avenida Jacarandá
        Av. Jacarandá, 120 - apto 301 -> Avenida Jacarandá 120
        Av Jacarandá nº 120 - Glória, CEP 90010-150 -> Avenida Jacarandá 120
        R. 24 de Abril, 50 -> Rua Vinte e Quatro de Abril 50
        R PINHO E PRADO E AV JACARANDA -> Rua Pinho e Prado & Avenida Jacarandá
        Rua D, 50 | Alto do Jacarandá, 120 -> None
        Rua Jacarandá, 120 | Rua General Luís Taquara, 5 | R. 25 de Abril, 50 -> None
        """,
    ),
    "fr": (
        [
            road("Rue de l'Écluse", (0, 0), (400, 0), 1, 100),
            road("Boulevard Saint-Aubin Est", (200, -200), (200, 200), 1, 100),
            road("Boulevard Saint-Aubin Ouest", (200, -900), (200, -500), 1, 100),
            road("Rue du 8 Mai 1945", (0, 950), (400, 950), 1, 100),
            road("3e Avenue", (0, 150), (400, 150), 1, 100),
        ],
        """
        12, rue de l’Écluse | 12 R DE L ECLUSE | 12 rue Ecluse, 75011 -> 12 Rue de l'Écluse
        12 bis rue de l'Écluse | 12bis, rue de l'Écluse -> 12 bis Rue de l'Écluse
        40 boul. St-Aubin O. -> 40 Boulevard Saint-Aubin Ouest
        4 rue du 8 Mai -> 4 Rue du 8 Mai 1945
        4 rue du 9 Mai -> None
        40, 3e avenue | 40 3ème Av. -> 40 3e Avenue
        angle rue de l'Écluse et bd St-Aubin -> Rue de l'Écluse & Boulevard Saint-Aubin Est
        12 impasse de l'Écluse | 40 boulevard Saint-Aubin -> None
        """,
    ),
    "de": (
        [
            road("Lärchenstraße", (0, 0), (400, 0), 1, 100),
            road("Alte Moosburger Straße", (200, -200), (200, 200), 1, 100),
            road("Anna-Falk-Weg", (0, 150), (400, 150), 1, 100),
            road("Am Anger", (0, -150), (400, -150), 1, 100),
            road("An der Tränke", (0, -900), (400, -900), 1, 100),
            road("Oberlindaer Straße", (0, -1200), (400, -1200), 1, 100),
            road("Straße des 9. Mai", (0, -600), (400, -600), 1, 100),
        ],
        """
        Laerchenstr. 12 | Lärchen-Straße 12, 2. OG | LÄRCHENSTRASSE 12/4 -> Lärchenstraße 12
        Lärchenstr.12a | Lärchenstraße 12 a -> Lärchenstraße 12A
        in der Alten Moosburger Str. 7 -> Alte Moosburger Straße 7
        Berta-von-Lärchenstraße 12 -> None
        Berta-Lärchenstraße 12 | Erfurt, Lärchenstraße 12 -> None
        Anna Falk Weg Nr. 3 | A.-Falk-Weg 3 -> Anna-Falk-Weg 3
        Am Anger 3 -> Am Anger 3
        A. d. Tränke 3 | A.d. Tränke 3 -> An der Tränke 3
        Am Anna-Falk-Weg 3 | Zur Lärchenstraße 3 | Oberlinda 3 -> None
        Str. des 9. Mai 3 -> Straße des 9. Mai 3
        Lärchenstraße Ecke Alte Moosburger Straße -> Lärchenstraße & Alte Moosburger Straße
        Lärchenweg 12 | Neue Moosburger Straße 7 | nördlich der Lärchenstraße -> None
        """,
    ),
}


@pytest.mark.parametrize("language", ABROAD)
def test_the_locator_reads_the_language_of_its_own_streets(tmp_path, language):
    streets, table = ABROAD[language]
    with opened(build(tmp_path, streets)) as geocoder:
        found = [(address, str(match_of(geocoder, address).address)) for address, _ in cases(table)]
    assert found == cases(table)


def test_a_street_may_be_named_like_a_type(tmp_path):
    streets = [road("Court St", (0, 0), (200, 0)), road("Elm St", (100, -99), (100, 99))]
    with opened(build(tmp_path, streets)) as geocoder:
        found = [match_of(geocoder, each).status for each in ("ELM AND COURT", "Oak Court & Elm")]
    assert found == ["M", "U"]


def test_names_that_are_cut_short(tmp_path):
    names = ["State Hwy 14", "US Hwy 15", "Highway A1A", "John F Kennedy Blvd", "Elm St"]
    streets = [road(name, (0, 900 * i), (200, 900 * i), 1, 100) for i, name in enumerate(names)]
    table = cases("""
        50 ST HWY 14 | 50 K-14 | 50 St. Rd. 14 -> 50 State Hwy 14
        50 A1A -> 50 Highway A1A
        50 JFK BLVD | 50 J F Kennedy Blvd -> 50 John F Kennedy Blvd
        50 Elm St Apt K-14 -> 50 Elm St
        50 K-15 | 50 ST HWY 15 | 50 A2A | 50 RFK Blvd | 50 JFK Ct | 50 N JFK Blvd -> None
        50 Oak St Hwy 14 | 50 R F Kennedy Blvd -> None
    """)
    with opened(build(tmp_path, streets)) as geocoder:
        assert [(each, str(match_of(geocoder, each).address)) for each, _ in table] == table


@pytest.mark.parametrize(
    ("address", "easts"),
    [("Alder St west of Juniper Ave", (400, 1000)), ("150 to 550 Alder St", (300, 1100))],
)
def test_the_radius_of_a_stretch_holds_both_its_ends(american, address, easts):
    match = match_of(american, address)
    assert match.level == "block"
    assert all(gap(match, east, 0) < match.radius + 5 for east in easts)


@pytest.mark.parametrize(
    ("longitude", "latitude", "address"),
    [(-112.5, 52.0, "402-250 Elm St"), (146.0, -35.0, "402/250 Elm St")],
)
def test_a_flat_comes_first_where_that_is_the_custom(tmp_path, longitude, latitude, address):
    ends = (longitude, latitude), (longitude + 0.02, latitude)
    streets = [(line(*ends), {"street": "Elm St", "from": "1", "to": "500"})]
    with opened(build(tmp_path, streets)) as geocoder:
        assert match_of(geocoder, address).address == "250 Elm St"


@pytest.mark.parametrize(
    ("address", "title"),
    [
        ("212 Elm St, Golden Dragon", "212 Elm St"),
        ("212 Elm St, Maria Lopez", "212 Elm St"),
        ("212 Elm St Maverik", "212 Elm St"),
        ("212 Elm St, Attn Robert Lane", "212 Elm St"),
        ("212 Elm St (308) 555-0142", "212 Elm St"),
        ("212 Elm St, Oberby 3", "212 Elm St"),
        ("212 Elm St, Quorl Lake", None),
        ("212 Elm St, Quorl Bix, Kansas", None),
        ("212 Elm St, Broken Bowe", None),
        ("212 Ash Circle SE", "212 ASH CI SE"),
        ("212 Ash Crescent SE", "212 ASH CR SE"),
        ("212 Ash Gate SE", "212 ASH GA SE"),
        ("212 Yew Circle SE", None),
        ("212 B 71 St", None),
        ("212B 71 St", "212B 71 St"),
        ("212 E 21st South", "212 E 2100 S"),
        ("2100 S 700 E", "E 2100 S & S 700 E"),
    ],
)
def test_neighbouring_words_and_local_forms(tmp_path, address, title):
    names = "Elm St|ASH CI SE|ASH CR SE|ASH GA SE|YEW CR SE|71 St|Beach 73 St|E 2100 S".split("|")
    streets = [
        road(name, (0, 900 * i), (400, 900 * i), 1, 400, city="Oberby")
        for i, name in enumerate(names)
    ]
    streets.append(road("S 700 E", (300, 6000), (300, 6600), 1, 400, city="Oberby"))
    with opened(build(tmp_path, streets)) as geocoder:
        match = match_of(geocoder, address)
    assert (match.status, match.address) == ("M" if title else "U", title)


def test_address_points_alone_give_crossings_and_blocks(tmp_path):
    points = [
        house(100 + 2 * i + side, street, 10 + 25 * i, north + 50 * side - 25)
        for street, north in (("Alder St", 0), ("Birch St", 100))
        for i in range(20)
        for side in (0, 1)
    ]
    points += [house(2 * i, "Cedar Ave", 235 + 50 * (i % 2), -60 - 20 * i) for i in range(1, 12)]
    with opened(build(tmp_path, points)) as geocoder:
        assert gap(match_of(geocoder, "Alder St / Cedar Ave"), 260, 0) < 30
        assert gap(match_of(geocoder, "1XX Alder St"), 247, 0) < 5
        assert match_of(geocoder, "Alder St / Birch St").status == "U"
        assert match_of(geocoder, "142 Alder St").address == "near 142 Alder St"


def test_one_number_on_two_nearby_pieces_of_a_road_is_a_vague_match(tmp_path):
    pieces = [road("Mill Rd", (east, 0), (east + 100, 0), 1, 100) for east in (0, 300)]
    pieces += [road("Quay St", (east, 500), (east + 100, 500), 1, 100) for east in (0, 3000)]
    with opened(build(tmp_path, pieces)) as geocoder:
        match = match_of(geocoder, "50 Mill Rd")
        assert match_of(geocoder, "50 Quay St").status == "T"
    assert (match.address, match.level) == ("near 50 Mill Rd", "block")
    assert max(gap(match, 50, 0), gap(match, 350, 0)) < match.radius


def test_a_town_or_a_postcode_holds_an_address(tmp_path):
    points = [
        house(5, "Mill Rd", 0, 0, city="Oberby", zip="11111"),
        house(5, "Mill Rd", 9000, 0, city="North Underby", zip="22222"),
        house(8, "Quay St", 9100, 0, city=None, zip=None),
    ]
    with opened(build(tmp_path, points)) as geocoder:
        for address in ("5 Mill Rd North Underby", "5 Mill Rd 22222", "North Underby, 5 Mill Rd"):
            assert gap(match_of(geocoder, address), 9000, 0) < 1
        assert gap(match_of(geocoder, "8 Quay St, North Underby"), 9100, 0) < 1
        assert match_of(geocoder, "5 Mill Rd").message.endswith("Add the town or the postcode.")
        for town in ("Oberby", "Zürich", "Nowhereby", "Quorl Falls"):
            for comma in (",", ""):
                assert match_of(geocoder, f"8 Quay St{comma} {town}").status == "U"
        for remark in ("Walgreens", "Bo's", "Jo Bloggs", "rear", "yesterday"):
            assert match_of(geocoder, f"8 Quay St {remark}").status == "M"
        for postcode in ("33333", "Oberby 22222", "AB1 2CD"):
            assert match_of(geocoder, f"5 Mill Rd {postcode}").status == "U"


def test_a_branch_of_a_route_is_a_road_of_its_own(tmp_path):
    names = (
        "US Hwy 19|US Hwy 19 Bus|Old US Hwy 19|I-35 Svc Rd|State Loop 36|Pvt Rd 44|Concession 4 Rd"
    )
    streets = [
        road(name, (0, 900 * i), (200, 900 * i), 1, 100) for i, name in enumerate(names.split("|"))
    ]
    table = cases("""
        50 US 19 -> 50 US Hwy 19
        50 Business 19 | 50 BUS US 19 | 50 US-19 Business -> 50 US Hwy 19 Bus
        50 Old Hwy 19 -> 50 Old US Hwy 19
        50 IH 35 SVRD | 50 I-35 Frontage Rd -> 50 I-35 Svc Rd
        50 Loop 36 | 50 SL 36 -> 50 State Loop 36
        50 PR 44 | 50 Private Road 44 -> 50 Pvt Rd 44
        50 Concession Road 4 -> 50 Concession 4 Rd
        50 US 19 Bypass | 50 I-35 | 50 Spur 36 | 50 Hwy 36 | 50 Business 35 | 50 CR 44 -> None
    """)
    with opened(build(tmp_path, streets)) as geocoder:
        assert [(each, str(match_of(geocoder, each).address)) for each, _ in table] == table


def test_a_name_that_stands_for_no_name_gets_no_point(tmp_path):
    names = ["Unknown", "Private Drive", "Parking Lot", "Unnamed Street", "Park Lane"]
    streets = [road(name, (0, 900 * i), (200, 900 * i)) for i, name in enumerate(names)]
    with opened(build(tmp_path, streets)) as geocoder:
        assert "".join(match_of(geocoder, name).status for name in names) == "UUUUM"


def test_ranges_of_low_and_high_numbers_and_a_block_without_any(tmp_path):
    ranges = [(0, 200, 100), (400, 200, 200), (400, 600, 300), (800, 1000, 500), (1000, 1200, 700)]
    streets = [road("Elm St", (a, 0), (b, 0), low, low + 99) for a, b, low in ranges]
    with opened(build(tmp_path, streets)) as geocoder:
        near_one_end = match_of(geocoder, "210 Elm St")
        assert gap(match_of(geocoder, "400 block of Elm St"), 700, 0) < 5
        assert [match_of(geocoder, f"{n} block of Elm St").status for n in (600, 800)] == ["U", "U"]
    assert gap(near_one_end, 220, 0) < 5
    assert gap(near_one_end, 400, 0) < near_one_end.radius


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ((2119, 2129), "02129"),
        (("560001", "560008"), "560008"),
        (("100-0001", "100-0005"), "100-0005"),
        (("LS21 3AB", "LS21 9ZZ"), "LS219ZZ"),
        (("LS2 3AB", "LS21 9ZZ"), "LS21 1AA"),
        (("01313000", "01313900"), "01313-900"),
        (("3511AB", "3511ZZ"), "3511 ZZ"),
        (("8001 Oberby", "8902 Underby"), "CH-8902"),
    ],
)
def test_a_postcode_counts_in_full(tmp_path, stored, typed):
    points = [house(5, "Mill Rd", 9000 * i, 0, zip=code) for i, code in enumerate(stored)]
    with opened(build(tmp_path, points)) as geocoder:
        assert gap(match_of(geocoder, f"5 Mill Rd, {typed}"), 9000, 0) < 1


def test_every_town_and_district_of_an_address_counts(tmp_path):
    points = [
        house(5, "Mill Rd", 0, 0, post_town="Town of Leddon", locality="Otterby"),
        house(5, "Mill Rd", 9000, 0, post_town="Town of Leddon", locality="Wickby (Kent)"),
        house(8, "Quay St", 0, 900, post_town="Town of Leddon", locality="Otterby"),
    ]
    with opened(build(tmp_path, points)) as geocoder:
        for towns in ("Wickby, Leddon", "Leddon, Wickby", "Leddon-Wickby"):
            assert gap(match_of(geocoder, f"5 Mill Rd, {towns}"), 9000, 0) < 1
        for towns in (", Leddon, Wickby", " Wicby", " Farby KS"):
            assert match_of(geocoder, f"8 Quay St{towns}").status == "U"


def test_a_letter_makes_another_numbered_street_where_some_names_are_spanish(tmp_path):
    names = ["7th St", "Elm St", "Oak Ave", "Calle Roble", "County Road C"]
    streets = [road(name, (0, 900 * i), (200, 900 * i), 1, 100) for i, name in enumerate(names)]
    with opened(build(tmp_path, streets)) as geocoder:
        statuses = [match_of(geocoder, f"50 {each}").status for each in ("7 St", "7A St", "CR C-2")]
    assert statuses == ["M", "U", "U"]


def test_a_neighbour_that_the_data_stops_short_of_is_another_town(tmp_path):
    ends = (-123.1193, 49.2497), (-123.05, 49.2497)
    streets = [(line(*ends), {"street": "Elm St", "from": "1", "to": "5000"})]
    with opened(build(tmp_path, streets)) as geocoder:
        matches = [match_of(geocoder, f"4900 Elm St, {town}") for town in ("Vancouver", "Burnaby")]
    assert [match.status for match in matches] == ["M", "U"]


def test_a_town_may_have_the_name_of_a_state(tmp_path):
    ends = (-77.04, 38.896), (-77.02, 38.896)
    streets = [(line(*ends), {"street": "Elm St NW", "from": "1", "to": "500"})]
    with opened(build(tmp_path, streets)) as geocoder:
        for town in (", Washington, DC", " WASHINGTON DC 20001", ", Washington, D.C."):
            assert match_of(geocoder, f"50 Elm St NW{town}").status == "M"
        for town in (", Oregon", ", Washington, NJ", " Washington Iowa"):
            assert match_of(geocoder, f"50 Elm St NW{town}").status == "U"


@pytest.mark.parametrize(
    ("ends", "street", "own", "others"),
    [
        (
            (-51.2, -30.05),
            "Rua Verde",
            "RS|Rio Grande do Sul",
            "SP|PR|Bahia|Minas Gerais|Quorl - SP",
        ),
        ((144.96, -37.81), "Elm St", "VIC|Melbourne VIC", "WA|Melbourne QLD"),
    ],
)
def test_a_state_is_read_as_one_of_the_locators_country(tmp_path, ends, street, own, others):
    points = [(point(*ends), {"street": street, "number": "50"})]
    address = f"{street}, 50 -" if street.startswith("Rua") else f"50 {street},"
    with opened(build(tmp_path, points)) as geocoder:
        for states, status in ((own, "M"), (others, "U")):
            for state in states.split("|"):
                assert match_of(geocoder, f"{address} {state}").status == status, state


@pytest.mark.parametrize(
    ("after", "status"),
    [
        ("X-ST: 9th Ave / St Marys Rd", "M"),
        ("X-ST: 9th Ave N and Juniper", "M"),
        ("X-ST: 9th Ave / Juniper Ave Chicago", "U"),
        ("X-ST: 9th Ave / Juniper Ave N Chicago IL", "U"),
        ("Center TX", "U"),
    ],
)
def test_a_town_counts_after_cross_streets_or_under_a_venues_name(american, after, status):
    assert match_of(american, f"212 Alder St {after}").status == status


def test_a_numbered_district_of_a_city_that_the_data_does_not_name(tmp_path):
    ends = (-6.262, 53.333), (-6.242, 53.333)
    street = (line(*ends), {"street": "Elm Rd", "from": "1", "to": "99"})
    with opened(build(tmp_path, [street])) as geocoder:
        assert match_of(geocoder, "51 Elm Rd, Dublin 4").status == "M"


def test_a_few_tags_do_not_bound_a_town(tmp_path):
    streets = [
        (line((-77.04, 38.896), (-77.02, 38.896)), {"street": "Elm St", "from": 1, "to": 99})
    ]
    tagged = [
        (point(x, 38.91), {"number": "1", "street": "Oak St", "city": town})
        for x, town in ((-77.03, "Oberby"), (-76.99, "Washington"))
    ]
    with opened(build(tmp_path, streets, tagged)) as geocoder:
        assert match_of(geocoder, "50 Elm St, Washington").status == "M"
