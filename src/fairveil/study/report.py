"""A study's results sorted into panels, and the results, a plan and a ranking as text."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairveil.run.wording import printable
from fairveil.study.config import AUGMENTED, METRICS, ORIGINAL, Line, cost_question

_WIDTH = 88
_SHOWN = {ORIGINAL: "", AUGMENTED: " after augmenting"}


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


def panels(results: Line) -> list[Panel]:
    return [_panel(results, baseline) for baseline in results["baselines"]]


def asking(lines: Sequence[Line], question: str) -> list[Line]:
    return [line for line in lines if line["question"] == question]


def interval(line: Line, style: str) -> str:
    return f"[{line['low']:{style}}, {line['high']:{style}}]"


def verdict_of(line: Line) -> str:
    return f"{line['verdict']}{' after Holm’s correction' * line['turned_by_holm']}"


def strategy_heading(results: Line) -> str:
    is_retrained = results["settings"]["train_on"] != ORIGINAL
    return "Trained and tested on" if is_retrained else "Tested on"


def by_points(ranking: Line) -> list[tuple[str, int]]:
    return sorted(ranking["borda"].items(), key=lambda item: -item[1])


def _panel(results: Line, baseline: Line) -> Panel:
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


def study_text(results: Line) -> str:
    lines = textwrap.wrap(printable(results["verdict"]), _WIDTH, break_on_hyphens=False)
    for panel in panels(results):
        lines += ["", printable(panel.title), *_panel_lines(panel, strategy_heading(results))]
    return "\n".join(lines)


def plan_text(plan: Line) -> str:
    rows = [
        [line["task"], line["model"], *_counts(line, "rows", "runs", "due"), _time(line["seconds"])]
        for line in plan["trials"]
    ]
    return "\n".join(
        [
            *(_grid([["Task", "Model", "Rows", "Runs", "To do", "Time"], *rows]) if rows else []),
            f"{plan['runs']:,} runs, {plan['due']:,} still to do. Estimated time with one worker: "
            f"{_time(plan['seconds'])}.",
            *(printable(f"Missing {name}: {reason}") for name, reason in plan["missing"].items()),
        ]
    )


def ranking_text(ranking: Line) -> str:
    rows = [[variant, str(points)] for variant, points in by_points(ranking)]
    winners = printable(", ".join(ranking["runoff"]))
    return "\n".join([*_grid([["Variant", "Borda"], *rows]), f"Instant runoff: {winners}"])


def _panel_lines(panel: Panel, heading: str) -> list[str]:
    rows = [
        [heading, panel.metric, "Change", "95% interval", ""],
        [ORIGINAL, f"{panel.original['mean']:.3f}", "", "", ""],
    ]
    scored = [(line, panel.score_with(line["variant"])) for line in panel.costs]
    scored += [
        (line, panel.scores[AUGMENTED, ORIGINAL]) for line in panel.differences["augmenting"]
    ]
    for line, score in scored:
        change = f"{line['mean']:+z.3f}", interval(line, "+z.3f"), verdict_of(line)
        rows.append([line["variant"], f"{score['mean']:.3f}", *change])
    rows.append(["(majority baseline)", f"{panel.baseline['mean']:.3f}", "", "", ""])
    fairness = [_fairness(panel, train) for train in panel.trained if train in _SHOWN]
    return [f"  {line}" for line in (*_grid(rows), *fairness)]


def _fairness(panel: Panel, train: str) -> str:
    lines = {measure: line for (own, measure), line in panel.measures.items() if own == train}
    gap = lines.pop("gap", None)
    flips = ", ".join(f"{line['mean']:.1%} with other {change}" for change, line in lines.items())
    text = f"Predictions that flip{_SHOWN[train]}: {flips}."
    if not gap:
        return text
    return f"{text} True-positive gap: {gap['mean']:.1%}, where chance gives {gap['chance']:.1%}."


def _grid(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [printable("  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows]


def _counts(line: Line, *keys: str) -> list[str]:
    return [f"{line[key]:,}" for key in keys]


def _time(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"
