"""Cut passages into a model's pieces, and those into overlapping windows and batches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

# Token classifiers learn from sentences, and their recall falls in much longer inputs.
_WINDOW = 128


@dataclass(frozen=True, slots=True)
class Pieces:
    """A passage's piece ``ids``, and the pieces ``first:stop`` of each token.

    ``first`` is -1 for a token that the tokenizer dropped.
    """

    ids: NDArray[np.int64]
    first: NDArray[np.int64]
    stop: NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Window:
    """The model reads pieces ``start:end`` of a passage; ``keep`` are those that it decides."""

    passage: int
    start: int
    end: int
    keep: slice


def split_into_pieces(tokenizer: Tokenizer, passages: Sequence[Sequence[str]]) -> list[Pieces]:
    """Encode passages, as `Tokens.passage` spells them, without special tokens."""
    texts = ["".join(passage) for passage in passages]
    encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
    result = []
    for passage, encoding in zip(passages, encodings, strict=True):
        ends = np.cumsum([len(token) for token in passage], dtype=np.int64)
        starts = ends - [len(token) - token.startswith(" ") for token in passage]
        offsets = np.array([*encoding.offsets, (np.iinfo(np.int64).max,) * 2], dtype=np.int64)
        first = np.searchsorted(offsets[:, 1], starts, side="right")
        first[offsets[first, 0] >= ends] = -1
        stop = np.searchsorted(offsets[:, 0], ends)
        result.append(Pieces(np.array(encoding.ids, dtype=np.int64), first, stop))
    return result


def special_ids(tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
    """Return the ids that the model expects before and after a text."""
    encoding = tokenizer.encode("a")
    is_text = [sequence is not None for sequence in encoding.sequence_ids]
    start = is_text.index(True)
    return encoding.ids[:start], encoding.ids[start + sum(is_text) :]


def window_size(config: Mapping[str, Any]) -> int:
    """Return how many pieces of text the model reads at once."""
    # RoBERTa spends two positions on its offset, and every family two on special tokens.
    return min(_WINDOW, int(config.get("max_position_embeddings", 512)) - 4)


def windows(passage: int, length: int, size: int) -> Iterator[Window]:
    """Cover ``length`` pieces so that each is decided once, with context on both sides."""
    margin = size // 8
    count = max(1, -(-(length - 2 * margin) // (size - 2 * margin))) if length else 0
    cuts = [margin + (length - 2 * margin) * index // count for index in range(1, count)]
    for start, end in zip([0, *cuts][:count], [*cuts, length][:count], strict=True):
        yield Window(passage, max(0, start - margin), min(length, end + margin), slice(start, end))


def length_sorted_batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Yield the indices of items of like length, at most ``budget`` padded pieces at a time."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def pad(rows: Sequence[Sequence[int]], filler: int) -> NDArray[np.int64]:
    """Stack rows of unequal length, filled on the right."""
    padded = np.full((len(rows), max(map(len, rows))), filler, dtype=np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded
