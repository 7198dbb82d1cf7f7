"""A study's results, sorted into what its page and its text both show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fairveil.study.settings import METRICS, ORIGINAL, cost_question

Results = Mapping[str, Any]
"""The content of results.json."""
Line = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Panel:
    """One model on one task."""

    title: str
    metric: str
    baseline: Line
    scores: Mapping[tuple[str, str], Line]
    """By the variants trained on and tested on."""
    differences: Mapping[str, Sequence[Line]]
    """By question."""
    costs: Sequence[Line]
    """The differences that the recommendation rests on."""
    measures: Mapping[tuple[str, str], Line]
    """Flips and gaps, by the variant trained on and by names, genders or gap."""
    tests: Mapping[tuple[str, str], Line]
    """The paired tests of those."""

    @property
    def trained(self) -> list[str]:
        return list(dict.fromkeys(train for train, _ in self.scores))

    def score_with(self, strategy: str) -> Line:
        """Return the score on a strategy's rows, of the model trained on them if there is one."""
        return self.scores.get((strategy, strategy)) or self.scores[ORIGINAL, strategy]

    @property
    def original(self) -> Line:
        return self.scores[ORIGINAL, ORIGINAL]


def panels(results: Results) -> list[Panel]:
    return [_panel(results, baseline) for baseline in results["baselines"]]


def asking(lines: Sequence[Line], question: str) -> list[Line]:
    return [line for line in lines if line["question"] == question]


def interval(line: Line, style: str) -> str:
    return f"[{line['low']:{style}}, {line['high']:{style}}]"


def verdict_of(line: Line) -> str:
    return f"{line['verdict']}{' after Holm’s correction' * line['turned_by_holm']}"


def strategy_heading(results: Results) -> str:
    is_retrained = results["settings"]["train_on"] != ORIGINAL
    return "Trained and tested on" if is_retrained else "Tested on"


def by_points(ranking: Line) -> list[tuple[str, int]]:
    return sorted(ranking["borda"].items(), key=lambda item: -item[1])


def _panel(results: Results, baseline: Line) -> Panel:
    names = baseline["task"], baseline["model"]
    scores, differences, flips, gaps, tests = (
        [line for line in results[kind] if (line["task"], line["model"]) == names]
        for kind in ("scores", "differences", "flips", "gaps", "fairness")
    )
    questions = ("strategy", "test-only", "retraining", "between", "published", "augmenting")
    return Panel(
        title=", ".join(names),
        metric=METRICS[baseline["metric"]],
        baseline=baseline,
        scores={(line["train"], line["test"]): line for line in scores},
        differences={question: asking(differences, question) for question in questions},
        costs=asking(differences, cost_question(results["settings"]["train_on"])),
        measures={(line["train"], line.get("change", "gap")): line for line in (*flips, *gaps)},
        tests={(line["train"], line["measure"]): line for line in tests},
    )
