"""Replaced by `Language.look_up`."""

from fairveil.languages import Gender, LexiconEntry, language

__all__ = ["Gender", "look_up"]


def look_up(word: str, locale: str) -> LexiconEntry:
    return language(locale).look_up(word)
