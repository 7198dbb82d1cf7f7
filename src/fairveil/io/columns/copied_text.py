"""Text that is copied without being rewritten, such as headings, kept for the caller to scan."""

from fairveil.text.document import notify

_REMEMBERED = 50_000
# Only a caller that never takes the labels, or one enormous record, gets this far.
_WAITING = 500_000
_LONGEST_REMEMBERED = 1000


class CopiedText:
    """Hands out each distinct label once, or again after very many others."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, str]] = set()
        self._waiting: list[tuple[str, str]] = []
        self._overflowed: set[str] = set()

    def note(self, place: str, text: str) -> None:
        """Keep ``text``, which stands among ``place``: a plural noun such as "JSON keys"."""
        label = place, text
        if label in self._seen or not text.strip():
            return
        if len(self._seen) >= _REMEMBERED:
            self._seen.clear()
        if len(text) <= _LONGEST_REMEMBERED:
            self._seen.add(label)
        if len(self._waiting) < _WAITING:
            self._waiting.append(label)
        else:
            self._overflowed.add(place)

    def take(self, notices: list[str]) -> list[tuple[str, str]]:
        """Return what was noted since the last call. What could not be kept is reported."""
        for place in sorted(self._overflowed):
            notify(notices, f"There were too many {place} to scan: check that they hold no names.")
        taken, self._waiting = self._waiting, []
        return taken
