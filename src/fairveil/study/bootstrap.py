"""A paired bootstrap over test rows and seeds, and the tests of its differences.

Every figure of a task is computed on the same resamples, so a difference is paired. Rows are drawn
by cluster, and a row that several seeds test on counts for all of them or for none.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.stats import wilcoxon

from fairveil.study.config import Line
from fairveil.study.metrics import GAP, Floats, from_sums, tallies
from fairveil.study.task import Indices, TaskRows

RESAMPLES = 4000
_AT_ONCE = 200
_DENSE_CLASSES = 5
_ROUNDING = 1e-12
_Key = TypeVar("_Key")
LOSS, GAIN, NOISE = "loss", "gain", "within noise"
_LEVEL = 0.05

Draws = Floats
"""A figure with a row for each seed: first as observed, and then in each resample."""


@dataclass(frozen=True, slots=True)
class SeedMean:
    """A mean over seeds, and how far chance could have moved it in each resample."""

    by_seed: Floats
    errors: Floats

    @property
    def mean(self) -> float:
        return float(self.by_seed.mean())

    def interval(self, lowest: float = -np.inf, highest: float = np.inf) -> dict[str, float]:
        low, high = np.clip(self.mean + np.quantile(self.errors, [0.025, 0.975]), lowest, highest)
        return {
            "mean": self.mean,
            "low": min(float(low), self.mean),
            "high": max(float(high), self.mean),
        }

    @property
    def p(self) -> float:
        """The two-sided p of a true value of 0.

        Where few rows differ, the errors are skewed, and one tail alone would flatter.
        """
        size = abs(self.mean) - _ROUNDING
        as_large = np.sum(np.abs(self.errors) >= size)
        reaching_zero = np.sum(-np.sign(self.mean) * self.errors >= size)
        return min(1.0, float(max(as_large + 1, 2 * (reaching_zero + 1)) / (len(self.errors) + 1)))


Family = list[tuple[Line, SeedMean]]
"""Differences that are corrected together, each after the keys that say what it compares."""


class Bootstrap:
    """``tests`` has each seed's rows of ``task``."""

    def __init__(self, task: TaskRows, tests: Sequence[Indices]) -> None:
        self._task = task
        self._tests = tests
        self._clusters = np.unique(task.clusters[np.concatenate(tests)])
        self.units = len(self._clusters)
        self._salt = crc32(task.name.encode(errors="replace"))
        random, seeds = np.random.default_rng([self._salt, 0]), len(tests)
        self._seed_weights = random.multinomial(seeds, [1 / seeds] * seeds, RESAMPLES) / seeds
        self._seed_widening = _widening(seeds, random)
        self._row_widening = _widening(self.units, random)

    def draw(
        self, metric: str, predictions: Mapping[_Key, Sequence[NDArray[Any]]]
    ) -> dict[_Key, Draws]:
        """Score each key's predictions, which are listed by seed."""
        by_seed = [
            self._cluster_sums(metric, rows, [each[seed] for each in predictions.values()])
            for seed, rows in enumerate(self._tests)
        ]

        def scores(weights: Floats) -> Floats:
            """Take weights of shape (clusters, n) to scores of shape (keys, seeds, n)."""
            shape = len(predictions), -1, weights.shape[1]
            sums = ((table @ weights[own]).reshape(shape).swapaxes(0, 1) for own, table in by_seed)
            if metric == GAP:
                # One seed's rows are too few for a rate in each class, so all count as one.
                return from_sums(metric, np.sum(list(sums), axis=0))[:, None]
            return np.stack([from_sums(metric, each) for each in sums], axis=1)

        random, pieces = np.random.default_rng([self._salt, 1]), [scores(np.ones((self.units, 1)))]
        for _ in range(RESAMPLES // _AT_ONCE):
            picks = random.integers(self.units, size=(_AT_ONCE, self.units))
            counts = [np.bincount(row, minlength=self.units) for row in picks]
            pieces.append(scores(np.column_stack(counts).astype(np.float64)))
        return dict(zip(predictions, np.concatenate(pieces, axis=2), strict=True))

    def estimate(self, draws: Draws) -> SeedMean:
        """Combine the variance over rows and over seeds.

        Seeds also disagree because of the rows that they were tested on. That part is counted
        with the rows already, so only the rest of their variance is kept.
        """
        observed, resampled = draws[:, 0], draws[:, 1:]
        by_rows = resampled - resampled.mean(axis=1, keepdims=True)
        errors = by_rows.mean(axis=0) * self._row_widening
        if (variance := observed.var()) > 0:
            own_share = max(0.0, 1 - by_rows.var(axis=0).mean() / variance)
            by_seeds = self._seed_weights @ (observed - observed.mean())
            errors = errors + np.sqrt(own_share) * by_seeds * self._seed_widening
        return SeedMean(observed.copy(), errors)

    def _cluster_sums(self, metric: str, rows: Indices, predictions: Sequence[NDArray[Any]]) -> Any:
        """Return the clusters of ``rows``, and their tallies: (keys × tallies, clusters)."""
        task = self._task
        table = sparse.hstack(
            [tallies(metric, task.labels[rows], p, task.classes) for p in predictions]
        )
        own, places = np.unique(task.clusters[rows], return_inverse=True)
        sums = table.T @ sparse.csr_array((np.ones(len(rows)), (np.arange(len(rows)), places)))
        # A dense product is the faster one unless nearly all of the table is zero.
        packed = sums.toarray() if task.classes <= _DENSE_CLASSES else sums.tocsc()
        return np.searchsorted(self._clusters, own), packed


def _widening(count: int, random: np.random.Generator) -> Floats:
    """Resampling a few things understates their spread. These factors give it Student's tails."""
    return np.sqrt(count / random.chisquare(count - 1, RESAMPLES)) if count > 1 else np.ones(1)


def judge(family: Family) -> Iterator[Line]:
    """Yield each difference's interval, tests and verdict, which rests on the bootstrap."""
    plain = [estimate.p for _, estimate in family]
    ranked = [signed_rank(estimate.by_seed) for _, estimate in family]
    for (about, estimate), p, corrected, rank_p, rank_corrected in zip(
        family, plain, holm(plain), ranked, holm(ranked), strict=True
    ):
        yield {
            **about,
            **estimate.interval(),
            "p": p,
            "p_holm": corrected,
            "wilcoxon": rank_p,
            "wilcoxon_holm": rank_corrected,
            "turned_by_holm": p < _LEVEL <= corrected,
            "verdict": NOISE if corrected >= _LEVEL else LOSS if estimate.mean < 0 else GAIN,
        }


def holm(p_values: Sequence[float]) -> list[float]:
    """Return Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(p_values), 0, -1)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return [float(p) for p in adjusted]


def signed_rank(differences: Floats) -> float:
    """Return the two-sided p of Wilcoxon's test, which ignores differences of zero."""
    nonzero = differences[np.round(differences, 12) != 0]
    return float(wilcoxon(nonzero).pvalue) if len(nonzero) > 1 else 1.0
