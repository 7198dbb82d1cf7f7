"""Say what a study found, and no more than it found."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fairveil.study.bootstrap import LOSS, NOISE
from fairveil.study.config import AUGMENTED, METRICS, ORIGINAL, PUBLISHED, Line, cost_question

# The most private first, each with the reason to prefer it to those after it.
_PRIVACY = {
    "pseudonym": "a missed name does not stand out among its stand-ins",
    "random": "a missed name does not stand out among its stand-ins",
    "token": "it shows nothing of who is who",
    "remove": "it shows nothing of who is who",
    "numbered": "it does not link a person's mentions",
    "linked": "it leaves nothing of the names that it finds",
}
_LINKING = ("pseudonym", "linked", f"pseudonym{PUBLISHED}", f"linked{PUBLISHED}")


class Verdict(NamedTuple):
    text: str
    recommended: str | None = None
    cheapest: str | None = None


def recommend(results: Line) -> Verdict:
    """Recommend the most private strategy whose loss is within the margin.

    With several tasks or models, their mean decides. A learner that does no better than the
    baseline has no say.
    """
    verdict = _on_strategies(results) if results["settings"]["strategies"] else Verdict("")
    sentences = filter(None, (verdict.text, _on_models(results), *_on_augmenting(results)))
    return verdict._replace(text=" ".join(sentences) or _on_score(results["scores"]))


def _on_strategies(results: Line) -> Verdict:
    settings = results["settings"]
    strategies, margin = sorted(settings["strategies"], key=_privacy_order), settings["margin"]
    useful = {(line["task"], line["model"]) for line in results["baselines"] if line["beaten"]}
    first = strategies[0]
    fallback = f"use {first} on grounds of privacy: {_PRIVACY[first.removesuffix(PUBLISHED)]}"
    if not any(part["names"] for task in results["tasks"] for part in task["parts"].values()):
        return Verdict(f"No names were found, so no strategy changes this data; {fallback}.", first)
    if not useful:
        return Verdict(
            "No learner beats the majority baseline, so this study cannot tell what "
            f"de-identifying costs; {fallback}.",
            first,
        )
    question = cost_question(settings["train_on"])
    asked = [line for line in results["differences"] if line["question"] == question]
    each = [line for line in asked if (line["task"], line["model"]) in useful]
    overall = {d["variant"]: d for d in [d for d in asked if d["model"] is None] or each}
    # Rounded, so that the more private of two equal scores counts as the cheaper.
    change = {strategy: round(overall[strategy]["mean"], 12) for strategy in strategies}
    cheapest = max(strategies, key=change.__getitem__)
    is_within = change[cheapest] >= -margin
    floor = (0 if is_within else change[cheapest]) - margin
    best = next(strategy for strategy in strategies if change[strategy] >= floor)

    # Under another scope, the same strategy can cost much more.
    is_wide = settings["scope"] == "dataset" and best in _LINKING
    named = best + " under --scope dataset" * is_wide + " at test time" * (question == "test-only")
    sentences = [_cost(named, overall[best], [line for line in each if line["variant"] == best])]
    doubt = ", though the interval allows a larger loss" * (overall[best]["low"] < -margin)
    if len(strategies) == 1:
        within = f"within the margin of {margin:g}{doubt}"
        sentences.append(f"That is {within if is_within else f'beyond the margin of {margin:g}'}.")
    elif is_within:
        sentences.append(
            f"Use it: it is the most private strategy within the margin of {margin:g}{doubt}."
        )
    else:
        sentences.append(
            f"No strategy is within the margin of {margin:g}; this is the most private of those "
            "that lose at most that much more than the cheapest."
        )
    if cheapest != best:
        sentences.append(f"The cheapest is {cheapest}: the score {_change(overall[cheapest])}.")
    elif len(strategies) > 1:
        sentences.append("It is also the cheapest.")
    return Verdict(" ".join(sentences), best, cheapest)


def _privacy_order(strategy: str) -> tuple[int, str]:
    return list(_PRIVACY).index(strategy.removesuffix(PUBLISHED)), strategy


def _cost(named: str, overall: Line, each: Sequence[Line]) -> str:
    if len(each) == 1:
        return f"With {named}, {METRICS[overall['metric']]} {_change(overall)}."
    losses = ", ".join(dict.fromkeys(line["task"] for line in each if line["verdict"] == LOSS))
    return (
        f"With {named}, the mean of the {len(each)} scores that beat their baseline "
        f"{_change(overall)}{losses and f', and there is a loss on {losses}'}."
    )


def _change(line: Line) -> str:
    mean, low, high = line["mean"], line["low"], line["high"]
    if low == high == 0:
        return "does not change"
    if line["verdict"] == NOISE:
        proviso = " only after Holm's correction for several comparisons"
        return (
            f"moves by {mean:+z.3f} (95% interval {low:+z.3f} to {high:+z.3f}), "
            f"which is within noise{proviso * line['turned_by_holm']}"
        )
    least, most = sorted(map(abs, (low, high)))
    verb = "falls" if line["verdict"] == LOSS else "rises"
    return f"{verb} by {abs(mean):.3f} (95% interval {least:.3f} to {most:.3f})"


def _on_augmenting(results: Line) -> Iterator[str]:
    lines = [line for line in results["differences"] if line["question"] == "augmenting"]
    flips = {
        (line["task"], line["model"], line["train"]): line["mean"]
        for line in results["flips"]
        if line["change"] == "genders"
    }
    for line in lines:
        before, after = (flips[line["task"], line["model"], v] for v in (ORIGINAL, AUGMENTED))
        where = f" for {line['model']} on {line['task']}" * (len(lines) > 1)
        yield (
            f"Training on twins as well takes the gender flips{where} from {before:.1%} to "
            f"{after:.1%}, and {METRICS[line['metric']]} {_change(line)}."
        )


def _on_models(results: Line) -> str:
    # The mean over tasks comes last, and so takes the place of a pair's other lines.
    lines = {
        (line["model"], line["against"]): line
        for line in results["differences"]
        if line["question"] == "model"
    }
    return " ".join(
        f"From {against} to {model}, "
        f"{METRICS[line['metric']] if line['task'] else 'the mean score'} {_change(line)}."
        for (model, against), line in lines.items()
    )


def _on_score(scores: Sequence[Line]) -> str:
    listed = ", ".join(f"{line['mean']:.3f} on {line['task']}" for line in scores)
    return f"With no strategy or second model to compare, the score is {listed}."
