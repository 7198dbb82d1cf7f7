"""Train a language model on a corpus, with the same result on any number of processes."""

from collections.abc import Container, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.state import is_initialized
from accelerate.utils import DistributedDataParallelKwargs

from fairveil.detect.transformer.loading import choose_device
from fairveil.errors import FairveilError
from fairveil.io.storage.decoding import TextInput
from fairveil.io.storage.inputs import open_input
from fairveil.models.training.language_model import LanguageModel
from fairveil.models.training.loop import chunks

_SHUFFLED_LINES = 100_000
IGNORED = -100
_CHOSEN_SHARE, _FAVOURED_SHARE = 0.15, 0.3
_MASKED_SHARE, _REPLACED_SHARE = 0.8, 0.1


def shuffled_pass(path: Path, seed: int, epoch: int) -> Iterator[str]:
    """Yield each line that holds text once, shuffled within blocks so that memory stays bounded."""
    cure = "make one with fairveil swap --corpus."
    if not path.is_file():
        raise FairveilError(f"The corpus {path} is not a file; {cure}")
    random, is_empty = Random(f"{seed} {epoch}"), True
    with open_input(path) as opened:
        sentences = filter(None, map(str.strip, TextInput(opened).lines()))
        while block := list(islice(sentences, _SHUFFLED_LINES)):
            is_empty = False
            random.shuffle(block)
            yield from block
    if is_empty:
        raise FairveilError(f"The corpus {path} is empty; {cure}")


def endless_batches(path: Path, size: int, seed: int) -> Iterator[list[str]]:
    """Yield full batches, pass after pass."""
    sentences = (sentence for epoch in count() for sentence in shuffled_pass(path, seed, epoch))
    while True:
        yield list(islice(sentences, size))


@dataclass(frozen=True, slots=True)
class TrainingRow:
    """Token ids, and the id to predict at each chosen position: `IGNORED` at the others."""

    ids: list[int]
    labels: list[int]

    @property
    def targets(self) -> int:
        return len(self.labels) - self.labels.count(IGNORED)


def mask_sentences(
    tokenizer: Any, texts: list[str], max_length: int, random: Random, favoured: Container[int] = ()
) -> list[TrainingRow]:
    """Choose 15% of each sentence's tokens, at least one, and 30% of the ``favoured`` ones left.

    Of those, 80% are masked, 10% replaced at random and 10% left as they are.
    """
    encoded = tokenizer(texts, truncation=True, max_length=max_length)["input_ids"]
    special, size = set(tokenizer.all_special_ids), len(tokenizer)
    examples = []
    for ids in encoded:
        labels = [IGNORED] * len(ids)
        words = [at for at, token in enumerate(ids) if token not in special]
        count = min(len(words), max(1, round(_CHOSEN_SHARE * len(words))))
        chosen = random.sample(words, count)
        chosen += (at for at in words if ids[at] in favoured and random.random() < _FAVOURED_SHARE)
        for at in dict.fromkeys(chosen):
            labels[at], draw = ids[at], random.random()
            if draw < _MASKED_SHARE:
                ids[at] = tokenizer.mask_token_id
            elif draw < _MASKED_SHARE + _REPLACED_SHARE:
                ids[at] = random.randrange(size)
        examples.append(TrainingRow(ids, labels))
    return examples


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """``batch_size`` counts sentences over all processes; ``micro_batch_size``, those in memory."""

    steps: int
    learning_rate: float
    batch_size: int
    micro_batch_size: int
    max_length: int
    seed: int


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
        favoured: Container[int] = (),
    ) -> None:
        if schedule.batch_size < accelerator.num_processes:
            raise FairveilError("The batch size must be at least the number of processes.")
        self.step = 0
        self.tokens = 0
        self._lm = lm
        self._favoured = favoured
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

    def _examples(self, sentences: list[str], random: Random) -> list[TrainingRow]:
        lm, length = self._lm, self._schedule.max_length
        if not lm.is_causal:
            return mask_sentences(lm.tokenizer, sentences, length, random, self._favoured)
        # Each token predicts the next.
        rows = lm.tokenizer(sentences, add_special_tokens=False, truncation=True, max_length=length)
        return [TrainingRow([*lm.start_ids, *ids[:-1]], ids) for ids in rows["input_ids"]]

    def _accumulate(self, examples: list[TrainingRow]) -> torch.Tensor:
        accelerator, size = self._accelerator, self._schedule.micro_batch_size
        # Processes average their gradients, which this scale turns into a sum.
        scale = accelerator.num_processes / max(1, sum(example.targets for example in examples))
        by_length = sorted(examples, key=lambda example: len(example.ids))
        own = by_length[accelerator.process_index :: accelerator.num_processes]
        total = torch.zeros((), device=self._device)
        parts = chunks(own, size)
        for part in parts:
            ids, attention_mask = self._lm.pad([example.ids for example in part])
            labels, _ = self._lm.pad([example.labels for example in part])
            chosen = (labels != IGNORED) & attention_mask.bool()
            with nullcontext() if part is parts[-1] else accelerator.no_sync(self._predictor):
                logits = self._predictor(ids, attention_mask, chosen)
                loss = torch.nn.functional.cross_entropy(logits, labels[chosen], reduction="sum")
                accelerator.backward(scale * loss)
            total += scale * loss.detach()
        mean: torch.Tensor = accelerator.reduce(total, "mean")
        return mean
