"""Extraction beside the transformers pipeline, with the same weights, on one thread each."""

import random
import statistics
import sys

import ner_tools
from ner_tools.core.scores import score

from .common import NER_TOOLS, ONE_CORE, PEERS, cpu_seconds, madison_reports, measure, run_parts

MODEL = "dslim/bert-base-NER"
BATCH_SIZES = (1, 4, 16)


def open_peer():
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    # With a stride the peer reads long texts to their end too.
    return pipeline("ner", MODEL, aggregation_strategy="first", stride=100, device="cpu")


def throughput(data, _work):
    ours = ner_tools.load_model(MODEL, env=ONE_CORE)
    peer = open_peer()
    sets = {
        "reports": (madison_reports(data), 32),
        "tweets": (texts_of(data / "harveyner/tweets.dev.bio"), 160),
        "sentences": (texts_of(data / "conll2003/eng.testb"), 320),
    }
    print(f"Ours runs on {ours.runs_on}.")
    for name, (all_texts, size) in sets.items():
        texts = random.Random(0).sample(all_texts, size)
        n_words = sum(len(text.split()) for text in texts)
        ours.predict(all_texts[:2]), peer(all_texts[:2])
        theirs = {size: n_words / cpu_seconds(peer, texts, batch_size=size) for size in BATCH_SIZES}
        rate, best = n_words / cpu_seconds(ours.predict, texts), max(theirs, key=theirs.get)
        print(
            f"{name}: {rate:.0f} words a CPU second; pipeline {theirs[best]:.0f} at batch size "
            f"{best}; {rate / theirs[best]:.2f}x",
            flush=True,
        )


def texts_of(file):
    return [document.text for document in ner_tools.read_labelled(file)]


def accuracy(data, _work):
    documents = ner_tools.read_labelled(data / "conll2003/eng.testb")
    texts, truth = [each.text for each in documents], [each.entities for each in documents]
    ours = ner_tools.load_model(MODEL, env=ONE_CORE)
    print(
        f"CoNLL test F1, ours: {100 * score(truth, ours.predict(texts)).overall.f1:.2f}", flush=True
    )
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    found = [
        [ner_tools.Entity(e["start"], e["end"], e["entity_group"], e["word"]) for e in entities]
        for entities in open_peer()([texts[index] for index in order], batch_size=32)
    ]
    print(
        f"CoNLL test F1, pipeline: {100 * score([truth[i] for i in order], found).overall.f1:.2f}"
    )


def start_up(_data, work):
    file = work / "one.txt"
    file.write_text("Ann Lee of Harrow Mills reported a fire in Dover on Monday.")
    options = ["--overwrite-output", "--quiet", "--parallel-processing-factor", 1]
    commands = {
        "ours": [*NER_TOOLS, "extract", file, work / "one.csv", MODEL, *options],
        "pipeline": [sys.executable, PEERS / "pipeline_script.py", MODEL, file],
    }
    for name, command in commands.items():
        costs = [measure(*command) for _ in range(4)][1:]
        seconds, _, megabytes = map(statistics.median, zip(*costs, strict=True))
        print(f"One text, whole process, {name}: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    # A child's peak memory starts from its parent's, so start-up goes before any model is loaded.
    run_parts(__doc__, start_up, throughput, accuracy)
