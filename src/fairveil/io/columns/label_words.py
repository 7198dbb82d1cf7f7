"""Split a label into words, and look them up in each language's labels.toml."""

import re
from collections import defaultdict
from functools import cache, lru_cache

import regex

from fairveil import languages
from fairveil.text.words import fold

Meanings = frozenset[str]
"""The names of the lists, and of their sections, that hold a word or phrase."""
NO_MEANINGS: Meanings = frozenset()
LONGEST_PHRASE = 6
LONGEST_LABEL = 400
"""Of a longer text, only this many last characters are read."""

_SHORTEST_COMPOUND_END = 7
_WORD = regex.compile(r"\p{Han}+|\p{Lu}+(?!\p{Ll})|\p{L}[\p{L}--\p{Lu}--\p{Han}]*", regex.V1)
_ACCENT = re.compile("[\u0300-\u036f]")


def label_words(label: str) -> list[str]:
    """Split "firstName", "FIRST_NAME" or "First name 2" into ``["first", "name"]``."""
    words = _WORD.findall(_ACCENT.sub("", label[-LONGEST_LABEL:]))
    if not label.isascii():
        words = [part for word in words for part in _unspaced_words().findall(word)]
    return list(map(fold, words))


def meanings_of(word: str) -> Meanings:
    """Return the lists that hold a folded word, or a phrase that is run together."""
    known = _vocabulary()
    meanings = known.get(word, NO_MEANINGS)
    if len(word) > 2 and word[-1] == "s" and word[:-1] in known:
        # "num_clients" is a count.
        return meanings | known[word[:-1]] - {"holding", "number", "filler"}
    return meanings


@cache
def _vocabulary() -> dict[str, Meanings]:
    meanings: dict[str, set[str]] = defaultdict(set)
    for language in languages.topic("labels").values():
        for section, lists in language.items():
            if section == "columns":
                continue
            for name, listed in lists.items():
                found = {f"alone {name}"} if section == "alone" else {section, name}
                for phrase in fold(listed).split():
                    meanings[phrase.replace("_", "")] |= (
                        found | {"phrase"} if "_" in phrase else found
                    )
    return {phrase: frozenset(each) for phrase, each in meanings.items()}


@cache
def column_words(*codes: str) -> dict[str, str]:
    """Return the list of ``[columns]`` that holds each phrase, in these languages or in all."""
    files = languages.topic("labels")
    return {
        phrase.replace("_", "") + plural: name
        for code in codes or files
        for name, listed in files[code]["columns"].items()
        for phrase in fold(listed).split()
        for plural in ("", "s")
    }


@cache
def _beginnings() -> set[str]:
    return {phrase[:end] for phrase in _vocabulary() for end in range(1, len(phrase))}


@cache
def _unspaced_words() -> "regex.Pattern[str]":
    """Match the longest listed word of a script without spaces, or all of any other word."""
    listed = filter(regex.compile(r"\p{Han}+").fullmatch, _vocabulary())
    return regex.compile("|".join([*sorted(listed, key=len, reverse=True), r"\p{Han}", ".+"]))


def terms_of(label: str) -> list[Meanings]:
    """Divide ``label`` into the longest listed phrases. An unknown word has no meanings."""
    words, terms, at = label_words(label), [], 0
    while at < len(words):
        meanings, stop, joined = NO_MEANINGS, at + 1, ""
        for end, word in enumerate(words[at : at + LONGEST_PHRASE], at + 1):
            joined += word
            found = meanings_of(joined)
            # "D.O.B." is "dob", but "it in" is not "itin".
            if found and ("phrase" in found or end - at in (1, len(joined)) or len(joined) > 4):
                meanings, stop = found, end
            if joined not in _beginnings():
                break
        terms.append(meanings or _compound(words[at]))
        at = stop
    return terms


@lru_cache(maxsize=4096)
def _compound(word: str) -> Meanings:
    """Read "Rechnungsadresse" by its end. Shorter ends mislead, as in "microphone"."""
    ends = (word[at:] for at in range(2, min(len(word) - _SHORTEST_COMPOUND_END, 20) + 1))
    return next(
        (meanings for end in ends if "kinds" in (meanings := meanings_of(end))), NO_MEANINGS
    )
