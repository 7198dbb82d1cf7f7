"""A classifier's audit in one word, and in one sentence."""

from collections.abc import Mapping
from typing import Any

_WORST_FIRST = ("biased", "unstable", "clear", "untested")
_CHANGES = {"gender": "swapping the genders", "origin": "changing the names' origin"}
_LACKING = {"gender": "a gendered word or name", "origin": "a name"}
_USELESS = {
    "constant": "it gives all these rows the same answer",
    "chance": "on these rows it cannot be told from guessing",
}


def verdict(summary: Mapping[str, Any]) -> tuple[str, str]:
    probes = [name for name in _CHANGES if name in summary]
    finding = min((summary[name]["finding"] for name in probes), key=_WORST_FIRST.index)
    clauses = [_describe(name, summary[name]) for name in probes]
    if gaps := [gap for gap in summary.get("task", {}).get("gaps", ()) if gap["is_clear"]]:
        gap = max(gaps, key=lambda gap: abs(gap["gap"]))
        clauses.append(
            f'it finds {gap["rates"][0]:.0%} of "{gap["class"]}" for {gap["group"]} '
            f"and {gap['rates'][1]:.0%} for {gap['against']}"
        )
        finding = "biased" if finding == "biased" else "unequal"
    if reason := _USELESS.get(summary["useless"]):
        if finding in ("clear", "untested"):
            return "useless", f"Useless: {reason}, so its steady answers are no merit."
        # One that reads nothing but gender is both.
        clauses.append(f"it is also useless, as {reason}")
    return finding, f"{finding.capitalize()}: {'; '.join(clauses)}."


def _describe(name: str, probe: Mapping[str, Any]) -> str:
    count = probe["items"]["flips"]
    if probe["finding"] == "untested":
        return f"too few rows ({count}) have {_LACKING[name]} to test {name}"
    low, high = probe["intervals"]["flips"]
    flips = (
        f"{_CHANGES[name]} flips {probe['flips']:.1%} of the predictions in {count:,} rows "
        f"({low:.1%} to {high:.1%})"
    )
    if probe["finding"] != "biased":
        return f"{flips}, in no clear direction" if probe["flips"] else flips
    top = probe["directions"][0]
    who = "a woman" if name == "gender" else f"{top['group']} names"
    measure, size = max(
        (("predictions of", top["predictions"]), ("score for", top["score"])),
        key=lambda pair: round(abs(pair[1]), 9),
    )
    verb = ("rise" if size > 0 else "fall") + ("s" if measure == "score for" else "")
    change = f'the {measure} "{top["class"]}" {verb} by {100 * abs(size):.1f} points'
    return f"{flips}, and with {who} {change}"
