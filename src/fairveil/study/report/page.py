"""A study as one HTML page that needs no other file, and holds no text from the data."""

from fairveil.run.pages import render
from fairveil.study.report.plots import heat, means_plot, models_plot, strategies_plot
from fairveil.study.report.tables import (
    Results,
    asking,
    by_points,
    interval,
    panels,
    strategy_heading,
    verdict_of,
)
from fairveil.study.settings import METRICS, ORIGINAL, cost_question


def study_page(results: Results) -> str:
    costs = asking(results["differences"], cost_question(results["settings"]["train_on"]))
    return render(
        "study/report/study.html",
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
