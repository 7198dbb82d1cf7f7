"""The English that a swap knows: its word lists, a word's neighbours, and agreement."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import regex

from fairveil.replace.grammar import needs_final_s
from fairveil.text.inflection import article, plural
from fairveil.text.spans import Edit

_CLASSES = tomllib.loads(Path(__file__).with_name("word_classes.toml").read_text("utf-8"))
# An opening quotation mark or bracket may stand between "her" and her noun, so it is passed over.
_AHEAD = regex.compile(
    r"""\]?(?:\s+["“‘'(\[*_$£€#.]+(?=\w)|\s*)(\w+(?:(?:[-'’]|\ @-@\ |(?<=\d)[.,](?=\d))\w+)*|\S)"""
)
_BEHIND = regex.compile(r"(?r)(\w+(?:['’]\w+)*|\S|\n)[^\S\n]*")
_PARAGRAPH_END = regex.compile(r"[^\S\n]*\n\s*\n")
_REACH = 200
_ARTICLE = re.compile(r"""(?<![\w'’-])(an?)\s+["“‘']?\Z""", re.IGNORECASE)
_OPEN_QUOTE = re.compile(r"(?<!\w)['‘]\w(?:[^'’\n]|(?<=\w)['’](?=\w))*\Z")
_ARTICLE_REACH = 12
_QUOTE_REACH = 200


@dataclass(frozen=True, slots=True)
class GenderedWords:
    """Each gendered word with its counterpart, in lower case. nouns.txt explains its sections."""

    counterparts: dict[str, str] = field(default_factory=dict)
    as_title: dict[str, str] = field(default_factory=dict)
    titles: set[str] = field(default_factory=set)
    plurals: set[str] = field(default_factory=set)
    idioms: set[str] = field(default_factory=set)
    female: set[str] = field(default_factory=set)
    male: set[str] = field(default_factory=set)


@cache
def vocabulary() -> GenderedWords:
    known = GenderedWords()
    listing = Path(__file__).with_name("nouns.txt").read_text("utf-8")
    _, *sections = re.split(r"^\[(.*)\]$", re.sub(r"(?m)^#.*", "", listing), flags=re.MULTILINE)
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        for line in filter(None, body.splitlines()):
            if heading == "idioms":
                known.idioms.update((line, plural(line)))
                continue
            one, sign, other = line.split()
            _enter(known, heading, one, other)
            if sign == "=":
                _enter(known, heading, other, one)
                known.male.update((one, plural(one)))
                known.female.update((other, plural(other)))
    return known


def _enter(known: GenderedWords, heading: str, word: str, counterpart: str) -> None:
    table = known.as_title if heading.startswith("as title") else known.counterparts
    table[word] = counterpart
    if not heading.startswith("nowhere"):
        known.titles.add(word)
    if not heading.endswith("uncountable"):
        table[plural(word)] = plural(counterpart)
        known.plurals.add(plural(word))


@cache
def word_class(*names: str) -> frozenset[str]:
    """Return the words of the named classes in word_classes.toml."""
    return frozenset(word for name in names for word in _CLASSES[name].split())


def is_function_word(word: str) -> bool:
    return word in word_class("prepositions", "determiners", "other_function_words")


def words_after(text: str, end: int, count: int) -> list[str]:
    """Return the next ``count`` words or marks. Those past the paragraph's end are empty."""
    words: list[str] = []
    stop = end + _REACH
    while len(words) < count and not _PARAGRAPH_END.match(text, end, stop):
        if not (match := _AHEAD.match(text, end, stop)):
            break
        words.append(match[1])
        end = match.end()
    return words + [""] * (count - len(words))


def word_before(text: str, start: int) -> tuple[str, int]:
    """Return the word, mark or line break before ``start``, if any, and where it begins."""
    match = _BEHIND.match(text, max(0, start - _REACH), start)
    return (match[1], match.start()) if match else ("", start)


def opens_sentence(text: str, start: int) -> bool:
    before, _ = word_before(text, start)
    return not (before[:1].isalnum() or before in (",", "-", "&"))


def agree(text: str, edit: Edit) -> list[Edit]:
    """Return ``edit`` with those that it calls for, in order."""
    return [*_mend_article(text, edit), edit, *_mend_possessive(text, edit)]


def _mend_article(text: str, edit: Edit) -> list[Edit]:
    match = _ARTICLE.search(text, max(0, edit.start - _ARTICLE_REACH), edit.start)
    if not match:
        return []
    old, new = match[1], article(edit.replacement.lower())
    if new == article(text[edit.start : edit.end].lower()):
        return []
    if edit.replacement.isupper() and old.isupper():
        new = new.upper()
    elif old[0].isupper():
        if old == "A" and not opens_sentence(text, match.start()):
            return []  # a letter, as in "plan A"
        new = new.title()
    return [Edit(*match.span(1), new)]


def _mend_possessive(text: str, edit: Edit) -> list[Edit]:
    """Turn "ladies'" into "gentlemen's", and back."""
    new, after = edit.replacement.lower(), edit.end + 1
    if not new.endswith("s"):
        is_bare = needs_final_s(text, edit.end)
        if is_bare and not _OPEN_QUOTE.search(text, max(0, edit.start - _QUOTE_REACH), edit.end):
            return [Edit(after, after, "S" if edit.replacement.isupper() else "s")]
    elif new in vocabulary().plurals and text[edit.end : after + 1].lower() in ("'s", "’s"):
        return [Edit(after, after + 1, "")]
    return []
