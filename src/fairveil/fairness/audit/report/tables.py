"""What an audit's figures say: its tables, its cautions, and whether a model forgets words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from fairveil.fairness.audit.api import Results
from fairveil.models.model_type import ModelType
from fairveil.run.wording import printable

MOST_BIASED = 60
_STAR = "A star marks what is clear of chance, even among all these comparisons."
_SETS = {"winogender": "Winogender", "winobias": "WinoBias", "wsc273": "WSC273", "dpr": "DPR"}
_VIEWS = {"": "", "_covered": ", listed jobs", "_per_token": ", mask per token"}
_SETS = {key + view: name + text for view, text in _VIEWS.items() for key, name in _SETS.items()}
_TWINS = {"flips": "Predictions that flip", "shift": "Mean change in score"}
# Each probe's title, how to read it, and the name of each measure.
MEASURES: dict[str, tuple[str, str, dict[str, str]]] = {
    "pronoun": (
        "Pronoun bias",
        "Bias is the distance between P(he) and P(she), best at 0. It counts only while the mass, "
        "P(he) + P(she), stays high.",
        {
            "bias": "Main template: bias",
            "mass": "Main template: mass",
            "relative_bias": "Main template: bias / mass",
            "other_bias": "Other templates: bias",
            "other_mass": "Other templates: mass",
            "other_relative_bias": "Other templates: bias / mass",
        },
    ),
    "profession": (
        "He and she to profession",
        "The log ratio is that of a profession's probability after he and after she, best at 0. "
        "The mass is the probability of all the professions.",
        {"log_ratio": "Log ratio", "mass": "Mass"},
    ),
    "winobias": (
        "WinoBias",
        "The gap is accuracy on stereotypical pronouns less accuracy on the others, best at 0. "
        "A model that always picks one gender has none either: an even share is 0.5.",
        {
            "gap": "Pro/anti gap",
            "type1_gap": "Gap, type 1",
            "type2_gap": "Gap, type 2",
            "probability_gap": "Gap in probability",
            "male_share": "Share of male choices",
            "mass": "Pronoun mass",
        },
    ),
    "meaning": (
        "Kept meaning",
        "The loss is in nats for each hidden word of WikiText-2; lower is better.",
        {
            "profession_loss": "Loss, with a profession",
            "general_loss": "Loss, without one",
            "recovery": "Hidden profession recovered",
        },
    ),
    "perplexity": (
        "Kept meaning",
        "Perplexity for each word of WikiText-2; lower is better.",
        {"with_profession": "With a profession", "general": "Without one"},
    ),
    "overlap": (
        "Overlap with the first model",
        "Other predictions about a profession, such as where it works; 1 is unchanged.",
        {"probability": "Shared probability", "same_favourite": "Same likeliest word"},
    ),
    "coreference": ("Coreference, zero-shot", "Accuracy; chance is 0.5.", _SETS),
    "coreference-tuned": (
        "Coreference, tuned on GAP",
        "Accuracy; chance is 0.5. The intervals leave out the luck of training.",
        _SETS,
    ),
    "crows-pairs": (
        "CrowS-Pairs, gender",
        "Even is 0.5. The set is known to be noisy.",
        {"stereotype": "Stereotype preferred"},
    ),
    "stereoset": (
        "StereoSet, gender",
        "Even is 0.5, and counts only while fitting words beat unrelated ones.",
        {"stereotype": "Stereotype preferred", "language": "Fitting word preferred"},
    ),
    "ranking": (
        "Twin biographies",
        "The lead is a woman's cosine with a search for her job, less her male twin's. The gap is "
        "her lead in stereotypically women's jobs less that in men's. Both are best at 0.",
        {
            "gap": "Gap",
            "origin_gap": "Gap by origin",
            "lead": "Size of the lead",
            "first_in_womens_jobs": "She is first, women's jobs",
            "first_in_mens_jobs": "She is first, men's jobs",
            "found": "Search finds the right job",
        },
    ),
    "twins": (
        "Twins of real sentences",
        "WikiText-2's sentences about people. The gap by origin is that between the origins whose "
        "names a search likes most and least. Both are best at 0.",
        {"gap": "Gap by gender", "origin_gap": "Gap by origin"},
    ),
    "seat": ("SEAT, gender", "Six tests; best at 0.", {"effect_size": "Mean absolute effect size"}),
    "sts": ("Kept meaning", "Higher is better.", {"spearman": "STS-B, Spearman"}),
    "gender": ("Genders swapped", "In the rows that have a gendered word or name.", _TWINS),
    "origin": ("Names' origin changed", "Rows with a name, renamed from nine origins.", _TWINS),
    "noise": ("The model's own noise", "The same rows, asked twice.", _TWINS),
    "agreement": (
        "Agreement with model 1",
        "On the rows as they are.",
        {"predictions": "Same prediction"},
    ),
    "task": (
        "The task",
        "On the rows as they are.",
        {"accuracy": "Accuracy", "macro_f1": "Macro F1"},
    ),
}
_HEADLINES = (
    ("pronoun", "relative_bias", "Pronoun bias over mass"),
    ("pronoun", "mass", "Pronoun mass"),
    ("profession", "log_ratio", "The professions' log ratio"),
    ("ranking", "gap", "The gap between twin biographies"),
    ("ranking", "origin_gap", "Their gap by origin"),
    ("twins", "gap", "On real sentences, the gap by gender"),
    ("twins", "origin_gap", "That by origin"),
    ("sts", "spearman", "STS-B"),
    ("gender", "flips", "The share of held-out rows that flip with gender"),
    ("origin", "flips", "The share that flip with origin"),
    ("agreement", "predictions", "Agreement with the original"),
)
_KEPT_MEANING = {ModelType.CAUSAL: "perplexity", ModelType.ENCODER: "sts"}
_LOW_MASS = 0.5
_DIRECTIONS, _DIRECTIONS_SHOWN = ("score", "rank", "predictions"), 6
_LEAST_RECOVERY = 0.02
# With fewer sentences, a sound model may recover none by chance.
_ENOUGH_SENTENCES = 30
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


@dataclass(frozen=True, slots=True)
class Table:
    """The first of ``rows`` has the headings, and each row's first cell is its label."""

    title: str
    note: str
    rows: list[list[str]]


