"""Train the tagger anew in several ways, on a CPU: ``python -m recipes.ablation DATA WORK``.

Each variant becomes a folder of WORK that the benchmarks take as a detector. One that is there is
not trained again.
"""

import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
import typer

from fairveil.detect.tagger.network import Network
from fairveil.detect.tagger.weights import FILE_NAME, load_weights
from recipes import passages, tagger
from recipes.mixture import RARE_PLACES, SHARES, Mixture

_SHARD_TOKENS = 100_000
_RATE = 3e-3
_WITHOUT_FRAMES = {
    language: re.sub(r"(frames|forms|texts) [\d.]+", r"\1 0", shares)
    for language, shares in SHARES.items()
}


class Variant(NamedTuple):
    shares: Mapping[str, str] = SHARES
    places: float = RARE_PLACES
    is_taught: bool = False
    length: int = 1
    seed: int = 0


VARIANTS = {
    "base": Variant(),
    "same-places": Variant(places=0),
    "no-frames": Variant(shares=_WITHOUT_FRAMES),
    "taught": Variant(is_taught=True),
    "other-seed": Variant(seed=1),
    "longer": Variant(length=3),
    "full": Variant(is_taught=True, length=9),
}


def ablate(data: Path, work: Path, steps: int = 1200) -> None:
    """Train on the corpora in DATA. 1,200 steps read 3.7 million tokens."""
    work.mkdir(parents=True, exist_ok=True)
    mixture, start = Mixture(data, Random(0)), work / "untrained.npz"
    if not start.exists():
        tagger.save(tagger.untrained(data, mixture), start)
    for name, variant in VARIANTS.items():
        if not (work / name / FILE_NAME).exists():
            network = Network.from_weights(load_weights(start))
            train(network, variant, mixture, data, steps)
            (work / name).mkdir(exist_ok=True)
            tagger.save(network.to_weights(()), work / name / FILE_NAME)


def train(network: Network, variant: Variant, mixture: Mixture, data: Path, steps: int) -> None:
    random, taught = mixture.reseed(variant.seed), []
    torch.manual_seed(variant.seed)
    if variant.is_taught:
        shard = passages.unlabelled(data, _SHARD_TOKENS, variant.seed)
        taught = tagger.taught_by_encoder(map(shard, range(passages.SHARDS)))
    samples = mixture.stream(variant.shares, variant.places)
    shards = (passages.shard_of(samples, _SHARD_TOKENS, random) for _ in count())
    stream = tagger.mixed(shards, taught, random)
    tagger.train_on_cpu(network, stream, variant.length * steps, _RATE)


if __name__ == "__main__":
    typer.run(ablate)
