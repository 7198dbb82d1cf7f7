"""Train the biography classifier whose audit and debiasing docs/results/papers.md reports.

    python benchmarks/bios_classifier.py FOLDER

FOLDER gets the model, and train.jsonl and dev.jsonl with each biography cut to its first words.
"""

import json
import os
import sys
from pathlib import Path

import numpy as np
from transformers import AutoTokenizer

from fairveil.models.datasets.tables import read_table
from fairveil.models.training.classifier import Classifier

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = 50


def shortened(part, folder):
    rows = list(read_table(Path(os.environ["FAIRVEIL_DATA"], f"wikibias-bios/{part}.jsonl.gz")))
    for row in rows:
        row["text"] = " ".join(row["text"].split()[:WORDS])
    (folder / f"{part}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return rows


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    train, _ = shortened("train", folder), shortened("dev", folder)
    classes, labels = np.unique([row["occupation"] for row in train], return_inverse=True)
    classifier = Classifier(ENCODER, len(classes), max_length=128, seed=0, device="cpu")
    classifier.model.get_input_embeddings().requires_grad_(False)
    texts = [(row["text"],) for row in train]
    classifier.fit(texts, labels, batch_size=16, rate=3e-4, epochs=2, weigh_classes=True)
    classifier.model.config.id2label = dict(enumerate(classes.tolist()))
    classifier.model.config.label2id = {name: at for at, name in enumerate(classes.tolist())}
    classifier.model.save_pretrained(folder / "model")
    AutoTokenizer.from_pretrained(ENCODER).save_pretrained(folder / "model")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
