"""Print how often a study's bootstrap calls a difference where there is none.

Two simulated models are equally good on average. Rows differ in how hard they are, and runs in
their luck, as fine-tuning runs do. A sound test calls at most 5% of such differences.
"""

from itertools import product
from types import SimpleNamespace

import numpy as np

from fairveil.study.bootstrap import Bootstrap

ROWS, TRIALS = 300, 200


def false_alarms(seeds: int, luck: float, *, is_test_shared: bool) -> float:
    random, rows = np.random.default_rng(0), np.arange(ROWS)
    task = SimpleNamespace(name="", labels=np.ones(ROWS, int), classes=2, clusters=rows)
    tests = [rows] * seeds if is_test_shared else np.array_split(rows, seeds)
    bootstrap = Bootstrap(task, tests)
    predictions = {}
    for trial in range(TRIALS):
        ease = random.normal(1, 1, ROWS)
        for model in "ab":
            own = ease + random.normal(0, 0.3, ROWS)
            predictions[trial, model] = [
                own[test] + random.normal(0, luck) + random.normal(0, 0.3, len(test)) > 0
                for test in tests
            ]
    draws = bootstrap.draw("accuracy", predictions)
    gaps = (bootstrap.estimate(draws[trial, "a"] - draws[trial, "b"]) for trial in range(TRIALS))
    return float(np.mean([gap.p < 0.05 for gap in gaps]))


if __name__ == "__main__":
    for is_test_shared, seeds, luck in product((True, False), (3, 5), (0.0, 0.1, 0.5)):
        share = false_alarms(seeds, luck, is_test_shared=is_test_shared)
        split = "one test set" if is_test_shared else "folds"
        print(f"{split}, {seeds} seeds, luck {luck}: {share:.1%}", flush=True)
