"""Run the kinds' searches over a record, in the order of their priorities."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from fairveil.kinds import KINDS
from fairveil.kinds.common import codes, spoken
from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import compact, count_digits
from fairveil.records import NO_LABEL, Field
from fairveil.text.spans import ACCOUNT, Span


class KindRecognizer:
    """Finds those of ``kinds`` that have searches, and the numbers that ``deny`` lists."""

    def __init__(
        self, kinds: Sequence[str], regions: Sequence[str], *, deny: Iterable[str] = ()
    ) -> None:
        self.kinds = tuple(name for name in kinds if name in KINDS and KINDS[name].searches)
        self._regions = tuple(regions)
        lowest = min([KINDS[name].priority for name in self.kinds], default=0)
        self._searched = [
            kind.name
            for kind in sorted(KINDS.values(), key=lambda kind: -kind.priority)
            if kind.name in self.kinds or (kind.is_reserved and 0 < lowest < kind.priority)
        ]
        self._spoken = frozenset(name for name in self.kinds if KINDS[name].is_number)
        self._denied = {compact(p): self._kind_of(p) for p in deny if _is_mostly_digits(p)}

    def find(self, record: Sequence[Field]) -> list[list[Span]]:
        """Return each field's spans, sorted and apart."""
        passages = [Passage(field.text, field.label, self._regions) for field in record]
        found = list(map(self._find_in, passages))
        if not (any(found) or self._denied):
            return found
        values: dict[str, list[str]] = defaultdict(list)
        for passage, spans in zip(passages, found, strict=True):
            for span in spans:
                values[span.kind].append(passage.source[span.start : span.end])
        kinds = [KINDS[name] for name in self._searched if name in self.kinds]
        searches = [kind.repeats(values) for kind in kinds if kind.repeats]
        searches += [partial(codes.known, kinds=self._denied)] if self._denied else []
        for passage, spans in zip(passages, found, strict=True):
            for search in filter(None, searches):
                spans += passage.claim(search(passage))
            spans.sort()
        return found

    def _find_in(self, passage: Passage) -> list[Span]:
        found = passage.claim(spoken.find(passage, self._spoken)) if self._spoken else []
        kinds = [kind for name in self._searched if (kind := KINDS[name]).may_be_in(passage)]
        for kind in kinds:
            for search in kind.searches:
                found += passage.claim(search(passage))
        for kind in kinds:
            for guess in kind.guesses if kind.name in self.kinds else ():
                found += passage.claim(guess(passage))
        return [span for span in found if span.kind in self.kinds]

    def _kind_of(self, number: str) -> str:
        found = self._find_in(Passage(number, NO_LABEL, self._regions))
        return found[0].kind if found else ACCOUNT


def _is_mostly_digits(phrase: str) -> bool:
    return codes.FEWEST_TO_REPEAT <= count_digits(phrase) >= len(compact(phrase)) - 5
