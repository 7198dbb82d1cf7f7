"""Tell from keys which values are annotations, and what each of those means."""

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
_SPAN_KEYS = _PAIRS | {"answer", "mention", "ner", "pii", "phi", "tag", "mask", "highlight"}
_POSITION = re.compile(r"\[[0-9]*\]")
_PAIR = re.compile(r"\]\[[01]\]\Z")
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


@lru_cache(maxsize=4096)
def implied_span(column: str) -> str:
    """Return the span column of a number at ``column``, if that may be an offset."""
    *above, key = _POSITION.sub("", column).strip().split(".")
    meaning = read_key(key)
    if meaning.bound and key.lower() not in ("from", "to"):
        # In {"text": "Ann", "span": {"start": 0}}, the annotation is the outer object.
        is_part = len(above) > 1 and above[-1].lower() in ("span", "position", "location", "range")
        return above[-1 - is_part] if above else key
    is_end = meaning.holds_pairs and column.endswith(("[0]", "[1]"))
    return key if (is_end or is_pair(column)) and meaning.counts_characters else ""


@lru_cache(maxsize=4096)
def is_usual_span(key: str) -> bool:
    """Tell whether annotations commonly stand under ``key``."""
    return not _SPAN_KEYS.isdisjoint(word.removesuffix("s") for word in label_words(key))


def may_annotate(path: tuple[str, ...]) -> bool:
    """Tell whether the keys of a column suggest offsets, or the quotes that go with them."""
    may_quote = len(path) > 1 and read_key(path[-1]).holds_quotes
    return may_quote or any(map(is_usual_span, path)) or bool(implied_span(".".join(path)))


def is_pair(column: str) -> bool:
    """Tell whether ``column`` is like "entities[3][0]", and its key says nothing more."""
    return bool(_PAIR.search(column)) and not read_key(column.rpartition(".")[2]).bound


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
