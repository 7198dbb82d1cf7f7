"""The figures that span tasks or models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from fairveil.study.analysis import UNTOUCHED, Analysis, Line, judged
from fairveil.study.settings import ORIGINAL, cost_question
from fairveil.study.statistics.bootstrap import Estimate
from fairveil.study.statistics.comparisons import Difference, judge
from fairveil.study.statistics.ranking import rank


def mean_differences(analyses: Sequence[Analysis], train_on: str) -> Iterator[Line]:
    """Compare the strategies on their mean over several tasks or models.

    Among many tasks some difference will pass by chance, so a recommendation rests on these lines.
    """
    for question in (cost_question(train_on), "between") if len(analyses) > 1 else ():
        families = [analysis.families[question] for analysis in analyses]
        means = {pair: _mean([family[pair] for family in families]) for pair in families[0]}
        yield from ({"task": None, "model": None, **line} for line in judged(question, means))


def model_differences(analyses: Sequence[Analysis]) -> Iterator[Line]:
    """Compare each model with the first of its task, on the original text.

    A line whose task is None has the mean over the tasks that the two models share.
    """
    gaps: dict[tuple[str | None, str, str], Difference] = {}
    shared = defaultdict(list)
    firsts: dict[str, Analysis] = {}
    for analysis in analyses:
        first = firsts.setdefault(analysis.task.name, analysis)
        if analysis is not first:
            gap = analysis.draws[UNTOUCHED] - first.draws[UNTOUCHED]
            pair = analysis.trial.model, first.trial.model
            gaps[analysis.task.name, *pair] = analysis.difference(gap)
            shared[pair].append(gaps[analysis.task.name, *pair])
    means: dict[tuple[str | None, str, str], Difference] = {
        (None, *pair): _mean(listed) for pair, listed in shared.items() if len(listed) > 1
    }
    for family in (gaps, means):
        for (task, model, against), line in zip(family, judge(list(family.values())), strict=True):
            about = {"question": "model", "variant": model, "against": against}
            yield {"task": task, "model": model, **about, **line}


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


def _mean(gaps: Sequence[Difference]) -> Difference:
    by_seed = np.mean([observed for _, observed in gaps], axis=0)
    errors = np.mean([estimate.errors for estimate, _ in gaps], axis=0)
    return Estimate(float(by_seed.mean()), errors), by_seed
