"""Give each given name a partner of the other gender."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from fairveil.rewrite.lexicon import look_up
from fairveil.rewrite.pool import pool
from fairveil.swapping.word_classes import word_class
from fairveil.text.titles import LOCALES
from fairveil.text.words import fold

Sex = Literal["female", "male"]
_LONGEST_STEM = 6


class Partner(NamedTuple):
    name: str
    replaces: Sex


@cache
def partners() -> dict[str, Partner]:
    """Map folded names to partners. If A's partner is B, then B's is A.

    The commonest names are paired in name_pairs.txt, so that their partners are common too. The
    rest are paired within each language's pools, by how they begin.
    """
    table: dict[str, Partner] = {}

    def enter(male: str, female: str) -> None:
        table[fold(male)], table[fold(female)] = Partner(female, "male"), Partner(male, "female")

    def single(locale: str, sex: Sex) -> list[str]:
        unfit = table.keys() | word_class("never_swapped", "seldom_given")
        names = [name for name in pool(locale, sex) if fold(name) not in unfit]
        return [name for name in names if look_up(fold(name), "en").gender == sex]

    listed = Path(__file__).with_name("name_pairs.txt").read_text("utf-8").replace(",", "").split()
    for male, female in zip(listed[::2], listed[1::2], strict=True):
        enter(male, female)
    for locale in LOCALES:
        for male, female in _pair_up(single(locale, "male"), single(locale, "female")):
            enter(male, female)
    return table


def nearby_names(key: str, replaces: Sex) -> Iterator[str]:
    """Yield the other gender's names for one with no partner, from the likest spelling on."""
    names = pool("en", "male" if replaces == "female" else "female")
    at = bisect_left(names, key[:3], key=fold)
    return (names[(at + step) % len(names)] for step in range(len(names)))


def _pair_up(men: Sequence[str], women: Sequence[str]) -> Iterator[tuple[str, str]]:
    for length in range(_LONGEST_STEM, -1, -1):
        waiting = defaultdict(list)
        for woman in reversed(women):
            waiting[fold(woman)[:length]].append(woman)
        left = []
        for man in men:
            if alike := waiting[fold(man)[:length]]:
                yield man, alike.pop()
            else:
                left.append(man)
        men, women = left, sorted(woman for group in waiting.values() for woman in group)
