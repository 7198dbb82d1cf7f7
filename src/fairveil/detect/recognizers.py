"""What finds identifiers, be it built in or the user's own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral, Real
from typing import Protocol

from fairveil.errors import FairveilError
from fairveil.kinds.search import KindRecognizer
from fairveil.text.document import Segment
from fairveil.text.spans import Span

_KIND = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")


class Recognizer(Protocol):
    """Proposes spans. To run in workers or on Ray, it must pickle."""

    @property
    def kinds(self) -> Sequence[str]:
        """The kinds of its spans: built-in ones such as "person", or names of its own."""
        ...

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """Return one list for each text, in any order. Spans may overlap.

        A text's spans must not depend on the other records in the batch, or on earlier calls.
        """
        ...


class Texts(list[str]):
    """The texts of a batch, for recognizers that also read their labels and ``records``."""

    def __init__(self, records: Sequence[Sequence[Segment]]) -> None:
        super().__init__(field.text for record in records for field in record)
        self.records = records

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Texts":
        """Take each plain string for a record of its own."""
        return texts if isinstance(texts, cls) else cls([[Segment("text", text)] for text in texts])

    def slices(self) -> Iterator[tuple[Sequence[Segment], slice]]:
        """Yield each record, and where its texts stand."""
        first = 0
        for record in self.records:
            yield record, slice(first, first := first + len(record))


class RuleRecognizer:
    """Finds the built-in kinds that have a form or a label: all but names."""

    def __init__(self, kinds: Sequence[str], regions: Sequence[str], deny: Sequence[str]) -> None:
        self._search = KindRecognizer(kinds, regions, deny=deny)
        self.kinds = self._search.kinds

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        return [spans for record in Texts.of(texts).records for spans in self._search.find(record)]


class CheckedRecognizer:
    """Raises `FairveilError` where a user's recognizer breaks the contract. It quotes no text."""

    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._name = f"The recognizer {type(recognizer).__name__}"
        kinds = getattr(recognizer, "kinds", None)
        if isinstance(recognizer, type) or not callable(getattr(recognizer, "find", None)):
            raise FairveilError("A recognizer must be an object with a method find(texts).")
        if not (
            isinstance(kinds, list | tuple)
            and kinds
            and all(isinstance(kind, str) and _KIND.fullmatch(kind) for kind in kinds)
        ):
            raise FairveilError(
                f'{self._name} needs a tuple of kinds, such as ("badge",): each begins with a '
                "letter, and holds up to 40 letters, digits, _ and -."
            )
        self.kinds = tuple(kinds)

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        found = self._recognizer.find(list(texts))
        if not (
            isinstance(found, list | tuple)
            and len(found) == len(texts)
            and all(isinstance(spans, list | tuple) for spans in found)
        ):
            raise FairveilError(f"{self._name} must return a list with one list for each text.")
        return [
            [checked for span in spans if (checked := self._check(span, text))]
            for text, spans in zip(texts, found, strict=True)
        ]

    def _check(self, span: object, text: str) -> Span | None:
        """Return ``span`` in plain numbers, and without the blanks at its edges."""
        if not isinstance(span, Span):
            fault = f"a {type(span).__name__}: return fairveil.Span objects"
        elif not all(isinstance(offset, Integral) for offset in (span.start, span.end)):
            fault = "an offset that is no whole number: count characters"
        elif span.end > len(text):
            fault = f"a span that ends at {span.end} in a text of {len(text)}: count characters"
        elif span.kind not in self.kinds:
            fault = f"a kind that it did not declare: its kinds are {', '.join(self.kinds)}"
        elif not (isinstance(span.score, Real) and 0 <= span.score <= 1):
            fault = "a score that is no number from 0 to 1: give a probability, or none"
        else:
            written = text[span.start : span.end]
            start = int(span.end) - len(written.lstrip())
            end = start + len(written.strip())
            return Span(start, end, span.kind, float(span.score)) if start < end else None
        raise FairveilError(f"{self._name} returned {fault}.")


def kinds_of(recognizers: Iterable[Recognizer]) -> tuple[str, ...]:
    """Return the kinds that users' recognizers declare. Raise `FairveilError` if one is none."""
    if not isinstance(recognizers, Iterable):
        raise FairveilError("Give the recognizers as a list, even if there is only one.")
    kinds = (kind for each in recognizers for kind in CheckedRecognizer(each).kinds)
    return tuple(dict.fromkeys(kinds))
