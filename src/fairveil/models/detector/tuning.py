"""Fine-tune a Hugging Face encoder to find identifiers, as Lothritz et al. (2023) do."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForTokenClassification

from fairveil.detect.cascade import passages
from fairveil.detect.tagger.tagger import Tagger
from fairveil.detect.tagging import tag_texts
from fairveil.detect.transformer.checkpoint import Checkpoint, load_tokenizer
from fairveil.detect.transformer.classifier import (
    pad,
    special_ids,
    split_into_pieces,
    window_size,
    windows,
)
from fairveil.detect.transformer.loading import choose_device, load_pretrained, quietly
from fairveil.models.datasets.labelled import Labelled
from fairveil.models.training.loop import length_grouped_batches, optimise
from fairveil.text.spans import PERSON

_IGNORED = -100

Row = tuple[list[int], list[int]]  # piece ids and their labels


def fine_tune(
    checkpoint: Checkpoint,
    labelled: Sequence[Labelled],
    kinds: Sequence[str],
    tagger: Tagger,
    folder: Path,
    *,
    epochs: int,
    rate: float,
    batch_size: int,
    seed: int,
    device: str,
    on_progress: Callable[[int, int], None],
) -> None:
    """Save the tuned model in ``folder``. ``tagger`` restores casing, as it will in use."""
    where = choose_device(device)
    torch.manual_seed(seed)
    names = ("PER" if kind == PERSON else kind.upper() for kind in kinds)
    labels = ["O", *(f"{position}-{name}" for name in names for position in "BI")]
    model, tokenizer, _ = load_pretrained(
        AutoModelForTokenClassification,
        checkpoint.folder,
        checkpoint.name,
        id2label=dict(enumerate(labels)),
        label2id={label: number for number, label in enumerate(labels)},
    )
    # Training reads with the tokenizer as saved, which is the one that detection will open.
    tokenizer.save_pretrained(folder)
    as_saved = load_tokenizer(Checkpoint(checkpoint.name, folder))
    # Small training sets meet few words, and moving only those would set them apart from the rest.
    model.get_input_embeddings().requires_grad_(False)
    size = window_size(checkpoint.settings("config.json"))
    rows = list(_rows(labelled, kinds, tagger, as_saved, size))
    lengths = [len(ids) for ids, _ in rows]
    batches = length_grouped_batches(lengths, batch_size, epochs, Random(seed))

    def losses() -> Iterator[torch.Tensor]:
        for numbers in batches:
            batch = [rows[number] for number in numbers]
            inputs = {
                "input_ids": pad([ids for ids, _ in batch], model.config.pad_token_id or 0),
                "attention_mask": pad([[1] * len(ids) for ids, _ in batch], 0),
                "labels": pad([own for _, own in batch], _IGNORED),
            }
            yield model(**{k: torch.from_numpy(v).to(where) for k, v in inputs.items()}).loss

    optimise(model.to(where), losses(), steps=len(batches), rate=rate, on_progress=on_progress)
    with quietly():
        model.save_pretrained(folder)


def _rows(
    labelled: Sequence[Labelled],
    kinds: Sequence[str],
    tagger: Tagger,
    tokenizer: Tokenizer,
    size: int,
) -> Iterator[Row]:
    tagged = tag_texts([example.text for example in labelled], tagger)
    filled = [(e, t) for e, t in zip(labelled, tagged.texts, strict=True) if len(t)]
    runs = [(start, stop) for start, stop in pairwise(tagged.batch.bounds) if start < stop]
    split = split_into_pieces(tokenizer, passages(tagged, runs))
    before, after = special_ids(tokenizer)
    for (example, tokens), pieces in zip(filled, split, strict=True):
        tags = np.zeros(len(tokens), np.int64)
        for span in (span for span in example.spans if span.kind in kinds):
            first, stop = (
                bisect_right(tokens.ends, span.start),
                bisect_left(tokens.starts, span.end),
            )
            begin = 1 + 2 * kinds.index(span.kind)
            tags[first:stop] = begin + 1
            tags[first : min(first + 1, stop)] = begin
        labels = np.full(len(pieces.ids) + 1, _IGNORED)
        labels[pieces.first] = tags
        for window in windows(0, len(pieces.ids), size):
            own = slice(window.start, window.end)
            yield (
                [*before, *pieces.ids[own], *after],
                [*[_IGNORED] * len(before), *labels[own], *[_IGNORED] * len(after)],
            )
