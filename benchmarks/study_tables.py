"""study_tables.py RESULTS prints a study's results.json as the tables of docs/results/papers.md."""

import json
import sys
from pathlib import Path

from fairveil.report.study_tables import panels


def print_table(heads: list[str], rows: list[list[str]]) -> None:
    print(*(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows)), "", sep="\n")


def marked(value: float, line: dict, style: str = ".3f") -> str:
    """Bold is a difference beyond noise."""
    figure = f"{value:{style}}"
    return figure if line["verdict"] == "within noise" else f"**{figure}**"


def main(path: str) -> None:
    results = json.loads(Path(path).read_text())
    strategies = results["settings"]["strategies"]
    trained, untrained = [], []
    for panel in panels(results):
        title = panel.title.removesuffix(", linear") + ("" if panel.baseline["beaten"] else " †")
        own = [f"{line['mean']:.3f}" for line in (panel.baseline, panel.original)]
        for line in panel.differences["strategy"]:
            own.append(marked(panel.scores[line["variant"], line["variant"]]["mean"], line))
        trained.append([title, panel.metric, *own])
        changes = [marked(line["mean"], line, "+.3f") for line in panel.differences["test-only"]]
        flips = [panel.flips.get(("original", change)) for change in ("names", "genders")]
        untrained.append([title, *changes, *(f"{f['mean']:.1%}" if f else "" for f in flips)])
    print(results["verdict"], "", sep="\n")
    print_table(["Task", "Metric", "baseline", "original", *strategies], trained)
    print_table(["Task", *strategies, "Flips: names", "Flips: genders"], untrained)


if __name__ == "__main__":
    main(sys.argv[1])
