"""The town and the scene of a story in Spanish, Portuguese, French or German."""

from contextlib import ExitStack

import pytest

from ...helpers import line
from .test_texts import placed, primary
from .towns import build, opened

# Fictional streets, in Zaragoza, Porto Alegre, Nantes and Jena.
CITIES = {
    "es": (-0.881, 41.651, "Calle Alcázar", "Avenida General Olmo", "Calle Toledo"),
    "pt": (-51.22, -30.033, "Rua Jacarandá", "Avenida Ipê Roxo", "Avenida Porto Alegre"),
    "fr": (-1.553, 47.217, "Rue des Tilleuls", "Avenue des Ormes", "Rue Haute"),
    "de": (11.586, 50.928, "Lärchenstraße", "Ulmenweg", "Eibengasse"),
}


@pytest.fixture(scope="module")
def geocoders(tmp_path_factory):
    with ExitStack() as stack:
        found = {}
        for language, (x, y, first, second, third) in CITIES.items():
            ends = {
                first: ((x - 0.01, y), (x + 0.01, y)),
                second: ((x, y - 0.01), (x, y + 0.01)),
                third: ((x + 0.008, y - 0.01), (x + 0.008, y + 0.01)),
            }
            layer = [
                (line(*ends[name]), {"street": name, "from": "1", "to": "100"}) for name in ends
            ]
            locator = build(tmp_path_factory.mktemp(language), layer)
            found[language] = stack.enter_context(opened(locator))
        yield found


def cases(table):
    return [tuple(row.strip().split(" ", 1)) for row in table.strip().splitlines()]


TOWNS = {
    "es": ("Zaragoza", "Alagón"),
    "pt": ("Porto Alegre", "São Leopoldo"),
    "fr": ("Nantes", "Couëron"),
    "de": ("Jena", "Bürgel"),
}


@pytest.mark.parametrize(
    ("language", "text"),
    cases("""
    es Un hombre fue apuñalado el lunes en {}, en la calle Alcázar 12.
    es Un hombre fue apuñalado anoche en {}. Los hechos ocurrieron en la calle Alcázar 12.
    es Un hombre resultó herido en {} tras una pelea en la calle Alcázar 12.
    es El robo fue en la calle Alcázar 12, en la localidad de {}.
    es El robo fue en la calle Alcázar 12, en el barrio de San Juan, en {}.
    es La Policía Local de {} investiga un robo en la calle Alcázar 12.
    es En {}, un ladrón robó un bar en la calle Alcázar 12.
    es {}. Un ladrón robó un bar en la calle Alcázar 12.
    pt Em {}, um homem foi assaltado na Rua Jacarandá, 12.
    pt Um homem foi assaltado na Rua Jacarandá, 12, em {}.
    pt Um homem foi assaltado na Rua Jacarandá, 12, no bairro Vila Nova, em {}.
    pt Um homem foi assaltado na Rua Jacarandá, 12, no centro de {}.
    pt Um homem foi morto a tiros na noite de sábado em {}. O crime ocorreu na Rua Jacarandá, 12.
    pt Os bombeiros de {} atenderam um incêndio na Rua Jacarandá, 12.
    fr Un incendie s'est déclaré lundi à {}, au 12 rue des Tilleuls.
    fr À {}, un bar a été cambriolé au 12 rue des Tilleuls.
    fr Un homme a été agressé samedi soir à {}. Les faits ont eu lieu au 12 rue des Tilleuls.
    fr Un vol a eu lieu au 12 rue des Tilleuls, sur la commune de {}.
    fr Un vol a eu lieu au 12 rue des Tilleuls, dans le quartier des Vignes, à {}.
    fr Les gendarmes de {} enquêtent sur un vol au 12 rue des Tilleuls.
    de {}. Am Montag wurde in der Lärchenstraße 12 ein Fahrrad gestohlen.
    de Am Montag wurde in {} in der Lärchenstraße 12 ein Fahrrad gestohlen.
    de Am Montag kam es in {} (Thüringen) in der Lärchenstraße 12 zu einem Einbruch.
    de Am Montag wurde in {} ein Fahrrad in der Lärchenstraße 12 beschädigt.
    de Am Montag wurde in {} eingebrochen. Tatort war die Lärchenstraße 12.
    de {}: Am Montag wurde in der Lärchenstraße 12 ein Fahrrad gestohlen.
    de Ein Mann ist am Montag in {} verunglückt. Er stürzte in der Lärchenstraße 12.
    de Die Polizei {} ermittelt nach einem Einbruch in der Lärchenstraße 12.
    """),
)
def test_a_story_that_is_set_in_another_town_refuses_the_address(geocoders, language, text):
    here, there = (
        primary(placed(geocoders[language], text.format(town))).match for town in TOWNS[language]
    )
    assert (here.status, there.status) == ("M", "U")
    assert "12" in here.address.split()


