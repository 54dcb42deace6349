"""Learning from few labels, calibration, scoring and the speed of dictionaries."""

import json
import random
import shutil
import statistics
import sys
from collections import Counter
from dataclasses import replace
from itertools import chain

import ner_tools
from ner_tools.core.documents import labels_used
from ner_tools.core.evaluation import evaluate
from ner_tools.core.progress import SILENT
from ner_tools.core.scores import Counts, score
from ner_tools.core.tags import spans_to_tags
from ner_tools.core.words import split_words
from ner_tools.datasets.splitting import shuffled_groups

from .common import ONE_CORE, PEERS, cpu_seconds, madison_reports, measure, run_parts, write_labels
from .compact import distill, show, train, unlabelled_reports
from .training import counts_by_report, madison_folds

PRETRAINING_FILES = [
    "conll2003/eng.train",
    "wnut17/wnut17train.conll",
    "harveyner/tweets.train.bio",
    "mit_movie/engtrain.bio.txt",
    "mit_movie/trivia10k13train.bio.txt",
    *(
        f"crossner/{domain}/dev.txt"
        for domain in ("ai", "literature", "music", "politics", "science")
    ),
]
PRETRAINING_WORDS = 200_000
TARGETS = {
    "MIT Restaurant": ("mit_restaurant/restauranttrain.bio", "mit_restaurant/restauranttest.bio"),
    "JNLPBA": ("jnlpba/devel.tsv", "jnlpba/Genia4EReval1.iob2"),
}


def twenty_draws(data, work):
    """Yield each draw's number, its training file, its test file and its test reports."""
    work.mkdir(exist_ok=True)
    documents = ner_tools.read_labelled(data / "madison/labelled")
    for draw in range(3):
        groups = shuffled_groups(documents, draw + 1)
        train_file, test_file = work / f"train{draw}.jsonl", work / f"test{draw}.jsonl"
        test = list(chain.from_iterable(groups[20:]))
        write_labels([group[0] for group in groups[:20]], train_file)
        write_labels(test, test_file)
        yield draw, train_file, test_file, test


def with_unlabelled(data, work, folder="twenty", **options):
    """Train on 20 reports, and distil that model over the unlabelled ones that are not scored."""
    work = work / folder
    for draw, train_file, test_file, test in twenty_draws(data, work):
        teacher = train(train_file, work / f"ours{draw}", None, **options)
        show(f"Draw {draw}, 20 reports", test_file, teacher)
        texts = unlabelled_reports(data, test, work / f"unlabelled{draw}.csv")
        student = distill(teacher, texts, work / f"student{draw}", in_labels=train_file)
        show(f"Draw {draw}, its student", test_file, student)


def without_validation(data, work):
    with_unlabelled(data, work, "twenty-unvalidated", validation_percentage=0)


def alone_and_beside(label, new, older, test, backbone, work):
    """Teach a label from the new texts: alone, and beside older ones from which it is removed."""
    folder = work / "files"
    folder.mkdir(parents=True, exist_ok=True)
    write_labels(new, folder / "new.jsonl")
    write_labels(
        (replace(d, entities=tuple(e for e in d.entities if e.label != label)) for d in older),
        folder / "older.jsonl",
    )
    write_labels(test, work / "test.jsonl")
    for name, labels in (("alone", folder / "new.jsonl"), ("beside", folder)):
        model = train(labels, work / name, backbone)
        scores = ner_tools.evaluate_entity_recognition_model(
            work / "test.jsonl", model, env=ONE_CORE
        )
        print(f"{work.name}, {name}: {scores.overlap.by_label[label]}")


def new_label(data, work):
    """Teach Weapon from 20 reports. The last draw has five examples of it."""
    for draw, train_file, _, others in twenty_draws(data, work / "twenty"):
        new = ner_tools.read_labelled(train_file)
        for backbone in ("cnn", "distilroberta-base") if draw == 2 else ("cnn",):
            folder = work / f"twenty/weapons-{backbone}{draw}"
            alone_and_beside("Weapon", new, others[:60], others[60:], backbone, folder)


def other_new_labels(data, work):
    """Teach a label from 40 sentences, five of which have it, beside 200 older ones."""
    for file, label in (
        ("mit_restaurant/restauranttest.bio", "Hours"),
        ("crossner/music/dev.txt", "award"),
    ):
        groups = shuffled_groups(ner_tools.read_labelled(data / file), 0)
        documents = [group[0] for group in groups]
        having = [each for each in documents if label in labels_used([each])]
        new = having[:5] + [each for each in documents if each not in having][:35]
        others = [each for each in documents if each not in new]
        alone_and_beside(label, new, others[:200], others[200:], None, work / f"new-{label}")


