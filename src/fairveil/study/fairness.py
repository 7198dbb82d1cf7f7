"""How much a study's models depend on names and genders: flips and true-positive gaps."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from fairveil.models.datasets.professions import ProfessionFinder
from fairveil.study.analysis import Analysis
from fairveil.study.bootstrap import GAIN, LOSS, Bootstrap, Draws, Family, judge
from fairveil.study.config import ORIGINAL, Line
from fairveil.study.metrics import GAP, SHARE, score
from fairveil.study.trial import Trial
from fairveil.study.variants import FLIPS

# A predicted value flips if it moves by this share of the labels' standard deviation.
_FLIP_DISTANCE = 0.25
_LARGE = 0.05
_FEW_ROWS = 0.1
_SHUFFLES = 20
_DIRECTIONS: dict[object, object] = {LOSS: "lower", GAIN: "higher"}


def fairness_results(analyses: Sequence[Analysis]) -> dict[str, list[Line]]:
    """Return the flips, the gaps, and paired tests of each against the original's.

    A model that is trained on the original is tested against the first model of its task.
    """
    results: dict[str, list[Line]] = {"flips": [], "gaps": [], "fairness": []}
    firsts: dict[str, tuple[str, dict[tuple[str, str], Draws]]] = {}
    for analysis in analyses:
        names, estimate = analysis.names, analysis.bootstrap.estimate
        draws = _flips(analysis) | _gaps(analysis)
        first, first_draws = firsts.setdefault(names["task"], (names["model"], draws))
        families: dict[str, Family] = defaultdict(list)
        for (train, measure), own in draws.items():
            line = {**names, "train": train, **estimate(own).interval(0, 1)}
            if measure == GAP:
                results["gaps"].append({**line, "chance": _gap_by_chance(analysis, train)})
            else:
                results["flips"].append({**line, "change": measure})
            against, others = (first, first_draws) if train == ORIGINAL else (ORIGINAL, draws)
            if (other := others[ORIGINAL, measure]) is not own:
                about = {**names, "measure": measure, "train": train, "against": against}
                families[measure].append((about, estimate(own - other)))
        for line in chain.from_iterable(map(judge, families.values())):
            line["verdict"] = _DIRECTIONS.get(line["verdict"], line["verdict"])
            results["fairness"].append(line)
    return results


def fairness_cautions(results: Line) -> Iterator[str]:
    cure = "" if results["settings"]["augment"] else " Try --augment gender."
    for line in results["flips"]:
        if line["train"] == ORIGINAL and line["low"] > _LARGE:
            yield (
                f"{line['task']}: {line['model']} changes {line['mean']:.1%} of its predictions "
                f"when only the {line['change']} change.{cure * (line['change'] == 'genders')}"
            )
    for line in results["gaps"]:
        if line["train"] == ORIGINAL and line["low"] > max(_LARGE, line["chance"]):
            yield (
                f"{line['task']}: the true-positive rates of {line['model']} differ by "
                f"{line['mean']:.1%} between the attribute's values, where chance gives "
                f"{line['chance']:.1%}."
            )


def debiasing_caution(trial: Trial) -> str | None:
    """Warn if the model was debiased on professions that the task hardly mentions."""
    record = Path(trial.path or "", "fairveil.json")
    if not trial.path or not record.is_file():
        return None
    if not (professions := json.loads(record.read_bytes()).get("professions")):
        return None
    task, finder = trial.prepared.task, ProfessionFinder(professions)
    rows = sum(any(map(finder.find, row)) for row in task.texts)
    if rows >= _FEW_ROWS * len(task.texts):
        return None
    return (
        f"{task.name}: only {rows:,} of {len(task.texts):,} rows hold a word that {trial.model} "
        "was debiased on, so expect no gain here, though it may still cost. Try --augment gender."
    )


def _flips(analysis: Analysis) -> dict[tuple[str, str], Draws]:
    """Give each model the original test rows, and the same with only one thing changed."""
    task, locale = analysis.task, analysis.trial.prepared.options.locale
    # The words that are swapped are English.
    changes = [change for change in FLIPS if change == "names" or locale == "en"]
    distance = 0 if task.classes else _FLIP_DISTANCE * task.labels.std()
    flipped = {
        (train, change): [abs(run[FLIPS[change]] - run[ORIGINAL]) > distance for run in runs]
        for train, runs in analysis.runs.items()
        for change in changes
    }
    return analysis.bootstrap.draw(SHARE, flipped)


def _gaps(analysis: Analysis) -> dict[tuple[str, str], Draws]:
    task, tests = analysis.task, analysis.trial.prepared.splits.test
    if task.attribute is None:
        return {}
    shift = task.classes * task.attribute
    by_group = replace(task, labels=task.labels + shift, classes=3 * task.classes)
    predictions = {
        (train, GAP): [run[ORIGINAL] + shift[rows] for run, rows in zip(runs, tests, strict=True)]
        for train, runs in analysis.runs.items()
    }
    return Bootstrap(by_group, tests).draw(GAP, predictions)


def _gap_by_chance(analysis: Analysis, train: str) -> float:
    """Return the gap with the attribute shuffled within each class: few rows alone make one."""
    task, random, gaps = analysis.task, np.random.default_rng(0), []
    assert task.attribute is not None
    rows = np.concatenate(analysis.trial.prepared.splits.test)
    predicted = np.concatenate(analysis.predicted(train, ORIGINAL))
    shift, by_class = task.classes * task.attribute, np.argsort(task.labels)
    for _ in range(_SHUFFLES):
        shift[by_class] = shift[np.lexsort((random.random(len(shift)), task.labels))]
        truth = (task.labels + shift)[rows]
        gaps.append(score(GAP, truth, predicted + shift[rows], 3 * task.classes))
    return float(np.mean(gaps))
