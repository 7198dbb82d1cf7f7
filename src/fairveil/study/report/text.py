"""A study, its plan and a ranking as plain text."""

import textwrap
from collections.abc import Sequence

from fairveil.run.wording import printable
from fairveil.study.report.tables import (
    Line,
    Panel,
    Results,
    by_points,
    interval,
    panels,
    strategy_heading,
    verdict_of,
)
from fairveil.study.settings import AUGMENTED, ORIGINAL

_WIDTH = 88
_SHOWN = {ORIGINAL: "", AUGMENTED: " after augmenting"}


def study_text(results: Results) -> str:
    lines = textwrap.wrap(printable(results["verdict"]), _WIDTH, break_on_hyphens=False)
    for panel in panels(results):
        lines += ["", printable(panel.title), *_panel_lines(panel, strategy_heading(results))]
    return "\n".join(lines)


def plan_text(plan: Results) -> str:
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
    return f"{text} True-positive gap: {gap['mean']:.1%}." if gap else text


def _grid(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [printable("  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows]


def _counts(line: Line, *keys: str) -> list[str]:
    return [f"{line[key]:,}" for key in keys]


def _time(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"
