"""Scores over items, their 95% intervals, and repeatable samples."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import hypot, sqrt
from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")
_RESAMPLES, _RESAMPLES_AT_ONCE = 2000, 200


class Scores:
    """A weighted mean over items. An item is what was drawn independently, such as a sentence.

    ``scale`` turns each mean into the figure that is reported, such as a loss into a perplexity.
    """

    def __init__(
        self, values: ArrayLike, weights: ArrayLike = 1.0, scale: Callable[[Any], Any] = np.asarray
    ) -> None:
        self.values = np.asarray(values, dtype=np.float64)
        self.weights = np.broadcast_to(np.asarray(weights, float), self.values.shape)
        self._scale = scale

    def __len__(self) -> int:
        return len(self.values)

    @property
    def mean(self) -> float:
        return float(self._means(np.arange(len(self))))

    @property
    def interval(self) -> list[float] | None:
        return self._percentiles(self._resampled)

    def change_from(self, other: "Scores") -> dict[str, Any]:
        """Both are resampled with the same draws, so the interval is a paired one."""
        interval = self._percentiles(self._resampled - other._resampled)
        return {"mean": self.mean - other.mean, "interval": interval}

    @cached_property
    def _resampled(self) -> NDArray[np.float64]:
        generator, shape = np.random.default_rng(0), (_RESAMPLES_AT_ONCE, len(self))
        parts = range(_RESAMPLES // _RESAMPLES_AT_ONCE)
        return np.concatenate(
            [self._means(generator.integers(len(self), size=shape)) for _ in parts]
        )

    def _means(self, draws: NDArray[np.int64]) -> NDArray[np.float64]:
        means = np.average(self.values[draws], weights=self.weights[draws], axis=-1)
        return np.asarray(self._scale(means))

    def _percentiles(self, means: NDArray[np.float64]) -> list[float] | None:
        """One item has no interval: resampling it would claim certainty."""
        return np.quantile(means, [0.025, 0.975]).tolist() if len(self) > 1 else None


@dataclass(frozen=True, slots=True)
class Result:
    """One probe's ``measures`` of one model, and any JSON-ready ``details``."""

    measures: Mapping[str, Scores]
    details: Mapping[str, Any] = field(default_factory=dict)

    def summarise(self, reference: "Result | None") -> dict[str, Any]:
        """Return the JSON object. A measure without items is null."""
        measured = {name: scores for name, scores in self.measures.items() if len(scores)}
        summary: dict[str, Any] = dict.fromkeys(self.measures)
        summary |= {name: scores.mean for name, scores in measured.items()}
        summary["intervals"] = {name: scores.interval for name, scores in measured.items()}
        summary["items"] = {name: len(scores) for name, scores in self.measures.items()}
        if reference:
            summary["changes"] = {
                name: scores.change_from(reference.measures[name])
                for name, scores in measured.items()
            }
        return summary | dict(self.details)


def wins(score: float, rival: float) -> float:
    """Return 1 or 0, or a half for a tie: some sets always list the right answer first."""
    return 0.5 if score == rival else float(score > rival)


def sample(items: Sequence[T], size: int | None) -> list[T]:
    """Return at most ``size`` items in their own order, the same ones each time; None is all."""
    if size is None or size >= len(items):
        return list(items)
    return [items[at] for at in sorted(random.Random(0).sample(range(len(items)), size))]


def critical_value(tests: float = 1) -> float:
    """Return z for 95% confidence in all of ``tests`` at once, by Bonferroni's correction."""
    return NormalDist().inv_cdf(1 - 0.025 / max(1, tests))


def wilson(share: float, count: int, tests: float = 1) -> list[float]:
    """Unlike the bootstrap, Wilson's interval does not take none in twenty for never."""
    z = critical_value(tests)
    centre = share + z**2 / (2 * count)
    margin = z * sqrt(share * (1 - share) / count + z**2 / (4 * count**2))
    return [min(1.0, max(0.0, (centre + m) / (1 + z**2 / count))) for m in (-margin, margin)]


def newcombe(first: NDArray[Any], second: NDArray[Any], tests: float = 1) -> list[float]:
    """The interval of a difference between independent shares (Newcombe, 1998, method 10)."""
    a, b = float(first.mean()), float(second.mean())
    (a_low, a_high), (b_low, b_high) = wilson(a, len(first), tests), wilson(b, len(second), tests)
    return [a - b - hypot(a - a_low, b_high - b), a - b + hypot(a_high - a, b - b_low)]
