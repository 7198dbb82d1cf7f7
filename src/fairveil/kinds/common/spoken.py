"""Read and write numbers that are spoken as words: "four one five, double two"."""

import re
from functools import cache
from typing import NamedTuple

from fairveil.kinds.common.spelling import plain
from fairveil.kinds.common.vocabulary import LETTER, UNSPACED, WORDS, by_language, entries, pattern
from fairveil.text.casing import casing_of, recase

_DOUBLE, _TRIPLE, _HUNDRED, _AND, _PAUSE = -2, -3, 100, -1, -4


class _Language(NamedTuple):
    digits: list[str]
    values: dict[str, int]
    word: re.Pattern[str]
    run: re.Pattern[str]


def to_digits(written: str) -> str:
    """Return the digits that ``written`` spells out, or else ``written`` itself."""
    language = _language_of(written)
    return _read(plain(written).lower(), language) if language else written


def to_words(number: str, like: str) -> str:
    """Spell ``number`` digit by digit, in the language and case of ``like``."""
    if not (language := _language_of(like)):
        return number
    words = [language.digits[int(digit)] for digit in number if digit.isdecimal()]
    spoken = (" " if re.search("[ -]", like) else "").join(words)
    return recase(spoken.capitalize(), casing_of(like))


def _read(run: str, language: _Language) -> str:
    """Join "twenty one", "vierundzwanzig" and "nine hundred", and repeat after "double"."""
    numbers: list[str] = []
    last = before_last = _PAUSE
    for word in language.word.findall(run):
        value = int(word) if word.isdecimal() else language.values[word]
        tens = before_last if last == _AND else last
        if value == _HUNDRED:
            numbers.append("00" if 0 < last < _HUNDRED else "100")
        elif value < 0:
            pass
        elif last in (_DOUBLE, _TRIPLE):
            numbers.append(str(value) * -last)
        elif tens in range(20, 100, 10) and 0 < value < (20 if tens in (60, 80) else 10):
            numbers[-1] = str(int(numbers[-1]) + value)
        elif last == _AND and 0 < before_last < 10 and value in range(20, 100, 10):
            numbers[-1] = str(value + before_last)
        else:
            numbers.append(word if word.isdecimal() else str(value))
        before_last, last = last, value
    return "".join(numbers)


def _language_of(written: str) -> _Language | None:
    text = plain(written).lower()
    if len(_number_words().intersection(WORDS.findall(text))) < 2:
        return None
    return next((language for language in _languages() if language.run.fullmatch(text)), None)


@cache
def _number_words() -> frozenset[str]:
    values = (item for language in _languages() for item in language.values.items())
    return frozenset(word for word, value in values if value >= 0)


@cache
def _languages() -> list[_Language]:
    languages = []
    for code, data in by_language().items():
        numbers = [*range(20), *range(20, 101, 10)]
        listed = list(zip(entries("spoken.numbers", code), numbers, strict=False))
        for key, value in [
            ("double", _DOUBLE),
            ("triple", _TRIPLE),
            ("and", _AND),
            ("pauses", _PAUSE),
        ]:
            listed += [(entry, value) for entry in entries(f"spoken.{key}", code)]
        values = {
            word: value for entry, value in listed for word in entry.split("|") if word != "-"
        }
        word = "|".join([*sorted(values, key=len, reverse=True), "[0-9]{1,4}(?![0-9])"])
        number = "|".join([w for w in sorted(values, key=len, reverse=True) if values[w] >= 0])
        opening = "|".join([number, *(w for w in values if values[w] in (_DOUBLE, _TRIPLE))])
        run = (
            rf"(?<!{LETTER})(?:{opening})(?:[ ,.-]{{0,4}}(?:{word})){{1,40}}"
            rf"[ ,.-]{{0,4}}(?:{number}|[0-9]{{1,4}})(?!{LETTER}|[0-9']|(?<![{UNSPACED}])-\w)"
        )
        digits = [entry.partition("|")[0] for entry in data["spoken"]["numbers"].split()[:10]]
        languages.append(_Language(digits, values, pattern(word), pattern(run)))
    return languages