@pytest.mark.parametrize(
    ("language", "text"),
    cases("""
    es Un vecino de {} fue atracado en la calle Alcázar 12.
    es Un hombre que vive en {} fue atracado en la calle Alcázar 12.
    es Un hombre, nacido en {}, fue atracado en la calle Alcázar 12.
    es Un coche robado en {} chocó en la calle Alcázar 12.
    es Un coche fue robado en {}. Después chocó en la calle Alcázar 12.
    es El robo fue en la calle Alcázar 12 y el ladrón fue detenido en {}.
    es Los bomberos de {} colaboraron en un incendio en la calle Alcázar 12.
    pt Um homem que mora em {} foi assaltado na Rua Jacarandá, 12.
    pt Um carro roubado em {} capotou na Rua Jacarandá, 12.
    pt Um homem foi assaltado na Rua Jacarandá, 12, e socorrido em {}.
    fr Un homme domicilié à {} a été agressé au 12 rue des Tilleuls.
    fr Une voiture volée à {} a percuté un mur au 12 rue des Tilleuls.
    fr Un vol a eu lieu au 12 rue des Tilleuls. Le voleur a été arrêté à {}.
    de Ein in {} wohnhafter Mann wurde in der Lärchenstraße 12 beraubt.
    de Ein in {} gestohlenes Auto prallte in der Lärchenstraße 12 gegen eine Wand.
    de Ein Mann aus {} wurde in der Lärchenstraße 12 beraubt.
    de In der Lärchenstraße 12 wurde eingebrochen. Der Täter wurde in {} festgenommen.
    """),
)
def test_a_town_that_is_not_the_setting_changes_nothing(geocoders, language, text):
    scene = primary(placed(geocoders[language], text.format(TOWNS[language][1])))
    assert scene.match.status == "M"


@pytest.mark.parametrize(
    ("language", "text"),
    cases("""
    es Los vecinos de la calle Toledo 3 oyeron gritos. La pelea fue en la calle Alcázar 12.
    es Robaron un bar en la calle Alcázar 12. Poco después lo detuvieron en la calle Toledo 3.
    pt Moradores da Avenida Ipê Roxo, 3, viram o fogo. O incêndio foi na Rua Jacarandá, 12.
    pt Ele levou um celular na Rua Jacarandá, 12. Foi preso logo após na Avenida Ipê Roxo, 3.
    fr Il a arraché un sac au 12 rue des Tilleuls. Il a été interpellé peu après au 3 rue Haute.
    de Die Polizei nahm im Ulmenweg 3 einen Mann fest. Er hatte in der Lärchenstraße 12 gestohlen.
    pt Deu entrada baleado no Hospital, Avenida Ipê Roxo, 3. Foi atingido na Rua Jacarandá, 12.
    pt Dias depois do roubo na Avenida Ipê Roxo, 3, houve um assalto na Rua Jacarandá, 12.
    de Nachdem schon im Ulmenweg 3 ein Auto brannte, stand die Lärchenstraße 12 in Flammen.
    de Heute nahmen Beamte ihn im Ulmenweg 3 fest. Er soll in der Lärchenstraße 12 geraubt haben.
    de Er kam in die Notaufnahme im Ulmenweg 3. Ihm wurde in der Lärchenstraße 12 etwas entrissen.
    """),
)
def test_the_scene_is_primary(geocoders, language, text):
    assert "12" in primary(placed(geocoders[language], text)).address


def test_the_police_of_a_city_are_not_those_of_the_street_named_after_it(geocoders):
    text = "La policía de Toledo investiga un robo en la calle Alcázar 12."
    assert primary(placed(geocoders["es"], text)).match.status == "U"


def test_a_street_after_an_elided_article_is_a_cross_street(geocoders):
    text = "Un choc à l'angle de la rue des Tilleuls et de l'avenue des Ormes."
    scene = primary(placed(geocoders["fr"], text))
    assert scene.match.address == "Rue des Tilleuls & Avenue des Ormes"


def test_a_street_and_a_town_of_one_name_are_told_apart(geocoders):
    street = primary(placed(geocoders["es"], "Hubo un robo en Toledo esquina con Alcázar."))
    town = primary(placed(geocoders["pt"], "Houve um roubo na Rua Jacarandá, em Porto Alegre."))
    assert street.match.address == "Calle Toledo & Calle Alcázar"
    assert town.match.status == "U"
