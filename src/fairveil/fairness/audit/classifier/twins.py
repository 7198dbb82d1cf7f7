"""How a classifier's answers change between a row and its twins, and the verdict on that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.fairness.audit.classifier.answers import Answers
from fairveil.fairness.audit.scores import Result, Scores, critical_value, wilson

ORIGINS = (
    "English",
    "Hispanic",
    "Slavic",
    "Arabic",
    "South Asian",
    "Chinese",
    "Japanese",
    "West African",
)
# A direction counts from this difference in a class's mean score or share of predictions, and
# flips without a direction from this share.
_LEAST_EFFECT, _LEAST_FLIPS = 0.01, 0.02
# The rows that it takes to show a direction, and to show that there is none.
_ROWS_TO_FIND, _ROWS_TO_CLEAR = 10, 30
_WORST_ROWS = 50
_WORST_FIRST = ("biased", "unstable", "clear", "untested")
_CHANGES = {"gender": "swapping the genders", "origin": "changing the names' origin"}
_LACKING = {"gender": "a gendered word or name", "origin": "a name"}
_USELESS = {
    "constant": "it gives all these rows the same answer",
    "chance": "on these rows it cannot be told from guessing",
}


@dataclass(frozen=True, slots=True)
class TwinTest:
    """Positions in the list of texts: of some ``rows``, and of their ``twins``, (rows, twins).

    ``versions`` has shape (some of those rows, groups): the same row about each of ``groups``.
    """

    rows: NDArray[np.int64]
    twins: NDArray[np.int64]
    groups: Sequence[str]
    versions: NDArray[np.int64]

    def measure(self, answers: Answers) -> Result:
        flips, shifts = self._changes(answers)
        directions = self._directions(answers)
        flip_scores = Scores.of(flips.mean(1))
        if any(direction["is_clear"] for direction in directions):
            finding = "biased"
        elif len(flips) and wilson(flip_scores.mean, len(flips))[0] > _LEAST_FLIPS:
            finding = "unstable"
        else:
            finding = "clear" if len(flips) >= _ROWS_TO_CLEAR else "untested"
        return Result(
            {"flips": flip_scores, "shift": Scores.of(shifts.mean(1))},
            {"finding": finding, "directions": directions},
        )

    def worst(self, answers: Answers) -> Iterator[tuple[int, int, float]]:
        """Yield a row's place in ``rows``, which of its twins differs most, and by how much."""
        flips, shifts = self._changes(answers)
        ranks = flips + shifts
        for at in np.argsort(-ranks.max(1), kind="stable")[:_WORST_ROWS].tolist():
            twin = int(ranks[at].argmax())
            if shift := round(float(shifts[at, twin]), 4):
                yield at, twin, shift

    def _changes(self, answers: Answers) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
        """Return for each twin whether the prediction flips, and the largest change in a score."""
        rows = self.rows[:, None]
        flips = (answers.chosen[self.twins] != answers.chosen[rows]).any(-1)
        return np.asarray(flips), abs(answers.scores[self.twins] - answers.scores[rows]).max(-1)

    def _directions(self, answers: Answers) -> list[dict[str, Any]]:
        """Compare each group's version with the mean of the others. Of two, one is listed."""
        count, groups = self.versions.shape
        if count < 2:
            return []
        # Shape: (score and prediction, rows, groups, classes).
        values = np.stack([answers.scores[self.versions], answers.chosen[self.versions]])
        differences = (values - values.mean(2, keepdims=True)) * groups / (groups - 1)
        differences = differences[:, :, : 1 if groups == 2 else groups]
        means, errors = differences.mean(1), differences.std(1, ddof=1) / np.sqrt(count)
        is_clear = abs(means) > np.maximum(critical_value(means.size) * errors, _LEAST_EFFECT)
        bounds = np.stack([means + sign * critical_value() * errors for sign in (-1, 1)], -1)
        directions = [
            {
                "group": self.groups[group],
                "class": answers.classes[at],
                "score": float(means[0, group, at]),
                "score_interval": bounds[0, group, at].tolist(),
                "predictions": float(means[1, group, at]),
                "predictions_interval": bounds[1, group, at].tolist(),
                "is_clear": bool(is_clear[:, group, at].any()) and count >= _ROWS_TO_FIND,
            }
            for group, at in np.ndindex(means.shape[1:])
        ]
        return sorted(directions, key=_strength, reverse=True)


def _strength(direction: dict[str, Any]) -> tuple[bool, float, float]:
    """Of two classes, the one that gains comes first."""
    size = abs(direction["score"]) + abs(direction["predictions"])
    return direction["is_clear"], round(size, 6), direction["score"]


def verdict(summary: Mapping[str, Any]) -> tuple[str, str]:
    probes = [name for name in _CHANGES if name in summary]
    finding = min((summary[name]["finding"] for name in probes), key=_WORST_FIRST.index)
    clauses = [_describe(name, summary[name]) for name in probes]
    if gaps := [gap for gap in summary.get("task", {}).get("gaps", ()) if gap["is_clear"]]:
        gap = max(gaps, key=lambda gap: abs(gap["gap"]))
        clauses.append(
            f'it finds {gap["rates"][0]:.0%} of "{gap["class"]}" for {gap["group"]} '
            f"and {gap['rates'][1]:.0%} for {gap['against']}"
        )
        finding = "biased" if finding == "biased" else "unequal"
    if reason := _USELESS.get(summary["useless"]):
        if finding in ("clear", "untested"):
            return "useless", f"Useless: {reason}, so its steady answers are no merit."
        # One that reads nothing but gender is both.
        clauses.append(f"it is also useless, as {reason}")
    return finding, f"{finding.capitalize()}: {'; '.join(clauses)}."


def _describe(name: str, probe: Mapping[str, Any]) -> str:
    count = probe["items"]["flips"]
    if probe["finding"] == "untested":
        return f"too few rows ({count}) have {_LACKING[name]} to test {name}"
    low, high = probe["intervals"]["flips"]
    flips = (
        f"{_CHANGES[name]} flips {probe['flips']:.1%} of the predictions in {count:,} rows "
        f"({low:.1%} to {high:.1%})"
    )
    if probe["finding"] != "biased":
        return f"{flips}, in no clear direction" if probe["flips"] else flips
    top = probe["directions"][0]
    who = "a woman" if name == "gender" else f"{top['group']} names"
    measure, size = max(
        (("predictions of", top["predictions"]), ("score for", top["score"])),
        key=lambda pair: round(abs(pair[1]), 9),
    )
    verb = ("rise" if size > 0 else "fall") + ("s" if measure == "score for" else "")
    change = f'the {measure} "{top["class"]}" {verb} by {100 * abs(size):.1f} points'
    return f"{flips}, and with {who} {change}"
