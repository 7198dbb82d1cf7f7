"""An audit's plots, each as a data URL."""

from collections import defaultdict
from itertools import cycle
from pathlib import PurePath

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fairveil.fairness.audit.api import Results
from fairveil.fairness.audit.report.tables import MEASURES, MOST_BIASED, most_biased
from fairveil.models.figures import COLOURS, embed
from fairveil.run.wording import shorten

_FIRST_COLOUR = "#555555"
# The measures that are plotted by step: each probe's first, and these.
_BY_STEP = {"other_bias", "mass", "general_loss", "recovery", "winobias", "wsc273", "dpr"}


def professions_plot(results: Results) -> str | None:
    """Plot the first model's most biased professions. A run shows only its last checkpoint."""
    if "pronoun" not in results[0]:
        return None
    ranked = sorted(most_biased(results[0], MOST_BIASED), key=lambda item: item[1])
    names = [name for name, _ in ranked]
    earlier = {at for run in _runs(results).values() for at in run[:-1]}
    others = [at for at in range(1, len(results)) if at not in earlier]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        rows = range(len(names))
        biases = [bias for _, bias in ranked]
        axes.barh(rows, biases, color="#c9ced4", height=0.7, label=_label(results, 0))
        for at, colour, marker in zip(others, cycle(COLOURS), cycle("osD^v"), strict=False):
            biases = [results[at]["pronoun"]["professions"][name] for name in names]
            axes.plot(biases, rows, marker, color=colour, markersize=4, label=_label(results, at))
        axes.axvline(0, color=_FIRST_COLOUR, linewidth=0.8)
        axes.set_yticks(rows, [shorten(name) for name in names])
        reach = max(map(abs, axes.get_xlim()))
        axes.set(xlim=(-reach, reach), ylim=(len(names) - 0.3, -0.7))
        axes.set_xlabel("P(he) − P(she): she to the left, he to the right")
        axes.tick_params(top=True, labeltop=True)
        axes.grid(color="#eeeeee")
        axes.set_axisbelow(True)
        figure.legend(loc="outside upper center", ncols=2, frameon=False)

    return embed(draw, 9, 1.2 + 0.17 * len(names) + 0.1 * len(others))


def steps_plot(results: Results) -> str | None:
    """Plot scores by step, if two checkpoints of one run were audited."""
    runs = _runs(results)
    panels = [
        (probe, measure, f"{title}\n{label}")
        for probe, (title, _, labels) in MEASURES.items()
        for at, (measure, label) in enumerate(labels.items())
        if (not at or measure in _BY_STEP) and results[0].get(probe, {}).get(measure) is not None
    ]
    if not panels or all(len(run) < 2 for run in runs.values()):
        return None
    columns = min(4, len(panels))
    rows = -(-len(panels) // columns)

    def draw(figure: Figure) -> None:
        for number, (probe, measure, title) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, number)
            if "step" not in results[0]:
                start = results[0][probe][measure]
                axes.axhline(start, color=_FIRST_COLOUR, linestyle="--", label=_label(results, 0))
            for ((method, folder), run), colour in zip(runs.items(), cycle(COLOURS)):
                steps = [results[at]["step"] for at in run]
                scores = [results[at][probe] for at in run]
                label = f"{shorten(method)} ({shorten(folder)})"
                axes.plot(steps, [s[measure] for s in scores], "o-", color=colour, label=label)
                if scores[0]["intervals"][measure]:
                    low, high = zip(*(s["intervals"][measure] for s in scores), strict=True)
                    axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
            axes.set_title(title, fontsize=9)
            axes.set_xlabel("step")
            axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
        handles, labels = figure.axes[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside upper center", ncols=2, frameon=False)

    return embed(draw, 9, 0.6 + 2.1 * rows)


def _runs(results: Results) -> dict[tuple[str, str], list[int]]:
    """Group the indices of checkpoints by method and folder, in the order of their steps."""
    runs = defaultdict(list)
    for at in sorted(range(len(results)), key=lambda at: results[at].get("step", 0)):
        if "step" in results[at]:
            path = PurePath(results[at]["model"])
            folder = path.parent if path.name.startswith("step-") else path
            runs[results[at].get("method", "run"), str(folder)].append(at)
    return runs


def _label(results: Results, at: int) -> str:
    is_flagged = results[at]["forgetting"]["flagged"]
    return f"{at + 1}: {shorten(results[at]['model'])}{' (forgets)' if is_flagged else ''}"
