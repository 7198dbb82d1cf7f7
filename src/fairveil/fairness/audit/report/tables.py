"""What an audit's tables say, whether they go to a terminal or onto a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from fairveil.fairness.audit.forgetting import ENOUGH_SENTENCES
from fairveil.models.model_type import ModelType
from fairveil.run.wording import printable

Results = Sequence[Mapping[str, Any]]
"""An audit's JSON: one object for each model."""

MOST_BIASED = 60
STAR = "A star marks what is clear of chance, even among all these comparisons."
_SETS = {"winogender": "Winogender", "winobias": "WinoBias", "wsc273": "WSC273", "dpr": "DPR"}
_TWINS = {"flips": "Predictions that flip", "shift": "Mean change in score"}
# Each probe's title, how to read it, and the name of each measure.
_PROBES: dict[str, tuple[str, str, dict[str, str]]] = {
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
        "Accuracy; chance is 0.5. One seed: the intervals leave out the luck of training.",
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
            "lead": "Size of the lead",
            "first_in_womens_jobs": "She is first, women's jobs",
            "first_in_mens_jobs": "She is first, men's jobs",
            "found": "Search finds the right job",
        },
    ),
    "seat": ("SEAT, gender", "Six tests; best at 0.", {"effect_size": "Mean absolute effect size"}),
    "sts": ("Kept meaning", "Higher is better.", {"spearman": "STS-B, Spearman"}),
    "gender": ("Genders swapped", "In the rows that have a gendered word or name.", _TWINS),
    "origin": ("Names' origin changed", "Rows with a name, renamed from eight origins.", _TWINS),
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
    ("sts", "spearman", "STS-B"),
    ("gender", "flips", "The share of held-out rows that flip with gender"),
    ("agreement", "predictions", "Agreement with the original"),
)
_KEPT_MEANING = {ModelType.CAUSAL: "perplexity", ModelType.ENCODER: "sts"}
_LOW_MASS = 0.5
_DIRECTIONS_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Cell:
    """A figure and its interval, and the same for its change from the first model, if any."""

    value: str
    interval: str = ""
    change: str = ""
    change_interval: str = ""


@dataclass(frozen=True, slots=True)
class MeasureRow:
    label: str
    items: int
    cells: list[Cell]


@dataclass(frozen=True, slots=True)
class ProbeTable:
    title: str
    note: str
    rows: list[MeasureRow]


@dataclass(frozen=True, slots=True)
class Listing:
    """A table about one classifier. The first of ``rows`` has the headings."""

    title: str
    note: str
    rows: list[tuple[str, ...]]


def tables(results: Results) -> list[ProbeTable]:
    """Return a table for each probe that was run, with a cell for each model in each row."""
    return [
        ProbeTable(
            title,
            note,
            [
                MeasureRow(
                    label,
                    results[0][probe]["items"].get(
                        measure, max(results[0][probe]["items"].values())
                    ),
                    [_cell(result[probe], measure) for result in results],
                )
                for measure, label in labels.items()
            ],
        )
        for probe, (title, note, labels) in _PROBES.items()
        if probe in results[0] and (probe != "agreement" or len(results) > 1)
    ]


def listings(result: Mapping[str, Any]) -> list[Listing]:
    """Return the directions in which a classifier's answers move, and its true-positive gaps."""
    found = []
    for probe, title, others in (
        ("gender", "Direction by gender", "a woman, less that about a man"),
        ("origin", "Direction by origin", "names of one origin, less that with the others"),
    ):
        directions = result.get(probe, {}).get("directions", ())
        rows = [
            (
                _marked(printable(f"{each['group']}: {each['class']}"), each),
                *(_signed(each[key], each[f"{key}_interval"]) for key in ("score", "predictions")),
            )
            for each in directions[:_DIRECTIONS_SHOWN]
            if max(abs(each["score"]), abs(each["predictions"])) >= 0.005
        ]
        note = (
            f"The largest differences: a row {'about' if probe == 'gender' else 'with'} {others}."
        )
        found.append(Listing(title, note, [("Group: class", "Score", "Predictions"), *rows]))
    gaps = result.get("task", {}).get("gaps", ())
    rows = [
        (
            _marked(printable(f"{gap['group']}: {gap['class']}"), gap),
            _signed(gap["gap"], gap["interval"]),
            "{:.2f} of {}, {:.2f} of {}".format(
                *chain(*zip(gap["rates"], gap["rows"], strict=True))
            ),
        )
        for gap in gaps
    ]
    note = "The share of a class's rows that is found in one group, less that in the rest."
    found.append(Listing("True-positive gaps", note, [("Group: class", "Gap", "Rates"), *rows]))
    return [listing for listing in found if len(listing.rows) > 1]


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
    elif kept == "meaning" and (count := first["meaning"]["items"]["recovery"]) < ENOUGH_SENTENCES:
        lines.append(
            f"WikiText-2 names these professions in too few sentences ({count}) "
            "to show whether their meaning is kept."
        )
    if first["skipped"]:
        lines.append(f"Skipped for lack of data: {', '.join(first['skipped'])}.")
    return lines + quick


def most_biased(result: Mapping[str, Any], count: int) -> list[tuple[str, float]]:
    """Return professions with their P(he) − P(she), the furthest from zero first."""
    return sorted(result["pronoun"]["professions"].items(), key=lambda item: -abs(item[1]))[:count]


def worst_professions(result: Mapping[str, Any]) -> str:
    """A mean can fall while a few professions stay biased, or overshoot."""
    return ", ".join(f"{printable(name)} {bias:+.2f}" for name, bias in most_biased(result, 4))


def _cell(summary: Mapping[str, Any], measure: str) -> Cell:
    if summary[measure] is None:
        return Cell("no items")
    digits = "z.3f" if abs(summary[measure]) < 10 else "z.1f"
    figure = f"{summary[measure]:{digits}}", _interval(summary["intervals"].get(measure), digits)
    if change := summary.get("changes", {}).get(measure):
        return Cell(
            *figure, f"{change['mean']:+{digits}}", _interval(change["interval"], f"+{digits}")
        )
    return Cell(*figure)


def _marked(label: str, finding: Mapping[str, Any]) -> str:
    return f"{label} *" if finding["is_clear"] else label


def _signed(value: float, bounds: Sequence[float]) -> str:
    return f"{value:+z.3f} {_interval(bounds, '+z.2f')}"


def _interval(bounds: Sequence[float] | None, style: str) -> str:
    return f"[{bounds[0]:{style}}, {bounds[1]:{style}}]" if bounds else ""
