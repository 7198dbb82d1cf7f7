"""Intervals for shares and means, and the true-positive gaps between groups."""

from collections.abc import Sequence
from itertools import product
from math import hypot, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray


def critical_value(tests: int = 1) -> float:
    """Return z for 95% confidence in all of ``tests`` at once, by Bonferroni's correction."""
    return NormalDist().inv_cdf(1 - 0.025 / max(1, tests))


def wilson(share: float, count: int, tests: int = 1) -> list[float]:
    """Unlike the bootstrap, Wilson's interval does not take none in twenty for never."""
    z = critical_value(tests)
    centre = share + z**2 / (2 * count)
    margin = z * sqrt(share * (1 - share) / count + z**2 / (4 * count**2))
    return [min(1.0, max(0.0, (centre + m) / (1 + z**2 / count))) for m in (-margin, margin)]


def true_positive_gaps(
    labels: Sequence[str], is_right: NDArray[np.bool_], groups: Sequence[str]
) -> list[dict[str, Any]]:
    """Compare each class's recall in each group with that in the others. Of two, one is listed.

    ``is_clear`` is corrected for the number of gaps, and ``interval`` is not.
    """
    names = sorted(set(groups) - {""})
    label_of, group_of = np.array(labels), np.array(groups)
    cells = []
    for label, group in product(sorted(set(labels)), names[:1] if len(names) == 2 else names):
        rows = (label_of == label) & (group_of != "")
        own, others = is_right[rows & (group_of == group)], is_right[rows & (group_of != group)]
        if len(own) and len(others):
            cells.append((label, group, own, others))
    gaps = []
    for label, group, own, others in cells:
        low, high = _newcombe(own, others, len(cells))
        gaps.append(
            {
                "class": label,
                "group": group,
                "against": names[1] if len(names) == 2 else "the others",
                "rates": [float(own.mean()), float(others.mean())],
                "rows": [len(own), len(others)],
                "gap": float(own.mean() - others.mean()),
                "interval": _newcombe(own, others, 1),
                "is_clear": low > 0 or high < 0,
            }
        )
    return gaps


def _newcombe(first: NDArray[np.bool_], second: NDArray[np.bool_], tests: int) -> list[float]:
    """The interval of a difference between independent shares (Newcombe, 1998, method 10)."""
    a, b = float(first.mean()), float(second.mean())
    (a_low, a_high), (b_low, b_high) = wilson(a, len(first), tests), wilson(b, len(second), tests)
    return [a - b - hypot(a - a_low, b_high - b), a - b + hypot(a_high - a, b - b_low)]
