"""Find the identifiers in records: ask each recognizer, and resolve what they propose."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise

from fairveil.detect.cells import find_pairs, settle_cells
from fairveil.detect.detectors import Detector
from fairveil.detect.names import ModelRecognizer
from fairveil.detect.people import People, find_forms
from fairveil.detect.recognizers import CheckedRecognizer, DenyList, PhraseList, Recognizer
from fairveil.detect.resolver import Resolver
from fairveil.detect.table_cells import SplitRecord
from fairveil.detect.tagged_text import WordCache
from fairveil.io.columns.labels import labelled
from fairveil.kinds import KINDS, resolve_regions
from fairveil.kinds.kind import DOUBTFUL
from fairveil.kinds.lists import AllowedValues, UserPatterns
from fairveil.kinds.search import KindRecognizer
from fairveil.languages import language
from fairveil.limits import check_text_size
from fairveil.text.document import OTHER, Segment
from fairveil.text.encoded import View, decode
from fairveil.text.spans import PERSON, PERSON_KEY, SECRET, Span

Found = list[list[list[Span]]]
"""The spans of each segment of each record."""

_SHORTEST_BASE64 = 12


class Finder:
    """Finds persons only, unless ``kinds``, ``patterns`` or ``recognizers`` ask for more."""

    def __init__(
        self,
        detector: Detector,
        *,
        locale: str = "en",
        kinds: Sequence[str] = (PERSON,),
        regions: Iterable[str] = (),
        patterns: Mapping[str, str] | None = None,
        recognizers: Sequence[Recognizer] = (),
        allow: Iterable[str] = (),
        deny: Iterable[str] = (),
        keep: Mapping[str, str] | None = None,
    ) -> None:
        allow, deny = tuple(allow), tuple(deny)
        regions = tuple(regions) or resolve_regions(None, locale)
        own, checked = UserPatterns(patterns or {}), list(map(CheckedRecognizer, recognizers))
        declared = [kind for each in checked for kind in each.kinds]
        self.kinds = tuple(dict.fromkeys([*kinds, *own.kinds, *declared]))
        built_in = [kind for kind in kinds if kind not in own.kinds]
        self.tagger, self.lexicon = detector.tagger, WordCache(detector.tagger.lexicon)
        self.people = People()
        self._rules = KindRecognizer(built_in, regions, deny=deny)
        self._off = {name for name, kind in KINDS.items() if kind.is_reserved} - {*built_in}
        self._secrets = KindRecognizer({SECRET}.intersection(built_in), regions)
        self._model = ModelRecognizer(detector, built_in, language(locale))
        self._recognizers: list[Recognizer] = [own] if own.kinds else []
        self._recognizers += [DenyList(deny, detector.tagger.lexicon)] if deny else []
        self._recognizers += checked
        self._resolver = Resolver(
            self._rules,
            {*declared, *self._model.kinds}
            - {PERSON, *self._rules.repeated}.intersection(built_in),
            AllowedValues(allow, deny, regions, keep or {}),
            PhraseList(allow),
            detector.threshold,
            language(locale),
        )

    def knowing(self, people: People) -> "Finder":
        """Return a finder that also seeks the people of the whole input."""
        finder = copy.copy(self)
        finder.people = people
        return finder

    def decode(self, record: Sequence[Segment]) -> list[View]:
        """Decode a labelled record's segments. A secret in base64 is left unread, to go whole."""
        texts = ["" if segment.is_annotation else segment.text for segment in record]
        views = list(map(decode, texts))
        if self._secrets.kinds and any(view.before_blocks for view in views):
            secrets = {
                text[span.start : span.end]
                for segment, view in zip(record, views, strict=True)
                for text in [view.before_blocks or view.text]
                for span in self._secrets.find(text, segment.label)
            }
            # A short one may stand inside a block by chance.
            if unread := [secret for secret in secrets if len(secret) >= _SHORTEST_BASE64]:
                unread.sort(key=lambda secret: (-len(secret), secret))
                return [decode(text, unread) for text in texts]
        return views

    def find_in_texts(self, texts: Iterable[str]) -> list[list[Span]]:
        """Treat each text as a record of its own."""
        return [spans for [spans] in self.find([[Segment("text", text)] for text in texts])]

    def find_by_form(self, text: str) -> list[Span]:
        """Return what its form alone proves, without a model."""
        return [span for span in self._by_rule(Segment("text", text)) if span.score != DOUBTFUL]

    def find(self, records: Sequence[Sequence[Segment]]) -> Found:
        """Return the spans of each segment of each record, sorted and free of overlaps."""
        for record in records:
            check_text_size([segment.text for segment in record])
        split = [SplitRecord(labelled(record)) for record in records]
        for each in split:
            each.segments = list(settle_cells(each.segments, self.kinds, self.lexicon))
        segments = [segment for each in split for segment in each.segments]
        bounds = pairwise(accumulate([len(each.segments) for each in split], initial=0))
        slices = [slice(*each) for each in bounds]
        proposed = list(map(self._by_rule, segments))
        given: list[list[Span]] = [[] for _ in segments]
        for recognizer in self._recognizers:
            given = _together(given, recognizer.find([segment.text for segment in segments]))
        hints = [[] if s.label.is_whole else list(self.people.hints(s.text)) for s in segments]
        names = self._model.propose(segments, slices, proposed, _together(given, hints))
        proposed = _together(
            [[s for s in own if s.kind not in self._off] for own in proposed], given
        )
        return [
            record.join(
                self._resolver.resolve(record.segments, proposed[own], own_names, hints[own])
            )
            for record, own, own_names in zip(split, slices, names, strict=True)
        ]

    def _by_rule(self, segment: Segment) -> list[Span]:
        text, label = segment.text, segment.label
        if label.is_whole and label.kind != OTHER:
            start, end = len(text) - len(text.lstrip()), len(text.rstrip())
            return [Span(start, end, label.kind)] if start < end else []
        spans = self._rules.find(text, label) if self._rules.kinds else []
        spans += self.people.find_keys(text) if PERSON_KEY in self.kinds else ()
        spans += find_pairs(text, self.kinds, self.lexicon) if self._rules.kinds else ()
        return [*spans, *find_forms(text, segment.column, self.kinds)]


def _together(spans: Sequence[list[Span]], more: Sequence[list[Span]]) -> list[list[Span]]:
    return [[*own, *others] for own, others in zip(spans, more, strict=True)]
