"""Batches of rows of like length, which saves padding, and the optimisation loop."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import TypeVar

import torch

T = TypeVar("T")

# Rows are sorted by length within this many batches, which saves padding and keeps them mixed.
_SORTED_BATCHES = 20
_WARM_UP_SHARE = 0.06


def chunks(items: Sequence[T], size: int) -> list[list[T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def length_grouped_batches(
    lengths: Sequence[int], size: int, epochs: int, random: Random
) -> list[list[int]]:
    """Return the numbers of the rows in each batch, epoch after epoch."""
    batches = []
    for _ in range(epochs):
        shuffled, epoch = random.sample(range(len(lengths)), len(lengths)), []
        for group in chunks(shuffled, size * _SORTED_BATCHES):
            epoch += chunks(sorted(group, key=lengths.__getitem__), size)
        random.shuffle(epoch)
        batches += epoch
    return batches


def mixed_batches(
    lengths: Sequence[int], budget: int, on_share: Callable[[float], None]
) -> Iterator[list[int]]:
    """Yield each row's number once, in batches of at most ``budget`` with their padding.

    Short and long batches are mixed, so that the share done, which ``on_share`` gets after each,
    is also the share of the time.
    """
    batches: list[list[int]] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[row] > budget:
            batches.append([])
        batches[-1].append(row)
    Random(0).shuffle(batches)
    done, due = 0, sum(lengths) + len(lengths)
    for batch in batches:
        yield batch
        done += sum(lengths[row] + 1 for row in batch)
        on_share(done / due)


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
