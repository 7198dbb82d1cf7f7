"""Check a study's tasks and models, and do the runs that are not stored yet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial

from fairveil.detect.finder import Finder
from fairveil.errors import DataUnavailableError
from fairveil.progress import OnProgress, Progress, counting
from fairveil.run.config import Placement
from fairveil.study.data.task import load_task
from fairveil.study.learners.encoder import locate_encoder
from fairveil.study.running.engines import open_executor
from fairveil.study.running.prepared import PreparedTask
from fairveil.study.running.store import Store
from fairveil.study.running.trial import PlannedRun, Trial
from fairveil.study.settings import LINEAR, Detection, Study


@dataclass(frozen=True, slots=True)
class RunStats:
    """What this call did: runs, runs found in the store, and the seconds inside the former."""

    runs: int
    reused: int
    seconds: float


class Runner:
    """With ``skip_unavailable``, ``missing`` says why each task or model was left out."""

    def __init__(
        self,
        study: Study,
        store: Store,
        finder_for: Callable[[Detection], Finder],
        *,
        skip_unavailable: bool,
        on_notice: Callable[[str], None],
    ) -> None:
        self.study = study
        self.missing: dict[str, str] = {}
        self._store = store
        self._skips = skip_unavailable
        prepared_tasks = []
        for settings in study.tasks:
            with self._skipping_unavailable(settings.name):
                task = load_task(settings, on_notice)
                finder = partial(finder_for, settings.detection)
                prepared_tasks.append(PreparedTask(task, settings.detection, finder, study, store))
        located = {}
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

    def run_all(self, placement: Placement, on_progress: OnProgress) -> RunStats:
        """Do the runs that are not stored, and store each as it finishes."""
        self._check_models()
        for prepared in self.prepared_tasks:
            if not prepared.has_names:
                prepared.find_names(counting("Finding names", on_progress))
        total, seconds = 0, []
        with ExitStack() as stack:
            executor = cache(
                lambda: stack.enter_context(open_executor(placement, self.study.device))
            )
            for stage, runs in self._stages():
                total += len(runs)
                # Two models with the same weights and settings share their runs.
                due = list({run.key: run for run in runs if not run.stored()}.values())
                if not due:
                    continue
                on_progress(Progress(stage, 0, len(due)))
                for done, outcome in enumerate(executor()(run.with_data() for run in due), 1):
                    self._store.save(outcome.key, outcome.predictions)
                    seconds.append(outcome.seconds)
                    on_progress(Progress(stage, done, len(due)))
        return RunStats(len(seconds), total - len(seconds), sum(seconds))

    def _stages(self) -> Iterator[tuple[str, Sequence[PlannedRun]]]:
        yield "Tuning", [run for trial in self.trials for run in trial.tuning()]
        yield "Training", [run for trial in self.trials for run in trial.runs(trial.chosen())]

    def _check_models(self) -> None:
        """A model that cannot be loaded must not wait to fail until the others have trained."""
        for trial in {trial.model: trial for trial in self.trials}.values():
            if not trial.is_proxy:
                trial.learners[0].start(trial.prepared.task.classes, 0)

    @contextmanager
    def _skipping_unavailable(self, name: str) -> Iterator[None]:
        try:
            yield
        except DataUnavailableError as error:
            if not self._skips:
                raise
            self.missing[name] = str(error)
