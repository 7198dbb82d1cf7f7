"""Check a study's tasks and models, and do or time the runs that are not stored yet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np

from fairveil.errors import DataUnavailableError, FairveilError
from fairveil.progress import OnShare, Progress, counting, estimate_seconds
from fairveil.run.workers import start_engine
from fairveil.study.config import AUGMENTED, LINEAR, Line
from fairveil.study.learners import Encoder, execute, locate_encoder
from fairveil.study.store import Store
from fairveil.study.study_file import Study
from fairveil.study.trial import PlannedRun, PreparedTask, Trial

# A dry run times the linear learner on so many characters, and an encoder on so many rows.
_SAMPLE_CHARACTERS, _ENCODER_ROWS = 100_000, 16


class Runner:
    """With ``skip_unavailable``, ``missing`` says why each task or model was left out."""

    def __init__(self, study: Study, store: Store) -> None:
        self.options, self._store = study.options, store
        self.missing: dict[str, str] = {}
        prepared_tasks, located = [], {}
        for settings in study.tasks:
            with self._skipping_unavailable(settings.name):
                prepared_tasks.append(PreparedTask(settings, store))
        for model in study.models:
            with self._skipping_unavailable(model.name):
                located[model.name] = None if model.path == LINEAR else locate_encoder(model.path)
        self.trials = [
            Trial(prepared, model.name, located[model.name], model.grids[prepared.task.name])
            for prepared in prepared_tasks
            for model in study.models
            if model.name in located and prepared.task.name in model.grids
        ]
        self.prepared_tasks = list(dict.fromkeys(trial.prepared for trial in self.trials))

    def run_all(self) -> Line:
        """Do the runs that are not stored, store each as it finishes, and return their counts."""
        report, total, seconds = self.options.on_progress, 0, []
        # A model that cannot be loaded must not wait to fail until the others have trained.
        for trial in {trial.model: trial for trial in self.trials}.values():
            trial.learners[0].start(trial.prepared.task.classes, 0)
        for prepared in self.prepared_tasks:
            prepared.find_names(counting("Finding names", report))
        with ExitStack() as stack:
            gpus = int(self.options.device.startswith("cuda"))
            engine = cache(lambda: stack.enter_context(start_engine(self.options, None, gpus)))
            for stage, runs in self._stages():
                total += len(runs)
                # Two models with the same weights and settings share their runs.
                if not (due := {run.key: run for run in runs if not run.is_stored()}.values()):
                    continue
                report(Progress(stage, 0, len(due)))
                results = engine().map(execute, (run.with_data() for run in due), in_order=False)
                for done, (key, predictions, taken) in enumerate(results, 1):
                    self._store.save(key, predictions)
                    seconds.append(taken)
                    report(Progress(stage, done, len(due)))
        done = len(seconds)
        return {"runs": done, "reused": total - done, "seconds_in_runs": sum(seconds)}

    def plan(self) -> Line:
        """Count the runs, and estimate the time of those that are due. Nothing is stored."""
        lines: list[Line] = []
        searched = set()
        for trial in self.trials:
            prepared, tuning = trial.prepared, trial.tuning()
            due = [run for run in tuning if not run.is_stored()]
            # Until the grid is searched, nobody knows which of its points the other runs take.
            runs = trial.runs(trial.learners[0] if due else trial.chosen())
            due += [run for run in runs if due or not run.is_stored()]
            is_timed = due and self._has_detector(prepared)
            finding, running = _seconds(trial, due) if is_timed else (0, 0)
            seconds = running + finding * (prepared.offsets is None and prepared not in searched)
            searched.add(prepared)
            names = {"task": prepared.task.name, "model": trial.model}
            counts = {"rows": len(prepared.task.texts), "runs": len(tuning + runs), "due": len(due)}
            lines.append({**names, **counts, "seconds": seconds})
        totals = {key: sum(line[key] for line in lines) for key in ("runs", "due", "seconds")}
        return {**totals, "trials": lines, "missing": self.missing}

    def _has_detector(self, prepared: PreparedTask) -> bool:
        try:
            prepared.sample([])
        except FairveilError as error:
            self.missing[prepared.options.detector] = str(error)
            return False
        return True

    def _stages(self) -> Iterator[tuple[str, Sequence[PlannedRun]]]:
        yield "Tuning", [run for trial in self.trials for run in trial.tuning()]
        yield "Training", [run for trial in self.trials for run in trial.runs(trial.chosen())]

    @contextmanager
    def _skipping_unavailable(self, name: str) -> Iterator[None]:
        try:
            yield
        except DataUnavailableError as error:
            if not self.options.skip_unavailable:
                raise
            self.missing[name] = str(error)


def _seconds(trial: Trial, due: Sequence[PlannedRun]) -> tuple[float, float]:
    """Return how long the search for names and the runs would take, from a sample of the rows."""
    prepared, task, learner = trial.prepared, trial.prepared.task, trial.learners[0]
    order = np.random.default_rng(0).permutation(len(task.texts))
    sizes = np.cumsum([sum(map(len, task.texts[row])) for row in order])
    # Rows of one class could not be fitted.
    rows = [task.labels.argmin(), task.labels.argmax(), *order[sizes <= _SAMPLE_CHARACTERS]]
    variants = prepared.sample(rows)
    finding = _repeated(lambda _: prepared.sample(rows), len(order) / len(rows))
    epochs = 1.0
    if isinstance(learner, Encoder):
        rows, epochs = rows[:_ENCODER_ROWS], fmean(trial.grid.epochs)
        learner = replace(learner, epochs=1)
    model, sample, names = learner.start(task.classes, 0), range(len(rows)), due[-1].needed

    def fit(seed: int) -> None:
        model.fit(variants.texts(prepared.options.variants[-1], seed, sample), task.labels[rows])

    def predict(seed: int) -> None:
        model.predict(list({row for name in names for row in variants.texts(name, seed, sample)}))

    trained = sum(len(run.train) * (2 if run.variant == AUGMENTED else 1) for run in due)
    fitting = _repeated(fit, epochs * trained / len(rows))
    return finding, fitting + _repeated(predict, sum(len(run.test) for run in due) / len(rows))


def _repeated(step: Callable[[int], Any], times: float) -> float:
    """Estimate the seconds of so many calls of ``step``, which takes the call's number."""

    def work(on_share: OnShare) -> None:
        for number in range(ceil(times)):
            step(number)
            on_share((number + 1) / times)

    return estimate_seconds(work, patience=0.2)
