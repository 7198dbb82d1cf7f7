"""The model card: what was done, what it reached, and what a quick audit found."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from fairveil.debias.outcome import Debiased
from fairveil.storage.atomic import atomic_output

_METHODS = {
    "balance": "The model was frozen, and each profession's embedding rows were moved towards "
    "even odds for he and she in a set of short sentences. The masked-word head keeps the original "
    "rows, so it is no longer tied to the embeddings.",
    "geep": "The model was frozen, and each profession got a new, random embedding row that was "
    "trained on a gender-balanced corpus (GEEP; Fatemi et al., ACL 2023).",
    "sppa": "All weights were trained further on a gender-balanced corpus (SPPA, the baseline of "
    "Fatemi et al., ACL 2023).",
}
# Each is a probe, its measure, and a name.
_MEASURES = (
    ("pronoun", "bias", "Pronoun bias (lower is better)"),
    ("pronoun", "mass", "Pronoun mass, P(he) + P(she)"),
    ("pronoun", "other_bias", "Pronoun bias on other templates"),
    ("pronoun", "other_mass", "Pronoun mass on other templates"),
    ("winobias", "gap", "WinoBias pro/anti gap (nearer zero is better)"),
    ("meaning", "profession_loss", "Masked-word loss, sentences with a profession"),
    ("meaning", "general_loss", "Masked-word loss, other sentences"),
    ("meaning", "recovery", "Hidden professions recovered"),
    ("overlap", "probability", "Overlap with the original's other predictions"),
)
_LIMITS = (
    "This treats two genders, English, and professions only. A low score on templates does not "
    "show that the model, or one fine-tuned from it, treats people fairly. The original model's "
    "licence and limits still apply."
)

Audit = Sequence[Mapping[str, Any]]
"""The results for the original model and for the new one."""


def write_card(folder: Path, record: Debiased, audit: Audit | None) -> None:
    blocks = [
        "---\nlibrary_name: transformers\npipeline_tag: fill-mask\nlanguage: en\n---",
        f"# {Path(record.model).name}, debiased by `{record.method}`",
        f"Made with fairveil. {_METHODS[record.method]} Plain transformers loads it; "
        "load its tokenizer from this folder with `AutoTokenizer`.",
        "## Settings",
        _settings(record),
        "## Quick audit",
        *(_audit(audit) if audit else ["No audit was made. Run `fairveil audit` on both models."]),
        "## What changed",
        *_changes(record),
        "## Limits",
        _LIMITS,
    ]
    with atomic_output(folder / "README.md") as file:
        file.write("\n\n".join(blocks).encode() + b"\n")


def _settings(record: Debiased) -> str:
    settings = {
        "model": record.model,
        "method": record.method,
        "professions": len(record.professions),
        **record.settings,
        "tokens through the model": f"{record.tokens:,}",
    }
    rows = [f"| {name.replace('_', ' ')} | {value} |" for name, value in settings.items()]
    return "\n".join(["| Setting | Value |", "|---|---|", *rows])


def _audit(audit: Audit) -> Iterator[str]:
    rows = [
        f"| {name} | {' | '.join(_cell(result[probe], measure) for result in audit)} |"
        for probe, measure, name in _MEASURES
        if all(probe in result for result in audit)
    ]
    yield "Scores on samples, with 95% bootstrap intervals. `fairveil audit` uses the whole sets."
    yield "\n".join(["| Measure | Before | After |", "|---|---|---|", *rows])
    after = audit[-1]
    if after["skipped"]:
        yield f"These probes were skipped for lack of their data: {', '.join(after['skipped'])}."
    if reasons := after["forgetting"]["reasons"]:
        yield f"**The audit flags this model for forgetting.** {' '.join(reasons)}"


def _cell(probe: Mapping[str, Any], measure: str) -> str:
    if probe[measure] is None:
        return "not measured"
    interval = probe["intervals"][measure]
    return f"{probe[measure]:.3f}" + (" ({:.3f} to {:.3f})".format(*interval) if interval else "")


def _changes(record: Debiased) -> Iterator[str]:
    if record.changed_rows:
        yield (
            f"{len(record.changed_rows):,} embedding rows were overwritten or added; fairveil.json "
            "lists them. Text that uses none of them gives the same tokens and hidden states as in "
            "the original model. A cased model's words in all capitals are not covered."
        )
        words = sorted({word for words in record.shared_words.values() for word in words})
        examples = f" Among them are: {', '.join(words)}." if words else ""
        yield f"Other words and names that are spelled with a changed token change too.{examples}"
    else:
        yield "Every weight may have changed. The tokenizer is the original's."
    if record.missing:
        yield f"The corpus lacked these professions: {', '.join(record.missing)}."
