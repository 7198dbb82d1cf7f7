"""Train the tagger on a stream of examples."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from fairveil.detect.batch import Batch
from fairveil.detect.tagger.network import Network
from fairveil.models.detector.examples import Example
from fairveil.models.training.loop import optimise

BATCH_TOKENS = 2048
# One for each of the tagger's outputs: persons matter most.
_OUTPUT_WEIGHTS = (1.0, 0.3, 0.3, 0.15, 0.3, 0.3, 0.1)


def fit(
    network: Network,
    examples: Iterator[Example],
    *,
    steps: int,
    rate: float,
    on_progress: Callable[[int, int], None],
) -> None:
    """Train on an endless stream. ``on_progress`` takes the steps done and the steps due."""
    losses = _losses(network, examples)
    optimise(network, losses, steps=steps, rate=rate, on_progress=on_progress, weight_decay=0.05)


def _losses(network: Network, examples: Iterator[Example]) -> Iterator[torch.Tensor]:
    weights = torch.tensor(_OUTPUT_WEIGHTS)
    while True:
        chosen, size = [], 0
        while size < BATCH_TOKENS:
            chosen.append(next(examples))
            size += len(chosen[-1])
        logits = network(Batch([[token.form for token in example] for example in chosen]))
        rows = [token.targets for example in chosen for token in example]
        targets = torch.from_numpy(np.array(rows, dtype=np.float32))
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, targets.nan_to_num(), weight=~targets.isnan() * weights, reduction="sum"
        )
        yield total / size
