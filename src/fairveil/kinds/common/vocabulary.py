"""The word lists of each language's identifiers.toml, and patterns that are built from them.

A list is named by its section and key, as in "address.units". Nothing is read or compiled until
it is first used.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, cast

from fairveil import languages
from fairveil.kinds.common.spelling import plain

Phrase = tuple[str, ...]

UNSPACED = "\u3040-\u9fff"
"""The scripts that put no blank between words. Each of their characters counts as a word."""
LETTERS = "A-Za-zß-ԯ"
"""Latin, Greek and Cyrillic. A class of all letters would be slow to compile."""
LETTER = f"[{LETTERS}]"
WORD = rf"[A-Z]+(?![a-zß])|[A-Z]?[a-zß]+|[{UNSPACED}№]|[^\W\d_A-Za-z{UNSPACED}]+"


class _LazyPattern:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> Any:
        source = re.sub(r"<<([\w. ]+)>>", lambda keys: any_of(*keys[1].split()), self._source)
        setattr(self, name, value := getattr(re.compile(source), name))
        return value


def pattern(source: str) -> re.Pattern[str]:
    """Return a pattern that compiles on first use. In it, ``<<key>>`` is `any_of` that list."""
    return cast("re.Pattern[str]", _LazyPattern(source))


WORDS = pattern(WORD)
_IS_UNSPACED = pattern(f"[{UNSPACED}]")


@cache
def by_language() -> dict[str, Mapping[str, Any]]:
    """Return each language's data by its code, in the order of their ranks."""
    found = languages.topic("identifiers").items()
    return dict(sorted(found, key=lambda item: item[1].get("rank", len(found) + 1)))


def entries(key: str, code: str) -> list[str]:
    """Return one language's list in plain lower case."""
    section, name = key.split(".")
    return plain(by_language()[code].get(section, {}).get(name, "")).lower().split()


@cache
def spellings(*keys: str, codes: tuple[str, ...] = ()) -> dict[str, str]:
    """Map each word, and each abbreviation after its bars, to the word."""
    return {
        short: entry.partition("|")[0]
        for key in keys
        for code in codes or by_language()
        for entry in entries(key, code)
        for short in entry.split("|")
    }


def any_of(*keys: str) -> str:
    """Return an expression for any whole word or phrase of the lists, in any case."""
    spaced: list[str] = []
    unspaced: list[str] = []
    for word in sorted(spellings(*keys), key=lambda word: (-len(word), word)):
        source = r"[\W_]{0,2}".join(map(re.escape, word.split("_")))
        (unspaced if _IS_UNSPACED.match(word) else spaced).append(source)
    whole_word = f"(?<!{LETTER})(?i:{'|'.join(spaced)})(?!{LETTER})"
    return f"(?:{'|'.join([whole_word] * bool(spaced) + unspaced)})"


class PhraseIndex:
    """Tells at little cost which phrases of the lists ``keys`` a text may hold."""

    def __init__(self, keys: Iterable[str]) -> None:
        self.keys_of: dict[Phrase, list[str]] = defaultdict(list)
        for key in keys:
            for text in spellings(key):
                self.keys_of[tuple(WORDS.findall(text))].append(key)
        self._by_longest_word: dict[str, list[Phrase]] = defaultdict(list)
        for phrase in self.keys_of:
            self._by_longest_word[max(phrase, key=len)].append(phrase)
        self._longest_words = frozenset(self._by_longest_word)

    def among(self, words: set[str]) -> list[Phrase]:
        """Return the phrases that are made of ``words`` alone."""
        return [
            phrase
            for word in self._longest_words & words
            for phrase in self._by_longest_word[word]
            if words.issuperset(phrase)
        ]


@cache
def phrases(*keys: str) -> PhraseIndex:
    return PhraseIndex(keys)
