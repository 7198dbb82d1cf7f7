"""Give each identifier of a record a stand-in that nothing else in the record has."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count

from fairveil.keys import Key
from fairveil.kinds import KINDS, normalize
from fairveil.kinds.common import spoken
from fairveil.kinds.common.spelling import compact, count_digits, overwrite
from fairveil.kinds.kind import Aliases, Request, same_layout

# A reserved range can run out. Two values then share a stand-in, though never their own.
_MOST_REDRAWS = 20
_LITERAL_START = r"(?:\(\?[a-zA-Z]+\)|\\b|\^)*((?:[A-Za-z0-9 _/#:-](?![?*+{]))*)"


class StandInMaker:
    """Serves one record, whose identifiers are ``originals``: pairs of a kind and a text.

    ``is_shared`` asks for the same stand-in in every record, and ``is_fresh`` for another one at
    every mention. A record that grows passes the same ``attempts`` and ``taken`` each time, and
    they are updated in place. Unless ``may_share``, two values never get one stand-in.
    """

    def __init__(
        self,
        originals: Iterable[tuple[str, str]],
        key: Key,
        aliases: Aliases,
        *,
        regions: tuple[str, ...],
        patterns: Mapping[str, str],
        is_shared: bool = False,
        is_fresh: bool = False,
        attempts: dict[str, int] | None = None,
        taken: set[str] | None = None,
        may_share: bool = True,
    ) -> None:
        self.clashes = 0
        self._key, self._aliases, self._regions, self._patterns = key, aliases, regions, patterns
        self._is_shared, self._is_fresh, self._may_share = is_shared, is_fresh, may_share
        self._attempts = {} if attempts is None else attempts
        self._taken = set() if taken is None else taken
        self._originals: dict[str, list[str]] = defaultdict(list)
        for kind, written in originals:
            self._originals[kind].append(written)
            self._taken.add(f"{kind}:{self._normalize(kind, written)}")

    def make(self, kind: str, written: str, place: str = "") -> str:
        """Another spelling of a value repeats that value's last draw, in its own layout."""
        place = place if self._is_fresh else ""
        value = self._normalize(kind, written)
        label = f"{place}{kind}:{value}"
        request = Request(
            kind=kind,
            written=written,
            value=value,
            key=self._key,
            aliases=self._aliases.afresh(place) if place else self._aliases,
            originals=self._originals,
            regions=self._regions,
            place=place,
            attempt=self._attempts.get(label, 0),
            is_shared=self._is_shared,
        )
        if label in self._attempts:
            return self._draw(request)
        is_redrawn = kind not in KINDS or kind in self._patterns or KINDS[kind].is_redrawn
        for attempt in count():
            new = self._draw(replace(request, attempt=attempt))
            drawn = self._normalize(kind, new)
            gives_up = attempt >= _MOST_REDRAWS * (1 if self._may_share else 50)
            if f"{kind}:{drawn}" not in self._taken or (
                drawn != value and (gives_up or not is_redrawn)
            ):
                break
        self._attempts[label] = attempt
        self._taken.add(f"{kind}:{drawn}")
        self.clashes += self._is_shared and attempt > 0
        return new

    def _normalize(self, kind: str, written: str) -> str:
        return normalize("" if kind in self._patterns else kind, written, self._regions)

    def _draw(self, request: Request) -> str:
        written = request.written
        if not compact(written):
            return request.random.digits(len(written))
        # The last resort, for a value with nothing in it that its kind would change.
        if request.attempt > 2 * _MOST_REDRAWS:
            return same_layout(request)
        if request.kind in self._patterns or request.kind not in KINDS:
            return _like_a_match(request, self._patterns.get(request.kind, ""))
        kind = KINDS[request.kind]
        if kind.is_number and (number := spoken.to_digits(written)) != written:
            return spoken.to_words(kind.stand_in(replace(request, written=number)), written)
        return kind.stand_in(request)


def _like_a_match(request: Request, pattern: str) -> str:
    """Keep the letters that begin every match of a user's pattern, and so identify nobody."""
    start = re.match(_LITERAL_START, pattern)
    kept = compact(start[1]) if start and "|" not in pattern else ""
    if not (request.value.startswith(kept) and count_digits(request.value[len(kept) :])):
        kept = ""
    return overwrite(request.written, request.random.like(compact(request.written)[len(kept) :]))
