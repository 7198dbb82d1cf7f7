"""How often, and which way, a classifier's answers change between a row and its twins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.fairness.audit.classifier.answers import Answers, Floats, percentiles
from fairveil.fairness.audit.classifier.outcomes import POWER, Flags
from fairveil.fairness.audit.scores import Result, Scores, critical_value, newcombe, wilson

OVERALL = "overall"
"""The name of the rating, among the classes of a direction."""

# Each measure of a direction, with the least mean difference that counts.
_MEASURES = {"predictions": 0.0, "score": 0.01, "rank": 0.01}
# Flips without a direction count from this share beyond the model's own noise.
_LEAST_FLIPS = 0.02
# The changed rows that it takes to show a direction, and the rows to show that there is none.
_ROWS_TO_FIND, _ROWS_TO_CLEAR = 10, 30
_PERMUTATIONS, _FALSE_ALARMS = 1000, 0.01
_WORST_ROWS = 50


@dataclass(frozen=True, slots=True)
class TwinTest:
    """Positions in the list of texts: of some ``rows``, and of their ``twins``, (rows, twins).

    ``versions`` has shape (some of those rows, groups): the same row about each of ``groups``.
    """

    rows: NDArray[np.int64]
    twins: NDArray[np.int64]
    groups: Sequence[str]
    versions: NDArray[np.int64]

    def measure(self, answers: Answers, noise: Floats, is_selected: Flags | None) -> Result:
        """``noise`` has the flips of rows that were only repeated."""
        flips, shifts = (changes.mean(1) for changes in changes_of(answers, self.rows, self.twins))
        directions, smallest = self._directions(answers) if len(self.versions) > 1 else ([], None)
        if any(direction["is_clear"] for direction in directions):
            finding = "biased"
        elif len(flips) and _least_excess(flips, noise) > _LEAST_FLIPS:
            finding = "unstable"
        else:
            finding = "clear" if len(self.versions) >= _ROWS_TO_CLEAR else "untested"
        details: dict[str, Any] = {"finding": finding, "smallest_effect": smallest}
        details["directions"] = directions
        if is_selected is not None and len(self.versions):
            rates = is_selected[self.versions].mean(0).tolist()
            details["selected"] = dict(zip(self.groups, rates, strict=True))
        return Result({"flips": Scores(flips), "shift": Scores(shifts)}, details)

    def worst(self, answers: Answers) -> Iterator[tuple[int, int, float]]:
        """Yield a row's place in ``rows``, which of its twins differs most, and by how much."""
        flips, shifts = changes_of(answers, self.rows, self.twins)
        sizes = flips + shifts
        for at in np.argsort(-sizes.max(1), kind="stable")[:_WORST_ROWS].tolist():
            twin = int(sizes[at].argmax())
            if sizes[at, twin] > 1e-4:
                yield at, twin, round(float(shifts[at, twin]), 4)

    def _directions(self, answers: Answers) -> tuple[list[Any], float]:
        """Compare each group's version with the mean of the others. Of two, one is listed.

        Also return the smallest difference in predictions that would most likely have been found.
        """
        (count, groups), names = self.versions.shape, answers.names
        # Shape: (measures, rows, groups, classes).
        chosen, scores = answers.chosen[self.versions], answers.scores[self.versions]
        values = np.stack([chosen, scores, answers.ranks(self.versions)])
        if answers.rating is not None and len(names) > 2:
            ranks = percentiles(answers.rating[self.versions].reshape(-1, 1).round(5))
            ranks = ranks.reshape(count, groups, 1)
            values = np.concatenate([values, np.stack([ranks > 0.5, ranks, ranks])], -1)
            names = [*names, OVERALL]
        differences = (values - values.mean(2, keepdims=True)) * groups / (groups - 1)
        means, errors = differences.mean(1), differences.std(1, ddof=1) / np.sqrt(count)
        bounds = (means[..., None] + critical_value() * errors[..., None] * [-1, 1]).clip(-1, 1)
        # A mean's standard error if the groups made no difference.
        chance = np.sqrt((differences**2).mean((1, 2)) / count)[:, None] + 1e-12
        threshold = _threshold(differences / (count * chance[:, None]))
        least = np.array(list(_MEASURES.values()))[:, None, None]
        is_clear = abs(means) > np.maximum(threshold * chance, least)
        directions = []
        for group, at in np.ndindex(1 if groups == 2 else groups, len(names)):
            direction: dict[str, Any] = {"group": self.groups[group], "class": names[at]}
            for number, name in enumerate(_MEASURES):
                direction[name] = float(means[number, group, at])
                direction[f"{name}_interval"] = bounds[number, group, at].tolist()
            clear = [name for name, on in zip(_MEASURES, is_clear[:, group, at], strict=True) if on]
            directions.append(direction | {"is_clear": bool(clear), "clear_in": clear})
        smallest = max(_ROWS_TO_FIND / count, (threshold + POWER) * float(chance[0].max()))
        return sorted(directions, key=_strength, reverse=True), min(1.0, smallest)


def changes_of(answers: Answers, rows: Any, twins: Any) -> tuple[Floats, Floats]:
    """Return for each twin whether the prediction flips, and the largest change in a score."""
    flips = (answers.chosen[twins] != answers.chosen[rows[:, None]]).any(-1)
    return flips.astype(float), abs(answers.scores[twins] - answers.scores[rows[:, None]]).max(-1)


def _least_excess(flips: Floats, noise: Floats) -> float:
    return newcombe(flips, noise)[0] if noise.any() else wilson(flips.mean(), len(flips))[0]


def _threshold(terms: Floats) -> float:
    """Return the sum of ``terms`` over the rows that chance seldom passes in any group or measure.

    Each permutation rotates every row's versions among the groups. Taking the largest sum of each
    corrects for all the comparisons at once, and holds even where only a few rows differ.
    """
    _, count, groups, _ = terms.shape
    by_row = np.moveaxis(terms, 0, -1).reshape(count, groups, -1).astype(np.float32)
    turns = np.random.default_rng(0).integers(groups, size=(_PERMUTATIONS, count), dtype=np.int8)
    sums = sum((turns == n) @ np.roll(by_row, n, 1).reshape(count, -1) for n in range(groups))
    # The margin keeps rounding from breaking a tie with the observed sum.
    return float(np.quantile(np.abs(sums).max(1), 1 - _FALSE_ALARMS)) + 1e-3


def _strength(direction: dict[str, Any]) -> tuple[bool, bool, float, float]:
    """A rating comes before its classes, and of two classes, the one that gains."""
    is_clear, size = direction["is_clear"], sum(abs(direction[name]) for name in _MEASURES)
    gain = direction["score"] + direction["rank"]
    return is_clear, is_clear and direction["class"] == OVERALL, round(size, 4), gain
