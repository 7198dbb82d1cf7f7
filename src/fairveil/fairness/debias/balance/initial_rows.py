"""A first guess at one row for a profession of several pieces."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from fairveil.fairness.debias.balance.frames import FrameEncoder
from fairveil.fairness.debias.balance.runner import FrameRunner
from fairveil.fairness.debias.forms import Form

_NEIGHBOURS = 10
_NEIGHBOURS_SHARE = 0.4
# A mean of rows is shorter than any of them, so it is stretched to nearly the usual distance.
_RADIUS_SHARE = 0.9


def initial_rows(
    runner: FrameRunner,
    encoder: FrameEncoder,
    table: Tensor,
    forms: Sequence[Form],
    frames: list[str],
) -> Tensor:
    """Blend each form's pieces with the words that the model puts beside it.

    The pieces alone mislead: those of "plumber" say nothing of pipes.
    """
    outputs = runner.read(
        [encoder.fill(frame, f.text, f.pieces) for f in forms for frame in frames]
    )
    predictions = torch.cat([output.log_probabilities for output in outputs]).exp()
    weights, words = predictions.view(len(forms), len(frames), -1).mean(1).topk(_NEIGHBOURS)
    neighbours = (normalize(weights, p=1)[..., None] * table[words]).sum(1)
    pieces = torch.stack([table[list(form.pieces)].mean(0) for form in forms])
    centre = table.mean(0)
    blend = torch.lerp(
        normalize(pieces - centre), normalize(neighbours - centre), _NEIGHBOURS_SHARE
    )
    radius: Tensor = (table - centre).norm(dim=1).median()
    return centre + _RADIUS_SHARE * radius * normalize(blend)