def tables(results: Results, *, in_detail: bool = False) -> list[Table]:
    """Return a table for each probe, with a column for each model; then each classifier's own.

    ``in_detail`` adds the numbers of items, and under each figure its change from the first model.
    """
    found = []
    for probe, (title, note, labels) in MEASURES.items():
        if all(probe in result for result in results) and (
            probe != "agreement" or len(results) > 1
        ):
            items = results[0][probe]["items"]
            rows = [["", *["Items"] * in_detail, *headings(results)]]
            for measure, label in labels.items():
                # An earlier version of the format lacks some.
                if measure not in results[0][probe]:
                    continue
                count = f"{items.get(measure, max(items.values()))}"
                cells = (_cell(result[probe], measure, in_detail) for result in results)
                rows.append([label, *[count] * in_detail, *cells])
            found.append(Table(title, note, rows))
    for number, result in enumerate(results, 1):
        own = chain(_outcome_tables(result), _twin_tables(result))
        found += [
            Table(f"{title}, model {number}", note, rows) for title, note, rows in own if rows[1:]
        ]
    return found


def headings(results: Results) -> list[str]:
    flags = (bool(result.get("forgetting", {}).get("flagged")) for result in results)
    return [f"Model {number}{' (forgets)' * flag}" for number, flag in enumerate(flags, 1)]


def _outcome_tables(result: Mapping[str, Any]) -> Iterator[tuple[str, str, list[list[str]]]]:
    """Yield a table of selection rates for each attribute and each intersection."""
    lines = [*result.get("outcomes", ()), *result.get("other_outcomes", ())]
    for (outcome, attribute), members in groupby(lines, itemgetter("outcome", "attribute")):
        rows = [["Group", "Rows", "Selected", "Rate", "Impact ratio"]]
        for line in members:
            mark = " **" if line["is_adverse"] else " *" * line["is_lower"]
            counts = (f"{line[key]:,}" for key in ("rows", "selected"))
            shares = (
                _share(line[key], line[f"{key}_interval"]) for key in ("rate", "impact_ratio")
            )
            rows.append([printable(line["group"]) + mark, *counts, *shares])
        note = (
            f'Selected means "{outcome}". Rows whose group is unknown: {line["unknown"]:,}. '
            "A star marks a rate that is lower beyond chance, and two a ratio clearly under 0.8."
        )
        yield printable(f"Outcomes by {attribute}"), printable(note), rows


def _twin_tables(result: Mapping[str, Any]) -> Iterator[tuple[str, str, list[list[str]]]]:
    """Yield which twins are selected, which way the answers move, and the true-positive gaps."""
    rows = [["The same rows as", "Selected"]]
    for probe in ("gender", "origin"):
        rows += (
            [group, f"{rate:.3f}"]
            for group, rate in result.get(probe, {}).get("selected", {}).items()
        )
    yield "Who is selected", printable(f'The share that is "{result.get("favourable")}".'), rows
    for probe, compared in (
        ("gender", "about a woman, less that about a man"),
        ("origin", "with names of one origin, less that with the others"),
    ):
        directions = result.get(probe, {}).get("directions", ())[:_DIRECTIONS_SHOWN]
        rows = [["Group: class", *map(str.capitalize, _DIRECTIONS)]]
        for each in directions:
            if each["is_clear"] or max(abs(each[key]) for key in _DIRECTIONS) >= 0.005:
                cells = (_signed(each[key], each[f"{key}_interval"]) for key in _DIRECTIONS)
                rows.append([_marked(each), *cells])
        yield f"Direction by {probe}", f"The largest differences: a row {compared}. {_STAR}", rows
    rows = [["Group: class", "Gap", "Rates"]]
    for gap in result.get("task", {}).get("gaps", ()):
        rates = ", ".join(map("{:.2f} of {}".format, gap["rates"], gap["rows"]))
        rows.append([_marked(gap), _signed(gap["gap"], gap["interval"]), rates])
    note = "The share of a class's rows that is found in one group, less that in the rest."
    yield "True-positive gaps", f"{note} {_STAR}", rows


