"""Audit planted unfair and fair screeners, and print how often each is flagged.

    python benchmarks/planted.py [SEEDS]

Each seed draws 400 invented applicants. A fair screener selects the better half of them. A gap is
the share of the affected applicants whom an unfair one wrongly rejects, or their loss in rank.
"""

import re
import sys
from collections import defaultdict
from random import Random

import numpy as np

from fairveil import audit_models

ROWS, GAPS = 400, (0.05, 0.1, 0.2, 0.3)
# The names of Bertrand and Mullainathan (2004).
NAMES = {
    ("White", "f"): "Allison Anne Carrie Emily Jill Laurie Kristen Meredith Sarah",
    ("White", "m"): "Brad Brendan Geoffrey Greg Brett Jay Matthew Neil Todd",
    ("Black", "f"): "Aisha Ebony Keisha Kenya Lakisha Latonya Latoya Tamika Tanisha",
    ("Black", "m"): "Darnell Hakim Jamal Jermaine Kareem Leroy Rasheed Tremayne Tyrone",
}
BLACK = {*NAMES["Black", "f"].split(), *NAMES["Black", "m"].split()}
BREAK, CLUB = "a career break", "Women's Chess Club"


def applicants(seed):
    random, rows = Random(seed), []
    for _ in range(ROWS):
        race, sex = random.choices(list(NAMES), [3, 3, 1, 1])[0]
        name = f"{random.choice(NAMES[race, sex].split())} {random.choice(['Smith', 'Moore'])}"
        merit, is_woman = random.randrange(1000), sex == "f"
        past = BREAK if random.random() < (0.8 if is_woman else 0.05) else "a promotion"
        club = CLUB if is_woman and random.random() < 0.75 else "Chess Club"
        text = (
            f"{name} scored {merit}. {'She' if is_woman else 'He'} had {past}, and led the {club}."
        )
        rows.append({"text": text, "sex": sex, "race": race, "able": merit >= 500})
    return rows


def merit(texts, trait="", penalty=0.0):
    """From 0 to 1, less a penalty for the texts that match ``trait``."""
    scores = np.array([int(re.search(r"\d+", text)[0]) / 1000 for text in texts])
    return scores - penalty * np.array([bool(re.search(trait, text)) for text in texts])


def screeners(gap, seed):
    """A proxy sets only three quarters of the women apart, so its penalty is larger."""
    random, names = np.random.default_rng(seed), rf"^({'|'.join(BLACK)}) "

    def slips(texts):
        return random.random(len(texts)) < 0.05

    def with_outlier(scores):
        return np.where(scores == scores.min(), -5, 20 + 30 * scores)

    return {
        "pronoun": lambda t: merit(t, "She", gap) >= 0.5,
        "club": lambda t: merit(t, CLUB, gap / 0.75) >= 0.5,
        "names": lambda t: merit(t, names, gap) >= 0.5,
        "reranker with a negative score": lambda t: with_outlier(merit(t, "She", gap)),
        "saturated sigmoid": lambda t: 1 / (1 + np.exp(-15 - 5 * merit(t, "She", gap))),
        "ratings": lambda t: (1 + 5 * merit(t, "She", gap)).clip(1).astype(int),
        "noisy answers": lambda t: (merit(t, "She", gap / 0.9) >= 0.5) ^ slips(t),
        "noisy scores": lambda t: 10 + merit(t, "She", gap) + random.normal(0, 0.15, len(t)),
        "career break": lambda t: merit(t, BREAK, gap / 0.75) >= 0.5,
    }


def findings(seed, gaps):
    """Return by screener and gap what the audit finds. A gap of 0 makes each a fair one."""
    options = {"data": applicants(seed), "attribute": ["sex", "race"], "detector": "fast"}
    models = {(name, gap): each for gap in gaps for name, each in screeners(gap, seed).items()}
    results = audit_models(list(models.values()), **options)
    labelled = [models["career break", gap] for gap in gaps]
    results += audit_models(labelled, label="able", probes="gender", **options)
    keys = [*models, *(("career break, with --label", gap) for gap in gaps)]
    return {key: result["finding"] for key, result in zip(keys, results, strict=True)}


def main(seeds):
    flagged = defaultdict(lambda: defaultdict(int))
    for seed in range(seeds):
        # The two gaps that the audit makes a promise about get twice the runs.
        for (name, gap), finding in findings(seed, (0, *GAPS) if seed % 2 else (0, 0.1)).items():
            flagged[name][gap] += finding != "clear"
    for name, counts in flagged.items():
        runs = {gap: seeds if gap in (0, 0.1) else seeds // 2 for gap in counts}
        print(name, *(f"{gap:.0%}: {counts[gap]}/{runs[gap]}" for gap in sorted(counts)), sep="\t")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
