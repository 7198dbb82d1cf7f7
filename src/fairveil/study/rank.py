"""Rank variants over tasks, by the two counts of Lothritz et al. (2023)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from fairveil.errors import FairveilError
from fairveil.models.datasets.numbers import as_number, refuse_unclear_commas
from fairveil.models.datasets.tables import Row, find_column, read_table
from fairveil.study.config import Line

Scores = Mapping[str, Mapping[str, float]]
"""For each task, the score of every variant. Higher is better."""
_COLUMNS = ("task", "variant", "score")
_REPEATS = ("seed", "run", "fold")
_UNRANKED = ("original", "orig")
# Means that are equal on paper can differ in their last bit, which would break a tie.
_DIGITS = 12


def rank(scores: Scores) -> Line:
    """Return each variant's Borda total, and the winner of the runoff, or all that end level."""
    return {"borda": borda(scores), "runoff": runoff(scores)}


def borda(scores: Scores) -> dict[str, int]:
    """On each task a variant earns a point for every other that is no better."""
    totals: Counter[str] = Counter()
    for task in scores.values():
        for variant, score in task.items():
            totals[variant] += sum(other <= score for other in task.values()) - 1
    return dict(totals)


def runoff(scores: Scores) -> list[str]:
    """Drop all with the fewest task wins among those that remain, until the rest are level."""
    remaining = list(next(iter(scores.values())))
    while True:
        wins = dict.fromkeys(remaining, 0)
        for task in scores.values():
            best = max(task[variant] for variant in remaining)
            for variant in remaining:
                wins[variant] += task[variant] == best
        fewest = min(wins.values())
        if fewest == max(wins.values()):
            return remaining
        remaining = [variant for variant in remaining if wins[variant] > fewest]


def rank_scores(source: str | Path, *, lower_is_better: bool = False) -> Line:
    """Return the Borda totals and the winners of the instant runoff.

    The table has the columns task, variant and score, or task and one for each variant. The
    variant "original" is not ranked. A gap or a repeated score raises `FairveilError`.
    """
    path, sign = source, -1 if lower_is_better else 1
    rows = list(read_table(path, [*_COLUMNS, *map(str.title, _COLUMNS)]))
    if not rows:
        raise FairveilError(f"{path} holds no scores: give rows of task, variant and score.")
    columns = list(dict.fromkeys(column for row in rows for column in row))
    repeats = [column for column in columns if column.casefold() in _REPEATS]
    found: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    cells = list(_cells(rows, [column for column in columns if column not in repeats], path))
    refuse_unclear_commas((cell for *_, cell in cells), f"the scores of {path}")
    for row, task, variant, cell in cells:
        if variant.casefold() in _UNRANKED:
            continue
        if not task or not variant:
            raise FairveilError(f"A row of {path} lacks its task or variant: fill it in.")
        if (score := as_number(cell)) is None:
            raise FairveilError(
                f"The score of {variant!r} on {task!r} is not a number: write one such as 0.85."
            )
        if (repeat := repr([row.get(column) for column in repeats])) in found[task][variant]:
            raise FairveilError(
                f"{path} scores {variant!r} twice on {task!r}: keep one row, "
                "or add a seed column to have their mean taken."
            )
        found[task][variant][repeat] = score
    variants = list(dict.fromkeys(variant for task in found.values() for variant in task))
    if not variants:
        raise FairveilError(f"{path} scores only the original, which is not ranked: add variants.")
    for task, scores in found.items():
        if lacking := [variant for variant in variants if variant not in scores]:
            raise FairveilError(
                f"{path} has no score for {lacking[0]!r} on {task!r}: add it, or remove that task."
            )
    return rank(
        {
            task: {name: sign * round(fmean(scores[name].values()), _DIGITS) for name in variants}
            for task, scores in found.items()
        }
    )


def _cells(
    rows: Sequence[Row], columns: Sequence[str], path: str | Path
) -> Iterator[tuple[Row, str, str, object]]:
    task = find_column("task", columns, path)
    is_wide = len(columns) > 2 and {"variant", "score"}.isdisjoint(map(str.casefold, columns))
    if is_wide:
        for row in rows:
            yield from ((row, _name(row.get(task)), c, row.get(c)) for c in columns if c != task)
        return
    variant, score = (find_column(name, columns, path) for name in _COLUMNS[1:])
    for row in rows:
        yield row, _name(row.get(task)), _name(row.get(variant)), row.get(score)


def _name(cell: object) -> str:
    return "" if cell is None else str(cell).strip()
