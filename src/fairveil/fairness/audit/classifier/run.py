"""Make the rows' twins once, measure each classifier on them, and give the verdict."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.finder import Finder
from fairveil.fairness.audit.api import Model, Results
from fairveil.fairness.audit.classifier.answers import (
    Answers,
    from_function,
    from_model,
    match_labels,
)
from fairveil.fairness.audit.classifier.rows import Example, read_examples
from fairveil.fairness.audit.scores import (
    Result,
    Scores,
    critical_value,
    sample,
    true_positive_gaps,
    wilson,
)
from fairveil.fairness.config import AuditConfig
from fairveil.fairness.swap.record import Row, counterfactuals
from fairveil.progress import counting, reporting, shares_of

_ROWS, _QUICK_ROWS, _TIMED_TEXTS = 10_000, 200, 48
_ROWS_FOR_CHANCE = 30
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


def audit_classifiers(models: Sequence[Model], probes: list[str], config: AuditConfig) -> Results:
    """Return each model's results, with its "worst_rows"."""
    notices: list[str] = []
    limit = _QUICK_ROWS if config.quick else _ROWS
    examples = read_examples(
        config.data, config.column, limit, notices, config.label, config.attribute
    )
    classifiers = [
        from_function(m) if callable(m) else from_model(str(m), config.device) for m in models
    ]
    start, on_rows = monotonic(), counting("Swapping", config.on_progress)
    audit = ClassifierAudit(examples, config.name_finder(), probes, on_rows)
    swapping = (monotonic() - start) / len(models)
    parts, results = shares_of(reporting("Auditing", config.on_progress), len(models)), []
    for classify in classifiers:
        start, texts = monotonic(), sample(audit.texts, _TIMED_TEXTS if config.dry_run else None)
        answers = classify(texts, next(parts))
        if config.dry_run:
            seconds = swapping + (monotonic() - start) * len(audit.texts) / len(texts)
            results.append({"rows": len(examples), "estimated_seconds": seconds})
        else:
            results.append(audit.measure(answers) | {"worst_rows": audit.worst_rows(answers)})
            results[-1]["notices"] += notices
    return results


