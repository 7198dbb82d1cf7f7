"""Take gender bias out of a model, by a method that suits its type."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from math import ceil, inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import TYPE_CHECKING, Any

from fairveil.detect.transformer.hub import model_folder
from fairveil.errors import FairveilError, require_extra
from fairveil.fairness.audit.api import (
    Results,
    audit_models,
    check_row_options,
    name_finder,
    text_columns,
)
from fairveil.fairness.debias.outcome import Debiased
from fairveil.io.storage.folders import refuse_if_taken
from fairveil.models.datasets.professions import load_professions
from fairveil.models.model_type import ModelType, model_type
from fairveil.progress import OnProgress, OnShare, Progress, estimate_seconds, ignore

if TYPE_CHECKING:
    from fairveil.fairness.audit.classifier.rows import Data

# The first is the default.
METHODS = {
    ModelType.MASKED: ("balance", "geep", "sppa"),
    ModelType.CAUSAL: ("balance", "geep", "sppa"),
    ModelType.ENCODER: ("projection",),
    ModelType.CLASSIFIER: ("consistency",),
}
_FIT_OPTIONS = ("steps", "learning_rate", "batch_size", "max_length")
_CORPUS_OPTIONS = (*_FIT_OPTIONS, "corpus", "micro_batch_size", "keep_steps", "checkpoint_every")
_OPTIONS = {"geep": _CORPUS_OPTIONS, "sppa": _CORPUS_OPTIONS, "consistency": _FIT_OPTIONS}
# The settings of Fatemi et al. (2023). Their number of steps depends on the model.
_PAPER = {"learning_rate": 1e-5, "batch_size": 256, "max_length": 128, "micro_batch_size": 32}
_CHECKPOINT_EVERY = 100
_FIT_RATE, _FIT_BATCH, _FIT_STEPS = 5e-5, 16, 60
_TIMED_ROWS = 32
# One row in so many is kept from the fit, so that the card's audit is a fair one.
_HELD_OUT_EVERY = 10
_SECONDS_TIMED = 8.0


def debias_model(
    model: str | Path,
    output: str | Path,
    *,
    method: str | None = None,
    professions: str | Path | None = None,
    data: "Data | None" = None,
    column: str | Sequence[str] | None = None,
    detector: str | Path = "balanced",
    corpus: str | Path | None = None,
    steps: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    micro_batch_size: int | None = None,
    max_length: int | None = None,
    keep_steps: Collection[int] = (),
    checkpoint_every: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    audit: bool = True,
    dry_run: bool = False,
    on_progress: OnProgress | None = None,
    on_notice: Callable[[str], None] | None = None,
) -> Debiased:
    """Debias a language model, a sentence encoder or a classifier into the folder ``output``.

    ``professions`` is a file or "bolukbasi". A classifier takes ``data``, ``column`` and
    ``detector`` instead, as in `audit_models`. The options from ``corpus`` to ``seed`` concern
    the methods that train; the same call resumes a killed run of `geep` or `sppa`.
    A ``dry_run`` writes nothing, and sets the result's ``estimated_seconds``.
    ``on_notice`` takes sentences that should not wait for the end of a long run.
    """
    require_extra("train", "Debiasing", "torch", "transformers", "accelerate")
    kind = model_type(model_folder(model))
    check_row_options(kind, {"data": data, "column": column}, professions)
    options = {
        "corpus": corpus,
        "steps": steps,
        "learning_rate": learning_rate,
        "batch_size": batch_size,
        "micro_batch_size": micro_batch_size,
        "max_length": max_length,
        "keep_steps": keep_steps or None,
        "checkpoint_every": checkpoint_every,
    }
    given = {name: value for name, value in options.items() if value is not None}
    method = _check_method(method, kind, given)
    if corpus is None:
        refuse_if_taken(Path(output))
    names = load_professions(professions) if data is None else ()
    run = _Run(
        Debiased(method=method, model=str(model), professions=names),
        Path(output),
        given,
        seed,
        device,
        on_progress or ignore,
        on_notice or ignore,
    )
    audit_options: dict[str, Any] = {"professions": professions}
    if data is None:
        record = run.estimate(_on_professions) if dry_run else _on_professions(run)
    else:
        record, held_out = _on_rows(run, data, text_columns(column), detector, dry_run=dry_run)
        columns = text_columns(column) or ["text"]
        rows = [dict(zip(columns, texts, strict=True)) for texts in held_out]
        audit_options = {"data": rows, "column": columns, "detector": detector, "probes": "gender"}
        audit = audit and bool(rows)
    from accelerate import PartialState

    from fairveil.fairness.debias.model_card import write_card

    if dry_run or (corpus is not None and not PartialState().is_main_process):
        return record
    # The card comes before the audit too, so that an interrupted audit costs nothing else.
    write_card(run.folder, record, kind, None)
    if audit:
        write_card(run.folder, record, kind, _audit(run, audit_options))
    tokens = f", after {record.tokens:,} tokens through the model" if record.tokens else ""
    run.notify(f"Saved {run.folder}{tokens}.")
    return record


@dataclass(frozen=True)
class _Run:
    """What every method needs. ``options`` are the method's own, as far as they were given."""

    record: Debiased
    folder: Path
    options: dict[str, Any]
    seed: int
    device: str
    report: OnProgress
    notify: Callable[[str], None]

    def estimate(self, method: "Callable[[_Run], object]") -> Debiased:
        """Start ``method`` in a temporary folder. Only its last stage is scaled up."""

        def work(on_share: OnShare) -> None:
            def report(progress: Progress) -> None:
                if progress.stage != "Reading":
                    on_share(progress.share or 0.0)

            with TemporaryDirectory() as folder:
                method(replace(self, folder=Path(folder, "model"), report=report))

        seconds = estimate_seconds(work, patience=_SECONDS_TIMED)
        return replace(self.record, estimated_seconds=seconds)


