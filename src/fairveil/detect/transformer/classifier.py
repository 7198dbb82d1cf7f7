"""Label each token of a passage with a Hugging Face token classifier."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from fairveil.detect.entity_types import entity_type
from fairveil.detect.transformer.checkpoint import fetch, load_tokenizer
from fairveil.detect.transformer.runtimes import load_runtime
from fairveil.errors import FairveilError
from fairveil.text.spans import PERSON

# Large enough to keep the matrix units busy, small enough to stay in the processor's cache.
_CPU_BATCH = 512
_GPU_BATCH = 16384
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


class TokenClassifier:
    """A token classifier from the hub or a folder. It must have a label for persons.

    ``kinds`` are what its labels mean to us, with persons first.
    """

    def __init__(self, name: str, *, device: str = "cpu") -> None:
        checkpoint = fetch(name)
        config = checkpoint.settings("config.json")
        labels = config.get("id2label", {})
        types = [entity_type(labels[index]) for index in sorted(labels, key=int)]
        if PERSON not in types:
            raise FairveilError(
                f"{name} has no label for persons, such as PER; name a model that was trained "
                "to find names, or train this one with 'fairveil detector train'."
            )
        self._name = name
        self.kinds = tuple(dict.fromkeys((PERSON, *filter(None, types))))
        self._label_kinds = np.equal.outer(np.array(types), self.kinds).astype(np.float32)
        self._is_multi_label = config.get("problem_type") == "multi_label_classification"
        self._tokenizer = load_tokenizer(checkpoint)
        self._before, self._after = special_ids(self._tokenizer)
        self._padding = config.get("pad_token_id") or 0
        self._window = window_size(config)
        self._budget = _CPU_BATCH if device == "cpu" else _GPU_BATCH
        self._runtime = load_runtime(checkpoint, device)

    def classify(self, passages: Sequence[Sequence[str]]) -> list[NDArray[np.float32]]:
        """Return, for each passage, the probabilities of shape (tokens, ``kinds``)."""
        pieces = split_into_pieces(self._tokenizer, passages)
        # The extra row stays zero, and answers for the tokens that have no piece.
        scores = [np.zeros((len(p.ids) + 1, len(self.kinds)), np.float32) for p in pieces]
        cut = [w for at, p in enumerate(pieces) for w in windows(at, len(p.ids), self._window)]
        for batch in length_sorted_batches([w.end - w.start + 2 for w in cut], self._budget):
            chosen = [cut[index] for index in batch]
            rows = [
                [*self._before, *pieces[w.passage].ids[w.start : w.end], *self._after]
                for w in chosen
            ]
            answers, first = self._probabilities(rows), len(self._before)
            for window, row in zip(chosen, rows, strict=True):
                shift = first - window.start
                kept = answers[window.keep.start + shift : window.keep.stop + shift]
                scores[window.passage][window.keep] = kept
                first += len(row)
        return list(map(self._per_token, scores, pieces))

    def _per_token(self, scores: NDArray[np.float32], pieces: Pieces) -> NDArray[np.float32]:
        # Our encoder learns from every piece of a word, and other models from the first alone.
        if not self._is_multi_label:
            return scores[pieces.first]
        totals = np.vstack([np.zeros_like(scores[:1]), scores.cumsum(axis=0, dtype=np.float64)])
        first = np.where(pieces.first < 0, pieces.stop, pieces.first)
        counts = np.maximum(pieces.stop - first, 1)[:, None]
        return np.asarray((totals[pieces.stop] - totals[first]) / counts, np.float32)

    def _probabilities(self, rows: list[list[int]]) -> NDArray[np.float32]:
        mask = pad([[1] * len(row) for row in rows], 0).astype(np.int32)
        logits = self._runtime.logits(pad(rows, self._padding), mask)
        # No threshold is below NaN, so every name would stay.
        if not np.isfinite(logits).all():
            raise FairveilError(
                f"{self._name} gives scores that are not numbers: its weights are damaged, or "
                "were trained with too high a learning rate."
            )
        if self._is_multi_label:
            return np.asarray((0.5 + 0.5 * np.tanh(logits / 2)) @ self._label_kinds)
        weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True) @ self._label_kinds)
