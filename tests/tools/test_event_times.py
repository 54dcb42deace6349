import pickle
import random
import re
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ner_tools.core.errors import ParameterError
from ner_tools.core.progress import Reporter
from ner_tools.results.times import EventTime, EventTimes

FRIDAY = "2024-03-15 10:00"


def marked(text):
    """Split "robbed [on Monday]" into a text and its spans. Without brackets, all is a mention."""
    found = enumerate(re.finditer(r"\[.*?\]", text, re.DOTALL))
    spans = [(match.start() - 2 * i, match.end() - 2 * i - 2) for i, match in found]
    return re.sub(r"[\[\]]", "", text), spans or [(0, len(text))]


def read(text, reference=FRIDAY, order=None, zone="America/Chicago"):
    times = EventTimes(order, zone, None)
    times.note(*marked(text), reference)
    return times.resolve(*marked(text), reference)


def short(event):
    """Write 2024-03-12T22:00:00 as 03-12 22:00, and a range with a slash."""
    ends = [each[:16].replace("T", " ").removeprefix("2024-") for each in event[:2] if each]
    return "/".join(end.removesuffix(" 00:00") for end in ends)


def cases(table):
    rows = [line.split("|") for line in table.strip().splitlines()]
    return pytest.mark.parametrize(("text", "expected"), [(a.strip(), b.strip()) for a, b in rows])


@cases("""
    02/27/24 | 02-27
    7/4/98 | 1998-07-04
    9 Sept 17 | 2017-09-09
    Sep. 9, '17 | 2017-09-09
    09SEP2017 | 2017-09-09
    Sep-09-17 | 2017-09-09
    2017 Sep 9 | 2017-09-09
    20240301 | 03-01
    02272024 at 2215 hrs | 02-27 22:15
    at an unknown time on 3/12 | 03-12
    Tuesday afternoon at 0300 hours |
    March 12 at 3:15 |
    the twenty-first of February | 02-21
    the 12th day of March, 2021 | 2021-03-12
    the 13th | 03-13
    Tuesday the 12th | 03-12
    Tue 12 Mar | 03-12
    March 17 | 03-17
    on or about March 2 | 03-02
    last March | 2023-03-01
    this a.m. | 03-15 08:00
    overnight Monday into Tuesday | 03-11 22:00
    Oct 27 | 2023-10-27
    Feb. 3 of last year | 2023-02-03
    the 3rd of last month | 02-03
    December 7, 1941 at 7:55 am | 1941-12-07 07:55
    Christmas Eve | 2023-12-24
    March 2023 | 2023-03-01
    Friday | 03-15
    last Friday | 03-08
    this past Wednesday | 03-13
    next Monday | 03-18
    Tuesday of last week | 03-05
    Thurs. evening | 03-14 19:00
    early Tuesday morning | 03-12 03:00
    the early morning hours of 3/12 | 03-12 03:00
    earlier today | 03-15
    overnight | 03-14 22:00
    the night before last | 03-13 22:00
    thirty-one days ago | 02-13
    a week ago | 03-04
    about an hour ago | 03-15 09:00
    45 mins ago | 03-15 09:15
    over the weekend | 03-09/03-10
    March 3, 2145 hours | 03-03 21:45
    March 3, 0715 | 03-03 07:15
    3 March 2020 hrs | 03-03 20:20
    Mar 3, 2021, 1414 | 2021-03-03 14:14
    8:20 March 3, 2021 | 2021-03-03 08:20
    yesterday 2015 | 03-14 20:15
    yesterday at 845pm | 03-14 20:45
    yesterday at 8.45 p.m. | 03-14 20:45
    yesterday at 8:45p | 03-14 20:45
    yesterday at 8:45a.m. | 03-14 08:45
    yesterday at 18:45 PM | 03-14 18:45
    half past eight last night | 03-14 20:30
    5 o'clock yesterday afternoon | 03-14 17:00
    yesterday at 5 in the morning | 03-14 05:00
    12:30 this morning | 03-15 00:30
    Monday night at 12:30 | 03-12 00:30
    Monday night at 1 a.m. | 03-12 01:00
    Monday night at 11 | 03-11 23:00
    the night of March 11 at 2 am | 03-12 02:00
    Monday at 12 noon | 03-11 12:00
    Monday shortly before midnight | 03-11 23:59
    just after midnight on Monday | 03-11
    Monday night, just after midnight | 03-12
    3:37 AM | 03-15 03:37
    10:00 AM | 03-15 10:00
    10:01 AM | 03-14 10:01
    10:05 AM | 03-14 10:05
    around 10:05 AM | 03-15 10:05
    at approximatley 2310 hrs | 03-14 23:10
    9:15 | 03-15 09:15
    2024-03-12T22:10:05 | 03-12 22:10
    2024-03-13T03:10:00Z | 03-12 22:10
    2024-03-12T23:10-04:00 | 03-12 22:10
    130310Z MAR 24 | 03-12 22:10
    13 March at 0310 UTC | 03-12 22:10
    13 March 05:10 GMT+2 | 03-12 22:10
    March 12, 10:10 pm CST | 03-12 22:10
    March 12, 11:10 pm EDT | 03-12 22:10
    March 12 - 10:10 pm | 03-12 22:10
    2024-03-12 23:10:00-04:00 | 03-12 22:10
    13/0310Z | 03-12 22:10
    130310ZMAR24 | 03-12 22:10
    122210L MAR 24 | 03-12 22:10
    March 12, 7:10 pm AKDT | 03-12 22:10
    nine thirty p.m. Monday | 03-11 21:30
    ten past six this morning | 03-15 06:10
    24/7 |
    twenty to four on Tuesday afternoon | 03-12 15:40
    the overnight hours of Tuesday morning | 03-12 03:00
    the week of March 4 | 03-04
""")
def test_english(text, expected):
    assert short(read(text)) == expected


