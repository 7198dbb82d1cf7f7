"""Examples for training a language model: hidden words as in BERT, or the next word."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

IGNORED = -100
_CHOSEN_SHARE = 0.15
_MASKED_SHARE, _REPLACED_SHARE = 0.8, 0.1


@dataclass(frozen=True, slots=True)
class Example:
    """Token ids, and the id to predict at each chosen position: `IGNORED` at the others."""

    ids: list[int]
    labels: list[int]

    @property
    def targets(self) -> int:
        return len(self.labels) - self.labels.count(IGNORED)


def mask_sentences(
    tokenizer: Any, sentences: list[str], *, max_length: int, random: Random
) -> list[Example]:
    """Choose 15% of each sentence's tokens, and at least one.

    Of those, 80% are masked, 10% replaced at random and 10% left as they are.
    """
    encoded = tokenizer(sentences, truncation=True, max_length=max_length)["input_ids"]
    special, size = set(tokenizer.all_special_ids), len(tokenizer)
    examples = []
    for ids in encoded:
        labels = [IGNORED] * len(ids)
        words = [at for at, token in enumerate(ids) if token not in special]
        count = min(len(words), max(1, round(_CHOSEN_SHARE * len(words))))
        for at in random.sample(words, count):
            labels[at], draw = ids[at], random.random()
            if draw < _MASKED_SHARE:
                ids[at] = tokenizer.mask_token_id
            elif draw < _MASKED_SHARE + _REPLACED_SHARE:
                ids[at] = random.randrange(size)
        examples.append(Example(ids, labels))
    return examples


def shift_sentences(
    tokenizer: Any, sentences: list[str], *, max_length: int, start: list[int]
) -> list[Example]:
    """Have each token predict the next, after the one token ``start``."""
    encoded = tokenizer(sentences, add_special_tokens=False, truncation=True, max_length=max_length)
    return [Example([*start, *ids[:-1]], ids) for ids in encoded["input_ids"]]


def collate(examples: Sequence[Example], pad_id: int) -> tuple[Tensor, Tensor, Tensor]:
    """Return the ids, attention mask and labels, each of shape (examples, longest)."""

    def padded(rows: list[list[int]], filler: int) -> Tensor:
        return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=filler)

    return (
        padded([example.ids for example in examples], pad_id),
        padded([[1] * len(example.ids) for example in examples], 0),
        padded([example.labels for example in examples], IGNORED),
    )
