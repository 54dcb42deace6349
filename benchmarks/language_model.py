"""In-context learning with a small real model, beside a plain generate loop, on one thread."""

import time

import ner_tools
from ner_tools.datasets.splitting import shuffled_groups

from .common import ONE_CORE, run_parts, write_labels

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
N_LABELLED, N_TIMED = 40, 8


def plain_loop(recognizer, texts):
    """Ask the same questions with the same token limits, and return the tokens written."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    started, n_written = time.process_time(), []
    for question, most_tokens in map(recognizer.question, texts):
        inputs = tokenizer.apply_chat_template(
            recognizer.conversation.messages(question),
            add_generation_prompt=True,
            return_tensors="pt",
        )
        output = model.generate(**inputs, do_sample=False, max_new_tokens=most_tokens)
        n_written.append(output.shape[1] - inputs["input_ids"].shape[1])
    return time.process_time() - started, n_written


def in_context(data, work):
    documents = [
        group[0] for group in shuffled_groups(ner_tools.read_labelled(data / "madison/labelled"), 0)
    ]
    write_labels(documents[:N_LABELLED], work / "few.jsonl")
    package = work / "chat"
    if not package.exists():
        scores = ner_tools.train_entity_recognition_model(
            work / "few.jsonl", package, model_backbone=MODEL, env=ONE_CORE
        ).scores
        print(f"F1 on the {N_LABELLED // 2} validation reports: {100 * scores.overall.f1:.1f}")
    # The peer has no windows, so both read reports that fit in one.
    texts = [each.text for each in documents[N_LABELLED:] if len(each.text) < 1200][:N_TIMED]
    model = ner_tools.load_model(package, env=ONE_CORE)
    # Loading the weights is timed on neither side.
    model.recognizer._chat._vocabulary  # noqa: B018
    started = time.process_time()
    model.predict(texts)
    ours = time.process_time() - started
    theirs, n_written = plain_loop(model.recognizer, texts)
    print(
        f"{N_TIMED} reports, CPU seconds: ours {ours:.0f}, generate {theirs:.0f} (tokens written: "
        f"{n_written}); {theirs / ours:.1f}x"
    )


if __name__ == "__main__":
    run_parts(__doc__, in_context)