def twenty_reports(data, work):
    work = work / "twenty"
    for draw, train_file, test_file, test in twenty_draws(data, work):
        model, theirs = work / f"ours{draw}", work / f"baseline{draw}.json"
        if not model.exists():
            ner_tools.train_entity_recognition_model(train_file, model, env=ONE_CORE)
        if not theirs.exists():
            measure(sys.executable, PEERS / "baseline_recipe.py", train_file, test_file, theirs)
        ours = ner_tools.evaluate_entity_recognition_model(test_file, model, env=ONE_CORE)
        baseline = sum(counts_by_report(test, json.loads(theirs.read_text())), Counts())
        print(
            f"Draw {draw}: F1 {100 * ours.exact.overall.f1:.1f}, baseline {100 * baseline.f1:.1f}; "
            f"calibration error {ours.calibration_error:.3f}"
        )


def calibration(data, work):
    """Pool the held-out reports of the four folds."""
    documents, calibrated, raw = [], [], []
    for fold, train_file, _, test in madison_folds(data, work / "madison"):
        folder = work / f"madison/default{fold}"
        if not folder.exists():
            ner_tools.train_entity_recognition_model(train_file, folder, env=ONE_CORE)
        model, texts = ner_tools.load_model(folder, env=ONE_CORE), [each.text for each in test]
        found = model.recognizer.predict(texts)
        documents += test
        raw += map(list, found)
        calibrated += model.postprocess(texts, found)
    for name, found in (("uncalibrated", raw), ("calibrated", calibrated)):
        print(
            f"Expected calibration error, {name}: "
            f"{evaluate(documents, found).calibration_error:.3f}"
        )


def beside_seqeval(data, work):
    from seqeval.metrics import f1_score

    file, model = data / "conll2003/eng.testb", work / "conll-cnn"
    if not model.exists():
        ner_tools.train_entity_recognition_model(
            data / "conll2003/eng.train", model, model_backbone="cnn", env=ONE_CORE
        )
    documents = ner_tools.read_labelled(file)

    def tags(document, entities):
        words = split_words(document.text)
        return spans_to_tags(
            [(*words.covering(e.start, e.end), e.label) for e in entities], len(words)
        )

    found = ner_tools.load_model(model).predict(each.text for each in documents)
    theirs = f1_score(
        [tags(each, each.entities) for each in documents], list(map(tags, documents, found))
    )
    ours = ner_tools.evaluate_entity_recognition_model(file, model).exact.overall.f1
    print(f"CoNLL test F1: Evaluate {ours:.8f}, seqeval {theirs:.8f}")


def dictionaries(data, work):
    texts, rng = madison_reports(data), random.Random(0)
    vocabulary = sorted({word for text in texts for word in text.split() if word.isalpha()})
    for count in (100, 100_000):
        terms = (" ".join(rng.choices(vocabulary, k=rng.randint(2, 4))) for _ in range(count))
        table = work / "terms.csv"
        table.write_text("Term,Label\n" + "".join(f"{term},Thing\n" for term in terms), "utf-8")
        package = ner_tools.train_entity_recognition_model(
            table, work / "terms", model_backbone="rules", env=ONE_CORE
        )
        loading = cpu_seconds(ner_tools.load_model, package)
        seconds = cpu_seconds(ner_tools.load_model(package).predict, texts * 10)
        print(
            f"{count:,} terms: {loading:.2f} s to load, {seconds:.2f} s for {10 * len(texts):,} "
            "reports"
        )


def few_examples(documents, count, seed):
    """Draw sentences until every label has been seen so many times."""
    taken, seen = [], Counter()
    for document in random.Random(seed).sample(documents, len(documents)):
        labels = [entity.label for entity in document.entities]
        if any(seen[label] < count for label in labels):
            taken.append(document)
            seen.update(labels)
    return taken


