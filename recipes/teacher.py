"""Train a large model on the labelled text, and have it label all the text for the small ones."""

from pathlib import Path
from random import Random

import numpy as np
import torch
from transformers import PreTrainedModel

from recipes import transformer
from recipes.passages import Shard, endlessly, in_parallel, shard_files
from recipes.transformer import Excerpt, Lesson, Rows

_BATCH_PIECES = 8192
_READ_PIECES = 32_768
_RATE = 4e-5


def train(work: Path, steps: int, seed: int) -> PreTrainedModel:
    tokenizer = transformer.open_tokenizer(work)

    def lessons(files: list[Path]) -> list[Lesson]:
        shards = ((shard, shard.labels) for shard in map(Shard.load, files))
        return transformer.lessons(shards, tokenizer, _BATCH_PIECES, Random(files[0].name))

    files = shard_files(work, "labelled")
    batches = list(in_parallel(lessons, zip(files[::2], files[1::2], strict=True)))
    torch.manual_seed(seed)
    model = transformer.open_base(work / "teacher-base")
    model.get_input_embeddings().requires_grad_(False)
    transformer.fit(model, endlessly(batches, Random(seed)), steps, _RATE)
    return model


def label(model: PreTrainedModel, work: Path) -> None:
    """Save the model's probabilities for each token beside its shard."""
    tokenizer = transformer.open_tokenizer(work)

    def rows(file: Path) -> tuple[int, list[Rows]]:
        shard = Shard.load(file)
        excerpts = [Excerpt(start, shard.spelled[start:stop]) for start, stop in shard.passages()]
        return len(shard.spelled), list(transformer.to_rows(excerpts, tokenizer, _READ_PIECES))

    files = all_files(work)
    model.to(torch.bfloat16)
    for file, (tokens, batches) in zip(files, in_parallel(rows, files), strict=True):
        np.save(file.with_suffix(".npy"), probabilities(model, tokens, batches))


@torch.inference_mode()
def probabilities(model: PreTrainedModel, tokens: int, batches: list[Rows]) -> np.ndarray:
    """Return the mean over each token's pieces. A token without a piece has NaN."""
    # The first row takes the padding, and the last column counts the pieces.
    totals = torch.zeros(1 + tokens, model.num_labels + 1, device=transformer.DEVICE)
    for ids, owners in batches:
        scores = transformer.logits(model, ids).sigmoid().flatten(0, 1)
        counted = torch.nn.functional.pad(scores, (0, 1), value=1)
        totals.index_add_(0, transformer.to_device(owners).flatten() + 1, counted)
    return (totals[1:, :-1] / totals[1:, -1:]).half().cpu().numpy()


def all_files(work: Path) -> list[Path]:
    """Return the shards, a labelled and an unlabelled one by turns."""
    pairs = zip(shard_files(work, "labelled"), shard_files(work, "unlabelled"), strict=True)
    return [file for pair in pairs for file in pair]


def is_done(work: Path) -> bool:
    return all_files(work)[-1].with_suffix(".npy").exists()


def taught(file: Path) -> tuple[Shard, np.ndarray]:
    """Return a shard with its targets. The teacher has half a say where there is a label."""
    shard, scores = Shard.load(file), np.load(file.with_suffix(".npy")).astype(np.float32)
    labels = shard.labels.astype(np.float32)
    return shard, np.where(np.isnan(labels), scores, (labels + scores) / 2).astype(np.float16)