@cases("""
    el 3 de marzo de 2021 a las 19:30 horas | 2021-03-03 19:30
    ayer | 03-14
    el pasado 3 de febrero | 02-03
    anoche a las once y media | 03-14 23:30
    el martes por la mañana | 03-12 08:00
    la madrugada del miércoles 13 de marzo | 03-13 03:00
    el viernes pasado a las 5 de la tarde | 03-08 17:00
    hace dos días | 03-13
    a las 9 y 20 de la noche de ayer | 03-14 21:20
    entre las 9 y 11 de la noche de ayer | 03-14 21:00/03-14 23:00
    11 de marzo del año en curso | 03-11
    5 ago 2023 | 2023-08-05
    no dia 11 às dez da noite | 03-11 22:00
    le 4 mars à 21h jusqu'au lendemain 6h | 03-04 21:00/03-05 06:00
    mañana | 03-16
    el 03/02/2024 | 02-03
    del 3 al 5 de marzo | 03-03/03-05
    entre las 22:00 y las 23:30 horas del lunes | 03-11 22:00/03-11 23:30
    la noche del sábado al domingo | 03-09 22:00
    1º de março de 2021 | 2021-03-01
    ontem às 19h30 | 03-14 19:30
    na noite de terça-feira, por volta das 21h | 03-12 21:00
    na manhã desta quinta-feira (14) | 03-14 08:00
    há três dias | 03-12
    12 dez 2023 | 2023-12-12
    3 mars 2024 | 03-03
    am Montag, 04.03 | 03-04
    am Montag, 10.03 Uhr | 03-11 10:03
    gestern Vormittag um 12.15 Uhr | 03-14 12:15
    ayer a las 12 de la mañana |
    ontem às dez para as nove da noite |
    lundi pendant 14h |
    le 1er février 2024 à 7 h 05 | 02-01 07:05
    hier soir vers 22 heures | 03-14 22:00
    avant-hier | 03-13
    mardi dernier en fin d'après-midi | 03-12 15:00
    il y a deux jours | 03-13
    dans la nuit de mardi à mercredi, vers 3h | 03-13 03:00
    lundi de 18h à 20h | 03-11 18:00/03-11 20:00
    cette nuit | 03-14 22:00
    12. November 2023 | 2023-11-12
    am 01.02.2024 gegen 1.05 Uhr | 02-01 01:05
    am 12.03. um 19 Uhr | 03-12 19:00
    Dienstagmorgen | 03-12 08:00
    gestern Abend gegen halb neun | 03-14 20:30
    heute Morgen kurz vor 7 Uhr | 03-15 07:00
    vor drei Tagen | 03-12
    in der Nacht zum Donnerstag gegen 1.30 Uhr | 03-14 01:30
    in der Nacht von Samstag auf Sonntag | 03-09 22:00
    vom 11.03.2024, 17.00 Uhr bis zum 12.03.2024, 6.30 Uhr | 03-11 17:00/03-12 06:30
    11./12.03.2024 | 03-11/03-12
    Montag von 08:00 - 14:00 Uhr | 03-11 08:00/03-11 14:00
""")
def test_other_languages(text, expected):
    assert short(read(text)) == expected


@cases("""
    between 10 pm and 6 am | 03-14 22:00/03-15 06:00
    between 8 am and 5 pm | 03-14 08:00/03-14 17:00
    Monday between 10 pm and 6 am | 03-11 22:00/03-12 06:00
    between 10 pm and 6 am on Tuesday | 03-11 22:00/03-12 06:00
    between 10 pm Monday and 6 am Wednesday | 03-11 22:00/03-13 06:00
    between 11 and 2 last night | 03-14 23:00/03-15 02:00
    Monday 9-11 pm | 03-11 21:00/03-11 23:00
    Monday from 11 to 1 pm | 03-11 11:00/03-11 13:00
    3/11/24 0800-1700 | 03-11 08:00/03-11 17:00
    3/11/24 2200 hrs - 3/13/24 0600 hrs | 03-11 22:00/03-13 06:00
    March 11 between 1900 and 2100 hours | 03-11 19:00/03-11 21:00
    between 9.30pm on 10 March and 6.45am the following day | 03-10 21:30/03-11 06:45
    Monday night at 1 am until 6 the next morning | 03-12 01:00/03-12 06:00
    between 8 am on Monday and 5 pm the same day | 03-11 08:00/03-11 17:00
    March 11-13 | 03-11/03-13
    March 11-13, 2021 | 2021-03-11/2021-03-13
    11-13 March 2021 | 2021-03-11/2021-03-13
    between March 11 and 13 | 03-11/03-13
    Dec. 30 to Jan. 2, 2022 | 2021-12-30/2022-01-02
    Saturday through Monday | 03-09/03-11
    Thursday to Monday | 03-07/03-11
    Sunday night into Monday morning | 03-10 22:00/03-11 08:00
    between last night and this morning | 03-14 22:00/03-15 08:00
""")
def test_ranges(text, expected):
    assert short(read(text)) == expected


@cases("""
    the weekend of March 9 | 03-09/03-10
    the weekend of March 10 | 03-09/03-10
    the weekend of March 8 | 03-08/03-10
    January to February 2024 | 01-01/02-29
    last week Monday to Wednesday | 03-04/03-06
    last year from March 3 to 5 | 2023-03-03/2023-03-05
    last month from the 3rd to the 5th | 02-03/02-05
    5 pm Monday, February 5 to 8 am Tuesday | 02-05 17:00/02-06 08:00
    February 5 to Wednesday |
    Tuesday from midnight to 6 am | 03-12/03-12 06:00
    dans la nuit du 11 au 12 mars | 03-11 22:00
    28 to 3 March | 02-28/03-03
    14 to 12 March |
    the night of 10-11 March at 11 pm | 03-10 23:00
    at 2 am on the night of 10-11 March | 03-11 02:00
    the night of 3/10 to 3/11 at 2 am | 03-11 02:00
    dans la nuit du 10 au 11 mars vers 3h | 03-11 03:00
    dans la nuit du 29 février au 1er mars vers 2h | 03-01 02:00
    en la noche del 10 al 11 de marzo, sobre las 23:00 | 03-10 23:00
    la madrugada del sábado al domingo | 03-10 03:00
    na madrugada de sábado para domingo, às 2h | 03-10 02:00
    from the night of March 10 until 6 am on March 11 | 03-10 22:00/03-11 06:00
    Monday and Tuesday | 03-11/03-12
    Monday and Thursday |
    Tuesday at 2:30 am and 4:30 pm |
""")
def test_the_ends_of_a_range_complete_each_other(text, expected):
    assert short(read(text)) == expected


