"""Tell which identifiers a user's allow list spares, however they are spelled."""

from collections.abc import Iterable, Sequence

from fairveil.kinds import KINDS, normalize
from fairveil.kinds.common.spelling import count_digits
from fairveil.text.spans import ADDRESS, SECRET


class AllowedValues:
    """The deny list beats the allow list."""

    def __init__(self, allow: Iterable[str], deny: Iterable[str], regions: Sequence[str]) -> None:
        self._allow, self._deny, self._regions = tuple(allow), tuple(deny), tuple(regions)
        self._by_kind: dict[str, tuple[set[str], set[str]]] = {}

    def holds(self, kind: str, written: str) -> bool:
        if not self._allow:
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
        return value in allowed

    def _values(self, kind: str, phrases: Iterable[str]) -> set[str]:
        needs_digit = kind in KINDS and KINDS[kind].is_number and kind not in (SECRET, ADDRESS)
        fitting = [p.strip() for p in phrases if p.strip() and (count_digits(p) or not needs_digit)]
        return {normalize(kind, phrase, self._regions) for phrase in fitting}