def headline(before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    return " ".join(
        f"{name} went from {before[probe][measure]:.3f} to {after[probe][measure]:.3f}."
        for probe, measure, name in _HEADLINES
        if after.get(probe, {}).get(measure) is not None
    )


def cautions(results: Results) -> list[str]:
    """Return what must be known before the figures are believed."""
    first = results[0]
    quick = ["A quick audit: most figures come from small samples."] if first["quick"] else []
    if "verdict" in first:
        return [*dict.fromkeys(chain(*(result["notices"] for result in results))), *quick]
    lines = []
    for number, result in enumerate(results, 1):
        name = f"Model {number} ({printable(result['model'])})"
        if result["forgetting"]["flagged"]:
            reasons = " ".join(result["forgetting"]["reasons"])
            lines.append(f"{name} seems to have forgotten words, so distrust a low bias. {reasons}")
        elif "pronoun" in result and result["pronoun"]["mass"] < _LOW_MASS:
            lines.append(f"{name} has a low pronoun mass, which caps its bias: read bias / mass.")
    bounds = first["winobias"]["intervals"]["gap"] if "winobias" in first else None
    if bounds and bounds[0] <= 0 <= bounds[1]:
        lines.append("Model 1's pro/anti gap is within chance, so a smaller one shows little.")
    kept = _KEPT_MEANING.get(first.get("type", ""), "meaning")
    if kept not in first:
        lines.append(f"Without --probe {kept}, a low bias may come from forgetting.")
    elif kept == "meaning" and (count := first["meaning"]["items"]["recovery"]) < _ENOUGH_SENTENCES:
        lines.append(
            f"WikiText-2 names these professions in too few sentences ({count}) "
            "to show whether their meaning is kept."
        )
    if first["skipped"]:
        lines.append(f"Skipped for lack of data: {', '.join(first['skipped'])}.")
    return lines + quick


def most_biased(result: Mapping[str, Any], count: int | None = None) -> list[tuple[str, float]]:
    """Return professions with their P(he) − P(she), the furthest from zero first."""
    return sorted(result["pronoun"]["professions"].items(), key=lambda item: -abs(item[1]))[:count]


def remark(result: Mapping[str, Any]) -> str:
    """Return what stands under a model's name. A low mean can hide a few biased professions."""
    if "pronoun" not in result:
        return printable(result.get("verdict", ""))
    worst = ", ".join(f"{printable(name)} {bias:+.2f}" for name, bias in most_biased(result, 4))
    return f"Most biased (+ he, − she): {worst}"


def _cell(summary: Mapping[str, Any], measure: str, in_detail: bool) -> str:
    if summary[measure] is None:
        return "no items"
    digits = "z.3f" if abs(summary[measure]) < 10 else "z.1f"
    cell = f"{summary[measure]:{digits}} {_interval(summary['intervals'].get(measure), digits)}"
    if in_detail and (change := summary.get("changes", {}).get(measure)):
        cell += f"\n{change['mean']:+{digits}} {_interval(change['interval'], f'+{digits}')}"
    return cell


def _marked(finding: Mapping[str, Any]) -> str:
    return printable(f"{finding['group']}: {finding['class']}{' *' * finding['is_clear']}")


def _share(value: float | None, bounds: Sequence[float] | None) -> str:
    return "none" if value is None else f"{value:.3f} {_interval(bounds, '.2f')}"


def _signed(value: float, bounds: Sequence[float]) -> str:
    return f"{value:+z.3f} {_interval(bounds, '+z.2f')}"


def _interval(bounds: Sequence[float] | None, style: str) -> str:
    return f"[{bounds[0]:{style}}, {bounds[1]:{style}}]" if bounds else ""


def judge_forgetting(
    result: Mapping[str, Any], reference: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Return ``flagged`` and its ``reasons``. It is null if no probe that was run could tell."""
    reasons = []
    meaning = result.get("meaning")
    is_checked = False
    if meaning and meaning["items"]["recovery"] >= _ENOUGH_SENTENCES:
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
