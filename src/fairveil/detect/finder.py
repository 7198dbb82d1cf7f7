"""Find the identifiers in records: ask each recognizer, and resolve what they propose."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from fairveil.detect.detectors import Detector
from fairveil.detect.lists import Phrases
from fairveil.detect.names import NameRecognizer
from fairveil.detect.recognizers import (
    CheckedRecognizer,
    Recognizer,
    RuleRecognizer,
    Texts,
    kinds_of,
)
from fairveil.detect.resolver import Resolver
from fairveil.detect.table_cells import SplitRecord
from fairveil.io.columns.labels import labelled
from fairveil.kinds import KINDS, resolve_kinds, resolve_regions
from fairveil.kinds.lists import AllowedValues
from fairveil.kinds.user_patterns import UserPatterns
from fairveil.text.document import Segment
from fairveil.text.encoded import View, decode
from fairveil.text.spans import PERSON, SECRET, Span

Found = list[list[list[Span]]]
"""The spans of each field of each record."""

_SHORTEST_BASE64 = 12


class Finder:
    """Finds persons only, unless ``kinds``, ``patterns`` or ``recognizers`` ask for more."""

    def __init__(
        self,
        detector: Detector,
        *,
        locale: str = "en",
        kinds: str | Iterable[str] = PERSON,
        regions: Iterable[str] = (),
        patterns: Mapping[str, str] | None = None,
        recognizers: Sequence[Recognizer] = (),
        allow: Iterable[str] = (),
        deny: Iterable[str] = (),
    ) -> None:
        allow, deny = tuple(allow), tuple(deny)
        regions = tuple(regions) or resolve_regions(None, locale)
        own, declared = UserPatterns(patterns or {}), kinds_of(recognizers)
        new = [kind for kind in declared if kind not in KINDS and kind not in own.kinds]
        chosen = resolve_kinds(kinds, [*own.kinds, *new])
        self.kinds = tuple(dict.fromkeys([*chosen, *declared]))

        built_in = [kind for kind in chosen if kind not in own.kinds]
        rules = RuleRecognizer(built_in, regions, deny)
        self._secrets = RuleRecognizer([SECRET] if SECRET in built_in else [], regions, ())
        self._recognizers: list[Recognizer] = [each for each in (rules, own) if each.kinds]
        self._recognizers += [Phrases(deny)] if deny else []
        self._recognizers += map(CheckedRecognizer, recognizers)
        self._names = NameRecognizer(detector, built_in, locale=locale, allow=allow)
        repeated = {*declared, *self._names.kinds} - {PERSON}.intersection(built_in)
        self._resolver = Resolver(AllowedValues(allow, deny, regions), repeated)

    def decode(self, record: Sequence[Segment]) -> list[View]:
        """Decode a labelled record's fields. A secret in base64 is left unread, to go whole."""
        texts = ["" if field.is_annotation else field.text for field in record]
        views = list(map(decode, texts))
        if self._secrets.kinds and any(view.before_blocks for view in views):
            outer = [view.before_blocks or view.text for view in views]
            segments = [
                replace(field, text=text) for field, text in zip(record, outer, strict=True)
            ]
            found = zip(outer, self._secrets.find(Texts([segments])), strict=True)
            secrets = {text[s.start : s.end] for text, spans in found for s in spans}
            # A short one may stand inside a block by chance.
            if unread := [secret for secret in secrets if len(secret) >= _SHORTEST_BASE64]:
                unread.sort(key=lambda secret: (-len(secret), secret))
                return [decode(text, unread) for text in texts]
        return views

    def find_in_texts(self, texts: Iterable[str]) -> list[list[Span]]:
        """Treat each text as a record of its own."""
        return [spans for [spans] in self.find([[Segment("text", text)] for text in texts])]

    def find(self, records: Sequence[Sequence[Segment]]) -> Found:
        """Return the spans of each field of each record, sorted and free of overlaps."""
        split = [SplitRecord(labelled(record)) for record in records]
        texts = Texts([each.segments for each in split])
        proposed: list[list[Span]] = [[] for _ in texts]
        for recognizer in self._recognizers:
            _extend(proposed, recognizer.find(texts))
        if self._names.kinds:
            allowed = list(map(self._resolver.allowed_among, texts, proposed))
            _extend(proposed, self._names.find(texts, proposed, allowed))
        return [
            record.join(self._resolver.resolve(texts[own], proposed[own]))
            for record, (_, own) in zip(split, texts.slices(), strict=True)
        ]


def _extend(proposed: list[list[Span]], found: list[list[Span]]) -> None:
    for spans, more in zip(proposed, found, strict=True):
        spans += more
