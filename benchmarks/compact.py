"""Compact networks and students beside spaCy's network, on one thread each."""

import random
from itertools import chain

import ner_tools
from ner_tools.core.documents import fingerprint
from ner_tools.core.scores import Counts
from ner_tools.datasets.splitting import shuffled_groups

from .common import (
    NER_TOOLS,
    ONE_CORE,
    cpu_seconds,
    madison_locator,
    madison_reports,
    measure,
    run_parts,
    varied_reports,
    write_labels,
    write_table,
)
from .training import N_FOLDS, madison_folds

ABLATION_SENTENCES = 3000
SUBWORDS = "google-bert/bert-base-uncased"


def train(labels, model, backbone, **options):
    """Train unless the work folder has the model, and say what that cost."""
    if not model.exists():
        seconds = cpu_seconds(
            ner_tools.train_entity_recognition_model,
            labels,
            model,
            model_backbone=backbone,
            env=ONE_CORE,
            **options,
        )
        print(f"Training {model.name}: {seconds:.0f} CPU seconds")
    return model


def distill(teacher, texts, model, **options):
    if not model.exists():
        seconds = cpu_seconds(
            ner_tools.distill_entity_recognition_model,
            teacher,
            texts,
            model,
            env=ONE_CORE,
            **options,
        )
        print(f"Distilling {model.name}: {seconds:.0f} CPU seconds")
    return model


def evaluate(labels, model):
    return ner_tools.evaluate_entity_recognition_model(labels, model, env=ONE_CORE)


def show(name, labels, model):
    scores = evaluate(labels, model)
    print(
        f"{name}: F1 {100 * scores.exact.overall.f1:.1f}, token accuracy "
        f"{scores.token_accuracy:.1%}"
    )


