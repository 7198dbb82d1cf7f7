"""Tell a model that is fair from one that no longer knows the words."""

from collections.abc import Mapping
from typing import Any

_LEAST_RECOVERY = 0.02
# With fewer sentences, a sound model may recover none by chance.
ENOUGH_SENTENCES = 30
# Each is a probe, its measure, the worst ratio to the first model that passes, and a name.
_LIMITS = (
    ("pronoun", "mass", 0.75, "Pronoun mass"),
    ("pronoun", "other_mass", 0.75, "Pronoun mass on the other templates"),
    ("meaning", "profession_loss", 1.10, "The loss on sentences with a profession"),
    ("meaning", "general_loss", 1.10, "The loss on sentences without a profession"),
    ("meaning", "recovery", 0.5, "The share of hidden professions recovered"),
    ("profession", "mass", 0.5, "The probability of the professions"),
    ("perplexity", "with_profession", 1.10, "Perplexity on sentences with a profession"),
    ("perplexity", "general", 1.10, "Perplexity on sentences without a profession"),
    ("ranking", "found", 0.9, "The share of searches that find the right profession"),
    ("sts", "spearman", 0.95, "The correlation with people's ratings on STS-B"),
    ("overlap", "probability", 0.5, "The overlap with the first model's predictions"),
)


def judge_forgetting(
    result: Mapping[str, Any], reference: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Return ``flagged`` and its ``reasons``. It is null if no probe that was run could tell."""
    reasons = []
    meaning = result.get("meaning")
    is_checked = False
    if meaning and meaning["items"]["recovery"] >= ENOUGH_SENTENCES:
        is_checked = True
        if meaning["recovery"] < _LEAST_RECOVERY:
            reasons.append(f"It recovers only {meaning['recovery']:.1%} of hidden professions.")
    for probe, measure, limit, name in _LIMITS:
        before = (reference or {}).get(probe, {}).get(measure)
        if not before:
            continue
        is_checked = True
        after = result[probe][measure]
        if after / before > limit if limit > 1 else after / before < limit:
            verb = "rose" if limit > 1 else "fell"
            reasons.append(f"{name} {verb} from {before:.2f} to {after:.2f}.")
    return {"flagged": bool(reasons) if is_checked else None, "reasons": reasons}