@cases("""
    March 12 1000Z to March 14 | 03-12 05:00/03-14
    March 12 10 pm EDT to 11 pm PDT | 03-12 21:00/03-13 01:00
    March 12 10 pm EDT to 8 pm PDT | 03-12 21:00/03-12 22:00
    March 12 0200Z-0400Z | 03-11 21:00/03-11 23:00
    March 12 10 pm local time to 0600Z | 03-12 22:00/03-13 01:00
    11 March at 04:17 local time (09:17 UTC) | 03-11 04:17
    11 March at 04:17 local time (01:17 UTC) |
    Tuesday morning UTC |
    Robbed [Tuesday at 5 pm] PT, he said | 03-12 19:00
    Robbed [Tuesday at 5 pm] Eastern Avenue was shut | 03-12 17:00
    Robbed [Tuesday at 17:00] UTC +3, he said | 03-12 09:00
    Robbed [Tuesday at 5 PM] WAT, he said | 03-12 11:00
    Robbed [Tuesday at 17:00 WAT] when he left | 03-12 11:00
    Robbed at [1700 hrs] (EAT) on Tuesday | 03-12 09:00
    Robbed [Tuesday at 17:00] XYT when he left |
    Robbed [Tuesday 5 pm WAT to 8 pm EAT] |
    ROBBED [TUESDAY AT 1700 HRS] WAT WHEN HE LEFT | 03-12 11:00
    ROBBED [TUESDAY AT 1700 HRS] WEST OF TOWN | 03-12 17:00
    Robbed [Tuesday at 17:00] XYT Tuesday |
    Robbed [Tuesday at 17:00] IRST when he left |
    [3/12/24 17:00] THEFT - wallet taken | 03-12 17:00
    On [3/12/24 at 1700 hrs] VICT stated | 03-12 17:00
    On [Tuesday at 5 pm] CDOT closed it | 03-12 17:00
    Volé [mardi à 1 heure] dans la rue | 03-12 01:00
    Fue [el martes a las 17:00] hora argentina |
    Fue [el martes a las 17:00], tiempo después huyó | 03-12 17:00
    On [Tuesday at 5 pm] SWAT officers came | 03-12 17:00
    On [Tuesday at 5 pm], MDOT crews came | 03-12 17:00
    On [Tuesday at 17:00] Closing Time 18:00 | 03-12 17:00
    On [Tuesday at 5 pm], SGT Roe came | 03-12 17:00
    On [Tuesday at 5 p.m.] This time he ran | 03-12 17:00
    Robbed [Tuesday at 5 pm] (Chicago time) | 03-12 17:00
    Robbed [Tuesday at 1700 hours] Central European Time |
    Volé [le 12 mars à 17h00] CET | 03-12 11:00
    Volé [le 12 mars à 17h00], heure de Kiev |
    Volé [le 12 mars à 17h00], heure de pointe | 03-12 17:00
    Fue [el 12 de marzo a las 17:00] hora de Lima |
    Fue [el 12 de marzo a las 17:00] hora local de la isla | 03-12 17:00
    Es war [am 12. März um 17 Uhr] Moskauer Zeit |
    Robbed [Tuesday at 5 pm] Kyiv time |
""")
def test_every_zone_is_used(text, expected):
    assert short(read(text)) == expected


@cases("""
    last year on March 3, 2023 | 2023-03-03
    last year on March 3, 2024 |
    last month on February 3 | 02-03
    last month on March 3 |
    last week on March 6 | 03-06
    last week on March 14 |
    last Tuesday, March 12 | 03-12
    last Tuesday, January 9 |
    next Tuesday, March 12 |
    Robbed next [March 3] |
    tonight, March 12 |
    the weekend of March 12 |
    Tuesday last weekend |
    Friday night |
    Robbed the [Tuesday] before last |
""")
def test_every_relative_word_is_checked(text, expected):
    assert short(read(text)) == expected


@pytest.mark.parametrize(
    "reference",
    """soon|3/15/2204|Mon 3/15/2024|3/15/2024 Mon|3/15/24 10:00 (Mon)|15.03.2024 Montag
    |2024-03-15 10:00 +0000 SAT|3/15/24 14:30 AM|3/15/24 10:00 (Kyiv time)""".split("|"),
)
def test_an_unreadable_reference_is_reported_even_if_it_is_not_needed(reference, log):
    times = EventTimes(None, "UTC", None)
    assert short(times.resolve(*marked("March 12, 2024"), reference)) == "03-12"
    times.resolve("No time is given.", [], reference)
    times.report(Reporter(log))
    assert "0 of 2 documents with a reference_date that cannot be read" in log.text("warning")


