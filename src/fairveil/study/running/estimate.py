"""Count a study's runs, and estimate its time from small samples. Nothing is stored."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from fairveil.errors import FairveilError
from fairveil.study.learners.encoder import Encoder
from fairveil.study.learners.learner import Learner
from fairveil.study.running.runner import Runner
from fairveil.study.running.throughput import (
    LearnerTimes,
    TextTimes,
    sizes,
    time_learner,
    time_text,
)
from fairveil.study.running.trial import PlannedRun, Trial
from fairveil.study.settings import AUGMENTED


def estimate(runner: Runner) -> dict[str, Any]:
    """Return the plan as JSON. Its seconds are those of one worker on this machine."""
    lines: list[dict[str, Any]] = []
    missing = dict(runner.missing)
    times: dict[str, LearnerTimes] = {}
    for prepared in runner.prepared_tasks:
        try:
            text = time_text(prepared)
        except FairveilError as error:
            text, missing[prepared.detection.detector] = TextTimes(), str(error)
        rows = len(prepared.task.texts)
        trials = [trial for trial in runner.trials if trial.prepared is prepared]
        for trial in trials:
            tuning = [run for run in trial.tuning() if not run.stored()]
            # Until the grid is searched, nobody knows which of its points the other runs take.
            learners = trial.learners if tuning else [trial.chosen()]
            runs = trial.runs(learners[0])
            final = [run for run in runs if tuning or not run.stored()]
            seconds = rows * text.finding * (not prepared.has_names) / len(trials)
            # An encoder is slow to time, and its speed hardly depends on the task.
            if final and (trial.is_proxy or trial.model not in times):
                times[trial.model] = time_learner(final[0])
            for run in tuning:
                seconds += _seconds(trial, run, times[trial.model], [run.learner], 1)
            for run in final:
                seconds += _seconds(trial, run, times[trial.model], learners, text.texts_per_row)
            lines.append(
                {
                    "task": prepared.task.name,
                    "model": trial.model,
                    "rows": rows,
                    "runs": len(trial.tuning()) + len(runs),
                    "due": len(tuning) + len(final),
                    "seconds": seconds + rows * text.rewriting * len(final),
                }
            )
    totals = {key: sum(line[key] for line in lines) for key in ("runs", "due", "seconds")}
    return {**totals, "trials": lines, "missing": missing}


def _seconds(
    trial: Trial,
    run: PlannedRun,
    times: LearnerTimes,
    learners: Sequence[Learner],
    texts_per_row: float,
) -> float:
    epochs = fmean(learner.epochs if isinstance(learner, Encoder) else 1 for learner in learners)
    size = fmean(sizes(trial.prepared.task.texts[::10], run.learner))
    fitting = times.fitting * epochs * len(run.train) * (2 if run.variant == AUGMENTED else 1)
    return times.starting + size * (fitting + times.predicting * texts_per_row * len(run.test))
