"""Differences between scores, each judged within its family of comparisons."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import wilcoxon

from fairveil.study.statistics.bootstrap import Estimate
from fairveil.study.statistics.metrics import Floats

Difference = tuple[Estimate, Floats]
"""A difference, and its value under each seed."""

LOSS, GAIN, NOISE = "loss", "gain", "within noise"
_LEVEL = 0.05


def judge(family: Sequence[Difference]) -> list[dict[str, Any]]:
    """Return each difference's interval, tests and verdict, which rests on the bootstrap."""
    plain = [estimate.p for estimate, _ in family]
    ranked = [signed_rank(by_seed) for _, by_seed in family]
    return [
        {
            **estimate.interval(),
            "p": p,
            "p_holm": corrected,
            "wilcoxon": rank_p,
            "wilcoxon_holm": rank_corrected,
            "turned_by_holm": p < _LEVEL <= corrected,
            "verdict": NOISE if corrected >= _LEVEL else LOSS if estimate.mean < 0 else GAIN,
        }
        for (estimate, _), p, corrected, rank_p, rank_corrected in zip(
            family, plain, holm(plain), ranked, holm(ranked), strict=True
        )
    ]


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
