"""The figures of each model on each task, and those that span tasks or models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.study.bootstrap import Bootstrap, Draws, Family, SeedMean, judge
from fairveil.study.config import AUGMENTED, ORIGINAL, PUBLISHED, Line, cost_question
from fairveil.study.learners import Predictions
from fairveil.study.rank import rank
from fairveil.study.trial import Trial

Cell = tuple[str, str]
"""The variant trained on, and the one tested on."""

UNTOUCHED = ORIGINAL, ORIGINAL
_BASELINE = "", ""


class Analysis:
    """Reads a trial's stored runs. Each method returns lines of results.json."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.task = trial.prepared.task
        self.bootstrap = Bootstrap(self.task, trial.prepared.splits.test)
        self._study = trial.prepared.options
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
            question: [
                self.difference(question, variant, against, self.draws[cell] - self.draws[other])
                for variant, against, cell, other in family
            ]
            for question, family in compared.items()
        }

    def difference(
        self, question: str, variant: str, against: str, gap: Draws
    ) -> tuple[Line, SeedMean]:
        about = {"question": question, "variant": variant, "against": against}
        return {**self.names, **about, "metric": self.task.metric}, self.bootstrap.estimate(gap)

    def predicted(self, train: str, test: str) -> list[NDArray[Any]]:
        return [run[test] for run in self.runs[train]]

    def _guess(self, labels: NDArray[Any]) -> Any:
        return np.bincount(labels).argmax() if self.task.classes else labels.mean()

    def _score(self, cell: Cell) -> Line:
        estimate = self.bootstrap.estimate(self.draws[cell])
        interval = estimate.interval(-1 if self.task.metric in ("mcc", "pearson") else 0, 1)
        return {"metric": self.task.metric, **interval, "seeds": estimate.by_seed.tolist()}


def differences(
    analyses: Sequence[Analysis], useful: Sequence[Analysis], train_on: str
) -> list[Line]:
    """Compare the variants in each analysis and on the mean of the ``useful``, and the models.

    Among many tasks some difference will pass by chance, so a recommendation rests on the means.
    """
    families = [family for analysis in analyses for family in analysis.families.values()]
    for question in (cost_question(train_on), "between") if len(useful) > 1 else ():
        alike = zip(*(analysis.families[question] for analysis in useful), strict=True)
        families.append([_mean(gaps, model=None) for gaps in alike])
    return [line for family in (*families, *_between_models(analyses)) for line in judge(family)]


def _between_models(analyses: Sequence[Analysis]) -> tuple[Family, Family]:
    """Compare each model with the first of its task, and then over all tasks that the two share."""
    gaps, shared = [], defaultdict(list)
    firsts: dict[str, Analysis] = {}
    for analysis in analyses:
        first = firsts.setdefault(analysis.task.name, analysis)
        if analysis is not first:
            pair = analysis.trial.model, first.trial.model
            gap = analysis.draws[UNTOUCHED] - first.draws[UNTOUCHED]
            gaps.append(analysis.difference("model", *pair, gap))
            shared[pair].append(gaps[-1])
    return gaps, [_mean(alike, model) for (model, _), alike in shared.items() if len(alike) > 1]


def ranks(scores: Sequence[Line], train_on: str) -> Iterator[Line]:
    """Rank the strategies under each model, and the models on the tasks that all of them ran."""
    strategies: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    models: dict[str, dict[str, float]] = defaultdict(dict)
    for line in scores:
        # Equal scores can differ in their last bit, which would break a tie.
        mean = round(line["mean"], 12)
        if line["train"] == line["test"] == ORIGINAL:
            models[line["task"]][line["model"]] = mean
        elif line["train"] == (ORIGINAL if train_on == ORIGINAL else line["test"]):
            strategies[line["model"]][line["task"]][line["test"]] = mean
    for model, table in strategies.items():
        yield {"of": "strategies", "model": model, "tasks": len(table), **rank(table)}
    count = len({line["model"] for line in scores})
    complete = {task: row for task, row in models.items() if len(row) == count}
    if count > 1 and complete:
        yield {"of": "models", "model": None, "tasks": len(complete), **rank(complete)}


def _mean(gaps: Sequence[tuple[Line, SeedMean]], model: str | None) -> tuple[Line, SeedMean]:
    by_seed = np.mean([gap.by_seed for _, gap in gaps], axis=0)
    errors = np.mean([gap.errors for _, gap in gaps], axis=0)
    return gaps[0][0] | {"task": None, "model": model, "metric": None}, SeedMean(by_seed, errors)
