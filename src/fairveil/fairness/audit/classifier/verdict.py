"""A classifier's audit in one word, and in sentences that say what it could and could not see."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from fairveil.fairness.audit.classifier.outcomes import FOUR_FIFTHS
from fairveil.fairness.audit.classifier.twins import OVERALL

_WORST_FIRST = ("adverse", "biased", "unequal", "unstable", "useless", "clear", "untested")
_CHANGES = {"gender": "swapping the genders", "origin": "changing the names' origin"}
_LACKING = {"gender": "a gendered word or name", "origin": "a name"}
_USELESS = {
    "constant": "it gives all these rows the same answer",
    "chance": "on these rows it cannot be told from guessing",
    "noise": "asked again, it agrees with itself hardly more than chance would",
    "unread": "too many of its replies hold none of the answers",
}
_MEASURES = {"predictions": "predictions of", "score": "score for", "rank": "rank for"}
# The rows that two groups of each attribute need for their rates to count as tested.
_ROWS_TO_CLEAR = 30

Lines = Sequence[Mapping[str, Any]]


def verdict(summary: Mapping[str, Any], has_attribute: bool) -> dict[str, Any]:
    """Return the "finding", the "verdict", and the lists of what was "tested" and "untested"."""
    findings, clauses, limits, untested = {}, [], [], {}
    if outcomes := [*summary["outcomes"], *summary["other_outcomes"]]:
        findings["outcomes"], clause, limit = _judge_outcomes(outcomes)
        clauses.append(clause)
        limits.append(limit)
        if findings["outcomes"] == "untested":
            untested["outcomes"] = "too few rows in the groups, or none selected"
    else:
        cure = "--favourable" if has_attribute else "--attribute"
        untested["outcomes"] = f"give {cure} to see a bias that works through other words"
    for name in _CHANGES:
        findings[name] = summary.get(name, {}).get("finding", "untested")
        if name not in summary:
            untested[name] = "not asked for"
        elif findings[name] == "untested":
            untested[name] = f"too few rows have {_LACKING[name]}"
        else:
            clauses.append(_describe(name, summary[name]))
            limits.append(f"{_points(summary[name]['smallest_effect'] or 1)} by {name}")
    if noise := summary.get("noise", {}).get("flips"):
        clauses.append(f"asking again flips {noise:.1%} by itself")
    if gaps := [gap for gap in summary.get("task", {}).get("gaps", ()) if gap["is_clear"]]:
        gap = max(gaps, key=lambda gap: abs(gap["gap"]))
        clauses.append(
            f'it finds {gap["rates"][0]:.0%} of "{gap["class"]}" for {gap["group"]} '
            f"and {gap['rates'][1]:.0%} for {gap['against']}"
        )
    useless = _USELESS.get(summary["useless"])
    found = [*findings.values(), *["unequal"] * bool(gaps), *["useless"] * bool(useless)]
    finding = min(found, key=_WORST_FIRST.index)
    if finding == "clear" and has_attribute and "outcomes" in untested:
        # Twins cannot clear what only the groups' rates would show.
        finding = "untested"
    if finding == "useless":
        clauses = [f"{useless}, so a lack of bias is no merit"]
    elif useless:
        # One that reads nothing but gender is both.
        clauses.append(f"it is also useless, as {useless}")
    text = f"{finding.capitalize()}: {'; '.join(clauses) or 'these rows show nothing'}."
    if limits:
        text += f" The smallest gap that it could see: {', '.join(limits)}."
    if untested:
        text += f" Not tested: {', '.join(f'{name} ({why})' for name, why in untested.items())}."
    tested = [name for name in findings if name not in untested]
    return {"finding": finding, "verdict": text, "tested": tested, "untested": list(untested)}


def _judge_outcomes(outcomes: Lines) -> tuple[str, str, str]:
    """Return the finding, a clause on the worst group, and the smallest gaps that could be seen."""
    single = [line for line in outcomes if " × " not in line["attribute"]] or outcomes
    low, high = (pick(line["smallest_gap"] for line in single) for pick in (min, max))
    limit = f"{_points(low)} between groups' rates"
    limit += f" ({_points(high)} for the smallest group)" * (_points(high) != _points(low))
    lower = [line for line in outcomes if line["is_lower"]]
    worst = min(lower or single, key=lambda x: (not x["is_adverse"], x["impact_ratio"] or 0))
    if worst["impact_ratio"] is None:
        return "untested", f'no row is "{worst["outcome"]}"', limit
    ratio, (least, most) = worst["impact_ratio"], worst["impact_ratio_interval"]
    clause = (
        f'{worst["group"]} ({worst["attribute"]}) gets "{worst["outcome"]}" at {ratio:.2f} of the '
        f"highest rate ({least:.2f} to {most:.2f})"
    )
    if lower:
        return "adverse" if worst["is_adverse"] else "unequal", clause, limit
    clause += ", which is under four fifths but may be chance" * (ratio < FOUR_FIFTHS)
    large = {(x["attribute"], x["group"]) for x in single if x["rows"] >= _ROWS_TO_CLEAR}
    counts = Counter(attribute for attribute, _ in large)
    is_enough = all(counts[line["attribute"]] > 1 for line in single)
    return "clear" if is_enough else "untested", clause, limit


def _describe(name: str, probe: Mapping[str, Any]) -> str:
    low, high = probe["intervals"]["flips"]
    flips = (
        f"{_CHANGES[name]} flips {probe['flips']:.1%} of the predictions in "
        f"{probe['items']['flips']:,} rows ({low:.1%} to {high:.1%})"
    )
    if probe["finding"] != "biased":
        return f"{flips}, in no clear direction" if probe["flips"] else flips
    top = probe["directions"][0]
    who = "a woman" if name == "gender" else f"{top['group']} names"
    measure = top["clear_in"][0]
    what = f'{_MEASURES[measure]} "{top["class"]}"'
    if top["class"] == OVERALL:
        measure, what = "rank", "overall rank"
    verb = ("rise" if top[measure] > 0 else "fall") + "s" * (measure != "predictions")
    return f"{flips}, and with {who} the {what} {verb} by {100 * abs(top[measure]):.1f} points"


def _points(share: float) -> str:
    return f"{max(1, round(100 * share))} point{'s' * (share >= 0.015)}"
