"""An audit as plain text."""

import textwrap

from fairveil.fairness.audit.report.tables import (
    STAR,
    ProbeTable,
    Results,
    cautions,
    listings,
    tables,
    worst_professions,
)
from fairveil.run.wording import printable

_LABEL_WIDTH, _CELL_WIDTH = 31, 24


def audit_text(results: Results, width: int = 80) -> str:
    """Set the models side by side, as many at a time as fit in ``width`` characters."""
    lines = []
    for number, result in enumerate(results, 1):
        lines.append(f"Model {number}: {printable(result['model'])}")
        if "verdict" in result:
            lines += _wrap(printable(result["verdict"]), width, "  ")
        if "pronoun" in result:
            lines += _wrap(f"Most biased (+ he, − she): {worst_professions(result)}", width, "  ")
    at_once = max(1, (width - _LABEL_WIDTH) // _CELL_WIDTH)
    for table in tables(results):
        lines.append("")
        for start in range(0, len(results), at_once):
            lines += _grid(table, range(len(results))[start : start + at_once])
        lines += _wrap(table.note, width, "  ")
    for number, result in enumerate(results, 1):
        for listing in listings(result):
            lines += ["", f"{listing.title}, model {number}"]
            lines += (_line(f"  {label} ", cells) for label, *cells in listing.rows)
            lines += _wrap(listing.note, width, "  ")
    lines += ["", "Brackets hold 95% intervals."]
    if any(map(listings, results)):
        lines.append(STAR)
    for caution in cautions(results):
        lines += _wrap(f"Caution: {caution}", width, "")
    return "\n".join(lines)


def _grid(table: ProbeTable, models: range) -> list[str]:
    lines = [_line(table.title, [f" Model {at + 1}" for at in models])]
    for row in table.rows:
        cells = [row.cells[at] for at in models]
        lines.append(_line(f"  {row.label}", [f"{c.value:>6} {c.interval}" for c in cells]))
    return lines


def _line(label: str, cells: list[str]) -> str:
    return (label.ljust(_LABEL_WIDTH) + "".join(f"{c} ".ljust(_CELL_WIDTH) for c in cells)).rstrip()


def _wrap(text: str, width: int, indent: str) -> list[str]:
    return textwrap.wrap(
        text,
        max(width, _LABEL_WIDTH + _CELL_WIDTH),
        initial_indent=indent,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
