"""Run the tagger on numpy. `network.py` is the same computation in torch, for training."""

import numpy as np

from fairveil.detect.batch import Batch, Floats
from fairveil.detect.entity_types import ENTITY_TYPES
from fairveil.detect.tagger.features import Features, extract
from fairveil.detect.tagger.lexicon import WordTable
from fairveil.detect.tagger.weights import Weights, load_weights

# The last two say how an editor would write the word, whatever its case in the text.
OUTPUTS = (*ENTITY_TYPES, "capitalised", "upper")
IS_PERSON, IS_CAPITALISED, IS_UPPER = map(OUTPUTS.index, ("person", "capitalised", "upper"))

# The first outputs are kinds of name: person, place, organisation and other.
NAME_OUTPUTS = 4
# Tokens at a time: few enough to stay in the processor's cache.
_BLOCK = 768


class Tagger:
    """A vector for each distinct word, then dilated residual convolutions over the tokens.

    One that was adapted with an earlier release knows only names, so the built-in one fills in.
    """

    def __init__(self, weights: Weights) -> None:
        self.lexicon = weights.lexicon
        self.reach = sum(weights.dilations)
        self._dilations = weights.dilations
        self._outputs = len(weights.parameters["output.bias"])
        self._rest = Tagger(load_weights()) if self._outputs < len(OUTPUTS) else None
        self._parameters = weights.parameters
        self._words = WordTable(weights.word_keys, weights.parameters["words.weight"])
        layers = [name.removesuffix(".bias") for name in weights.parameters if ".bias" in name]
        # Transposed once: BLAS is faster on contiguous rows.
        self._matrices = {
            layer: np.ascontiguousarray(weights.parameters[f"{layer}.weight"].T) for layer in layers
        }

    def tag(self, batch: Batch) -> Floats:
        """Return probabilities of shape (tokens, `OUTPUTS`). No text sees its neighbours."""
        if not self._rest:
            return self.own_outputs(batch)
        tags = self._rest.tag(batch)
        tags[:, :NAME_OUTPUTS] = self.own_outputs(batch)[:, :NAME_OUTPUTS]
        return tags

    def own_outputs(self, batch: Batch) -> Floats:
        logits = np.empty((len(batch), self._outputs), np.float32)
        if not len(batch):
            return logits
        features = extract(batch, self.lexicon, len(self._parameters["grams.weight"]))
        vectors = self._encode_forms(features)
        for start in range(0, len(batch), _BLOCK):
            low, high = max(0, start - self.reach), min(len(batch), start + _BLOCK + self.reach)
            hidden = vectors[batch.types[low:high]]
            hidden += self._parameters["casings.weight"][features.context[low:high]]
            hidden = self._convolve(hidden, batch, low)
            kept = hidden[start - low : start - low + _BLOCK]
            logits[start : start + _BLOCK] = self._dense(kept, "output")
        return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)

    def _encode_forms(self, features: Features) -> Floats:
        inputs = [
            self._words.look_up(features.keys),
            self._spell(features),
            self._parameters["shapes.weight"][features.shapes],
            features.counts,
            features.usage,
            features.foreign,
        ]
        return self._dense(np.maximum(self._dense(np.hstack(inputs), "mix"), 0), "project")

    def _spell(self, features: Features) -> Floats:
        """Sum each form's n-gram vectors, over the root of their number."""
        table = self._parameters["grams.weight"]
        counts = features.gram_counts
        starts = np.cumsum(counts) - counts
        spelled = np.empty((len(counts), table.shape[1]), np.float32)
        # Forms of one length make a regular array, which sums far faster than a ragged one.
        for count in np.flatnonzero(np.bincount(counts)):  # np.unique would import numpy.ma
            forms = np.flatnonzero(counts == count)
            grams = features.grams[np.arange(count)[:, None] + starts[forms]]
            spelled[forms] = table.take(grams, axis=0).sum(axis=0) / np.float32(count**0.5)
        return spelled

    def _convolve(self, block: Floats, batch: Batch, low: int) -> Floats:
        size = len(block)
        at = np.arange(size)[:, None]
        first = np.maximum(batch.first[low : low + size, None] - low, 0)
        stop = np.minimum(batch.stop[low : low + size, None] - low, size)
        # A last row of zeros stands for whatever lies outside a token's text.
        hidden = np.vstack([block, np.zeros_like(block[:1])])
        for layer, dilation in enumerate(self._dilations):
            near = at + np.array([-dilation, 0, dilation])
            near[(near < first) | (near >= stop)] = size
            change = self._dense(hidden.take(near, axis=0).reshape(size, -1), f"layers.{layer}")
            hidden[:size] += np.maximum(change, 0, out=change)
        return hidden[:size]

    def _dense(self, inputs: Floats, name: str) -> Floats:
        outputs = inputs @ self._matrices[name]
        outputs += self._parameters[f"{name}.bias"]
        return outputs
