"""Keep a name and the words around it grammatical when the name changes.

Case endings are read and written by the declensions in a language's ``names.toml``.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from fairveil.languages import Gender, Language, Pool, Role
from fairveil.text.spans import Edit
from fairveil.text.words import fold

SIBILANTS = ("s", "x", "z")
_VOWELS = "aeiou"
# French elides before some names in h and y but not others, so those are in neither list.
_CONSONANTS = "bcdfgjklmnpqrstvwxz"
_REACH = 8
_WORD_BEFORE = re.compile(r"(?<= )\w{1,2}(?= \Z)")
_BARE_APOSTROPHE = re.compile(r"(?<=[sxzSXZ])['’](?!\w)")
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


def first_letters(text: str, start: int, language: Language) -> str:
    """Return the letters that a name at ``start`` may begin with, or "" if any will do."""
    if not language.elisions:
        return ""
    elided, unelided = _elision_patterns(language)
    if elided.search(text, max(0, start - _REACH), start):
        return _VOWELS
    return _CONSONANTS if unelided.search(text, max(0, start - _REACH), start) else ""


def needs_final_s(text: str, end: int) -> bool:
    """Tell whether the name before ``end`` has a bare apostrophe, as in "Jones' car"."""
    return _BARE_APOSTROPHE.match(text, end) is not None


def add_s(name: str, s: str, language: Language) -> str:
    """Return ``name`` with the plural or genitive ending ``s``."""
    if not name.lower().endswith(SIBILANTS):
        return name + s
    return name + ("'" if language.unmarked_genitive == "always" else "es" if s.islower() else "ES")


def fit_word_before(text: str, edit: Edit, floor: int, gender: Gender, language: Language) -> Edit:
    """Widen ``edit``, no further than ``floor``, over a word before it that no longer fits."""
    reach = max(floor, edit.start - _REACH)
    for usual, other, letters in language.alternations:
        if (match := _WORD_BEFORE.search(text, reach, edit.start)) and match[0] in (usual, other):
            sound = fold(edit.replacement).removeprefix("h")[:1]
            word = other if sound and sound in letters else usual
            if word != match[0]:
                return Edit(match.start(), edit.end, f"{word} {edit.replacement}")
    if language.elisions and (letter := fold(edit.replacement[0])):
        elided, unelided = _elision_patterns(language)
        if letter in _CONSONANTS and (match := elided.search(text, reach, edit.start)):
            vowel = "a" if match[1] in "lL" and gender == "female" else "e"
            vowel = vowel.upper() if (match[1] + edit.replacement).isupper() else vowel
            return Edit(match.end(1), edit.end, f"{vowel} {edit.replacement}")
        if letter in _VOWELS and (match := unelided.search(text, reach, edit.start)):
            return Edit(match.end(1), edit.end, f"'{edit.replacement}")
    return edit


@cache
def _elision_patterns(language: Language) -> tuple[re.Pattern[str], re.Pattern[str]]:
    stem = rf"(?i)\b({'|'.join(language.elisions)})"
    return re.compile(rf"{stem}['’]\Z"), re.compile(rf"{stem}(?:e|(?<=l)a) \Z")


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
