"""F1 on public test sets, through Train and Evaluate. A model that is in WORK is not retrained."""

import ner_tools

from .common import NER_TOOLS, ONE_CORE, measure, run_parts


def train_and_score(train, test, model, *options):
    if not model.exists():
        cost = measure(
            *NER_TOOLS, "train", train, model, "--parallel-processing-factor", 1, *options
        )
        print(f"{model.name}: {cost.cpu_seconds / 60:.0f} CPU minutes, {cost.megabytes:.0f} MB")
    result = ner_tools.evaluate_entity_recognition_model(test, model, env=ONE_CORE)
    print(f"{model.name}: F1 {100 * result.exact.overall.f1:.1f}", flush=True)


def wnut(data, work):
    folder = data / "wnut17"
    train_and_score(folder / "wnut17train.conll", folder / "emerging.test.annotated", work / "wnut")


def restaurant(data, work):
    folder = data / "mit_restaurant"
    train_and_score(
        folder / "restauranttrain.bio", folder / "restauranttest.bio", work / "restaurant"
    )


def harvey(data, work):
    folder = data / "harveyner"
    train_and_score(folder / "tweets.train.bio", folder / "tweets.dev.bio", work / "harvey")


def conll(data, work):
    """Learn from the whole training file, as the published models do."""
    folder = data / "conll2003"
    options = ["--model-backbone", "roberta-base", "--max-epochs", 2, "--validation-percentage", 0]
    train_and_score(folder / "eng.train", folder / "eng.testb", work / "conll", *options)


if __name__ == "__main__":
    run_parts(__doc__, wnut, restaurant, harvey, conll)
