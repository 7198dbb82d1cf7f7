"""What a study is asked to do, whether by flags or by a study file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fairveil.errors import FairveilError
from fairveil.replace.options import Strategy

ORIGINAL = "original"
AUGMENTED = "augmented"
"""The training rows, each with its twin of the other gender."""
LINEAR = "linear"
STRATEGIES = ("token", "numbered", "linked", "remove", "random", "pseudonym")
PUBLISHED = "-published"
"""Ends the name of a strategy that follows the paper's rules in place of ours."""

METRICS = {
    "accuracy": "accuracy",
    "f1-macro": "macro F1",
    "f1-weighted": "weighted F1",
    "mcc": "MCC",
    "pearson": "Pearson's r",
}
"""Each metric, and its name in a sentence."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Detection:
    detector: str = "balanced"
    transformer: str | None = None
    threshold: float | None = None
    locale: str = "en"


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskSettings:
    """A task without ``files`` is built in. Otherwise they are its train, dev and test parts."""

    name: str
    files: Mapping[str, Path] = field(default_factory=dict)
    label: str = ""
    columns: tuple[str, ...] = ()
    group: str | None = None
    attribute: str | None = None
    metric: str | None = None
    max_rows: int | None = None
    detection: Detection = Detection()


@dataclass(frozen=True, slots=True, kw_only=True)
class Grid:
    """Every combination is tried on the dev rows, if there is more than one."""

    batch_size: tuple[int, ...] = (16,)
    learning_rate: tuple[float, ...] = (2e-5, 5e-5)
    epochs: tuple[int, ...] = (3,)
    max_length: int = 128
    weigh_classes: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelSettings:
    """``path`` is a folder, a hub model or `LINEAR`. It runs on the tasks that ``grids`` names."""

    name: str
    path: str
    grids: Mapping[str, Grid]


@dataclass(frozen=True, slots=True, kw_only=True)
class Study:
    tasks: tuple[TaskSettings, ...]
    models: tuple[ModelSettings, ...]
    strategies: tuple[str, ...] = STRATEGIES
    seeds: int = 5
    scope: str = "record"
    device: str = "cpu"
    train_on: str = "all"
    augment: str | None = None
    margin: float = 0.01

    @property
    def variants(self) -> tuple[str, ...]:
        """Return the variants that are tested on."""
        return ORIGINAL, *self.strategies

    @property
    def trained(self) -> tuple[str, ...]:
        """Return the variants that are trained on."""
        strategies = () if self.train_on == ORIGINAL else self.strategies
        return ORIGINAL, *strategies, *([AUGMENTED] if self.augment else [])


def cost_question(train_on: str) -> str:
    """Return the question whose differences say what a strategy costs."""
    return "test-only" if train_on == ORIGINAL else "strategy"


def parse_strategy(name: str) -> str:
    """Return our name for "AS6", "pseudonym" or "pseudonym-published"."""
    plain = name.removesuffix(PUBLISHED)
    if (strategy := Strategy.parse(plain).value) not in STRATEGIES:
        raise FairveilError(f"A study's strategy must be one of {', '.join(STRATEGIES)}.")
    return strategy + name[len(plain) :]


def parse_metric(name: str) -> str:
    metric = {"f1": "f1-macro"}.get(name.lower(), name.lower().replace("_", "-"))
    if metric not in METRICS:
        raise FairveilError(f"The metric must be one of {', '.join(METRICS)}.")
    return metric
