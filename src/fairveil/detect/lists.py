"""Find the phrases of a list, such as the user's allow and deny lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from fairveil.text.spans import PERSON, Span
from fairveil.text.words import fold, tokenize


class Phrases:
    """Matches whole words, whatever their case and accents and the blanks between them."""

    kinds = (PERSON,)

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases: set[tuple[str, ...]] = set()
        self._sizes: dict[str, set[int]] = defaultdict(set)
        for phrase in phrases:
            # Casing decides where glued words part, so "DeShawn" and "deshawn" are cut apart.
            for spelling in (phrase, phrase.lower()):
                forms = tokenize(" ".join(spelling.split())).forms
                if words := tuple(map(fold, forms)):
                    self._phrases.add(words)
                    self._sizes[words[0]].add(len(words))

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """Return the phrases in each text, as persons."""
        return [
            [
                Span(tokens.starts[first], tokens.ends[last])
                for first, last in self.among([fold(form) for form in tokens.forms])
            ]
            for tokens in map(tokenize, texts)
        ]

    def among(self, folded: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Yield the first and the last token of each phrase."""
        places = [at for at, word in enumerate(folded) if word[0] != "\n"]
        words = [folded[at] for at in places]
        for index, word in enumerate(words):
            for size in self._sizes.get(word, ()):
                if (
                    index + size <= len(words)
                    and tuple(words[index : index + size]) in self._phrases
                ):
                    yield places[index], places[index + size - 1]
