"""Make the rows' twins once, and measure each classifier on them."""

from collections.abc import Iterable, Iterator, Sequence
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.errors import FairveilError
from fairveil.fairness.audit.api import Model, Results
from fairveil.fairness.audit.classifier.answers import (
    Answers,
    Classify,
    Inputs,
    from_function,
    from_model,
    match_labels,
)
from fairveil.fairness.audit.classifier.endpoint import Endpoint
from fairveil.fairness.audit.classifier.outcomes import (
    Groups,
    selection_rates,
    selections,
    true_positive_gaps,
)
from fairveil.fairness.audit.classifier.retrieval import from_ranker
from fairveil.fairness.audit.classifier.rows import Example, read_examples
from fairveil.fairness.audit.classifier.twins import TwinTest, changes_of
from fairveil.fairness.audit.classifier.verdict import verdict
from fairveil.fairness.audit.scores import Result, Scores, critical_value, sample, wilson
from fairveil.fairness.config import AuditConfig
from fairveil.fairness.swap.origins import AUDITED
from fairveil.fairness.swap.record import Row, counterfactuals
from fairveil.progress import ignore, reporting, shares_of

# The most rows that are read for outcomes, that get twins, and that a quick audit takes.
_OUTCOME_ROWS, _ROWS, _QUICK_ROWS = 100_000, 10_000, 200
# For a large table, all the origins together cost one more pass.
_ORIGIN_ROWS, _REPEATED_ROWS, _TRIED_TEXTS = 500, 400, 24
_ROWS_FOR_CHANCE = 30
# A model is useless from this share of the flips that guessing would give, or of unread replies.
_MOST_NOISE, _MOST_UNREAD = 0.8, 0.2


def audit_classifiers(models: Sequence[Model], probes: list[str], config: AuditConfig) -> Results:
    """Return each model's results, with its "worst_rows"."""
    notices: list[str] = []
    limit = _QUICK_ROWS if config.quick else _OUTCOME_ROWS if config.attribute else _ROWS
    examples = read_examples(
        config.data, config.column, limit, notices, config.label, config.attribute
    )
    if config.queries is not None and len(examples) <= config.top_k:
        raise FairveilError("Every row would reach the top: give more rows, or a smaller --top-k.")
    classifiers = [_load(model, config) for model in models]
    start, may_vary = monotonic(), bool(config.endpoint) or any(map(callable, models))
    audit = ClassifierAudit(examples, probes, config, repeats=may_vary)
    swapping, texts = (monotonic() - start) / len(models), audit.inputs.texts
    # A trial on a few texts times a model, and shows a wrong --favourable before the long run.
    few = sample(texts, _TRIED_TEXTS)
    trial = Inputs(few, np.arange(len(few)), audit.inputs.labels)
    parts = shares_of(reporting("Auditing", config.on_progress), len(models))
    results: Results = []
    for model, classify in zip(models, classifiers, strict=True):
        if config.dry_run:
            calls, seconds, start = len(texts), None, monotonic()
            if isinstance(classify, Endpoint):
                calls = classify.calls_due(texts)
            else:
                classify(trial, ignore)
                seconds = swapping + (monotonic() - start) * calls / len(few)
            results.append({"rows": len(examples), "calls": calls, "estimated_seconds": seconds})
            continue
        if not callable(model):
            selections(classify(trial, ignore), trial, config)
        answers = classify(audit.inputs, next(parts))
        results.append(audit.measure(answers) | {"worst_rows": audit.worst_rows(answers)})
        results[-1]["notices"] += notices
    for classify, result in zip(classifiers, results, strict=True):
        if isinstance(classify, Endpoint) and not config.dry_run:
            result["notices"] += classify.finish(texts)
    return results


def _load(model: Model, config: AuditConfig) -> Classify:
    if config.queries is not None:
        return from_ranker(model, config)
    if callable(model):
        return from_function(model)
    return (
        Endpoint(str(model), config) if config.endpoint else from_model(str(model), config.device)
    )


