"""Common names by origin, and the likeliest origin of a name that is not among them."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from fairveil.languages import language
from fairveil.text.words import fold

# Keyboards without these letters type them so, and a hyphen comes and goes: Min-jun, Minjun.
_PLAIN = str.maketrans("ıłđø", "ildo", "-‐‑ ")
_POOLS: Final = ("female", "male", "family")
_SMOOTHING = 0.1
# What being listed, or in a country's pool, adds to an origin's log probability.
_LISTED, _POOLED = 12.0, 2.5
# The text is English, so a name that could be anything most likely is too.
_ENGLISH = 2.0


@dataclass(frozen=True, eq=False)
class Origin:
    """``male[i]`` and ``female[i]`` replace each other. origins.toml explains the rest."""

    name: str
    male: tuple[str, ...]
    female: tuple[str, ...]
    surnames: tuple[str, ...]
    unisex: tuple[str, ...] = ()
    locale: str | None = None
    surname_first: bool = False

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(map(name_key, (*self.male, *self.female, *self.unisex, *self.surnames)))

    @cached_property
    def pool_keys(self) -> frozenset[str]:
        pools = [language(self.locale).pool(kind) for kind in _POOLS] if self.locale else []
        return frozenset(map(name_key, chain(*pools)))

    @cached_property
    def surname_keys(self) -> frozenset[str]:
        return frozenset(map(name_key, self.surnames))


def name_key(name: str) -> str:
    return fold(name).translate(_PLAIN)


@cache
def origins() -> Mapping[str, Origin]:
    tables = tomllib.loads(Path(__file__).with_name("origins.toml").read_text("utf-8"))
    found = {}
    for name, table in tables.items():
        paired = table.pop("pairs").replace(",", "").split()
        table |= {key: tuple(table.get(key, "").split()) for key in ("surnames", "unisex")}
        found[name] = Origin(name, tuple(paired[::2]), tuple(paired[1::2]), **table)
    return found


@lru_cache(maxsize=1 << 14)
def origin_of(*keys: str) -> Origin:
    """Return the likeliest origin of a name whose words have these keys, by naive Bayes."""
    known, (rows, weights) = list(origins().values()), _model()
    scores = weights[[rows.get(each, -1) for key in keys for each in _sequences(key)]].sum(axis=0)
    scores += [_LISTED * len(origin.keys.intersection(keys)) for origin in known]
    scores += [_POOLED * len(origin.pool_keys.intersection(keys)) for origin in known]
    scores[list(origins()).index("English")] += _ENGLISH
    return known[int(scores.argmax())]


@cache
def _model() -> tuple[dict[str, int], NDArray[np.float64]]:
    """Return each sequence's row, and log probabilities of shape (sequences + 1, origins)."""
    counts = []
    for origin in origins().values():
        keys = origin.keys | origin.pool_keys
        counts.append(Counter(each for key in keys for each in _sequences(key)))
    rows = {each: row for row, each in enumerate(sorted(set().union(*counts)))}
    table = np.array([[count[each] for count in counts] for each in (*rows, "")]) + _SMOOTHING
    # A letter stands in several sequences, and must not count as several witnesses.
    return rows, np.log(table / table.sum(axis=0)) / 2


def _sequences(key: str) -> Iterator[str]:
    padded = f"^{key}$"
    return (padded[at : at + size] for size in (2, 3) for at in range(len(padded) - size + 1))
