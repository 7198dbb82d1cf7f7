"""An audit as one HTML page that needs no other file."""

from fairveil.fairness.audit.api import Results
from fairveil.fairness.audit.report import tables
from fairveil.run.pages import render


def audit_page(results: Results) -> str:
    plots: dict[str, str | None] = {"professions_plot": None, "steps_plot": None}
    if "verdict" not in results[0]:
        # Imported late: a classifier's page needs no extra.
        from fairveil.fairness.audit.report.plots import professions_plot, steps_plot

        plots = {"professions_plot": professions_plot(results), "steps_plot": steps_plot(results)}
    return render("fairness/audit/report/audit.html", results=results, report=tables, **plots)
