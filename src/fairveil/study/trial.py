"""One model on one task: the runs that it needs, and what they predicted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

from fairveil.detect.detectors import PRESETS
from fairveil.models.datasets.cache import digest
from fairveil.run.scanner import Scanner
from fairveil.study.config import LINEAR, ORIGINAL, PUBLISHED, STRATEGIES, StudyOptions
from fairveil.study.learners import Encoder, Learner, Linear, Predictions, TrainingRun
from fairveil.study.metrics import score
from fairveil.study.store import Store, folder_digest
from fairveil.study.study_file import TaskSettings
from fairveil.study.task import Indices, load_task, make_splits
from fairveil.study.variants import FLIPS, Variants, find_names


class PreparedTask:
    """A task with its splits and names: what all runs on it share."""

    def __init__(self, settings: TaskSettings, store: Store) -> None:
        self.options, self.store = settings.options, store
        detection = self.options.detection
        self._scanner = Scanner.of(kinds="person", device=self.options.device, **detection)
        self.task = task = load_task(settings)
        self.splits = make_splits(task.labels, task.clusters, task.parts, self.options.seeds)
        for key in ("detector", "transformer"):
            if (name := detection[key]) and name not in PRESETS and Path(name).is_dir():
                detection[key] = folder_digest(Path(name))
        self._names_key = digest("names", version("fairveil"), task.texts, detection)
        self.offsets = store.load(self._names_key).get("offsets")
        arrays = [array.tolist() for array in (task.labels, task.clusters, task.parts)]
        self.key = digest(self._names_key, self.options.scope, arrays)

    def find_names(self, on_rows: Callable[[int, int], None]) -> None:
        if self.offsets is None:
            self.offsets = find_names(self.task.texts, self._scanner.finder, on_rows)
            self.store.save(self._names_key, {"offsets": self.offsets})

    @cached_property
    def variants(self) -> Variants:
        assert self.offsets is not None
        return Variants(self.task.texts, self.offsets, self.options)

    def sample(self, rows: Sequence[Any]) -> Variants:
        """Return the variants of some rows, whose names are found anew."""
        texts = [self.task.texts[row] for row in rows]
        return Variants(texts, find_names(texts, self._scanner.finder), self.options)


@dataclass(frozen=True, slots=True)
class PlannedRun:
    """A run that may or may not be stored yet. It is cheap, as it holds no text."""

    prepared: PreparedTask
    learner: Learner
    variant: str
    seed: int
    train: Indices
    test: Indices
    needed: Sequence[str]
    """The variants of the test rows that the study reads."""
    spare: Sequence[str] = ()
    """Those predicted as well, so that adding a strategy later trains no other model again."""

    @property
    def key(self) -> str:
        settings = dict(self.learner.settings)
        rows = self.train.tolist(), self.test.tolist()
        return digest(self.prepared.key, settings, self.variant, self.seed, rows)

    def is_stored(self) -> bool:
        return self.predictions().keys() >= set(self.needed)

    def predictions(self) -> Predictions:
        return self.prepared.store.load(self.key)

    def with_data(self) -> TrainingRun:
        task, variants = self.prepared.task, self.prepared.variants
        texts, rows = variants.training_set(self.variant, self.seed, self.train.tolist())
        return TrainingRun(
            key=self.key,
            learner=self.learner,
            seed=self.seed,
            classes=task.classes,
            texts=texts,
            labels=task.labels[rows],
            tests={
                name: variants.texts(name, self.seed, self.test.tolist())
                for name in dict.fromkeys([*self.needed, *self.spare])
            },
        )


class Trial:
    """``location`` is an encoder's path and revision, or None for the linear learner."""

    def __init__(
        self,
        prepared: PreparedTask,
        model: str,
        location: tuple[str, str] | None,
        grid: StudyOptions,
    ) -> None:
        self.prepared, self.model, self.grid = prepared, model, grid
        self.path = location and location[0]
        self.learners: list[Learner] = [Linear(prepared.task.metric in ("f1-macro", "mcc"))]
        if location:
            points = dict.fromkeys(product(grid.batch_size, grid.learning_rate, grid.epochs))
            self.learners = [
                Encoder(*location, size, rate, n, grid.max_length, grid.weigh_classes, grid.device)
                for size, rate, n in points
            ]

    def tuning(self) -> list[PlannedRun]:
        """One run for each point of the grid, on the original text, scored on the dev rows."""
        splits = self.prepared.splits
        return [
            PlannedRun(self.prepared, learner, ORIGINAL, 0, splits.train[0], splits.dev, [ORIGINAL])
            for learner in self.learners
            if len(self.learners) > 1
        ]

    def dev_scores(self) -> list[float]:
        task = self.prepared.task
        return [
            score(task.metric, task.labels[s.test], s.predictions()[ORIGINAL], task.classes)
            for s in self.tuning()
        ]

    def chosen(self) -> Learner:
        """Return the learner that did best on the dev rows. The tuning runs must be stored."""
        scores = self.dev_scores()
        return self.learners[scores.index(max(scores)) if scores else 0]

    def runs(self, learner: Learner) -> list[PlannedRun]:
        study, splits = self.prepared.options, self.prepared.splits
        needed = [*study.variants, *FLIPS.values()]
        spare = [*STRATEGIES, f"pseudonym{PUBLISHED}"] if study.strategies else []
        runs = []
        for seed, variant in product(range(study.seeds), study.trained):
            train = splits.training_rows(seed, is_tuned=len(self.learners) > 1)
            test = splits.test[seed]
            runs.append(
                PlannedRun(self.prepared, learner, variant, seed, train, test, needed, spare)
            )
        return runs

    def describe(self) -> dict[str, Any]:
        tried = zip(self.learners, self.dev_scores(), strict=False)
        return {
            "task": self.prepared.task.name,
            "model": self.model,
            "learner": "encoder" if self.path else LINEAR,
            "settings": dict(self.chosen().settings),
            "grid": [{**learner.settings, "dev": dev} for learner, dev in tried],
        }
