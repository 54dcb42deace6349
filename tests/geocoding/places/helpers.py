import os
import re

from ner_tools.core.progress import Reporter
from ner_tools.geocoding.geocoder import open_geocoder
from ner_tools.geocoding.matches import metres_between
from ner_tools.results.placing import place_texts
from ner_tools.results.record import SourceDocument
from ner_tools.run.finder import Findings
from ner_tools.run.resolver import Resolver


def opened(locator, zone=None, level=None):
    options = {"zone": zone, "arguments": None, "min_match_level": level, "reporter": Reporter()}
    return open_geocoder(os.fspath(locator), **options)


def first(geocoder, *names):
    """Return the match of the first name of a document."""
    return geocoder.locate([names])[0][0]


def kilometres(match, longitude, latitude):
    assert match.status == "M", match
    return metres_between(match.longitude, match.latitude, longitude, latitude) / 1000


def _unmarked(marked):
    text, spans = "", []
    for index, piece in enumerate(re.split(r"[\[\]]", marked)):
        spans += [(len(text), len(text) + len(piece))] * (index % 2)
        text += piece
    return text, spans


def rows(geocoder, marked):
    """Place a text whose entities stand in square brackets."""
    text, spans = _unmarked(marked)
    return [row for row in place_texts(geocoder, [text], [spans])[0] if row.address]


def rows_in_run(geocoder, marked, others):
    """Place such a text as a run does that also has the others."""
    texts, spans = zip(*map(_unmarked, [marked, *others]), strict=True)
    documents = [SourceDocument(key, "", text) for key, text in enumerate(texts)]
    found = [Findings((), placed, ()) for placed in place_texts(geocoder, texts, spans)]
    resolver = Resolver(survey=geocoder.new_survey())
    for document, findings in zip(documents, found, strict=True):
        resolver.note(document, findings)
    return [row for row in resolver.result(documents[0], found[0]).locations if row.address]


def run(geocoder, documents):
    """Place documents as one run does, with its survey."""
    located, survey = geocoder.locate(documents), geocoder.new_survey()
    for names, matches in zip(documents, located, strict=True):
        survey.note(names, matches)
    return list(map(survey.revise, documents, located))
