"""Tell from its key what a value in an annotation means."""

import re
from functools import lru_cache
from typing import Literal

from fairveil.columns.label_words import label_words

Bound = Literal["start", "end", "length", "offset"]
"""An "offset" is a start where it stands alone, and a start and an end where it is a pair."""

_BOUNDS: dict[str, Bound] = {
    **dict.fromkeys(["start", "begin", "from", "debut", "anfang", "inicio"], "start"),
    **dict.fromkeys(["end", "stop", "to", "fin", "ende"], "end"),
    **dict.fromkeys(["length", "len", "longueur"], "length"),
}
_CHARACTERS = "offset char character index idx ix pos position"
_FILLERS = frozenset(_CHARACTERS.split())
_GLUED = re.compile(f"({'|'.join(_BOUNDS)})({_CHARACTERS.replace(' ', '|')})")
_OTHER_UNITS = frozenset("token tok word byte line page time date frame m sec second id".split())
_PAIRS = frozenset(
    "offset span indice range position pos location entitie entity ent label annotation".split()
)
_QUOTES = frozenset("text texte quote answer mention surface span word phrase".split())
_LABELS = frozenset("label type tag entity group category class kind ner".split())
_FAMILIAR_LABELS = frozenset(
    """per pers person people name loc location gpe org organization organisation misc norp fac
    date time money email phone address iban other o cardinal ordinal quantity percent event law
    language product work_of_art code dem datetime direct quasi""".split()
)
_CODE = re.compile(r"(?:[BIESLU]-)?([A-Z][A-Z0-9_-]{0,40})")


@lru_cache(maxsize=4096)
def bound_of(key: str) -> tuple[Bound, str] | None:
    """Return what ``key`` measures, and the stem it shares with its partner: "e1" in "e1_end"."""
    words = _words(key)
    if _OTHER_UNITS.intersection(words):
        return None
    bounds = [_BOUNDS[word] for word in words if word in _BOUNDS]
    if bounds or "offset" in words:
        return bounds[-1] if bounds else "offset", stem_of(key)
    return None


@lru_cache(maxsize=4096)
def stem_of(key: str) -> str:
    """Return what ``key`` is about: "pronoun" for both "Pronoun" and "Pronoun-offset"."""
    words = [word for word in _words(key) if word not in _BOUNDS and word not in _FILLERS]
    return "".join(words + re.findall("[0-9]+", key))


@lru_cache(maxsize=4096)
def counts_characters(key: str) -> bool:
    """Tell whether numbers under ``key`` may be character offsets, unlike "token_span"."""
    return not _OTHER_UNITS.intersection(_words(key))


@lru_cache(maxsize=4096)
def holds_pairs(key: str) -> bool:
    """Tell whether two numbers in a list under ``key`` are a start and an end."""
    return bool(_PAIRS.intersection(_words(key)))


@lru_cache(maxsize=4096)
def holds_quotes(key: str) -> bool:
    """Tell whether a string under ``key`` is meant to repeat the annotated text."""
    return bool(_QUOTES.intersection(_words(key)[-1:]))


@lru_cache(maxsize=4096)
def holds_labels(key: str) -> bool:
    """Tell whether a string under ``key`` names a class."""
    return bool(_LABELS.intersection(_words(key)[-1:]))


def is_usual_text(key: str) -> bool:
    """Tell whether offsets point into the string under ``key`` by convention."""
    return key.lower() in ("text", "context")


def is_familiar_label(text: str) -> bool:
    """Tell whether ``text`` is a class that taggers commonly have. "Per" is a Swede, not one."""
    code = _CODE.fullmatch(text)
    return text != "Per" and (code[1] if code else text).lower() in _FAMILIAR_LABELS


def is_spelled_as_label(text: str) -> bool:
    """Tell whether ``text`` is a code such as "DRUG" or "B-WORK_OF_ART"."""
    return _CODE.fullmatch(text) is not None


def _words(key: str) -> list[str]:
    words: list[str] = []
    for word in label_words(key):
        singular = word if word == "pos" else word.removesuffix("s")
        glued = _GLUED.fullmatch(singular)
        words += glued.groups() if glued else [singular]
    return words
