"""Fine-tune with Esri's default settings, as a transformers tutorial would, and predict.

bert-base-cased, batch 2, 5 epochs, rate 5e-5, argmax decoding. It gets our word splitter and
every training report, so that neither explains a difference.

Usage: baseline_recipe.py TRAIN.jsonl TEST.jsonl PREDICTIONS.json
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import torch
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    get_linear_schedule_with_warmup,
)

from ner_tools.core.tags import spans_to_tags, tags_for, tags_to_spans
from ner_tools.core.words import split_words

BACKBONE, BATCH_SIZE, EPOCHS, RATE = "bert-base-cased", 2, 5, 5e-5


def encode(tokenizer, words):
    encoding = tokenizer(words.strings(), is_split_into_words=True, truncation=True, max_length=512)
    first_tokens = {}
    for position, word in enumerate(encoding.word_ids()):
        if word is not None:
            first_tokens.setdefault(word, position)
    return encoding["input_ids"], first_tokens


def example(tokenizer, tags, record):
    words = split_words(record["text"])
    spans = [(*words.covering(start, end), label) for start, end, label in record["labels"]]
    word_tags = spans_to_tags(spans, len(words))
    ids, first_tokens = encode(tokenizer, words)
    labels = [-100] * len(ids)
    for word, position in first_tokens.items():
        labels[position] = tags.index(word_tags[word])
    return {"input_ids": ids, "labels": labels}


def predict(model, tokenizer, tags, text):
    words = split_words(text)
    ids, first_tokens = encode(tokenizer, words)
    best = model(torch.tensor([ids])).logits[0].argmax(-1)
    word_tags = [
        tags[best[first_tokens[i]]] if i in first_tokens else "O" for i in range(len(words))
    ]
    spans = tags_to_spans(word_tags)
    return [(int(words.starts[a]), int(words.ends[b - 1]), label) for a, b, label in spans]


def main(train_file, test_file, out_file):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    train, test = (
        [json.loads(line) for line in Path(file).read_bytes().splitlines()]
        for file in (train_file, test_file)
    )
    tags = tags_for(sorted({label for record in train for _, _, label in record["labels"]}))
    tokenizer = AutoTokenizer.from_pretrained(BACKBONE)
    model = AutoModelForTokenClassification.from_pretrained(BACKBONE, num_labels=len(tags)).train()
    batches = torch.utils.data.DataLoader(
        [example(tokenizer, tags, record) for record in train],
        batch_size=BATCH_SIZE,
        shuffle=True,
        collate_fn=DataCollatorForTokenClassification(tokenizer),
    )
    steps = EPOCHS * len(batches)
    optimizer = torch.optim.AdamW(model.parameters(), lr=RATE)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    for _ in range(EPOCHS):
        for batch in batches:
            model(**batch).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    with tempfile.TemporaryDirectory() as folder:
        model.save_pretrained(folder)
    seconds = time.process_time()
    with torch.inference_mode():
        spans = [predict(model.eval(), tokenizer, tags, record["text"]) for record in test]
    Path(out_file).write_text(json.dumps({"cpu_seconds": seconds, "spans": spans}))


if __name__ == "__main__":
    main(*sys.argv[1:])