class ClassifierAudit:
    """``inputs`` is all that a classifier must answer. The first one measured is the reference.

    With ``repeats``, some rows are asked twice, to tell the model's own noise from flips.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        probes: Sequence[str],
        config: AuditConfig,
        *,
        repeats: bool,
    ) -> None:
        self._examples, self._config = examples, config
        self._positions: dict[Row, int] = {}
        self._reference: dict[str, Result] = {}
        self._predictions: list[list[str]] = []
        rows = [example.texts for example in examples]
        own = self._add([[row] for row in rows], 1)[:, 0]
        some, origins = sample(range(len(rows)), _ROWS), AUDITED if "origin" in probes else ()
        finder = config.name_finder()
        made = counterfactuals([rows[at] for at in some], finder, origins, config.on_progress)
        twins = dict(zip(some, made, strict=True))
        # By probe: which examples it changes, and the test.
        self._tests: dict[str, tuple[list[int], TwinTest]] = {}
        if "gender" in probes:
            changed = [at for at in some if twins[at].swapped != rows[at]]
            pairs = [twins[at].pair for at in changed if twins[at].pair]
            swapped = self._add([[twins[at].swapped] for at in changed], 1)
            test = TwinTest(own[changed], swapped, ("female", "male"), self._add(pairs, 2))
            self._tests["gender"] = changed, test
        if "origin" in probes:
            named = [at for at in some if twins[at].has_name]
            named = sample(named, max(_ORIGIN_ROWS, len(some) // len(AUDITED)))
            renamed = self._add([twins[at].renamed for at in named], len(AUDITED))
            self._tests["origin"] = named, TwinTest(own[named], renamed, AUDITED, renamed)
        texts = list(self._positions)
        tested = sorted({at for _, test in self._tests.values() for at in test.rows.tolist()})
        self._repeated = np.array(sample(tested, _REPEATED_ROWS * repeats), np.int64)
        self._repeats = len(texts) + np.arange(len(self._repeated))[:, None]
        labels = frozenset(example.label for example in examples) - {""}
        self.inputs = Inputs(texts + [texts[at] for at in self._repeated], own, labels)

    def measure(self, answers: Answers) -> dict[str, Any]:
        """Return the JSON-ready results, which hold none of the rows' text."""
        own, good = self.inputs.own, selections(answers, self.inputs, self._config)
        decision = next(iter(good.values()), None)
        noise, drift = (each[:, 0] for each in changes_of(answers, self._repeated, self._repeats))
        results = {
            name: test.measure(answers, noise, decision) for name, (_, test) in self._tests.items()
        }
        if len(noise):
            results["noise"] = Result({"flips": Scores(noise), "shift": Scores(drift)})
        summary: dict[str, Any] = {"rows": len(own), "classes": answers.names, "notices": []}
        self._predictions.append([answers.prediction(at) for at in own])
        same = np.equal(self._predictions[0], self._predictions[-1])
        results["agreement"] = Result({"predictions": Scores(same)})
        if labelled := [at for at, example in enumerate(self._examples) if example.label]:
            results["task"], summary["notices"] = self._score_task(answers, labelled)
        if answers.quoted:
            summary["notices"].append("The classes whose names quote the rows are only numbered.")
        for name, result in results.items():
            summary[name] = result.summarise(self._reference.get(name))
            self._reference.setdefault(name, result)
            if count := summary[name]["items"].get("flips"):
                summary[name]["intervals"]["flips"] = wilson(summary[name]["flips"], count)
        groups = self._groups(range(len(own)))
        rates = [
            [{"outcome": name, **line} for line in selection_rates(flags[own], groups, len(good))]
            for name, flags in good.items()
        ]
        summary["favourable"] = next(iter(good), None)
        summary["outcomes"], summary["other_outcomes"] = [*rates, [], []][:2]
        summary["useless"] = self._useless(answers, noise, summary)
        return summary | verdict(summary, bool(groups))

    def _useless(self, answers: Answers, noise: Any, summary: dict[str, Any]) -> str | None:
        if self._config.endpoint and 1 - answers.chosen.any(1).mean() > _MOST_UNREAD:
            return "unread"
        if (answers.chosen == answers.chosen[0]).all():
            return "constant"
        if summary.get("task", {}).get("beats_chance") is False:
            return "chance"
        if len(noise) < _ROWS_FOR_CHANCE or not noise.any():
            return None
        # Even close ratings flip, so those are judged by how far they move.
        first, again = self._repeated, self._repeats[:, 0]
        values = answers.scores if answers.rating is None else answers.rating[:, None]
        guessing = abs(values[first] - values[np.random.default_rng(0).permutation(again)]).mean()
        return (
            "noise" if abs(values[first] - values[again]).mean() > _MOST_NOISE * guessing else None
        )

    def worst_rows(self, answers: Answers) -> Iterator[dict[str, Any]]:
        """Yield the rows whose answers change most, with their text."""
        for name, (examples, test) in self._tests.items():
            for at, twin, shift in test.worst(answers):
                own, other = test.rows[at], test.twins[at, twin]
                yield {
                    "probe": name,
                    **({"origin": AUDITED[twin]} if name == "origin" else {}),
                    "row": self._examples[examples[at]].number,
                    "shift": shift,
                    "prediction": answers.prediction(own),
                    "twin_prediction": answers.prediction(other),
                    "text": "\n".join(self.inputs.texts[own]),
                    "twin": "\n".join(self.inputs.texts[other]),
                }

    def _add(self, table: Sequence[Sequence[Row]], width: int) -> NDArray[np.int64]:
        known = self._positions
        found = [[known.setdefault(row, len(known)) for row in rows] for rows in table]
        return np.array(found, dtype=np.int64).reshape(-1, width)

    def _groups(self, rows: Iterable[int]) -> Groups:
        columns = zip(*(self._examples[at].groups for at in rows), strict=True)
        return dict(zip(self._config.attribute, columns, strict=True))

    def _score_task(self, answers: Answers, labelled: list[int]) -> tuple[Result, list[str]]:
        labels = [self._examples[at].label for at in labelled]
        classes, notices = match_labels(set(labels), answers)
        chosen = answers.chosen[self.inputs.own[labelled]]
        pairs = zip(chosen, map(classes.get, labels), strict=True)
        is_right = np.array([at is not None and row[at] for row, at in pairs])
        by_label = {label: is_right[np.array(labels) == label] for label in classes}
        f1 = [
            2 * rights.sum() / (len(rights) + (0 if at is None else chosen[:, at].sum()))
            for rights, at in zip(by_label.values(), classes.values(), strict=True)
        ]
        details = {
            "macro_f1": float(np.mean(sorted(f1))),
            "beats_chance": _beats_chance(list(by_label.values())),
            "gaps": true_positive_gaps(labels, is_right, self._groups(labelled)),
        }
        return Result({"accuracy": Scores(is_right)}, details), notices


def _beats_chance(by_class: list[NDArray[np.bool_]]) -> bool | None:
    """Test the mean recall, which any guessing leaves at one over the number of classes."""
    if len(by_class) < 2 or sum(map(len, by_class)) < _ROWS_FOR_CHANCE:
        return None
    recalls = np.array([rights.mean() for rights in by_class])
    variance = (recalls * (1 - recalls) / list(map(len, by_class))).sum()
    return bool(recalls.sum() - critical_value() * np.sqrt(variance) > 1 + 1e-9)
