"""What the teacher and the encoder share: batches of word pieces, the loss and the training."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from time import monotonic
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForTokenClassification, PreTrainedModel

from fairveil.detect.entity_types import ENTITY_TYPES, IDENTIFIER
from fairveil.detect.transformer.classifier import length_sorted_batches, pad
from fairveil.models.training.loop import optimise
from recipes.passages import Shard
from recipes.samples import ADDRESS, ORGANISATION, OTHER, PERSON, PLACE

DEVICE = "cuda" if torch.cuda.device_count() else "cpu"
_WEIGHTS = {PERSON: 1, IDENTIFIER: 1, PLACE: 0.3, ORGANISATION: 0.3, OTHER: 0.1, ADDRESS: 0.3}
_IS_IDENTIFIER = ENTITY_TYPES.index(IDENTIFIER)
_START, _PADDING, _END = range(3)
_MOST_PIECES = 254


class Excerpt(NamedTuple):
    """The tokens of a shard from ``start`` on, as a model is to read them."""

    start: int
    spelled: list[str]


class Rows(NamedTuple):
    """A padded batch. ``owners`` gives each piece's token in the shard, or -1."""

    ids: np.ndarray
    owners: np.ndarray


class Lesson(NamedTuple):
    """A padded batch, with the ``targets`` and the weight of each piece."""

    ids: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


def open_base(folder: Path, **settings: object) -> PreTrainedModel:
    """Give a pretrained model our outputs, all unlikely at first."""
    model = AutoModelForTokenClassification.from_pretrained(
        folder,
        id2label=dict(enumerate(ENTITY_TYPES)),
        label2id={kind: index for index, kind in enumerate(ENTITY_TYPES)},
        problem_type="multi_label_classification",
        attention_probs_dropout_prob=0.0,
        dtype=torch.float32,
        **settings,
    )
    torch.nn.init.constant_(model.classifier.bias, -4)
    return model.to(DEVICE)


def open_tokenizer(work: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(work / "tokenizer.json"))
    tokenizer.encode_special_tokens = True
    return tokenizer


def to_rows(excerpts: list[Excerpt], tokenizer: Tokenizer, pieces: int) -> Iterator[Rows]:
    """Yield batches of about ``pieces``, each of excerpts of like length."""
    texts = ["".join(excerpt.spelled) for excerpt in excerpts]
    ids, owners = [], []
    encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
    for excerpt, encoding in zip(excerpts, encodings, strict=True):
        ends = np.cumsum(list(map(len, excerpt.spelled)))
        own = np.searchsorted(ends, [end for _, end in encoding.offsets[:_MOST_PIECES]])
        ids.append([_START, *encoding.ids[:_MOST_PIECES], _END])
        owners.append([-1, *(own + excerpt.start).tolist(), -1])
    for batch in length_sorted_batches(list(map(len, ids)), pieces):
        yield Rows(pad([ids[n] for n in batch], _PADDING), pad([owners[n] for n in batch], -1))


def lessons(
    shards: Iterable[tuple[Shard, np.ndarray]], tokenizer: Tokenizer, pieces: int, random: Random
) -> list[Lesson]:
    """Cut and recase the passages of some shards, each of which comes with its targets."""
    excerpts, tables, offset = [], [], 0
    for shard, targets in shards:
        is_identifier = targets[:, _IS_IDENTIFIER] > 0.5
        for bounds in shard.passages():
            start, stop = _cut(*bounds, is_identifier, random)
            excerpts.append(Excerpt(offset + start, _recase(shard.spelled[start:stop], random)))
        tables.append(targets)
        offset += len(targets)
    table, found = np.concatenate(tables), []
    for ids, owners in to_rows(excerpts, tokenizer, pieces):
        # A token's pieces share a weight that grows slowly with their number.
        _, token, counts = np.unique(owners.ravel(), return_inverse=True, return_counts=True)
        weights = counts[token].reshape(owners.shape) ** -0.5 * (owners >= 0)
        found.append(Lesson(ids.astype(np.int32), table[owners], weights.astype(np.float16)))
    return found


def _cut(start: int, stop: int, is_identifier: np.ndarray, random: Random) -> tuple[int, int]:
    """The cascade shows the encoder stretches that begin and end anywhere."""
    size = random.randint(12, 44)
    if stop - start <= size or random.random() < 0.6:
        return start, stop
    first = random.randint(start, stop - size)
    # An identifier must keep what announces it.
    if len(found := np.flatnonzero(is_identifier[start:stop]) + start):
        return max(start, int(found[0]) - 22), min(stop, int(found[-1]) + 10)
    return first, first + size


def _recase(forms: list[str], random: Random) -> list[str]:
    draw = random.random()
    if draw < 0.12:
        return [form.lower() for form in forms]
    if draw < 0.15:
        return [form.upper() for form in forms]
    if draw < 0.17:
        return [f.upper() if f.istitle() and random.random() < 0.6 else f for f in forms]
    if draw < 0.18:
        return [form.title() for form in forms]
    if draw < 0.20:
        return [form.title() if random.random() < 0.1 else form.lower() for form in forms]
    if draw < 0.22:
        # Some exports were tokenized, with a blank before every mark.
        return [form if form >= "\u2e80" else " " + form.lstrip(" ") for form in forms]
    return forms


def logits(model: PreTrainedModel, ids: np.ndarray) -> torch.Tensor:
    pieces = to_device(ids).long()
    with torch.autocast(DEVICE, torch.bfloat16, enabled=model.dtype == torch.float32):
        # A mask of four dimensions is used as it is. Checking a flat one would wait for the GPU.
        mask = (pieces != _PADDING)[:, None, None].expand(-1, 1, ids.shape[1], -1)
        return model(pieces, attention_mask=mask).logits.float()


def to_device(array: np.ndarray) -> torch.Tensor:
    tensor = torch.from_numpy(array)
    return tensor if DEVICE == "cpu" else tensor.pin_memory().to(DEVICE, non_blocking=True)


def fit(model: PreTrainedModel, batches: Iterator[Lesson], steps: int, rate: float) -> None:
    # cuDNN would plan anew for each shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    by_output = torch.tensor([_WEIGHTS.get(kind, 0.2) for kind in ENTITY_TYPES], device=DEVICE)

    def loss(lesson: Lesson) -> torch.Tensor:
        targets, weights = to_device(lesson.targets).float(), to_device(lesson.weights).float()
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            logits(model, lesson.ids),
            targets.nan_to_num(),
            weight=weights[..., None] * by_output * ~targets.isnan(),
            reduction="sum",
        )
        return total / lesson.ids.size

    train(model, map(loss, batches), steps, rate)


def train(
    model: torch.nn.Module, losses: Iterator[torch.Tensor], steps: int, rate: float, decay=0.02
) -> None:
    """`optimise`, with the mean loss printed twenty times."""
    recent, started = [], monotonic()

    def noted(loss: torch.Tensor) -> torch.Tensor:
        recent.append(loss.detach())
        return loss

    def report(done: int, due: int) -> None:
        if done % max(1, due // 20) == 0:
            mean, seconds = torch.stack(recent).mean(), monotonic() - started
            print(f"step {done:,} of {due:,}: loss {mean:.5f}, {seconds:.0f} s", flush=True)
            recent.clear()

    optimise(
        model, map(noted, losses), steps=steps, rate=rate, on_progress=report, weight_decay=decay
    )
