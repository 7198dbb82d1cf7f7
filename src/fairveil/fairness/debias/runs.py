"""A run of `geep` or `sppa` in its folder: checkpoints, resuming and the final model."""

import hashlib
import shutil
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from accelerate import Accelerator

from fairveil.detect.transformer.loading import longest_input
from fairveil.errors import FairveilError
from fairveil.fairness.debias.coverage import missing_professions
from fairveil.fairness.debias.geep import Geep
from fairveil.fairness.debias.outcome import Debiased
from fairveil.fairness.debias.rows import save_language_model
from fairveil.fairness.debias.sppa import Sppa
from fairveil.fairness.debias.vocabulary import checked_vocabulary
from fairveil.io.storage.folders import refuse_if_taken
from fairveil.models.training.language_model import LanguageModel
from fairveil.models.training.pretraining import Schedule, Trainer
from fairveil.models.training.resuming import ResumeFile
from fairveil.progress import OnProgress, Progress

_RESUME = "resume.pt"
_UNFINISHED = ".*.partial"
_FINGERPRINT_BYTES = 1 << 20


def paper_steps(lm: LanguageModel) -> int:
    """Models that the paper lacks take BERT's number."""
    return 100_000 if lm.model.config.model_type == "roberta" else 10_000


def train(
    lm: LanguageModel,
    record: Debiased,
    corpus: Path,
    folder: Path,
    schedule: Schedule,
    accelerator: Accelerator,
    *,
    keep_steps: Collection[int],
    checkpoint_every: int,
    on_progress: OnProgress,
    on_notice: Callable[[str], None],
) -> Debiased:
    """Train as ``record`` says, from where ``folder`` left off. Return the finished record."""
    _check_schedule(lm, schedule, keep_steps)
    missing = missing_professions(lm.tokenizer, record.professions, corpus, schedule)
    present = [profession for profession in record.professions if profession not in missing]
    if not present:
        raise FairveilError(
            "The part of the corpus that this run reads holds none of the professions; "
            "make it with fairveil swap --corpus and the same --professions."
        )
    settings = asdict(schedule)
    # How a batch is cut up does not change the run, so a smaller machine may take it over.
    del settings["micro_batch_size"]
    record = replace(record, settings=settings | {"corpus": corpus.name}, missing=missing)
    identity = {"method": record.method, "model": record.model, "professions": present}
    resume = ResumeFile(folder / _RESUME, settings | identity | {"corpus": _fingerprint(corpus)})
    state = resume.load()
    if state is None:
        refuse_if_taken(folder, ignoring=set(folder.glob(_UNFINISHED)))
    if missing:
        on_notice(_describe_missing(missing, record.method))

    predictor: Geep | Sppa = Sppa(lm)
    if record.method == "geep":
        vocabulary = checked_vocabulary(lm, present)
        predictor = Geep(lm, vocabulary, schedule.seed)
        shared = vocabulary.shared_words()
        record = replace(record, changed_rows=sorted(vocabulary.ids), shared_words=shared)
    trainer = Trainer(predictor, predictor.export(), schedule, accelerator)
    if state is not None:
        trainer.restore(state)
        on_notice(f"Resuming after step {trainer.step:,}.")

    def save(path: Path) -> Debiased:
        current = replace(record, step=trainer.step, tokens=trainer.tokens)
        if accelerator.is_main_process and not path.exists():
            save_language_model(predictor.export(), current, path)
        return current

    def checkpoint(*, is_due: bool) -> None:
        if is_due and accelerator.is_main_process:
            resume.save(trainer.state())
        if trainer.step in keep_steps:
            save(folder / f"step-{trainer.step}")

    # Every process must have looked into the folder before one writes there.
    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        _prepare(folder)
    checkpoint(is_due=state is None)
    on_progress(Progress("Training", trainer.step, schedule.steps))
    for loss in trainer.run(corpus):
        checkpoint(is_due=trainer.step % checkpoint_every == 0)
        on_progress(Progress("Training", trainer.step, schedule.steps, loss=loss))
    finished = folder / ".finished.partial"
    record = save(finished)
    if accelerator.is_main_process:
        for file in finished.iterdir():
            file.replace(folder / file.name)
        finished.rmdir()
        resume.path.unlink()
    accelerator.wait_for_everyone()
    return record


def _check_schedule(lm: LanguageModel, schedule: Schedule, keep_steps: Collection[int]) -> None:
    shortest = lm.tokenizer.num_special_tokens_to_add() + 1
    longest = longest_input(lm.model)
    if not shortest <= schedule.max_length <= longest:
        raise FairveilError(
            f"--max-length must lie between {shortest} and {longest} for this model."
        )
    if any(not 0 <= step <= schedule.steps for step in keep_steps):
        raise FairveilError(f"--keep-steps must lie between 0 and the {schedule.steps:,} steps.")


def _fingerprint(corpus: Path) -> str:
    """Tell corpora apart by size and beginning, as gigabytes would take too long to read."""
    with corpus.open("rb") as file:
        return (
            f"{corpus.stat().st_size} {hashlib.sha256(file.read(_FINGERPRINT_BYTES)).hexdigest()}"
        )


def _prepare(folder: Path) -> None:
    """Make the folder, or clear away what a kill left half written in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.glob(_UNFINISHED):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    except OSError as error:
        raise FairveilError(f"Cannot write {folder}: {error.strerror}.") from None


def _describe_missing(missing: Sequence[str], method: str) -> str:
    effect = "keep their original rows" if method == "geep" else "are not trained on"
    return (
        f"The part of the corpus that this run reads lacks these professions, which {effect}: "
        f"{', '.join(missing)}."
    )
