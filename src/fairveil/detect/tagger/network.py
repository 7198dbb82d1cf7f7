"""The tagger as a torch module, for training. `tagger.py` runs its weights on numpy."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fairveil.detect.batch import Batch
from fairveil.detect.tagger import features
from fairveil.detect.tagger.lexicon import COUNT_COLUMNS, Lexicon, WordTable
from fairveil.detect.tagger.tagger import OUTPUTS
from fairveil.detect.tagger.weights import Weights

DILATIONS = (1, 2, 4, 1, 8)
_WIDTH = 128
_EMBEDDING_WIDTH = 48
_SHAPE_WIDTH = 16
_MIX_WIDTH = 256


class Inputs(NamedTuple):
    """`Features` as tensors, then each token's form and how many tokens its text has around it."""

    words: Tensor
    grams: Tensor
    gram_counts: Tensor
    shapes: Tensor
    counts: Tensor
    usage: Tensor
    foreign: Tensor
    context: Tensor
    types: Tensor
    before: Tensor
    after: Tensor


class Network(nn.Module):
    def __init__(
        self,
        lexicon: Lexicon,
        word_keys: NDArray[np.uint32],
        gram_buckets: int,
        dilations: tuple[int, ...] = DILATIONS,
        outputs: int = len(OUTPUTS),
    ) -> None:
        super().__init__()
        self._lexicon, self._dilations = lexicon, dilations
        self._vocabulary = WordTable(word_keys, np.arange(len(word_keys) + 1))
        self.words = nn.Embedding(len(word_keys) + 1, _EMBEDDING_WIDTH)
        self.grams = nn.EmbeddingBag(gram_buckets, _EMBEDDING_WIDTH, mode="sum")
        self.shapes = nn.Embedding(features.SHAPES, _SHAPE_WIDTH)
        self.casings = nn.Embedding(features.CONTEXTS, _WIDTH)
        known = features.COUNT_WIDTH + 2 * features.USAGE_WIDTH + features.FOREIGN_WIDTH
        self.mix = nn.Linear(2 * _EMBEDDING_WIDTH + _SHAPE_WIDTH + known, _MIX_WIDTH)
        self.project = nn.Linear(_MIX_WIDTH, _WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in dilations)
        self.output = nn.Linear(_WIDTH, outputs)

    @classmethod
    def from_weights(cls, weights: Weights) -> "Network":
        grams, outputs = (len(weights.parameters[f"{name}.weight"]) for name in ("grams", "output"))
        network = cls(weights.lexicon, weights.word_keys, grams, weights.dilations, outputs)
        network.load_state_dict({n: torch.from_numpy(p) for n, p in weights.parameters.items()})
        return network

    def to_weights(self, rehearsal: tuple[str, ...]) -> Weights:
        parameters = {name: tensor.numpy().copy() for name, tensor in self.state_dict().items()}
        return Weights(self._lexicon, self._vocabulary.keys, self._dilations, parameters, rehearsal)

    def read(self, batch: Batch) -> Inputs:
        found = features.extract(batch, self._lexicon, self.grams.num_embeddings)
        words = self._vocabulary.rows(found.keys)
        if self.training:
            found, words = self._forget_some(found, words)
        at = np.arange(len(batch))
        of_forms = found.grams, found.gram_counts, found.shapes, found.counts, found.usage
        of_tokens = found.context, batch.types, at - batch.first, batch.stop - at - 1
        return Inputs(*map(torch.from_numpy, (words, *of_forms, found.foreign, *of_tokens)))

    def forward(self, inputs: Inputs) -> Tensor:
        """Return logits of shape (tokens, `OUTPUTS`)."""
        counts = inputs.gram_counts
        spelled = self.grams(inputs.grams, counts.cumsum(0) - counts)
        parts = [
            self._drop(self.words(inputs.words), 0.2),
            self._drop(spelled / counts.sqrt()[:, None], 0.2),
            self.shapes(inputs.shapes),
            inputs.counts,
            self._drop(inputs.usage, 0.1),
            inputs.foreign,
        ]
        vectors = self.project(self.mix(torch.hstack(parts)).relu())
        hidden = self._drop(vectors, 0.05).index_select(0, inputs.types)
        hidden = hidden + self.casings(inputs.context)
        for layer, dilation in zip(self.layers, self._dilations, strict=True):
            left = hidden.roll(dilation, 0) * (inputs.before >= dilation)[:, None]
            right = hidden.roll(-dilation, 0) * (inputs.after >= dilation)[:, None]
            hidden = hidden + layer(torch.hstack([left, hidden, right])).relu()
        logits: Tensor = self.output(hidden)
        return logits

    def _drop(self, values: Tensor, share: float) -> Tensor:
        return nn.functional.dropout(values, share, self.training)

    def _forget_some(
        self, found: features.Features, words: NDArray[np.int64]
    ) -> tuple[features.Features, NDArray[np.int64]]:
        """Hide what the lexicon knows of some rare words.

        The lexicon was counted on the training text, so without this no word would be as strange
        to the network as the names and places in users' text are.
        """
        columns = len(COUNT_COLUMNS)
        frequency = np.hstack([found.counts[:, 2:columns], found.foreign[:, :4]]).max(axis=1)
        draws = torch.rand(3, len(words)).numpy()
        unread = draws[0] < 0.3 * np.clip(1.2 - frequency, 0, 1)
        unlisted = draws[1] < 0.12 * np.clip(1.2 - frequency, 0, 1)
        is_list_column = np.arange(features.COUNT_WIDTH) % columns < 2
        hidden = np.where(is_list_column, unlisted[:, None], unread[:, None])
        unlearnt = unread | (draws[2] < 0.3 * np.clip(1.3 - frequency, 0, 1))
        forgotten = replace(
            found,
            counts=found.counts * ~hidden,
            usage=found.usage * ~unread[:, None],
            foreign=found.foreign * ~(unlisted | (draws[0] < 0.15 * (1.2 - frequency)))[:, None],
        )
        return forgotten, np.where(unlearnt, len(self._vocabulary.keys), words)
