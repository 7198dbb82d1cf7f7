"""What a method did, and the model folder that records it, with a card."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from fairveil.detect.transformer.hub import model_folder, read_settings
from fairveil.errors import InterruptedRunError
from fairveil.fairness.audit.api import Results
from fairveil.fairness.audit.report.tables import tables
from fairveil.io.storage.atomic import atomic_output
from fairveil.io.storage.folders import new_folder
from fairveil.models.model_type import ModelType

_REQUIREMENTS, _TRANSFORMERS = "requirements.txt", "transformers>=4.57"
_SETTINGS = ("config.json", "tokenizer_config.json")
_RENAMED = ("rope_theta", "rope_scaling", "rotary_pct", "rotary_emb_base", "partial_rotary_factor")
# Each is a bias, a probe, its measure, and the least growth that counts.
_WATCHED = (
    ("gender", "gender", "shift", 0.01),
    ("origin", "origin", "shift", 0.01),
    *(("gender", probe, "gap", 0.005) for probe in ("twins", "ranking")),
    *(("origin", probe, "origin_gap", 0.005) for probe in ("twins", "ranking")),
)
_CLEAR_GROWTH, _LEAST_ITEMS = 0.2, 10
_METHODS = {
    "balance": "The model was frozen. Each profession's embedding rows were moved towards even "
    "odds for he and she, and its rows in the head, which is no longer tied to the embeddings, "
    "towards the same probability after he and after she.",
    "geep": "The model was frozen, and each profession got a new, random embedding row that was "
    "trained on a gender-balanced corpus (GEEP; Fatemi et al., ACL 2023).",
    "sppa": "All weights were trained further on a gender-balanced corpus (SPPA, the baseline of "
    "Fatemi et al., ACL 2023).",
    "projection": "A last layer projects out of every vector the directions in which twin texts "
    "differ, so embed your documents again.",
    "consistency": "The model was fitted to give a row and its twin the mean of "
    "their original logits.",
}
_HUB_TAGS = {
    ModelType.MASKED: ("transformers", "fill-mask"),
    ModelType.CAUSAL: ("transformers", "text-generation"),
    ModelType.ENCODER: ("sentence-transformers", "sentence-similarity"),
    ModelType.CLASSIFIER: ("transformers", "text-classification"),
}
_LIMITS = (
    "This treats two genders, in English. A low score in these tests does not show that the "
    "model, or one fine-tuned from it, treats people fairly. The original model's licence and "
    "limits still apply."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Debiased:
    """The record of a debiased model, as its fairveil.json holds it.

    ``tokens`` counts all that went through the model. ``changed_rows`` are the ids of the rows
    that were overwritten or added; `sppa` changes every weight, and lists none. ``missing`` are
    the professions that the corpus lacked, and ``shared_words`` other words that use a changed row.
    Only a dry run has ``estimated_seconds``.
    """

    method: str
    model: str
    step: int = 0
    tokens: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    professions: Sequence[str]
    missing: Sequence[str] = ()
    shared_words: dict[str, list[str]] = field(default_factory=dict)
    changed_rows: Sequence[int] = ()
    estimated_seconds: float | None = None


def save_model(record: Debiased, path: Path, model: Any, tokenizer: Any) -> None:
    """Save a model of transformers so that its version 4 reads it too."""
    original = read_settings(model_folder(record.model) / "config.json")
    with saving(record, path, _TRANSFORMERS) as folder:
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        config, words = (read_settings(folder / name) for name in _SETTINGS)
        # Version 4 would silently take the default for a setting that version 5 has renamed.
        config = {key: original[key] for key in _RENAMED if key in original} | config
        if words.get("tokenizer_class") == "TokenizersBackend":
            words["tokenizer_class"] = "PreTrainedTokenizerFast"
        if isinstance(words.get("extra_special_tokens"), list):
            words["additional_special_tokens"] = words.pop("extra_special_tokens")
        for name, settings in zip(_SETTINGS, (config, words), strict=True):
            (folder / name).write_text(json.dumps(settings, indent=2) + "\n")
        if "rope_parameters" in config and "rope_theta" not in config:
            (folder / _REQUIREMENTS).write_text("transformers>=5\n")


@contextmanager
def saving(record: Debiased, path: Path, requirement: str) -> Iterator[Path]:
    """Give a folder to fill, which appears whole or not at all, and states the library it needs."""
    # Imported late: the commands import this module, and must not wait for torch.
    from fairveil.detect.transformer.loading import quietly

    stored = {key: value for key, value in asdict(record).items() if key != "estimated_seconds"}
    with new_folder(path, stored) as folder, quietly():
        (folder / _REQUIREMENTS).write_text(f"{requirement}\n")
        try:
            yield folder
        except SafetensorError as error:
            raise InterruptedRunError(f"Cannot write the weights into {path}: {error}.") from None


def write_card(folder: Path, record: Debiased, kind: ModelType, audit: Results | None) -> None:
    """``audit`` has the results for the original model and for the new one."""
    library, task = _HUB_TAGS[kind]
    blocks = [
        f"---\nlibrary_name: {library}\npipeline_tag: {task}\nlanguage: en\n---",
        f"# {Path(record.model).name}, debiased by `{record.method}`",
        f"Made with fairveil. {_METHODS[record.method]} It loads without fairveil, with the "
        f"tokenizer in this folder, and needs `{(folder / _REQUIREMENTS).read_text().strip()}`.",
        "## Settings",
        _settings(record),
        "## Quick audit",
        *(
            _audit(record, audit)
            if audit
            else ["No audit was made. Run `fairveil audit` on both models."]
        ),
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
        **({"professions": len(record.professions)} if record.professions else {}),
        **record.settings,
        **({"tokens through the model": f"{record.tokens:,}"} if record.tokens else {}),
    }
    rows = [[name.replace("_", " "), str(value)] for name, value in settings.items()]
    return _markdown(["Setting", "Value"], rows)


def _markdown(headings: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *rows])


def _audit(record: Debiased, audit: Results) -> Iterator[str]:
    after = audit[-1]
    scope = "rows that were kept out of the fit" if "rows" in after else "samples"
    yield f"Scores on {scope}, with 95% intervals. `fairveil audit` can use more."
    for table in tables(audit):
        (corner, *headings), *rows = table.rows
        yield _markdown([table.title, *(headings if corner else ("Before", "After"))], rows)
        yield table.note
    if skipped := after.get("skipped"):
        yield f"These probes were skipped for lack of their data: {', '.join(skipped)}."
    if harm := side_effect(record, audit):
        yield f"**This fit failed.** {harm}"
    if reasons := after.get("forgetting", {}).get("reasons"):
        yield f"**The audit flags this model for forgetting.** {' '.join(reasons)}"


def side_effect(record: Debiased, audit: Results) -> str | None:
    """Say if a bias that was not to be removed has clearly grown."""
    before, after = audit
    for bias, probe, measure, least in _WATCHED:
        change = after.get(probe, {}).get("changes", {}).get(measure)
        if bias in record.settings.get("removed", ()) or not change:
            continue
        old, new = before[probe][measure], after[probe][measure]
        # A gap may be negative, and then grows by falling.
        is_clear = after[probe]["items"][measure] >= _LEAST_ITEMS and all(
            bound * new > 0 for bound in change["interval"]
        )
        if is_clear and abs(new) - abs(old) > max(least, _CLEAR_GROWTH * abs(old)):
            return f"It took the bias by {bias} from {old:.3f} to {new:.3f}: add --remove {bias}."
    return None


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
        yield "The output may have changed for any text. The tokenizer is the original's."
    if record.missing:
        yield f"The corpus lacked these professions: {', '.join(record.missing)}."
