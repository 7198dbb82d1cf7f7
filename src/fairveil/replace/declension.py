"""Read and write the case endings of names, by the declensions in a language's ``names.toml``."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from fairveil.languages import Gender, Language, Pool, Role
from fairveil.text.words import fold

CASES = 6
# A form is a case, plus 6 for a woman or 12 for several people. Nominatives are tried first.
_FORMS = sorted(range(3 * CASES), key=lambda form: (form >= 2 * CASES, form % CASES > 0))
_GENDERS: tuple[Gender, ...] = ("male", "female", "")
# What speaks for one analysis of a word: the lexicon, a telling ending, its place in the name.
_LISTED, _TELLING, _IN_PLACE = 6, 4, 1


class Declension(NamedTuple):
    pool: Pool
    stem: re.Pattern[str]
    endings: tuple[str, ...]
    is_telling: bool


class Inflection(NamedTuple):
    """A word as one ``form`` of its ``lemma``, which for a surname is the man's nominative."""

    lemma: str
    declension: Declension
    form: int

    @property
    def role(self) -> Role:
        return "family" if self.declension.pool == "family" else "given"

    @property
    def gender(self) -> Gender:
        return _GENDERS[self.form // CASES]


def read_inflections(
    words: Sequence[str], column: Role | None, language: Language
) -> list[tuple[Inflection | None, ...]]:
    """Return the best readings of a name, in each of which its words agree in gender and case."""
    analyses = [
        [pair for pair in _analyses(word, language) if column in (None, pair[1].role)]
        for word in words
    ]
    best = [max(own, key=lambda pair: pair[0], default=(0, None)) for own in analyses]
    sure = [each.declension.pool if each and weight > 0 else None for weight, each in best]
    given, family = sure.count("female") + sure.count("male"), sure.count("family")

    def weigh(at: int, weight: int, inflection: Inflection) -> int:
        """A word is the given name if no other is, and the surname is another or still to come."""
        has_given, has_family = given > (sure[at] in _GENDERS), family > (sure[at] == "family")
        is_given = not has_given and (at + 1 < len(words) or has_family)
        return weight + _IN_PLACE * (is_given == (inflection.role == "given"))

    readings = []
    for form in _FORMS:
        chosen = [
            max(
                [(weigh(at, weight, each), each) for weight, each in own if each.form == form],
                key=lambda pair: pair[0],
                default=(-_LISTED, None),
            )
            for at, own in enumerate(analyses)
        ]
        readings.append((sum(pair[0] for pair in chosen), tuple(pair[1] for pair in chosen)))
    top = max(weight for weight, _ in readings)
    return [reading for weight, reading in readings if weight == top]


def inflect(lemma: str, pool: Pool, form: int, language: Language) -> str:
    """Return one form of the name ``lemma``, in title case."""
    declension = declension_of(lemma.lower(), pool, language)
    if declension is None:
        return lemma.title()
    endings = declension.endings
    return (lemma.lower().removesuffix(endings[0]) + endings[form % len(endings)]).title()


def all_forms(lemma: str, pool: Pool, language: Language) -> list[str]:
    return [inflect(lemma, pool, form, language) for form in _FORMS]


@lru_cache(maxsize=1 << 14)
def declension_of(lemma: str, pool: Pool, language: Language) -> Declension | None:
    for each in _declensions(language):
        is_fit = each.pool == pool and lemma.endswith(each.endings[0])
        if is_fit and each.stem.fullmatch(lemma.removesuffix(each.endings[0])):
            return each
    return None


@lru_cache(maxsize=1 << 12)
def _analyses(written: str, language: Language) -> list[tuple[int, Inflection]]:
    # Accents mark stress, and the dots of ё are optional. The breve of й is part of its letter.
    bare = re.sub("[\u0300\u0301\u0308]", "", unicodedata.normalize("NFD", written.lower()))
    word = unicodedata.normalize("NFC", bare)
    found = []
    for declension in _declensions(language):
        pool, _, endings, is_telling = declension
        for form, ending in enumerate(endings, CASES * (pool == "female")):
            lemma = word.removesuffix(ending) + endings[0]
            if word.endswith(ending) and declension_of(lemma, pool, language) is declension:
                entry = language.look_up(fold(lemma))
                is_listed = entry.role == "given" and pool in ("female", "male")
                weight = _LISTED if is_listed and entry.gender in (pool, "") else 0
                found.append((weight + _TELLING * is_telling, Inflection(lemma, declension, form)))
    return found


@cache
def _declensions(language: Language) -> list[Declension]:
    return [
        Declension(
            row["pool"],
            re.compile(row["stem"]),
            tuple(ending.strip("-") for ending in row["endings"].split()),
            row.get("is_telling", False),
        )
        for row in language.declensions
    ]
