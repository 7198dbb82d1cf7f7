"""What the lexicon says of single words, for the rules about names."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from fairveil.detect.tagger.lexicon import Familiarity, Lexicon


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


class Vocabulary:
    """Looks up folded words. Those of a batch are ``known`` already, which is far quicker."""

    def __init__(self, lexicon: Lexicon, words: list[str], known: Familiarity) -> None:
        self._lexicon = lexicon
        self._rows = dict(zip(words, range(len(words)), strict=True))
        self._columns = _columns(known)

    def __getitem__(self, word: str) -> Word:
        if (row := self._rows.get(word)) is not None:
            return Word(*[column.item(row) for column in self._columns])
        return Word(*[column.item(0) for column in _columns(Familiarity.of([word], self._lexicon))])


def _columns(known: Familiarity) -> list[NDArray[Any]]:
    return [*known.log_counts.T[:2], known.is_usual_name, known.is_ordinary, known.is_frequent]
