"""Label each token of a passage with a Hugging Face token classifier."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fairveil.detect.entity_types import entity_type
from fairveil.detect.transformer.checkpoint import fetch
from fairveil.detect.transformer.pieces import (
    Pieces,
    length_sorted_batches,
    pad,
    special_ids,
    split_into_pieces,
    window_size,
    windows,
)
from fairveil.detect.transformer.runtimes import load_runtime
from fairveil.detect.transformer.tokenizer import load_tokenizer
from fairveil.errors import FairveilError
from fairveil.text.spans import PERSON

# Large enough to keep the matrix units busy, small enough to stay in the processor's cache.
_CPU_BATCH = 512
_GPU_BATCH = 16384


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
            for window, row in zip(chosen, self._probabilities(rows), strict=True):
                shift = len(self._before) - window.start
                kept = row[window.keep.start + shift : window.keep.stop + shift]
                scores[window.passage][window.keep] = kept
        return list(map(self._per_token, scores, pieces))

    def _per_token(self, scores: NDArray[np.float32], pieces: Pieces) -> NDArray[np.float32]:
        # Our reader learns from every piece of a word, and other models from the first alone.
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
