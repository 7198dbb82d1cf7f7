"""One text's tokens and the facts on each, which the rules for names work on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from fairveil.detect.tagger.lexicon import Lexicon, WordFrequencies
from fairveil.languages import topic
from fairveil.text.words import Tokens, fold, is_character

# Wider gaps part the columns of a table.
_WIDEST_SPACE = 2
_CACHED_WORDS = 50_000


def listed(name: str) -> frozenset[str]:
    """Return the list called ``name`` in all languages' ``words.toml``, folded."""
    files = topic("words").values()
    return frozenset(fold(word) for file in files for word in file.get(name, "").split())


class Word(NamedTuple):
    """``given`` and ``surname`` are the binary logarithms of how many people bear it so."""

    given: float
    surname: float
    is_usual_name: bool
    is_ordinary: bool
    is_frequent: bool

    @property
    def is_only_a_name(self) -> bool:
        return self.is_usual_name and not self.is_ordinary


class WordCache(dict[str, Word]):
    """Looks up folded words in the lexicon, each once."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def __missing__(self, word: str) -> Word:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        of = WordFrequencies.of([word], self._lexicon)
        columns = *of.log_counts.T[:2], of.is_usual_name, of.is_ordinary, of.is_frequent
        self[word] = found = Word(*[column.item() for column in columns])
        return found


class Usage:
    """How a word is used in running text. Plain numbers, because one is stored for every token."""

    UNKNOWN, PROPER, ORDINARY, FREQUENT = range(4)


class Link(Enum):
    """What stands between two words that could belong to one name."""

    GLUE = auto()
    SPACE = auto()
    LINE_BREAK = auto()
    HYPHEN = auto()
    APOSTROPHE = auto()
    INITIAL_DOT = auto()


@dataclass(slots=True)
class TaggedText:
    """A text's tokens with their scores. ``names`` holds those that are taken for names.

    ``cuts`` has offsets for a token of which only a part is a name. Whatever their scores,
    ``spared`` tokens are no names, and those ``given`` by a list or another recognizer are. The
    tagger reads ``locations`` as towns or firms.
    """

    tokens: Tokens
    folded: list[str]
    scores: list[float]
    usage: list[int]
    lexicon: WordCache
    names: set[int] = field(default_factory=set)
    cuts: dict[int, tuple[int, int]] = field(default_factory=dict)
    spared: set[int] = field(default_factory=set)
    given: set[int] = field(default_factory=set)
    locations: set[int] = field(default_factory=set)
    is_name_cell: bool = False

    def word(self, at: int) -> Word:
        return self.lexicon[self.folded[at]]

    def add(self, at: int, score: float) -> None:
        """Take a token for a name, and raise its score to ``score``."""
        self.names.add(at)
        self.scores[at] = max(self.scores[at], score)

    def neighbour(self, at: int, step: int) -> tuple[int, Link] | None:
        """Return the word after (``step`` 1) or before (-1) this one, if a name could hold both."""
        forms = self.tokens.forms
        for other in range(at + step, at + 4 * step, step):
            if not 0 <= other < len(forms):
                return None
            if forms[other][0].isalpha():
                link = self._link(min(at, other), max(at, other))
                return (other, link) if link else None
        return None

    def is_glued(self, at: int) -> bool:
        """Tell whether another word touches this one, as in "getName"."""
        beside = (self.neighbour(at, -1), self.neighbour(at, 1))
        return any(found and found[1] is Link.GLUE for found in beside)

    def words(self, first: int, last: int) -> Iterator[int]:
        return (at for at in range(first, last + 1) if self.tokens.forms[at][0].isalpha())

    def _link(self, left: int, right: int) -> Link | None:
        gap = self.tokens.text[self.tokens.ends[left] : self.tokens.starts[right]]
        if is_character(self.tokens.forms[left]) != is_character(self.tokens.forms[right]):
            return None
        if gap == " ":
            return Link.SPACE
        # One "=" alone is too little for a field to be decoded, but may still be a soft break.
        # OCR reads some letters as digits.
        if gap in ("", "=", "0", "1"):
            return Link.GLUE
        if gap in ("-", "‐", "‑", "·", "・", "･"):
            return Link.HYPHEN
        if gap in ("'", "’", "`"):
            return Link.APOSTROPHE
        if gap in (".", ". ", ".-", " . ") and len(self.folded[left]) == 1:
            return Link.INITIAL_DOT
        if not gap.isspace() or "\t" in gap:
            return None
        if "\n" in gap:
            return Link.LINE_BREAK if gap.count("\n") == 1 else None
        return Link.SPACE if len(gap) <= _WIDEST_SPACE else None
