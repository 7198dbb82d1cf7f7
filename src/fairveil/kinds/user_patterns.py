"""The user's own patterns, each a kind of its own."""

import re
from collections.abc import Iterator, Mapping, Sequence

import regex

from fairveil.errors import FairveilError
from fairveil.text.spans import Span

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
# A pattern that reads each character once needs about a thousandth of this.
_SECONDS_PER_FIELD = 1.0
_SECONDS_PER_CHARACTER = 1e-5


class UserPatterns:
    """Raises `FairveilError` for a pattern that is malformed, or that takes too long on a field."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        if not isinstance(patterns, Mapping):
            raise FairveilError("The patterns must map each name to a regular expression.")
        self._patterns = {name: _compile(name, source) for name, source in patterns.items()}
        self.kinds = tuple(patterns)

    def find(self, texts: Sequence[str]) -> list[list[Span]]:
        """Return each text's matches, sorted. Those of different patterns may overlap."""
        return [sorted(self._find_in(text)) for text in texts]

    def _find_in(self, text: str) -> Iterator[Span]:
        seconds = _SECONDS_PER_FIELD + _SECONDS_PER_CHARACTER * len(text)
        for name, pattern in self._patterns.items():
            try:
                found = [match.span() for match in pattern.finditer(text, timeout=seconds)]
            except (TimeoutError, MemoryError):
                raise FairveilError(
                    f"The pattern {name!r} is too slow on a field of {len(text):,} characters: "
                    "bound its repetitions, and nest none inside another."
                ) from None
            yield from (Span(start, end, name) for start, end in found if start < end)


def _compile(name: str, source: str) -> regex.Pattern[str]:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise FairveilError(
            "A pattern's name must begin with a letter and hold up to 40 letters, digits, _ and -."
        )
    if not isinstance(source, str) or not source:
        raise FairveilError(f"The pattern {name!r} must be a regular expression, given as text.")
    try:
        return regex.compile(source)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        # The cause may quote the pattern, and a pattern may list people.
        place = f" at character {at + 1}" if (at := getattr(error, "pos", None)) is not None else ""
        raise FairveilError(f"The pattern {name!r} is malformed{place}: mend it.") from None
