"""The figures of one model on one task."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.study.running.run import Predictions
from fairveil.study.running.trial import Trial
from fairveil.study.settings import AUGMENTED, ORIGINAL, PUBLISHED
from fairveil.study.statistics.bootstrap import Bootstrap, Draws
from fairveil.study.statistics.comparisons import Difference, judge

Line = dict[str, Any]
Cell = tuple[str, str]
"""The variant trained on, and the one tested on."""
Family = dict[tuple[str, str], Difference]
"""Differences that are corrected together, by the two variants that each compares."""

UNTOUCHED = ORIGINAL, ORIGINAL
_BASELINE = "", ""


class Analysis:
    """Reads a trial's stored runs. Each method returns lines of results.json."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.task = trial.prepared.task
        self.bootstrap = Bootstrap(self.task, trial.prepared.splits.test)
        self._study = trial.prepared.study
        self.names = {"task": self.task.name, "model": trial.model}
        self.runs: dict[str, list[Predictions]] = defaultdict(list)
        guesses = []
        for run in trial.runs(trial.chosen()):
            self.runs[run.variant].append(run.predictions())
            if run.variant == ORIGINAL:
                guesses.append(np.full(len(run.test), self._guess(self.task.labels[run.train])))
        self._cells = list(product(self._study.trained, self._study.variants))
        cells = {cell: self.predicted(*cell) for cell in self._cells}
        self.draws = self.bootstrap.draw(self.task.metric, cells | {_BASELINE: guesses})

    def scores(self) -> Iterator[Line]:
        for train, test in self._cells:
            yield {**self.names, "train": train, "test": test, **self._score((train, test))}

    def baseline(self) -> Line:
        """Score the commonest class, or the mean value, and say if the learner does better."""
        leads = [self.draws[UNTOUCHED] - self.draws[_BASELINE]]
        # Random guesses beat the commonest class on F1, so the learner must beat chance as well.
        if self.task.metric.startswith("f1"):
            leads += self.bootstrap.draw("mcc", {"": self.predicted(*UNTOUCHED)}).values()
        is_beaten = all(self.bootstrap.estimate(lead).interval()["low"] > 0 for lead in leads)
        return {**self.names, **self._score(_BASELINE), "beaten": is_beaten}

    @cached_property
    def families(self) -> dict[str, Family]:
        """The differences that answer each question."""
        strategies = self._study.strategies
        retrained = [strategy for strategy in strategies if strategy in self._study.trained]
        both = {s: (s if s in retrained else ORIGINAL, s) for s in strategies}
        compared = {
            "strategy": [(s, ORIGINAL, both[s], UNTOUCHED) for s in retrained],
            "test-only": [(s, ORIGINAL, (ORIGINAL, s), UNTOUCHED) for s in strategies],
            "retraining": [(s, ORIGINAL, both[s], (ORIGINAL, s)) for s in retrained],
            "between": [(a, b, both[a], both[b]) for a, b in combinations(strategies, 2)],
            "published": [
                (s, s + PUBLISHED, both[s], both[s + PUBLISHED])
                for s in strategies
                if s + PUBLISHED in both
            ],
            "augmenting": [(AUGMENTED, ORIGINAL, (AUGMENTED, ORIGINAL), UNTOUCHED)]
            if self._study.augment
            else [],
        }
        return {
            question: {
                (variant, against): self.difference(self.draws[cell] - self.draws[other])
                for variant, against, cell, other in family
            }
            for question, family in compared.items()
        }

    def difference(self, draws: Draws) -> Difference:
        return self.bootstrap.estimate(draws), draws.observed

    def differences(self) -> Iterator[Line]:
        for question, family in self.families.items():
            yield from ({**self.names, **line} for line in judged(question, family))

    def predicted(self, train: str, test: str) -> list[NDArray[Any]]:
        return [run[test] for run in self.runs[train]]

    def _guess(self, labels: NDArray[Any]) -> Any:
        return np.bincount(labels).argmax() if self.task.classes else labels.mean()

    def _score(self, cell: Cell) -> Line:
        draws: Draws = self.draws[cell]
        lowest = -1 if self.task.metric in ("mcc", "pearson") else 0
        interval = self.bootstrap.estimate(draws).interval(lowest, 1)
        return {"metric": self.task.metric, **interval, "seeds": draws.observed.tolist()}


def judged(question: str, family: Family) -> Iterator[Line]:
    for (variant, against), line in zip(family, judge(list(family.values())), strict=True):
        yield {"question": question, "variant": variant, "against": against, **line}
