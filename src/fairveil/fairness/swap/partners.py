"""Give each given name a partner of the other gender and the same origin."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from fairveil.fairness.swap.origins import Origin, name_key, origin_of, origins
from fairveil.fairness.swap.word_classes import word_class
from fairveil.languages import language

Sex = Literal["female", "male"]
_LONGEST_STEM = 6


class Partner(NamedTuple):
    name: str
    replaces: Sex


@cache
def partners() -> dict[str, Partner]:
    """Map names' keys to partners. If A's partner is B, then B's is A.

    The commonest names are paired in origins.toml, so that their partners are common too. The
    rest are paired within each language's pools, by how they begin.
    """
    table: dict[str, Partner] = {}

    def enter(male: str, female: str) -> None:
        table[name_key(male)] = Partner(female, "male")
        table[name_key(female)] = Partner(male, "female")

    def single(origin: Origin, sex: Sex) -> list[str]:
        return [name for name in _more_names(origin, sex) if name_key(name) not in table]

    for origin in origins().values():
        for male, female in zip(origin.male, origin.female, strict=True):
            enter(male, female)
    for origin in origins().values():
        for male, female in _pair_up(single(origin, "male"), single(origin, "female")):
            enter(male, female)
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
