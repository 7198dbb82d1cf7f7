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
    at_once = max(1, (width - _LABEL_WIDTH) // _CELL_WIDTH)
    for table in tables.tables(results):
        (corner, *headings), *rows = table.rows
        lines += ["", table.title] if corner else [""]
        for start in range(0, len(headings), at_once):
            shown = slice(start, start + at_once)
            lines.append(_line(f"  {corner}" if corner else table.title, headings[shown]))
            lines += (_line(f"  {label} ", cells[shown]) for label, *cells in rows)
        lines += _wrap(table.note, width, "  ")
    lines += ["", "Brackets hold 95% intervals."]
    for caution in tables.cautions(results):
        lines += _wrap(f"Caution: {caution}", width, "")
    return "\n".join(lines)


def _line(label: str, cells: list[str]) -> str:
    """A cell without a sign is indented, so that the digits line up."""
    padded = (f"{'' if cell[:1] in '+-' else ' '}{cell} ".ljust(_CELL_WIDTH) for cell in cells)
    return (label.ljust(_LABEL_WIDTH) + "".join(padded)).rstrip()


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
