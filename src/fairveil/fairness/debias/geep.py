"""GEEP and its baseline SPPA (Fatemi et al., 2023): training on a corpus, in a resumable run."""

import hashlib
import pickle
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fairveil.detect.transformer.loading import longest_input
from fairveil.errors import FairveilError, InterruptedRunError
from fairveil.fairness.config import DebiasConfig
from fairveil.fairness.debias.outcome import Debiased
from fairveil.fairness.debias.rows import (
    embeddings,
    form_offsets,
    make_room,
    save_language_model,
    spare_bias_holder,
    untie_head,
)
from fairveil.fairness.debias.vocabulary import (
    ProfessionTokens,
    checked_vocabulary,
    extend_vocabulary,
)
from fairveil.io.storage.atomic import atomic_output, write_errors
from fairveil.io.storage.folders import refuse_if_taken
from fairveil.io.storage.paths import remove_tree
from fairveil.models.training.language_model import LanguageModel, load_language_model
from fairveil.models.training.pretraining import Schedule, Trainer, shuffled_pass, start_accelerator
from fairveil.progress import Progress, ignore

# The paper's rows start so far from any word's that a short run never gets back.
_PAPERS_DEVIATION, _SMALL_DEVIATION = 0.2, 0.02
_SENTENCES_AT_ONCE = 1000
# The settings of the paper, whose number of steps depends on the model.
_PAPER = {"learning_rate": 1e-5, "batch_size": 256, "max_length": 128, "micro_batch_size": 32}
_CHECKPOINT_EVERY = 100
_RESUME = "resume.pt"
_UNFINISHED = ".*.partial"
_FINGERPRINT_BYTES = 1 << 20
FORMAT_VERSION = 1


class Geep(torch.nn.Module):
    """Predicts with a frozen model, and one trainable row for each profession.

    All forms of a profession share its row, each at a fixed offset: a row of its own would stay
    random for a form that the corpus lacks. The rows are a parameter apart from the table,
    because AdamW's decay would move the table's other rows even with their gradients masked.
    """

    def __init__(
        self, original: LanguageModel, vocabulary: ProfessionTokens, seed: int, small: bool = False
    ) -> None:
        super().__init__()
        self._offsets = form_offsets(original, vocabulary.forms)
        self._lm = make_room(original, vocabulary)
        # A causal head has no bias to hold back random rows, which would win in every text.
        if original.is_causal:
            untie_head(self._lm)
        self.model = self._lm.model.requires_grad_(False)
        table = embeddings(self._lm)
        owners = [form.profession for form in vocabulary.forms]
        numbers = {profession: n for n, profession in enumerate(dict.fromkeys(owners))}
        self._owners = torch.tensor([numbers[owner] for owner in owners], device=table.device)
        self._ids = torch.tensor(vocabulary.ids, device=table.device)
        self._form_of_token = torch.full((len(table),), -1, device=table.device)
        self._form_of_token[self._ids] = torch.arange(len(owners), device=table.device)
        generator = torch.Generator().manual_seed(seed)
        drawn = torch.randn(len(numbers), table.shape[1], generator=generator)
        deviation = _SMALL_DEVIATION if small else _PAPERS_DEVIATION
        self.rows = torch.nn.Parameter(deviation * drawn.to(table))

    def forward(self, ids: Tensor, attention_mask: Tensor, chosen: Tensor) -> Tensor:
        rows, forms = self._form_rows(), self._form_of_token[ids]
        inputs = torch.where(forms[..., None] >= 0, rows[forms], embeddings(self._lm)[ids])
        hidden = self._lm.hidden_states(inputs_embeds=inputs, attention_mask=attention_mask)
        features, head = self._lm.features(hidden[chosen]), self.model.get_output_embeddings()
        logits: Tensor = head(features)
        if self._lm.is_causal:
            return logits
        own = torch.nn.functional.linear(features, rows, head.bias[self._ids])
        return logits.index_copy(1, self._ids, own)

    def export(self) -> LanguageModel:
        """Write the rows into the table, and return the ordinary model."""
        rows = embeddings(self._lm)[self._ids] = self._form_rows().detach()
        if not self._lm.is_causal:
            self.model.get_output_embeddings().weight.detach()[self._ids] = rows
        return self._lm

    def _form_rows(self) -> Tensor:
        return self.rows[self._owners] + self._offsets


class Sppa(torch.nn.Module):
    """Predicts with the whole model trainable, and its tokenizer as it was."""

    def __init__(self, lm: LanguageModel) -> None:
        super().__init__()
        self._lm = lm
        self.model = lm.model
        # Several processes would wait for the gradient of a parameter that never gets one.
        holder = spare_bias_holder(lm)
        if holder and holder.bias is not lm.model.get_output_embeddings().bias:
            holder.bias.requires_grad_(False)

    def forward(self, ids: Tensor, attention_mask: Tensor, chosen: Tensor) -> Tensor:
        return self._lm.logits_at(ids, attention_mask, *chosen.nonzero(as_tuple=True))

    def export(self) -> LanguageModel:
        return self._lm


def _missing_professions(
    tokenizer: Any, professions: Sequence[str], corpus: Path, schedule: Schedule
) -> list[str]:
    """Read as training will, so that a word beyond its last step or token does not count."""
    vocabulary = extend_vocabulary(tokenizer, professions)
    owners = {i: form.profession for i, form in zip(vocabulary.ids, vocabulary.forms, strict=True)}
    missing = set(owners.values())
    sentences: Iterator[str] = shuffled_pass(corpus, schedule.seed, 0)
    sentences = islice(sentences, schedule.steps * schedule.batch_size)
    while missing and (batch := list(islice(sentences, _SENTENCES_AT_ONCE))):
        encoded = vocabulary.tokenizer(batch, truncation=True, max_length=schedule.max_length)
        missing -= {owners[i] for ids in encoded["input_ids"] for i in ids if i in owners}
    return [profession for profession in professions if profession in missing]


