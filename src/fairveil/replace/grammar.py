"""Keep the words around a name grammatical when the name changes."""

import re
from functools import cache

from fairveil.languages import Gender, Language
from fairveil.text.spans import Edit
from fairveil.text.words import fold

SIBILANTS = ("s", "x", "z")
_VOWELS = "aeiou"
# French elides before some names in h and y but not others, so those are in neither list.
_CONSONANTS = "bcdfgjklmnpqrstvwxz"
_REACH = 8
_WORD_BEFORE = re.compile(r"(?<= )\w{1,2}(?= \Z)")
_BARE_APOSTROPHE = re.compile(r"(?<=[sxzSXZ])['’](?!\w)")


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
