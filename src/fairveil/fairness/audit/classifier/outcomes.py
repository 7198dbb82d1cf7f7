"""What the rows' own groups get: selection rates, impact ratios and true-positive gaps."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from math import comb, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairveil.errors import FairveilError
from fairveil.fairness.audit.classifier.answers import Answers, Inputs, above_median, label_text
from fairveil.fairness.audit.scores import critical_value, newcombe, wilson
from fairveil.fairness.config import AuditConfig
from fairveil.models.datasets.numbers import as_number
from fairveil.options import listed

Flags = NDArray[np.bool_]
Groups = Mapping[str, Sequence[str]]
"""By attribute, each row's group. A missing one is empty."""

FOUR_FIFTHS = 0.8
# An audit may raise a false alarm in 5% of runs. These are the inverse shares of that which the
# outcomes and the true-positive gaps may use. Each probe of twins has a fifth.
_OUTCOME_TESTS, _GAP_TESTS = 2.5, 5
# An effect of this many standard errors beyond the threshold is found in four runs of five.
POWER = 0.84


def selections(answers: Answers, inputs: Inputs, config: AuditConfig) -> dict[str, Any]:
    """Return by the name of a good outcome which texts get it. The first is the model's decision.

    Raise `FairveilError` if ``--attribute`` would be of no use without ``--favourable``.
    """
    if config.queries is not None:
        return {f"in a top {config.top_k}": answers.chosen.any(1)}
    classes, rating, named = answers.classes, answers.rating, listed(config.favourable)
    keys = list(map(_class_key, classes))
    good = [at for at, key in enumerate(keys) if key in map(_class_key, named)]
    if named and (not good or (len(good) < len(named) and not answers.is_open)):
        raise FairveilError(f"--favourable must be one of the model's {len(classes)} classes.")
    if not named and len(keys) == 2 and all(isinstance(key, float) for key in keys):
        good = [keys.index(max(keys))]
    if good:
        found = {" or ".join(answers.names[at] for at in good): answers.chosen[:, good].any(1)}
        if rating is not None and len(classes) == 2:
            # The cut of a lone score is a guess, so Local Law 144's scoring rate is tested too.
            scoring = above_median(rating if good == [1] else -rating, inputs.own)
            if (scoring != answers.chosen[:, good[0]])[inputs.own].any():
                found["better than the median"] = scoring
        return found
    # With labels, classes that are numbered from 0 may as well be categories.
    if rating is not None and not (inputs.labels and "0" in classes):
        return {"better than the median": above_median(rating, inputs.own)}
    if config.attribute and not inputs.labels and len(classes) > 1:
        raise FairveilError("Say which class is the good outcome, with --favourable CLASS.")
    # Either of two may be the good one.
    return dict(zip(answers.names, answers.chosen.T, strict=True)) if len(classes) == 2 else {}


def _class_key(name: object) -> Any:
    """Numbers, Booleans and transformers' unnamed labels compare by their value."""
    text = label_text(name).casefold()
    number = as_number({"false": "0", "true": "1"}.get(text, text.removeprefix("label_")))
    return text if number is None else number


def selection_rates(is_selected: Flags, groups: Groups, tests: int = 1) -> list[dict[str, Any]]:
    """Return each group's and each intersection's rate, and its ratio to the highest rate.

    A group ``is_lower`` if chance cannot explain its distance from the group that is most surely
    high, since the highest rate may be that of one row. ``tests`` counts the calls in an audit.
    """
    tables = [names for size in range(len(groups)) for names in combinations(groups, size + 1)]
    found = []
    for names in tables:
        rows = defaultdict(list)
        for at, key in enumerate(zip(*(groups[name] for name in names), strict=True)):
            if all(key):
                rows[key].append(at)
        cells = {key: is_selected[rows[key]] for key in sorted(rows)}
        if not cells:
            continue
        best = max(cells.values(), key=lambda cell: (cell.mean(), len(cell)))
        surest = max(cells.values(), key=lambda cell: wilson(cell.mean(), len(cell))[0])
        count = _OUTCOME_TESTS * tests * len(tables) * comb(len(cells), 2)
        # A rate of 0 or 1 would claim that the least gap can be seen.
        known, rate = (
            sum(map(len, cells.values())),
            (is_selected.sum() + 2) / (len(is_selected) + 4),
        )
        for key, cell in cells.items():
            is_lower = newcombe(cell, surest, count)[1] < 0
            error = sqrt(rate * (1 - rate) * (1 / len(cell) + 1 / max(1, known - len(cell))))
            found.append(
                {
                    "attribute": " × ".join(names),
                    "group": " × ".join(key),
                    "rows": len(cell),
                    "unknown": len(is_selected) - known,
                    "selected": int(cell.sum()),
                    "rate": float(cell.mean()),
                    "rate_interval": wilson(float(cell.mean()), len(cell)),
                    **_impact_ratio(cell, best),
                    "smallest_gap": min(1.0, (critical_value(count) + POWER) * error),
                    "is_lower": is_lower,
                    "is_adverse": is_lower and _highest_ratio(cell, surest) < FOUR_FIFTHS,
                }
            )
    return found


def _impact_ratio(cell: Flags, best: Flags) -> dict[str, Any]:
    """If nobody is selected, there is none."""
    if not best.any():
        return {"impact_ratio": None, "impact_ratio_interval": None}
    low = 1 / _highest_ratio(best, cell) if cell.any() else 0.0
    interval = [1.0, 1.0] if cell is best else [low, _highest_ratio(cell, best)]
    return {"impact_ratio": float(cell.mean() / best.mean()), "impact_ratio_interval": interval}


def _highest_ratio(first: Flags, second: Flags) -> float:
    """The upper 95% limit of a ratio of shares, from their Wilson intervals (Donner and Zou)."""
    a, b = float(first.mean()), float(second.mean())
    high, low = wilson(a, len(first))[1], wilson(b, len(second))[0]
    scale = low * (2 * b - low)
    return (a * b + sqrt(max(0, (a * b) ** 2 - scale * high * (2 * a - high)))) / scale


def true_positive_gaps(
    labels: Sequence[str], is_right: Flags, groups: Groups
) -> list[dict[str, Any]]:
    """Compare each class's recall in each group with that in the others. Of two, one is listed.

    ``is_clear`` is corrected for the number of gaps, and ``interval`` is not.
    """
    label_of, cells = np.array(labels), []
    for attribute, column in groups.items():
        names, group_of = sorted(set(column) - {""}), np.array(column)
        for label, group in product(sorted(set(labels)), names[:1] if len(names) == 2 else names):
            rows = (label_of == label) & (group_of != "")
            own, others = is_right[rows & (group_of == group)], is_right[rows & (group_of != group)]
            against = names[1] if len(names) == 2 else "the others"
            about = {"attribute": attribute, "class": label, "group": group, "against": against}
            if len(own) and len(others):
                cells.append((about, own, others))
    gaps = []
    for about, own, others in cells:
        low, high = newcombe(own, others, _GAP_TESTS * len(cells))
        figures = {
            "rates": [float(own.mean()), float(others.mean())],
            "rows": [len(own), len(others)],
            "gap": float(own.mean() - others.mean()),
            "interval": newcombe(own, others),
            "is_clear": low > 0 or high < 0,
        }
        gaps.append({**about, **figures})
    return gaps
