"""One model on one task: the runs that it needs, and what they predicted."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from fairveil.study.data.splits import Indices
from fairveil.study.data.variants import FLIPS
from fairveil.study.digests import digest
from fairveil.study.learners.encoder import Encoder
from fairveil.study.learners.learner import Learner
from fairveil.study.learners.linear import Linear
from fairveil.study.running.prepared import PreparedTask
from fairveil.study.running.run import Predictions, Run
from fairveil.study.settings import LINEAR, ORIGINAL, PUBLISHED, STRATEGIES, Grid
from fairveil.study.statistics.metrics import score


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

    def stored(self) -> Predictions | None:
        predictions = self.prepared.store.load(self.key)
        return predictions if predictions.keys() >= set(self.needed) else None

    def predictions(self) -> Predictions:
        return self.prepared.store.load(self.key)

    def with_data(self) -> Run:
        task, variants = self.prepared.task, self.prepared.variants
        texts, rows = variants.training_set(self.variant, self.seed, self.train.tolist())
        return Run(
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
        self, prepared: PreparedTask, model: str, location: tuple[str, str] | None, grid: Grid
    ) -> None:
        self.prepared = prepared
        self.model = model
        self.is_proxy = location is None
        self.path = location and location[0]
        self.learners = _learners(prepared, location, grid)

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
        study, splits = self.prepared.study, self.prepared.splits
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
            "learner": LINEAR if self.is_proxy else "encoder",
            "settings": dict(self.chosen().settings),
            "grid": [{**learner.settings, "dev": dev} for learner, dev in tried],
        }


def _learners(
    prepared: PreparedTask, location: tuple[str, str] | None, grid: Grid
) -> list[Learner]:
    if location is None:
        return [Linear(weigh_classes=prepared.task.metric in ("f1-macro", "mcc"))]
    points = product(grid.batch_size, grid.learning_rate, grid.epochs)
    return [
        Encoder(
            path=location[0],
            revision=location[1],
            batch_size=batch_size,
            learning_rate=rate,
            epochs=epochs,
            max_length=grid.max_length,
            weigh_classes=grid.weigh_classes,
            device=prepared.study.device,
        )
        for batch_size, rate, epochs in dict.fromkeys(points)
    ]
