"""The sets of English words that the rules of a swap consult."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def word_class(*names: str) -> frozenset[str]:
    """Return the words of the named classes in word_classes.toml."""
    return frozenset(word for name in names for word in _listings()[name].split())


def is_function_word(word: str) -> bool:
    return word in word_class("prepositions", "determiners", "other_function_words")


@cache
def _listings() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("word_classes.toml").read_text("utf-8"))
