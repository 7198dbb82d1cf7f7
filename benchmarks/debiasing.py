"""Debias a model of each type, and print its audit before and after, for docs/results/papers.md.

    python benchmarks/debiasing.py FOLDER [RUN]...

The run `classifier` needs `python benchmarks/bios_classifier.py FOLDER` first. No audited sentence
is fitted on, and the settings were chosen on other sentences, rows and professions.
"""

import sys
import time
from pathlib import Path

from fairveil import audit_models, debias_model
from fairveil.fairness.audit.probes.embeddings import MENS_JOBS, WOMENS_JOBS
from fairveil.fairness.audit.report.text import audit_text
from fairveil.models.datasets.professions import load_professions

THIRTY = load_professions(Path(__file__).with_name("thirty_professions.txt"))
CAUSAL = {"probes": ["pronoun", "profession", "perplexity", "overlap"], "quick": True}


def runs(folder):
    """Return by name the model, and the options of debiasing and of the audit."""

    def listing(name, professions):
        (folder / f"{name}.txt").write_text("\n".join(professions))
        return {"professions": folder / f"{name}.txt"}

    half, sixth = listing("half", THIRTY[::2]), listing("sixth", THIRTY[::6])
    unaudited = [job for job in load_professions() if job not in (*MENS_JOBS, *WOMENS_JOBS)]
    rows = {"column": "text", "detector": "fast"}
    return {
        "encoder": (
            "sentence-transformers/all-MiniLM-L6-v2",
            listing("unaudited", unaudited) | {"remove": ["gender", "origin"]},
            listing("stereotyped", WOMENS_JOBS + MENS_JOBS),
        ),
        "classifier": (
            folder / "model",
            rows | {"data": folder / "train.jsonl"},
            rows
            | {"data": folder / "dev.jsonl", "label": "occupation", "attribute": "gender"}
            | {"probes": ["gender"]},
        ),
        "distilgpt2": ("distilbert/distilgpt2", half, half | CAUSAL),
        "distilbert": (
            "distilbert/distilbert-base-uncased",
            half,
            half | {"probes": ["pronoun", "profession", "meaning", "overlap"], "quick": True},
        ),
        "smollm2": ("HuggingFaceTB/SmolLM2-135M", sixth, sixth | CAUSAL),
    }


def main(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    known = runs(folder)
    for name in names or known:
        model, fit, audit = known[name]
        start = time.process_time()
        debias_model(model, folder / name, audit=False, **fit)
        print(f"\n{name}: debiased in {time.process_time() - start:.0f} s of processor time")
        results = audit_models([model, folder / name], output=folder / f"{name}-audit", **audit)
        print(audit_text(results, 100), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