@cases("""
    Shots around [4:00 p.m]. Wednesday. The | 03-13 16:00
    On 3-[9-24, shortly before 11:00 pm], police | 03-09 23:00
    Robbed last [Friday] downtown | 03-08
    Seen early [Tuesday morning] there | 03-12 03:00
    At 925am on [3/12/24] a man | 03-12 09:25
    On [March 3], 2021, a man | 2021-03-03
    On [Tues]day a man | 03-12
    It was between [Monday] and Wednesday. | 03-11/03-13
    Taken Monday between 9 and [11 pm] here | 03-11 21:00/03-11 23:00
    On [Tuesday] 2 men came | 03-12
    On [Tuesday] at 1930 Elm St | 03-12
    On [12 March] 25 people came | 03-12
    Off Route 51 [March 12] | 03-12
    Off Route 9 [March 12] |
    Robbed [Monday] and on Tuesday arrested | 03-11
    Arrested [Wednesday] following a chase | 03-13
    Arrested [Wednesday] after Monday's chase | 03-13
    Seen at [9 pm]. On Monday he left | 03-14 21:00
    Seen at [9 p.m.] On Monday he left | 03-14 21:00
    At [5:30] he fell, [yesterday afternoon] it was | 03-14 17:30
    Robbed [Sunday night]. Police came at [11:40 pm]. | 03-10 23:40
    Robbed [Sunday morning]. Police came at [11:40 pm]. | 03-10 08:00
    Robbed [Sunday]. Arrested [Monday at 5 pm]. | 03-10
    Robbed at [9 pm]. The arrest was [Friday]. | 03-14 21:00
    In [Elm Park] on [Monday] | 03-11
    On Thursday, police went there at [9 pm]. | 03-14 21:00
    On Monday, police went there at [9 pm]. |
    Am [11.03.2024], 8.25 Uhr, fuhr er | 03-11 08:25
    Taken [Monday] between 9 and 11 pm here | 03-11 21:00/03-11 23:00
    At [9 pm] Sun Valley police came | 03-14 21:00
    En Santo Domingo a las [21:00 horas] | 03-14 21:00
    En la avenida 5 de Mayo a las [21:00 horas] | 03-14 21:00
    On [Tuesday] 5th in Leeds | 03-05
    On [Tuesday] 5th Street was shut | 03-12
    On [Tuesday] the 2nd floor burned | 03-12
    Foi na [terça-feira] (5) em Santos | 03-05
    Fue el [martes] 5 a las 21:30 | 03-05 21:30
    El [martes] 5 personas murieron | 03-12
    On [Monday] (2/5) he left | 02-05
    On [March 4] in 2019 he left | 2019-03-04
    Crews came [Tuesday] at 0412 and left | 03-12 04:12
    Crews came [Tuesday] at 1412, and left | 03-12 14:12
    It was 20 past [4 yesterday afternoon] | 03-14 16:20
    Robbed [Tuesday]. Two days later he was found at [3 pm]. | 03-12
    Robbed [Tuesday]. On Thursday, police found him at [3 pm]. | 03-12
    Robbed [Tuesday night]. The owner found the damage at [7 am]. | 03-12 22:00
    A shop was robbed overnight. The owner called at [7 am]. | 03-15 07:00
    On March 4, officers were called. They came at [3 pm]. |
    In 2019, on [March 4], he left |
    The first [Monday] in February |
    Taken prior to [March 11] |
    It was 5 minutes to [midnight] on Monday |
    Two days before [Christmas] |
    The Monday before [March 13] |
    At [9 pm] the following day |
    The previous [Monday] |
    On [Monday] or Tuesday |
    At [5 pm] on Thanksgiving |
    It was before [5 pm] |
    It was shortly [before 5 pm] | 03-14 17:00
    On [March 12], 2000 people came |
    Robbed [several days ago] and arrested [Monday] |
    It was [Tuesday] week |
    At Oak and [N. Elm Ave. around 5:45 p.m. Tuesday] | 03-12 17:45
    On [eastbound Highway 30 early Sunday morning] | 03-10 03:00
    On [Monday in Elm Park around 5:45 p.m.] |
    At [7:30 a.m.] on [eastbound Highway 12] a car | 03-15 07:30
    Taken [between 1 and 3 a.m. Around 9:20 p.m.] he left | 03-15 01:00/03-15 03:00
    Vol rue du 8 Mai 1945 [à 9h] | 03-15 09:00
    Sur la ligne 5 [à 9h] | 03-15 09:00
    Am [Dienstag] (05.03) war es | 03-05
    Foi às [3h] | 03-15 03:00
    Volé à [3h] | 03-15 03:00
    It took [3h] |
    A chuva durou [14h30] no centro |
    Le village est isolé [depuis 3 heures] |
    Choveu [ontem] durante 3 horas | 03-14
    On [Diwali around 5:45 p.m.] |
    On [Elm St at 5 pm] WAT | 03-14 11:00
    On [Tuesday] at Sunset Park a man | 03-12
    On [Tuesday] Dawn Smith called | 03-12
    At [9 pm] on Christmas Lane a man | 03-14 21:00
    On [Tuesday] at sunset Officer Roe came | 03-12 19:00
    Volcó [a las 09:20 horas] en la A-7, en Soria | 03-15 09:20
    Volcó en la AP-7 [a las 09:20 horas] | 03-15 09:20
    Volcó en la M-30 [a las 09:20 horas] | 03-15 09:20
    Crash on Highway 2/18 at [9 pm] | 03-14 21:00
    Crash on the highway 2/18 at [9 pm] | 02-18 21:00
    Theft at Apt B 2/18 at [9 pm] | 02-18 21:00
    Fue [ayer] en la A-6 por la tarde | 03-14
    Fermée sur l'A 7 [à 9h] | 03-15 09:00
    Fermée de [8h] à 9h sur l'A7 | 03-15 08:00/03-15 09:00
    Fue [ayer a las 20:00 horas] en la 5 de Febrero | 03-14 20:00
    Foi [ontem, às 18h], na 25 de Março | 03-14 18:00
    Fue [a las 16:10 horas] de este 6 de marzo | 03-06 16:10
    Fue [este 25 de diciembre] |
    Fue [minutos antes de las 9.00 horas] | 03-15 09:00
    Fue diez [minutos antes de las 9.00 horas] |
    Shot minutes after [9 pm Monday] | 03-11 21:00
    Fue [al filo de las 15.00 horas del lunes] | 03-11 15:00
    Fue [en los primeros minutos de este martes] | 03-12
    Police came at [8:20 pm] to Fir St. The man is due back Monday. | 03-14 20:20
    Police came at [8:20 pm] to Fir St. Monday for a theft. |
""")
def test_words_beside_the_mention(text, expected):
    assert short(read(text)) == expected


@cases("""
    The warning lasts until [6 pm] |
    The road is closed\u2014until [6 pm] |
    The road is closed-until: at least [6 pm] |
    "Until early [Monday]" |
    Fermé jusqu\u2019à [18h] |
    Court/will resume [Monday] |
    Shelter opens at [6 pm Monday] |
    A man in Norfolk, VA was shot [Monday] | 03-11
    A man opens fire on [Monday] | 03-11
    El albergue abrirá [el lunes a las 18:00] |
    Foi no Ceará [na segunda] | 03-11
    O ribeirão transbordou [na segunda] | 03-11
    As escolas abrirão [na segunda] |
    The driver, as expected, fled [Monday] | 03-11
    Les écoles rouvriront [lundi] |
    Die Straße wird [am Montag] gesperrt |
    Sie wird seit [Montag] vermisst | 03-11
    Roe, W/M, [04/12/1988], was stopped [Tuesday] | 03-12
    Roe, W/M, [04/12/1988], was stopped |
    She vanished on [04/22/1988] | 1988-04-22
    A neighbour walked by around [9 pm] | 03-14 21:00
    She had left by about [5 pm] |
    It was not on [Monday] |
    A drive-by [Monday night] hurt two | 03-11 22:00
    She was away from Friday until [Monday] | 03-08/03-11
    He will appear in court on [Monday] |
    Landfall is expected [Tuesday at 9 am] |
    The shelter will open [tomorrow at 9 am] | 03-16 09:00
    Police will not name the man who was shot [Monday] | 03-11
    Jo Roe (DOB [03/02/1991]) was robbed on [Monday] | 03-11
    Jo Roe, born [March 2, 1991], was robbed |
    At [2:45 am] police went to Elm St on [Monday] | 03-11 02:45
    At [2:45 am] police found a car that was taken on [March 2] |
    At [0245 hours] I took a report of a theft from [Sunday] |
    At [9 pm] police went to Oak and Elm on [Thursday] | 03-14 21:00
    Shot [Tuesday]. He died at [11:50 pm]. | 03-12
    Shot [Tuesday evening]. Police were called to a hospital at [6 pm]. | 03-12 18:00
    Shot [Tuesday]. A briefing is planned for [4 pm]. | 03-12
    Shot [Tuesday]. A neighbour heard it at [4 pm]. | 03-12 16:00
    Police will allege that he hit her [about 7pm] | 03-14 19:00
    Police will allege [about 9.30pm on Monday] he hit her | 03-11 21:30
    She was held against her will [Monday] | 03-11
    Will County deputies came at [3:15 a.m. Sunday] | 03-10 03:15
    Shelter Will Open for Families [Monday] |
    A man will face court [today] after a chase. [At 10.30pm yesterday], he fled | 03-14 22:30
    He is due in court on [March 18] |
    He will face court over a stabbing [yesterday] | 03-14
    Ida Will Hit the coast on [Monday] |
    Oak Court will close [tomorrow] | 03-16
""")
def test_a_time_that_is_not_the_events(text, expected):
    assert short(read(text)) == expected