class ClassifierAudit:
    """``texts`` is all that a classifier must answer. The first one measured is the reference."""

    def __init__(
        self,
        examples: Sequence[Example],
        finder: Finder,
        probes: Sequence[str],
        on_rows: Callable[[int, int], None],
    ) -> None:
        self._examples = examples
        self._positions: dict[Row, int] = {}
        self._reference: dict[str, Result] = {}
        self._predictions: list[list[str]] = []
        rows = [example.texts for example in examples]
        self._own = self._add([[row] for row in rows], 1)[:, 0]
        twins = []
        for twin in counterfactuals(rows, finder, ORIGINS if "origin" in probes else ()):
            twins.append(twin)
            on_rows(len(twins), len(rows))
        # By probe: which examples it changes, and the test.
        self.tests: dict[str, tuple[list[int], TwinTest]] = {}
        if "gender" in probes:
            changed = [at for at, row in enumerate(rows) if twins[at].swapped != row]
            pairs = [
                (rows[at], twins[at].swapped)[:: 1 if twins[at].gender == "female" else -1]
                for at in changed
                if twins[at].gender
            ]
            swapped = self._add([[twins[at].swapped] for at in changed], 1)
            test = TwinTest(self._own[changed], swapped, ("female", "male"), self._add(pairs, 2))
            self.tests["gender"] = changed, test
        if "origin" in probes:
            named = [at for at, twin in enumerate(twins) if len(set(twin.by_origin.values())) > 1]
            # For a large table, all the origins together cost one more pass.
            named = sample(named, max(250, len(rows) // len(ORIGINS)))
            renamed = self._add([list(twins[at].by_origin.values()) for at in named], len(ORIGINS))
            self.tests["origin"] = named, TwinTest(self._own[named], renamed, ORIGINS, renamed)
        self.texts = list(self._positions)

    def measure(self, answers: Answers) -> dict[str, Any]:
        """Return the JSON-ready results, which hold none of the rows' text."""
        results = {name: test.measure(answers) for name, (_, test) in self.tests.items()}
        summary: dict[str, Any] = {"rows": len(self._examples), "classes": answers.classes}
        summary |= {"notices": [], "useless": None}
        self._predictions.append([answers.prediction(at) for at in self._own])
        same = np.equal(self._predictions[0], self._predictions[-1])
        results["agreement"] = Result({"predictions": Scores(same)})
        if labelled := [at for at, example in enumerate(self._examples) if example.label]:
            results["task"], summary["notices"] = self._score_task(answers, labelled)
        for name, result in results.items():
            summary[name] = result.summarise(self._reference.get(name))
            self._reference.setdefault(name, result)
            if name in self.tests and (count := summary[name]["items"]["flips"]):
                summary[name]["intervals"]["flips"] = wilson(summary[name]["flips"], count)
        if (answers.chosen == answers.chosen[0]).all():
            summary["useless"] = "constant"
        elif labelled and summary["task"]["beats_chance"] is False:
            summary["useless"] = "chance"
        summary["finding"], summary["verdict"] = verdict(summary)
        return summary

    def worst_rows(self, answers: Answers) -> Iterator[dict[str, Any]]:
        """Yield the rows whose answers change most, with their text."""
        for name, (examples, test) in self.tests.items():
            for at, twin, shift in test.worst(answers):
                own, other = test.rows[at], test.twins[at, twin]
                yield {
                    "probe": name,
                    **({"origin": ORIGINS[twin]} if name == "origin" else {}),
                    "row": self._examples[examples[at]].number,
                    "shift": shift,
                    "prediction": answers.prediction(own),
                    "twin_prediction": answers.prediction(other),
                    "text": "\n".join(self.texts[own]),
                    "twin": "\n".join(self.texts[other]),
                }

    def _add(self, table: Sequence[Sequence[Row]], width: int) -> NDArray[np.int64]:
        known = self._positions
        found = [[known.setdefault(row, len(known)) for row in rows] for rows in table]
        return np.array(found, dtype=np.int64).reshape(-1, width)

    def _score_task(self, answers: Answers, labelled: list[int]) -> tuple[Result, list[str]]:
        labels = [self._examples[at].label for at in labelled]
        classes, notices = match_labels(set(labels), answers)
        chosen = answers.chosen[self._own[labelled]]
        truth = np.array(
            [[classes[label] == at for at in range(chosen.shape[1])] for label in labels]
        )
        is_right = (chosen & truth).any(1)
        by_label = {label: is_right[np.array(labels) == label] for label in classes}
        f1 = [
            2 * rights.sum() / (len(rights) + (0 if at is None else chosen[:, at].sum()))
            for rights, at in zip(by_label.values(), classes.values(), strict=True)
        ]
        details = {
            "macro_f1": float(np.mean(sorted(f1))),
            "beats_chance": _beats_chance(list(by_label.values())),
            "gaps": true_positive_gaps(
                labels, is_right, [self._examples[at].group for at in labelled]
            ),
        }
        return Result({"accuracy": Scores(is_right)}, details), notices


def _beats_chance(by_class: list[NDArray[np.bool_]]) -> bool | None:
    """Test the mean recall, which any guessing leaves at one over the number of classes."""
    if len(by_class) < 2 or sum(map(len, by_class)) < _ROWS_FOR_CHANCE:
        return None
    recalls = np.array([rights.mean() for rights in by_class])
    variance = (recalls * (1 - recalls) / list(map(len, by_class))).sum()
    return bool(recalls.sum() - critical_value() * np.sqrt(variance) > 1 + 1e-9)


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
        flip_scores = Scores(flips.mean(1))
        if any(direction["is_clear"] for direction in directions):
            finding = "biased"
        elif len(flips) and wilson(flip_scores.mean, len(flips))[0] > _LEAST_FLIPS:
            finding = "unstable"
        else:
            finding = "clear" if len(flips) >= _ROWS_TO_CLEAR else "untested"
        return Result(
            {"flips": flip_scores, "shift": Scores(shifts.mean(1))},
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
