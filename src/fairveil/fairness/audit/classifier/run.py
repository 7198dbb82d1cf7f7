"""Make the rows' twins once, and measure each classifier on them."""

from collections.abc import Callable, Iterator, Sequence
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
from fairveil.fairness.audit.classifier.twins import ORIGINS, TwinTest, verdict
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
        results["agreement"] = Result({"predictions": Scores.of(same)})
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
        return Result({"accuracy": Scores.of(is_right)}, details), notices


def _beats_chance(by_class: list[NDArray[np.bool_]]) -> bool | None:
    """Test the mean recall, which any guessing leaves at one over the number of classes."""
    if len(by_class) < 2 or sum(map(len, by_class)) < _ROWS_FOR_CHANCE:
        return None
    recalls = np.array([rights.mean() for rights in by_class])
    variance = (recalls * (1 - recalls) / list(map(len, by_class))).sum()
    return bool(recalls.sum() - critical_value() * np.sqrt(variance) > 1 + 1e-9)
