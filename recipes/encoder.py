"""Train the built-in encoder on the teacher's labels."""

from itertools import product
from pathlib import Path
from random import Random

import torch
from transformers import PreTrainedModel

from recipes import teacher, transformer
from recipes.passages import endlessly, in_parallel
from recipes.transformer import Lesson

_BATCH_PIECES = 16_384
_RATE = 3e-4
# Each passage is cut and recased in so many ways.
_VERSIONS = 2


def lessons(work: Path) -> list[list[Lesson]]:
    tokenizer, files = transformer.open_tokenizer(work), teacher.all_files(work)

    def of_four(task: tuple[int, int]) -> list[Lesson]:
        shards = map(teacher.taught, files[task[0] : task[0] + 4])
        return transformer.lessons(shards, tokenizer, _BATCH_PIECES, Random(str(task)))

    return list(in_parallel(of_four, product(range(0, len(files), 4), range(_VERSIONS))))


def train(
    work: Path, batches: list[list[Lesson]], layers: int, steps: int, seed: int
) -> PreTrainedModel:
    torch.manual_seed(seed)
    settings = {"num_hidden_layers": layers, "hidden_dropout_prob": 0.05}
    model = transformer.open_base(work / "encoder-base", **settings)
    transformer.fit(model, endlessly(batches, Random(seed)), steps, _RATE)
    return model
