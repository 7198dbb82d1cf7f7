"""Take bias by gender or origin out of a model, by a method that suits its type."""

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fairveil.detect.transformer.hub import model_folder
from fairveil.errors import FairveilError, require_extra
from fairveil.fairness.audit.api import audit_models
from fairveil.fairness.audit.report.tables import headline
from fairveil.fairness.config import DebiasConfig
from fairveil.fairness.debias.outcome import Debiased, side_effect, write_card
from fairveil.io.storage.folders import refuse_if_taken
from fairveil.models.datasets.professions import load_professions
from fairveil.models.model_type import ModelType, model_type
from fairveil.options import takes
from fairveil.progress import OnShare, Progress, estimate_seconds

# The first is the default.
METHODS = {
    ModelType.MASKED: ("balance", "geep", "sppa"),
    ModelType.CAUSAL: ("balance", "geep", "sppa"),
    ModelType.ENCODER: ("projection",),
    ModelType.CLASSIFIER: ("consistency",),
}
_FIT_OPTIONS = ("steps", "learning_rate", "batch_size", "max_length")
_CORPUS_OPTIONS = ("corpus", *_FIT_OPTIONS, "micro_batch_size", "keep_steps", "checkpoint_every")
_GEEP_OPTIONS = (*_CORPUS_OPTIONS, "short_run")
_OPTIONS = {"geep": _GEEP_OPTIONS, "sppa": _CORPUS_OPTIONS, "consistency": _FIT_OPTIONS}
_FIT_STEPS, _STEPS_TIMED, _SECONDS_TIMED = 60, 3, 8.0


@takes(DebiasConfig)
def debias_model(model: str | Path, output: str | Path, **options: Any) -> Debiased:
    """Debias a language model, a sentence encoder or a classifier into the folder ``output``.

    The options are the flags of ``fairveil debias``, ``on_progress`` and ``on_notice``. The same
    call resumes a killed run of `geep` or `sppa`. A ``dry_run`` sets ``estimated_seconds``.
    """
    if not all(isinstance(each, str | os.PathLike) for each in (model, output)):
        raise FairveilError("The model is a name or a folder, and the output is a folder.")
    config, folder = DebiasConfig.parse(options), Path(output)
    require_extra("train", "Debiasing", "torch", "transformers", "accelerate")
    kind = model_type(model_folder(model))
    config.check_rows(kind)
    method = _check_method(kind, config)
    if config.corpus is None:
        refuse_if_taken(folder)
    if method == "consistency":
        config = replace(config, steps=config.steps or _FIT_STEPS * len(config.remove))
    names = load_professions(config.professions) if config.data is None else ()
    record = Debiased(method=method, model=str(model), professions=names)
    if config.dry_run:
        return replace(record, estimated_seconds=_estimate(record, config))
    record, audit_options = _apply(record, folder, config)
    from accelerate import PartialState

    if config.corpus is None or PartialState().is_main_process:
        # The card comes before the audit too, so that an interrupted audit costs nothing else.
        write_card(folder, record, kind, None)
        if config.audit and audit_options:
            _audit(record, folder, kind, config, audit_options)
        tokens = f", after {record.tokens:,} tokens through the model" if record.tokens else ""
        config.on_notice(f"Saved {folder}{tokens}.")
    return record


def _check_method(kind: ModelType, config: DebiasConfig) -> str:
    method = config.method or METHODS[kind][0]
    if method not in METHODS[kind]:
        known = ", ".join(METHODS[kind])
        raise FairveilError(f"A {kind} has no method {method}; choose from {known}.")
    for name in _GEEP_OPTIONS:
        if getattr(config, name) and name not in _OPTIONS.get(method, ()):
            other = ", or use --method geep" if "geep" in METHODS[kind] else ""
            raise FairveilError(f"{method} takes no --{name.replace('_', '-')}; drop it{other}.")
    if "origin" in config.remove and "geep" in METHODS[kind]:
        raise FairveilError("--remove origin is for classifiers and sentence encoders; drop it.")
    if "corpus" not in _OPTIONS.get(method, ()):
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise FairveilError(f"{method} runs in one process; start it without a launcher.")
    elif config.corpus is None:
        raise FairveilError(f"{method} needs --corpus; make one with fairveil swap --corpus.")
    return method


def _apply(record: Debiased, folder: Path, config: DebiasConfig) -> tuple[Debiased, dict[str, Any]]:
    """Save the debiased model. Return its record, and the options of its audit, if any."""
    from fairveil.fairness.debias import consistency, geep, projection
    from fairveil.fairness.debias.balance.run import balance
    from fairveil.models.training.language_model import load_language_model

    if record.method == "consistency":
        return consistency.fit_twins(record, folder, config)
    if record.method == "projection":
        record = projection.project(record, folder, config)
    elif record.method == "balance":
        lm = load_language_model(record.model, config.device)
        record = balance(lm, record, folder, config.on_progress)
    else:
        record = geep.train(record, folder, config)
    return record, {"professions": config.professions}


def _estimate(record: Debiased, config: DebiasConfig) -> float:
    """Start the method in a temporary folder.

    All the stages of `consistency` grow with its steps, so a fit of a few steps is timed whole.
    """
    steps = config.steps if record.method == "consistency" else None

    def work(on_share: OnShare) -> None:
        def report(progress: Progress) -> None:
            if steps:
                is_over = progress.stage == "Fitting" and progress.share == 1
                on_share(is_over * min(1, _STEPS_TIMED / steps))
            else:
                on_share(progress.share or 0.0)

        trial = replace(
            config, on_progress=report, steps=min(steps, _STEPS_TIMED) if steps else config.steps
        )
        with TemporaryDirectory() as folder:
            _apply(record, Path(folder, "model"), trial)

    return estimate_seconds(work, patience=0 if steps else _SECONDS_TIMED)


def _audit(
    record: Debiased, folder: Path, kind: ModelType, config: DebiasConfig, options: dict[str, Any]
) -> None:
    options |= {"device": config.device, "on_progress": config.on_progress}
    try:
        results = audit_models([record.model, folder], quick=True, skip_unavailable=True, **options)
    except FairveilError as error:
        config.on_notice(f"The model is saved, but its audit failed: {error}")
        return
    write_card(folder, record, kind, results)
    config.on_notice(f"{headline(*results)} {folder / 'README.md'} has the whole quick audit.")
    if skipped := results[1].get("skipped"):
        config.on_notice(f"Skipped for lack of their data: {', '.join(skipped)}.")
    if harm := side_effect(record, results):
        raise FairveilError(f"The model is in {folder}, but the fit failed. {harm}")