@cases("""
    Hit [Tuesday morning] and later died. The crash was at [6:40 a.m.] | 03-12 06:40
    Hit [Tuesday morning] and later died at [9:40 a.m.] | 03-12 08:00
    Hit [Tuesday morning]. He left two days later. Police met him at [9 am] | 03-12 08:00
    Hit [early Tuesday morning]. He drank on [Monday night]. Police came at [1 am] | 03-12 01:00
    Hit [Tuesday]. He was held [last week]. Police came at [1 am] | 03-12
    Hit [Tuesday] and held [Wednesday]. The call came at [5 pm Tuesday] | 03-12 17:00
    Hit [Monday night]. Police came at [1 am Tuesday morning] | 03-12 01:00
    Hit [Monday night]. Police came at [1 pm Tuesday] | 03-11 22:00
    Hit [Monday night]. The owner came at [7 am Tuesday] | 03-11 22:00
    Hit [Monday night]. He ran, and fell minutes later. Police came at [9 pm] | 03-11 21:00
    Hit [Monday night]. Shots were heard on Elm Court at [9 pm] | 03-11 21:00
    Hit [Monday night]. He was in court at [6 pm] | 03-11 22:00
    Hit [Monday night]. Police went to Highway 12/18 at Elm Road at [9 pm] | 03-11 21:00
    Hit [Monday night]. Police went to I-10/12 around [9 pm] | 03-11 21:00
    Hit [Monday night]. Police went there on 3/13 around [9 pm] | 03-11 22:00
    Hit [over the weekend]. Police came at [2 am Sunday] | 03-10 02:00
    Hit [over the weekend]. Police came at [2 am Monday] | 03-09/03-10
    Hit [over the weekend]. Police came at [2 am] | 03-09/03-10
    Hit [this week]. It follows a theft at [2 pm Monday] | 03-11
    Found [Monday afternoon]. The crime took place [Sunday around 11 pm] | 03-10 23:00
    Robbed [Monday]. A similar crime took place [Sunday around 11 pm] | 03-11
""")
def test_a_later_mention_gives_the_clock_time(text, expected):
    assert short(read(text)) == expected


@cases("""
    Police said [Thursday] that a man was shot [at 11 pm Monday]. | 03-11 23:00
    Police on [Thursday] identified the man who died in a crash [Monday]. | 03-11
    A man was arrested [Thursday] in connection with a [March 2] robbery. | 03-02
    Video was shared [Thursday]. The robbery occurred [on March 2 at 9:15 pm]. | 03-02 21:15
    Report date: [3/14/24 0900]. Occurred: [3/10/24 2200]. | 03-10 22:00
    Posted [March 14, 2024 9:05 AM]. A man was stabbed [Tuesday at 8 pm]. | 03-12 20:00
    UPDATE [8:30 am]: The road is open. The crash happened [at 5:10 am]. | 03-15 05:10
    A shop was robbed [Thursday]. A similar robbery occurred [on March 2]. | 03-14
    Police said [Monday] a man was shot. He was moved [Tuesday]. | 03-11
    Police said [at 9 pm Monday] a man was shot. He was seen [Sunday]. | 03-11 21:00
    A man was arrested [Thursday]. He was fined for a theft [on March 2]. | 03-14
    A man was charged [Thursday] with arson. The fire was set [March 2 at 11 am]. | 03-02 11:00
    [On March 12], a man was arrested. The charges stem from a shooting [on March 2]. | 03-02
    A jury [on Monday] convicted a man of a murder committed [on Nov. 4, 2023]. | 2023-11-04
    Police renewed their appeal [today] about a crash [on March 2]. | 03-02
    [On 3/14/24 at 1400] I met with her. She stated that [on 3/10/24] he choked her. | 03-10
    [On 3/14/24] I met with her. She stated that [on 3/10/24] he choked her too. | 03-14
    [On 3/14/24] I spoke with her. She stated that she moved in [on 3/10/24]. | 03-14
    Police responded to a shooting [Thursday]. She said they had a fight [on Monday]. | 03-14
    A man was shot [Thursday] and a teen was arrested. The fight began [on Monday]. | 03-14
    A house burned [Tuesday]. Crews stayed until [9 pm]. | 03-12
    A man was shot [Tuesday]. Police arrested a suspect [at 9 pm]. | 03-12
    A man was shot [early Tuesday]. He had left a bar [at 11:30 pm]. | 03-12
    A man was shot [early Tuesday morning]. A call came [just before midnight]. | 03-11 23:59
    A shop was robbed [Thursday]. The same thing happened [on March 2]. | 03-14
    She called [on March 12 at 9 am]. The theft occurred [at 3 am]. | 03-12 03:00
    She called [on March 12 at 9 am]. The theft occurred [at 11 pm]. | 03-11 23:00
    [On 3/12 at 1400] I responded to a shop. He said it was robbed [at 1100]. | 03-12 11:00
    [On 3/14/24] she attended the front counter. She said he hit her [on 3/10/24]. | 03-10
    [On Thursday] a woman reported that her car was stolen [on Monday]. | 03-11
    Police recovered a car [Thursday]. The theft was [on March 2]. | 03-02
    A man was charged [Thursday]. According to the complaint, he robbed a shop [Monday]. | 03-11
    Alert issued [March 14]. A student was robbed [on March 12 at 9 pm]. | 03-12 21:00
    She moved in [on March 2]. The burglary occurred [on March 12]. | 03-12
    She parked her car [Monday at 6 pm]. She returned [Tuesday at 7 am]. | 03-11 18:00/03-12 07:00
    He left [on March 12 at 8 am] and found the door forced [at 5 pm]. | 03-12 08:00/03-12 17:00
    He robbed a shop and left [Monday at 6 pm]. He returned [Tuesday at 7 am]. | 03-11 18:00
    Police came [at 9 am]. The burglary, [on Wednesday], was the third. |
    He was charged [Thursday]. Police were called [Monday at 11 pm] to a stabbing. | 03-11 23:00
    A coroner [Thursday] identified the man killed. Roe was shot [at 2 am Monday]. | 03-11 02:00
    Police [Thursday] released photos. [On Monday at 1 am], the man punched a rider. | 03-11 01:00
    [On Thursday] she reported that it was stolen. He took it [at 11 am Monday]. | 03-11 11:00
    Report as of [March 14]. A bridge collapsed [on March 11 at 12:50 pm]. | 03-11 12:50
    Wie [am Donnerstag] angezeigt wurde, ist er [am Montag um 20 Uhr] beraubt worden. | 03-11 20:00
    Police said a man was shot [Thursday]. He was robbed [Monday at 9 pm]. | 03-14
    [On Thursday] a man was shot and a teen arrested. They fought [Monday at 9 pm]. | 03-14
    A man was arrested [Thursday]. He left prison [Monday at 9 am]. | 03-14
    A man was arrested [Thursday]. A similar robbery was reported [Monday at 9 am]. | 03-14
    Posted [March 14]. A man was robbed [Monday at 5:30]. |
    Posted [March 14]. A man was robbed [on Memorial Day]. |
    A man was arrested [Thursday] for a robbery [a few days ago]. |
    Video was shared [Thursday]. The robbery occurred [a few weeks ago]. |
    A shop was robbed [Thursday]. The robbery occurred [a few minutes after dusk]. | 03-14
    A shop was robbed [Thursday]. It had opened [a few weeks ago]. | 03-14
    He parked [Monday at 6 pm]. He came out [Tuesday at 7 am]. | 03-11 18:00/03-12 07:00
    Er stellte sein Rad [Montag 8 Uhr] ab. Als er [um 17 Uhr] zurückkam | 03-11 08:00/03-11 17:00
    Police came [at 9 am]. The robbery suspect is due in court [on Monday]. | 03-15 09:00
    A man was shot [Monday at 11 pm]. The death occurred [at 3 am]. | 03-11 23:00
    Crews were sent [Monday at 11 pm]. An explosion occurred [at 3 am]. | 03-11 23:00
    Police were called [Monday at 9 am]. The arrest occurred [at 4 pm]. | 03-11 09:00
    A dog got loose [Monday]. The reunion happened [Wednesday]. | 03-11
    Officers found a parked car [at 2 am]. The owner returned [at 3 am]. | 03-15 02:00
    [Monday at 6 pm] a driver left the road. Deputies found him [Tuesday at 7 am]. | 03-11 18:00
    A citation was issued [Thursday]. The driver had been warned [on March 2]. | 03-14
    A fight broke out at a meeting [Thursday] after a dispute [Monday]. | 03-14
    Un vol a eu lieu [jeudi]. Un premier vol avait eu lieu [lundi]. | 03-14
    La policía detuvo [el jueves] a un hombre por un robo cometido [el lunes]. | 03-11
    La policía informó [el jueves] de que un hombre fue agredido [el lunes]. | 03-11
    Denunció [el jueves] que le robaron el bolso [el lunes]. | 03-11
    Robaron un bar [el jueves]. Otro robo ocurrió [el lunes]. | 03-14
    Um homem foi preso [na quinta-feira]. O assalto ocorreu [na segunda-feira]. | 03-11
    Um homem foi preso [na quinta-feira] por um roubo cometido [no dia 2 de março]. | 03-02
    Um bar foi roubado [na quinta-feira]. Outro caso ocorreu [na segunda-feira]. | 03-14
    Un homme a été interpellé [jeudi] pour un vol commis [lundi]. | 03-11
    Un homme a été condamné [jeudi]. L'agression avait eu lieu [le 2 mars]. | 03-02
    Publié [le 14 mars]. Un bar a été cambriolé [lundi]. | 03-11
    Un bar a été cambriolé [jeudi]. Un vol similaire avait eu lieu [lundi]. | 03-14
    Wie die Polizei [am Donnerstag] mitteilte, wurde [am Montag] eingebrochen. | 03-11
    [Am Donnerstag] wurde ein Mann festgenommen. Der Raub geschah [am Montag]. | 03-11
    [Am Donnerstag] wurde ein Mann festgenommen. Er soll [am Montag] geraubt haben. | 03-11
    [Am Donnerstag] wurde eingebrochen. Eine ähnliche Tat ereignete sich [am Montag]. | 03-14
    [no início da manhã de terça-feira] | 03-12 08:00
    [a primera hora de la mañana del martes] | 03-12 08:00
    [mardi en début de matinée] | 03-12 08:00
    [esta madrugada a las tres] | 03-15 03:00
    [mardi, un peu plus de 16 h] | 03-12 16:00
    [entre os dias 1º e 3 de março] | 03-01/03-03
""")
def test_the_time_of_the_news_or_the_arrest_is_not_the_events(text, expected):
    assert short(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("Friday at 11 pm", 23),
        ("March 30 at 9 pm", 21),
        ("Robbed [Friday evening]. Police came at [7:10].", 19),
        ("Robbed [Friday evening]. He died at [7:10 pm].", None),
        ("Robbed [Friday evening]. On Monday he left at [7:10 pm].", None),
        ("Posted [March 14 at 9 am]. A man was robbed [Friday at 11 pm].", None),
        ("March 30 at 9:30", None),
        ("March 30, 9 pm to 11 pm EST", None),
    ],
)
def test_a_sure_hour_is_kept_when_only_the_day_is_in_doubt(text, hour):
    assert read(text) == EventTime(hour=hour)