def frozen_scores(backbone, training_set, test):
    """Yield each size's mean F1 by Train's frozen recipe, encoding the test set only once."""
    from ner_tools.core.tags import tags_for
    from ner_tools.packages.definition import Tokenization
    from ner_tools.recognizers.decoding import decode
    from ner_tools.recognizers.lattice import Lattice
    from ner_tools.recognizers.networks import TorchRunner, seeded_torch
    from ner_tools.recognizers.tagger import stitch
    from ner_tools.recognizers.training.examples import Corpus
    from ner_tools.recognizers.training.job import TrainingJob, TrainingSettings
    from ner_tools.recognizers.training.loop import Trainer
    from ner_tools.recognizers.transformer.network import FrozenBackbone, load_network
    from ner_tools.recognizers.transformer.subwords import SubwordEncoder

    network = load_network(backbone, trained=False)
    frozen = FrozenBackbone(network)
    encoder = SubwordEncoder(network.tokenizer, 512, Tokenization.TEXT_WITH_INNER_HEAD)
    tags = tags_for(sorted({e.label for each in (*training_set, *test) for e in each.entities}))
    held_out, lattice = Corpus(test, encoder, tags), Lattice(tags)
    for count in (1, 5, 30):
        scores = []
        for seed in range(3):
            corpus = Corpus(few_examples(training_set, count, seed), encoder, tags)
            settings = TrainingSettings(backbone=str(backbone), seed=seed)
            job = TrainingJob(
                training=(),
                validation=(),
                settings=settings,
                folder=None,
                device="cpu",
                n_threads=1,
                reporter=SILENT,
            )
            with seeded_torch(seed, 1):
                network.set_tags(tags, corpus.tag_frequencies(), keep_known=False)
                Trainer(frozen, lattice, corpus, Corpus([], encoder, tags), job).fit()
                logits = TorchRunner(frozen, 32)([each.window for each in held_out.examples])
            found = decode(lattice, held_out.words, stitch(held_out.windows, logits))
            scores.append(100 * score((each.entities for each in test), found).overall.f1)
        yield count, statistics.fmean(scores)


def pretraining(data, work):
    sets, backbone = work / "concept-sets", work / "pretrained"
    sets.mkdir(exist_ok=True)
    for name in PRETRAINING_FILES:
        shutil.copy(data / name, sets / name.replace("/", "-"))
    if not backbone.exists():
        seconds = cpu_seconds(
            ner_tools.pretrain_entity_backbone,
            sets,
            backbone,
            max_words=PRETRAINING_WORDS,
            env=ONE_CORE,
            progress=lambda event: event.kind == "message" and print(event.text),
        )
        print(f"Pre-training: {seconds:.0f} CPU seconds")
    curves = {}
    for target, files in TARGETS.items():
        training_set, test = (ner_tools.read_labelled(data / file) for file in files)
        for name, source in (("plain", "distilroberta-base"), ("pre-trained", backbone)):
            curves[target, name] = dict(frozen_scores(source, training_set, test))
            print(target, name, {count: round(f1, 1) for count, f1 in curves[target, name].items()})
    (work / "few-labels.svg").write_text(plot(curves))


def plot(curves):
    def x(target, count):
        return 50 + 330 * list(TARGETS).index(target) + {1: 0, 5: 113, 30: 240}[count]

    parts = ['<rect width="660" height="270" fill="white"/>']
    for target in TARGETS:
        parts.append(f'<text x="{x(target, 5)}" y="16">{target}: F1</text>')
        parts.append(f'<text x="{x(target, 5)}" y="262">examples a label</text>')
        parts += [f'<text x="{x(target, n)}" y="244">{n}</text>' for n in (1, 5, 30)]
        for f1 in (0, 20, 40, 60, 80):
            parts.append(f'<path d="M{x(target, 1)} {228 - 2.5 * f1}h240" stroke="#ddd"/>')
            parts.append(f'<text x="{x(target, 1) - 18}" y="{232 - 2.5 * f1}">{f1}</text>')
    for (target, name), curve in curves.items():
        colour, shift = ("#666", 18) if name == "plain" else ("#1565c0", -10)
        points = " ".join(f"{x(target, n)},{228 - 2.5 * f1:.0f}" for n, f1 in curve.items())
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts.append(
            f'<text x="{x(target, 30)}" y="{228 - 2.5 * curve[30] + shift:.0f}" '
            f'fill="{colour}">{name}</text>'
        )
    style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 660 270" {style}>',
            *parts,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    run_parts(
        __doc__,
        twenty_reports,
        with_unlabelled,
        without_validation,
        new_label,
        other_new_labels,
        calibration,
        beside_seqeval,
        dictionaries,
        pretraining,
    )
