"""Language-model training on Accelerate, with the same result on any number of processes."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.state import is_initialized
from accelerate.utils import DistributedDataParallelKwargs

from fairveil.detect.transformer.loading import choose_device
from fairveil.errors import FairveilError
from fairveil.models.training.corpus import endless_batches
from fairveil.models.training.language_model import LanguageModel
from fairveil.models.training.masking import (
    IGNORED,
    Example,
    collate,
    mask_sentences,
    shift_sentences,
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """``batch_size`` counts sentences over all processes; ``micro_batch_size``, those in memory."""

    steps: int
    learning_rate: float
    batch_size: int
    micro_batch_size: int
    max_length: int
    seed: int

    def __post_init__(self) -> None:
        # numpy's numbers would make a resume file that torch refuses to load.
        for field in fields(self):
            plain = float if field.name == "learning_rate" else int
            object.__setattr__(self, field.name, plain(getattr(self, field.name)))


def start_accelerator(device: str) -> tuple[Accelerator, str]:
    """Join the processes that a launcher started, if any. Return this one's device too."""
    accelerator = Accelerator(
        # This picks the backend, once for a process. Asking again after a GPU run is an error.
        cpu=choose_device(device).type == "cpu" and not is_initialized(),
        device_placement=False,
        kwargs_handlers=[DistributedDataParallelKwargs(broadcast_buffers=False)],
    )
    return accelerator, str(accelerator.device) if accelerator.num_processes > 1 else device


class Trainer:
    """Trains the parameters of ``predictor`` that require gradients, by AdamW at a constant rate.

    ``predictor`` takes ids, an attention mask and a Boolean mask of the chosen positions, and
    returns those positions' logits. All chance is drawn from the seed and the step's number, so
    the weights and the optimiser are all that a resumed run needs.
    """

    def __init__(
        self,
        predictor: torch.nn.Module,
        lm: LanguageModel,
        schedule: Schedule,
        accelerator: Accelerator,
    ) -> None:
        if schedule.batch_size < accelerator.num_processes:
            raise FairveilError("The batch size must be at least the number of processes.")
        self.step = 0
        self.tokens = 0
        self._lm = lm
        self._schedule = schedule
        self._accelerator = accelerator
        self._trained = {n: p for n, p in predictor.named_parameters() if p.requires_grad}
        self._device = next(predictor.parameters()).device
        optimiser = torch.optim.AdamW(self._trained.values(), lr=schedule.learning_rate)
        self._predictor, self._optimiser = accelerator.prepare(predictor.train(), optimiser)

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "tokens": self.tokens,
            "weights": {name: weight.detach() for name, weight in self._trained.items()},
            "optimiser": self._optimiser.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step, self.tokens = state["step"], state["tokens"]
        for name, weight in self._trained.items():
            weight.detach().copy_(state["weights"][name])
        self._optimiser.load_state_dict(state["optimiser"])

    def run(self, corpus: Path) -> Iterator[float]:
        """Take the remaining steps, and yield each one's mean loss."""
        schedule = self._schedule
        batches = endless_batches(corpus, schedule.batch_size, schedule.seed)
        for sentences in islice(batches, self.step, schedule.steps):
            random = Random(f"{schedule.seed} step {self.step}")
            # Every process masks the whole batch, and so knows the total to divide its loss by.
            examples = self._examples(sentences, random)
            torch.manual_seed(random.getrandbits(32) + self._accelerator.process_index)
            loss = self._accumulate(examples)
            if not loss.isfinite():
                raise FairveilError(
                    f"The loss is not finite at step {self.step + 1:,}; "
                    "start again in a new folder, with a lower learning rate."
                )
            self._optimiser.step()
            self._optimiser.zero_grad()
            self.step += 1
            self.tokens += sum(len(example.ids) for example in examples)
            yield float(loss)

    def _examples(self, sentences: list[str], random: Random) -> list[Example]:
        lm, length = self._lm, self._schedule.max_length
        if lm.is_causal:
            return shift_sentences(lm.tokenizer, sentences, max_length=length, start=lm.start_ids)
        return mask_sentences(lm.tokenizer, sentences, max_length=length, random=random)

    def _accumulate(self, examples: list[Example]) -> torch.Tensor:
        accelerator, size = self._accelerator, self._schedule.micro_batch_size
        # Processes average their gradients, which this scale turns into a sum.
        scale = accelerator.num_processes / max(1, sum(example.targets for example in examples))
        by_length = sorted(examples, key=lambda example: len(example.ids))
        own = by_length[accelerator.process_index :: accelerator.num_processes]
        total = torch.zeros((), device=self._device)
        for start in range(0, len(own), size):
            tensors = collate(own[start : start + size], self._lm.pad_id)
            ids, attention_mask, labels = (tensor.to(self._device) for tensor in tensors)
            chosen = labels != IGNORED
            is_last = start + size >= len(own)
            with nullcontext() if is_last else accelerator.no_sync(self._predictor):
                logits = self._predictor(ids, attention_mask, chosen)
                loss = torch.nn.functional.cross_entropy(logits, labels[chosen], reduction="sum")
                accelerator.backward(scale * loss)
            total += scale * loss.detach()
        mean: torch.Tensor = accelerator.reduce(total, "mean")
        return mean
