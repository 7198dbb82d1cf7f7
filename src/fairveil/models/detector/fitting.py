"""Train the tagger on a stream of examples."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch

from fairveil.detect.batch import Batch
from fairveil.detect.entity_types import IDENTIFIER
from fairveil.detect.tagger.network import Inputs, Network
from fairveil.detect.tagger.tagger import OUTPUTS
from fairveil.models.detector.examples import Example
from fairveil.models.training.loop import optimise
from fairveil.text.spans import ORGANISATION, PERSON, PLACE

BATCH_TOKENS = 2048
_OUTPUT_WEIGHTS = {PERSON: 1.0, IDENTIFIER: 0.7, PLACE: 0.3, ORGANISATION: 0.3, "capitalised": 0.2}
_WEIGHTS = torch.tensor([_OUTPUT_WEIGHTS.get(name, 0.15) for name in OUTPUTS])


def fit(
    network: Network,
    examples: Iterator[Example],
    *,
    steps: int,
    rate: float,
    on_progress: Callable[[int, int], None],
) -> None:
    """Train on an endless stream. ``on_progress`` takes the steps done and the steps due."""
    losses = (loss(network, *batch) for batch in batches(network, examples, BATCH_TOKENS))
    optimise(network, losses, steps=steps, rate=rate, on_progress=on_progress, weight_decay=0.05)


def batches(
    network: Network, examples: Iterable[Example], tokens: int
) -> Iterator[tuple[Inputs, torch.Tensor]]:
    """Yield the inputs and the targets of about ``tokens`` at a time."""
    chosen: list[Example] = []
    flat: Example = []
    for example in examples:
        chosen.append(example)
        flat += example
        if len(flat) >= tokens:
            is_joined = np.array([token.is_joined for token in flat])
            batch = Batch([[token.form for token in each] for each in chosen], is_joined)
            targets = np.array([token.targets for token in flat], dtype=np.float32)
            yield network.read(batch), torch.from_numpy(targets)
            chosen, flat = [], []


def loss(network: Network, inputs: Inputs, targets: torch.Tensor) -> torch.Tensor:
    weights = _WEIGHTS[: targets.shape[1]].to(targets.device, non_blocking=True)
    total = torch.nn.functional.binary_cross_entropy_with_logits(
        network(inputs),
        targets.nan_to_num(),
        weight=~targets.isnan() * weights,
        reduction="sum",
    )
    return total / len(targets)
