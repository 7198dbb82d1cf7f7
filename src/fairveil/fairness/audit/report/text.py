"""An audit as plain text, and as one HTML page that needs no other file."""

import textwrap

from fairveil.fairness.audit.api import Results
from fairveil.fairness.audit.report import tables
from fairveil.run.wording import printable

_LABEL_WIDTH, _CELL_WIDTH = 31, 24


def audit_text(results: Results, width: int = 80) -> str:
    """Set the models side by side, as many at a time as fit in ``width`` characters."""
    lines = []
    for number, result in enumerate(results, 1):
        lines.append(f"Model {number}: {printable(result['model'])}")
        lines += _wrap(tables.remark(result), width, "  ")
    for table in tables.tables(results):
        (corner, *headings), *rows = table.rows
        # The tables of all models line up with each other. One model's own are as narrow as can be.
        widths = [_LABEL_WIDTH, *[_CELL_WIDTH] * len(headings)]
        if corner:
            widths = [max(map(len, column)) + 3 for column in zip(*table.rows, strict=True)]
        at_once = max(1, (width - widths[0]) // max(widths[1:]))
        at_once = len(headings) if sum(widths) <= width else at_once
        labels = [f"  {corner}" if corner else table.title, *(f"  {row[0]} " for row in rows)]
        lines += ["", table.title] if corner else [""]
        for start in range(1, len(widths), at_once):
            shown = slice(start, start + at_once)
            for label, row in zip(labels, table.rows, strict=True):
                lines.append(label.ljust(widths[0]) + _cells(row[shown], widths[shown]))
        lines += _wrap(table.note, width, "  ")
    lines += ["", "Brackets hold 95% intervals."]
    for caution in tables.cautions(results):
        lines += _wrap(f"Caution: {caution}", width, "")
    return "\n".join(lines)


def _cells(cells: list[str], widths: list[int]) -> str:
    """A cell without a sign is indented, so that the digits line up."""
    signed = (f"{'' if cell[:1] in '+-' else ' '}{cell} " for cell in cells)
    return "".join(map(str.ljust, signed, widths)).rstrip()


def _wrap(text: str, width: int, indent: str) -> list[str]:
    return textwrap.wrap(
        text,
        max(width, _LABEL_WIDTH + _CELL_WIDTH),
        initial_indent=indent,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def audit_page(results: Results) -> str:
    from fairveil.run.pages import render

    plots: dict[str, str | None] = {"professions_plot": None, "steps_plot": None}
    if "verdict" not in results[0]:
        # Imported late: a classifier's page needs no extra.
        from fairveil.fairness.audit.report.plots import professions_plot, steps_plot

        plots = {"professions_plot": professions_plot(results), "steps_plot": steps_plot(results)}
    return render("fairness/audit/report/audit.html", results=results, report=tables, **plots)
