"""A finished study as JSON. It holds no text, label or column name from the data."""

import platform
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import compress
from typing import Any

import numpy as np

from fairveil.study.analysis import Analysis, differences, ranks
from fairveil.study.bootstrap import LOSS, RESAMPLES
from fairveil.study.config import Line
from fairveil.study.fairness import debiasing_caution, fairness_cautions, fairness_results
from fairveil.study.runner import Runner
from fairveil.study.trial import PreparedTask
from fairveil.study.variants import count_names
from fairveil.study.verdict import recommend

FORMAT_VERSION = 2
_FEW_UNITS = 100
_FEW_NAMES = 0.05
_LEFT_OUT = {
    "unlabelled": "Rows without a label, left out",
    "empty": "Rows without a text, left out",
    "leaking": "Rows that share a text or group with a dev or test row, left out",
}


def gather_results(runner: Runner) -> dict[str, Any]:
    study, analyses = runner.options, [Analysis(trial) for trial in runner.trials]
    scores = [line for analysis in analyses for line in analysis.scores()]
    baselines = [analysis.baseline() for analysis in analyses]
    useful = list(compress(analyses, (baseline["beaten"] for baseline in baselines)))
    libraries = ["fairveil", "numpy", "scipy", "scikit-learn"]
    if any(trial.path for trial in runner.trials):
        libraries += ["torch", "transformers"]
    results: dict[str, Any] = {
        "scores": scores,
        "baselines": baselines,
        "differences": differences(analyses, useful, study.train_on),
        **fairness_results(analyses),
        "ranks": list(ranks(scores, study.train_on)),
        "tasks": [_describe(prepared) for prepared in runner.prepared_tasks],
        "learners": [trial.describe() for trial in runner.trials],
        "skipped": list(runner.missing),
        "settings": {
            "strategies": list(study.strategies),
            "seeds": study.seeds,
            "scope": study.scope,
            "device": study.device,
            "train_on": study.train_on,
            "augment": study.augment,
            "margin": study.margin,
            "resamples": RESAMPLES,
        },
        "versions": {"python": platform.python_version(), **{n: version(n) for n in libraries}},
    }
    verdict = recommend(results)
    return {
        "format_version": FORMAT_VERSION,
        "verdict": verdict.text,
        "recommendation": verdict.recommended,
        "cheapest": verdict.cheapest,
        "cautions": [
            *fairness_cautions(results),
            *_cautions(results, runner.prepared_tasks),
            *filter(None, map(debiasing_caution, runner.trials)),
        ],
        **results,
    }


def data_cautions(prepared: PreparedTask) -> list[str]:
    """Return what the rows alone give cause to say."""
    task, splits = prepared.task, prepared.splits
    lines = [f"{text}: {task.left_out[k]:,}." for k, text in _LEFT_OUT.items() if task.left_out[k]]
    if (units := len(np.unique(task.clusters[np.concatenate(splits.test)]))) < _FEW_UNITS:
        lines.append(f"With {units} distinct test texts or groups, only a large cost can show.")
    return [f"{task.name}: {line}" for line in (*lines, *task.cautions)]


def _describe(prepared: PreparedTask) -> Line:
    task, records = prepared.task, prepared.variants.records
    is_split_given = "test" in task.parts
    return {
        "task": task.name,
        "metric": task.metric,
        "classes": task.classes or None,
        "texts": len(task.texts[0]),
        "split": "given" if is_split_given else "by seed",
        "parts": {
            part: count_names(list(compress(records, task.parts == part)))
            for part in dict.fromkeys(task.parts.tolist())
        },
        "left_out": task.left_out,
        **prepared.options.detection,
    }


def _cautions(results: Line, prepared_tasks: Sequence[PreparedTask]) -> Iterator[str]:
    if any(line["learner"] == "linear" for line in results["learners"]):
        yield (
            "The linear learner is a proxy: it counts words, and an encoder may lose more or "
            "less. Confirm with --model."
        )
    for line in results["baselines"]:
        if not line["beaten"]:
            yield (
                f"{line['task']}: {line['model']} does not clearly beat the majority baseline "
                "and chance, so its differences say little."
            )
    for prepared, task in zip(prepared_tasks, results["tasks"], strict=True):
        yield from data_cautions(prepared)
        if (share := task["parts"]["train"]["share_changed"]) < _FEW_NAMES:
            yield (
                f"{task['task']}: Names were found in {share:.1%} of the rows; "
                "check that the detector suits this text."
            )
    losses = (line for line in results["differences"] if line["verdict"] == LOSS)
    if results["settings"]["scope"] == "dataset":
        yield "Under --scope dataset, a person can be followed from record to record."
    elif any((line["question"], line["variant"]) == ("strategy", "pseudonym") for line in losses):
        yield "If the label depends on who is named, --scope dataset may win the loss back."
    if results["settings"]["seeds"] == 1:
        yield "With one seed, the intervals leave out the variance of training."
    if results["skipped"]:
        yield f"Skipped as unavailable: {', '.join(results['skipped'])}."
