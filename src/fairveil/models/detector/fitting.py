"""Train the tagger on a stream of examples."""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from fairveil.detect.batch import Batch
from fairveil.detect.entity_types import IDENTIFIER
from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.tagger import OUTPUTS
from fairveil.models.detector.examples import Example
from fairveil.models.training.loop import optimise
from fairveil.text.spans import ORGANISATION, PERSON, PLACE

BATCH_TOKENS = 2048
_OUTPUT_WEIGHTS = {PERSON: 1.0, IDENTIFIER: 0.7, PLACE: 0.3, ORGANISATION: 0.3, "capitalised": 0.2}
_USUAL_WEIGHT = 0.15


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
    outputs = OUTPUTS[: network.output.out_features]
    weights = torch.tensor([_OUTPUT_WEIGHTS.get(name, _USUAL_WEIGHT) for name in outputs])
    while True:
        chosen, size = [], 0
        while size < BATCH_TOKENS:
            chosen.append(next(examples))
            size += len(chosen[-1])
        is_joined = np.array([token.is_joined for example in chosen for token in example])
        logits = network(Batch([[token.form for token in each] for each in chosen], is_joined))
        rows = [token.targets for example in chosen for token in example]
        targets = torch.from_numpy(np.array(rows, dtype=np.float32))
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            logits.float(), targets.nan_to_num(), weight=~targets.isnan() * weights, reduction="sum"
        )
        yield total / size
