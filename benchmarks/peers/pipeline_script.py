"""What a transformers user would write to tag one text file. Takes MODEL and FILE."""

import sys
from pathlib import Path

from transformers import pipeline

model, file = sys.argv[1:]
found = pipeline("ner", model, aggregation_strategy="first")(Path(file).read_text())
print(len(found), "entities")
