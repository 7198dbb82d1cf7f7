"""Tell from its key what a value in an annotation means."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from fairveil.io.columns.label_words import label_words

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
_CLASS_KEYS = frozenset("label type tag entity group category class kind ner".split())
_USUAL_CLASSES = frozenset(
    """per pers person people name loc location gpe org organization organisation misc norp fac
    date time money email phone address iban other o cardinal ordinal quantity percent event law
    language product work_of_art code dem datetime direct quasi""".split()
)
_CODE = re.compile(r"(?:[BIESLU]-)?([A-Z][A-Z0-9_-]{0,40})")


class KeyMeaning(NamedTuple):
    """``stem`` is what a key is about: "pronoun" for both "Pronoun" and "Pronoun-offset"."""

    stem: str
    bound: Bound | None
    counts_characters: bool
    """False for "token_span" or "start_time"."""
    holds_pairs: bool
    """Two numbers in a list under it are a start and an end."""
    holds_quotes: bool
    """A string under it is meant to repeat the annotated text."""
    holds_classes: bool


@lru_cache(maxsize=4096)
def read_key(key: str) -> KeyMeaning:
    words: list[str] = []
    for word in label_words(key):
        singular = word if word == "pos" else word.removesuffix("s")
        glued = _GLUED.fullmatch(singular)
        words += glued.groups() if glued else [singular]
    counts_characters = _OTHER_UNITS.isdisjoint(words)
    bounds: list[Bound] = [_BOUNDS[word] for word in words if word in _BOUNDS]
    if not bounds and "offset" in words:
        bounds = ["offset"]
    stem = [word for word in words if word not in _BOUNDS and word not in _FILLERS]
    return KeyMeaning(
        stem="".join(stem + re.findall("[0-9]+", key)),
        bound=bounds[-1] if bounds and counts_characters else None,
        counts_characters=counts_characters,
        holds_pairs=not _PAIRS.isdisjoint(words),
        holds_quotes=not _QUOTES.isdisjoint(words[-1:]),
        holds_classes=not _CLASS_KEYS.isdisjoint(words[-1:]),
    )


def is_usual_text(key: str) -> bool:
    """Tell whether offsets point into the string under ``key`` by convention."""
    return key.lower() in ("text", "context")


def is_usual_class(text: str) -> bool:
    """Tell whether ``text`` is a class that taggers commonly have. "Per" is a Swede, not one."""
    code = _CODE.fullmatch(text)
    return text != "Per" and (code[1] if code else text).lower() in _USUAL_CLASSES


def is_class_code(text: str) -> bool:
    """Tell whether ``text`` is a code such as "DRUG" or "B-WORK_OF_ART"."""
    return _CODE.fullmatch(text) is not None
