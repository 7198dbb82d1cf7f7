"""An audit as one HTML page that needs no other file."""

from fairveil.fairness.audit.report.tables import (
    MOST_BIASED,
    STAR,
    Results,
    cautions,
    listings,
    most_biased,
    tables,
    worst_professions,
)
from fairveil.run.pages import render


def audit_page(results: Results) -> str:
    first = results[0]
    ranked = most_biased(first, len(first["pronoun"]["professions"])) if "pronoun" in first else []
    plots: dict[str, str | None] = {"professions_plot": None, "steps_plot": None}
    if "verdict" not in first:
        # Imported late: a classifier's page needs no extra.
        from fairveil.fairness.audit.report.plots import professions_plot, steps_plot

        plots = {"professions_plot": professions_plot(results), "steps_plot": steps_plot(results)}
    return render(
        "fairness/audit/report/audit.html",
        worst_professions=worst_professions,
        results=results,
        cautions=cautions(results),
        tables=tables(results),
        professions=[name for name, _ in ranked],
        plotted=min(MOST_BIASED, len(ranked)),
        listings=listings,
        star=STAR,
        **plots,
    )
