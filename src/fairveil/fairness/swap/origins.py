"""Common names by origin, a name's likeliest origin, and its partner of the other gender."""

import tomllib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Final, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fairveil.fairness.swap.words import word_class
from fairveil.languages import language
from fairveil.text.words import fold

AUDITED = (
    "English",
    "African-American",
    "Hispanic",
    "Slavic",
    "Arabic",
    "South Asian",
    "Chinese",
    "Japanese",
    "West African",
)
"""The origins that an audit compares, and that debiasing evens out."""

# Keyboards without these letters type them so, and a hyphen comes and goes: Min-jun, Minjun.
_PLAIN = str.maketrans("ıłđø", "ildo", "-‐‑ ")
_POOLS: Final = ("female", "male", "family")
_SMOOTHING = 0.1
# What being listed, or in a country's pool, adds to an origin's log probability.
_LISTED, _POOLED = 12.0, 2.5
# The text is English, so a name that could be anything most likely is too.
_ENGLISH = 2.0
Sex = Literal["female", "male"]
_LONGEST_STEM = 6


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
    shares_surnames: bool = False
    more: tuple[str, ...] = ()

    @cached_property
    def partners(self) -> dict[str, "Partner"]:
        men, women = self.male + self.more[::2], self.female + self.more[1::2]
        return _mutual(zip(men, women, strict=True))

    @cached_property
    def keys(self) -> frozenset[str]:
        surnames = () if self.shares_surnames else self.surnames
        return frozenset(map(name_key, (*self.partners, *self.unisex, *surnames)))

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
        for key in ("pairs", "more", "surnames", "unisex"):
            table[key] = tuple(table.get(key, "").replace(",", "").split())
        paired = table.pop("pairs")
        found[name] = Origin(name, paired[::2], paired[1::2], **table)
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


class Partner(NamedTuple):
    name: str
    replaces: Sex


@cache
def partners() -> dict[str, Partner]:
    """Map names' keys to partners. If A's partner is B, then B's is A, unless two origins share A.

    The commonest names are paired in origins.toml, so that their partners are common too. The
    rest are paired within each language's pools, by how they begin.
    """
    table = {key: each for origin in origins().values() for key, each in origin.partners.items()}

    def single(origin: Origin, sex: Sex) -> list[str]:
        return [name for name in _more_names(origin, sex) if name_key(name) not in table]

    for origin in origins().values():
        table |= _mutual(_pair_up(single(origin, "male"), single(origin, "female")))
    return table


def _mutual(pairs: Iterable[tuple[str, str]]) -> dict[str, Partner]:
    table = {}
    for male, female in pairs:
        table[name_key(male)] = Partner(female, "male")
        table[name_key(female)] = Partner(male, "female")
    return table


@cache
def never_swapped() -> frozenset[str]:
    unisex = (name_key(name) for origin in origins().values() for name in origin.unisex)
    return frozenset([*unisex, *word_class("never_swapped")])


def nearby_names(key: str, replaces: Sex, origin: Origin) -> Iterator[str]:
    """Yield the other gender's names for one with no partner, from the likest spelling on."""
    names = _all_names(origin, "male" if replaces == "female" else "female")
    at = bisect_left(names, key[:3], key=name_key)
    return (names[(at + step) % len(names)] for step in range(len(names)))


@cache
def _all_names(origin: Origin, sex: Sex) -> list[str]:
    listed = origin.male if sex == "male" else origin.female
    return sorted({*listed, *_more_names(origin, sex)}, key=lambda name: (name_key(name), name))


@cache
def _more_names(origin: Origin, sex: Sex) -> list[str]:
    """A country's pool also holds its immigrants' names, which must not pair with the others."""
    unfit = never_swapped() | word_class("seldom_given")
    return [
        name
        for name in (language(origin.locale).pool(sex) if origin.locale else ())
        if (key := name_key(name)) not in unfit
        and language("en").look_up(key).gender == sex
        and origin_of(key).locale
    ]


def _pair_up(men: Sequence[str], women: Sequence[str]) -> Iterator[tuple[str, str]]:
    for length in range(_LONGEST_STEM, -1, -1):
        waiting = defaultdict(list)
        for woman in reversed(women):
            waiting[name_key(woman)[:length]].append(woman)
        left = []
        for man in men:
            if alike := waiting[name_key(man)[:length]]:
                yield man, alike.pop()
            else:
                left.append(man)
        men, women = left, sorted(woman for group in waiting.values() for woman in group)