def spacy_alone(model):
    """Return spaCy's pipeline as its users run it: the English tokenizer and the entity network."""
    import spacy

    ours = ner_tools.load_model(model).recognizer
    nlp = spacy.blank("en")
    nlp.add_pipe("ner").from_bytes(ours.network.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    return nlp


def run_spacy(nlp, texts, batch_size):
    for doc in nlp.pipe(texts, batch_size=batch_size):
        doc.ents  # noqa: B018


def best_batch_size(nlp, texts):
    run_spacy(nlp, texts, 16)
    return min((4, 16, 64, 256), key=lambda size: cpu_seconds(run_spacy, nlp, texts, size))


def unlabelled_reports(data, test, file):
    held_out = {fingerprint(document.text) for document in test}
    return write_table((t for t in madison_reports(data) if fingerprint(t) not in held_out), file)


def teacher_and_student(data, work, name, train_file, test, **options):
    teacher = train(train_file, work / f"default{name}", None, **options)
    unlabelled = unlabelled_reports(data, test, work / f"unlabelled{name}.csv")
    student = distill(teacher, unlabelled, work / f"student{name}", in_labels=train_file, **options)
    return {"teacher": teacher, "student": student}


def madison_models(data, work, n_folds=N_FOLDS):
    """Yield each fold's test file and models. The teachers are those of benchmarks.training."""
    for fold, train_file, test_file, test in list(madison_folds(data, work / "madison"))[:n_folds]:
        yield test_file, teacher_and_student(data, work / "madison", fold, train_file, test)


def show_pooled(folds):
    totals = {}
    for test_file, models in folds:
        for name, model in models.items():
            totals[name] = totals.get(name, Counts()) + evaluate(test_file, model).exact.overall
        print({name: round(100 * counts.f1, 1) for name, counts in totals.items()}, flush=True)


def students(data, work):
    show_pooled(madison_models(data, work))
    print(f"Package: {next(work.glob('madison/student0/*.dlpk')).stat().st_size / 1e6:.1f} MB")


def other_draws(data, work):
    """Hold out a third of the reports, with other seeds for the split and for both models."""
    work = work / "draws"
    work.mkdir(exist_ok=True)
    for seed in (1, 2):
        groups = shuffled_groups(ner_tools.read_labelled(data / "madison/labelled"), seed)
        n_held = len(groups) // 3
        train_file, test_file = work / f"train{seed}.jsonl", work / f"test{seed}.jsonl"
        write_labels(test := list(chain(*groups[:n_held])), test_file)
        write_labels(chain(*groups[n_held:]), train_file)
        models = teacher_and_student(data, work, seed, train_file, test, seed=seed)
        show_pooled([(test_file, models)])


def labels_alone(data, work):
    work = work / "madison"
    show_pooled(
        (
            test_file,
            {name: train(labels, work / f"{name}{fold}", name) for name in ("cnn", "spacy")},
        )
        for fold, labels, test_file, _ in madison_folds(data, work)
    )


def student_and_spacy(data, work):
    """Return the first fold's student, and spaCy's pipeline of the same labels."""
    _, models = next(madison_models(data, work, 1))
    spacy = train(work / "madison/train0.jsonl", work / "madison/spacy0", "spacy")
    return models["student"], spacy_alone(spacy)


def speed(data, work):
    package, nlp = student_and_spacy(data, work)
    texts = madison_reports(data)
    n_words = sum(len(text.split()) for text in texts)
    size = best_batch_size(nlp, texts[:256])
    theirs = n_words / cpu_seconds(run_spacy, nlp, texts, size)
    student = ner_tools.load_model(package, env=ONE_CORE)
    ours = n_words / cpu_seconds(student.predict, texts)
    print(
        f"Words a CPU second: student {ours:,.0f}, spaCy {theirs:,.0f} at batch size {size}; "
        f"{ours / theirs:.1f}x"
    )


def whole_tool(data, work):
    student, nlp = student_and_spacy(data, work)
    table = write_table(varied_reports(data, 50_000), work / "rows50000.csv")
    options = [
        "--in-locator",
        madison_locator(data, work),
        "--overwrite-output",
        "--parallel-processing-factor",
        1,
    ]
    ours = measure(*NER_TOOLS, "extract", table, work / "out.gpkg", student, *options)
    texts = list(varied_reports(data, 50_000))
    theirs = cpu_seconds(run_spacy, nlp, texts, best_batch_size(nlp, texts[:256]))
    print(
        f"50,000 rows, CPU seconds: Extract {ours.cpu_seconds:.0f}, nlp.pipe {theirs:.0f}; "
        f"{theirs / ours.cpu_seconds:.1f}x"
    )


def conll(data, work):
    folder = data / "conll2003"
    for backbone, epochs in (("cnn", None), ("bilstm", None), ("spacy", 6)):
        model = train(folder / "eng.train", work / f"conll-{backbone}", backbone, max_epochs=epochs)
        show(backbone, folder / "eng.testb", model)


def conll_subwords(data, work):
    folder = data / "conll2003"
    options = {"model_arguments": {"vectors": SUBWORDS}, "validation_percentage": 0}
    model = train(folder / "eng.train", work / "conll-subwords", "cnn", **options)
    for name in ("eng.testa", "eng.testb"):
        show(f"cnn with sub-words, {name}", folder / name, model)


def conll_student(data, work):
    """The student gets the training and development sentences as plain text."""
    folder = data / "conll2003"
    texts = [
        d.text
        for name in ("eng.train", "eng.testa")
        for d in ner_tools.read_labelled(folder / name)
    ]
    table = write_table(texts, work / "conll-texts.csv")
    show(
        "student",
        folder / "eng.testb",
        distill("dslim/bert-base-NER", table, work / "conll-student"),
    )


def parts(data, work):
    documents = ner_tools.read_labelled(data / "conll2003/eng.train")
    write_labels(random.Random(0).sample(documents, ABLATION_SENTENCES), work / "conll-part.jsonl")
    for backbone in ("cnn", "bilstm"):
        for output in ("crf", "softmax"):
            for characters in (True, False):
                name = f"{backbone}-{output}-{'characters' if characters else 'plain'}"
                arguments = {"output": output, "characters": characters}
                model = train(
                    work / "conll-part.jsonl",
                    work / name,
                    backbone,
                    model_arguments=arguments,
                    max_epochs=12,
                )
                show(name, data / "conll2003/eng.testa", model)


def outputs(data, work):
    """Compare the two outputs where entities are long, and on German."""
    for output in ("crf", "softmax"):
        options, counts = {"model_arguments": {"output": output}}, Counts()
        for fold, train_file, test_file, _ in madison_folds(data, work / "madison"):
            model = train(train_file, work / f"madison/cnn-{output}{fold}", "cnn", **options)
            counts += evaluate(test_file, model).exact.overall
        print(f"Madison, {output}: F1 {100 * counts.f1:.1f}")
        model = train(
            data / "germeval2014/NER-de-dev.tsv", work / f"germeval-{output}", "cnn", **options
        )
        show(f"GermEval, {output}", data / "germeval2014/NER-de-test.tsv", model)


def chinese(data, work):
    folder = data / "chinese_resume"
    show(
        "Chinese",
        folder / "test.char.bmes",
        train(folder / "train.char.bmes", work / "chinese_resume", "cnn"),
    )


if __name__ == "__main__":
    run_parts(
        __doc__,
        students,
        other_draws,
        labels_alone,
        speed,
        whole_tool,
        conll,
        conll_subwords,
        conll_student,
        parts,
        outputs,
        chinese,
    )
