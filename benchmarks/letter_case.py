"""F1 of encoders on texts in capitals and in lower case, with and without respelling."""

from dataclasses import replace

import ner_tools
from ner_tools.core.scores import score
from ner_tools.recognizers.model import load_package
from ner_tools.recognizers.recognizer import RunSettings

from .common import ONE_CORE, run_parts
from .compact import madison_models


def compare(reference, documents):
    package = ner_tools.load_model(reference, env=ONE_CORE).package
    truth = [each.entities for each in documents]
    for recases in (False, True):
        definition = replace(package.definition, recases=recases)
        model = load_package(replace(package, definition=definition), RunSettings())
        for case in (str, str.upper, str.lower):
            found = model.predict(case(each.text) for each in documents)
            f1 = 100 * score(truth, found).overall.f1
            print(f"{'Respelt' if recases else 'Not respelt'}, {case.__name__}: F1 {f1:.1f}")


def madison(data, work):
    test_file, models = next(madison_models(data, work, 1))
    compare(models["teacher"], ner_tools.read_labelled(test_file))


def conll(data, _work):
    compare("english-places", ner_tools.read_labelled(data / "conll2003/eng.testa")[::8])


if __name__ == "__main__":
    run_parts(__doc__, madison, conll)