@pytest.mark.parametrize("text", ["today at 11:30 pm", "this afternoon", "this morning at 9 am"])
def test_today_is_not_ahead_of_a_report_from_the_small_hours(text):
    assert read(text, "2024-03-15 01:10").start is None
    assert short(read(text, "2024-03-15 23:50")).startswith("03-15")


@pytest.mark.parametrize(
    "text",
    """2/30|June 31|13/13/2024|Monday, March 12|yesterday, March 12|March 30|March 12 1930
    |March 12, 2031|the 17th of Ramadan|Tuesday at 5:30|Tuesday at 9|10:30|25:10|9:75 pm|14:00 am
    |Monday morning at 9 pm|1930|2019|last year|may have|48 hours|that night|late afternoon
    |two hours earlier|a few days ago|900 days ago|before Monday|after Monday|until 5 pm
    |ten to five pm
    |March 14 to March 12|Monday at 5 pm, 7 pm|5 pm IST|March 12 at 2 at night
    |Monday 12 Elm|3-14|12.03|mid-March|Monday and Tuesday and Wednesday|hace unos días
    |01/01/0001|12/31/0000 9 pm
    |24/03/12|3/12 2024|last 5 pm|le lendemain|am Vortag|a las 5""".replace("\n    ", "").split(
        "|"
    ),
)
def test_what_is_not_sure_is_empty(text):
    assert read(text) == EventTime()


@pytest.mark.parametrize(
    ("text", "alone", "in_12_hour_run", "in_24_hour_run"),
    [
        ("yesterday at 7:30", None, None, None),
        ("yesterday at 10:30", None, None, 10),
        ("yesterday from 10:30 to 2:15", None, None, None),
        ("March 14, 2024 at 3:30", None, None, None),
        ("March 14, 2024 at 10:30", 10, None, 10),
        ("3/14/24 3:30", None, None, 3),
        ("3/14/24 9:30", 9, None, 9),
        ("ayer a las 7:30", 7, None, 7),
        ("yesterday at 07:30", 7, 7, 7),
        ("today at 7:30", 7, 7, 7),
        ("2024-03-14 10:30", 10, 10, 10),
        ("March 14 at 10:30 UTC", 10, 10, 10),
        ("gestern um 7:30", 7, 7, 7),
    ],
)
def test_the_half_of_the_day_needs_evidence(text, alone, in_12_hour_run, in_24_hour_run):
    runs = {"Monday": alone, "9 p.m.": in_12_hour_run, "21:30": in_24_hour_run}
    runs |= {"09:15 PM": in_12_hour_run, "am Montag um 21:30": in_24_hour_run}
    for other, hour in runs.items():
        times = EventTimes(None, "UTC", None)
        times.note(*marked(other), FRIDAY)
        assert times.resolve(*marked(text), FRIDAY).hour == hour, other


