"""The text that all three models learn from: drawn once, and kept in files of a handy size."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import TypeVar

import numpy as np

from fairveil.detect.entity_types import ENTITY_TYPES
from fairveil.text.words import tokenize
from recipes import corpora
from recipes.mixture import Mixture
from recipes.samples import Sample

T = TypeVar("T")

SHARDS = 64
_LONGEST = 120


@dataclass(frozen=True, slots=True)
class Shard:
    """Passages as one run of tokens. Passage ``n`` is ``bounds[n]:bounds[n + 1]``.

    ``spelled`` is as in `Tokens.passage`. ``labels`` has the `ENTITY_TYPES`, and NaN where nothing
    is known. ``is_cased`` tells that a token's capitals are an editor's.
    """

    spelled: list[str]
    is_joined: np.ndarray
    is_cased: np.ndarray
    labels: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, passages: Iterable[list[Sample]], random: Random) -> "Shard":
        spelled, is_joined, is_cased, labels, bounds = [], [], [], [], [0]
        for passage in passages:
            for sample in passage:
                tokens = tokenize(sample.text)
                if len(spelled) - bounds[-1] + len(tokens) > _LONGEST and len(spelled) > bounds[-1]:
                    bounds.append(len(spelled))
                elif len(spelled) > bounds[-1] and random.random() < 0.4:
                    spelled.append("\n")
                    is_joined.append(True)
                    is_cased.append(False)
                    labels.append(np.zeros((1, len(ENTITY_TYPES)), np.float16))
                spelled += tokens.passage(tokens.forms)
                is_joined += map(tokens.touches_previous, range(len(tokens)))
                is_cased += [sample.is_cased] * len(tokens)
                labels.append(sample.targets(tokens).astype(np.float16))
            bounds.append(len(spelled))
        flags = np.array(is_joined), np.array(is_cased)
        return cls(spelled, *flags, np.concatenate(labels), np.unique(bounds))

    @classmethod
    def load(cls, file: Path) -> "Shard":
        return pickle.loads(file.read_bytes())

    def passages(self) -> Iterator[tuple[int, int]]:
        return pairwise(self.bounds.tolist())


def shard_files(work: Path, sort: str) -> list[Path]:
    """``sort`` is "labelled" or "unlabelled"."""
    return [work / "passages" / f"{sort}.{number}.pickle" for number in range(SHARDS)]


def draw(data: Path, work: Path, tokens: int, seed: int) -> None:
    """Write about ``tokens`` of labelled text, and all the unlabelled text once."""
    (work / "passages").mkdir(parents=True, exist_ok=True)
    for sort, source in ("labelled", _labelled), ("unlabelled", unlabelled):
        files = shard_files(work, sort)
        if due := [number for number, file in enumerate(files) if not file.exists()]:
            write = partial(_write, source(data, tokens // SHARDS, seed), files)
            list(in_parallel(write, due))


def _write(source: Callable[[int], Shard], files: list[Path], number: int) -> None:
    unfinished = files[number].with_suffix(".new")
    unfinished.write_bytes(pickle.dumps(source(number)))
    unfinished.replace(files[number])


def _labelled(data: Path, tokens: int, seed: int) -> Callable[[int], Shard]:
    mixture = Mixture(data, Random(seed))

    def shard(number: int) -> Shard:
        random = mixture.reseed(seed * SHARDS + number)
        return shard_of(mixture.stream(), tokens, random)

    return shard


def shard_of(samples: Iterator[Sample], tokens: int, random: Random) -> Shard:
    """Return about ``tokens`` of the next ``samples``."""

    def passages() -> Iterator[list[Sample]]:
        characters = 0
        while characters < 4 * tokens:
            # Users' texts run on from one sentence into the next, and most corpora do not.
            [count] = random.choices((1, 2, 4), (72, 21, 7))
            passage = [next(samples) for _ in range(count)]
            characters += sum(len(sample.text) for sample in passage)
            yield passage

    return Shard.of(passages(), random)


def unlabelled(data: Path, tokens: int, seed: int) -> Callable[[int], Shard]:
    paragraphs = list(corpora.unlabelled(data))

    def shard(number: int) -> Shard:
        random = Random(seed * SHARDS + number)
        passages = (
            [piece]
            for paragraph in paragraphs[number::SHARDS]
            for piece in paragraph.sentences(random.choice((40, 120, 240)))
        )
        return Shard.of(passages, random)

    return shard


_task: Callable


def in_parallel(task: Callable[..., T], items: Iterable) -> Iterator[T]:
    """Yield ``task`` of each item in turn, computed on all cores.

    The workers are forked, so that they share what ``task`` holds without a copy.
    """
    global _task
    _task = task
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    with get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        yield from pool.imap(_run, items)


def _run(item: object) -> object:
    return _task(item)


def endlessly(shards: Iterable[list[T]], random: Random) -> Iterator[T]:
    """Yield the batches of all ``shards`` in a new order, again and again."""
    batches = list(chain.from_iterable(shards))
    while batches:
        yield from random.sample(batches, len(batches))
