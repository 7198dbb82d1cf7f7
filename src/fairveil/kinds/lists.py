"""What the user adds to the kinds, as patterns, and spares of them, as an allow list."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import regex

from fairveil.errors import FairveilError
from fairveil.kinds import KINDS, normalize
from fairveil.kinds.common.spelling import count_digits
from fairveil.text.spans import ADDRESS, SECRET, Span

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
# A pattern that reads each character once needs about a thousandth of this.
_SECONDS_PER_FIELD = 1.0
_SECONDS_PER_CHARACTER = 1e-5


class UserPatterns:
    """Raises `FairveilError` for a pattern that is malformed, or that takes too long on a field."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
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
    if not _NAME.fullmatch(name):
        raise FairveilError(
            "A pattern's name must begin with a letter and hold up to 40 letters, digits, _ and -."
        )
    if not source:
        raise FairveilError(f"The pattern {name!r} must be a regular expression, given as text.")
    try:
        return regex.compile(source)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        # The cause may quote the pattern, and a pattern may list people.
        place = f" at character {at + 1}" if (at := getattr(error, "pos", None)) is not None else ""
        raise FairveilError(f"The pattern {name!r} is malformed{place}: mend it.") from None


class AllowedValues:
    """Tells which values stay: those allowed in any spelling, and those that match ``keep``.

    The deny list beats both.
    """

    def __init__(
        self,
        allow: Iterable[str],
        deny: Iterable[str],
        regions: Sequence[str],
        keep: Mapping[str, str],
    ) -> None:
        self._keep = {kind: regex.compile(source, regex.I) for kind, source in keep.items()}
        self._allow, self._deny, self._regions = tuple(allow), tuple(deny), tuple(regions)
        self._by_kind: dict[str, tuple[set[str], set[str]]] = {}

    def holds(self, kind: str, written: str) -> bool:
        is_kept = kind in self._keep and self._keep[kind].fullmatch(written.strip()) is not None
        if not (self._allow or is_kept):
            return False
        if kind not in self._by_kind:
            self._by_kind[kind] = self._values(kind, self._allow), self._values(kind, self._deny)
        allowed, denied = self._by_kind[kind]
        if (value := normalize(kind, written, self._regions)) in denied:
            return False
        if kind == ADDRESS:
            # With or without its town, it is the same branch.
            streets = [entry for entry in allowed if 0 < count_digits(entry) < len(entry)]
            if any(value.startswith(entry) or entry.startswith(value) for entry in streets):
                return True
        return is_kept or value in allowed

    def _values(self, kind: str, phrases: Iterable[str]) -> set[str]:
        needs_digit = kind in KINDS and KINDS[kind].is_number and kind not in (SECRET, ADDRESS)
        fitting = [p.strip() for p in phrases if p.strip() and (count_digits(p) or not needs_digit)]
        return {normalize(kind, phrase, self._regions) for phrase in fitting}