def test_only_a_clock_time_gives_an_hour():
    assert read("Monday at 9 pm")[2:] == (21, "hour")
    assert read("Monday at 00:15")[2:] == (0, "minute")
    assert read("Monday night")[2:] == (None, "part of day")
    assert read("Monday")[2:] == (None, "day")
    assert read("two hours ago")[2:] == (None, "hour")
    assert read("9 pm", "2024-03-15") == read("Monday at 9 pm", None) == EventTime(hour=21)


@pytest.mark.parametrize("text", ["Sunday night", "yesterday", "October 27th", "an hour ago"])
def test_a_relative_date_is_never_counted_from_today(text):
    assert read(text, None) == read(text, "Tuesday") == EventTime()


@pytest.mark.parametrize(
    "reference",
    [
        *"""6/17/2025 9:40 PM|6/17/25 21:40|17/06/2025 21:40:00|17.06.2025 – 21:40|202506172140
        |17-JUN-25 09.40.00.000000 PM|17JUN2025:21:40:00|9:40 PM · Jun 17, 2025|45825.90278
        |Jun 17 2025  9:40PM|Tuesday, June 17, 2025 at 9:40 p.m.|2025/06/18 02:40:00+00
        |2025-06-18T02:40:00.000Z|Wed Jun 18 02:40:00 +0000 2025|Wed, 18 Jun 2025 04:40:00 +0200
        |Tue Jun 17 21:40:00 CDT 2025|2025-06-18 02:40:00 UTC|1750214400|1750214400000
        |Tue Jun 17 2025 22:40:00 GMT-0400 (Eastern Daylight Time)|17 juin 2025 à 21h40
        |20250618T024000Z|2025:06:17 21:40:00|/Date(1750214400000)/|1750214400000000
        |2025-06-17T22:40:00-04:00[America/New_York]|2025-06-18 04:40:00 +0200 CEST
        |17-JUN-25 10.40.00.000000 PM AMERICA/NEW_YORK|6/17/2025 2240 EDT|2025-06-17_21-40-00
        |6/17/2025 21:40 (Tue)|6/18/2025 02:40 (UTC)|6/18/2025 03:40 WAT
        |Wed Jun 18 2025 04:40:00 GMT+0200 (Mitteleuropäische Sommerzeit)
        |6/17/2025 2140|June 17, 2025 at 2140 hours""".replace("\n        ", "").split("|"),
        45825.90278,
        1750214400000,
        datetime(2025, 6, 17, 21, 40),
        datetime(2025, 6, 18, 2, 40, tzinfo=UTC),
    ],
)
def test_reference_times(reference):
    assert read("10 minutes ago", reference).start == "2025-06-17T21:30:00"


@pytest.mark.parametrize(
    "reference",
    [
        *"17-Jun-25|20250617|2025.06.17|Jun 17, 25|17 de junio de 2025|2025-06-17T00:00Z".split(
            "|"
        ),
        *(45825, 20250617, 20250617.0, date(2025, 6, 17), "2025/06/17 05:00:00+00"),
        *("2025-06-17Z", "2025-06-17-05:00"),
    ],
)
def test_reference_days(reference):
    assert read("yesterday", reference).start == "2025-06-16T00:00:00"
    assert read("9 pm", reference).start is None


def test_the_summary_tells_missing_references_from_unreadable_ones(log):
    times = EventTimes(None, "UTC", None)
    missing = ["9999-12-31", "0001-01-01T00:00+01:00", "1/1/1900", "12/31/9999", "0000-00-00", 0]
    missing += ["1970-01-01T00:00:00Z", "1/1/0001 12:00:00 AM", "NULL", float("nan"), " ", None]
    for reference in [*missing, "June 2025", "31/31/2025", 2025]:
        assert times.resolve(*marked("yesterday"), reference) == EventTime()
    times.resolve(*marked("Monday at Elm"), FRIDAY)
    times.report(Reporter(log))
    assert "12 documents with a relative date and no reference_date" in log.text("message")
    assert '1 document with a word or number that is not understood: "Monday at Elm" (Elm)' in (
        log.text("message")
    )
    assert '3 documents with a reference_date that cannot be read: "June 2025"' in log.text(
        "warning"
    )


def test_tonight_is_worked_out_in_local_time():
    assert short(read("6:00PM tonight", "2024/02/13 00:04:00+00")) == "02-12 18:00"
    assert short(read("11 pm tonight", "2024-02-13 00:40")) == "02-12 23:00"
    assert short(read("tonight", "2024/02/13 00:04:00+00", zone="Asia/Tokyo")) == "02-13 22:00"


def test_time_that_has_passed_counts_a_change_of_the_clocks():
    assert short(read("two hours ago", "2024-03-10 03:30")) == "03-10 00:30"
    assert short(read("an hour ago", "2024-11-03T07:30:00Z")) == "11-03 01:30"


def test_est_in_australia_is_not_new_yorks():
    assert short(read("Tuesday 4 pm EST", zone="Australia/Sydney")) == "03-12 16:00"
    assert read("Tuesday 4 pm EST", zone="Australia/Perth") == EventTime()


def test_stray_dates_do_not_move_an_event_ahead():
    times = EventTimes(None, "UTC", None)
    times.note(*marked("24/7"), None)
    assert short(times.resolve(*marked("03/11/2024"), FRIDAY)) == "03-11"
    times.note(*marked("25/6"), None)
    assert times.resolve(*marked("03/11/2024"), FRIDAY) == EventTime()


def test_a_senders_offset_beats_a_machine_on_utc(monkeypatch):
    sent = "2024-03-11T22:30:00-05:00"
    assert short(read("yesterday", sent, zone="UTC")) == "03-11"
    for machine, expected in (("Etc/UTC", "03-10"), ("Europe/Rome", "03-11")):
        monkeypatch.setattr("tzlocal.get_localzone_name", lambda name=machine: name)
        assert short(read("yesterday", sent, zone=None)) == expected


def test_the_zone_is_the_named_one_or_the_areas_or_the_machines(log):
    lisbon = (-9.14, 38.72)
    assert EventTimes(None, "america/new york", lisbon).zone_name == "America/New_York"
    times = pickle.loads(pickle.dumps(EventTimes(None, None, lisbon)))
    times.report(Reporter(log))
    EventTimes(None, None, None).report(Reporter(log))
    assert "Europe/Lisbon, the zone of the locator's area" in log.text()
    assert "the zone of this machine" in log.text()


