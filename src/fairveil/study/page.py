"""A study as one HTML page that needs no other file, and holds no text from the data."""

from collections.abc import Mapping, Sequence

from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from fairveil.models.figures import COLOURS, embed
from fairveil.run.pages import render
from fairveil.run.wording import shorten
from fairveil.study.config import METRICS, ORIGINAL, Line, cost_question
from fairveil.study.report import (
    Panel,
    asking,
    by_points,
    interval,
    panels,
    strategy_heading,
    verdict_of,
)

# Differences smaller than this never fill the scale, so that noise does not look dramatic.
_LEAST_REACH = 0.05
_SERIES_GAP = 0.3


def study_page(results: Line) -> str:
    costs = asking(results["differences"], cost_question(results["settings"]["train_on"]))
    return render(
        "study/study.html",
        results=results,
        panels=panels(results),
        variants=[ORIGINAL, *results["settings"]["strategies"]],
        between_models=asking(results["differences"], "model"),
        means=[line for line in costs if not line["task"]],
        heading=strategy_heading(results),
        verdict_of=verdict_of,
        metrics=METRICS,
        by_points=by_points,
        heat=heat,
        interval=interval,
        means_plot=means_plot,
        models_plot=models_plot,
        strategies_plot=strategies_plot,
    )


def strategies_plot(panel: Panel) -> str:
    series = {
        "trained and tested on it": panel.differences["strategy"],
        "trained on the original, tested on it": panel.differences["test-only"],
    }
    names = [line["variant"] for line in panel.costs]
    series = {label: lines for label, lines in series.items() if lines}
    return _intervals_plot(names, series, f"Change in {panel.metric} from the original")


def means_plot(lines: Sequence[Line]) -> str:
    names = [line["variant"] for line in lines]
    return _intervals_plot(names, {"": lines}, "Mean change in score from the original")


def models_plot(lines: Sequence[Line]) -> str:
    names = [f"{shorten(line['model'])}, {shorten(line['task'] or 'mean')}" for line in lines]
    return _intervals_plot(names, {"": lines}, "Change in score from the first model")


def heat(panel: Panel) -> dict[tuple[str, str], str]:
    """Return each cell's colour: red below the original's score, blue above it."""
    gaps = {cell: line["mean"] - panel.original["mean"] for cell, line in panel.scores.items()}
    reach = max(_LEAST_REACH, *map(abs, gaps.values()))
    # The ends of the scale are too dark to carry black digits.
    return {cell: to_hex(colormaps["RdBu"](0.5 + 0.28 * gap / reach)) for cell, gap in gaps.items()}


def _intervals_plot(names: Sequence[str], series: Mapping[str, Sequence[Line]], axis: str) -> str:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for number, (label, lines) in enumerate(series.items()):
            shift = _SERIES_GAP * (number - (len(series) - 1) / 2)
            rows = [row + shift for row in range(len(lines))]
            means, lows, highs = ([line[key] for line in lines] for key in ("mean", "low", "high"))
            axes.hlines(rows, lows, highs, color=COLOURS[number])
            axes.plot(means, rows, "os"[number], color=COLOURS[number], markersize=4.5, label=label)
        axes.axvline(0, color="#555555", linewidth=0.8)
        axes.set_yticks(range(len(names)), names)
        left, right = axes.get_xlim()
        least = _LEAST_REACH / 2
        axes.set(xlim=(min(left, -least), max(right, least)), ylim=(len(names) - 0.5, -0.5))
        axes.set_xlabel(f"{axis}, with 95% intervals")
        axes.grid(axis="x", color="#eeeeee")
        axes.set_axisbelow(True)
        if len(series) > 1:
            figure.legend(loc="outside upper center", ncols=2, frameon=False)

    return embed(draw, 9, 0.9 + 0.3 * len(names))