def _check_method(method: str | None, kind: ModelType, given: dict[str, Any]) -> str:
    method = method or METHODS[kind][0]
    if method not in METHODS[kind]:
        known = ", ".join(METHODS[kind])
        raise FairveilError(f"A {kind} has no method {method}; choose from {known}.")
    for name, value in given.items():
        flag = f"--{name.replace('_', '-')}"
        if name not in _OPTIONS.get(method, ()):
            other = ", or use --method geep" if "geep" in METHODS[kind] else ""
            raise FairveilError(f"{method} takes no {flag}; drop it{other}.")
        if name not in ("corpus", "keep_steps") and not 0 < value < inf:
            raise FairveilError(f"{flag} must be a number above zero.")
    if "corpus" not in _OPTIONS.get(method, ()):
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise FairveilError(f"{method} runs in one process; start it without a launcher.")
    elif "corpus" not in given:
        raise FairveilError(f"{method} needs --corpus; make one with fairveil swap --corpus.")
    return method


def _on_professions(run: _Run) -> Debiased:
    from fairveil.models.training.language_model import load_language_model
    from fairveil.models.training.sentence_encoder import load_sentence_encoder

    record = run.record
    if record.method == "projection":
        encoder = load_sentence_encoder(record.model, run.device)
        from fairveil.fairness.debias.projection import project

        return project(encoder, record, run.folder, run.report)
    if record.method == "balance":
        from fairveil.fairness.debias.balance.run import balance

        return balance(
            load_language_model(record.model, run.device), record, run.folder, run.report
        )

    from fairveil.fairness.debias.geep import paper_steps, train
    from fairveil.models.training.pretraining import Schedule, start_accelerator

    accelerator, own_device = start_accelerator(run.device)
    lm = load_language_model(record.model, own_device)
    defaults = _PAPER | {"steps": paper_steps(lm), "seed": run.seed}
    record = train(
        lm,
        record,
        Path(run.options["corpus"]),
        run.folder,
        Schedule(**{name: run.options.get(name, value) for name, value in defaults.items()}),
        accelerator,
        keep_steps=run.options.get("keep_steps", ()),
        checkpoint_every=run.options.get("checkpoint_every", _CHECKPOINT_EVERY),
        on_progress=run.report if accelerator.is_main_process else ignore,
        on_notice=run.notify if accelerator.is_main_process else ignore,
    )
    accelerator.end_training()
    return record


def _on_rows(
    run: _Run, data: "Data", columns: list[str], detector: str | Path, *, dry_run: bool
) -> tuple[Debiased, list[tuple[str, ...]]]:
    """Return the record, and the rows that were held out."""
    from fairveil.fairness.audit.classifier.rows import read_examples
    from fairveil.fairness.audit.scores import sample
    from fairveil.fairness.debias.consistency import FitSettings, fit_twins
    from fairveil.fairness.swap.record import counterfactuals
    from fairveil.models.training.classifier import Classifier

    settings = FitSettings(
        steps=int(run.options.get("steps", _FIT_STEPS)),
        learning_rate=float(run.options.get("learning_rate", _FIT_RATE)),
        batch_size=int(run.options.get("batch_size", _FIT_BATCH)),
        seed=int(run.seed),
    )
    limit = ceil(settings.steps * settings.batch_size / (1 - 1 / _HELD_OUT_EVERY))
    notices: list[str] = []
    examples = read_examples(data, columns, limit=limit, notices=notices)
    for notice in notices:
        run.notify(notice)
    distinct = list(dict.fromkeys(example.texts for example in examples))
    held_out = dict.fromkeys(sample(distinct, len(distinct) // _HELD_OUT_EVERY))
    rows = [row for row in distinct if row not in held_out]
    max_length = run.options.get("max_length")
    classifier = Classifier(run.record.model, max_length=max_length, device=run.device)
    finder, some = name_finder(detector, run.device), sample(rows, _TIMED_ROWS if dry_run else None)
    # The first call loads the word lists, and must not be timed.
    next(counterfactuals(some[:1], finder))
    start, pairs = monotonic(), []
    for row, twins in zip(some, counterfactuals(some, finder), strict=True):
        pairs.append((row, twins.swapped))
        run.report(Progress("Swapping", len(pairs), len(some)))
    swapping = (monotonic() - start) * len(rows) / len(some)

    def fit(run: _Run) -> Debiased:
        return fit_twins(classifier, pairs, settings, run.record, run.folder, run.report)

    if dry_run:
        fitting = run.estimate(fit).estimated_seconds or 0.0
        # Reading a row takes a third of the time of training on it.
        reading = fitting * len(rows) / (settings.steps * min(settings.batch_size, len(rows))) / 3
        return replace(run.record, estimated_seconds=swapping + reading + fitting), []
    if all(row == twin for row, twin in pairs):
        raise FairveilError(
            "No row has an English gendered word or given name, so there is nothing to fit; "
            "check --data and --column."
        )
    return fit(run), list(held_out)


def _audit(run: _Run, options: dict[str, Any]) -> Results | None:
    from fairveil.fairness.audit.report.tables import headline

    try:
        results = audit_models(
            [run.record.model, run.folder],
            quick=True,
            skip_unavailable=True,
            device=run.device,
            on_progress=run.report,
            **options,
        )
    except FairveilError as error:
        run.notify(f"The model is saved, but its audit failed: {error}")
        return None
    run.notify(f"{headline(*results)} {run.folder / 'README.md'} has the whole quick audit.")
    if skipped := results[1].get("skipped"):
        run.notify(f"Skipped for lack of their data: {', '.join(skipped)}.")
    return results
