"""Adapt a tagger to the user's labelled text."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

import torch

from fairveil.detect.batch import Batch
from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.tagger import OUTPUTS, Tagger
from fairveil.detect.tagger.weights import Weights
from fairveil.models.datasets.labelled import Labelled
from fairveil.models.detector.examples import UNKNOWN, Example, LabelledToken, to_example
from fairveil.models.detector.fitting import BATCH_TOKENS, fit
from fairveil.models.detector.noise import roughen
from fairveil.text.words import tokenize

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
    rehearsal = _as_tagged([tokenize(text).forms for text in weights.rehearsal], tagger)
    steps = epochs * max(_FEWEST_STEPS_AN_EPOCH, sum(map(len, examples)) // BATCH_TOKENS)
    network = Network.from_weights(weights)
    stream = _stream(examples, rehearsal, Random(seed))
    fit(network, stream, steps=steps, rate=rate, on_progress=on_progress)
    return network.to_weights(weights.rehearsal)


def _as_tagged(texts: list[list[str]], tagger: Tagger) -> list[Example]:
    """Label texts with the tagger's own opinions."""
    rows = iter(tagger.tag(Batch(texts)).tolist())
    return [
        [
            LabelledToken(form, tuple(row) if form[0].isalpha() else UNKNOWN)
            for form, row in zip(forms, rows, strict=False)
        ]
        for forms in texts
    ]


def _with_own_labels(labelled: Labelled, kinds: Sequence[str], tagger: Tagger) -> Example:
    """Take ``kinds`` from the labels, and the other outputs from the tagger."""

    def chosen(output: str, own: float, other: float) -> float:
        return own if output in kinds else other

    example = to_example(labelled, kinds, well_cased=False)
    [tagged] = _as_tagged([[token.form for token in example]], tagger)
    return [
        LabelledToken(own.form, tuple(map(chosen, OUTPUTS, own.targets, other.targets)))
        for own, other in zip(example, tagged, strict=True)
    ]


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
