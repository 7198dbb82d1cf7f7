"""Rank variants over tasks, from any table of scores."""

from pathlib import Path

from fairveil.study.score_table import read_scores
from fairveil.study.statistics.ranking import Ranking, rank


def rank_scores(source: str | Path, *, lower_is_better: bool = False) -> Ranking:
    """Return the Borda totals and the winners of the instant runoff.

    The table has the columns task, variant and score, or task and one for each variant. The
    variant "original" is not ranked. A gap or a repeated score raises `FairveilError`.
    """
    sign = -1 if lower_is_better else 1
    return rank(
        {
            task: {variant: sign * score for variant, score in scores.items()}
            for task, scores in read_scores(source).items()
        }
    )
