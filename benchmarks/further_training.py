"""Further training on a few reports, with and without the earlier weights blended in."""

from dataclasses import replace
from unittest.mock import patch

import ner_tools
from ner_tools.recognizers.training.loop import Trainer

from .common import run_parts, write_labels
from .compact import evaluate, train
from .training import madison_folds

LABEL = "Weapon"


def without_label(documents):
    return [
        replace(each, entities=tuple(e for e in each.entities if e.label != LABEL))
        for each in documents
    ]


def compare(data, work, backbone):
    """Two folds make the earlier model, one gives the new texts, and each in turn scores."""
    folds = [test_file for _, _, test_file, _ in madison_folds(data, work / "madison")]

    def trained(name, documents, **options):
        name = f"further-{backbone or 'default'}-{name}"
        write_labels(documents, work / f"{name}.jsonl")
        return train(work / f"{name}.jsonl", work / name, backbone, **options)

    for first in (0, 2):
        test, *files = folds[first:] + folds[:first]
        new, *older = map(ner_tools.read_labelled, files)
        old = older[0] + older[1]
        lacking = [each for each in new if all(e.label != LABEL for e in each.entities)]
        whole, partial = trained(f"all{first}", old), trained(f"part{first}", without_label(old))
        cases = {"lacking": (whole, lacking[:16]), "adding": (partial, new[:20])}
        for name, (earlier, documents) in cases.items():
            models = {"earlier": earlier}
            with patch.object(Trainer, "_blend"):
                models["plain"] = trained(
                    f"{name}{first}", documents, pretrained_model_file=earlier
                )
            models["blended"] = trained(
                f"{name}{first}-blended", documents, pretrained_model_file=earlier
            )
            for kind, model in models.items():
                scores = evaluate(test, model).exact
                label = scores.by_label[LABEL]
                print(
                    f"Fold {first}, {name} {LABEL}, {kind}: F1 {100 * scores.overall.f1:.1f}; "
                    f"{label.hits} of {label.support} found",
                    flush=True,
                )


def encoder(data, work):
    compare(data, work, None)


def cnn(data, work):
    compare(data, work, "cnn")


if __name__ == "__main__":
    run_parts(__doc__, encoder, cnn)