@pytest.mark.parametrize("name", ["Mars/Olympus", "EST", "Chicago", "America", "../UTC", "-5"])
def test_a_wrong_zone_is_refused(name):
    with pytest.raises(ParameterError, match=r"time_zone.*America/Chicago"):
        EventTimes(None, name, None)


def test_the_order_of_day_and_month(log):
    times = EventTimes(None, "UTC", None)
    assert short(times.resolve(*marked("03/04/2024"), "2024-04-05")) == "04-03"
    assert short(times.resolve(*marked("Wednesday 03/04/2024"), None)) == "04-03"
    times.report(Reporter(log))
    assert not log.text("warning")
    assert short(times.resolve(*marked("03/04/2024"), None)) == "03-04"
    times.report(Reporter(log))
    assert "date_order" in log.text("warning")
    times.note(*marked("Monday"), "25/04/2024")
    assert short(times.resolve(*marked("03/04/2024"), None)) == "04-03"
    times.note(*marked("04/25/2024"), None)
    assert short(times.resolve(*marked("03/04/2024"), "05/04/2024")) == "03-04"
    assert short(times.resolve(*marked("yesterday"), "05/04/2024")) == "04-04"
    times.note(*marked("25/04/2024"), None)
    assert times.resolve(*marked("03/04/2024"), None) == EventTime()
    assert short(read("03/04/2024", None, "DMY")) == "04-03"
    assert short(read("yesterday", "2024/03/04 10:00", "DMY")) == "03-03"


@pytest.mark.parametrize(
    ("zone", "day", "before"),
    [
        *[(zone, "04-03", "04-02") for zone in ("Europe/London", "Asia/Kolkata", "Europe/Kyiv")],
        *[(zone, "03-04", "03-03") for zone in ("America/Denver", "Asia/Manila", "UTC")],
    ],
)
def test_the_zones_country_settles_an_order_that_nothing_else_tells(zone, day, before):
    assert short(read("03/04/2024", None, zone=zone)) == day
    assert short(read("yesterday", "03/04/2024 10:00", zone=zone)) == before


MONTHS = (
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
)


def spellings(moment, filed):
    """Write a moment in many ways that leave no doubt."""
    m, hour = moment, moment.hour % 12 or 12
    half = "am" if m.hour < 12 else "pm"
    days = [f"{m:%m/%d/%y}", f"{m.month}-{m.day}-{m.year}", f"{m:%Y-%m-%d}", f"{m:%d%b%Y}"]
    days += [f"{m:%B} {m.day}", f"{m:%a}., {m:%b}. {m.day}, {m.year}", f"{m.day} {m:%b %y}"]
    days += [f"{m:%A} {m.month}/{m.day}", f"{(filed.date() - m.date()).days} days ago"]
    clocks = [f"{hour}:{m:%M} {half}", f"{hour}{m:%M}{half}", f"{hour}.{m:%M} {half[0]}.m."]
    clocks += [f"{m:%H:%M}", f"{m:%H%M} hours", f"{m:%H%M}hrs", f"{m:%H}h{m:%M}", f"{m:%H:%M}:07"]
    for day in days:
        for clock in clocks:
            yield from (f"{day} at about {clock}", f"{day}, {clock}", f"{clock} on {day}")
    es, pt, fr, de = (names.split()[m.month - 1] for names in MONTHS)
    yield f"el {m.day} de {es} de {m.year} a las {m:%H:%M} horas"
    yield f"às {m.hour}h{m:%M} do dia {m.day} de {pt}"
    yield f"le {m.day} {fr} {m.year} vers {m.hour} h {m:%M}"
    yield f"am {m.day}. {de} {m.year}, gegen {m.hour}.{m:%M} Uhr"


def moments(count):
    rng = random.Random(0)
    for _ in range(count):
        filed = datetime(1995, 1, 1) + timedelta(minutes=rng.randrange(30 * 365 * 1440))
        yield filed - timedelta(minutes=rng.randrange(1440, 300 * 1440)), filed, rng


def test_every_spelling_of_a_moment_gives_it():
    times = EventTimes("MDY", "UTC", None)
    times.note(*marked("21:30"), None)
    for moment, filed, rng in moments(40):
        for text in spellings(moment, filed):
            text = rng.choice([str, str.upper, str.lower])(text)
            text = text.replace(" ", rng.choice([" ", "\xa0", "  "]))
            expected = (moment.isoformat(), None, moment.hour, "minute")
            assert times.resolve(*marked(text), filed) == expected, text


def test_a_mention_that_was_cut_short_gives_the_moment_or_less():
    times = EventTimes("MDY", "UTC", None)
    for moment, filed, rng in moments(40):
        for words in rng.sample(list(spellings(moment, filed)), 60):
            start = rng.randrange(len(words) - 4)
            span = 7 + start, 7 + rng.randrange(start + 4, len(words) + 1)
            event = times.resolve(f"Robbed {words}; nobody was hurt.", [span], filed)
            right = {"minute": moment.isoformat(), "day": f"{moment.date()}T00:00:00", None: None}
            assert event.start == right.get(event.precision), (words, span)


def test_a_meaningful_addition_changes_the_time_or_empties_it():
    times = EventTimes("MDY", "UTC", None)
    times.note(*marked("21:30"), None)
    additions = ["two days before {}", "the week after {}", "before {}", "{} or Monday", "{} 77"]
    additions += ["{} until 11:59:58 pm", "{} EST", "not {}", "{} Quartidi", "10 minutes after {}"]
    for moment, filed, rng in moments(30):
        for text in rng.sample(list(spellings(moment, filed)), 10):
            right = times.resolve(*marked(text), filed)
            for addition in additions:
                assert times.resolve(*marked(addition.format(text)), filed) != right, (
                    addition,
                    text,
                )


PIECES = """1 12 24 31 0 00 1930 2024 9999 0001 99999999999999999999 ٣ ² 3/4 3/4/24 12:30 24:00 7.15
. , - / + ' pm h hours days weeks years ago last next this to and between before after shortly March
th Monday night tonight overnight weekend noon midnight UTC z T of at vor Uhr halb hace a Nacht"""


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), min_size=1), st.randoms())
def test_no_jumble_raises(pieces, rng):
    times = EventTimes(None, "Pacific/Apia", None)
    for _ in range(40):
        text = rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randint(1, 7)))
        spans = [sorted(rng.choices(range(len(text) + 1), k=2)) for _ in range(rng.randint(1, 2))]
        for reference in (FRIDAY, text, None):
            times.note(text, spans, reference)
            event = times.resolve(text, spans, reference)
            assert not event.end or event.start <= event.end
