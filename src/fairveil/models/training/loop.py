"""The optimisation loop."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import torch

from fairveil.models.training.batching import T, chunks

_WARM_UP_SHARE = 0.06


def optimise(
    model: torch.nn.Module,
    losses: Iterable[torch.Tensor | Iterable[torch.Tensor]],
    *,
    steps: int,
    rate: float,
    on_progress: Callable[[int, int], None] = lambda done, due: None,
    weight_decay: float = 0.01,
    has_dropout: bool = True,
) -> None:
    """Take an AdamW step on each of ``steps`` losses, at a rate that rises and then falls to zero.

    A loss may come as parts that add up to it, so that memory holds one part's graph at a time.
    ``on_progress`` takes the steps done and the steps due.
    """
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(
        parameters, lr=rate, betas=(0.9, 0.99), weight_decay=weight_decay, fused=True
    )
    warm_up = max(1, round(_WARM_UP_SHARE * steps))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, (steps - step) / max(1, steps - warm_up))
    )
    model.train(has_dropout)
    for step, loss in enumerate(islice(losses, steps), 1):
        optimiser.zero_grad()
        for part in [loss] if isinstance(loss, torch.Tensor) else loss:
            torch.autograd.backward(part)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
        on_progress(step, steps)
    model.eval()


def in_parts(
    batches: Iterable[Sequence[T]], size: int, total_loss: Callable[[list[T]], torch.Tensor]
) -> Iterator[Iterator[torch.Tensor]]:
    """Yield each batch's mean loss in parts of ``size`` rows, for `optimise`."""
    for batch in batches:
        yield (total_loss(part) / len(batch) for part in chunks(batch, size))
