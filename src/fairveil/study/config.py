"""What a study is asked to do, whether by flags or by a study file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from fairveil.errors import FairveilError
from fairveil.options import Count, Options, Rate, option
from fairveil.progress import OnProgress, ignore
from fairveil.replace.strategies import Strategy
from fairveil.run.config import MODELS, SCALE, Config, Placement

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

DETECTION = ("detector", "transformer", "threshold", "locale")
Line = dict[str, Any]
"""An object in results.json."""

_DATA, _DESIGN, _TUNING = "The rows", "What is compared", "Fine-tuning"
_Margin = Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")]


@dataclass(frozen=True, kw_only=True)
class StudyOptions(Placement):
    """Each task of a study, and each model on it, has these with its own settings laid in."""

    label: str | None = option(None, "What is to be predicted.", metavar="COLUMN")
    columns: tuple[str, ...] = option(
        (), "The text, or each text of a pair.", flag="--column", metavar="COLUMN"
    )
    group: str | None = option(
        None, "Keep rows alike in this on one side of a split.", metavar="COLUMN", group=_DATA
    )
    attribute: str | None = option(
        None, "Compare true-positive rates between its values.", metavar="COLUMN", group=_DATA
    )
    dev: str | None = option(None, "The rows to search the grid on.", metavar="FILE", group=_DATA)
    test: str | None = option(None, "Test rows, in place of a split.", metavar="FILE", group=_DATA)
    max_rows: Count | None = option(None, "Sample this many rows of each file.", group=_DATA)
    metric: str | None = option(
        None, "accuracy, f1-macro, f1-weighted, mcc, or pearson for regression.", group=_DESIGN
    )
    seeds: Count = option(5, "Runs of each variant.", group=_DESIGN)
    train_on: Literal["all", "original"] = option(
        "all", "all, or original: train once, and test on each variant.", group=_DESIGN
    )
    augment: Literal["gender"] | None = option(
        None, "gender: also train on the rows with their swapped twins.", group=_DESIGN
    )
    margin: _Margin = option(0.01, "The loss of score that you accept.", group=_DESIGN)
    strategies: tuple[str, ...] = option(
        STRATEGIES, "Only this one, or none to compare models.", flag="--strategy", metavar="NAME"
    )
    as_published: bool = option(
        False, "Add the pseudonyms of Lothritz et al. (2023).", group=_DESIGN
    )
    scope: Literal["record", "file", "dataset"] = option(
        "record", "How far a name keeps its stand-in: record, file or dataset.", group=_DESIGN
    )
    locale: str = option("en", "The language of the stand-ins.", group=_DESIGN)
    detector: str = Config.shared("detector")
    transformer: str | None = Config.shared("transformer")
    threshold: float | None = Config.shared("threshold")
    device: str = option("cpu", "Where models run: cpu, cuda or mps.", group=MODELS)
    models: tuple[str, ...] = option(
        (LINEAR,), "An encoder to fine-tune, or linear (the default).", flag="--model"
    )
    batch_size: tuple[Count, ...] = option((16,), "16 by default.", group=_TUNING)
    learning_rate: tuple[Rate, ...] = option(
        (2e-5, 5e-5), "2e-5 and 5e-5 by default.", group=_TUNING
    )
    epochs: tuple[Count, ...] = option((3,), "3 by default.", group=_TUNING)
    max_length: Count = option(128, "Tokens in a row.", group=_TUNING)
    weigh_classes: bool = option(False, "Weigh all classes alike.", group=_TUNING)
    skip_unavailable: bool = option(
        False, "Leave out tasks and models that cannot be had.", group=SCALE
    )
    on_progress: OnProgress = ignore
    on_notice: Callable[[str], None] = ignore

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.batch_size and self.learning_rate and self.epochs):
            raise FairveilError("Give at least one batch size, learning rate and number of epochs.")
        strategies = [_strategy(name) for name in self.strategies if name != "none"]
        if self.as_published:
            strategies += ["pseudonym", f"pseudonym{PUBLISHED}"]
        object.__setattr__(self, "strategies", tuple(dict.fromkeys(strategies)))
        object.__setattr__(self, "metric", self.metric and _metric(self.metric))

    @property
    def detection(self) -> dict[str, Any]:
        """Return the options that decide which names are found."""
        return {key: getattr(self, key) for key in DETECTION}

    @property
    def variants(self) -> tuple[str, ...]:
        """Return the variants that are tested on."""
        return ORIGINAL, *self.strategies

    @property
    def trained(self) -> tuple[str, ...]:
        """Return the variants that are trained on."""
        strategies = () if self.train_on == ORIGINAL else self.strategies
        return ORIGINAL, *strategies, *([AUGMENTED] if self.augment else [])


@dataclass(frozen=True, kw_only=True)
class GeepOptions(Options):
    model: str | None = option(None, "A masked model. By default BERT, or RoBERTa if reduced.")
    professions: str | None = option(
        None, "One on each line. By default the paper's, or 52 if reduced.", metavar="FILE"
    )
    reduced: bool = option(False, "A small test with controls, in place of the paper's.")
    device: str = Config.shared("device", group=None)
    dry_run: bool = option(False, "Say how long each stage would take.")
    on_progress: OnProgress = ignore
    on_notice: Callable[[str], None] = ignore


def cost_question(train_on: str) -> str:
    """Return the question whose differences say what a strategy costs."""
    return "test-only" if train_on == ORIGINAL else "strategy"


def _strategy(name: str) -> str:
    """Return our name for "AS6", "pseudonym" or "pseudonym-published"."""
    plain = name.removesuffix(PUBLISHED)
    if (strategy := Strategy.parse(plain).value) not in STRATEGIES:
        raise FairveilError(f"A study's strategy must be one of {', '.join(STRATEGIES)}.")
    return strategy + name[len(plain) :]


def _metric(name: str) -> str:
    metric = {"f1": "f1-macro"}.get(name.lower(), name.lower().replace("_", "-"))
    if metric not in METRICS:
        raise FairveilError(f"The metric must be one of {', '.join(METRICS)}.")
    return metric
