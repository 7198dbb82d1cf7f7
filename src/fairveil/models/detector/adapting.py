"""Adapt a tagger to the user's labelled text."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import numpy as np
import torch

from fairveil.detect.batch import Batch, Floats
from fairveil.detect.entity_types import IDENTIFIER, IDENTIFIER_TYPES
from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.tagger import NAME_OUTPUTS, OUTPUTS, Tagger
from fairveil.detect.tagger.weights import Weights
from fairveil.models.datasets.labelled import Labelled
from fairveil.models.detector.examples import Example, targets_of, to_example
from fairveil.models.detector.fitting import BATCH_TOKENS, fit
from fairveil.models.detector.noise import roughen
from fairveil.text.words import Tokens, tokenize

# A few hundred sentences are less than one step, and would change nothing.
_FEWEST_STEPS_AN_EPOCH = 10
_LONGEST_EXAMPLE = 200
# For each of the user's tokens.
_REHEARSED_TOKENS = 0.4


def adapt(
    weights: Weights,
    labelled: Sequence[Labelled],
    kinds: Sequence[str],
    *,
    epochs: int,
    rate: float,
    seed: int,
    on_progress: Callable[[int, int], None],
) -> Weights:
    """Return the weights after more training. ``on_progress`` takes the steps done and due."""
    torch.manual_seed(seed)
    tagger = Tagger(weights)
    examples = [
        whole[start : start + _LONGEST_EXAMPLE]
        for whole in (_with_own_labels(text, kinds, tagger) for text in labelled)
        for start in range(0, len(whole), _LONGEST_EXAMPLE)
    ]
    known = list(map(tokenize, weights.rehearsal))
    rehearsal = list(map(to_example, known, _as_tagged(known, tagger)))
    steps = epochs * max(_FEWEST_STEPS_AN_EPOCH, sum(map(len, examples)) // BATCH_TOKENS)
    network = Network.from_weights(weights)
    stream = _stream(examples, rehearsal, Random(seed))
    fit(network, stream, steps=steps, rate=rate, on_progress=on_progress)
    return network.to_weights(weights.rehearsal)


def _as_tagged(texts: list[Tokens], tagger: Tagger) -> list[Floats]:
    """Return the tagger's own opinions on each text."""
    batch = Batch.of(texts)
    return np.split(tagger.own_outputs(batch), batch.bounds[1:-1])


def _with_own_labels(labelled: Labelled, kinds: Sequence[str], tagger: Tagger) -> Example:
    """Take ``kinds`` from the labels, and the other outputs from the tagger."""
    tokens = tokenize(labelled.text)
    [targets] = _as_tagged([tokens], tagger)
    is_current = targets.shape[1] == len(OUTPUTS)
    for kind in kinds:
        if (column := OUTPUTS.index(kind)) < NAME_OUTPUTS or is_current:
            targets[:, column] = targets_of(labelled, tokens, kind)
    if is_current and not set(kinds).isdisjoint(IDENTIFIER_TYPES):
        each = targets[:, list(map(OUTPUTS.index, IDENTIFIER_TYPES))]
        targets[:, OUTPUTS.index(IDENTIFIER)] = each.sum(axis=1).clip(max=1)
    return to_example(tokens, targets)


def _stream(examples: list[Example], rehearsal: list[Example], random: Random) -> Iterator[Example]:
    owed = 0.0
    while True:
        for example in random.sample(examples, len(examples)):
            yield roughen(example, random)
            owed += _REHEARSED_TOKENS * len(example)
            while owed > 0:
                old = random.choice(rehearsal)
                owed -= len(old)
                yield roughen(old, random)
