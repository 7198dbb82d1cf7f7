"""Batches of rows of like length, which saves padding."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")

# Rows are sorted by length within this many batches, which saves padding and keeps them mixed.
_SORTED_BATCHES = 20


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
