"""Run the kinds' searches over a text, in the order of their priorities."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from fairveil.kinds import KINDS
from fairveil.kinds.common import codes
from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import compact, count_digits
from fairveil.kinds.common.vocabulary import phrases
from fairveil.kinds.kind import Search
from fairveil.text.document import NO_LABEL, Label
from fairveil.text.spans import ACCOUNT, Span


class KindRecognizer:
    """Finds those of ``kinds`` that have searches, and the numbers that ``deny`` lists."""

    def __init__(
        self, kinds: Iterable[str], regions: Sequence[str], *, deny: Iterable[str] = ()
    ) -> None:
        self.kinds = tuple(name for name in kinds if name in KINDS and KINDS[name].searches)
        self.repeated = [name for name in self.kinds if KINDS[name].repeats]
        self._regions = tuple(regions)
        lowest = min([KINDS[name].priority for name in self.kinds], default=0)
        searches = [
            search
            for kind in sorted(KINDS.values(), key=lambda kind: -kind.priority)
            if kind.name in self.kinds or (kind.is_reserved and 0 < lowest < kind.priority)
            for search in kind.searches
        ]
        # One look at a text's words serves all the searches.
        self._keys = sorted({key for search in searches for key in search.words if "." in key})
        self._literals = {literal for search in searches for literal in search.literals}
        self._searches = tuple(searches)
        self._signalled = lru_cache(maxsize=1024)(self._searches_for)
        self._denied = {compact(p): self._kind_of(p) for p in deny if _is_mostly_digits(p)}

    def find(self, text: str, label: Label) -> list[Span]:
        """Return spans that are apart. Their repeats are left to the `Resolver`.

        Among them are those of reserved kinds that are off, of which no other may take a part.
        """
        passage = self.passage(text, label)
        denied = passage.claim(codes.known(passage, self._denied) if self._denied else ())
        return denied + self._find_in(passage)

    def passage(self, text: str, label: Label) -> Passage:
        return Passage(text, label, self._regions, phrases(*self._keys))

    def _find_in(self, passage: Passage) -> list[Span]:
        text, size = passage.whole, passage.longest_number
        signs = frozenset(passage.signs).union(filter(text.__contains__, self._literals))
        if not (signs or size):
            return []
        unbroken = max(map(len, text.split()), default=0)
        found: list[Span] = []
        for search in self._signalled(signs):
            if search.digits <= size and search.unbroken <= unbroken:
                found += passage.claim(search.find(passage))
        return found

    def _searches_for(self, signs: frozenset[str]) -> list[Search]:
        """Return the searches that need no sign, or one of these."""
        needs = ((search, {*search.words, *search.literals}) for search in self._searches)
        return [search for search, needed in needs if not needed or needed & signs]

    def _kind_of(self, number: str) -> str:
        found = self._find_in(self.passage(number, NO_LABEL))
        return found[0].kind if found and found[0].kind in self.kinds else ACCOUNT


def _is_mostly_digits(phrase: str) -> bool:
    return codes.FEWEST_TO_REPEAT <= count_digits(phrase) >= len(compact(phrase)) - 5