def train(record: Debiased, folder: Path, config: DebiasConfig) -> Debiased:
    """Train as ``record`` says, from where ``folder`` left off. Return the finished record."""
    accelerator, device = start_accelerator(config.device)
    if not accelerator.is_main_process:
        config = replace(config, on_progress=ignore, on_notice=ignore)
    lm, corpus = load_language_model(record.model, device), Path(config.corpus or "")
    # Models that the paper lacks take BERT's number of steps.
    steps = 100_000 if lm.model.config.model_type == "roberta" else 10_000
    schedule = Schedule(**config.given(steps=steps, seed=0, **_PAPER))
    _check_schedule(lm, schedule, config.keep_steps)
    missing = _missing_professions(lm.tokenizer, record.professions, corpus, schedule)
    present = [profession for profession in record.professions if profession not in missing]
    if not present:
        raise FairveilError(
            "The part of the corpus that this run reads holds none of the professions; "
            "make it with fairveil swap --corpus and the same --professions."
        )
    settings = asdict(schedule) | ({"short_run": True} if config.short_run else {})
    # How a batch is cut up does not change the run, so a smaller machine may take it over.
    del settings["micro_batch_size"]
    record = replace(record, settings=settings | {"corpus": corpus.name}, missing=missing)
    identity = settings | {"method": record.method, "model": record.model, "professions": present}
    # A corpus is known by its size and beginning, as gigabytes would take too long to read.
    with corpus.open("rb") as file:
        digest = hashlib.sha256(file.read(_FINGERPRINT_BYTES)).hexdigest()
    identity["corpus"] = f"{corpus.stat().st_size} {digest}"
    resume = folder / _RESUME
    state = _load_state(resume, identity) if resume.exists() else None
    if state is None:
        refuse_if_taken(folder, ignoring=set(folder.glob(_UNFINISHED)))
    if missing:
        effect = "keep their original rows" if record.method == "geep" else "are not trained on"
        config.on_notice(
            f"The part of the corpus that this run reads lacks these professions, which {effect}: "
            f"{', '.join(missing)}."
        )

    predictor: Geep | Sppa = Sppa(lm)
    if record.method == "geep":
        vocabulary = checked_vocabulary(lm, present)
        predictor = Geep(lm, vocabulary, schedule.seed, small=config.short_run)
        shared = vocabulary.shared_words()
        record = replace(record, changed_rows=sorted(vocabulary.ids), shared_words=shared)
    favoured = set(record.changed_rows if config.short_run else ())
    trainer = Trainer(predictor, predictor.export(), schedule, accelerator, favoured)
    if state is not None:
        trainer.restore(state)
        config.on_notice(f"Resuming after step {trainer.step:,}.")

    def save(path: Path) -> Debiased:
        current = replace(record, step=trainer.step, tokens=trainer.tokens)
        if accelerator.is_main_process and not path.exists():
            save_language_model(predictor.export(), current, path)
        return current

    def checkpoint(*, is_due: bool) -> None:
        if is_due and accelerator.is_main_process:
            _save_state(resume, identity, trainer.state())
        if trainer.step in config.keep_steps:
            save(folder / f"step-{trainer.step}")

    # Every process must have looked into the folder before one writes there.
    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        with write_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            # A kill may have left these half written.
            for path in folder.glob(_UNFINISHED):
                remove_tree(path)
    checkpoint(is_due=state is None)
    config.on_progress(Progress("Training", trainer.step, schedule.steps))
    for loss in trainer.run(corpus):
        checkpoint(is_due=trainer.step % (config.checkpoint_every or _CHECKPOINT_EVERY) == 0)
        config.on_progress(Progress("Training", trainer.step, schedule.steps, loss=loss))
    finished = folder / ".finished.partial"
    record = save(finished)
    if accelerator.is_main_process:
        for path in finished.iterdir():
            path.replace(folder / path.name)
        finished.rmdir()
        resume.unlink()
    accelerator.wait_for_everyone()
    accelerator.end_training()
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


def _save_state(path: Path, settings: dict[str, Any], state: dict[str, Any]) -> None:
    with atomic_output(path) as file:
        try:
            torch.save(
                {"format_version": FORMAT_VERSION, "settings": settings, "state": state}, file
            )
        # After a failed write torch still tries to end its archive, and that error comes last.
        except RuntimeError as error:
            if isinstance(error.__context__, InterruptedRunError):
                raise error.__context__ from None
            raise


def _load_state(path: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """Raise `FairveilError` unless a run with these ``settings`` saved it."""
    try:
        record = torch.load(path, map_location="cpu", weights_only=True)
        version = record["format_version"]
    except (EOFError, LookupError, OSError, RuntimeError, TypeError, pickle.UnpicklingError):
        raise FairveilError(f"{path} is damaged; start again in a new folder.") from None
    if version != FORMAT_VERSION:
        raise FairveilError(f"{path} has format version {version}; upgrade fairveil to resume it.")
    begun = record["settings"]
    if changed := [key for key in settings | begun if settings.get(key) != begun.get(key)]:
        raise FairveilError(
            f"{path.parent} holds an unfinished run that differs in "
            f"{', '.join(changed).replace('_', ' ')}; repeat its command, or name a new folder."
        )
    return dict(record["state"])
